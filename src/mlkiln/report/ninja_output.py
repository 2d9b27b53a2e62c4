"""Puts ninja's output, from however many attempts and jobs, into one order: by target.

A target that printed nothing is left out, because ninja itself drops such lines while another has the console.
"""

import hashlib
import json
import re
from collections.abc import Iterator
from itertools import groupby, pairwise, repeat
from pathlib import Path
from typing import BinaryIO, NamedTuple

from mlkiln.building.records import StepRecord
from mlkiln.report.normalising import LONGEST_LINE, Normaliser, read_lines
from mlkiln.report.sorting import sorted_lines

_STATUS = re.compile(rb"\[(\d{1,9})/(\d{1,9})\] ")  # such as [12/340], before a target's title
# Whether these run depends on time stamps.
_HOUSEKEEPING = ("Re-running CMake", "Re-checking globbed directories")
_INSTALL = "Install"
_ABOUT_THE_RUN = re.compile(r"ninja: (?!error|fatal)")  # such as "no work to do"


class _Block(NamedTuple):
    """What one target printed in one attempt, as a range of the step's output."""

    title: str  # empty for what precedes the first target
    attempt: int
    start: int
    end: int
    failed: bool
    cut_short: bool


class _Progress(NamedTuple):
    done: int
    total: int


def ordered_output(record: StepRecord, path: Path, normaliser: Normaliser) -> Iterator[str]:
    starts = sorted({0, *(attempt.offset for attempt in record.attempts)})
    ranges = list(pairwise([*starts, path.stat().st_size]))
    succeeded = {attempt.offset for attempt in record.attempts if attempt.status == 0}
    with path.open("rb") as file:
        blocks = _sorted(_blocks_of_all_attempts(file, ranges, succeeded, normaliser))
        for _, runs in groupby(blocks, key=lambda block: block.title):
            chosen = _chosen(list(runs), last_attempt=len(ranges) - 1)
            # Several targets can have one title; their order is then that of their text.
            if len(chosen) > 1:
                chosen.sort(key=lambda block: _digest(_text(file, block, normaliser)))
            for block in chosen:
                yield from _titled_text(file, block, normaliser)


def _blocks_of_all_attempts(
    file: BinaryIO, ranges: list[tuple[int, int]], succeeded: set[int], normaliser: Normaliser
) -> Iterator[_Block]:
    """Yield the blocks in the file's order. `succeeded` holds the starts of the attempts that did."""
    for attempt, (start, end) in enumerate(ranges):
        yield from _blocks(file, attempt, start, end, start in succeeded, normaliser)


def _blocks(
    file: BinaryIO, attempt: int, start: int, end: int, succeeded: bool, normaliser: Normaliser
) -> Iterator[_Block]:
    """Split one attempt's output at ninja's status lines."""
    title = ""
    failed = False
    progress = _Progress(0, 0)
    position = file.seek(start)
    while position < end and (line := file.readline(min(end - position, LONGEST_LINE))):
        status = _status_in(line, progress)
        if status:
            block_end = position + status.start()
            if block_end > start:
                yield _Block(title, attempt, start, block_end, failed, cut_short=False)
            title = normaliser.text(line[status.end() :].decode(errors="backslashreplace")).strip()
            start = position + len(line)
            failed = False
            progress = _Progress(int(status[1]), int(status[2]))
        if line.startswith(b"FAILED: "):
            failed = True
        position += len(line)
    yield _Block(title, attempt, start, position, failed, cut_short=not succeeded)


def _status_in(line: bytes, progress: _Progress) -> re.Match[bytes] | None:
    """Find ninja's status in a line.

    It follows on the same line when a target's output does not end with a newline. There it counts only if its
    numbers go on from `progress`.
    """
    for status in _STATUS.finditer(line):
        if status.start() == 0:
            return status
        if int(status[2]) == progress.total and progress.done <= int(status[1]) <= progress.total:
            return status
    return None


def _sorted(blocks: Iterator[_Block]) -> Iterator[_Block]:
    """Sort the blocks as lines of JSON, so that memory does not grow with their number."""
    lines = (json.dumps([_sort_key(block), *block]) + "\n" for block in blocks)
    for line in sorted_lines(lines):
        _, *values = json.loads(line)
        yield _Block(*values)


def _sort_key(block: _Block) -> str:
    """Return a text that sorts by title and then by attempt, with installing last."""
    is_install = block.title.startswith(_INSTALL)
    return f"{int(is_install)}{block.title} \0{block.attempt:09}"


def _chosen(runs: list[_Block], last_attempt: int) -> list[_Block]:
    """Choose, of the times that a target ran, the one that an uninterrupted build would have shown."""
    title = runs[0].title
    latest = [block for block in runs if block.attempt == last_attempt]
    if not title:
        return latest
    failures = [block for block in latest if block.failed]
    if failures:
        return failures
    if title.startswith(_HOUSEKEEPING):
        return []
    passed = [block for block in runs if not block.failed]
    whole = [block for block in passed if not block.cut_short]
    if not whole:
        return passed[-1:]
    # A compiler runs again only on an edited file. Others, the second time, may find their work done.
    is_compiler = title.startswith(("Building ", "Linking "))
    attempt = whole[-1].attempt if is_compiler else whole[0].attempt
    return [block for block in whole if block.attempt == attempt]


def _titled_text(file: BinaryIO, block: _Block, normaliser: Normaliser) -> Iterator[str]:
    """Yield a block's title and lines, or nothing if it has no lines."""
    lines = _text(file, block, normaliser)
    first_line = next(lines, "")
    if not first_line:
        return
    if block.title:
        yield f"--> {block.title}\n"
    yield first_line
    yield from lines


def _text(file: BinaryIO, block: _Block, normaliser: Normaliser) -> Iterator[str]:
    """Yield a block's lines without blank ones at either end. Ninja adds those by what the target before printed."""
    lines = (line for line in read_lines(file, block.start, block.end) if not _ABOUT_THE_RUN.match(line))
    blanks_held_back = 0
    has_begun = False
    for line in normaliser.lines(lines):
        if line != "\n":
            yield from repeat("\n", blanks_held_back)
            yield line
            blanks_held_back = 0
            has_begun = True
        elif has_begun:
            blanks_held_back += 1


def _digest(lines: Iterator[str]) -> bytes:
    digest = hashlib.sha256()
    for line in lines:
        digest.update(line.encode())
    return digest.digest()
