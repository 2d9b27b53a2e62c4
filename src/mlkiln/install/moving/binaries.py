"""Changes the paths in compiled files, with no patchelf at hand."""

import struct
from typing import BinaryIO, NamedTuple

# https://refspecs.linuxfoundation.org/elf/gabi4+/ch5.pheader.html and ch5.dynamic.html
_ELF_64 = b"\x7fELF\x02\x01"
_LOAD, _DYNAMIC, _INTERPRETER = 1, 2, 3
_STRING_TABLE, _RPATH, _RUNPATH = 5, 15, 29
_SEGMENT = struct.Struct("<I4xQQ8xQ16x")
_LONGEST_SEARCH_PATH = 1 << 14


class NoRoom(Exception):
    """The new path is longer than the place that the file has for it."""


class _Segment(NamedTuple):
    header: int  # where in the file it is described
    kind: int
    offset: int
    address: int
    size: int


def _segments(file: BinaryIO) -> "list[_Segment]":
    file.seek(0)
    header = file.read(64)
    if not header.startswith(_ELF_64):
        return []
    start, count = struct.unpack_from("<Q16xH", header, 32)
    segments = []
    file.seek(start)
    for number in range(count):
        segments.append(_Segment(start + number * _SEGMENT.size, *_SEGMENT.unpack(file.read(_SEGMENT.size))))
    return segments


def search_paths(file: BinaryIO) -> "dict[int, bytes]":
    """Return the RPATH and the RUNPATH, by their places in the file. A damaged file has none."""
    try:
        return _search_paths(file)
    except (struct.error, OverflowError, ValueError):
        return {}


def _search_paths(file: BinaryIO) -> "dict[int, bytes]":
    segments = _segments(file)
    entries: dict[int, int] = {}
    for segment in segments:
        if segment.kind == _DYNAMIC:
            file.seek(segment.offset)
            entries.update(struct.iter_unpack("<qQ", file.read(min(segment.size, 1 << 20))))
    table = entries.get(_STRING_TABLE, -1)
    found = {}
    for segment in segments:
        if segment.kind == _LOAD and segment.address <= table < segment.address + segment.size:
            for tag in entries.keys() & {_RPATH, _RUNPATH}:
                place = file.seek(table - segment.address + segment.offset + entries[tag])
                found[place] = file.read(_LONGEST_SEARCH_PATH).partition(b"\0")[0]
    return found


def set_interpreter(content: bytearray, file: BinaryIO, loader: bytes) -> None:
    """Name another loader in `content`, which was read from `file`."""
    for segment in _segments(file):
        if segment.kind != _INTERPRETER:
            continue
        end = segment.offset + segment.size
        if len(loader) < segment.size:
            content[segment.offset : end] = loader.ljust(segment.size, b"\0")
            continue
        # The kernel reads the path from anywhere in the file. The loader takes the one in memory only for its name.
        content[segment.offset : end] = loader.rpartition(b"/")[2].ljust(segment.size, b"\0")
        struct.pack_into("<Q", content, segment.header + 8, len(content))
        struct.pack_into("<Q", content, segment.header + 32, len(loader) + 1)
        content += loader + b"\0"


def replaced(text: bytes, old: bytes, new: bytes) -> bytes:
    """Replace a path. Doing so twice does no harm, even if the new one contains the old."""
    if old not in new:
        return text.replace(old, new)
    return new.join(part.replace(old, new) for part in text.split(new))


def replace_in_strings(content: bytearray, old: bytes, new: bytes) -> None:
    """Replace a path in C strings. A longer one takes up the zeros with which conda has filled its placeholder."""
    start = content.find(old)
    while start >= 0:
        end = content.index(b"\0", start)
        start = content.rfind(b"\0", 0, start) + 1
        string = replaced(bytes(content[start:end]), old, new)
        size = max(len(string), end - start)
        if content[end : start + size + 1] != bytes(start + size + 1 - end):
            raise NoRoom
        content[start : start + size] = string.ljust(size, b"\0")
        start = content.find(old, start + size)
