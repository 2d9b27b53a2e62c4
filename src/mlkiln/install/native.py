"""Adds what an environment takes from conda-forge besides Python: programs, libraries and a stub of the driver."""

import logging
import os
from pathlib import Path

from mlkiln.base import process
from mlkiln.base.distributions import Distribution
from mlkiln.base.errors import StepFailed
from mlkiln.base.files import copy_file, link
from mlkiln.base.sharing import unshare
from mlkiln.binary.elf import is_elf, read_binary
from mlkiln.fetch.installer import CHECK_THE_DISK
from mlkiln.fetch.supplier import Supplier
from mlkiln.fetch.toolchain.roles import install_conda
from mlkiln.install.conda_modules import pythons_own_programs
from mlkiln.install.python import unpack_conda
from mlkiln.lock.environment import EnvironmentLock

log = logging.getLogger(__name__)

_CXX_RUNTIME = {"libstdc++.so.6", "libgcc_s.so.1"}  # the environment's Python has loaded its own


def install_programs(root: Path, lock: EnvironmentLock, supplier: Supplier) -> None:
    unpack_conda(lock.packages["programs"], root / "programs", supplier)
    pythons_own = pythons_own_programs(root / "python", lock)
    for program in root.glob("programs/bin/*"):
        if program.name not in pythons_own:
            link(root / "env/bin" / program.name, f"../../programs/bin/{program.name}")


def install_driver_stub(root: Path, lock: EnvironmentLock, supplier: Supplier) -> None:
    """Add a libcuda for the checks to load where there is no driver."""
    prefix = install_conda("stubs", lock.packages["stubs"], supplier)
    copy_file(next(prefix.glob("targets/*/lib/stubs/libcuda.so")), root / "stubs/libcuda.so.1")


def install_libraries(root: Path, distribution: Distribution, lock: EnvironmentLock, supplier: Supplier) -> None:
    """Give a package the libraries that it lacks. It finds them by an RPATH, so they hide none of another's."""
    log.info("Installing the libraries that %s lacks", distribution.name)
    folder = root / "libraries" / distribution.name
    folder.parent.mkdir(exist_ok=True)
    unpack_conda(lock.libraries[distribution.name], folder, supplier)
    supplied = {library.name for library in (folder / "lib").iterdir()} - _CXX_RUNTIME
    for file in distribution.files():
        path = distribution.info.parent / file
        if ".so" not in file or not is_elf(path):
            continue
        binary = read_binary(path)
        if supplied.intersection(binary.needed):
            rpath = ":".join([*binary.rpath, f"$ORIGIN/{os.path.relpath(folder / 'lib', path.parent)}"])
            patch_elf(path, ["--force-rpath", "--set-rpath", rpath], lock, supplier)


def patch_elf(path: Path, flags: list[str], lock: EnvironmentLock, supplier: Supplier) -> None:
    patchelf = install_conda("patchelf", lock.packages["patchelf"], supplier) / "bin/patchelf"
    unshare(path)
    answer = process.capture([patchelf, *flags, path], env={})
    if answer.status:
        raise StepFailed(f"Cannot change which libraries {path} loads:\n{answer.output}", CHECK_THE_DISK)
