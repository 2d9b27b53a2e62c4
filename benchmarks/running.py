"""The built PyTorch on the CPU, against the official wheel of the same release."""

import json
import logging
import os
import re
import statistics
import subprocess
from collections.abc import Iterator
from pathlib import Path

from benchmarks.measuring import MLKILN, Row, cost
from benchmarks.task import BenchOptions
from mlkiln.lock.replay import read_lock

log = logging.getLogger("mlkiln.bench")

_RUNS = 9  # of each wheel, in turn: single runs differ by more than the wheels do
_WORK = """
import json, statistics, timeit, torch
from torch import nn

torch.manual_seed(0)
matrix, images, convolution = torch.randn(2048, 2048), torch.randn(16, 64, 56, 56), nn.Conv2d(64, 64, 3, padding=1)
blocks = (layer for width in (32, 64, 128) for layer in (nn.LazyConv2d(width, 3, 2), nn.BatchNorm2d(width), nn.ReLU()))
model = nn.Sequential(*blocks, nn.Flatten(), nn.LazyLinear(256), nn.ReLU(), nn.Linear(256, 10))
batch, labels = torch.randn(64, 3, 64, 64), torch.randint(10, (64,))
model(batch)
optimizer = torch.optim.Adam(model.parameters())

def train():
    optimizer.zero_grad()
    nn.functional.cross_entropy(model(batch), labels).backward()
    optimizer.step()

work = {
    "Product of two 2048 x 2048 matrices": lambda: matrix @ matrix,
    "3 x 3 convolution of 16 x 64 x 56 x 56": torch.no_grad()(lambda: convolution(images)),
    "Training step of a small convolutional network": train,
}
times = {name: timeit.repeat(each, number=1, repeat=18)[3:] for name, each in work.items()}
print(json.dumps({name: 1000 * statistics.median(each) for name, each in times.items()}))
"""


def measure(options: BenchOptions, scratch: Path) -> Iterator[Row]:
    cost([*MLKILN, "install", f"--build={options.lock_file.parent}", "--prefix=ours"], cwd=scratch)
    ours, official = scratch / "ours/current/env/bin/python", scratch / "official/bin/python"
    cost([ours, "-m", "venv", "official"], cwd=scratch)
    release = f"torch=={read_lock(options.lock_file).plan.version}"
    cost([official, "-m", "pip", "install", "--no-compile", "--no-cache-dir", release, "numpy"], cwd=scratch)
    log.info("OpenBLAS runs its kernels for: %s", _openblas_kernels(ours))
    runs = [json.loads(subprocess.check_output([python, "-I", "-c", _WORK])) for python in [ours, official] * _RUNS]
    for work in runs[0]:
        built, baseline = ([run[work] for run in runs[first::2]] for first in (0, 1))
        log.info("From %.0f to %.0f ms; official, %.0f to %.0f", min(built), max(built), min(baseline), max(baseline))
        yield Row(work, statistics.median(built), statistics.median(baseline), "ms", "the official wheel")


def _openblas_kernels(python: Path) -> str:
    """OPENBLAS_CORETYPE in the caller's environment can halve the built wheel's speed, and spares the official one."""
    env = os.environ | {"OPENBLAS_VERBOSE": "2"}
    said = subprocess.check_output([python, "-I", "-c", "import torch"], env=env, stderr=subprocess.STDOUT, text=True)
    return ", ".join(dict.fromkeys(re.findall(r"Core: (\w+)", said)))
