"""Takes up a stored lock. Nothing is solved again; whatever has changed since is named and refused."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from packaging.utils import canonicalize_name

from mlkiln.base.artifact import Artifact
from mlkiln.base.errors import BadInput, Unavailable
from mlkiln.base.invocation import invocation
from mlkiln.base.requirements import name_and_version, parse_requirements
from mlkiln.base.validation import load
from mlkiln.base.versions import within
from mlkiln.catalog.model import load_catalog
from mlkiln.catalog.spellings import parse_cuda, parse_gcc
from mlkiln.fetch.supplier import Supplier
from mlkiln.fetch.toolchain.providers import provider
from mlkiln.frameworks.installed import active_site, local_wheel
from mlkiln.lock.environment import is_environment_lock
from mlkiln.lock.fit import clashing_target_flags, require_glibc_here
from mlkiln.lock.model import LOCK, Lock
from mlkiln.lock.recipe_changes import recipe_changes, with_locked_checks, with_matched_folders
from mlkiln.machine.detect import detect_builder
from mlkiln.options import PlanOptions, as_list
from mlkiln.plan.features import named_features
from mlkiln.plan.model import ESCAPED_TREE, OWN_SOURCE, TREE, Plan
from mlkiln.plan.render import local_artifact, render_plan
from mlkiln.project.inference import parse_setting
from mlkiln.recipe.library import LoadedRecipe, find_recipes, recipe_files


def read_lock(path: Path) -> Lock:
    """Read the lock of a build, and refuse one that is incomplete."""
    if is_environment_lock(path):
        raise BadInput(f"{path} is the lock of an environment.", f"Give it to `{invocation('install --lock')}`.")
    lock = load(path, Lock)
    unpinned = _unpinned_files(lock)
    if unpinned:
        raise BadInput(
            f"{path} has no sha256 for {', '.join(unpinned)}.", f"Write it again with `{invocation('lock')}`."
        )
    lacking: set[str] = set()
    for part in lock.chain:
        lacking |= _lacking_keys(part)
    if lacking:
        raise BadInput(f"{path} is cut short: it lacks {', '.join(sorted(lacking))}.", "Get a complete copy of it.")
    return lock


def _unpinned_files(lock: Lock) -> list[str]:
    files = []
    for artifact in lock.all_artifacts:
        may_be_unpinned = lock.toolchain_only and artifact.kind == "local"
        if artifact.sha256 is None and not may_be_unpinned:
            files.append(artifact.file)
    return files


def _lacking_keys(lock: Lock) -> set[str]:
    """Return the roles that the plan needs and the lock lacks, and `required` if that is missing."""
    plan = lock.plan
    roles = {"gcc", "tools", "host", "python", "checks", *plan.choice.libraries}
    if plan.choice.cuda:
        roles.add("cuda")
    if plan.prebuilt:
        roles.add(plan.prebuilt.name)
    lacking = roles - lock.packages.keys()
    if plan.required_recipe and not lock.required:
        lacking.add("required")
    return lacking


def replay_lock(path: Path, options: PlanOptions, supplier: Supplier) -> Lock:
    """Return the stored lock, with this machine's paths for its local files."""
    lock = read_lock(path)
    locked = lock.plan
    loaded = None if locked.inferred else _locked_recipe(locked, options)
    clashes = [*clashing_flags(locked, loaded, options), *_clashing_source_flags(locked, options)]
    if clashes:
        raise BadInput(f"{path} was made for another {', '.join(clashes)}.", "Drop those flags.", _relock_advice())
    require_glibc_here(locked.choice.glibc, path)
    if loaded is None:
        return _replay_package(lock, path, options, supplier)
    if locked.prebuilt:  # it stands in for the recipe that would be built first
        loaded = replace(loaded, required=None)
    return _replay_recipe(lock, loaded, path, options, supplier)


def _relock_advice() -> str:
    return f"To build with the change, write a new lock with `{invocation('lock')}`."


def _locked_recipe(locked: Plan, options: PlanOptions) -> LoadedRecipe:
    if not options.recipe and locked.recipe not in recipe_files():
        raise BadInput(
            f"The lock was made for the recipe {locked.recipe}, which is not known here.", "Pass --recipe FILE."
        )
    for loaded in find_recipes(str(options.recipe or locked.recipe)):
        if loaded.name == locked.recipe:
            return loaded
    raise BadInput(f"The lock was made for the recipe {locked.recipe}, not {options.recipe}.", "Drop --recipe.")


def clashing_flags(locked: Plan, loaded: LoadedRecipe | None, options: PlanOptions) -> Iterator[str]:
    """Yield the flags that ask for another target, toolchain or features than the lock has.

    Flags that describe a machine on which the locked build runs are fine, so a script can repeat them.
    """
    catalog = load_catalog()
    choice = locked.choice
    yield from clashing_target_flags(choice.demands, options)
    if options.cuda and not (choice.cuda and within(choice.cuda.version, parse_cuda(options.cuda, catalog))):
        yield "--cuda"
    if options.gcc and parse_gcc(options.gcc, catalog) != choice.gcc:
        yield "--gcc"
    if options.cuda_provider and not (choice.cuda and choice.cuda.provider == options.cuda_provider.lower()):
        yield "--cuda-provider"
    wanted_on = _feature_names(loaded, options.with_)
    wanted_off = _feature_names(loaded, options.without)
    locked_on = {name for name, is_on in choice.features.items() if is_on}
    if not locked_on.issuperset(wanted_on) or locked_on.intersection(wanted_off):
        yield "--with or --without"


def _feature_names(loaded: LoadedRecipe | None, given: Sequence[str]) -> list[str]:
    if loaded:
        return named_features(loaded, given)
    return re.findall(r"[\w-]+", " ".join(as_list(given)).lower())


def _clashing_source_flags(locked: Plan, options: PlanOptions) -> Iterator[str]:
    """Yield the flags that ask for another package, dependency or setting than the lock has.

    A flag that names a path is judged later, by what the path holds.
    """
    main = locked.sources["main"].artifact
    flag_of_the_other_kind = options.recipe if locked.inferred else options.package
    if flag_of_the_other_kind:
        yield "--recipe or --package"
    elif main.kind == "pypi" and options.package and not _meets(options.package, main.name or locked.recipe, main.file):
        yield "--package"
    dependency = locked.prebuilt
    if dependency and options.against:
        wheel = dependency.given_wheel
        if wheel.kind == "pypi" and not _meets(str(options.against), dependency.name, wheel.file):
            yield "--against"
    if not _has_settings(locked, as_list(options.set)):
        yield "--set"


def _meets(requirement: str, name: str, file: str) -> bool:
    """Tell whether a wheel or an sdist of the package `name` meets the requirement."""
    for wanted in parse_requirements([requirement]):
        if canonicalize_name(wanted.name) == name:
            _, version = name_and_version(file)
            if wanted.specifier.contains(version, prereleases=True):
                return True
    return False


def _has_settings(locked: Plan, assignments: Sequence[str]) -> bool:
    """Tell whether the plan has each NAME=VALUE, as a variable, a config setting, or an option of CMake or Meson."""
    settings = locked.settings
    locked_values = {**settings.cmake, **settings.env}
    for name, values in settings.config_settings.items():
        locked_values[name] = values[-1]
    meson_options = settings.config_settings.get("setup-args", ())
    for assignment in assignments:
        name, value = parse_setting(assignment)
        value = value.replace(TREE, ESCAPED_TREE)
        if locked_values.get(name) != value and f"-D{name}={value}" not in meson_options:
            return False
    return True


def _replay_package(lock: Lock, path: Path, options: PlanOptions, supplier: Supplier) -> Lock:
    """Take up the lock of an inferred recipe. There is nothing to compare it with, as the lock is all there is."""
    main = lock.plan.sources["main"]
    if main.artifact.kind == "local":
        main = main.model_copy(update={"artifact": _local_package(main.artifact, path, options)})
    if lock.required and not (options.against_build and _is_built_in(options.against_build, lock.required)):
        raise BadInput(
            f"{path} was made against a build of {lock.plan.required_recipe}.", "Name that build with --against."
        )
    plan = lock.plan.model_copy(update={"sources": {"main": main}, "accept_licenses": options.accept_licenses})
    return _on_this_machine(lock, plan, path, options, supplier)


def _local_package(locked: Artifact, path: Path, options: PlanOptions) -> Artifact:
    """Return the local source that --package names, if it is the locked one."""
    if not (options.package and Path(options.package).expanduser().exists()):
        raise BadInput(f"{path} was made from a local source.", "Give the same one again with --package.")
    here = local_artifact(Path(options.package).expanduser().resolve())
    if locked.sha256 not in (None, here.sha256):
        raise BadInput(
            f"{options.package} has changed since {path} was written.",
            _relock_advice(),
            f"`{invocation('lock --toolchain-only')}` writes a lock that lets the source change.",
        )
    return here.model_copy(update={"file": OWN_SOURCE})


def _replay_recipe(lock: Lock, loaded: LoadedRecipe, path: Path, options: PlanOptions, supplier: Supplier) -> Lock:
    """Render the recipe again for the locked choice, and refuse it if the result is not the locked plan."""
    required = _replay_required(lock, loaded, path, options, supplier)
    required_plan = required.plan if required else None
    current = render_plan(loaded, lock.plan.target, lock.plan.choice, options.source, required_plan)
    current = with_locked_checks(current, lock.plan, loaded)
    locked, current = with_matched_folders(lock.plan, current)
    _refuse_changes(locked, current, loaded, path)
    # The recipe's URL may hold a login, and only the lock knows the checksum of a git commit.
    sources = {}
    for name, source in current.sources.items():
        pinned = source.artifact.model_copy(update={"sha256": locked.sources[name].artifact.sha256})
        sources[name] = source.model_copy(update={"artifact": pinned})
    plan = current.model_copy(
        update={"sources": sources, "estimate": locked.estimate, "accept_licenses": options.accept_licenses}
    )
    lock = lock.model_copy(update={"required": required})
    return _on_this_machine(lock, plan, path, options, supplier)


def _refuse_changes(locked: Plan, current: Plan, loaded: LoadedRecipe, path: Path) -> None:
    changed = recipe_changes(locked, current)
    if not changed:
        return
    advice = []
    if locked.sources["main"].artifact.file == OWN_SOURCE:
        advice.append("The lock was made with --source: give the same source again.")
    advice.append("To repeat the locked build, restore the recipe and its files.")
    advice.append(_relock_advice())
    raise BadInput("\n  ".join([f"{loaded.name} has changed since {path} was written:", *changed]), *advice)


def _replay_required(
    lock: Lock, loaded: LoadedRecipe, path: Path, options: PlanOptions, supplier: Supplier
) -> Lock | None:
    """Take up the lock of the recipe that this one requires, if there is one."""
    required = lock.required
    recipe = loaded.required
    if (required is None) != (recipe is None):
        raise BadInput(f"`require` of {loaded.name} has changed since {path} was written.", _relock_advice())
    if options.against and not lock.plan.prebuilt:
        if not (required and _is_built_in(Path(options.against), required)):
            raise BadInput(
                f"{path} was not made against the build in {options.against}.", "Drop --against.", _relock_advice()
            )
        return required
    if required is None or recipe is None:
        return None
    locked_name = required.plan.recipe
    if recipe.name != locked_name:
        if locked_name not in recipe_files():
            raise BadInput(f"{path} was made against {locked_name}, which is not known here.", "Pass --against DIR.")
        recipe = find_recipes(locked_name)[0]
    return _replay_recipe(required, recipe, path, replace(options, source=None), supplier)


def _is_built_in(folder: Path, lock: Lock) -> bool:
    return read_lock(folder / LOCK).digest == lock.digest


def _on_this_machine(lock: Lock, plan: Plan, path: Path, options: PlanOptions, supplier: Supplier) -> Lock:
    """Return the lock with this plan, and with the paths of its local dependency and toolkit."""
    plan = plan.model_copy(update={"dependency": lock.plan.dependency})
    plan = with_local_dependency(plan, options.against, path)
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


def with_local_toolkit(lock: Lock, cuda_home: Path | None, supplier: Supplier) -> Lock:
    """Find again, by its digest, the builder's own toolkit that the lock names. Other locks are returned as is."""
    plan = lock.plan
    wanted = lock.packages.get("cuda")
    if not wanted or plan.toolkit.provider != "local":
        return lock
    if cuda_home:
        cuda_home = Path(cuda_home)  # a caller of the Python API may pass a string
    for toolkit in detect_builder(load_catalog(), cuda_home).toolkits:
        if toolkit.version != plan.toolkit.version:
            continue
        candidate = _with_toolkit_home(plan, toolkit.home)
        found = provider("local").pin(candidate, supplier)
        if _checksums(found) == _checksums(wanted):
            return lock.model_copy(update={"plan": candidate, "packages": lock.packages | {"cuda": found}})
    raise Unavailable(
        f"The lock names a local CUDA {plan.toolkit.version} with the digest {wanted[0].sha256}, "
        "and no toolkit on this machine matches it.",
        "Load its module, or name its folder with --cuda-home.",
        f"To use another toolkit, write a new lock with `{invocation('lock')}`.",
    )


def _with_toolkit_home(plan: Plan, home: Path) -> Plan:
    cuda = plan.toolkit.model_copy(update={"home": home})
    choice = plan.choice.model_copy(update={"cuda": cuda})
    return plan.model_copy(update={"choice": choice})


def _checksums(artifacts: Sequence[Artifact]) -> list[str | None]:
    return [artifact.sha256 for artifact in artifacts]
