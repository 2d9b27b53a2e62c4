"""Finds and undoes edits of a build tree.

A wheel must come from the source that its lock pins, whatever has happened in the tree between two runs.
"""

import logging
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from mlkiln.base.files import copy_file, remove
from mlkiln.base.inventory import Inventory
from mlkiln.building.steps import Journal
from mlkiln.building.tree import Tree

log = logging.getLogger(__name__)


class Watch:
    """Watches the tree's source and installed files for changes between runs.

    Builds write into their source, so it is compared with what the last step left, not with the original.
    """

    def __init__(self, tree: Tree, journal: Journal, build_folder: Path) -> None:
        self._tree = tree
        self._journal = journal
        self._source = Inventory(tree.src, tree.records / "src.inventory", (build_folder,))
        self._installed = Inventory(tree / "install", tree.records / "install.inventory")
        self._settled = tree.records / "settled"  # absent after a kill, when a new file may be the build's own

    @contextmanager
    def steps(self) -> Iterator[None]:
        """Run the build's own steps inside this. What they leave is recorded as the state to compare with."""
        self._settled.unlink(missing_ok=True)
        try:
            yield
        finally:
            with suppress(OSError):  # a full disk must not hide why the stage ended
                self._source.take()
                self._installed.take()
                self._settled.touch()

    def undo_changes(self) -> None:
        """Reopen the stage whose files have changed since the last run, so that it makes them again."""
        is_settled = self._settled.exists()
        if self._journal.is_finished("source") and self._source.exists:
            changed = [name for name in self._source.changes(added=is_settled) if not name.endswith(("~", ".swp"))]
            if changed:
                self._start_from_the_source(changed)
        if self._journal.is_finished("compile") and is_settled and self._installed.changes(added=True):
            log.warning("Files that the build installed in its tree were modified or are gone. Installing them again.")
            self._journal.reopen("compile")
            remove(self._tree / "install")

    def _start_from_the_source(self, changed: list[str]) -> None:
        names = ", ".join(changed[:5])
        if len(changed) > 5:
            names += f" and {len(changed) - 5} more"
        advice = ""
        edited = [name for name in changed if (self._tree.src / name).is_file()]
        if edited:
            kept = Path(tempfile.mkdtemp(dir=self._tree.root, prefix="edited-"))
            for name in edited:
                copy_file(self._tree.src / name, kept / name)
            advice = f" The edits are kept in {kept}; to build with them, change the source or add a patch."
        log.warning("The build tree's copy of the source was modified (%s), so it is made again.%s", names, advice)
        self._journal.reopen("source")
