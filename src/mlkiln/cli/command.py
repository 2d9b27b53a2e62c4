"""A command: a function from one class of options to its output."""

import inspect
import typing
from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import Field, dataclass, fields
from itertools import zip_longest
from typing import Any

from mlkiln.base.errors import BadInput
from mlkiln.base.heartbeat import HEARTBEAT
from mlkiln.cli.output import Output
from mlkiln.options import Options, flag_of, parse_options

_MAY_HOLD_FLAGS = ("sbatch", "gpu_sbatch", "command")
_WITH_A_HEARTBEAT = ("plan", "lock", "install", "verify", "fetch", "export")  # the others have bars, or the terminal
_FIRST_HEADINGS = ("Options", "What to build")


def split_at_dashes(words: list[str]) -> tuple[list[str], list[str]]:
    """Return the words before `--` and those after it, which are never flags of mlkiln's."""
    end = words.index("--") if "--" in words else len(words)
    return words[:end], words[end + 1 :]


@dataclass(frozen=True)
class Command:
    """A command of the program. The function's docstring is its summary, and after a blank line its examples."""

    function: Callable[[Any], Output]
    positional: str = ""  # the option that may be given without its flag

    @property
    def name(self) -> str:
        return self.function.__name__.replace("_", "-")

    @property
    def has_json(self) -> bool:
        return self.positional != "command"

    @property
    def summary(self) -> str:
        summary, _, _ = self._docstring.partition("\n\n")
        return " ".join(summary.split())

    @property
    def examples(self) -> list[str]:
        _, _, examples = self._docstring.partition("\n\n")
        return examples.splitlines()

    @property
    def _docstring(self) -> str:
        return inspect.getdoc(self.function) or ""

    @property
    def options(self) -> type[Options]:
        return typing.cast(type[Options], typing.get_type_hints(self.function)["options"])

    @property
    def flags(self) -> dict[str, list[Field[Any]]]:
        """Return the flags, grouped under their headings in the order of the help."""
        groups: dict[str, list[Field[Any]]] = {}
        for flag in fields(self.options):
            groups.setdefault(self._heading_of(flag), []).append(flag)
        first_groups = {heading: groups[heading] for heading in _FIRST_HEADINGS if heading in groups}
        return first_groups | groups

    def _heading_of(self, flag: Field[Any]) -> str:
        """Return the docstring of the class that first has the flag."""
        for owner in reversed(self.options.__mro__):
            if flag.name in inspect.get_annotations(owner):
                break
        heading = owner.__doc__ or ""
        if heading.startswith(owner.__name__):  # a dataclass without a docstring gets its signature as one
            return "Options"
        return heading

    @property
    def flags_with_values(self) -> dict[str, str]:
        """Return the flags that take a value, each with the name of its option."""
        return {flag_of(flag.name): flag.name for flag in fields(self.options) if flag.type is not bool}

    def refuse_missing_values(self, words: Sequence[str]) -> None:
        """Raise BadInput if a flag lacks its value, as after an unset shell variable.

        A parser would take the next flag for the value, or drop the last flag.
        """
        option_names = self.flags_with_values
        for word, value in zip_longest(words, words[1:]):
            if word not in option_names:
                continue
            if value is None or (value.startswith("--") and option_names[word] not in _MAY_HOLD_FLAGS):
                raise BadInput(
                    f"{word} needs a value.",
                    "If the value comes from a shell variable, check that the variable is set.",
                )

    def run(self, given: Mapping[str, Any]) -> Output:
        with HEARTBEAT.running() if self.name in _WITH_A_HEARTBEAT else nullcontext():
            return self.function(parse_options(self.options, given))
