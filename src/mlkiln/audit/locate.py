"""Tells what kind of thing a path is, and reads it."""

import os
import re
import shlex
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from mlkiln.audit.environment import Environment, Installed
from mlkiln.audit.folder import Reader
from mlkiln.audit.subject import Subject
from mlkiln.audit.wheel import read_wheel
from mlkiln.base.errors import BadInput
from mlkiln.binary.elf import HEADER_SIZE, platform_of
from mlkiln.catalog.wheels import load_wheel_data
from mlkiln.machine.pythons import current_sites, sites_of
from mlkiln.report.manifest import read_manifest

_WHAT_TO_GIVE = "Give --path a wheel, an environment's folder, or a folder of libraries."
_SITES = ("site-packages", "dist-packages")


@dataclass
class Reading:
    subjects: list[Subject]  # the first is the main one
    environment: Environment = field(default_factory=lambda: Environment([]))
    is_whole: bool = False  # all of an environment
    torch: Subject | None = None  # that of the environment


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
        return _alone(_with_its_manifest(read_wheel(path), path))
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


def _with_its_manifest(subject: Subject, wheel: Path) -> Subject:
    """A wheel of mlkiln 0.1 does not name its CPU."""
    with suppress(BadInput):
        manifest = read_manifest(wheel.parent)
        if not subject.cpu and manifest.wheel and manifest.wheel.file == wheel.name:
            subject.name_cpu(manifest.plan.get("cpu"))
    return subject


def _read_folder(path: Path) -> Reading:
    # mlkiln's own installations keep theirs in current/env.
    sites = next(filter(None, map(sites_of, (path / "current/env", path, path / "env"))), [])
    holds_packages = path.name in _SITES or len([*path.glob("*.dist-info")]) > 1
    frameworks = [each.package for each in load_wheel_data().frameworks.values()]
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
    torch = next((each for each in subjects if each.name == "torch"), None)
    if not torch and any(each.links_torch for each in subjects):
        torch = next((reader.package(each) for each in compiled if each.name == "torch"), None)
    return Reading(subjects, environment, not only, torch) if subjects else None


def _precedence(package: Installed) -> tuple[list[bool], bool, str]:
    """The frameworks, then what mlkiln built."""
    frameworks = load_wheel_data().frameworks.values()
    is_ours = bool(package.info and (package.info / "sboms/mlkiln.cdx.json").is_file())
    return [not re.fullmatch(each.distributions, package.name) for each in frameworks], not is_ours, package.name
