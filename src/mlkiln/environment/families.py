"""What a list says about a framework and its companions: which releases, which variant and which index."""

import copy
import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet

from mlkiln.base.requirements import without_variant
from mlkiln.base.versions import major_minor, release_of, within
from mlkiln.environment.request import Request
from mlkiln.environment.spec import EnvironmentSpec, Line, NamedRequirement
from mlkiln.frameworks.library import load_frameworks
from mlkiln.frameworks.model import Framework, OfficialBuild

_VARIANT_OF_A_PAGE = re.compile(r"/(cu\d+|cpu)(/[^/]+\.html)?/?$")


def chosen_frameworks() -> list[Framework]:
    """Return each framework under each of its distributions that have GPU builds. mlkiln chooses their releases."""
    chosen = []
    for framework in load_frameworks().values():
        chosen += [framework.under(name) for name in framework.gpu_distributions]
    return chosen


def with_own_index() -> list[Framework]:
    """Return the frameworks that have a variant of each release for each CUDA."""
    return [framework for framework in load_frameworks().values() if framework.index]


def listed_releases(name: str, spec: EnvironmentSpec) -> SpecifierSet:
    """Join what the list's requirements and constraints say of a package's release."""
    specifier = SpecifierSet()
    for line in (*spec.requirements, *spec.constraints):
        if line.name == name:
            specifier &= without_variant(line.requirement.specifier)
    return specifier


def for_the_listed_cuda(builds: Sequence[OfficialBuild], request: Request) -> list[OfficialBuild]:
    """Return the builds that a conda list's own toolkit serves, and that exist for a Python that it allows."""
    served = []
    for build in builds:
        has_a_python = any(within(python, build.python) for python in request.pythons)
        if build.gets_libraries and has_a_python and request.spec.cuda_lines.serve(str(build.cuda)):
            served.append(build)
    return served


def is_in_a_family(name: str) -> bool:
    return any(name in framework.family for framework in with_own_index())


def folder_of_variants(framework: Framework, url: str) -> str | None:
    """Return the folder that holds all variants, if the URL is of the framework's own index."""
    match = framework.index and re.fullmatch(framework.index.pages, url)
    return match["base"] if match else None


def index_pages(framework: Framework, spec: EnvironmentSpec) -> dict[str, str]:
    """Return the list's URLs of the framework's own index, each with the folder that holds all variants."""
    pages: dict[str, str] = {}
    for option in spec.indexes:
        folder = folder_of_variants(framework, option.url)
        if folder:
            pages[option.url] = folder
    return pages


def named_variant(framework: Framework, spec: EnvironmentSpec) -> str | None:
    """Return the variant that a pin such as ==1.12.1+cu113 insists on."""
    for requirement in spec.requirements:
        if framework.index and requirement.name in framework.with_variants and requirement.variant:
            return requirement.variant
    return None


def preferred_variant(framework: Framework, request: Request) -> str | None:
    """Return the variant that a pin, an index's URL or a conda spec asks for."""
    named = named_variant(framework, request.spec)
    if named or framework.index is None:
        return named
    for url in (request.mirrors.get(framework.name, ""), *index_pages(framework, request.spec)):
        variant = variant_of_page(url)
        if variant:
            return variant
    return request.spec.variant


def variant_of_page(url: str) -> str | None:
    match = _VARIANT_OF_A_PAGE.search(url)
    return match[1] if match else None


def added_line(requirement: str) -> NamedRequirement:
    """Return a constraint of mlkiln's own, in the form of one of the list."""
    return NamedRequirement(Line.of_mlkiln(requirement), Requirement(requirement))


def without_variants(spec: EnvironmentSpec, is_meant: Callable[[NamedRequirement], bool]) -> EnvironmentSpec:
    """Return a copy of the list in which those lines have lost what follows the + of their pins."""

    def changed(line: NamedRequirement) -> NamedRequirement:
        if not line.variant or not is_meant(line):
            return line
        requirement = copy.copy(line.requirement)
        requirement.specifier = without_variant(requirement.specifier)
        return replace(line, requirement=requirement)

    requirements = [changed(line) for line in spec.requirements]
    constraints = [changed(line) for line in spec.constraints]
    return replace(spec, requirements=requirements, constraints=constraints, problems=list(spec.problems))


def refuse_mismatched_pins(framework: Framework, spec: EnvironmentSpec) -> None:
    """Refuse a pin for AMD's GPUs, and a companion that is pinned for another release of the framework."""
    pins = {line.name: line for line in spec.requirements if line.name in framework.family and release_of(line.pin)}
    release = None
    if framework.package in pins:
        release = release_of(pins[framework.package].pin)
    for line in pins.values():
        if line.variant.startswith("rocm"):
            spec.refuse(line.line, "this is for AMD's GPUs.", "Remove the + and what follows it.")
        if release and line.name in framework.companions:
            _refuse_other_series(line, framework, release, spec)


def _refuse_other_series(line: NamedRequirement, framework: Framework, release: str, spec: EnvironmentSpec) -> None:
    companion = framework.companions[line.name]
    series = companion.series_for(release)
    if series and within(release, companion.tied_for) and major_minor(str(release_of(line.pin))) != series:
        spec.refuse(
            line.line,
            f"this is for another release of {framework.package} than {release}.",
            f"{line.name} {series}.0 and its patch releases go with {framework.package} {major_minor(release)}.",
        )
