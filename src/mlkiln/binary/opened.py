"""Finds the libraries that one of NVIDIA's opens by name at run time. No ELF header lists them, but its text does."""

import mmap
import re
from pathlib import Path

from mlkiln.binary.elf import Binary, is_of_driver, is_of_nvidia

# Some add a version at run time, as in `libnvrtc.so.%d`.
_NAME = re.compile(rb"lib[A-Za-z_-]{2,40}\.so(?:\.[0-9]{1,4}){0,3}")


def opened_by_name(path: Path, binary: Binary) -> list[str]:
    """List NVIDIA's libraries whose names appear among a library's strings.

    They differ from one release to the next: NVRTC 10 opens `libnvrtc-builtins.so`, and 11.8 `...so.11.8`.
    """
    strings = binary.sections.get(".rodata", range(0))
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as image:
        names = {name.decode() for name in _NAME.findall(image, strings.start, strings.stop)}
    opened = []
    for name in sorted(names):
        is_itself = stem(name) == stem(path.name)
        if (is_of_nvidia(name) or is_of_driver(name)) and not is_itself:
            opened.append(name)
    return opened


def stem(library: str) -> str:
    """Return a library's name without `.so` and its version."""
    return library.partition(".so")[0]
