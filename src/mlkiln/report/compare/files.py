"""The files that differ between two builds: those in their wheels, and in the folders beside them."""

import hashlib
import io
import re
import shutil
import stat
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from itertools import zip_longest
from pathlib import Path
from typing import IO, cast

from elftools.common.exceptions import ELFError
from elftools.elf.elffile import ELFFile

from mlkiln.base.errors import BadInput
from mlkiln.base.files import file_digest, walk
from mlkiln.lock.differences import Change, changes
from mlkiln.report.folders import LISTING
from mlkiln.report.manifest import Manifest

# The folders of a wheel whose names hold its version, such as torch-2.6.0.dist-info/.
_VERSIONED = re.compile(r"^([^/-]+)-[^/]+\.(dist-info|data)/")
_EXPLAINED = 30  # files whose content is looked into; a library may have a gigabyte
_CHUNK = 1 << 20
_EXECUTABLE = " x"  # follows the digest of an executable file while the files are compared


@dataclass(frozen=True)
class Build:
    out: Path
    manifest: Manifest


@dataclass(frozen=True)
class FileChange(Change):
    """A file that differs. `old` and `new` are digests."""

    detail: str = ""


@dataclass(frozen=True)
class _Entry:
    open: Callable[[], IO[bytes]]
    size: int
    is_executable: bool


@dataclass(frozen=True)
class _Wheel:
    path: Path
    digest: str
    is_as_built: bool  # whether the manifest has the same digest


def file_changes(old: Build, new: Build) -> list[FileChange]:
    old_wheel = _wheel(old)
    new_wheel = _wheel(new)
    found = _wheel_changes(old_wheel, new_wheel)
    if old_wheel is None or new_wheel is None:
        return found
    old_entries = dict(_folder_entries(old))
    new_entries = dict(_folder_entries(new))
    try:
        with ExitStack() as stack:
            if old_wheel.digest != new_wheel.digest:
                old_entries |= _wheel_entries(stack.enter_context(zipfile.ZipFile(old_wheel.path)))
                new_entries |= _wheel_entries(stack.enter_context(zipfile.ZipFile(new_wheel.path)))
            return [*found, *_entry_changes(old_entries, new_entries)]
    except (zipfile.BadZipFile, zlib.error, EOFError) as error:
        damaged = old_wheel
        if old_wheel.is_as_built and not new_wheel.is_as_built:
            damaged = new_wheel
        raise BadInput(f"{damaged.path} is damaged: {error}.", "Run that build again.") from None


def _wheel(build: Build) -> _Wheel | None:
    listed = build.manifest.wheel
    if listed is None:
        return None
    path = build.out / listed.file
    if not path.is_file():
        raise BadInput(f"{path} is missing.", "Copy the whole output folder, or build it again.")
    digest = file_digest(path)
    return _Wheel(path, digest, is_as_built=digest == listed.sha256)


def _wheel_changes(old: _Wheel | None, new: _Wheel | None) -> list[FileChange]:
    """List the change of the wheel as a whole, if there is one."""
    old_name, old_digest = _name_and_digest(old)
    new_name, new_digest = _name_and_digest(new)
    if old_digest == new_digest:
        return []
    detail = ""
    if old_name != new_name:
        detail = f"{old_name} -> {new_name}"
    return [FileChange("(the wheel)", old_digest, new_digest, detail)]


def _name_and_digest(wheel: _Wheel | None) -> tuple[str, str | None]:
    if wheel is None:
        return "none", None
    return wheel.path.name, wheel.digest


def _wheel_entries(wheel: zipfile.ZipFile) -> Iterator[tuple[str, _Entry]]:
    for member in wheel.infolist():
        name = _VERSIONED.sub(r"\1-*.\2/", member.filename)
        if name.endswith(("/", ".dist-info/RECORD")):  # RECORD differs if anything does
            continue
        mode = member.external_attr >> 16
        yield name, _Entry(partial(wheel.open, member), member.file_size, bool(mode & stat.S_IXUSR))


def _folder_entries(build: Build) -> Iterator[tuple[str, _Entry]]:
    for folder_name in build.manifest.folders:
        folder = build.out / folder_name
        if not folder.is_dir():
            continue
        for path in walk(folder, {LISTING}):
            status = path.lstat()
            name = f"(beside the wheel) {path.relative_to(folder.parent)}"
            yield name, _Entry(partial(_open, path), status.st_size, bool(status.st_mode & stat.S_IXUSR))


def _open(path: Path) -> IO[bytes]:
    """Open a file. A link's content is its target's name."""
    if path.is_symlink():
        return io.BytesIO(bytes(path.readlink()))
    return path.open("rb")


def _entry_changes(old: dict[str, _Entry], new: dict[str, _Entry]) -> Iterator[FileChange]:
    explained = 0
    for change in sorted(changes(_states(old), _states(new)), key=lambda change: change.name):
        old_digest = _digest_in(change.old)
        new_digest = _digest_in(change.new)
        details = []
        if old_digest and new_digest:
            before = old[change.name]
            after = new[change.name]
            if before.size != after.size:
                details.append(f"{before.size} -> {after.size} bytes")
            if before.is_executable != after.is_executable:
                details.append("the executable bit")
            if old_digest != new_digest and explained < _EXPLAINED:
                explained += 1
                details.append(_where(before, after))
        yield FileChange(change.name, old_digest, new_digest, "; ".join(filter(None, details)))


def _states(entries: dict[str, _Entry]) -> dict[str, str]:
    """Return each file's digest, marked if the file is executable."""
    states = {}
    for name, entry in entries.items():
        states[name] = _digest(entry)
        if entry.is_executable:
            states[name] += _EXECUTABLE
    return states


def _digest_in(state: str | None) -> str | None:
    if state is None:
        return None
    return state.removesuffix(_EXECUTABLE)


def _digest(entry: _Entry) -> str:
    with entry.open() as content:
        return hashlib.file_digest(cast(io.BufferedIOBase, content), "sha256").hexdigest()


def _where(old: _Entry, new: _Entry) -> str:
    """Say where two libraries or two texts differ. For other files, return an empty string."""
    with old.open() as content:
        start = content.read(4096)
    if start.startswith(b"\x7fELF"):
        return _differing_sections(old, new)
    if b"\0" in start:
        return ""
    with old.open() as before, new.open() as after:
        for number, (old_line, new_line) in enumerate(zip_longest(before, after), start=1):
            if old_line != new_line:
                return f"from line {number}"
    return ""


def _differing_sections(old: _Entry, new: _Entry) -> str:
    try:
        names = [change.name for change in changes(_sections(old), _sections(new))]
    except ELFError:
        return ""
    if not names:
        return "only ELF headers or padding"
    return f"sections {' '.join(names)}"


def _sections(entry: _Entry) -> dict[str, str]:
    """Return a digest for each section of an ELF file."""
    with entry.open() as content, tempfile.TemporaryFile() as copy:
        shutil.copyfileobj(content, copy)  # seeking in a zip member decompresses it again
        digests = {}
        for section in list(ELFFile(copy).iter_sections()):
            size = section["sh_size"]
            digest = hashlib.sha256(str(size).encode())
            if section["sh_type"] == "SHT_NOBITS":  # it takes no room in the file
                size = 0
            copy.seek(section["sh_offset"])
            while size and (chunk := copy.read(min(size, _CHUNK))):
                digest.update(chunk)
                size -= len(chunk)
            digests[section.name] = digest.hexdigest()
        return digests
