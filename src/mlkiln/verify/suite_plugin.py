"""A pytest plugin, run without mlkiln. It draws the sample, and writes a line before and after each test.

A test that began and has no outcome crashed Python. Started again, it carries on after that test.
"""

import faulthandler
import hashlib
import os
from typing import Any

_RESULTS = os.environ.get("MLKILN_SUITE_RESULTS", "")
_stderr = 2  # the file descriptor for the traceback of a test that takes too long


def _write(outcome: str, test: str) -> None:
    with open(_RESULTS, "a", encoding="utf-8") as file:
        file.write(f"{outcome}\t{test}\n")


def pytest_configure() -> None:
    global _stderr
    _stderr = os.dup(2)  # pytest redirects standard error later


def pytest_collection_modifyitems(items: "list[Any]") -> None:
    """Keep the tests of the sample that have not begun yet."""
    with open(_RESULTS, encoding="utf-8") as file:
        begun = {line.rstrip("\n").partition("\t")[2] for line in file}
    # The order of the hashes is arbitrary, but the same in every run.
    sample = sorted((item.nodeid for item in items), key=lambda name: hashlib.sha256(name.encode()).digest())
    sample_size = int(os.environ["MLKILN_SUITE_SAMPLE"])
    if sample_size:  # 0 means all
        sample = sample[:sample_size]
    wanted = set(sample) - begun
    items[:] = [item for item in items if item.nodeid in wanted]


def pytest_runtest_logstart(nodeid: str) -> None:
    _write("crashed", nodeid)  # this stands unless a real outcome follows
    faulthandler.dump_traceback_later(float(os.environ["MLKILN_SUITE_TIMEOUT"]), exit=True, file=_stderr)


def pytest_runtest_logreport(report: Any) -> None:
    if report.when == "call" or not report.passed:
        _write(report.outcome, report.nodeid)


def pytest_runtest_logfinish() -> None:
    faulthandler.cancel_dump_traceback_later()
