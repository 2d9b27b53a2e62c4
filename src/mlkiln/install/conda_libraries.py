"""Lets an environment's Python find conda-forge's libraries and modules, with no variable set and no hook.

Python's RPATH is `python/lib`. It serves ctypes, cffi and every library that has no RUNPATH of its own.
conda-forge's ctypes.util.find_library looks in `lib` under sys.prefix, which is `env/lib`.
"""

import logging
import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from mlkiln.base.distributions import Distribution, installed_in, site_packages
from mlkiln.base.errors import BadInput, StepFailed
from mlkiln.base.files import link
from mlkiln.binary.contents import search_path
from mlkiln.binary.elf import Binary, is_elf, read_binary, read_elf
from mlkiln.catalog.system import load_system_data
from mlkiln.catalog.wheels import load_wheel_data
from mlkiln.fetch.supplier import Supplier
from mlkiln.install.conda_modules import connect_modules
from mlkiln.install.kept_apart import keep_apart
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
    for distribution in installed_in(site_packages(root / "env", lock.python)).values():
        libraries = _libraries_of(distribution)
        _extend_runpaths(libraries, root, lock, supplier)
        if lock.conda_modules:
            keep_apart(libraries, root, lock, supplier)
            _share_openmp(libraries, root)


def _link_libraries(source: Path, folder: Path) -> None:
    """Link those that the folder lacks. A library looks for others beside its link, and in subfolders there."""
    skipped = (*_NOT_TO_LOAD, *load_system_data().left_to_the_system)
    for entry in source.glob("*"):
        if entry.name.startswith(skipped) or os.path.lexists(folder / entry.name):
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


def _libraries_of(distribution: Distribution) -> dict[Path, Binary]:
    libraries = {}
    for name in filter(is_library, distribution.files()):
        path = distribution.info.parent / name
        if not path.is_file() or path.is_symlink() or not is_elf(path):
            continue
        with suppress(BadInput), path.open("rb") as file:  # a damaged one would not load anyway
            libraries[path] = read_elf(file, name, with_kernels=False)
    return libraries


def _extend_runpaths(libraries: Mapping[Path, Binary], root: Path, lock: EnvironmentLock, supplier: Supplier) -> None:
    folder = root / "python/lib"
    for path, binary in libraries.items():
        if not binary.has_runpath or not any((folder / name).exists() for name in _lacking(path, binary)):
            continue
        runpath = [*binary.rpath, f"$ORIGIN/{os.path.relpath(folder, path.parent)}"]
        try:
            patch_elf(path, ["--set-rpath", ":".join(runpath)], lock, supplier)
        except StepFailed as error:  # it may be a plug-in that nobody uses
            log.warning("%s", error.message)


def _lacking(path: Path, binary: Binary) -> Iterator[str]:
    """Yield the libraries that it links and leaves to the system, but for those that every system has."""
    folders = search_path(str(path), binary)
    for name in binary.needed:
        if name in load_wheel_data().always_present or name.startswith(_NOT_TO_LOAD):
            continue
        if not any(Path(folder, name).exists() for folder in folders):
            yield name


def _share_openmp(libraries: Mapping[Path, Binary], root: Path) -> None:
    """A process gets the first library of that name, and a wheel's copy may be too old for conda's modules."""
    for path, binary in libraries.items():
        if binary.soname == _OPENMP_RUNTIME:
            _link_relative(path, root / "python/lib" / _OPENMP_RUNTIME)


def _link_relative(path: Path, target: Path) -> None:
    link(path, os.path.relpath(target, path.parent))
