"""Gets the frameworks of an environment that no official wheel supplies, and asks before anything long is compiled."""

from collections.abc import Mapping, Sequence

from mlkiln.base.errors import BadInput, StepFailed
from mlkiln.base.files import remove, value_digest
from mlkiln.base.invocation import invocation
from mlkiln.environment.builds import long_builds, with_routes
from mlkiln.environment.plan import Planned
from mlkiln.lock.environment import Environment
from mlkiln.options import BuildOptions, EnvironmentOptions, converted
from mlkiln.plan.hints import Hint
from mlkiln.plan.model import Plan
from mlkiln.wheelhouse.house import Wheelhouse
from mlkiln.wheelhouse.matching import features_of
from mlkiln.wheelhouse.members import obtain_frameworks
from mlkiln.workflows.build import build
from mlkiln.workflows.planner import Planner


def with_frameworks_fetched(planner: Planner, hints: Sequence[Hint], *, anew: bool = False) -> Planned:
    """Plan, and again whenever the wheelhouse's wheel of a framework turns out not to be whole."""
    planned = planner.plan(hints, anew=anew)
    while planned.plan.own_builds and not obtain_frameworks(planned.plan, planner.wheelhouse, planned.supplier):
        planned = planner.plan(hints, anew=True)
    return planned


def with_frameworks_built(
    planned: Planned, planner: Planner, hints: Sequence[Hint], options: EnvironmentOptions
) -> Planned:
    """Build each into the wheelhouse, and plan again, since only its wheel tells what it requires."""
    if not planned.plan.unbuilt_frameworks:
        return planned
    for plan in planned.plan.unbuilt_frameworks:
        _build(plan, options, planned)
    planner.wheelhouse.look_again()
    planned = with_frameworks_fetched(planner, hints, anew=True)
    for plan in planned.plan.unbuilt_frameworks:
        raise StepFailed(
            f"{plan.recipe} is built, but the wheelhouse has no wheel of it that meets the list.",
            f"Check the free space in {planner.wheelhouse.folder}, and run the command again.",
        )
    return planned


def refuse_unbuilt_frameworks(planned: Planned) -> None:
    for plan in planned.plan.unbuilt_frameworks:
        raise BadInput(
            f"A lock pins the wheel of {plan.recipe}, and the wheelhouse has none for this target.",
            f"`{invocation('install --long-builds')}` builds it, and its installation has a lock.",
            "Or name a --wheelhouse that has it.",
        )


def refuse_long_builds(environment: Environment, builds: Mapping[str, Plan], wheelhouse: Wheelhouse) -> None:
    long = long_builds(with_routes(environment, builds, wheelhouse), builds) if builds else ""
    if long:
        longest = max(builds, key=lambda name: builds[name].estimate.cpu_minutes)
        raise BadInput(long, "Add --long-builds to go ahead, or name a --wheelhouse that has it.").caused_by(longest)


def _build(plan: Plan, options: EnvironmentOptions, planned: Planned) -> None:
    choice = plan.choice
    out = planned.supplier.home.builds / f"{plan.recipe}-out-{value_digest(choice.model_dump(mode='json'))[:12]}"
    request = converted(
        options,
        BuildOptions,
        recipe=str(plan.recipe_file),
        python=choice.python,
        glibc=plan.target.glibc,
        with_=tuple(sorted(features_of(plan))),
        hints=None,
        out=out,
    )
    build(request).raise_if_failed(plan.recipe)
    remove(out)
