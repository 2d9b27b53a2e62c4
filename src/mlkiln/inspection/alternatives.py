"""Recognises a package that holds one library for each toolkit, as bitsandbytes does, and loads only one of them."""

import os
import re
from collections.abc import Collection

_FOR_A_TOOLKIT = re.compile(r"(?P<stem>.*/[^/]+[_-])cu(?:da)?_?(?P<major>\d{1,2})(?P<minor>\d)(?!\d)[^/]*")


def alternatives(libraries: Collection[str]) -> list[tuple[str, set[str]]]:
    """Return each toolkit's version, with the libraries that are not loaded when that one's is."""
    toolkits = {}
    stems = set()
    kinds = set()
    for path in libraries:
        match = _FOR_A_TOOLKIT.fullmatch(os.path.join(".", path))
        if match:
            toolkits[path] = f"{match['major']}.{match['minor']}"
            stems.add(match["stem"])
            kinds.add(match.groups())
    if len(kinds) < 2:
        return []
    # Their neighbours for the CPU and for other makers' GPUs are not loaded either.
    group = {path for path in libraries if os.path.join(".", path).startswith(tuple(stems))}
    return [(toolkits[path], group - {path}) for path in sorted(toolkits)]
