"""This machine's C and C++ libraries, and its /proc and /sys. A reader takes the root, so a test can give a sample."""

import os
import platform
import re
from pathlib import Path

from mlkiln.base.versions import major_minor, numbers

ROOT = Path("/")

PRIVATE_GLIBC = "2.28"  # what an environment can carry, where the system's is too old


def glibc_version() -> str | None:
    try:
        name_and_version = os.confstr("CS_GNU_LIBC_VERSION") or ""  # glibc 2.17
        return major_minor(name_and_version.split()[1])
    except (ValueError, OSError, IndexError):
        return None


def system_glibcxx(root: Path = ROOT) -> tuple[str, Path] | None:
    """Return the newest GLIBCXX version of the system's libstdc++, and its file.

    One from a module or conda does not count.
    """
    multiarch = f"{platform.machine()}-linux-gnu"
    for folder in (f"usr/lib/{multiarch}", f"lib/{multiarch}", "usr/lib64", "lib64", "usr/lib"):
        path = root / folder / "libstdc++.so.6"
        try:
            content = path.read_bytes()
        except OSError:
            continue
        versions = [found.decode() for found in re.findall(rb"GLIBCXX_(3\.4(?:\.[0-9]+)?)\0", content)]
        if versions:
            return max(versions, key=numbers), path
    return None


def read_file(path: Path) -> str:
    """Return a file's text, or nothing if it cannot be read. The files of /proc and /sys differ between kernels."""
    try:
        return path.read_text(errors="replace")
    except OSError:
        return ""


def read_line(path: Path) -> str:
    return read_file(path).partition("\n")[0].strip()
