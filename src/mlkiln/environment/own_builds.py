"""Where no official wheel of a framework runs on the target, takes the wheelhouse's, or else plans its recipe.

The resolver is then asked again, with that build given as a list would give a wheel by its URL.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice

from packaging.specifiers import SpecifierSet
from packaging.version import Version

from mlkiln.base.errors import BadInput, MlkilnError, NoSolution, Unavailable
from mlkiln.base.requirements import is_pinned
from mlkiln.base.versions import within
from mlkiln.environment.extension_pages import resolve_without_misfits
from mlkiln.environment.families import listed_releases, without_variants
from mlkiln.environment.framework_recipes import companions_of, recipes_by_series, requirements_in, source_of_recipe
from mlkiln.environment.index import PackageIndex
from mlkiln.environment.platform import rank_pythons
from mlkiln.environment.request import DirectPackage, Request
from mlkiln.environment.solution import Solution, Unsolvable
from mlkiln.environment.spec import DirectReference, Line
from mlkiln.fetch.obstacles import obstacles_to_the_sources
from mlkiln.fetch.supplier import Supplier
from mlkiln.frameworks.builds import index_builds, row_of
from mlkiln.frameworks.library import extensible_frameworks
from mlkiln.frameworks.model import Framework
from mlkiln.frameworks.select import Preferences, rank_builds
from mlkiln.lock.environment import FrameworkUse, LockedPackage
from mlkiln.lock.replay import clashing_flags
from mlkiln.machine.model import BASELINE_CPU, Target
from mlkiln.options import PlanOptions, ToolchainOptions, converted
from mlkiln.plan.model import OWN_SOURCE, Plan
from mlkiln.plan.planner import plan_here
from mlkiln.recipe.library import LoadedRecipe
from mlkiln.wheelhouse.house import Wheelhouse
from mlkiln.wheelhouse.matching import features_of, runs_on

_MOST_TRIED = 4  # of a wheelhouse's builds, and again of the recipes


@dataclass(frozen=True)
class OwnBuild:
    framework: Framework
    plan: Plan
    package: DirectPackage  # its wheel, or else its recipe's source

    def described(self, member: LockedPackage) -> LockedPackage:
        choice = self.plan.choice
        reason = "No official wheel of it can be had for the target."
        changes: dict[str, object] = {"is_notable": True}
        if member.is_wheel:
            changes["route"] = "wheelhouse"
            reason += f" {self.plan.recipe} has built this one"
        else:
            reason += f" {self.plan.recipe} builds it"
        reason += f", with CUDA {self.plan.toolkit.version} for SM {', '.join(choice.sms)}"
        reason += "." if "cudnn" in choice.libraries else ", and without cuDNN."
        return member.model_copy(update=changes | {"reason": reason})

    def use(self, target: Target) -> FrameworkUse:
        name = self.framework.package
        cuda = self.plan.toolkit.version
        release = f"{name} {self.package.metadata.version}"
        reason = f"{release} is built for CUDA {cuda}, and has code for SM {', '.join(target.sms)}."
        return FrameworkUse(name=name, member=name, uses_gpu=True, reason=reason, cuda=cuda)


@dataclass(frozen=True)
class OwnBuilds:
    request: Request
    index: PackageIndex
    toolchain: ToolchainOptions
    wheelhouse: Wheelhouse
    supplier: Supplier

    def solve(self, refusal: MlkilnError) -> tuple[Solution, OwnBuild] | None:
        """Return the first solution with a build of mlkiln's, for a request that official wheels cannot meet."""
        involved = self.request.names | (refusal.frameworks if isinstance(refusal, Unsolvable) else set())
        for framework in self._frameworks():
            if involved.intersection(framework.family):
                found = self._first(self._of_the_wheelhouse(framework)) or self._first(self._of_recipes(framework))
                if found:
                    return found
        return None

    def solve_for_a_pin(self) -> tuple[Solution, OwnBuild] | None:
        """A project's pin would give way to an official release. The wheelhouse's build of that very one is better."""
        for framework in self._frameworks():
            if is_pinned(listed_releases(framework.package, self.request.spec)):
                found = self._first(self._of_the_wheelhouse(framework))
                if found:
                    return found
        return None

    def _frameworks(self) -> list[Framework]:
        request = self.request
        if not request.target.sms or request.spec.requires_hashes:
            return []
        return [each for each in extensible_frameworks() if not request.direct_package(each.package)]

    def _first(self, builds: Iterator[OwnBuild]) -> tuple[Solution, OwnBuild] | None:
        for build in islice(builds, _MOST_TRIED):
            with suppress(NoSolution, Unavailable):
                solution = resolve_without_misfits(self._with(build), self.index)
                if build.framework.package in solution.packages:
                    return solution, build
        return None

    def _with(self, build: OwnBuild) -> Request:
        family = build.framework.with_variants
        spec = without_variants(self.request.spec, lambda line: line.name in family)
        spec.python &= SpecifierSet(f"=={build.plan.choice.python}.*")
        spec.variant = None
        companions = companions_of(build.framework, build.plan.version, spec, self.request.hints)
        return replace(self.request, spec=spec, direct=[*self.request.direct, build.package, *companions])

    def _of_the_wheelhouse(self, framework: Framework) -> Iterator[OwnBuild]:
        """Yield the newest release first, and of one release the build with the most features."""
        releases = listed_releases(framework.package, self.request.spec)
        builds = []
        for entry in self.wheelhouse.of_package(framework.package):
            metadata = entry.listing.metadata
            plan = entry.lock.plan if entry.lock else None
            if plan and releases.contains(metadata.version) and self._may_stand_in(framework, plan):
                line = Line.of_mlkiln(entry.listing.wheel)
                reference = DirectReference(line, entry.wheel.url, name=metadata.name, is_constraint=True)
                builds.append(OwnBuild(framework, plan, DirectPackage(reference, metadata, entry.wheel)))
        builds.sort(key=lambda build: (Version(build.plan.version), len(features_of(build.plan))), reverse=True)
        return iter(builds)

    def _may_stand_in(self, framework: Framework, plan: Plan) -> bool:
        request = self.request
        is_of_the_release = not plan.inferred and plan.sources["main"].artifact.file != OWN_SOURCE
        if not (is_of_the_release and plan.choice.cuda and plan.choice.python in request.pythons):
            return False
        if any(clashing_flags(plan, None, converted(self.toolchain, PlanOptions))):
            return False
        facts = {"glibc": request.glibc, "cpu": request.target.cpu or BASELINE_CPU, "python": None}
        return runs_on(plan, request.target.model_copy(update=facts)) and not self._has_official(
            framework, plan.version
        )

    def _of_recipes(self, framework: Framework) -> Iterator[OwnBuild]:
        """Yield one build of each series."""
        for recipes in recipes_by_series(framework.name, listed_releases(framework.package, self.request.spec)):
            build = self._best_among(recipes, framework)
            if build:
                yield build

    def _best_among(self, recipes: list[LoadedRecipe], framework: Framework) -> OwnBuild | None:
        """Return the first that fits the target and whose sources can be had, or else the first that fits."""
        first = None
        for loaded in recipes:
            if self._has_official(framework, loaded.recipe.version, on_its_index_too=True):
                continue
            plan = self._plan_of(loaded)
            if plan is None:
                continue
            package = source_of_recipe(framework.package, loaded, requirements_in(plan.settings.needs))
            build = OwnBuild(framework, plan, package)
            if not obstacles_to_the_sources(plan, self.supplier):
                return build
            first = first or build
        return first

    def _plan_of(self, loaded: LoadedRecipe) -> Plan | None:
        """Plan it for the best Python that it accepts. Official wheels have cuDNN, so it has too if it can."""
        request = self.request
        lines = [line for line in request.spec.requirements if line.pin]
        pythons = [
            each for each in rank_pythons(request, lines, self.index) if within(each, loaded.recipe.accepts.python)
        ]
        for python in pythons[:1]:
            target = request.target.model_copy(update={"python": python, "glibc": request.glibc})
            for features in (("cuda", "cudnn"), ("cuda",)):
                with suppress(NoSolution, BadInput):
                    return plan_here([loaded], converted(self.toolchain, PlanOptions, with_=features), target)
        return None

    def _has_official(self, framework: Framework, release: str, *, on_its_index_too: bool = False) -> bool:
        """Tell whether one runs on the target's GPU. If so, the list has failed for a reason that no build mends."""
        row = row_of(framework, release)
        if row is None:  # its wheel has not been ruled out
            return True
        builds = [row]
        if on_its_index_too:
            builds += [build for build in index_builds(framework) if build.version == row.version and build.cuda]
        target = Target(gpus=self.request.target.gpus, driver=self.request.target.driver)
        return any(candidate.runs for candidate in rank_builds(builds, target, Preferences(on_gpu=True)))
