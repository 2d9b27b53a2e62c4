"""Runs ninja with as many jobs as cores and memory allow."""

import logging
import re
from dataclasses import replace
from pathlib import Path

from mlkiln.build.failure import lines_of, step_failure
from mlkiln.build.history import History, load_history
from mlkiln.build.ordering import ordering_args
from mlkiln.build.progress import ninja_progress
from mlkiln.build.steps import Outcome
from mlkiln.build.workspace import Workspace
from mlkiln.files import remove
from mlkiln.machine.limits import GB
from mlkiln.machine.system import usable_cores, usable_memory
from mlkiln.recipe.model import Estimate

log = logging.getLogger(__name__)

_OUT_OF_MEMORY = re.compile(
    r"Killed signal terminated|Killed \(program|signal 9 \[Killed\]|died due to signal 9|^Killed$|\[code=137\]"
    r"|virtual memory exhausted|out of memory allocating|Cannot allocate memory|std::bad_alloc'"
)
_USABLE_SHARE = 0.85  # of the memory limit; the rest is for links, code generators and peaks that have grown


def job_count(estimate: Estimate, peaks_are_known: bool, cores: int, memory: int) -> int:
    """With known peaks the launcher admits each job by memory. Else: room for the largest, and typical ones beside."""
    if peaks_are_known:
        return cores
    return max(1, min(cores, 1 + int((memory / GB - estimate.largest_job_gb) / estimate.typical_job_gb)))


def admission_environment(workspace: Workspace, history: History, jobs: int, memory: int) -> dict[str, str]:
    """Empty if any `jobs` files fit at once."""
    estimate, budget = workspace.plan.estimate, int(memory * _USABLE_SHARE)
    if jobs * max(history.largest_peak, estimate.largest_job_gb * GB) <= budget:
        return {}
    ledger = workspace.tree / "tmp/ledger"
    remove(ledger)
    ledger.mkdir()
    return {
        "MLKILN_LAUNCH_BUDGET": str(budget),
        "MLKILN_LAUNCH_TYPICAL": str(int(estimate.typical_job_gb * GB)),
        "MLKILN_LAUNCH_LEDGER": str(ledger),
    }


def compile_all(workspace: Workspace, build: Path, jobs: int | None) -> None:
    plan, memory = workspace.plan, usable_memory()
    history = load_history(workspace.tree.home, plan)
    jobs = jobs or job_count(plan.estimate, history.covers(build), usable_cores(), memory)
    step = workspace.step("ninja", "ninja", *plan.settings.ninja_targets, cwd=build)
    step = replace(step, tuning_env=step.tuning_env | admission_environment(workspace, history, jobs, memory))
    while True:
        log.info("Running %d job%s at once", jobs, "s" * (jobs > 1))
        tuning = [f"-j{jobs}", *ordering_args(workspace, build, history, jobs)]
        with ninja_progress() as watch:
            outcome = workspace.journal.attempt(replace(step, tuning_args=tuning), watch)
        if outcome.status == 0:
            return
        if jobs == 1 or not _ran_out_of_memory(outcome):
            raise step_failure(step.name, outcome.status, outcome.output, outcome.offset)
        jobs //= 2
        log.warning("A compiler ran out of memory; carrying on with fewer jobs.")


def _ran_out_of_memory(outcome: Outcome) -> bool:
    return any(map(_OUT_OF_MEMORY.search, lines_of(outcome.output, outcome.offset)))
