"""Builds a project whose pyproject.toml names scikit-build-core.

That backend configures, compiles and packs in one call. It is called twice, each time with the other parts made idle.
"""

from collections.abc import Mapping
from pathlib import Path

from mlkiln.base.errors import BadInput
from mlkiln.base.files import remove
from mlkiln.building.backends import staged_from_wheel
from mlkiln.building.backends.pep517 import hook_command
from mlkiln.building.tree import Tree
from mlkiln.building.workspace import Workspace

_ONLY_CONFIGURE: dict[str, object] = {
    "build.tool-args": "--version",  # ninja prints it and stops
    "install.components": "mlkiln-no-such-component",
    "install.targets": [],
    "wheel.packages": [],
}
# A second run of CMake can change flags, and with them recompile everything outside mlkiln's job limit.
_KEEP_CONFIGURATION = {"cmake.args": "-N", "cmake.fresh": "false"}


def build_folder(tree: Tree) -> Path:
    return tree / "build"


def configure(workspace: Workspace) -> None:
    tree = workspace.tree
    if not any(package.name == "scikit-build-core" for package in workspace.lock.packages["python"]):
        raise BadInput("The scikit-build driver needs scikit-build-core.", "Add it to the recipe's `needs.pypi`.")
    if not (tree.src / "pyproject.toml").is_file():
        raise BadInput(
            "The source has no pyproject.toml at its top.", "For a plain CMake project, use `backend: cmake`."
        )
    defines = {f"cmake.define.{name}": tree.expand(value) for name, value in workspace.plan.settings.cmake.items()}
    empty = tree / "tmp/empty-wheel"
    _build_wheel(workspace, "scikit-build-configure", defines | _ONLY_CONFIGURE, empty)
    remove(empty)


def stage(workspace: Workspace) -> None:
    with staged_from_wheel(workspace.tree) as built:
        _build_wheel(workspace, "scikit-build-wheel", _KEEP_CONFIGURATION, built)


def _build_wheel(workspace: Workspace, step: str, settings: Mapping[str, object], folder: Path) -> None:
    tree = workspace.tree
    config = {"build-dir": str(build_folder(tree)), **settings}
    workspace.run(step, *hook_command(tree, "scikit_build_core.build", [], "build_wheel", folder, config), cwd=tree.src)
