"""The rows of toolchains/run_time.yaml."""

import re
from collections.abc import Collection, Sequence
from functools import cache

from mlkiln.base.model import Model
from mlkiln.base.paths import TOOLCHAINS
from mlkiln.base.validation import load
from mlkiln.base.versions import Version, VersionRange, at_least, newest, numbers, within
from mlkiln.catalog.model import Library, load_catalog
from mlkiln.catalog.sm import plain

CUDNN = "cudnn"
PTXAS = "nvcc"  # the part that has it


class Part(Model):
    wheel: str
    libraries: tuple[str, ...] = ()
    released_apart: bool = False


class RunTimeToolkit(Model):
    """The releases of CUDA whose libraries have the same names."""

    cuda: VersionRange
    conda: bool = False  # whether its libraries come from conda-forge, and not from PyPI
    wheels: Version | None = None  # the oldest release whose wheels serve it, if only for ptxas
    suffix: str = ""  # of those wheels' names
    cudnn: Version
    numbers: dict[str, str]

    @property
    def major(self) -> int:
        return numbers(self.numbers["cudart"])[0]

    def has(self, part: str) -> bool:
        if part == PTXAS:
            return self.wheels is not None
        return part == CUDNN or load_run_time_data().parts[part].libraries[-1] in self.numbers

    def distribution(self, part: str) -> str:
        row = load_run_time_data().parts[part]
        suffix = f"-cu{self.major}" if row.released_apart else self.suffix
        return f"nvidia-{row.wheel}{suffix}"

    def library_names(self, parts: Collection[str], cudnn: str) -> list[str]:
        """List the libraries of these parts, in the order in which they load."""
        endings = {**self.numbers, CUDNN: str(numbers(cudnn)[0])}
        names = []
        for name, part in load_run_time_data().parts.items():
            if name in parts:
                names += [f"lib{library}.so.{endings[library]}" for library in part.libraries if library in endings]
        return names


class RunTimeData(Model):
    format: int = 1
    parts: dict[str, Part]
    toolkits: tuple[RunTimeToolkit, ...]
    last_cudnn_below_glibc: dict[Version, Version]
    distributions: str  # a regular expression


@cache
def load_run_time_data() -> RunTimeData:
    return load(TOOLCHAINS / "run_time.yaml", RunTimeData)


def holds_nvidias_libraries(distribution: str) -> bool:
    return re.fullmatch(load_run_time_data().distributions, distribution) is not None


def run_time_toolkit(cuda: str) -> RunTimeToolkit | None:
    for toolkit in load_run_time_data().toolkits:
        if within(cuda, toolkit.cuda):
            return toolkit
    return None


def cuda_to_supply(built_with: str, sms: Sequence[str]) -> str | None:
    """Return the oldest CUDA that serves a build and has all these cards, or None if there is none."""
    row = run_time_toolkit(built_with)
    if row is None:
        return None
    oldest = built_with if row.conda else newest(built_with, row.wheels)
    for toolkit in load_catalog().toolkits:
        has_the_cards = all(plain(sm) in toolkit.sms for sm in sms)
        if has_the_cards and within(toolkit.version, row.cuda) and at_least(toolkit.version, oldest):
            return toolkit.version
    return None


def releases_with_the_cards(library: str, sms: Sequence[str]) -> list[Library]:
    """List the known releases of cuDNN or NCCL that have all these cards, oldest first."""
    rows = load_catalog().libraries[library]
    return [row for row in rows if all(within(plain(sm), row.sms) for sm in sms)]


def last_cudnn(sms: Sequence[str], glibc: str) -> str | None:
    """Return the last cuDNN that has all these cards and loads on this glibc, or None if the newest will do."""
    limits = []
    rows = releases_with_the_cards(CUDNN, sms)
    if rows and rows[-1] != load_catalog().libraries[CUDNN][-1]:
        limits.append(rows[-1].version)
    for needed, last in load_run_time_data().last_cudnn_below_glibc.items():
        if not at_least(glibc, needed):
            limits.append(last)
    return min(limits, key=numbers, default=None)


def up_to(version: str) -> str:
    """Return the specifier that admits 9.10.2.21 for 9.10.2, and nothing later."""
    *start, last = numbers(version)
    return "<" + ".".join(map(str, (*start, last + 1)))
