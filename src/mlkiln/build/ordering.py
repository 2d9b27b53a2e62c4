"""Has ninja start the slowest files first, so that a large machine does not end up waiting for one of them.

From 1.12, ninja starts first the step that has the longest chain of steps after it. So a manifest that wraps
build.ninja puts a long chain after these files. Its links are always up to date: none runs, and no log shows them.
"""

import re
import statistics
from collections.abc import Mapping
from pathlib import Path

from mlkiln import process
from mlkiln.build.history import History, expected_seconds
from mlkiln.build.workspace import Workspace
from mlkiln.files import write_text

_LINKS = 32  # more than any chain of libraries in a framework
_JOBS_FOR_EACH = 4  # slow files are large too, and the job count leaves room for typical ones


def ordering_args(workspace: Workspace, build: Path, history: History, jobs: int) -> list[str]:
    """To add to ninja's command."""
    if jobs < _JOBS_FOR_EACH:
        return []
    query = ["ninja", "-t", "inputs", *workspace.plan.settings.ninja_targets]
    inputs = process.capture(query, env=workspace.env, cwd=build).stdout  # nothing, from ninja 1.10 and older
    objects = re.findall(r"^[\w./+@-]+\.o$", inputs, re.MULTILINE)
    seconds = expected_seconds(objects, history, workspace.plan.estimate)
    waiting = {output: each for output, each in seconds.items() if not (build / output).exists()}
    return start_first(slowest(waiting, jobs), workspace.tree / "tmp/order")


def slowest(seconds: Mapping[str, float], jobs: int) -> list[str]:
    typical = statistics.median(seconds.values() or [0])
    slow = (output for output in seconds if seconds[output] > typical)
    return sorted(slow, key=lambda output: (-seconds[output], output))[: jobs // _JOBS_FOR_EACH]


def start_first(outputs: list[str], folder: Path) -> list[str]:
    """Writes the manifest into `folder`, and returns the arguments that make ninja use it."""
    if not outputs:
        return []
    manifest, before = folder / "first.ninja", " ".join(outputs)
    lines = [
        "include build.ninja",
        f"build {manifest}: phony build.ninja",  # so that CMake still runs again when its files change
        "rule mlkiln_link\n  command = false\n  generator = 1",  # a generator's output needs no entry in ninja's log
    ]
    for number in range(_LINKS):
        link = folder / str(number)
        write_text(link, "")
        lines.append(f"build {link}: mlkiln_link || {before}")
        before = str(link)
    write_text(manifest, "\n".join(lines) + "\n")
    return ["-f", str(manifest), before]
