"""Checks an environment's own MPI. `import mpi4py` alone loads none."""

from mlkiln.lock.environment import EnvironmentLock
from mlkiln.lock.mpi import BINDINGS, has_condas_mpi
from mlkiln.verify.uses import Use

_STARTS = "from mpi4py import MPI\nassert MPI.COMM_WORLD.allreduce(7) == 7\n"


def mpi_checks(lock: EnvironmentLock) -> list[Use]:
    member = lock.member(BINDINGS)
    if member is None or not has_condas_mpi(lock):
        return []
    return [Use("starts-mpi", member, _STARTS)]
