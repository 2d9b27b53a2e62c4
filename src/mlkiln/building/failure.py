"""Picks what to show of a failed step: the failing command's own diagnostic, not the noise around it."""

import os
import re
from collections import deque
from collections.abc import Iterator
from dataclasses import asdict
from itertools import islice, takewhile
from pathlib import Path

from mlkiln.base.errors import StepFailed
from mlkiln.building.tree import Tree
from mlkiln.explain import Finding, explain_check, explain_step
from mlkiln.machine.disk import free_bytes
from mlkiln.plan.model import Plan

_SHOWN_LINES = 30
_SHOWN_COLUMNS = 400
_NEARLY_FULL = 100 * 10**6
_NINJA_LINE = re.compile(r"\[\d+/\d+\] |ninja: ")  # one of ninja's own, which ends a command's output
_MISSING_MODULE = re.compile(r"(?:ModuleNotFound|Import)Error: .*No module named '(\w+)")
_OTHER_EXCEPTION = re.compile(r"[\w.]+(Error|Exception)\b")
_ERROR = re.compile(r"\berror\b|\bfatal\b|undefined reference", re.IGNORECASE)


def step_failure(name: str, status: int, output: Path, offset: int) -> StepFailed:
    shown = "\n".join(f"  {line}" for line in diagnostic(output, offset))
    # A compile step's output seldom names the toolkit or the compiler; the configure stage's does.
    configure_logs = sorted((output.parent.parent / "configure").glob("*.log"))
    findings = explain_step(output, offset, [path for path in configure_logs if path != output])
    return StepFailed(
        f"The step {name} failed with status {status}:\n{shown}",
        *_causes(findings, output),
        f"Its whole output is in {output}",
        "Once the cause is fixed, the same command resumes from here.",
        details={"findings": [asdict(finding) for finding in findings]},
    )


def naming_the_users_files(failure: StepFailed, plan: Plan, tree: Tree) -> StepFailed:
    """Return the failure with the paths of the user's own files in place of the tree's copies.

    The compiler names the tree's copy, and an edit of that would be lost.
    """
    message = failure.message
    tree_root = re.escape(str(tree.root))
    # A source that lies inside another comes first.
    for source in sorted(plan.sources.values(), key=lambda source: source.into, reverse=True):
        if not source.is_users_folder:
            continue
        folder = source.artifact.local_path / source.subdir
        into = re.escape(f"{source.into}/") if source.into else ""
        # TREE/src/INTO/FILE, or ../src/INTO/FILE with any number of ../ at the start of a path.
        in_the_tree = rf"(?:{tree_root}/|(?<![\w./-])(?:\.\./)+)src/{into}([^\s:(\"']+)"
        message = _replace_paths(in_the_tree, folder, message)
        if plan.is_steered:
            # setuptools names files from the project's folder: FILE:12 or FILE(12) at the start of a quoted line.
            at_the_start = r"(?m)(?<=^  )([\w][^\s:(]*)(?=[:(]\d)"
            message = _replace_paths(at_the_start, folder / plan.settings.project, message)
    return StepFailed(message, *failure.suggestions, details=failure.details)


def _replace_paths(pattern: str, folder: Path, message: str) -> str:
    """Replace each match by a path in `folder`, if the pattern's first group names a file there."""

    def replacement(match: re.Match[str]) -> str:
        path = folder / match[1]
        return str(path) if os.path.isfile(path) else match[0]

    return re.sub(pattern, replacement, message)


def likely_causes(output: Path, offset: int, *, in_build: bool = True) -> list[str]:
    return _causes(explain_step(output, offset, [], in_build=in_build), output)


def causes_in(message: str) -> list[str]:
    """Explain a failed check that ran no program, or whose program was killed."""
    return [_suggestion(finding) for finding in explain_check(message)]


def missing_module(output: Path, offset: int) -> str:
    """Return the top module whose absence ended a Python program, or an empty string if it ended otherwise."""
    module = ""
    for line in lines_of(output, offset):
        match = _MISSING_MODULE.match(line)
        if match:
            module = match[1]
        elif _OTHER_EXCEPTION.match(line):
            module = ""
    return module


def _causes(findings: list[Finding], output: Path) -> list[str]:
    causes = [_suggestion(finding) for finding in findings]
    # On a full disk a tool may blame something else, or be unable to log anything.
    room = free_bytes(output.parent)
    if room < _NEARLY_FULL:
        causes.insert(0, f"No space left? The disk or your quota leaves {room // 10**6} MB for the build tree.")
    return causes


def _suggestion(finding: Finding) -> str:
    heading = "Cause" if finding.certain else "Possible cause"
    text = f"{heading} ({finding.cause}, line {finding.line}): {finding.summary} {finding.fix}"
    if finding.command:
        text += f" Run: {finding.command}"
    return text


def lines_of(output: Path, offset: int = 0) -> Iterator[str]:
    """Yield the lines of a log from `offset` on, each cut to a length that can be shown."""
    with output.open("rb") as file:
        file.seek(offset)
        for line in file:
            yield line[:_SHOWN_COLUMNS].decode(errors="replace").rstrip()


def diagnostic(output: Path, offset: int = 0) -> list[str]:
    """Return the output of ninja's first failed command, or CMake's first error, or else the log's last lines."""
    last: deque[str] = deque(maxlen=_SHOWN_LINES)
    lines = lines_of(output, offset)
    for line in lines:
        if line.startswith("FAILED: "):
            next(lines, None)  # the command, which runs to kilobytes
            command_output = takewhile(lambda text: not _NINJA_LINE.match(text), lines)
            return [line, *_from_first_error(command_output)]
        if line.startswith("CMake Error"):
            explanation = takewhile(lambda text: not text.startswith("-- "), lines)  # up to CMake's next status line
            return [line, *islice(explanation, _SHOWN_LINES)]
        last.append(line)
    return list(last)


def _from_first_error(lines: Iterator[str]) -> list[str]:
    """Return the lines around the first error, or else the last lines. Pages of warnings may come first."""
    before: deque[str] = deque(maxlen=_SHOWN_LINES)
    for line in lines:
        if _ERROR.search(line):
            return [*list(before)[-4:], line, *islice(lines, _SHOWN_LINES)]
        before.append(line)
    return list(before)
