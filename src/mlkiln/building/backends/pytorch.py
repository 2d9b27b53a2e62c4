"""Runs PyTorch's setup.py, which passes the environment on to CMake and builds inside the source tree."""

from pathlib import Path

from mlkiln.base.files import link, remove
from mlkiln.base.versions import within
from mlkiln.building.backends import staged_from_wheel
from mlkiln.building.tree import Tree
from mlkiln.building.workspace import Workspace


def build_folder(tree: Tree) -> Path:
    return tree.src / "build"


def configure_command(version: str) -> tuple[str, ...]:
    build = ("python", "setup.py", "build")
    if within(version, ">=2.8"):
        # The variable is for this step alone: later, it would stop setup.py before the wheel.
        return ("env", "CMAKE_ONLY=1", *build)
    return (*build, "--cmake-only")


def configure(workspace: Workspace) -> None:
    tree = workspace.tree
    link(tree / "build", build_folder(tree))
    workspace.run("setup.py-configure", *configure_command(workspace.plan.version), cwd=tree.src)


def stage(workspace: Workspace) -> None:
    tree = workspace.tree
    # setup.py appends to LICENSE while it packs, and an interruption would leave that in place.
    license_file = tree.src / "LICENSE"
    original = tree / "LICENSE.original"
    if not original.exists():
        original.write_bytes(license_file.read_bytes())
    license_file.write_bytes(original.read_bytes())
    for leftover in build_folder(tree).glob("bdist.*"):
        remove(leftover)
    with staged_from_wheel(tree) as built:
        # Not compressed, since it is unpacked at once.
        pack = ("python", "setup.py", "--quiet", "bdist_wheel", "--compression=stored", "--dist-dir", built)
        workspace.run("setup.py-wheel", *pack, cwd=tree.src)
