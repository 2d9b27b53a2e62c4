"""One run of `build`, as the files of the output folder describe it."""

from dataclasses import dataclass

from mlkiln import __version__
from mlkiln.base.credentials import without_credentials
from mlkiln.base.errors import MlkilnError
from mlkiln.building.records import RecordedStage, recorded_stages
from mlkiln.building.tree import Tree
from mlkiln.lock.model import Lock
from mlkiln.plan.summary import plan_json
from mlkiln.report.manifest import Failure, Manifest, Status, WheelEntry
from mlkiln.verify.results import completed, outcome_of, read_verification


@dataclass(frozen=True)
class Run:
    lock: Lock
    tree: Tree
    stages: list[RecordedStage]
    manifest: Manifest


def read_run(
    lock: Lock, tree: Tree, *, complete: bool, error: BaseException | None = None, earlier: Manifest | None = None
) -> Run:
    """Read a build tree's records. `earlier` may hold what `verify` found about the same wheel on another machine."""
    stages = recorded_stages(tree) if complete else _own_stages(lock, tree)
    manifest = Manifest(
        mlkiln=__version__,
        recipe=lock.plan.recipe,
        status=_status_without_a_wheel(error),
        verified=False,
        lock=lock.digest,
        tree=tree.root.name,
        stages=tuple(stage.name for stage in stages if stage.is_done),
        error=_failure(error),
        plan=plan_json(lock.plan),
    )
    if complete:
        manifest = _with_products(manifest, lock, tree, earlier)
    return Run(lock, tree, stages, manifest)


def _status_without_a_wheel(error: BaseException | None) -> Status:
    if error is None:
        return "stopped"
    if isinstance(error, KeyboardInterrupt):
        return "interrupted"
    return "failed"


def _with_products(manifest: Manifest, lock: Lock, tree: Tree, earlier: Manifest | None) -> Manifest:
    """Add the wheel, the folders beside it and the results of the checks, if the build came that far."""
    verification = read_verification(tree)
    if verification is None:
        return manifest
    size = (tree.dist / verification.wheel).stat().st_size
    wheel = WheelEntry(file=verification.wheel, sha256=verification.sha256, size=size)
    folders = sorted(path.name for path in tree.dist.glob("[!.]*") if path.is_dir())  # such as a prefix for C++
    checks = verification.checks
    if earlier and earlier.wheel and earlier.lock == lock.digest and earlier.wheel.sha256 == wheel.sha256:
        checks = completed(checks, earlier.checks)
    manifest = manifest.model_copy(update={"wheel": wheel, "folders": folders})
    return manifest.with_results(checks, outcome_of(checks, lock.plan))


def _own_stages(lock: Lock, tree: Tree) -> list[RecordedStage]:
    """List the stages of a run that ended early.

    The tree may also hold another lock's packaging, or an earlier run's checks. Those are left out.
    """
    stages = recorded_stages(tree)
    if any(stage.name == "package" and stage.inputs == lock.packaging_key for stage in stages):
        return [stage for stage in stages if not (stage.name == "verify" and stage.is_done)]
    return [stage for stage in stages if stage.name not in ("package", "verify")]


def _failure(error: BaseException | None) -> Failure | None:
    if error is None:
        return None
    if isinstance(error, KeyboardInterrupt):
        return Failure(message="Interrupted.", suggestions=("Run the same command again to resume.",))
    if isinstance(error, MlkilnError):
        return Failure(message=error.message, suggestions=tuple(error.suggestions))
    return Failure(message=without_credentials(f"{type(error).__name__}: {error}"))
