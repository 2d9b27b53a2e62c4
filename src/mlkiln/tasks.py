"""mlkiln's commands as an invoke collection, which another project's tasks.py can add to its own."""

import inspect
import sys
from collections.abc import Callable
from dataclasses import fields
from functools import partial
from typing import Any

from invoke.collection import Collection
from invoke.context import Context
from invoke.exceptions import Exit
from invoke.tasks import Task

from mlkiln.base.errors import BadInput
from mlkiln.base.invocation import invocation, set_invocation
from mlkiln.cli.command import Command, split_at_dashes
from mlkiln.cli.output import Output, present
from mlkiln.cli.program import COMMANDS, JSON_HELP, Commands
from mlkiln.options import is_repeatable

# These flags steer invoke's own way of running programs, which mlkiln does not use. The key is the flag's setting.
_NOT_HONOURED = {
    ("run", "dry"): "--dry",
    ("run", "echo"): "--echo",
    ("run", "hide"): "--hide",
    ("run", "pty"): "--pty",
    ("run", "warn"): "--warn-only",
    ("sudo", "password"): "--prompt-for-sudo-password",
    ("timeouts", "command"): "--command-timeout",
}


def collection(commands: Commands = COMMANDS) -> Collection:
    tasks = []
    for group in commands.values():
        for command in group:
            tasks.append(_task(command))
    return Collection(*tasks)


def _task(command: Command) -> Task[Callable[..., None]]:
    def body(context: Context, json: bool = False, **given: Any) -> None:
        status = present(partial(_run, command, context, given), as_json=json)
        if status:
            raise Exit(code=status)

    body.__signature__ = _signature(command)  # type: ignore[attr-defined]
    body.__name__ = command.function.__name__
    body.__doc__ = command.summary
    flags = fields(command.options)
    meanings = {flag.name: flag.metadata["help"] for flag in flags}
    meanings["json"] = JSON_HELP
    repeatable = [flag.name for flag in flags if is_repeatable(flag)]
    return Task(body, auto_shortflags=False, iterable=repeatable, help=meanings)


def _signature(command: Command) -> inspect.Signature:
    """Return the signature from which invoke reads the flags. It gets text only, so bad values are ours to report."""
    kind = inspect.Parameter.POSITIONAL_OR_KEYWORD
    parameters = [inspect.Parameter("context", kind)]
    for flag in fields(command.options):
        default = False if flag.type is bool else None
        parameters.append(inspect.Parameter(flag.name, kind, default=default))
    parameters.append(inspect.Parameter("json", kind, default=False))
    return inspect.Signature(parameters)


def _run(command: Command, context: Context, given: dict[str, Any]) -> Output:
    words, after_dashes = split_at_dashes(sys.argv[1:])
    set_invocation(f"invoke {_namespace(command.name, words)}")
    _refuse_core_flags(context)
    command.refuse_missing_values(words)
    if not command.has_json:  # it runs the user's own command, which invoke does not pass on
        given = given | {"command": [*given["command"], *after_dashes]}
    return command.run(given)


def _namespace(task: str, words: list[str]) -> str:
    """Return what stands before the task's name on the command line, such as `kiln.`."""
    for word in words:
        namespace, dot, name = word.rpartition(".")
        if name == task:
            return namespace + dot
    return ""


def _refuse_core_flags(context: Context) -> None:
    """Raise BadInput if invoke was given a flag of its own that mlkiln would ignore.

    A project's invoke.yaml is for its own tasks, so only flags count. A dry run counts however it was asked for.
    """
    if context.config.run.dry:
        refused = ["--dry"]
    else:
        from_flags = context.config._overrides
        refused = [flag for (group, key), flag in _NOT_HONOURED.items() if key in from_flags.get(group, ())]
    if refused:
        raise BadInput(
            f"mlkiln's tasks cannot honour invoke's {', '.join(refused)}, so nothing was done.",
            f"Drop it. `{invocation('plan')}` shows what a build would do, "
            f"and `{invocation('clean')}` with no flag what it could free.",
        )
