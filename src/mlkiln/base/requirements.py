"""Helpers for Python requirements and the files of releases."""

import re
from collections.abc import Iterable
from contextlib import suppress
from functools import cache

from packaging.markers import Marker
from packaging.requirements import InvalidRequirement, Requirement
from packaging.specifiers import InvalidSpecifier, SpecifierSet
from packaging.utils import parse_sdist_filename, parse_wheel_filename

from mlkiln.base.versions import major_minor
from mlkiln.base.wheel_tags import tags_in

_DASHES_OF_A_WHEEL = 4


def parse_requirements(lines: Iterable[object]) -> list[Requirement]:
    """Parse the lines that are requirements. The others are left for the project's back end to refuse."""
    found = []
    for line in lines:
        with suppress(InvalidRequirement):
            found.append(Requirement(str(line).strip()))
    return found


def newest_patch(python: str) -> str:
    """Return a version above every patch release of a Python such as 3.8, since mlkiln installs the newest.

    A release such as 3.8.20 is returned as it is.
    """
    if python.count(".") > 1:
        return python
    return f"{python}.99"


def applies(requirement: Requirement, python: str, extra: str = "") -> bool:
    """Tell whether a requirement's marker holds for this Python."""
    return marker_holds(str(requirement.marker or ""), python, extra)


def marker_holds(marker: str, python: str, extra: str = "") -> bool:
    if not marker:
        return True
    environment = {
        "python_version": major_minor(python),
        "python_full_version": newest_patch(python),
        "implementation_version": newest_patch(python),
        "extra": extra,
    }
    return Marker(marker).evaluate(environment)


@cache
def supports_python(requires_python: str, python: str) -> bool:
    """Tell whether a Requires-Python admits this Python. pip ignores one that is malformed."""
    try:
        return SpecifierSet(requires_python).contains(newest_patch(python))
    except InvalidSpecifier:
        return True


def is_pinned(specifier: SpecifierSet) -> bool:
    return any(clause.operator in ("==", "===") and "*" not in clause.version for clause in specifier)


def without_marker(requirement: Requirement) -> str:
    return str(requirement).partition(";")[0].strip()


def without_variant(specifier: SpecifierSet) -> SpecifierSet:
    """Drop local versions, so that `==2.6.0+cu118` becomes `==2.6.0`."""
    return SpecifierSet(re.sub(r"\+[\w.]+", "", str(specifier)))


@cache
def name_and_version(file: str) -> tuple[str, str]:
    """Read both from the name of a wheel or an sdist. Raises ValueError for any other name."""
    if file.endswith(".whl") and file.count("-") >= _DASHES_OF_A_WHEEL:
        release = file.rsplit("-", 3)[0]
        tags_in(file)
        return _of_a_wheel(release)
    name, version = parse_sdist_filename(file)
    return name, str(version)


@cache
def _of_a_wheel(without_tags: str) -> tuple[str, str]:
    """A release may have a hundred wheels, and their tags take longest to parse."""
    name, version, _, _ = parse_wheel_filename(f"{without_tags}-py3-none-any.whl")
    return name, str(version)
