"""Rewrites the lines that ask for a framework's GPU build in a way that pip cannot serve."""

import copy
from collections.abc import Iterator, Sequence
from dataclasses import replace

from packaging.requirements import Requirement

from mlkiln.base.errors import NoSolution
from mlkiln.base.versions import within
from mlkiln.environment.constraints import Packages
from mlkiln.environment.families import for_the_listed_cuda, listed_releases
from mlkiln.environment.gpu_builds import gpu_extra_lines, gpu_extras
from mlkiln.environment.request import Request
from mlkiln.environment.spec import NamedRequirement
from mlkiln.frameworks.advice import way_to_the_gpu
from mlkiln.frameworks.builds import admitted_builds, is_for_the_cpu
from mlkiln.frameworks.library import framework_of, load_frameworks
from mlkiln.frameworks.model import Framework, OfficialBuild
from mlkiln.frameworks.select import running_gpu_builds

Asked = tuple[Framework, NamedRequirement]


def with_usable_gpu_lines(request: Request) -> Request:
    """Put a ready build in the place of a source, and drop an extra that the best release cannot install."""
    for framework, line in _framework_lines(request):
        builds = _builds_for(framework, line, request)
        if not builds or request.spec.requires_hashes:
            continue
        unusable = framework.gpu_extras and framework.gpu_extras.unusable_for
        if _asks_for_a_source(framework, line, request):
            ready = _renamed(line, builds[0].name)
            request = _replaced(request, line, [ready], f"taken as {ready.requirement}, which is ready built")
        elif unusable and gpu_extras(framework, line.requirement.extras) and within(builds[0].version, unusable):
            request = _without_the_extra(request, framework, line, builds[0])
    return request


def gpu_builds_of_lines(request: Request) -> Iterator[list[OfficialBuild]]:
    """For each line that names a GPU build with no variants, yield those of its releases that run, best first."""
    for framework, line in _framework_lines(request):
        builds = [build for build in _builds_for(framework, line, request) if build.name == line.name]
        if builds and framework.index is None:
            yield builds


def unserved_gpu_extras(request: Request, packages: Packages) -> list[Asked]:
    """Return the lines whose extra asks for the GPU, where these packages have no build for one."""
    unserved = []
    for framework in load_frameworks().values():
        own = [package for package in packages.values() if framework.is_distribution(package.name)]
        if request.target.sms and all(is_for_the_cpu(framework, each.name, each.version) for each in own):
            lines = gpu_extra_lines(framework, request.spec)
            unserved += [(framework, line) for line in lines if line.holds_for_every_python]
    return unserved


def with_builds_for_extras(request: Request, unserved: Sequence[Asked]) -> Request | None:
    """Ask for the GPU builds by their own names. The result is None if one of the lines has no build that runs."""
    for framework, line in unserved:
        builds = _builds_for(framework, line, request)
        for extra in gpu_extras(framework, line.requirement.extras):
            major = extra.groupdict().get("major") or ""
            builds = [build for build in builds if within(str(build.cuda), major)]
        if not builds or request.spec.requires_hashes:
            return None
        request = _without_the_extra(request, framework, line, builds[0])
    return request


def refusal_of_extras(request: Request, unserved: Sequence[Asked], refusal: NoSolution | None) -> NoSolution:
    if refusal is None:
        lines = [str(line.line) for _, line in unserved]
        refusal = NoSolution("\n  ".join(["No release that this allows has that extra and a GPU build:", *lines]))
    for framework, _ in unserved:
        advice = way_to_the_gpu(framework, request.target, request.glibc)
        for sentence in (advice, framework.elsewhere):
            if sentence and not any(sentence in said for said in refusal.suggestions):
                refusal.suggestions.append(sentence)
    return refusal


def _framework_lines(request: Request) -> Iterator[Asked]:
    for line in request.spec.requirements:
        framework = framework_of(line.name)
        if framework and request.target.sms:
            yield framework, line


def _builds_for(framework: Framework, line: NamedRequirement, request: Request) -> list[OfficialBuild]:
    builds = running_gpu_builds(framework, request.target, request.glibc, listed_releases(line.name, request.spec))
    if not framework.has_plugins and line.name not in framework.without_wheels:
        builds = [build for build in builds if build.name == line.name]
    return for_the_listed_cuda(builds, request) or builds


def _asks_for_a_source(framework: Framework, line: NamedRequirement, request: Request) -> bool:
    """Tell a line whose releases have no wheels under its own name, unless the list insists on a source."""
    if line.name not in framework.without_wheels or request.spec.formats.needs_source(line.name):
        return False
    return not admitted_builds(framework.under(line.name), listed_releases(line.name, request.spec))


def _without_the_extra(request: Request, framework: Framework, line: NamedRequirement, build: OfficialBuild) -> Request:
    requirement = copy.copy(line.requirement)
    requirement.extras = {extra for extra in requirement.extras if not gpu_extras(framework, [extra])}
    lines = [replace(line, requirement=requirement)]
    if build.name != line.name:
        lines.append(_renamed(line, build.name))
    taken = " and ".join(str(each.requirement) for each in lines)
    why = "The extra is gone or does not install, and mlkiln supplies CUDA's libraries itself"
    return _replaced(request, line, lines, f"taken as {taken}. {why}")


def _renamed(line: NamedRequirement, name: str) -> NamedRequirement:
    requirement = Requirement(f"{name}{line.requirement.specifier}")
    requirement.marker = line.requirement.marker
    return NamedRequirement(line.line, requirement)


def _replaced(request: Request, line: NamedRequirement, lines: Sequence[NamedRequirement], words: str) -> Request:
    requirements: list[NamedRequirement] = []
    for each in request.spec.requirements:
        requirements += lines if each is line else [each]
    spec = replace(request.spec, requirements=requirements, warnings=list(request.spec.warnings))
    spec.warn(line.line, words)
    return replace(request, spec=spec)
