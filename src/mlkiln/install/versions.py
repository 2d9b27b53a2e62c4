"""Lists the versions of an installation, goes back to one, and removes those that no job uses."""

import logging
import os
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Literal

from mlkiln.base.errors import BadInput, StepFailed, did_you_mean
from mlkiln.base.exclusive import exclusive
from mlkiln.base.files import remove
from mlkiln.base.invocation import invocation
from mlkiln.base.paths import Home
from mlkiln.install.contents import packages_of, python_of
from mlkiln.install.jobs import Jobs, Use, forget_jobs, is_watched, watch_jobs
from mlkiln.install.prefix import FAILED, Installation, put_in_use
from mlkiln.install.relocation import repair_if_moved
from mlkiln.lock.environment import ENVIRONMENT_LOCK
from mlkiln.lock.model import LOCK

log = logging.getLogger(__name__)

OLD = "old"  # in the place of an ID: all that nothing leads to
State = Literal["current", "earlier", "failed", "unfinished"]

_BEING_REMOVED = ".removing-"


@dataclass(frozen=True, kw_only=True)
class InstalledVersion:
    id: str
    state: State
    date: datetime
    python: str | None
    changes: dict[str, tuple[str | None, str | None]]  # by package: its release here, and in the current version
    modules: list[str]  # those that lead to it
    uses: list[Use]
    frees: int  # bytes


@dataclass(frozen=True)
class Removal:
    freed: dict[str, int]  # bytes, by ID
    kept: dict[str, str]  # why, by ID


def list_versions(prefix: Path) -> list[InstalledVersion]:
    """Describe each, oldest first. It takes no right to write."""
    jobs = Jobs()
    current = _releases(prefix / "current")
    versions = []
    for root in _roots(prefix):
        releases = _releases(root)
        changes = {}
        for name in sorted(releases.keys() | current.keys()):
            if releases.get(name) != current.get(name):
                changes[name] = (releases.get(name), current.get(name))
        modules = [str(path.relative_to(prefix / "modulefiles")) for path in _modulefiles(root)]
        version = InstalledVersion(
            id=root.name,
            state=_state(root),
            date=datetime.fromtimestamp(_time(root)).astimezone(),
            python=python_of(root),
            changes=changes,
            modules=[name for name in modules if not name.endswith(".lua")],
            uses=jobs.using(root),
            frees=_own_bytes(root),
        )
        versions.append(version)
    return versions


def use_version(prefix: Path, name: str) -> None:
    with exclusive(Home(prefix / "versions"), "install"):
        root = _named(prefix, name)
        state = _state(root)
        if state == "failed":
            raise BadInput(f"{name} failed its checks, so it is not put in use.", f"To try it: . {root / 'activate'}")
        if state == "unfinished":
            raise BadInput(f"The install of {name} was cut short.", "Choose another version.")
        repair_if_moved(prefix)
        watch_jobs(root)
        put_in_use(Installation(prefix, root))


def remove_versions(prefix: Path, names: list[str], *, force: bool = False) -> Removal:
    """Remove those that are named, unless they are in use. With `force`, jobs that may have ended do not count."""
    removal = Removal({}, {})
    with exclusive(Home(prefix / "versions"), "install"):
        named = [_named(prefix, name) for name in names if name != OLD]
        for root in named:
            if _state(root) == "current":
                raise BadInput(f"{root.name} is the current version.", "Go to another with --use first.")
        for leftover in prefix.glob(f"versions/{_BEING_REMOVED}*"):
            remove(leftover)
        for root in _roots(prefix):
            if _state(root) == "current" or not (root in named or OLD in names):
                continue
            why = _why_to_keep(root, is_named=root in named, force=force)
            if why:
                removal.kept[root.name] = why
            else:
                removal.freed[root.name] = _remove(root)
    refused = [f"{root.name} is kept: {removal.kept[root.name]}" for root in named if root.name in removal.kept]
    if refused:
        details = {"removed": removal.freed, "kept": removal.kept}
        raise StepFailed("\n".join(refused), "Run the command again once nothing uses it.", details=details)
    return removal


def _why_to_keep(root: Path, *, is_named: bool, force: bool) -> str:
    uses = Jobs().using(root)  # anew for each, since removing the one before may have taken minutes
    certain = [use.who for use in uses if use.is_certain]
    if certain:
        return f"It is used by {', '.join(certain)}."
    if uses and not force:
        return f"It may be used by {', '.join(use.who for use in uses)}. If you know better, add --force."
    current = root.parents[1] / "current"
    for name in packages_of(current):
        # A package that was carried over from this version may still load its libraries from here.
        if not force and (root / "libraries" / name).exists() and not (current / "libraries" / name).exists():
            return f"The current version's {name} may load libraries from it. If you know better, add --force."
    if not is_named and _modulefiles(root):
        return "A module leads to it. To remove both, give its ID."
    return ""


def _remove(root: Path) -> int:
    prefix = root.parents[1]
    if not is_watched(root) and _state(root) != "unfinished":
        log.warning("%s is of an earlier mlkiln, so outside Slurm only this node's jobs could be seen.", root.name)
    log.info("Removing %s", root.name)
    size = _own_bytes(root)
    for path in _modulefiles(root):
        remove(path)
    if (prefix / FAILED).resolve() == root:
        remove(prefix / FAILED)
    doomed = root.rename(root.with_name(_BEING_REMOVED + root.name))  # so that a kill leaves no half of a version
    forget_jobs(root)
    remove(doomed)
    return size


def _roots(prefix: Path) -> list[Path]:
    return sorted((root for root in prefix.glob("versions/v*") if root.is_dir()), key=_time)


def _named(prefix: Path, name: str) -> Path:
    roots = {root.name: root for root in _roots(prefix)}
    if name not in roots:
        raise BadInput(
            f"{prefix} has no version {name!r}.",
            did_you_mean(name, roots),
            f"`{invocation('versions --prefix DIR')}` lists them.",
        )
    return roots[name]


def _time(root: Path) -> float:
    for name in (ENVIRONMENT_LOCK, LOCK):
        if os.path.exists(root / name):
            return (root / name).stat().st_mtime
    return root.stat().st_mtime


def _state(root: Path) -> State:
    prefix = root.parents[1]
    if (prefix / "current").resolve() == root:
        return "current"
    if (prefix / FAILED).resolve() == root or os.path.exists(root / "activate"):  # only a failed one has its own
        return "failed"
    # A build's lock is the last file to be written. An environment's comes before its checks.
    if os.path.exists(root / LOCK) or any(root.glob("env/lib/python*/site-packages/_mlkiln.pth")):
        return "earlier"
    return "unfinished"


def _releases(root: Path) -> dict[str, str]:
    return {name: distribution.version for name, distribution in packages_of(root).items()}


def _modulefiles(root: Path) -> list[Path]:
    files = sorted(path for path in root.parents[1].glob("modulefiles/*/*") if path.is_file())
    return [path for path in files if f"/versions/{root.name}/" in path.read_text(errors="replace")]


def _own_bytes(root: Path) -> int:
    """Return the disk space of the files that have no hard link outside this folder."""
    size = 0
    links: Counter[int] = Counter()
    for status, is_folder in _statuses(root):
        links[status.st_ino] += 1
        if is_folder or links[status.st_ino] == status.st_nlink:
            size += status.st_blocks * 512
    return size


def _statuses(root: Path) -> Iterator[tuple[os.stat_result, bool]]:
    for parent, _, names in os.walk(root):
        for name in ("", *names):
            try:
                yield os.lstat(os.path.join(parent, name)), not name
            except OSError:  # a running install may delete files meanwhile
                continue
