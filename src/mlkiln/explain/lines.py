"""A log's lines as they may be shown: without the runner's prefixes, credentials, or anything that a terminal obeys."""

import re
from functools import cache

from mlkiln.base.credentials import without_credentials
from mlkiln.explain.model import load_signatures

COLUMNS = 400
_LEAD_COLUMNS = 160


@cache
def any_of(patterns: tuple[str, ...]) -> re.Pattern[str]:
    return re.compile("|".join(f"(?:{pattern})" for pattern in patterns))


def printable(line: bytes) -> str:
    text = line.decode(errors="replace").replace("\t", " ")
    if text.isprintable():
        return text
    return "".join(filter(str.isprintable, text))


def readable(line: bytes) -> str:
    """Return the line without what CI systems and job launchers put before it."""
    prefix = any_of(load_signatures().context.prefixes)
    text = printable(line).lstrip()
    while match := prefix.match(text):
        text = text[match.end() :].lstrip()
    return text


def shortened(text: str, lead: str = "") -> str:
    """Cut a long line down to the part around what follows `lead`."""
    # Passwords are masked first, since half a URL no longer looks like one.
    text = without_credentials(text)
    lead = without_credentials(lead)
    if len(text) > COLUMNS and len(lead) > _LEAD_COLUMNS:
        text = "..." + text[len(lead) - _LEAD_COLUMNS :]
    if len(text) > COLUMNS:
        text = text[: COLUMNS - 3] + "..."
    return text


def evidence(lines: bytes, lead: str) -> str:
    """Return a message as one line, even if the log wraps it."""
    parts = [readable(line).rstrip() for line in lines.splitlines()]
    return shortened(" ".join(filter(None, parts)), lead)
