"""build.log: the same bytes for the same lock. It is written as a stream, so memory does not grow with it."""

import re
import shlex
from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path
from typing import TextIO

from mlkiln.building.records import RecordedStage, StepRecord
from mlkiln.building.wrappers import recorded_commands
from mlkiln.lock.model import Lock
from mlkiln.plan.model import Plan, PlannedCheck
from mlkiln.plan.summary import plan_text
from mlkiln.report.jobs import compiles
from mlkiln.report.ninja_output import ordered_output
from mlkiln.report.normalising import Normaliser, read_lines
from mlkiln.report.run import Run
from mlkiln.report.sorting import sorted_lines
from mlkiln.verify.results import MORE_PACKAGES, check_of_own_code, depends_on_the_machine

HEADING = "==> "
_INTRODUCTION = """\
mlkiln build log, format 1
$TREE is the build tree. Times, downloads, retries, job counts and checks that depend on the machine are in raw.log.
"""
_STAGES_WITH_NINJA = ("compile", "package")
_STEP_OF_A_CHECK = re.compile(r"(?:compile-)?check-(.+)")

Section = tuple[str, Iterable[str]]


def write_build_log(run: Run, file: TextIO) -> None:
    file.write(_INTRODUCTION)
    for title, lines in _sections(run, Normaliser(run.tree)):
        file.write(f"\n{HEADING}{title}\n")
        for line in lines:
            if line.startswith(HEADING):
                file.write(" ")  # so that no text of a recipe or a step can pass for a heading
            file.write(line)


def _sections(run: Run, normaliser: Normaliser) -> Iterator[Section]:
    plan = run.lock.plan.model_copy(update={"notes": ()})  # a lock has no notes
    yield "plan", _split(normaliser.text(plan_text(plan)))
    yield "inputs", _split(_inputs(run.lock))
    first_steps: dict[str, str] = {}
    for stage in run.stages:
        for record, output in stage.steps:
            if _is_left_out(record, run.lock.plan):
                continue
            title = f"{stage.name}: {record.name}"
            command = _command(record, title, first_steps, normaliser)
            text = _output(run, stage, record, output, normaliser)
            yield title, _step(command, text, record.status)
        if stage.name == "compile":
            yield "compile: objects", _objects(run, normaliser)
    if run.manifest.checks:
        yield "checks", _split(normaliser.text("\n".join(_checks(run))))
    yield "result", _split(normaliser.text(_result(run)))


def _check_of(record: StepRecord, plan: Plan) -> PlannedCheck | None:
    """Return the check of the wheel's own code that a step belongs to, if any."""
    match = _STEP_OF_A_CHECK.fullmatch(record.name)
    if not match:
        return None
    return check_of_own_code(match[1], plan)


def _is_left_out(record: StepRecord, plan: Plan) -> bool:
    """Tell whether a step depends on the machine, so that only raw.log has it."""
    if record.name == MORE_PACKAGES:
        return True
    check = _check_of(record, plan)
    return check is not None and depends_on_the_machine(check, plan)


def _split(text: str) -> list[str]:
    return [line + "\n" for line in text.split("\n")]


def _inputs(lock: Lock) -> str:
    groups = {
        "source": [source.artifact for _, source in sorted(lock.plan.sources.items())],
        "patch": lock.plan.patches,
        **dict(sorted(lock.packages.items())),
    }
    lines = []
    for role, artifacts in groups.items():
        for artifact in artifacts:
            lines.append(f"{role:<7} {artifact.file} {artifact.sha256}")
    return "\n".join(lines)


def _command(record: StepRecord, title: str, first_steps: dict[str, str], normaliser: Normaliser) -> list[str]:
    """Return the lines for a step's command, folder and environment.

    An environment is written out only at the first step that has it. `first_steps` keeps the titles of those.
    """
    environment = ""
    for name, value in sorted(record.env.items()):
        environment += f"\n  {name}={shlex.quote(value)}"
    first_step = first_steps.setdefault(environment, title)
    if first_step != title:
        environment = f" as in {first_step}"
    text = f"command: {shlex.join(record.argv)}\nfolder: {record.cwd}\nenvironment:{environment}"
    return _split(normaliser.text(text))


def _output(run: Run, stage: RecordedStage, record: StepRecord, path: Path, normaliser: Normaliser) -> Iterator[str]:
    check = _check_of(record, run.lock.plan)
    if stage.name == "compile" and run.lock.plan.is_steered and record.status == 0:
        # A back end prints in no fixed order, and otherwise when it resumes. raw.log has that.
        yield from sorted(normaliser.text(command) + "\n" for command in recorded_commands(run.tree))
    elif check and check.stub_driver:
        yield "(in raw.log, as it depends on the machine's driver)\n"
    elif stage.name in _STAGES_WITH_NINJA:
        yield from ordered_output(record, path, normaliser)
    else:
        start = record.attempts[-1].offset if record.attempts else 0
        with path.open("rb") as file:
            yield from normaliser.lines(read_lines(file, start, path.stat().st_size))


def _step(command: list[str], output: Iterable[str], status: int | None) -> Iterator[str]:
    yield from command
    yield "output:\n"
    yield from output
    if status is None:
        yield "status: interrupted\n"
    else:
        yield f"status: {status}\n"


def _objects(run: Run, normaliser: Normaliser) -> Iterator[str]:
    """Yield each object file that was compiled, once and in the order of the names."""
    jobs = compiles(run.tree.compile_records)
    names = (normaliser.text(job.output) + "\n" for job in jobs if job.kind != "failed")
    for name, _ in groupby(sorted_lines(names)):
        yield name


def _checks(run: Run) -> Iterator[str]:
    plan = run.lock.plan
    for result in run.manifest.checks:
        check = check_of_own_code(result.name, plan)
        if check and depends_on_the_machine(check, plan):
            continue
        yield f"{result.status:<8} {result.name}"
        for line in result.message.splitlines():
            yield " " * 11 + line


def _result(run: Run) -> str:
    """Say how the build ended, but not whether the wheel is verified: a GPU's check may decide that."""
    manifest = run.manifest
    if manifest.wheel:
        return f"built {Path(manifest.wheel.file).name}"
    if manifest.error:
        return f"{manifest.status}\n{manifest.error.message}"
    return "stopped early, as asked"
