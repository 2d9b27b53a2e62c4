"""Whether this machine's apt points at Debian."""

import re
from functools import cache

from mlkiln import process

# Not `stable`: other vendors' archives are also called /debian, and use that name.
_SUITES = re.compile(r"(stretch|buster|bullseye|bookworm|trixie|forky|duke|sid|testing|unstable)(-updates)?")
# With package lists to load, apt takes a second to answer.
_NO_LISTS = ("State::Lists=/nonexistent", "State::status=/dev/null", "Cache::pkgcache=", "Cache::srcpkgcache=")


@cache
def debian_archive() -> str | None:
    """The URI of Debian's archive, or of the mirror of it that apt uses."""
    apt = ["apt-get", *(f"-oDir::{setting}" for setting in _NO_LISTS)]
    query = ["indextargets", "--no-release-info", "--format", "$(REPO_URI) $(RELEASE) $(COMPONENT)"]
    sources = re.findall(r"^(\S+/debian)/? (\S+) main$", process.capture(apt + query, timeout=60).stdout, re.MULTILINE)
    return next((uri for uri, suite in sources if _SUITES.fullmatch(suite)), None)
