"""What the journal stores about a build, and reading it back.

In records/STAGE: NN-NAME.json is a step's command and its attempts, NN-NAME.log their output, `stage` says when
the stage ran and on what, and `done` marks it finished.
"""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from pydantic import ConfigDict

from mlkiln.base.files import write_text
from mlkiln.base.model import Model
from mlkiln.building.tree import STAGES, Tree


class Record(Model):
    model_config = ConfigDict(extra="ignore")  # a tree may outlive the release of mlkiln that made it

    format: int = 1

    def save(self, path: Path) -> None:
        write_text(path, json.dumps(self.model_dump(), indent=1))  # unlike pydantic, json takes any file name


class Span(Model):
    started: float
    seconds: float = 0  # stays 0 if mlkiln was killed

    @property
    def ended(self) -> float:
        return self.started + self.seconds


class Attempt(Span):
    offset: int = 0  # where its output starts
    status: int | None = None  # None if it was interrupted


class StepRecord(Record):
    name: str
    argv: list[str] = []
    cwd: str = ""
    env: dict[str, str] = {}
    attempts: list[Attempt] = []

    @property
    def status(self) -> int | None:
        return self.attempts[-1].status if self.attempts else None

    @property
    def seconds(self) -> float:
        return sum(attempt.seconds for attempt in self.attempts)


class StageRecord(Record):
    inputs: str = ""
    runs: list[Span] = []


@dataclass(frozen=True)
class RecordedStage:
    name: str
    inputs: str
    is_done: bool
    runs: list[Span]
    steps: list[tuple[StepRecord, Path]]  # each with its output


R = TypeVar("R", bound=Record)


def read_record(kind: type[R], path: Path) -> R | None:
    """Read a record, or return None if it is absent or damaged: a build must not fail over its own history."""
    try:
        return kind.model_validate(json.loads(path.read_bytes()))
    except (FileNotFoundError, ValueError):
        return None


def step_name(output: Path) -> str:
    return output.stem.partition("-")[2]


def step_outputs(folder: Path) -> list[Path]:
    """List the logs of a stage's steps, in the order in which the steps ran."""
    numbered = [path for path in folder.glob("*-*.log") if _step_number(path).isdecimal()]
    return sorted(numbered, key=lambda path: int(_step_number(path)))


def _step_number(output: Path) -> str:
    return output.name.partition("-")[0]


def recorded_stages(tree: Tree) -> list[RecordedStage]:
    return [_read_stage(tree.records / name) for name in STAGES if (tree.records / name).is_dir()]


def _read_stage(folder: Path) -> RecordedStage:
    done = folder / "done"
    record = read_record(StageRecord, folder / "stage") or StageRecord()
    steps = []
    for output in step_outputs(folder):
        step = read_record(StepRecord, output.with_suffix(".json")) or StepRecord(name=step_name(output))
        steps.append((step, output))
    inputs = done.read_text() if done.is_file() else record.inputs
    return RecordedStage(folder.name, inputs, done.is_file(), record.runs, steps)
