"""Submits the jobs of a build, follows them, and cancels them."""

import json
import logging
import time
from pathlib import Path
from typing import Any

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
_FIRST_SIGNAL_STATUS = 128  # an exit status from here on means that the job was stopped


def start(jobs: Jobs, lock: Lock, *, rebuild: bool) -> None:
    """Write the scripts of a build, and submit the first.

    Jobs that are already queued or running are left alone, so that the same command re-attaches to them.
    """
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
    """Show the jobs' log until they end, and return the build's result or raise its error."""
    status_file = jobs.folder / "status"
    queue: list[str] | None = None  # the jobs that Slurm listed last, once it has answered
    last_query = 0.0
    last_in_queue = time.monotonic()
    with (jobs.folder / "log").open(errors="replace") as output:
        while True:
            if queue is None or queue:
                last_in_queue = time.monotonic()
            # Decide before reading the log, so that its last lines are shown too.
            is_over = status_file.exists() or time.monotonic() - last_in_queue > _SECONDS_FOR_A_FILE
            for line in output.read().splitlines():
                log.info("%s", line)
            if is_over:
                return _result(jobs, _read_status(status_file))
            if time.monotonic() - last_query > _SECONDS_BETWEEN_QUERIES:
                last_query = time.monotonic()
                queue = _query_queue(jobs, queue)
            time.sleep(0.25)


def _query_queue(jobs: Jobs, earlier: list[str] | None) -> list[str] | None:
    """Return Slurm's line for each job, and tell the user when all are waiting."""
    try:
        queue = slurm.queued(jobs.name)
    except StepFailed as error:  # a busy controller is no reason to give up
        log.warning("%s", error.message)
        return earlier
    if queue and queue != earlier and all("PENDING" in job for job in queue):
        log.info("Waiting in the queue: %s", queue[-1])
    return queue


def _read_status(status_file: Path) -> int | None:
    if not status_file.exists():
        return None
    return int(status_file.read_text())


def _result(jobs: Jobs, status: int | None) -> BuildResult:
    """Return what the last job reported, or raise the error that it reported."""
    report = _read_report(jobs, status)
    if "out" in report:
        wheel = Path(report["wheel"]) if report["wheel"] else None
        checks = tuple(CheckResult.model_validate(check) for check in report["checks"])
        return BuildResult(Path(report["out"]), jobs.tree, wheel, checks, report.get("verified", False))
    if status and "error" in report:
        error = report["error"]
        if error.get("hints"):
            failure = StepFailed(error["message"], *error["suggestions"])
            raise InstructiveFailure(failure, [Hint.model_validate(hint) for hint in error["hints"]])
        raise error_for_status(status)(error["message"], *error["suggestions"])
    raise MlkilnError(
        f"The jobs {jobs.name} were cancelled, or ended before the build did.",
        f"The log is {jobs.folder / 'log'}. The same command resumes the build.",
    )


def _read_report(jobs: Jobs, status: int | None) -> dict[str, Any]:
    """Return the JSON that mlkiln printed in the last job. A job that was stopped has none to rely on."""
    if status is None or not 0 <= status < _FIRST_SIGNAL_STATUS:
        return {}
    try:
        report: dict[str, Any] = json.loads((jobs.folder / "result.json").read_bytes())
    except (OSError, ValueError):
        return {}
    return report
