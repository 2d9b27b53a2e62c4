"""Hashing, and writing files so that nobody sees half of one."""

import hashlib
import json
import os
import re
import shutil
import stat
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

NOT_CONTENT = {".git", "__pycache__"}


def file_digest(path: Path) -> str:
    with path.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()


def value_digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


def walk(folder: Path, skip: set[str] = NOT_CONTENT) -> Iterator[Path]:
    """Yield every file and link under `folder`, in a fixed order. Links are not followed."""
    for entry in sorted(os.scandir(folder), key=lambda entry: entry.name):
        if entry.name in skip:
            continue
        if entry.is_dir(follow_symlinks=False):
            yield from walk(Path(entry.path), skip)
        else:
            yield Path(entry.path)


def copy_file(source: Path, destination: Path) -> None:
    destination.parent.mkdir(parents=True, exist_ok=True)
    destination.unlink(missing_ok=True)  # never write through a link
    shutil.copyfile(source, destination)
    destination.chmod(0o755 if source.stat().st_mode & stat.S_IXUSR else 0o644)


def link_or_copy(source: Path, destination: Path) -> None:
    """Give a file that is never changed a second name."""
    destination.parent.mkdir(parents=True, exist_ok=True)
    destination.unlink(missing_ok=True)
    try:
        os.link(source, destination)
    except OSError:
        copy_file(source, destination)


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
    """Yield a name beside `path` to write to, and rename it to `path` if all goes well."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name[:100]}.{uuid.uuid4().hex[:8]}.draft")
    try:
        yield draft
        draft.replace(path)
    finally:
        remove(draft)


def write_text(path: Path, text: str, *, executable: bool = False) -> None:
    """Write a file. An unchanged one is left alone, because a new time stamp would make ninja configure again."""
    content = text.encode(errors="surrogateescape")
    if path.is_file() and path.read_bytes() == content:
        return
    with replacing(path) as draft:
        draft.write_bytes(content)
        if executable:
            draft.chmod(0o755)


def write_named(path: Path, text: str) -> None:
    """Write a file that the user named.

    A link, a pipe or a device stays what it is, and a private file stays private.
    """
    if path.exists() and not path.is_file():
        path.write_text(text, encoding="utf-8")
        return
    with replacing(Path(os.path.realpath(path))) as draft:
        draft.touch()
        if path.exists():
            shutil.copymode(path, draft)
        draft.write_text(text, encoding="utf-8")


def starts_with(path: Path, pattern: bytes) -> bool:
    """Tell whether it is a regular file whose first kilobyte matches."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return bool(re.match(pattern, file.read(1024), re.DOTALL))
