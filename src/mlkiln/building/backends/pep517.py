"""Any Python project, through the back end that it names. That runs the compilers: see steering.py."""

import json
import re
from collections.abc import Iterable, Mapping
from email.parser import BytesHeaderParser
from pathlib import Path

from packaging.utils import canonicalize_name

from mlkiln.base.artifact import Artifact
from mlkiln.base.errors import BadInput, StepFailed
from mlkiln.base.files import remove, write_text
from mlkiln.building.backends import pep517_hook
from mlkiln.building.steps import Step
from mlkiln.building.tree import Tree
from mlkiln.building.wheel.metadata import dist_info
from mlkiln.building.workspace import Workspace
from mlkiln.fetch.archives import unpack
from mlkiln.recipe.inference import BUILD_TOOLS
from mlkiln.recipe.project import BUILD_SCRIPTS, Project, applies, requirements


class Undeclared(StepFailed):
    """Requirements that only running the back end has shown, and that the lock lacks."""

    def __init__(self, builds_with: Iterable[str] = (), runs_with: Iterable[str] = ()) -> None:
        self.builds_with, self.runs_with = list(builds_with), list(runs_with)
        key = "needs.pypi" if self.builds_with else "needs.checks"
        super().__init__(
            f"The project requires {', '.join(self.builds_with or self.runs_with)}, which the lock does not hold.",
            f"In a recipe, add it to `{key}`. With --package, build once without --lock, and keep that build's lock.",
        )


def build_folder(tree: Tree) -> Path:
    return tree / "build"


def configure(workspace: Workspace) -> None:
    """Only asks what else the back end needs: there is no hook that configures and does not compile."""
    tree, project = workspace.tree, _project(workspace)
    if not any((project.folder / name).is_file() for name in BUILD_SCRIPTS[:2]):
        raise BadInput("The source has no pyproject.toml or setup.py.", "Name the folder that has it as `project`.")
    answer = build_folder(tree) / "requires.json"
    answer.parent.mkdir(exist_ok=True)
    try:
        workspace.journal.run(_step(workspace, "requirements", "get_requires_for_build_wheel", answer))
    except StepFailed as failure:
        # Only modules whose package is known: a guess from the name could fetch a stranger's.
        packages = BUILD_TOOLS | {"torch": "torch"}
        missing = [
            packages[name] for name in re.findall(r"No module named '(\w+)'", failure.message) if name in packages
        ]
        if lacking := _lacking(missing, workspace.lock.packages["python"], workspace):
            raise Undeclared(builds_with=lacking) from None
        raise
    if lacking := _lacking(json.loads(answer.read_bytes()), workspace.lock.packages["python"], workspace):
        raise Undeclared(builds_with=lacking)


def compile_step(workspace: Workspace) -> Step:
    folder = build_folder(workspace.tree) / "wheel"
    remove(folder)
    folder.mkdir()
    return _step(workspace, "build-wheel", "build_wheel", folder)


def stage(workspace: Workspace) -> None:
    tree = workspace.tree
    unpack(next((build_folder(tree) / "wheel").glob("*.whl")), tree.stage)
    declared = BytesHeaderParser().parsebytes((dist_info(tree.stage) / "METADATA").read_bytes())
    if lacking := _lacking(declared.get_all("Requires-Dist", []), workspace.lock.packages["checks"], workspace):
        raise Undeclared(runs_with=lacking)


def switches_in_words(workspace: Workspace) -> list[str]:
    """For a build that compiled no CUDA file."""
    project, settings = _project(workspace), workspace.plan.settings
    given = settings.env | settings.cmake
    unset = [f"--set {each.name}={each.value}" for each in project.switches if given.get(each.name) != each.value]
    tried = [f"{each.name}={each.value}" for each in project.switches if given.get(each.name) == each.value]
    return [
        f"Its source has {len(project.cuda_files)} CUDA files"
        + (f", and these switches: {', '.join(unset[:8])}." if unset else ", and no further switch that mlkiln sees."),
        f"These were set already: {', '.join(tried)}." if tried else "",
        "--without cuda builds it for the CPU.",
    ]


def _project(workspace: Workspace) -> Project:
    return Project(workspace.tree.src, workspace.plan.settings.project)


def _lacking(wanted: Iterable[str], locked: Iterable[Artifact], workspace: Workspace) -> list[str]:
    plan, versions = workspace.plan, {each.name: each.version for each in locked}
    return [
        re.sub(" *;.*", "", str(each))
        for each in requirements(wanted)
        if applies(each, plan.choice.python)
        if (name := canonicalize_name(each.name)) != "torch" or not (plan.torch or plan.require)
        if name not in versions or not each.specifier.contains(versions[name], prereleases=True)
    ]


def _step(workspace: Workspace, name: str, hook: str, output: Path) -> Step:
    tree, project, own = workspace.tree, _project(workspace), workspace.plan.settings
    settings: dict[str, object] = {}
    if project.backend.startswith(("scikit_build_core", "mesonpy")):
        settings["build-dir"] = str(build_folder(tree) / "project")
    if project.backend.startswith("scikit_build_core"):
        settings |= {f"cmake.define.{name}": tree.expand(value) for name, value in own.cmake.items()}
    for key, values in own.config_settings.items():
        settings[key] = tree.expand(values[-1]) if len(values) == 1 else list(map(tree.expand, values))
    argv = hook_command(tree, project.backend, project.backend_path, hook, output, settings)
    return workspace.step(name, *argv, cwd=project.folder)


def hook_command(
    tree: Tree, backend: str, path: list[str], hook: str, output: Path, settings: Mapping[str, object]
) -> list[str | Path]:
    script = tree / "bin/pep517_hook.py"
    for leftover in (tree / "tmp").glob("hook-*"):
        remove(leftover)
    write_text(script, Path(pep517_hook.__file__).read_text())
    call = {"backend": backend, "path": path, "hook": hook, "output": str(output), "settings": settings}
    return ["python", script, json.dumps(call)]
