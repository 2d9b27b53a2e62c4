"""Runs at each start of Python 3.6 in a virtual environment. It imports nothing of mlkiln.

In the C locale, which is also what a locale that the machine lacks comes to, later Pythons read and write UTF-8
(PEP 540). 3.6 takes ASCII, and fails on the first README with an accent. This gives files and the standard streams
UTF-8. File names and arguments cannot follow: their other bytes stay escaped, which is enough to pass them on.
"""

import codecs
import io
import os
import sys


def utf8(do_setlocale: bool = True) -> str:
    return "UTF-8"


def reopen(name: str, errors: str) -> None:
    """3.6 has no `reconfigure`."""
    old = getattr(sys, name)
    if old is None:  # its descriptor is closed
        return
    line_buffering = old.line_buffering
    new = io.TextIOWrapper(old.detach(), "utf-8", errors, newline="\n", line_buffering=line_buffering)
    vars(new)["mode"] = old.mode
    setattr(sys, name, new)
    setattr(sys, f"__{name}__", new)


def start() -> None:
    # Both `open` and `locale` ask this module.
    bootlocale = __import__("_bootlocale")
    if os.environ.get("PYTHONUTF8") == "0" or codecs.lookup(bootlocale.getpreferredencoding(False)).name != "ascii":
        return
    vars(bootlocale)["getpreferredencoding"] = utf8
    if not os.environ.get("PYTHONIOENCODING"):
        reopen("stdin", "surrogateescape")
        reopen("stdout", "surrogateescape")
        reopen("stderr", "backslashreplace")
