"""The main job: plan, lock, fetch, build."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from mlkiln.audit.official import advice_not_to_build, offer_for_plan
from mlkiln.base.errors import BadInput, MissingInputs, StepFailed, did_you_mean
from mlkiln.base.exclusive import using
from mlkiln.base.invocation import invocation
from mlkiln.base.paths import Home
from mlkiln.building import preflight
from mlkiln.building.tree import STAGES
from mlkiln.cache.limit import tidied_afterwards
from mlkiln.fetch.supplier import Supplier, supplier_for
from mlkiln.fetch.toolchain import licenses
from mlkiln.lock.model import Lock
from mlkiln.lock.replay import replay_lock
from mlkiln.lock.solve import make_lock
from mlkiln.lock.trial import gccs_to_pass_over
from mlkiln.options import BuildOptions
from mlkiln.pipeline.build import build_locked
from mlkiln.pipeline.logs import captured_log
from mlkiln.pipeline.request import BuildRequest
from mlkiln.plan.cost import cost_of
from mlkiln.plan.hints import Hint, InstructiveFailure, undeclared_import
from mlkiln.plan.model import Plan
from mlkiln.plan.summary import plan_text
from mlkiln.report.publish import BuildResult
from mlkiln.workflows.attempts import stored_hints, with_retries
from mlkiln.workflows.planning import make_plan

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


def output_folder(options: BuildOptions, plan: Plan) -> Path:
    out = Path(options.out or Path("dist", plan.recipe))
    if options.against_build and Path(options.against_build).resolve() == out.resolve():
        raise BadInput(f"The build would replace {out}, which it is built against.", "Give another folder as --out.")
    return out


def locks_to_build(lock: Lock, options: BuildOptions) -> list[Lock]:
    if options.against_build:
        return [lock]
    return lock.chain


@contextmanager
def fetched(options: BuildOptions, hints: Sequence[Hint], *, compiles_here: bool) -> Iterator[tuple[Lock, Supplier]]:
    """Yield the lock once all its inputs are in MLKILN_HOME, and keep `clean` from removing them."""
    if options.until and options.until not in STAGES:
        valid = f"The stages are: {', '.join(STAGES)}."
        raise BadInput(f"--until {options.until}: there is no such stage.", did_you_mean(options.until, STAGES), valid)
    supplier = supplier_for(options)
    preflight.check_home(supplier.home)
    replayed = replay_lock(Path(options.lock), options, supplier) if options.lock else None
    plan = replayed.plan if replayed else make_plan(options, hints=hints, fetches=True)
    log.info("%s\n", plan_text(plan, settings=False, cost=cost_of(plan, options.jobs)))
    offer = None if replayed else offer_for_plan(plan, options)
    if offer:
        log.info("%s\n", advice_not_to_build(offer))
    for planned in [plan] if options.against_build else plan.to_build:
        if compiles_here:
            preflight.check_memory(planned)
        preflight.check_room_to_start(planned, supplier.home)
    with using(supplier.home):
        log.info("Obtaining the inputs", extra={"stage": "fetch"})
        if replayed:
            _fetch_locked(replayed, options, supplier)
        yield replayed or _lock_that_compiles(plan, options, supplier), supplier


def _attempt(options: BuildOptions, shares: int | None, hints: Sequence[Hint]) -> BuildResult:
    with captured_log() as earlier_log, fetched(options, hints, compiles_here=options.until != "fetch") as inputs:
        lock, supplier = inputs
        request = BuildRequest(
            out=output_folder(options, lock.plan),
            until=options.until,
            jobs=options.jobs,
            use_cache=not options.no_cache,
            rebuild=options.rebuild,
            against=options.against_build,
            shares=shares,
            earlier_log=earlier_log.getvalue(),
        )
        result = build_locked(lock, supplier, request)
    if is_open_to_hints(options):
        _learn_undeclared_imports(result, lock.plan)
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
