"""Runs a project's own tests with a Python that has its wheel."""

import logging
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
    reasons: dict[str, str]  # by test: why a known failure fails

    @property
    def failed(self) -> list[str]:
        return [test for test, outcome in self.outcomes.items() if outcome in ("failed", "crashed")]

    @property
    def unexpected(self) -> list[str]:
        return [test for test in self.failed if test not in self.reasons]

    @property
    def counts(self) -> dict[str, int]:
        """Count the tests of each outcome. The known failures are counted apart."""
        counts: dict[str, int] = {}
        for test, outcome in self.outcomes.items():
            label = "known failure" if test in self.reasons else outcome
            counts[label] = counts.get(label, 0) + 1
        return counts


def run_suite(suite: Suite, folder: Path, python: Path, scratch: Path, output: IO[bytes]) -> SuiteResult:
    """Run the suite's files one after another. After a test has crashed Python, go on with the next test.

    `folder` is a copy of the suite's own, with no source beside it that could be imported in the wheel's place.
    """
    results = scratch / "results.tsv"
    write_text(results, "")
    copy_file(Path(__file__).with_name("suite_plugin.py"), scratch / f"plugin/{_PLUGIN}.py")
    (scratch / "tmp").mkdir(exist_ok=True)
    env = _environment(suite, python, scratch, results)
    pytest = [str(python), "-m", "pytest", "-q", "--tb=short", "-p", _PLUGIN, "--rootdir=."]
    outcomes: dict[str, str] = {}
    for file in suite.files:
        log.info("Testing: %s", file)
        while True:
            count_before = len(outcomes)
            status = process.stream([*pytest, f"./{file}"], env=env, cwd=folder, output=output)
            outcomes |= _read_outcomes(results)
            ran_any_test = len(outcomes) > count_before
            if not ran_any_test or list(outcomes.values())[-1] != "crashed":
                break
        has_tests = any(test.startswith(f"{file}::") for test in outcomes)
        if not has_tests or (not ran_any_test and status != _NO_TESTS):
            outcomes[file] = "failed"  # it could not be read
    failed = SuiteResult(outcomes, {}).failed
    return SuiteResult(outcomes, _known_reasons(suite, failed))


def _environment(suite: Suite, python: Path, scratch: Path, results: Path) -> dict[str, str]:
    fixed = {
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
    return suite.env | fixed | NO_NETWORK


def _read_outcomes(results: Path) -> dict[str, str]:
    """Return each test's last outcome. A test may report several times, as for its subtests, and a failure stands."""
    outcomes: dict[str, str] = {}
    for line in results.read_text(encoding="utf-8").splitlines():
        outcome, _, test = line.partition("\t")
        if outcomes.get(test) != "failed":
            outcomes[test] = outcome
    return outcomes


def _known_reasons(suite: Suite, failed: list[str]) -> dict[str, str]:
    """Return the reason for each failed test that the recipe knows to fail. The last matching pattern wins."""
    reasons = {}
    for test in failed:
        for pattern, reason in suite.known_failures.items():
            if fnmatchcase(test, pattern):
                reasons[test] = reason
    return reasons
