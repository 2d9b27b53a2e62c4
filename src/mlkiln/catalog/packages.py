"""The rows of toolchains/packages.yaml."""

from functools import cache

from mlkiln.base.model import Model
from mlkiln.base.paths import TOOLCHAINS
from mlkiln.base.validation import load
from mlkiln.base.versions import VersionRange, within

_NEWER_THAN_ANY_RELEASE = "9999"


class KnownPackage(Model):
    name: str
    versions: VersionRange = ""
    source: str = ""
    framework: str = ""
    env: dict[str, str] = {}
    cmake: dict[str, str] = {}
    sm: VersionRange = ""
    instead: str = ""
    cuda: VersionRange = ""
    same_cuda: bool = False
    parts: tuple[str, ...] = ()
    features: tuple[str, ...] = ()
    build_requires: tuple[str, ...] = ()
    device_code: bool = True
    largest_job_gb: float = 0
    cpu_minutes: float = 0
    uses_cuda: bool = True
    is_pure: bool = False
    conda: dict[str, str] = {}
    remove: tuple[str, ...] = ()


class PackageData(Model):
    format: int = 1
    packages: tuple[KnownPackage, ...]


@cache
def load_packages() -> tuple[KnownPackage, ...]:
    return load(TOOLCHAINS / "packages.yaml", PackageData).packages


def known_package(name: str, release: str | None) -> KnownPackage | None:
    """Return the first row for this release. A source that states no version is taken for the newest."""
    for row in load_packages():
        if row.name == name and within(release or _NEWER_THAN_ANY_RELEASE, row.versions):
            return row
    return None
