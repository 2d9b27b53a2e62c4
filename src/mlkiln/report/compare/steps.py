"""The first step that differs between two build logs. Neither is ever in memory whole."""

import difflib
import hashlib
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, takewhile, zip_longest
from pathlib import Path

from mlkiln.report.build_log import HEADING

_PARTS = ("command", "folder", "environment", "output", "status")
_CONTEXT = 2
_WINDOW = 200  # lines that are diffed, from the first that differs
_SHOWN = 24


@dataclass(frozen=True)
class StepChange:
    name: str
    part: str  # command, folder, environment, output or status; "only in old"; "only in new"
    diff: tuple[str, ...] = ()  # from its first differing line on


def step_changes(old: Path, new: Path) -> tuple[StepChange | None, list[str]]:
    """The first step that differs, and the names of the others."""
    before, after = _digests(old), _digests(new)
    in_order = _merged(list(before), list(after))
    differing = [name for name in dict.fromkeys(in_order) if before.get(name) != after.get(name)]
    if not differing:
        return None, []
    name, *later = differing
    if name in before and name in after:
        return _step_change(name, _lines_of(old, name), _lines_of(new, name)), later
    return StepChange(name, "only in old" if name in before else "only in new"), later


def _merged(old: list[str], new: list[str]) -> Iterator[str]:
    for _, old_start, old_end, new_start, new_end in difflib.SequenceMatcher(None, old, new).get_opcodes():
        yield from (*old[old_start:old_end], *new[new_start:new_end])


def _lines(log: Path) -> Iterator[str]:
    with log.open(encoding="utf-8", errors="replace", newline="\n") as lines:
        yield from (line.removesuffix("\n") for line in lines)


def _digests(log: Path) -> dict[str, str]:
    """Of each step, by title. A step's title has its stage; the other sections are compared from their sources."""
    digests = {}
    digest = hashlib.sha256()
    for line in _lines(log):
        if line.startswith(HEADING):
            digest = digests[line.removeprefix(HEADING)] = hashlib.sha256()
        digest.update(line.encode() + b"\n")
    return {title: digest.hexdigest() for title, digest in digests.items() if ": " in title}


def _lines_of(log: Path, title: str) -> Iterator[str]:
    lines = _lines(log)
    next(line for line in lines if line == HEADING + title)
    return takewhile(lambda line: not line.startswith(HEADING), lines)


def _step_change(name: str, old: Iterator[str], new: Iterator[str]) -> StepChange:
    context: deque[str] = deque(maxlen=_CONTEXT)
    part, target = "", ""
    for pair in zip_longest(old, new):
        # A step's output may hold any line, so only the status can follow it.
        labels = {(line or "").partition(":")[0] for line in pair}
        if len(labels) == 1 and labels <= ({"status"} if part == "output" else set(_PARTS)):
            part = labels.pop()
        if pair[0] != pair[1]:
            break
        context.append(pair[0])
        target = pair[0] if pair[0].startswith("--> ") else target
    windows = [
        [*([] if first is None else [first]), *islice(rest, _WINDOW)]
        for first, rest in zip(pair, (old, new), strict=True)
    ]
    diff = islice(
        difflib.unified_diff([*context, *windows[0]], [*context, *windows[1]], n=_CONTEXT, lineterm=""), 3, None
    )
    shown = ["..." if line.startswith("@@") else line for line in islice(diff, _SHOWN)]
    heading = [f" {target}"] if target and target not in context else []
    return StepChange(name, part or "output", (*heading, *shown))
