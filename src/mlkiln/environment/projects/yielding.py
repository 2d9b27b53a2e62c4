"""Where a project's lines contradict each other or the target, changes as few of them as it can, and says which."""

import logging
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from mlkiln.environment.families import is_in_a_family
from mlkiln.environment.history import history_of, newest_by
from mlkiln.environment.index import PackageIndex
from mlkiln.environment.platform import solve_on_any_glibc
from mlkiln.environment.request import DirectPackage, Request
from mlkiln.environment.resolver import refuse_contradictions
from mlkiln.environment.solution import Solution, Unsolvable
from mlkiln.environment.spec import Claim, NamedRequirement
from mlkiln.frameworks.library import framework_of

log = logging.getLogger(__name__)

MOST_CHANGES = 40

_ELSE = "the target, or another line for it"


@dataclass(frozen=True)
class _Change:
    line: NamedRequirement | DirectPackage
    leaves_it_out: bool
    against: tuple[str, ...]  # the other packages of the conflict


def solve_yielding(request: Request, index: PackageIndex, python: str) -> Solution:
    def solve(changes: Sequence[_Change]) -> Solution:
        changed = _changed(request, changes, index)
        refuse_contradictions(changed, index, python)  # which is far quicker than a refusal of the whole search
        return solve_on_any_glibc(changed, index, python)

    changes: list[_Change] = []
    first: Unsolvable | None = None
    while True:
        try:
            solution = solve(changes)
            break
        except Unsolvable as refusal:
            first = first or refusal
            change = _smallest_change(request, changes, refusal)
            if change is None or len(changes) == MOST_CHANGES:
                raise (refusal if refusal.conflict.names else first) from None
            log.info("%s contradicts %s", change.line.name, ", ".join(change.against) or _ELSE)
            changes.append(change)
    # A later change may have removed the cause of an earlier one.
    for change in changes[-2::-1]:
        if not _is_undone(change, solution):
            fewer = [other for other in changes if other is not change]
            with suppress(Unsolvable):
                solution = solve(fewer)
                changes = fewer
    return _with_its_changes(solution, changes)


def _smallest_change(request: Request, made: Sequence[_Change], refusal: Unsolvable) -> _Change | None:
    """Give up the weakest claim: a pin before a package, what is required before what requires it, a framework last."""
    names = refusal.conflict.names
    edges = [edge for edge in refusal.conflict.edges if edge.user in names and edge.name in names]
    users = {edge.user for edge in edges}
    packages = request.names | users
    changes = []
    lines: list[NamedRequirement | DirectPackage] = [
        *request.spec.constraints,
        *request.spec.requirements,
        *request.direct,
    ]
    for line in lines:
        if line.name not in names or line.claim == Claim.FIXED:
            continue
        against = tuple(name for name in names if name != line.name and name in packages)
        if isinstance(line, NamedRequirement) and line.requirement.specifier:
            changes.append(_Change(line, False, against))
        if line.claim <= Claim.LISTED and line not in request.spec.constraints:
            changes.append(_Change(line, True, against))

    def size(change: _Change) -> tuple[object, ...]:
        name = change.line.name
        is_a_framework = framework_of(name) is not None
        is_a_user = name in users
        return change.line.claim, change.leaves_it_out, is_a_framework, is_a_user, not is_in_a_family(name), name

    done = [(change.line, change.leaves_it_out) for change in made]
    return min((each for each in changes if (each.line, each.leaves_it_out) not in done), key=size, default=None)


def _changed(request: Request, changes: Sequence[_Change], index: PackageIndex) -> Request:
    spec = request.spec.copy()
    gone = [change.line for change in changes if change.leaves_it_out]
    for change in changes:
        line = change.line
        if not isinstance(line, NamedRequirement) or (line in gone and not change.leaves_it_out):
            continue
        if line in spec.constraints:
            spec.constraints.remove(line)
            continue
        spec.change(line, None if change.leaves_it_out else line.with_versions(""))
        # Taken as of the pin's own day, it moves only as far as it must.
        (links,) = index.pages_of([line.name])
        pinned = newest_by("9999", history_of(links, line.requirement.specifier))
        if pinned and line.pin:
            spec.days[line.name] = pinned.day
    return replace(request, spec=spec, direct=[package for package in request.direct if package not in gone])


def _is_undone(change: _Change, solution: Solution) -> bool:
    """Tell whether the solution meets the line after all."""
    package = solution.packages.get(change.line.name)
    if not isinstance(change.line, NamedRequirement):
        return False
    if package is None:
        return not change.leaves_it_out
    return change.line.requirement.specifier.contains(package.version, prereleases=True)


def _with_its_changes(solution: Solution, changes: Sequence[_Change]) -> Solution:
    warnings = {}
    remarks = dict(solution.remarks)
    for change in changes:
        name = change.line.name
        if _is_undone(change, solution) or change.line.line.is_mlkilns:
            continue
        why = f"as it contradicts {', '.join(change.against) or _ELSE}"
        package = solution.packages.get(name)
        if package is None:
            warnings[name] = f"{change.line.line}: left out, {why}."
        else:
            warnings[name] = f"{change.line.line}: taken as {name} {package.version}, {why}."
            remarks[name] = f"It is not {change.line.line.text}, {why}."
    return replace(solution, warnings=[*solution.warnings, *warnings.values()], remarks=remarks)
