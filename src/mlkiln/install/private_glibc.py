"""Gives an installation's Python a glibc of its own. No variable is set, so other programs keep the system's."""

import locale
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
# Folders in `glibc`. Each name is as long as makes its path fill the place of the system's in libc.
_CHARACTER_SETS = "conv"
_LOCALES = "loc"
_SYSTEMS_FOLDERS = {_CHARACTER_SETS: "/usr/lib64/gconv", _LOCALES: "/usr/lib/locale"}


def install_private_glibc(root: Path, lock: EnvironmentLock, supplier: Supplier) -> None:
    glibc = root / "glibc"
    _copy_glibc(install_conda("glibc", lock.packages["glibc"], supplier) / TRIPLET / "sysroot", glibc)

    python = (root / "python/bin/python").resolve()
    plain_python = root / glibc_hook.PLAIN_PYTHON_FOLDER / python.name
    copy_file(python, plain_python)
    link(root / "env/bin/python", f"../../{plain_python.relative_to(root)}")  # its other names are links to this one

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
    # Python reads these files in the order of their names, and the others may need the private glibc.
    write_text(site / "00-mlkiln-glibc.pth", f"import _mlkiln_glibc; _mlkiln_glibc.start({lock.private_glibc!r})\n")


def _copy_glibc(sysroot: Path, glibc: Path) -> None:
    for library in (sysroot / "lib64").glob("*.so.[0-9]*"):
        if library.is_file():
            copy_file(library, glibc / library.name)
    for name in ("libstdc++.so.6", "libgcc_s.so.1"):
        link(glibc / name, f"../python/lib/{name}")
    _copy_character_sets(sysroot, glibc / _CHARACTER_SETS)
    _copy_locale(sysroot, glibc / _LOCALES)
    _point_at_own_data(glibc / "libc.so.6")
    write_text(glibc / "wrapped", "")  # where the hook notes the state of site-packages that it has seen


def _copy_character_sets(sysroot: Path, folder: Path) -> None:
    """Copy iconv's modules. Those of an older glibc load, and then fail to convert."""
    # The cache names the system's folder.
    shutil.copytree(sysroot / "usr/lib64/gconv", folder, ignore=shutil.ignore_patterns("*.cache"))


def _copy_locale(sysroot: Path, folder: Path) -> None:
    """Let C.UTF-8 stand in for whatever part of a UTF-8 locale the system lacks, or has in an older format.

    For de_DE.UTF-8, glibc tries the system's locale archive first, and in the end a folder `de.utf8`.
    """
    shutil.copytree(sysroot / "usr/lib/locale/C.utf8", folder / "C.utf8")
    languages = {name.partition("_")[0] for name in locale.locale_alias.values() if "_" in name}
    for language in languages:
        link(folder / f"{language}.utf8", "C.utf8")


def _point_at_own_data(libc: Path) -> None:
    """Change the folders that are compiled into libc for ones under the descriptor that the hook opens."""
    content = libc.read_bytes()
    for name, systems_folder in _SYSTEMS_FOLDERS.items():
        own_folder = f"/dev/fd/{glibc_hook.DATA_DESCRIPTOR}/{name}"
        assert len(own_folder) == len(systems_folder)
        for ending in ("\0", "/gconv-modules.cache\0"):  # the locale archive stays the system's
            content = content.replace(f"{systems_folder}{ending}".encode(), f"{own_folder}{ending}".encode())
    libc.write_bytes(content)
