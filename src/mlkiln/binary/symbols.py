"""A library's dynamic symbols. pyelftools takes minutes over those of PyTorch, so the tables are read directly."""

import struct
from collections.abc import Iterator
from pathlib import Path

from elftools.elf.elffile import ELFFile
from elftools.elf.gnuversions import GNUVerDefSection

from mlkiln.base.versions import numbers
from mlkiln.binary.elf import Binary, is_of_glibc, newest_version, read_binary

_SYMBOL = struct.Struct("<IBxH16x")  # name, binding and type, section
_WEAK, _UNDEFINED, _UNVERSIONED = 2, 0, 1
_LOADER = Path("/lib64/ld-linux-x86-64.so.2")


def unversioned_needs(path: Path, binary: Binary) -> set[str]:
    """What the linker found in no library that has versions, such as glibc."""
    return {
        name
        for name, binding, section, version in _symbols(path, binary)
        if name and section == _UNDEFINED and binding != _WEAK and version <= _UNVERSIONED
    }


def definitions(path: Path, binary: Binary) -> set[str]:
    return {name for name, _, section, _ in _symbols(path, binary) if section != _UNDEFINED}


def glibc_symbols() -> dict[str, str]:
    """Those of this machine's glibc, each with the release that brought it."""
    since: dict[str, str] = {}
    for path in (path for path in _LOADER.resolve().parent.glob("lib*.so.?") if is_of_glibc(path.name)):
        with path.open("rb") as file:
            tables = [each for each in ELFFile(file).iter_sections() if isinstance(each, GNUVerDefSection)]
            names = {entry["vd_ndx"]: next(iter(its)).name for table in tables for entry, its in table.iter_versions()}
        releases = {index: newest_version([name], "GLIBC") for index, name in names.items()}
        for name, _, section, version in _symbols(path, read_binary(path)):
            if section != _UNDEFINED and (release := releases.get(version)):
                since[name] = min(release, since.get(name, release), key=numbers)
    return since


def _symbols(path: Path, binary: Binary) -> Iterator[tuple[str, int, int, int]]:
    """Each one's name, binding, section and the index of its version."""
    with path.open("rb") as file:

        def section(name: str) -> bytes:
            place = binary.sections.get(name, range(0))
            file.seek(place.start)
            return file.read(len(place))

        table, strings, versions = section(".dynsym"), section(".dynstr"), section(".gnu.version")
    for index, (start, info, place) in enumerate(_SYMBOL.iter_unpack(table)):
        version = int.from_bytes(versions[2 * index : 2 * index + 2], "little") & 0x7FFF
        yield strings[start : strings.find(b"\0", start)].decode(errors="replace"), info >> 4, place, version
