"""Reads what uv reports besides its answer. It has no other form for these than text, and nothing else reads that."""

import re

from packaging.version import Version

from mlkiln.base.errors import Unavailable
from mlkiln.base.resolution import Conflict, Edge, UnknownRequirements
from mlkiln.fetch.download import NETWORK_HINT

LOG_THE_SEARCH = {"RUST_LOG": "uv_resolver::resolver=debug"}

_PACKAGE = r"([\w.-]+)(?:\[.*?\])?(?:\{.*?\})?"  # a name, then perhaps extras and a marker
_EDGE = re.compile(rf"Adding transitive dependency for {_PACKAGE}==(\S+): {_PACKAGE}(.*)")
_PIN = re.compile(r"==(\S+)|>=(\S+), <\2\+")  # the second is how it writes ==1.0, which admits 1.0+local
_GAP = re.compile(r"<(\S+) \| >=\1\+")  # how it writes !=1.0
_BOUND = re.compile(r"([<>=!]=?)(\d[\w.!]*)")  # without a local version, which only a pin may have
_PRERELEASE = re.compile(r"a|b|rc|dev[1-9]")  # it writes ==1.* as >=1.dev0, <2.dev0
# A name before its versions, or one of which any version is meant.
_NAME = r"([a-z0-9](?:[a-z0-9-]*[a-z0-9])?)"  # it prints them normalised
_NAMED_IN_A_CONFLICT = re.compile(
    rf"(?<!\S){_NAME}(?:\[.*?\])?(?:\{{.*?\}})?(?:[<>=!~]=?\d|\*| was not found)"
    rf"|(?:versions of|requires?|depends on) {_NAME}"
)
_FROM_ANY_PRERELEASE = re.compile(r">=[\d.]+dev0(, <[\d.]+)?")


def edges_in(stderr: str) -> list[Edge]:
    edges = []
    for user, users_version, name, versions in _EDGE.findall(stderr):
        if name != user:  # an extra requires its own package
            edges.append(_edge(user, users_version, name, versions))
    return list(dict.fromkeys(edges))


def _edge(user: str, users_version: str, name: str, versions: str) -> Edge:
    pin = _PIN.fullmatch(versions)
    if pin:
        release = pin[1] or pin[2]
        return Edge(user, users_version, name, release, Version(release).is_prerelease, (f"=={release}",))
    names_a_prerelease = bool(_FROM_ANY_PRERELEASE.fullmatch(versions))
    ranges = []
    for part in _GAP.sub(r"!=\1,", versions).split(" | "):
        bounds = _BOUND.findall(part)
        ranges.append(",".join(operator + version for operator, version in bounds))
        if any(operator != "!=" and _PRERELEASE.search(version) for operator, version in bounds):
            names_a_prerelease = True
    return Edge(user, users_version, name, "", names_a_prerelease, tuple(ranges))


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
    names = map("".join, _NAMED_IN_A_CONFLICT.findall(" ".join(text.split())))
    return Conflict("\n  ".join(lines[-12:]), edges_in(stderr), list(dict.fromkeys(names)))
