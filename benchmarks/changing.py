"""Which files of PyTorch would recompile for another SM, and after one more patch.

Every file's command is compared. The compiler cache is asked about a sample, and about the patched file.
"""

import logging
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from pathlib import Path

from benchmarks.measuring import Row
from benchmarks.sample import ReadyTree, draw, on_every_core, ready_tree
from benchmarks.task import BenchOptions
from mlkiln.building.history import is_cuda, members_of
from mlkiln.options import BuildOptions
from mlkiln.plan.model import Plan
from mlkiln.plan.render import local_artifact, render_plan
from mlkiln.recipe.library import find_recipes

log = logging.getLogger("mlkiln.bench")

_NAMED = 10
_PATCHED = "aten/src/ATen/native/Blas.cpp"
_PATCH = f"""\
--- a/{_PATCHED}
+++ b/{_PATCHED}
@@ -0,0 +1 @@
+int one_more_patch;
"""


def measure(options: BenchOptions, scratch: Path) -> Iterator[Row]:
    (scratch / "one-more.patch").write_text(_PATCH)
    changes: dict[str, Callable[[Plan], Plan]] = {
        "another SM": _another_sm,
        "one more patch": partial(_patched, patch=scratch / "one-more.patch"),
    }
    with ready_tree(BuildOptions(lock=options.lock)) as first:
        holders = {each: output for output in first.commands for each in members_of(first.build, output)}
        [patched] = (holder for each, holder in holders.items() if each.endswith(f"/{_PATCHED}.o"))
        asked = sorted({*draw(first.recorded_seconds(), options.sample), patched})
        on_every_core(partial(first.compile, use_cache=True), asked)
    before = _portable_commands(first)
    for label, change in changes.items():
        with ready_tree(BuildOptions(lock=options.lock), change) as tree:
            cached, after = on_every_core(tree.is_cached, asked), _portable_commands(tree)
        differs = {output: command != before.get(output) for output, command in after.items()}
        yield from _by_kind(f"{label}, with a new command", differs, "all")
        yield from _by_kind(f"{label}, missing the cache", {output: not cached[output] for output in asked}, "asked")


def _by_kind(label: str, affected: Mapping[str, bool], against: str) -> Iterator[Row]:
    for kind, cuda in (("CUDA files", True), ("Other files", False)):
        outputs = [output for output in affected if is_cuda(output) == cuda]
        found = [output for output in outputs if affected[output]]
        log.info("%s after %s: %s", kind, label, " ".join(Path(output).stem for output in found[:_NAMED]))
        yield Row(f"{kind} after {label}", len(found), len(outputs), "files", against)


def _portable_commands(tree: ReadyTree) -> dict[str, str]:
    root = str(tree.workspace.tree.root)
    return {output: command.replace(root, "") for output, command in tree.commands.items()}


def _another_sm(plan: Plan) -> Plan:
    choice = plan.choice.model_copy(update={"sms": ("7.5",) if "7.0" in plan.choice.sms else ("7.0",), "ptx": ()})
    settings = render_plan(find_recipes(plan.recipe)[0], plan.target, choice).settings
    return plan.model_copy(update={"choice": choice, "settings": settings})


def _patched(plan: Plan, patch: Path) -> Plan:
    return plan.model_copy(update={"patches": (*plan.patches, local_artifact(patch))})
