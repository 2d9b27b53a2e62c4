"""For the drivers whose build system packs a wheel of its own, which mlkiln then completes."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from mlkiln.build.tree import Tree
from mlkiln.fetch.archives import unpack
from mlkiln.files import remove


@contextmanager
def staged_from_wheel(tree: Tree) -> Iterator[Path]:
    """Yields a folder for the wheel, and afterwards unpacks that into `tree.stage`."""
    folder = tree / "tmp/wheel"
    remove(folder)
    yield folder
    unpack(next(folder.glob("*.whl")), tree.stage)
    remove(folder)
