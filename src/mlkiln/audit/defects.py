"""Finds the known defects that an audited release really has."""

from collections.abc import Iterator

from packaging.utils import canonicalize_name

from mlkiln.base.versions import at_least, release_of
from mlkiln.frameworks.builds import defects_of
from mlkiln.frameworks.model import Clash, Defect, Framework
from mlkiln.inspection.model import Facts
from mlkiln.inspection.subject import Subject
from mlkiln.machine.needs import Problem


def find_defects(subject: Subject, facts: Facts, framework: Framework) -> Iterator[tuple[Defect, Problem]]:
    """Yield each defect of this release that was not patched and that applies, with the problem to report for it."""
    for defect in defects_of(framework, release_of(facts.version), facts.python):
        if defect.patch in subject.components:
            continue
        if defect.clash is None:
            yield defect, Problem(defect.cause, defect.message, defect.workaround, fatal=False)
            continue
        problem = _clash_problem(subject, defect, defect.clash)
        if problem:
            yield defect, problem


def _clash_problem(subject: Subject, defect: Defect, clash: Clash) -> Problem | None:
    """Return the problem if a clashing version of the other package is installed, or if pip may install one."""
    fix = f"pip install '{clash.requirement}'"
    installed_versions = subject.installed or {}
    installed = release_of(installed_versions.get(clash.package))
    if installed:
        if not at_least(installed, clash.since):
            return None
        return Problem(defect.cause, f"{defect.message} {clash.package} {installed} is installed.", fix, clash.fatal)
    if _requirements_exclude(subject, clash):
        return None
    return Problem(defect.cause, defect.message, fix, fatal=False)


def _requirements_exclude(subject: Subject, clash: Clash) -> bool:
    for requirement in subject.requires:
        if canonicalize_name(requirement.name) == clash.package and clash.since not in requirement.specifier:
            return True
    return False
