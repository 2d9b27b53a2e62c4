"""The commands for contributors. They exist in a checkout only."""

import os
import sys
from collections.abc import Sequence
from dataclasses import dataclass

from mlkiln import process
from mlkiln.cli.command import NoOptions, command
from mlkiln.cli.output import Output
from mlkiln.options import option
from mlkiln.paths import DATA


@dataclass(frozen=True, kw_only=True)
class TestOptions:
    only: Sequence[str] = option((), "Run only this test file or folder.")
    quick: bool = option(False, "Leave out the tests that install and run real compilers.")
    slow: bool = option(False, "Also run the tests that are too long for CI.")


def _run_module(*argv: str) -> int:
    return process.stream([sys.executable, "-m", *argv], env=os.environ, cwd=DATA, output=sys.stderr.buffer)


@command
def test(options: TestOptions) -> Output:
    """Run the tests."""
    markers = "not toolchain and not slow" if options.quick else "" if options.slow else "not slow"
    # The slow tests are too large to run side by side.
    workers = () if options.slow else ("--numprocesses=2", "--dist=loadfile")
    status = _run_module("pytest", "-m", markers, *workers, *options.only)
    return Output({"passed": status == 0}, "", min(abs(status), 1))


@command
def lint(options: NoOptions) -> Output:
    """Run ruff on all code, and strict mypy on the source."""
    passed = not any([_run_module("ruff", "check"), _run_module("ruff", "format", "--check"), _run_module("mypy")])
    return Output({"passed": passed}, "", int(not passed))
