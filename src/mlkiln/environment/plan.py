"""The plan of an environment: its releases and their routes, chosen with nothing large fetched."""

import logging
import re
from collections.abc import Sequence
from pathlib import Path

from mlkiln.base.artifact import Artifact
from mlkiln.base.errors import NoSolution
from mlkiln.base.resolution import Conflict, Query
from mlkiln.environment.families import preferred_variant
from mlkiln.environment.hashes import refuse_unhashed
from mlkiln.environment.index import PackageIndex, SourcePackage
from mlkiln.environment.live_index import LiveIndex
from mlkiln.environment.members import Members
from mlkiln.environment.platform import resolve_environment, unreachable_in_words
from mlkiln.environment.reading import make_request
from mlkiln.environment.request import Request
from mlkiln.environment.resolver import Solution, source_of
from mlkiln.environment.spec import EnvironmentSpec
from mlkiln.fetch.resolver import open_resolver
from mlkiln.fetch.supplier import Supplier
from mlkiln.lock.environment import Environment, LockedPackage
from mlkiln.machine.model import Target
from mlkiln.options import EnvironmentOptions
from mlkiln.plan.hints import Hint

log = logging.getLogger(__name__)


class EnvironmentPlan(Environment):
    """Locking adds Python's own files, the libraries that wheels lack, and the toolchains."""

    programs: tuple[str, ...] = ()  # conda-forge's specs
    build_tools: tuple[Artifact, ...] = ()  # for the pure sources
    compiled: dict[str, str] = {}  # what --package takes, by the member's name
    warnings: tuple[str, ...] = ()


def make_environment_plan(
    spec: EnvironmentSpec, target: Target, options: EnvironmentOptions, hints: Sequence[Hint], supplier: Supplier
) -> EnvironmentPlan:
    with open_resolver(supplier.site, supplier.home, offline=supplier.offline) as resolver:
        index = LiveIndex(resolver, supplier, target, hints)
        request = make_request(spec, target, options, hints, supplier, index)
        log.info("Choosing releases for the target")
        solution = resolve_environment(request, index)
        return _plan_of(solution, index, Members(solution, supplier))


def _plan_of(solution: Solution, index: PackageIndex, members: Members) -> EnvironmentPlan:
    request = solution.request
    described = []
    sources = {}
    build_tools = {}
    for package in solution.packages.values():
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
    return EnvironmentPlan(
        environment=_name_of(request.spec.files[0]),
        target=request.target,
        python=solution.python,
        glibc=request.glibc,
        private_glibc=None if solution.glibc == request.glibc else solution.glibc,
        hints=_hints_in_use(request, solution),
        members=tuple(described),
        programs=tuple(request.spec.programs),
        build_tools=tuple(build_tools.values()),
        compiled={name: source.reference for name, source in sources.items() if not source.is_pure},
        warnings=(*request.spec.warnings, *_framework_warnings(request, solution, members)),
    )


def _name_of(file: Path) -> str:
    return "-".join(re.findall(r"[A-Za-z0-9]+", file.stem)) or "environment"


def _hints_in_use(request: Request, solution: Solution) -> tuple[Hint, ...]:
    """Leave out the hints about packages that the environment no longer has."""
    hints = []
    for hint in request.hints:
        if hint.kind == "released-by":
            is_in_use = hint in solution.held_back.values()
        else:
            is_in_use = hint.subject in solution.packages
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
        if package is None:
            continue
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
