"""Gives each problem a command to paste: pip for an official wheel that fixes it, or else a build that would."""

import re
import shlex
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from packaging.utils import canonicalize_name

from mlkiln.audit.official import Wish, find_offer
from mlkiln.audit.result import Offer
from mlkiln.base.errors import MlkilnError
from mlkiln.base.invocation import invocation
from mlkiln.base.versions import at_least, major_minor, numbers, release_of, within
from mlkiln.catalog.model import load_catalog
from mlkiln.catalog.packages import known_package
from mlkiln.catalog.sm import plain
from mlkiln.frameworks.advice import way_to_the_gpu
from mlkiln.frameworks.library import load_frameworks
from mlkiln.frameworks.model import Defect, Framework
from mlkiln.frameworks.select import running_gpu_builds
from mlkiln.inspection.model import Facts
from mlkiln.inspection.subject import Subject
from mlkiln.machine.detect import detect_builder
from mlkiln.machine.model import Builder, Gpu, Target
from mlkiln.machine.needs import Problem
from mlkiln.options import PlanOptions, TargetOptions, target_flags
from mlkiln.plan.model import Plan
from mlkiln.plan.planner import plan_recipe
from mlkiln.recipe.library import LoadedRecipe, family_members, load_recipe, recipe_files

_FIXED_BY_ANOTHER_BUILD = {
    "built-without-cuda",
    "built-without-nccl",
    "cxx-abi-mismatch",
    "driver-too-old",
    "glibc-too-old",
    "illegal-instruction",
    "libstdcxx-too-old",
    "no-kernel-image",
    "ptx-jit",
    "ptx-too-new",
    "python-mismatch",
    "toolkit-mixed",
}
_BUILT_WITHOUT = {"built-without-cuda", "built-without-nccl"}
_STAND_IN_SM = "7.5"  # for a GPU that was not named: every toolkit from 10.0 compiles for it
_OTHER_PLATFORM_FIX = "Install it on the target itself, where pip takes that platform's wheel."
# A name and a version come from the audited file, so only harmless ones may go into a command.
_HARMLESS_PIN = re.compile(r"[a-z0-9][a-z0-9-]*==\d[\w.]*")


@dataclass
class Remedies:
    """Finds the commands that fix one package's problems on a target."""

    subject: Subject
    facts: Facts
    options: TargetOptions
    target: Target
    extended: Subject | None  # the installed framework whose libraries it links
    official: Offer | None = field(default=None, init=False)  # the first official wheel that was advised
    build: str | None = field(default=None, init=False)  # the first build command that was advised

    def prescribe(self, problems: list[Problem], defects: list[Defect]) -> list[Problem]:
        """Return the problems, with a command added to the fix of each that another build would solve."""
        features = self._wanted_features(problems)
        fixable_defects = {defect.cause: defect for defect in defects if defect.fixed_in or defect.patch}
        advice: dict[Defect | None, str] = {}  # each is worked out once, since that plans builds
        with_fixes = []
        for problem in problems:
            defect = fixable_defects.get(problem.cause)
            if problem.cause == "wrong-platform":
                problem = replace(problem, fix=_OTHER_PLATFORM_FIX)
            elif defect or self._is_fixed_by_another_build(problem):
                if defect not in advice:
                    advice[defect] = self._advice(features, defect)
                # Another build for the CPU would lack CUDA and NCCL just the same.
                if "cuda" in features or problem.cause not in _BUILT_WITHOUT:
                    problem = replace(problem, fix=f"{problem.fix}\n{advice[defect]}".strip())
            with_fixes.append(problem)
        return with_fixes

    def _wanted_features(self, problems: list[Problem]) -> frozenset[str]:
        """Return the features that a replacement must have."""
        causes = {problem.cause for problem in problems}
        is_for_the_gpu = self.facts.uses_cuda or bool(self.target.gpus) or causes == _BUILT_WITHOUT
        if not is_for_the_gpu:
            return frozenset()
        if "built-without-nccl" in causes:
            return frozenset({"cuda", "nccl"})
        return frozenset({"cuda"})

    def _is_fixed_by_another_build(self, problem: Problem) -> bool:
        if not self.subject.traits:  # it has no library of its own to compile
            return False
        if self.facts.extends and problem.cause == load_frameworks()[self.facts.extends].mismatch_cause:
            return True
        return problem.cause in _FIXED_BY_ANOTHER_BUILD

    def _advice(self, features: frozenset[str], defect: Defect | None) -> str:
        """Return the advice on a replacement. An official wheel that is at least as new is better than a build."""
        framework = load_frameworks().get(self.facts.framework or "")
        if framework and framework.run_time:
            return self._advice_to_install(framework)
        offer = self._official_offer(features, defect)
        self.official = self.official or offer
        release = release_of(self.facts.version)
        if offer and (release is None or at_least(offer.release, release)):
            return f"Use the official wheel: {offer.pip}"

        command = self._build_that_fixes(features, defect)
        self.build = self.build or command
        card_note = ", with your card's name for CARD" if self._lacks_a_card(features) else ""
        if offer and command:
            return f"Use an older official wheel: {offer.pip}\nOr build{card_note}: {command}"
        if offer:
            return f"Use an older official wheel: {offer.pip}"
        if command:
            return f"Build it{card_note}: {command}"
        if not self._recipes:
            return self._advice_without_a_recipe()
        recipe = self.facts.framework or self._recipes[0].name
        command = invocation(shlex.join(["plan", "--recipe", recipe, *target_flags(self.options)]))
        return f"No official wheel and no recipe fixes it on this target. For the reasons: {command}"

    def _advice_to_install(self, framework: Framework) -> str:
        """pip alone would leave such a framework without its libraries, so the advice is an environment."""
        words = ["install", "--requirements", "FILE", "--prefix", "DIR", *target_flags(self.options)]
        command = invocation(shlex.join(words))
        if not self.target.sms:
            return f"List `{framework.package}` in a file, and have a release chosen that fits: {command}"
        glibc = self.target.glibc or load_catalog().host.sysroots[0]
        advice = way_to_the_gpu(framework, self.target, glibc, self.facts.version)
        if running_gpu_builds(framework, self.target, glibc):
            advice += f" This installs it with CUDA's libraries: {command}"
        return advice

    def _advice_without_a_recipe(self) -> str:
        """Return the advice for a package that can only be installed anew, or built from its source distribution."""
        name = canonicalize_name(self.facts.name)
        version = (self.facts.version or "").partition("+")[0]
        pin = f"{name}=={version}"
        if not _HARMLESS_PIN.fullmatch(pin):
            return f"Build it again for this target: give its source to `{invocation('build --package')}`."

        if self.extended and self.facts.extends:
            advice = _install_companion(name, load_frameworks()[self.facts.extends], self.extended.version)
            if advice:
                return advice

        known = known_package(name, release_of(version))
        if known and not all(within(plain(sm), known.sm) for sm in self.target.sms):
            return f"No build of it runs there: it needs SM {known.sm}. {known.instead}".strip()

        words = ["build", "--package", pin]
        if self.extended and release_of(self.extended.version):
            words += ["--against", str(Path(self.extended.path).parent)]
        command = invocation(shlex.join(words + target_flags(self.options)))
        self.build = self.build or command
        if self.facts.extends:
            return f"Build it: {command}"
        return f"Build it: {command}\nOr let `{invocation('install --requirements')}` choose a release that fits."

    def _official_offer(self, features: frozenset[str], defect: Defect | None) -> Offer | None:
        """Return an official build of the framework that runs on the target and does not have the defect."""
        if self.facts.framework is None:
            return None
        oldest_release = "0"
        if defect:
            if not defect.fixed_in:  # only a patch fixes it
                return None
            oldest_release = defect.fixed_in
        release = release_of(self.facts.version)
        is_for_one_python = self.facts.python[:1].isdigit()  # and not for a range, such as >=3.8
        python = self.facts.python if is_for_one_python else None
        wish = Wish(features=features, release=release, python=python, since=oldest_release)
        offer = find_offer(self.facts.framework, self.target, wish, self.options)
        if offer is None or self.subject.installed is None or not offer.is_for_pip:
            return offer
        # pip takes 2.6.0+cpu for 2.6.0, and would put mxnet-cu102 on top of mxnet.
        name, _, version = offer.requirement.partition("==")
        if version == release or name != self.facts.name:
            return replace(offer, pip=f"pip uninstall -y {shlex.quote(self.facts.name)} && {offer.pip}")
        return offer

    def _build_that_fixes(self, features: frozenset[str], defect: Defect | None) -> str | None:
        """Return the command that builds the first recipe that can be planned and does not have the defect."""
        for loaded in self._recipes:
            try:
                plan = self._plan(loaded, features)
            except MlkilnError:
                continue
            if defect is None or _fixes(plan, defect):
                return self._build_command(loaded, features)
        return None

    @cached_property
    def _recipes(self) -> list[LoadedRecipe]:
        """List the recipes to try: the one that built it, then those of its framework."""
        recipes = []
        if self.facts.framework:
            recipes = _nearest_first(family_members(self.facts.framework), release_of(self.facts.version))
        # The name comes from the audited file, so it may choose a shipped recipe but never a path.
        own_file = recipe_files().get(self.subject.recipe or canonicalize_name(self.facts.name))
        if own_file:
            return [load_recipe(own_file), *recipes]
        return recipes

    def _plan(self, loaded: LoadedRecipe, features: frozenset[str]) -> Plan:
        target = self.target
        if self._lacks_a_card(features):
            target = target.model_copy(update={"gpus": (Gpu(sm=_STAND_IN_SM),)})
        with_, without = _features_to_switch(loaded, features)
        return plan_recipe(loaded, PlanOptions(with_=with_, without=without), target, self._builder, load_catalog())

    @cached_property
    def _builder(self) -> Builder:
        return detect_builder(load_catalog())

    def _build_command(self, loaded: LoadedRecipe, features: frozenset[str]) -> str:
        words = ["build", "--recipe", loaded.name, *target_flags(self.options)]
        with_, without = _features_to_switch(loaded, features)
        for feature in with_:
            words += ["--with", feature]
        for feature in without:
            words += ["--without", feature]
        if self._lacks_a_card(features):
            words += ["--arch", "CARD"]
        return invocation(shlex.join(words))

    def _lacks_a_card(self, features: frozenset[str]) -> bool:
        return "cuda" in features and not self.target.gpus


def _nearest_first(newest_first: list[LoadedRecipe], release: str | None) -> list[LoadedRecipe]:
    """Order a framework's recipes: the nearest that are at least as new as a release, then the nearest older ones."""
    if release is None:
        return newest_first
    as_new = [loaded for loaded in newest_first if at_least(loaded.recipe.version, major_minor(release))]
    older = newest_first[len(as_new) :]
    return sorted(as_new, key=lambda loaded: numbers(loaded.recipe.version)) + older


def _install_companion(name: str, framework: Framework, installed: str | None) -> str:
    """Return the advice for a companion of an installed framework, or an empty string for any other package."""
    release = release_of(installed)
    if release is None or name not in framework.companions:
        return ""
    series = framework.companions[name].series_for(release)
    words = ["pip", "install", f"{framework.package}=={release}", f"{name}=={series}.*"]
    variant = str(installed).partition("+")[2]
    if framework.index and re.fullmatch(r"cu\d+|cpu", variant):
        words += ["--index-url", f"{framework.index.url}/{variant}"]
    return f"Install the one for this {framework.package}: pip uninstall -y {name} && {shlex.join(words)}"


def _features_to_switch(loaded: LoadedRecipe, features: frozenset[str]) -> tuple[list[str], list[str]]:
    """Return the features to give to --with, and those to give to --without."""
    cuda = loaded.recipe.features.get("cuda")
    if cuda is not None and "cuda" not in features:
        return sorted(features), ["cuda"]
    if cuda is not None and cuda.default:
        return sorted(features - {"cuda"}), []
    return sorted(features), []


def _fixes(plan: Plan, defect: Defect) -> bool:
    """Tell whether a plan applies the defect's patch, or builds a release that no longer has the defect."""
    if any(patch.file == defect.patch for patch in plan.patches):
        return True
    return bool(defect.fixed_in and at_least(plan.version, defect.fixed_in))
