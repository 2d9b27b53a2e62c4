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
        """Return the folder that the objects go into."""

    def configure(self, workspace: Workspace) -> None:
        """Prepare the build, and compile nothing. Unless the plan is steered, this writes build.ninja."""

    def stage(self, workspace: Workspace) -> None:
        """Leave an unpacked wheel in `tree.stage`, once all is compiled."""


def backend(name: str) -> Backend:
    return cast(Backend, import_module(f"{__name__}.{name.replace('-', '_')}"))


@contextmanager
def staged_from_wheel(tree: Tree) -> Iterator[Path]:
    """Yield a folder to build a wheel into, and afterwards unpack that wheel into `tree.stage`."""
    folder = tree / "tmp/wheel"
    remove(folder)
    yield folder
    unpack(next(folder.glob("*.whl")), tree.stage)
    remove(folder)
