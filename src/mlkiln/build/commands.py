"""The compile commands of a configured tree, made ready to run without ninja."""

import json
from dataclasses import replace
from pathlib import Path

from mlkiln import process
from mlkiln.build.workspace import Workspace
from mlkiln.machine.system import usable_cores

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
