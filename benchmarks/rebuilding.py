"""A whole build in another folder with a warm cache; and from its time, a projection for several nodes.

The cold build is not repeated. It is taken as the warm one plus each file's recorded time, shared between the cores.
"""

import os
from collections.abc import Iterator
from pathlib import Path

from benchmarks.measuring import MLKILN, Row, cost
from benchmarks.sample import is_cuda, ready_tree
from benchmarks.task import BenchOptions
from mlkiln.cluster.shares import balance
from mlkiln.machine.system import usable_cores
from mlkiln.options import BuildOptions
from mlkiln.paths import Home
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
    rows = [row.split("\t") for row in (scratch / "builds" / manifest.tree / "records/compiles.tsv").open()]
    for kind, chosen in (("all files", rows), ("CUDA files", [row for row in rows if is_cuda(row[5].strip())])):
        yield Row(f"Cache hits, {kind}", sum(row[4] == "hit" for row in chosen), len(chosen), "files", "compiled")
    yield Row("Identical wheel", int(manifest.wheel == read_manifest(lock.parent).wheel), 1, "of 1", "expected")
    for nodes in (4, 16, 64):
        yield Row(f"Projection for {nodes} nodes of {cores} cores", cold(nodes), cold(1), "minutes", "one node")
