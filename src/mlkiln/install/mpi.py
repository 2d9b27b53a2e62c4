"""Leads mpi4py's wheel to the MPI among an environment's programs. By itself it looks only in `env/lib`."""

from pathlib import Path

from mlkiln.base.distributions import site_packages
from mlkiln.base.files import write_text
from mlkiln.lock.environment import EnvironmentLock
from mlkiln.lock.mpi import has_condas_mpi

# mpi4py/_mpiabi.py of 4.1.2 reads this. Through a link in env/lib, libmpi would not find the libraries beside it.
_NAME_THE_LIBRARY = (
    "import os, sys; os.environ.setdefault('MPI4PY_LIBMPI', os.path.realpath(sys.prefix + '/../programs/lib'))\n"
)


def connect_mpi(root: Path, lock: EnvironmentLock) -> None:
    if has_condas_mpi(lock):
        write_text(site_packages(root / "env", lock.python) / "_mlkiln_mpi.pth", _NAME_THE_LIBRARY)
