"""Keeps a project's programs and conda packages from stopping its install."""

from collections.abc import Sequence

from packaging.utils import canonicalize_name

from mlkiln.base.errors import BadInput, Unavailable
from mlkiln.catalog.modules import load_module_data, top_of
from mlkiln.environment.projects.placing import may_hold
from mlkiln.environment.spec import EnvironmentSpec
from mlkiln.fetch.supplier import Supplier
from mlkiln.lock.mpi import BINDINGS, IMPLEMENTATIONS

_MPI = "mpich"  # that mpi4py is compiled against. Its wheels take any.


def keep_what_conda_can_supply(spec: EnvironmentSpec, glibc: str, supplier: Supplier) -> None:
    _keep_imported_modules(spec)
    if any(name.top == BINDINGS for name in spec.the_project.code.wanted):
        spec.programs = [each for each in spec.programs if each.split()[0] not in IMPLEMENTATIONS] + [_MPI]
    programs = sorted(set(spec.programs))
    spec.programs = programs
    if not programs or _can_be_had(programs, glibc, supplier):
        return
    spec.programs = []
    for program in programs:
        name = program.split()[0]
        if _can_be_had([*spec.programs, program], glibc, supplier):
            spec.programs.append(program)
        elif name != program and _can_be_had([*spec.programs, name], glibc, supplier):
            spec.programs.append(name)
            spec.warnings.append(f"conda-forge has no {program} that goes with the rest, so another release is taken.")
        else:
            spec.warnings.append(f"{program} is left out, as conda-forge has none that goes with the rest.")


def _keep_imported_modules(spec: EnvironmentSpec) -> None:
    code = spec.the_project.code
    tops = {top_of(name.dotted) for name in (*code.names, *code.wanted)}
    known = {load_module_data().of_conda_forge.get(top) for top in tops}
    for module in list(spec.conda_modules):
        name = canonicalize_name(module.split()[0])
        if name not in known and not any(may_hold(name, top) for top in tops):
            spec.conda_modules.remove(module)
            spec.warnings.append(f"conda-forge's {module} is left out, as no entry script imports it.")


def _can_be_had(specs: Sequence[str], glibc: str, supplier: Supplier) -> bool:
    try:
        supplier.solve_conda(sorted(specs), glibc)
    except (BadInput, Unavailable):
        return False
    return True
