"""What counts as source in a user's folder: its digest, and a copy that holds the same and leads nowhere else."""

import json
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
LINKED_BYTES = 10**9
LINKED_FILES = 50_000

# How a lock of a build or of an environment begins, after any byte order mark.
LOCK_START = rb"(\xef\xbb\xbf)?format: \d+\r?\n(plan:\r?\n  recipe|environment): "
INSTALLATION_MARK = ".mlkiln-installation"
WHEELHOUSE_INDEX = "index.txt"  # the names of its entries, since a web server need not list a folder
# A folder that has all the files of one of these sets is a build's output folder.
# While a recipe that requires another is first built, its output folder holds only that one's.
_OUTPUT_MARKS = (("mlkiln.lock", "raw.log"), ("required/mlkiln.lock", "required/manifest.json"))
# What a build writes there, besides the products that its manifest lists.
_OUTPUT_FILES = ("mlkiln.lock", "manifest.json", "build.log", "raw.log", "report.html", "junit.xml")
_OUTPUT_FOLDERS = ("previous", "kept", "unverified", "required")
_OF_A_BUILD = ("manifest.json", "*/manifest.json", "*.whl")  # a folder of such a name is the user's if it has none
_DRAFTS = ".*.draft"
_JOB_LOG = re.compile(r"nohup\.out|slurm-[\d_]+\.out")


@dataclass(frozen=True)
class _Entry:
    name: Path
    origin: Path
    kind: Literal["folder", "file", "link", "left out"]
    target: str = ""  # of a link, in the copy


def source_files(folder: Path) -> dict[Path, Path]:
    """Return the real paths of the source's files, by their places in a copy."""
    entries = _entries(folder, with_ignored=False)
    return {entry.name: entry.origin for entry in entries if entry.kind == "file"}


def folder_digest(folder: Path, *, with_ignored: bool = False) -> str:
    """Hash the source's names, contents, links and executable bits, but not times, owners or version control."""
    entries = _entries(folder, with_ignored)
    return value_digest([_row(entry, entry.origin) for entry in entries if entry.kind != "folder"])


def copy_source(folder: Path, destination: Path, *, with_ignored: bool = False) -> tuple[str, list[Path]]:
    """Copy the source, and return the digest of what was copied and the links that were left out.

    The copy is as private as the original, and writable.
    """
    rows = []
    left_out = []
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
    """Return the permissions for a copy: the usual ones, without those that the original denies to other users."""
    mode = origin.stat().st_mode
    usual = 0o755 if mode & stat.S_IXUSR else 0o644
    return usual & (mode | stat.S_IRWXU)


def _row(entry: _Entry, content: Path) -> tuple[str, str, bool]:
    """Return what an entry adds to the digest: its name, its content, and whether it is executable."""
    if entry.kind == "file":
        return str(entry.name), file_digest(content), bool(content.stat().st_mode & stat.S_IXUSR)
    return str(entry.name), f"-> {os.readlink(entry.origin)}", True


@dataclass(frozen=True)
class _Unwanted:
    streams: set[tuple[int, int]]  # the device and inode of the files that this process writes its output to
    ignored: set[Path] | None  # None: the files that git ignores are taken too

    def includes(self, path: Path, status: os.stat_result) -> bool:
        if path.name in NOT_CONTENT or (status.st_dev, status.st_ino) in self.streams:
            return True
        if self.ignored and path in self.ignored:
            return True
        return _is_output(path, status)


def _entries(folder: Path, with_ignored: bool) -> Iterator[_Entry]:
    real = Path(os.path.realpath(folder))
    unwanted = _Unwanted(streams=_own_streams(), ignored=None if with_ignored else set())
    return _folder_entries(real, Path(), {real: Path()}, unwanted)


def _ignored_by_git(folder: Path) -> set[Path]:
    """Return what git ignores in the folder. Outside a checkout, that is nothing."""
    if not any((parent / ".git").exists() for parent in (folder, *folder.parents)):
        return set()
    env = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    listing = ("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
    answer = process.capture(["git", "-c", "core.fsmonitor=", *listing], cwd=folder, env=env, timeout=120)
    names = answer.stdout.split("\0")[:-1]
    if "./" in names:  # the folder is itself ignored, as an unpacked archive may be
        return set()
    return {folder / name for name in names}


def _folder_entries(folder: Path, name: Path, roots: dict[Path, Path], unwanted: _Unwanted) -> Iterator[_Entry]:
    """Yield what is in a folder whose place in the copy is `name`.

    `roots` are the real folders that are being listed, with their places in the copy.
    """
    is_top = name == Path()
    if unwanted.ignored is not None and (is_top or (folder / ".git").exists()):
        unwanted.ignored.update(_ignored_by_git(folder))
    for path in sorted(_without_build_output(folder), key=lambda path: path.name):
        place = name / path.name
        status = path.lstat()
        if unwanted.includes(path, status):
            continue
        if stat.S_ISLNK(status.st_mode):
            yield from _link_entries(path, place, roots, unwanted)
        elif stat.S_ISDIR(status.st_mode):
            yield _Entry(place, path, "folder")
            yield from _folder_entries(path, place, roots, unwanted)
        elif stat.S_ISREG(status.st_mode):  # reading a pipe or a device might never end
            yield _Entry(place, path, "file")


def _link_entries(link: Path, place: Path, roots: dict[Path, Path], unwanted: _Unwanted) -> Iterator[_Entry]:
    """Yield what stands for a link in the copy.

    What lies outside is copied in, so that the lock pins it and no step writes to the user's own files.
    """
    real = Path(os.path.realpath(link))
    target = _target_in_copy(link, real, place, roots)
    holds_a_root = any(root.is_relative_to(real) for root in roots)  # following it would never end
    if target is not None:
        yield _Entry(place, link, "link", target)
    elif os.path.isfile(real) and _is_small(real):
        yield _Entry(place, real, "file")
    elif os.path.isdir(real) and not holds_a_root and _is_small(real):
        yield _Entry(place, real, "folder")
        yield from _folder_entries(real, place, roots | {real: place}, unwanted)
    else:
        yield _Entry(place, link, "left out")


def _target_in_copy(link: Path, real: Path, place: Path, roots: dict[Path, Path]) -> str | None:
    """Return what a link must say in the copy, or None if it leads out of all the `roots`."""
    written = os.readlink(link)
    for root in reversed(roots):
        if not real.is_relative_to(root):
            continue
        passes_outside = written.startswith("/") or os.path.normpath(place.parent / written).startswith("..")
        is_in_linked_folder = len(roots) > 1
        if passes_outside or is_in_linked_folder:
            return os.path.relpath(roots[root] / real.relative_to(root), place.parent)
        return written
    return None


def _is_small(path: Path) -> bool:
    """Tell whether a file or folder can be read, and is within the limits for what a link brings in."""
    size = path.stat().st_size
    files = 0
    for parent, folders, names in os.walk(path):
        folders[:] = set(folders) - NOT_CONTENT
        files += len(names)
        if files > LINKED_FILES:
            return False
        for name in names:
            size += Path(parent, name).lstat().st_size
        if size > LINKED_BYTES:
            return False
    return size <= LINKED_BYTES and os.access(path, os.R_OK)


def _is_output(path: Path, status: os.stat_result) -> bool:
    """Tell whether a run of mlkiln wrote this. It would otherwise feed into the next build of `path: .`."""
    if stat.S_ISREG(status.st_mode):
        if _JOB_LOG.fullmatch(path.name):
            return True
        return "lock" in path.name and starts_with(path, LOCK_START)
    if os.path.lexists(path / INSTALLATION_MARK) or _is_a_wheelhouse(path):
        return True
    return _is_output_folder(path) and not _without_build_output(path)


def _is_a_wheelhouse(folder: Path) -> bool:
    if not os.path.isfile(folder / WHEELHOUSE_INDEX):
        return False
    others = [path for path in folder.glob("[!.]*") if path.name != WHEELHOUSE_INDEX]
    return bool(others) and all(any(path.glob("*.whl")) for path in others)


def _is_output_folder(folder: Path) -> bool:
    return any(_holds_all(folder, names) for names in _OUTPUT_MARKS)


def _without_build_output(folder: Path) -> set[Path]:
    """Return a folder's entries, but for what a build wrote there. --out may name a folder that holds source too."""
    entries = set(folder.iterdir())
    if not _is_output_folder(folder):
        return entries
    entries -= {folder / name for name in (*_OUTPUT_FILES, *_products(folder))}
    for name in _OUTPUT_FOLDERS:
        if any(any(folder.glob(f"{name}/{pattern}")) for pattern in _OF_A_BUILD):
            entries.discard(folder / name)
    return entries - set(folder.glob(_DRAFTS))


def _products(out: Path) -> list[str]:
    """List the wheel and the folders that a build made. Without a manifest, any wheel may be the build's."""
    path = out / "manifest.json"
    with suppress(OSError, ValueError, LookupError, TypeError):
        manifest = json.loads(path.read_bytes() if path.is_file() else b"")
        wheels = [manifest["wheel"]["file"]] if manifest["wheel"] else []
        return [str(name) for name in (*wheels, *manifest["folders"])]
    return ["prefix", *(wheel.name for wheel in out.glob("*.whl"))]


def _holds_all(folder: Path, names: tuple[str, ...]) -> bool:
    return all(os.path.lexists(folder / name) for name in names)


def _own_streams() -> set[tuple[int, int]]:
    """Return the device and inode of the files that this process writes to, as in `mlkiln build > log`."""
    streams = set()
    for descriptor in (1, 2):
        with suppress(OSError):
            status = os.fstat(descriptor)
            streams.add((status.st_dev, status.st_ino))
    return streams
