"""Plans the builds of an environment's compiled members, and tells which of them the wheelhouse spares."""

from collections.abc import Callable, Mapping
from typing import TypeVar

from mlkiln.base.artifact import Artifact
from mlkiln.base.errors import blaming
from mlkiln.base.versions import at_least
from mlkiln.cache.wheelhouse import Wheelhouse
from mlkiln.environment.plan import EnvironmentPlan
from mlkiln.fetch.supplier import Supplier
from mlkiln.frameworks.dependency import Dependency
from mlkiln.frameworks.library import extensible_frameworks
from mlkiln.frameworks.model import Framework
from mlkiln.lock.environment import Environment, LockedPackage
from mlkiln.options import PlanOptions, ToolchainOptions, converted
from mlkiln.package.planning import plan_package
from mlkiln.plan.model import Plan

E = TypeVar("E", bound=Environment)

LONG_CPU_MINUTES = 60


def plan_builds(
    environment: EnvironmentPlan,
    toolchain: ToolchainOptions,
    supplier: Supplier,
    describe: Callable[[Framework, Artifact], Dependency | None],
) -> dict[str, Plan]:
    """Plan each compiled member against the environment's own frameworks, as `describe` sees their wheels.

    If it cannot tell without fetching one, nothing is planned.
    """
    if not environment.compiled:
        return {}
    dependencies = {}
    glibc = toolchain.glibc
    for framework in extensible_frameworks():
        member = environment.member(framework.package)
        if member is None:
            continue
        dependency = describe(framework, member.artifact) if member.is_wheel else None
        if dependency is None:
            return {}
        # The environment has what it requires already.
        dependencies[framework.name] = dependency.model_copy(update={"requires": ()})
        if not at_least(environment.glibc, dependency.given_abi.glibc):
            glibc = environment.private_glibc
    plans = {}
    for name, reference in environment.compiled.items():
        options = converted(toolchain, PlanOptions, package=reference, python=environment.python, glibc=glibc)
        with blaming(name):
            plans[name] = plan_package(options, supplier, hints=environment.hints, dependencies=dependencies, name=name)
    return plans


def with_routes(environment: E, plans: Mapping[str, Plan], wheelhouse: Wheelhouse) -> E:
    """Mark the sources whose wheels the wheelhouse has, and add the toolchain and the cost to the others."""
    members = []
    for member in environment.members:
        plan = plans.get(member.name)
        if _can_be_looked_up(member, plan) and wheelhouse.find(member, plan, environment.target, environment.python):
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
    return member.is_pure or plan is not None


def _cost_in_words(plan: Plan) -> str:
    tools = f"GCC {plan.choice.gcc}"
    if plan.choice.cuda:
        tools = f"CUDA {plan.toolkit.version} and {tools}"
    for library in plan.settings.needs.conda:
        tools += f" and conda-forge's {library}"
    return f"With {tools}, in about {plan.estimate.cpu_minutes:.0f} CPU minutes."
