"""The catalog's rows."""

import re
from dataclasses import dataclass
from functools import cache
from typing import Annotated, Literal

from pydantic import AfterValidator

from mlkiln.base.artifact import Artifact, Sha256
from mlkiln.base.model import Model
from mlkiln.base.paths import TOOLCHAINS
from mlkiln.base.validation import load
from mlkiln.base.versions import Version, VersionRange, at_least, numbers

ProviderName = Literal["local", "conda", "apt", "runfile"]

CUDA_LICENSE = "LicenseRef-NVIDIA-End-User-License-Agreement"
CUDNN_LICENSE = "LicenseRef-cuDNN-Software-License-Agreement"


def _standard(text: str) -> str:
    number = re.sub(r"^(c|gnu)\+\+ ?", "", text.lower())
    if number not in ("11", "14", "17", "20"):
        raise ValueError(f"{text!r} is not a C++ standard that nvcc has: write 11, 14, 17 or 20")
    return number


Standard = Annotated[str, AfterValidator(_standard)]


class BadPair(Model):
    cuda: VersionRange
    gcc: VersionRange
    symptom: str


class StandardSupport(Model):
    """The compilers that have one C++ standard."""

    cuda: VersionRange = ""
    gcc: VersionRange = ""


class Toolkit(Model):
    version: Version
    sms: tuple[str, ...]
    driver: Version | None = None  # runs all of it, PTX included; None where NVIDIA's figure is not confirmed
    compatible_driver: Version | None = None  # runs its machine code, by minor-version compatibility
    gcc: VersionRange
    glibc: Version = "2.17"  # its libraries load on this
    tested_glibc: Version | None = None  # below this they should load, but NVIDIA does not ship for it
    conda: bool = False
    apt: bool = False
    apt_differs: str = ""  # how Debian's packages differ from NVIDIA's own release
    runfile: bool = False

    @property
    def oldest_driver(self) -> str | None:
        """Return the oldest driver that runs its machine code, natively or by compatibility."""
        return min(filter(None, (self.driver, self.compatible_driver)), key=numbers, default=None)

    def runs_on(self, driver: str | None) -> bool:
        return driver is None or at_least(driver, self.oldest_driver or "0")

    def runs_natively_on(self, driver: str | None) -> bool:
        return self.driver is not None and (driver is None or at_least(driver, self.driver))


class Part(Model):
    """A piece of a toolkit that a recipe can ask for."""

    files: tuple[str, ...]  # all of these exist in a toolkit that has it
    conda: tuple[str, ...]


class CudaData(Model):
    parts: dict[str, Part]
    internals: tuple[str, ...]
    standards: dict[str, StandardSupport]
    bad_pairs: tuple[BadPair, ...]
    toolkits: tuple[Toolkit, ...]


class PairData(Model):
    results: dict[Version, dict[Version, dict[str, tuple[Standard, ...]]]]  # by toolkit, GCC and outcome


class Library(Model):
    """One release of cuDNN or NCCL, for one range of toolkits."""

    version: Version
    cuda: VersionRange
    sms: VersionRange = ""
    glibc: Version = "2.17"
    parts: tuple[str, ...] = ()  # of the toolkit, which it links or opens
    conda: bool = True  # without it, only NVIDIA's own wheel and archive have this release
    seen: bool = True  # without it, no package has been seen to resolve, and it is used only when asked for


class LibraryData(Model):
    cudnn: tuple[Library, ...]
    nccl: tuple[Library, ...]


class Generation(Model):
    name: str
    sms: tuple[str, ...]  # what the name stands for in an architecture list
    range: VersionRange
    last_driver: Version | None = None


class GpuData(Model):
    generations: tuple[Generation, ...]
    exact_only: tuple[str, ...]
    beside_arm: tuple[str, ...]  # SMs and cards
    cards: dict[str, tuple[str, ...]]
    pci: dict[str, tuple[str, ...]]  # ranges of device ids, in hexadecimal


class HostData(Model):
    gcc: tuple[Version, ...]
    sysroots: tuple[Version, ...]
    python: tuple[Version, ...]
    tools: tuple[str, ...]


class DownloadSizes(Model):
    """The sizes of downloads, in MB."""

    host: int
    toolkit: dict[ProviderName, dict[str, int]]  # by provider and part
    libraries: dict[str, int]


class DebianPackage(Model):
    file: str
    sha256: Sha256
    suite: str
    source: str | None = None  # of the free packages; the others are built from nvidia-cuda-toolkit

    @property
    def artifact(self) -> Artifact:
        name, version, _ = self.file.split("_")
        if self.source:
            component = "main"
            license_name = ""
        else:
            component = "non-free"
            license_name = CUDA_LICENSE
        return Artifact(
            kind="debian",
            file=self.file,
            sha256=self.sha256,
            name=name,
            version=version,
            license=license_name,
            channel=f"{self.suite}/{component}",
            package=self.source or "nvidia-cuda-toolkit",
        )


class NvidiaFile(Model):
    url: str
    sha256: Sha256

    def artifact(self, name: str, version: str) -> Artifact:
        return Artifact(
            kind="url",
            file=self.url.rpartition("/")[2],
            sha256=self.sha256,
            name=name,
            version=version,
            license=CUDNN_LICENSE if name == "cudnn" else CUDA_LICENSE,
            url=self.url,
        )


class NvidiaWheel(Model):
    file: str
    sha256: Sha256


class Downloads(Model):
    """The pinned files behind the catalog's rows. They are kept apart, because planning does not need them."""

    debian: dict[Version, dict[str, tuple[DebianPackage, ...]]]  # by toolkit and part
    runfiles: dict[Version, NvidiaFile]
    archives: dict[str, dict[Version, dict[VersionRange, NvidiaFile]]]  # by library, its version, and toolkit
    wheels: dict[str, dict[Version, dict[VersionRange, NvidiaWheel]]]  # likewise


@dataclass(frozen=True)
class Catalog:
    cuda: CudaData
    libraries: dict[str, tuple[Library, ...]]
    pairs: dict[str, dict[str, dict[str, tuple[Standard, ...]]]]
    host: HostData
    gpus: GpuData
    download_mb: DownloadSizes

    @property
    def toolkits(self) -> list[Toolkit]:
        """List the toolkits, oldest first."""
        return sorted(self.cuda.toolkits, key=lambda toolkit: numbers(toolkit.version))

    def toolkit(self, version: str) -> Toolkit:
        for toolkit in self.cuda.toolkits:
            if toolkit.version == version:
                return toolkit
        raise KeyError(version)

    def toolkits_for(self, sm: str) -> list[Toolkit]:
        return [toolkit for toolkit in self.toolkits if sm in toolkit.sms]


@cache
def load_catalog() -> Catalog:
    return Catalog(
        cuda=load(TOOLCHAINS / "cuda.yaml", CudaData),
        libraries=dict(load(TOOLCHAINS / "libraries.yaml", LibraryData)),
        pairs=load(TOOLCHAINS / "pairs.yaml", PairData).results,
        host=load(TOOLCHAINS / "host.yaml", HostData),
        gpus=load(TOOLCHAINS / "gpus.yaml", GpuData),
        download_mb=load(TOOLCHAINS / "sizes.yaml", DownloadSizes),
    )


@cache
def load_downloads() -> Downloads:
    return load(TOOLCHAINS / "downloads.yaml", Downloads)
