"""One node against two, through a real Slurm on this machine. Each node is held to a core of its own."""

import os
import time
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path

import yaml

from benchmarks.measuring import MLKILN, Row, cost
from benchmarks.task import BenchOptions
from mlkiln.recipe.library import find_recipes


def measure(options: BenchOptions, scratch: Path) -> Iterator[Row]:
    (scratch / "slurm").mkdir()
    build = [*MLKILN, "build", "--recipe=protobuf.yaml", "--glibc=2.17", "--python=3.11"]
    seconds = []
    with import_module("tests.support.slurm").running_slurm(scratch / "slurm", pinned=True) as variables:
        for nodes in (1, 2):
            _write_recipe(scratch / "protobuf.yaml")
            cost([*build, "--until=toolchain"], cwd=scratch)
            through_slurm = [*build, "--slurm", f"--nodes={nodes}"]
            seconds.append(cost(through_slurm, cwd=scratch, env=os.environ | variables).seconds)
    yield Row("libprotobuf, cold, from submission to wheel, on two nodes", seconds[1], seconds[0], "s", "one node")


def _write_recipe(path: Path) -> None:
    source = find_recipes("pytorch-2.6-debian")[0].recipe.sources["protobuf"]
    recipe = {
        "sources": {"main": source.model_dump(include={"debian", "sha256"})},
        "env": {"CXXFLAGS": f"-DNEW_TO_THE_CACHE={time.time_ns()}"},
        "cmake": {"protobuf_BUILD_TESTS": "OFF", "protobuf_BUILD_SHARED_LIBS": "ON", "protobuf_WITH_ZLIB": "OFF"},
        "targets": ["libprotobuf"],
        "wheel": {"files": {"protobuf/libprotobuf.so": "{{ paths.build }}/libprotobuf.so"}},
    }
    path.write_text(yaml.safe_dump(recipe))
