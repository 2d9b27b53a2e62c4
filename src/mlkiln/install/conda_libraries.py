"""Lets an environment's Python find conda-forge's libraries and modules, with no variable set and no hook.

Python's RPATH is `python/lib`. It serves ctypes, cffi and every library that has no RUNPATH of its own.
conda-forge's ctypes.util.find_library looks in `lib` under sys.prefix, which is `env/lib`.
"""

import logging
import os
from contextlib import suppress
from pathlib import Path

from mlkiln.base.distributions import installed_in, site_packages
from mlkiln.base.errors import BadInput, StepFailed
from mlkiln.base.files import link
from mlkiln.binary.contents import search_path
from mlkiln.binary.elf import Binary, is_elf, read_binary, read_elf
from mlkiln.catalog.wheels import load_wheel_data
from mlkiln.fetch.supplier import Supplier
from mlkiln.install.conda_modules import connect_modules
from mlkiln.install.native import patch_elf
from mlkiln.lock.environment import EnvironmentLock
from mlkiln.verify.modules import is_library

log = logging.getLogger(__name__)

_NOT_TO_LOAD = ("python", "libpython", "pkgconfig", "cmake")  # how their names in `lib` begin
_CXX_RUNTIME = "libstdc++.so.6"
_OPENMP_RUNTIME = "libgomp.so.1"


def connect_conda_packages(root: Path, lock: EnvironmentLock, supplier: Supplier) -> None:
    """Call it when the wheels are installed."""
    has_additions = "programs" in lock.packages or bool(lock.conda_modules)
    if has_additions:
        _link_libraries(root / "programs/lib", root / "python/lib")
        _link_libraries(root / "python/lib", root / "env/lib")
        _add_plain_names(root)
    if lock.conda_modules:
        connect_modules(root, lock)
    if "patchelf" not in lock.packages:
        return
    if has_additions:
        _load_cxx_runtime_first(root, lock, supplier)
    supplied = {name for name in os.listdir(root / "python/lib") if not name.startswith(_NOT_TO_LOAD)}
    supplied -= set(load_wheel_data().always_present)
    for path, binary in _libraries_of_wheels(root, lock).items():
        if lock.conda_modules and binary.soname == _OPENMP_RUNTIME:
            # A process gets the first library of that name, and a wheel's copy may be too old for conda's modules.
            _link_relative(path, root / "python/lib" / _OPENMP_RUNTIME)
        elif binary.has_runpath and any(
            _is_lacking(name, path, binary) for name in supplied.intersection(binary.needed)
        ):
            _extend_runpath(path, binary, root, lock, supplier)


def _link_libraries(source: Path, folder: Path) -> None:
    """Link those that the folder lacks. A library looks for others beside its link, and in subfolders there."""
    for entry in source.glob("*"):
        if entry.name.startswith(_NOT_TO_LOAD) or os.path.lexists(folder / entry.name):
            continue
        if entry.is_dir() or is_library(entry.name):
            _link_relative(folder / entry.name, entry)


def _add_plain_names(root: Path) -> None:
    """find_library looks for libGL.so, which conda-forge often keeps in a package for developers."""
    for library in sorted(root.glob("python/lib/lib*.so.*")):
        plain = root / "env/lib" / f"{library.name.partition('.so.')[0]}.so"
        if is_library(library.name) and not library.name.startswith(_NOT_TO_LOAD) and not os.path.lexists(plain):
            _link_relative(plain, library)


def _load_cxx_runtime_first(root: Path, lock: EnvironmentLock, supplier: Supplier) -> None:
    """Otherwise a wheel with a RUNPATH loads the system's, which is too old for conda's libraries after it."""
    python = (root / "env/bin/python").resolve()
    if _CXX_RUNTIME not in read_binary(python).needed:
        patch_elf(python, ["--add-needed", _CXX_RUNTIME], lock, supplier)


def _libraries_of_wheels(root: Path, lock: EnvironmentLock) -> dict[Path, Binary]:
    site = site_packages(root / "env", lock.python)
    paths: set[Path] = set()  # two builds of a project may install the same files
    for distribution in installed_in(site).values():
        paths.update(site / file for file in distribution.files() if is_library(file))
    binaries = {}
    for path in sorted(paths):
        if not path.is_file() or not is_elf(path):
            continue
        with suppress(BadInput), path.open("rb") as file:  # a damaged one would not load anyway
            binaries[path] = read_elf(file, str(path), with_kernels=False)
    return binaries


def _is_lacking(library: str, user: Path, binary: Binary) -> bool:
    return not any(Path(folder, library).exists() for folder in search_path(str(user), binary))


def _extend_runpath(path: Path, binary: Binary, root: Path, lock: EnvironmentLock, supplier: Supplier) -> None:
    folder = f"$ORIGIN/{os.path.relpath(root / 'python/lib', path.parent)}"
    try:
        patch_elf(path, ["--set-rpath", ":".join([*binary.rpath, folder])], lock, supplier)
    except StepFailed as error:  # it may be a plug-in that nobody uses
        log.warning("%s", error.message)


def _link_relative(path: Path, target: Path) -> None:
    link(path, os.path.relpath(target, path.parent))
