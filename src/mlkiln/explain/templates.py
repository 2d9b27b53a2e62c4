"""Fills the summaries, fixes and commands of the signature files with what a log says."""

import shlex
from collections.abc import Mapping
from functools import cache
from inspect import getmembers, isfunction

import jinja2
from jinja2.sandbox import SandboxedEnvironment

from mlkiln.base.invocation import invocation
from mlkiln.base.versions import major_minor, within
from mlkiln.explain import changes, lookups, packages
from mlkiln.explain.model import load_signatures


@cache
def environment() -> jinja2.Environment:
    """Return what the templates can use.

    A fact that the log lacks is undefined, which is false: templates ask `{% if cuda %}`.
    They write mlkiln's own commands as `{{ invocation('audit') }}`, which spells them as the user does.
    """
    jinja = SandboxedEnvironment()
    for module in (lookups, changes, packages):
        for name, function in getmembers(module, isfunction):
            if not name.startswith("_"):
                jinja.globals[name] = function
    jinja.globals["invocation"] = invocation
    jinja.filters |= {"major_minor": major_minor, "quote": shlex.quote}
    jinja.tests["within"] = _is_known_and_within
    return jinja


def _is_known_and_within(version: str, versions: str) -> bool:
    return bool(version) and within(version, versions)


@cache
def _template(text: str) -> jinja2.Template:
    return environment().from_string(text)


def render(text: str, values: Mapping[str, str]) -> str:
    return " ".join(_template(text).render(values).split())


def with_phrases(values: Mapping[str, str]) -> dict[str, str]:
    """Return the values with the phrases of their framework and of phrases.yaml. Each may use those before it."""
    data = load_signatures()
    known = dict(values)
    framework = data.frameworks.frameworks.get(known.get("framework", ""))
    own = framework.phrases if framework else {}
    for name, text in (data.frameworks.general | own | data.phrases).items():
        known[name] = render(text, known)
    return known


def holds(condition: str, values: Mapping[str, str]) -> bool:
    """Tell whether a signature's `when` is true. An empty one is."""
    if not condition:
        return True
    return bool(render("{% if " + condition + " %}yes{% endif %}", values))
