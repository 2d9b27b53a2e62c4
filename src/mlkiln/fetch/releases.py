"""Chooses one file among a project's releases on the index."""

from collections.abc import Callable, Iterator
from contextlib import suppress

from packaging.requirements import Requirement
from packaging.specifiers import InvalidSpecifier, SpecifierSet
from packaging.utils import canonicalize_name
from packaging.version import Version

from mlkiln.base.artifact import Artifact
from mlkiln.base.errors import Unavailable
from mlkiln.base.requirements import name_and_version, newest_patch
from mlkiln.base.resolution import Link
from mlkiln.fetch import pypi
from mlkiln.fetch.site import Site

Releases = list[tuple[Artifact, Link]]


def releases(wanted: Requirement, site: Site) -> Releases:
    """The files of those that meet the requirement, newest first. As for pip, only a pin takes a yanked one."""
    name = canonicalize_name(wanted.name)
    found = list(_files(name, site))
    if not found:
        raise Unavailable(f"No index that pip is configured with has {name}.", "Check the spelling.")
    is_pinned = any(each.operator in ("==", "===") and "*" not in each.version for each in wanted.specifier)
    versions = set(wanted.specifier.filter({each.version for each, row in found if is_pinned or not row.is_yanked}))
    if not versions:
        newest = sorted({each.version for each, _ in found}, key=Version)[-5:]
        raise Unavailable(f"The index has no {wanted}.", f"Its newest releases are: {', '.join(newest)}.")
    fitting = (each for each in found if each[0].version in versions)
    return sorted(fitting, key=lambda each: Version(each[0].version), reverse=True)


def _files(name: str, site: Site) -> Iterator[tuple[Artifact, Link]]:
    has_any = False
    try:
        for row in pypi.listed_files(name, site):
            with suppress(ValueError):  # a file of another kind
                its_name, version = name_and_version(row.file)
                if its_name == name:
                    has_any = True
                    yield Artifact(kind="pypi", file=row.file, sha256=row.sha256, name=name, version=version), row
    except Unavailable as error:
        if not (has_any or error.http_status == 404):
            raise


def newest_sdist(python: str | None) -> Callable[[Releases], Artifact]:
    def choose(found: Releases) -> Artifact:
        sdists = [(each, row) for each, row in found if not each.file.endswith(".whl")]
        if not sdists:
            raise Unavailable(
                f"The index has only wheels of {found[0][0].name} {found[0][0].version}, and no source.",
                "Give its repository, as in --package git+https://HOST/PATH@TAG, or a folder with its source.",
            )
        return next((each for each, row in sdists if _takes(row.requires_python, python)), sdists[0][0])

    return choose


def _takes(requires_python: str, python: str | None) -> bool:
    with suppress(InvalidSpecifier):
        return not python or SpecifierSet(requires_python).contains(newest_patch(python))
    return True
