"""Rewrites conda's version constraints as pip's, so that both take the same releases."""

import re
from dataclasses import dataclass

from packaging.specifiers import InvalidSpecifier, SpecifierSet

from mlkiln.base.errors import BadInput
from mlkiln.base.versions import Numbers
from mlkiln.environment.formats.match_spec import HOW_TO_WRITE, admits

_MAX_EXCLUDED_SERIES = 100
_CLAUSE = re.compile(r"(?P<sign>[<>=!~]*)(?P<version>.+?)(?P<glob>\.?\*)?")
_NUMBERS = re.compile(r"\d{1,18}(\.\d{1,18})*")


@dataclass(frozen=True)
class _Edge:
    """A release at which the constraints change their answer."""

    release: Numbers
    takes_below: bool
    takes_it: bool
    takes_above: bool


def pip_specifier(versions: str) -> SpecifierSet:
    """Translate constraints in rattler's normal form. Raises BadInput if pip has no way to say the same."""
    # `<2a0` is how conda keeps out the pre-releases of 2. To pip that is `<2`, while `a0` would ask for pre-releases.
    versions = re.sub(r"(<[\d.]*\d)\.?a0(?![^,|)])", r"\1", versions)
    if "|" in versions:
        clauses = _clauses_for_alternatives(versions)
    else:
        clauses = [_pip_clause(clause) for clause in _clauses(versions)]
    try:
        return SpecifierSet(",".join(clauses))
    except InvalidSpecifier:
        raise BadInput("PyPI has no versions of this form.", HOW_TO_WRITE) from None


def _clauses(versions: str) -> list[re.Match[str]]:
    matches = [_CLAUSE.fullmatch(text) for text in re.split(r"[,|()]", versions) if text != "*"]
    return [match for match in matches if match]


def _pip_clause(clause: re.Match[str]) -> str:
    sign = clause["sign"] or "=="
    version = clause["version"]
    if sign == "~=" and version.isdigit():  # pip wants two numbers there
        return f">={version}"
    if clause["glob"] and _NUMBERS.fullmatch(version.rpartition("!")[2]):
        return f"{sign}{version}.*"
    return sign + version  # a version such as 1.0rc1 has no series below it


def _clauses_for_alternatives(versions: str) -> list[str]:
    """pip has no `or`. So write the range that spans all alternatives, and exclude what lies between them."""
    edges = _edges(versions)
    if not edges:
        if admits(versions, "0"):
            return []
        raise BadInput("no release meets these constraints.", HOW_TO_WRITE)
    first, last = edges[0], edges[-1]
    if len(edges) == 1 and not first.takes_below and not first.takes_above:
        return [f"=={_dotted(first.release)}"]
    clauses = []
    for index, edge in enumerate(edges):
        release = _dotted(edge.release)
        if edge is first and not edge.takes_below:
            clauses.append(f">={release}" if edge.takes_it else f">{release}")
        elif edge.takes_above and not edge.takes_it:
            clauses.append(f"!={release}")
        if edge.takes_above:
            continue
        if edge is last:
            clauses.append(f"<={release}" if edge.takes_it else f"<{release}")
        elif edge.takes_it:
            raise _not_expressible()
        else:
            clauses += [f"!={_dotted(series)}.*" for series in _series_between(edge.release, edges[index + 1].release)]
    return clauses


def _edges(versions: str) -> list[_Edge]:
    """Ask conda's matcher at, and just above, each release that the constraints name or end a series with."""
    releases: set[Numbers] = {(0,)}
    for clause in _clauses(versions):
        if not _NUMBERS.fullmatch(clause["version"]):
            raise _not_expressible()
        release = tuple(map(int, clause["version"].split(".")))
        releases.add(_without_last_zeros(release))
        for length in range(1, len(release) + 1):
            releases.add(_next_series(release[:length]))
    tiny_step = ".0" * max(map(len, releases)) + ".1"
    edges = []
    takes_below = admits(versions, "0")  # no release is lower
    for release in sorted(releases):
        takes_it = admits(versions, _dotted(release))
        takes_above = admits(versions, _dotted(release) + tiny_step)
        if not takes_below == takes_it == takes_above:
            edges.append(_Edge(release, takes_below, takes_it, takes_above))
        takes_below = takes_above
    return edges


def _series_between(start: Numbers, end: Numbers) -> list[Numbers]:
    """List the series that hold all releases from `start` to just below `end`. From 1.3 to 2 there is no last one."""
    found: list[Numbers] = []
    series = start
    while _without_last_zeros(series) < end:
        while _next_series(series) > end:
            series = (*series, 0)
        found.append(series)
        if len(found) > _MAX_EXCLUDED_SERIES:
            raise _not_expressible()
        series = _next_series(series)
    return found


def _next_series(series: Numbers) -> Numbers:
    return (*series[:-1], series[-1] + 1)


def _without_last_zeros(release: Numbers) -> Numbers:
    while len(release) > 1 and release[-1] == 0:
        release = release[:-1]
    return release


def _dotted(release: Numbers) -> str:
    return ".".join(map(str, release))


def _not_expressible() -> BadInput:
    return BadInput(
        "this comes from PyPI, whose requirements cannot state these alternatives.",
        "Keep one of the alternatives, or name whole series, like numpy 1.24.*|1.26.*.",
    )
