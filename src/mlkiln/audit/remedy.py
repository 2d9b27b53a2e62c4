"""Gives each problem a command to paste: pip for an official wheel if one cures it, else a build that plans."""

import dataclasses
import re
import shlex
from contextlib import suppress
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
from mlkiln.frameworks.library import load_frameworks
from mlkiln.frameworks.model import Defect, Framework
from mlkiln.inspection.model import Facts
from mlkiln.inspection.subject import Subject
from mlkiln.machine.detect import detect_builder
from mlkiln.machine.model import Builder, Gpu, Target
from mlkiln.machine.needs import Problem
from mlkiln.options import PlanOptions, TargetOptions, flag_of
from mlkiln.plan.model import Plan
from mlkiln.plan.planner import plan_recipe
from mlkiln.recipe.library import LoadedRecipe, family_members, load_recipe, recipe_files

_CURED_BY_ANOTHER_BUILD = {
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
_SUPPORTED_LONGEST = "7.5"  # stands in for a GPU that was not named: every toolkit from 10.0 compiles for it


@dataclass
class Remedies:
    subject: Subject
    facts: Facts
    options: TargetOptions
    target: Target
    extended: Subject | None  # the installed framework whose libraries it links
    official: Offer | None = field(default=None, init=False)  # the first of each that was prescribed
    build: str | None = field(default=None, init=False)

    def prescribe(self, problems: list[Problem], defects: list[Defect]) -> list[Problem]:
        causes = {problem.cause for problem in problems}
        on_gpu = (
            self.facts.uses_cuda or bool(self.target.gpus) or causes == {"built-without-cuda", "built-without-nccl"}
        )
        features = {"cuda", *({"nccl"} if "built-without-nccl" in causes else ())} if on_gpu else set()
        curable = {defect.cause: defect for defect in defects if defect.fixed_in or defect.patch}
        commands: dict[Defect | None, str] = {}
        cured = []
        for problem in problems:
            defect = curable.get(problem.cause)
            if problem.cause == "wrong-platform":
                problem = replace(
                    problem, fix="Install it on the target itself, where pip takes that platform's wheel."
                )
            elif defect or (self._is_cured_by_another_build(problem) and self.subject.traits):
                if defect not in commands:
                    commands[defect] = self._command(frozenset(features), defect)
                if on_gpu or not problem.cause.startswith("built-without"):
                    problem = replace(problem, fix=f"{problem.fix}\n{commands[defect]}".strip())
            cured.append(problem)
        return cured

    def _is_cured_by_another_build(self, problem: Problem) -> bool:
        if self.facts.extends and problem.cause == load_frameworks()[self.facts.extends].mismatch_cause:
            return True
        return problem.cause in _CURED_BY_ANOTHER_BUILD

    def _command(self, features: frozenset[str], defect: Defect | None) -> str:
        offer = self._offer(features, defect)
        self.official = self.official or offer
        if offer and at_least(offer.release, release_of(self.facts.version) or "0"):
            return f"Use the official wheel: {offer.pip}"
        line = self._build_that_cures(features, defect)
        self.build = self.build or line
        unnamed = ", with your card's name for CARD" if self._lacks_a_card(features) else ""
        if offer:
            return f"Use an older official wheel: {offer.pip}" + (f"\nOr build{unnamed}: {line}" if line else "")
        if line:
            return f"Build it{unnamed}: {line}"
        if not self._recipes:
            return self._for_a_package()
        plan = invocation(
            shlex.join(["plan", "--recipe", self.facts.framework or self._recipes[0].name, *self._flags()])
        )
        return f"No official wheel and no recipe cures it on this target. For the reasons: {plan}"

    def _for_a_package(self) -> str:
        name, version = canonicalize_name(self.facts.name), (self.facts.version or "").partition("+")[0]
        if not re.fullmatch(r"[a-z0-9][a-z0-9-]*==\d[\w.]*", f"{name}=={version}"):  # they come from the audited file
            return f"Build it again for this target: `{invocation('build --package')}` takes its source."
        extended = self.extended
        if extended and self.facts.extends:
            command = _install_companion(name, load_frameworks()[self.facts.extends], extended.version)
            if command:
                return command
        known = known_package(name, release_of(version))
        if known and not all(within(plain(sm), known.sm) for sm in self.target.sms):
            return f"No build of it runs there: it needs SM {known.sm}. {known.instead}".strip()
        words = ["build", "--package", f"{name}=={version}"]
        if extended and release_of(extended.version):
            words += ["--against", str(Path(extended.path).parent)]
        line = invocation(shlex.join([*words, *self._flags()]))
        self.build = self.build or line
        if self.facts.extends:
            return f"Build it: {line}"
        return f"Build it: {line}\nOr let `{invocation('install --requirements')}` choose a release that fits."

    def _build_that_cures(self, features: frozenset[str], defect: Defect | None) -> str | None:
        for loaded in self._recipes:
            with suppress(MlkilnError):
                plan = self._plan(loaded, features)
                if defect is None or _cures(plan, defect):
                    return self._build_line(loaded, features)
        return None

    def _offer(self, features: frozenset[str], defect: Defect | None) -> Offer | None:
        if self.facts.framework is None or (defect and not defect.fixed_in):
            return None
        release = release_of(self.facts.version)
        python = self.facts.python if self.facts.python[:1].isdigit() else None
        wish = Wish(features=features, release=release, python=python, since=(defect and defect.fixed_in) or "0")
        offer = find_offer(str(self.facts.framework), self.target, wish)
        if offer is None or self.subject.installed is None or offer.source == "conda":
            return offer
        # pip takes 2.6.0+cpu for 2.6.0, and would put mxnet-cu102 on top of mxnet.
        name, _, version = offer.requirement.partition("==")
        if version == release or name != self.facts.name:
            return replace(offer, pip=f"pip uninstall -y {shlex.quote(self.facts.name)} && {offer.pip}")
        return offer

    @cached_property
    def _recipes(self) -> list[LoadedRecipe]:
        """The recipe that built it, then the nearest releases that are as new, then the nearest older ones."""
        family = family_members(self.facts.framework) if self.facts.framework else []
        release = major_minor(release_of(self.facts.version) or "999")
        as_new = [loaded for loaded in family if at_least(loaded.recipe.version, release)]
        recipes = [*sorted(as_new, key=lambda loaded: numbers(loaded.recipe.version)), *family[len(as_new) :]]
        # The name comes from the audited file, so it may choose a shipped recipe but never a path.
        own = recipe_files().get(self.subject.recipe or canonicalize_name(self.facts.name))
        return [load_recipe(own), *recipes] if own else recipes

    def _plan(self, loaded: LoadedRecipe, features: frozenset[str]) -> Plan:
        target = self.target
        if "cuda" in features and not target.gpus:
            target = target.model_copy(update={"gpus": (Gpu(sm=_SUPPORTED_LONGEST),)})
        with_, without = _feature_flags(loaded, features)
        return plan_recipe(loaded, PlanOptions(with_=with_, without=without), target, self._builder, load_catalog())

    @cached_property
    def _builder(self) -> Builder:
        return detect_builder(load_catalog())

    def _build_line(self, loaded: LoadedRecipe, features: frozenset[str]) -> str:
        with_, without = _feature_flags(loaded, features)
        words = ["build", "--recipe", loaded.name, *self._flags()]
        words += [
            word for flag, names in (("--with", with_), ("--without", without)) for n in names for word in (flag, n)
        ]
        return invocation(shlex.join([*words, *(["--arch", "CARD"] if self._lacks_a_card(features) else [])]))

    def _lacks_a_card(self, features: frozenset[str]) -> bool:
        return "cuda" in features and not self.target.gpus

    def _flags(self) -> list[str]:
        """The target, as the user described it."""
        words = []
        for each in dataclasses.fields(TargetOptions):
            if value := getattr(self.options, each.name):
                text = ";".join(value) if isinstance(value, list | tuple) else str(value)
                words += [flag_of(each.name), text]
        return words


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


def _feature_flags(loaded: LoadedRecipe, features: frozenset[str]) -> tuple[list[str], list[str]]:
    known = loaded.recipe.features
    with_ = [name for name in sorted(features) if name != "cuda" or name not in known or not known[name].default]
    return with_, ["cuda"] if "cuda" in known and "cuda" not in features else []


def _cures(plan: Plan, defect: Defect) -> bool:
    patched = any(patch.file == defect.patch for patch in plan.patches)
    return patched or bool(defect.fixed_in and at_least(plan.version, defect.fixed_in))
