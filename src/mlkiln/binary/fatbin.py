"""Lists the device code in a CUDA fat binary from its entry headers, which are never compressed."""

import re
import struct
from dataclasses import dataclass, field
from typing import IO

_MAGIC = 0xBA55ED50
_CONTAINER = struct.Struct("<IHHQ")  # magic, version, header size, size of the entries
_ENTRY = struct.Struct("<H2xIQ8xHHI8xQ")  # kind, header size, payload size, minor and major version, SM, flags
_PTX, _CUBIN = 1, 2
_SUFFIXES = {0x100000: "a", 0x200000: "f"}


@dataclass(frozen=True)
class DeviceCode:
    sms: frozenset[str] = frozenset()
    ptx: frozenset[str] = frozenset()
    cubin: range = field(default=range(0), compare=False)  # where its first machine code is in the file
    ptx_isa: tuple[int, int] | None = field(default=None, compare=False)


def read_fatbins(file: IO[bytes], start: int, size: int) -> list[DeviceCode]:
    """One item for each container in the section; nvcc makes one for each source file."""
    found = []
    position, end = start, start + size
    while position + _CONTAINER.size <= end:
        file.seek(position)
        magic, _, header_size, entries_size = _CONTAINER.unpack(file.read(_CONTAINER.size))
        if magic != _MAGIC or header_size < _CONTAINER.size:
            position += 8 - (position - start) % 8  # padding between containers
            continue
        position += header_size
        found.append(_read_entries(file, position, min(end, position + entries_size)))
        position += entries_size
    return found


def _read_entries(file: IO[bytes], position: int, end: int) -> DeviceCode:
    by_kind: dict[int, set[str]] = {_PTX: set(), _CUBIN: set()}
    cubin, ptx_isa = range(0), None
    while position + _ENTRY.size <= end:
        file.seek(position)
        kind, header_size, payload_size, minor, major, number, flags = _ENTRY.unpack(file.read(_ENTRY.size))
        suffix = next((letter for flag, letter in _SUFFIXES.items() if flags & flag), "")
        by_kind.get(kind, set()).add(f"{number // 10}.{number % 10}{suffix}")
        payload = position + max(header_size, _ENTRY.size)
        position = payload + payload_size
        if kind == _CUBIN:
            cubin = cubin or range(payload, min(position, end))
        elif kind == _PTX:
            ptx_isa = (major, minor)
    return DeviceCode(frozenset(by_kind[_CUBIN]), frozenset(by_kind[_PTX]), cubin, ptx_isa)


_ENOUGH = 1 << 18
_ZSTD = b"\x28\xb5\x2f\xfd"
_RELEASE = re.compile(rb"Cuda compilation tools, release (\d+\.\d)")
# Otherwise PTX ISA 7.x is CUDA 11.x, and so on. Source: the release history in NVIDIA's PTX ISA manual.
_PTX_RELEASES = {(6, 3): "10.0", (6, 4): "10.1", (6, 5): "10.2", (8, 7): "12.8", (8, 8): "12.9"}


def toolkit_of(file: IO[bytes], code: DeviceCode) -> str | None:
    file.seek(code.cubin.start)
    cubin = file.read(min(len(code.cubin), _ENOUGH))
    return _of_cubin(_unpacked(cubin)) or _of_ptx(code.ptx_isa)


def _unpacked(cubin: bytes) -> bytes:
    """nvcc compresses with LZ4, and from CUDA 13 with zstd."""
    if not cubin.startswith(_ZSTD):
        return cubin if cubin.startswith(b"\x7fELF") else _lz4_start(cubin)
    import zstandard

    try:
        return zstandard.ZstdDecompressor().stream_reader(cubin).read(_ENOUGH)
    except zstandard.ZstdError:
        return b""


def _of_cubin(cubin: bytes) -> str | None:
    if not cubin.startswith(b"\x7fELF"):
        return None
    # Until the format changed, in CUDA 13, the header's version field held the release: 124 for 12.4.
    number = int.from_bytes(cubin[20:24], "little")
    if 50 <= number < 130:
        return f"{number // 10}.{number % 10}"
    note = _RELEASE.search(cubin)
    return note[1].decode() if note else None


def _of_ptx(isa: tuple[int, int] | None) -> str | None:
    if isa is None or isa[0] < 6:
        return None
    return _PTX_RELEASES.get(isa, f"{isa[0] + (3 if isa[0] == 6 else 4)}.{isa[1]}")


def _lz4_start(block: bytes) -> bytes:
    """Unpacks the start of an LZ4 block, as far as it makes sense."""
    out = bytearray()
    position = 0
    while position < len(block) and len(out) < _ENOUGH:
        token = block[position]
        literals, position = _length(block, position + 1, token >> 4)
        out += block[position : position + literals]
        distance = int.from_bytes(block[position + literals : position + literals + 2], "little")
        repeated, position = _length(block, position + literals + 2, token & 15)
        if not 0 < distance <= len(out):
            break
        size = min(repeated + 4, _ENOUGH)
        out += (out[len(out) - distance :][:size] * (size // distance + 1))[:size]
    return bytes(out)


def _length(block: bytes, position: int, length: int) -> tuple[int, int]:
    more = length == 15
    while more and position < len(block):
        length += block[position]
        more = block[position] == 255
        position += 1
    return length, position
