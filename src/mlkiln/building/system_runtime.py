"""Links code from a new GCC against an old system's C++ runtime, which it must share with an official PyTorch.

A process must have one libstdc++: a second, static one has its own empty string and locale, and aborts at load. So
the linker gets two files in its place. One is the compiler's shared library, with all that the old release lacks
hidden. The other is the compiler's static library, in which all that the old release has is left undefined. What the
system has thus comes from the system, and only the rest is copied in, as Red Hat's toolsets do.
"""

import mmap
import re
import struct
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from elftools.elf.elffile import ELFFile

from mlkiln.base import process
from mlkiln.base.errors import StepFailed
from mlkiln.base.files import copy_file, write_text
from mlkiln.base.paths import Home
from mlkiln.base.versions import numbers
from mlkiln.catalog.wheels import load_wheel_data
from mlkiln.fetch.toolchain.prefixes import ensure_prefix, prefix_path
from mlkiln.fetch.toolchain.roles import TRIPLET
from mlkiln.frameworks.library import framework_of

LIBSTDCXX, LIBGCC = "libstdc++.so.6", "libgcc_s.so.1"
OLDEST_LIBGCC = "4.8.0"  # CentOS 7's
_OLDEST_CXXABI = "1.3.7"  # likewise

_NOT_THE_DEFAULT = 0x8000  # in a symbol's version: ld binds no new reference to it
_SYMBOL = struct.Struct("<IBBHQQ")  # name, binding and type, visibility, section, value, size
_SECTION = struct.Struct("<4xI16xQQI20x")  # type, offset, size, link
_SYMBOL_TABLE, _GLOBAL, _UNIQUE, _HIDDEN = 2, 1, 10, 2


def private_runtimes(site: Path) -> list[Path]:
    """List the copies of libstdc++ that installed frameworks carry."""
    return [runtime for runtime in sorted(site.glob("*.libs/libstdc++-*")) if framework_of(runtime.parent.stem)]


def system_has(version: str, glibcxx: str) -> bool:
    """Whether a system whose libstdc++ goes up to `glibcxx` has a symbol version, such as CXXABI_1.3.9."""
    match = re.fullmatch(r"(GLIBCXX|CXXABI|GCC)_([\d.]+)", version)
    if match is None:
        return version != "CXXABI_FLOAT128" or numbers(glibcxx) >= (3, 4, 21)
    later = load_wheel_data().glibcxx_beside_cxxabi
    cxxabi = max((_OLDEST_CXXABI, *(abi for abi in later if numbers(later[abi]) <= numbers(glibcxx))), key=numbers)
    return numbers(match[2]) <= numbers({"GLIBCXX": glibcxx, "CXXABI": cxxabi, "GCC": OLDEST_LIBGCC}[match[1]])


def system_runtime(gcc: Path, glibcxx: str, home: Home) -> Path:
    """A folder for -L, to come before the compiler's own."""
    return ensure_prefix(home, prefix_path(home, "runtime", [gcc.name, glibcxx]), partial(_make, gcc, glibcxx))


def _make(gcc: Path, glibcxx: str, folder: Path) -> None:
    def run(program: str, *args: str | Path) -> str:
        answer = process.capture([gcc / f"bin/{TRIPLET}-{program}", *args], env={})
        if answer.status:
            raise StepFailed(f"Cannot prepare {folder}: {answer.output}", "Check the free space and quota there.")
        return answer.output

    offered: set[bytes] = set()
    for name in (LIBSTDCXX, LIBGCC):
        copy_file(gcc / "lib" / name, folder / f"old-{name}")
        offered |= _offer_only(folder / f"old-{name}", lambda version: system_has(version, glibcxx))
    archive = folder / "libstdc++-rest.a"
    copy_file(Path(run("g++", "-print-file-name=libstdc++.a")), archive)
    with archive.open("r+b") as file, mmap.mmap(file.fileno(), 0) as image:
        for start in _objects(image):
            _leave_undefined(image, start, offered)
    run("ranlib", "-D", archive)
    write_text(folder / "libstdc++.so", f"GROUP(old-{LIBSTDCXX} {archive.name})\n")
    write_text(folder / "libgcc_s.so", f"GROUP(old-{LIBGCC} -lgcc)\n")


def _offer_only(library: Path, is_old: Callable[[str], bool]) -> set[bytes]:
    """Makes the newest old version of each symbol its default. Returns the names that have one."""
    with library.open("r+b") as file, mmap.mmap(file.fileno(), 0) as image:
        sections: dict[str, Any] = {each["sh_type"]: each for each in ELFFile(file).iter_sections()}
        definitions = sections["SHT_GNU_verdef"].iter_versions()
        old = {entry["vd_ndx"] for entry, names in definitions if is_old(next(iter(names)).name)}
        table, versions = sections["SHT_DYNSYM"], sections["SHT_GNU_versym"]["sh_offset"]
        best: dict[bytes, tuple[int, int]] = {}
        for index, (name, _, _, section, _, _) in enumerate(_SYMBOL.iter_unpack(table.data())):
            place = versions + 2 * index
            version = struct.unpack_from("<H", image, place)[0] & ~_NOT_THE_DEFAULT
            if section and version > 1:
                struct.pack_into("<H", image, place, version | _NOT_THE_DEFAULT)
                text = _string(image, table.stringtable["sh_offset"] + name)
                best |= {text: max(best.get(text, (0, 0)), (version, place))} if version in old else {}
        for version, place in best.values():
            struct.pack_into("<H", image, place, version)
        return set(best)


def _objects(archive: mmap.mmap) -> Iterator[int]:
    """Where each starts. ar(5): a member has a header of 60 bytes, and is padded to an even size."""
    position = len(b"!<arch>\n")
    while position < len(archive):
        size, position = int(archive[position + 48 : position + 58]), position + 60
        if archive[position : position + 4] == b"\x7fELF":
            yield position
        position += size + size % 2


def _leave_undefined(image: mmap.mmap, start: int, names: set[bytes]) -> None:
    """The object's other symbols become hidden, so that no library offers them to the rest of the process."""
    table, count = struct.unpack_from("<Q12xH", image, start + 40)
    sections = [_SECTION.unpack_from(image, start + table + index * _SECTION.size) for index in range(count)]
    for _, offset, size, strings in (each for each in sections if each[0] == _SYMBOL_TABLE):
        for place in range(start + offset, start + offset + size, _SYMBOL.size):
            name, info, _, section, value, length = _SYMBOL.unpack_from(image, place)
            binding, kind = info >> 4, info & 0xF
            if binding and _string(image, start + sections[strings][1] + name) in names:
                _SYMBOL.pack_into(image, place, name, _GLOBAL << 4 | kind, 0, 0, 0, 0)
            elif binding and section:
                info = 2 << 4 | kind if binding == _UNIQUE else info  # weak
                _SYMBOL.pack_into(image, place, name, info, _HIDDEN, section, value, length)


def _string(image: mmap.mmap, start: int) -> bytes:
    return image[start : image.find(b"\0", start)]
