"""Finds the first real error of a log, for when no signature knows it."""

import heapq
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from mlkiln.explain import lines
from mlkiln.explain.model import load_signatures
from mlkiln.explain.reading import Window
from mlkiln.explain.wording import Wording, first_of, one_line

_LINES_AROUND = 4
_REACH = 4096  # bytes either side
_LINE_END = re.compile(rb"\r*\n|\r")

# The ranks of errors, the most useful first.
_TELLING = 0
_VAGUE = 1


@dataclass(frozen=True)
class FirstError:
    line: int
    text: str
    context: list[str]  # the lines around it, itself included


class _Found(NamedTuple):
    position: int  # in the whole log
    error: FirstError


class ErrorSearch:
    """Keeps the first error of each rank since the last success: what a log got past is not an error."""

    def __init__(self) -> None:
        self._by_rank: dict[int, _Found] = {}

    @property
    def best(self) -> FirstError | None:
        if not self._by_rank:
            return None
        return self._by_rank[min(self._by_rank)].error

    def read(self, window: Window, last_success: int) -> None:
        self._by_rank = {rank: found for rank, found in self._by_rank.items() if found.position > last_success}
        if _TELLING in self._by_rank:
            return
        for position, rank in _errors(window, last_success - window.offset):
            if rank not in self._by_rank:
                self._by_rank[rank] = _Found(window.offset + position, _described(window, position))
            if rank == _TELLING:
                return


def _errors(window: Window, after: int) -> Iterator[tuple[int, int]]:
    """Yield the position and the rank of each line with an error that comes after the position `after`."""
    context = load_signatures().context
    cues = [_starts(wording, window) for wording in one_line(context.errors.cues)]
    telling = lines.any_of(context.errors.telling)
    vague = lines.any_of(context.errors.vague)
    quoted_or_warned = lines.any_of(context.quoting + context.warning)
    read_up_to = after
    for position in heapq.merge(*cues):
        if position <= read_up_to:
            continue
        start = window.line_start(position)
        end = window.line_end(position)
        read_up_to = end
        line = lines.readable(window.text[start:end])
        if vague.search(line):
            rank = _VAGUE
        elif telling.search(line):
            rank = _TELLING
        else:
            continue
        if quoted_or_warned.search(lines.readable(window.text[start:position])):
            continue
        if first_of(context.harmless, window, start, end) is None:
            yield position, rank


def _starts(wording: Wording, window: Window) -> Iterator[int]:
    for match in wording.matches(window):
        yield match.start()


def _described(window: Window, position: int) -> FirstError:
    floor = max(0, position - _REACH)
    ceiling = position + _REACH
    before = window.text[floor:position]
    after = window.text[position:ceiling]
    # A word that the reach cuts is dropped: it may be a URL whose password would then go unmasked.
    if floor > 0:
        before = re.sub(rb"\A\S+(?=\s)", b"", before)
    if ceiling < len(window.text):
        after = re.sub(rb"(?<=\s)\S+\Z", b"", after)
    *above, lead = _LINE_END.split(before)
    rest, *below = _LINE_END.split(after)
    own_line = lines.shortened(lines.printable(lead + rest).rstrip(), lines.printable(lead))
    context = [*_shown(above)[-_LINES_AROUND:], own_line, *_shown(below)[:_LINES_AROUND]]
    return FirstError(window.line_number(position), lines.evidence(lead + rest, lines.readable(lead)), context)


def _shown(raw_lines: list[bytes]) -> list[str]:
    """Return the lines as they may be shown, without the blank ones."""
    shown = []
    for line in raw_lines:
        text = lines.printable(line).rstrip()
        if text:
            shown.append(lines.shortened(text))
    return shown
