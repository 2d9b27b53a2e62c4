"""Compute capabilities ("SMs"), written `6.0` or `9.0a`, and which code runs on which."""

import re
from collections.abc import Collection, Iterable

from mlkiln.base.versions import numbers, within
from mlkiln.catalog.model import Catalog


def parse_sm(word: str) -> str | None:
    """`6.0`, `60`, `sm_60`, `compute_90a`, `8_6` and the like; None for anything else."""
    match = re.fullmatch(r"(?:sm|compute|cc)?[_-]?([1-9][0-9]?)[._]?([0-9])([af]?)", word.lower())
    return f"{match[1]}.{match[2]}{match[3]}" if match else None


def arch_list(sms: Iterable[str], ptx: Collection[str]) -> list[str]:
    """As PyTorch and MXNet write it."""
    return [f"{sm}+PTX" if sm in ptx else sm for sm in sms]


def plain(sm: str) -> str:
    return sm.rstrip("af")


def compact(sm: str) -> str:
    """`6.0` as nvcc writes it: `60`."""
    return sm.replace(".", "")


def in_order(sms: Iterable[str]) -> tuple[str, ...]:
    return tuple(sorted(set(sms), key=lambda sm: (numbers(plain(sm)), sm)))


def cubin_runs_on(code: str, gpu: str, catalog: Catalog) -> bool:
    built, card = numbers(plain(code)), numbers(plain(gpu))
    if code.endswith("a") or {plain(code), plain(gpu)} & set(catalog.gpus.exact_only):
        return built == card
    return built[0] == card[0] and built <= card


def ptx_runs_on(code: str, gpu: str, catalog: Catalog) -> bool:
    """Given a driver as new as the toolkit that wrote the PTX."""
    return numbers(code) <= numbers(plain(gpu)) if code == plain(code) else cubin_runs_on(code, gpu, catalog)


def last_driver(sms: Iterable[str], catalog: Catalog) -> str | None:
    """The last driver branch that drives all of these GPUs; None while they are still supported."""
    branches = (row.last_driver for sm in sms for row in catalog.gpus.generations if within(plain(sm), row.range))
    return min(filter(None, branches), key=numbers, default=None)


def branch_of(driver: str) -> str:
    """To compare with a last branch. Under WSL a driver has Windows's number: 581.57 is of 580, and 475.14 of 470."""
    return str(numbers(driver)[0] // 10 * 10)


def generated_code(command: str) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The SMs that nvcc's flags make machine code for, and those that they make PTX for."""
    targets = " ".join(re.findall(r",code=(\S+)", command))
    codes = re.findall(r"(?:^| )(?:-code|--gpu-code)[= ](\S+)", command)
    targets += f" {' '.join(codes)}"
    # Alone, -arch is short for its machine code and its PTX.
    for short in () if codes else re.findall(r"(?:^| )(?:-arch|--gpu-architecture)[= ](\w+)", command):
        targets += f" {short} {short.replace('sm_', 'compute_')}"
    found = [(kind, parse_sm(number) or number) for kind, number in re.findall(r"(sm|compute)_(\d+[af]?)", targets)]
    return in_order(sm for kind, sm in found if kind == "sm"), in_order(sm for kind, sm in found if kind == "compute")
