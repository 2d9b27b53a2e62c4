"""Sees to it that mpi4py has an MPI. A compiled one holds the library, and the wheel from the index holds none."""

import re
from collections.abc import Mapping

from mlkiln.environment.plan import EnvironmentPlan
from mlkiln.lock.mpi import BINDINGS, IMPLEMENTATIONS
from mlkiln.plan.model import Plan


def mpi_programs(environment: EnvironmentPlan, builds: Mapping[str, Plan]) -> list[str]:
    """Return conda-forge's spec of the MPI that mpi4py is built against, for its mpiexec, unless the list has one."""
    if BINDINGS not in builds or _listed(environment):
        return []
    return [f"{name} {versions}" for name, versions in builds[BINDINGS].settings.needs.conda.items()]


def mpi_warnings(environment: EnvironmentPlan, builds: Mapping[str, Plan]) -> list[str]:
    member = environment.member(BINDINGS)
    listed = _listed(environment)
    if member and member.is_wheel and not listed:
        return [
            f"{BINDINGS} needs an MPI, and the list has none. Load your site's module of one before a job, "
            f"or add {' or '.join(IMPLEMENTATIONS)} to the list."
        ]
    if BINDINGS in builds and listed:
        built_against = " and ".join(builds[BINDINGS].settings.needs.conda)
        if built_against not in listed:
            return [
                f"{BINDINGS} is compiled against {built_against}, so the mpiexec of {listed[0]} cannot start it. "
                f"List {built_against} in its place, or a release of {BINDINGS} that has a wheel."
            ]
    return []


def _listed(environment: EnvironmentPlan) -> list[str]:
    names = {re.split(r"[ <>=]", spec)[0] for spec in environment.programs}
    return [name for name in IMPLEMENTATIONS if name in names or environment.member(name)]
