"""Tells whose message it is, from the text before it: which framework's, and which package's code ran last."""

import re
from functools import cache

from mlkiln.explain.model import load_signatures
from mlkiln.explain.reading import Window

_BEFORE = 6000  # bytes
_AFTER = 2000
# A frame of a traceback, as Python, IPython and pytest print it.
_FRAME = re.compile(rb"""(?m)^[^\r\n]{0,200}?(?P<file>[^\s"']{1,400}\.pyx?)(?:", line \d|:\d+|(?:\]\S{1,80})? in )""")
_INSTALLED = re.compile(rb"-packages[/\\]{1,2}(?P<package>\w{1,80})")


@cache
def _marks() -> re.Pattern[bytes]:
    """Return an expression with a group for each framework, and one without a name for what only looks like one."""
    data = load_signatures().frameworks
    groups = [f"(?P<{name}>{framework.shown_by})" for name, framework in data.frameworks.items()]
    return re.compile("|".join([data.shows_none, *groups]).encode())


def framework_near(window: Window, end_of_line: int) -> str:
    """Return the framework that the text names last before the end of a line, or else first after it.

    The nearest one counts, because a program often loads several, and the others only print their warnings.
    """
    before = _frameworks_between(window, end_of_line - _BEFORE, end_of_line)
    if before:
        return before[-1]
    after = _frameworks_between(window, end_of_line, end_of_line + _AFTER)
    return after[0] if after else ""


def _frameworks_between(window: Window, start: int, end: int) -> list[str]:
    return [match.lastgroup for match in _marks().finditer(window.lower, max(0, start), end) if match.lastgroup]


def frameworks_in(window: Window) -> set[str]:
    named = set()
    for name, framework in load_signatures().frameworks.frameworks.items():
        if any(word.encode() in window.words for word in framework.words):
            named.add(name)
    return named


def importer(window: Window, start_of_line: int, lacking: str) -> str:
    """Return the installed package whose code asked for a name, or an empty string if it was not one.

    Frames of the package that lacks the name are passed over, since many raise the error themselves.
    """
    owner = re.split("[.:]", lacking)[0]
    traceback = window.text[max(0, start_of_line - _BEFORE) : start_of_line].rpartition(b"Traceback (most")[2]
    for frame in reversed(list(_FRAME.finditer(traceback))):
        installed = _INSTALLED.search(frame["file"])
        if installed is None:
            return ""
        package = installed["package"].decode()
        if package != owner:
            return package
    return ""
