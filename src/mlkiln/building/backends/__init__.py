"""One small module for each way of driving a build. Each has the functions of `Backend`."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import Protocol, cast

from mlkiln.base.files import remove
from mlkiln.building.tree import Tree
from mlkiln.building.workspace import Workspace
from mlkiln.fetch.archives import unpack


class Backend(Protocol):
    def build_folder(self, tree: Tree) -> Path:
        """Where the objects go."""

    def configure(self, workspace: Workspace) -> None:
        """Compiles nothing. Unless the plan is steered, it writes build.ninja."""

    def stage(self, workspace: Workspace) -> None:
        """After compiling, leaves an unpacked wheel in `tree.stage`."""


def backend(name: str) -> Backend:
    return cast(Backend, import_module(f"{__name__}.{name.replace('-', '_')}"))


@contextmanager
def staged_from_wheel(tree: Tree) -> Iterator[Path]:
    """Yields a folder for the wheel, and afterwards unpacks that into `tree.stage`."""
    folder = tree / "tmp/wheel"
    remove(folder)
    yield folder
    unpack(next(folder.glob("*.whl")), tree.stage)
    remove(folder)
