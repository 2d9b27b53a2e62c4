"""The compile commands of a configured tree, made ready to run without ninja."""

import heapq
import json
import shlex
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from mlkiln.base import process
from mlkiln.base.files import remove, write_text
from mlkiln.building.history import expected_seconds, load_history
from mlkiln.building.workspace import Workspace
from mlkiln.machine.limits import usable_cores

_ORDER_TARGET = "cmake_object_order_depends_target_"  # CMake's name for all that a target's files need first


def ready_commands(workspace: Workspace, build: Path) -> dict[str, str]:
    """Generates and precompiles every header. Returns the shell commands by output; they can then run in any order."""

    def ninja_tool(*args: str) -> str:
        return process.capture(["ninja", "-t", *args], env=workspace.env, cwd=build).stdout

    launch = f"{workspace.tree / 'bin/launch'} "
    edges = (edge for edge in json.loads(ninja_tool("compdb")) if edge["command"].startswith(launch))
    needed = set(ninja_tool("commands", *workspace.plan.settings.ninja_targets).splitlines())
    commands = {edge["output"]: edge["command"] for edge in edges if edge["command"] in needed}
    headers = [output for output in commands if output.endswith(".gch")]
    targets = (line.partition(": ")[0] for line in ninja_tool("targets", "all").splitlines())
    first = [*(name for name in targets if name.startswith(_ORDER_TARGET)), *headers]
    if first and not workspace.journal.is_done("compile"):
        step = replace(workspace.step("ninja", "ninja", cwd=build), tuning_args=[f"-j{usable_cores()}", *first])
        with workspace.journal.stage("compile", "only the headers", resume=True):
            workspace.journal.run(step)
    return {output: command for output, command in commands.items() if output not in headers}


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
    seconds = expected_seconds(build, list(commands), load_history(tree.home, workspace.plan), workspace.plan.estimate)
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
