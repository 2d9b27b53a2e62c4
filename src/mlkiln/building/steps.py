"""Steps, and the journal that runs and records them.

records.py describes what it stores. Besides that, records/raw.log holds everything as it happened.
"""

import logging
import shlex
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from mlkiln.base import process
from mlkiln.base.files import remove, write_text
from mlkiln.building.failure import step_failure
from mlkiln.building.records import Attempt, Span, StageRecord, StepRecord, read_record, step_name, step_outputs
from mlkiln.building.tree import STAGES, Tree

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Step:
    name: str
    argv: Sequence[str | Path]
    cwd: Path
    env: dict[str, str]
    # Job counts, cache settings and the like: they change how it runs, never what it makes.
    tuning_args: Sequence[str] = ()
    started_by: Sequence[str] = ()
    tuning_env: dict[str, str] = field(default_factory=dict)
    timeout: float | None = None


@dataclass(frozen=True)
class Outcome:
    status: int
    output: Path
    offset: int  # where this run's output starts


class Journal:
    def __init__(self, tree: Tree, lock_descriptor: int) -> None:
        self._tree = tree
        self._lock_descriptor = lock_descriptor
        self._folder = tree.records

    @property
    def tree(self) -> Tree:
        return self._tree

    def is_done(self, stage: str, inputs: str = "") -> bool:
        """Tell whether a stage has finished on these very inputs."""
        marker = self._tree.records / stage / "done"
        return marker.is_file() and marker.read_text() == inputs

    def is_finished(self, stage: str) -> bool:
        """Tell whether a stage has finished, on whatever inputs."""
        return (self._tree.records / stage / "done").is_file()

    def reopen(self, stage: str) -> None:
        """Mark a stage and all later ones to be run again."""
        for later in reversed(STAGES[STAGES.index(stage) :]):
            (self._tree.records / later / "done").unlink(missing_ok=True)

    def output_of(self, stage: str) -> list[Path]:
        return step_outputs(self._tree.records / stage)

    @contextmanager
    def stage(self, stage: str, inputs: str = "", *, resume: bool = False) -> Iterator[None]:
        """Record the steps inside this as one stage, which outdates all later ones.

        With `resume`, the stage's earlier output is kept and added to.
        """
        self._folder = self._tree.records / stage
        first_outdated = STAGES.index(stage)
        if resume:
            first_outdated += 1
        for later in reversed(STAGES[first_outdated:]):
            (self._tree.records / later / "done").unlink(missing_ok=True)
            remove(self._tree.records / later)
        self._folder.mkdir(parents=True, exist_ok=True)
        path = self._folder / "stage"
        started = time.time()
        earlier = (read_record(StageRecord, path) or StageRecord()).runs
        StageRecord(inputs=inputs, runs=[*earlier, Span(started=started)]).save(path)
        try:
            yield
        finally:
            with suppress(OSError):  # only a time is lost, and a full disk must not hide why the stage ended
                run = Span(started=started, seconds=time.time() - started)
                StageRecord(inputs=inputs, runs=[*earlier, run]).save(path)
        write_text(self._folder / "done", inputs)

    def run(self, step: Step) -> None:
        outcome = self.attempt(step)
        if outcome.status:
            raise step_failure(step.name, outcome.status, outcome.output, outcome.offset)

    def attempt(self, step: Step, watch: Callable[[bytes], None] = lambda output: None) -> Outcome:
        """Run the step, and pass its output to `watch` as it comes. Unlike `run`, return a failure as an outcome."""
        path = self._output_path(step.name)
        path.touch()
        attempt = Attempt(started=time.time(), offset=path.stat().st_size)
        record_path = path.with_suffix(".json")
        earlier = read_record(StepRecord, record_path) or StepRecord(name=step.name)
        argv = [str(word) for word in step.argv]

        def record(**result: float | None) -> None:
            attempts = [*earlier.attempts, attempt.model_copy(update=result)]
            StepRecord(name=step.name, argv=argv, cwd=str(step.cwd), env=step.env, attempts=attempts).save(record_path)

        record()  # first, so that the next run knows where the output of a killed one ends
        try:
            status = self._stream(step, path, watch)
        except BaseException:
            with suppress(OSError):
                record(seconds=time.time() - attempt.started)
            raise
        seconds = time.time() - attempt.started
        record(seconds=seconds, status=status)
        log.debug("%s ended with status %d after %.1f s", step.name, status, seconds)
        return Outcome(status, path, attempt.offset)

    def _output_path(self, name: str) -> Path:
        """Return a step's log. A step that runs again, in this run or a resumed one, adds to its earlier log."""
        outputs = step_outputs(self._folder)
        for path in outputs:
            if step_name(path) == name:
                return path
        return self._folder / f"{len(outputs):02}-{name}.log"

    def _stream(self, step: Step, path: Path, watch: Callable[[bytes], None]) -> int:
        argv = [*step.started_by, *map(str, step.argv), *step.tuning_args]
        log.debug("$ cd %s && %s", shlex.quote(str(step.cwd)), shlex.join(argv))
        # The step writes to the file itself, so its output survives even if mlkiln is killed.
        with (
            path.open("ab", buffering=0) as output,
            path.open("rb") as tail,
            self._tree.raw_log.open("ab", buffering=0) as raw,
        ):
            tail.seek(0, 2)

            def follow() -> None:
                while chunk := tail.read(1 << 20):
                    raw.write(chunk)
                    watch(chunk)

            status = process.stream(
                argv,
                env=step.env | step.tuning_env,
                cwd=step.cwd,
                output=output,
                keep_fds=[self._lock_descriptor],
                tick=follow,
                timeout=step.timeout,
            )
            follow()
        return status
