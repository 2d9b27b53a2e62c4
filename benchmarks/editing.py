"""A one-line edit of a copy of hello-cuda, beside the compile and the link that it needs."""

import json
import shutil
import statistics
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.measuring import MLKILN, Row, cost
from benchmarks.packages import TARGET
from benchmarks.task import BenchOptions
from mlkiln.base.paths import RECIPES


def measure(options: BenchOptions, scratch: Path) -> Iterator[Row]:
    source = shutil.copytree(RECIPES / "hello-cuda", scratch / "source")
    build = [*MLKILN, "build", "--recipe=hello-cuda", f"--source={source}", *TARGET]
    whole, compiling = [], []
    for _ in range(6):
        with (source / "kernel.cu").open("a") as kernel:
            kernel.write(f"int edit_{time.time_ns()};\n")
        whole.append(cost(build, cwd=scratch).seconds)
        done = subprocess.run([*build, "--json"], cwd=scratch, capture_output=True, check=True)
        record = next(Path(json.loads(done.stdout)["tree"]).glob("records/compile/*.json"))
        compiling.append(json.loads(record.read_bytes())["attempts"][-1]["seconds"])
    ours, baseline = statistics.median(whole[1:]), statistics.median(compiling[1:])
    yield Row("An edit of a CUDA file, to a verified wheel", ours, baseline, "s", "its compile and link")
