"""Finds an official build that would run on the target, so that nobody builds for hours without need."""

import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass, replace

from mlkiln.audit.result import Offer
from mlkiln.base.versions import Numbers, all_of, at_least, major_minor, numbers, within
from mlkiln.catalog.model import load_catalog
from mlkiln.catalog.sm import plain
from mlkiln.catalog.spellings import parse_cuda
from mlkiln.catalog.wheels import Defect, Framework, OfficialWheel, load_wheel_data, official_builds
from mlkiln.machine.model import Target
from mlkiln.machine.needs import Demands, Kernels, Need, Verdict
from mlkiln.machine.verdict import in_words, judge
from mlkiln.options import PlanOptions, as_list
from mlkiln.plan.model import Plan

_SOURCES = ("conda", "index", "pypi")  # the easiest to install comes last
NO_CUDNN = "Its cuDNN has dropped this GPU, so set torch.backends.cudnn.enabled to False."


@dataclass(frozen=True, kw_only=True)
class Wish:
    features: frozenset[str] = frozenset()
    release: str | None = None  # preferred
    python: str | None = None  # preferred; the target's is required
    since: str = "0"  # the oldest release that will do
    cuda: str = ""  # the toolkits that will do
    with_conda: bool = True


def defects_of(framework: Framework, release: str | None, python: str) -> list[Defect]:
    """`python` is the range of Pythons that it is for."""
    pythons = [version for version in load_catalog().host.python if within(version, python)]
    return [
        defect
        for defect in framework.defects
        if release and within(release, defect.versions)
        if defect.clash is None or any(at_least(version, defect.clash.python) for version in pythons)
    ]


def offer_for_plan(plan: Plan, options: PlanOptions) -> Offer | None:
    """An official build must have the plan's GPU features, and all that a flag asks for."""
    names = {plan.recipe.partition("-")[0], plan.backend, plan.settings.wheel.name}
    family = next((family for family in load_wheel_data().frameworks if family in names), None)
    if family is None or options.source or options.gcc or options.cuda_home:  # no download is built that way
        return None
    named = re.findall(r"[\w-]+", " ".join(as_list(options.with_)).lower().replace("_", "-"))
    features = frozenset(name for name in ("cuda", "cudnn", "nccl", *named) if plan.choice.features.get(name))
    in_name = re.search(r"-(cu\d+)$", plan.recipe)
    pins = (parse_cuda(each, load_catalog()) for each in (options.cuda, in_name and in_name[1]) if each)
    wish = Wish(features=features, release=plan.version, cuda=all_of(*pins) if "cuda" in features else "")
    return find_offer(family, plan.target, wish)


def find_offer(family: str, target: Target, wish: Wish) -> Offer | None:
    """The wished release if it runs, else the newest that does."""
    framework = load_wheel_data().frameworks[family]
    if not (best := _best(family, target, wish)):
        return None
    wheel, verdict = best
    python = target.python or wish.python
    has_python = python and within(python, wheel.python)
    defects = defects_of(framework, wheel.version, python if python and has_python else wheel.python)
    pins = [f"{defect.clash.package}<{defect.clash.since}" for defect in defects if defect.clash]
    caveats = [f"It is not release {wish.release}."] if wish.release not in (None, wheel.version) else []
    caveats += [] if has_python or not wheel.python else [f"It is for Python {in_words(wheel.python)}."]
    caveats += [*verdict.unknowns, *verdict.notes, *filter(None, [wheel.needs])]
    caveats += [] if cudnn_runs(wheel, target) else [NO_CUDNN]
    caveats += [f"It has a known defect. {defect.message}" for defect in defects if not defect.clash]
    caveats += _on_a_private_glibc(family, target, wish, wheel)
    requirement, command = _installing(wheel, framework, pins)
    return Offer(requirement, wheel.cuda, command, tuple(caveats), wheel.version, wheel.source)


def _best(family: str, target: Target, wish: Wish) -> tuple[OfficialWheel, Verdict] | None:
    return max(_fitting(family, target, wish), key=lambda each: _merit(each[0], each[1], wish), default=None)


def _fitting(family: str, target: Target, wish: Wish) -> Iterator[tuple[OfficialWheel, Verdict]]:
    on_gpu = "cuda" in wish.features
    for wheel in official_builds(family):
        if _stands_for(wheel, wish.release):
            wheel = wheel.model_copy(update={"version": wish.release})
        if not (wish.features <= set(wheel.features) and at_least(wheel.version, wish.since)):
            continue
        if (wheel.source == "conda" and not wish.with_conda) or not within(wheel.cuda or "0", wish.cuda):
            continue
        if not on_gpu and wheel.cuda and wheel.needs:
            continue  # it does not even load without CUDA's libraries
        if "cudnn" in wish.features and not cudnn_runs(wheel, target):
            continue
        verdict = judge(demands_of(wheel, on_gpu), target)
        problems = [each for each in verdict.problems if each.cause != "built-without-cuda"]
        if not problems:  # not even PTX alone: the NVIDIA libraries of its time would not know the card
            yield wheel, verdict


def _stands_for(wheel: OfficialWheel, release: str | None) -> bool:
    is_of_series = release and release.count(".") == 2 and major_minor(release) == major_minor(wheel.version)
    return bool(release and is_of_series and wheel.name == "torch" and at_least(wheel.version, release))


def cudnn_runs(wheel: OfficialWheel, target: Target) -> bool:
    """An SM that one release has dropped is in no later one."""
    rows = [row for row in load_catalog().libraries["cudnn"] if at_least(row.version, wheel.cudnn or "0")]
    return not wheel.cudnn or all(any(within(plain(sm), row.sms) for row in rows) for sm in target.sms)


def demands_of(wheel: OfficialWheel, on_gpu: bool) -> Demands:
    return Demands(
        python=wheel.python,
        cuda=wheel.cuda,
        uses_cuda=on_gpu,
        kernels=(Kernels(wheel.name, wheel.sms, wheel.ptx),),
        glibc=Need(wheel.glibc),
        glibcxx=Need(wheel.glibcxx) if wheel.glibcxx else None,
    )


def _merit(wheel: OfficialWheel, verdict: Verdict, wish: Wish) -> tuple[bool, bool, int, Numbers, int, int, Numbers]:
    return (
        wish.python is None or within(wish.python, wheel.python),
        wheel.version == wish.release,
        -len(verdict.unknowns),
        numbers(wheel.version),
        _SOURCES.index(wheel.source),
        -len(verdict.notes),
        numbers(wheel.cuda or "0"),
    )


def _on_a_private_glibc(family: str, target: Target, wish: Wish, offered: OfficialWheel) -> list[str]:
    freed = target.model_copy(update={"glibc": "2.28", "glibcxx": None})
    best = _best(family, freed, replace(wish, with_conda=False))
    if offered.version == wish.release or not best or at_least(offered.version, best[0].version):
        return []
    if at_least(target.glibc or "0", best[0].glibc):
        return []
    return [f"`mlkiln install --requirements` runs {best[0].name} {best[0].version} there, on a glibc of its own."]


def _installing(wheel: OfficialWheel, framework: Framework, pins: list[str]) -> tuple[str, str]:
    """The requirement, and the command."""
    if wheel.source == "conda":
        spec = f"{wheel.name}={wheel.version}=cuda{wheel.tag[2:]}*"
        words = ["conda", "create", "-n", framework.package, "-c", "conda-forge", spec, f"python={wheel.python}", *pins]
        return spec, f"CONDA_OVERRIDE_CUDA={wheel.cuda} {shlex.join(words)}"  # a login node has no driver to ask
    requirement, where = f"{wheel.name}=={wheel.version}", []
    if wheel.source == "index":
        requirement += f"+{wheel.tag}"
        flat, simple = ["-f", f"{framework.index}/torch_stable.html"], ["--index-url", f"{framework.index}/{wheel.tag}"]
        where = simple if at_least(wheel.version, "2") else flat
    return requirement, shlex.join(["pip", "install", requirement, *pins, *where])


def advice_not_to_build(offer: Offer) -> str:
    return f"You may not need to build. {offer_text(offer)}"


def offer_text(offer: Offer) -> str:
    cuda = f" (CUDA {offer.cuda})" if offer.cuda else ""
    what = "conda-forge's" if offer.source == "conda" else "The official wheel"
    lines = [f"{what} {offer.requirement}{cuda} would run on this target:", f"  {offer.pip}"]
    return "\n".join([*lines, *(f"  - {caveat}" for caveat in offer.caveats)])
