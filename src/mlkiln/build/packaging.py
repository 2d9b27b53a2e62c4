"""From a compiled tree to a wheel, and perhaps a prefix, that need only the target's glibc and NVIDIA driver."""

from pathlib import Path

from mlkiln.binary.elf import is_elf
from mlkiln.build.drivers import Driver
from mlkiln.build.tree import Tree
from mlkiln.build.workspace import Workspace
from mlkiln.errors import StepFailed
from mlkiln.files import copy_file, remove, walk, write_text
from mlkiln.wheel import pack
from mlkiln.wheel.bundle import Bundler
from mlkiln.wheel.metadata import add_requirements, libs_folder, retag
from mlkiln.wheel.required import exact_requirement, installed_libraries
from mlkiln.wheel.sbom import write_sbom


def prefix_folder(tree: Tree) -> Path:
    return tree.dist / "prefix"


def package(workspace: Workspace, driver: Driver) -> None:
    tree, plan = workspace.tree, workspace.plan
    for folder in (tree.stage, tree.dist):
        remove(folder)
        folder.mkdir()
    driver.stage(workspace)
    _fill(tree.stage, plan.settings.wheel.files, "wheel.files", tree)
    _bundle(workspace, tree.stage, libs_folder(tree.stage), private=True)
    if files := plan.settings.prefix.files:
        prefix = prefix_folder(tree)
        _fill(prefix, files, "prefix.files", tree)
        _bundle(workspace, prefix, prefix / "lib", private=False)
    add_requirements(tree.stage, [exact_requirement(wheel) for wheel in workspace.lock.required_wheels])
    write_sbom(tree.stage, workspace.lock)
    wheel = tree.dist / retag(tree.stage, plan)
    write_text(tree / "bin/pack.py", Path(pack.__file__).read_text())
    workspace.run("pack", "python", "-I", tree / "bin/pack.py", tree.stage, wheel, cwd=tree.root)


def _fill(folder: Path, files: dict[str, str], key: str, tree: Tree) -> None:
    folder.mkdir(exist_ok=True)
    for name, origin in files.items():
        _copy_in(Path(tree.expand(origin)), folder / name, key)
    _forget_folders(folder, tree)


def _bundle(workspace: Workspace, folder: Path, libs: Path, *, private: bool) -> None:
    tree = workspace.tree
    required = list(installed_libraries(tree / "required", workspace.lock.required_wheels))
    Bundler(
        stage=folder,
        libs=libs,
        nvidia_folders=[tree / "cuda/lib64", tree / "cudnn/lib", tree / "nccl/lib"],
        other_folders=[tree / "install/lib", tree / "host/lib", tree / "gcc/lib"],
        env=workspace.env,
        private=private,
        beside=required,
    ).bundle(workspace.plan.settings.wheel.opens)
    for path in filter(is_elf, walk(folder)):
        path.chmod(0o755)  # CMake installs libraries as executable or not, depending on the builder's distribution


def _copy_in(origin: Path, destination: Path, key: str, above: tuple[Path, ...] = ()) -> None:
    """Links become copies: a wheel cannot hold links."""
    if not origin.exists():
        what = "is a link that leads nowhere" if origin.is_symlink() else "was not made by the build"
        raise StepFailed(f"{origin} {what}, and the recipe's `{key}` takes it.", "Correct the recipe.")
    if not origin.is_dir():
        copy_file(origin, destination)
        return
    if origin.resolve() in above:
        raise StepFailed(f"{origin} is a link to a folder that holds it.", f"Leave it out of the recipe's `{key}`.")
    for entry in walk(origin):
        _copy_in(entry, destination / entry.relative_to(origin), key, (*above, origin.resolve()))


def _forget_folders(folder: Path, tree: Tree) -> None:
    """Exported CMake files and the like name the build folder, which no user of the wheel has."""
    home = bytes(tree.home.root)
    for path in walk(folder):
        if not is_elf(path) and home in (content := path.read_bytes()) and b"\0" not in content:
            path.write_bytes(content.replace(bytes(tree.root), b"/mlkiln/tree").replace(home, b"/mlkiln"))
