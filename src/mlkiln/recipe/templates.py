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
_CONSTANTS = {"": True, "true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


@cache
def _compiled(template: str) -> Template:
    return _JINJA.from_string(template)


class Renderer:
    def __init__(self, loaded: LoadedRecipe, values: dict[str, Any]) -> None:
        self._loaded = loaded
        self._values = values

    def holds(self, condition: str) -> bool:
        """Tell whether a `when` is true. Braces around it are not needed, but are forgiven."""
        expression = re.sub(r"^\{\{(.*)\}\}$", r"\1", condition.strip(), flags=re.DOTALL)
        if expression.lower() in _CONSTANTS:
            return _CONSTANTS[expression.lower()]
        return self._render("{{ 1 if (" + expression + ") else 0 }}", condition) == "1"

    def render(self, value: Any) -> Any:
        """Render every text in `value`. Keys stay as they are."""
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
        """Turn Jinja's error into one that points at the recipe's line."""
        quoted = re.findall(r"'([^']*)'", str(error))
        word = quoted[-1] if quoted else ""  # Jinja quotes the name or sign at fault last
        if isinstance(error, UndefinedError):
            explained = self._missing_attribute(word, as_written)
            if explained:
                return explained

        names = list(self._values)
        if isinstance(error, TemplateAssertionError):  # an unknown filter or test
            names = [*_JINJA.filters, *_JINJA.tests]
        suggestions = [did_you_mean(word, names)]
        if word in ("&", "|", "!"):
            suggestions.append("Write `and`, `or` and `not`.")
        suggestions.append(f"A template can use: {', '.join(self._values)}.")
        problem = str(error) or type(error).__name__
        return self._loaded.error(as_written, f"cannot evaluate this: {problem}", *suggestions, word=word)

    def _missing_attribute(self, word: str, as_written: str) -> BadInput | None:
        """Explain an undefined `word` that is written as `owner.word` or `owner['word']`, if it is."""
        match = re.search(rf"(\w+)(?:\.|\[.){re.escape(word)}", as_written)
        if not match:
            return None
        owner = match[1]
        attributes = self._values.get(owner, {})
        if attributes is None:
            advice = f"Add `when: {owner}` or `if {owner}`."
            return self._loaded.error(as_written, f"this build has no {owner}", advice, word=word)
        if attributes and isinstance(attributes, dict):
            suggestions = [did_you_mean(word, attributes), f"It has: {', '.join(attributes)}."]
            return self._loaded.error(as_written, f"{owner} has no {word!r}", *suggestions, word=word)
        return None
