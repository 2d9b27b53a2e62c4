"""The known defects that an audited release really has."""

from collections.abc import Iterator

from packaging.utils import canonicalize_name

from mlkiln.base.versions import at_least, release_of
from mlkiln.frameworks.builds import defects_of
from mlkiln.frameworks.model import Clash, Defect, Framework
from mlkiln.inspection.model import Facts
from mlkiln.inspection.subject import Subject
from mlkiln.machine.needs import Problem


def find_defects(subject: Subject, facts: Facts, framework: Framework) -> Iterator[tuple[Defect, Problem]]:
    for defect in defects_of(framework, release_of(facts.version), facts.python):
        if defect.patch in subject.components:
            continue
        if defect.clash is None:
            yield defect, Problem(defect.cause, defect.message, defect.workaround, fatal=False)
        elif problem := _clash(subject, defect, defect.clash):
            yield defect, problem


def _clash(subject: Subject, defect: Defect, clash: Clash) -> Problem | None:
    fix = f"pip install '{clash.requirement}'"
    if installed := release_of((subject.installed or {}).get(clash.package)):
        if not at_least(installed, clash.since):
            return None
        return Problem(defect.cause, f"{defect.message} {clash.package} {installed} is installed.", fix, clash.fatal)
    limits = [each.specifier for each in subject.requires if canonicalize_name(each.name) == clash.package]
    kept_out = any(clash.since not in limit for limit in limits)
    return None if kept_out else Problem(defect.cause, defect.message, fix, fatal=False)
