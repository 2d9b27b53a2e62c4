"""What is true of a compiled package, whatever the target."""

import re
from dataclasses import dataclass, field

from mlkiln.machine.needs import Demands


@dataclass(frozen=True)
class BrokenLink:
    """A library of the package needs symbol versions that the library beside it lacks."""

    user: str
    library: str
    lacking: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class Facts(Demands):
    """None means that the files do not have it, or do not say."""

    name: str
    version: str | None = None
    framework: str | None = None  # the one that it is
    extends: str | None = None  # the framework whose libraries it links
    requires: tuple[str, ...] = ()  # the normalised names of its requirements
    states_its_build: bool = False  # its metadata names its toolkit or its recipe
    sms: tuple[str, ...] = ()
    ptx: tuple[str, ...] = ()
    libraries: dict[str, str | None] = field(default_factory=dict)  # nccl and cudnn, if used: the version
    cxx_abi: str | None = None  # cxx11 or pre-cxx11
    own_libstdcxx: bool = False
    target_supplies: tuple[str, ...] = ()  # besides glibc and what every Linux has
    opens_libraries: bool = False  # it asks for NVIDIA's libraries when it runs, and may not link them
    pip_supplies: tuple[str, ...] = ()
    broken_links: tuple[BrokenLink, ...] = ()
    # Of a package with a library for each toolkit: the facts when each is loaded, and what is then left out.
    alternatives: "tuple[Facts, ...]" = ()
    not_loaded: tuple[str, ...] = ()

    @property
    def cudnn(self) -> str | None:
        """The release of its cuDNN, as far as its version, as in 0.4.13+cuda11.cudnn86, or its files state it."""
        named = re.search(r"cudnn(\d)(\d)", self.version or "")
        if named:
            return f"{named[1]}.{named[2]}"
        stated = re.match(r"\d{1,2}(\.\d{1,2})?", self.libraries.get("cudnn") or "")
        return stated[0] if stated else None

    @property
    def title(self) -> str:
        return f"{self.name} {self.version or ''}".strip()


def is_for_the_gpu_by_name(name: str) -> bool:
    return re.search(r"gpu|cuda|cu\d", name) is not None
