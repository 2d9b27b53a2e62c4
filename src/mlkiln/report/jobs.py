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
            kind: Kind = "cuda" if is_cuda(output) else "cxx"
            kind = "failed" if status != "0" else "cached" if cache == "hit" else kind
            yield Job(output, kind, float(started), float(seconds), int(peak))


def all_jobs(tree: Tree, attempts: list[Attempt]) -> list[Job]:
    """In order of starting. `attempts` are the runs of ninja, whose log counts time from the start of each."""
    jobs = list(compiles(tree.compile_records))
    compiled = {job.output for job in jobs}
    others: dict[tuple[str, str, str], Job] = {}  # a job has a line for each of its outputs
    origins = sorted(attempt.started for attempt in attempts)
    first_compile = min((job.started for job in jobs), default=math.inf)
    for fields in _rows(tree / "build/.ninja_log"):
        with suppress(ValueError):
            start, end, stamp, output, command = fields
            moment = int(stamp) / 1e9  # the job's start or end, depending on the release of ninja, or 0
            origin = max((each for each in origins if each - 1 <= moment), default=None)
            if output not in compiled and (origin or moment >= first_compile):
                started = origin + int(start) / 1000 if origin else moment
                job = Job(output.removeprefix(f"{tree.root}/"), "other", started, (int(end) - int(start)) / 1000)
                others.setdefault((start, end, command), job)
    return sorted([*jobs, *others.values()], key=lambda job: job.started)


def _rows(path: Path) -> Iterator[list[str]]:
    if path.is_file():
        with path.open(encoding="utf-8", errors="backslashreplace") as lines:
            yield from (line[:-1].split("\t") for line in lines if line.endswith("\n"))
