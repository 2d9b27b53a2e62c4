"""A log's bytes as overlapping windows of clean text, so that neither its size nor its longest line matters."""

import bz2
import gzip
import io
import logging
import lzma
import re
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import BinaryIO

import webencodings

from mlkiln.base.errors import BadInput

log = logging.getLogger(__name__)

CHUNK = 512 * 1024
MARGIN = 8 * 1024  # a message and its context reach this far from where it starts
_BLOCK = 2048  # no message is longer
_LONGEST_WORD = 64
_LINE_REACH = 500

_UNPACKERS = {b"\x1f\x8b": gzip.open, b"BZh9": bz2.open, b"\xfd7zXZ": lzma.open}
# A library holds its own error messages, so reading one as a log would find causes that are not there.
_NOT_LOGS = {
    b"\x7fELF": ("a program or library", "To check a library, run `mlkiln audit --path FOLDER`."),
    b"PK\x03\x04": ("a zip file", "For a wheel, run `mlkiln audit --path WHEEL`. Otherwise unzip the log first."),
    b"\x28\xb5\x2f\xfd": ("compressed with zstd", "Run `zstd -dc FILE | mlkiln explain --log -`."),
}
# What becomes of the escape character in a pager, a web page, JSON or a repr.
_SPELT_ESCAPES = (b"^[[", "\ufffd[".encode(), "\u241b[".encode(), rb"\u001b[", rb"\x1b[", rb"\033[")
_ESCAPE = re.compile(rb"\x1b(?:\[[0-9;:?]{0,60}[A-Za-z]|\][^\x07\x1b\n]{0,2000}(?:\x07|\x1b\\)|\([0AB])")
_WORD_BREAKS = bytes(code if 97 <= code <= 122 else 32 for code in range(256))


@dataclass
class Window:
    """Owns the messages that begin in `text[start:end]`. The rest is context, shared with its neighbours."""

    text: bytes
    start: int
    end: int
    offset: int  # of text[0] in the whole log
    line_feeds: int  # before text[0]
    returns: int
    _near: dict[bytes, int] = field(default_factory=dict)

    @cached_property
    def lower(self) -> bytes:
        return self.text.lower()

    @cached_property
    def _words_by_block(self) -> list[set[bytes]]:
        """A word counts in the block where it starts."""
        letters = self.lower.translate(_WORD_BREAKS)
        blocks = (letters[start : start + _BLOCK + _LONGEST_WORD] for start in range(0, len(letters), _BLOCK))
        return [set(block.split()) for block in blocks]

    @cached_property
    def words(self) -> set[bytes]:
        return set().union(*self._words_by_block)

    def spans_with(self, words: frozenset[bytes]) -> Iterator[tuple[int, int, int]]:
        """Where a message with all these words can start (from, to), and how far it can then reach."""
        blocks = (1 << len(self._words_by_block)) - 1 if words <= self.words else 0
        for word in words:
            blocks = blocks and blocks & self._blocks_near(word)
        for run in re.finditer("1+", f"{blocks:b}"[::-1]) if blocks else ():
            start, end = run.start() * _BLOCK, run.end() * _BLOCK
            yield max(start, self.start), min(end, self.end), end + _BLOCK

    def _blocks_near(self, word: bytes) -> int:
        """A bit for each block that holds the word, or whose successor does."""
        if word not in self._near:
            blocks = sum(1 << index for index, words in enumerate(self._words_by_block) if word in words)
            self._near[word] = blocks | blocks >> 1
        return self._near[word]

    def line_number(self, position: int) -> int:
        """As `grep -n` counts: a progress bar's returns start no line, unless the log has nothing else."""
        if self.line_feeds or b"\n" in self.text:
            return self.line_feeds + self.text.count(b"\n", 0, position) + 1
        return self.returns + self.text.count(b"\r", 0, position) + 1

    def line_start(self, position: int) -> int:
        floor = max(0, position - _LINE_REACH)
        return max(floor, *(self.text.rfind(end, floor, position) + 1 for end in (b"\n", b"\r")))

    def line_end(self, position: int) -> int:
        ceiling = min(len(self.text), position + _LINE_REACH)
        found = (self.text.find(end, position, ceiling) for end in (b"\n", b"\r"))
        return min((index for index in found if index >= 0), default=ceiling)


def windows(stream: BinaryIO, name: str, lines_skipped: int = 0) -> Iterator[Window]:
    before = pending = b""
    offset, line_feeds, returns = 0, lines_skipped, 0
    for chunk in webencodings.iter_decode(_unpacked(stream, name), "utf-8")[0]:
        # The pending tail is cleaned again, because a colour code may be cut in two.
        pending = _without_escapes(pending + chunk.encode())
        if len(pending) <= 2 * MARGIN:
            continue
        text = before + pending
        end = len(text) - MARGIN
        yield Window(text, len(before), end, offset, line_feeds, returns)
        dropped = end - MARGIN
        offset += dropped
        line_feeds += text.count(b"\n", 0, dropped)
        returns += 0 if line_feeds else text.count(b"\r", 0, dropped)
        before, pending = text[dropped:end], text[end:]
    yield Window(before + pending, len(before), len(before + pending), offset, line_feeds, returns)


def _without_escapes(text: bytes) -> bytes:
    # Dropping NULs also reads UTF-16 that has no byte order mark, and the holes that NFS leaves.
    text = text.replace(b"\0", b"")
    for spelling in _SPELT_ESCAPES:
        if spelling[:1] in text:
            text = text.replace(spelling, b"\x1b[")
    return _ESCAPE.sub(b"", text) if b"\x1b" in text else text


class _Rejoined(io.RawIOBase):
    """A stream with its first bytes put back. A pipe cannot seek."""

    def __init__(self, head: bytes, rest: BinaryIO) -> None:
        self._head, self._rest = io.BytesIO(head), rest

    def read(self, size: int = -1, /) -> bytes:
        return self._head.read(size) or self._rest.read(size)


def _unpacked(stream: BinaryIO, name: str) -> Iterator[bytes]:
    head = stream.read(16)
    for magic, (what, advice) in _NOT_LOGS.items():
        if head.startswith(magic):
            raise BadInput(f"{name} is {what}, not the text of a log.", advice)
    for magic, unpacker in _UNPACKERS.items():
        if head.startswith(magic):
            with unpacker(_Rejoined(head, stream)) as unpacking:  # type: ignore[operator]
                yield from _until_damaged(unpacking, name)
            return
    yield head
    while chunk := stream.read(CHUNK):
        yield chunk


def _until_damaged(unpacking: io.BufferedIOBase, name: str) -> Iterator[bytes]:
    """A job that was killed leaves a cut-off archive, whose readable part may well hold the cause."""
    gathered, total = bytearray(), 0
    try:
        while piece := unpacking.read1(CHUNK):
            gathered += piece
            total += len(piece)
            if len(gathered) >= CHUNK:
                yield bytes(gathered)
                gathered.clear()
    except (EOFError, OSError, zlib.error, lzma.LZMAError) as error:
        if not total:
            raise BadInput(f"Cannot unpack {name}: {error}.", "Copy the log again, or give the plain text.") from None
        log.warning("%s is damaged or cut off after %d bytes of text; only those were read.", name, total)
    yield bytes(gathered)
