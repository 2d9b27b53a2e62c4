"""Gives an installation's Python a glibc of its own. No variable is set, so other programs keep the system's."""

import shutil
from pathlib import Path

from mlkiln.base import process
from mlkiln.base.errors import StepFailed
from mlkiln.base.files import copy_file, link, write_text
from mlkiln.binary.elf import read_binary
from mlkiln.fetch.toolchain.environments import site_packages
from mlkiln.fetch.toolchain.roles import TRIPLET
from mlkiln.workflows.environments import glibc_hook

# A library with a RUNPATH does not inherit the program's RPATH, and would get the system's copies of these.
_ALWAYS_LOADED = (
    *("libm.so.6", "libdl.so.2", "libpthread.so.0", "libutil.so.1", "librt.so.1", "libresolv.so.2", "libanl.so.1"),
    *("libmvec.so.1", "libgcc_s.so.1", "libstdc++.so.6"),
)


def give_private_glibc(version: Path, python: str, sysroot_prefix: Path, patchelf: Path) -> None:
    sysroot, glibc = sysroot_prefix / TRIPLET / "sysroot", version / "glibc"
    for library in (sysroot / "lib64").glob("*.so.[0-9]*"):
        if library.is_file():
            copy_file(library, glibc / library.name)
    for name in ("libstdc++.so.6", "libgcc_s.so.1"):
        link(glibc / name, f"../python/lib/{name}")
    shutil.copytree(sysroot / "usr/lib/locale/C.utf8", glibc / "locale/C.utf8")
    write_text(glibc / "wrapped", "")
    program = (version / "python/bin/python").resolve()
    needed = read_binary(program).needed
    edits = (
        [word for name in _ALWAYS_LOADED if name not in needed for word in ("--add-needed", name)],
        ["--force-rpath", "--set-rpath", "$ORIGIN/../../glibc:$ORIGIN/../lib"],
        ["--set-interpreter", str(glibc / glibc_hook.LOADER)],
    )
    for edit in edits:
        if (answer := process.capture([patchelf, *edit, program], env={})).status:
            raise StepFailed(
                f"Cannot give {version} its glibc: {answer.output}", "Check the free space and quota there."
            )
    site = site_packages(version / "env", python)
    write_text(site / "_mlkiln_glibc.py", Path(glibc_hook.__file__).read_text())
    write_text(site / "_mlkiln_glibc.pth", "import _mlkiln_glibc; _mlkiln_glibc.start()\n")
