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

_VERSIONED = re.compile(r"^([^/-]+)-[^/]+\.(dist-info|data)/")
_EXPLAINED = 30  # files whose content is looked into; a library may have a gigabyte
_CHUNK = 1 << 20


@dataclass(frozen=True)
class FileChange(Change):
    """`old` and `new` are digests."""

    detail: str = ""


@dataclass(frozen=True)
class _Entry:
    open: Callable[[], IO[bytes]]
    size: int
    is_executable: bool


def file_changes(old: tuple[Path, Manifest], new: tuple[Path, Manifest]) -> list[FileChange]:
    wheels = [_wheel(*build) for build in (old, new)]
    digests = [file_digest(wheel) if wheel else None for wheel in wheels]
    names = [wheel.name if wheel else "none" for wheel in wheels]
    detail = f"{names[0]} -> {names[1]}" if names[0] != names[1] else ""
    found = [FileChange("(the wheel)", digests[0], digests[1], detail)] if digests[0] != digests[1] else []
    if not all(wheels):
        return found
    try:
        with ExitStack() as stack:
            entries = [dict(_folder_entries(*build)) for build in (old, new)]
            for wheel, its_entries in zip(wheels, entries, strict=True) if found else ():
                its_entries |= _wheel_entries(stack.enter_context(zipfile.ZipFile(str(wheel))))
            return [*found, *_entry_changes(*entries)]
    except (zipfile.BadZipFile, zlib.error, EOFError) as error:
        damaged = [
            w for w, d, b in zip(wheels, digests, (old, new), strict=True) if b[1].wheel and b[1].wheel.sha256 != d
        ]
        raise BadInput(f"{(damaged or wheels)[0]} is damaged: {error}.", "Run that build again.") from None


def _wheel(out: Path, manifest: Manifest) -> Path | None:
    if manifest.wheel and not (out / manifest.wheel.file).is_file():
        raise BadInput(f"{out / manifest.wheel.file} is missing.", "Copy the whole output folder, or build it again.")
    return out / manifest.wheel.file if manifest.wheel else None


def _wheel_entries(wheel: zipfile.ZipFile) -> Iterator[tuple[str, _Entry]]:
    for member in wheel.infolist():
        name = _VERSIONED.sub(r"\1-*.\2/", member.filename)
        if not name.endswith(("/", ".dist-info/RECORD")):  # it differs if anything does
            yield name, _Entry(partial(wheel.open, member), member.file_size, bool(member.external_attr >> 16 & 0o100))


def _folder_entries(out: Path, manifest: Manifest) -> Iterator[tuple[str, _Entry]]:
    for folder in filter(Path.is_dir, (out / name for name in manifest.folders)):
        for path in walk(folder, {LISTING}):
            status = path.lstat()
            name = f"(beside the wheel) {path.relative_to(folder.parent)}"
            yield name, _Entry(partial(_open, path), status.st_size, bool(status.st_mode & stat.S_IXUSR))


def _open(path: Path) -> IO[bytes]:
    return io.BytesIO(bytes(path.readlink())) if path.is_symlink() else path.open("rb")


def _entry_changes(old: dict[str, _Entry], new: dict[str, _Entry]) -> Iterator[FileChange]:
    states = [
        {name: _digest(entry) + (" x" if entry.is_executable else "") for name, entry in each.items()}
        for each in (old, new)
    ]
    explained = 0
    for change in sorted(changes(*states), key=lambda change: change.name):
        digests = [state and state.removesuffix(" x") for state in (change.old, change.new)]
        details = []
        if change.old and change.new:
            before, after = old[change.name], new[change.name]
            details += [f"{before.size} -> {after.size} bytes"] if before.size != after.size else []
            details += ["the executable bit"] if before.is_executable != after.is_executable else []
            if digests[0] != digests[1] and (explained := explained + 1) <= _EXPLAINED:
                details.append(_where(before, after))
        yield FileChange(change.name, digests[0], digests[1], "; ".join(filter(None, details)))


def _digest(entry: _Entry) -> str:
    with entry.open() as content:
        return hashlib.file_digest(cast(io.BufferedIOBase, content), "sha256").hexdigest()


def _where(old: _Entry, new: _Entry) -> str:
    with old.open() as content:
        start = content.read(4096)
    if start.startswith(b"\x7fELF"):
        try:
            names = [change.name for change in changes(_sections(old), _sections(new))]
        except ELFError:
            return ""
        return f"sections {' '.join(names)}" if names else "only ELF headers or padding"
    if b"\0" in start:
        return ""
    with old.open() as before, new.open() as after:
        pairs = enumerate(zip_longest(before, after), start=1)
        return f"from line {next(number for number, (one, other) in pairs if one != other)}"


def _sections(entry: _Entry) -> dict[str, str]:
    with entry.open() as content, tempfile.TemporaryFile() as copy:
        shutil.copyfileobj(content, copy)  # seeking in a zip member decompresses it again
        digests = {}
        for section in list(ELFFile(copy).iter_sections()):
            size = 0 if section["sh_type"] == "SHT_NOBITS" else section["sh_size"]
            digest = hashlib.sha256(str(section["sh_size"]).encode())
            copy.seek(section["sh_offset"])
            while size and (chunk := copy.read(min(size, _CHUNK))):
                digest.update(chunk)
                size -= len(chunk)
            digests[section.name] = digest.hexdigest()
        return digests
