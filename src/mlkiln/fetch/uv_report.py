"""Reads what uv reports besides its answer. It has no other form for these than text, and nothing else reads that."""

import re

from mlkiln.base.errors import Unavailable
from mlkiln.base.resolution import Conflict, Edge, UnknownRequirements
from mlkiln.fetch.download import NETWORK_HINT

LOG_THE_SEARCH = {"RUST_LOG": "uv_resolver::resolver=debug"}

_PACKAGE = r"([\w.-]+)(?:\[.*?\])?(?:\{.*?\})?"  # a name, then perhaps extras and a marker
_EDGE = re.compile(rf"Adding transitive dependency for {_PACKAGE}==(\S+): {_PACKAGE}(.*)")
_PIN = re.compile(r"==(\S+)|>=(\S+), <\2\+")  # the second is how it writes ==1.0, which admits 1.0+local
_FROM_A_PRERELEASE = re.compile(r">=?[\d.]+(a|b|rc|dev[1-9])")  # it writes ==1.* as >=1.dev0


def edges_in(stderr: str) -> list[Edge]:
    edges = []
    for user, users_version, name, versions in _EDGE.findall(stderr):
        pin = _PIN.fullmatch(versions)
        release = (pin[1] or pin[2]) if pin else ""
        if name != user:  # an extra requires its own package
            edges.append(Edge(user, users_version, name, release, bool(_FROM_A_PRERELEASE.match(versions))))
    return list(dict.fromkeys(edges))


def failure_in(stderr: str) -> Exception:
    text = re.sub(r"^(warning:|Using|DEBUG| INFO|INFO| WARN|WARN) .*\n", "", stderr, flags=re.MULTILINE).strip()
    sdist = re.search(r"Failed to (?:download and )?build `([\w.-]+)==([^`]+)`", text)
    if sdist:
        return UnknownRequirements(sdist[1], sdist[2])
    if "No solution found" not in text:
        return Unavailable(f"The package index could not be read: {text[-2000:]}", NETWORK_HINT)
    lines = []
    for line in text.splitlines()[1:]:
        if line.strip():
            lines.append(line.strip().removeprefix("cause: ")[:600])
    return Conflict("\n  ".join(lines[-12:]), edges_in(stderr))
