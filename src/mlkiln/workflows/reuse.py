"""How `build` reads and fills the wheelhouse."""

import logging
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from mlkiln.base.errors import BadInput, MlkilnError, StepFailed, Unavailable
from mlkiln.base.exclusive import using
from mlkiln.base.versions import at_least
from mlkiln.building.tree import Tree
from mlkiln.lock.model import Lock
from mlkiln.lock.replay import clashing_flags
from mlkiln.lock.solve import make_lock, with_checks_of
from mlkiln.machine.system import glibc_version
from mlkiln.options import BuildOptions, as_list
from mlkiln.plan.model import Plan
from mlkiln.project.inference import parse_setting
from mlkiln.report.finished import FinishedBuild
from mlkiln.report.manifest import BUILD_LOG, REQUIRED, read_manifest
from mlkiln.report.ownership import refuse_to_replace
from mlkiln.report.previous_build import own_folder
from mlkiln.report.publish import BuildResult
from mlkiln.wheelhouse.arrival import has_arrived, take, verify_and_publish
from mlkiln.wheelhouse.entry import Entry
from mlkiln.wheelhouse.house import Wheelhouse
from mlkiln.wheelhouse.key import key_of_locked_package, key_of_plan, locked_inputs
from mlkiln.wheelhouse.matching import as_planned_today, serves
from mlkiln.wheelhouse.writing import Product
from mlkiln.workflows.wanted import Wanted, what_is_wanted

log = logging.getLogger(__name__)


def reused(wanted: Wanted, wheelhouse: Wheelhouse, earlier_log: str) -> BuildResult | None:
    """Fill the output folder from the wheelhouse. Return None if it has no wheel that passes the checks here."""
    with using(wanted.supplier.home):
        for entry, lock in arrivals(wanted, wheelhouse):
            try:
                return verify_and_publish(lock, wanted.supplier, wanted.out, earlier_log)
            except StepFailed as error:
                if entry is None:
                    log.warning("The wheel from the wheelhouse is not used: %s.", error.message)
                else:
                    wheelhouse.refuse(entry, error)
    return None


def arrivals(wanted: Wanted, wheelhouse: Wheelhouse) -> Iterator[tuple[Entry | None, Lock]]:
    """Fetch each wheel that would do, and yield its lock. It has no entry if an earlier command has fetched it."""
    home = wanted.supplier.home
    if _must_compile(wanted.options) or _lacks_what_it_requires(wanted):
        return
    required = FinishedBuild.read(wanted.options.against_build) if wanted.options.against_build else None
    if wanted.replayed and has_arrived(wanted.replayed, home) and not _is_compiled_here(wanted):
        yield None, _with_wheels_of(required, wanted.replayed)
        return
    for entry, built in _fitting(wanted, wheelhouse, required.lock if required else None):
        if _is_compiled_here(wanted):
            return
        log.info("Taking %s from %s. %s", entry.listing.wheel, entry.place, _how_it_was_built(built.plan))
        lock = wanted.replayed or _lock_for(built, wanted, required)
        try:
            take(entry, lock, home)
        except Unavailable as error:
            wheelhouse.refuse(entry, error)
            continue
        yield entry, _with_wheels_of(required, lock)


def with_what_it_requires(wanted: Wanted, wheelhouse: Wheelhouse) -> Wanted:
    """If the wheelhouse has the recipe that this one requires, take that, and return a build against it."""
    if _must_compile(wanted.options) or not _lacks_what_it_requires(wanted):
        return wanted
    locked = wanted.replayed.required if wanted.replayed else None
    plan = locked.plan if locked else wanted.plan.required
    if plan is None:
        return wanted
    options = replace(wanted.options, out=wanted.out / REQUIRED, source=None)
    required = Wanted(options, plan, locked, wanted.supplier)
    if next(_fitting(required, wheelhouse, None), None) is None:
        return wanted
    refuse_to_replace(wanted.out, wanted.replayed or Lock(plan=wanted.plan, packages={}))
    wanted.out.mkdir(parents=True, exist_ok=True)
    own_folder(required.out)
    if reused(required, wheelhouse, "") is None:
        return wanted
    return what_is_wanted(replace(wanted.options, against=required.out), wanted.plan.hints)


def keep(result: BuildResult, lock: Lock, options: BuildOptions, wheelhouse: Wheelhouse) -> None:
    """Keep the wheel of a build that has failed no check, and those that were built for it."""
    if result.wheel is None or result.failed_checks:
        return
    out = result.out
    for each in [lock] if options.against_build else lock.chain:
        manifest = read_manifest(out)
        # Each edit of such a folder would add a wheel that nobody asks for again.
        is_being_edited = any(source.is_users_folder for source in each.plan.sources.values())
        if manifest.wheel and (wheelhouse.is_named or not is_being_edited):
            prefix = out / manifest.folders[0] if manifest.folders else None
            product = Product(out / manifest.wheel.file, each, out / BUILD_LOG, prefix, manifest.wheel.sha256)
            wheelhouse.keep(_keys(each.plan, options)[0], product)
        out /= REQUIRED


def _with_wheels_of(required: FinishedBuild | None, lock: Lock) -> Lock:
    """This hashes them, so it waits until a wheel has been taken."""
    return lock.model_copy(update={"required_wheels": required.wheels() if required else ()})


def _must_compile(options: BuildOptions) -> bool:
    return bool(options.rebuild or options.from_source or options.no_cache or options.refresh or options.until)


def _lacks_what_it_requires(wanted: Wanted) -> bool:
    return wanted.plan.required_recipe is not None and not wanted.options.against_build


def _keys(plan: Plan, options: BuildOptions) -> list[str]:
    """List the keys that the build's wheel may be under. It is kept under the first."""
    if not plan.inferred:
        return [key_of_plan(plan)]
    if options.lock:
        return [key_of_locked_package(plan), key_of_plan(plan)]
    given = dict(map(parse_setting, as_list(options.set)))
    return [key_of_plan(plan, sorted(given.items())), key_of_locked_package(plan)]


def _fitting(wanted: Wanted, wheelhouse: Wheelhouse, required: Lock | None) -> Iterator[tuple[Entry, Lock]]:
    plan = wanted.plan
    main = plan.sources["main"]
    if plan.inferred and main.artifact.sha256 is None:
        pinned = main.model_copy(update={"artifact": wanted.supplier.pin_commit(main.artifact)})
        plan = plan.model_copy(update={"sources": {"main": pinned}})
    for entry in wheelhouse.with_key(*_keys(plan, wanted.options)):
        if entry.lock and _would_do(entry.lock, wanted, required):
            yield entry, entry.lock


def _would_do(built: Lock, wanted: Wanted, required: Lock | None) -> bool:
    if wanted.replayed:
        return locked_inputs(built) == locked_inputs(wanted.replayed)
    if (built.required and locked_inputs(built.required)) != (required and locked_inputs(required)):
        return False
    plan = wanted.plan
    choice = built.plan.choice
    if choice.cpu != plan.choice.cpu or not at_least(glibc_version() or choice.glibc, choice.glibc):
        return False
    if wanted.options.cuda_home and (choice.cuda and choice.cuda.model_dump()) != plan.toolkit.model_dump():
        return False
    if any(clashing_flags(built.plan, None, replace(wanted.options, with_=(), without=()))):
        return False
    with suppress(BadInput):  # the recipe may no longer take that toolchain
        return built.plan.version == plan.version and serves(built.plan, plan, plan.target)
    return False


def _is_compiled_here(wanted: Wanted) -> bool:
    """Tell whether this home has the very tree, which gives the wheel sooner, and a full report."""
    try:
        lock = wanted.replayed or make_lock(wanted.plan, replace(wanted.supplier, offline=True), download=False)
    except MlkilnError:
        return False
    return (Tree.of(lock, wanted.supplier.home).records / "compile/done").exists()


def _lock_for(built: Lock, wanted: Wanted, required: FinishedBuild | None) -> Lock:
    """Return the entry's lock, with the checks that the recipe has today, and with this machine's dependency."""
    current = as_planned_today(built.plan, wanted.plan) if not wanted.plan.inferred else built.plan
    current = current.model_copy(update={"dependency": wanted.plan.dependency})
    lock = built.model_copy(update={"required": required.lock if required else None})
    return with_checks_of(current, lock, wanted.supplier)


def _how_it_was_built(plan: Plan) -> str:
    choice = plan.choice
    words = f"It was built with GCC {choice.gcc} for glibc {choice.glibc}"
    if choice.cuda:
        words += f", and with CUDA {choice.cuda.version} for SM {', '.join(choice.sms)}"
    return f"{words}. --from-source compiles it instead."
