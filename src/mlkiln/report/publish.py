"""Fills the output folder from a build tree."""

import logging
import shutil
import sys
from collections.abc import Iterator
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
        if self.wheel is None:
            return []
        return required_wheel_paths(self.out)

    @property
    def failed_checks(self) -> list[CheckResult]:
        return [check for check in self.checks if check.status == "failed"]

    def raise_if_failed(self, recipe: str) -> None:
        """For a build that something else is to go on from."""
        if self.failed_checks:
            names = ", ".join(check.name for check in self.failed_checks)
            raise StepFailed(f"{recipe} failed these checks: {names}.", f"See {self.out / 'raw.log'}")


def publish(lock: Lock, tree: Tree, out: Path, *, complete: bool) -> BuildResult:
    """Write the wheel, the lock, the manifest and the reports to the output folder.

    Called while an exception ends a build, it reports that exception, and raises none that would hide it.
    """
    error = None if complete else sys.exception()
    try:
        run = read_run(lock, tree, complete=complete, error=error, earlier=manifest_in(out))
        _fill(run, out)
    except Exception as problem:
        if error is None:
            raise
        log.warning("Cannot write the logs and the report to %s: %s. The records are in %s", out, problem, tree.records)
        return BuildResult(out, tree.root, None, ())
    manifest = run.manifest
    wheel = out / manifest.wheel.file if manifest.wheel else None
    return BuildResult(out, tree.root, wheel, manifest.checks, manifest.verified)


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
    """Return a digest that changes with any record and any published file.

    With it, a build that has nothing to do renders and copies nothing.
    """
    paths = [run.tree.records / stage for stage in STAGES]
    for name in (LOCK, *REPORTS, *run.manifest.products):
        if name != "raw.log":  # it is copied on every run
            paths.append(out / name)
    states = []
    for file in _files_in(paths):
        status = file.lstat()
        states.append((str(file.absolute()), status.st_size, status.st_mtime_ns))
    return value_digest([run.manifest.text(), states])


def _files_in(paths: list[Path]) -> Iterator[Path]:
    for path in paths:
        if path.is_dir():
            yield from walk(path)
        elif path.exists():
            yield path


def _copy_products(run: Run, out: Path) -> None:
    wheel = run.manifest.wheel
    if wheel is None:
        return
    if not run.manifest.is_good:
        own_folder(out / UNVERIFIED)
    copy = out / wheel.file
    if not (copy.is_file() and file_digest(copy) == wheel.sha256):
        _copy(run.tree.dist / copy.name, copy)
        if file_digest(copy) != wheel.sha256:
            copy.unlink()
            (run.tree.records / "package/done").unlink()
            raise StepFailed(
                f"{copy.name} was damaged after it was verified.", "Run the same command again: it packs a new wheel."
            )
    for name in run.manifest.folders:
        folder = out / name
        publish_folder(run.tree.dist / folder.name, folder)


def _write_reports(run: Run, out: Path) -> None:
    from mlkiln.report.build_log import write_build_log
    from mlkiln.report.junit import junit_xml
    from mlkiln.report.page import report_html

    if run.tree.taken_log.exists():
        _copy(run.tree.taken_log, out / BUILD_LOG)
    else:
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
