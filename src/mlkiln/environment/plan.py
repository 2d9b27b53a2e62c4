"""The plan of an environment: its releases and their routes, chosen with nothing large fetched."""

import logging
import re
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from datetime import UTC, datetime

from mlkiln.base.artifact import Artifact
from mlkiln.base.errors import MlkilnError, NoSolution, Unavailable, blaming
from mlkiln.base.resolution import Conflict, Query
from mlkiln.environment.extension_pages import Offer, offers_in, resolve_without_misfits
from mlkiln.environment.families import preferred_variant
from mlkiln.environment.framework_recipes import companions_of
from mlkiln.environment.gpu_use import framework_uses, warnings_of
from mlkiln.environment.hashes import refuse_unhashed
from mlkiln.environment.index import PackageIndex, SourcePackage
from mlkiln.environment.live_index import LiveIndex
from mlkiln.environment.locked import asked_in
from mlkiln.environment.members import Members
from mlkiln.environment.one_build import others_from_pypi
from mlkiln.environment.own_builds import OwnBuild, OwnBuilds
from mlkiln.environment.platform import unreachable_in_words
from mlkiln.environment.projects.outcome import dispensable_lines, use_of_project, without_the_culprits
from mlkiln.environment.projects.solving import with_its_day
from mlkiln.environment.reading import make_request
from mlkiln.environment.request import Request
from mlkiln.environment.resolver import source_of
from mlkiln.environment.run_time import lists_warnings
from mlkiln.environment.solution import Solution
from mlkiln.environment.spec import CudaLines, EnvironmentSpec
from mlkiln.environment.true_glibc import glibc_hints, with_sources_for_unfit_wheels
from mlkiln.environment.wheels import refusal_of_wheels
from mlkiln.fetch.resolver import open_resolver
from mlkiln.fetch.supplier import Supplier
from mlkiln.frameworks.library import extensible_frameworks
from mlkiln.lock.environment import Environment, LockedPackage
from mlkiln.machine.model import Target
from mlkiln.options import EnvironmentOptions
from mlkiln.plan.hints import Hint
from mlkiln.plan.model import Plan
from mlkiln.wheelhouse.house import Wheelhouse

log = logging.getLogger(__name__)


class EnvironmentPlan(Environment):
    """Locking adds Python's own files, the libraries that wheels lack, and the toolchains."""

    programs: tuple[str, ...] = ()  # conda-forge's specs
    build_tools: tuple[Artifact, ...] = ()  # for the pure sources
    listed_cuda: CudaLines = CudaLines()
    compiled: dict[str, str] = {}  # what --package takes, by the member's name
    by_recipe: frozenset[str] = frozenset()  # those of them for which that is a recipe's file
    own_builds: dict[str, Plan] = {}  # of the frameworks that come from the wheelhouse, or that a recipe is to build
    warnings: tuple[str, ...] = ()
    dispensable: dict[str, tuple[str, ...]] = {}  # in a project, the lines to leave out if a member fails

    @property
    def unbuilt_frameworks(self) -> list[Plan]:
        return [plan for name, plan in self.own_builds.items() if name in self.compiled]


@dataclass
class Planned:
    """A plan, with what a repair needs to go on from it."""

    plan: EnvironmentPlan
    hints: Sequence[Hint]  # that it was made with, and that making it has taught
    request: Request
    index: PackageIndex
    supplier: Supplier  # that knows the list's indexes


def make_environment_plan(
    spec: EnvironmentSpec,
    target: Target,
    options: EnvironmentOptions,
    hints: Sequence[Hint],
    supplier: Supplier,
    wheelhouse: Wheelhouse,
    earlier: Planned | None = None,
) -> Planned:
    """What was read of the index for an `earlier` plan is not read again."""
    find_links = supplier.site.pip.get("find-links", "").split()
    with ExitStack() as stack:

        def open_index(source: Supplier) -> PackageIndex:
            resolver = stack.enter_context(open_resolver(source.site, source.home, offline=source.offline))
            return LiveIndex(resolver, source, target, hints, earlier.index if earlier and source is supplier else None)

        index = whole_index = open_index(supplier)
        request = with_sources_for_unfit_wheels(make_request(spec, target, options, hints, supplier, index))
        if spec.project:
            request = with_its_day(request, index, str(datetime.now(UTC).date()))
        request = _with_companions_of_built_frameworks(request)
        log.info("Choosing releases for the target")

        def planned(solution: Solution, build: OwnBuild | None = None) -> Planned:
            plan = _plan_of(solution, index, Members(solution, supplier), warnings)
            if build:
                plan = _with_own_build(plan, build)
            return Planned(plan, solution.request.hints, solution.request, whole_index, supplier)

        warnings: list[str] = []
        if spec.project and (found := OwnBuilds(request, index, options, wheelhouse, supplier).solve_for_a_pin()):
            return planned(*found)
        offers = offers_in(request, index, find_links)
        while offers:
            solution = _solution_with(offers, request, index)
            offer = offers[0]
            if solution and offer.is_taken_by(solution):  # else it has no say in the choice of the framework
                unfit = [each for each in offers if each.is_taken_by(solution) and not each.made_for.fits(solution)]
                if not unfit:
                    return planned(solution)
                offer = unfit[0]
            if solution is None or offer.is_taken_by(solution):
                warnings.append(offer.dropped_in_words())
            offers.remove(offer)
            request = offer.dropped_from(request)
            find_links = [page for page in find_links if page != offer.page]
            index = open_index(supplier.with_pip_settings(supplier.site.pip | {"find-links": " ".join(find_links)}))
        try:
            solution = resolve_without_misfits(request, index)
        except (NoSolution, Unavailable) as error:
            found = OwnBuilds(request, index, options, wheelhouse, supplier).solve(error)
            if found is None:
                raise _with_its_history(error, request, warnings) from None
            solution, build = found
            if build.package.source:  # another release may spare the user those hours
                warnings.append(" ".join([*error.message.split(), *error.suggestions]))
            return planned(solution, build)
        return planned(solution)


def _with_companions_of_built_frameworks(request: Request) -> Request:
    direct = list(request.direct)
    for framework in extensible_frameworks():
        release = request.spec.built_frameworks.get(framework.package)
        if release:
            direct += companions_of(framework, release, request.spec, request.hints)
    return replace(request, direct=direct)


def _with_own_build(plan: EnvironmentPlan, build: OwnBuild) -> EnvironmentPlan:
    name = build.framework.package
    changes = {
        "members": tuple(build.described(member) if member.name == name else member for member in plan.members),
        "frameworks": tuple(build.use(plan.target) if use.member == name else use for use in plan.frameworks),
        "own_builds": {name: build.plan},
        "warnings": (*plan.warnings, *build.plan.notes),
    }
    return plan.model_copy(update=changes)


def _solution_with(offers: Sequence[Offer], request: Request, index: PackageIndex) -> Solution | None:
    """Resolve with the framework that the first offer is for."""
    try:
        return resolve_without_misfits(offers[0].held_to_it(request), index, offers)
    except (NoSolution, Unavailable):
        return None


def _with_its_history(error: NoSolution | Unavailable, request: Request, dropped: Sequence[str]) -> MlkilnError:
    """Add which wheels were given up on the way, since those are what the list asks for."""
    unfit = [hint.in_words() for hint in glibc_hints(request.hints, request.glibc)]
    if unfit and (dropped or isinstance(error, NoSolution)):
        refusal = refusal_of_wheels(unfit)
        return NoSolution(f"{refusal.message}\nNothing can take their place. {error.message}", *refusal.suggestions)
    error.suggestions += dropped
    return error


def _plan_of(solution: Solution, index: PackageIndex, members: Members, warnings: Sequence[str]) -> EnvironmentPlan:
    if solution.request.spec.project is None:
        return _plan_of_a_list(solution, index, members, warnings)
    dispensable = dispensable_lines(solution)
    try:
        plan = _plan_of_a_list(solution, index, members, warnings)
    except MlkilnError as error:
        raise without_the_culprits(error, dispensable, solution.request.hints) from None
    use, further = use_of_project(solution, index)
    said = map(solution.request.spec.project.shortened, (*plan.warnings, *further))
    return plan.model_copy(update={"project": use, "dispensable": dispensable, "warnings": tuple(dict.fromkeys(said))})


def _plan_of_a_list(
    solution: Solution, index: PackageIndex, members: Members, warnings: Sequence[str]
) -> EnvironmentPlan:
    request = solution.request
    described = []
    sources = {}
    build_tools = {}
    for package in solution.packages.values():
        with blaming(package.name):
            source = source_of(package, request, index)
            member = members.describe(package, source)
            if source:
                sources[package.name] = source
            if source and source.is_pure:
                tools = {tool.file: tool for tool in _build_tools(member, source, index, members)}
                member = member.model_copy(update={"build_tools": tuple(tools)})
                build_tools.update(tools)
        described.append(member)
    refuse_unhashed(described, request)
    uses = framework_uses(described, request.target, request.glibc)
    return EnvironmentPlan(
        environment=_name_of(request.spec),
        asked=asked_in(request.spec, [line.name for line in request.spec.wanted if line.name in solution.packages]),
        as_of=request.spec.as_of,
        why_as_of=request.spec.why_as_of,
        target=request.target,
        python=solution.python,
        glibc=request.glibc,
        private_glibc=None if solution.glibc == request.glibc else solution.glibc,
        hints=_hints_in_use(request, solution),
        members=tuple(described),
        frameworks=tuple(uses),
        listed_cuda=request.spec.cuda_lines,
        programs=tuple(request.spec.programs),
        conda_modules=tuple(request.spec.conda_modules),
        build_tools=tuple(build_tools.values()),
        compiled={name: source.reference for name, source in sources.items() if not source.is_pure},
        by_recipe=frozenset(name for name, source in sources.items() if source.is_recipe),
        warnings=(
            *lists_warnings(request.spec, uses, request.target, solution.glibc),
            *warnings,
            *solution.warnings,
            *_framework_warnings(request, solution, members),
            *warnings_of(uses, request.target),
        ),
    )


def _name_of(spec: EnvironmentSpec) -> str:
    name = spec.project.name if spec.project else spec.files[0].stem
    return "-".join(re.findall(r"[A-Za-z0-9]+", name)) or "environment"


def _hints_in_use(request: Request, solution: Solution) -> tuple[Hint, ...]:
    """Leave out the hints about packages that the environment no longer has."""
    hints = []
    for hint in request.hints:
        if hint.kind == "released-by":
            is_in_use = hint in solution.held_back.values()
        else:
            is_in_use = hint.kind == "left-out" or hint.is_a_limit or hint.subject in solution.packages
        if is_in_use:
            hints.append(hint)
    return tuple(hints)


def _build_tools(member: LockedPackage, source: SourcePackage, index: PackageIndex, members: Members) -> list[Artifact]:
    """Resolve the packages that turn a pure source into a wheel. As in pip, each source has its own."""
    requirements = list(source.builds_with)
    if member.is_editable:
        requirements += source.edits_with
    if not requirements:
        return []
    solution = members.solution
    query = Query(python=solution.python, glibc=members.request.glibc, requirements=requirements, only_wheels=[":all:"])
    try:
        packages = index.resolve(query).packages
    except Conflict as conflict:
        raise NoSolution(f"The tools that build {member.name} cannot be had:\n  {conflict}") from None
    return [members.wheel_of(package) for package in packages.values()]


def _framework_warnings(request: Request, solution: Solution, members: Members) -> list[str]:
    """Warn of a framework's build that is not the one that the list asked for, or that is not the best."""
    warnings = []
    for selection in solution.selections:
        framework = selection.framework
        package = solution.packages.get(framework.package)
        if package is None or framework.index is None:
            continue
        for other in others_from_pypi(framework, solution.packages):
            warnings.append(
                f"{other.name} {other.version} is PyPI's build, since none for {package.name} {package.version} "
                "meets the list. It may fail on the GPU."
            )
        build = members.official_build(package)
        if build is None or build.cuda is None:
            continue
        release = f"{package.name} {package.version}"
        if any((other.series, other.variant) == (build.series, build.variant) for other in selection.without_cudnn):
            warnings.append(f"{release}: {framework.without_cudnn}")
        preferred = preferred_variant(framework, request)
        is_preferred = preferred in (None, build.variant)
        if is_preferred and not selection.unreachable:
            continue
        warning = f"{release} is built for CUDA {build.cuda}"
        if not is_preferred:
            warning += f", and not for {preferred}"
        warning += "."
        if selection.unreachable:
            warning += f" {unreachable_in_words(selection)}"
        warnings.append(warning)
    return warnings
