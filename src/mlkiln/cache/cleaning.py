"""What takes room in MLKILN_HOME, and freeing it. Only what mlkiln made is ever removed."""

import os
import re
from collections.abc import Collection
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from mlkiln.base.exclusive import Busy, exclusive, unused
from mlkiln.base.files import remove
from mlkiln.base.paths import Home
from mlkiln.building.tree import Tree

# For each kind: the folders that hold it, and the names that mlkiln gives in them.
KINDS = {
    "builds": {"builds": r".+-[0-9a-f]{12}"},
    "prefixes": {"prefixes": r"\.?[a-z]+-[0-9a-f]{12}(\.\w{8})?|uv-cache"},
    "downloads": {"downloads": r"[0-9a-f]{16}", "indexes": r"conda|apt-[\w.-]+"},
    "ccache": {"ccache": r"[0-9a-f]"},
}


@dataclass
class Item:
    kind: str
    path: Path
    size: int
    state: str = "kept"  # or "removed", or "in use"


def survey(home: Home) -> list[Item]:
    seen: set[int] = set()
    return [
        Item(kind, path, _size(path, seen))
        for kind, folders in KINDS.items()
        for folder, pattern in folders.items()
        for path in sorted((home.root / folder).glob("*"))
        if re.fullmatch(pattern, path.name) and path.is_dir() and not path.is_symlink()
        if kind != "builds" or (path / "records").is_dir()
    ]


def clean(home: Home, kinds: Collection[str]) -> list[Item]:
    """A running build keeps its own tree, and everything that builds share."""
    items = survey(home)
    if not (kinds and items):
        return items
    with ExitStack() as held:
        busy_trees = set()
        for item in (item for item in items if item.kind == "builds"):
            try:
                with exclusive(home, item.path.name, wait=False):
                    if "builds" in kinds:
                        Tree(item.path, home).discard()
                        item.state = "removed"
            except Busy:
                item.state = "in use"
                busy_trees.add(item.path)
        try:
            held.enter_context(unused(home))
            shared_is_free = not busy_trees
        except Busy:
            shared_is_free = False
        for item in (item for item in items if item.kind in kinds and item.kind != "builds"):
            if shared_is_free:
                remove(item.path)
            item.state = "removed" if shared_is_free else "in use"
    return items


def _size(folder: Path, seen: set[int]) -> int:
    """Blocks in use; a hard link counts once. A running build may delete files meanwhile."""
    size = 0
    for parent, _, names in os.walk(folder):
        for name in names:
            try:
                status = os.lstat(os.path.join(parent, name))
            except FileNotFoundError:
                continue
            size += 0 if status.st_ino in seen else status.st_blocks * 512
            seen.update([status.st_ino] if status.st_nlink > 1 else [])
    return size
