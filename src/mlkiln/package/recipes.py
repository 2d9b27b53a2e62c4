"""Plans the recipe that --recipe names: by itself, on a finished build, or against an existing framework."""

from dataclasses import replace
from pathlib import Path

from mlkiln.base.errors import BadInput
from mlkiln.base.versions import major_minor
from mlkiln.catalog.model import load_catalog
from mlkiln.fetch.supplier import Supplier
from mlkiln.frameworks.dependency import Dependency
from mlkiln.machine.target import target_of_build
from mlkiln.options import PlanOptions
from mlkiln.plan.features import choose_features, with_evident_cuda
from mlkiln.plan.model import Plan
from mlkiln.plan.planner import plan_here
from mlkiln.recipe.library import LoadedRecipe, find_recipes, load_recipe, with_exact_releases


def plan_named_recipe(options: PlanOptions, supplier: Supplier, *, failed_gccs: tuple[str, ...], fetches: bool) -> Plan:
    candidates = find_recipes(str(options.recipe))
    if options.against_build:
        from mlkiln.package.on_a_build import plan_on_a_build

        return plan_on_a_build(candidates, options.against_build, options)
    target = target_of_build(options, load_catalog())
    recipe = candidates[0].recipe
    against = options.against or recipe.against
    if not against:
        return plan_here([with_evident_cuda(loaded, target) for loaded in candidates], options, target, failed_gccs)

    from mlkiln.package.against import DependencySearch, framework_named_by

    loaded = with_evident_cuda(candidates[0], target)
    features = choose_features(_with_own_features(loaded), options.with_, options.without)
    search = DependencySearch(
        framework=framework_named_by(Path(against)),
        target=target,
        on_gpu=features.get("cuda", False),
        pythons=recipe.accepts.python,
    )
    dependency = search.find(Path(against), supplier, fetches=fetches)
    if loaded.required:
        loaded = _with_own_features(_release_for(dependency, candidates, loaded.required))
    return plan_here([loaded], options, target, failed_gccs, dependency)


def plan_against(file: Path, options: PlanOptions, dependency: Dependency) -> Plan:
    """Plan a recipe against a framework that takes the place of the recipe that it requires."""
    target = target_of_build(options, load_catalog())
    loaded = _with_own_features(with_evident_cuda(load_recipe(file), target))
    return plan_here([loaded], options, target, (), dependency)


def _release_for(dependency: Dependency, candidates: list[LoadedRecipe], required: LoadedRecipe) -> LoadedRecipe:
    """Return the candidate that requires this release of the framework, or else one of its series."""
    by_release: dict[str, LoadedRecipe] = {}
    for loaded in reversed(list(with_exact_releases(candidates))):
        if loaded.required:
            by_release[loaded.required.recipe.version] = loaded
    if dependency.release in by_release:
        return by_release[dependency.release]
    for release, loaded in by_release.items():
        if major_minor(release) == major_minor(dependency.release):
            return loaded
    raise BadInput(
        f"{candidates[0].name} requires {required.name} ({required.recipe.version}), not {dependency.title}.",
        "Name that release with --against, or drop --against to build it.",
    )


def _with_own_features(loaded: LoadedRecipe) -> LoadedRecipe:
    """Drop the features that came from the required recipe, which are for building that."""
    own = {"cuda"}
    for document in loaded.documents:
        own.update(document.data.get("features") or ())
    features = {name: feature for name, feature in loaded.recipe.features.items() if name in own}
    return replace(loaded, recipe=loaded.recipe.model_copy(update={"features": features}))
