"""CUDA toolkits that are already on the builder."""

import os
import re
from collections.abc import Iterator
from glob import glob
from pathlib import Path

from mlkiln.base import process
from mlkiln.base.errors import BadInput
from mlkiln.catalog.model import Catalog
from mlkiln.machine.model import LocalToolkit

_VARIABLES = (
    *("CUDA_HOME", "CUDA_PATH", "CUDA_ROOT", "CUDAToolkit_ROOT", "CUDA_TOOLKIT_ROOT_DIR", "CUDACXX"),
    # What `module load` sets at various sites. A module that sets none of these still puts nvcc on PATH.
    *("EBROOTCUDA", "EBROOTCUDACORE", "CUDA_DIR", "CUDA_INSTALL_PATH", "CUDATOOLKIT_HOME", "NVHPC_CUDA_HOME"),
)
USUAL_FOLDERS = ("/usr/local/cuda*", "/opt/cuda*", "/opt/cuda/[0-9]*", "/opt/nvidia/cuda*", "~/cuda*", "~/.local/cuda*")
# With one of these as its toolkit, a build would see every header and library of the system.
_SYSTEM_FOLDERS = (Path("/"), Path("/usr"), Path("/usr/local"))
_OTHER_LAYOUTS = {"lib": "include", "targets/x86_64-linux/lib": "targets/x86_64-linux/include"}
_SECONDS = 10


def find_toolkits(catalog: Catalog) -> tuple[LocalToolkit, ...]:
    """In order of preference, also those with a `problem`."""
    found: dict[Path, LocalToolkit | None] = {}
    for place, source in _places():
        if (home := _home_of(place)) and home not in found:
            found[home] = inspect_toolkit(home, catalog, source)
    return tuple(filter(None, found.values()))


def named_toolkit(place: Path, catalog: Catalog) -> LocalToolkit:
    """The one that --cuda-home names."""
    home = _home_of(place)
    toolkit = inspect_toolkit(home, catalog, "--cuda-home") if home else None
    if toolkit is None:
        others = ", ".join(str(other.home) for other in find_toolkits(catalog) if not other.problem)
        raise BadInput(
            f"--cuda-home {place} has no bin/nvcc that runs.",
            "Give the folder that holds bin/nvcc.",
            f"This machine has: {others}." if others else "",
        )
    if toolkit.problem:
        raise BadInput(f"--cuda-home {place}: {toolkit.problem}", "Or drop --cuda-home, and mlkiln fetches a toolkit.")
    return toolkit


def inspect_toolkit(home: Path, catalog: Catalog, source: str = "") -> LocalToolkit | None:
    answer = process.capture([home / "bin/nvcc", "--version"], env={}, timeout=_SECONDS)
    match = re.search(r"release (\d+\.\d+), V([\d.]+)", answer.stdout)
    if not match:
        return None
    parts = {name for name, part in catalog.cuda.parts.items() if all(_exists(home / file) for file in part.files)}
    return LocalToolkit(home, match[1], match[2], frozenset(parts), source, _problem(home, match[1], catalog))


def _places() -> Iterator[tuple[Path, str]]:
    yield from ((Path(os.environ[name]), name) for name in _VARIABLES if os.environ.get(name))
    yield from ((Path(folder, "nvcc"), "PATH") for folder in os.get_exec_path() if os.path.isabs(folder))
    for pattern in USUAL_FOLDERS:
        yield from ((Path(folder), "a usual folder") for folder in sorted(glob(os.path.expanduser(pattern))))


def _home_of(place: Path) -> Path | None:
    """`place` is a toolkit, its bin folder or its nvcc; that nvcc may be a link or a script that starts another."""
    nvcc = next((path for path in (place / "bin/nvcc", place / "nvcc", place) if _is_nvcc(path)), None)
    if nvcc is None:
        return None
    homes = [nvcc.absolute().parent.parent.resolve(), nvcc.resolve().parent.parent]
    for home in homes:
        if home not in _SYSTEM_FOLDERS and _exists(home / "include/cuda_runtime.h") and _is_nvcc(home / "bin/nvcc"):
            return home
    steps = process.capture([nvcc.absolute(), "--dryrun", "-E", "-x", "cu", os.devnull], timeout=_SECONDS)
    real = re.search(r"^#\$ _HERE_=(/.*)$", steps.output, re.MULTILINE)
    return Path(real[1], "nvcc").resolve().parent.parent if real else homes[1]


def _is_nvcc(path: Path) -> bool:
    return path.name == "nvcc" and os.path.isfile(path)


def _exists(path: Path) -> bool:
    """False also in a folder that may not be entered, where Path.exists raises."""
    return os.path.exists(path)


def _problem(home: Path, version: str, catalog: Catalog) -> str:
    """Why no build can use it. Missing parts are left to the planner, which knows what the recipe needs."""
    known = [toolkit.version for toolkit in catalog.toolkits]
    if home in _SYSTEM_FOLDERS or home == Path("/usr/lib/nvidia-cuda-toolkit"):
        return "its files lie among the system's, where a build cannot be isolated. Install one in a folder of its own."
    if version not in known:
        return f"mlkiln knows CUDA {known[0]} to {known[-1]}, and not {version}. Use another toolkit."
    if not _exists(home / "lib64/libcudart_static.a"):
        for libraries, headers in reversed(_OTHER_LAYOUTS.items()):
            if _exists(home / libraries / "libcudart_static.a"):
                return (
                    f"its libraries are in {libraries}, and a build looks in lib64. Make a folder with the links bin, "
                    f"nvvm, targets (if it has one), include -> {headers} and lib64 -> {libraries}, all into {home}, "
                    "and give that as --cuda-home."
                )
    return ""
