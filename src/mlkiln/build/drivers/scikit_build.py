"""A project whose pyproject.toml names scikit-build-core.

That backend configures, compiles and packs in one call. It is called twice, each time with the other parts made idle.
"""

import json
from collections.abc import Mapping
from pathlib import Path

from mlkiln.build.drivers import scikit_build_hook
from mlkiln.build.drivers.staging import staged_from_wheel
from mlkiln.build.tree import Tree
from mlkiln.build.workspace import Workspace
from mlkiln.errors import BadInput
from mlkiln.files import remove, write_text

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
            "The source has no pyproject.toml at its top.", "For a plain CMake project, use `driver: cmake`."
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
    hook = tree / "bin/scikit_build_hook.py"
    for leftover in (tree / "tmp").glob("scikit-build-*"):
        remove(leftover)
    write_text(hook, Path(scikit_build_hook.__file__).read_text())
    config = json.dumps({"build-dir": str(build_folder(tree)), **settings})
    workspace.run(step, "python", hook, folder, config, cwd=tree.src)
