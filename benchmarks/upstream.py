"""PyTorch with upstream's defaults on a node with no GPU, against plain commands for the plan. It samples single files.

Its gain times that of `compiling` is mlkiln's over those defaults. Links are left out, which favours them.
"""

from collections.abc import Iterator
from pathlib import Path

from benchmarks.compiling import plain_seconds
from benchmarks.measuring import Row
from benchmarks.sample import draw, on_every_core, ready_tree
from benchmarks.task import BenchOptions
from mlkiln.base.artifact import Artifact
from mlkiln.options import BuildOptions
from mlkiln.plan.model import PlacedSource, Plan
from mlkiln.recipe.model import Groups

# Debian's source lacks these, and only the tests need them.
_TEST_LIBRARIES = {
    "googletest": ("1.16.0", "2f54382b5d13d6cd0be2afc524f1e510d37f8ba78c2d439c5bea64ef37e30d01"),
    "benchmark": ("1.9.1", "32131c08ee31eeff2c8968d7e874f3cb648034377dfc32a4c377fa8796d84981"),
}


def measure(options: BenchOptions, scratch: Path) -> Iterator[Row]:
    build = BuildOptions(lock=options.lock)
    with ready_tree(build) as tree, ready_tree(build, _upstream_defaults) as theirs:
        seconds = theirs.recorded_seconds()
        sample = draw({name: each for name, each in seconds.items() if name in tree.commands}, options.sample)
        weights = sample | draw(
            {name: each for name, each in seconds.items() if name not in tree.commands}, options.sample // 2
        )

        def both_ways(output: str) -> tuple[float, float]:
            return plain_seconds(tree, output, scratch) if output in sample else 0, plain_seconds(
                theirs, output, scratch
            )

        found = on_every_core(both_ways, weights)
    plain, upstream = (sum(weights[output] * each[way] for output, each in found.items()) / 60 for way in (0, 1))
    yield Row("Plain commands for the plan, cold", plain, upstream, "CPU minutes", "upstream's defaults without a GPU")


def _upstream_defaults(plan: Plan) -> Plan:
    """With no SM named and no GPU to see, PyTorch falls back on a list of its own."""
    unset = ("TORCH_CUDA_ARCH_LIST", "BUILD_TEST", "USE_PRECOMPILED_HEADERS")
    env = {name: value for name, value in plan.settings.env.items() if name not in unset}
    sources = dict(plan.sources)
    for name, (version, sha256) in _TEST_LIBRARIES.items() if sources["main"].artifact.kind == "debian" else ():
        file = f"{name}_{version}.orig.tar.gz"
        artifact = Artifact(kind="debian", file=file, sha256=sha256, channel="trixie/main", package=name)
        sources[name] = PlacedSource(artifact=artifact, into=f"third_party/{name}")
    return plan.model_copy(
        update={"settings": plan.settings.model_copy(update={"env": env, "groups": Groups()}), "sources": sources}
    )
