"""What compiled code needs of a machine, and the verdict on one."""

from dataclasses import dataclass, field
from typing import Literal

from mlkiln.machine.model import OWN_PLATFORM

OpenFact = Literal["cpu", "glibc", "libstdcxx", "gpu", "driver", "toolkit", "libraries"]


@dataclass(frozen=True)
class Kernels:
    library: str
    sms: tuple[str, ...]
    ptx: tuple[str, ...]


@dataclass(frozen=True)
class Need:
    version: str
    library: str = ""  # one that needs it


@dataclass(frozen=True, kw_only=True)
class Demands:
    """What compiled code needs of a machine. None means that the code has no such need, or does not say."""

    python: str = ""  # a range of versions
    cuda: str | None = None
    uses_cuda: bool = False
    kernels: tuple[Kernels, ...] = ()  # the GPU must be able to run each
    driver: str | None = None  # the oldest that it is known to run on, where `cuda` is not known
    glibc: Need | None = None
    tagged_glibc: str | None = None
    glibcxx: Need | None = None  # of the target's libstdc++
    executable_stack: tuple[str, ...] = ()  # the libraries that ask for one
    platform: str = OWN_PLATFORM
    cpu: str | None = None


@dataclass(frozen=True)
class Problem:
    cause: str
    message: str
    fix: str = ""
    fatal: bool = True  # False: it runs all the same
    package: str = ""  # the one at fault


@dataclass(frozen=True)
class Unknown:
    """A condition that the target, or the code itself, leaves open."""

    fact: OpenFact
    message: str


@dataclass
class Verdict:
    problems: list[Problem] = field(default_factory=list)
    unknowns: list[Unknown] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def runs(self) -> bool | None:
        """Tell whether the code runs. None means that it depends on something unknown."""
        if any(problem.fatal for problem in self.problems):
            return False
        return None if self.unknowns else True
