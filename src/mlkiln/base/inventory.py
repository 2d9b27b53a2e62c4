"""Notices files that were purged, damaged or edited since mlkiln last saw them."""

import json
import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from mlkiln.base.files import NOT_CONTENT, file_digest, write_text

_Files = dict[str, list[str]]  # by name: what `content_of` gives, and a stamp of the size and time


@dataclass
class Inventory:
    """A record of the contents of a folder's files.

    A file is hashed again only if its size or time has changed. Only its content counts, so `touch` against a purge is
    no change.
    """

    folder: Path
    record: Path
    leave_out: tuple[Path, ...] = ()

    @property
    def exists(self) -> bool:
        return self._read() is not None

    def take(self) -> None:
        """Record the files as they are now."""
        self._write(self._scan(self._read() or {}))

    def changes(self, *, added: bool = False) -> list[str]:
        """List the names of the files that differ or are gone, and with `added` those of the new ones."""
        known = self._read() or {}
        found = self._scan(known, only_known=not added)
        changed = []
        for name in known.keys() | found.keys():
            if name not in known or name not in found or known[name][0] != found[name][0]:
                changed.append(name)
        if not changed and found != known:  # only stamps differ
            with suppress(OSError):  # if they cannot be kept, only the hashing is repeated
                self._write(found)
        return sorted(changed)

    def _scan(self, known: _Files, *, only_known: bool = False) -> _Files:
        top = str(self.folder)
        leave_out = {str(path) for path in (self.record, *self.leave_out)}
        found = {}
        for entry in self._entries(top, leave_out):
            name = entry.path[len(top) + 1 :]
            status = entry.stat(follow_symlinks=False)
            stamp = f"{status.st_size} {status.st_mtime_ns}"
            if name in known and known[name][1] == stamp:
                found[name] = known[name]
            elif name in known or not only_known:
                found[name] = [content_of(Path(entry.path)), stamp]
        return found

    def _entries(self, folder: str, leave_out: set[str]) -> Iterator[os.DirEntry[str]]:
        with suppress(FileNotFoundError):
            for entry in list(os.scandir(folder)):
                if entry.name in NOT_CONTENT or entry.path in leave_out:
                    continue
                if entry.is_dir(follow_symlinks=False):
                    yield from self._entries(entry.path, leave_out)
                else:
                    yield entry

    def _read(self) -> _Files | None:
        try:
            return dict(json.loads(self.record.read_bytes()))
        except (FileNotFoundError, ValueError):
            return None

    def _write(self, files: _Files) -> None:
        write_text(self.record, json.dumps(files))


def content_of(path: Path) -> str:
    """Return a file's digest, a link's target, or an empty string for anything else."""
    if path.is_symlink():
        return f"-> {os.readlink(path)}"
    if path.is_file():
        return file_digest(path)
    return ""
