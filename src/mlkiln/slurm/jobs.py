"""Submits the jobs of a build, follows them, and cancels them."""

import json
import logging
import time
from pathlib import Path

from mlkiln.base.errors import MlkilnError, StepFailed, error_for_status
from mlkiln.base.exclusive import exclusive
from mlkiln.base.files import remove, write_text
from mlkiln.base.paths import Home
from mlkiln.building.tree import Tree
from mlkiln.lock.model import Lock
from mlkiln.machine import slurm
from mlkiln.plan.hints import Hint, InstructiveFailure
from mlkiln.report.publish import BuildResult
from mlkiln.slurm.scripts import Jobs
from mlkiln.verify.results import CheckResult

log = logging.getLogger(__name__)

_SECONDS_FOR_A_FILE = 65  # NFS remembers for up to 60 s that a file was missing: nfs(5), acdirmax
_SECONDS_BETWEEN_QUERIES = 15  # the controller is shared by a whole site; the log file is read more often


def start(jobs: Jobs, lock: Lock, *, rebuild: bool) -> None:
    """Leaves jobs that are already queued or running alone, so that the same command re-attaches."""
    home = Home(jobs.home)
    with exclusive(home, jobs.name):
        if not (jobs.folder / "status").exists() and slurm.queued(jobs.name):
            log.info("Following the jobs %s, which are already under way", jobs.name)
            return
        slurm.cancel(jobs.name)  # successors of an earlier run that Slurm has not yet dropped
        if rebuild:
            with exclusive(home, jobs.tree.name):
                Tree(jobs.tree, home).discard()
        remove(jobs.folder)
        write_text(jobs.folder / "mlkiln.lock", lock.text())
        write_text(jobs.folder / "log", "")
        scripts = jobs.scripts()
        for name, text in scripts.items():
            write_text(jobs.folder / name, text)
        first = next(iter(scripts))
        number = slurm.submit(jobs.options(first), jobs.folder / first)
    log.info("Submitted job %s. The scripts and their log are in %s", number, jobs.folder)


def cancel(jobs: Jobs) -> None:
    if jobs.folder.exists():
        write_text(jobs.folder / "status", "130\n")  # first, so that a successor that slips through does nothing
    slurm.cancel(jobs.name)


def follow(jobs: Jobs) -> BuildResult:
    status_file, states, asked, seen = jobs.folder / "status", [""], 0.0, time.monotonic()
    with (jobs.folder / "log").open(errors="replace") as output:
        while True:
            seen = time.monotonic() if states else seen
            is_over = status_file.exists() or time.monotonic() - seen > _SECONDS_FOR_A_FILE
            for line in output.read().splitlines():
                log.info("%s", line)
            if is_over:
                return _result(jobs, int(status_file.read_text()) if status_file.exists() else None)
            if time.monotonic() - asked > _SECONDS_BETWEEN_QUERIES:
                asked, states = time.monotonic(), _report_waiting(jobs, states)
            time.sleep(0.25)


def _report_waiting(jobs: Jobs, earlier: list[str]) -> list[str]:
    try:
        states = slurm.queued(jobs.name)
    except StepFailed as error:  # a busy controller is no reason to give up
        log.warning("%s", error.message)
        return earlier
    if states != earlier and states and all("PENDING" in state for state in states):
        log.info("Waiting in the queue: %s", states[-1])
    return states


def _result(jobs: Jobs, status: int | None) -> BuildResult:
    again = f"The log is {jobs.folder / 'log'}. The same command resumes the build."
    try:
        result = json.loads((jobs.folder / "result.json").read_bytes()) if status in range(128) else {}
    except (OSError, ValueError):
        result = {}
    if "out" in result:
        wheel = Path(result["wheel"]) if result["wheel"] else None
        checks = tuple(map(CheckResult.model_validate, result["checks"]))
        return BuildResult(Path(result["out"]), jobs.tree, wheel, checks, result.get("verified", False))
    if status and "error" in result:
        error = result["error"]
        if error.get("hints"):
            failure = StepFailed(error["message"], *error["suggestions"])
            raise InstructiveFailure(failure, list(map(Hint.model_validate, error["hints"])))
        raise error_for_status(status)(error["message"], *error["suggestions"])
    raise MlkilnError(f"The jobs {jobs.name} were cancelled, or ended before the build did.", again)
