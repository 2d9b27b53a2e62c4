"""Plans a recipe or a package against a finished build, whose target and toolchain it takes over."""

from dataclasses import replace
from pathlib import Path

from mlkiln.base.errors import BadInput
from mlkiln.lock.replay import clashing_flags
from mlkiln.options import PlanOptions, as_list
from mlkiln.plan.features import choose_features, named_features
from mlkiln.plan.model import Plan
from mlkiln.plan.render import render_plan
from mlkiln.plan.resolve import inherited_choice
from mlkiln.recipe.library import LoadedRecipe, with_exact_releases
from mlkiln.report.finished import FinishedBuild


def finished_plan(folder: Path) -> Plan:
    return FinishedBuild.read(folder).lock.plan


def plan_on_a_build(candidates: list[LoadedRecipe], folder: Path, options: PlanOptions) -> Plan:
    built = finished_plan(folder)
    loaded = _first_that_requires(candidates, built, folder)
    _refuse_clashing_flags(loaded, built, folder, options)
    inherited = built.choice.features
    turned_on = as_list(options.with_)
    turned_off = as_list(options.without)
    for name in loaded.recipe.features:
        if inherited.get(name) is True:
            turned_on.append(name)
        elif inherited.get(name) is False:
            turned_off.append(name)
    features = choose_features(loaded, turned_on, turned_off) | inherited
    if built.choice.cuda and options.cuda_home:
        toolkit = built.toolkit.model_copy(update={"home": Path(options.cuda_home)})
        built = built.model_copy(update={"choice": built.choice.model_copy(update={"cuda": toolkit})})
    plan = render_plan(loaded, built.target, inherited_choice(loaded, features, built), options.source, built)
    return plan.model_copy(update={"against": folder})


def _refuse_clashing_flags(loaded: LoadedRecipe, built: Plan, folder: Path, options: PlanOptions) -> None:
    inherited = built.choice.features
    clashes = list(clashing_flags(built, loaded, replace(options, with_=(), without=())))
    for name in named_features(loaded, options.with_):
        if inherited.get(name) is False:
            clashes.append(f"--with {name}")
    for name in named_features(loaded, options.without):
        if inherited.get(name):
            clashes.append(f"--without {name}")
    if clashes:
        raise BadInput(
            f"The build in {folder} does not agree with {', '.join(clashes)}.",
            "Drop those flags: --against takes the target and the toolchain from that build.",
        )


def _first_that_requires(candidates: list[LoadedRecipe], built: Plan, folder: Path) -> LoadedRecipe:
    """Return the candidate that goes with the build. Any recipe of the required release will do, such as a team's."""
    for loaded in with_exact_releases(candidates):
        if loaded.required is None:
            if loaded.recipe.backend == "pep517":
                return loaded
        elif (loaded.required.recipe.backend, loaded.required.recipe.version) == (built.backend, built.version):
            return loaded
    newest = candidates[0]
    if newest.required is None:
        raise BadInput(f"{newest.name} requires no other recipe.", "Drop --against.")
    raise BadInput(
        f"{newest.name} requires {newest.required.name} ({newest.required.recipe.version}), "
        f"and {folder} holds {built.recipe} ({built.version}).",
        f"Name a build of {newest.required.name}, or drop --against to make one.",
    )
