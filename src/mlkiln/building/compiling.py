"""Compiles with as many jobs as cores and memory allow."""

import logging
import re
from dataclasses import replace
from functools import partial
from pathlib import Path, PurePath

from mlkiln.base.files import remove, walk, write_text
from mlkiln.base.progress import Update, progress
from mlkiln.building.backends import pep517
from mlkiln.building.failure import lines_of, step_failure
from mlkiln.building.history import History, load_history
from mlkiln.building.steps import Outcome, Step
from mlkiln.building.tree import Tree
from mlkiln.building.workspace import Workspace
from mlkiln.building.wrappers import job_variables
from mlkiln.machine.limits import GB, usable_cores, usable_memory
from mlkiln.plan.cost import job_count

log = logging.getLogger(__name__)

_OUT_OF_MEMORY = re.compile(
    r"Killed signal terminated|Killed \(program|signal 9 \[Killed\]|died due to signal 9|^Killed$|\[code=137\]"
    r"|virtual memory exhausted|out of memory allocating|Cannot allocate memory|std::bad_alloc'"
)
_STATUS = re.compile(rb"^\[(\d+)/(\d+)\] ", re.MULTILINE)  # ninja's [DONE/TOTAL]
_HEADERS = (".h", ".hh", ".hpp", ".hxx", ".h++", ".H", ".cuh", ".inc", ".inl", ".ipp", ".tcc", ".tpp", ".def")
_USABLE_SHARE = 0.85  # of the memory limit; the rest is for links, code generators and peaks that have grown


def admission_environment(workspace: Workspace, history: History, jobs: int, memory: int) -> dict[str, str]:
    """Return the variables that make the launcher wait for memory, or none if any `jobs` files fit at once."""
    estimate = workspace.plan.estimate
    budget = int(memory * _USABLE_SHARE)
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


def list_headers(tree: Tree, build: Path) -> None:
    """Write the names of all headers to a file that is part of the compiler cache's key.

    The cache knows the headers that a file read, but not that a new one now hides one of them.
    """
    names = set()
    for path in walk(tree.src):
        if _may_be_included(path) and not path.is_relative_to(build):
            names.add(str(path.relative_to(tree.root)))
    for folder in (build, tree / "host/include"):
        python_folders = [path.name for path in folder.glob("python3*")]
        for path in walk(folder, {"CMakeFiles", *python_folders}):
            if path.suffix in _HEADERS:
                names.add(str(path.relative_to(tree.root)))
    write_text(tree.header_names, "\n".join(sorted(names)))


def _may_be_included(path: Path) -> bool:
    """Tell whether a file may be a header. `Eigen/Core` is one, and so is `config.h.in` once it is filled in."""
    return path.name[0] != "." and PurePath(path.name.removesuffix(".in")).suffix in (*_HEADERS, "")


def compile_all(workspace: Workspace, build: Path, jobs: int | None) -> None:
    """Run the compile step, and again with half the jobs whenever a compiler runs out of memory."""
    plan = workspace.plan
    memory = usable_memory()
    history = load_history(workspace.tree.home, plan)
    jobs = jobs or job_count(plan.estimate, history.covers(build), usable_cores(), memory)
    admission = admission_environment(workspace, history, jobs, memory)
    while True:
        step = _step(workspace, build, jobs)
        step = replace(step, tuning_env=step.tuning_env | admission)
        log.info("Running %d %s at once", jobs, "job" if jobs == 1 else "jobs")
        with progress("Compiling") as update:
            outcome = workspace.journal.attempt(step, partial(_show_progress, update))
        if outcome.status == 0:
            return
        if jobs == 1 or not _ran_out_of_memory(outcome):
            raise step_failure(step.name, outcome.status, outcome.output, outcome.offset)
        jobs //= 2
        log.warning("A compiler ran out of memory; carrying on with fewer jobs.")


def _step(workspace: Workspace, build: Path, jobs: int) -> Step:
    if workspace.plan.is_steered:
        step = pep517.compile_step(workspace)
        return replace(step, tuning_env=step.tuning_env | job_variables(jobs))
    step = workspace.step("ninja", "ninja", *workspace.plan.settings.ninja_targets, cwd=build)
    return replace(step, tuning_args=[f"-j{jobs}"])


def _show_progress(update: Update, output: bytes) -> None:
    statuses = _STATUS.findall(output)
    if statuses:
        done, total = statuses[-1]
        update(int(done), int(total))


def _ran_out_of_memory(outcome: Outcome) -> bool:
    return any(map(_OUT_OF_MEMORY.search, lines_of(outcome.output, outcome.offset)))
