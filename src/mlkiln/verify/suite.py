"""Runs a project's own tests with a Python that has its wheel."""

import logging
from collections import Counter
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from typing import IO

from mlkiln.base import process
from mlkiln.base.files import copy_file, write_text
from mlkiln.building.environment import NO_NETWORK
from mlkiln.recipe.model import Suite

log = logging.getLogger(__name__)

_PLUGIN = "mlkiln_suite"
_NO_TESTS = 5  # pytest's exit status


@dataclass(frozen=True)
class SuiteResult:
    outcomes: dict[str, str]  # by test: passed, skipped, failed or crashed
    reasons: dict[str, str]  # of the known failures

    @property
    def failed(self) -> list[str]:
        return [test for test, outcome in self.outcomes.items() if outcome in ("failed", "crashed")]

    @property
    def unexpected(self) -> list[str]:
        return [test for test in self.failed if test not in self.reasons]

    @property
    def counts(self) -> dict[str, int]:
        return dict(Counter("known failure" if test in self.reasons else each for test, each in self.outcomes.items()))


def run_suite(suite: Suite, folder: Path, python: Path, scratch: Path, output: IO[bytes]) -> SuiteResult:
    """`folder` is a copy of the suite's own, with no source beside it that could be imported in the wheel's place."""
    results = scratch / "results.tsv"
    write_text(results, "")
    copy_file(Path(__file__).with_name("suite_plugin.py"), scratch / f"plugin/{_PLUGIN}.py")
    (scratch / "tmp").mkdir(exist_ok=True)
    env = (
        suite.env
        | {
            "PATH": f"{python.parent}:/usr/bin:/bin",
            "HOME": str(scratch),
            "TMPDIR": str(scratch / "tmp"),
            "PYTHONPATH": str(scratch / "plugin"),
            "PYTHONHASHSEED": "0",
            "PYTHONUTF8": "1",
            "CUDA_VISIBLE_DEVICES": "",
            "MLKILN_SUITE_RESULTS": str(results),
            "MLKILN_SUITE_SAMPLE": str(suite.sample),
            "MLKILN_SUITE_TIMEOUT": str(suite.timeout_seconds),
        }
        | NO_NETWORK
    )
    pytest = [str(python), "-m", "pytest", "-q", "--tb=short", "-p", _PLUGIN, "--rootdir=."]
    outcomes: dict[str, str] = {}
    for file in suite.files:
        log.info("Testing: %s", file)
        while True:
            before = len(outcomes)
            status = process.stream([*pytest, f"./{file}"], env=env, cwd=folder, output=output)
            outcomes |= _outcomes(results)
            if len(outcomes) == before or next(reversed(outcomes.values())) != "crashed":
                break
        has_tests = any(test.startswith(f"{file}::") for test in outcomes)
        if not has_tests or (len(outcomes) == before and status != _NO_TESTS):
            outcomes[file] = "failed"  # it could not be read
    patterns = suite.known_failures.items()
    failed = SuiteResult(outcomes, {}).failed
    return SuiteResult(outcomes, {test: why for test in failed for each, why in patterns if fnmatchcase(test, each)})


def _outcomes(results: Path) -> dict[str, str]:
    """A test may report several times, as for its subtests. A failure stands."""
    found: dict[str, str] = {}
    for line in results.read_text(encoding="utf-8").splitlines():
        outcome, _, test = line.partition("\t")
        found[test] = "failed" if found.get(test) == "failed" else outcome
    return found
