"""Tells whether a wheel that was built by one plan can stand in for that of another."""

from mlkiln.machine.model import Target
from mlkiln.machine.verdict import judge
from mlkiln.plan.model import Plan
from mlkiln.plan.render import render_plan
from mlkiln.recipe.library import load_recipe
from mlkiln.wheelhouse.key import recipe_inputs


def serves(built: Plan, wanted: Plan, target: Target) -> bool:
    """The two plans have the same key."""
    if not _has_the_dependency(built, wanted) or features_of(built) != features_of(wanted):
        return False
    # A fact that the target leaves open is taken to be no better than the plan's.
    facts = {
        "glibc": wanted.choice.glibc,
        "driver": target.driver or wanted.choice.min_driver,
        "cpu": wanted.choice.cpu,
        "python": None,
    }
    if not runs_on(built, target.model_copy(update=facts)):
        return False
    return wanted.inferred or recipe_inputs(as_planned_today(built, wanted)) == recipe_inputs(built)


def runs_on(built: Plan, target: Target) -> bool:
    """Tell whether it has machine code for each card, and the PTX that was asked for, and needs nothing newer."""
    if built.choice.cuda and not set(target.ptx) <= set(built.choice.ptx):
        return False
    problems = judge(built.choice.demands, target).problems
    return all(problem.cause == "built-without-cuda" for problem in problems)


def as_planned_today(built: Plan, wanted: Plan) -> Plan:
    """Return the wanted plan for the toolchain and the SMs of the built one. A lock has no recipe to ask."""
    if wanted.recipe_file is None:
        return wanted
    plan = render_plan(load_recipe(wanted.recipe_file), built.target, built.choice, required=wanted.required)
    sources = plan.sources | {"main": wanted.sources["main"]}  # --source may have given it
    return plan.model_copy(update={"sources": sources})


def features_of(plan: Plan) -> set[str]:
    return {name for name, is_on in plan.choice.features.items() if is_on}


def _has_the_dependency(built: Plan, wanted: Plan) -> bool:
    if built.prebuilt is None or wanted.prebuilt is None:
        return built.dependency == wanted.dependency
    one = built.prebuilt.given_wheel
    other = wanted.prebuilt.given_wheel
    # Two builds of a framework may have one name. An index need not state a checksum before its file is fetched.
    is_same_content = None in (one.sha256, other.sha256) or one.sha256 == other.sha256
    return (built.prebuilt.version, one.file) == (wanted.prebuilt.version, other.file) and is_same_content
