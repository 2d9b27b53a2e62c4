"""Turns the ranking of a framework's official builds into constraints and links for the resolver."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from mlkiln.base.errors import BadInput, NoSolution
from mlkiln.base.invocation import invocation
from mlkiln.base.resolution import Link
from mlkiln.base.versions import at_least, numbers
from mlkiln.environment.families import listed_releases, named_variant, preferred_variant
from mlkiln.environment.index import PackageIndex
from mlkiln.environment.own_index import OwnIndexReader
from mlkiln.environment.request import Request
from mlkiln.frameworks.advice import way_to_the_gpu
from mlkiln.frameworks.builds import admitted_builds, build_of, end_of, index_builds, pypi_builds
from mlkiln.frameworks.library import load_frameworks
from mlkiln.frameworks.model import Framework, OfficialBuild
from mlkiln.frameworks.select import Candidate, Preferences, rank_builds
from mlkiln.machine.model import Target
from mlkiln.recipe.library import family_members


@dataclass(frozen=True)
class Selection:
    """What the resolver must keep to, so that it takes a build of the framework that runs on the target."""

    framework: Framework
    constraints: Sequence[str] = ()
    links: Sequence[Link] = ()  # the files of those releases for which another build than PyPI's is better
    without_cudnn: Sequence[OfficialBuild] = ()  # admitted for want of any other
    unreachable: str = ""  # a page of the framework's own index that could not be read
    refusal: NoSolution | None = None  # if no build that the list allows runs
    is_binding: bool = True  # else the list is met without the GPU


def select_builds(
    framework: Framework, request: Request, glibc: str, index: PackageIndex, others: Collection[str]
) -> Selection:
    """Choose the builds. `others` are the packages beyond its family whose variants are wanted too."""
    preferred = preferred_variant(framework, request)
    if not request.target.sms and framework.index is None:
        return Selection(framework, is_binding=False)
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
        refusal = _refusal_of_all(framework, _nearest_miss(framework, allowed, candidates), target, preferences, request)
    return Selection(framework, constraints, links, without_cudnn, pages.unreachable, refusal)


def _allowed_builds(framework: Framework, request: Request) -> list[OfficialBuild]:
    """Return PyPI's GPU builds that the list allows, oldest first. A conda list may narrow them to its CUDA."""
    builds = admitted_builds(framework, listed_releases(framework.package, request.spec))
    allowed = [build for build in builds if build.cuda]
    of_its_cuda = [build for build in allowed if framework.run_time and request.spec.cuda_lines.serve(str(build.cuda))]
    target = Target(gpus=request.target.gpus, driver=request.target.driver)
    if any(candidate.runs for candidate in rank_builds(of_its_cuda, target, Preferences(on_gpu=True))):
        return of_its_cuda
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
        if build.version in chosen or not candidate.runs:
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
        chosen[build.version] = candidate
    return list(chosen.values()), links


def _constraints(framework: Framework, allowed: list[OfficialBuild], chosen: Iterable[Candidate]) -> list[str]:
    """Admit the releases from the oldest to the newest that run, but for the series between them that do not."""
    running = {candidate.build.version for candidate in chosen}
    rows = [row for row in allowed if row.version in running]
    constraints = []
    for row in allowed[allowed.index(rows[0]) : allowed.index(rows[-1])]:
        if row.version not in running and row.since is None:
            constraints.append(f"{framework.package}!={row.series}.*")
    constraints.append(f"{framework.package}>={rows[0].first},<{end_of(framework, rows[-1])}")
    return constraints


def _refusal(what: str, candidate: Candidate, *suggestions: str) -> NoSolution:
    reasons = [problem.message for problem in candidate.obstacles]
    return NoSolution("\n  ".join([f"{what} does not run on the target:", *reasons]), *suggestions)


def _nearest_miss(framework: Framework, allowed: list[OfficialBuild], candidates: list[Candidate]) -> OfficialBuild:
    """Pick the build whose obstacles to show. With no variants, only an older release asks less of the driver."""
    if framework.index:
        return allowed[-1]
    return min(candidates, key=lambda each: (len(each.obstacles), numbers(each.build.cuda or "0"))).build


def _refusal_of_all(
    framework: Framework, shown: OfficialBuild, target: Target, preferences: Preferences, request: Request
) -> NoSolution:
    suggestions = []
    if framework.index:
        best = rank_builds(pypi_builds(framework), target, preferences)[0]
        if best.runs:
            suggestions.append(f"PyPI's {framework.package} {best.build.series} does run there.")
    else:
        suggestions.append(way_to_the_gpu(load_frameworks()[framework.name], request.target, request.glibc))
    if family_members(framework.name):
        suggestions.append(f"`{invocation(f'plan --recipe {framework.name}')}` shows what building it would take.")
    (candidate,) = rank_builds([shown], target, preferences)
    return _refusal(f"The official {framework.package} {shown.series}", candidate, *suggestions)
