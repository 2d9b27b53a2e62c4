"""Compute capabilities ("SMs"), written `6.0` or `9.0a`, and which code runs on which."""

import re
from collections.abc import Collection, Iterable

from mlkiln.base.versions import numbers, within
from mlkiln.catalog.model import Catalog


def parse_sm(word: str) -> str | None:
    """Read `6.0`, `60`, `sm_60`, `compute_90a`, `8_6` and the like. Return None for anything else."""
    match = re.fullmatch(r"(?:sm|compute|cc)?[_-]?([1-9][0-9]?)[._]?([0-9])([af]?)", word.lower())
    if match is None:
        return None
    major, minor, suffix = match.groups()
    return f"{major}.{minor}{suffix}"


def arch_list(sms: Iterable[str], ptx: Collection[str]) -> list[str]:
    """List the architectures as PyTorch and MXNet write them."""
    return [f"{sm}+PTX" if sm in ptx else sm for sm in sms]


def plain(sm: str) -> str:
    """Drop the suffix of an SM such as `9.0a` or `10.0f`."""
    return sm.rstrip("af")


def compact(sm: str) -> str:
    """Write `6.0` as nvcc does: `60`."""
    return sm.replace(".", "")


def in_order(sms: Iterable[str]) -> tuple[str, ...]:
    return tuple(sorted(set(sms), key=lambda sm: (numbers(plain(sm)), sm)))


def cubin_runs_on(code: str, gpu: str, catalog: Catalog) -> bool:
    """Tell whether machine code for the SM `code` runs on a card of the SM `gpu`."""
    built = numbers(plain(code))
    card = numbers(plain(gpu))
    exact_only = catalog.gpus.exact_only
    if code.endswith("a") or plain(code) in exact_only or plain(gpu) in exact_only:
        return built == card
    return built[0] == card[0] and built <= card


def ptx_runs_on(code: str, gpu: str, catalog: Catalog) -> bool:
    """Tell whether PTX for the SM `code` runs on a card, given a driver as new as the toolkit that wrote the PTX."""
    if code != plain(code):  # with a suffix, PTX reaches no further than machine code
        return cubin_runs_on(code, gpu, catalog)
    return numbers(code) <= numbers(plain(gpu))


def last_driver(sms: Iterable[str], catalog: Catalog) -> str | None:
    """Return the last driver branch that drives all of these GPUs, or None while they are still supported."""
    branches = []
    for sm in sms:
        for generation in catalog.gpus.generations:
            if generation.last_driver and within(plain(sm), generation.range):
                branches.append(generation.last_driver)
    return min(branches, key=numbers, default=None)


def branch_of(driver: str) -> str:
    """Return a driver's branch, to compare with a last branch.

    Under WSL a driver has Windows's number: 581.57 is of 580, and 475.14 of 470.
    """
    return str(numbers(driver)[0] // 10 * 10)


def generated_code(command: str) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Return the SMs that nvcc's flags make machine code for, and those that they make PTX for."""
    targets = re.findall(r",code=(\S+)", command)  # of -gencode
    code_flags = re.findall(r"(?:^| )(?:-code|--gpu-code)[= ](\S+)", command)
    targets += code_flags
    if not code_flags:
        # Alone, -arch is short for its machine code and its PTX.
        for arch in re.findall(r"(?:^| )(?:-arch|--gpu-architecture)[= ](\w+)", command):
            targets += [arch, arch.replace("sm_", "compute_")]

    machine_code = []
    ptx = []
    for kind, number in re.findall(r"(sm|compute)_(\d+[af]?)", " ".join(targets)):
        sm = parse_sm(number) or number
        if kind == "sm":
            machine_code.append(sm)
        else:
            ptx.append(sm)
    return in_order(machine_code), in_order(ptx)
