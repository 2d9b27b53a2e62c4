"""`build --package` of a small PyTorch extension: beside the same build by hand, and again from the compiler cache."""

import json
import shutil
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.measuring import MLKILN, Row, cost
from benchmarks.task import BenchOptions

TARGET = ("--arch=P100", "--driver=550.54.15", "--glibc=2.17", "--python=3.11")


def measure(options: BenchOptions, scratch: Path) -> Iterator[Row]:
    def build(package: str | Path) -> list[str]:
        return [*MLKILN, "build", f"--package={package}", "--against=torch==2.4.1", *TARGET, "--rebuild"]

    def tree_of(package: str | Path) -> Path:
        argv = [*build(package), "--until=configure", "--json"]
        return Path(json.loads(subprocess.run(argv, cwd=scratch, capture_output=True, check=True).stdout)["tree"])

    source = shutil.copytree(tree_of("torch-spline-conv==1.2.2") / "src", scratch / "source")
    (source / f"new_to_the_cache_{time.time_ns()}.h").touch()
    tree = tree_of(source)
    cold = cost(build(source), cwd=scratch).seconds
    warm = cost(build(source), cwd=scratch).seconds

    # The same compilers and packages, with nothing of mlkiln's between setup.py and them.
    env = json.loads(next(tree.glob("records/compile/*.json")).read_bytes())["env"]
    env = {name: value.replace("/front/bin", "/bin") for name, value in env.items()}
    env |= {"CUDA_HOME": str(tree / "cuda"), "PYTHONPATH": env["PYTHONPATH"].partition(":")[2]}
    by_hand = cost([tree / "python/bin/python", "setup.py", "bdist_wheel"], cwd=source, env=env).seconds
    yield Row("torch-spline-conv, from its source to a verified wheel", cold, by_hand, "s", "setup.py bdist_wheel")
    yield Row("The same in a new tree, from the compiler cache", warm, cold, "s", "cold")
