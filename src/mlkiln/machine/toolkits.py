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

_USUAL_VARIABLES = ("CUDA_HOME", "CUDA_PATH", "CUDA_ROOT", "CUDAToolkit_ROOT", "CUDA_TOOLKIT_ROOT_DIR", "CUDACXX")
# What `module load` sets at various sites. A module that sets none of these still puts nvcc on PATH.
_MODULE_VARIABLES = (
    "EBROOTCUDA",
    "EBROOTCUDACORE",
    "CUDA_DIR",
    "CUDA_INSTALL_PATH",
    "CUDATOOLKIT_HOME",
    "NVHPC_CUDA_HOME",
)
USUAL_FOLDERS = ("/usr/local/cuda*", "/opt/cuda*", "/opt/cuda/[0-9]*", "/opt/nvidia/cuda*", "~/cuda*", "~/.local/cuda*")
# With one of these as its toolkit, a build would see every header and library of the system.
_SYSTEM_FOLDERS = (Path("/"), Path("/usr"), Path("/usr/local"))
# The folders of the libraries and of the headers, in a toolkit that has no lib64.
_OTHER_LAYOUTS = {"targets/x86_64-linux/lib": "targets/x86_64-linux/include", "lib": "include"}
_SECONDS = 10


def find_toolkits(catalog: Catalog) -> tuple[LocalToolkit, ...]:
    """List this machine's toolkits in order of preference, also those with a `problem`."""
    toolkits = []
    seen: set[Path] = set()
    for place, source in _places():
        home = _home_of(place)
        if home is None or home in seen:
            continue
        seen.add(home)
        toolkit = inspect_toolkit(home, catalog, source)
        if toolkit:
            toolkits.append(toolkit)
    return tuple(toolkits)


def named_toolkit(place: Path, catalog: Catalog) -> LocalToolkit:
    """Return the toolkit that --cuda-home names."""
    home = _home_of(place)
    toolkit = inspect_toolkit(home, catalog, "--cuda-home") if home else None
    if toolkit is None:
        advice = ["Give the folder that holds bin/nvcc."]
        usable = [str(other.home) for other in find_toolkits(catalog) if not other.problem]
        if usable:
            advice.append(f"This machine has: {', '.join(usable)}.")
        raise BadInput(f"--cuda-home {place} has no bin/nvcc that runs.", *advice)
    if toolkit.problem:
        raise BadInput(f"--cuda-home {place}: {toolkit.problem}", "Or drop --cuda-home, and mlkiln fetches a toolkit.")
    return toolkit


def inspect_toolkit(home: Path, catalog: Catalog, source: str = "") -> LocalToolkit | None:
    """Describe the toolkit in a folder, or return None if its nvcc does not tell its version."""
    answer = process.capture([home / "bin/nvcc", "--version"], env={}, timeout=_SECONDS)
    match = re.search(r"release (\d+\.\d+), V([\d.]+)", answer.stdout)
    if not match:
        return None
    version, release = match.groups()
    parts = set()
    for name, part in catalog.cuda.parts.items():
        if all(_exists(home / file) for file in part.files):
            parts.add(name)
    return LocalToolkit(home, version, release, frozenset(parts), source, _problem(home, version, catalog))


def _places() -> Iterator[tuple[Path, str]]:
    """Yield the places that may hold a toolkit, each with how it was found."""
    for variable in (*_USUAL_VARIABLES, *_MODULE_VARIABLES):
        if os.environ.get(variable):
            yield Path(os.environ[variable]), variable
    for folder in os.get_exec_path():
        if os.path.isabs(folder):
            yield Path(folder, "nvcc"), "PATH"
    for pattern in USUAL_FOLDERS:
        for folder in sorted(glob(os.path.expanduser(pattern))):
            yield Path(folder), "a usual folder"


def _home_of(place: Path) -> Path | None:
    """Return the top folder of a toolkit, given that folder, its bin folder or its nvcc.

    That nvcc may be a link, or a script that starts another.
    """
    nvcc = _nvcc_at(place)
    if nvcc is None:
        return None
    around_link = nvcc.absolute().parent.parent.resolve()
    around_real_file = nvcc.resolve().parent.parent
    for home in (around_link, around_real_file):
        if home not in _SYSTEM_FOLDERS and _exists(home / "include/cuda_runtime.h") and _is_nvcc(home / "bin/nvcc"):
            return home
    # In a dry run, the real nvcc prints its own folder.
    dry_run = process.capture([nvcc.absolute(), "--dryrun", "-E", "-x", "cu", os.devnull], timeout=_SECONDS)
    bin_folder = re.search(r"^#\$ _HERE_=(/.*)$", dry_run.output, re.MULTILINE)
    if bin_folder:
        return Path(bin_folder[1], "nvcc").resolve().parent.parent
    return around_real_file


def _nvcc_at(place: Path) -> Path | None:
    for path in (place / "bin/nvcc", place / "nvcc", place):
        if _is_nvcc(path):
            return path
    return None


def _is_nvcc(path: Path) -> bool:
    return path.name == "nvcc" and os.path.isfile(path)


def _exists(path: Path) -> bool:
    """Tell whether a path exists. It is False also in a folder that may not be entered, where Path.exists raises."""
    return os.path.exists(path)


def _problem(home: Path, version: str, catalog: Catalog) -> str:
    """Say why no build can use a toolkit. Missing parts are left to the planner, which knows what the recipe needs."""
    known = [toolkit.version for toolkit in catalog.toolkits]
    if home in _SYSTEM_FOLDERS or home == Path("/usr/lib/nvidia-cuda-toolkit"):
        return "its files lie among the system's, where a build cannot be isolated. Install one in a folder of its own."
    if version not in known:
        return f"mlkiln knows CUDA {known[0]} to {known[-1]}, and not {version}. Use another toolkit."
    if not _exists(home / "lib64/libcudart_static.a"):
        for libraries, headers in _OTHER_LAYOUTS.items():
            if _exists(home / libraries / "libcudart_static.a"):
                return (
                    f"its libraries are in {libraries}, and a build looks in lib64. Make a folder with the links bin, "
                    f"nvvm, targets (if it has one), include -> {headers} and lib64 -> {libraries}, all into {home}, "
                    "and give that as --cuda-home."
                )
    return ""
