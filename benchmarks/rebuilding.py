"""A whole build in another folder with a warm cache; and from its time, a projection for several nodes.

The cold build is not repeated. It is taken as the warm one plus each file's recorded time, shared between the cores.
"""

import os
from collections.abc import Iterator
from pathlib import Path

from benchmarks.measuring import MLKILN, Row, cost
from benchmarks.sample import ready_tree
from benchmarks.task import BenchOptions
from mlkiln.base.paths import Home
from mlkiln.building.history import is_cuda
from mlkiln.building.shares import balance
from mlkiln.building.tree import Tree
from mlkiln.lock.replay import read_lock
from mlkiln.machine.limits import usable_cores
from mlkiln.options import BuildOptions
from mlkiln.report.jobs import compiles
from mlkiln.report.manifest import read_manifest


def measure(options: BenchOptions, scratch: Path) -> Iterator[Row]:
    home, cores, lock = Home.from_environment(), usable_cores(), options.lock_file
    with ready_tree(BuildOptions(lock=lock)) as tree:
        recorded = tree.recorded_seconds()
    (scratch / "ccache").symlink_to(home.ccache)
    build = [*MLKILN, "build", f"--lock={lock}", f"--mirror={home.downloads}", "--out=out", "--json"]
    env = os.environ | {"MLKILN_HOME": str(scratch)}
    cost([*build, "--until=toolchain"], cwd=scratch, env=env)
    warm = cost(build, cwd=scratch, env=env).seconds / 60

    def cold(nodes: int) -> float:
        return warm + max(sum(recorded[name] for name in share) for share in balance(recorded, nodes * cores)) / 60

    yield Row("Clean rebuild in another folder, warm cache", warm, cold(1), "minutes", "the cold build")
    manifest = read_manifest(scratch / "out")
    jobs = list(compiles(Tree.of(read_lock(lock), Home(scratch)).compile_records))
    for kind, chosen in (("all files", jobs), ("CUDA files", [job for job in jobs if is_cuda(job.output)])):
        yield Row(f"Cache hits, {kind}", sum(job.kind == "cached" for job in chosen), len(chosen), "files", "compiled")
    yield Row("Identical wheel", int(manifest.wheel == read_manifest(lock.parent).wheel), 1, "of 1", "expected")
    for nodes in (4, 16, 64):
        yield Row(f"Projection for {nodes} nodes of {cores} cores", cold(nodes), cold(1), "minutes", "one node")
