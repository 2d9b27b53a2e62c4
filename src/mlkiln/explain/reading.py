"""Reads a log as overlapping windows of clean text, so that neither its size nor its longest line matters."""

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
from mlkiln.base.invocation import invocation

log = logging.getLogger(__name__)

CHUNK = 512 * 1024
MARGIN = 8 * 1024  # a message and its context reach this far from where it starts
_BLOCK = 2048  # no message is longer
_LONGEST_WORD = 64
_LINE_REACH = 500

_UNPACKERS = {b"\x1f\x8b": gzip.open, b"BZh9": bz2.open, b"\xfd7zXZ": lzma.open}
# What becomes of the escape character in a pager, a web page, JSON or a repr.
_SPELT_ESCAPES = (b"^[[", "\ufffd[".encode(), "\u241b[".encode(), rb"\u001b[", rb"\x1b[", rb"\033[")
# A terminal's colour or cursor code, its title or link, or its choice of a character set.
_ESCAPE = re.compile(rb"\x1b(?:\[[0-9;:?]{0,60}[A-Za-z]|\][^\x07\x1b\n]{0,2000}(?:\x07|\x1b\\)|\([0AB])")
# A table for bytes.translate that turns all but the small letters into spaces.
_WORD_BREAKS = re.sub(rb"[^a-z]", b" ", bytes(range(256)))


@dataclass
class Window:
    """A part of a log, which owns the messages that begin in `text[start:end]`.

    The rest of its text is context, shared with its neighbours.
    """

    text: bytes
    start: int
    end: int
    offset: int  # of text[0] in the whole log
    line_feeds: int  # before text[0]
    returns: int  # carriage returns before text[0], counted only while there is no line feed
    _near: dict[bytes, int] = field(default_factory=dict)

    @cached_property
    def lower(self) -> bytes:
        return self.text.lower()

    @cached_property
    def _words_by_block(self) -> list[set[bytes]]:
        """List the words of each block. A word counts in the block where it starts."""
        letters = self.lower.translate(_WORD_BREAKS)
        words_by_block = []
        for start in range(0, len(letters), _BLOCK):
            block = letters[start : start + _BLOCK + _LONGEST_WORD]
            words_by_block.append(set(block.split()))
        return words_by_block

    @cached_property
    def words(self) -> set[bytes]:
        return set().union(*self._words_by_block)

    def spans_with(self, words: frozenset[bytes]) -> Iterator[tuple[int, int, int]]:
        """Yield where a message with all these words can start (from, to), and how far it can then reach."""
        if not words <= self.words:
            return
        blocks = (1 << len(self._words_by_block)) - 1  # a bit for each block
        for word in words:
            blocks &= self._blocks_near(word)
            if not blocks:
                return
        first_block_first = f"{blocks:b}"[::-1]
        for run in re.finditer("1+", first_block_first):
            start = run.start() * _BLOCK
            end = run.end() * _BLOCK
            yield max(start, self.start), min(end, self.end), end + _BLOCK

    def _blocks_near(self, word: bytes) -> int:
        """Return a bit for each block that holds the word, or whose successor does."""
        if word not in self._near:
            blocks = sum(1 << index for index, words in enumerate(self._words_by_block) if word in words)
            self._near[word] = blocks | blocks >> 1
        return self._near[word]

    def line_number(self, position: int) -> int:
        """Count as `grep -n` does: a progress bar's returns start no line, unless the log has nothing else."""
        if self.line_feeds or b"\n" in self.text:
            return self.line_feeds + self.text.count(b"\n", 0, position) + 1
        return self.returns + self.text.count(b"\r", 0, position) + 1

    def line_start(self, position: int) -> int:
        floor = max(0, position - _LINE_REACH)
        after_line_feed = self.text.rfind(b"\n", floor, position) + 1
        after_return = self.text.rfind(b"\r", floor, position) + 1
        return max(floor, after_line_feed, after_return)

    def line_end(self, position: int) -> int:
        end = min(len(self.text), position + _LINE_REACH)
        for line_break in (b"\n", b"\r"):
            index = self.text.find(line_break, position, end)
            if index >= 0:
                end = index
        return end


def windows(stream: BinaryIO, name: str, lines_skipped: int = 0) -> Iterator[Window]:
    before = b""  # the end of what the last window owned
    pending = b""  # what no window has owned yet
    offset = 0
    line_feeds = lines_skipped
    returns = 0
    chunks, _ = webencodings.iter_decode(_unpacked(stream, name), "utf-8")
    for chunk in chunks:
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
        if not line_feeds:
            returns += text.count(b"\r", 0, dropped)
        before = text[dropped:end]
        pending = text[end:]
    text = before + pending
    yield Window(text, len(before), len(text), offset, line_feeds, returns)


def _without_escapes(text: bytes) -> bytes:
    # Dropping NULs also reads UTF-16 that has no byte order mark, and the holes that NFS leaves.
    text = text.replace(b"\0", b"")
    for spelling in _SPELT_ESCAPES:
        if spelling[:1] in text:  # one byte is much quicker to look for
            text = text.replace(spelling, b"\x1b[")
    if b"\x1b" in text:
        text = _ESCAPE.sub(b"", text)
    return text


class _Rejoined(io.RawIOBase):
    """A stream with its first bytes put back. A pipe cannot seek."""

    def __init__(self, head: bytes, rest: BinaryIO) -> None:
        self._head = io.BytesIO(head)
        self._rest = rest

    def read(self, size: int = -1, /) -> bytes:
        return self._head.read(size) or self._rest.read(size)


def _unpacked(stream: BinaryIO, name: str) -> Iterator[bytes]:
    head = stream.read(16)
    _refuse_other_files(head, name)
    for magic, unpacker in _UNPACKERS.items():
        if head.startswith(magic):
            with unpacker(_Rejoined(head, stream)) as unpacking:  # type: ignore[operator]
                yield from _until_damaged(unpacking, name)
            return
    yield head
    while chunk := stream.read(CHUNK):
        yield chunk


def _refuse_other_files(head: bytes, name: str) -> None:
    """Raise BadInput if a file's first bytes show that it is not a log.

    A library holds its own error messages, so reading one as a log would find causes that are not there.
    """
    if head.startswith(b"\x7fELF"):
        what = "a program or library"
        advice = f"To check a library, run `{invocation('audit --path FOLDER')}`."
    elif head.startswith(b"PK\x03\x04"):
        what = "a zip file"
        advice = f"For a wheel, run `{invocation('audit --path WHEEL')}`. Otherwise unzip the log first."
    elif head.startswith(b"\x28\xb5\x2f\xfd"):
        what = "compressed with zstd"
        advice = f"Run `zstd -dc FILE | {invocation('explain --log -')}`."
    else:
        return
    raise BadInput(f"{name} is {what}, not the text of a log.", advice)


def _until_damaged(unpacking: io.BufferedIOBase, name: str) -> Iterator[bytes]:
    """Yield as much of an archive as can be unpacked.

    A job that was killed leaves a cut-off archive, whose readable part may well hold the cause.
    """
    gathered = bytearray()
    total = 0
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
