"""Which files of PyTorch would recompile for another SM, and after one more patch."""

import logging
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from benchmarks.measuring import Row
from benchmarks.sample import on_every_core, ready_tree
from benchmarks.task import BenchOptions
from mlkiln.build.history import is_cuda
from mlkiln.options import BuildOptions
from mlkiln.plan.model import Plan
from mlkiln.plan.render import local_artifact, render_plan
from mlkiln.recipe.library import find_recipes

log = logging.getLogger("mlkiln.bench")

_PATCH = """\
--- a/aten/src/ATen/native/Blas.cpp
+++ b/aten/src/ATen/native/Blas.cpp
@@ -0,0 +1 @@
+namespace mlkiln { int one_more_patch; }
"""


def measure(options: BenchOptions, scratch: Path) -> Iterator[Row]:
    (scratch / "one-more.patch").write_text(_PATCH)
    changes: dict[str, Callable[[Plan], Plan]] = {
        "another SM": _another_sm,
        "one more patch": partial(_patched, patch=scratch / "one-more.patch"),
    }
    for label, change in changes.items():
        with ready_tree(BuildOptions(lock=options.lock), change) as tree:
            cached, seconds = on_every_core(tree.is_cached, tree.commands), tree.recorded_seconds()
        missed = [output for output in cached if not cached[output]]
        log.info("%s: %d CUDA files, and %s", label, sum(map(is_cuda, missed)), [m for m in missed if not is_cuda(m)])
        yield Row(f"Recompiled for {label}", len(missed), len(cached), "files", "the cold build")
        minutes = (sum(seconds[output] for output in outputs) / 60 for outputs in (missed, cached))
        yield Row("Their recorded time", next(minutes), next(minutes), "CPU minutes", "the cold build")


def _another_sm(plan: Plan) -> Plan:
    choice = plan.choice.model_copy(update={"sms": ("7.5",) if "7.0" in plan.choice.sms else ("7.0",), "ptx": ()})
    settings = render_plan(find_recipes(plan.recipe)[0], plan.target, choice).settings
    return plan.model_copy(update={"choice": choice, "settings": settings})


def _patched(plan: Plan, patch: Path) -> Plan:
    return plan.model_copy(update={"patches": (*plan.patches, local_artifact(patch))})
