"""A command: a function from one class of options to its output."""

import inspect
import typing
from collections.abc import Callable, Mapping, Sequence
from dataclasses import Field, dataclass, fields
from typing import Any

from mlkiln.base.errors import BadInput
from mlkiln.cli.output import Output
from mlkiln.options import Options, flag_of, parse_options

_MAY_HOLD_FLAGS = ("sbatch", "gpu_sbatch", "command")


def split_at_dashes(words: list[str]) -> tuple[list[str], list[str]]:
    """What follows `--` is never a flag of mlkiln's."""
    end = words.index("--") if "--" in words else len(words)
    return words[:end], words[end + 1 :]


@dataclass(frozen=True)
class Command:
    """The function's docstring is its summary, and after a blank line its examples."""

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
        return " ".join((inspect.getdoc(self.function) or "").partition("\n\n")[0].split())

    @property
    def examples(self) -> list[str]:
        return (inspect.getdoc(self.function) or "").partition("\n\n")[2].splitlines()

    @property
    def options(self) -> type[Options]:
        return typing.cast(type[Options], typing.get_type_hints(self.function)["options"])

    @property
    def flags(self) -> dict[str, list[Field[Any]]]:
        """By the heading of the class that first has each."""
        groups: dict[str, list[Field[Any]]] = {}
        for each in fields(self.options):
            owner = next(kind for kind in reversed(self.options.__mro__) if each.name in inspect.get_annotations(kind))
            heading = owner.__doc__ or ""
            groups.setdefault("Options" if heading.startswith(owner.__name__) else heading, []).append(each)
        return dict(sorted(groups.items(), key=lambda group: (group[0] != "Options", group[0] != "What to build")))

    def refuse_missing_values(self, words: Sequence[str]) -> None:
        """As after an unset shell variable. A parser would take the next flag for the value, or drop the last flag."""
        takes_value = {flag_of(each.name): each.name for each in fields(self.options) if each.type is not bool}
        for word, value in zip(words, [*words[1:], None], strict=False):
            is_flag = value and value.startswith("--") and takes_value.get(word) not in _MAY_HOLD_FLAGS
            if word in takes_value and (value is None or is_flag):
                raise BadInput(f"{word} needs a value.", "If it comes from a variable, check that this is set.")

    def run(self, given: Mapping[str, Any]) -> Output:
        return self.function(parse_options(self.options, given))
