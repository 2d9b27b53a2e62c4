"""Builds any Python project through the back end that it names. That runs the compilers itself: see wrappers.py."""

import json
from collections.abc import Iterable, Mapping
from email.parser import BytesHeaderParser
from pathlib import Path

from packaging.utils import canonicalize_name

from mlkiln.base.errors import BadInput, StepFailed
from mlkiln.base.files import remove, write_text
from mlkiln.base.requirements import applies, parse_requirements, without_marker
from mlkiln.building.backends import pep517_hook
from mlkiln.building.failure import missing_module, step_failure
from mlkiln.building.steps import Step
from mlkiln.building.tree import Tree
from mlkiln.building.wheel.metadata import dist_info
from mlkiln.building.workspace import Workspace
from mlkiln.catalog.modules import package_with
from mlkiln.fetch.archives import unpack
from mlkiln.plan.hints import Hint, HintKind, InstructiveFailure
from mlkiln.project.metadata import Project


def build_folder(tree: Tree) -> Path:
    return tree / "build"


def configure(workspace: Workspace) -> None:
    """Ask the back end what else it needs. There is no hook that configures and does not compile."""
    if not _project(workspace).has_build_script:
        raise BadInput("The source has no pyproject.toml or setup.py.", "Name the folder that has it as `project`.")
    answer = build_folder(workspace.tree) / "requires.json"
    answer.parent.mkdir(exist_ok=True)
    step = _step(workspace, "requirements", "get_requires_for_build_wheel", answer)
    outcome = workspace.journal.attempt(step)
    if outcome.status:
        package = package_with(missing_module(outcome.output, outcome.offset))
        if package:
            _require([package], "builds-with", workspace)
        raise step_failure(step.name, outcome.status, outcome.output, outcome.offset)
    _require(json.loads(answer.read_bytes()), "builds-with", workspace)


def compile_step(workspace: Workspace) -> Step:
    folder = build_folder(workspace.tree) / "wheel"
    remove(folder)
    folder.mkdir()
    return _step(workspace, "build-wheel", "build_wheel", folder)


def stage(workspace: Workspace) -> None:
    tree = workspace.tree
    unpack(next((build_folder(tree) / "wheel").glob("*.whl")), tree.stage)
    declared = BytesHeaderParser().parsebytes((dist_info(tree.stage) / "METADATA").read_bytes())
    _require(declared.get_all("Requires-Dist", []), "runs-with", workspace)


def switches_in_words(workspace: Workspace) -> list[str]:
    """Return advice on the project's switches for a build that compiled no CUDA file."""
    project = _project(workspace)
    settings = workspace.plan.settings
    given = settings.env | settings.cmake
    unset = []
    already_set = []
    for switch in project.switches:
        if given.get(switch.name) == switch.value:
            already_set.append(f"{switch.name}={switch.value}")
        else:
            unset.append(f"--set {switch.name}={switch.value}")
    found = f"Its source has {len(project.cuda_files)} CUDA files"
    if unset:
        found += f", and these switches: {', '.join(unset[:8])}."
    else:
        found += ", and no further switch that mlkiln sees."
    tried = f"These were set already: {', '.join(already_set)}." if already_set else ""
    return [found, tried, "--without cuda builds it for the CPU."]


def _project(workspace: Workspace) -> Project:
    return Project(workspace.tree.src, workspace.plan.settings.project)


def _require(lines: Iterable[str], kind: HintKind, workspace: Workspace) -> None:
    """Fail with a hint unless the lock meets these requirements, which only running the back end has shown."""
    plan = workspace.plan
    if kind == "builds-with":
        role = "python"
        recipe_key = "needs.pypi"
    else:
        role = "checks"
        recipe_key = "needs.checks"
    versions = {package.name: package.version for package in workspace.lock.packages[role]}
    provided = workspace.lock.provided_framework
    lacking = []
    for requirement in parse_requirements(lines):
        name = canonicalize_name(requirement.name)
        if not applies(requirement, plan.choice.python) or (provided and name == provided.name):
            continue
        if name not in versions or not requirement.specifier.contains(versions[name], prereleases=True):
            lacking.append(without_marker(requirement))
    if not lacking:
        return
    failure = StepFailed(
        f"The project requires {', '.join(lacking)}, which the lock does not hold.",
        f"In a recipe, add it to `{recipe_key}`. "
        "With --package, build once without --lock, and keep that build's lock.",
    )
    hint = Hint(kind=kind, package=plan.recipe, version=plan.version, requirements=tuple(lacking))
    raise InstructiveFailure(failure, [hint])


def _step(workspace: Workspace, name: str, hook: str, output: Path) -> Step:
    project = _project(workspace)
    settings = _config_settings(workspace, project)
    argv = hook_command(workspace.tree, project.backend, project.backend_path, hook, output, settings)
    return workspace.step(name, *argv, cwd=project.folder)


def _config_settings(workspace: Workspace, project: Project) -> dict[str, object]:
    """Return PEP 517's `config_settings`: those that mlkiln gives the back ends that it knows, then the recipe's."""
    tree = workspace.tree
    settings: dict[str, object] = {}
    if project.backend.startswith(("scikit_build_core", "mesonpy")):
        settings["build-dir"] = str(build_folder(tree) / "project")
    if project.backend.startswith("scikit_build_core"):
        for name, value in workspace.plan.settings.cmake.items():
            settings[f"cmake.define.{name}"] = tree.expand(value)
    for key, values in workspace.plan.settings.config_settings.items():
        expanded = [tree.expand(value) for value in values]
        settings[key] = expanded[0] if len(expanded) == 1 else expanded
    return settings


def hook_command(
    tree: Tree, backend: str, path: list[str], hook: str, output: Path, settings: Mapping[str, object]
) -> list[str | Path]:
    """Copy pep517_hook.py into the tree, and return the command by which it calls one hook of a back end."""
    script = tree / "bin/pep517_hook.py"
    for leftover in (tree / "tmp").glob("hook-*"):
        remove(leftover)
    write_text(script, Path(pep517_hook.__file__).read_text())
    call = {"backend": backend, "path": path, "hook": hook, "output": str(output), "settings": settings}
    return ["python", script, json.dumps(call)]
