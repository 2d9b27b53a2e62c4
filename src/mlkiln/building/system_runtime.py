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

LIBSTDCXX = "libstdc++.so.6"
LIBGCC = "libgcc_s.so.1"
OLDEST_LIBGCC = "4.8.0"  # CentOS 7's
_OLDEST_CXXABI = "1.3.7"  # likewise

_NOT_THE_DEFAULT = 0x8000  # in a symbol's version: ld binds no new reference to it
_SYMBOL = struct.Struct("<IBBHQQ")  # name, binding and type, visibility, section, value, size
_SECTION = struct.Struct("<4xI16xQQI20x")  # type, offset, size, link
_SHT_SYMTAB = 2
_STB_LOCAL = 0
_STB_GLOBAL = 1
_STB_WEAK = 2
_STB_GNU_UNIQUE = 10
_STV_HIDDEN = 2


def private_runtimes(site: Path) -> list[Path]:
    """List the copies of libstdc++ that installed frameworks carry."""
    return [runtime for runtime in sorted(site.glob("*.libs/libstdc++-*")) if framework_of(runtime.parent.stem)]


def system_has(version: str, glibcxx: str) -> bool:
    """Tell whether a system whose libstdc++ goes up to `glibcxx` has a symbol version, such as CXXABI_1.3.9."""
    if version == "CXXABI_FLOAT128":
        return numbers(glibcxx) >= (3, 4, 21)
    match = re.fullmatch(r"(GLIBCXX|CXXABI|GCC)_([\d.]+)", version)
    if match is None:
        return True
    family, number = match.groups()
    newest = {"GLIBCXX": glibcxx, "CXXABI": _newest_cxxabi(glibcxx), "GCC": OLDEST_LIBGCC}
    return numbers(number) <= numbers(newest[family])


def _newest_cxxabi(glibcxx: str) -> str:
    """Return the newest CXXABI version of a libstdc++ that goes up to `glibcxx`."""
    present = [_OLDEST_CXXABI]
    for cxxabi, first_glibcxx in load_wheel_data().glibcxx_beside_cxxabi.items():
        if numbers(first_glibcxx) <= numbers(glibcxx):
            present.append(cxxabi)
    return max(present, key=numbers)


def system_runtime(gcc: Path, glibcxx: str, home: Home) -> Path:
    """Return a folder for -L, to come before the compiler's own. It is made on first use."""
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
    # These are linker scripts, which ld reads for -lstdc++ and -lgcc_s.
    write_text(folder / "libstdc++.so", f"GROUP(old-{LIBSTDCXX} {archive.name})\n")
    write_text(folder / "libgcc_s.so", f"GROUP(old-{LIBGCC} -lgcc)\n")


def _offer_only(library: Path, is_old: Callable[[str], bool]) -> set[bytes]:
    """Make the newest old version of each symbol its default, and hide the rest. Return the names that have one."""
    with library.open("r+b") as file, mmap.mmap(file.fileno(), 0) as image:
        sections: dict[str, Any] = {section["sh_type"]: section for section in ELFFile(file).iter_sections()}
        old_versions = set()
        for definition, names in sections["SHT_GNU_verdef"].iter_versions():
            if is_old(next(iter(names)).name):
                old_versions.add(definition["vd_ndx"])
        symbols = sections["SHT_DYNSYM"]
        versions_at = sections["SHT_GNU_versym"]["sh_offset"]  # two bytes for each symbol
        newest_old: dict[bytes, tuple[int, int]] = {}  # by name: the version's index, and where that is stored
        for index, (name_offset, _, _, section, _, _) in enumerate(_SYMBOL.iter_unpack(symbols.data())):
            place = versions_at + 2 * index
            version = struct.unpack_from("<H", image, place)[0] & ~_NOT_THE_DEFAULT
            if not section or version <= 1:  # it is undefined, or has no version
                continue
            struct.pack_into("<H", image, place, version | _NOT_THE_DEFAULT)
            if version in old_versions:
                name = _string(image, symbols.stringtable["sh_offset"] + name_offset)
                newest_old[name] = max(newest_old.get(name, (0, 0)), (version, place))
        for version, place in newest_old.values():
            struct.pack_into("<H", image, place, version)
        return set(newest_old)


def _objects(archive: mmap.mmap) -> Iterator[int]:
    """Yield the offset of each object file in a static library.

    By ar(5), a member has a header of 60 bytes, with its size in bytes 48 to 57, and is padded to an even size.
    """
    position = len(b"!<arch>\n")
    while position < len(archive):
        size = int(archive[position + 48 : position + 58])
        position += 60
        if archive[position : position + 4] == b"\x7fELF":
            yield position
        position += size + size % 2


def _leave_undefined(image: mmap.mmap, start: int, names: set[bytes]) -> None:
    """Make these symbols undefined in the object at `start`.

    Its other symbols become hidden, so that no library offers them to the rest of the process.
    """
    headers_at, count = struct.unpack_from("<Q12xH", image, start + 40)  # e_shoff and e_shnum
    sections = [_SECTION.unpack_from(image, start + headers_at + index * _SECTION.size) for index in range(count)]
    for section_type, offset, size, link in sections:
        if section_type != _SHT_SYMTAB:
            continue
        _, strings_at, _, _ = sections[link]
        for place in range(start + offset, start + offset + size, _SYMBOL.size):
            name, info, _, section, value, length = _SYMBOL.unpack_from(image, place)
            binding = info >> 4
            symbol_type = info & 0xF
            if binding == _STB_LOCAL:
                continue
            if _string(image, start + strings_at + name) in names:
                _SYMBOL.pack_into(image, place, name, (_STB_GLOBAL << 4) | symbol_type, 0, 0, 0, 0)
            elif section:
                if binding == _STB_GNU_UNIQUE:
                    info = (_STB_WEAK << 4) | symbol_type
                _SYMBOL.pack_into(image, place, name, info, _STV_HIDDEN, section, value, length)


def _string(image: mmap.mmap, start: int) -> bytes:
    return image[start : image.find(b"\0", start)]
