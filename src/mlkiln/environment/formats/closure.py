"""Finds which packages of a lock a project needs, and for which Pythons."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache

from packaging.utils import canonicalize_name

from mlkiln.base.requirements import marker_holds
from mlkiln.catalog.model import load_catalog
from mlkiln.environment.formats.entries import marker_for
from mlkiln.environment.formats.tables import Value


@dataclass(frozen=True)
class Need:
    name: str
    marker: str
    extras: tuple[str, ...]
    accepts: Callable[[Value, str], bool]  # chooses for a Python, where the lock has several packages of that name


def needed_packages(
    packages: list[Value], roots: list[Need], needs_of: Callable[[Value, str], Iterable[Need]]
) -> list[tuple[Value, str]]:
    """List each with its marker. `needs_of` lists what a package needs for one extra, or for none.

    The walk is made once for each Python, as markers that are joined along every path grow without bound.
    """
    by_name: dict[str, list[int]] = {}
    for index, package in enumerate(packages):
        by_name.setdefault(canonicalize_name(package["name"].required().text), []).append(index)
    needs = cache(lambda index, extra: list(needs_of(packages[index], extra)))
    holds = cache(marker_holds)
    pythons: dict[int, set[str]] = {}
    for python in load_catalog().host.python:
        chosen: dict[str, int] = {}
        seen = set()
        pending = [(need, "") for need in roots]
        for need, for_extra in pending:
            name = canonicalize_name(need.name)
            if not holds(need.marker, python, for_extra):
                continue
            fitting = by_name.get(name, [])
            if len(fitting) > 1:
                fitting = [index for index in fitting if need.accepts(packages[index], python)]
            if not fitting:
                continue
            index = chosen.setdefault(name, fitting[-1])  # locks list the releases from old to new
            pythons.setdefault(index, set()).add(python)
            for extra in ("", *need.extras):
                if (index, extra) not in seen:
                    seen.add((index, extra))
                    pending += [(further, extra) for further in needs(index, extra)]
    return [(packages[index], marker_for(pythons[index])) for index in sorted(pythons)]
