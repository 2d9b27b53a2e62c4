"""Offers an official build that would run on the target, so that nobody builds for hours without need."""

import re
import shlex
from dataclasses import dataclass, replace

from mlkiln.audit.result import Offer
from mlkiln.base.invocation import invocation
from mlkiln.base.versions import all_of, at_least, major_minor, within
from mlkiln.catalog.model import load_catalog
from mlkiln.catalog.spellings import parse_cuda
from mlkiln.frameworks.builds import defects_of, official_builds
from mlkiln.frameworks.library import load_frameworks
from mlkiln.frameworks.model import Framework, OfficialBuild
from mlkiln.frameworks.select import Candidate, Preferences, rank_builds
from mlkiln.machine.model import Target
from mlkiln.machine.system import PRIVATE_GLIBC
from mlkiln.machine.verdict import in_words
from mlkiln.options import PlanOptions, TargetOptions, as_list, target_flags
from mlkiln.plan.model import Plan

_GPU_FEATURES = ("cuda", "cudnn", "nccl")


@dataclass(frozen=True, kw_only=True)
class Wish:
    features: frozenset[str] = frozenset()
    release: str | None = None  # preferred
    python: str | None = None  # preferred; the target's is required
    since: str = "0"  # the oldest release that will do
    cuda: str = ""  # the toolkits that will do
    with_conda: bool = True


def offer_for_plan(plan: Plan, options: PlanOptions) -> Offer | None:
    """Return an official build that has the plan's GPU features, and all that a flag asks for."""
    if plan.framework is None or options.source or options.gcc or options.cuda_home:  # no download is built that way
        return None
    named = re.findall(r"[\w-]+", " ".join(as_list(options.with_)).lower().replace("_", "-"))
    features = frozenset(name for name in (*_GPU_FEATURES, *named) if plan.choice.features.get(name))
    toolkits = []
    if "cuda" in features:
        pins = [options.cuda, *re.findall(r"-(cu\d+)$", plan.recipe)]
        toolkits = [parse_cuda(pin, load_catalog()) for pin in pins if pin]
    wish = Wish(features=features, release=plan.version, cuda=all_of(*toolkits))
    return find_offer(plan.framework.name, plan.target, wish, options)


def find_offer(family: str, target: Target, wish: Wish, flags: TargetOptions) -> Offer | None:
    """Return the wished release if it runs, else the newest that does. `flags` have described the target."""
    framework = load_frameworks()[family]
    best = _best(framework, target, wish)
    if best is None:
        return None
    build = best.build
    python = target.python or wish.python
    has_that_python = python is not None and within(python, build.python)
    defects = defects_of(framework, build.version, str(python) if has_that_python else build.python)

    caveats = []
    if wish.release not in (None, build.version):
        caveats.append(f"It is not release {wish.release}.")
    if build.python and not has_that_python:
        caveats.append(f"It is for Python {in_words(build.python)}.")
    caveats += [unknown.message for unknown in best.verdict.unknowns]
    caveats += best.verdict.notes
    if not best.has_cudnn:
        caveats.append(framework.without_cudnn)
    pins = []
    for defect in defects:
        if defect.clash:
            pins.append(defect.clash.requirement)
        else:
            caveats.append(f"It has a known defect. {defect.message}")
    newer = _newer_on_a_private_glibc(framework, target, wish, build)
    if newer:
        install = invocation("install --requirements")
        caveats.append(f"`{install}` runs {newer.name} {newer.version} there, on a glibc of its own.")

    requirement, command = _how_to_install(build, framework, pins)
    if build.needs:
        command = _as_an_environment(build, python if has_that_python else None, flags)
        caveats.append(f"{build.needs} pip does not bring them, and this command does.")
    is_for_pip = build.source != "conda" and not build.needs
    return Offer(requirement, build.cuda, command, tuple(caveats), build.version, build.source, is_for_pip)


def advice_not_to_build(offer: Offer) -> str:
    return f"You may not need to build. {offer_text(offer)}"


def offer_text(offer: Offer) -> str:
    what = "conda-forge's" if offer.source == "conda" else "The official wheel"
    what += f" {offer.requirement}"
    if offer.cuda:
        what += f" (CUDA {offer.cuda})"
    lines = [f"{what} would run on this target:", f"  {offer.pip}"]
    lines += [f"  - {caveat}" for caveat in offer.caveats]
    return "\n".join(lines)


def _best(framework: Framework, target: Target, wish: Wish) -> Candidate | None:
    builds = []
    for build in official_builds(framework):
        if wish.release and _stands_for(build, wish.release, framework):
            build = build.model_copy(update={"version": wish.release})
        if _meets(build, wish):
            builds.append(build)
    needs_cudnn = "cudnn" in wish.features
    preferences = Preferences(
        on_gpu="cuda" in wish.features, cudnn=needs_cudnn, python=wish.python, release=wish.release
    )
    for candidate in rank_builds(builds, target, preferences):
        if candidate.runs and (candidate.has_cudnn or not needs_cudnn):
            return candidate
    return None


def _stands_for(build: OfficialBuild, release: str, framework: Framework) -> bool:
    """Tell whether the row is of a later patch of this release, which then has the same build."""
    is_of_the_series = release.count(".") == 2 and major_minor(release) == build.series
    return is_of_the_series and build.name == framework.package and at_least(build.version, release)


def _meets(build: OfficialBuild, wish: Wish) -> bool:
    if build.source == "conda" and not wish.with_conda:
        return False
    if "cuda" not in wish.features and build.cuda and build.needs:
        return False  # it does not even load without CUDA's libraries
    has_features = wish.features <= set(build.features)
    return has_features and at_least(build.version, wish.since) and within(build.cuda or "0", wish.cuda)


def _newer_on_a_private_glibc(
    framework: Framework, target: Target, wish: Wish, offered: OfficialBuild
) -> OfficialBuild | None:
    if offered.version == wish.release:
        return None
    with_private_glibc = target.model_copy(update={"glibc": PRIVATE_GLIBC, "glibcxx": None})
    best = _best(framework, with_private_glibc, replace(wish, with_conda=False))
    if best is None or at_least(offered.version, best.build.version) or at_least(target.glibc or "0", best.build.glibc):
        return None
    return best.build


def _as_an_environment(build: OfficialBuild, python: str | None, flags: TargetOptions) -> str:
    """The list is named after the release, so that it replaces no file of the user's."""
    name = f"{build.name}-{build.version}"
    # The row of a release also stands for its .post0, which may be the only one on the index.
    write = f"echo {shlex.quote(f'{build.name}=={build.version}.*')} >{name}.txt"
    words = ["install", "--requirements", f"{name}.txt", "--prefix", name]
    return f"{write} && {invocation(shlex.join(words + target_flags(replace(flags, python=python))))}"


def _how_to_install(build: OfficialBuild, framework: Framework, pins: list[str]) -> tuple[str, str]:
    """Return the requirement, and the command."""
    if build.source == "conda":
        spec = f"{build.name}={build.version}=cuda{build.variant.removeprefix('cu')}*"
        words = ["conda", "create", "-n", framework.package, "-c", "conda-forge", spec, f"python={build.python}", *pins]
        return spec, f"CONDA_OVERRIDE_CUDA={build.cuda} {shlex.join(words)}"  # a login node has no driver to ask
    requirement = f"{build.name}=={build.version}"
    where = []
    index = framework.index
    if index and build.source == "index":
        requirement += f"+{build.variant}"
        if index.flat_page and within(build.version, index.flat_page_for):
            where = ["-f", f"{index.url}/{index.flat_page}"]
        else:
            where = ["--index-url", f"{index.url}/{build.variant}"]
    return requirement, shlex.join(["pip", "install", requirement, *pins, *where])
