"""Gives a project's frameworks their GPU builds, which often go by other names than the modules that it imports."""

from dataclasses import dataclass, replace

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.version import Version

from mlkiln.base.versions import at_least, major_minor, numbers
from mlkiln.environment.gpu_builds import gpu_extra_lines
from mlkiln.environment.history import history_of, newest_by
from mlkiln.environment.index import PackageIndex
from mlkiln.environment.request import Request
from mlkiln.environment.spec import Claim, EnvironmentSpec, Line, NamedRequirement
from mlkiln.frameworks.builds import row_of
from mlkiln.frameworks.library import load_frameworks
from mlkiln.frameworks.model import Framework, OfficialBuild
from mlkiln.frameworks.select import running_gpu_builds


@dataclass(frozen=True)
class _Offer:
    """A release that uses the target's GPU."""

    build: OfficialBuild
    version: Version
    day: str


def with_gpu_builds(request: Request, index: PackageIndex) -> Request:
    spec = request.spec.copy()
    for framework in load_frameworks().values():
        lines = [line for line in spec.requirements if framework.is_distribution(line.name)]
        is_settled = any(line.claim == Claim.FIXED or line.variant or request.direct_package(line.name) for line in lines)
        # A framework with an index of its own has one name, and the resolver's rules choose among its builds.
        if lines and request.target.sms and not (is_settled or framework.index or gpu_extra_lines(framework, spec)):
            _take_gpu_build(framework, lines, spec, _offers(framework, request, index), request.glibc, index)
    return replace(request, spec=spec)


def _offers(framework: Framework, request: Request, index: PackageIndex) -> list[_Offer]:
    running = running_gpu_builds(framework, request.target, request.glibc)
    names = list(dict.fromkeys(build.name for build in running))
    offers = []
    for name, links in zip(names, index.pages_of(names), strict=True):
        for release in history_of(links):
            row = row_of(framework.under(name), str(release.version))
            runs = row and any((row.name, row.version) == (build.name, build.version) for build in running)
            if row and runs and any(release.serves(python, row.glibc) for python in request.pythons):
                offers.append(_Offer(row, release.version, release.day))
    return offers


def _take_gpu_build(
    framework: Framework,
    lines: list[NamedRequirement],
    spec: EnvironmentSpec,
    offers: list[_Offer],
    glibc: str,
    index: PackageIndex,
) -> None:
    limits = [line for line in spec.constraints if framework.is_distribution(line.name)]
    stated = [*lines, *limits]
    # The GPU counts for more than a wish, and for more than a pin if the major version stays.
    for weakest in (Claim.WISHED, Claim.LEARNT):
        versions = _joined([line for line in stated if line.claim >= weakest])
        admitted = [offer for offer in offers if versions.contains(offer.version)]
        if admitted:
            break
    else:
        admitted = _next_after(versions, offers, lines[0].name, index)
        if not admitted:
            return
        versions = SpecifierSet(f"=={admitted[0].version}")
    offer = _of_the_time(admitted, framework, spec.as_of, glibc)
    name = offer.build.name
    claim = max(line.claim for line in lines)
    spec.constraints = [line for line in spec.constraints if line not in limits]
    if framework.has_plugins:
        for line in lines:
            spec.change(line, line if line.requirement.specifier.contains(offer.version) else line.with_versions(""))
        spec.requirements.append(NamedRequirement(lines[0].line, Requirement(f"{name}=={offer.version}"), claim=claim))
        return
    new = NamedRequirement(lines[0].line, Requirement(f"{name}{versions}"), claim=claim)
    is_the_same = name == lines[0].name and lines[0].requirement.specifier.contains(offer.version)
    spec.change(lines[0], new, "" if is_the_same else f"taken as {new.requirement}, which uses the target's GPU")
    for line in lines[1:]:
        spec.change(line, None)
    # So that the Python is chosen for this series.
    series = Requirement(f"{name}=={major_minor(str(offer.version))}.*")
    spec.wish(NamedRequirement(Line.of_mlkiln(str(series)), series))


def _joined(lines: list[NamedRequirement]) -> SpecifierSet:
    versions = SpecifierSet()
    for line in lines:
        versions &= line.requirement.specifier
    return versions


def _next_after(versions: SpecifierSet, offers: list[_Offer], name: str, index: PackageIndex) -> list[_Offer]:
    """Return the offers of the first later series, if it has the same major version and that is not 0."""
    (links,) = index.pages_of([name])
    wanted = newest_by("9999", history_of(links, versions))
    if wanted is None or not wanted.version.major:
        return []
    later = [each for each in offers if each.version > wanted.version and each.version.major == wanted.version.major]
    later.sort(key=lambda offer: offer.version)
    return [offer for offer in later if offer.version == later[0].version]


def _of_the_time(offers: list[_Offer], framework: Framework, day: str, glibc: str) -> _Offer:
    """Take the newest by that day, or else the first after it. One that needs no private glibc is better than either."""
    offers = [offer for offer in offers if at_least(glibc, offer.build.glibc)] or offers
    in_time = [offer for offer in offers if offer.day <= day]
    version = max(offer.version for offer in in_time) if in_time else min(offer.version for offer in offers)
    same = [offer for offer in offers if offer.version.release[:2] == version.release[:2]]

    def merit(offer: _Offer) -> tuple[object, ...]:
        has_the_usual_name = offer.build.name == framework.package
        return offer in in_time, numbers(offer.build.version), has_the_usual_name, numbers(str(offer.build.cuda))

    best = max(same, key=merit).build
    return max((offer for offer in same if offer.build == best), key=lambda offer: (offer in in_time, offer.version))
