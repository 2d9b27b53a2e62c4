"""`--against DIR`: the required recipe is not planned, because a finished build of it is at hand."""

from dataclasses import replace
from pathlib import Path

from mlkiln.deploy.finished import FinishedBuild
from mlkiln.errors import BadInput
from mlkiln.lock.replay import clashing_flags
from mlkiln.options import PlanOptions, as_list
from mlkiln.plan.features import choose_features, named_features
from mlkiln.plan.inherit import inherited_choice
from mlkiln.plan.model import Plan
from mlkiln.plan.render import render_plan
from mlkiln.recipe.library import LoadedRecipe


def plan_against(candidates: list[LoadedRecipe], folder: Path, options: PlanOptions) -> Plan:
    """`candidates` is one recipe, or a family with its newest first."""
    built = FinishedBuild.read(folder).lock.plan
    loaded = _first_that_requires(candidates, built, folder)
    inherited = built.choice.features
    clashes = list(clashing_flags(built, loaded, replace(options, with_=(), without=())))
    clashes += [f"--with {name}" for name in named_features(loaded, options.with_) if inherited.get(name) is False]
    clashes += [f"--without {name}" for name in named_features(loaded, options.without) if inherited.get(name)]
    if clashes:
        raise BadInput(
            f"The build in {folder} does not agree with {', '.join(clashes)}.",
            "Drop those flags: --against takes the target and the toolchain from that build.",
        )
    on, off = ([name for name in loaded.recipe.features if inherited.get(name) is state] for state in (True, False))
    features = choose_features(loaded, [*as_list(options.with_), *on], [*as_list(options.without), *off]) | inherited
    if built.choice.cuda and options.cuda_home:
        toolkit = built.toolkit.model_copy(update={"home": Path(options.cuda_home)})
        built = built.model_copy(update={"choice": built.choice.model_copy(update={"cuda": toolkit})})
    plan = render_plan(loaded, built.target, inherited_choice(loaded, features, built), options.source, built)
    return plan.model_copy(update={"against": folder})


def _first_that_requires(candidates: list[LoadedRecipe], built: Plan, folder: Path) -> LoadedRecipe:
    """Any recipe of the same release will do, such as a team's variant of the required one."""
    for loaded in candidates:
        wanted = loaded.required and loaded.required.recipe
        if wanted and (wanted.driver, wanted.version) == (built.driver, built.version):
            return loaded
    newest = candidates[0]
    if newest.required is None:
        raise BadInput(f"{newest.name} requires no other recipe.", "Drop --against.")
    raise BadInput(
        f"{newest.name} requires {newest.required.name} ({newest.required.recipe.version}), "
        f"and {folder} holds {built.recipe} ({built.version}).",
        f"Name a build of {newest.required.name}, or drop --against to make one.",
    )
