"""A build tree: one folder under MLKILN_HOME/builds for each configuration."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from mlkiln.base.files import remove
from mlkiln.base.paths import Home
from mlkiln.lock.model import Lock
from mlkiln.plan.model import ESCAPED_TREE, TREE

STAGES = ("fetch", "toolchain", "source", "configure", "compile", "package", "verify")
_HIDDEN = "hidden"
_PLACEHOLDER = re.compile(rf"{re.escape(ESCAPED_TREE)}|{re.escape(TREE)}\b")


@dataclass(frozen=True)
class Tree:
    """The folders of one build. It has a link for each role of the toolchain, so that commands name no prefix."""

    root: Path
    home: Home

    @classmethod
    def of(cls, lock: Lock, home: Home) -> "Tree":
        return cls(home.builds / f"{lock.plan.recipe}-{lock.tree_key}", home)

    def __truediv__(self, name: str) -> Path:
        return self.root / name

    def expand(self, text: str) -> str:
        """Return a value of the plan with the tree's real path in place of its placeholder."""
        meanings = {TREE: str(self.root), ESCAPED_TREE: TREE}
        return _PLACEHOLDER.sub(lambda match: meanings[match[0]], text)

    def discard(self) -> None:
        """Delete the tree. The marks of finished stages go first, so that half a tree never passes for a whole one."""
        for marker in self.records.glob("*/done"):
            marker.unlink()
        for entry in sorted(self.root.glob("*"), key=lambda entry: entry == self.records):  # the records go last
            remove(entry)
        remove(self.root)

    @contextmanager
    def out_of_reach(self) -> Iterator[None]:
        """Move away all that the build had, so that a path that was compiled into the wheel leads nowhere."""
        hidden = self.root / _HIDDEN
        hidden.mkdir()
        try:
            for entry in set(self.root.iterdir()) - {hidden, self.records, self.dist, self.trial}:
                entry.rename(hidden / entry.name)
            yield
        finally:
            self.bring_back()

    def bring_back(self) -> None:
        """Undo `out_of_reach`, even after a kill. What has taken an entry's place meanwhile is a check's litter."""
        for entry in list(self.root.glob(f"{_HIDDEN}/*")):
            remove(self.root / entry.name)
            entry.rename(self.root / entry.name)
        remove(self.root / _HIDDEN)

    @property
    def trial(self) -> Path:
        """Where the wheel is installed for its checks."""
        return self.root / "verify"

    @property
    def src(self) -> Path:
        return self.root / "src"

    @property
    def stage(self) -> Path:
        """The wheel, unpacked."""
        return self.root / "stage"

    @property
    def dist(self) -> Path:
        return self.root / "dist"

    @property
    def records(self) -> Path:
        return self.root / "records"

    @property
    def compile_records(self) -> Path:
        return self.records / "compiles.tsv"

    @property
    def header_names(self) -> Path:
        return self.records / "headers"

    @property
    def taken_log(self) -> Path:
        """For a wheel from a wheelhouse, the log of the build that made it."""
        return self.records / "build.log"

    @property
    def raw_log(self) -> Path:
        return self.records / "raw.log"
