"""Compares two output folders, causes before effects: inputs, then steps, then files."""

import difflib
from dataclasses import dataclass
from pathlib import Path

import yaml

from mlkiln.base.errors import BadInput
from mlkiln.lock.differences import Change, changes, flattened
from mlkiln.lock.model import LOCK
from mlkiln.options import CompareOptions
from mlkiln.report.compare.files import Build, FileChange, file_changes
from mlkiln.report.compare.steps import StepChange, step_changes
from mlkiln.report.manifest import BUILD_LOG, Manifest, read_manifest

_EXPLANATIONS = ("plan.choice.reasons", "plan.choice.warnings")  # they follow from the other values
_SHOWN = 50
_SHOWN_COLUMNS = 400


@dataclass(frozen=True)
class Comparison:
    inputs: list[Change]
    step: StepChange | None  # the first that differs
    later_steps: list[str]
    files: list[FileChange]
    results: list[Change]  # how the builds ended, and their checks

    @property
    def identical(self) -> bool:
        return not (self.inputs or self.step or self.files or self.results)


def compare(options: CompareOptions) -> Comparison:
    old = options.old
    new = options.new
    if old is None or new is None:
        raise BadInput("compare needs --old and --new.", "Give each the output folder of a build, such as dist/RECIPE.")
    before = _read(old)
    after = _read(new)
    inputs = changes({"mlkiln": before.mlkiln}, {"mlkiln": after.mlkiln})
    inputs += _input_changes(old / LOCK, new / LOCK)
    step, later_steps = step_changes(old / BUILD_LOG, new / BUILD_LOG)
    files = file_changes(Build(old, before), Build(new, after))
    return Comparison(inputs, step, later_steps, files, changes(_results(before), _results(after)))


def _input_changes(old: Path, new: Path) -> list[Change]:
    found = changes(_lock_values(old), _lock_values(new))
    causes = [change for change in found if not change.name.startswith(_EXPLANATIONS)]
    return causes or found


def _lock_values(lock: Path) -> dict[str, str]:
    """Return a lock's values by their dotted names. It is read as plain YAML, so a lock of any release will do."""
    try:
        document = yaml.load(lock.read_bytes(), Loader=yaml.BaseLoader)  # all text: 3.10 stays 3.10
        if isinstance(document, dict):
            return dict(flattened(document))
    except (yaml.YAMLError, RecursionError):
        pass
    raise BadInput(f"{lock} is damaged: it is not a lock.", "Run that build again, which writes a new one.")


def _read(out: Path) -> Manifest:
    manifest = read_manifest(out)
    for name in (LOCK, BUILD_LOG):
        if not (out / name).is_file():
            raise BadInput(f"{out} has no {name}.", "Copy the whole output folder, or build it again.")
    return manifest


def _results(manifest: Manifest) -> dict[str, str]:
    results: dict[str, str] = {"build": manifest.status}
    for check in manifest.checks:
        results[f"check {check.name}"] = check.status
    return results


def comparison_text(comparison: Comparison) -> str:
    if comparison.identical:
        return "The builds are identical: inputs, steps, files and results."
    sections = [
        _section("Inputs", _change_lines(comparison.inputs)),
        _section("First differing step", _step_lines(comparison)),
        _section("Files", _only_the_first([_file_line(change) for change in comparison.files])),
        _section("Results", _change_lines(comparison.results)),
    ]
    return "\n\n".join(sections)


def _section(title: str, lines: list[str]) -> str:
    if not lines:
        return f"{title}: no difference"
    return "\n  ".join([f"{title}:", *map(_shortened, lines)])


def _step_lines(comparison: Comparison) -> list[str]:
    step = comparison.step
    if step is None:
        return []
    lines = [f"{step.name} ({step.part})"]
    lines += [f"  {line}" for line in step.diff]
    if comparison.later_steps:
        lines.append(f"Later steps that differ: {', '.join(comparison.later_steps)}")
    return lines


def _change_lines(found: list[Change]) -> list[str]:
    lines = []
    for change in found:
        old = change.old or ""
        new = change.new or ""
        if "\n" in old or "\n" in new:  # such as a check's script
            lines.append(f"{change.name}:")
            lines += _only_the_first(_differing_lines(old, new))
        else:
            lines.append(f"{change.name}: {_value_text(change.old)} -> {_value_text(change.new)}")
    return lines


def _differing_lines(old: str, new: str) -> list[str]:
    diff = list(difflib.unified_diff(old.splitlines(), new.splitlines(), n=0, lineterm=""))
    without_file_names = diff[2:]
    return [f"  {line}" for line in without_file_names if not line.startswith("@@")]


def _value_text(value: str | None) -> str:
    return "(none)" if value is None else value


def _file_line(change: FileChange) -> str:
    if change.old is None:
        verb = "added"
    elif change.new is None:
        verb = "removed"
    else:
        verb = "changed"
    line = f"{verb:<8} {change.name}"
    if change.detail:
        line += f": {change.detail}"
    return line


def _only_the_first(lines: list[str]) -> list[str]:
    if len(lines) <= _SHOWN:
        return lines
    return [*lines[:_SHOWN], f"... and {len(lines) - _SHOWN} more; --json has all"]


def _shortened(line: str) -> str:
    shown = "".join(character if character.isprintable() else " " for character in line[:_SHOWN_COLUMNS])
    if len(line) > _SHOWN_COLUMNS:
        shown += "..."
    return shown
