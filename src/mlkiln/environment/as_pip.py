"""Finds the places where uv's answer differs from pip's.

uv lists these differences in https://docs.astral.sh/uv/pip/compatibility/.
"""

from collections.abc import Iterable, Iterator, Mapping

from packaging.version import Version

from mlkiln.base.requirements import name_and_version, supports_python
from mlkiln.base.resolution import Edge, Link, Resolved
from mlkiln.environment.constraints import Constraint
from mlkiln.environment.index import PackageIndex


def releases_for_older_pythons(packages: Iterable[Resolved], python: str, index: PackageIndex) -> Iterator[Constraint]:
    """Rule out the chosen releases whose Requires-Python has an upper bound below this Python. uv ignores those."""
    doubtful = [package for package in packages if not is_built_for_one_python(package)]
    pages = index.pages_of([package.name for package in doubtful])
    for package, links in zip(doubtful, pages, strict=True):
        releases = _by_release(links)
        chosen = Version(package.version)
        if chosen not in releases:
            continue
        required = index.requires_python(releases[chosen])
        if supports_python(required, python):
            continue
        excluded = [f"!={chosen}"]
        for version, link in sorted(releases.items(), reverse=True):
            if version < chosen and not supports_python(link.requires_python, python):
                excluded.append(f"!={version}")
        yield Constraint(package.name + ",".join(excluded), f"{package.name} {chosen} requires Python {required}.")


def asked_for_prereleases(edges: Iterable[Edge], packages: Mapping[str, Resolved]) -> set[str]:
    """Return the packages of which a chosen release asks for a pre-release. pip then considers all of theirs."""
    return {edge.name for edge in edges if edge.names_a_prerelease and edge.is_of_one_of(packages)}


def pins_of_yanked_releases(edges: Iterable[Edge], packages: Mapping[str, Resolved], index: PackageIndex) -> list[Edge]:
    """List the pins for which uv passed over a release. pip takes a yanked release that any package pins."""
    unmet = [edge for edge in edges if edge.pin and _is_of_a_newer_release(edge, packages)]
    yanked = []
    names = sorted({edge.name for edge in unmet})
    pages = dict(zip(names, index.pages_of(names), strict=True))
    suspects = {
        name: {Version(name_and_version(each.file)[1]) for each in pages[name] if each.is_yanked} for name in names
    }
    for edge in unmet:
        if Version(edge.pin) not in suspects[edge.name]:
            continue
        links = pages[edge.name]
        files = [link for link in links if Version(name_and_version(link.file)[1]) == Version(edge.pin)]
        if files and all(link.is_yanked for link in files):
            yanked.append(edge)
    return yanked


def _is_of_a_newer_release(edge: Edge, packages: Mapping[str, Resolved]) -> bool:
    return edge.user not in packages or Version(edge.users_version) > Version(packages[edge.user].version)


def is_built_for_one_python(package: Resolved) -> bool:
    return bool(package.wheels) and all("-cp3" in link.file and "-abi3-" not in link.file for link in package.wheels)


def _by_release(links: Iterable[Link]) -> dict[Version, Link]:
    """Return one file of each release, a wheel if it has one."""
    releases = {}
    for link in sorted(links, key=lambda link: link.file.endswith(".whl")):
        releases[name_and_version(link.file)[1]] = link
    return {Version(version): link for version, link in releases.items()}
