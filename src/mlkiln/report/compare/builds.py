"""Compares two output folders, causes before effects: inputs, then steps, then files."""

import difflib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import yaml

from mlkiln.base.errors import BadInput
from mlkiln.lock.differences import Change, changes, flattened
from mlkiln.lock.model import LOCK
from mlkiln.options import CompareOptions
from mlkiln.report.compare.files import FileChange, file_changes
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
    old, new = options.old, options.new
    if old is None or new is None:
        raise BadInput("compare needs --old and --new.", "Give each the output folder of a build, such as dist/RECIPE.")
    before, after = _read(old), _read(new)
    inputs = changes({"mlkiln": before.mlkiln}, {"mlkiln": after.mlkiln}) + _input_changes(old / LOCK, new / LOCK)
    step, later_steps = step_changes(old / BUILD_LOG, new / BUILD_LOG)
    files = file_changes((old, before), (new, after))
    return Comparison(inputs, step, later_steps, files, changes(_results(before), _results(after)))


def _input_changes(old: Path, new: Path) -> list[Change]:
    found = changes(_lock_values(old), _lock_values(new))
    return [change for change in found if not change.name.startswith(_EXPLANATIONS)] or found


def _lock_values(lock: Path) -> dict[str, str]:
    """It is read as plain YAML, so a lock of any release will do."""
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
    return {"build": manifest.status, **{f"check {check.name}": check.status for check in manifest.checks}}


def comparison_text(comparison: Comparison) -> str:
    if comparison.identical:
        return "The builds are identical: inputs, steps, files and results."
    step = comparison.step
    later = [f"Later steps that differ: {', '.join(comparison.later_steps)}"] if comparison.later_steps else []
    sections = {
        "Inputs": [line for change in comparison.inputs for line in _change_lines(change)],
        "First differing step": [f"{step.name} ({step.part})", *(f"  {line}" for line in step.diff), *later]
        if step
        else [],
        "Files": _first([_file_line(change) for change in comparison.files]),
        "Results": [line for change in comparison.results for line in _change_lines(change)],
    }
    return "\n\n".join(
        "\n  ".join([f"{title}:", *map(_shortened, lines)]) if lines else f"{title}: no difference"
        for title, lines in sections.items()
    )


def _change_lines(change: Change) -> Iterator[str]:
    old, new = change.old or "", change.new or ""
    if "\n" in old + new:  # such as a check's script
        yield f"{change.name}:"
        diff = list(difflib.unified_diff(old.splitlines(), new.splitlines(), n=0, lineterm=""))[2:]
        yield from _first([f"  {line}" for line in diff if not line.startswith("@@")])
    else:
        yield f"{change.name}: {'(none)' if change.old is None else old} -> {'(none)' if change.new is None else new}"


def _file_line(change: FileChange) -> str:
    verb = "added" if change.old is None else "removed" if change.new is None else "changed"
    return f"{verb:<8} {change.name}" + (f": {change.detail}" if change.detail else "")


def _first(lines: list[str]) -> list[str]:
    rest = len(lines) - _SHOWN
    return [*lines[:_SHOWN], f"... and {rest} more; --json has all"] if rest > 0 else lines


def _shortened(line: str) -> str:
    shown = "".join(character if character.isprintable() else " " for character in line[:_SHOWN_COLUMNS])
    return f"{shown}..." if len(line) > _SHOWN_COLUMNS else shown
