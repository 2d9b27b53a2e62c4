"""Fails in the first minute on what would otherwise fail in the third hour."""

import re

from mlkiln.build.tree import Tree
from mlkiln.build.workspace import Workspace
from mlkiln.catalog.sm import compact
from mlkiln.errors import BadInput, StepFailed
from mlkiln.files import walk, write_text
from mlkiln.machine.disk import free_bytes, scratch_folders
from mlkiln.machine.limits import GB
from mlkiln.machine.system import usable_memory
from mlkiln.paths import Home
from mlkiln.plan.model import Plan

_TOOLCHAIN_GB = 2  # downloads and prefixes, without CUDA's libraries
_GB_PER_LIBRARY = 0.6

# The standard headers are those that known bad pairs of nvcc and GCC trip over.
_PROBE = """\
#include <chrono>
#include <cmath>
#include <functional>
#include <tuple>

__global__ void probe(float* x) { *x = sqrtf(*x); }

int main() {
  std::function<void(float*)> launch = [](float* x) { probe<<<1, 1>>>(x); };
  launch(nullptr);
}
"""


def check_home(home: Home) -> None:
    if odd := re.search(r"[^A-Za-z0-9_./+@-]", str(home.root)):
        raise BadInput(
            f"MLKILN_HOME is {home.root}. nvcc and the frameworks' CMake files cannot take {odd[0]!r} in a path.",
            "Set MLKILN_HOME to a path of ASCII letters, digits and _ . + @ -. Sources and --out may be anywhere.",
        )


def check_memory(plan: Plan) -> None:
    memory = usable_memory()
    if memory < plan.estimate.largest_job_gb * GB:
        raise StepFailed(
            f"The largest compile job of {plan.recipe} takes about {plan.estimate.largest_job_gb:g} GB of memory, "
            f"and this process may use {memory / GB:.1f} GB.",
            "Build on a machine, or in a batch job, with more memory.",
        )


def check_room_to_start(plan: Plan, home: Home) -> None:
    """Before the first download for a recipe. Later, much of it is there already, and only the tree is counted."""
    if not any(home.builds.glob(f"{plan.recipe}-*")):
        toolchain = _TOOLCHAIN_GB + _GB_PER_LIBRARY * (len(plan.settings.needs.cuda) + len(plan.choice.libraries))
        _check_room(home, (plan.estimate.disk_gb + toolchain) * GB)


def check_room_for_tree(plan: Plan, tree: Tree) -> None:
    _check_room(tree.home, plan.estimate.disk_gb * GB - sum(path.lstat().st_size for path in walk(tree.root)))


def _check_room(home: Home, needed_bytes: float) -> None:
    home.root.mkdir(parents=True, exist_ok=True)
    room = free_bytes(home.root)
    if room < needed_bytes:
        roomy = [folder for folder in scratch_folders() if free_bytes(folder) >= needed_bytes]
        raise StepFailed(
            f"This build needs about {needed_bytes / GB:.1f} GB more in {home.root}, "
            f"and the disk or your quota leaves {room / GB:.1f} GB.",
            f"There is room in {roomy[0]}: export MLKILN_HOME={roomy[0] / 'mlkiln'}" if roomy else "",
            "Set MLKILN_HOME to scratch space, or free some with `mlkiln clean`.",
        )


def probe_toolchain(workspace: Workspace) -> None:
    """Compiles and links one kernel with the chosen nvcc and GCC, for every planned SM."""
    if workspace.plan.choice.cuda is None:
        return
    folder = workspace.tree / "probe"
    write_text(folder / "probe.cu", _PROBE)
    gencodes = [f"-gencode=arch=compute_{compact(sm)},code=sm_{compact(sm)}" for sm in workspace.plan.choice.sms]
    host = workspace.env["CUDAHOSTCXX"]
    standard = "-std=c++17" if int(workspace.plan.toolkit.version.split(".")[0]) >= 11 else "-std=c++14"
    flags = (f"-ccbin={host}", standard, "-Wno-deprecated-gpu-targets", *gencodes)
    workspace.run("probe", workspace.env["CUDACXX"], *flags, "probe.cu", "-o", "probe", cwd=folder)
