"""Renders a recipe's Jinja values, sandboxed. An undefined name is an error."""

import re
from functools import cache
from typing import Any

from jinja2 import StrictUndefined, Template, TemplateAssertionError, UndefinedError
from jinja2.sandbox import ImmutableSandboxedEnvironment

from mlkiln.base.errors import BadInput, did_you_mean
from mlkiln.base.versions import within
from mlkiln.recipe.library import LoadedRecipe

_JINJA = ImmutableSandboxedEnvironment(undefined=StrictUndefined, keep_trailing_newline=True)
_JINJA.tests["within"] = within
_JINJA.filters["on_off"] = lambda value: "ON" if value else "OFF"
_JINJA.filters["one_zero"] = lambda value: "1" if value else "0"
_CONSTANTS = dict.fromkeys(("", "true", "yes", "on"), True) | dict.fromkeys(("false", "no", "off"), False)


@cache
def _compiled(template: str) -> Template:
    return _JINJA.from_string(template)


class Renderer:
    def __init__(self, loaded: LoadedRecipe, values: dict[str, Any]) -> None:
        self._loaded = loaded
        self._values = values

    def holds(self, condition: str) -> bool:
        expression = re.sub(r"^\{\{(.*)\}\}$", r"\1", condition.strip(), flags=re.DOTALL)
        if expression.lower() in _CONSTANTS:
            return _CONSTANTS[expression.lower()]
        return self._render("{{ 1 if (" + expression + ") else 0 }}", condition) == "1"

    def render(self, value: Any) -> Any:
        """Renders every text in `value`; keys stay as they are."""
        if isinstance(value, dict):
            return {key: self.render(inner) for key, inner in value.items()}
        if isinstance(value, list | tuple):
            return [self.render(inner) for inner in value]
        if isinstance(value, str) and ("{{" in value or "{%" in value):
            return self._render(value, value)
        return value

    def _render(self, template: str, as_written: str) -> str:
        try:
            return _compiled(template).render(self._values)
        except Exception as error:  # a template is a small program, and can fail in any of Python's ways
            raise self._explained(error, as_written) from None

    def _explained(self, error: Exception, as_written: str) -> BadInput:
        quoted = re.findall(r"'([^']*)'", str(error))
        word = quoted[-1] if quoted else ""
        problem, names = str(error) or type(error).__name__, list(self._values)
        if isinstance(error, TemplateAssertionError):
            names = [*_JINJA.filters, *_JINJA.tests]
        elif isinstance(error, UndefinedError) and (
            owner := re.search(rf"(\w+)(?:\.|\[.){re.escape(word)}", as_written)
        ):
            inner = self._values.get(owner[1], {})
            if inner is None:
                return self._loaded.error(
                    as_written,
                    f"this build has no {owner[1]}",
                    f"Add `when: {owner[1]}` or `if {owner[1]}`.",
                    word=word,
                )
            if inner and isinstance(inner, dict):
                hints = did_you_mean(word, inner), f"It has: {', '.join(inner)}."
                return self._loaded.error(as_written, f"{owner[1]} has no {word!r}", *hints, word=word)
        return self._loaded.error(
            as_written,
            f"cannot evaluate this: {problem}",
            did_you_mean(word, names),
            "Write `and`, `or` and `not`." if word in ("&", "|", "!") else "",
            f"A template can use: {', '.join(self._values)}.",
            word=word,
        )
