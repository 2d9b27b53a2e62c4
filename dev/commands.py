"""The commands for contributors."""

import os
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from benchmarks.task import bench
from mlkiln.base import process
from mlkiln.base.paths import DATA
from mlkiln.cli import program
from mlkiln.cli.command import Command
from mlkiln.cli.output import Output
from mlkiln.options import Options, option


@dataclass(frozen=True, kw_only=True)
class TestOptions(Options):
    only: Sequence[str] = option((), "Run only this test file or folder.", "PATH")
    quick: bool = option(False, "Leave out the tests that install and run real compilers.")
    slow: bool = option(False, "Also run the tests that are too long for CI.")
    no_skips: bool = option(False, "Fail a test that would skip because this machine lacks something.")


def _passes(tool: str, *arguments: str) -> bool:
    argv = [str(Path(sys.executable).with_name(tool)), *arguments]
    return process.stream(argv, env=os.environ, cwd=DATA, output=sys.stderr.buffer) == 0


def test(options: TestOptions) -> Output:
    """Run the tests.

    mlkiln test --quick --only tests/plan
    """
    argv = ["python", "-m", "pytest", "--durations=25", "--junitxml=dist/tests.xml"]
    if options.slow:  # these are too large to run side by side
        argv += ["-m", ""]
    else:
        argv += ["-m", "not toolchain and not slow" if options.quick else "not slow"]
        argv += ["--numprocesses=2", "--dist=loadfile"]
    if options.no_skips:
        argv.append("--no-skips")
    passed = _passes(*argv, *options.only)
    return Output({"passed": passed}, "", int(not passed))


def lint(options: Options) -> Output:
    """Run ruff on all code, and strict mypy and the check of the layers on the source.

    mlkiln lint
    """
    tools = (["ruff", "check"], ["ruff", "format", "--check"], ["mypy"], ["lint-imports", "--no-cache", "--no-logo"])
    passed = all([_passes(*argv) for argv in tools])  # noqa: C419 - each runs, even after one fails
    return Output({"passed": passed}, "", int(not passed))


def docs(options: Options) -> Output:
    """Write the generated pages of docs/reference again.

    mlkiln docs
    """
    from dev.reference import write_pages

    pages = list(map(str, write_pages()))
    return Output({"pages": pages}, "\n".join(pages))


COMMANDS = {**program.COMMANDS, "Contributing": [Command(each) for each in (test, lint, docs, bench)]}


def main() -> None:
    program.main(COMMANDS, "./invoke")
