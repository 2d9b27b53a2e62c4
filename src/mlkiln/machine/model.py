"""Facts about machines, and what a probe says of their GPUs."""

from dataclasses import dataclass
from pathlib import Path

from pydantic import Field

from mlkiln.base.model import Model
from mlkiln.base.versions import Version
from mlkiln.catalog.sm import in_order

BASELINE_CPU = "x86_64"
OWN_PLATFORM = "x86_64"  # the only one that mlkiln builds for and on


class Gpu(Model):
    name: str = ""
    sm: str | None = None
    uuid: str = Field(default="", exclude=True)  # of a detected card, for CUDA_VISIBLE_DEVICES


class Target(Model):
    """The machine where a build must run. A fact that is None is unknown."""

    format: int = 1
    gpus: tuple[Gpu, ...] = ()
    ptx: tuple[str, ...] = ()
    driver: Version | None = None
    glibc: Version | None = None
    glibcxx: Version | None = None
    platform: str | None = None  # as `uname -m` prints it
    cpu: str | None = None
    python: Version | None = None

    @property
    def sms(self) -> tuple[str, ...]:
        return in_order(gpu.sm for gpu in self.gpus if gpu.sm)


@dataclass(frozen=True)
class LocalToolkit:
    home: Path
    version: str  # major.minor
    release: str  # as nvcc prints it: 12.4.131
    parts: frozenset[str]  # the catalog's parts that it has
    source: str = ""  # how it was found
    problem: str = ""  # why no build can use it


@dataclass(frozen=True)
class Builder:
    """What the planner needs to know of the machine that compiles."""

    glibc: str | None = None
    python: str = "3.11"
    toolkits: tuple[LocalToolkit, ...] = ()
    has_debian_apt: bool = False  # or a mirror of Debian in the settings
    failed_gccs: tuple[str, ...] = ()  # that failed the probe here, with the planned toolkit


@dataclass(frozen=True)
class Card:
    name: str = ""
    sm: str | None = None
    sm_source: str = ""
    uuid: str = ""
    address: str = ""  # on the PCI bus, as Linux writes it: 0000:3b:00.0
    pci_id: int | None = None
    instances: tuple[str, ...] = ()  # the UUIDs of its MIG instances


@dataclass(frozen=True)
class Reading:
    """What one probe says of the GPUs and their driver."""

    source: str
    cards: tuple[Card, ...] = ()
    driver: str | None = None
    problem: str = ""  # empty also where the probe is simply not installed
    hung: bool = False
    version_mismatch: bool = False  # the problem is that the driver's libraries and its kernel module differ
    omits_mig_instances: bool = False  # the cards may have some that this probe does not list


def pci_address(text: str) -> str:
    """Return an address as Linux writes it. NVIDIA's tools write `00000000:3B:00.0`."""
    return text.strip().lower()[-12:]
