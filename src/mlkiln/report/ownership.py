"""mlkiln replaces in an output folder only what it wrote there."""

import os
from pathlib import Path

from mlkiln.base.errors import BadInput
from mlkiln.base.files import starts_with
from mlkiln.base.source_folder import LOCK_START
from mlkiln.lock.model import LOCK, Lock
from mlkiln.report.folders import is_published
from mlkiln.report.manifest import BUILD_LOG, MANIFEST, PREVIOUS, UNVERIFIED, Manifest, manifest_in

# How each file begins if mlkiln wrote it.
_STARTS = {
    LOCK: LOCK_START,
    MANIFEST: rb'\{\s*"format": \d+,\s*"mlkiln": ',
    BUILD_LOG: rb"mlkiln build log",
    "raw.log": rb"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d,\d{3} ",
    "report.html": rb".*<title>[\w.+-]+: (verified|built|unverified|stopped|failed|interrupted)</title>",
    "junit.xml": rb'.*<testsuites name="([\w.+-]+)".*<testsuite name="\1\.build"',
}


def refuse_to_replace(out: Path, lock: Lock) -> None:
    """Raise BadInput if the build would replace something that mlkiln did not write. Call it before the build."""
    manifest = manifest_in(out)
    has_built = manifest is not None or starts_with(out / BUILD_LOG, _STARTS[BUILD_LOG])
    foreign = []
    for name, start in _STARTS.items():
        if has_built and name in (MANIFEST, "raw.log"):
            continue  # a manifest may be damaged, and a purge may have taken the start of the tree's log
        if _is_foreign_file(out / name, start):
            foreign.append(name)
    if not has_built and LOCK not in foreign and _holds_the_users_lock(out, lock):
        foreign.append(LOCK)
    if lock.plan.settings.prefix.files:
        for name in ("prefix", f"{UNVERIFIED}/prefix"):
            if _is_foreign_folder(out, name, manifest):
                foreign.append(name)
    if foreign:
        raise BadInput(
            f"The build would replace {', '.join(foreign)} in {out}, which no mlkiln build wrote.",
            f"Give the build a folder of its own as --out, such as {out / lock.plan.recipe}.",
        )


def _is_foreign_file(path: Path, own_start: bytes) -> bool:
    if not path.exists() or starts_with(path, own_start):
        return False
    is_empty = path.is_file() and path.stat().st_size == 0
    return not is_empty


def _holds_the_users_lock(out: Path, lock: Lock) -> bool:
    """Tell whether the folder has a lock of another build, which no earlier run can have left there."""
    if (out / PREVIOUS / MANIFEST).exists() or not (out / LOCK).is_file():
        return False
    return (out / LOCK).read_text(errors="replace") not in ("", lock.text())


def _is_foreign_folder(out: Path, name: str, manifest: Manifest | None) -> bool:
    if not os.path.lexists(out / name) or is_published(out / name):
        return False
    return manifest is None or name not in manifest.folders
