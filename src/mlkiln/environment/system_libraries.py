"""Takes from conda-forge the libraries that wheels expect of the system. What this machine has does not count."""

import logging
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import partial

from pydantic import TypeAdapter

from mlkiln.base.artifact import Artifact
from mlkiln.base.errors import Unavailable
from mlkiln.base.memo import memoized
from mlkiln.catalog.system import system_library
from mlkiln.fetch.supplier import Supplier
from mlkiln.inspection.model import Facts
from mlkiln.inspection.opened import opened_libraries
from mlkiln.lock.environment import Environment, LockedPackage
from mlkiln.plan.hints import hinted_requirements

log = logging.getLogger(__name__)

_NAMES = TypeAdapter(list[str])
Specs = tuple[str, ...]  # conda-forge's, for one library


def expected_libraries(environment: Environment, wheels: Mapping[str, Facts], supplier: Supplier) -> set[Specs]:
    """Return the specs for what the members link or open, and for what hints name."""
    expected = set()
    for name in hinted_requirements(environment.hints, "needs-library"):
        row = system_library(name)
        if row:
            expected.add(row.conda)
    for member in environment.members:
        if member.name in wheels:
            expected.update(_linked(member, wheels[member.name]))
        elif member.artifact.file.endswith("-any.whl"):
            expected.update(_opened(member.artifact, supplier))
    return expected


def solve_programs(
    listed: Sequence[str], expected: Collection[Specs], python: Sequence[Artifact], glibc: str, supplier: Supplier
) -> list[Artifact]:
    """Solve the list's programs with the expected libraries. Those yield, as they may be for an unused part."""
    with_python = {package.name for package in python}
    lacking = [specs for specs in sorted(expected) if specs[0] not in with_python]

    def solve(libraries: Sequence[Specs]) -> list[Artifact]:
        wanted = set(listed).union(*libraries)
        if not wanted:
            return []
        return supplier.solve_conda(sorted(wanted), glibc)

    try:
        return solve(lacking)
    except Unavailable:
        if not lacking:
            raise
    taken: list[Specs] = []
    packages = solve(taken)
    for specs in lacking:
        try:
            packages = solve([*taken, specs])
            taken.append(specs)
        except Unavailable as error:
            log.warning("%s is left out, so what needs it works only where the system has it: %s", specs[0], error)
    return packages


def _linked(member: LockedPackage, facts: Facts) -> Iterator[Specs]:
    is_wanted = member.is_requested or facts.framework is not None
    for library in facts.target_supplies:
        row = system_library(library)
        if row and (is_wanted or not row.is_large):
            yield row.conda


def _opened(wheel: Artifact, supplier: Supplier) -> Iterator[Specs]:
    read = partial(_read_opened, wheel, supplier)
    for name in memoized(supplier.home, "opens", wheel.digest, _NAMES, read):
        row = system_library(name)
        if row and not (row.is_large or row.is_for_graphics):
            yield row.conda


def _read_opened(wheel: Artifact, supplier: Supplier) -> list[str]:
    return opened_libraries(supplier.borrow(wheel))
