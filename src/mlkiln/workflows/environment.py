"""What `plan`, `lock`, `install` and `verify` do for a whole environment."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from mlkiln.base.errors import BadInput, MlkilnError, StepFailed
from mlkiln.base.exclusive import using
from mlkiln.base.files import write_named
from mlkiln.building.preflight import check_home
from mlkiln.cache.limit import tidied_afterwards
from mlkiln.environment.builds import long_builds, plan_builds, with_routes
from mlkiln.environment.compilers import with_compilers_planned
from mlkiln.environment.lock import make_environment_lock
from mlkiln.environment.offline import keep_for_offline_use, kept_lock
from mlkiln.environment.plan import EnvironmentPlan, Planned
from mlkiln.environment.projects.outcome import without_the_culprits
from mlkiln.fetch.supplier import Supplier, supplier_for
from mlkiln.install.environment import InstalledEnvironment, install_environment
from mlkiln.install.failed import FailedChecks
from mlkiln.install.repair import Repair
from mlkiln.install.unchanged import current_version
from mlkiln.lock.environment import (
    ENVIRONMENT_LOCK,
    Environment,
    EnvironmentLock,
    read_environment_lock,
    replay_environment_lock,
)
from mlkiln.lock.model import refuse_folder
from mlkiln.options import EnvironmentOptions, InstallCommandOptions, VerifyOptions, flag_of
from mlkiln.plan.hints import Hint, InstructiveFailure
from mlkiln.plan.model import Plan
from mlkiln.verify.environment import EnvironmentChecks, check_environment
from mlkiln.verify.runner import require_gpu_checks
from mlkiln.wheelhouse.house import Wheelhouse
from mlkiln.wheelhouse.members import obtain_frameworks
from mlkiln.workflows.attempts import stored_hints, with_retries
from mlkiln.workflows.long_builds import (
    refuse_long_builds,
    refuse_unbuilt_frameworks,
    with_frameworks_built,
    with_frameworks_fetched,
)
from mlkiln.workflows.planner import Planner, open_planner

log = logging.getLogger(__name__)

_NOT_WITH_A_LOCK = ("requirements", "project", "entry", "add", "as_of", "hints")


def plan_environment(options: EnvironmentOptions) -> EnvironmentPlan:
    supplier = supplier_for(options)
    with using(supplier.home), open_planner(options, supplier) as planner:

        def attempt(hints: Sequence[Hint]) -> tuple[EnvironmentPlan, dict[str, Plan]]:
            planned = planner.plan(hints)
            with _sparing(planned):
                builds = plan_builds(planned.plan, options, planned.supplier)
            return with_routes(planned.plan, builds, planner.wheelhouse), builds

        plan, builds = with_retries(attempt, stored_hints(options.hints))
    plan = with_compilers_planned(plan, options)
    long = long_builds(plan, builds)
    if long:
        plan = plan.model_copy(update={"warnings": (*plan.warnings, f"{long} `install` needs --long-builds for that.")})
    return plan


def lock_environment(options: EnvironmentOptions, out: Path) -> tuple[EnvironmentLock, tuple[str, ...]]:
    """Write the lock, and return it with the plan's warnings."""
    refuse_folder(out)
    supplier = supplier_for(options)
    with using(supplier.home), open_planner(options, supplier) as planner:

        def attempt(hints: Sequence[Hint]) -> tuple[EnvironmentLock, tuple[str, ...]]:
            planned = with_frameworks_fetched(planner, hints)
            refuse_unbuilt_frameworks(planned)
            with _sparing(planned):
                return make_environment_lock(planned.plan, options, planned.supplier), planned.plan.warnings

        lock, warnings = with_retries(attempt, stored_hints(options.hints))
    write_named(out, lock.text_in(out.resolve().parent))
    return lock, warnings


def install_list(options: InstallCommandOptions, prefix: Path) -> tuple[InstalledEnvironment, tuple[str, ...]]:
    """Install what --requirements, --project or --lock names. Return the result, and the plan's warnings."""
    supplier = supplier_for(options)
    check_home(supplier.home)
    with tidied_afterwards(supplier.home, offline=supplier.offline):
        return _install_list(options, prefix, supplier)


def _install_list(
    options: InstallCommandOptions, prefix: Path, supplier: Supplier
) -> tuple[InstalledEnvironment, tuple[str, ...]]:
    if options.lock:
        for name in _NOT_WITH_A_LOCK:
            if getattr(options, name):
                raise BadInput(f"--lock does not go with {flag_of(name)}.", "A lock is installed as it was made.")
        lock = replay_environment_lock(options.lock, options)
        return _install(lock, prefix, options, supplier.with_indexes(lock.listed), Wheelhouse(options, supplier)), ()
    with using(supplier.home), open_planner(options, supplier, prefix) as planner:
        locked = planner.locked
        if locked and supplier.offline:
            raise BadInput("--add does not go with --offline.", "It needs the package index.")
        if locked:
            return _Attempts(planner, prefix, _for_the_target(locked, options)).run(locked.hints)
        if supplier.offline:
            lock = kept_lock(planner.spec, planner.inputs, supplier.home)
            return _install(lock, prefix, options, supplier, planner.wheelhouse), ()
        hints = stored_hints(options.hints)
        if not options.refresh:
            hints += _hints_of_the_installation(prefix, planner.inputs)
        return _Attempts(planner, prefix, options).run(hints)


class _Attempts:
    """Installs, and after a failed check installs again with what mends it."""

    def __init__(self, planner: Planner, prefix: Path, options: InstallCommandOptions) -> None:
        self._planner = planner
        self._prefix = prefix
        self._options = options
        self._adds_to = planner.spec.files[0].parent if planner.locked else None
        self._said: set[str] = set()
        self._failed: FailedChecks | None = None
        self._has_ended_in_checks = False  # of the last attempt

    def run(self, hints: Sequence[Hint]) -> tuple[InstalledEnvironment, tuple[str, ...]]:
        try:
            return with_retries(self._attempt, hints)
        except MlkilnError as error:
            if self._failed is None or not self._failed.root.exists():
                raise
            if not self._has_ended_in_checks:
                self._failed.suggestions.append(f"An attempt to mend that failed too: {error.message}")
            raise self._failed from None

    def _attempt(self, hints: Sequence[Hint]) -> tuple[InstalledEnvironment, tuple[str, ...]]:
        self._has_ended_in_checks = False
        planner, options = self._planner, self._options
        planned = with_frameworks_fetched(planner, hints)
        for warning in planned.plan.warnings:
            if warning not in self._said:
                log.warning("%s", warning)
                self._said.add(warning)
        try:
            with _sparing(planned):
                expected = plan_builds(planned.plan, options, planned.supplier)
                if not options.long_builds:
                    refuse_long_builds(planned.plan, expected, planner.wheelhouse)  # before the large downloads
                planned = with_frameworks_built(planned, planner, hints, options)
                plan, supplier = planned.plan, planned.supplier
                lock = make_environment_lock(plan, options, supplier)
                installed = _install(
                    lock, self._prefix, options, supplier, planner.wheelhouse, self._failed, self._adds_to
                )
        except FailedChecks as failure:
            self._failed = failure
            self._has_ended_in_checks = True
            raise InstructiveFailure(failure, self._mending(failure, planned, hints)) from None
        if not self._planner.locked:
            keep_for_offline_use(lock, supplier.home)
        return installed, plan.warnings

    def _mending(self, failure: FailedChecks, planned: Planned, hints: Sequence[Hint]) -> list[Hint]:
        """For each fault, take the first remedy with which there is a plan."""
        known = list(dict.fromkeys([*hints, *failure.lock.hints]))
        taken: list[Hint] = []
        repair = Repair(failure, planned.request, planned.index, planned.supplier)
        for remedies in repair.proposals(planned.plan.dispensable):
            for remedy in remedies:
                # One change of a package often mends its other faults too.
                if any(hint.overlaps(other) for hint in remedy for other in taken):
                    break
                news = [hint for hint in remedy if not hint.is_among(known)]
                if news and self._planner.follows([*known, *taken], news):
                    taken += news
                    break
        return [*known, *taken] if taken else []


def _for_the_target(locked: Environment, options: InstallCommandOptions) -> InstallCommandOptions:
    """Return the flags for which an addition is compiled."""
    target = locked.target
    return replace(options, arch=tuple(target.sms), driver=target.driver, glibc=locked.glibc, cpu=target.cpu)


def _hints_of_the_installation(prefix: Path, inputs: str) -> tuple[Hint, ...]:
    """Return what the current version has learnt, if it was made from the same inputs."""
    _, lock = current_version(prefix) or (None, None)
    return lock.hints if lock and lock.inputs == inputs else ()


@contextmanager
def _sparing(planned: Planned) -> Iterator[None]:
    try:
        yield
    except MlkilnError as error:
        raise without_the_culprits(error, planned.plan.dispensable, planned.hints) from None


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


def _install(
    lock: EnvironmentLock,
    prefix: Path,
    options: InstallCommandOptions,
    supplier: Supplier,
    wheelhouse: Wheelhouse,
    failed: FailedChecks | None = None,
    adds_to: Path | None = None,
) -> InstalledEnvironment:
    builds = {member.name: member.build.plan for member in lock.members if member.build}
    if not options.long_builds:
        refuse_long_builds(lock, builds, wheelhouse)
    obtain_frameworks(lock, wheelhouse, supplier)  # what it lacks is fetched from where the lock says
    return install_environment(lock, prefix, supplier, wheelhouse, options, failed, adds_to=adds_to)
