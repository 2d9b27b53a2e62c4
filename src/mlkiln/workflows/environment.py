"""What `plan`, `lock`, `install` and `verify` do for a whole environment."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from mlkiln.base.errors import BadInput, StepFailed
from mlkiln.base.exclusive import using
from mlkiln.base.files import write_named
from mlkiln.building.preflight import check_home
from mlkiln.cache.wheelhouse import Wheelhouse
from mlkiln.catalog.model import load_catalog
from mlkiln.environment.builds import long_builds, plan_builds, with_routes
from mlkiln.environment.compilers import with_compilers_planned
from mlkiln.environment.indexes import with_the_lists_indexes
from mlkiln.environment.lock import make_environment_lock
from mlkiln.environment.offline import keep_for_offline_use, kept_lock
from mlkiln.environment.plan import EnvironmentPlan, make_environment_plan
from mlkiln.environment.reading import read_spec
from mlkiln.environment.spec import EnvironmentSpec
from mlkiln.fetch.supplier import Supplier, supplier_for
from mlkiln.frameworks.dependency import expected_dependency
from mlkiln.install.environment import InstalledEnvironment, install_environment
from mlkiln.lock.environment import (
    ENVIRONMENT_LOCK,
    Environment,
    EnvironmentLock,
    read_environment_lock,
    replay_environment_lock,
)
from mlkiln.lock.model import refuse_folder
from mlkiln.machine.target import target_of_build
from mlkiln.options import EnvironmentOptions, InstallCommandOptions, VerifyOptions
from mlkiln.plan.hints import Hint
from mlkiln.plan.model import Plan
from mlkiln.verify.environment import EnvironmentChecks, check_environment
from mlkiln.verify.runner import require_gpu_checks
from mlkiln.workflows.attempts import stored_hints, with_retries

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Planned:
    spec: EnvironmentSpec
    plan: EnvironmentPlan
    supplier: Supplier  # that knows the list's indexes


def plan_environment(options: EnvironmentOptions) -> EnvironmentPlan:
    supplier = supplier_for(options)
    with using(supplier.home):
        planned = _plan(options, stored_hints(options.hints), supplier)
        builds = plan_builds(planned.plan, options, planned.supplier, expected_dependency)
        plan = with_routes(planned.plan, builds, _wheelhouse(options, supplier))
    plan = with_compilers_planned(plan, options)
    long = long_builds(plan, builds)
    if long:
        plan = plan.model_copy(update={"warnings": (*plan.warnings, f"{long} `install` needs --long-builds for that.")})
    return plan


def lock_environment(options: EnvironmentOptions, out: Path) -> tuple[EnvironmentLock, tuple[str, ...]]:
    """Write the lock, and return it with the plan's warnings."""
    refuse_folder(out)
    supplier = supplier_for(options)

    def attempt(hints: Sequence[Hint]) -> tuple[EnvironmentLock, tuple[str, ...]]:
        planned = _plan(options, hints, supplier)
        return make_environment_lock(planned.plan, options, planned.supplier), planned.plan.warnings

    with using(supplier.home):
        lock, warnings = with_retries(attempt, stored_hints(options.hints))
    write_named(out, lock.text_in(out.resolve().parent))
    return lock, warnings


def install_list(options: InstallCommandOptions, prefix: Path) -> tuple[InstalledEnvironment, tuple[str, ...]]:
    """Install what --requirements or --lock names. Return the result, and the plan's warnings."""
    supplier = supplier_for(options)
    check_home(supplier.home)
    if options.lock and (options.requirements or options.hints):
        raise BadInput("--lock goes with neither --requirements nor --hints.", "A lock is installed as it was made.")
    if options.lock:
        lock = replay_environment_lock(options.lock, options)
        return _install(lock, prefix, options, supplier.with_indexes(lock.listed)), ()
    if supplier.offline:
        lock = kept_lock(_read(options, supplier), target_of_build(options, load_catalog()), supplier.home)
        return _install(lock, prefix, options, supplier), ()

    said: set[str] = set()

    def attempt(hints: Sequence[Hint]) -> tuple[InstalledEnvironment, tuple[str, ...]]:
        with using(supplier.home):
            planned = _plan(options, hints, supplier)
            for warning in planned.plan.warnings:
                if warning not in said:
                    log.warning("%s", warning)
                    said.add(warning)
            expected = plan_builds(planned.plan, options, planned.supplier, expected_dependency)
            _refuse_long_builds(planned.plan, expected, options, supplier)  # before the large downloads
            lock = make_environment_lock(planned.plan, options, planned.supplier)
        installed = _install(lock, prefix, options, planned.supplier)
        keep_for_offline_use(lock, planned.spec, supplier.home)
        return installed, planned.plan.warnings

    return with_retries(attempt, stored_hints(options.hints))


def verify_environment(options: VerifyOptions) -> tuple[Path, EnvironmentChecks]:
    """Check the installation that --prefix names. Return the folder of its current version, and the results."""
    advice = "Pass --build DIR, the folder that `build` wrote: dist/RECIPE."
    if options.prefix is None:
        raise BadInput("No build was given.", advice)
    root = (options.prefix / "current").resolve()
    if not (root / ENVIRONMENT_LOCK).is_file():
        raise BadInput(f"{options.prefix} is not an installation of a list of packages.", advice)
    lock = read_environment_lock(root / ENVIRONMENT_LOCK)
    checks = check_environment(root, lock, supplier_for(options).home)
    if options.require_gpu:
        if_none = StepFailed(
            f"{options.prefix} has no framework that mlkiln can check on a GPU.", "Drop --require-gpu."
        )
        require_gpu_checks(checks.on_the_gpu, checks.results, lock.target.sms, if_none)
    return root, checks


def _read(options: EnvironmentOptions, supplier: Supplier) -> EnvironmentSpec:
    if options.requirements is None:
        raise BadInput("No list of packages was given.", "Pass --requirements FILE.")
    return read_spec(options.requirements, supplier.site)


def _plan(options: EnvironmentOptions, hints: Sequence[Hint], supplier: Supplier) -> _Planned:
    spec = _read(options, supplier)
    target = target_of_build(options, load_catalog())
    supplier, listed = with_the_lists_indexes(supplier, spec)
    plan = make_environment_plan(spec, target, options, hints, supplier)
    return _Planned(spec, plan.model_copy(update={"listed": listed}), supplier)


def _install(
    lock: EnvironmentLock, prefix: Path, options: InstallCommandOptions, supplier: Supplier
) -> InstalledEnvironment:
    builds = {member.name: member.build.plan for member in lock.members if member.build}
    _refuse_long_builds(lock, builds, options, supplier)
    return install_environment(lock, prefix, supplier, _wheelhouse(options, supplier), options)


def _wheelhouse(options: EnvironmentOptions, supplier: Supplier) -> Wheelhouse:
    return Wheelhouse(Path(options.wheelhouse or supplier.home.root / "wheelhouse").absolute())


def _refuse_long_builds(
    environment: Environment, builds: Mapping[str, Plan], options: InstallCommandOptions, supplier: Supplier
) -> None:
    if options.long_builds or not builds:
        return
    long = long_builds(with_routes(environment, builds, _wheelhouse(options, supplier)), builds)
    if long:
        raise BadInput(long, "Add --long-builds to go ahead, or name a --wheelhouse that has it.")
