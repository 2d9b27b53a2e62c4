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
    subjects: list[Subject]  # the first is the main one
    environment: Environment = field(default_factory=lambda: Environment([]))
    is_whole: bool = False  # all of an environment
    frameworks: dict[str, Subject] = field(default_factory=dict)  # those of the environment that others can extend


def read_subjects(path: Path | None) -> Reading:
    try:
        return _read_current() if path is None else _read_path(Path(os.path.abspath(path)))
    except PermissionError as error:
        raise BadInput(f"{error.filename} cannot be read: permission denied.", _WHAT_TO_GIVE) from None


def _read_current() -> Reading:
    sites = current_sites()
    if reading := _read_environment(Environment(sites)):
        return reading
    raise BadInput(
        f"The current environment has no compiled package. Looked in: {', '.join(map(str, sites)) or 'nothing'}.",
        "Activate the environment to audit.",
        _WHAT_TO_GIVE,
    )


def _read_path(path: Path) -> Reading:
    if path.is_dir():
        return _read_folder(path)
    if not path.is_file():
        raise BadInput(f"{path} {'is not a regular file' if path.exists() else 'does not exist'}.", _WHAT_TO_GIVE)
    with path.open("rb") as file:
        header = file.read(HEADER_SIZE)
    if header.startswith(b"PK"):
        return _alone(read_wheel(path))
    if platform_of(header):
        return _alone(Reader(Environment([])).libraries(path))
    if header.startswith(b"\x7fELF"):
        raise BadInput(f"{path} is not a shared library for 64-bit Linux.", _WHAT_TO_GIVE)
    raise BadInput(
        f"{path} is {'not a wheel or a shared library' if header else 'empty'}.",
        "If it was downloaded, the download failed: try it again." if path.suffix == ".whl" else "",
        _WHAT_TO_GIVE,
    )


def _alone(subject: Subject) -> Reading:
    subject.require_libraries()
    return Reading([subject])


def _read_folder(path: Path) -> Reading:
    # mlkiln's own installations keep theirs in current/env.
    sites = next(filter(None, map(sites_of, (path / "current/env", path, path / "env"))), [])
    holds_packages = path.name in _SITES or len([*path.glob("*.dist-info")]) > 1
    frameworks = [each.package for each in load_frameworks().values()]
    if holds_packages or any((path / each / "__init__.py").is_file() for each in frameworks):
        sites = [path]
    if sites:
        if reading := _read_environment(Environment(sites)):
            return reading
        raise BadInput(f"The environment {path} has no compiled package.", _WHAT_TO_GIVE)
    package = path.parent if path.name == "lib" else path
    is_package = package.parent.name in _SITES or (package.name in frameworks and (package / "__init__.py").is_file())
    if is_package and (reading := _read_environment(Environment([package.parent]), only=package)):
        return reading
    subject, wheels = Reader(Environment([])).libraries(path), sorted(path.glob("*.whl"))
    if subject.binaries or not wheels:
        return _alone(subject)
    if len(wheels) > 1:
        raise BadInput(f"{path} holds {len(wheels)} wheels.", f"Name one, such as --path {shlex.quote(str(wheels[0]))}")
    return _read_path(wheels[0])  # a build's output folder


def _read_environment(environment: Environment, only: Path | None = None) -> Reading | None:
    reader = Reader(environment)
    compiled = [each for each in environment.packages.values() if each.libraries]
    wanted = [each for each in compiled if not only or any(path.is_relative_to(only) for path in each.libraries)]
    subjects = [subject for each in sorted(wanted, key=_precedence) if (subject := reader.package(each)).binaries]
    if not subjects:
        return None
    frameworks = {}
    for framework in extensible_frameworks():
        installed = environment.packages.get(framework.package)
        already_read = [subject for subject in subjects if subject.name == framework.package]
        if already_read:
            frameworks[framework.name] = already_read[0]
        elif installed and installed.libraries and any(subject.extends == framework.name for subject in subjects):
            frameworks[framework.name] = reader.package(installed)
    return Reading(subjects, environment, not only, frameworks)


def _precedence(package: Installed) -> tuple[list[bool], bool, str]:
    """The frameworks, then what mlkiln built."""
    frameworks = load_frameworks().values()
    is_ours = bool(package.info and (package.info / "sboms/mlkiln.cdx.json").is_file())
    return [not re.fullmatch(each.distributions, package.name) for each in frameworks], not is_ours, package.name
