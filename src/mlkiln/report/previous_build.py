"""What an earlier run left in the output folder. It must not pass for this run's, and a good wheel is never lost."""

import logging
import os
import tempfile
import zipfile
from contextlib import suppress
from pathlib import Path

from mlkiln.base.files import copy_file, file_digest
from mlkiln.lock.model import LOCK
from mlkiln.report.folders import withdraw_folder
from mlkiln.report.manifest import BUILD_LOG, KEPT, MANIFEST, PREVIOUS, UNVERIFIED, Manifest, manifest_in

log = logging.getLogger(__name__)

REPORTS = (MANIFEST, BUILD_LOG, "raw.log", "report.html", "junit.xml")


def make_way(out: Path, new: Manifest) -> None:
    """Only renames and deletes, so it works on a full disk. The lock stays, as the user may have built from it."""
    earlier = manifest_in(out)
    if earlier is None:
        _set_aside_unlisted_wheels(out, new)
    elif earlier.wheel and earlier.wheel == new.wheel:
        _remove(out, list(earlier.folders))
    elif earlier.is_good and earlier.wheel and (out / earlier.wheel.file).is_file():
        _set_aside(out, earlier)
        if not new.is_good:
            log.info("The last good build is now in %s", out / PREVIOUS)
    else:
        _remove(out, earlier.products)
    _remove(out, list(REPORTS))
    if new.wheel and not (earlier and earlier.wheel == new.wheel):
        _keep_namesake(out / new.wheel.file, new.wheel.sha256, out)


def _keep_namesake(path: Path, sha256: str, out: Path) -> None:
    """A file that no manifest lists, where the new wheel goes."""
    if path.is_file() and not path.parent.is_symlink() and (digest := file_digest(path)) != sha256:
        folder = own_folder(own_folder(out / KEPT) / digest[:8])
        path.rename(folder / path.name)
        log.info("%s, which was there before, is now in %s", path.name, folder)


def retire_previous(out: Path, successor: Manifest) -> None:
    """Deletes a build that `successor` replaces, and keeps any other. Only what its manifest lists is touched."""
    previous = out / PREVIOUS
    if previous.is_symlink() or not (manifest := manifest_in(previous)):
        return
    if manifest.configuration != successor.configuration or (manifest.verified and not successor.verified):
        kept = own_folder(own_folder(out / KEPT) / manifest.configuration)
        if (older := manifest_in(kept)) and older.verified and not manifest.verified:
            kept = own_folder(kept.with_name(f"{kept.name}-built"))
        _discard(kept)
        _move(manifest, previous, own_folder(kept), [LOCK])
        log.info("The earlier build, of %s, is now in %s", manifest.wheel and manifest.wheel.file, kept)
    _discard(previous)


def _discard(folder: Path) -> None:
    if manifest := manifest_in(folder):
        _remove(folder, [*manifest.products, LOCK, *REPORTS])
    with suppress(OSError):
        folder.rmdir()


def _move(manifest: Manifest, folder: Path, destination: Path, more: list[str]) -> None:
    for name in (*manifest.products, *REPORTS, *more):
        if "/" not in name and name not in (PREVIOUS, KEPT) and (folder / name).exists():
            if os.path.lexists(destination / name):  # not of a build, or it would have been discarded
                (destination / name).rename(tempfile.mkdtemp(dir=destination, prefix="other-") + f"/{name}")
            (folder / name).rename(destination / name)


def own_folder(path: Path) -> Path:
    """A link in its place would lead out of the output folder."""
    if path.is_symlink():
        path.unlink()
    path.mkdir(exist_ok=True)
    return path


def _set_aside(out: Path, earlier: Manifest) -> None:
    retire_previous(out, earlier)
    previous = own_folder(out / PREVIOUS)
    _move(earlier, out, previous, [])
    with suppress(OSError):
        copy_file(out / LOCK, previous / LOCK)


def _set_aside_unlisted_wheels(out: Path, new: Manifest) -> None:
    """Without a manifest, any wheel of mlkiln's outside `unverified` may be the good one."""
    if not any((out / name).exists() for name in (MANIFEST, BUILD_LOG, LOCK)):
        return
    _remove(out, [f"{UNVERIFIED}/{wheel.name}" for wheel in out.glob(f"{UNVERIFIED}/*.whl") if _is_ours(wheel)])
    for wheel in list(out.glob("*.whl")):
        if not (new.wheel and new.wheel.file == wheel.name) and _is_ours(wheel):
            wheel.rename(own_folder(out / PREVIOUS) / wheel.name)
            log.info("%s, from an earlier build, is now in %s", wheel.name, out / PREVIOUS)


def _is_ours(wheel: Path) -> bool:
    try:
        with zipfile.ZipFile(wheel) as archive:
            return any(name.endswith("/sboms/mlkiln.cdx.json") for name in archive.namelist())
    except (OSError, zipfile.BadZipFile):
        return False


def _remove(folder: Path, names: list[str]) -> None:
    for name in names:
        path = folder / name
        if name not in (PREVIOUS, KEPT) and (
            path.parent == folder or (path.parent.is_dir() and not path.parent.is_symlink())
        ):
            withdraw_folder(path)
    with suppress(OSError):
        (folder / UNVERIFIED).rmdir()
