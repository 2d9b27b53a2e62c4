"""Timing commands, and the rows of the result."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

MLKILN = (sys.executable, "-m", "mlkiln")


@dataclass(frozen=True)
class Row:
    work: str
    value: float
    baseline: float
    unit: str
    against: str

    def __str__(self) -> str:
        ratio = f" (x{self.value / self.baseline:.3f})" if self.baseline else ""
        return f"{self.work}: {self.value:.4g} {self.unit}; {self.against}: {self.baseline:.4g}{ratio}"


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu_seconds: float  # of the command and all its children


def cost(argv: Sequence[str | Path], *, cwd: Path, env: Mapping[str, str] | None = None) -> Cost:
    with tempfile.TemporaryFile("w+", errors="replace") as output:
        started = time.perf_counter()
        child = subprocess.Popen(argv, cwd=cwd, env=env, stdout=output, stderr=output)
        _, child.returncode, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - started
        if child.returncode:
            output.seek(0)
            raise RuntimeError(f"{argv} failed:\n{output.read()[-4000:]}")
    return Cost(seconds, usage.ru_utime + usage.ru_stime)


def median_seconds(argv: Sequence[str | Path], *, cwd: Path, env: Mapping[str, str] | None = None) -> float:
    """Of five runs, after one to warm the caches."""
    return statistics.median([cost(argv, cwd=cwd, env=env).seconds for _ in range(6)][1:])
