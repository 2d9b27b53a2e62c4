"""The main job: plan, lock, fetch, run the stages, publish."""

import io
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from mlkiln.audit.official import advice_not_to_build, offer_for_plan
from mlkiln.base.artifact import Artifact
from mlkiln.base.credentials import without_credentials
from mlkiln.base.errors import BadInput, MissingInputs, StepFailed, did_you_mean
from mlkiln.base.exclusive import exclusive, using
from mlkiln.base.paths import Home
from mlkiln.building import preflight
from mlkiln.building.backends.pep517 import Undeclared
from mlkiln.building.failure import naming_the_users_files
from mlkiln.building.steps import Journal
from mlkiln.building.tree import STAGES, Tree
from mlkiln.fetch.supplier import Supplier
from mlkiln.fetch.toolchain import licenses
from mlkiln.lock.model import Lock
from mlkiln.lock.replay import replay_lock
from mlkiln.lock.solve import make_lock
from mlkiln.lock.trial import gccs_to_pass_over
from mlkiln.options import BuildOptions
from mlkiln.plan.cost import cost_of
from mlkiln.plan.model import Plan
from mlkiln.plan.summary import plan_text
from mlkiln.report.finished import FinishedBuild
from mlkiln.report.manifest import REQUIRED
from mlkiln.report.ownership import refuse_to_replace
from mlkiln.report.previous_build import own_folder
from mlkiln.report.publish import BuildResult, publish
from mlkiln.workflows.planning import make_plan
from mlkiln.workflows.stages import run_stages

log = logging.getLogger(__name__)

_CARRY_THEM = "Run `mlkiln fetch` with this lock on a connected machine, and pass its folder as --mirror."


def build(options: BuildOptions, *, shares: int | None = None) -> BuildResult:
    """A wheel that fails a check is returned as unverified; a step that fails raises StepFailed.

    With `shares`, the configured tree is also cut into that many, for separate nodes to compile.
    """
    while True:
        so_far = io.StringIO()  # for raw.log, whose place is known only from the lock
        with (
            _logging_to(logging.StreamHandler(so_far)),
            fetched(options, compiles_here=options.until != "fetch") as (lock, supplier),
        ):
            options = replace(options, out=output_folder(options, lock.plan))
            try:
                return build_locked(lock, supplier, options, shares, so_far.getvalue())
            except Undeclared as found:
                from mlkiln.workflows.packages import remember_needs

                identity = lock.plan.project_identity
                if not (identity and remember_needs(identity, supplier.home, found.builds_with, found.runs_with)):
                    raise
                log.info("The project also requires %s", ", ".join(found.builds_with + found.runs_with))
                options = replace(options, rebuild=False)
            except StepFailed as failure:
                raise naming_the_users_files(failure, lock.plan, Tree.of(lock, supplier.home)) from None


def build_locked(lock: Lock, supplier: Supplier, options: BuildOptions, shares: int | None, so_far: str) -> BuildResult:
    out = output_folder(options, lock.plan)
    refuse_to_replace(out, lock)
    out.mkdir(parents=True, exist_ok=True)
    if lock.required and options.until != "fetch":
        wheels = _required_wheels(lock.required, supplier, options, own_folder(out / REQUIRED), so_far)
        lock = lock.model_copy(update={"required_wheels": wheels})
    tree = Tree.of(lock, supplier.home)
    with exclusive(tree.home, tree.root.name) as descriptor:
        if options.rebuild:
            tree.discard()
        try:
            with _logging_to(_raw_log(tree, so_far)):
                run_stages(lock, tree, Journal(tree, descriptor), supplier, options, shares)
        except BaseException:
            publish(lock, tree, out, complete=False)
            raise
        return publish(lock, tree, out, complete=options.until in (None, STAGES[-1]))


def _required_wheels(
    lock: Lock, supplier: Supplier, options: BuildOptions, out: Path, so_far: str
) -> tuple[Artifact, ...]:
    """Fills `out` with a finished build of the required recipe."""
    if options.against_build:
        return FinishedBuild.read(Path(options.against_build)).copy_to(out)
    log.info("First %s, which this recipe requires", lock.plan.recipe)
    result = build_locked(lock, supplier, replace(options, out=out, until=None, rebuild=False), None, so_far)
    if failed := [check.name for check in result.failed_checks]:
        raise StepFailed(f"{lock.plan.recipe} failed these checks: {', '.join(failed)}.", f"See {out / 'raw.log'}")
    return FinishedBuild.read(out).wheels()


def locks_to_build(lock: Lock, options: BuildOptions) -> list[Lock]:
    return [lock] if options.against_build else lock.chain


def output_folder(options: BuildOptions, plan: Plan) -> Path:
    out = Path(options.out or Path("dist", plan.recipe))
    if options.against_build and Path(options.against_build).resolve() == out.resolve():
        raise BadInput(f"The build would replace {out}, which it is built against.", "Give another folder as --out.")
    return out


@contextmanager
def fetched(options: BuildOptions, *, compiles_here: bool) -> Iterator[tuple[Lock, Supplier]]:
    """Yields the lock once all its inputs are in MLKILN_HOME, and keeps `clean` from removing them."""
    if options.until and options.until not in STAGES:
        valid = f"The stages are: {', '.join(STAGES)}."
        raise BadInput(f"--until {options.until}: there is no such stage.", did_you_mean(options.until, STAGES), valid)
    home = Home.from_environment()
    preflight.check_home(home)
    supplier = Supplier(home, mirror=options.mirror, offline=options.offline, refresh=options.refresh)
    replayed = replay_lock(Path(options.lock), options, supplier) if options.lock else None
    plan = replayed.plan if replayed else make_plan(options, fetches=True)
    log.info("%s\n", plan_text(plan, settings=False, cost=cost_of(plan, options.jobs)))
    if not replayed and (offer := offer_for_plan(plan, options)):
        log.info("%s\n", advice_not_to_build(offer))
    for planned in [plan] if options.against_build else plan.to_build:
        if compiles_here:
            preflight.check_memory(planned)
        preflight.check_room_to_start(planned, home)
    with using(home):
        log.info("Obtaining the inputs", extra={"stage": "fetch"})
        if replayed:
            missing, artifacts = (
                MissingInputs(),
                [each for lock in locks_to_build(replayed, options) for each in lock.artifacts],
            )
            with missing.noted():
                licenses.accept_before_download(artifacts, supplier, by_flag=options.accept_licenses)
                supplier.ensure(artifacts)
            if supplier.offline:
                missing.raise_if_any("The lock names these inputs, which cannot be had offline:", _CARRY_THEM)
            missing.raise_if_any("The lock names these inputs, which cannot be had:")
        yield replayed or _lock_that_compiles(plan, supplier, options), supplier


def _lock_that_compiles(plan: Plan, supplier: Supplier, options: BuildOptions) -> Lock:
    lock = make_lock(plan, supplier, download=True)
    if options.until != "fetch" and not options.against_build and (failed := gccs_to_pass_over(plan, lock, supplier)):
        return make_lock(make_plan(options, failed, fetches=True), supplier, download=True)
    return lock


class _Timed(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return without_credentials(super().format(record))


class _RawLog(logging.FileHandler):
    def handleError(self, record: logging.LogRecord) -> None:
        """On a full disk, a traceback for each line would bury the error that says so."""


def _raw_log(tree: Tree, so_far: str) -> logging.Handler:
    tree.records.mkdir(parents=True, exist_ok=True)
    handler = _RawLog(tree.raw_log, encoding="utf-8", errors="replace")
    print(so_far, end="", file=handler.stream, flush=True)
    return handler


@contextmanager
def _logging_to(handler: logging.Handler) -> Iterator[None]:
    handler.setFormatter(_Timed("%(asctime)s %(message)s"))
    logger = logging.getLogger("mlkiln")
    logger.setLevel(logging.DEBUG)
    logger.addHandler(handler)
    try:
        yield
    finally:
        logger.removeHandler(handler)
        handler.close()
