"""Puts ninja's output, from however many attempts and jobs, into one order: by target.

A target that printed nothing is left out, because ninja itself drops such lines while another has the console.
"""

import hashlib
import json
import re
from collections.abc import Iterator
from itertools import chain, groupby, pairwise, repeat
from pathlib import Path
from typing import BinaryIO, NamedTuple

from mlkiln.building.records import StepRecord
from mlkiln.report.normalising import LONGEST_LINE, Normaliser, read_lines
from mlkiln.report.sorting import sorted_lines

_STATUS = re.compile(rb"\[(\d{1,9})/(\d{1,9})\] ")
# Whether these run depends on time stamps.
_HOUSEKEEPING = ("Re-running CMake", "Re-checking globbed directories")
_INSTALL = "Install"
_ABOUT_THE_RUN = re.compile(r"ninja: (?!error|fatal)")


class _Block(NamedTuple):
    """What one target printed in one attempt, as a range of the step's output."""

    title: str  # empty for what precedes the first target
    attempt: int
    start: int
    end: int
    failed: bool
    cut_short: bool


def ordered_output(record: StepRecord, path: Path, normaliser: Normaliser) -> Iterator[str]:
    starts = sorted({0, *(attempt.offset for attempt in record.attempts)})
    ranges = list(pairwise([*starts, path.stat().st_size]))
    succeeded = {attempt.offset for attempt in record.attempts if attempt.status == 0}
    with path.open("rb") as file:
        blocks = (
            block
            for attempt, (start, end) in enumerate(ranges)
            for block in _blocks(file, attempt, start, end, start in succeeded, normaliser)
        )
        index = sorted_lines(json.dumps([_sort_key(block), *block]) + "\n" for block in blocks)
        in_order = (_Block(*json.loads(line)[1:]) for line in index)
        for title, runs in groupby(in_order, key=lambda block: block.title):
            chosen = _chosen(list(runs), len(ranges) - 1)
            # Several targets can have one title; their order is then that of their text.
            if len(chosen) > 1:
                chosen.sort(key=lambda block: _digest(_text(file, block, normaliser)))
            for block in chosen:
                text = _text(file, block, normaliser)
                if first := next(text, ""):
                    yield from chain([f"--> {title}\n"] if title else [], [first], text)


def _blocks(
    file: BinaryIO, attempt: int, start: int, end: int, succeeded: bool, normaliser: Normaliser
) -> Iterator[_Block]:
    title, failed, count = "", False, (0, 0)
    position = file.seek(start)
    while position < end and (line := file.readline(min(end - position, LONGEST_LINE))):
        if status := _status_in(line, count):
            if position + status.start() > start:
                yield _Block(title, attempt, start, position + status.start(), failed, False)
            title = normaliser.text(line[status.end() :].decode(errors="backslashreplace")).strip()
            start, failed, count = position + len(line), False, (int(status[1]), int(status[2]))
        failed = failed or line.startswith(b"FAILED: ")
        position += len(line)
    yield _Block(title, attempt, start, position, failed, not succeeded)


def _status_in(line: bytes, count: tuple[int, int]) -> re.Match[bytes] | None:
    """It follows on the same line when a target's output does not end with a newline."""
    for status in _STATUS.finditer(line):
        if status.start() == 0 or (int(status[2]) == count[1] and count[0] <= int(status[1]) <= count[1]):
            return status
    return None


def _sort_key(block: _Block) -> str:
    return f"{int(block.title.startswith(_INSTALL))}{block.title} \0{block.attempt:09}"


def _chosen(runs: list[_Block], last_attempt: int) -> list[_Block]:
    """Of the times that a target ran, the one that an uninterrupted build would have shown."""
    if not runs[0].title:
        return [block for block in runs if block.attempt == last_attempt]
    if failures := [block for block in runs if block.failed and block.attempt == last_attempt]:
        return failures
    if runs[0].title.startswith(_HOUSEKEEPING):
        return []
    passed = [block for block in runs if not block.failed]
    whole = [block for block in passed if not block.cut_short]
    # A compiler runs again only on an edited file. Others, the second time, may find their work done.
    counts = -1 if runs[0].title.startswith(("Building ", "Linking ")) else 0
    return [block for block in whole if block.attempt == whole[counts].attempt] or passed[-1:]


def _text(file: BinaryIO, block: _Block, normaliser: Normaliser) -> Iterator[str]:
    """Without blank lines at either end, which ninja adds depending on what the target before printed."""
    lines = (line for line in read_lines(file, block.start, block.end) if not _ABOUT_THE_RUN.match(line))
    blanks, has_begun = 0, False
    for line in normaliser.lines(lines):
        if line == "\n":
            blanks += has_begun
        else:
            yield from repeat("\n", blanks)
            yield line
            blanks, has_begun = 0, True


def _digest(lines: Iterator[str]) -> bytes:
    digest = hashlib.sha256()
    for line in lines:
        digest.update(line.encode())
    return digest.digest()
