"""`install --requirements` with warm caches and nothing to compile, beside uv installing the same pins."""

import json
import os
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

from uv import find_uv_bin

from benchmarks.measuring import MLKILN, Row, cost
from benchmarks.packages import TARGET
from benchmarks.task import BenchOptions
from mlkiln.base.files import remove


def measure(options: BenchOptions, scratch: Path) -> Iterator[Row]:
    (scratch / "list.txt").write_text("torch==2.4.1\ntorchvision\ntransformers\nnumpy\npandas\n")
    install = [*MLKILN, "install", "--requirements=list.txt", "--prefix=ours", *TARGET, "--json"]
    for _ in range(2):
        remove(scratch / "ours")
        started = time.perf_counter()
        done = json.loads(subprocess.run(install, cwd=scratch, capture_output=True, check=True).stdout)
        whole = time.perf_counter() - started
    (scratch / "pins.txt").write_text("".join(f"{each['name']}=={each['version']}\n" for each in done["packages"]))
    uv = find_uv_bin()
    env = os.environ | {"UV_CACHE_DIR": str(scratch / "cache"), "UV_SYSTEM_CERTS": "1"}

    def by_uv(*flags: str) -> float:
        making = cost([uv, "venv", "--clear", f"--python={done['python']}", "theirs"], cwd=scratch, env=env).seconds
        argv = [
            uv,
            "pip",
            "install",
            "--python=theirs",
            "--python-platform=x86_64-manylinux_2_17",
            "-r",
            "pins.txt",
        ]
        return making + cost([*argv, *flags], cwd=scratch, env=env).seconds

    by_uv()
    ours, work = whole - done["seconds_checking"], f"{len(done['packages'])} packages, checks aside"
    yield Row(work, ours, by_uv("--compile-bytecode"), "s", "uv, compiling the bytecode as mlkiln does")
    yield Row(work, ours, by_uv(), "s", "uv's default")
    yield Row("The checks", done["seconds_checking"], ours, "s", "the rest")
