"""The store in MLKILN_HOME, from which environments get their large files as hard links.

An entry holds one package: each large binary file once and read-only, and an archive of all else. In that archive a
short placeholder stands for each large file, so the usual installer puts everything in its place and writes the true
records. An entry is whole or absent, and is checked before each use.
"""

import hashlib
import logging
import os
import re
import stat
import uuid
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, TypeVar

from mlkiln.base.errors import StepFailed
from mlkiln.base.exclusive import exclusive
from mlkiln.base.files import file_digest, remove, write_text
from mlkiln.base.model import Model
from mlkiln.base.paths import Home
from mlkiln.base.sharing import Stamp, can_link, link_or_copy, shared_mode

log = logging.getLogger(__name__)

T = TypeVar("T")
R = TypeVar("R")

SMALLEST_SHARED = 32 << 10  # bytes of compiled code
SMALLEST_PACKAGE = 1 << 20  # less is not worth an entry
SLOW_TO_UNPACK = 50 << 20
HEAD = 4096  # the bytes by which a file's kind is told
STORE_MARK = "CACHEDIR.TAG"  # which also keeps backups out: https://bford.info/cachedir/
_AT_ONCE = 4
_SMALLEST_DATA = 4 << 20
_COMPILED = (b"\x7fELF", b"!<arch>\n")
_WRITTEN_IN_PLACE = b"SQLite format 3\0"
_CONTENTS = "contents.json"
_PACKAGE = re.compile(r"package-(?P<digest>[0-9a-f]{64})(-\w+)?")


def is_to_share(size: int, head: bytes) -> bool:
    """Tell a file that nobody edits. A text never is one, however large."""
    if head.startswith(_COMPILED):
        return size >= SMALLEST_SHARED
    return size >= _SMALLEST_DATA and b"\0" in head and not head.startswith(_WRITTEN_IN_PLACE)


def package_entry(digest: str, variant: str = "") -> str:
    return "-".join(filter(None, ["package", digest, variant]))


def each_at_once(work: Callable[[T], R], packages: Iterable[T]) -> list[R]:
    """Work on several packages at a time. After an error or an interrupt, no other is begun."""
    with ThreadPoolExecutor(_AT_ONCE) as pool:
        try:
            return list(pool.map(work, packages))
        finally:
            pool.shutdown(cancel_futures=True)


class _Contents(Model):
    archive: str
    files: dict[str, Stamp]  # by their names in the entry, the archive among them
    shared: dict[str, str]  # the name in the entry, by the name in the package


def _placeholder(name: str) -> bytes:
    return f"The installation was cut short before mlkiln put {name} here.\n".encode()


@dataclass
class Draft:
    """An entry that is being made."""

    folder: Path
    files: dict[str, Stamp] = field(default_factory=dict)
    shared: dict[str, str] = field(default_factory=dict)

    def share(self, member: str, content: IO[bytes], *, executable: bool) -> bytes:
        """Keep one file of the package, and return what stands for it in the archive."""
        path = self.folder / "next"
        digest = hashlib.sha256()
        with path.open("wb") as file:
            while chunk := content.read(1 << 20):
                digest.update(chunk)
                file.write(chunk)
        name = digest.hexdigest()[:32] + (".x" if executable else "")
        path.chmod(shared_mode(executable=executable))
        self.files[name] = Stamp.of(path.replace(self.folder / name), digest.hexdigest())
        self.shared[member] = name
        return _placeholder(name)


@dataclass(frozen=True)
class Entry:
    folder: Path
    _contents: _Contents

    @property
    def archive(self) -> Path:
        return self.folder / self._contents.archive

    def place_files(self, place_of: Callable[[str], Path]) -> dict[Path, Stamp]:
        """Put the large files in the place of their installed placeholders. Return those that are links."""
        links = {}
        for member, name in self._contents.shared.items():
            place, placeholder = place_of(member), _placeholder(name)
            if not os.path.lexists(place):
                raise StepFailed(f"{member} of {self.archive.name} was not installed as {place}.")
            if place.lstat().st_size != len(placeholder) or place.read_bytes() != placeholder:
                continue  # another package has a file of that name
            source = self.folder / name
            mode = shared_mode(executable=name.endswith(".x"))
            if stat.S_IMODE(source.stat().st_mode) != mode:  # `chmod -R` on some environment
                with suppress(PermissionError):
                    source.chmod(mode)
            if link_or_copy(source, place):
                links[place] = self._contents.files[name]
        return links


@dataclass(frozen=True)
class Store:
    home: Home

    def serves(self, folder: Path) -> bool:
        """Tell whether files in that folder can be links into the store. If not, a new entry would save nothing."""
        write_text(self.home.store / STORE_MARK, "Signature: 8a477f597d28d172789f06886806bc55\n")
        return can_link(self.home.store, folder)

    def holds(self, digest: str) -> bool:
        """Tell whether it has the package with that checksum."""
        return any(self._read(folder) for folder in self.home.store.glob(f"{package_entry(digest)}*"))

    def digests(self) -> set[str]:
        """Return the checksums of the packages that it has entries for. Those are not checked."""
        found = set()
        for folder in self.home.store.glob("*"):
            match = _PACKAGE.fullmatch(folder.name)
            if match:
                found.add(match["digest"])
        return found

    def find(self, name: str) -> Entry | None:
        """Return the entry for use, if it is whole."""
        entry = self._read(self.home.store / name)
        if entry:
            with suppress(OSError):
                os.utime(entry.folder)  # for the limit of the home
        return entry

    def make(self, name: str, fill: Callable[[Draft], Path]) -> Entry:
        """Make the entry, unless another process just has. `fill` returns the archive that it wrote in the draft."""
        folder = self.home.store / name
        with exclusive(self.home, name):
            entry = self.find(name)
            if entry:
                return entry
            draft = Draft(folder.with_name(f".{name}.{uuid.uuid4().hex[:8]}"))
            draft.folder.mkdir(parents=True)
            try:
                archive = fill(draft)
                draft.files[archive.name] = Stamp.of(archive, file_digest(archive))
                contents = _Contents(archive=archive.name, files=draft.files, shared=draft.shared)
                write_text(draft.folder / _CONTENTS, contents.model_dump_json())
                if folder.exists():
                    log.warning("The stored copy of %s was changed or thinned out, and is replaced.", archive.name)
                remove(folder)
                draft.folder.rename(folder)
            finally:
                remove(draft.folder)
        return Entry(folder, contents)

    def _read(self, folder: Path) -> Entry | None:
        try:
            contents = _Contents.model_validate_json((folder / _CONTENTS).read_bytes())
        except (OSError, ValueError):
            return None
        files = {}
        for name, stamp in contents.files.items():
            now = stamp.renewed(folder / name)
            if now is None:
                return None
            files[name] = now
        if files != contents.files:
            contents = contents.model_copy(update={"files": files})
            with suppress(OSError):  # if they cannot be kept, only the hashing is repeated
                write_text(folder / _CONTENTS, contents.model_dump_json())
        return Entry(folder, contents)
