"""Runs uv, which is mlkiln's one resolver and one installer of wheels."""

import os
from collections.abc import Mapping
from pathlib import Path

from mlkiln.base import process
from mlkiln.base.errors import StepFailed

# Variables that would steer uv, or the Python that it starts, away from what mlkiln asks.
_NOT_INHERITED = ("UV_", "PYTHON", "LD_", "VIRTUAL_ENV")
_SHOWN_LINES = 30


def run_uv(*args: str | Path, cache: Path, env: Mapping[str, str], cwd: Path | None = None) -> process.Finished:
    from uv import find_uv_bin

    variables = {name: value for name, value in os.environ.items() if not name.startswith(_NOT_INHERITED)}
    variables.update(UV_CACHE_DIR=str(cache), UV_PYTHON_DOWNLOADS="never", UV_NO_WRAP="1", NO_COLOR="1")
    variables.update(env)
    return process.capture([find_uv_bin(), *args], env=variables, cwd=cwd)


def run_uv_offline(purpose: str, *args: str | Path, cache: Path, env: Mapping[str, str]) -> None:
    """Run uv with no network and none of the user's settings. `purpose` completes the message "Cannot ..."."""
    answer = run_uv(*args, "--no-config", "--offline", cache=cache, env=env)
    if answer.status:
        raise StepFailed("\n  ".join([f"Cannot {purpose}:", *answer.output.splitlines()[-_SHOWN_LINES:]]))
