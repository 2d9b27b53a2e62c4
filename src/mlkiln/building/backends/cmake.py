"""Builds a plain CMake project. The recipe's `wheel.files` says what goes into the wheel."""

from pathlib import Path

from mlkiln.building.tree import Tree
from mlkiln.building.wheel.metadata import write_metadata
from mlkiln.building.workspace import Workspace


def build_folder(tree: Tree) -> Path:
    return tree / "build"


def configure(workspace: Workspace) -> None:
    tree = workspace.tree
    settings = workspace.plan.settings
    variables = {
        "CMAKE_TOOLCHAIN_FILE": workspace.env["CMAKE_TOOLCHAIN_FILE"],
        "CMAKE_BUILD_TYPE": "Release",
        "CMAKE_INSTALL_PREFIX": str(tree / "install"),
        **settings.cmake,
    }
    defines = (f"-D{name}={tree.expand(value)}" for name, value in variables.items())
    source = tree.src / settings.cmake_source
    workspace.run(
        "cmake",
        "cmake",
        "-GNinja",
        "--no-warn-unused-cli",
        "-S",
        source,
        "-B",
        build_folder(tree),
        *defines,
        cwd=tree.root,
    )


def stage(workspace: Workspace) -> None:
    write_metadata(workspace.tree.stage, workspace.plan)
