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
    """With this machine as the builder."""
    catalog = load_catalog()
    builder = detect_builder(catalog, Path(options.cuda_home) if options.cuda_home else None, _provider(options))
    builder = replace(builder, failed_gccs=failed_gccs)
    if dependency is None:
        return plan_first_that_fits(candidates, options, target, builder, catalog)
    on_gpu = choose_features(candidates[0], options.with_, options.without).get("cuda", False)
    loaded = narrowed(candidates[0], dependency, target, on_gpu=on_gpu)
    plan = plan_first_that_fits([loaded], options, target, builder, catalog)
    choice = plan.choice.model_copy(update={"reasons": (dependency_reason(dependency), *plan.choice.reasons)})
    return plan.model_copy(update={"dependency": dependency, "choice": choice})


def plan_first_that_fits(
    candidates: list[LoadedRecipe], options: PlanOptions, target: Target, builder: Builder, catalog: Catalog
) -> Plan:
    """`candidates` is one recipe, or a family with its newest first."""
    refusals: list[NoSolution] = []
    for position, loaded in enumerate(candidates):
        try:
            plan = plan_recipe(loaded, options, target, builder, catalog)
        except NoSolution as refused:
            refusals.append(refused)
            continue
        if len(candidates) > 1:
            reasons = (f"{loaded.name} is the newest of its family that the target can run.", *plan.choice.reasons)
            older = _plans(
                candidates[position + 1 :] if _is_risky(plan, catalog) else [], options, target, builder, catalog
            )
            safer = next((each for each in older if not _is_risky(each, catalog)), None)
            notes = (f"{_flag(safer)} fits with a toolkit that is made for this driver and glibc.",) if safer else ()
            choice = plan.choice.model_copy(update={"reasons": reasons})
            plan = plan.model_copy(update={"choice": choice, "notes": (*notes, *plan.notes)})
        return plan
    if len(candidates) > 1:
        error = _family_refusal(candidates[0].recipe.family or "", refusals)
    else:
        relatives = _relatives_that_fit(candidates[0], options, target, builder, catalog)
        error = NoSolution(refusals[0].message, relatives, *refusals[0].suggestions)
    last_resort = "Change or drop the --cuda flags." if options.cuda else "--without cuda builds for the CPU."
    raise NoSolution(error.message, *error.suggestions or [last_resort])


def _is_risky(plan: Plan, catalog: Catalog) -> bool:
    """Whether it rests on minor-version compatibility, or on a glibc that NVIDIA does not ship the toolkit for."""
    if plan.choice.cuda is None:
        return False
    toolkit = catalog.toolkit(plan.toolkit.version)
    untested = plan.target.glibc and not at_least(plan.target.glibc, toolkit.tested_glibc or "0")
    return bool(untested) or plan.choice.min_driver != toolkit.driver


def _family_refusal(family: str, refusals: list[NoSolution]) -> NoSolution:
    """Each fact once: most are about the target, and the same for every release."""
    refusals = [refusals[0], refusals[-1]]  # the newest and the oldest show both ends
    facts = [line.strip() for each in refusals for line in each.message.splitlines()[1:] or [each.message]]
    suggestions = dict.fromkeys(text for refused in refusals for text in refused.suggestions)
    return NoSolution("\n  ".join([f"No release of {family} fits:", *dict.fromkeys(facts)]), *suggestions)


def plan_recipe(loaded: LoadedRecipe, options: PlanOptions, target: Target, builder: Builder, catalog: Catalog) -> Plan:
    plan = _plan_with_features(loaded, options, target, builder, catalog)
    for name, title in LIBRARIES.items():
        if any(row.version == plan.choice.libraries.get(name) and not row.seen for row in catalog.libraries[name]):
            note = f"No {title} for CUDA {plan.toolkit.version} has been seen on conda-forge"
            if name in named_features(loaded, options.with_):
                note += f", so `lock` and `build` may fail to find one. Then drop --with {name}."
            else:
                options = replace(options, without=[*as_list(options.without), name])
                plan = _plan_with_features(loaded, options, target, builder, catalog)
                note += f", so this build leaves {title} out."
            plan = plan.model_copy(update={"notes": (note, *plan.notes)})
    return plan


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
        standards=_standards(loaded),
    )
    if (options.cuda or request.provider) and not request.features.get("cuda"):
        raise BadInput("A toolkit was named for a build without CUDA.", "Add --with cuda, or drop the --cuda flags.")
    # Which parts a recipe needs may depend on the toolkit, and a local toolkit fits only if it has them.
    while True:
        plan = _plan_request(loaded, request, options.source)
        parts = _needed_parts(loaded, plan, catalog)
        local = plan.choice.cuda and plan.choice.cuda.home
        if all(parts <= toolkit.parts for toolkit in builder.toolkits if toolkit.home == local):
            return plan
        request = replace(request, parts=request.parts | parts)


def _standards(loaded: LoadedRecipe) -> frozenset[str]:
    own = frozenset(filter(None, [loaded.recipe.cxx_standard]))
    return own | _standards(loaded.required) if loaded.required else own


def _plan_request(loaded: LoadedRecipe, request: Request, source: Path | None) -> Plan:
    if (base := loaded.required) is None:
        return render_plan(loaded, request.target, resolve(request), source)
    features = {name: request.features[name] for name in base.recipe.features}
    required = _plan_request(base, replace(request, name=base.name, recipe=base.recipe, features=features), None)
    return render_plan(loaded, request.target, inherited_choice(loaded, request.features, required), source, required)


def _needed_parts(loaded: LoadedRecipe, plan: Plan, catalog: Catalog) -> frozenset[str]:
    known = catalog.cuda.parts
    for part in plan.settings.needs.cuda:
        if part not in known:
            valid = f"The parts are: {', '.join(known)}."
            raise loaded.error(part, f"a toolkit has no part {part!r}", did_you_mean(part, known), valid)
    return frozenset(plan.toolkit_parts)


def _provider(options: PlanOptions) -> ProviderName | None:
    given = (options.cuda_provider or "").lower()
    if options.cuda_home and given not in ("", "local"):
        raise BadInput(f"--cuda-home names a local toolkit, and --cuda-provider asks for {given}.", "Drop one of them.")
    if not given:
        return "local" if options.cuda_home else None
    providers: dict[str, ProviderName] = {name: name for name in get_args(ProviderName)}
    if given not in providers:
        valid = f"The providers are: {', '.join(providers)}."
        raise BadInput(f"There is no CUDA provider {given!r}.", did_you_mean(given, providers), valid)
    return providers[given]


def _relatives_that_fit(
    loaded: LoadedRecipe, options: PlanOptions, target: Target, builder: Builder, catalog: Catalog
) -> str:
    family = next((document.data["family"] for document in loaded.documents if document.data.get("family")), None)
    fitting = list(_plans(family_members(family) if family else [], options, target, builder, catalog))
    newer = [each for each in fitting if at_least(each.version, loaded.recipe.version)]
    # Of a long family: the newest, and the two nearest on each side.
    shown = [*newer[:1], *newer[1:][-2:], *fitting[len(newer) :][:2]]
    return f"These fit the target: {', '.join(map(_flag, shown))}." if shown else ""


def _plans(
    recipes: list[LoadedRecipe], options: PlanOptions, target: Target, builder: Builder, catalog: Catalog
) -> Iterator[Plan]:
    """Of those that fit."""
    for loaded in recipes:
        with suppress(MlkilnError):
            yield plan_recipe(loaded, replace(options, source=None), target, builder, catalog)


def _flag(plan: Plan) -> str:
    return f"--recipe {plan.recipe}" + (f" (CUDA {plan.choice.cuda.version})" if plan.choice.cuda else "")
