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

_STB_GLOBAL = 1
_STB_GNU_UNIQUE = 10
_SYMBOL_SIZE = 24  # of an Elf64_Sym
_SYMBOL_INFO = 4  # the offset of its st_info: the binding in the high four bits, and the type in the low four


def use_private_runtime(path: Path, *, is_the_runtime: bool) -> None:
    """Rewrite in place the symbol versions that libstdc++ itself defines, or that another binary needs of it."""
    with path.open("r+b") as file, mmap.mmap(file.fileno(), 0) as image:
        elf = ELFFile(file)
        sections: dict[str, Any] = {section["sh_type"]: section for section in elf.iter_sections()}
        table = sections.get("SHT_GNU_verdef" if is_the_runtime else "SHT_GNU_verneed")
        if table is None:
            return
        strings = elf.get_section(table["sh_link"])["sh_offset"]
        read_entries = _definitions if is_the_runtime else _needs
        for hash_at, name_offset in read_entries(image, table["sh_offset"]):
            _rename(image, strings + name_offset, hash_at)
        if is_the_runtime:
            symbols = sections["SHT_DYNSYM"]
            _make_unique_symbols_global(image, symbols["sh_offset"], symbols["sh_size"])


def _make_unique_symbols_global(image: mmap.mmap, start: int, size: int) -> None:
    for info_at in range(start + _SYMBOL_INFO, start + size, _SYMBOL_SIZE):
        if image[info_at] >> 4 == _STB_GNU_UNIQUE:
            symbol_type = image[info_at] & 0xF
            image[info_at] = (_STB_GLOBAL << 4) | symbol_type


def _chain(image: mmap.mmap, position: int, next_at: int) -> Iterator[int]:
    """Yield the position of each entry of a linked list. The word at `next_at` in an entry is the step to the next."""
    while True:
        yield position
        step = _word(image, position + next_at)
        if not step:
            return
        position += step


def _definitions(image: mmap.mmap, start: int) -> Iterator[tuple[int, int]]:
    """Yield for each Elf64_Verdef where its hash is, and its name's offset among the strings."""
    for entry in _chain(image, start, next_at=16):  # vd_next
        first_name = entry + _word(image, entry + 12)  # vd_aux
        yield entry + 8, _word(image, first_name)  # vd_hash, vda_name


def _needs(image: mmap.mmap, start: int) -> Iterator[tuple[int, int]]:
    """Yield for each Elf64_Vernaux where its hash is, and its name's offset among the strings."""
    for library in _chain(image, start, next_at=12):  # vn_next
        first_version = library + _word(image, library + 8)  # vn_aux
        for entry in _chain(image, first_version, next_at=12):  # vna_next
            yield entry, _word(image, entry + 8)  # vna_hash, vna_name


def _word(image: mmap.mmap, position: int) -> int:
    return int(struct.unpack_from("<I", image, position)[0])


def _rename(image: mmap.mmap, name_at: int, hash_at: int) -> None:
    name = image[name_at : image.find(b"\0", name_at)]
    for public, private in PRIVATE_NAMES.items():
        if name.startswith(public):
            image[name_at : name_at + len(private)] = private
            struct.pack_into("<I", image, hash_at, _elf_hash(private + name[len(public) :]))


def _elf_hash(name: bytes) -> int:
    """Return the System V ABI's hash of a name, which the loader compares before the name itself."""
    value = 0
    for byte in name:
        value = (value << 4) + byte
        value = (value ^ (value & 0xF0000000) >> 24) & 0x0FFFFFFF
    return value
