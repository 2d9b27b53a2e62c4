"""The rows of toolchains/packages.yaml and extensions.yaml."""

from functools import cache

from mlkiln.base.model import Model
from mlkiln.base.paths import TOOLCHAINS
from mlkiln.base.validation import load
from mlkiln.base.versions import VersionRange, within
from mlkiln.catalog.model import Standard


class KnownPackage(Model):
    name: str
    versions: VersionRange = ""
    source: str = ""
    torch: bool = False
    env: dict[str, str] = {}
    cmake: dict[str, str] = {}
    sm: VersionRange = ""
    instead: str = ""
    cuda: VersionRange = ""
    same_cuda_as_torch: bool = False
    parts: tuple[str, ...] = ()
    features: tuple[str, ...] = ()
    build_requires: tuple[str, ...] = ()
    device_code: bool = True
    largest_job_gb: float = 0


class PackageData(Model):
    format: int = 1
    packages: tuple[KnownPackage, ...]


class TorchRules(Model):
    versions: VersionRange = ""
    cxx_standard: Standard = "14"
    gcc: VersionRange = ""
    prefers_gcc: VersionRange = ""
    setuptools: str = ""
    numpy: str = ""


class Removed(Model):
    what: str
    pattern: str
    torch: VersionRange  # the releases that still have it


class ExtensionData(Model):
    format: int = 1
    releases: tuple[TorchRules, ...]
    sms: dict[str, VersionRange]  # the releases whose extension builder takes each
    parts: tuple[str, ...]
    cmake_parts: tuple[str, ...]
    removed: tuple[Removed, ...]


@cache
def load_packages() -> tuple[KnownPackage, ...]:
    return load(TOOLCHAINS / "packages.yaml", PackageData).packages


@cache
def load_extension_data() -> ExtensionData:
    return load(TOOLCHAINS / "extensions.yaml", ExtensionData)


def known_package(name: str, release: str | None) -> KnownPackage | None:
    """A source that does not state its version is taken for the newest."""
    return next((row for row in load_packages() if row.name == name and within(release or "9999", row.versions)), None)


def torch_rules(release: str) -> TorchRules:
    rows = (row for row in load_extension_data().releases if within(release, row.versions))
    return TorchRules(**{key: value for row in rows for key, value in row.model_dump(exclude_unset=True).items()})


def extension_builder_takes(release: str, sm: str) -> bool:
    releases = load_extension_data().sms.get(sm)
    return releases is not None and within(release, releases)
