"""The first real error of a log, for when no signature knows it."""

import heapq
import re
from collections.abc import Iterator
from dataclasses import dataclass

from mlkiln.explain import lines
from mlkiln.explain.model import load_signatures
from mlkiln.explain.reading import Window
from mlkiln.explain.wording import first_of, one_line

_LINES_AROUND = 4
_REACH = 4096  # bytes either side


@dataclass(frozen=True)
class FirstError:
    line: int
    text: str
    context: list[str]  # the lines around it, itself included


class ErrorSearch:
    """Keeps the first error of each rank since the last success: what a log got past is no error."""

    def __init__(self) -> None:
        self._found: dict[int, tuple[int, FirstError]] = {}

    @property
    def best(self) -> FirstError | None:
        return self._found[min(self._found)][1] if self._found else None

    def read(self, window: Window, last_success: int) -> None:
        self._found = {rank: each for rank, each in self._found.items() if each[0] > last_success}
        if 0 not in self._found:
            for position, rank in _errors(window, last_success - window.offset):
                if rank not in self._found:
                    self._found[rank] = window.offset + position, _described(window, position)
                if rank == 0:
                    break


def _errors(window: Window, after: int) -> Iterator[tuple[int, int]]:
    """Positions and ranks."""
    context = load_signatures().context
    cues = ((match.start() for match in wording.matches(window)) for wording in one_line(context.errors.cues))
    ranks = [lines.any_of(patterns) for patterns in (context.errors.telling, context.errors.vague)]
    for position in heapq.merge(*cues):
        if position <= after:
            continue
        start, after = window.line_start(position), window.line_end(position)
        line = lines.readable(window.text[start:after])
        if not (found := [rank for rank, pattern in enumerate(ranks) if pattern.search(line)]):
            continue
        lead = lines.readable(window.text[start:position])
        is_none = lines.any_of(context.quoting + context.warning).search(lead)
        if not is_none and first_of(context.harmless, window, start, after) is None:
            yield position, found[-1]


def _described(window: Window, position: int) -> FirstError:
    floor, ceiling = max(0, position - _REACH), position + _REACH
    before, after = window.text[floor:position], window.text[position:ceiling]
    # A word that the reach cuts may be a URL whose password would then go unmasked.
    before = re.sub(rb"\A\S+(?=\s)", b"", before) if floor else before
    after = re.sub(rb"(?<=\s)\S+\Z", b"", after) if ceiling < len(window.text) else after
    *above, lead = re.split(rb"\r*\n|\r", before)
    rest, *below = re.split(rb"\r*\n|\r", after)

    def shown(some: list[bytes]) -> list[str]:
        return [lines.shortened(text) for line in some if (text := lines.printable(line).rstrip())]

    own = lines.shortened(lines.printable(lead + rest).rstrip(), lines.printable(lead))
    context = [*shown(above)[-_LINES_AROUND:], own, *shown(below)[:_LINES_AROUND]]
    return FirstError(window.line_number(position), lines.evidence(lead + rest, lines.readable(lead)), context)
