"""Changes or leaves out the lines of a project that cannot be met, so that none of them stops the rest."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from packaging.specifiers import SpecifierSet
from packaging.version import Version

from mlkiln.base.errors import MlkilnError
from mlkiln.base.requirements import applies
from mlkiln.catalog.modules import top_of
from mlkiln.environment.families import is_in_a_family
from mlkiln.environment.history import Release, history_of
from mlkiln.environment.index import PackageIndex, SourcePackage
from mlkiln.environment.projects.manuals import likely_name
from mlkiln.environment.projects.placing import may_hold
from mlkiln.environment.request import Request
from mlkiln.environment.spec import Claim, EnvironmentSpec, NamedRequirement
from mlkiln.frameworks.library import framework_of
from mlkiln.machine.system import PRIVATE_GLIBC

_PINS_OF_A_FREEZE = 20  # people do not write as many by hand
_AT_ONCE = 4


def forgive_bad_lines(spec: EnvironmentSpec) -> None:
    """Turn the problems of a project's lines into warnings. What its code needs is then found by its imports.

    A repository that cannot be reached stays an error if the code imports it: the index has other code by that name.
    """
    tops = {top_of(name.dotted).lower().replace("_", "-") for name in spec.the_project.code.names}
    for line, problem in list(spec.refused):
        lines = [each for each in spec.requirements if each.line == line]
        references = [each for each in spec.references if each.line == line]
        is_imported = any(each.name in tops or likely_name(each.location) in tops for each in references)
        is_of_the_network = any(not each.location.startswith(("/", "file:")) for each in references)
        is_the_users = not line.file.is_relative_to(spec.the_project.folder)
        if is_the_users or (is_imported and is_of_the_network) or problem not in spec.problems:
            continue
        spec.problems.remove(problem)
        spec.references = [each for each in spec.references if each not in references]
        is_only_its_pin = any(is_in_a_family(each.name) for each in lines)
        for each in lines:
            spec.change(each, each.with_versions("") if is_only_its_pin else None)
        spec.warnings.append(f"{problem.message} It is {'unpinned' if is_only_its_pin else 'left out'}.")


def without_what_no_index_has(request: Request, index: PackageIndex) -> Request:
    spec = request.spec.copy()
    lines = [line for line in spec.requirements if line.claim < Claim.FIXED and not request.direct_package(line.name)]
    for line, links in zip(lines, index.pages_of([line.name for line in lines]), strict=True):
        if not links:
            spec.change(line, None, "left out, as no index has a package of that name")
    return replace(request, spec=spec)


def without_what_was_given_up(request: Request) -> Request:
    """Leave out what an earlier attempt failed on, and a freeze's frameworks that the project does not use."""
    spec = request.spec.copy()
    given_up = {hint.package for hint in request.hints if hint.kind == "left-out"}
    spec.requirements = [line for line in spec.requirements if line.name not in given_up or line.claim > Claim.LISTED]
    spec.wanted = [line for line in spec.wanted if line.name not in given_up]
    direct = [each for each in request.direct if each.name not in given_up or each.reference.claim > Claim.LISTED]
    frameworks = [line for line in spec.requirements if framework_of(line.name)]
    if _is_a_freeze(spec) and any(line.claim > Claim.LISTED for line in frameworks):
        for line in frameworks:
            if line.claim == Claim.LISTED and not _is_imported_anywhere(line, spec):
                spec.change(line, None, "left out, as no file imports it")
    return replace(request, spec=spec, direct=direct)


def fitted_to(python: str, request: Request, index: PackageIndex) -> Request:
    """Move each line that has no files for this Python to the nearest release that has."""
    spec = request.spec.copy()
    lines = []
    for line in spec.requirements:
        # A framework has further builds on its own index, and other rules choose among them.
        is_chosen_elsewhere = is_in_a_family(line.name) or request.direct_package(line.name) or line.variant
        if line.claim < Claim.FIXED and applies(line.requirement, python) and not is_chosen_elsewhere:
            lines.append(line)
    fitter = _Fitter(python, request, index)
    index.pages_of([line.name for line in lines])
    with ThreadPoolExecutor(_AT_ONCE) as pool:
        for line, (new, why) in zip(lines, pool.map(fitter.fit, lines), strict=True):
            if new is not line:
                spec.change(line, new, why)
    return replace(request, spec=spec)


class _Fitter:
    def __init__(self, python: str, request: Request, index: PackageIndex) -> None:
        self._python = python
        self._request = request
        self._index = index
        self._is_a_freeze = _is_a_freeze(request.spec)

    def fit(self, line: NamedRequirement) -> tuple[NamedRequirement | None, str]:
        """Return what takes the line's place, and why."""
        (links,) = self._index.pages_of([line.name])
        admitted = history_of(links, line.requirement.specifier)
        is_needed = line.claim == Claim.IMPORTED
        glibc = PRIVATE_GLIBC if is_needed else self._request.glibc
        if any(release.wheel_for(self._python, glibc) for release in admitted):
            return line, ""
        is_used = is_needed or not self._is_a_freeze or _is_imported_anywhere(line, self._request.spec)
        source = self._source(line, admitted)
        if source and (source.is_pure or (is_used and not admitted[-1].wheels_for_linux)):
            return line, ""
        why = f"it has no wheel for Python {self._python} on the target" if admitted else "no index has that release"
        others = [release for release in history_of(links) if release.wheel_for(self._python, self._request.glibc)]
        if not admitted and not others:
            others = [release for release in history_of(links) if release.serves(self._python, glibc)]
        if others and is_used and not line.requirement.specifier:
            return line, ""
        if others and is_used:
            nearest = _nearest(others, line.requirement.specifier)
            if not admitted and not _is_near(nearest, line):
                return line.with_versions(""), f"unpinned, as {why}"
            return line.with_versions(f"=={nearest.version}"), f"taken as {line.name} {nearest.version}, as {why}"
        if is_needed:
            return line, ""
        return None, f"passed over, as {why} and no file imports it"

    def _source(self, line: NamedRequirement, admitted: list[Release]) -> SourcePackage | None:
        if not admitted or admitted[-1].sdist is None:
            return None
        version = str(admitted[-1].version)
        try:
            source = self._index.source(f"{line.name}=={version}", line.name)
        except MlkilnError:
            return None
        if line.pin:  # which spares the resolver a round
            for glibc in (self._request.glibc, PRIVATE_GLIBC):
                if not admitted[-1].wheel_for(self._python, glibc):
                    self._request.sdists_for(self._python, glibc)[line.name, version] = source.metadata.requires
        return source


def _is_near(release: Release, line: NamedRequirement) -> bool:
    wanted = _named_version(line.requirement.specifier)
    return wanted is not None and wanted.release[:2] == release.version.release[:2]


def _named_version(specifier: SpecifierSet) -> Version | None:
    try:
        return min(Version(clause.version.removesuffix(".*")) for clause in specifier)
    except ValueError:
        return None


def _nearest(releases: list[Release], specifier: SpecifierSet) -> Release:
    """Prefer the same series, and then the next release, which is likelier than the last to have all that is used."""
    wanted = _named_version(specifier)
    if wanted is None:
        return releases[-1]
    candidates = [release for release in releases if release.version.release[:2] == wanted.release[:2]] or releases
    return next((release for release in candidates if release.version >= wanted), candidates[-1])


def _is_a_freeze(spec: EnvironmentSpec) -> bool:
    return sum(bool(line.pin) for line in spec.requirements) >= _PINS_OF_A_FREEZE


def _is_imported_anywhere(line: NamedRequirement, spec: EnvironmentSpec) -> bool:
    return any(may_hold(line.name, top) for top in {top_of(name.dotted) for name in spec.the_project.code.elsewhere})
