"""Notices files that were purged, damaged or edited since mlkiln last saw them."""

import json
import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from mlkiln.base.files import NOT_CONTENT, file_digest, write_text


@dataclass
class Inventory:
    """A file is hashed again only if its size or time has changed, so `touch` against a purge is no change."""

    folder: Path
    record: Path
    leave_out: tuple[Path, ...] = ()

    @property
    def exists(self) -> bool:
        return self._read() is not None

    def take(self) -> None:
        self._write(self._survey(self._read() or {}))

    def changes(self, *, added: bool = False) -> list[str]:
        """The names of the files that differ or are gone, and with `added` of the new ones."""
        known = self._read() or {}
        found = self._survey(known, only_known=not added)
        names = known.keys() | found.keys()
        changed = sorted(name for name in names if known.get(name, [None])[0] != found.get(name, [None])[0])
        if not changed and found != known:
            with suppress(OSError):  # only the hashing is repeated
                self._write(found)
        return changed

    def _survey(self, known: dict[str, list[str]], *, only_known: bool = False) -> dict[str, list[str]]:
        found = {}
        for entry in self._entries(str(self.folder), {str(path) for path in (self.record, *self.leave_out)}):
            name, status = entry.path[len(str(self.folder)) + 1 :], entry.stat(follow_symlinks=False)
            stamp = f"{status.st_size} {status.st_mtime_ns}"
            if name in known and known[name][1] == stamp:
                found[name] = known[name]
            elif name in known or not only_known:
                found[name] = [content_of(Path(entry.path)), stamp]
        return found

    def _entries(self, folder: str, leave_out: set[str]) -> Iterator[os.DirEntry[str]]:
        with suppress(FileNotFoundError):
            for entry in list(os.scandir(folder)):
                if entry.name not in NOT_CONTENT and entry.path not in leave_out:
                    yield from self._entries(entry.path, leave_out) if entry.is_dir(follow_symlinks=False) else [entry]

    def _read(self) -> dict[str, list[str]] | None:
        try:
            return dict(json.loads(self.record.read_bytes()))
        except (FileNotFoundError, ValueError):
            return None

    def _write(self, files: dict[str, list[str]]) -> None:
        write_text(self.record, json.dumps(files))


def content_of(path: Path) -> str:
    if path.is_symlink():
        return f"-> {os.readlink(path)}"
    return file_digest(path) if path.is_file() else ""
