"""Reads which libraries a wheel's Python code opens by name."""

import os
import re
import zipfile
from pathlib import Path

from mlkiln.inspection.subject import LARGEST_RECORD, is_library_name
from mlkiln.inspection.wheel import DAMAGE

# The calls of ctypes and cffi, where the name is written out.
_OPENS = re.compile(rb"""(?:find_library|dlopen|CDLL|LoadLibrary)\(\s*["']([\w.+-]+)["']""")
_NEVER_IMPORTED = {"test", "tests", "examples"}


def opened_libraries(wheel: Path) -> list[str]:
    """List the names as the code has them, such as `sndfile` or `libGL.so.1`, but for those that the wheel holds."""
    names: set[str] = set()
    try:
        with zipfile.ZipFile(wheel) as archive:
            files = archive.namelist()
            for file in files:
                if file.endswith(".py") and _NEVER_IMPORTED.isdisjoint(file.split("/")):
                    with archive.open(file) as code:
                        names.update(name.decode() for name in _OPENS.findall(code.read(LARGEST_RECORD)))
    except DAMAGE:  # the installer reports that
        return []
    held = {_stem(file) for file in files if is_library_name(file) and ".so" in file}
    return sorted(name for name in names if _stem(name) not in held)


def _stem(name: str) -> str:
    """Return `sndfile` for libsndfile.so.1, and for the names that wheels give it, such as libsndfile_x86_64.so."""
    return re.split(r"[-_.]", os.path.basename(name).removeprefix("lib"))[0]
