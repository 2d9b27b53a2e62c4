"""Takes up a stored lock. Nothing is solved again; whatever has changed since is named and refused."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from mlkiln.catalog.model import load_catalog
from mlkiln.catalog.spellings import parse_cuda
from mlkiln.documents.validation import load
from mlkiln.errors import BadInput, NoSolution, Unavailable
from mlkiln.fetch.supplier import Supplier
from mlkiln.lock.model import Lock
from mlkiln.machine.detect import detect_builder
from mlkiln.machine.system import glibc_version
from mlkiln.machine.target import describe_target
from mlkiln.options import PlanOptions
from mlkiln.plan.features import choose_features
from mlkiln.plan.model import Plan
from mlkiln.plan.render import render_plan
from mlkiln.recipe.library import LoadedRecipe, find_recipes, recipe_files
from mlkiln.report.manifest import read_manifest
from mlkiln.toolchain.providers import provider
from mlkiln.versions import at_least, major_minor, within

_RELOCK = "To build with the change, write a new lock with `mlkiln lock`."


def read_lock(path: Path) -> Lock:
    lock = load(path, Lock)
    if unpinned := [artifact.file for artifact in lock.all_artifacts if artifact.sha256 is None]:
        raise BadInput(f"{path} has no sha256 for {', '.join(unpinned)}.", "Write it again with `mlkiln lock`.")
    if lacking := {name for each in lock.chain for name in _lacking(each)}:
        raise BadInput(f"{path} is cut short: it lacks {', '.join(sorted(lacking))}.", "Get a whole copy of it.")
    return lock


def _lacking(lock: Lock) -> set[str]:
    plan = lock.plan
    roles = {
        "gcc",
        "tools",
        "host",
        "python",
        "checks",
        *plan.choice.libraries,
        *(["cuda"] if plan.choice.cuda else []),
    }
    return roles - lock.packages.keys() | ({"required"} if plan.require and not lock.required else set())


def replay_lock(path: Path, options: PlanOptions, supplier: Supplier) -> Lock:
    """The lock, with this machine's paths for its local files."""
    lock = read_lock(path)
    locked = lock.plan
    loaded = _locked_recipe(locked, options)
    if clashes := list(clashing_flags(locked, loaded, options)):
        raise BadInput(f"{path} was made for another {', '.join(clashes)}.", "Drop those flags.", _RELOCK)
    if (glibc := glibc_version()) and not at_least(glibc, locked.choice.glibc):
        raise NoSolution(
            f"The toolchain of {path} needs glibc {locked.choice.glibc}, and this machine has {glibc}.",
            f"Write the lock with --glibc {glibc}.",
        )
    return _replayed(lock, loaded, path, options, supplier)


def _replayed(lock: Lock, loaded: LoadedRecipe, path: Path, options: PlanOptions, supplier: Supplier) -> Lock:
    locked, required = lock.plan, _replayed_required(lock, loaded, path, options, supplier)
    current = render_plan(loaded, locked.target, locked.choice, options.source, required.plan if required else None)
    if changes := list(_differences(_recipe_values(locked), _recipe_values(current))):
        was_own = locked.sources["main"].artifact.file == "own-source"
        raise BadInput(
            "\n  ".join([f"{loaded.name} has changed since {path} was written:", *changes]),
            "The lock was made with --source: give the same source again." if was_own else "",
            "To repeat the locked build, restore the recipe and its files.",
            _RELOCK,
        )
    # The recipe's URL may hold a login, and only the lock knows the checksum of a git commit.
    sources = dict(current.sources)
    for name, source in sources.items():
        pinned = source.artifact.model_copy(update={"sha256": locked.sources[name].artifact.sha256})
        sources[name] = source.model_copy(update={"artifact": pinned})
    update = {"sources": sources, "estimate": locked.estimate, "accept_licenses": options.accept_licenses}
    lock = lock.model_copy(update={"plan": current.model_copy(update=update), "required": required})
    return with_local_toolkit(lock, options.cuda_home, supplier)


def _replayed_required(
    lock: Lock, loaded: LoadedRecipe, path: Path, options: PlanOptions, supplier: Supplier
) -> Lock | None:
    required, base = lock.required, loaded.required
    if bool(required) != bool(base):
        raise BadInput(f"`require` of {loaded.name} has changed since {path} was written.", _RELOCK)
    if options.against:
        if not required or read_manifest(Path(options.against)).lock != required.digest:
            raise BadInput(f"{path} was not made against the build in {options.against}.", "Drop --against.", _RELOCK)
        return required
    if not (required and base):
        return None
    if base.name != (name := required.plan.recipe):
        if name not in recipe_files():
            raise BadInput(f"{path} was made against {name}, which is not known here.", "Pass --against DIR.")
        base = find_recipes(name)[0]
    return _replayed(required, base, path, replace(options, source=None), supplier)


def _locked_recipe(locked: Plan, options: PlanOptions) -> LoadedRecipe:
    if not options.recipe and locked.recipe not in recipe_files():
        raise BadInput(f"The lock is of the recipe {locked.recipe}, which is not known here.", "Pass --recipe FILE.")
    for loaded in find_recipes(str(options.recipe or locked.recipe)):
        if loaded.name == locked.recipe:
            return loaded
    raise BadInput(f"The lock is of the recipe {locked.recipe}, not {options.recipe}.", "Drop --recipe.")


def clashing_flags(locked: Plan, loaded: LoadedRecipe, options: PlanOptions) -> Iterator[str]:
    """Flags that agree with the lock are fine, so a script can pass the same ones to `lock` and `build`."""
    catalog, choice = load_catalog(), locked.choice
    if any(
        (options.target, options.partition, options.arch, options.driver, options.glibc, options.cpu, options.python)
    ):
        asked = describe_target(options, catalog)
        agrees = {
            "arch": not choice.cuda or {gpu.sm for gpu in asked.gpus} <= set(choice.sms),
            "driver": not (asked.driver and choice.min_driver) or at_least(asked.driver, choice.min_driver),
            "glibc": not asked.glibc or at_least(asked.glibc, choice.glibc),
            "cpu": asked.cpu in (None, choice.cpu),
            "python": not asked.python or major_minor(asked.python) == choice.python,
        }
        describes_all = options.target or options.partition
        yield from (f"--{flag}" for flag, ok in agrees.items() if not ok and (describes_all or getattr(options, flag)))
    if options.cuda and not (choice.cuda and within(choice.cuda.version, parse_cuda(options.cuda, catalog))):
        yield "--cuda"
    if options.cuda_provider and not (choice.cuda and choice.cuda.provider == options.cuda_provider.lower()):
        yield "--cuda-provider"
    if (options.with_ or options.without) and choose_features(
        loaded, options.with_, options.without
    ) != choice.features:
        yield "--with or --without"


def _recipe_values(plan: Plan) -> dict[str, Any]:
    values = plan.model_dump(mode="json", include={"version", "license", "driver", "settings", "sources", "checks"})
    for source in values["sources"].values():
        if source["artifact"]["kind"] == "git":
            del source["artifact"]["sha256"]  # a recipe knows only the commit
    patches = {patch.file: {"position": index, "sha256": patch.sha256} for index, patch in enumerate(plan.patches)}
    return {**values.pop("settings"), **values, "patches": patches}


def _differences(old: Any, new: Any, key: str = "") -> Iterator[str]:
    if isinstance(old, dict) and isinstance(new, dict):
        for name in old | new:
            yield from _differences(old.get(name), new.get(name), f"{key}.{name}".lstrip("."))
    elif old is None or new is None:
        yield from [f"{key} was {'added' if old is None else 'removed'}"] if old != new else []
    elif old != new:
        yield f"{key} was {old!r}, and is {new!r}" if len(f"{old}{new}") < 200 else f"{key} was changed"


def with_local_toolkit(lock: Lock, cuda_home: Path | None, supplier: Supplier) -> Lock:
    """If the lock names a toolkit of the builder's own, finds it again by its digest."""
    plan, wanted = lock.plan, lock.packages.get("cuda")
    if not wanted or plan.toolkit.provider != "local":
        return lock
    for toolkit in detect_builder(load_catalog(), cuda_home and Path(cuda_home)).toolkits:
        if toolkit.version == plan.toolkit.version:
            choice = plan.choice.model_copy(update={"cuda": plan.toolkit.model_copy(update={"home": toolkit.home})})
            here = plan.model_copy(update={"choice": choice})
            found = provider("local").pin(here, supplier)
            if [each.sha256 for each in found] == [each.sha256 for each in wanted]:
                return lock.model_copy(update={"plan": here, "packages": lock.packages | {"cuda": found}})
    raise Unavailable(
        f"The lock names a local CUDA {plan.toolkit.version} with the digest {wanted[0].sha256}, and none here has it.",
        "Load its module, or name its folder with --cuda-home.",
        "To use another toolkit, write a new lock with `mlkiln lock`.",
    )
