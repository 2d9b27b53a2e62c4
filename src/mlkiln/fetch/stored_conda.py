"""Installs conda's packages through the store. Each is parted into its large binary files and a slim package."""

import json
import logging
import stat
import tarfile
import tempfile
import zipfile
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import IO, Any

import zstandard

from mlkiln.base.artifact import Artifact
from mlkiln.base.files import remove, value_digest, walk, write_text
from mlkiln.base.sharing import Stamp, add_to_ledger
from mlkiln.fetch import conda
from mlkiln.fetch.store import (
    HEAD,
    SLOW_TO_UNPACK,
    SMALLEST_PACKAGE,
    Draft,
    Entry,
    Store,
    each_at_once,
    is_to_share,
    package_entry,
)
from mlkiln.fetch.supplier import Supplier

log = logging.getLogger(__name__)

# https://docs.conda.io/projects/conda-build/en/stable/resources/package-spec.html
_PATHS = "info/paths.json"
_COMPRESSION = 6


def install(packages: Sequence[Artifact], prefix: Path, supplier: Supplier, unused: Sequence[str] = ()) -> None:
    """`unused` has patterns of files that the caller will remove. The store need not keep those."""
    store = Store(supplier.home)
    prefix.parent.mkdir(parents=True, exist_ok=True)
    can_link = store.serves(prefix.parent)

    def ready(package: Artifact) -> Entry | Path:
        entry = store.find(package_entry(package.digest)) or store.find(_trimmed_entry(package, unused))
        if entry:
            return entry
        file = supplier.borrow(package)
        if not can_link or file.stat().st_size < SMALLEST_PACKAGE:
            return file
        return _store(package, file, unused, store)

    sources = each_at_once(ready, packages)
    conda.install([source.archive if isinstance(source, Entry) else source for source in sources], prefix)
    links: dict[Path, Stamp] = {}
    for source in sources:
        if isinstance(source, Entry):
            links |= source.place_files(prefix.joinpath)
    add_to_ledger(prefix, links)


def _trimmed_entry(package: Artifact, unused: Sequence[str]) -> str:
    return package_entry(package.digest, value_digest(sorted(unused))[:8])


def _store(package: Artifact, file: Path, unused: Sequence[str], store: Store) -> Entry | Path:
    if file.stat().st_size > SLOW_TO_UNPACK:
        log.info("Unpacking %s", file.name)
    with tempfile.TemporaryDirectory(dir=store.home.store, prefix=".") as scratch:
        folder = Path(scratch)
        conda.extract(file, folder)
        if not _says_where_files_go(folder):
            return file
        name = package_entry(package.digest)
        if _trim(folder, unused):
            name = _trimmed_entry(package, unused)
        stem = file.name.removesuffix(".conda").removesuffix(".tar.bz2")
        return store.make(name, lambda draft: _part(folder, stem, draft))


def _says_where_files_go(folder: Path) -> bool:
    """The files of a package for any Python go elsewhere than their names say, and an early package has no list."""
    noarch = json.loads((folder / "info/index.json").read_bytes()).get("noarch")
    return noarch in (None, "generic") and (folder / _PATHS).exists()


def _trim(folder: Path, unused: Sequence[str]) -> bool:
    """Remove the unused files, unless they are so few that the whole package may as well serve every purpose."""
    files: set[Path] = set()
    for pattern in unused:
        for path in folder.glob(pattern):
            if not path.parent.resolve().is_relative_to(folder.resolve()) or path.is_relative_to(folder / "info"):
                continue
            if path.is_dir() and not path.is_symlink():
                files.update(walk(path, skip=set()))
            else:
                files.add(path)
    if sum(path.lstat().st_size for path in files) < SMALLEST_PACKAGE:
        return False
    # A match that was found through a link to a folder has another name in the package's list.
    names = {str((path.parent.resolve() / path.name).relative_to(folder.resolve())) for path in files}
    listing = json.loads((folder / _PATHS).read_bytes())
    listing["paths"] = [row for row in listing["paths"] if row["_path"] not in names]
    write_text(folder / _PATHS, json.dumps(listing))
    for name in names:
        remove(folder / name)
    return True


def _part(folder: Path, stem: str, draft: Draft) -> Path:
    rows = {row["_path"]: row for row in json.loads((folder / _PATHS).read_bytes())["paths"]}
    for path in walk(folder, skip=set()):
        name = str(path.relative_to(folder))
        if name in rows and _is_to_share(path, rows[name]):
            with path.open("rb") as content:
                placeholder = draft.share(name, content, executable=bool(path.stat().st_mode & 0o111))
            path.unlink()
            path.write_bytes(placeholder)
    info = folder / "info"
    slim = draft.folder / f"{stem}.conda"
    with zipfile.ZipFile(slim, "w") as package:
        package.writestr("metadata.json", json.dumps({"conda_pkg_format_version": 2}))
        with package.open(f"info-{stem}.tar.zst", "w") as part:
            _pack([info], folder, part)
        with package.open(f"pkg-{stem}.tar.zst", "w") as part:
            _pack(sorted(set(folder.iterdir()) - {info}), folder, part)
    return slim


def _is_to_share(path: Path, row: dict[str, Any]) -> bool:
    """A file that gets the prefix written into it differs in each environment."""
    status = path.lstat()
    if row.get("prefix_placeholder") or row.get("no_link") or not stat.S_ISREG(status.st_mode):
        return False
    with path.open("rb") as file:
        return is_to_share(status.st_size, file.read(HEAD))


def _pack(paths: Iterable[Path], folder: Path, out: IO[bytes]) -> None:
    # Python's program and its library are much the same bytes, far apart.
    settings = zstandard.ZstdCompressionParameters.from_level(_COMPRESSION, window_log=26, enable_ldm=True)
    with (
        zstandard.ZstdCompressor(compression_params=settings).stream_writer(out, closefd=False) as stream,
        tarfile.open(fileobj=stream, mode="w|", format=tarfile.GNU_FORMAT, bufsize=1 << 16) as tar,
    ):
        for path in paths:
            tar.add(path, path.relative_to(folder))
