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
        # No text of a recipe or a step can pass for a heading.
        file.writelines(" " + line if line.startswith(HEADING) else line for line in lines)


def _sections(run: Run, normaliser: Normaliser) -> Iterator[Section]:
    plan = run.lock.plan
    yield "plan", _split(normaliser.text(plan_text(plan.model_copy(update={"notes": ()}))))  # a lock has no notes
    yield "inputs", _split(_inputs(run.lock))
    environments: dict[str, str] = {}
    for stage in run.stages:
        for record, output in stage.steps:
            named = _STEP_OF_A_CHECK.fullmatch(record.name)
            check = check_of_own_code(named[1], plan) if named else None
            if record.name == MORE_PACKAGES or (check and depends_on_the_machine(check, plan)):
                continue
            title = f"{stage.name}: {record.name}"
            command = _command(record, title, environments, normaliser)
            if check and check.stub_driver:
                text: Iterable[str] = ["(in raw.log, as it depends on the machine's driver)\n"]
            else:
                text = _output(stage, record, output, normaliser)
            if stage.name == "compile" and run.lock.plan.is_steered and record.status == 0:
                # A back end prints in no fixed order, and otherwise when it resumes. raw.log has that.
                text = iter(sorted(normaliser.text(command) + "\n" for command in recorded_commands(run.tree)))
            yield title, _step(command, text, record.status)
        if stage.name == "compile":
            yield "compile: objects", _objects(run, normaliser)
    if run.manifest.checks:
        yield "checks", _split(normaliser.text("\n".join(_checks(run))))
    yield "result", _split(normaliser.text(_result(run)))


def _split(text: str) -> list[str]:
    return [line + "\n" for line in text.split("\n")]


def _inputs(lock: Lock) -> str:
    groups = {
        "source": [source.artifact for _, source in sorted(lock.plan.sources.items())],
        "patch": lock.plan.patches,
        **dict(sorted(lock.packages.items())),
    }
    return "\n".join(f"{role:<7} {each.file} {each.sha256}" for role, group in groups.items() for each in group)


def _command(record: StepRecord, title: str, environments: dict[str, str], normaliser: Normaliser) -> list[str]:
    """An environment is written out at the first step that has it."""
    variables = "".join(f"\n  {name}={shlex.quote(value)}" for name, value in sorted(record.env.items()))
    first_user = environments.setdefault(variables, title)
    environment = variables if first_user == title else f" as in {first_user}"
    return _split(
        normaliser.text(f"command: {shlex.join(record.argv)}\nfolder: {record.cwd}\nenvironment:{environment}")
    )


def _output(stage: RecordedStage, record: StepRecord, path: Path, normaliser: Normaliser) -> Iterator[str]:
    if stage.name in _STAGES_WITH_NINJA:
        yield from ordered_output(record, path, normaliser)
    else:
        with path.open("rb") as file:
            start = record.attempts[-1].offset if record.attempts else 0
            yield from normaliser.lines(read_lines(file, start, path.stat().st_size))


def _step(command: list[str], output: Iterable[str], status: int | None) -> Iterator[str]:
    yield from command
    yield "output:\n"
    yield from output
    yield f"status: {'interrupted' if status is None else status}\n"


def _objects(run: Run, normaliser: Normaliser) -> Iterator[str]:
    names = sorted_lines(
        normaliser.text(job.output) + "\n" for job in compiles(run.tree.compile_records) if job.kind != "failed"
    )
    return (name for name, _ in groupby(names))


def _checks(run: Run) -> Iterator[str]:
    plan = run.lock.plan
    for result in run.manifest.checks:
        if not ((check := check_of_own_code(result.name, plan)) and depends_on_the_machine(check, plan)):
            yield f"{result.status:<8} {result.name}"
            yield from (f"{'':<11}{line}" for line in result.message.splitlines())


def _result(run: Run) -> str:
    """Silent on whether the wheel is verified, which a GPU's check may decide."""
    manifest = run.manifest
    if manifest.wheel:
        return f"built {Path(manifest.wheel.file).name}"
    if manifest.error:
        return f"{manifest.status}\n{manifest.error.message}"
    return "stopped early, as asked"
