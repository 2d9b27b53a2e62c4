"""Whether this machine's apt points at Debian."""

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


@cache
def debian_archive() -> str | None:
    """The URI of Debian's archive, or of the mirror of it that apt uses."""
    apt = ["apt-get", *(f"-oDir::{setting}" for setting in _NO_LISTS)]
    query = ["indextargets", "--no-release-info", "--format", "$(REPO_URI) $(RELEASE) $(COMPONENT)"]
    sources = re.findall(r"^(\S+?)/? (\S+) (\S+)$", process.capture(apt + query, timeout=60).stdout, re.MULTILINE)
    return archive_among(sources)


def archive_among(sources: list[tuple[str, str, str]]) -> str | None:
    """Each is a URI, a suite and a component. A repository manager's path may be anything, such as /apt-proxy."""

    def likeness(source: tuple[str, str, str]) -> int:
        uri, suite, _ = source
        suites = {each for place, each, _ in sources if place == uri}
        has_updates = f"{suite}-updates" in suites or (uri, suite, "contrib") in sources  # vendors have neither
        is_named = bool(re.search(r"debian[^/]*$", uri)) and "security" not in uri
        if _SUITES.fullmatch(suite):
            return 2 * has_updates + is_named
        return 2 if _ALIASES.fullmatch(suite) and has_updates else 0

    best = max((source for source in sources if source[2] == "main"), key=likeness, default=None)
    return _first_mirror(best[0]) if best and likeness(best) else None


def _first_mirror(uri: str) -> str | None:
    """apt-transport-mirror(1): a file lists one URI to a line."""
    if not uri.startswith("mirror+file:"):
        return uri
    listed = re.search(r"^(?:https?|file):\S+", read_file(Path(uri.removeprefix("mirror+file:"))), re.MULTILINE)
    return listed[0].rstrip("/") if listed else None


def debian_archives() -> tuple[str, ...]:
    """The places that have Debian's pool, to be tried in turn."""
    return load_settings().debian_mirror or tuple(filter(None, [debian_archive()]))
