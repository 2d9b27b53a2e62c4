"""Sorting in constant memory."""

import heapq
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack

_BATCH_CHARACTERS = 1 << 21
_LINE_OVERHEAD = 64  # what Python spends on a string besides its characters


def sorted_lines(lines: Iterable[str]) -> Iterator[str]:
    """Sort lines that each end with their only newline. Batches beyond the first go through temporary files."""
    with ExitStack() as stack:
        spilled = []
        batch: list[str] = []
        size = 0
        for line in lines:
            batch.append(line)
            size += len(line) + _LINE_OVERHEAD
            if size > _BATCH_CHARACTERS:
                file = stack.enter_context(tempfile.TemporaryFile("w+", encoding="utf-8", newline="\n"))
                file.writelines(sorted(batch))
                file.seek(0)
                spilled.append(file)
                batch = []
                size = 0
        yield from heapq.merge(sorted(batch), *spilled)
