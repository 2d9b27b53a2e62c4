"""Turns a compiled tree into a wheel, and perhaps a prefix, that need only the target's glibc and NVIDIA driver."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Literal

from mlkiln.base.errors import StepFailed
from mlkiln.base.files import copy_file, remove, walk, write_text
from mlkiln.binary.elf import is_elf
from mlkiln.building.backends import Backend
from mlkiln.building.system_runtime import LIBGCC, LIBSTDCXX
from mlkiln.building.tree import Tree
from mlkiln.building.wheel import pack
from mlkiln.building.wheel.bundle import Bundler
from mlkiln.building.wheel.metadata import add_requirements, exact_requirement, installed_libraries, libs_folder, retag
from mlkiln.building.wheel.sbom import write_sbom
from mlkiln.building.workspace import Workspace
from mlkiln.frameworks.installed import libraries_in
from mlkiln.machine.limits import usable_cores


def prefix_folder(tree: Tree) -> Path:
    return tree.dist / "prefix"


def package(workspace: Workspace, backend: Backend, jobs: int | None) -> None:
    tree = workspace.tree
    plan = workspace.plan
    for folder in (tree.stage, tree.dist):
        remove(folder)
        folder.mkdir()
    backend.stage(workspace)
    compiled = _assemble(workspace, tree.stage, "wheel", libs_folder(tree.stage))
    if plan.settings.prefix.files:
        _assemble(workspace, prefix_folder(tree), "prefix", prefix_folder(tree) / "lib")
    requirements = [exact_requirement(wheel) for wheel in workspace.lock.required_wheels]
    if plan.prebuilt:
        requirements.append(f"{plan.prebuilt.name}=={plan.prebuilt.version}")
    if plan.is_steered:
        requirements += plan.settings.wheel.requires
    add_requirements(tree.stage, requirements)
    write_sbom(tree.stage, workspace.lock, compiled)
    wheel = tree.dist / retag(tree.stage, plan)
    write_text(tree / "bin/pack.py", Path(pack.__file__).read_text())
    step = workspace.step("pack", "python", "-I", tree / "bin/pack.py", tree.stage, wheel, cwd=tree.root)
    workspace.journal.run(replace(step, tuning_args=[str(jobs or usable_cores())]))


def _assemble(workspace: Workspace, folder: Path, part: Literal["wheel", "prefix"], libs: Path) -> list[Path]:
    """Copy in the recipe's files, and bundle their libraries. Return the bundled ones that the build itself made."""
    tree = workspace.tree
    plan = workspace.plan
    folder.mkdir(exist_ok=True)
    origins: dict[Path, Path] = {}
    for name, origin in getattr(plan.settings, part).files.items():
        if origin.strip():  # a template may leave an entry out
            origins |= _copy_in(Path(tree.expand(origin)), folder / name, f"{part}.files")
    _scrub_build_paths(folder, tree)
    site = tree / "required"
    if plan.prebuilt:
        beside = libraries_in(plan.prebuilt.framework, site)
    else:
        beside = list(installed_libraries(site, workspace.lock.required_wheels))
    bundler = Bundler(
        stage=folder,
        libs=libs,
        nvidia_folders=[tree / "cuda/lib64", tree / "cudnn/lib", tree / "nccl/lib"],
        other_folders=[tree / "install/lib", tree / "host/lib", tree / "gcc/lib"],
        env=workspace.env,
        python=plan.choice.python,
        private=part == "wheel",
        beside={name: site / name for name in beside},
        from_system=(LIBSTDCXX, LIBGCC) if plan.abi and plan.abi.glibcxx else (),
    )
    bundler.bundle(plan.settings.wheel.opens, origins)
    for path in filter(is_elf, walk(folder)):
        path.chmod(0o755)  # CMake installs libraries as executable or not, depending on the builder's distribution
    return [place for place, origin in bundler.copied.items() if origin.is_relative_to(tree / "install")]


def _copy_in(origin: Path, destination: Path, key: str, above: tuple[Path, ...] = ()) -> dict[Path, Path]:
    """Copy a file or folder, and return the real origin of each file. Links become copies, since a wheel holds none.

    `above` has the folders that are being copied already, by which a loop of links is found.
    """
    if not origin.exists():
        what = "is a link that leads nowhere" if origin.is_symlink() else "was not made by the build"
        raise StepFailed(f"{origin} {what}, and the recipe's `{key}` takes it.", "Correct the recipe.")
    if not origin.is_dir():
        copy_file(origin, destination)
        return {destination: origin.resolve()}
    if origin.resolve() in above:
        raise StepFailed(f"{origin} is a link to a folder that holds it.", f"Leave it out of the recipe's `{key}`.")
    origins: dict[Path, Path] = {}
    for entry in walk(origin):
        origins |= _copy_in(entry, destination / entry.relative_to(origin), key, (*above, origin.resolve()))
    return origins


def _scrub_build_paths(folder: Path, tree: Tree) -> None:
    """Replace the paths of the tree and of prefixes in text files, such as exported CMake files, by fixed ones.

    Both kinds of path end in a digest, which no other text has.
    """
    home = bytes(tree.home.root)
    home_in_a_prefix = re.compile(re.escape(home) + rb"(?=/prefixes/[a-z]+-[0-9a-f]{12})")
    for path in walk(folder):
        if is_elf(path):
            continue
        content = path.read_bytes()
        if home in content and b"\0" not in content:
            content = content.replace(bytes(tree.root), b"/mlkiln/tree")
            path.write_bytes(home_in_a_prefix.sub(b"/mlkiln", content))
