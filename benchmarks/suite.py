"""The recipe's suite `upstream` on the built PyTorch, and on the official wheel of the same release."""

import json
import logging
import subprocess
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmarks.measuring import MLKILN, Row, cost
from benchmarks.task import BenchOptions
from mlkiln.base.paths import Home
from mlkiln.fetch.supplier import Supplier
from mlkiln.fetch.toolchain.roles import install_interpreter
from mlkiln.lock.model import Lock
from mlkiln.lock.replay import read_lock
from mlkiln.recipe.library import find_recipes
from mlkiln.verify.suite import run_suite
from mlkiln.workflows.suite import requirements_of, suite_folder

log = logging.getLogger("mlkiln.bench")


def measure(options: BenchOptions, scratch: Path) -> Iterator[Row]:
    verify = [*MLKILN, "verify", f"--build={options.lock_file.parent}", "--suite=upstream", "--json"]
    with ThreadPoolExecutor(1) as pool:
        official = pool.submit(on_the_official_wheel, read_lock(options.lock_file), scratch)
        ours = json.loads(subprocess.run(verify, stdout=subprocess.PIPE).stdout)
    theirs, tests = official.result(), ours["tests"]
    for outcome in ("passed", "skipped", "failed", "crashed"):
        counts = (list(each.values()).count(outcome) for each in (tests, theirs))
        yield Row(f"Tests {outcome}", next(counts), next(counts), "tests", "the official wheel")
    worse = [test for test in theirs if theirs[test] == "passed" and tests.setdefault(test, "missing") != "passed"]
    for test in worse:
        log.info("%-8s %s  %s", tests[test], test, ours["known_failures"].get(test, ""))
    failing = [test for test in worse if tests[test] != "skipped"]
    unexplained = [test for test in failing if test not in ours["known_failures"]]
    yield Row("Failing only here, for no known reason", len(unexplained), len(failing), "tests", "failing only here")


def on_the_official_wheel(lock: Lock, scratch: Path) -> dict[str, str]:
    loaded, supplier = find_recipes(lock.plan.recipe)[0], Supplier(Home.from_environment(), None, False)
    suite, python = loaded.recipe.suites["upstream"], scratch / "official/bin/python"
    cost([install_interpreter(lock.plan, lock.packages, supplier).program, "-m", "venv", "official"], cwd=scratch)
    locked = [f"{each.name}=={each.version}" for each in lock.packages["checks"]]
    wanted = [f"torch=={lock.plan.version}", *locked, *requirements_of(suite)]
    cost([python, "-m", "pip", "install", "--no-compile", "--no-cache-dir", *wanted], cwd=scratch)
    with (scratch / "official.log").open("wb") as output:
        return run_suite(suite, suite_folder(suite, lock, loaded, supplier, scratch), python, scratch, output).outcomes
