"""Turns a commit's nearest tag into a version, by the default scheme of setuptools-scm.

See "Default versioning scheme" in the manual of https://github.com/pypa/setuptools-scm.
"""

import re

from packaging.version import InvalidVersion, Version

# A version, perhaps after a name: v2.3.0, release-2.3, my-project-v2.3.0rc1.
_TAG = re.compile(r"([\w-]+-)?(?P<version>[vV]?\d.*)")
_COMMIT_DIGITS = 9


def scm_version(tag: str, distance: int, commit: str) -> str:
    """Return the version of a commit that comes `distance` commits after a tag. It is empty if the tag has none."""
    match = _TAG.fullmatch(tag)
    if not match:
        return ""
    try:
        tagged = Version(match["version"])
    except InvalidVersion:
        return ""
    if distance == 0:
        return str(tagged)
    local = f"g{commit[:_COMMIT_DIGITS]}"
    if tagged.local:
        local = f"{tagged.local}.{local}"
    return f"{_next_release(tagged)}.dev{distance}+{local}"


def _next_release(tagged: Version) -> str:
    if tagged.is_devrelease:
        return tagged.public.partition(".dev")[0]
    return re.sub(r"\d+$", lambda last: str(int(last[0]) + 1), tagged.public)
