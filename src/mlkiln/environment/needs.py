"""What one release needs of other packages, and its metadata omits: from the tables, and from its own checks."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace

from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name

from mlkiln.base.versions import major_minor, release_of, within
from mlkiln.catalog.environments import CheckedAtImport, load_environment_data
from mlkiln.environment.import_checks import ImportChecks
from mlkiln.frameworks.library import framework_of
from mlkiln.frameworks.model import Framework


@dataclass(frozen=True)
class Need:
    owner: str
    version: str
    ranges: Mapping[str, str]  # by each package that may hold the module; the first that has such a release is best
    why: str  # sentences
    is_required: bool = False  # else it holds only if the environment has the other package anyway

    @property
    def release(self) -> str:
        return f"{self.owner} {self.version}"

    @property
    def reason(self) -> str:
        return f"{self.release} needs that. {self.why}"

    def admits(self, name: str, version: str) -> bool:
        return SpecifierSet(self.ranges[name]).contains(version, prereleases=True)

    def is_on_the_same_as(self, other: "Need") -> bool:
        return self.ranges.keys() == other.ranges.keys()

    def joined_with(self, other: "Need") -> "Need":
        ranges = {name: _both(versions, other.ranges[name]) for name, versions in self.ranges.items()}
        why = " ".join(dict.fromkeys([self.why, other.why]))
        return replace(self, ranges=ranges, why=why, is_required=self.is_required or other.is_required)


def joined(needs: Iterable[Need]) -> list[Need]:
    """Make one need of all those that are on the same package."""
    by_names: dict[frozenset[str], Need] = {}
    for need in needs:
        names = frozenset(need.ranges)
        if names in by_names:
            by_names[names] = by_names[names].joined_with(need)
        else:
            by_names[names] = need
    return list(by_names.values())


def needs_in_tables(name: str, version: str) -> Iterator[Need]:
    release = release_of(version)
    framework = framework_of(name)
    if framework and release:
        for requirement, why in _of_a_framework(framework, name, release):
            yield Need(name, version, _ranges_of(requirement), why)
    for row in load_environment_data().implied:
        if row.holds_for(name, version):
            requirement = row.needs.format(release=version.partition("+")[0])
            yield Need(name, version, _ranges_of(requirement), row.why, row.is_required)


def row_of_checks(name: str, version: str) -> CheckedAtImport | None:
    """Return the row that says where this release makes its checks, if it makes any."""
    for row in load_environment_data().checked_at_import:
        if row.holds_for(name, version):
            return row
    return None


def needs_in_checks(
    name: str, version: str, row: CheckedAtImport, checks: ImportChecks, present: Collection[str]
) -> Iterator[Need]:
    """`present` names the environment's packages."""
    data = load_environment_data()
    asserted = dict(checks.ranges)
    for constant, module in row.floors.items():
        if constant in checks.constants:
            asserted[module] = f">={checks.constants[constant]}"
    for module, versions in asserted.items():
        ranges = dict.fromkeys(data.holders_of(module), versions)
        why = "It checks that when it is imported."
        for part in data.optional_parts:
            is_lacking = part.module in checks.parts and part.package in ranges and part.instead not in present
            if is_lacking and not _starts_at(versions, part.since):
                ranges[part.package] = _both(versions, f">={part.since}")
                if part.package in present:
                    why += f" It also imports {part.module}. {part.why}"
        yield Need(name, version, ranges, why, is_required=True)


def _of_a_framework(framework: Framework, name: str, release: str) -> Iterator[tuple[str, str]]:
    for limit in framework.limits_of(release):
        yield limit.needs, limit.why
    for other, companion in framework.companions.items():
        series = companion.series_for(release)
        if series and within(release, companion.tied_for):
            yield f"{other}=={series}.*", f"That goes with {name} {major_minor(release)}."


def _ranges_of(requirement: str) -> dict[str, str]:
    name = re.split(r"[<>=!~ ]", requirement)[0]
    return {canonicalize_name(name): requirement.removeprefix(name).strip()}


def _both(first: str, second: str) -> str:
    clauses = dict.fromkeys(filter(None, f"{first},{second}".split(",")))
    return ",".join(sorted(clauses, key=lambda clause: not clause.startswith(">")))


def _starts_at(versions: str, floor: str) -> bool:
    """Tell whether a range admits nothing below a release."""
    later = SpecifierSet(f">={floor}", prereleases=True)
    return any(clause.operator in (">=", ">") and clause.version in later for clause in SpecifierSet(versions))
