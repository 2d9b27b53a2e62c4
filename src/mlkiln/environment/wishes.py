"""Constraints that mlkiln adds only where the list leaves room for them."""

from mlkiln.environment.constraints import Constraint, Packages, preferred_limits
from mlkiln.environment.question import Question
from mlkiln.frameworks.library import framework_of


class Wishes:
    def __init__(self, question: Question) -> None:
        self._question = question
        self._tried: set[Constraint] = set()

    def adopt(self, constraint: Constraint, packages: Packages) -> bool:
        """Add a constraint if it can be met with the same releases of the other frameworks."""
        if constraint.is_met_by(packages) or constraint in self._tried:
            return False
        self._tried.add(constraint)
        moving = framework_of(constraint.name)
        kept = {}
        for package in packages.values():
            framework = framework_of(package.name)
            if framework and framework is not moving and not package.url:
                kept[package.name] = package.version
        answer = self._question.trial(self._question.with_constraints([constraint.requirement]))
        if not answer or any(name not in answer or answer[name].version != kept[name] for name in kept):
            return False
        self._question.add(constraint)
        return True

    def of_the_frameworks(self, packages: Packages) -> bool:
        """Keep to the limits that the frameworks work best with, and return whether that changed the question."""
        return any(self.adopt(constraint, packages) for constraint in _unmet_preferences(packages))

    def warnings(self, packages: Packages) -> list[str]:
        warnings = []
        for constraint in _unmet_preferences(packages):
            warnings.append(f"{constraint.why} The list holds it at {packages[constraint.name].version}.")
        return warnings


def _unmet_preferences(packages: Packages) -> list[Constraint]:
    unmet = []
    for name in packages:
        unmet += [limit for limit in preferred_limits(name, packages) if not limit.is_met_by(packages)]
    return unmet
