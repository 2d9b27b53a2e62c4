"""Takes up a stored lock. Nothing is solved again; whatever has changed since is named and refused."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from packaging.utils import canonicalize_name

from mlkiln.base.errors import BadInput, Unavailable
from mlkiln.base.paths import RECIPES
from mlkiln.base.requirements import name_and_version, parse_requirements
from mlkiln.base.validation import load
from mlkiln.base.versions import within
from mlkiln.catalog.model import load_catalog
from mlkiln.catalog.spellings import parse_cuda, parse_gcc
from mlkiln.fetch.supplier import Supplier
from mlkiln.fetch.toolchain.providers import provider
from mlkiln.frameworks.installed import active_site, local_wheel
from mlkiln.lock.differences import Change, changes, flattened
from mlkiln.lock.environment import is_environment_lock
from mlkiln.lock.fit import clashing_target_flags, require_glibc_here
from mlkiln.lock.model import LOCK, Lock
from mlkiln.machine.detect import detect_builder
from mlkiln.options import PlanOptions, as_list
from mlkiln.plan.features import named_features
from mlkiln.plan.model import OWN_SOURCE, Plan
from mlkiln.plan.render import local_artifact, render_plan
from mlkiln.project.inference import parse_setting
from mlkiln.recipe.library import LoadedRecipe, find_recipes, recipe_files

_RELOCK = "To build with the change, write a new lock with `mlkiln lock`."
_LEAVE_FREE = "`mlkiln lock --toolchain-only` writes one that leaves the source free."


def read_lock(path: Path) -> Lock:
    if is_environment_lock(path):
        raise BadInput(f"{path} is the lock of an environment.", "Give it to `mlkiln install --lock`.")
    lock = load(path, Lock)
    pinned = (each for each in lock.all_artifacts if not (lock.toolchain_only and each.kind == "local"))
    if unpinned := [artifact.file for artifact in pinned if artifact.sha256 is None]:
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
        *([plan.prebuilt.name] if plan.prebuilt else []),
    }
    return roles - lock.packages.keys() | ({"required"} if plan.required_recipe and not lock.required else set())


def replay_lock(path: Path, options: PlanOptions, supplier: Supplier) -> Lock:
    """The lock, with this machine's paths for its local files."""
    lock = read_lock(path)
    locked = lock.plan
    loaded = None if locked.inferred else _locked_recipe(locked, options)
    if clashes := [*clashing_flags(locked, loaded, options), *_other_package(locked, options)]:
        raise BadInput(f"{path} was made for another {', '.join(clashes)}.", "Drop those flags.", _RELOCK)
    require_glibc_here(locked.choice.glibc, path)
    if loaded is None:
        return _replayed_package(lock, path, options, supplier)
    return _replayed(lock, replace(loaded, required=None) if locked.prebuilt else loaded, path, options, supplier)


def _other_package(locked: Plan, options: PlanOptions) -> Iterator[str]:
    """A path is judged later, by what it holds."""
    main = locked.sources["main"].artifact
    if options.recipe if locked.inferred else options.package:
        yield "--recipe or --package"
    elif main.kind == "pypi" and options.package and not _meets(options.package, main.name or locked.recipe, main.file):
        yield "--package"
    dependency = locked.prebuilt
    is_official = dependency is not None and dependency.given_wheel.kind == "pypi"
    if (
        dependency
        and is_official
        and options.against
        and not _meets(str(options.against), dependency.name, dependency.given_wheel.file)
    ):
        yield "--against"
    values = locked.settings.env | {name: each[-1] for name, each in locked.settings.config_settings.items()}
    given = map(parse_setting, as_list(options.set))
    if any(values.get(name) != value and f"-D{name}={value}" not in str(locked.settings) for name, value in given):
        yield "--set"


def _meets(requirement: str, name: str, file: str) -> bool:
    wanted = parse_requirements([requirement])
    return any(
        canonicalize_name(each.name) == name and each.specifier.contains(name_and_version(file)[1], prereleases=True)
        for each in wanted
    )


def _replayed_package(lock: Lock, path: Path, options: PlanOptions, supplier: Supplier) -> Lock:
    """The lock is all that there is of an inferred recipe."""
    main = lock.plan.sources["main"]
    if main.artifact.kind == "local":
        if not (options.package and Path(options.package).expanduser().exists()):
            raise BadInput(f"{path} was made from a local source.", "Give the same one again with --package.")
        here = local_artifact(Path(options.package).expanduser().resolve())
        if main.artifact.sha256 not in (None, here.sha256):
            raise BadInput(f"{options.package} has changed since {path} was written.", _RELOCK, _LEAVE_FREE)
        main = main.model_copy(update={"artifact": here.model_copy(update={"file": OWN_SOURCE})})
    if lock.required and not (options.against_build and _is_built_in(options.against_build, lock.required)):
        raise BadInput(
            f"{path} was made against a build of {lock.plan.required_recipe}.", "Name that build with --against."
        )
    update = {"sources": {"main": main}, "accept_licenses": options.accept_licenses}
    return _on_this_machine(lock, lock.plan.model_copy(update=update), path, options, supplier)


def _is_built_in(folder: Path, lock: Lock) -> bool:
    return read_lock(folder / LOCK).digest == lock.digest


def _on_this_machine(lock: Lock, plan: Plan, path: Path, options: PlanOptions, supplier: Supplier) -> Lock:
    plan = with_local_dependency(plan.model_copy(update={"dependency": lock.plan.dependency}), options.against, path)
    lock = lock.model_copy(update={"plan": plan, "toolchain_only": False})
    return with_local_toolkit(lock, options.cuda_home, supplier)


def with_local_dependency(plan: Plan, against: Path | None, lock_or_build: Path) -> Plan:
    """Find again the wheel or the environment that the plan was made against, whose path no lock holds."""
    dependency = plan.prebuilt
    if dependency is None or dependency.given_wheel.kind != "local":
        return plan
    place = against or active_site(dependency.framework)
    if place:
        wheel = local_wheel(dependency.framework, place)
        if wheel.sha256 == dependency.given_wheel.sha256:
            return plan.with_dependency_at(wheel)
    what = "an environment that has it" if dependency.is_installed else dependency.given_wheel.file
    raise BadInput(f"{lock_or_build} was made against a particular {dependency.title}.", f"Name {what} with --against.")


def _replayed(lock: Lock, loaded: LoadedRecipe, path: Path, options: PlanOptions, supplier: Supplier) -> Lock:
    locked, required = lock.plan, _replayed_required(lock, loaded, path, options, supplier)
    current = render_plan(loaded, locked.target, locked.choice, options.source, required.plan if required else None)
    current = _with_locked_checks(current, locked, loaded)
    locked, current = _with_matched_folders(locked, current)
    if changed := changes(_recipe_values(locked), _recipe_values(current)):
        was_own = locked.sources["main"].artifact.file == OWN_SOURCE
        raise BadInput(
            "\n  ".join([f"{loaded.name} has changed since {path} was written:", *map(_in_words, changed)]),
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
    lock = lock.model_copy(update={"required": required})
    return _on_this_machine(lock, current.model_copy(update=update), path, options, supplier)


def _with_matched_folders(locked: Plan, current: Plan) -> tuple[Plan, Plan]:
    """A free folder is locked as it is now. A lock of mlkiln 0.1 also covers the files that git ignores."""
    old, new = dict(locked.sources), dict(current.sources)
    for name, source in current.sources.items():
        if name in old and source.is_users_folder and old[name].artifact.sha256 != source.artifact.sha256:
            if old[name].artifact.sha256 is None:
                old[name] = old[name].model_copy(update={"artifact": source.artifact})
            elif local_artifact(source.artifact.local_path, with_ignored=True).sha256 == old[name].artifact.sha256:
                whole = source.artifact.model_copy(update={"sha256": old[name].artifact.sha256})
                new[name] = source.model_copy(update={"artifact": whole, "with_ignored": True})
    return locked.model_copy(update={"sources": old}), current.model_copy(update={"sources": new})


def _with_locked_checks(current: Plan, locked: Plan, loaded: LoadedRecipe) -> Plan:
    """A later mlkiln may ship a better form of a check. That is no change of the user's, so the lock's own is run."""
    users = (document for document in loaded.documents if document.path.parent != RECIPES)
    own = {name for document in users for name in document.data.get("checks") or ()}
    checks = {name: check if name in own else locked.checks.get(name, check) for name, check in current.checks.items()}
    return current.model_copy(update={"checks": checks})


def _replayed_required(
    lock: Lock, loaded: LoadedRecipe, path: Path, options: PlanOptions, supplier: Supplier
) -> Lock | None:
    required, base = lock.required, loaded.required
    if bool(required) != bool(base):
        raise BadInput(f"`require` of {loaded.name} has changed since {path} was written.", _RELOCK)
    if options.against and not lock.plan.prebuilt:
        if not (required and _is_built_in(Path(options.against), required)):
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


def clashing_flags(locked: Plan, loaded: LoadedRecipe | None, options: PlanOptions) -> Iterator[str]:
    """Flags that describe a machine on which the locked build runs are fine, so a script can repeat them."""
    catalog, choice = load_catalog(), locked.choice
    yield from clashing_target_flags(choice.demands, options)
    if options.cuda and not (choice.cuda and within(choice.cuda.version, parse_cuda(options.cuda, catalog))):
        yield "--cuda"
    if options.gcc and parse_gcc(options.gcc, catalog) != choice.gcc:
        yield "--gcc"
    if options.cuda_provider and not (choice.cuda and choice.cuda.provider == options.cuda_provider.lower()):
        yield "--cuda-provider"
    on, off = (
        named_features(loaded, each) if loaded else re.findall(r"[\w-]+", " ".join(as_list(each)).lower())
        for each in (options.with_, options.without)
    )
    if not all(map(choice.features.get, on)) or any(map(choice.features.get, off)):
        yield "--with or --without"


def _recipe_values(plan: Plan) -> dict[str, str]:
    kept = {"version", "license", "backend", "settings", "sources", "patches", "checks"}
    values = plan.model_dump(mode="json", include=kept)
    for source in values["sources"].values():
        if source["artifact"]["kind"] == "git":
            del source["artifact"]["sha256"]  # a recipe knows only the commit
    return dict(flattened({**values.pop("settings"), **values}))


def _in_words(change: Change) -> str:
    if change.old is None or change.new is None:
        return f"{change.name} was {'added' if change.old is None else 'removed'}"
    is_short = len(change.old + change.new) < 200
    return f"{change.name} was {change.old!r}, and is {change.new!r}" if is_short else f"{change.name} was changed"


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
