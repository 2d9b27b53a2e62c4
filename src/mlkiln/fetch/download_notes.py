"""Notes beside a download: whether it can be fetched again, whether it must stay, and that it has been hashed."""

import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from mlkiln.base.files import file_digest, write_text

_FETCHED = ".fetched"
_NEEDED = ".needed"
_HASHED = ".hashed"
_SLOW_TO_HASH = 8 << 20


@dataclass(frozen=True)
class DownloadNotes:
    """A note that cannot be written is left out, and without notes a download stays."""

    folder: Path

    @property
    def can_be_fetched_again(self) -> bool:
        """That is not known of what a user or a mirror folder supplied, or of an earlier mlkiln's downloads."""
        return (self.folder / _FETCHED).exists()

    @property
    def is_needed_itself(self) -> bool:
        """Tell whether anything, such as a build, has asked for the file, for which the store cannot stand in."""
        return (self.folder / _NEEDED).exists()

    def note_origin(self, *, is_a_server: bool) -> None:
        with suppress(OSError):
            if is_a_server:
                (self.folder / _FETCHED).touch()
            else:
                (self.folder / _FETCHED).unlink()

    def note_use(self, *, of_the_file_itself: bool) -> None:
        with suppress(OSError):
            if of_the_file_itself and self.can_be_fetched_again:
                (self.folder / _NEEDED).touch()
            os.utime(self.folder)

    def has_digest(self, file: str, sha256: str) -> bool:
        """Check a file. A large one is hashed again only if anything about it has changed."""
        path = self.folder / file
        try:
            state = _state(path, sha256)
            with suppress(OSError, ValueError):
                if (self.folder / _HASHED).read_text() == state:
                    return True
            if file_digest(path) != sha256:
                return False
        except (FileNotFoundError, IsADirectoryError):
            return False
        self._note_state(path, state)
        return True

    def note_digest(self, file: str, sha256: str) -> None:
        """Note a file that has just been hashed."""
        self._note_state(self.folder / file, _state(self.folder / file, sha256))

    def _note_state(self, path: Path, state: str) -> None:
        with suppress(OSError):
            if path.stat().st_size >= _SLOW_TO_HASH:
                write_text(self.folder / _HASHED, state)


def _state(path: Path, sha256: str) -> str:
    status = path.stat()
    return f"{sha256} {status.st_size} {status.st_ino} {status.st_mtime_ns} {status.st_ctime_ns}"
