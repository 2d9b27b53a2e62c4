"""Tells why an installer found no release, and what supplies a module or a library.

The templates can call every public function here. An empty answer means that it is not known.
"""

import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Literal

from packaging.utils import canonicalize_name
from packaging.version import InvalidVersion, Version

from mlkiln.base.model import Model
from mlkiln.base.validation import load
from mlkiln.catalog.environments import load_environment_data
from mlkiln.catalog.modules import package_with
from mlkiln.frameworks.builds import pypi_builds
from mlkiln.frameworks.library import load_frameworks

Reason = Literal["name", "index", "python-too-new", "python-too-old", "glibc", "pip", "gap", "none", "unknown"]

_PLACEHOLDER = Version("0.0.1")  # what NVIDIA publishes for the systems that have no wheel
_CLAUSE = re.compile(r"(?P<sign>===?|~=|>=?|<=?)(?P<version>\d[\w.]*?)(?:\.\*)?(?:\+|,|$)")


class _Package(Model):
    names: str
    by_python: dict[str, tuple[str, str]] = {}  # the first and the last release that have wheels for it
    stops: dict[str, Literal["glibc", "pip"]] = {}  # why a list of releases ends where it does
    index: str = ""  # how to install from its maker's index
    only_there: str = ""  # an expression for the wanted versions that the usual index lacks
    note: str = ""


class _Library(Model):
    names: str
    advice: str


class _Packages(Model):
    format: int = 1
    packages: tuple[_Package, ...]
    renamed: dict[str, str]
    modules: dict[str, str]
    libraries: tuple[_Library, ...]
    headers: dict[str, str]


@dataclass(frozen=True)
class Absence:
    """Why no release fits a requirement."""

    reason: Reason
    pythons: str = ""  # those that the wanted release is for
    lowest: str = ""  # of the releases on offer
    highest: str = ""
    nearest: str = ""


@cache
def _load() -> _Packages:
    return load(Path(__file__).with_name("packages.yaml"), _Packages)


def known_package(name: str) -> _Package:
    for package in _load().packages:
        if re.fullmatch(package.names, canonicalize_name(name or "")):
            return package
    return _Package(names="")


def right_name(name: str) -> str:
    """Return what to install in place of a name that people take for a package's."""
    canonical = canonicalize_name(name or "")
    return _load().renamed.get(canonical) or load_environment_data().renamed.get(canonical, "")


def package_of(module: str) -> str:
    top = (module or "").partition(".")[0]
    return _load().modules.get(top) or package_with(top) or ""


def package_called(word: str) -> str:
    """Return the known package that a message means by a word, such as torch for PyTorch."""
    lower = (word or "").lower()
    return right_name(lower) or package_of(lower.replace("-", "_"))


def how_to_get(library: str) -> str:
    for row in _load().libraries:
        match = re.fullmatch(row.names, library or "")
        if match:
            return match.expand(row.advice)
    return ""


def headers_of(header: str) -> str:
    """Return where the package that owns a header keeps it."""
    return _load().headers.get(re.split("[/_]", header or "")[0], "")


def is_above(version: str, spec: str) -> bool:
    """Tell on which side a version misses a specifier."""
    _, ceiling = _bounds((spec or "").replace(" ", ""))
    known = _version(version or "")
    return bool(known and ceiling and known >= ceiling)


def absence(name: str, spec: str, offered: str, ignored: str) -> Absence:
    """Judge a requirement by the releases that pip offers, and by those that it `ignored` for their Python."""
    spec = spec or ""
    releases = _releases(offered or "")
    floor, ceiling = _bounds(spec)
    wanted = floor or ceiling
    pythons = _stated_pythons(wanted, ignored or "") or _known_pythons(name, wanted)
    package = known_package(name)
    has_other_index = "+" in (offered or "")
    if right_name(name):
        return Absence("name")
    if not has_other_index and ("+" in spec or _is_only_there(package, spec)):
        return Absence("index", pythons)
    if not releases or releases[-1] <= _PLACEHOLDER:
        return Absence("none" if offered else "unknown", pythons)
    reason: Reason = "gap"
    if ceiling and ceiling <= releases[0]:
        reason = "python-too-new"
    elif floor and floor >= releases[-1] and floor not in releases:
        reason = package.stops.get(str(releases[-1]), "python-too-old")
    if reason == "glibc" and _stated_pythons(wanted, ignored or ""):
        reason = "python-too-old"
    later = [release for release in releases if wanted and release >= wanted]
    nearest = later[0] if later else releases[-1]
    return Absence(reason, pythons, str(releases[0]), str(releases[-1]), str(nearest))


def _is_only_there(package: _Package, spec: str) -> bool:
    return bool(package.only_there and re.search(package.only_there, spec))


def _version(text: str) -> Version | None:
    try:
        return Version(text.strip().partition("+")[0])
    except InvalidVersion:
        return None


def _releases(offered: str) -> list[Version]:
    versions = sorted(filter(None, map(_version, offered.split(","))))
    return [version for version in versions if not version.is_prerelease] or versions


def _bounds(spec: str) -> tuple[Version | None, Version | None]:
    """Return about the lowest and the highest release that a specifier takes."""
    floor = None
    ceiling = None
    for clause in _CLAUSE.finditer(spec):
        if not clause["sign"].startswith("<"):
            floor = _version(clause["version"])
        if not clause["sign"].startswith(">"):
            ceiling = _version(clause["version"])
    return floor, ceiling


def _stated_pythons(release: Version | None, ignored: str) -> str:
    for entry in ignored.split(";"):
        version, _, pythons = entry.partition(" Requires-Python ")
        if release and _version(version) == release:
            return pythons.strip()
    return ""


def _known_pythons(name: str, release: Version | None) -> str:
    """Return the Pythons that the tables give for a release, or for any release if none is asked for."""
    pythons = []
    for python, (first, last) in known_package(name).by_python.items():
        if release is None or Version(first) <= release <= Version(last):
            pythons.append(python)
    if pythons:
        return " to ".join(dict.fromkeys((pythons[0], pythons[-1])))
    for framework in load_frameworks().values():
        if release is None or framework.package != canonicalize_name(name or ""):
            continue
        for build in pypi_builds(framework):
            if build.series == f"{release.major}.{release.minor}":
                return build.python.replace(">=", "").replace(",<=", " to ")
    return ""
