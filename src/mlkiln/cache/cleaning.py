"""Lists what takes room in MLKILN_HOME, and frees it. Only what mlkiln made is ever removed."""

import os
import re
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from mlkiln.base.exclusive import Busy, exclusive, unused
from mlkiln.base.files import remove
from mlkiln.base.paths import Home
from mlkiln.building.tree import Tree
from mlkiln.fetch.store import STORE_MARK

# For each kind: the folders that hold it, and the names that mlkiln gives in them.
KINDS = {
    "builds": {"builds": r".+-[0-9a-f]{12}"},
    "prefixes": {"prefixes": r"\.?[a-z]+-[0-9a-f]{12}(\.\w{8})?|uv-cache"},
    "downloads": {"downloads": r"[0-9a-f]{16}", "indexes": r"conda|apt-[\w.-]+"},
    "ccache": {"ccache": r"[0-9a-f]"},
}
_WITH_DOWNLOADS = {"store": {".": "store"}}  # it stands in for the downloads of large packages


@dataclass
class Item:
    kind: str
    path: Path
    size: int  # what removing it frees
    state: str = "kept"  # or "removed", or "in use"
    shared: int = 0  # further bytes, which environments hold too


def survey(home: Home) -> list[Item]:
    """List the folders that mlkiln made, with their sizes."""
    items = []
    for kind in KINDS | _WITH_DOWNLOADS:
        for path in folders_of(kind, home):
            items.append(measured(kind, path))
    return items


def folders_of(kind: str, home: Home) -> Iterator[Path]:
    for parent, pattern in (KINDS | _WITH_DOWNLOADS)[kind].items():
        for path in sorted((home.root / parent).glob("*")):
            if not re.fullmatch(pattern, path.name) or not path.is_dir() or path.is_symlink():
                continue
            if kind == "builds" and not (path / "records").is_dir():  # it is only named like a build tree
                continue
            if kind == "store" and not (path / STORE_MARK).is_file():
                continue
            yield path


def clean(home: Home, kinds: Collection[str]) -> list[Item]:
    """Remove the items of these kinds, and return all items with what became of them.

    A running build keeps its own tree, and everything that builds share.
    """
    items = survey(home)
    if not kinds or not items:
        return items
    if "downloads" in kinds:
        kinds = [*kinds, *_WITH_DOWNLOADS]
    trees = [item for item in items if item.kind == "builds"]
    for tree in trees:
        _clean_tree(tree, home, discard="builds" in kinds)
    shared = [item for item in items if item.kind != "builds" and item.kind in kinds]
    _clean_shared(shared, home, any_tree_in_use=any(tree.state == "in use" for tree in trees))
    return items


def _clean_tree(item: Item, home: Home, *, discard: bool) -> None:
    """Mark a build tree if it is in use. Otherwise discard it, if that is wanted."""
    try:
        with exclusive(home, item.path.name, wait=False):
            if discard:
                Tree(item.path, home).discard()
                item.state = "removed"
    except Busy:
        item.state = "in use"


def _clean_shared(items: list[Item], home: Home, *, any_tree_in_use: bool) -> None:
    """Remove what builds share, unless anything is using the home."""
    with ExitStack() as locks:
        try:
            locks.enter_context(unused(home))
            is_free = not any_tree_in_use
        except Busy:
            is_free = False
        for item in items:
            if is_free:
                remove(item.path)
                item.state = "removed"
            else:
                item.state = "in use"


def measured(kind: str, folder: Path) -> Item:
    """Count the bytes on disk that removing a folder frees, and those of files that have other hard links."""
    item = Item(kind, folder, 0)
    links: Counter[int] = Counter()
    for parent, _, names in os.walk(folder):
        for name in names:
            try:
                status = os.lstat(os.path.join(parent, name))
            except FileNotFoundError:  # a running build may delete files meanwhile
                continue
            size = status.st_blocks * 512
            links[status.st_ino] += 1
            if links[status.st_ino] == 1:
                item.shared += size
            if links[status.st_ino] == status.st_nlink:
                item.shared -= size
                item.size += size
    return item
