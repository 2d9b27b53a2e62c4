"""Gives an installation's Python a glibc of its own. No variable is set, so other programs keep the system's."""

import shutil
from pathlib import Path

from mlkiln.base.distributions import site_packages
from mlkiln.base.files import copy_file, link, write_text
from mlkiln.binary.elf import read_binary
from mlkiln.fetch.supplier import Supplier
from mlkiln.fetch.toolchain.roles import TRIPLET, install_conda
from mlkiln.install import glibc_hook
from mlkiln.install.native import patch_elf
from mlkiln.lock.environment import EnvironmentLock

# A library with a RUNPATH does not inherit the program's RPATH, and would get the system's copies of these.
_ALWAYS_LOADED = (
    "libm.so.6",
    "libdl.so.2",
    "libpthread.so.0",
    "libutil.so.1",
    "librt.so.1",
    "libresolv.so.2",
    "libanl.so.1",
    "libmvec.so.1",
    "libgcc_s.so.1",
    "libstdc++.so.6",
)


def install_private_glibc(root: Path, lock: EnvironmentLock, supplier: Supplier) -> None:
    glibc = root / "glibc"
    _copy_glibc(install_conda("glibc", lock.packages["glibc"], supplier) / TRIPLET / "sysroot", glibc)

    python = (root / "python/bin/python").resolve()
    needed = read_binary(python).needed
    additions = []
    for library in _ALWAYS_LOADED:
        if library not in needed:
            additions += ["--add-needed", library]
    patch_elf(python, additions, lock, supplier)
    patch_elf(python, ["--force-rpath", "--set-rpath", "$ORIGIN/../../glibc:$ORIGIN/../lib"], lock, supplier)
    patch_elf(python, ["--set-interpreter", str(glibc / glibc_hook.LOADER)], lock, supplier)

    site = site_packages(root / "env", lock.python)
    write_text(site / "_mlkiln_glibc.py", Path(glibc_hook.__file__).read_text())
    write_text(site / "_mlkiln_glibc.pth", "import _mlkiln_glibc; _mlkiln_glibc.start()\n")


def _copy_glibc(sysroot: Path, glibc: Path) -> None:
    for library in (sysroot / "lib64").glob("*.so.[0-9]*"):
        if library.is_file():
            copy_file(library, glibc / library.name)
    for name in ("libstdc++.so.6", "libgcc_s.so.1"):
        link(glibc / name, f"../python/lib/{name}")
    shutil.copytree(sysroot / "usr/lib/locale/C.utf8", glibc / "locale/C.utf8")
    write_text(glibc / "wrapped", "")  # where the hook notes the state of site-packages that it has seen
