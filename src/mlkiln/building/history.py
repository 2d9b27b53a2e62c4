"""The CPU time and peak memory of each file in earlier builds of a recipe.

The launcher appends a row for each file that it really compiles: CPU seconds, bytes, output. The last row counts.
"""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mlkiln.base.files import write_text
from mlkiln.base.paths import Home
from mlkiln.building.launcher import GROUP_NOTE
from mlkiln.plan.model import Plan
from mlkiln.recipe.model import Estimate

_ENOUGH_COVERAGE = 0.9
_CUDA_COST = 4  # a typical CUDA file against a C++ file


@dataclass(frozen=True)
class History:
    seconds: dict[str, float]  # by output, relative to the build folder
    peaks: dict[str, int]

    @property
    def largest_peak(self) -> int:
        return max(self.peaks.values(), default=0)

    def covers(self, build: Path) -> bool:
        outputs = [output_of(entry) for entry in compile_commands(build)] if self.peaks else []
        outputs = [output for output in outputs if members_of(build, output)]
        return bool(outputs) and sum(output in self.peaks for output in outputs) >= _ENOUGH_COVERAGE * len(outputs)


def history_file(home: Home, plan: Plan) -> Path:
    """Apart for grouped builds, where an object may hold many files or none."""
    return home.history / f"{plan.recipe}{'.groups' if plan.settings.groups.files else ''}.tsv"


def load_history(home: Home, plan: Plan) -> History:
    """Also drops outdated and damaged rows from the file, which the launcher reads for every job."""
    path = history_file(home, plan)
    history = History({}, {})
    for row in path.read_text(errors="surrogateescape").splitlines() if path.exists() else ():
        try:
            seconds, peak, output = row.split("\t")
            history.seconds[output], history.peaks[output] = float(seconds), int(peak)
        except ValueError:
            continue
    write_text(path, "".join(f"{history.seconds[name]:.2f}\t{peak}\t{name}\n" for name, peak in history.peaks.items()))
    return history


def expected_seconds(build: Path, outputs: Sequence[str], history: History, estimate: Estimate) -> dict[str, float]:
    """Each object's recorded time; else the recipe's figure for its file; else its share of the recipe's total."""
    # A group takes about as long as the square root of its number of files would alone.
    weights = {each: (_CUDA_COST if is_cuda(each) else 1) * len(members_of(build, each)) ** 0.5 for each in outputs}
    unit = 60 * estimate.cpu_minutes / max(1, sum(weights.values()))

    def guess(output: str) -> float:
        return estimate.slow_files.get(output.rpartition("/")[2].removesuffix(".o"), unit * weights[output])

    return {output: history.seconds.get(output, guess(output)) for output in outputs}


def compile_commands(build: Path) -> list[dict[str, Any]]:
    database = build / "compile_commands.json"
    return list(json.loads(database.read_bytes())) if database.exists() else []


def members_of(build: Path, output: str) -> list[str]:
    """The outputs whose code this object holds: itself, its whole group, or none."""
    path = build / (output + GROUP_NOTE)
    return [each["output"] for each in json.loads(path.read_bytes() or "[]")] if path.exists() else [output]


def is_cuda(output: str) -> bool:
    return output.endswith(".cu.o")


def output_of(entry: dict[str, Any]) -> str:
    return str(entry.get("output", "")).removeprefix(entry["directory"] + "/")
