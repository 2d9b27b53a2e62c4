"""Chooses the setuptools that an environment gets although nothing asks for it."""

from collections.abc import Callable

from mlkiln.environment.constraints import Constraint, Packages, preferred_limits
from mlkiln.project.inference import WITH_PKG_RESOURCES

_NAME = "setuptools"


def setuptools_to_add(packages: Packages, answer_with: Callable[[str], Packages]) -> Constraint | None:
    """Return the best requirement that can be met with no change to another release, unless it is met already."""
    usual = Constraint(WITH_PKG_RESOURCES, "Many packages import it, or its pkg_resources, without saying so.")
    for wanted in (*preferred_limits(_NAME, packages), usual):
        if _NAME in packages and wanted.is_met_by(packages):
            return None
        answer = answer_with(wanted.requirement)
        if answer and answer[_NAME].wheels and _keeps_the_rest(answer, packages):
            return wanted
    return None


def _keeps_the_rest(answer: Packages, packages: Packages) -> bool:
    for name, package in packages.items():
        if name != _NAME and (name not in answer or answer[name].version != package.version):
            return False
    return True
