"""Reads what a shared library or program needs, offers and holds."""

import os
import re
import struct
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO

from elftools.common.exceptions import ELFError
from elftools.elf.constants import P_FLAGS
from elftools.elf.dynamic import DynamicSection
from elftools.elf.elffile import ELFFile
from elftools.elf.gnuversions import GNUVerDefSection, GNUVerNeedSection

from mlkiln.base.errors import BadInput
from mlkiln.base.versions import numbers
from mlkiln.binary.fatbin import DeviceCode, read_fatbins

# The dynamic loader of each platform, and the libraries that come with glibc.
_GLIBC = re.compile(
    r"(ld-linux-(x86-64|aarch64)|ld64|lib(c|m|mvec|dl|rt|pthread|util|resolv|anl))\.so\.\d|libnsl\.so\.1"
)
_DRIVER = re.compile(r"lib(cuda|nvidia-ml|nvcuvid)\.so(\.1)?")
_NVIDIA = re.compile(
    r"lib(cu(dart|blas|dnn|fft|file|pti|rand|solver|sparse|dss|tensor)|nccl|npp|nv(rtc|ToolsExt|JitLink|jpeg|shmem|perf))"
)
# Version names that stand for a feature, and the release that brought it.
_NAMED_VERSIONS = {"GLIBC_ABI_DT_RELR": "GLIBC_2.36"}
_PLATFORMS = {b"\x3e\0": "x86_64", b"\xb7\0": "aarch64", b"\x15\0": "ppc64le"}  # by the header's e_machine
_LINKED_TYPES = (b"\x02\0", b"\x03\0")  # the header's e_type for a program and for a shared library
HEADER_SIZE = 20  # enough to tell the type and the platform


@dataclass
class Binary:
    platform: str = "x86_64"
    soname: str = ""
    needed: list[str] = field(default_factory=list)
    rpath: list[str] = field(default_factory=list)
    has_runpath: bool = False  # then `rpath` is that, and the program's own RPATH does not serve it
    needs_versions: dict[str, set[str]] = field(default_factory=dict)  # library: GLIBC_2.17, ...
    defines_versions: set[str] = field(default_factory=set)
    device_code: list[DeviceCode] = field(default_factory=list)
    sections: dict[str, range] = field(default_factory=dict)  # where each is in the file
    asks_for_executable_stack: bool = False  # of the program that loads it

    def newest_need(self, family: str) -> str | None:
        """Return the newest symbol version of a family, such as GLIBC, that it needs of any library."""
        names: list[str] = []
        for versions in self.needs_versions.values():
            names += versions
        return newest_version(names, family)


def is_of_glibc(library: str) -> bool:
    return bool(_GLIBC.fullmatch(library))


def is_of_driver(library: str) -> bool:
    return bool(_DRIVER.fullmatch(library))


def is_of_nvidia(library: str) -> bool:
    """Tell whether a library belongs to the toolkit, cuDNN or NCCL, also under a name that auditwheel gave it."""
    return bool(_NVIDIA.match(os.path.basename(library)))


def newest_version(names: Iterable[str], family: str) -> str | None:
    """Return the newest of a family's symbol versions: 2.17 for GLIBC among GLIBC_2.14 and GLIBC_2.17."""
    versions = []
    for name in names:
        match = re.fullmatch(rf"{family}_(\d+(?:\.\d+)*)", _NAMED_VERSIONS.get(name, name))
        if match:
            versions.append(match[1])
    return max(versions, key=numbers, default=None)


def is_elf(path: Path) -> bool:
    """Tell whether a file is an x86-64 library or program. Object files and cubins are not."""
    with path.open("rb") as file:
        return is_elf_header(file.read(HEADER_SIZE))


def is_elf_header(header: bytes) -> bool:
    return platform_of(header) == "x86_64"


def platform_of(header: bytes) -> str | None:
    """Return the platform of a 64-bit library or program, given its first bytes. Any other file has none."""
    is_64_bit_elf = header[:5] == b"\x7fELF\x02"
    if not is_64_bit_elf or header[16:18] not in _LINKED_TYPES:
        return None
    return _PLATFORMS.get(header[18:20])


def read_binary(path: Path) -> Binary:
    with path.open("rb") as file:
        return read_elf(file, str(path))


def read_elf(file: IO[bytes], name: str, *, with_kernels: bool = True) -> Binary:
    try:
        return _read_sections(file, with_kernels)
    # pyelftools reports nonsense in a file's tables in all of these ways.
    except (ELFError, struct.error, ValueError, OverflowError, LookupError, AssertionError, AttributeError) as error:
        raise BadInput(f"{name} is truncated or damaged: {error}.", "Download, copy or build it again.") from None


def _read_sections(file: IO[bytes], with_kernels: bool) -> Binary:
    file.seek(0)
    binary = Binary(platform_of(file.read(HEADER_SIZE)) or "unknown")
    size = file.seek(0, os.SEEK_END)
    elf = ELFFile(file)
    if elf["e_shoff"] == 0 and all(each["p_offset"] + each["p_filesz"] <= size for each in elf.iter_segments()):
        return binary  # it is whole, and packed as UPX does it, so nothing can be read of it
    if not 0 < elf["e_shoff"] <= size - elf["e_shnum"] * elf["e_shentsize"]:
        raise ValueError("its table of sections is missing")
    if elf["e_phoff"] + elf["e_phnum"] * elf["e_phentsize"] > size:
        raise ValueError("its table of segments ends after the file does")
    for section in elf.iter_sections():
        if section["sh_type"] == "SHT_NOBITS":  # it takes no room in the file
            continue
        extent = range(section["sh_offset"], section["sh_offset"] + section["sh_size"])
        binary.sections[section.name] = extent
        if extent.stop > size:
            raise ValueError(f"its section {section.name} ends after the file does")
        if isinstance(section, DynamicSection):
            _read_dynamic(section, binary)
        elif isinstance(section, GNUVerNeedSection):
            for library, versions in section.iter_versions():
                binary.needs_versions[library.name or ""] = {version.name for version in versions}
        elif isinstance(section, GNUVerDefSection):
            binary.defines_versions = _defined_versions(section)
        elif section.name == ".nv_fatbin" and with_kernels:
            binary.device_code = read_fatbins(file, extent.start, len(extent))
    binary.asks_for_executable_stack = _asks_for_executable_stack(elf)
    return binary


def _defined_versions(section: GNUVerDefSection) -> set[str]:
    defined = set()
    for _, versions in section.iter_versions():
        for version in versions:
            defined.add(version.name)
    return defined


def _asks_for_executable_stack(elf: ELFFile) -> bool:
    flags = {segment["p_type"]: segment["p_flags"] for segment in elf.iter_segments()}
    is_library = elf["e_type"] == "ET_DYN" and "PT_INTERP" not in flags
    # To glibc on x86-64, a library that says nothing about its stack asks for an executable one.
    return is_library and bool(flags.get("PT_GNU_STACK", P_FLAGS.PF_X) & P_FLAGS.PF_X)


def _read_dynamic(section: DynamicSection, binary: Binary) -> None:
    for tag in section.iter_tags():
        values = vars(tag)  # pyelftools gives a tag only the attribute of its own kind
        if "soname" in values:
            binary.soname = values["soname"]
        if "needed" in values:
            binary.needed.append(values["needed"])
        if "runpath" in values:
            binary.has_runpath = True
        folders = values.get("rpath") or values.get("runpath")
        if folders:
            binary.rpath += [folder for folder in folders.split(":") if folder]
