"""Finds Debian's archive among the sources of this machine's apt."""

import re
from functools import cache
from pathlib import Path

from mlkiln.base import process
from mlkiln.base.settings import load_settings
from mlkiln.machine.system import read_file

_SUITES = re.compile(r"(stretch|buster|bullseye|bookworm|trixie|forky|duke|sid|testing|unstable)(-updates)?")
_ALIASES = re.compile(r"(old)*stable")  # other vendors use these names too
# With package lists to load, apt takes a second to answer.
_NO_LISTS = ("State::Lists=/nonexistent", "State::status=/dev/null", "Cache::pkgcache=", "Cache::srcpkgcache=")

_AptSource = tuple[str, str, str]  # a URI, a suite and a component


@cache
def debian_archive() -> str | None:
    """Return the URI of Debian's archive, or of the mirror of it that apt uses."""
    options = [f"-oDir::{setting}" for setting in _NO_LISTS]
    query = ["indextargets", "--no-release-info", "--format", "$(REPO_URI) $(RELEASE) $(COMPONENT)"]
    answer = process.capture(["apt-get", *options, *query], timeout=60)
    sources = re.findall(r"^(\S+?)/? (\S+) (\S+)$", answer.stdout, re.MULTILINE)
    return archive_among(sources)


def archive_among(sources: list[_AptSource]) -> str | None:
    """Return the URI of the source that looks most like Debian's archive, or None if none looks like it."""
    best_uri = None
    best_likeness = 0
    for uri, suite, component in sources:
        if component != "main":
            continue
        likeness = _likeness_to_debian(uri, suite, sources)
        if likeness > best_likeness:
            best_uri = uri
            best_likeness = likeness
    if best_uri is None:
        return None
    return _first_mirror(best_uri)


def _likeness_to_debian(uri: str, suite: str, sources: list[_AptSource]) -> int:
    """Score a source. Its name counts least, since a repository manager's path may be anything, such as /apt-proxy."""
    suites = {other_suite for other_uri, other_suite, _ in sources if other_uri == uri}
    has_updates_or_contrib = f"{suite}-updates" in suites or (uri, suite, "contrib") in sources  # vendors have neither
    has_debian_suite = bool(_SUITES.fullmatch(suite))
    is_named_debian = bool(re.search(r"debian[^/]*$", uri)) and "security" not in uri
    likeness = 0
    if has_updates_or_contrib and (has_debian_suite or _ALIASES.fullmatch(suite)):
        likeness += 2
    if has_debian_suite and is_named_debian:
        likeness += 1
    return likeness


def _first_mirror(uri: str) -> str | None:
    """Follow a URI of apt-transport-mirror(1) to the first in its file, which lists one URI to a line."""
    if not uri.startswith("mirror+file:"):
        return uri
    mirror_list = read_file(Path(uri.removeprefix("mirror+file:")))
    first = re.search(r"^(?:https?|file):\S+", mirror_list, re.MULTILINE)
    if first is None:
        return None
    return first[0].rstrip("/")


def debian_archives() -> tuple[str, ...]:
    """List the places that have Debian's pool, to be tried in turn."""
    mirrors = load_settings().debian_mirror
    if mirrors:
        return mirrors
    archive = debian_archive()
    return (archive,) if archive else ()
