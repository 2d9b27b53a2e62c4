"""What to show of a failed step: the failing command's own diagnostic, not the noise around it."""

import os
import re
from collections import deque
from collections.abc import Iterator
from dataclasses import asdict
from functools import partial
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
_NEXT_EDGE = re.compile(r"\[\d+/\d+\] |ninja: ")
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
        details={"findings": list(map(asdict, findings))},
    )


def naming_the_users_files(failure: StepFailed, plan: Plan, tree: Tree) -> StepFailed:
    """The compiler names the tree's copy, and an edit of that would be lost."""
    message = failure.message
    for source in sorted(plan.sources.values(), key=lambda each: each.into, reverse=True):
        if source.is_users_folder:
            folder = source.artifact.local_path / source.subdir

            def own(match: re.Match[str], folder: Path = folder) -> str:
                return str(folder / match[1]) if os.path.isfile(folder / match[1]) else match[0]

            into = re.escape(f"{source.into}/" if source.into else "")
            copy = rf"(?:{re.escape(str(tree.root))}/|(?<![\w./-])(?:\.\./)+)src/{into}([^\s:(\"']+)"
            message = re.sub(copy, own, message)
            if plan.is_steered:  # setuptools names them from the project's folder
                at_the_start = r"(?<=^  )([\w][^\s:(]*)(?=[:(]\d)"
                message = re.sub(at_the_start, partial(own, folder=folder / plan.settings.project), message, flags=re.M)
    return StepFailed(message, *failure.suggestions, details=failure.details)


def likely_causes(output: Path, offset: int, *, in_build: bool = True) -> list[str]:
    return _causes(explain_step(output, offset, [], in_build=in_build), output)


def causes_in(message: str) -> list[str]:
    """Explain a failed check that ran no program, or whose program was killed."""
    return list(map(_suggestion, explain_check(message)))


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
    """On a full disk a tool may blame something else, or be unable to log anything."""
    causes = list(map(_suggestion, findings))
    if (room := free_bytes(output.parent)) < _NEARLY_FULL:
        causes.insert(0, f"No space left? The disk or your quota leaves {room // 10**6} MB for the build tree.")
    return causes


def _suggestion(finding: Finding) -> str:
    heading = "Cause" if finding.certain else "Possible cause"
    command = f" Run: {finding.command}" if finding.command else ""
    return f"{heading} ({finding.cause}, line {finding.line}): {finding.summary} {finding.fix}{command}"


def lines_of(output: Path, offset: int = 0) -> Iterator[str]:
    with output.open("rb") as file:
        file.seek(offset)
        for line in file:
            yield line[:_SHOWN_COLUMNS].decode(errors="replace").rstrip()


def diagnostic(output: Path, offset: int = 0) -> list[str]:
    last: deque[str] = deque(maxlen=_SHOWN_LINES)
    lines = lines_of(output, offset)
    for line in lines:
        if line.startswith("FAILED: "):
            next(lines, None)  # the command, which runs to kilobytes
            return [line, *_from_first_error(takewhile(lambda text: not _NEXT_EDGE.match(text), lines))]
        if line.startswith("CMake Error"):
            return [line, *islice(takewhile(lambda text: not text.startswith("-- "), lines), _SHOWN_LINES)]
        last.append(line)
    return list(last)


def _from_first_error(lines: Iterator[str]) -> list[str]:
    """Pages of warnings may come first."""
    before: deque[str] = deque(maxlen=_SHOWN_LINES)
    for line in lines:
        if _ERROR.search(line):
            return [*list(before)[-4:], line, *islice(lines, _SHOWN_LINES)]
        before.append(line)
    return list(before)
