"""Gives a project's frameworks their GPU builds, which often go by other names than the modules that it imports."""

from dataclasses import dataclass, replace

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.version import Version

from mlkiln.base.versions import at_least, major_minor, numbers
from mlkiln.environment.gpu_builds import gpu_extra_lines
from mlkiln.environment.history import history_of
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
        is_settled = any(
            line.claim == Claim.FIXED or line.variant or request.direct_package(line.name) for line in lines
        )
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
    admitted = _admitted(offers, [*lines, *limits], glibc, index)
    if not admitted:
        return
    offer = _of_the_time(admitted, framework, spec.as_of, glibc)
    name = offer.build.name
    release = str(offer.version)
    spec.constraints = [line for line in spec.constraints if line not in limits]
    spec.constraints += [_renamed(line, name) for line in limits if line.admits(release) and not framework.has_plugins]
    first = max(lines, key=lambda line: line.claim)
    if framework.has_plugins:
        for line in lines:
            if not line.admits(release):
                spec.change(
                    line, line.with_versions(""), f"taken as {line.name} {release}, which uses the target's GPU"
                )
        spec.requirements.append(_renamed(first, name).with_versions(f"=={release}"))
        return
    new = _renamed(first, name)
    if not first.admits(release):
        new = new.with_versions(f"=={release}")
    is_the_same = str(new.requirement) == str(first.requirement)
    spec.change(first, new, "" if is_the_same else f"taken as {new.requirement}, which uses the target's GPU")
    for line in lines:
        if line is not first:
            spec.change(line, None)
    if not new.pin:  # so that the Python is chosen for this series
        series = Requirement(f"{name}=={major_minor(release)}.*")
        spec.wish(NamedRequirement(Line.of_mlkiln(str(series)), series))


def _admitted(offers: list[_Offer], lines: list[NamedRequirement], glibc: str, index: PackageIndex) -> list[_Offer]:
    """The GPU counts for more than a wish, and for more than a pin if the major version stays."""
    for weakest in (Claim.WISHED, Claim.LEARNT, Claim.LISTED, Claim.FIXED):
        kept = [line for line in lines if line.claim >= weakest]
        versions = _joined(kept)
        (links,) = index.pages_of([lines[0].name])
        releases = history_of(links, versions)
        admitted = [offer for offer in offers if versions.contains(offer.version)]
        if admitted or releases:  # else the lines contradict each other
            return admitted or _next_after(releases[-1].version, offers, glibc)
    return []


def _renamed(line: NamedRequirement, name: str) -> NamedRequirement:
    if line.name == name:
        return line
    return NamedRequirement(line.line, Requirement(f"{name}{line.requirement.specifier}"), claim=line.claim)


def _joined(lines: list[NamedRequirement]) -> SpecifierSet:
    versions = SpecifierSet()
    for line in lines:
        versions &= line.requirement.specifier
    return versions


def _next_after(wanted: Version, offers: list[_Offer], glibc: str) -> list[_Offer]:
    """Return the offers of the next series that has the same major version, unless that is 0 and promises nothing."""
    later = [each for each in offers if each.version > wanted and each.version.major == wanted.major != 0]
    later = _on_its_own_glibc(later, glibc)
    series = min((offer.version.release[:2] for offer in later), default=None)
    return [offer for offer in later if offer.version.release[:2] == series]


def _on_its_own_glibc(offers: list[_Offer], glibc: str) -> list[_Offer]:
    return [offer for offer in offers if at_least(glibc, offer.build.glibc)] or offers


def _of_the_time(offers: list[_Offer], framework: Framework, day: str, glibc: str) -> _Offer:
    """Take the newest by that day, or else the first after it, and if possible one that needs no private glibc."""
    offers = _on_its_own_glibc(offers, glibc)
    in_time = [offer for offer in offers if offer.day <= day]
    version = max(offer.version for offer in in_time) if in_time else min(offer.version for offer in offers)
    same = [offer for offer in offers if offer.version.release[:2] == version.release[:2]]

    def merit(offer: _Offer) -> tuple[object, ...]:
        has_the_usual_name = offer.build.name == framework.package
        return offer in in_time, numbers(offer.build.version), has_the_usual_name, numbers(str(offer.build.cuda))

    best = max(same, key=merit).build
    return max((offer for offer in same if offer.build == best), key=lambda offer: (offer in in_time, offer.version))
