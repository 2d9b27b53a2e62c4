"""A published folder, such as the C++ prefix. It lists its files, so that damage shows and the user's own stay."""

import json
import os
from contextlib import suppress
from pathlib import Path

from mlkiln.base.errors import Unavailable
from mlkiln.base.files import copy_file, link, remove, walk, write_text
from mlkiln.base.inventory import content_of

LISTING = ".mlkiln-files.json"


def publish_folder(origin: Path, folder: Path) -> None:
    files = {str(path.relative_to(origin)): path for path in walk(origin) if path.name != LISTING}
    write_text(folder / LISTING, json.dumps({name: content_of(path) for name, path in files.items()}, indent=0))
    for name, path in files.items():
        for parent in Path(name).parents[:-1]:
            if (folder / parent).is_symlink():
                (folder / parent).unlink()
        link(folder / name, os.readlink(path)) if path.is_symlink() else copy_file(path, folder / name)


def is_published(folder: Path) -> bool:
    return not folder.is_symlink() and (folder / LISTING).is_file()


def withdraw_folder(folder: Path) -> None:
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
    listed = _listing(folder) if is_published(folder) else {}
    # Tools that copy a folder may turn its links into files.
    changed = [
        name
        for name, content in listed.items()
        if not (content_of(folder / name) == content or (content.startswith("-> ") and (folder / name).exists()))
    ]
    if changed or not folder.is_dir():
        raise Unavailable(
            f"{Path(folder, *changed[:1])} is missing, or is not what was verified.",
            "Copy the whole output folder again, or run the build again.",
        )
    return folder


def _listing(folder: Path) -> dict[str, str]:
    try:
        return dict(json.loads((folder / LISTING).read_bytes()))
    except ValueError:
        return {LISTING: ""}
