"""The jobs that ninja ran: compiles from the launcher's records, links and generators from ninja's own log."""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from mlkiln.building.history import is_cuda
from mlkiln.building.records import Attempt
from mlkiln.building.tree import Tree

Kind = Literal["cxx", "cuda", "other", "cached", "failed"]


@dataclass(frozen=True, slots=True)
class Job:
    output: str
    kind: Kind
    started: float
    seconds: float
    peak_bytes: int = 0  # unknown for links and generators

    @property
    def ended(self) -> float:
        return self.started + self.seconds


def compiles(records: Path) -> Iterator[Job]:
    for fields in _rows(records):
        with suppress(ValueError):  # a line that a full disk cut short
            started, seconds, peak, status, cache, output = fields
            yield Job(output, _kind(output, status, cache), float(started), float(seconds), int(peak))


def _kind(output: str, status: str, cache: str) -> Kind:
    if status != "0":
        return "failed"
    if cache == "hit":
        return "cached"
    return "cuda" if is_cuda(output) else "cxx"


def all_jobs(tree: Tree, attempts: list[Attempt]) -> list[Job]:
    """List the jobs in order of starting. `attempts` are the runs of ninja, whose log counts time from each start."""
    jobs = list(compiles(tree.compile_records))
    compiled = {job.output for job in jobs}
    others: dict[tuple[str, str, str], Job] = {}  # a job has a line for each of its outputs
    first_compile = min((job.started for job in jobs), default=math.inf)
    for fields in _rows(tree / "build/.ninja_log"):
        with suppress(ValueError):  # the heading, or a line that was cut short
            start, end, stamp, output, command = fields
            if output in compiled:
                continue
            moment = int(stamp) / 1e9  # the job's start or end, depending on the release of ninja, or 0
            ninja_started = _start_of_attempt(attempts, moment)
            if ninja_started:
                started = ninja_started + int(start) / 1000
            elif moment >= first_compile:
                started = moment
            else:
                continue
            seconds = (int(end) - int(start)) / 1000
            job = Job(output.removeprefix(f"{tree.root}/"), "other", started, seconds)
            others.setdefault((start, end, command), job)
    return sorted([*jobs, *others.values()], key=lambda job: job.started)


def _start_of_attempt(attempts: list[Attempt], moment: float) -> float | None:
    """Return when the last attempt before a file's time stamp began. The stamp may lag by a second."""
    starts = [attempt.started for attempt in attempts if attempt.started - 1 <= moment]
    return max(starts, default=None)


def _rows(path: Path) -> Iterator[list[str]]:
    """Yield the tab-separated fields of each finished line."""
    if not path.is_file():
        return
    with path.open(encoding="utf-8", errors="backslashreplace") as lines:
        for line in lines:
            if line.endswith("\n"):
                yield line[:-1].split("\t")
