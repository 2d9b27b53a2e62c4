"""Lists the device code in a CUDA fat binary from its entry headers, which are never compressed."""

import re
import struct
from dataclasses import dataclass, field
from typing import IO

_MAGIC = 0xBA55ED50
_CONTAINER = struct.Struct("<IHHQ")  # magic, version, header size, size of the entries
_ENTRY = struct.Struct("<H2xIQ8xHHI8xQ")  # kind, header size, payload size, minor and major version, SM, flags
_PTX, _CUBIN = 1, 2  # the kinds of entry
_SUFFIXES = {0x100000: "a", 0x200000: "f"}  # an entry's flags for code such as sm_90a and sm_100f

_CUBIN_BYTES_TO_READ = 1 << 18  # its start is enough to tell the toolkit
_ELF_MAGIC = b"\x7fELF"
_ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"
_RELEASE = re.compile(rb"Cuda compilation tools, release (\d+\.\d)")
# Otherwise PTX ISA 7.x is CUDA 11.x, and so on. Source: the release history in NVIDIA's PTX ISA manual.
_PTX_RELEASES = {(6, 3): "10.0", (6, 4): "10.1", (6, 5): "10.2", (8, 7): "12.8", (8, 8): "12.9"}


@dataclass(frozen=True)
class DeviceCode:
    """The SMs for which a fat binary has machine code, and those for which it has PTX."""

    sms: frozenset[str] = frozenset()
    ptx: frozenset[str] = frozenset()
    cubin: range = field(default=range(0), compare=False)  # where its first machine code is in the file
    ptx_isa: tuple[int, int] | None = field(default=None, compare=False)  # the version of the PTX language


def read_fatbins(file: IO[bytes], start: int, size: int) -> list[DeviceCode]:
    """List the device code of each container in a section. nvcc makes one for each source file."""
    found = []
    position = start
    end = start + size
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
    sms = set()
    ptx = set()
    first_cubin = range(0)
    ptx_isa = None
    while position + _ENTRY.size <= end:
        file.seek(position)
        kind, header_size, payload_size, minor, major, number, flags = _ENTRY.unpack(file.read(_ENTRY.size))
        payload = position + max(header_size, _ENTRY.size)
        position = payload + payload_size
        if kind == _CUBIN:
            sms.add(_sm_name(number, flags))
            if not first_cubin:
                first_cubin = range(payload, min(position, end))
        elif kind == _PTX:
            ptx.add(_sm_name(number, flags))
            ptx_isa = (major, minor)
    return DeviceCode(frozenset(sms), frozenset(ptx), first_cubin, ptx_isa)


def _sm_name(number: int, flags: int) -> str:
    """Return a name such as 7.5 or 9.0a for an entry's SM number and flags."""
    name = f"{number // 10}.{number % 10}"
    for flag, suffix in _SUFFIXES.items():
        if flags & flag:
            return name + suffix
    return name


def toolkit_of(file: IO[bytes], code: DeviceCode) -> str | None:
    """Return the CUDA release that compiled the code, as its first cubin or else its PTX tells."""
    file.seek(code.cubin.start)
    cubin = file.read(min(len(code.cubin), _CUBIN_BYTES_TO_READ))
    return _toolkit_of_cubin(_decompressed(cubin)) or _toolkit_of_ptx(code.ptx_isa)


def _decompressed(cubin: bytes) -> bytes:
    """Return the start of a cubin uncompressed. nvcc compresses with LZ4, and from CUDA 13 with zstd."""
    if cubin.startswith(_ELF_MAGIC):
        return cubin
    if not cubin.startswith(_ZSTD_MAGIC):
        return _lz4_start(cubin)
    import zstandard

    try:
        return zstandard.ZstdDecompressor().stream_reader(cubin).read(_CUBIN_BYTES_TO_READ)
    except zstandard.ZstdError:
        return b""


def _toolkit_of_cubin(cubin: bytes) -> str | None:
    if not cubin.startswith(_ELF_MAGIC):
        return None
    # Until the format changed, in CUDA 13, the header's version field held the release: 124 for 12.4.
    number = int.from_bytes(cubin[20:24], "little")
    if 50 <= number < 130:
        return f"{number // 10}.{number % 10}"
    note = _RELEASE.search(cubin)
    return note[1].decode() if note else None


def _toolkit_of_ptx(isa: tuple[int, int] | None) -> str | None:
    if isa is None:
        return None
    if isa in _PTX_RELEASES:
        return _PTX_RELEASES[isa]
    major, minor = isa
    if major < 6:
        return None
    if major == 6:
        return f"9.{minor}"
    return f"{major + 4}.{minor}"


def _lz4_start(block: bytes) -> bytes:
    """Decompress the start of an LZ4 block, as far as it makes sense.

    A block is a series of sequences. Each has a token with two lengths, some literal bytes, and the distance back to
    earlier output that is to be repeated.
    """
    out = bytearray()
    position = 0
    while position < len(block) and len(out) < _CUBIN_BYTES_TO_READ:
        token = block[position]
        literal_length, position = _lz4_length(block, position + 1, token >> 4)
        out += block[position : position + literal_length]
        position += literal_length
        distance = int.from_bytes(block[position : position + 2], "little")
        match_length, position = _lz4_length(block, position + 2, token & 15)
        if not 0 < distance <= len(out):
            break
        size = min(match_length + 4, _CUBIN_BYTES_TO_READ)  # the shortest match has 4 bytes
        pattern = out[len(out) - distance :][:size]
        out += (pattern * (size // distance + 1))[:size]  # a match that is longer than its distance repeats itself
    return bytes(out)


def _lz4_length(block: bytes, position: int, length: int) -> tuple[int, int]:
    """Return a whole length and the position after it. If a token's half is 15, the length goes on in more bytes."""
    goes_on = length == 15
    while goes_on and position < len(block):
        length += block[position]
        goes_on = block[position] == 255
        position += 1
    return length, position
