"""Plans the builds of an environment's compiled members, and tells which of them the wheelhouse spares."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from mlkiln.base.artifact import Artifact
from mlkiln.base.errors import blaming
from mlkiln.base.versions import at_least
from mlkiln.environment.plan import EnvironmentPlan
from mlkiln.fetch.supplier import Supplier
from mlkiln.frameworks.dependency import Abi, Dependency, expected_dependency
from mlkiln.frameworks.library import extensible_frameworks
from mlkiln.frameworks.model import Framework
from mlkiln.lock.environment import Environment, LockedPackage
from mlkiln.options import PlanOptions, ToolchainOptions, converted
from mlkiln.package.planning import plan_package
from mlkiln.package.recipes import plan_against
from mlkiln.plan.model import Plan
from mlkiln.wheelhouse.house import Wheelhouse
from mlkiln.wheelhouse.members import entries_for

E = TypeVar("E", bound=Environment)

LONG_CPU_MINUTES = 60


def plan_builds(
    environment: EnvironmentPlan,
    toolchain: ToolchainOptions,
    supplier: Supplier,
    read: Callable[[Framework, Artifact], Dependency] | None = None,
) -> dict[str, Plan]:
    """Plan each compiled member against the environment's own frameworks.

    Unless it may `read` their wheels, it goes by the tables. If these cannot tell, nothing is planned.
    """
    if not environment.compiled:
        return {}
    dependencies = {}
    glibc = toolchain.glibc
    for framework in extensible_frameworks():
        member = environment.member(framework.package)
        if member is None:
            continue
        dependency = None
        if read and member.is_wheel:
            dependency = read(framework, member.artifact)
        elif member.name in environment.own_builds:
            dependency = _made_by(environment.own_builds[member.name], framework, member)
        elif member.is_wheel:
            dependency = expected_dependency(framework, member.artifact)
        if dependency is None:
            return {}
        # The environment has what it requires already.
        dependencies[framework.name] = dependency.model_copy(update={"requires": ()})
        if not at_least(environment.glibc, dependency.given_abi.glibc):
            glibc = environment.private_glibc
    plans = {}
    for name, reference in environment.compiled.items():
        options = converted(toolchain, PlanOptions, python=environment.python, glibc=glibc)
        with blaming(name):
            if name in environment.own_builds:
                plans[name] = environment.own_builds[name]
            elif name in environment.by_recipe:
                owner = next(each for each in extensible_frameworks() if name in each.companions)
                plans[name] = plan_against(Path(reference), options, dependencies[owner.name])
            else:
                options = replace(options, package=reference)
                hints = environment.hints
                plans[name] = plan_package(options, supplier, hints=hints, dependencies=dependencies, name=name)
    return plans


def _made_by(plan: Plan, framework: Framework, member: LockedPackage) -> Dependency:
    """Describe the wheel of a recipe's build by its plan."""
    choice = plan.choice
    abi = Abi(
        python=choice.python,
        cuda=plan.toolkit.version,
        sms=choice.sms,
        ptx=choice.ptx,
        glibc=choice.glibc,
        cxx11_abi=True,
        cxx_standard=framework.for_extensions.rules_for(plan.version).cxx_standard,
    )
    wheel = member.artifact if member.is_wheel else Artifact(kind="local", file=f"{member.name}.whl")
    return Dependency(name=member.name, version=member.version, wheel=wheel, abi=abi)


def with_routes(environment: E, plans: Mapping[str, Plan], wheelhouse: Wheelhouse) -> E:
    """Mark the sources whose wheels the wheelhouse has, and add the toolchain and the cost to the others."""
    members = []
    for member in environment.members:
        plan = plans.get(member.name)
        if _can_be_looked_up(member, plan) and any(entries_for(member, plan, environment, wheelhouse)):
            member = member.from_the_wheelhouse()
        elif plan:
            member = member.model_copy(update={"reason": f"{member.reason} {_cost_in_words(plan)}"})
        members.append(member)
    return environment.model_copy(update={"members": tuple(members)})


def long_builds(environment: Environment, plans: Mapping[str, Plan]) -> str:
    """Return a sentence on what must be compiled if that takes long, or else an empty string."""
    minutes = {}
    for member in environment.members:
        if member.route == "built" and member.name in plans:
            minutes[member.name] = plans[member.name].estimate.cpu_minutes
    total = sum(minutes.values())
    if total <= LONG_CPU_MINUTES:
        return ""
    return f"Compiling {', '.join(minutes)} takes about {total / 60:.1f} CPU hours."


def _can_be_looked_up(member: LockedPackage, plan: Plan | None) -> bool:
    """Tell whether enough is known to find its wheel. A compiled one is matched by its plan."""
    if member.is_wheel or member.is_editable:
        return False
    if plan and plan.framework and not plan.inferred:  # own_builds.py has looked for it
        return False
    return member.is_pure or plan is not None


def _cost_in_words(plan: Plan) -> str:
    tools = f"GCC {plan.choice.gcc}"
    if plan.choice.cuda:
        tools = f"CUDA {plan.toolkit.version} and {tools}"
    for library in plan.settings.needs.conda:
        tools += f" and conda-forge's {library}"
    return f"With {tools}, in about {plan.estimate.cpu_minutes:.0f} CPU minutes."
