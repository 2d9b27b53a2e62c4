"""The `mlkiln` program: click's parser, made from the commands' options."""

import os
import sys
from collections.abc import Mapping, Sequence
from dataclasses import Field, fields
from typing import Any

import click
from click.shell_completion import CompletionItem, get_completion_class, shell_complete

from mlkiln import __version__
from mlkiln.base.errors import BadInput, did_you_mean
from mlkiln.base.invocation import set_invocation
from mlkiln.cli import building, diagnosing, using
from mlkiln.cli.command import Command, split_at_dashes
from mlkiln.cli.output import Output, present
from mlkiln.options import CompletionOptions, flag_of

Commands = Mapping[str, Sequence[Command]]  # by heading

JSON_HELP = "Print one JSON object on standard output, and all else on standard error."
_COMPLETE = "_MLKILN_COMPLETE"
_HELP = ("--help", "-h")


def completion(options: CompletionOptions) -> Output:
    """Print the script that completes mlkiln's commands and flags in a shell.

    eval "$(mlkiln completion bash)"
    """
    if not (shell := get_completion_class(options.shell)):
        raise BadInput(f"There is no completion for {options.shell!r}.", "The shells are: bash, zsh, fish.")
    script = shell(click.Group(), {}, "mlkiln", _COMPLETE).source()
    return Output({"script": script}, script)


COMMANDS: Commands = {
    "Building": building.COMMANDS,
    "Using a build": using.COMMANDS,
    "Finding out why something fails": diagnosing.COMMANDS,
    "Setting up": [*using.HOUSEKEEPING, Command(completion, positional="shell")],
}


def main(commands: Commands = COMMANDS, program: str = "mlkiln") -> None:
    set_invocation(f"{program} ")
    parsers = {each.name: _Parser(each) for group in commands.values() for each in group}
    if instruction := os.environ.get(_COMPLETE):
        sys.exit(shell_complete(click.Group(commands=dict(parsers)), {}, "mlkiln", _COMPLETE, instruction))
    own, theirs = split_at_dashes(sys.argv[1:])
    as_json, words = "--json" in own, [word for word in own if word != "--json"]

    def run() -> Output:
        if words[:1] == ["--version"]:
            return Output({"version": __version__}, f"mlkiln {__version__}")
        wants_help = not words or words[0] in (*_HELP, "help", "--list", "-l")
        if wants_help and not words[1:]:
            return _help(_overview(commands, program))
        name, *rest = [words[1], _HELP[0]] if wants_help else words
        if name not in parsers:
            what = "The command comes first" if name.startswith("-") else "There is no such command"
            raise BadInput(f"{name}: {what.lower()}.", did_you_mean(name, parsers), f"`{program} --help` lists them.")
        if as_json and not parsers[name].command.has_json:
            raise BadInput(f"{name} has no --json: its output is its command's.", "Drop it, or put it after `--`.")
        return parsers[name].run(rest, theirs, program)

    sys.exit(present(run, as_json=as_json))


class _Parser(click.Command):
    def __init__(self, command: Command) -> None:
        self.command = command
        flags = [_flag(each) for each in fields(command.options)]
        bare = [click.Argument(["bare"], nargs=-1, type=click.Path(readable=False))]
        super().__init__(command.name, params=[*flags, *bare], help=command.summary, add_help_option=False)

    def run(self, words: list[str], after_dashes: list[str], program: str) -> Output:
        command, see_help = self.command, f"`{program} {self.name} --help` lists the flags."
        if not command.has_json and not after_dashes:  # as in `run pip install -v .`
            values = {flag_of(each.name) for each in fields(command.options) if each.type is not bool}
            starts = (
                at for at, word in enumerate(words) if word[:1] != "-" and (not at or words[at - 1] not in values)
            )
            start = next(starts, len(words))
            words, after_dashes = words[:start], words[start:]
        if set(_HELP) & set(words):
            return _help(self._help_text(program))
        command.refuse_missing_values(words)
        try:
            given = self.make_context(self.name, [*words, "--", *after_dashes]).params
        except click.NoSuchOption as error:
            nearest = did_you_mean(error.option_name, (flag_of(each.name) for each in fields(command.options)))
            raise BadInput(f"{self.name} has no flag {error.option_name}.", nearest, see_help) from None
        except click.UsageError as error:
            raise BadInput(error.format_message(), see_help) from None
        bare = given.pop("bare")
        if command.positional:
            given[command.positional] += bare
        elif bare:
            hint = f"Did you mean --recipe {bare[0]}?" if given.get("recipe") == () else ""
            raise BadInput(f"{bare[0]!r} belongs to no flag.", hint, "Put quotes around a value with spaces.", see_help)
        return command.run(given)

    def _help_text(self, program: str) -> click.HelpFormatter:
        command, page = self.command, click.HelpFormatter(max_width=110)
        page.write_usage(f"{program} {self.name}", f"[FLAG]... [{command.positional.upper()}]".removesuffix(" []"))
        page.write_paragraph()
        page.write_text(command.summary)
        rows = {heading: list(map(flag_row, group)) for heading, group in command.flags.items()}
        for heading, flags in (rows | ({"Output": [("--json", JSON_HELP)]} if command.has_json else {})).items():
            with page.section(heading):
                page.write_dl(flags)
        with page.section("Examples"):
            page.write("".join(f"  {line.replace('mlkiln', program, 1)}\n" for line in command.examples))
        return page


def flag_row(each: Field[Any]) -> tuple[str, str]:
    return f"{flag_of(each.name)} {each.metadata['value']}".strip(), each.metadata["help"]


def _flag(each: Field[Any]) -> click.Option:
    """Text only, and every repeat of it: `parse_options` judges the values for all ways in."""
    names, value = [flag_of(each.name), each.name], each.metadata["value"]
    if each.type is bool:
        return click.Option(names, is_flag=True, help=each.metadata["help"])

    def complete(context: click.Context, flag: click.Parameter, start: str) -> list[CompletionItem]:
        if value in ("FILE", "PATH", "DIR"):
            return [CompletionItem(start, type="dir" if value == "DIR" else "file")]
        from mlkiln.recipe.library import recipe_files

        words = recipe_files() if value == "RECIPE" else value.split("|") if "|" in value else ()
        return [CompletionItem(word) for word in words if word.startswith(start)]

    return click.Option(names, multiple=True, help=each.metadata["help"], shell_complete=complete)


def _overview(commands: Commands, program: str) -> click.HelpFormatter:
    page = click.HelpFormatter(max_width=110)
    page.write_usage(program, "COMMAND [FLAG]...")
    page.write_paragraph()
    page.write_text("Builds ML frameworks from source for the GPUs, drivers and glibc that official wheels forgot.")
    for heading, group in commands.items():
        with page.section(heading):
            page.write_dl([(each.name, each.summary) for each in group])
    page.write_paragraph()
    page.write_text(f"`{program} COMMAND --help` shows a command's flags and examples; --version the release.")
    return page


def _help(page: click.HelpFormatter) -> Output:
    return Output({"help": page.getvalue()}, page.getvalue().rstrip())
