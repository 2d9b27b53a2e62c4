"""The main job: plan, lock, fetch, run the stages, publish."""

import io
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from mlkiln.artifact import Artifact
from mlkiln.build import preflight
from mlkiln.build.stages import run_stages
from mlkiln.build.steps import Journal
from mlkiln.build.tree import STAGES, Tree
from mlkiln.deploy.finished import FinishedBuild
from mlkiln.errors import BadInput, StepFailed, did_you_mean
from mlkiln.exclusive import exclusive, using
from mlkiln.fetch.gaps import Gaps
from mlkiln.fetch.supplier import Supplier
from mlkiln.lock.model import Lock
from mlkiln.lock.replay import replay_lock
from mlkiln.lock.solve import make_lock
from mlkiln.options import BuildOptions
from mlkiln.paths import Home
from mlkiln.plan.model import Plan
from mlkiln.plan.planner import make_plan
from mlkiln.plan.summary import plan_text
from mlkiln.report.manifest import REQUIRED
from mlkiln.report.publish import BuildResult, publish
from mlkiln.toolchain import licenses

log = logging.getLogger(__name__)


def build(options: BuildOptions, *, shares: int | None = None) -> BuildResult:
    """A wheel that fails a check is returned as unverified; a step that fails raises StepFailed.

    With `shares`, the configured tree is also cut into that many, for separate nodes to compile.
    """
    so_far = io.StringIO()  # for raw.log, whose place is known only from the lock
    with (
        _logging_to(logging.StreamHandler(so_far)),
        fetched(options, compiles_here=options.until != "fetch") as (lock, supplier),
    ):
        options = replace(options, out=output_folder(options, lock.plan))
        return _build_locked(lock, supplier, options, shares, so_far.getvalue())


def _build_locked(
    lock: Lock, supplier: Supplier, options: BuildOptions, shares: int | None, so_far: str
) -> BuildResult:
    out = output_folder(options, lock.plan)
    out.mkdir(parents=True, exist_ok=True)
    if lock.required and options.until != "fetch":
        wheels = _required_wheels(lock.required, supplier, options, out / REQUIRED, so_far)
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
    if options.against:
        return FinishedBuild.read(Path(options.against)).copy_to(out)
    log.info("First %s, which this recipe requires", lock.plan.recipe)
    result = _build_locked(lock, supplier, replace(options, out=out, until=None, rebuild=False), None, so_far)
    if failed := [check.name for check in result.failed_checks]:
        raise StepFailed(f"{lock.plan.recipe} failed these checks: {', '.join(failed)}.", f"See {out / 'raw.log'}")
    return FinishedBuild.read(out).wheels()


def locks_to_build(lock: Lock, options: BuildOptions) -> list[Lock]:
    return [lock] if options.against else lock.chain


def output_folder(options: BuildOptions, plan: Plan) -> Path:
    out = Path(options.out or Path("dist", plan.recipe))
    if options.against and Path(options.against).resolve() == out.resolve():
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
    plan = replayed.plan if replayed else make_plan(options)
    log.info("%s\n", plan_text(plan, settings=False))
    planned: Plan | None = plan
    while planned:
        if compiles_here:
            preflight.check_memory(planned)
        preflight.check_room_to_start(planned, home)
        planned = None if options.against else planned.required
    with using(home):
        log.info("Obtaining the inputs", extra={"stage": "fetch"})
        if replayed:
            gaps, artifacts = Gaps(), [each for lock in locks_to_build(replayed, options) for each in lock.artifacts]
            with gaps.noted():
                licenses.accept_before_download(artifacts, supplier, by_flag=options.accept_licenses)
                supplier.ensure(artifacts)
            gaps.raise_if_any(f"The lock names these inputs, which cannot be had{' offline' * supplier.offline}:")
        yield replayed or make_lock(plan, supplier, download=True), supplier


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
    handler.setFormatter(logging.Formatter("%(asctime)s %(message)s"))
    logger = logging.getLogger("mlkiln")
    logger.setLevel(logging.DEBUG)
    logger.addHandler(handler)
    try:
        yield
    finally:
        logger.removeHandler(handler)
        handler.close()
