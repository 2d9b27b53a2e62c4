"""Finds the package for each module that a project imports. A name that cannot be placed is reported."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cached_property

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from mlkiln.base.names import UsedName
from mlkiln.catalog.modules import load_module_data, names_of_packages_with, packages_with, top_of
from mlkiln.catalog.pythons import load_python_data
from mlkiln.environment.families import is_in_a_family
from mlkiln.environment.history import Release, history_of, newest_by
from mlkiln.environment.index import PackageIndex
from mlkiln.environment.nearest import file_to_read, shows
from mlkiln.environment.request import Request
from mlkiln.environment.spec import Claim, Line, NamedRequirement
from mlkiln.frameworks.library import framework_of
from mlkiln.inspection.names import Names

_AT_ONCE = 8


def with_the_imports(request: Request, index: PackageIndex) -> Request:
    """Raise the claim of each line that the entry scripts need, and add lines for what no file lists."""
    request = replace(request, spec=request.spec.copy(), direct=list(request.direct))
    code = request.spec.the_project.code
    placer = _Placer(request, index)
    for top, names in by_top(code.names).items():
        placer.place(top, names, Claim.IMPORTED)
    for hint in request.hints:
        if hint.kind == "imports":
            placer.add(hint.requirements[0], Line.of_mlkiln(f"{hint.package} imports it"), Claim.IMPORTED)
    for top, names in by_top(code.wanted).items():
        if top not in by_top(code.names):
            placer.place(top, names, Claim.WISHED)
    _set_wishes_apart(request)
    return request


def by_top(names: Sequence[UsedName]) -> dict[str, list[UsedName]]:
    grouped: dict[str, list[UsedName]] = {}
    for name in names:
        grouped.setdefault(top_of(name.dotted), []).append(name)
    return grouped


def may_hold(package: str, top: str) -> bool:
    """Tell by the names and the tables alone."""
    framework = framework_of(package)
    if framework and framework.top_module == top:
        return True
    return package in (canonicalize_name(top), *names_of_packages_with(top))


def package_for(top: str, names: Sequence[UsedName], day: str, index: PackageIndex) -> str | None:
    """Return a requirement for a package that is known to have the module, and that is as old as the code."""
    known = packages_with(top)
    for requirement, links in zip(known, index.pages_of(names_of_packages_with(top)), strict=True):
        releases = history_of(links)
        if newest_by(day, releases) or (releases and not any(release.day for release in releases)):
            return requirement
    data = load_module_data()
    is_no_packages = top in data.usually_a_projects_own or top in data.not_on_the_index or top.startswith("_")
    if known or is_no_packages or not names or not top.isascii():
        return None
    (links,) = index.pages_of([canonicalize_name(top)])
    contents = _names_in(newest_by(day, history_of(links)), index)
    if contents is None or not contents.has_module(top):
        return None
    # A namesake has the module too, but hardly anything that the code takes from it.
    inner = [shows(contents, name) for name in names if name.dotted != top]
    return canonicalize_name(top) if inner.count(False) * 2 <= len(inner) else None


def _names_in(release: Release | None, index: PackageIndex) -> Names | None:
    link = release and file_to_read(release)
    return index.names_in(link) if link else None


class _Placer:
    def __init__(self, request: Request, index: PackageIndex) -> None:
        self._request = request
        self._spec = request.spec
        self._project = request.spec.the_project
        self._index = index

    def place(self, top: str, names: Sequence[UsedName], claim: Claim) -> None:
        file, _, number = names[0].where.rpartition(":")
        line = Line(self._project.folder / file, int(number), f"import {top}")
        is_needed = claim == Claim.IMPORTED
        data = load_module_data()
        backports = load_python_data().backports
        if top in backports:
            self.add(f"{top}; python_version < '{backports[top]}'", line, claim)
            return
        if self._claim_direct(top, claim) or self._is_of_conda(top):
            return
        holders = [each.name for each in (*self._spec.requirements, *self._project.spare) if may_hold(each.name, top)]
        if not holders:
            holders = [name for name, contents in self._listed.items() if contents and contents.has_module(top)]
        for name in holders:
            self.add(name, line, claim)
        if holders:
            return
        if is_needed and top in data.of_conda_forge:
            self._spec.conda_modules.append(data.of_conda_forge[top])
            return
        # What may never be imported is not worth the risk of a namesake.
        requirement = package_for(top, names if is_needed else (), self._spec.as_of, self._index)
        if requirement:
            self.add(requirement, line, claim)

    def add(self, text: str, line: Line, claim: Claim) -> None:
        new = NamedRequirement(line, Requirement(text), claim=claim)
        lines = self._spec.requirements
        if not any(each.name == new.name for each in lines):
            spare = [replace(each, claim=claim) for each in self._project.spare if each.name == new.name]
            lines.append(spare[0] if spare else new)
        for position, each in enumerate(lines):
            if each.name == new.name:
                lines[position] = replace(each, claim=max(each.claim, claim))

    def _claim_direct(self, top: str, claim: Claim) -> bool:
        direct = list(self._request.direct)
        for position, package in enumerate(direct):
            contents = self._index.names_at(package.artifact, package.source.subfolder if package.source else "")
            if may_hold(package.name, top) or (contents and contents.has_module(top)):
                reference = replace(package.reference, claim=max(package.reference.claim, claim))
                self._request.direct[position] = replace(package, reference=reference)
                return True
        return False

    def _is_of_conda(self, top: str) -> bool:
        names = [canonicalize_name(spec.split()[0]) for spec in self._spec.conda_modules]
        return any(may_hold(name, top) for name in names)

    @cached_property
    def _listed(self) -> dict[str, Names | None]:
        """The contents of the listed packages, but for those whose modules the tables know."""
        lines = [line for line in self._spec.requirements if not packages_with(line.name.replace("-", "_"))]
        releases = []
        for line, links in zip(lines, self._index.pages_of([line.name for line in lines]), strict=True):
            admitted = history_of(links, line.requirement.specifier) or history_of(links)
            releases.append(newest_by(self._spec.as_of, admitted) or next(iter(admitted), None))
        with ThreadPoolExecutor(_AT_ONCE) as pool:
            contents = pool.map(lambda release: _names_in(release, self._index), releases)
            return dict(zip([line.name for line in lines], contents, strict=True))


def _set_wishes_apart(request: Request) -> None:
    """What only a manual or some other script names is added if it changes nothing. A framework changes much."""
    spec = request.spec
    has_a_framework = any(line.claim > Claim.WISHED and framework_of(line.name) for line in spec.requirements)
    lines = []
    for line in spec.requirements:
        if (
            line.claim == Claim.WISHED
            and not has_a_framework
            and (framework_of(line.name) or is_in_a_family(line.name))
        ):
            line = replace(line, claim=Claim.LISTED)
        if line.claim > Claim.WISHED:
            lines.append(line)
            continue
        spec.wanted.append(line)
        if line.requirement.specifier:
            spec.wish(line)
    spec.requirements = lines
