"""Chooses one file among a project's releases on the index."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from packaging.version import Version

from mlkiln.base.artifact import Artifact
from mlkiln.base.errors import Unavailable
from mlkiln.base.requirements import is_pinned, name_and_version, supports_python
from mlkiln.base.resolution import Link
from mlkiln.fetch import pypi
from mlkiln.fetch.site import Site

Releases = list[tuple[Artifact, Link]]


def releases(wanted: Requirement, site: Site) -> Releases:
    return releases_among(project_files(canonicalize_name(wanted.name), site), wanted)


def releases_among(links: Iterable[Link], wanted: Requirement) -> Releases:
    """List the files of the releases that meet the requirement, newest first.

    As in pip, a yanked release is taken only if the requirement pins it.
    """
    name = canonicalize_name(wanted.name)
    found = list(_files(name, links))
    if not found:
        raise Unavailable(f"No index that pip is configured with has {name}.", "Check the spelling.")
    takes_yanked = is_pinned(wanted.specifier)
    offered = {artifact.version for artifact, link in found if takes_yanked or not link.is_yanked}
    versions = set(wanted.specifier.filter(offered))
    if not versions:
        newest = sorted({artifact.version for artifact, _ in found}, key=Version)[-5:]
        raise Unavailable(f"The index has no {wanted}.", f"Its newest releases are: {', '.join(newest)}.")
    fitting = [(artifact, link) for artifact, link in found if artifact.version in versions]
    # Of equal files, pip takes the one that it finds last.
    return sorted(fitting, key=_merits)[::-1]


def _merits(file: tuple[Artifact, Link]) -> tuple[Version, bool, bool]:
    artifact, link = file
    return Version(artifact.version), not link.is_yanked, not link.url.startswith("file:")


def _files(name: str, links: Iterable[Link]) -> Iterator[tuple[Artifact, Link]]:
    for link in links:
        _, version = name_and_version(link.file)
        yield (
            Artifact(kind="pypi", file=link.file, sha256=link.sha256, name=name, version=version, found_at=link.url),
            link,
        )


def project_files(name: str, site: Site) -> Iterator[Link]:
    """Yield the project's wheels and sdists. An index that fails is an error only if no other has any."""
    has_any = False
    try:
        for link in pypi.listed_files(name, site):
            with suppress(ValueError):  # a file of another kind
                if name_and_version(link.file)[0] == name:
                    has_any = True
                    yield link
    except Unavailable as error:
        if not has_any and error.http_status != 404:
            raise


def newest_sdist(python: str | None) -> Callable[[Releases], Artifact]:
    """Return a function that chooses the newest sdist that supports this Python, or else the newest of all."""

    def choose(found: Releases) -> Artifact:
        sdists = [(artifact, link) for artifact, link in found if not artifact.file.endswith(".whl")]
        if not sdists:
            wheel, _ = found[0]
            raise Unavailable(
                f"The index has only wheels of {wheel.name} {wheel.version}, and no source.",
                "Give its repository, as in --package git+https://HOST/PATH@TAG, or a folder with its source.",
            )
        for sdist, link in sdists:
            if python is None or supports_python(link.requires_python, python):
                return sdist
        newest, _ = sdists[0]
        return newest

    return choose
