"""Cuts a configured build into shares that separate nodes compile into the shared compiler cache.

A share is a list of compile commands, so no second ninja ever runs in the tree. The last job's ninja runs them all
again, and finds in the cache whichever succeeded.
"""

import heapq
import shlex
from collections.abc import Mapping
from pathlib import Path

from mlkiln.build.commands import ready_commands
from mlkiln.build.history import expected_seconds, load_history
from mlkiln.build.workspace import Workspace
from mlkiln.files import remove, write_text


def balance(costs: Mapping[str, float], count: int) -> list[list[str]]:
    """Longest first, each to the lightest share."""
    shares: list[list[str]] = [[] for _ in range(count)]
    loads = [(0.0, index) for index in range(count)]
    for name in sorted(costs, key=lambda name: (-costs[name], name)):
        load, index = loads[0]
        shares[index].append(name)
        heapq.heapreplace(loads, (load + costs[name], index))
    return shares


def write_shares(workspace: Workspace, build: Path, count: int) -> None:
    """Generates the headers, and writes shares/N.sh, which takes the number of compilers to run at once."""
    tree, commands = workspace.tree, ready_commands(workspace, build)
    seconds = expected_seconds(list(commands), load_history(tree.home, workspace.plan), workspace.plan.estimate)
    costs = {output: each for output, each in seconds.items() if not (build / output).exists()}
    remove(tree / "shares")
    for index, outputs in enumerate(balance(costs, count)):
        stem = tree / "shares" / str(index)
        for output in outputs:
            (build / output).parent.mkdir(parents=True, exist_ok=True)
        write_text(stem, "".join(f"{commands[output]}\0" for output in outputs))
        env = workspace.env | workspace.launcher_env | {"MLKILN_LAUNCH_RECORDS": f"{stem}.tsv"}
        variables = "".join(f"  {shlex.quote(f'{name}={value}')} \\\n" for name, value in env.items())
        xargs = f'xargs --null --no-run-if-empty --max-args=1 --max-procs="$1" --arg-file={stem} sh -c'
        write_text(stem.with_suffix(".sh"), f"cd {build} && exec env -i \\\n{variables}  {xargs}\n")
