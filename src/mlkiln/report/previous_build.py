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
    """Clear the output folder for a new build.

    This only renames and deletes, so it works on a full disk. The lock stays, as the user may have built from it.
    """
    earlier = manifest_in(out)
    is_same_wheel = earlier is not None and earlier.wheel is not None and earlier.wheel == new.wheel
    if earlier is None:
        _set_aside_unlisted_wheels(out, new)
    elif is_same_wheel:
        _remove(out, list(earlier.folders))
    elif earlier.is_good and earlier.wheel and (out / earlier.wheel.file).is_file():
        _set_aside(out, earlier)
        if not new.is_good:
            log.info("The last good build is now in %s", out / PREVIOUS)
    else:
        _remove(out, earlier.products)
    _remove(out, list(REPORTS))
    if new.wheel and not is_same_wheel:
        _keep_namesake(out / new.wheel.file, new.wheel.sha256, out)


def _keep_namesake(path: Path, sha256: str, out: Path) -> None:
    """Move away a file that no manifest lists, and that lies where the new wheel goes."""
    if not path.is_file() or path.parent.is_symlink():
        return
    digest = file_digest(path)
    if digest != sha256:
        folder = _kept_folder(out, digest[:8])
        path.rename(folder / path.name)
        log.info("%s, which was there before, is now in %s", path.name, folder)


def _kept_folder(out: Path, name: str) -> Path:
    return own_folder(own_folder(out / KEPT) / name)


def retire_previous(out: Path, successor: Manifest) -> None:
    """Delete a build that `successor` replaces, and keep any other. Only what its manifest lists is touched."""
    previous = out / PREVIOUS
    if previous.is_symlink():
        return
    manifest = manifest_in(previous)
    if manifest is None:
        return
    is_better_proven = manifest.verified and not successor.verified
    if manifest.configuration != successor.configuration or is_better_proven:
        _keep(out, manifest)
    _discard(previous)


def _keep(out: Path, manifest: Manifest) -> None:
    """Move the previous build to the folder for its configuration. It never replaces a better proven one there."""
    kept = _kept_folder(out, manifest.configuration)
    older = manifest_in(kept)
    if older and older.verified and not manifest.verified:
        kept = own_folder(kept.with_name(f"{kept.name}-built"))
    _discard(kept)
    _move([*manifest.products, *REPORTS, LOCK], out / PREVIOUS, own_folder(kept))
    wheel = manifest.wheel.file if manifest.wheel else None
    log.info("The earlier build, of %s, is now in %s", wheel, kept)


def _discard(folder: Path) -> None:
    manifest = manifest_in(folder)
    if manifest:
        _remove(folder, [*manifest.products, LOCK, *REPORTS])
    with suppress(OSError):
        folder.rmdir()


def _move(names: list[str], folder: Path, destination: Path) -> None:
    for name in names:
        if "/" in name or name in (PREVIOUS, KEPT) or not (folder / name).exists():
            continue
        if os.path.lexists(destination / name):  # not of a build, or it would have been discarded
            aside = tempfile.mkdtemp(dir=destination, prefix="other-")
            (destination / name).rename(Path(aside, name))
        (folder / name).rename(destination / name)


def own_folder(path: Path) -> Path:
    """Make sure that the path is a real folder. A link in its place would lead out of the output folder."""
    if path.is_symlink():
        path.unlink()
    path.mkdir(exist_ok=True)
    return path


def _set_aside(out: Path, earlier: Manifest) -> None:
    retire_previous(out, earlier)
    previous = own_folder(out / PREVIOUS)
    _move([*earlier.products, *REPORTS], out, previous)
    with suppress(OSError):
        copy_file(out / LOCK, previous / LOCK)


def _set_aside_unlisted_wheels(out: Path, new: Manifest) -> None:
    """Keep the wheels of a folder with no manifest. Any of mlkiln's outside `unverified` may be the good one."""
    if not any((out / name).exists() for name in (MANIFEST, BUILD_LOG, LOCK)):
        return
    unverified = [f"{UNVERIFIED}/{wheel.name}" for wheel in out.glob(f"{UNVERIFIED}/*.whl") if _is_ours(wheel)]
    _remove(out, unverified)
    for wheel in list(out.glob("*.whl")):
        is_the_new_name = new.wheel is not None and new.wheel.file == wheel.name
        if not is_the_new_name and _is_ours(wheel):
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
        if name in (PREVIOUS, KEPT):
            continue
        path = folder / name
        is_inside = path.parent == folder or (path.parent.is_dir() and not path.parent.is_symlink())
        if is_inside:
            withdraw_folder(path)
    with suppress(OSError):
        (folder / UNVERIFIED).rmdir()
