"""Reads a library's dynamic symbols.

pyelftools takes minutes over those of PyTorch, so the tables are read directly.
"""

import struct
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from elftools.elf.elffile import ELFFile
from elftools.elf.gnuversions import GNUVerDefSection

from mlkiln.base.versions import numbers
from mlkiln.binary.elf import Binary, is_of_glibc, newest_version, read_binary

_SYMBOL = struct.Struct("<IBxH16x")  # name, binding and type, section
_WEAK = 2  # the binding of a symbol that may stay unresolved
_UNDEFINED = 0  # the section of a symbol that another library must define
_UNVERSIONED = 1  # the highest version index that names no version
_VERSION_INDEX_BITS = 0x7FFF  # the top bit only marks a version as hidden
_LOADER = Path("/lib64/ld-linux-x86-64.so.2")


def unversioned_needs(path: Path, binary: Binary) -> set[str]:
    """Return the symbols that the linker found in no library that has versions, such as glibc."""
    needs = set()
    for name, binding, section, version in _symbols(path, binary):
        if name and section == _UNDEFINED and binding != _WEAK and version <= _UNVERSIONED:
            needs.add(name)
    return needs


def definitions(path: Path, binary: Binary) -> set[str]:
    """Return the symbols that a library defines."""
    return {name for name, _, section, _ in _symbols(path, binary) if section != _UNDEFINED}


def glibc_symbols() -> dict[str, str]:
    """Return the symbols of this machine's glibc, each with the release that brought it."""
    since: dict[str, str] = {}
    for path in _LOADER.resolve().parent.glob("lib*.so.?"):
        if not is_of_glibc(path.name):
            continue
        releases = _glibc_releases(path)
        for name, _, section, version in _symbols(path, read_binary(path)):
            release = releases.get(version)
            if section != _UNDEFINED and release:
                since[name] = min(release, since.get(name, release), key=numbers)
    return since


def _glibc_releases(path: Path) -> dict[int, str | None]:
    """Map each version index of one of glibc's libraries to its release. GLIBC_PRIVATE, for one, has none."""
    releases = {}
    with path.open("rb") as file:
        for section in ELFFile(file).iter_sections():
            if not isinstance(section, GNUVerDefSection):
                continue
            for definition, names in section.iter_versions():
                own_name = next(iter(names)).name  # the rest are the versions that it builds on
                releases[definition["vd_ndx"]] = newest_version([own_name], "GLIBC")
    return releases


def _symbols(path: Path, binary: Binary) -> Iterator[tuple[str, int, int, int]]:
    """Yield each dynamic symbol's name, binding, section and version index."""
    with path.open("rb") as file:
        table = _read_section(file, binary, ".dynsym")
        strings = _read_section(file, binary, ".dynstr")
        versions = _read_section(file, binary, ".gnu.version")
    for index, (name_start, binding_and_type, section) in enumerate(_SYMBOL.iter_unpack(table)):
        name = strings[name_start : strings.find(b"\0", name_start)].decode(errors="replace")
        version = int.from_bytes(versions[2 * index : 2 * index + 2], "little") & _VERSION_INDEX_BITS
        yield name, binding_and_type >> 4, section, version


def _read_section(file: IO[bytes], binary: Binary, name: str) -> bytes:
    extent = binary.sections.get(name, range(0))
    file.seek(extent.start)
    return file.read(len(extent))
