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
    return text if text.isprintable() else "".join(filter(str.isprintable, text))


def readable(line: bytes) -> str:
    text, prefix = printable(line), any_of(load_signatures().context.prefixes)
    while match := prefix.match(text := text.lstrip()):
        text = text[match.end() :]
    return text


def shortened(text: str, lead: str = "") -> str:
    """Cut around what follows `lead`. Masked first, since half a URL no longer looks like one."""
    text, lead = without_credentials(text), without_credentials(lead)
    if len(text) > COLUMNS and len(lead) > _LEAD_COLUMNS:
        text = "..." + text[len(lead) - _LEAD_COLUMNS :]
    return text if len(text) <= COLUMNS else text[: COLUMNS - 3] + "..."


def evidence(lines: bytes, lead: str) -> str:
    """A wrapped message becomes one line."""
    return shortened(" ".join(filter(None, (readable(line).rstrip() for line in lines.splitlines()))), lead)
