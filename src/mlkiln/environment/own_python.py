"""Solves an environment's Python, together with the modules that only conda-forge has."""

import logging
from collections.abc import Mapping, Sequence

from mlkiln.base.artifact import Artifact
from mlkiln.base.errors import NoSolution, Unavailable
from mlkiln.catalog.environments import load_environment_data
from mlkiln.catalog.system import conda_for_library
from mlkiln.environment.conda_modules import pypi_name
from mlkiln.fetch.supplier import Supplier
from mlkiln.lock.environment import Environment
from mlkiln.lock.solve import python_specs
from mlkiln.machine.cpu import runs_code_for, runs_here
from mlkiln.machine.model import BASELINE_CPU

log = logging.getLogger(__name__)

# conda-forge builds some packages once for each of these. The most portable comes first.
_CPU_LEVELS = (BASELINE_CPU, "x86_64_v2", "x86_64_v3", "x86_64_v4")


def solve_python(environment: Environment, supplier: Supplier) -> list[Artifact]:
    python, pip, *others = python_specs(environment.python)
    if not environment.conda_modules:
        return supplier.solve_conda((python, pip, *others), environment.glibc)

    # The environment will see this prefix's packages, and has a pip of its own. Wheels expect GCC's OpenMP.
    specs = [python, *sorted(environment.conda_modules), *conda_for_library("gomp")]
    specs += others
    try:
        return _solve_for_the_oldest_cpu(specs, _members_by_condas_names(environment), environment, supplier)
    except (NoSolution, Unavailable) as error:
        conflict = error
    packages = _solve_for_the_oldest_cpu(specs, {}, environment, supplier)
    hidden = [package.name for package in packages if environment.member(pypi_name(package.name))]
    log.warning(
        "conda-forge's modules will get the list's releases of %s, and ask for others. %s",
        ", ".join(hidden),
        conflict.message,
    )
    return packages


def _members_by_condas_names(environment: Environment) -> dict[str, str]:
    """Return each member's release, under each name that conda may have for it."""
    data = load_environment_data()
    releases = {member.name: member.version.partition("+")[0] for member in environment.members if member.version}
    for conda_name, name in (data.renamed | data.renamed_by_conda).items():
        if name in releases:
            releases[conda_name] = releases[name]
    return releases


def _solve_for_the_oldest_cpu(
    specs: Sequence[str], provided: Mapping[str, str], environment: Environment, supplier: Supplier
) -> list[Artifact]:
    modules = ", ".join(environment.conda_modules)
    cpu = environment.target.cpu
    errors = []
    for level in _CPU_LEVELS:
        # The environment is checked on this machine, so it must run here too.
        if not runs_here(level) or (cpu and not runs_code_for(cpu, level)):
            break
        try:
            packages = supplier.solve_conda(specs, environment.glibc, cpu=level, provided=provided)
        except Unavailable as error:
            if error.suggestions:  # the channel was not reached
                raise
            errors.append(error)
            continue
        if level != BASELINE_CPU and not cpu:
            log.warning(
                "conda-forge has %s only for CPUs of the level %s, and it will crash on older ones. "
                "If your nodes may be older, name their CPU with --cpu.",
                modules,
                level,
            )
        return packages
    if supplier.offline:
        raise errors[0]
    raise NoSolution(
        f"conda-forge has no {modules} for Python {environment.python} and this target:\n{errors[0].message}",
        "Allow other releases of it, or of Python.",
    )
