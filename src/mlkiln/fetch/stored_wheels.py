"""Parts a wheel into its large binary files and a slim wheel, as an entry of the store."""

import logging
import zipfile
import zlib
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from mlkiln.base.artifact import Artifact
from mlkiln.base.errors import BadInput
from mlkiln.base.sharing import Stamp
from mlkiln.fetch.store import (
    HEAD,
    SLOW_TO_UNPACK,
    SMALLEST_PACKAGE,
    SMALLEST_SHARED,
    Draft,
    Entry,
    Store,
    is_to_share,
    package_entry,
)
from mlkiln.fetch.supplier import Supplier

log = logging.getLogger(__name__)

# zipfile raises RuntimeError for encryption and for compression that it lacks.
_UNREADABLE = (zipfile.BadZipFile, EOFError, zlib.error, RuntimeError, ValueError)
# Where the folders of a wheel's NAME.data go, from site-packages:
# https://packaging.python.org/en/latest/specifications/binary-distribution-format/
_DATA_FOLDERS = {"purelib": "", "platlib": "", "scripts": "../../../bin/", "data": "../../../"}


@dataclass(frozen=True)
class ReadyWheel:
    """A wheel to hand to an installer: the slim one of its entry, or else itself."""

    file: Path
    digest: str  # of the whole wheel
    entry: Entry | None = None

    def place_files(self, place_of: Callable[[str], Path]) -> dict[Path, Stamp]:
        return self.entry.place_files(place_of) if self.entry else {}

    def installed_names(self) -> list[str]:
        """List its files by their paths from site-packages."""
        try:
            with zipfile.ZipFile(self.file) as wheel:
                members = wheel.namelist()
        except _UNREADABLE:
            return []  # the installer will say what is wrong
        return [name for name in map(installed_name, members) if name]


def installed_name(member: str) -> str:
    """Return a file's path from site-packages. It is empty for a folder, a header, or a name that leads outside."""
    if member.endswith("/") or member.startswith("/") or (".." in member and ".." in PurePosixPath(member).parts):
        return ""
    top, _, rest = member.partition("/")
    if not top.endswith(".data"):
        return member
    folder, _, rest = rest.partition("/")
    if folder not in _DATA_FOLDERS or not rest:
        return ""
    return _DATA_FOLDERS[folder] + rest


def ready_wheel(digest: str, fetch: Callable[[], Path], store: Store, *, can_link: bool) -> ReadyWheel:
    """`fetch` gives the wheel itself, and is not called if the store has it."""
    entry = store.find(package_entry(digest))
    if entry is None:
        wheel = fetch()
        shared = _members_to_share(wheel) if can_link else set()
        if not shared:
            return ReadyWheel(wheel, digest)
        entry = store.make(package_entry(digest), lambda draft: _part(wheel, shared, draft))
    return ReadyWheel(entry.archive, digest, entry)


def file_with_the_texts(package: Artifact, supplier: Supplier) -> Path:
    """Return the package or, for a wheel whose download was dropped, the slim one, which lacks only binary files."""
    entry = None if supplier.has(package) else Store(supplier.home).find(package_entry(package.digest))
    if entry and entry.archive.name == package.file:
        return entry.archive
    return supplier.get(package)


def _members_to_share(path: Path) -> set[str]:
    sizes = {}
    try:
        with zipfile.ZipFile(path) as wheel:
            if max(Counter(wheel.namelist()).values(), default=0) > 1:
                return set()  # the installer decides which of two counts
            for member in wheel.infolist():
                if member.file_size < SMALLEST_SHARED or not installed_name(member.filename):
                    continue
                with wheel.open(member) as content:
                    if is_to_share(member.file_size, content.read(HEAD)):
                        sizes[member.filename] = member.file_size
    except _UNREADABLE:
        return set()
    if sum(sizes.values()) < SMALLEST_PACKAGE:
        return set()
    return set(sizes)


def _part(path: Path, shared: set[str], draft: Draft) -> Path:
    before = path.stat()
    if before.st_size > SLOW_TO_UNPACK:
        log.info("Unpacking %s", path.name)
    try:
        with zipfile.ZipFile(path) as wheel, zipfile.ZipFile(draft.folder / path.name, "w") as slim:
            for member in wheel.infolist():
                if member.filename in shared:
                    with wheel.open(member) as file:
                        content = draft.share(member.filename, file, executable=_is_executable(member))
                else:
                    content = wheel.read(member)
                copy = zipfile.ZipInfo(member.filename)
                copy.external_attr, copy.create_system = member.external_attr, member.create_system
                slim.writestr(copy, content, zipfile.ZIP_DEFLATED, compresslevel=4)
    except _UNREADABLE as error:
        raise BadInput(f"{path.name} is not a whole wheel: {error}.", "Get a new copy of it.") from None
    if path.stat().st_mtime_ns != before.st_mtime_ns:
        raise BadInput(f"{path} was changed while it was being installed.", "Run the command again.")
    return draft.folder / path.name


def _is_executable(member: zipfile.ZipInfo) -> bool:
    is_a_script = installed_name(member.filename).startswith(_DATA_FOLDERS["scripts"])
    return is_a_script or bool(member.external_attr >> 16 & 0o111)  # the upper half holds the Unix mode
