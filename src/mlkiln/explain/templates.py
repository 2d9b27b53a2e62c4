"""Fills the summaries, fixes and commands of the signature files with what a log says."""

import shlex
from collections.abc import Mapping
from functools import cache
from inspect import getmembers, isfunction

import jinja2
from jinja2.sandbox import SandboxedEnvironment

from mlkiln.base.versions import major_minor, within
from mlkiln.explain import lookups
from mlkiln.explain.model import load_signatures


@cache
def environment() -> jinja2.Environment:
    """A fact that the log lacks is undefined, which is false: templates ask `{% if cuda %}`."""
    made = SandboxedEnvironment()
    made.globals |= {name: value for name, value in getmembers(lookups, isfunction) if not name.startswith("_")}
    made.filters |= {"major_minor": major_minor, "quote": shlex.quote}
    made.tests |= {"within": lambda version, versions: bool(version) and within(version, versions)}
    return made


@cache
def _template(text: str) -> jinja2.Template:
    return environment().from_string(text)


def render(text: str, values: Mapping[str, str]) -> str:
    return " ".join(_template(text).render(values).split())


def with_phrases(values: Mapping[str, str]) -> dict[str, str]:
    """Each phrase may use those before it."""
    known = dict(values)
    for name, text in load_signatures().phrases.items():
        known[name] = render(text, known)
    return known


def holds(condition: str, values: Mapping[str, str]) -> bool:
    return not condition or bool(render(f"{{% if {condition} %}}yes{{% endif %}}", values))
