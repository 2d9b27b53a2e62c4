"""Chooses and pins the compilers of an environment whose packages compile when the job runs."""

import logging
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import TypeVar

from mlkiln.base.artifact import Artifact
from mlkiln.base.errors import NoSolution
from mlkiln.base.invocation import invocation
from mlkiln.base.versions import release_of
from mlkiln.building.lending import plan_toolchain
from mlkiln.catalog.compilers import load_compiler_data
from mlkiln.catalog.environments import load_environment_data
from mlkiln.environment.plan import EnvironmentPlan
from mlkiln.fetch.supplier import Supplier
from mlkiln.fetch.toolchain.providers import provider
from mlkiln.frameworks.dependency import Abi, Dependency, expected_dependency
from mlkiln.frameworks.library import extensible_frameworks
from mlkiln.frameworks.model import Framework
from mlkiln.inspection.model import Facts
from mlkiln.lock.compilers import GCC_ROLE, NVCC_ROLE, compiling_members
from mlkiln.lock.environment import Environment, EnvironmentLock, LockedPackage
from mlkiln.lock.solve import pin_gcc
from mlkiln.options import PlanOptions, ToolchainOptions
from mlkiln.plan.model import Plan

log = logging.getLogger(__name__)

E = TypeVar("E", bound=Environment)


@dataclass(frozen=True)
class _Compilers:
    plan: Plan
    has_nvcc: bool = False
    without_nvcc: str = ""  # why there is none for those that want one, and what to do


def with_compilers_planned(plan: EnvironmentPlan, toolchain: ToolchainOptions) -> EnvironmentPlan:
    """Say in the plan which compilers its lock will have."""
    if not compiling_members(plan):
        return plan
    compilers = _choose(plan, toolchain, {})
    plan = plan.model_copy(update={"warnings": (*plan.warnings, *_warnings(plan, compilers))})
    return _with_reasons(plan, compilers)


def with_compilers_pinned(
    lock: EnvironmentLock, toolchain: ToolchainOptions, wheels: Mapping[str, Facts], supplier: Supplier
) -> EnvironmentLock:
    if not compiling_members(lock):
        return lock
    compilers = _choose(lock, toolchain, wheels)
    for warning in _warnings(lock, compilers):
        log.warning("%s", warning)
    packages = {GCC_ROLE: _pin_gcc_and_tools(compilers.plan, supplier)}
    if compilers.has_nvcc:
        packages[NVCC_ROLE] = provider("conda").pin(compilers.plan, supplier)
    # The other roles come last, since a lock that lacks the last is known to be cut short.
    return _with_reasons(lock, compilers).model_copy(update={"packages": packages | lock.packages})


def _pin_gcc_and_tools(plan: Plan, supplier: Supplier) -> list[Artifact]:
    """The stub of the driver lets -lcuda link on a node that has only libcuda.so.1."""
    specs = [*load_compiler_data().tools, load_environment_data().driver_stubs]
    by_name = {}
    for package in (*supplier.solve_conda(specs, plan.choice.glibc), *pin_gcc(plan.choice.gcc, plan.choice, supplier)):
        by_name[package.name] = package
    return list(by_name.values())


def _choose(environment: Environment, toolchain: ToolchainOptions, wheels: Mapping[str, Facts]) -> _Compilers:
    """--gcc and --cuda may be meant for a source's build, so they count only where they fit."""
    dependency = _framework_in(environment, wheels)
    if toolchain.gcc or toolchain.cuda:
        with suppress(NoSolution):
            return _choose_with(PlanOptions(gcc=toolchain.gcc, cuda=toolchain.cuda), environment, dependency)
    return _choose_with(PlanOptions(), environment, dependency)


def _choose_with(options: PlanOptions, environment: Environment, dependency: Dependency | None) -> _Compilers:
    """Take a GCC that the matching nvcc accepts even if the environment gets no nvcc: the site may have one."""
    # The compilers run on the target's own glibc, and what they make for that loads with a private one too.
    target = environment.target.model_copy(update={"glibc": environment.glibc, "python": environment.python})
    for_the_cpu = replace(options, cuda=None, without=["cuda"])
    if dependency is None or not dependency.given_abi.cuda or not target.sms:
        return _Compilers(plan_toolchain(dependency, for_the_cpu, target))

    cuda = f"the CUDA {dependency.given_abi.cuda} of {dependency.title}"
    use_run = f"Start the job through `{invocation('run -- COMMAND')}`, which lends one."
    with suppress(NoSolution):
        plan = plan_toolchain(dependency, replace(options, cuda_provider="conda"), target)
        if plan.settings.needs.cuda:
            return _Compilers(plan, without_nvcc=f"{dependency.title} comes without CUDA's headers. {use_run}")
        return _Compilers(plan, has_nvcc=bool(_wanting_nvcc(environment)))
    with suppress(NoSolution):
        plan = plan_toolchain(dependency, replace(options, cuda_provider="runfile"), target)
        return _Compilers(plan, without_nvcc=f"conda-forge has none for {cuda}. {use_run}")
    plan = plan_toolchain(dependency, for_the_cpu, target)
    return _Compilers(plan, without_nvcc=f"none for {cuda} fits the target. Take a release for an older CUDA.")


def _framework_in(environment: Environment, wheels: Mapping[str, Facts]) -> Dependency | None:
    """Describe it as far as the choice of compilers goes. That spares reading its gigabytes once more."""
    for framework in extensible_frameworks():
        member = environment.member(framework.package)
        if member is None:
            continue
        rules = framework.for_extensions.rules_for(release_of(member.version) or "0")
        abi = Abi(
            python=environment.python,
            cuda=_cuda_of(framework, member, wheels),
            glibc=environment.glibc,
            cxx11_abi=True,
            cxx_standard=rules.cxx_standard,
            parts=_parts_in_wheels(framework, environment),
        )
        return Dependency(name=framework.package, version=member.version, wheel=member.artifact, abi=abi)
    return None


def _cuda_of(framework: Framework, member: LockedPackage, wheels: Mapping[str, Facts]) -> str | None:
    if member.name in wheels:
        return wheels[member.name].cuda
    expected = expected_dependency(framework, member.artifact) if member.is_wheel else None
    return expected.given_abi.cuda if expected else None


def _parts_in_wheels(framework: Framework, environment: Environment) -> tuple[str, ...]:
    """List the toolkit's parts that its headers include and that NVIDIA's wheels bring."""
    words = set()
    for member in environment.members:
        if member.name.startswith("nvidia-"):
            words.update(member.name.split("-"))
    return tuple(part for part in framework.for_extensions.parts if part in words)


def _wanting_nvcc(environment: Environment) -> list[str]:
    return [member.name for member, row in compiling_members(environment) if row.nvcc]


def _warnings(environment: Environment, compilers: _Compilers) -> list[str]:
    names = " and ".join(_wanting_nvcc(environment))
    if not names or not compilers.without_nvcc:
        return []
    return [f"With {names}, a job may compile CUDA. The environment has no nvcc: {compilers.without_nvcc}"]


def _with_reasons(environment: E, compilers: _Compilers) -> E:
    gcc = f"GCC {compilers.plan.choice.gcc}"
    members = {member.name: member for member in environment.members}
    for member, row in compiling_members(environment):
        sentence = f"For compiling when the job runs, it gets {gcc}."
        if row.nvcc and compilers.has_nvcc:
            sentence = f"For compiling when the job runs, it gets nvcc {compilers.plan.toolkit.version} and {gcc}."
        elif row.nvcc and compilers.without_nvcc:
            sentence += f" It gets no nvcc: {compilers.without_nvcc}"
        members[member.name] = member.model_copy(update={"reason": f"{member.reason} {sentence}"})
    return environment.model_copy(update={"members": tuple(members.values())})
