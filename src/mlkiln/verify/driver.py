"""Gives a check the NVIDIA driver, and only the GPUs that it may use."""

import os
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

from mlkiln.base import process
from mlkiln.base.files import link
from mlkiln.machine import probes
from mlkiln.machine.model import Gpu
from mlkiln.verify import cuda_start
from mlkiln.verify.users_shell import users_library_folders

_DRIVER = "libcuda.so.1"
_DRIVER_LIBRARIES = ("libcuda.so*", "libnvidia-*", "libnvcuvid*", "libdxcore*")
_BUSY = ("2", "46")  # CUDA_ERROR_OUT_OF_MEMORY and CUDA_ERROR_DEVICE_UNAVAILABLE, in cuda.h


def visible_devices(gpus: Sequence[Gpu]) -> dict[str, str]:
    """Return the variables with which a program sees only these GPUs."""
    variables = {}
    # Only GPUs that the user, or Slurm, has allowed. The numbers of GPUs mean nothing without their order.
    for name in ("CUDA_VISIBLE_DEVICES", "CUDA_DEVICE_ORDER"):
        if os.environ.get(name):
            variables[name] = os.environ[name]
    uuids = [gpu.uuid for gpu in gpus if gpu.uuid]
    if uuids:
        variables["CUDA_VISIBLE_DEVICES"] = ",".join(uuids)
    return variables


def start_cuda(variables: Mapping[str, str]) -> str:
    """Use the first visible GPU for a moment. Return the driver's status, or an empty string if it gives none."""
    argv = [sys.executable, "-IS", cuda_start.__file__]
    return process.capture(argv, env=variables, timeout=probes.SECONDS).stdout.strip()


def from_the_first_free(gpus: Sequence[Gpu], folder: Path) -> Sequence[Gpu]:
    """Leave out the GPUs at the start that other programs have filled or reserved, since a check takes the first."""
    while gpus and start_cuda(driver_search_path(folder) | visible_devices(gpus)) in _BUSY:
        gpus = gpus[1:]
    return gpus


def driver_search_path(folder: Path) -> dict[str, str]:
    """Pass on the driver's libraries alone. Apptainer's --nv and cuda-compat supply them through LD_LIBRARY_PATH."""
    places = [place for place in _users_folders_with_a_driver() if not _holds_stubs(place)]
    if not places:
        return {}
    for place in reversed(places):  # so that the first one wins
        for pattern in _DRIVER_LIBRARIES:
            for library in place.glob(pattern):
                link(folder / library.name, library)
    return {"LD_LIBRARY_PATH": str(folder)}


def stubs_before_the_driver() -> Path | None:
    """Return the folder on the user's LD_LIBRARY_PATH whose stub would be loaded in the driver's place."""
    places = _users_folders_with_a_driver()
    if places and _holds_stubs(places[0]):
        return places[0]
    return None


def _users_folders_with_a_driver() -> list[Path]:
    return [place for place in users_library_folders() if os.path.exists(place / _DRIVER)]


def _holds_stubs(place: Path) -> bool:
    # A toolkit's stub lacks the `.1`, so people link to it from a folder of their own.
    return "stubs" in (place.name, (place / _DRIVER).resolve().parent.name)
