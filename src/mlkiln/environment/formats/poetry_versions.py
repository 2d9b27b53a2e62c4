"""Poetry's ranges of versions, as PEP 440's: https://python-poetry.org/docs/dependency-specification/."""

import re

from packaging.specifiers import SpecifierSet
from packaging.version import Version

from mlkiln.base.requirements import newest_patch
from mlkiln.catalog.model import load_catalog
from mlkiln.environment.formats.tables import Value

_CLAUSE = re.compile(r"(?:(\^|~=|~|===|==|=|!=|<=|>=|<|>) *+)?([^\s,]++)")


def ranges_in(value: Value) -> list[SpecifierSet]:
    """List the alternatives, which `||` separates."""
    ranges = []
    try:
        for alternative in re.split(r"\|\|?", value.text):
            clauses = [_clause(operator, version) for operator, version in _CLAUSE.findall(alternative)]
            ranges.append(SpecifierSet(",".join(clauses)))
    except ValueError:
        value.refuse("is not a range of versions", "Write it like ^1.2, ~1.2.3 or >=1.2,<2.")
    return ranges


def _clause(operator: str, version: str) -> str:
    version = re.sub(r"(?:\.[*xX]){1,4}$", ".*", version)
    if version == "*":
        return ""
    if operator in ("", "="):
        return f"=={version}"
    if operator not in ("==", "!="):
        version = version.removesuffix(".*")
    if operator == "~=" and "." not in version:
        operator = "~"
    if operator not in ("^", "~"):
        return operator + version
    release = Version(version).release
    if operator == "~":
        kept = release[:2]
    else:  # up to its first number that is not zero
        kept = release[: next((index + 1 for index, number in enumerate(release) if number), len(release))]
    limit = ".".join(map(str, [*kept[:-1], kept[-1] + 1]))
    return f">={Version(version).public},<{limit}"


def python_range_in(value: Value) -> SpecifierSet:
    ranges = [_of_whole_series(alternative) for alternative in ranges_in(value)]
    if len(ranges) == 1:
        return ranges[0]
    excluded = []
    for python in load_catalog().host.python:
        if not any(alternative.contains(newest_patch(python)) for alternative in ranges):
            excluded.append(f"!={python}.*")
    return SpecifierSet(",".join(excluded))


def pythons_in(value: Value) -> list[str]:
    allowed = python_range_in(value)
    return [python for python in load_catalog().host.python if allowed.contains(newest_patch(python))]


def _of_whole_series(specifier: SpecifierSet) -> SpecifierSet:
    """Take `==3.9.7` for 3.9, as mlkiln has only the newest patch release."""
    return SpecifierSet(re.sub(r"==(\d+\.\d+)[^,]*", r"==\1.*", str(specifier)))
