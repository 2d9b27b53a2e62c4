"""Which members of an environment compile when the job runs, and the roles of their compilers in its lock."""

from mlkiln.base.versions import release_of, within
from mlkiln.catalog.compilers import CompilingPackage, load_compiler_data
from mlkiln.lock.environment import Environment, LockedPackage

GCC_ROLE = "gcc"
NVCC_ROLE = "nvcc"


def compiling_members(environment: Environment) -> list[tuple[LockedPackage, CompilingPackage]]:
    found = []
    for row in load_compiler_data().packages:
        member = environment.member(row.name)
        if member is None or not within(release_of(f"{member.version}.0") or "0", row.versions):
            continue
        if not row.beside or (member.is_requested and environment.member(row.beside)):
            found.append((member, row))
    return found
