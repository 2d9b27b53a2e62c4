"""The `mlkiln` program: click's parser, made from the commands' options."""

import atexit
import gc
import os
import sys
from collections.abc import Mapping, Sequence
from dataclasses import Field, fields
from functools import partial
from typing import Any

import click
from click.shell_completion import CompletionItem, get_completion_class, shell_complete

from mlkiln import __version__
from mlkiln.base.errors import BadInput, did_you_mean
from mlkiln.base.invocation import set_invocation
from mlkiln.cli import building, diagnosing, living, using
from mlkiln.cli.command import Command, split_at_dashes
from mlkiln.cli.output import Output, present
from mlkiln.options import CompletionOptions, flag_of

Commands = Mapping[str, Sequence[Command]]  # by heading

JSON_HELP = "Print one JSON object on standard output, and all else on standard error."
_COMPLETE = "_MLKILN_COMPLETE"
_HELP_FLAGS = ("--help", "-h")
_HELP_COMMANDS = (*_HELP_FLAGS, "help", "--list", "-l")


def completion(options: CompletionOptions) -> Output:
    """Print the script that completes mlkiln's commands and flags in a shell.

    eval "$(mlkiln completion bash)"
    """
    shell = get_completion_class(options.shell)
    if shell is None:
        raise BadInput(f"There is no completion for {options.shell!r}.", "The shells are: bash, zsh, fish.")
    script = shell(click.Group(), {}, "mlkiln", _COMPLETE).source()
    return Output({"script": script}, script)


COMMANDS: Commands = {
    "Building": building.COMMANDS,
    "Using a build": using.COMMANDS,
    "Living in an environment": living.COMMANDS,
    "Finding out why something fails": diagnosing.COMMANDS,
    "Setting up": [*using.HOUSEKEEPING, Command(completion, positional="shell")],
}


def main(commands: Commands = COMMANDS, program: str = "mlkiln") -> None:
    """Run the command line and exit. `program` is what the user types to start it."""
    # Nearly all objects of a run are classes and schemas that live to its end. Searching them for cycles, above all
    # at exit, takes a quarter of a short command's time.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    set_invocation(f"{program} ")
    instruction = os.environ.get(_COMPLETE)
    if instruction:
        group = click.Group(commands=dict(_parsers(commands)))
        sys.exit(shell_complete(group, {}, "mlkiln", _COMPLETE, instruction))
    words, after_dashes = split_at_dashes(sys.argv[1:])
    as_json = "--json" in words
    words = [word for word in words if word != "--json"]
    run = partial(_run, commands, program, words, after_dashes, as_json=as_json)
    sys.exit(present(run, as_json=as_json))


def _parsers(commands: Commands) -> dict[str, "_Parser"]:
    parsers = {}
    for group in commands.values():
        for command in group:
            parsers[command.name] = _Parser(command)
    return parsers


def _run(commands: Commands, program: str, words: list[str], after_dashes: list[str], *, as_json: bool) -> Output:
    if not words:
        return _help(_overview(commands, program))
    name, *arguments = words
    if name == "--version":
        return Output({"version": __version__}, f"mlkiln {__version__}")
    if name in _HELP_COMMANDS:
        if not arguments:
            return _help(_overview(commands, program))
        name = arguments[0]  # `help build` means `build --help`
        arguments = ["--help"]
    parsers = _parsers(commands)
    if name not in parsers:
        problem = "the command comes first" if name.startswith("-") else "there is no such command"
        raise BadInput(f"{name}: {problem}.", did_you_mean(name, parsers), f"`{program} --help` lists them.")
    if as_json and not parsers[name].command.has_json:
        raise BadInput(
            f"{name} has no --json: its output is that of the command that it runs.", "Drop it, or put it after `--`."
        )
    return parsers[name].run(arguments, after_dashes, program)


class _Parser(click.Command):
    def __init__(self, command: Command) -> None:
        self.command = command
        flags = [_click_option(flag) for flag in fields(command.options)]
        bare = click.Argument(["bare"], nargs=-1, type=click.Path(readable=False))  # the words that follow no flag
        super().__init__(command.name, params=[*flags, bare], help=command.summary, add_help_option=False)

    def run(self, words: list[str], after_dashes: list[str], program: str) -> Output:
        if not self.command.has_json and not after_dashes:  # as in `run pip install -v .`
            start = self._first_bare_word(words)
            after_dashes = words[start:]
            words = words[:start]
        if any(word in _HELP_FLAGS for word in words):
            return _help(self._help_text(program))
        self.command.refuse_missing_values(words)
        return self.command.run(self._parse([*words, "--", *after_dashes], program))

    def _first_bare_word(self, words: list[str]) -> int:
        """Return the index of the first word that is neither a flag nor a flag's value, or else the end."""
        flags_with_values = self.command.flags_with_values
        previous = ""
        for index, word in enumerate(words):
            if not word.startswith("-") and previous not in flags_with_values:
                return index
            previous = word
        return len(words)

    def _parse(self, words: list[str], program: str) -> dict[str, Any]:
        see_help = f"`{program} {self.name} --help` lists the flags."
        try:
            given = self.make_context(self.name, words).params
        except click.NoSuchOption as error:
            known_flags = [flag_of(flag.name) for flag in fields(self.command.options)]
            nearest = did_you_mean(error.option_name, known_flags)
            raise BadInput(f"{self.name} has no flag {error.option_name}.", nearest, see_help) from None
        except click.UsageError as error:
            raise BadInput(error.format_message(), see_help) from None
        bare = given.pop("bare")
        if self.command.positional:
            given[self.command.positional] += bare
        elif bare:
            lacks_a_recipe = given.get("recipe") == ()
            hint = f"Did you mean --recipe {bare[0]}?" if lacks_a_recipe else ""
            raise BadInput(f"{bare[0]!r} belongs to no flag.", hint, "Put quotes around a value with spaces.", see_help)
        return given

    def _help_text(self, program: str) -> click.HelpFormatter:
        command = self.command
        usage = "[FLAG]..."
        if command.positional:
            usage += f" [{command.positional.upper()}]"
        page = click.HelpFormatter(max_width=110)
        page.write_usage(f"{program} {self.name}", usage)
        page.write_paragraph()
        page.write_text(command.summary)
        sections = {}
        for heading, flags in command.flags.items():
            sections[heading] = [flag_row(flag) for flag in flags]
        if command.has_json:
            sections["Output"] = [("--json", JSON_HELP)]
        for heading, rows in sections.items():
            with page.section(heading):
                page.write_dl(rows)
        with page.section("Examples"):
            for example in command.examples:
                page.write(f"  {example.replace('mlkiln', program, 1)}\n")
        return page


def flag_row(flag: Field[Any]) -> tuple[str, str]:
    """Return a flag as the help shows it, such as `--out DIR`, and its meaning."""
    usage = f"{flag_of(flag.name)} {flag.metadata['value']}"
    return usage.strip(), flag.metadata["help"]


def _click_option(flag: Field[Any]) -> click.Option:
    """Return an option that collects every repeat as text: `parse_options` judges the values for all ways in."""
    names = [flag_of(flag.name), flag.name]
    if flag.type is bool:
        return click.Option(names, is_flag=True, help=flag.metadata["help"])

    def complete(context: click.Context, parameter: click.Parameter, start: str) -> list[CompletionItem]:
        return _completions(flag.metadata["value"], start)

    return click.Option(names, multiple=True, help=flag.metadata["help"], shell_complete=complete)


def _completions(placeholder: str, start: str) -> list[CompletionItem]:
    """List the values that begin with `start`, for a flag whose help shows a placeholder such as FILE or `a|b`."""
    if placeholder.startswith("DIR"):
        return [CompletionItem(start, type="dir")]
    if placeholder in ("FILE", "PATH"):
        return [CompletionItem(start, type="file")]
    if placeholder == "RECIPE":
        from mlkiln.recipe.library import recipe_files

        words = list(recipe_files())
    elif "|" in placeholder:
        words = placeholder.split("|")
    else:
        return []
    return [CompletionItem(word) for word in words if word.startswith(start)]


def _overview(commands: Commands, program: str) -> click.HelpFormatter:
    page = click.HelpFormatter(max_width=110)
    page.write_usage(program, "COMMAND [FLAG]...")
    page.write_paragraph()
    page.write_text("Builds ML frameworks from source for the GPUs, drivers and glibc that official wheels forgot.")
    for heading, group in commands.items():
        with page.section(heading):
            page.write_dl([(command.name, command.summary) for command in group])
    page.write_paragraph()
    page.write_text(f"`{program} COMMAND --help` shows a command's flags and examples; --version the release.")
    return page


def _help(page: click.HelpFormatter) -> Output:
    return Output({"help": page.getvalue()}, page.getvalue().rstrip())
