"""The geometry of the report's charts. The pauses between runs are cut from their axes of time."""

import heapq
import math
from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass

from mlkiln.report.jobs import Job

WIDTH = 1000
_PAUSE_SECONDS = 5  # anything longer with nothing running is time between two runs
_TICK_SECONDS = (0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 14400, 28800, 86400)
_MOST_TICKS = 8


def duration(seconds: float) -> str:
    if seconds < 59.95:  # more would round to 60
        return f"{seconds:.1f} s".replace(".0 ", " ")
    minutes, rest = divmod(round(seconds), 60)
    if minutes < 60:
        return f"{minutes} min {rest} s".removesuffix(" 0 s")
    return f"{minutes // 60} h {minutes % 60} min".removesuffix(" 0 min")


def size(count: float) -> str:
    if count >= 999.5e6:
        return f"{count / 1e9:.1f} GB"
    if count >= 999.5e3:
        return f"{count / 1e6:.0f} MB"
    return f"{count / 1e3:.0f} kB"


class Axis:
    def __init__(self, busy: Iterable[tuple[float, float]]) -> None:
        """Lay out an axis of time. `busy` holds the start and the end of everything that ran."""
        # The periods between pauses.
        self._starts: list[float] = []
        ends: list[float] = []
        for start, end in sorted(busy):
            if ends and start <= ends[-1] + _PAUSE_SECONDS:
                ends[-1] = max(ends[-1], end)
            else:
                self._starts.append(start)
                ends.append(end)
        self._elapsed = [0.0]  # before each period, and after the last
        for start, end in zip(self._starts, ends, strict=True):
            self._elapsed.append(self._elapsed[-1] + (end - start))
        self.seconds = self._elapsed[-1]

    def x(self, moment: float) -> float:
        period = max(0, bisect_right(self._starts, moment) - 1)
        elapsed = self._elapsed[period] + moment - self._starts[period]
        return self._scaled(min(elapsed, self._elapsed[period + 1]))

    @property
    def pauses(self) -> list[float]:
        return [self._scaled(elapsed) for elapsed in self._elapsed[1:-1]]

    @property
    def ticks(self) -> list[tuple[float, str]]:
        """List the place and the label of each tick."""
        step = self._seconds_between_ticks()
        last = int(self.seconds * 0.96 / step)  # a label at the very end would not fit
        return [(self._scaled(number * step), duration(number * step)) for number in range(last + 1)]

    def _seconds_between_ticks(self) -> float:
        for step in _TICK_SECONDS:
            if self.seconds / step <= _MOST_TICKS:
                return step
        return _TICK_SECONDS[-1]

    def _scaled(self, elapsed: float) -> float:
        return round(WIDTH * elapsed / (self.seconds or 1), 2)


@dataclass(frozen=True)
class Bar:
    x: float
    width: float
    row: int
    kind: str
    label: str


def bar(axis: Axis, started: float, seconds: float, row: int, kind: str, label: str) -> Bar:
    x = axis.x(started)
    return Bar(x, max(0.3, round(axis.x(started + seconds) - x, 2)), row, kind, label)


def job_bars(jobs: list[Job], axis: Axis) -> list[Bar]:
    """Return a bar for each job. In order of starting, each takes the first row that is free."""
    running: list[tuple[float, int]] = []  # a heap of ends and rows
    free: list[int] = []  # a heap of rows
    bars = []
    for job in jobs:
        while running and running[0][0] <= job.started + 0.1:  # ninja's clock and the launcher's differ a little
            _, row = heapq.heappop(running)
            heapq.heappush(free, row)
        row = heapq.heappop(free) if free else len(running)
        heapq.heappush(running, (job.ended, row))
        label = f"{job.output}: {duration(job.seconds)}"
        if job.peak_bytes:
            label += f", {size(job.peak_bytes)}"
        bars.append(bar(axis, job.started, job.seconds, row, job.kind, label))
    return bars


@dataclass(frozen=True)
class Memory:
    peak: int
    top: float  # of the scale
    outline: str  # SVG points, in a box 100 high


def memory(jobs: list[Job], axis: Axis) -> Memory | None:
    """Chart the sum of the running compilers' peaks. Return None if no memory was measured."""
    columns = _memory_by_column(jobs, axis)
    peak = max(columns)
    if not peak:
        return None
    unit = 10 ** math.floor(math.log10(peak))
    top = 2 * unit * math.ceil(peak / unit / 2)  # the middle of the scale is a round number too
    points = ["0,100"]
    for x in range(WIDTH):
        y = round(100 - 100 * columns[x] / top, 1)
        points.append(f"{x},{y} {x + 1},{y}")
    points.append(f"{WIDTH},100")
    return Memory(peak, top, " ".join(points))


def _memory_by_column(jobs: list[Job], axis: Axis) -> list[int]:
    """Return the highest value within each column of the chart, so that no spike is lost."""
    changes = []
    for job in jobs:
        changes.append((job.started, job.peak_bytes))
        changes.append((job.ended, -job.peak_bytes))
    columns = [0] * (WIDTH + 1)
    level = 0
    level_since = 0  # a column
    for moment, change in sorted(changes):
        reached = int(axis.x(moment))
        for column in range(level_since, reached + 1):
            columns[column] = max(columns[column], level)
        level += change
        level_since = reached
    return columns
