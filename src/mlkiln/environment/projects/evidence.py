"""Holds the chosen releases against the names that the code uses, by their files and before any is fetched."""

import logging
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor

from packaging.version import Version

from mlkiln.base.names import UsedName
from mlkiln.environment.history import Release, history_of
from mlkiln.environment.index import PackageIndex
from mlkiln.environment.nearest import file_to_read, nearest_release, shows
from mlkiln.environment.projects.placing import by_top, may_hold
from mlkiln.environment.request import Request
from mlkiln.environment.solution import Solution
from mlkiln.environment.spec import Claim
from mlkiln.frameworks.library import framework_of
from mlkiln.inspection.names import Names
from mlkiln.machine.system import PRIVATE_GLIBC
from mlkiln.plan.hints import Hint

log = logging.getLogger(__name__)

_AT_ONCE = 8


def limits_from_names(solution: Solution, request: Request, index: PackageIndex) -> list[Hint]:
    """`request` has the project's lines as it states them."""
    names = by_top(request.spec.the_project.code.names)
    providers = providers_of(list(names), solution, index)

    def limit(top: str) -> Hint | None:
        return _limit(providers[top], names[top], solution, request, index)

    with ThreadPoolExecutor(_AT_ONCE) as pool:
        return [hint for hint in pool.map(limit, providers) if hint]


def providers_of(tops: Sequence[str], solution: Solution, index: PackageIndex) -> dict[str, str]:
    """Return the member that has each of these top modules, where one has."""
    providers = {}
    for top in tops:
        likely = [name for name in solution.packages if may_hold(name, top)]
        likely.sort(key=lambda name: name.replace("-", "_") != top)
        if likely:
            providers[top] = likely[0]
    if len(providers) < len(tops):
        contents = _contents(solution, index)
        for top in tops:
            for name, names in contents.items():
                if names and names.has_module(top):
                    providers.setdefault(top, name)
    return providers


def _contents(solution: Solution, index: PackageIndex) -> Mapping[str, Names | None]:
    with ThreadPoolExecutor(_AT_ONCE) as pool:
        found = pool.map(lambda name: _names_of(name, solution, index), solution.packages)
        return dict(zip(solution.packages, found, strict=True))


def _names_of(name: str, solution: Solution, index: PackageIndex) -> Names | None:
    direct = solution.request.direct_package(name)
    if direct:
        return index.names_at(direct.artifact, direct.source.subfolder if direct.source else "")
    package = solution.packages[name]
    if package.wheels:
        return index.names_in(package.wheels[0])
    (links,) = index.pages_of([name])
    sdists = [release.sdist for release in history_of(links) if str(release.version) == package.version]
    return index.names_in(sdists[0]) if sdists and sdists[0] else None


def _limit(name: str, used: list[UsedName], solution: Solution, request: Request, index: PackageIndex) -> Hint | None:
    package = solution.packages[name]
    contents = _names_of(name, solution, index) if package.wheels and not package.url else None
    if contents is None or not contents.has_module(used[0].top):
        return None
    lacking = [each for each in used if shows(contents, each) is False]
    if not lacking:
        return None
    lacking.sort(key=lambda each: not each.is_imported)
    log.info("%s %s seems to lack %s. Looking for a release that has it", name, package.version, lacking[0].dotted)

    def gained_by(release: Release) -> list[UsedName]:
        """List the lacking names that it has, if it lacks fewer in all, and no further import."""
        link = file_to_read(release)
        other = index.names_in(link) if link else None
        gained = [each for each in lacking if other and shows(other, each)]
        if other is None or not gained:
            return []
        lost = [each for each in used if each not in lacking and shows(other, each) is False]
        # The code once ran, so a later release that shows an attribute may only have gained a stub for it.
        is_older = release.version < Version(package.version)
        is_better = gained[0].is_imported or (is_older and len(gained) > len(lost))
        return gained if is_better and not any(each.is_imported for each in lost) else []

    # Only a failed check is evidence enough against a pin.
    releases = releases_to_search(name, request, index, Claim.LEARNT)
    nearest = nearest_release(releases, Version(package.version), lambda release: bool(gained_by(release)))
    if nearest is None:
        return None
    wanted = gained_by(nearest.release)[0]
    evidence = f"{wanted.where} uses {wanted.dotted}, and {nearest.in_words(name, 'it')}."
    limit = (nearest.limit_on(name),)
    return Hint(kind="works-with", package=name, version=package.version, requirements=limit, evidence=evidence)


def releases_to_search(name: str, request: Request, index: PackageIndex, weakest: Claim) -> list[Release]:
    """List the releases that the lines with at least this claim admit, and that exist for a Python that they allow."""
    (links,) = index.pages_of([name])
    releases = history_of(links)
    for line in (*request.spec.requirements, *request.spec.constraints):
        framework = framework_of(line.name)
        is_meant = line.name == name or (framework is not None and framework is framework_of(name))
        if is_meant and line.claim >= weakest:
            releases = [each for each in releases if line.admits(str(each.version))]
    return [each for each in releases if any(each.serves(python, PRIVATE_GLIBC) for python in request.pythons)]
