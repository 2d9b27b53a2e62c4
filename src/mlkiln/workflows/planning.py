"""From the user's options to a plan, which may rest on a finished build, and to the key of a CI cache."""

import shutil
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from mlkiln import __version__
from mlkiln.base.errors import BadInput, NoSolution
from mlkiln.base.files import value_digest
from mlkiln.base.paths import Home
from mlkiln.base.settings import debian_mirror_advice
from mlkiln.base.versions import at_least, major_minor
from mlkiln.catalog.model import load_catalog
from mlkiln.fetch.supplier import Supplier
from mlkiln.lock.model import Lock
from mlkiln.machine.apt import debian_archives
from mlkiln.machine.target import target_of_build
from mlkiln.options import CacheKeyOptions, MirrorOptions, Options, PlanOptions, as_list
from mlkiln.plan.against import OTHER_TORCH
from mlkiln.plan.features import choose_features, named_features, with_evident_cuda
from mlkiln.plan.model import Plan, Torch
from mlkiln.plan.planner import plan_here
from mlkiln.plan.render import render_plan
from mlkiln.plan.resolve import RankedToolkit, inherited_choice
from mlkiln.recipe.library import LoadedRecipe, find_recipes, load_recipe, with_exact_releases

_DROP = "Name that release with --against, or drop --against to build it."


def make_plan(options: PlanOptions, failed_gccs: tuple[str, ...] = (), *, fetches: bool = False) -> Plan:
    """With `fetches`, the wheel of a PyTorch to build against is fetched and read, once nothing speaks against it."""
    _refuse_stray_flags(options)
    plan_from = plan_package if options.package else _plan_recipe
    plan = plan_from(options, failed_gccs, fetches=False)
    if fetches and plan.torch and plan.torch.origin.kind == "pypi" and not plan.torch.requires:
        plan = plan_from(options, failed_gccs, fetches=True)
    notes = (*_obstacles_to_fetching(plan, options), *plan.notes)
    return plan.model_copy(update={"accept_licenses": options.accept_licenses, "notes": notes})


def _refuse_stray_flags(options: PlanOptions) -> None:
    if bool(options.recipe) == bool(options.package):
        if options.recipe:
            raise BadInput("Both --recipe and --package were given.", "Keep one of them.")
        raise BadInput(
            "No recipe was given.", "Pass --recipe NAME; `mlkiln recipes` lists the names. Or pass --package."
        )
    if options.package and options.source:
        raise BadInput("--source goes with --recipe.", "Give the source itself as --package.")
    if options.recipe and (options.set or options.save_recipe):
        raise BadInput("--set and --save-recipe go with --package.", "A recipe has `env` and `cmake` for its settings.")


def supplier_for(options: Options) -> Supplier:
    given = (getattr(options, name, None) for name in ("offline", "refresh"))
    return Supplier(Home.from_environment(), getattr(options, "mirror", None), *map(bool, given))


def _plan_recipe(options: PlanOptions, failed_gccs: tuple[str, ...], *, fetches: bool) -> Plan:
    candidates = find_recipes(str(options.recipe))
    if options.against_build:
        return _plan_against(candidates, options.against_build, options)
    target, recipe = target_of_build(options, load_catalog()), candidates[0].recipe
    against = options.against or (Path(recipe.against) if recipe.against else None)
    if against is None:
        return plan_here([with_evident_cuda(each, target) for each in candidates], options, target, failed_gccs)
    from mlkiln.workflows.torches import Search

    loaded = with_evident_cuda(candidates[0], target)
    on_gpu = choose_features(_with_own_features(loaded), options.with_, options.without).get("cuda", False)
    torch = Search(target, on_gpu, recipe.accepts.python).find(against, supplier_for(options), fetches=fetches)
    if base := loaded.required:
        required = {
            each.required.recipe.version: each for each in [*with_exact_releases(candidates)][::-1] if each.required
        }
        of_its_series = (
            each for version, each in required.items() if major_minor(version) == major_minor(torch.release)
        )
        if not (matching := required.get(torch.release) or next(of_its_series, None)):
            raise BadInput(
                f"{loaded.name} requires {base.name} ({base.recipe.version}), not torch {torch.version}.", _DROP
            )
        loaded = _with_own_features(matching)
    return plan_here([loaded], options, target, failed_gccs, torch)


def _with_own_features(loaded: LoadedRecipe) -> LoadedRecipe:
    """Those of a required recipe are for building that."""
    own = {name for document in loaded.documents for name in document.data.get("features") or ()}
    features = {name: each for name, each in loaded.recipe.features.items() if name in (*own, "cuda")}
    return replace(loaded, recipe=loaded.recipe.model_copy(update={"features": features}))


def plan_package(
    options: PlanOptions, failed_gccs: tuple[str, ...], *, fetches: bool, chosen: Torch | None = None
) -> Plan:
    """`chosen` is the PyTorch of an environment that is being put together."""
    from mlkiln.recipe.inference import Inference, TorchAtHand
    from mlkiln.report.finished import FinishedBuild
    from mlkiln.workflows import packages
    from mlkiln.workflows.torches import Search

    supplier, folder = supplier_for(options), options.against_build
    built = FinishedBuild.read(folder).lock.plan if folder else None
    target = built.target if built else target_of_build(options, load_catalog())
    with packages.opened(options, target, supplier) as inference:
        project, torch, at_hand = inference.project, None, None
        python, pythons = packages.python_for(project, target), packages.accepted_pythons(project)
        accepted = f">={pythons[0]},<={pythons[-1]}"
        if built:
            python = built.choice.python
            cuda = built.toolkit.version if built.choice.cuda else None
            at_hand = TorchAtHand(built.version, None, cuda) if built.backend == "pytorch" else None
        elif options.against or inference.uses_torch:
            on_gpu = inference.uses_cuda and packages.wants_gpu(options)
            search = Search(target, on_gpu, accepted, inference.torch_specifier(python), inference.torch_range)
            torch = chosen or search.find(options.against, supplier, fetches=fetches)
            python, at_hand = (
                torch.python,
                TorchAtHand(torch.release, f"torch=={torch.version}", torch.cuda, torch.parts),
            )
        if at_hand and not (wanted := inference.torch_specifier(python)).contains(at_hand.release):
            raise NoSolution(f"{project.name} requires torch{wanted}, not {at_hand.release}.", OTHER_TORCH)

        def text_for(each: Inference) -> str:
            return each.recipe_text(python, accepted, at_hand)

        loaded = load_recipe(Path(f"{project.name}.yaml"), text=text_for(inference))
        if folder:
            plan = _plan_against([loaded], folder, options)
        else:
            plan = plan_here([loaded], options, target, failed_gccs, torch)
        if options.save_recipe:
            packages.save_recipe(options.save_recipe, inference, text_for)
        main = plan.sources["main"]
        if main.artifact.path:  # named for its role, so that the same content gives the same lock from any folder
            main = main.model_copy(update={"artifact": main.artifact.model_copy(update={"file": "own-source"})})
        return plan.model_copy(
            update={"inferred": True, "project_identity": project.identity, "sources": {"main": main}}
        )


def cache_key(options: CacheKeyOptions) -> tuple[str, str]:
    """The key, and its prefix. An edit of the recipe leaves the prefix alone, so the compiler cache is still found."""
    from mlkiln.lock.replay import read_lock

    def unpinned(plan: Plan) -> Lock:
        return Lock(plan=plan, packages={}, required=unpinned(plan.required) if plan.required else None)

    locked = read_lock(options.lock) if options.lock else unpinned(make_plan(options))
    wording = {"reasons": True, "warnings": True}  # may name this machine's folders
    left_out: dict[str, Any] = {"plan": {"choice": wording}, "required": True}
    inputs = [lock.model_dump(mode="json", exclude_defaults=True, exclude=left_out) for lock in locked.chain]
    prefix = f"mlkiln-{locked.plan.recipe}-{value_digest(inputs[0]['plan']['choice'])[:12]}"
    return f"{prefix}-{value_digest([__version__, *inputs])[:20]}", prefix


def _plan_against(candidates: list[LoadedRecipe], folder: Path, options: PlanOptions) -> Plan:
    """The required recipe is not planned, because a finished build of it is at hand."""
    from mlkiln.lock.replay import clashing_flags
    from mlkiln.report.finished import FinishedBuild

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
    for loaded in with_exact_releases(candidates):
        wanted = loaded.required and loaded.required.recipe
        if not wanted and loaded.recipe.backend == "pep517":
            return loaded
        if wanted and (wanted.backend, wanted.version) == (built.backend, built.version):
            return loaded
    newest = candidates[0]
    if newest.required is None:
        raise BadInput(f"{newest.name} requires no other recipe.", "Drop --against.")
    raise BadInput(
        f"{newest.name} requires {newest.required.name} ({newest.required.recipe.version}), "
        f"and {folder} holds {built.recipe} ({built.version}).",
        f"Name a build of {newest.required.name}, or drop --against to make one.",
    )


def _obstacles_to_fetching(plan: Plan, options: PlanOptions) -> Iterator[str]:
    """What would keep `build` from fetching the inputs, as far as this machine shows without a network."""
    supplier = Supplier(Home.from_environment(), options.mirror if isinstance(options, MirrorOptions) else None)
    sources = [source.artifact for each in plan.to_build for source in each.sources.values()]
    from_debian = {
        each.file for each in sources if each.kind == "debian" and not (supplier.has(each) or supplier.copies(each))
    }
    if from_debian and not debian_archives():
        yield (
            f"`build` cannot fetch {len(from_debian)} of the sources: they come from Debian, and this machine's apt "
            f"does not point there. {debian_mirror_advice()}"
        )
    if any(each.kind == "git" for each in sources) and not shutil.which("git"):
        yield (
            "`build` cannot fetch a source that is a git commit: there is no git on PATH. Load a module that has git, "
            "or name a checkout with --source."
        )
    if isinstance(plan.choice.cuda, RankedToolkit) and plan.toolkit.provider == "runfile":
        yield from _installer_notes(plan)


def _installer_notes(plan: Plan) -> Iterator[str]:
    version = plan.toolkit.version
    yield (
        f"CUDA {version} needs NVIDIA's site and --accept-licenses, or a toolkit of your own as --cuda-home. "
        "mlkiln has not yet run a real installer of NVIDIA's."
    )
    # An older toolkit of the same major version runs wherever this one does.
    packaged = [
        toolkit.version
        for toolkit in load_catalog().toolkits
        if toolkit.apt and at_least(version, toolkit.version) and set(plan.choice.sms) <= set(toolkit.sms)
    ]
    if packaged:
        setting = "" if debian_archives() else f" {debian_mirror_advice()}"
        yield f"--cuda {packaged[-1]} takes Debian's packages instead, with which mlkiln has built.{setting}"
