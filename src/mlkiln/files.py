"""Hashing, and writing files so that nobody sees half of one."""

import hashlib
import json
import os
import shutil
import stat
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

_NOT_SOURCE = {".git", "__pycache__"}


def file_digest(path: Path) -> str:
    with path.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()


def value_digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


def walk(folder: Path, skip: set[str] = _NOT_SOURCE) -> Iterator[Path]:
    """Every file and link under `folder`, in a fixed order. Links are not followed."""
    for entry in sorted(os.scandir(folder), key=lambda entry: entry.name):
        if entry.name in skip:
            continue
        if entry.is_dir(follow_symlinks=False):
            yield from walk(Path(entry.path), skip)
        else:
            yield Path(entry.path)


def _source_entries(folder: Path) -> list[Path]:
    """Without mlkiln's output folders, which `--source .` would otherwise feed into the next build."""
    entries = (
        entry for entry in sorted(folder.iterdir(), key=lambda entry: entry.name) if entry.name not in _NOT_SOURCE
    )
    return [entry for entry in entries if not _is_output_folder(entry)]


def _is_output_folder(path: Path) -> bool:
    """While a recipe that requires another is first built, its folder holds only that one's."""
    signs = (("mlkiln.lock", "raw.log"), ("required/mlkiln.lock", "required/manifest.json"))
    return any(all(os.path.lexists(path / name) for name in names) for names in signs)


def _source_files(folder: Path) -> Iterator[Path]:
    for entry in _source_entries(folder):
        yield from _source_files(entry) if entry.is_dir() and not entry.is_symlink() else [entry]


def folder_digest(folder: Path) -> str:
    """Covers names, contents, links and the executable bit; not times, owners or version control."""
    return value_digest(
        [
            (
                str(path.relative_to(folder)),
                f"-> {os.readlink(path)}" if path.is_symlink() else file_digest(path),
                bool(path.lstat().st_mode & stat.S_IXUSR),
            )
            for path in _source_files(folder)
        ]
    )


def copy_folder(source: Path, destination: Path) -> None:
    """Copies what `folder_digest` covers. The copy is writable even if the original is not."""
    destination.mkdir(parents=True, exist_ok=True)
    for entry in _source_entries(source):
        copy = destination / entry.name
        if entry.is_symlink():
            link(copy, os.readlink(entry))
        elif entry.is_dir():
            copy_folder(entry, copy)
        else:
            copy_file(entry, copy)


def copy_file(source: Path, destination: Path) -> None:
    destination.parent.mkdir(parents=True, exist_ok=True)
    destination.unlink(missing_ok=True)  # never write through a link
    shutil.copyfile(source, destination)
    destination.chmod(0o755 if source.stat().st_mode & stat.S_IXUSR else 0o644)


def remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def link(path: Path, target: Path | str) -> None:
    with replacing(path) as draft:
        draft.symlink_to(target)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yields a name beside `path` to write to, and renames it to `path` if all goes well."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name[:100]}.{uuid.uuid4().hex[:8]}.draft")
    try:
        yield draft
        draft.replace(path)
    finally:
        remove(draft)


def write_text(path: Path, text: str, *, executable: bool = False) -> None:
    """Leaves an unchanged file alone, because a new time stamp would make ninja configure again."""
    content = text.encode(errors="surrogateescape")
    if path.is_file() and path.read_bytes() == content:
        return
    with replacing(path) as draft:
        draft.write_bytes(content)
        if executable:
            draft.chmod(0o755)
