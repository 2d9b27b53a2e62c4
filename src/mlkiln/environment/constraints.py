"""The limits that packages have and their metadata omits. Each function looks at one answer of the resolver."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from mlkiln.base.errors import NoSolution
from mlkiln.base.resolution import Conflict, Resolved
from mlkiln.base.versions import release_of, within
from mlkiln.catalog.environments import load_environment_data
from mlkiln.frameworks.library import framework_of
from mlkiln.plan.hints import Hint

Packages = Mapping[str, Resolved]


@dataclass(frozen=True)
class Constraint:
    """A constraint that mlkiln adds to the list's own."""

    requirement: str
    why: str  # a sentence

    @property
    def name(self) -> str:
        return canonicalize_name(Requirement(self.requirement).name)

    def is_met_by(self, packages: Packages) -> bool:
        package = packages.get(self.name)
        return package is None or Requirement(self.requirement).specifier.contains(package.version, prereleases=True)


class UnmetNeed(Conflict):
    """A conflict that is in words already, with its ways out."""

    def __init__(self, explanation: str, *suggestions: str, names: Sequence[str]) -> None:
        super().__init__(explanation, names=names)
        self.suggestions = suggestions


def preferred_limits(name: str, packages: Packages) -> Iterator[Constraint]:
    """Yield the limits on one package that the frameworks among these releases work best with."""
    for package in packages.values():
        release = release_of(package.version)
        framework = framework_of(package.name)
        if framework is None or release is None:
            continue
        for limit in framework.prefers:
            constraint = Constraint(
                limit.needs, f"{package.name} {package.version} is best with {limit.needs}. {limit.why}"
            )
            if constraint.name == name and within(release, limit.versions):
                yield constraint


def compiled_before_numpy_2(packages: Packages) -> list[Resolved]:
    """Return the compiled wheels that are too old to work beside NumPy 2, if they use NumPy at all."""
    since = load_environment_data().numpy_2_since
    old = []
    for package in packages.values():
        if package.uploaded and package.uploaded < since and not package.wheels[0].file.endswith("-any.whl"):
            old.append(package)
    return old


def date_hints(hints: Sequence[Hint], packages: Packages) -> list[Hint]:
    """Return the hints to go back in time that were learnt of one of these very releases."""
    found = []
    for hint in hints:
        package = packages.get(hint.package)
        if hint.kind == "released-by" and package and package.version == hint.version:
            found.append(hint)
    return found


def refusal_for(conflict: Conflict, constraints: Iterable[Constraint], python: str) -> NoSolution:
    """Word the conflict, with the reason for each of mlkiln's own constraints on the packages in it."""
    message = f"No set of releases meets the list on the target, with Python {python}:\n  {conflict}"
    if isinstance(conflict, UnmetNeed):
        return NoSolution(message, *conflict.suggestions)
    return NoSolution(message, *reasons_for(str(conflict), constraints), "Loosen the pins that it names.")


def reasons_for(explanation: str, constraints: Iterable[Constraint]) -> list[str]:
    """Give the reasons for the constraints on the packages that a text names."""
    mentioned = set(re.findall(r"[\w-]+", explanation))
    by_reason: dict[str, list[str]] = {}
    for constraint in constraints:
        if constraint.name in mentioned:
            by_reason.setdefault(constraint.why, []).append(constraint.requirement)
    return [f"mlkiln asked for {', '.join(added)}. {why}" for why, added in by_reason.items()]
