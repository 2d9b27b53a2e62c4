"""Resolves as of a day. Where nothing of that time fits, a package is taken from the first later day that does."""

from collections.abc import Callable, Mapping
from dataclasses import replace

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name

from mlkiln.base.requirements import is_pinned
from mlkiln.base.resolution import Conflict, Query, Resolution
from mlkiln.environment.history import Release, days_after, fits, history_of
from mlkiln.environment.index import PackageIndex

NEVER_HELD_BACK = ("certifi",)  # an old list of certificate authorities is a danger, and mends no import

_ANY_DAY = ""
_STEPS_IN_DAYS = (60, 180, 365, 730, 1460)  # by which the packages of a conflict move on, if nothing tells how far


class Era:
    def __init__(self, days: Mapping[str, str], index: PackageIndex) -> None:
        """`days` are those of the packages that do not go by the query's own."""
        self._days = dict.fromkeys(NEVER_HELD_BACK, _ANY_DAY) | dict(days)
        self._index = index

    def dated(self, query: Query) -> Query:
        return self._with_days(query, self._days)

    def resolve(self, query: Query, ask: Callable[[Query], Resolution], *, insists: bool) -> Resolution:
        """With `insists`, the query has no answer only if it has none today either."""
        if not query.as_of:
            return ask(query)
        days = dict(self._days)
        steps = list(_STEPS_IN_DAYS)
        today: Resolution | None = None
        while True:
            dated = self._with_days(query, days)
            try:
                answer = ask(dated)
                self._days = days
                return answer
            except Conflict as conflict:
                later = self._for_dependencies(conflict, dated)
                if not later and not insists:
                    raise
                if not later:
                    today = today or ask(replace(query, as_of=""))
                    if not steps:
                        self._days = days | dict.fromkeys(today.packages, _ANY_DAY)
                        return today
                    later = _moved_on(conflict, dated, steps.pop(0))
                days |= later

    def _with_days(self, query: Query, days: Mapping[str, str]) -> Query:
        """Give a later day to each package that the query's own lines ask for in a later release."""
        if not query.as_of:
            return query
        dated = replace(query, released_by={**days, **query.released_by})
        specifiers = _specifiers(query)
        pinned = {name for name, specifier in specifiers.items() if is_pinned(specifier)}
        free = [name for name in specifiers if name not in pinned]
        later = dict.fromkeys(pinned, _ANY_DAY)
        for name, links in zip(free, self._index.pages_of(free), strict=True):
            later |= _if_later(name, history_of(links, specifiers[name]), dated)
        return replace(dated, released_by={**dated.released_by, **later})

    def _for_dependencies(self, conflict: Conflict, query: Query) -> dict[str, str]:
        """Find the days for the requirements that have met no release, as a later package has them."""
        edges = [edge for edge in conflict.edges if _day_of(edge.name, query) != _ANY_DAY]
        names = sorted({edge.name for edge in edges})
        specifiers = _specifiers(query)
        histories = {}
        for name, links in zip(names, self._index.pages_of(names), strict=True):
            histories[name] = history_of(links, specifiers.get(name))
        later: dict[str, str] = {}
        for edge in edges:
            if edge.name not in later:  # the first is of the release that the resolver likes best
                admitted = [release for release in histories[edge.name] if edge.admits(release.version)]
                later |= _if_later(edge.name, admitted, query)
        return later


def _if_later(name: str, releases: list[Release], query: Query) -> dict[str, str]:
    """Return the package's first day with a file for the target, if that is after the day that it has."""
    day = _day_of(name, query)
    days: set[str] = set()
    for release in releases:
        wheels = [link for link in release.wheels_for_linux if fits(link, query.python, query.glibc)]
        may_compile = name not in query.only_wheels and ":all:" not in query.only_wheels
        if not wheels and may_compile and release.sdist and release.serves(query.python, query.glibc):
            wheels = [release.sdist]
        days.update(link.day for link in wheels)
    known = days - {_ANY_DAY}
    if day == _ANY_DAY or not days or (known and min(known) <= day):
        return {}
    # A wheel may be uploaded a little before the others of its release, or before what it requires.
    return {name: days_after(min(known), 2) if known else _ANY_DAY}


def _moved_on(conflict: Conflict, query: Query, step: int) -> dict[str, str]:
    days = {}
    for name in conflict.names:
        if _day_of(name, query) != _ANY_DAY:
            days[name] = days_after(_day_of(name, query), step)
    return days


def _day_of(name: str, query: Query) -> str:
    return query.released_by.get(name, query.as_of)


def _specifiers(query: Query) -> dict[str, SpecifierSet]:
    specifiers = {name: SpecifierSet() for name in query.only_wheels if name != ":all:"}
    for requirement in map(Requirement, (*query.requirements, *query.constraints)):
        name = canonicalize_name(requirement.name)
        specifiers[name] = specifiers.get(name, SpecifierSet()) & requirement.specifier
    return specifiers
