"""`plan` against EasyBuild's dry run, with ten times the recipes, and against a build with nothing to do."""

import os
import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks.measuring import MLKILN, Row, cost, median_seconds
from benchmarks.task import BenchOptions
from mlkiln.base.paths import RECIPES

TARGET = ("--arch", "P100", "--driver", "550.54.15", "--glibc", "2.17")
EASYCONFIG = "PyTorch-2.7.1-foss-2024a-CUDA-12.6.0.eb"


def measure(options: BenchOptions, scratch: Path) -> Iterator[Row]:
    plan = [*MLKILN, "plan", "--recipe", "pytorch-2.6", *TARGET]
    ours = median_seconds(plan, cwd=scratch)
    yield Row("plan pytorch-2.6", ours, _easybuild(scratch), "s", f"eb {EASYCONFIG} -Dr")

    (scratch / "recipes").mkdir()
    for recipe in RECIPES.glob("*.yaml"):
        for copy in range(9):
            (scratch / f"recipes/{recipe.stem}-copy{copy}.yaml").write_text(f"extends: {recipe.stem}\n")
    many = os.environ | {"MLKILN_RECIPES": str(scratch / "recipes")}
    yield Row("plan with ten times the recipes", median_seconds(plan, cwd=scratch, env=many), ours, "s", "plan")

    hello = ("--recipe", "hello-cuda", *TARGET)
    unchanged = median_seconds([*MLKILN, "build", *hello], cwd=scratch)
    yield Row(
        "build with nothing changed", unchanged, median_seconds([*MLKILN, "plan", *hello], cwd=scratch), "s", "plan"
    )


def _easybuild(scratch: Path) -> float:
    """Needs Environment Modules."""
    cost([sys.executable, "-m", "venv", "eb"], cwd=scratch)
    cost(["eb/bin/pip", "install", "--quiet", "--no-compile", "easybuild"], cwd=scratch)
    env = os.environ | {"PATH": f"{scratch}/eb/bin:{os.environ['PATH']}", "EASYBUILD_PREFIX": str(scratch)}
    modules = "/usr/lib/x86_64-linux-gnu/modulecmd.tcl"  # Debian's
    env |= {"MODULES_CMD": modules} if os.path.exists(modules) else {}
    flags = ["--modules-tool=EnvironmentModules", "--module-syntax=Tcl", "--allow-use-as-root-and-accept-consequences"]
    return median_seconds(["eb", EASYCONFIG, "-Dr", *flags], cwd=scratch, env=env)
