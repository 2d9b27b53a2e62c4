"""Pins the plan of an environment. That takes fetching its wheels, to judge them and to see what they lack."""

import logging
from collections.abc import Mapping

from mlkiln.base.artifact import Artifact
from mlkiln.catalog.environments import load_environment_data
from mlkiln.environment.builds import plan_builds
from mlkiln.environment.compilers import with_compilers_pinned
from mlkiln.environment.gpu_use import as_the_wheels_show
from mlkiln.environment.libraries import lacking_libraries
from mlkiln.environment.mpi import mpi_programs, mpi_warnings
from mlkiln.environment.own_python import solve_python
from mlkiln.environment.plan import EnvironmentPlan
from mlkiln.environment.run_time import lock_runtimes
from mlkiln.environment.system_libraries import expected_libraries, solve_programs
from mlkiln.environment.wheels import read_wheels, refuse_wheels_that_do_not_run
from mlkiln.fetch.supplier import Supplier
from mlkiln.frameworks.dependency import Dependency
from mlkiln.frameworks.library import load_frameworks
from mlkiln.frameworks.model import Framework
from mlkiln.inspection.dependency import read_dependency
from mlkiln.inspection.model import Facts
from mlkiln.lock.environment import Environment, EnvironmentLock, LockedPackage
from mlkiln.lock.solve import make_lock
from mlkiln.options import ToolchainOptions

log = logging.getLogger(__name__)

_SYSROOT = "sysroot_linux-64"


def make_environment_lock(plan: EnvironmentPlan, toolchain: ToolchainOptions, supplier: Supplier) -> EnvironmentLock:
    wheels = {member.artifact.file for member in plan.members if member.is_wheel}
    artifacts = supplier.obtain([_with_its_commit(each, supplier) for each in plan.members], for_the_store=wheels)
    members = []
    for member, artifact in zip(plan.members, artifacts, strict=True):
        members.append(member.model_copy(update={"artifact": artifact}))
    plan = plan.model_copy(update={"members": tuple(members)})

    log.info("Checking that the wheels run on the target")
    facts = read_wheels(plan, supplier)
    idle = refuse_wheels_that_do_not_run(plan, facts)
    for position, member in enumerate(members):
        if member.name in idle:
            changes = {"reason": f"{member.reason} {idle[member.name]}", "is_notable": True}
            members[position] = member.model_copy(update=changes)
    plan = plan.model_copy(update={"frameworks": tuple(as_the_wheels_show(plan.frameworks, facts, plan.target))})
    runtimes = lock_runtimes(plan, plan.listed_cuda, supplier)
    libraries = {}
    for name, specs in lacking_libraries(plan, facts).items():
        libraries[name] = supplier.solve_conda(specs, plan.glibc)

    def describe(framework: Framework, wheel: Artifact) -> Dependency:
        return read_dependency(framework, wheel, supplier.borrow, supplier.home)

    builds = plan_builds(plan, toolchain, supplier, describe)
    for position, member in enumerate(members):
        if member.name in builds:
            build = make_lock(builds[member.name], supplier, download=False)
            members[position] = member.model_copy(update={"build": build})

    for warning in mpi_warnings(plan, builds):
        log.warning("%s", warning)
    plan = plan.model_copy(update={"programs": (*plan.programs, *mpi_programs(plan, builds))})

    values = {name: getattr(plan, name) for name in Environment.model_fields}
    values["members"] = tuple(members)
    packages = _other_packages(plan, facts, supplier, has_libraries=bool(libraries), has_runtimes=bool(runtimes))
    lock = EnvironmentLock(**values, libraries=libraries, runtimes=runtimes, packages=packages)
    return with_compilers_pinned(lock, toolchain, facts, supplier)


def _with_its_commit(member: LockedPackage, supplier: Supplier) -> Artifact:
    """A recipe names a git source by its commit alone."""
    artifact = member.artifact
    return supplier.pin_commit(artifact) if artifact.kind == "git" and artifact.sha256 is None else artifact


def _other_packages(
    plan: EnvironmentPlan, facts: Mapping[str, Facts], supplier: Supplier, *, has_libraries: bool, has_runtimes: bool
) -> dict[str, list[Artifact]]:
    def conda(*specs: str) -> list[Artifact]:
        return supplier.solve_conda(specs, plan.glibc)

    python = solve_python(plan, supplier)
    expected = expected_libraries(plan, facts, supplier)
    programs = solve_programs(plan.programs, expected, python, plan.glibc, supplier)

    packages = {}
    if plan.build_tools:
        packages["build"] = supplier.obtain(plan.build_tools)
    if programs:
        packages["programs"] = programs
    if plan.private_glibc:
        packages["glibc"] = [file for file in conda(f"{_SYSROOT} {plan.private_glibc}.*") if file.name == _SYSROOT]
    if plan.private_glibc or has_libraries or expected or programs or plan.conda_modules:
        packages["patchelf"] = conda("patchelf")
    if plan.compiled or has_runtimes or any(map(_needs_the_driver_to_import, facts.values())):
        packages["stubs"] = conda(load_environment_data().driver_stubs)
    # Last, so that a lock that was cut short lacks it.
    packages["python"] = python
    return packages


def _needs_the_driver_to_import(facts: Facts) -> bool:
    if facts.framework and load_frameworks()[facts.framework].imports_without_driver:
        return False
    return "libcuda.so.1" in facts.target_supplies
