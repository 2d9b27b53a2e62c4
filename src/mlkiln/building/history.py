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
        """Tell whether the peak memory is known for nearly all files that this build compiles."""
        if not self.peaks:
            return False
        outputs = [output_of(entry) for entry in compile_commands(build)]
        compiled = [output for output in outputs if members_of(build, output)]
        known = [output for output in compiled if output in self.peaks]
        return bool(compiled) and len(known) >= _ENOUGH_COVERAGE * len(compiled)


def history_file(home: Home, plan: Plan) -> Path:
    """Return the recipe's history file. Grouped builds have their own, since an object may hold many files or none."""
    if plan.settings.groups.files:
        return home.history / f"{plan.recipe}.groups.tsv"
    return home.history / f"{plan.recipe}.tsv"


def load_history(home: Home, plan: Plan) -> History:
    """Read the history, and drop outdated and damaged rows from its file, which the launcher reads for every job."""
    path = history_file(home, plan)
    text = path.read_text(errors="surrogateescape") if path.exists() else ""
    history = History({}, {})
    for row in text.splitlines():
        try:
            seconds_text, peak_text, output = row.split("\t")
            seconds = float(seconds_text)
            peak = int(peak_text)
        except ValueError:
            continue
        history.seconds[output] = seconds
        history.peaks[output] = peak
    rows = [f"{history.seconds[output]:.2f}\t{peak}\t{output}\n" for output, peak in history.peaks.items()]
    write_text(path, "".join(rows))
    return history


def expected_seconds(build: Path, outputs: Sequence[str], history: History, estimate: Estimate) -> dict[str, float]:
    """Return each object's recorded time, else the recipe's figure for its file, else its share of the total."""
    weights = {output: _weight(build, output) for output in outputs}
    seconds_per_weight = 60 * estimate.cpu_minutes / max(1, sum(weights.values()))
    expected = {}
    for output in outputs:
        source_name = output.rpartition("/")[2].removesuffix(".o")
        if output in history.seconds:
            expected[output] = history.seconds[output]
        elif source_name in estimate.slow_files:
            expected[output] = estimate.slow_files[source_name]
        else:
            expected[output] = seconds_per_weight * weights[output]
    return expected


def _weight(build: Path, output: str) -> float:
    """Return an object's cost, counted in typical C++ files."""
    # A group takes about as long as the square root of its number of files would alone.
    weight: float = len(members_of(build, output)) ** 0.5
    if is_cuda(output):
        weight *= _CUDA_COST
    return weight


def compile_commands(build: Path) -> list[dict[str, Any]]:
    database = build / "compile_commands.json"
    if not database.exists():
        return []
    return list(json.loads(database.read_bytes()))


def members_of(build: Path, output: str) -> list[str]:
    """List the outputs whose code this object holds: itself, its whole group, or none."""
    path = build / (output + GROUP_NOTE)
    if not path.exists():
        return [output]
    note = path.read_bytes()
    if not note:
        return []
    return [member["output"] for member in json.loads(note)]


def is_cuda(output: str) -> bool:
    return output.endswith(".cu.o")


def output_of(entry: dict[str, Any]) -> str:
    """Return the object of an entry of compile_commands.json, relative to the build folder."""
    return str(entry.get("output", "")).removeprefix(entry["directory"] + "/")
