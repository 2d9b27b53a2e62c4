"""The main job: plan, lock, fetch, build."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial

from mlkiln.base.errors import MissingInputs, StepFailed, Unavailable
from mlkiln.base.exclusive import using
from mlkiln.base.invocation import invocation
from mlkiln.base.paths import Home
from mlkiln.building import preflight
from mlkiln.cache.limit import tidied_afterwards
from mlkiln.fetch.supplier import Supplier
from mlkiln.fetch.toolchain import licenses
from mlkiln.lock.model import Lock
from mlkiln.lock.solve import make_lock
from mlkiln.lock.trial import gccs_to_pass_over
from mlkiln.options import BuildOptions
from mlkiln.pipeline.build import build_locked
from mlkiln.pipeline.logs import captured_log
from mlkiln.pipeline.request import BuildRequest
from mlkiln.plan.hints import Hint, InstructiveFailure, undeclared_import
from mlkiln.plan.model import Plan
from mlkiln.report.publish import BuildResult
from mlkiln.wheelhouse.house import Wheelhouse
from mlkiln.workflows.attempts import stored_hints, with_retries
from mlkiln.workflows.planning import make_plan
from mlkiln.workflows.reuse import keep, reused, with_what_it_requires
from mlkiln.workflows.wanted import Wanted, what_is_wanted

log = logging.getLogger(__name__)


def build(options: BuildOptions, *, shares: int | None = None) -> BuildResult:
    """A wheel that fails a check is returned as unverified. A step that fails raises StepFailed."""
    with tidied_afterwards(Home.from_environment(), offline=options.offline):
        if not is_open_to_hints(options):
            return _attempt(options, shares, ())
        return with_retries(partial(_attempt, options, shares), stored_hints(options.hints))


def is_open_to_hints(options: BuildOptions) -> bool:
    """Tell whether mlkiln may change the plan. A recipe or a lock is the user's own word."""
    return bool(options.package) and not options.lock


def locks_to_build(lock: Lock, options: BuildOptions) -> list[Lock]:
    if options.against_build:
        return [lock]
    return lock.chain


@contextmanager
def fetched(wanted: Wanted, *, compiles_here: bool) -> Iterator[Lock]:
    """Yield the lock once all its inputs are in MLKILN_HOME, and keep `clean` from removing them."""
    options, plan, supplier = wanted.options, wanted.plan, wanted.supplier
    for planned in [plan] if options.against_build else plan.to_build:
        if compiles_here:
            preflight.check_memory(planned)
        preflight.check_room_to_start(planned, supplier.home)
    with using(supplier.home):
        log.info("Obtaining the inputs", extra={"stage": "fetch"})
        if wanted.replayed:
            _fetch_locked(wanted.replayed, options, supplier)
        try:
            lock = wanted.replayed or _lock_that_compiles(plan, options, supplier)
        except Unavailable as error:
            if wanted.offer:
                error.suggestions.append(f"Or take {wanted.offer.requirement}, with no build: {wanted.offer.pip}")
            raise
        yield lock


def _attempt(options: BuildOptions, shares: int | None, hints: Sequence[Hint]) -> BuildResult:
    with captured_log() as earlier_log:
        wanted = what_is_wanted(options, hints)
        wheelhouse = Wheelhouse(options, wanted.supplier)
        wanted = with_what_it_requires(wanted, wheelhouse)
        result = reused(wanted, wheelhouse, earlier_log.getvalue())
        if result:
            return result
        with fetched(wanted, compiles_here=options.until != "fetch") as lock:
            request = BuildRequest(
                out=wanted.out,
                until=options.until,
                jobs=options.jobs,
                use_cache=not options.no_cache,
                rebuild=options.rebuild,
                against=wanted.options.against_build,
                shares=shares,
                earlier_log=earlier_log.getvalue(),
            )
            result = build_locked(lock, wanted.supplier, request)
    if is_open_to_hints(options):
        _learn_undeclared_imports(result, lock.plan)
    keep(result, lock, wanted.options, wheelhouse)
    return result


def _learn_undeclared_imports(result: BuildResult, plan: Plan) -> None:
    """Raise a hint if a check has failed for want of a well-known package that has not been added yet."""
    for check in result.failed_checks:
        hint = undeclared_import(plan.recipe, plan.version, check.missing_module)
        if hint and hint not in plan.hints:
            raise InstructiveFailure(StepFailed(f"The check {check.name} failed: {check.message}"), [hint])


def _fetch_locked(lock: Lock, options: BuildOptions, supplier: Supplier) -> None:
    artifacts = []
    for each in locks_to_build(lock, options):
        artifacts += each.artifacts
    missing = MissingInputs()
    with missing.noted():
        licenses.accept_before_download(artifacts, supplier, by_flag=options.accept_licenses)
        supplier.ensure(artifacts)
    if supplier.offline:
        missing.raise_if_any(
            "The lock names these inputs, which cannot be had offline:",
            f"Run `{invocation('fetch')}` with this lock on a connected machine, and pass its folder as --mirror.",
        )
    missing.raise_if_any("The lock names these inputs, which cannot be had:")


def _lock_that_compiles(plan: Plan, options: BuildOptions, supplier: Supplier) -> Lock:
    """Lock the plan, or another one if its nvcc and its GCC turn out not to work together on this machine."""
    lock = make_lock(plan, supplier, download=True)
    if options.until == "fetch" or options.against_build:
        return lock
    failed_gccs = gccs_to_pass_over(plan, lock, supplier)
    if not failed_gccs:
        return lock
    plan = make_plan(options, hints=plan.hints, failed_gccs=failed_gccs, fetches=True)
    return make_lock(plan, supplier, download=True)
