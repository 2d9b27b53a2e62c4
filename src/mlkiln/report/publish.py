"""Fills the output folder from a build tree."""

import logging
import shutil
import sys
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from mlkiln.base.errors import StepFailed
from mlkiln.base.files import file_digest, replacing, value_digest, walk, write_text
from mlkiln.building.tree import STAGES, Tree
from mlkiln.lock.model import LOCK, Lock
from mlkiln.report.folders import publish_folder
from mlkiln.report.manifest import BUILD_LOG, MANIFEST, UNVERIFIED, manifest_in, required_wheel_paths
from mlkiln.report.previous_build import REPORTS, make_way, own_folder, retire_previous
from mlkiln.report.run import Run, read_run
from mlkiln.verify.results import CheckResult

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class BuildResult:
    out: Path
    tree: Path
    wheel: Path | None
    checks: tuple[CheckResult, ...]
    verified: bool = False

    @property
    def required_wheels(self) -> list[Path]:
        return required_wheel_paths(self.out) if self.wheel else []

    @property
    def failed_checks(self) -> list[CheckResult]:
        return [check for check in self.checks if check.status == "failed"]


def publish(lock: Lock, tree: Tree, out: Path, *, complete: bool) -> BuildResult:
    """Called while an exception ends a build, it reports that exception, and raises none that would hide it."""
    error = None if complete else sys.exception()
    try:
        run = read_run(lock, tree, complete=complete, error=error, earlier=manifest_in(out))
        _fill(run, out)
    except Exception as problem:
        if error is None:
            raise
        log.warning("Cannot write the logs and the report to %s: %s. The records are in %s", out, problem, tree.records)
        return BuildResult(out, tree.root, None, ())
    wheel = run.manifest.wheel
    return BuildResult(out, tree.root, out / wheel.file if wheel else None, run.manifest.checks, run.manifest.verified)


def _fill(run: Run, out: Path) -> None:
    stamp = run.tree.records / "published"
    if stamp.is_file() and stamp.read_bytes() == _fingerprint(run, out).encode():
        _copy_raw_log(run.tree, out)
        return
    make_way(out, run.manifest)
    write_text(out / LOCK, run.lock.text())
    _copy_products(run, out)
    write_text(out / MANIFEST, run.manifest.text())  # after the wheel, which it promises
    if run.manifest.is_good:
        retire_previous(out, run.manifest)
    _write_reports(run, out)
    _copy_raw_log(run.tree, out)
    with suppress(OSError):
        write_text(stamp, _fingerprint(run, out))


def _fingerprint(run: Run, out: Path) -> str:
    """Changes with any record and any published file, so that a build with nothing to do renders and copies nothing."""
    names = (LOCK, *REPORTS, *run.manifest.products)
    paths = [*(run.tree.records / stage for stage in STAGES), *(out / name for name in names if name != "raw.log")]
    files = (file for path in paths if path.exists() for file in (walk(path) if path.is_dir() else [path]))
    states = [(str(file.absolute()), (status := file.lstat()).st_size, status.st_mtime_ns) for file in files]
    return value_digest([run.manifest.text(), states])


def _copy_products(run: Run, out: Path) -> None:
    if (wheel := run.manifest.wheel) is None:
        return
    if not run.manifest.is_good:
        own_folder(out / UNVERIFIED)
    copy = out / wheel.file
    if not (copy.is_file() and file_digest(copy) == wheel.sha256):
        _copy(run.tree.dist / copy.name, copy)
        if file_digest(copy) != wheel.sha256:
            copy.unlink()
            (run.tree.records / "package/done").unlink()
            raise StepFailed(f"{copy.name} was damaged after it was verified.", "The same command packs it again.")
    for folder in (out / name for name in run.manifest.folders):
        publish_folder(run.tree.dist / folder.name, folder)


def _write_reports(run: Run, out: Path) -> None:
    from mlkiln.report.build_log import write_build_log
    from mlkiln.report.junit import junit_xml
    from mlkiln.report.page import report_html

    with replacing(out / BUILD_LOG) as draft, draft.open("w", encoding="utf-8", errors="backslashreplace") as file:
        write_build_log(run, file)
    write_text(out / "junit.xml", junit_xml(run))
    write_text(out / "report.html", report_html(run))


def _copy_raw_log(tree: Tree, out: Path) -> None:
    if tree.raw_log.exists():
        _copy(tree.raw_log, out / "raw.log")


def _copy(origin: Path, destination: Path) -> None:
    with replacing(destination) as draft:
        shutil.copyfile(origin, draft)
