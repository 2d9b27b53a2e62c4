"""Looks through a package's releases for one whose needs can be met, which spares asking the resolver about each."""

from collections.abc import Iterable, Iterator
from functools import cache

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name
from packaging.version import Version

from mlkiln.base.errors import Unavailable
from mlkiln.base.requirements import name_and_version
from mlkiln.base.resolution import Query
from mlkiln.base.versions import major_minor
from mlkiln.base.wheel_tags import best_wheel
from mlkiln.environment.constraints import Packages
from mlkiln.environment.needs import Need, joined, needs_in_checks, needs_in_tables, row_of_checks
from mlkiln.environment.question import Question
from mlkiln.environment.request import Request


class Releases:
    def __init__(self, request: Request, question: Question) -> None:
        self._request = request
        self._question = question
        self._files = cache(self._list_files)

    def needs_among(self, packages: Packages) -> Iterator[Need]:
        for package in packages.values():
            name, version = package.name, package.version
            yield from joined([*self._read_needs(name, version, packages), *needs_in_tables(name, version)])

    def requirement_for(self, need: Need) -> str | None:
        """Return the line that meets a need, or None if no package has a release for it."""
        for name, versions in need.ranges.items():
            if not versions or self.has_any(name, SpecifierSet(versions)):
                return name + versions
        return None

    def has_any(self, name: str, specifier: SpecifierSet) -> bool:
        versions = [name_and_version(file)[1] for file in self._all_files(name, str(specifier))]
        return any(specifier.filter(versions, prereleases=True))

    def older_that_may_fit(self, failed: Need, packages: Packages, query: Query) -> str | None:
        """Return the newest release of the owner, below this one, whose need leaves a choice that has not failed."""
        if self._request.direct_package(failed.owner):
            return None
        for version in self._admitted(failed.owner, query):
            if Version(version) >= Version(failed.version):
                continue
            needs = list(needs_in_tables(failed.owner, version))
            if not self._may_be_met(needs, failed, packages, query):
                continue  # which spares reading the release
            read = self._read_needs(failed.owner, version, packages)
            if row_of_checks(failed.owner, version) and not read:
                continue  # from before its maker wrote the limits down, and no less bound by them
            if self._may_be_met([*read, *needs], failed, packages, query):
                return version
        return None

    def _may_be_met(self, needs: Iterable[Need], failed: Need, packages: Packages, query: Query) -> bool:
        alike = joined(need for need in needs if need.is_on_the_same_as(failed))
        if not alike:
            return True
        (need,) = alike
        present = [name for name in need.ranges if name in packages]
        choices = {}
        for name in present or need.ranges:
            offered = self._admitted(name, query)
            if name in packages and self._request.direct_package(name):
                offered = [packages[name].version]
            choices[name] = [version for version in offered if need.admits(name, version)]
        if not all(choices[name] for name in present):
            return False
        return any(not failed.admits(name, version) for name in choices for version in choices[name])

    def _read_needs(self, name: str, version: str, packages: Packages) -> list[Need]:
        row = row_of_checks(name, version)
        if row is None:
            return []
        direct = self._request.direct_package(name)
        file = row.file.format(package=name)
        checks = self._question.index.import_checks(name, version, file, direct.artifact if direct else None)
        return list(needs_in_checks(name, version, row, checks, packages))

    def _admitted(self, name: str, query: Query) -> list[str]:
        """List the releases that the query's own lines admit and the target can use, newest first."""
        specifier = SpecifierSet()
        for requirement in map(Requirement, (*query.requirements, *query.constraints)):
            if canonicalize_name(requirement.name) == name:
                specifier &= requirement.specifier
        usable = set()
        for file in self._all_files(name, str(specifier)):
            if not file.endswith(".whl") or best_wheel([file], major_minor(query.python), query.glibc):
                usable.add(name_and_version(file)[1])
        return sorted(specifier.filter(usable, prereleases=True), key=Version, reverse=True)

    def _all_files(self, name: str, versions: str) -> list[str]:
        own = [link.file for link in self._question.frameworks_files if name_and_version(link.file)[0] == name]
        return [*self._files(name + versions), *own]

    def _list_files(self, requirement: str) -> list[str]:
        (files,) = self._question.index.files([requirement])
        if isinstance(files, Unavailable):
            return []
        return files
