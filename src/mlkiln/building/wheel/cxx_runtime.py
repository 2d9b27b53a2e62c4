"""Makes a bundled libstdc++ private, so that it can share a process with the system's.

A new file name is not enough. The loader binds a symbol to the first library that offers its name and
version, and shares `unique` symbols across the whole process. On CentOS 7, importing NumPy first would
then mix the system's 2015 runtime with ours. So the version names are changed, in the library and in
everything that links it, and its unique symbols become ordinary ones.
"""

import mmap
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from elftools.elf.elffile import ELFFile

PRIVATE_NAMES = {b"GLIBCXX_": b"KILNCXX_", b"CXXABI_": b"KILABI_"}  # the same lengths, to be written in place

_UNIQUE, _GLOBAL = 10, 1
_SYMBOL_SIZE, _SYMBOL_INFO = 24, 4


def use_private_runtime(path: Path, *, is_the_runtime: bool) -> None:
    with path.open("r+b") as file, mmap.mmap(file.fileno(), 0) as image:
        elf = ELFFile(file)
        sections: dict[str, Any] = {section["sh_type"]: section for section in elf.iter_sections()}
        table = sections.get("SHT_GNU_verdef" if is_the_runtime else "SHT_GNU_verneed")
        if table is None:
            return
        strings = elf.get_section(table["sh_link"])["sh_offset"]
        entries = _definitions if is_the_runtime else _needs
        for hash_at, name_offset in entries(image, table["sh_offset"]):
            _rename(image, strings + name_offset, hash_at)
        if is_the_runtime:
            symbols = sections["SHT_DYNSYM"]
            for info in range(
                symbols["sh_offset"] + _SYMBOL_INFO, symbols["sh_offset"] + symbols["sh_size"], _SYMBOL_SIZE
            ):
                if image[info] >> 4 == _UNIQUE:
                    image[info] = _GLOBAL << 4 | image[info] & 0xF


def _chain(image: mmap.mmap, position: int, next_at: int) -> Iterator[int]:
    while True:
        yield position
        if not (step := _word(image, position + next_at)):
            return
        position += step


def _definitions(image: mmap.mmap, start: int) -> Iterator[tuple[int, int]]:
    """For each Elf64_Verdef: where its hash is, and its name's offset among the strings."""
    for entry in _chain(image, start, next_at=16):
        yield entry + 8, _word(image, entry + _word(image, entry + 12))


def _needs(image: mmap.mmap, start: int) -> Iterator[tuple[int, int]]:
    """The same for each Elf64_Vernaux."""
    for library in _chain(image, start, next_at=12):
        for entry in _chain(image, library + _word(image, library + 8), next_at=12):
            yield entry, _word(image, entry + 8)


def _word(image: mmap.mmap, position: int) -> int:
    return int(struct.unpack_from("<I", image, position)[0])


def _rename(image: mmap.mmap, name_at: int, hash_at: int) -> None:
    name = image[name_at : image.find(b"\0", name_at)]
    for public, private in PRIVATE_NAMES.items():
        if name.startswith(public):
            image[name_at : name_at + len(private)] = private
            struct.pack_into("<I", image, hash_at, _elf_hash(private + name[len(public) :]))


def _elf_hash(name: bytes) -> int:
    value = 0
    for byte in name:
        value = (value << 4) + byte
        value = (value ^ (value & 0xF0000000) >> 24) & 0x0FFFFFFF
    return value
