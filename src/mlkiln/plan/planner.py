"""From the user's options to a plan."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import get_args

from mlkiln.base.errors import BadInput, MlkilnError, NoSolution, did_you_mean
from mlkiln.base.versions import at_least
from mlkiln.catalog.model import Catalog, ProviderName, load_catalog
from mlkiln.catalog.spellings import parse_cuda, parse_gcc
from mlkiln.frameworks.dependency import Dependency
from mlkiln.machine.detect import detect_builder
from mlkiln.machine.model import Builder, Target
from mlkiln.options import PlanOptions, as_list
from mlkiln.plan.against import dependency_reason, narrowed
from mlkiln.plan.features import choose_features, named_features
from mlkiln.plan.fit import LIBRARIES, Request
from mlkiln.plan.model import Plan
from mlkiln.plan.refusal import Conflict, family_refusal
from mlkiln.plan.render import render_plan
from mlkiln.plan.resolve import inherited_choice, resolve
from mlkiln.recipe.library import LoadedRecipe, family_members


def plan_here(
    candidates: list[LoadedRecipe],
    options: PlanOptions,
    target: Target,
    failed_gccs: tuple[str, ...] = (),
    dependency: Dependency | None = None,
) -> Plan:
    """Make a plan with this machine as the builder."""
    catalog = load_catalog()
    cuda_home = Path(options.cuda_home) if options.cuda_home else None
    builder = detect_builder(catalog, cuda_home, _provider(options))
    builder = replace(builder, failed_gccs=failed_gccs)
    if dependency is None:
        return plan_first_that_fits(candidates, options, target, builder, catalog)
    on_gpu = choose_features(candidates[0], options.with_, options.without).get("cuda", False)
    loaded = narrowed(candidates[0], dependency, target, on_gpu=on_gpu)
    plan = plan_first_that_fits([loaded], options, target, builder, catalog)
    plan = _with_reason(plan, dependency_reason(dependency))
    return plan.model_copy(update={"dependency": dependency})


def plan_first_that_fits(
    candidates: list[LoadedRecipe], options: PlanOptions, target: Target, builder: Builder, catalog: Catalog
) -> Plan:
    """Plan the first candidate that fits the target. They are one recipe, or a family with its newest first."""
    is_family = len(candidates) > 1
    refusals: list[NoSolution] = []
    for position, loaded in enumerate(candidates):
        try:
            plan = plan_recipe(loaded, options, target, builder, catalog)
        except NoSolution as refusal:
            refusals.append(refusal)
            continue
        if is_family:
            older = _fitting_plans(candidates[position + 1 :], options, target, builder, catalog)
            plan = _with_reason(plan, f"{loaded.name} is the newest of its family that the target can run.")
            plan = _with_note_of_safer_release(plan, older, catalog)
        return plan

    for loaded, refused in zip(candidates, refusals, strict=True):
        libraries = refused.libraries_in_the_way if isinstance(refused, Conflict) else []
        if libraries and set(libraries).isdisjoint(named_features(loaded, options.with_)):
            fewer = replace(options, without=[*as_list(options.without), *libraries])
            titles = " and ".join(LIBRARIES[name] for name in libraries)
            with suppress(NoSolution, BadInput):  # a feature that the user asked for may require it
                plan = plan_recipe(loaded, fewer, target, builder, catalog)
                return _with_note(plan, f"{titles} cannot be had for this target, so this build goes without.")

    if is_family:
        error = family_refusal(candidates[0].recipe.family or "", newest=refusals[0], oldest=refusals[-1])
    else:
        relatives = list(_fitting_plans(_relatives(candidates[0]), options, target, builder, catalog))
        error = NoSolution(refusals[0].message, _suggest_relatives(candidates[0], relatives), *refusals[0].suggestions)
    if error.suggestions:
        raise NoSolution(error.message, *error.suggestions)
    if options.cuda:
        raise NoSolution(error.message, "Change or drop the --cuda flags.")
    raise NoSolution(error.message, "--without cuda builds for the CPU.")


def _with_reason(plan: Plan, reason: str) -> Plan:
    choice = plan.choice.model_copy(update={"reasons": (reason, *plan.choice.reasons)})
    return plan.model_copy(update={"choice": choice})


def _with_note(plan: Plan, note: str) -> Plan:
    return plan.model_copy(update={"notes": (note, *plan.notes)})


def _with_note_of_safer_release(plan: Plan, older: Iterator[Plan], catalog: Catalog) -> Plan:
    """If the plan is risky, note the newest of the older plans that is not. They are made only as they are needed."""
    if not _is_risky(plan, catalog):
        return plan
    for other in older:
        if not _is_risky(other, catalog):
            note = f"{_recipe_flag(other)} fits with a toolkit that is made for this driver and glibc."
            return _with_note(plan, note)
    return plan


def _is_risky(plan: Plan, catalog: Catalog) -> bool:
    """Tell whether a plan rests on minor-version compatibility, or on a glibc that its toolkit is not shipped for."""
    if plan.choice.cuda is None:
        return False
    toolkit = catalog.toolkit(plan.toolkit.version)
    if plan.target.glibc and toolkit.tested_glibc and not at_least(plan.target.glibc, toolkit.tested_glibc):
        return True
    return plan.choice.min_driver != toolkit.driver


def _fitting_plans(
    recipes: list[LoadedRecipe], options: PlanOptions, target: Target, builder: Builder, catalog: Catalog
) -> Iterator[Plan]:
    """Yield the plans of those recipes that fit, each with the recipe's own source."""
    for loaded in recipes:
        try:
            plan = plan_recipe(loaded, replace(options, source=None), target, builder, catalog)
        except MlkilnError:
            continue
        yield plan


def _relatives(loaded: LoadedRecipe) -> list[LoadedRecipe]:
    """List the family of this recipe or of one that it extends, newest first."""
    for document in loaded.documents:
        family = document.data.get("family")
        if family:
            return family_members(family)
    return []


def _suggest_relatives(refused: LoadedRecipe, fitting: list[Plan]) -> str:
    """Name some of the relatives that fit. Of a long family, those are the newest and the two nearest on each side."""
    if not fitting:
        return ""
    newer = [plan for plan in fitting if at_least(plan.version, refused.recipe.version)]
    older = fitting[len(newer) :]
    newest = newer[:1]
    nearest_newer = newer[1:][-2:]
    nearest_older = older[:2]
    flags = ", ".join(_recipe_flag(plan) for plan in newest + nearest_newer + nearest_older)
    return f"These fit the target: {flags}."


def _recipe_flag(plan: Plan) -> str:
    if plan.choice.cuda:
        return f"--recipe {plan.recipe} (CUDA {plan.choice.cuda.version})"
    return f"--recipe {plan.recipe}"


def plan_recipe(loaded: LoadedRecipe, options: PlanOptions, target: Target, builder: Builder, catalog: Catalog) -> Plan:
    """Plan one recipe. A cuDNN or NCCL that conda-forge may not have is left out, unless the user asked for it."""
    plan = _plan_with_features(loaded, options, target, builder, catalog)
    for name, title in LIBRARIES.items():
        if not _uses_unseen_library(plan, name, catalog):
            continue
        note = f"No {title} for CUDA {plan.toolkit.version} has been seen on conda-forge"
        if name in named_features(loaded, options.with_):
            note += f", so `lock` and `build` may fail to find one. Then drop --with {name}."
        else:
            options = replace(options, without=[*as_list(options.without), name])
            plan = _plan_with_features(loaded, options, target, builder, catalog)
            note += f", so this build leaves {title} out."
        plan = _with_note(plan, note)
    return plan


def _uses_unseen_library(plan: Plan, name: str, catalog: Catalog) -> bool:
    chosen = plan.choice.libraries.get(name)
    return any(library.version == chosen and not library.seen for library in catalog.libraries[name])


def _plan_with_features(
    loaded: LoadedRecipe, options: PlanOptions, target: Target, builder: Builder, catalog: Catalog
) -> Plan:
    request = Request(
        name=loaded.name,
        recipe=loaded.recipe,
        features=choose_features(loaded, options.with_, options.without),
        target=target,
        builder=builder,
        catalog=catalog,
        cuda=parse_cuda(options.cuda, catalog) if options.cuda else "",
        gcc=parse_gcc(options.gcc, catalog) if options.gcc else "",
        provider=_provider(options),
        standards=_cxx_standards(loaded),
    )
    if (options.cuda or request.provider) and not request.features.get("cuda"):
        raise BadInput(
            f"A --cuda flag names a toolkit, but {loaded.name} is planned as a build without CUDA.",
            "Add --with cuda, or drop the --cuda flags.",
        )
    # Which parts a recipe needs may depend on the toolkit, and a local toolkit fits only if it has them.
    while True:
        plan = _plan_request(loaded, request, options.source)
        _refuse_unknown_parts(loaded, plan, catalog)
        parts = frozenset(plan.toolkit_parts)
        if not _local_toolkit_lacks(parts, plan, builder):
            return plan
        request = replace(request, parts=request.parts | parts)


def _cxx_standards(loaded: LoadedRecipe) -> frozenset[str]:
    """Return the C++ standards that a recipe and those that it requires state."""
    standards: set[str] = set()
    if loaded.recipe.cxx_standard:
        standards.add(loaded.recipe.cxx_standard)
    if loaded.required:
        standards |= _cxx_standards(loaded.required)
    return frozenset(standards)


def _plan_request(loaded: LoadedRecipe, request: Request, source: Path | None) -> Plan:
    """Plan a recipe. If it requires another, that one is planned first and decides the toolchain."""
    required = loaded.required
    if required is None:
        return render_plan(loaded, request.target, resolve(request), source)
    features = {name: request.features[name] for name in required.recipe.features}
    required_request = replace(request, name=required.name, recipe=required.recipe, features=features)
    required_plan = _plan_request(required, required_request, source=None)
    choice = inherited_choice(loaded, request.features, required_plan)
    return render_plan(loaded, request.target, choice, source, required_plan)


def _refuse_unknown_parts(loaded: LoadedRecipe, plan: Plan, catalog: Catalog) -> None:
    known = catalog.cuda.parts
    for part in plan.settings.needs.cuda:
        if part not in known:
            valid = f"The parts are: {', '.join(known)}."
            raise loaded.error(part, f"a toolkit has no part {part!r}", did_you_mean(part, known), valid)


def _local_toolkit_lacks(parts: frozenset[str], plan: Plan, builder: Builder) -> bool:
    """Tell whether the plan uses a toolkit of the builder's that lacks one of these parts."""
    if plan.choice.cuda is None:
        return False
    return any(local.home == plan.toolkit.home and not parts <= local.parts for local in builder.toolkits)


def _provider(options: PlanOptions) -> ProviderName | None:
    """Return the provider that the user asks for, if any."""
    given = (options.cuda_provider or "").lower()
    if options.cuda_home:
        if given not in ("", "local"):
            message = f"--cuda-home names a local toolkit, and --cuda-provider asks for {given}."
            raise BadInput(message, "Drop one of them.")
        return "local"
    if not given:
        return None
    providers: tuple[ProviderName, ...] = get_args(ProviderName)
    for provider in providers:
        if provider == given:
            return provider
    valid = f"The providers are: {', '.join(providers)}."
    raise BadInput(f"There is no CUDA provider {given!r}.", did_you_mean(given, providers), valid)
