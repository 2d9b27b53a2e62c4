"""Finds the first step that differs between two build logs. Neither is ever in memory whole."""

import difflib
import hashlib
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice, takewhile, zip_longest
from pathlib import Path

from mlkiln.report.build_log import HEADING

_PARTS = ("command", "folder", "environment", "output", "status")
_CONTEXT = 2
_WINDOW = 200  # lines that are diffed, from the first that differs
_SHOWN = 24
_DIFF_HEADER = 3  # lines: the two file names and the first @@


@dataclass(frozen=True)
class StepChange:
    name: str
    part: str  # command, folder, environment, output or status; "only in old"; "only in new"
    diff: tuple[str, ...] = ()  # from its first differing line on


def step_changes(old: Path, new: Path) -> tuple[StepChange | None, list[str]]:
    """Return the first step that differs, and the names of the others that do."""
    before = _digests(old)
    after = _digests(new)
    in_order = _merged(list(before), list(after))
    differing = [name for name in dict.fromkeys(in_order) if before.get(name) != after.get(name)]
    if not differing:
        return None, []
    name, *later = differing
    if name not in after:
        return StepChange(name, "only in old"), later
    if name not in before:
        return StepChange(name, "only in new"), later
    return _step_change(name, _lines_of(old, name), _lines_of(new, name)), later


def _merged(old: list[str], new: list[str]) -> Iterator[str]:
    """Yield the titles of both logs in one order. Those that both have come twice."""
    for _, old_start, old_end, new_start, new_end in difflib.SequenceMatcher(None, old, new).get_opcodes():
        yield from old[old_start:old_end]
        yield from new[new_start:new_end]


def _lines(log: Path) -> Iterator[str]:
    with log.open(encoding="utf-8", errors="replace", newline="\n") as lines:
        for line in lines:
            yield line.removesuffix("\n")


def _digests(log: Path) -> dict[str, str]:
    """Return a digest of each step, by its title."""
    digests = {}
    digest = hashlib.sha256()
    for line in _lines(log):
        if line.startswith(HEADING):
            digest = hashlib.sha256()
            digests[line.removeprefix(HEADING)] = digest
        digest.update(line.encode() + b"\n")
    # A step's title begins with its stage. The other sections are compared from their sources.
    return {title: digest.hexdigest() for title, digest in digests.items() if ": " in title}


def _lines_of(log: Path, title: str) -> Iterator[str]:
    lines = _lines(log)
    for line in lines:
        if line == HEADING + title:
            break
    return takewhile(lambda line: not line.startswith(HEADING), lines)


def _step_change(name: str, old: Iterator[str], new: Iterator[str]) -> StepChange:
    context: deque[str] = deque(maxlen=_CONTEXT)
    part = ""
    target = ""  # the line that names ninja's current target
    for old_line, new_line in zip_longest(old, new):
        part = _part_of(old_line, new_line, part)
        if old_line != new_line:
            break
        context.append(old_line)
        if old_line.startswith("--> "):
            target = old_line
    old_window = _window(context, old_line, old)
    new_window = _window(context, new_line, new)
    shown = []
    if target and target not in context:
        shown.append(f" {target}")
    diff = difflib.unified_diff(old_window, new_window, n=_CONTEXT, lineterm="")
    for line in islice(diff, _DIFF_HEADER, _DIFF_HEADER + _SHOWN):
        shown.append("..." if line.startswith("@@") else line)
    return StepChange(name, part or "output", tuple(shown))


def _part_of(old_line: str | None, new_line: str | None, current: str) -> str:
    """Return the part of a step that both lines begin, or else the current one."""
    label = (old_line or "").partition(":")[0]
    if label not in _PARTS or label != (new_line or "").partition(":")[0]:
        return current
    if current == "output" and label != "status":
        return current  # a step's output may hold any line, so only the status can follow it
    return label


def _window(context: Iterable[str], differing: str | None, rest: Iterator[str]) -> list[str]:
    """Return one log's lines around the first difference. `differing` is None if the step has ended in that log."""
    lines = list(context)
    if differing is not None:
        lines.append(differing)
    lines += islice(rest, _WINDOW)
    return lines
