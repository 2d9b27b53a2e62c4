"""Any Python project, through the back end that it names. That runs the compilers: see wrappers.py."""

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
from mlkiln.fetch.archives import unpack
from mlkiln.frameworks.library import extensible_frameworks
from mlkiln.plan.hints import Hint, HintKind, InstructiveFailure
from mlkiln.project.inference import BUILD_TOOLS
from mlkiln.project.metadata import Project


def build_folder(tree: Tree) -> Path:
    return tree / "build"


def configure(workspace: Workspace) -> None:
    """Only asks what else the back end needs: there is no hook that configures and does not compile."""
    tree, project = workspace.tree, _project(workspace)
    if not project.has_build_script:
        raise BadInput("The source has no pyproject.toml or setup.py.", "Name the folder that has it as `project`.")
    answer = build_folder(tree) / "requires.json"
    answer.parent.mkdir(exist_ok=True)
    step = _step(workspace, "requirements", "get_requires_for_build_wheel", answer)
    outcome = workspace.journal.attempt(step)
    if outcome.status:
        package = _package_with(missing_module(outcome.output, outcome.offset))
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


def _package_with(module: str) -> str | None:
    """Return the package that has a module, if that is known. A guess from the name could fetch a stranger's."""
    for framework in extensible_frameworks():
        if module == framework.package:
            return framework.package
    return BUILD_TOOLS.get(module)


def _require(lines: Iterable[str], kind: HintKind, workspace: Workspace) -> None:
    """Fail with a hint unless the lock meets these requirements, which only running the back end has shown."""
    plan = workspace.plan
    role, recipe_key = ("python", "needs.pypi") if kind == "builds-with" else ("checks", "needs.checks")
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
