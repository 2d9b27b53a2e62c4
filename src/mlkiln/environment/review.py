"""Looks at an answer of uv as pip would: which releases and files of the indexes' pages pip takes, and which not."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import BuildTag, canonicalize_name, parse_wheel_filename
from packaging.version import Version

from mlkiln.base.requirements import is_pinned, name_and_version, supports_python
from mlkiln.base.resolution import Edge, Link, Query, Resolution, Resolved
from mlkiln.base.versions import major_minor
from mlkiln.base.wheel_tags import rank_of
from mlkiln.environment.as_pip import is_built_for_one_python
from mlkiln.environment.constraints import Constraint
from mlkiln.environment.format_control import FormatControl
from mlkiln.environment.index import PackageIndex
from mlkiln.environment.request import Request
from mlkiln.environment.spec import Hashes, may_match

Releases = dict[Version, list[Link]]
Usable = dict[tuple[str, bool, bool], Releases]  # by the package, and whether it must be a wheel, or a source


@dataclass(frozen=True)
class Review:
    request: Request
    query: Query
    answer: Resolution
    index: PackageIndex
    frameworks_files: Sequence[Link]  # which mlkiln chooses by rules of its own
    usable: Usable  # what the earlier reviews of this search have worked out

    def with_pips_files(self) -> dict[str, Resolved]:
        """Return the answer's packages, each with only the wheel that pip takes. It has none if pip takes a source."""
        packages = dict(self.answer.packages)
        for package in self._packages:
            best = self._best_file(package)
            if best and best.file.endswith(".whl"):
                packages[package.name] = replace(package, wheels=(best,))
            elif best:
                packages[package.name] = replace(package, wheels=(), uploaded="")
        return packages

    def overlooked_wheels(self) -> Iterator[Link]:
        """Yield pip's wheels that uv may not have read. It stops at the first index that has a release."""
        for package in self._packages:
            best = self._best_file(package)
            if best is None or not best.file.endswith(".whl"):
                continue
            has_an_equal = any(link != best and self._rank(link) == self._rank(best) for link in package.wheels)
            if best not in package.wheels or (has_an_equal and self.answer.is_of_several_places):
                yield best

    def contested_files(self) -> Iterator[Link]:
        """Yield pip's file of each release of which the places have different files under one name."""
        for package in self._packages:
            best = self._best_file(package)
            if best is None:
                continue
            links = self._releases[package.name][Version(package.version)]
            if len({link.sha256 or link.url for link in links if link.file == best.file}) > 1:
                yield best

    def passed_over(self) -> Iterator[Constraint]:
        """Rule out the chosen releases that pip does not consider."""
        for package in self._packages:
            name, chosen = package.name, Version(package.version)
            links = self._releases[name].get(chosen, ())
            if not (chosen.local or chosen.is_prerelease or all(link.is_yanked for link in links)):
                continue
            releases = self._admitted(name, self._edges_to(name))
            if chosen not in releases:
                continue
            # uv heeds no yanking on a page of links.
            if all(link.is_yanked for link in releases[chosen]) and not self._is_pinned(name):
                yield Constraint(f"{name}!={chosen}", f"{name} {chosen} is yanked.")
            # A pin admits the local versions of a release, and pip lets the hash choose among them.
            hashes = self.request.hashes_of(name)
            matching = [version for version, links in releases.items() if _may_have_a_hash(links, hashes)]
            if matching and chosen.local and chosen not in matching:
                yield Constraint(f"{name}!={chosen}", f"The list has no hash of {name} {chosen}.")
            # uv falls back on a pre-release when no final release works out, and pip only when there is none.
            has_a_final = any(not version.is_prerelease for version in releases)
            if chosen.is_prerelease and has_a_final and not self._takes_prereleases(name):
                excluded = [f"!={version}" for version in sorted(releases) if version.is_prerelease]
                yield Constraint(name + ",".join(excluded), f"Nothing asks for a pre-release of {name}; --pre would.")

    def without_its_first_user(self, name: str) -> Constraint | None:
        """Rule out the release that brought a package in."""
        edges = self._edges_to(name)
        if not edges or name in self.request.names:
            return None
        user, version = edges[0].user, edges[0].users_version
        return Constraint(f"{user}!={version}", f"No release of {name} that pip would take fits {user} {version}.")

    def remarks(self) -> dict[str, str]:
        """Say which releases came of weighing packages against each other. pip may weigh them in another order."""
        remarks = {}
        for package in self._packages:
            name, chosen = package.name, Version(package.version)
            newest = self._newest_on_its_own(name, chosen)
            askers = [edge for edge in self._edges_to(name) if edge.names_a_prerelease]
            links = self._releases[name].get(chosen)
            if links and all(link.is_yanked for link in links):
                remarks[name] = "Its maker has yanked this release. It is taken because it is pinned."
            elif newest:
                remarks[name] = f"It is held below {newest}, to fit this Python and the other packages."
            elif chosen.is_prerelease and askers:
                remarks[name] = f"{askers[0].user} {askers[0].users_version} admits a pre-release of it."
            elif chosen.is_prerelease and not self._takes_prereleases(name):
                remarks[name] = "What requires it admits a pre-release of it, and no final release."
        return remarks

    @cached_property
    def _packages(self) -> list[Resolved]:
        own = {link.file for link in self.frameworks_files}
        packages = []
        for package in self.answer.packages.values():
            if not package.url and own.isdisjoint(link.file for link in package.wheels):
                packages.append(package)
        return packages

    @cached_property
    def _releases(self) -> dict[str, dict[Version, list[Link]]]:
        """The files that the target can use, by package and release, in the order in which pip finds them."""
        names = [package.name for package in self._packages if self._is_worth_its_pages(package)]
        pages = dict(zip(names, self.index.pages_of(names), strict=True))
        formats = FormatControl(set(self.query.only_wheels), set(self.query.only_sources))
        releases = {}
        for package in self._packages:
            name = package.name
            key = (name, formats.needs_wheel(name), formats.needs_source(name))
            if not pages.get(name):
                releases[name] = self._usable(package.wheels, *key[1:])
                continue
            if key not in self.usable:
                self.usable[key] = self._usable(pages[name], *key[1:])
            releases[name] = self.usable[key]
        return releases

    def _usable(self, links: Sequence[Link], needs_wheel: bool, needs_source: bool) -> Releases:
        by_version: dict[str, list[Link]] = {}
        for link in _in_pips_order(links):
            fits = not needs_wheel
            if link.file.endswith(".whl"):
                fits = not needs_source and self._rank(link) is not None
            if fits and supports_python(link.requires_python, self.query.python):
                by_version.setdefault(name_and_version(link.file)[1], []).append(link)
        releases: Releases = {}
        for version, files in by_version.items():
            releases.setdefault(Version(version), []).extend(files)
        return releases

    def _is_worth_its_pages(self, package: Resolved) -> bool:
        """The page of a compiled package has thousands of links, so it is read only if it may tell something."""
        if self.answer.is_of_several_places or not is_built_for_one_python(package):
            return True
        if Version(package.version).is_prerelease or self.request.hashes_of(package.name):
            return True
        if package.name in self.request.names:
            return not self._is_pinned(package.name)
        return any(edge.user == package.name and edge.users_version != package.version for edge in self.answer.edges)

    def _rank(self, link: Link) -> int | None:
        return rank_of(link.file, self._series, self.query.glibc)

    @cached_property
    def _series(self) -> str:
        return major_minor(self.query.python)

    def _best_file(self, package: Resolved) -> Link | None:
        """Order a release's files as pip's CandidateEvaluator does. Of equals, it takes the one that it found last."""
        links = self._releases[package.name].get(Version(package.version))
        if not links:
            return None
        hashes = self.request.hashes_of(package.name)
        listed = [link for link in links if all(f"sha256:{link.sha256}" in each.allowed for each in hashes)]
        if listed:
            links = [link for link in links if link in listed or not link.sha256]

        def merits(link: Link) -> tuple[bool, bool, bool, int, BuildTag]:
            if not link.file.endswith(".whl"):
                return not link.is_yanked, link in listed, False, 0, ()
            build = parse_wheel_filename(link.file)[2]
            return not link.is_yanked, link in listed, True, -(self._rank(link) or 0), build

        best = max(reversed(links), key=merits)
        for link in package.wheels:
            if link.url == best.url or (best.sha256 and (link.file, link.sha256) == (best.file, best.sha256)):
                return link
        return best

    @cached_property
    def _specifiers(self) -> dict[str, SpecifierSet]:
        """What the list and mlkiln's own constraints ask of each package."""
        specifiers: dict[str, SpecifierSet] = {}
        for requirement in map(Requirement, (*self.query.requirements, *self.query.constraints)):
            name = canonicalize_name(requirement.name)
            specifiers[name] = specifiers.get(name, SpecifierSet()) & requirement.specifier
        return specifiers

    def _specifier(self, name: str) -> SpecifierSet:
        return self._specifiers.get(name, SpecifierSet())

    def _edges_to(self, name: str) -> list[Edge]:
        return self._edges.get(name, [])

    @cached_property
    def _edges(self) -> dict[str, list[Edge]]:
        edges: dict[str, list[Edge]] = {}
        for edge in self.answer.edges:
            if edge.is_of_one_of(self.answer.packages):
                edges.setdefault(edge.name, []).append(edge)
        return edges

    def _admitted(self, name: str, edges: Sequence[Edge], above: Version | None = None) -> Releases:
        admitted = {}
        for version, links in self._releases[name].items():
            if above and version <= above:
                continue
            if self._specifier(name).contains(version, prereleases=True) and all(e.admits(version) for e in edges):
                admitted[version] = links
        return admitted

    def _is_pinned(self, name: str) -> bool:
        return is_pinned(self._specifier(name)) or any(edge.pin for edge in self._edges_to(name))

    def _takes_prereleases(self, name: str) -> bool:
        if self.query.prereleases or self._specifier(name).prereleases:
            return True
        return any(edge.names_a_prerelease for edge in self._edges_to(name))

    def _newest_on_its_own(self, name: str, chosen: Version) -> Version | None:
        """Return the newest later release that the list admits, or else that any one package which requires it does."""
        if self.query.as_of or name in self.query.released_by:
            return None
        by_user: dict[str, list[Edge]] = {}
        if name not in self.request.names:
            for edge in self._edges_to(name):
                by_user.setdefault(edge.user, []).append(edge)
        takes_prereleases = self._takes_prereleases(name)
        versions = []
        for edges in list(by_user.values()) or [[]]:
            for version, links in self._admitted(name, edges, chosen).items():
                if (takes_prereleases or not version.is_prerelease) and not all(link.is_yanked for link in links):
                    versions.append(version)
        return max(versions, default=None)


def _may_have_a_hash(links: Sequence[Link], hashes: Sequence[Hashes]) -> bool:
    return any(may_match(link.sha256, hashes) for link in links)


def _in_pips_order(links: Sequence[Link]) -> list[Link]:
    """Put the local files first, in falling order of their paths, as PackageFinder.find_all_candidates does."""
    local = [link for link in links if link.url.startswith("file:")]
    remote = [link for link in links if not link.url.startswith("file:")]
    return [*sorted(local, key=lambda link: link.url, reverse=True), *remote]
