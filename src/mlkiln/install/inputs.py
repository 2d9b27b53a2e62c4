"""Obtains the inputs of an environment, but for those that the store has."""

from mlkiln.fetch.supplier import Supplier
from mlkiln.lock.compilers import GCC_ROLE, NVCC_ROLE
from mlkiln.lock.environment import EnvironmentLock

_IN_THE_INSTALLATION = ("python", "programs", GCC_ROLE, NVCC_ROLE)  # the other roles are tools, in MLKILN_HOME


def obtain_inputs(lock: EnvironmentLock, supplier: Supplier) -> None:
    stored = {artifact.file for artifact in lock.artifacts}
    stored -= {member.artifact.file for member in lock.members if not member.is_wheel}
    for role, artifacts in lock.packages.items():
        if role not in _IN_THE_INSTALLATION:
            stored -= {artifact.file for artifact in artifacts}
    supplier.obtain(lock.artifacts, for_the_store=stored)
