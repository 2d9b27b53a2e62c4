"""Makes the compile commands of a configured tree ready to run without ninja, and divides them into shares."""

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
    """Generate and precompile every header, and return the shell commands by output. They can then run in any order."""
    commands = _launched_commands(workspace, build)
    precompiled_headers = [output for output in commands if output.endswith(".gch")]
    prerequisites = []
    for line in _ninja_tool(workspace, build, "targets", "all").splitlines():
        target = line.partition(": ")[0]
        if target.startswith(_ORDER_TARGET):
            prerequisites.append(target)
    prerequisites += precompiled_headers
    if prerequisites and not workspace.journal.is_done("compile"):
        step = workspace.step("ninja", "ninja", cwd=build)
        step = replace(step, tuning_args=[f"-j{usable_cores()}", *prerequisites])
        with workspace.journal.stage("compile", "only the headers", resume=True):
            workspace.journal.run(step)
    for header in precompiled_headers:
        del commands[header]
    return commands


def _launched_commands(workspace: Workspace, build: Path) -> dict[str, str]:
    """Return by output the commands that go through the launcher, and that the recipe's targets need."""
    launch = f"{workspace.tree / 'bin/launch'} "
    edges = json.loads(_ninja_tool(workspace, build, "compdb"))
    needed = set(_ninja_tool(workspace, build, "commands", *workspace.plan.settings.ninja_targets).splitlines())
    commands = {}
    for edge in edges:
        if edge["command"].startswith(launch) and edge["command"] in needed:
            commands[edge["output"]] = edge["command"]
    return commands


def _ninja_tool(workspace: Workspace, build: Path, *args: str) -> str:
    return process.capture(["ninja", "-t", *args], env=workspace.env, cwd=build).stdout


def balance(costs: Mapping[str, float], count: int) -> list[list[str]]:
    """Divide jobs into shares of about equal cost: the longest first, each to the lightest share so far."""
    shares: list[list[str]] = [[] for _ in range(count)]
    loads = [(0.0, index) for index in range(count)]
    for name in sorted(costs, key=lambda name: (-costs[name], name)):
        load, index = loads[0]
        shares[index].append(name)
        heapq.heapreplace(loads, (load + costs[name], index))
    return shares


def write_shares(workspace: Workspace, build: Path, count: int) -> None:
    """Generate the headers, and write shares/N.sh, which takes the number of compilers to run at once."""
    tree = workspace.tree
    commands = ready_commands(workspace, build)
    history = load_history(tree.home, workspace.plan)
    expected = expected_seconds(build, list(commands), history, workspace.plan.estimate)
    costs = {output: seconds for output, seconds in expected.items() if not (build / output).exists()}
    remove(tree / "shares")
    for index, outputs in enumerate(balance(costs, count)):
        commands_file = tree / "shares" / str(index)
        for output in outputs:
            (build / output).parent.mkdir(parents=True, exist_ok=True)
        write_text(commands_file, "".join(f"{commands[output]}\0" for output in outputs))
        write_text(commands_file.with_suffix(".sh"), _share_script(workspace, build, commands_file))


def _share_script(workspace: Workspace, build: Path, commands_file: Path) -> str:
    """Return a shell script that runs a file's NUL-separated commands in the build's environment."""
    env = workspace.env | workspace.launcher_env | {"MLKILN_LAUNCH_RECORDS": f"{commands_file}.tsv"}
    lines = [f"cd {build} && exec env -i"]
    for name, value in env.items():
        lines.append(shlex.quote(f"{name}={value}"))
    lines.append(f'xargs --null --no-run-if-empty --max-args=1 --max-procs="$1" --arg-file={commands_file} sh -c')
    return " \\\n  ".join(lines) + "\n"
