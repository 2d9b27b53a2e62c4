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
_STANDARD_LIBRARY = re.compile(rb"(?i)[/\\]lib(?:64)?[/\\]python\d|\\lib\\\w+(?:\\\w+)?\.py")
# What follows a frame if a module's own lines were running. IPython 8 then names no function.
_AT_MODULE_LEVEL = re.compile(rb"[\d, ]{0,12}(?:(?:in )?<module>|[\r\n])")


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


def _frames(window: Window, start_of_line: int) -> list[re.Match[bytes]]:
    """List the frames of the traceback that ends at a line, the innermost first."""
    traceback = window.text[max(0, start_of_line - _BEFORE) : start_of_line].rpartition(b"Traceback (most")[2]
    return list(_FRAME.finditer(traceback))[::-1]


def _package(frame: re.Match[bytes]) -> str:
    installed = _INSTALLED.search(frame["file"])
    return installed["package"].decode() if installed else ""


def importer(window: Window, start_of_line: int, lacking: str) -> str:
    """Return the installed package whose code asked for a name, or an empty string if it was not one.

    Frames of the package that lacks the name are passed over, since many raise the error themselves.
    """
    owner = re.split("[.:]", lacking)[0]
    for frame in _frames(window, start_of_line):
        if _package(frame) != owner:
            return _package(frame)
    return ""


def traceback_blanks(window: Window, start_of_line: int) -> dict[str, str]:
    """Tell which installed packages ran after the last of the user's own code.

    `raiser` is the innermost, `caller` the next other one, and `importing` the innermost that was being imported.
    """
    blanks: dict[str, str] = {}
    for frame in _frames(window, start_of_line):
        package = _package(frame)
        if not package and _STANDARD_LIBRARY.search(frame["file"]):
            continue
        if not package:
            break
        if blanks.setdefault("raiser", package) != package:
            blanks.setdefault("caller", package)
        if frame["file"].endswith(b"__init__.py") and _AT_MODULE_LEVEL.match(frame.string, frame.end()):
            blanks.setdefault("importing", package)
    return blanks
