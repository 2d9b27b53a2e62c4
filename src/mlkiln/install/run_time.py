"""Gives each framework a folder with the NVIDIA libraries that it opens, laid out as a toolkit is."""

import json
import logging
import os
import re
import tempfile
from collections.abc import Iterable, Mapping
from pathlib import Path

from mlkiln.base.artifact import Artifact
from mlkiln.base.distributions import Distribution, installed_in, site_packages
from mlkiln.base.errors import StepFailed
from mlkiln.base.files import link, walk, write_text
from mlkiln.base.sharing import add_to_ledger
from mlkiln.base.versions import at_least
from mlkiln.binary.contents import Contents
from mlkiln.binary.elf import Binary, is_elf, is_of_nvidia, read_elf
from mlkiln.fetch.archives import unpack
from mlkiln.fetch.store import Store
from mlkiln.fetch.stored_wheels import ready_wheel
from mlkiln.fetch.supplier import Supplier
from mlkiln.frameworks.library import framework_of
from mlkiln.frameworks.model import Framework
from mlkiln.install import cuda_hook
from mlkiln.install.python import unpack_conda
from mlkiln.lock.environment import EnvironmentLock, Runtime
from mlkiln.machine.system import PRIVATE_GLIBC
from mlkiln.plan.hints import Hint, InstructiveFailure

log = logging.getLogger(__name__)

# In a wheel, after nvidia/PART/. Static libraries serve no framework.
_OF_THE_TOOLKIT = re.compile(r"nvidia/\w+/(lib/[^/]+\.so[.\d]*|include/.+|bin/(ptxas|nvlink)|nvvm/libdevice/.+\.bc)")
_LIBDEVICE = "libdevice.10.bc"


def install_runtimes(root: Path, lock: EnvironmentLock, supplier: Supplier) -> None:
    site = site_packages(root / "env", lock.python)
    installed = installed_in(site)
    modules = []
    for name, runtime in lock.runtimes.items():
        framework = framework_of(name)
        if framework is None or framework.run_time is None:
            continue
        log.info("Installing the libraries that %s opens", name)
        folder = root / cuda_hook.FOLDER / framework.top_module
        _fill(folder, runtime, installed, supplier)
        _require_glibc(folder, name, lock)
        plain_names = [_plain_name(library) for library in runtime.libraries if framework.run_time.by_plain_names]
        _add_other_names(folder, runtime)
        _link_for_python(folder, plain_names, root / "python/lib")
        settings = {
            "libraries": [*runtime.libraries, *_linked_parts(framework, folder, installed)],
            "plain_names": plain_names,
            "cudnn_parts": _cudnn_parts(folder),
            "has_ptxas": runtime.has_ptxas,
            "variables": framework.run_time.variables,
            "flags": framework.run_time.flags,
        }
        write_text(folder / cuda_hook.SETTINGS, json.dumps(settings, indent=2) + "\n")
        modules.append(framework.top_module)
    if modules:
        write_text(site / "_mlkiln_cuda.py", Path(cuda_hook.__file__).read_text())
        write_text(site / "_mlkiln_cuda.pth", f"import _mlkiln_cuda; _mlkiln_cuda.start(*{modules!r})\n")


def _fill(folder: Path, runtime: Runtime, installed: Mapping[str, Distribution], supplier: Supplier) -> None:
    folder.parent.mkdir(exist_ok=True)
    packages = [file for file in runtime.files if file.kind == "conda"]
    if packages:
        unpack_conda(packages, folder, supplier)
    for wheel in runtime.files:
        if wheel.kind != "conda":
            _unpack_wheel(wheel, folder, supplier)
    for name in runtime.members:
        distribution = installed[name]
        for file in distribution.files():
            match = _OF_THE_TOOLKIT.fullmatch(file)
            if match:
                _link_relatively(folder / match[1], distribution.info.parent / file)


def _unpack_wheel(artifact: Artifact, folder: Path, supplier: Supplier) -> None:
    store = Store(supplier.home)
    wheel = ready_wheel(artifact.digest, lambda: supplier.borrow(artifact), store, can_link=store.serves(folder.parent))
    shared = {}
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        unpack(wheel.file, Path(scratch))
        links = wheel.place_files(Path(scratch).joinpath)
        for file in list(walk(Path(scratch))):
            match = _OF_THE_TOOLKIT.fullmatch(str(file.relative_to(scratch)))
            if match:
                place = folder / match[1]
                place.parent.mkdir(parents=True, exist_ok=True)
                file.replace(place)
                if file in links:
                    shared[place] = links[file]
    add_to_ledger(folder, shared)


def _require_glibc(folder: Path, name: str, lock: EnvironmentLock) -> None:
    """NVIDIA's tags may promise an older glibc than its libraries need, and this machine's may hide that."""
    glibc = lock.private_glibc or lock.glibc
    libraries = {path.resolve() for path in folder.glob("lib/*.so.*") if is_of_nvidia(path.name)}
    binaries = {str(path): _read(path) for path in sorted(libraries)}
    for path, needed in Contents(binaries).glibc_needs().items():
        if not at_least(glibc, needed):
            use = next(use for use in lock.frameworks if use.name == name)
            member = next(member for member in lock.members if member.name == use.member)
            failure = StepFailed(
                f"{Path(path).name}, which {name} opens, needs glibc {needed}, and the environment has {glibc}.",
                f"Pin an older release of {member.name}.",
            )
            if not at_least(PRIVATE_GLIBC, needed):
                raise failure
            hint = Hint(kind="needs-glibc", package=member.name, version=member.version, requirements=(needed,))
            raise InstructiveFailure(failure, [*lock.hints, hint])


def _read(path: Path) -> Binary:
    with path.open("rb") as file:
        return read_elf(file, path.name, with_kernels=False)


def _add_other_names(folder: Path, runtime: Runtime) -> None:
    """Add the names without a number, which cuDNN and Paddle ask for, and the places where others look."""
    for library in runtime.libraries:
        plain = folder / "lib" / _plain_name(library)
        if not plain.exists():
            link(plain, library)
    libdevice = folder / "nvvm/libdevice" / _LIBDEVICE
    if not libdevice.exists() and (folder / "lib" / _LIBDEVICE).exists():
        _link_relatively(libdevice, folder / "lib" / _LIBDEVICE)
    if not (folder / "lib64").exists():
        link(folder / "lib64", "lib")


def _plain_name(library: str) -> str:
    return f"{library.partition('.so')[0]}.so"


def _link_for_python(folder: Path, plain_names: Iterable[str], pythons_libraries: Path) -> None:
    """Python's own RPATH leads here, so a script or another package can open them by name without the framework."""
    # NVRTC before 11 has no RPATH of its own, and asks for its other half by the plain name.
    files = [*folder.glob("lib/*.so.*"), *folder.glob("lib/libnvrtc-builtins.so")]
    for library_file in (*files, *(folder / "lib" / name for name in plain_names)):
        if is_of_nvidia(library_file.name) and not (pythons_libraries / library_file.name).exists():
            _link_relatively(pythons_libraries / library_file.name, library_file)


def _cudnn_parts(folder: Path) -> list[str]:
    """List the libraries that cuDNN opens at their first use."""
    return sorted(path.name for path in folder.glob("lib/libcudnn_*.so.?"))


def _linked_parts(framework: Framework, folder: Path, installed: Mapping[str, Distribution]) -> list[str]:
    """List those parts of cuDNN that the framework links itself, and would not find."""
    own = [distribution for name, distribution in installed.items() if framework.is_distribution(name)]
    linked = set(_linked_by(own))
    return [library for library in _cudnn_parts(folder) if library in linked]


def _linked_by(distributions: Iterable[Distribution]) -> Iterable[str]:
    for distribution in distributions:
        for file in distribution.files():
            path = distribution.info.parent / file
            if "cuda" in path.name and ".so" in path.name and is_elf(path):
                yield from _read(path).needed


def _link_relatively(path: Path, target: Path) -> None:
    link(path, os.path.relpath(target, path.parent))
