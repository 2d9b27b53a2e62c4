"""Adds entries to a wheelhouse's folder, and signs them. Writers take no lock, so they may be on any node."""

import errno
import os
import tarfile
import tempfile
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from mlkiln.base.errors import MlkilnError
from mlkiln.base.files import copy_file, file_digest, replacing, value_digest
from mlkiln.base.requirements import name_and_version
from mlkiln.base.source_folder import WHEELHOUSE_INDEX
from mlkiln.lock.model import LOCK, Lock
from mlkiln.report.manifest import BUILD_LOG
from mlkiln.wheelhouse.entry import own_listing
from mlkiln.wheelhouse.listing import DIGITS_IN_A_NAME, ENTRY_NAME, LISTING, PREFIX, SIGNATURE, Listing
from mlkiln.wheelhouse.places import Folder

if TYPE_CHECKING:
    from mlkiln.wheelhouse.signing import SigningKey


@dataclass(frozen=True)
class Product:
    """What a build has made."""

    wheel: Path
    lock: Lock | None = None
    log: Path | None = None
    prefix: Path | None = None
    sha256: str = ""  # of the wheel, if that is known


def add_entry(folder: Path, key: str, product: Product, signer: "SigningKey | None") -> None:
    """The entry appears whole or not at all. It is named after its content and its owner, so no two clash."""
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder, prefix=".", ignore_cleanup_errors=True) as scratch:
        draft = Path(scratch, "entry")
        _fill(draft, product)
        digests = {path.name: file_digest(path) for path in sorted(draft.iterdir())}
        content = Listing.of(key, draft / product.wheel.name, digests).content()
        for path in draft.iterdir():
            path.chmod(_mode_of_files(folder))
        _write_listing(draft, content, signer, _mode_of_files(folder))
        draft.chmod(folder.stat().st_mode & 0o2777)  # whoever shares the folder shares its wheels

        package, _ = name_and_version(product.wheel.name)
        content_and_owner = value_digest([content.decode(), os.geteuid()])
        entry = folder / f"{package}-{key[:DIGITS_IN_A_NAME]}-{content_and_owner[:DIGITS_IN_A_NAME]}"
        if entry.exists() and not _is_same(entry, draft):
            with suppress(FileNotFoundError):
                entry.rename(Path(scratch, "damaged"))
        try:
            draft.rename(entry)
        except OSError as error:
            if error.errno not in (errno.ENOTEMPTY, errno.EEXIST):  # else it is there already
                raise
    write_index(folder)


def sign_own_entries(folder: Path, signer: "SigningKey") -> tuple[list[str], list[str]]:
    """Return the names of the entries that are signed now, and of those that are not the user's or not whole."""
    signed = []
    others = []
    for name in _entries_in(folder):
        listing = _whole_own_listing(folder, name)
        if listing:
            _write_listing(folder / name, listing.content(), signer, _mode_of_files(folder))
            signed.append(name)
        else:
            others.append(name)
    write_index(folder)
    return signed, others


def write_index(folder: Path) -> None:
    """Write it until it matches the folder. Of two writers at once, the later one so lists the entries of both."""
    written = None
    while (names := _entries_in(folder)) != written:
        _write(folder / WHEELHOUSE_INDEX, "".join(f"{name}\n" for name in names).encode(), _mode_of_files(folder))
        written = names


def is_whole(entry: Path, listing: Listing) -> bool:
    return all((entry / name).is_file() and file_digest(entry / name) == sha for name, sha in listing.files.items())


def _entries_in(folder: Path) -> list[str]:
    return [name for name in Folder(folder).names() if ENTRY_NAME.fullmatch(name)]


def _whole_own_listing(folder: Path, name: str) -> Listing | None:
    key = name.split("-")[-2]
    with suppress(MlkilnError, OSError, ValueError):
        listing = own_listing(Folder(folder), name, key)
        if listing and is_whole(folder / name, listing):
            return listing
    return None


def _fill(draft: Path, product: Product) -> None:
    copy_file(product.wheel, draft / product.wheel.name)
    if product.lock:
        (draft / LOCK).write_text(product.lock.text(), encoding="utf-8")
    if product.log:
        copy_file(product.log, draft / BUILD_LOG)
    if product.prefix:
        with tarfile.open(draft / PREFIX, "w") as archive:
            archive.add(product.prefix, "prefix", filter=_without_owner_and_time)


def _without_owner_and_time(member: tarfile.TarInfo) -> tarfile.TarInfo:
    member.uid = member.gid = member.mtime = 0
    member.uname = member.gname = ""
    return member


def _is_same(entry: Path, draft: Path) -> bool:
    for path in draft.iterdir():
        other = entry / path.name
        if not other.is_file() or other.lstat().st_uid != os.geteuid() or file_digest(other) != file_digest(path):
            return False
    return True


def _write_listing(entry: Path, content: bytes, signer: "SigningKey | None", mode: int) -> None:
    _write(entry / LISTING, content, mode)
    if signer:
        _write(entry / SIGNATURE, signer.sign(content).model_dump_json().encode() + b"\n", mode)


def _write(path: Path, content: bytes, mode: int) -> None:
    with replacing(path) as draft:
        draft.touch(mode=0o600, exist_ok=False)
        draft.write_bytes(content)
        draft.chmod(mode)


def _mode_of_files(folder: Path) -> int:
    return folder.stat().st_mode & 0o644
