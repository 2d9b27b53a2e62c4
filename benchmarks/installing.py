"""Living in an environment, with warm caches and nothing to compile: each step beside uv's, and the disk."""

import json
import logging
import os
import statistics
import subprocess
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from uv import find_uv_bin

from benchmarks.measuring import MLKILN, Row, cost
from benchmarks.task import BenchOptions

log = logging.getLogger(__name__)

_LIST = "torch==1.12.1\ntorchvision\ntransformers\nnumpy<2\npandas\n"
_ADDED = "tabulate"
_PYTHON = "3.10"
# With this driver the build of the usual index is the one to take, so uv installs the same files.
_TARGET = ("--arch=P100", "--driver=440.33.01", "--glibc=2.17", f"--python={_PYTHON}")
_PLATFORM = "--python-platform=x86_64-manylinux_2_17"


@dataclass(frozen=True)
class _Bench:
    scratch: Path

    @property
    def variables(self) -> dict[str, str]:
        own = {"MLKILN_HOME": str(self.scratch / "home"), "UV_CACHE_DIR": str(self.scratch / "cache")}
        return os.environ | own | {"UV_SYSTEM_CERTS": "1"}

    def mlkiln(self, *words: str) -> tuple[float, Any]:
        """Return the seconds, and the command's JSON."""
        started = time.perf_counter()
        done = subprocess.run([*MLKILN, *words, "--json"], cwd=self.scratch, env=self.variables, capture_output=True)
        seconds = time.perf_counter() - started
        if done.returncode:
            raise RuntimeError(f"mlkiln {' '.join(words)} failed:\n{done.stderr.decode(errors='replace')[-4000:]}")
        return seconds, json.loads(done.stdout)

    def install(self, prefix: str) -> tuple[float, Any]:
        return self.mlkiln("install", "--requirements=list.txt", f"--prefix={prefix}", *_TARGET)

    def uv(self, *words: str) -> float:
        return cost([find_uv_bin(), *words], cwd=self.scratch, env=self.variables).seconds

    def uv_install(self, folder: str, *words: str) -> float:
        return self.uv("pip", "install", f"--python={folder}", _PLATFORM, *words)

    def megabytes(self, *folders: str) -> float:
        """By du, which counts a file with several links once."""
        lines = subprocess.check_output(["du", "-sc", "-B1", *folders], cwd=self.scratch, text=True).splitlines()
        return int(lines[-1].split()[0]) / 1e6


def measure(options: BenchOptions, scratch: Path) -> Iterator[Row]:
    bench = _Bench(scratch)
    (scratch / "list.txt").write_text(_LIST)
    bench.install("one")
    alone, with_one = bench.megabytes("one"), bench.megabytes("one", "home")
    yield Row("Disk, an environment and the home", with_one, alone, "MB", "the environment alone")

    whole, done = bench.install("two")
    with_two = bench.megabytes("one", "two", "home")
    yield Row("Disk, what a second environment adds", with_two - with_one, alone, "MB", "the environment alone")
    yield from _installing(bench, whole, done)

    plan = _planning(bench)
    yield plan
    yield Row("install again, nothing changed", bench.install("two")[0], plan.value, "s", "plan")
    again = bench.megabytes("one", "two", "home") - with_two
    yield Row("Disk, what that adds", again, alone, "MB", "the environment alone")
    yield from _adding(bench)


def _installing(bench: _Bench, whole: float, done: Any) -> Iterator[Row]:
    pins = [f"{each['name']}=={each['version']}" for each in done["packages"]]

    def by_uv(folder: str, *flags: str) -> float:
        return bench.uv("venv", f"--python={done['python']}", folder) + bench.uv_install(folder, *pins, *flags)

    by_uv("cold")
    ours, work = whole - done["seconds_checking"], f"install of {len(pins)} packages, checks aside"
    yield Row(work, ours, by_uv("theirs", "--compile-bytecode"), "s", "uv, compiling bytecode too")
    yield Row(work, ours, by_uv("plain"), "s", "uv's default")
    yield Row("The checks", done["seconds_checking"], ours, "s", "the rest")


def _planning(bench: _Bench) -> Row:
    """Each is the median of three runs, after one to warm the caches."""
    ours, theirs = [], []
    for _ in range(4):
        ours.append(bench.mlkiln("plan", "--requirements=list.txt", *_TARGET)[0])
        theirs.append(bench.uv("pip", "compile", "list.txt", "--python=theirs", _PLATFORM))
    return Row("plan", statistics.median(ours[1:]), statistics.median(theirs[1:]), "s", "uv pip compile")


def _adding(bench: _Bench) -> Iterator[Row]:
    """The first environment of each tool only warms its cache."""
    try:
        bench.mlkiln("install", "--prefix=one", f"--add={_ADDED}")
        ours, _ = bench.mlkiln("install", "--prefix=two", f"--add={_ADDED}")
    except RuntimeError as error:
        log.error("install --add: not measured. %s", error)
        return
    bench.uv_install("cold", _ADDED)
    yield Row(
        f"install --add {_ADDED}, with its checks", ours, bench.uv_install("theirs", _ADDED), "s", "uv pip install"
    )
