"""The one runner of checks, for wheels and for environments."""

import logging
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from mlkiln.base.errors import StepFailed
from mlkiln.base.exclusive import exclusive
from mlkiln.base.files import write_text
from mlkiln.base.invocation import invocation
from mlkiln.base.paths import Home
from mlkiln.building.failure import diagnostic, likely_causes, lines_of, missing_module
from mlkiln.building.steps import Journal, Outcome
from mlkiln.building.tree import Tree
from mlkiln.explain.tracebacks import faults_in
from mlkiln.plan.model import PlannedCheck
from mlkiln.verify.results import CheckResult
from mlkiln.verify.surroundings import Surroundings

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class CheckRunner:
    surroundings: Surroundings
    journal: Journal
    programs: Path = Path()  # the folder with the C++ checks, compiled

    def attempt(self, name: str, check: PlannedCheck) -> Outcome:
        """Run one check in a process of its own, and record its output."""
        log.info("Checking: %s", name)
        folder = self.surroundings.tree.trial / "checks"
        if check.language == "python":
            script = folder / f"check-{name}.py"
            argv = [self.surroundings.environment / "bin/python", script]
        else:
            script = folder / f"check-{name}.cpp"
            argv = [self.programs / name]
        write_text(script, check.script)
        return self.journal.attempt(self.surroundings.step(name, argv, check))


def result_of(name: str, outcome: Outcome, *, in_build: bool = True) -> CheckResult:
    """`in_build` selects the fixes that are for a recipe's author."""
    if outcome.status == 0:
        return CheckResult(name=name, status="passed")
    ending = f"exit status {outcome.status}"
    if outcome.status < 0:
        ending = f"killed by signal {-outcome.status}"
    causes = likely_causes(outcome.output, outcome.offset, in_build=in_build)
    return CheckResult(
        name=name,
        status="failed",
        message="\n".join([*diagnostic(outcome.output, outcome.offset), ending, *causes]),
        causes=tuple(causes),
        missing_module=missing_module(outcome.output, outcome.offset),
        faults=tuple(faults_in(lines_of(outcome.output, outcome.offset))),
    )


def not_run(name: str, reason: str) -> CheckResult:
    return CheckResult(name=name, status="not-run", message=reason)


def require_gpu_checks(
    gpu_checks: Sequence[CheckResult], checks: Sequence[CheckResult], sms: Sequence[str], if_none: StepFailed
) -> None:
    """Carry out --require-gpu: fail unless there are checks for a GPU, and all of them have run."""
    details = {"checks": [check.model_dump() for check in checks]}
    if not gpu_checks:
        raise StepFailed(if_none.message, *if_none.suggestions, details=details)
    for check in gpu_checks:
        if check.status == "not-run":
            raise StepFailed(
                f"The GPU check {check.name} did not run: {check.message}.",
                f"Run this where `{invocation('detect')}` shows a GPU for SM {', '.join(sms) or 'any'}.",
                details=details,
            )


@contextmanager
def scratch_tree(home: Home) -> Iterator[tuple[Tree, Journal]]:
    """Yield a tree for checks that have no build tree. It is in the home, since /tmp may be too small."""
    tree = Tree(home.builds / f"verify-{uuid.uuid4().hex[:12]}", home)
    with exclusive(home, tree.root.name) as descriptor:
        tree.records.mkdir(parents=True)
        tree.trial.mkdir()
        try:
            yield tree, Journal(tree, descriptor)
        finally:
            tree.discard()
