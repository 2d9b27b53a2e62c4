"""Fails in the first minute on what would otherwise fail in the third hour."""

import re

from mlkiln.base.errors import BadInput, StepFailed
from mlkiln.base.files import walk
from mlkiln.base.invocation import invocation
from mlkiln.base.paths import Home
from mlkiln.building.tree import Tree
from mlkiln.building.workspace import Workspace
from mlkiln.catalog.model import load_catalog
from mlkiln.catalog.pairs import standards_to_try
from mlkiln.fetch.toolchain.probe import probe_command
from mlkiln.machine.disk import free_bytes, scratch_folders
from mlkiln.machine.limits import GB, process_memory_limit
from mlkiln.plan.cost import toolchain_disk_gb
from mlkiln.plan.model import Plan


def check_home(home: Home) -> None:
    odd = re.search(r"[^A-Za-z0-9_./+@-]", str(home.root))
    if odd:
        raise BadInput(
            f"MLKILN_HOME is {home.root}. nvcc and the frameworks' CMake files cannot take {odd[0]!r} in a path.",
            "Set MLKILN_HOME to a path of ASCII letters, digits and _ . + @ -. Sources and --out may be anywhere.",
        )


def check_memory(plan: Plan) -> None:
    memory = process_memory_limit().value
    if memory < plan.estimate.largest_job_gb * GB:
        raise StepFailed(
            f"The largest compile job of {plan.recipe} takes about {plan.estimate.largest_job_gb:g} GB of memory, "
            f"and this process may use {memory / GB:.1f} GB.",
            "Build on a machine, or in a batch job, with more memory.",
        )


def check_room_to_start(plan: Plan, home: Home) -> None:
    """Check that there is room for the toolchain and the tree, before the first download for a recipe.

    Later, much of it is there already, and only the tree is counted.
    """
    if not any(home.builds.glob(f"{plan.recipe}-*")):
        _check_room(home, (plan.estimate.disk_gb + toolchain_disk_gb(plan)) * GB)


def check_room_for_tree(plan: Plan, tree: Tree) -> None:
    used_bytes = sum(path.lstat().st_size for path in walk(tree.root))
    _check_room(tree.home, plan.estimate.disk_gb * GB - used_bytes)


def _check_room(home: Home, needed_bytes: float) -> None:
    home.root.mkdir(parents=True, exist_ok=True)
    room = free_bytes(home.root)
    if room >= needed_bytes:
        return
    suggestions = []
    roomy = [folder for folder in scratch_folders() if free_bytes(folder) >= needed_bytes]
    if roomy:
        suggestions.append(f"There is room in {roomy[0]}: export MLKILN_HOME={roomy[0] / 'mlkiln'}")
    suggestions.append(f"Set MLKILN_HOME to scratch space, or free some with `{invocation('clean')}`.")
    raise StepFailed(
        f"This build needs about {needed_bytes / GB:.1f} GB more in {home.root}, "
        f"and the disk or your quota leaves {room / GB:.1f} GB.",
        *suggestions,
    )


def probe_toolchain(workspace: Workspace) -> None:
    """Compile and link one kernel with the chosen nvcc and GCC, as the recipe's standard, for every planned SM."""
    choice = workspace.plan.choice
    if choice.cuda is None:
        return
    folder = workspace.tree / "probe"
    nvcc = workspace.tree / "cuda/bin/nvcc"
    host = workspace.tree / "bin/g++"
    standard = choice.cxx_standard or standards_to_try(load_catalog(), choice.cuda.version, ())[-1]
    workspace.run("probe", *probe_command(folder, nvcc, host, standard, choice.sms), cwd=folder)
