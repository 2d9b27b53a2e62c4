"""Helpers for Python requirements and the files of releases."""

import re
from collections.abc import Iterable
from contextlib import suppress

from packaging.requirements import InvalidRequirement, Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import parse_sdist_filename, parse_wheel_filename


def parse_requirements(lines: Iterable[object]) -> list[Requirement]:
    """Parse the lines that are requirements. The others are left for the project's back end to refuse."""
    found = []
    for line in lines:
        with suppress(InvalidRequirement):
            found.append(Requirement(str(line).strip()))
    return found


def newest_patch(python: str) -> str:
    """Return a version above every patch release of a Python such as 3.8, since mlkiln installs the newest."""
    return f"{python}.99"


def applies(requirement: Requirement, python: str, extra: str = "") -> bool:
    """Tell whether a requirement's marker holds for this Python."""
    if requirement.marker is None:
        return True
    environment = {"python_version": python, "python_full_version": newest_patch(python), "extra": extra}
    return requirement.marker.evaluate(environment)


def without_marker(requirement: Requirement) -> str:
    return str(requirement).partition(";")[0].strip()


def without_variant(specifier: SpecifierSet) -> SpecifierSet:
    """Drop local versions, so that `==2.6.0+cu118` becomes `==2.6.0`."""
    return SpecifierSet(re.sub(r"\+[\w.]+", "", str(specifier)))


def name_and_version(file: str) -> tuple[str, str]:
    """Read both from the name of a wheel or an sdist. Raises ValueError for any other name."""
    if file.endswith(".whl"):
        name, version, _, _ = parse_wheel_filename(file)
    else:
        name, version = parse_sdist_filename(file)
    return name, str(version)
