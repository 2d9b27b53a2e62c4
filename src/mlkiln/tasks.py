"""mlkiln's commands as an invoke collection, which another project's tasks.py can add to its own."""

import inspect
import sys
from collections.abc import Callable
from dataclasses import fields
from typing import Any

from invoke.collection import Collection
from invoke.context import Context
from invoke.exceptions import Exit
from invoke.tasks import Task

from mlkiln.base.errors import BadInput
from mlkiln.base.invocation import set_invocation
from mlkiln.cli.command import Command, split_at_dashes
from mlkiln.cli.output import Output, present
from mlkiln.cli.program import COMMANDS, JSON_HELP, Commands
from mlkiln.options import is_repeatable

# They steer invoke's own way of running programs, which mlkiln does not use. By the setting that each gives.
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
    return Collection(*(_task(each) for group in commands.values() for each in group))


def _task(command: Command) -> Task[Callable[..., None]]:
    flags = fields(command.options)

    def body(context: Context, json: bool = False, **given: Any) -> None:
        def run() -> Output:
            _refuse_core_flags(context)
            own, theirs = split_at_dashes(sys.argv[1:])
            set_invocation(f"invoke {_namespace(command.name, own)}")
            command.refuse_missing_values(own)
            return command.run(given if command.has_json else given | {"command": [*given["command"], *theirs]})

        if status := present(run, as_json=json):
            raise Exit(code=status)

    # invoke reads the flags from the signature. It gets text only, so that bad values are ours to report.
    defaults = {each.name: False if each.type is bool else None for each in flags} | {"json": False}
    kind = inspect.Parameter.POSITIONAL_OR_KEYWORD
    parameters = [inspect.Parameter(name, kind, default=default) for name, default in defaults.items()]
    body.__signature__ = inspect.Signature([inspect.Parameter("context", kind), *parameters])  # type: ignore[attr-defined]
    body.__name__, body.__doc__ = command.function.__name__, command.summary
    return Task(
        body,
        auto_shortflags=False,
        iterable=[each.name for each in flags if is_repeatable(each)],
        help={each.name: each.metadata["help"] for each in flags} | {"json": JSON_HELP},
    )


def _namespace(task: str, words: list[str]) -> str:
    """Return what stands before the task's name on the command line, such as `kiln.`."""
    for word in words:
        namespace, dot, name = word.rpartition(".")
        if name == task:
            return namespace + dot
    return ""


def _refuse_core_flags(context: Context) -> None:
    """A project's invoke.yaml is for its own tasks, so only flags count. A dry run counts however it was asked for."""
    from_flags = context.config._overrides
    given = [flag for (group, key), flag in _NOT_HONOURED.items() if key in from_flags.get(group, ())]
    if given := ["--dry"] if context.config.run.dry else given:
        raise BadInput(
            f"mlkiln's tasks cannot honour invoke's {', '.join(given)}, so nothing was done.",
            "Drop it. `plan` shows what a build would do, and `clean` with no flag what it could free.",
        )
