"""mlkiln replaces in an output folder only what it wrote there."""

import os
from pathlib import Path

from mlkiln.base.errors import BadInput
from mlkiln.base.files import starts_with
from mlkiln.base.source_folder import LOCK_START
from mlkiln.lock.model import LOCK, Lock
from mlkiln.report.folders import is_published
from mlkiln.report.manifest import BUILD_LOG, MANIFEST, PREVIOUS, UNVERIFIED, manifest_in

_STARTS = {
    LOCK: LOCK_START,
    MANIFEST: rb'\{\s*"format": \d+,\s*"mlkiln": ',
    BUILD_LOG: rb"mlkiln build log",
    "raw.log": rb"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d,\d{3} ",
    "report.html": rb".*<title>[\w.+-]+: (verified|built|unverified|stopped|failed|interrupted)</title>",
    "junit.xml": rb'.*<testsuites name="([\w.+-]+)".*<testsuite name="\1\.build"',
}


def refuse_to_replace(out: Path, lock: Lock) -> None:
    """Before the build starts."""
    manifest = manifest_in(out)
    has_built = bool(manifest) or starts_with(out / BUILD_LOG, _STARTS[BUILD_LOG])
    foreign = [name for name, start in _STARTS.items() if _holds_something(out / name, start)]
    if has_built:  # a manifest may be damaged, and a purge may have taken the start of the tree's log
        foreign = [name for name in foreign if name not in (MANIFEST, "raw.log")]
    if not (has_built or (out / PREVIOUS / MANIFEST).exists() or LOCK in foreign) and (out / LOCK).is_file():
        foreign += [LOCK] if (out / LOCK).read_text(errors="replace") not in ("", lock.text()) else []
    for name in ("prefix", f"{UNVERIFIED}/prefix") if lock.plan.settings.prefix.files else ():
        if os.path.lexists(out / name) and not (is_published(out / name) or (manifest and name in manifest.folders)):
            foreign.append(name)
    if foreign:
        raise BadInput(
            f"The build would replace {', '.join(foreign)} in {out}, which no build of mlkiln's wrote.",
            f"Give a folder of its own as --out, such as {out / lock.plan.recipe}.",
        )


def _holds_something(path: Path, own_start: bytes) -> bool:
    return path.exists() and not (starts_with(path, own_start) or (path.is_file() and path.stat().st_size == 0))
