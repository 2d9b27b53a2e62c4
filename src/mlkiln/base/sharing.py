"""Files that several environments share by hard links: placing them, unsharing them, and noticing a change."""

import os
import shutil
import stat
import uuid
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from mlkiln.base.files import copy_file, file_digest, replacing, write_text
from mlkiln.base.model import Model

LEDGER = "mlkiln-shared"  # the file that lists a package's or a folder's shared files


class Stamp(Model):
    """What a file was when it was last seen to be right."""

    sha256: str
    size: int
    mtime_ns: int
    inode: int

    @classmethod
    def of(cls, path: Path, sha256: str) -> "Stamp":
        status = path.stat()
        return cls(sha256=sha256, size=status.st_size, mtime_ns=status.st_mtime_ns, inode=status.st_ino)

    def renewed(self, path: Path) -> "Stamp | None":
        """Return the file's present stamp, or None if it is gone or has other content.

        It is hashed only if its time has changed, as it does when people `touch` their files against a purge.
        """
        try:
            now = Stamp.of(path, self.sha256)
            if now.size == self.size and (now.mtime_ns == self.mtime_ns or file_digest(path) == self.sha256):
                return now
        except OSError:
            pass
        return None


class _Ledger(Model):
    files: dict[str, Stamp]  # by their paths from the ledger's folder


def shared_mode(*, executable: bool) -> int:
    """Everyone may read, since a link cannot take on the group of the folder that it is in."""
    return 0o555 if executable else 0o444


def can_link(source: Path, folder: Path) -> bool:
    """Tell whether files in the folder `source` can have hard links in `folder`. Only trying shows that."""
    name = f".link-{uuid.uuid4().hex[:8]}"
    try:
        (source / name).touch()
        os.link(source / name, folder / name)
        (folder / name).unlink()
    except OSError:
        return False
    finally:
        with suppress(OSError):
            (source / name).unlink()
    return True


def link_or_copy(source: Path, place: Path) -> bool:
    """Replace what is at `place`, and return whether that is now a link."""
    place.unlink(missing_ok=True)
    try:
        os.link(source, place)
    except OSError:  # another file system or quota project, another user's file, or too many links
        copy_file(source, place)
        return False
    return True


def unshare(path: Path) -> None:
    """Make a file this environment's own, and writable. Call it before changing an installed file in place."""
    path = path.resolve()
    status = path.stat()
    if status.st_nlink > 1 or not status.st_mode & stat.S_IWUSR:
        with replacing(path) as draft:
            shutil.copyfile(path, draft)
            draft.chmod(stat.S_IMODE(status.st_mode) | stat.S_IWUSR)


def add_to_ledger(folder: Path, files: Mapping[Path, Stamp]) -> None:
    """Note these links in the folder, so that they can be checked without MLKILN_HOME."""
    if not files:
        return
    stamps = _read_ledger(folder / LEDGER)
    for path, stamp in files.items():
        stamps[os.path.relpath(path, folder)] = stamp
    write_text(folder / LEDGER, _Ledger(files=stamps).model_dump_json())


def _read_ledger(ledger: Path) -> dict[str, Stamp]:
    try:
        return _Ledger.model_validate_json(ledger.read_bytes()).files
    except (OSError, ValueError):
        return {}


def changed_files(ledger: Path) -> list[Path]:
    """List the shared files that were written to. One that was replaced or removed is nobody else's concern."""
    changed = []
    for name, stamp in _read_ledger(ledger).items():
        path = Path(os.path.normpath(ledger.parent / name))
        with suppress(OSError):
            status = path.lstat()
            if stat.S_ISREG(status.st_mode) and status.st_ino == stamp.inode and not stamp.renewed(path):
                changed.append(path)
    return changed
