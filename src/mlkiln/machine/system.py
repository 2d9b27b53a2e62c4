"""This machine's C and C++ libraries, and its /proc and /sys. A reader takes the root, so a test can give a sample."""

import os
import platform
import re
from contextlib import suppress
from pathlib import Path

from mlkiln.base.versions import major_minor, numbers

ROOT = Path("/")

PRIVATE_GLIBC = "2.28"  # what an environment can carry, where the system's is too old


def glibc_version() -> str | None:
    try:
        return major_minor((os.confstr("CS_GNU_LIBC_VERSION") or "").split()[1])
    except (ValueError, OSError, IndexError):
        return None


def system_glibcxx(root: Path = ROOT) -> tuple[str, Path] | None:
    """The newest GLIBCXX version of the system's libstdc++, and its file. One from a module or conda does not count."""
    multiarch = f"{platform.machine()}-linux-gnu"
    for folder in (f"usr/lib/{multiarch}", f"lib/{multiarch}", "usr/lib64", "lib64", "usr/lib"):
        path = root / folder / "libstdc++.so.6"
        with suppress(OSError):
            if versions := re.findall(rb"GLIBCXX_(3\.4(?:\.[0-9]+)?)\0", path.read_bytes()):
                return max(map(bytes.decode, versions), key=numbers), path
    return None


def read_file(path: Path) -> str:
    """Empty where it cannot be read: which files of /proc and /sys exist differs from kernel to kernel."""
    try:
        return path.read_text(errors="replace")
    except OSError:
        return ""


def read_line(path: Path) -> str:
    return read_file(path).partition("\n")[0].strip()
