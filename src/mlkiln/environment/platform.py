"""Chooses an environment's Python and glibc, by resolving for each in turn."""

import copy
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet

from mlkiln.base.errors import MlkilnError, NoSolution, Unavailable
from mlkiln.base.requirements import name_and_version, newest_patch, supports_python, without_variant
from mlkiln.base.versions import at_least, major_minor, numbers, release_of, within
from mlkiln.base.wheel_tags import best_wheel
from mlkiln.catalog.model import load_catalog
from mlkiln.catalog.pythons import load_python_data
from mlkiln.environment.families import chosen_frameworks, named_variant, with_own_index, without_variants
from mlkiln.environment.framework_builds import Selection
from mlkiln.environment.gpu_lines import (
    gpu_builds_of_lines,
    refusal_of_extras,
    unserved_gpu_extras,
    with_builds_for_extras,
    with_usable_gpu_lines,
)
from mlkiln.environment.history import days_after
from mlkiln.environment.index import PackageIndex, wheels_of
from mlkiln.environment.limits import with_learnt_limits
from mlkiln.environment.missing import refuse_missing_packages
from mlkiln.environment.one_build import variant_in_words, variant_of
from mlkiln.environment.request import Request
from mlkiln.environment.resolver import solve
from mlkiln.environment.solution import Solution, Unsolvable
from mlkiln.environment.spec import NamedRequirement
from mlkiln.environment.true_glibc import lacks_glibc
from mlkiln.frameworks.builds import build_of
from mlkiln.frameworks.model import Framework
from mlkiln.machine.system import PRIVATE_GLIBC
from mlkiln.options import flag_of

_PYTHONS_TRIED = 4
_DAYS_TO_CATCH_UP = 400  # from a Python's release until the frameworks and their packages have wheels for it


def resolve_list(request: Request, index: PackageIndex) -> Solution:
    return resolve_environment(with_learnt_limits(request), index, _resolve)


def resolve_environment(
    request: Request, index: PackageIndex, resolve: Callable[[Request, PackageIndex], Solution]
) -> Solution:
    """Return the solution for the best Python, on the target's own glibc if there is one for that."""
    request = with_usable_gpu_lines(request)
    refusal = None
    try:
        solution = resolve(request, index)
        unserved = unserved_gpu_extras(request, solution.packages)
        if not unserved:
            return solution
    except NoSolution as error:
        refusal = error
        unserved = unserved_gpu_extras(request, {})
        if not unserved:
            raise
    other = with_builds_for_extras(request, unserved)
    if other:
        with suppress(NoSolution):
            return resolve(other, index)
    raise refusal_of_extras(request, unserved, refusal)


def _resolve(request: Request, index: PackageIndex) -> Solution:
    # Looking up every pin is slow, so a Python that suits the frameworks gets the first try.
    frameworks = {framework.package for framework in chosen_frameworks()}
    framework_lines = [line for line in request.spec.requirements if line.name in frameworks]
    with suppress(NoSolution):
        solution = _solve_for_any(request, index, rank_pythons(request, framework_lines, index)[:1])
        if not compiled_despite_wheels(solution, index):
            return solution
    refuse_missing_packages(request.spec, index)
    request.spec.raise_problems()
    pythons = rank_pythons(request, request.spec.requirements, index)[:_PYTHONS_TRIED]
    try:
        return _solve_for_any(request, index, pythons)
    except Unsolvable as refusal:
        if refusal.unreachable is None:
            raise
        framework = refusal.unreachable.framework
        stand_in = _with_the_same_cuda_from_pypi(framework, request, index, pythons)
        if stand_in:
            return stand_in
        raise Unavailable(
            f"{unreachable_in_words(refusal.unreachable)}\n{refusal.message}",
            _what_pypi_has(framework, request, index, pythons),
            *refusal.suggestions,
            _how_to_name_a_mirror(framework),
        ) from None


def unreachable_in_words(selection: Selection) -> str:
    return f"{selection.framework.title}'s index cannot be reached at {selection.unreachable}."


def rank_pythons(request: Request, lines: Sequence[NamedRequirement], index: PackageIndex) -> list[str]:
    """Return the Pythons that the request allows. The best has wheels for most lines, and is near the running one."""
    pythons = _allowed_pythons(request)
    if request.target.python:
        return pythons
    lines = [*lines, *(line for line in request.spec.constraints if line.line.is_mlkilns and line not in lines)]
    frameworks = {framework.package for framework in with_own_index()}
    lines_without_wheel = dict.fromkeys(pythons, 0)
    for builds in gpu_builds_of_lines(request):
        for python in pythons:
            if not any(within(python, build.python) for build in builds):
                lines_without_wheel[python] += len(lines)
            elif not within(python, builds[0].python):
                lines_without_wheel[python] += 1
    newest_of_a_framework = set()
    # Few packages of today serve the oldest Python, so it is taken only if the lines or their day speak for it.
    oldest = load_catalog().host.python[0]
    needs_the_oldest = pythons == [oldest] or bool(request.spec.as_of)
    for line in lines:
        if not line.requirement.specifier or not line.holds_for_every_python:
            continue
        wheels = wheels_of(index, str(line.requirement))
        served = [python for python in pythons if best_wheel(wheels, python, PRIVATE_GLIBC)]
        ruled_out = _ruled_out_by_requires_python(line, pythons, index)
        if set(served) - set(ruled_out) == {oldest}:
            needs_the_oldest = True
        for python in ruled_out:
            lines_without_wheel[python] += len(lines)  # that is worse than any number of compilations
        for python in set(pythons) - set(served):
            lines_without_wheel[python] += 1
        # A framework's support of its newest Python is often partial: its compiler has lagged by a release or two.
        if served and line.name in frameworks:
            newest_of_a_framework.add(served[-1])
    usual = _usual_python(request.spec.as_of)

    def drawbacks(python: str) -> tuple[int, bool, bool, int, int]:
        is_unwished = not request.spec.preferred_python.contains(newest_patch(python))
        minor = numbers(python)[1]
        is_new = python in newest_of_a_framework and not request.spec.as_of
        return lines_without_wheel[python], is_unwished, is_new, abs(minor - usual), -minor

    return sorted([python for python in pythons if python != oldest or needs_the_oldest], key=drawbacks)


def _usual_python(day: str) -> int:
    """Return the minor version of the Python that most packages had wheels for on that day, or of the running one."""
    if not day:
        return sys.version_info.minor
    released = load_python_data().released
    settled = [python for python in released if days_after(released[python], _DAYS_TO_CATCH_UP) <= day]
    return numbers(settled[-1] if settled else next(iter(released)))[1]


def _ruled_out_by_requires_python(line: NamedRequirement, pythons: Sequence[str], index: PackageIndex) -> list[str]:
    (links,) = index.pages_of([line.name])
    ranges = set()
    for link in links:
        if line.requirement.specifier.contains(name_and_version(link.file)[1], prereleases=True):
            ranges.add(link.requires_python)
    return [python for python in pythons if ranges and not any(supports_python(each, python) for each in ranges)]


def _allowed_pythons(request: Request) -> list[str]:
    if not request.pythons:
        available = ", ".join(load_catalog().host.python)
        raise NoSolution(
            f"mlkiln has no Python {request.target.python or request.spec.python}, only {available}.",
            "Name one of those with --python.",
        )
    return request.pythons


def _solve_for_any(request: Request, index: PackageIndex, pythons: Sequence[str]) -> Solution:
    """Return the first solution. If there is none, raise the refusal for the best Python."""
    refusals = []
    for python in pythons:
        try:
            return solve_on_any_glibc(request, index, python)
        except Unsolvable as refusal:
            refusals.append(refusal)
    raise refusals[0]


def solve_on_any_glibc(request: Request, index: PackageIndex, python: str) -> Solution:
    try:
        solution = solve(request, index, python, request.glibc)
        if at_least(request.glibc, PRIVATE_GLIBC) or not lacks_glibc(solution.packages, request):
            return solution
    except Unsolvable:
        if at_least(request.glibc, PRIVATE_GLIBC):
            raise
    return solve(request, index, python, PRIVATE_GLIBC)


def compiled_despite_wheels(solution: Solution, index: PackageIndex) -> list[str]:
    """List the releases whose compilation another Python might spare."""
    sources = [package for package in solution.packages.values() if not package.wheels and not package.url]
    releases = [f"{package.name}=={package.version}" for package in sources]
    return [release for release in releases if wheels_of(index, release)]


def _with_the_same_cuda_from_pypi(
    framework: Framework, request: Request, index: PackageIndex, pythons: Sequence[str]
) -> Solution | None:
    """Take PyPI's files in place of a named variant, if they are built for the same CUDA."""
    named = named_variant(framework, request.spec)
    if named is None or any(line.variant and line.hashes for line in request.spec.requirements):
        return None
    spec = without_variants(request.spec, lambda line: line.name in framework.with_variants and line.variant == named)
    spec.variant = named
    try:
        solution = _solve_for_any(replace(request, spec=spec), index, pythons)
    except NoSolution:
        return None
    package = solution.packages.get(framework.package)
    if package is None or variant_of(framework, package) != named:
        return None
    warning = (
        f"PyPI's {package.name} {package.version} is taken in place of +{named}, "
        f"since it is built for {variant_in_words(named)} too."
    )
    return replace(solution, warnings=[*solution.warnings, warning])


def _what_pypi_has(framework: Framework, request: Request, index: PackageIndex, pythons: Sequence[str]) -> str:
    """Say which releases would resolve without the framework's own index, if any would."""
    spec = replace(request.spec, indexes=[], variant=None)
    spec.requirements = [_loosened(line, framework) for line in spec.requirements]
    try:
        packages = _solve_for_any(replace(request, spec=spec), index, pythons).packages
    except MlkilnError:
        return ""
    if framework.package not in packages:
        return ""
    pins = " and ".join(f"{name}=={packages[name].version}" for name in framework.family if name in packages)
    build = build_of(framework, packages[framework.package].version)
    if build:
        pins += f" (CUDA {build.cuda})"
    return f"PyPI's {pins} would resolve, and run on this target."


def _loosened(line: NamedRequirement, framework: Framework) -> NamedRequirement:
    """Drop a pin's variant. A companion may then be any patch release, since PyPI lacks some."""
    if line.name not in framework.family:
        return line
    requirement: Requirement = copy.copy(line.requirement)
    requirement.specifier = without_variant(requirement.specifier)
    release = release_of(line.pin)
    if release and line.name in framework.companions:
        requirement.specifier = SpecifierSet(f"=={major_minor(release)}.*")
    return replace(line, requirement=requirement)


def _how_to_name_a_mirror(framework: Framework) -> str:
    if framework.index and framework.index.mirror_option:
        return f"{flag_of(framework.index.mirror_option)} names a mirror of {framework.title}'s index."
    return "`rewrites` in mlkiln's settings names a mirror: docs/reference/settings.md."
