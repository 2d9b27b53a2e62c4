"""Builds a lock whose inputs have been fetched, and publishes the result."""

import logging
from dataclasses import replace

from mlkiln.base.artifact import Artifact
from mlkiln.base.errors import StepFailed
from mlkiln.base.exclusive import exclusive
from mlkiln.building.failure import naming_the_users_files
from mlkiln.building.steps import Journal
from mlkiln.building.tree import STAGES, Tree
from mlkiln.fetch.supplier import Supplier
from mlkiln.lock.model import Lock
from mlkiln.pipeline.logs import logging_to_tree
from mlkiln.pipeline.request import BuildRequest
from mlkiln.pipeline.stages import run_stages
from mlkiln.plan.hints import InstructiveFailure
from mlkiln.report.finished import FinishedBuild
from mlkiln.report.manifest import REQUIRED
from mlkiln.report.ownership import refuse_to_replace
from mlkiln.report.previous_build import own_folder
from mlkiln.report.publish import BuildResult, publish

log = logging.getLogger(__name__)


def build_locked(lock: Lock, supplier: Supplier, request: BuildRequest) -> BuildResult:
    """A wheel that fails a check is returned as unverified. A step that fails raises StepFailed."""
    try:
        return _build(lock, supplier, request)
    except InstructiveFailure:
        raise
    except StepFailed as failure:
        raise naming_the_users_files(failure, lock.plan, Tree.of(lock, supplier.home)) from None


def _build(lock: Lock, supplier: Supplier, request: BuildRequest) -> BuildResult:
    out = request.out
    refuse_to_replace(out, lock)
    out.mkdir(parents=True, exist_ok=True)
    if lock.required and request.until != "fetch":
        wheels = _required_wheels(lock.required, supplier, replace(request, out=own_folder(out / REQUIRED)))
        lock = lock.model_copy(update={"required_wheels": wheels})
    tree = Tree.of(lock, supplier.home)
    with exclusive(tree.home, tree.root.name) as descriptor:
        if request.rebuild:
            tree.discard()
        try:
            with logging_to_tree(tree, request.earlier_log):
                run_stages(lock, tree, Journal(tree, descriptor), supplier, request)
        except BaseException:
            publish(lock, tree, out, complete=False)
            raise
        return publish(lock, tree, out, complete=request.until in (None, STAGES[-1]))


def _required_wheels(lock: Lock, supplier: Supplier, request: BuildRequest) -> tuple[Artifact, ...]:
    """Fill the request's folder with a finished build of the required recipe."""
    if request.against:
        return FinishedBuild.read(request.against).copy_to(request.out)
    log.info("First %s, which this recipe requires", lock.plan.recipe)
    result = _build(lock, supplier, replace(request, until=None, rebuild=False, shares=None))
    result.raise_if_failed(lock.plan.recipe)
    return FinishedBuild.read(request.out).wheels()
