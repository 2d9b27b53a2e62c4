"""Resolves a request for one Python and one glibc.

uv knows nothing of GPUs or of limits that metadata omits. So each of its answers is held against mlkiln's rules, and it
is asked again with whatever they add, until none has anything to add.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from mlkiln.base.errors import NoSolution
from mlkiln.base.requirements import is_pinned
from mlkiln.base.resolution import (
    Conflict,
    Resolved,
)
from mlkiln.base.versions import at_least, major_minor, newest
from mlkiln.base.wheel_tags import best_wheel
from mlkiln.environment.added_setuptools import setuptools_to_add
from mlkiln.environment.companions import Companions
from mlkiln.environment.constraints import (
    Constraint,
    compiled_before_numpy_2,
    date_hints,
    refusal_for,
)
from mlkiln.environment.era import Era
from mlkiln.environment.families import chosen_frameworks, listed_releases, named_variant
from mlkiln.environment.framework_builds import Selection, select_builds
from mlkiln.environment.gpu_builds import GpuBuilds, gpu_extra_lines
from mlkiln.environment.history import history_of, newest_by
from mlkiln.environment.index import PackageIndex, SourcePackage, wheels_of
from mlkiln.environment.nvidia_packages import NvidiaPackages, without_nvidias_sources
from mlkiln.environment.one_build import OneBuild
from mlkiln.environment.pips_choice import PipsChoice
from mlkiln.environment.query import first_query, require_fit
from mlkiln.environment.question import Question
from mlkiln.environment.request import Request
from mlkiln.environment.solution import Solution, Unsolvable
from mlkiln.environment.wanted import Wanted
from mlkiln.environment.wishes import Wishes
from mlkiln.frameworks.model import Framework
from mlkiln.machine.system import PRIVATE_GLIBC

_NUMPY_1 = "numpy<2"


class _LacksCompanions(Unsolvable):
    """The framework's build cannot be had with companions of its own CUDA, which another build may have."""

    def __init__(
        self, refusal: NoSolution, selections: Sequence[Selection], conflict: Conflict, way_out: Constraint
    ) -> None:
        super().__init__(refusal, selections, conflict)
        self.way_out = way_out


def solve(request: Request, index: PackageIndex, python: str, glibc: str) -> Solution:
    """Return the releases to install, or raise Unsolvable."""
    if request.depends_on_the_patch_release:
        python = index.python_release(python, request.glibc)
    # What the rules have added holds for one build of the framework, so passing over that takes a new search.
    refusals: list[_LacksCompanions] = []
    while True:
        passed_over = [refusal.way_out for refusal in refusals]
        try:
            return _Search(request.for_python(python), index, python, glibc).run(passed_over)
        except _LacksCompanions as refusal:
            if refusal.way_out in passed_over:
                raise
            refusals.append(refusal)
        except Unsolvable:
            if refusals:
                raise refusals[0] from None
            raise


def refuse_contradictions(request: Request, index: PackageIndex, python: str) -> None:
    """Raise Unsolvable if the lines alone have no answer on any day and any glibc. That takes one query."""
    glibc = newest(request.glibc, PRIVATE_GLIBC)
    query = replace(without_nvidias_sources(first_query(request.for_python(python), python, glibc)), as_of="")
    question = Question(query, index, Era({}, index), request.sdists_for(python, glibc))
    try:
        question.resolve(question.query)
    except Conflict as conflict:
        raise Unsolvable(refusal_for(conflict, (), python), (), conflict) from None


def source_of(package: Resolved, request: Request, index: PackageIndex) -> SourcePackage | None:
    """Return the source that a resolved package is to be built from, or None if it comes as a wheel."""
    direct = request.direct_package(package.name)
    if direct:
        return direct.source
    if package.wheels:
        return None
    return index.source(f"{package.name}=={package.version}", package.name)


class _Search:
    def __init__(self, request: Request, index: PackageIndex, python: str, glibc: str) -> None:
        self._request = request
        self._index = index
        self._python = major_minor(python)
        first = without_nvidias_sources(first_query(request, python, glibc))
        self._question = Question(first, index, Era(request.spec.days, index), request.sdists_for(python, glibc))
        self._wanted = Wanted(request.spec.wanted, self._question)
        self._gpu_builds = GpuBuilds(request, self._question)
        self._wishes = Wishes(self._question)
        self._nvidia = NvidiaPackages(request.target, self._question, self._wishes)
        self._as_pip = PipsChoice(request, self._question)
        self._to_compile: set[str] = set()
        self._others: set[str] = set()  # packages beyond the frameworks' families whose variants are on offer
        self._one_build = OneBuild(request.target, glibc, self._can_be_met_with)
        self._has_tried_setuptools = False

    def run(self, passed_over: Sequence[Constraint]) -> Solution:
        for constraint in passed_over:
            self._question.add(constraint)
        for framework in chosen_frameworks():
            if self._request.names.intersection(framework.family) or named_variant(framework, self._request.spec):
                self._others |= self._request.names.intersection(framework.others)
                self._select(framework)
        rules = (
            self._check_direct_packages,
            self._gpu_builds.take_ready_wheels,
            self._select_indirect_frameworks,
            self._keep_variants_to_the_day,
            self._rule_out_builds_that_do_not_run,
            self._as_pip.agree,
            self._add_undeclared_imports,
            self._apply_date_hints,
            Companions(self._request, self._question).agree,
            self._prefer_wheels,
            self._tie_clients,
            self._keep_to_one_cuda,
            self._nvidia.agree,
            self._limit_numpy_by_date,
            self._add_setuptools,
            self._wishes.of_the_frameworks,
            self._wanted.add,
        )
        try:
            packages = self._answer()
            # A rule returns whether it has changed the question.
            while any(rule(packages) for rule in rules):
                packages = self._answer()
        except Conflict as conflict:
            refusal = refusal_for(conflict, self._question.constraints.values(), self._python)
            selections = list(self._question.selections.values())
            if self._one_build.way_out:
                raise _LacksCompanions(refusal, selections, conflict, self._one_build.way_out) from None
            raise Unsolvable(refusal, selections, conflict) from None
        return Solution(
            request=self._request,
            python=self._python,
            glibc=self._question.first.glibc,
            packages=packages,
            constraints=list(self._question.constraints.values()),
            added={canonicalize_name(Requirement(line).name): why for line, why in self._question.added.items()},
            only_wheels=frozenset(self._question.only_wheels),
            held_back=self._question.held_back,
            selections=list(self._question.selections.values()),
            warnings=[
                *(constraint.why for constraint in passed_over[:1]),
                *self._gpu_builds.warnings,
                *self._nvidia.warnings(packages),
                *self._wishes.warnings(packages),
                *self._wanted.warnings,
            ],
            remarks=self._as_pip.remarks(),
            edges=self._as_pip.edges,
        )

    def _answer(self) -> dict[str, Resolved]:
        return self._gpu_builds.without_twins(self._as_pip.answer())

    def _select(self, framework: Framework) -> None:
        target = self._request.target
        selection = select_builds(framework, self._request, self._question.first.glibc, self._index, self._others)
        if self._request.direct_package(framework.package):  # the tables say nothing of it, so its wheel is judged
            selection = replace(selection, constraints=(), refusal=None, unreachable="")
        is_optional = framework.is_also_for_the_cpu and not gpu_extra_lines(framework, self._request.spec)
        if is_optional and (selection.refusal or not self._leaves_room_for(selection)):
            selection = Selection(framework, is_binding=False)
        self._question.selections[framework.package] = selection
        if selection.refusal:
            raise Unsolvable(
                selection.refusal, [selection], Conflict(selection.refusal.message, names=[framework.package])
            )
        why = f"No other release is known to have an official build for SM {', '.join(target.sms)}"
        if target.driver:
            why += f" and driver {target.driver}"
        for requirement in selection.constraints:
            self._question.add(Constraint(requirement, f"{why}."))

    def _leaves_room_for(self, selection: Selection) -> bool:
        if is_pinned(listed_releases(selection.framework.package, self._request.spec)):
            return True  # the constraints admit that release, so they add nothing to the pin
        return self._question.can_be_met_with(selection.constraints)

    def _select_indirect_frameworks(self, packages: Mapping[str, Resolved]) -> bool:
        for framework in chosen_frameworks():
            others = set(framework.others).intersection(packages) - self._others
            if framework.package in packages and (others or framework.package not in self._question.selections):
                self._others |= others
                self._select(framework)
                selection = self._question.selections[framework.package]
                is_met = all(Constraint(line, "").is_met_by(packages) for line in selection.constraints)
                if selection.links or not is_met:
                    return True
        return False

    def _keep_variants_to_the_day(self, packages: Mapping[str, Resolved]) -> bool:
        """A framework's own index states no dates, so its builds go by those of the same releases on PyPI."""
        day = self._question.first.as_of
        for name in self._question.selections:
            if not day or name not in packages or "+" not in packages[name].version:
                continue
            (links,) = self._index.pages_of([name])
            last = newest_by(day, history_of(links))
            if last and self._wishes.adopt(Constraint(f"{name}<={last.version}", f"That is of {day}."), packages):
                return True
        return False

    def _rule_out_builds_that_do_not_run(self, packages: Mapping[str, Resolved]) -> bool:
        return any(self._add_anew(self._one_build.unfit(each, packages)) for each in self._question.selections.values())

    def _keep_to_one_cuda(self, packages: Mapping[str, Resolved]) -> bool:
        return any(
            self._add_anew(self._one_build.mismatched(each, packages)) for each in self._question.selections.values()
        )

    def _add_anew(self, constraints: Sequence[Constraint]) -> bool:
        count = len(self._question.constraints)
        for constraint in constraints:
            self._question.add(constraint)
        return len(self._question.constraints) > count

    def _can_be_met_with(self, constraints: Sequence[Constraint]) -> bool:
        return self._question.can_be_met_with([constraint.requirement for constraint in constraints])

    def _check_direct_packages(self, packages: Mapping[str, Resolved]) -> bool:
        for package in packages.values():
            direct = self._request.direct_package(package.name)
            if direct:
                require_fit(direct, self._python, self._question.first.glibc)
            elif package.url:
                raise Conflict(
                    f"A package requires {package.name} from {package.url}. Add that line to the list.",
                    self._as_pip.edges,
                    self._users_of(package.name),
                )
        return False

    def _users_of(self, name: str) -> list[str]:
        return [edge.user for edge in self._as_pip.edges if edge.name == name]

    def _add_undeclared_imports(self, packages: Mapping[str, Resolved]) -> bool:
        count = len(self._question.added)
        for hint in self._request.hints:
            if hint.kind == "imports" and hint.package in packages:
                for requirement in hint.requirements:
                    self._question.added.setdefault(requirement, f"{hint.package} imports it without saying so.")
        return len(self._question.added) > count

    def _add_setuptools(self, packages: Mapping[str, Resolved]) -> bool:
        spec = self._request.spec
        if self._has_tried_setuptools or spec.requires_hashes or spec.formats.needs_source("setuptools"):
            return False
        self._has_tried_setuptools = True
        if "setuptools" in self._request.names:
            return False
        wanted = setuptools_to_add(packages, self._trial_with)
        if wanted:
            self._question.added[wanted.requirement] = wanted.why
        return wanted is not None

    def _trial_with(self, requirement: str) -> dict[str, Resolved]:
        return self._question.trial(
            replace(self._question.query, requirements=[*self._question.query.requirements, requirement])
        )

    def _apply_date_hints(self, packages: Mapping[str, Resolved]) -> bool:
        has_changed = False
        for hint in date_hints(self._request.hints, packages):
            for name in hint.requirements:
                if name not in self._question.held_back and name not in self._request.names and name != "setuptools":
                    self._question.held_back[name] = hint
                    has_changed = True
        return has_changed

    def _prefer_wheels(self, packages: Mapping[str, Resolved]) -> bool:
        """Take a release with a wheel for the target rather than a newer one that must be compiled."""
        candidates = []
        for package in packages.values():
            is_settled = (
                package.wheels or package.url or package.name in self._to_compile | self._as_pip.takes_the_source
            )
            if not is_settled and self._may_have_a_wheel(package):
                candidates.append(package)
        if len(candidates) > 1 and self._hold_to_wheels({package.name for package in candidates}):
            return True
        for package in candidates:
            if self._hold_to_wheels({package.name}):
                return True
            if self._has_wheel_for_private_glibc(package):
                raise Conflict(
                    f"{package.name} {package.version} has a wheel only for a newer glibc.", names=[package.name]
                )
            self._to_compile.add(package.name)
        return False

    def _may_have_a_wheel(self, package: Resolved) -> bool:
        if self._request.spec.formats.needs_source(package.name):
            return False
        release = f"{package.name}=={package.version}"
        if self._request.spec.prefers_wheels or wheels_of(self._index, release):
            return True
        # An older wheel of a pure source, or of one with kernels, would be from another age.
        source = self._index.source(release, package.name)
        return not (source.is_pure or source.has_kernels)

    def _has_wheel_for_private_glibc(self, package: Resolved) -> bool:
        if at_least(self._question.first.glibc, PRIVATE_GLIBC):
            return False
        wheels = wheels_of(self._index, f"{package.name}=={package.version}")
        return best_wheel(wheels, self._python, PRIVATE_GLIBC) is not None

    def _hold_to_wheels(self, names: set[str]) -> bool:
        """Admit only wheels of these packages, if the request can still be met then."""
        only_wheels = [*self._question.first.only_wheels, *sorted(self._question.only_wheels | names)]
        if not self._question.trial(replace(self._question.query, only_wheels=only_wheels)):
            return False
        self._question.only_wheels |= names
        return True

    def _tie_clients(self, packages: Mapping[str, Resolved]) -> bool:
        """Take the release of a client that its extra would give, without what else the extra brings."""
        for framework in chosen_frameworks():
            if framework.package not in packages:
                continue
            for name, client in framework.clients.items():
                if name in packages and self._tie_client(name, client.extra, framework.package, packages):
                    return True
        return False

    def _tie_client(self, client: str, extra: str, framework: str, packages: Mapping[str, Resolved]) -> bool:
        if f"{client}=={packages[client].version}" in self._question.constraints:
            return False
        query = self._question.query
        tied = self._question.resolve(replace(query, requirements=[*query.requirements, f"{client}[{extra}]"])).packages
        client_version = tied[client].version
        framework_version = tied[framework].version
        self._question.add(
            Constraint(f"{client}=={client_version}", f"It is the newest for {framework} {framework_version}.")
        )
        self._question.add(
            Constraint(f"{framework}=={framework_version}", f"{client} {client_version} works with that.")
        )
        return (client_version, framework_version) != (packages[client].version, packages[framework].version)

    def _limit_numpy_by_date(self, packages: Mapping[str, Resolved]) -> bool:
        old = compiled_before_numpy_2(packages)
        if not old or _NUMPY_1 in self._question.constraints or Constraint(_NUMPY_1, "").is_met_by(packages):
            return False
        users = self._index.users_of("numpy", self._question.era.dated(self._question.query))
        for package in old:
            if package.name in users:
                self._question.add(
                    Constraint(_NUMPY_1, f"{package.name} {package.version} was compiled before NumPy 2.")
                )
                return True
        return False
