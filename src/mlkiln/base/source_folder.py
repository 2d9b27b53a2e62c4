"""What counts as source in a user's folder: its digest, and a copy that holds the same and leads nowhere else."""

import os
import re
import shutil
import stat
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from mlkiln.base import process
from mlkiln.base.files import NOT_CONTENT, file_digest, starts_with, value_digest

# Beyond this, a link that leads out of the folder is taken for one to a data set, and is left out.
LINKED_BYTES, LINKED_FILES = 10**9, 50_000

LOCK_START = rb"(\xef\xbb\xbf)?format: \d+\r?\n(plan:\r?\n  recipe|environment): "
INSTALLATION_MARK = ".mlkiln-installation"
# While a recipe that requires another is first built, its output folder holds only that one's.
_OWN_FOLDERS = (("mlkiln.lock", "raw.log"), ("required/mlkiln.lock", "required/manifest.json"), (INSTALLATION_MARK,))
_JOB_LOG = re.compile(r"nohup\.out|slurm-[\d_]+\.out")


@dataclass(frozen=True)
class _Entry:
    name: Path
    origin: Path
    kind: Literal["folder", "file", "link", "left out"]
    target: str = ""  # of a link, in the copy


def source_files(folder: Path) -> dict[Path, Path]:
    """By their places in a copy."""
    return {entry.name: entry.origin for entry in _entries(folder, False) if entry.kind == "file"}


def folder_digest(folder: Path, *, with_ignored: bool = False) -> str:
    """Covers names, contents, links and the executable bit; not times, owners or version control."""
    entries = _entries(folder, with_ignored)
    return value_digest([_row(entry, entry.origin) for entry in entries if entry.kind != "folder"])


def copy_source(folder: Path, destination: Path, *, with_ignored: bool = False) -> tuple[str, list[Path]]:
    """Returns the digest of what was copied, and the links that were left out. The copy is as private, and writable."""
    rows, left_out = [], []
    destination.mkdir(private_mode(folder))
    for entry in _entries(folder, with_ignored):
        copy = destination / entry.name
        if entry.kind == "folder":
            copy.mkdir(private_mode(entry.origin))
            continue
        if entry.kind == "file":
            copy.touch(private_mode(entry.origin))
            shutil.copyfile(entry.origin, copy)
        elif entry.kind == "link":
            copy.symlink_to(entry.target)
        else:
            left_out.append(entry.name)
        rows.append(_row(entry, copy))
    return value_digest(rows), left_out


def private_mode(origin: Path) -> int:
    mode = origin.stat().st_mode
    return (0o755 if mode & stat.S_IXUSR else 0o644) & (mode | 0o700)


def _row(entry: _Entry, content: Path) -> tuple[str, str, bool]:
    if entry.kind == "file":
        return str(entry.name), file_digest(content), bool(content.stat().st_mode & stat.S_IXUSR)
    return str(entry.name), f"-> {os.readlink(entry.origin)}", True


@dataclass(frozen=True)
class _Unwanted:
    streams: set[tuple[int, int]]
    ignored: set[Path] | None  # None: the files that git ignores are taken too


def _entries(folder: Path, with_ignored: bool) -> Iterator[_Entry]:
    real = Path(os.path.realpath(folder))
    return _listed(real, Path(), {real: Path()}, _Unwanted(_own_streams(), None if with_ignored else set()))


def _ignored_by_git(folder: Path) -> set[Path]:
    """Nothing outside a checkout, or where the folder is itself ignored, as an unpacked archive may be."""
    if not any((each / ".git").exists() for each in (folder, *folder.parents)):
        return set()
    env = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    listing = ("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
    answer = process.capture(["git", "-c", "core.fsmonitor=", *listing], cwd=folder, env=env, timeout=120)
    names = answer.stdout.split("\0")[:-1]
    return set() if "./" in names else {folder / name for name in names}


def _listed(folder: Path, name: Path, roots: dict[Path, Path], unwanted: _Unwanted) -> Iterator[_Entry]:
    """`roots` are the real folders that are being listed, with their places in the copy."""
    if unwanted.ignored is not None and (name == Path() or (folder / ".git").exists()):
        unwanted.ignored.update(_ignored_by_git(folder))
    for path in sorted(folder.iterdir(), key=lambda path: path.name):
        place, status = name / path.name, path.lstat()
        if path.name in NOT_CONTENT or (status.st_dev, status.st_ino) in unwanted.streams:
            continue
        if path in (unwanted.ignored or ()) or _is_output(path, status):
            continue
        if stat.S_ISLNK(status.st_mode):
            yield from _linked(path, place, roots, unwanted)
        elif stat.S_ISDIR(status.st_mode):
            yield _Entry(place, path, "folder")
            yield from _listed(path, place, roots, unwanted)
        elif stat.S_ISREG(status.st_mode):  # reading a pipe or a device might never end
            yield _Entry(place, path, "file")


def _linked(link: Path, place: Path, roots: dict[Path, Path], unwanted: _Unwanted) -> Iterator[_Entry]:
    """What lies outside is copied in, so that the lock pins it and no step writes to the user's own files."""
    real, text = Path(os.path.realpath(link)), os.readlink(link)
    if root := next((root for root in reversed(roots) if real.is_relative_to(root)), None):
        stays_inside = not (text.startswith("/") or os.path.normpath(place.parent / text).startswith(".."))
        direct = os.path.relpath(roots[root] / real.relative_to(root), place.parent)
        yield _Entry(place, link, "link", text if stays_inside and len(roots) == 1 else direct)
    elif os.path.isfile(real) and _is_small(real):
        yield _Entry(place, real, "file")
    elif os.path.isdir(real) and not any(root.is_relative_to(real) for root in roots) and _is_small(real):
        yield _Entry(place, real, "folder")
        yield from _listed(real, place, roots | {real: place}, unwanted)
    else:
        yield _Entry(place, link, "left out")


def _is_small(path: Path) -> bool:
    size, files = path.stat().st_size, 0
    for parent, folders, names in os.walk(path):
        folders[:] = set(folders) - NOT_CONTENT
        files += len(names)
        if files > LINKED_FILES or (size := size + sum(Path(parent, n).lstat().st_size for n in names)) > LINKED_BYTES:
            return False
    return size <= LINKED_BYTES and os.access(path, os.R_OK)


def _is_output(path: Path, status: os.stat_result) -> bool:
    """What mlkiln writes would otherwise feed into the next build of `path: .`."""
    if stat.S_ISREG(status.st_mode):
        return bool(_JOB_LOG.fullmatch(path.name)) or ("lock" in path.name and starts_with(path, LOCK_START))
    return any(all(os.path.lexists(path / name) for name in names) for names in _OWN_FOLDERS)


def _own_streams() -> set[tuple[int, int]]:
    """As in `mlkiln build > log`."""
    streams = set()
    for descriptor in (1, 2):
        with suppress(OSError):
            status = os.fstat(descriptor)
            streams.add((status.st_dev, status.st_ino))
    return streams
