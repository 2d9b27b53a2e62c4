"""Builds a project whose setup.py compiles with PyTorch's BuildExtension.

That class writes a ninja file, runs it and links, all in one call. So setup.py runs twice: first only to give up its
compile commands, which mlkiln then runs as it does any others, and again to link the objects and pack them.
"""

from dataclasses import replace
from pathlib import Path
from typing import Any

from mlkiln.base.errors import BadInput
from mlkiln.base.files import remove, write_text
from mlkiln.building.backends import staged_from_wheel, torch_extension_hook
from mlkiln.building.history import compile_commands
from mlkiln.building.tree import Tree
from mlkiln.building.workspace import Workspace
from mlkiln.building.wrappers import write_which


def build_folder(tree: Tree) -> Path:
    return tree / "build"


def configure(workspace: Workspace) -> None:
    tree = workspace.tree
    if workspace.plan.dependency is None:
        raise BadInput("The torch-extension back end needs a PyTorch.", "Add `require: pytorch-2.6` to the recipe.")
    if not (tree.src / "setup.py").is_file():
        raise BadInput("The source has no setup.py at its top.", "For a CMake project, use `backend: cmake`.")
    write_which(tree / "bin")  # PyTorch 1.13 looks for its compiler with it
    _run_setup(workspace, "setup.py-configure", "record")
    commands = compile_commands(build_folder(tree))
    if not commands:
        raise BadInput(
            "setup.py did not pass any source file to ninja, so mlkiln has nothing to compile.",
            "It must pass torch's BuildExtension as `build_ext`, without `use_ninja=False`.",
        )
    write_text(build_folder(tree) / "build.ninja", _ninja_file(tree, commands))


def _ninja_file(tree: Tree, commands: list[dict[str, Any]]) -> str:
    """Return a build.ninja that runs each of these compile commands through the launcher."""
    lines = ["rule compile", "  command = $command_line", "  description = Building $out"]
    for entry in commands:
        command_line = f"{tree / 'bin/launch'} {entry['command']}".replace("$", "$$")
        lines += [f"build {entry['output']}: compile", f"  command_line = {command_line}"]
    outputs = " ".join(entry["output"] for entry in commands)
    lines.append(f"build install: phony {outputs}")
    return "\n".join(lines) + "\n"


def stage(workspace: Workspace) -> None:
    with staged_from_wheel(workspace.tree) as built:
        _run_setup(workspace, "setup.py-wheel", "link", "bdist_wheel", "--skip-build", f"--dist-dir={built}")


def _run_setup(workspace: Workspace, name: str, mode: str, *arguments: str) -> None:
    tree = workspace.tree
    hook = tree / "bin/torch_extension_hook.py"
    scratch = tree / "tmp/setuptools"
    remove(scratch)
    write_text(hook, Path(torch_extension_hook.__file__).read_text())
    setup = ("--quiet", "build", f"--build-base={scratch}", *arguments)
    step = workspace.step(name, "python", hook, mode, build_folder(tree), *setup, cwd=tree.src)
    # setup.py finds the libraries of `needs.conda` by their programs, such as libpng-config.
    path = f"{step.env['PATH']}:{tree / 'host/bin'}"
    workspace.journal.run(replace(step, env=step.env | {"PATH": path}))
    remove(scratch)
