"""Tells what kind of thing a path is, and reads it."""

import os
import re
import shlex
from dataclasses import dataclass, field
from pathlib import Path

from mlkiln.base.errors import BadInput
from mlkiln.binary.elf import HEADER_SIZE, platform_of
from mlkiln.frameworks.library import extensible_frameworks, load_frameworks
from mlkiln.inspection.environment import Environment, Installed
from mlkiln.inspection.folder import Reader
from mlkiln.inspection.subject import Subject
from mlkiln.inspection.wheel import read_wheel
from mlkiln.machine.pythons import current_sites, sites_of

_WHAT_TO_GIVE = "Give --path a wheel, an environment's folder, or a folder of libraries."
_SITES = ("site-packages", "dist-packages")


@dataclass
class Reading:
    """The packages that were found at a path."""

    subjects: list[Subject]  # the first is the main one
    environment: Environment = field(default_factory=lambda: Environment([]))
    is_whole: bool = False  # the subjects are all the compiled packages of an environment
    frameworks: dict[str, Subject] = field(default_factory=dict)  # those of the environment that others can extend


def read_subjects(path: Path | None) -> Reading:
    """Read a wheel, a library, a folder or an environment. Without a path, read the current environment."""
    try:
        if path is None:
            return _read_current_environment()
        return _read_path(Path(os.path.abspath(path)))
    except PermissionError as error:
        raise BadInput(f"{error.filename} cannot be read: permission denied.", _WHAT_TO_GIVE) from None


def _read_current_environment() -> Reading:
    sites = current_sites()
    reading = _read_environment(Environment(sites))
    if reading:
        return reading
    searched = ", ".join(map(str, sites)) or "nothing"
    raise BadInput(
        f"The current environment has no compiled package. Looked in: {searched}.",
        "Activate the environment to audit.",
        _WHAT_TO_GIVE,
    )


def _read_path(path: Path) -> Reading:
    if path.is_dir():
        return _read_folder(path)
    if path.is_file():
        return _read_file(path)
    if path.exists():
        raise BadInput(f"{path} is not a regular file.", _WHAT_TO_GIVE)
    raise BadInput(f"{path} does not exist.", _WHAT_TO_GIVE)


def _read_file(path: Path) -> Reading:
    with path.open("rb") as file:
        header = file.read(HEADER_SIZE)
    if header.startswith(b"PK"):  # a zip archive
        return _single_subject(read_wheel(path))
    if platform_of(header):
        return _single_subject(Reader(Environment([])).libraries(path))
    if header.startswith(b"\x7fELF"):
        raise BadInput(f"{path} is not a shared library for 64-bit Linux.", _WHAT_TO_GIVE)
    message = f"{path} is not a wheel or a shared library." if header else f"{path} is empty."
    download_again = "If it was downloaded, the download failed: try it again." if path.suffix == ".whl" else ""
    raise BadInput(message, download_again, _WHAT_TO_GIVE)


def _single_subject(subject: Subject) -> Reading:
    subject.require_libraries()
    return Reading([subject])


def _read_folder(path: Path) -> Reading:
    """Read a folder as an environment, an installed package, loose libraries or a build's output, in that order."""
    sites = _sites_in(path)
    if sites:
        reading = _read_environment(Environment(sites))
        if reading is None:
            raise BadInput(f"The environment {path} has no compiled package.", _WHAT_TO_GIVE)
        return reading

    package = path.parent if path.name == "lib" else path
    if _is_installed_package(package):
        reading = _read_environment(Environment([package.parent]), only=package)
        if reading:
            return reading

    subject = Reader(Environment([])).libraries(path)
    wheels = sorted(path.glob("*.whl"))
    if subject.binaries or not wheels:
        return _single_subject(subject)
    if len(wheels) > 1:
        raise BadInput(f"{path} holds {len(wheels)} wheels.", f"Name one, such as --path {shlex.quote(str(wheels[0]))}")
    return _read_path(wheels[0])


def _sites_in(folder: Path) -> list[Path]:
    """List the site-packages folders of an environment's folder. A folder of packages is its own site."""
    if _holds_packages(folder):
        return [folder]
    # mlkiln's own installations keep their environment in current/env.
    for prefix in (folder / "current/env", folder, folder / "env"):
        sites = sites_of(prefix)
        if sites:
            return sites
    return []


def _holds_packages(folder: Path) -> bool:
    if folder.name in _SITES or len(list(folder.glob("*.dist-info"))) > 1:
        return True
    return any((folder / name / "__init__.py").is_file() for name in _framework_packages())


def _is_installed_package(folder: Path) -> bool:
    if folder.parent.name in _SITES:
        return True
    return folder.name in _framework_packages() and (folder / "__init__.py").is_file()


def _framework_packages() -> list[str]:
    return [framework.top_module for framework in load_frameworks().values()]


def _read_environment(environment: Environment, only: Path | None = None) -> Reading | None:
    """Read an environment's compiled packages, or those with a library in the folder `only`. None if there are none."""
    reader = Reader(environment)
    packages = [package for package in environment.packages.values() if _has_libraries(package, only)]
    subjects = []
    for package in sorted(packages, key=_precedence):
        subject = reader.package(package)
        if subject.binaries:
            subjects.append(subject)
    if not subjects:
        return None
    return Reading(subjects, environment, is_whole=only is None, frameworks=_read_frameworks(reader, subjects))


def _has_libraries(package: Installed, below: Path | None) -> bool:
    if below is None:
        return bool(package.libraries)
    return any(path.is_relative_to(below) for path in package.libraries)


def _read_frameworks(reader: Reader, subjects: list[Subject]) -> dict[str, Subject]:
    """Return the extensible frameworks that are among the subjects, or that are installed and extended by one."""
    frameworks = {}
    for framework in extensible_frameworks():
        installed = reader.environment.packages.get(framework.package)
        already_read = [subject for subject in subjects if subject.name == framework.package]
        if already_read:
            frameworks[framework.name] = already_read[0]
        elif installed and installed.libraries and any(subject.extends == framework.name for subject in subjects):
            frameworks[framework.name] = reader.package(installed)
    return frameworks


def _precedence(package: Installed) -> tuple[int, bool, str]:
    """Return a sort key that puts the frameworks first, then what mlkiln built, then the rest by name."""
    built_by_mlkiln = package.info is not None and (package.info / "sboms/mlkiln.cdx.json").is_file()
    return _framework_rank(package.name), not built_by_mlkiln, package.name


def _framework_rank(distribution: str) -> int:
    """Return the position of a distribution's framework among all frameworks. Any other comes after them."""
    frameworks = load_frameworks().values()
    for rank, framework in enumerate(frameworks):
        if re.fullmatch(framework.distributions, distribution):
            return rank
    return len(frameworks)
