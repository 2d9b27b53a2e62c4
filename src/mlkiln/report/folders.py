"""A published folder, such as the C++ prefix. It lists its files, so that damage shows and the user's own stay."""

import json
import os
from contextlib import suppress
from pathlib import Path

from mlkiln.base.errors import Unavailable
from mlkiln.base.files import copy_file, link, remove, walk, write_text
from mlkiln.base.inventory import content_of

LISTING = ".mlkiln-files.json"
_LINK = "-> "  # how content_of begins for a link


def publish_folder(origin: Path, folder: Path) -> None:
    files = {str(path.relative_to(origin)): path for path in walk(origin) if path.name != LISTING}
    listing = {name: content_of(path) for name, path in files.items()}
    write_text(folder / LISTING, json.dumps(listing, indent=0))
    for name, path in files.items():
        for parent in Path(name).parents[:-1]:  # a link on the way would lead out of the folder
            if (folder / parent).is_symlink():
                (folder / parent).unlink()
        if path.is_symlink():
            link(folder / name, os.readlink(path))
        else:
            copy_file(path, folder / name)


def is_published(folder: Path) -> bool:
    return not folder.is_symlink() and (folder / LISTING).is_file()


def withdraw_folder(folder: Path) -> None:
    """Delete the files that a folder lists, and the folders that this leaves empty."""
    if not is_published(folder):
        remove(folder)  # a manifest of mlkiln 0.1 lists it, and all of it is that build's
        return
    listed = _listing(folder)
    for path in list(walk(folder)):
        if str(path.relative_to(folder)) in listed:
            path.unlink()
    for parent, _, _ in os.walk(folder, topdown=False):
        if parent == str(folder) and os.listdir(folder) == [LISTING]:
            (folder / LISTING).unlink()
        with suppress(OSError):
            os.rmdir(parent)


def confirm_folder(folder: Path) -> Path:
    """Return the folder, or raise Unavailable if it no longer holds what it lists."""
    damaged = _first_damage(folder)
    if damaged:
        raise Unavailable(
            f"{damaged} is missing, or is not what was verified.",
            "Copy the whole output folder again, or run the build again.",
        )
    return folder


def _first_damage(folder: Path) -> Path | None:
    if not folder.is_dir():
        return folder
    if not is_published(folder):
        return None
    for name, content in _listing(folder).items():
        path = folder / name
        if content.startswith(_LINK) and path.exists():
            continue  # tools that copy a folder may turn its links into files
        if content_of(path) != content:
            return path
    return None


def _listing(folder: Path) -> dict[str, str]:
    try:
        return dict(json.loads((folder / LISTING).read_bytes()))
    except ValueError:
        return {LISTING: ""}  # the listing itself then counts as damaged
