"""Resolves a project: its imports become lines, its lines are made to fit, and the result is held against its code."""

import logging
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from mlkiln.base.errors import MlkilnError
from mlkiln.environment.families import added_line
from mlkiln.environment.history import days_after, history_of
from mlkiln.environment.index import PackageIndex
from mlkiln.environment.limits import with_learnt_limits
from mlkiln.environment.platform import compiled_despite_wheels, rank_pythons, resolve_environment
from mlkiln.environment.projects.evidence import limits_from_names
from mlkiln.environment.projects.gpu import with_gpu_builds
from mlkiln.environment.projects.placing import with_the_imports
from mlkiln.environment.projects.pruning import fitted_to, without_what_no_index_has, without_what_was_given_up
from mlkiln.environment.projects.yielding import solve_yielding
from mlkiln.environment.request import Request
from mlkiln.environment.resolver import refuse_contradictions
from mlkiln.environment.solution import Solution, Unsolvable

log = logging.getLogger(__name__)

_MOST_ROUNDS = 5
_PYTHONS_TRIED = 3
_COPIED_LATELY = 30  # days. Files that are no older than that tell when they were copied, and not when written.
_PINNED_BEFORE_THE_END = 180  # days


def with_its_day(request: Request, index: PackageIndex, today: str) -> Request:
    """Settle the day as of which to resolve, and say where it is from."""
    project = request.spec.the_project
    if request.spec.as_of:
        return request
    day, why = project.day, "the last commit that changed its code"
    if not project.is_dated_by_git:
        why = "the time of its newest Python file"
        pinned = _day_of_the_newest_pin(request, index)
        if pinned and days_after(day, _COPIED_LATELY) >= today:
            day = min(day, days_after(pinned, _PINNED_BEFORE_THE_END))
            why = "half a year after its newest pin, as it has no history"
    return replace(request, spec=replace(request.spec, as_of=day, why_as_of=why))


def resolve_project(request: Request, index: PackageIndex) -> Solution:
    request = without_what_was_given_up(with_the_imports(without_what_no_index_has(request, index), index))
    for round_number in range(1, _MOST_ROUNDS + 1):
        limited = with_learnt_limits(request)
        solution = resolve_environment(with_gpu_builds(limited, index), index, _resolve_yielding)
        news = [hint for hint in limits_from_names(solution, limited, index) if not hint.is_among(request.hints)]
        if not news or round_number == _MOST_ROUNDS:
            break
        request = replace(request, hints=[*request.hints, *news])
    return solution


def _resolve_yielding(request: Request, index: PackageIndex) -> Solution:
    lines = [*request.spec.requirements, *(line for line in request.spec.constraints if line.name in request.names)]
    pythons = rank_pythons(request, lines, index)
    python = _first_without_contradictions(request, index, pythons[:_PYTHONS_TRIED])
    solution = solve_yielding(fitted_to(python, request, index), index, python)
    # Only now is it known which pins the packages have in turn, for which another Python may have wheels.
    compiled = [added_line(release) for release in compiled_despite_wheels(solution, index)]
    better = rank_pythons(request, [*lines, *compiled], index)[0] if compiled else python
    if better != python:
        with suppress(Unsolvable):
            return solve_yielding(fitted_to(better, request, index), index, better)
    return solution


def _first_without_contradictions(request: Request, index: PackageIndex, pythons: Sequence[str]) -> str:
    """Another Python is a smaller change than another release."""
    fitted = fitted_to(pythons[0], request, index)
    for python in pythons:
        with suppress(MlkilnError):
            refuse_contradictions(fitted if python == pythons[0] else request, index, python)
            return python
    return pythons[0]


def _day_of_the_newest_pin(request: Request, index: PackageIndex) -> str:
    pins = [line for line in request.spec.requirements if line.pin]
    days = [""]
    for line, links in zip(pins, index.pages_of([line.name for line in pins]), strict=True):
        days += [release.day for release in history_of(links, line.requirement.specifier)]
    return max(days)
