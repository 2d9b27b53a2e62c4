"""Turns the ranking of a framework's official builds into constraints and links for the resolver."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from packaging.specifiers import SpecifierSet

from mlkiln.base.errors import BadInput, NoSolution
from mlkiln.base.invocation import invocation
from mlkiln.base.requirements import without_variant
from mlkiln.base.resolution import Link
from mlkiln.base.versions import at_least, numbers
from mlkiln.environment.families import named_variant, preferred_variant
from mlkiln.environment.index import PackageIndex
from mlkiln.environment.own_index import OwnIndexReader
from mlkiln.environment.request import Request
from mlkiln.frameworks.builds import build_of, index_builds, pypi_builds
from mlkiln.frameworks.model import Framework, OfficialBuild
from mlkiln.frameworks.select import Candidate, Preferences, rank_builds
from mlkiln.machine.model import Target

_PATCH_RELEASES = range(4)


@dataclass(frozen=True)
class Selection:
    """What the resolver must keep to, so that it takes a build of the framework that runs on the target."""

    framework: Framework
    constraints: Sequence[str] = ()
    links: Sequence[Link] = ()  # the files of those releases for which another build than PyPI's is better
    without_cudnn: Sequence[OfficialBuild] = ()  # admitted for want of any other
    unreachable: str = ""  # a page of the framework's own index that could not be read
    refusal: NoSolution | None = None  # if no build that the list allows runs


def select_builds(
    framework: Framework, request: Request, glibc: str, index: PackageIndex, others: Collection[str]
) -> Selection:
    """Choose the builds. `others` are the packages beyond its family whose variants are wanted too."""
    preferred = preferred_variant(framework, request)
    if not request.target.sms and preferred != "cpu":
        raise BadInput(
            f"No GPU is visible and none was named, so there is none to choose {framework.title} for.",
            "Name the GPU with --arch, for example --arch P100, or give a profile as --target.",
        )
    target = Target(gpus=request.target.gpus, driver=request.target.driver, glibc=glibc)
    preferences = Preferences(on_gpu=bool(target.sms), variant=preferred)
    pages = OwnIndexReader(framework, request, index, others)
    allowed = _allowed_builds(framework, request)
    named = named_variant(framework, request.spec)
    if not allowed:  # the tables lack the release, so the wheel itself will be read and judged
        links = pages.files(named, None) if named else []
        return Selection(framework, links=links, unreachable=pages.unreachable)

    candidates = rank_builds(_builds_to_consider(framework, allowed, preferred, named), target, preferences)
    chosen, links = _choose(candidates, preferred, pages)
    without_cudnn = [candidate.build for candidate in chosen if not candidate.has_cudnn]
    constraints = []
    refusal = None
    if named:
        if not candidates[0].runs:
            refusal = _refusal(f"{framework.package} {candidates[0].build.series}+{named}", candidates[0])
    elif chosen:
        constraints = _constraints(framework, allowed, chosen)
    else:
        refusal = _refusal_of_all(framework, allowed[-1], target, preferences)
    return Selection(framework, constraints, links, without_cudnn, pages.unreachable, refusal)


def _allowed_builds(framework: Framework, request: Request) -> list[OfficialBuild]:
    """Return PyPI's builds of the series that the list allows, oldest first."""
    specifier = SpecifierSet()
    for line in (*request.spec.requirements, *request.spec.constraints):
        if line.name == framework.package:
            specifier &= without_variant(line.requirement.specifier)
    allowed = []
    for build in pypi_builds(framework):
        if any(specifier.contains(f"{build.series}.{patch}") for patch in _PATCH_RELEASES):
            allowed.append(build)
    return allowed


def _builds_to_consider(
    framework: Framework, allowed: list[OfficialBuild], preferred: str | None, named: str | None
) -> list[OfficialBuild]:
    builds = []
    if preferred:
        for build in allowed:
            builds.append(build_of(framework, build.version, preferred) or build)
    if named:
        return builds
    versions = {build.version for build in allowed}
    builds += allowed
    builds += [build for build in index_builds(framework) if build.version in versions]
    return builds


def _choose(
    candidates: list[Candidate], preferred: str | None, pages: OwnIndexReader
) -> tuple[list[Candidate], list[Link]]:
    """Take the best build of each series that runs and can be had."""
    chosen: dict[str, Candidate] = {}
    links: list[Link] = []
    on_pypi = [each.build.series for each in candidates if each.runs and each.build.source == "pypi"]
    for candidate in candidates:
        build = candidate.build
        if build.series in chosen or not candidate.runs:
            continue
        if not candidate.has_cudnn and any(other.has_cudnn for other in chosen.values()):
            continue
        if build.source == "index":
            # Many sites cannot reach that index, so it is asked only if the list wants it or it has something newer.
            if build.variant != preferred and any(at_least(series, build.series) for series in on_pypi):
                continue
            files = pages.files(build.variant, build.series)
            if not files:
                continue
            links += files
        chosen[build.series] = candidate
    return list(chosen.values()), links


def _constraints(framework: Framework, allowed: list[OfficialBuild], chosen: Iterable[Candidate]) -> list[str]:
    running = {candidate.build.series for candidate in chosen}
    constraints = [f"{framework.package}!={build.series}.*" for build in allowed if build.series not in running]
    known = sorted((build.series for build in pypi_builds(framework)), key=numbers)
    major, minor = numbers(known[-1])
    constraints.append(f"{framework.package}>={known[0]},<{major}.{minor + 1}")
    return constraints


def _refusal(what: str, candidate: Candidate, *suggestions: str) -> NoSolution:
    reasons = [problem.message for problem in candidate.obstacles]
    return NoSolution("\n  ".join([f"{what} does not run on the target:", *reasons]), *suggestions)


def _refusal_of_all(
    framework: Framework, newest_allowed: OfficialBuild, target: Target, preferences: Preferences
) -> NoSolution:
    suggestions = []
    best = rank_builds(pypi_builds(framework), target, preferences)[0]
    if best.runs:
        suggestions.append(f"PyPI's {framework.package} {best.build.series} does run there.")
    suggestions.append(f"`{invocation(f'plan --recipe {framework.name}')}` shows what building it would take.")
    (candidate,) = rank_builds([newest_allowed], target, preferences)
    return _refusal(f"The official {framework.package} {newest_allowed.series}", candidate, *suggestions)
