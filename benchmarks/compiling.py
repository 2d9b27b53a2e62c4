"""A cold PyTorch build against plain ninja and against upstream's defaults, from samples weighted to the whole.

Links and code generation are left out. That favours upstream's defaults, which link every test too.
"""

import logging
import re
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from benchmarks.measuring import Row
from benchmarks.sample import ReadyTree, draw, on_every_core, ready_tree
from benchmarks.task import BenchOptions
from mlkiln.artifact import Artifact
from mlkiln.options import BuildOptions
from mlkiln.plan.model import PlacedSource, Plan
from mlkiln.toolchain.roles import TRIPLET

log = logging.getLogger("mlkiln.bench")

# Debian's source lacks these, and only the tests need them.
_TEST_LIBRARIES = {
    "googletest": ("1.16.0", "2f54382b5d13d6cd0be2afc524f1e510d37f8ba78c2d439c5bea64ef37e30d01"),
    "benchmark": ("1.9.1", "32131c08ee31eeff2c8968d7e874f3cb648034377dfc32a4c377fa8796d84981"),
}


def measure(options: BenchOptions, scratch: Path) -> Iterator[Row]:
    build = BuildOptions(lock=options.lock)
    with ready_tree(build) as tree, ready_tree(build, _upstream_defaults) as theirs:
        tests = {name: each for name, each in theirs.recorded_seconds().items() if name not in tree.commands}
        log.info("Upstream's defaults add %d files to %d", len(tests), len(tree.commands))
        sample = draw(tree.recorded_seconds(), options.sample)
        weights = sample | draw(tests, options.sample // 2)
        ways: dict[str, Callable[[str], float]] = {
            "mlkiln": lambda output: tree.compile(output, use_cache=False).cpu_seconds,
            "plain": partial(_plain_seconds, tree),
            "upstream": partial(_plain_seconds, theirs),
        }
        # File by file, not way by way: a shared machine's speed drifts by more than the ways differ.
        runs = [(way, output) for output in weights for way in ways if output in sample or way == "upstream"]
        seconds = on_every_core(lambda run: ways[run[0]](run[1]), runs)
    minutes = dict.fromkeys(ways, 0.0)
    for (way, output), each in seconds.items():
        log.info("%-8s %6.1f s x %5.1f  %s", way, each, weights[output], output)
        minutes[way] += each * weights[output] / 60
    baselines = {"plain": "plain commands, same SM and options", "upstream": "upstream's defaults without a GPU"}
    for way, against in baselines.items():
        yield Row("Compiling every file, cold", minutes["mlkiln"], minutes[way], "CPU minutes", against)


def _plain_seconds(tree: ReadyTree, output: str) -> float:
    """Without the launcher, the precompiled header and the tuning of the compiler."""
    root = tree.workspace.tree.root
    (tree.build / output).parent.mkdir(parents=True, exist_ok=True)
    command = tree.commands[output].removeprefix(f"{root}/bin/launch ").replace(output, f"{output}.plain")
    command = re.sub(r"-Winvalid-pch -include \S+", "", command)
    command = re.sub(rf"{re.escape(str(root))}/bin/(gcc|g\+\+)", rf"{root}/gcc/bin/{TRIPLET}-\1", command)
    return tree.run(f"{command} && rm -f {output}.plain*", GLIBC_TUNABLES="").cpu_seconds


def _upstream_defaults(plan: Plan) -> Plan:
    """With no SM named and no GPU to see, PyTorch falls back on a list of its own."""
    unset = ("TORCH_CUDA_ARCH_LIST", "BUILD_TEST", "USE_PRECOMPILED_HEADERS")
    env = {name: value for name, value in plan.settings.env.items() if name not in unset}
    sources = dict(plan.sources)
    for name, (version, sha256) in _TEST_LIBRARIES.items() if sources["main"].artifact.kind == "debian" else ():
        file = f"{name}_{version}.orig.tar.gz"
        artifact = Artifact(kind="debian", file=file, sha256=sha256, channel="trixie/main", package=name)
        sources[name] = PlacedSource(artifact=artifact, into=f"third_party/{name}")
    return plan.model_copy(update={"settings": plan.settings.model_copy(update={"env": env}), "sources": sources})
