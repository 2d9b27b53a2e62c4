"""Searches a package's releases for the nearest one that has something which another release lacks."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from packaging.version import Version

from mlkiln.base.errors import Unavailable
from mlkiln.base.names import UsedName
from mlkiln.base.resolution import Link
from mlkiln.environment.history import Release
from mlkiln.inspection.names import Names

MOST_TRIES = 32  # releases that one search looks into

# How many series away to look. A name is most often lost lately, but may have been there for only a few series.
_DISTANCES = (0, 1, 2, 3, 5, 7, 10, 14, 19, 26, 36, 50)


@dataclass(frozen=True)
class Nearest:
    release: Release
    is_older: bool

    def limit_on(self, package: str) -> str:
        return f"{package}{'<=' if self.is_older else '>='}{self.release.version.public}"

    def in_words(self, package: str, name: str) -> str:
        which = "last" if self.is_older else "first"
        return f"{package} {self.release.version} is the {which} release that has {name}"


def nearest_release(
    releases: Sequence[Release], lacking: Version | None, has: Callable[[Release], bool], *, newer_first: bool = False
) -> Nearest | None:
    """`releases` are in ascending order. With no release that is known to lack it, start from the newest."""
    older = [release for release in reversed(releases) if lacking is None or release.version < lacking]
    newer = [release for release in releases if lacking is not None and release.version > lacking]
    answers: dict[Version, bool] = {}

    def tried(release: Release) -> bool:
        if release.version not in answers and len(answers) < MOST_TRIES:
            answers[release.version] = has(release)
        return answers.get(release.version, False)

    for is_older in (False, True) if newer_first else (True, False):
        found = _first_that_has(older if is_older else newer, tried)
        if found:
            return Nearest(found, is_older)
    return None


def _first_that_has(releases: Sequence[Release], has: Callable[[Release], bool]) -> Release | None:
    starts: dict[tuple[int, ...], int] = {}
    for position, release in enumerate(releases):
        starts.setdefault(release.version.release[:2], position)
    positions = list(starts.values())
    stops = [positions[distance] for distance in _DISTANCES if distance < len(positions)]
    lacks = -1
    for stop in (*stops, len(releases) - 1):
        if stop > lacks and has(releases[stop]):
            while stop - lacks > 1:
                middle = (lacks + stop) // 2
                if has(releases[middle]):
                    stop = middle
                else:
                    lacks = middle
            return releases[stop]
        lacks = stop
    return None


def shows(names: Names, name: UsedName) -> bool | None:
    """Tell whether a release's files show a name, or return None if only running it can tell."""
    try:
        has_the_module = names.has(name.module, is_a_module=True)
        if not (has_the_module and name.attribute):
            return has_the_module
        return names.has(name.dotted)
    except Unavailable:
        return None


def file_to_read(release: Release) -> Link | None:
    """Of a release's wheels, take one for Python 3."""
    wheels = sorted(release.wheels_for_linux, key=lambda link: "-cp2" in link.file or "-py2-" in link.file)
    return next(iter(wheels), release.sdist)
