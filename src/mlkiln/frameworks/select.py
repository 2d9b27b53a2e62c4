"""The one ranking of a framework's official builds. Advice, --against and environments all choose by it."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from mlkiln.base.versions import Numbers, at_least, numbers, within
from mlkiln.catalog.model import load_catalog
from mlkiln.catalog.sm import plain
from mlkiln.frameworks.model import OfficialBuild
from mlkiln.machine.model import Target
from mlkiln.machine.needs import Demands, Kernels, Need, Problem, Verdict
from mlkiln.machine.verdict import judge

_EASE_OF_INSTALLING = {"conda": 0, "index": 1, "pypi": 2}


@dataclass(frozen=True, kw_only=True)
class Preferences:
    """What makes one build better than another that runs too."""

    on_gpu: bool
    cudnn: bool = True  # an older release is better than one whose cuDNN has dropped the card
    variant: str | None = None  # of the framework's own index, such as cu118
    python: str | None = None
    release: str | None = None
    releases: str = ""  # a range


@dataclass(frozen=True)
class Candidate:
    build: OfficialBuild
    verdict: Verdict
    has_cudnn: bool  # False: its cuDNN has dropped one of the target's cards

    @property
    def obstacles(self) -> list[Problem]:
        """What keeps it from the target. Having only PTX counts: the NVIDIA libraries of its time lack the card."""
        return [problem for problem in self.verdict.problems if problem.cause != "built-without-cuda"]

    @property
    def runs(self) -> bool:
        return not self.obstacles


class _Merit(NamedTuple):
    """An earlier field outweighs all later ones, and more is better."""

    runs: bool
    few_fatal_problems: int
    has_cudnn: bool
    is_preferred_variant: bool
    is_known: bool
    has_preferred_python: bool
    is_preferred_release: bool
    is_in_preferred_range: bool
    few_unknowns: int
    version: Numbers
    ease_of_installing: int
    few_caveats: int
    cuda: Numbers


def rank_builds(builds: Iterable[OfficialBuild], target: Target, preferences: Preferences) -> list[Candidate]:
    """Judge each build for the target, and return them best first. Those that do not run come last."""
    candidates = []
    for build in builds:
        verdict = judge(_demands(build, on_gpu=preferences.on_gpu), target)
        candidates.append(Candidate(build, verdict, _has_cudnn(build, target)))
    return sorted(candidates, key=lambda candidate: _merit(candidate, preferences), reverse=True)


def _demands(build: OfficialBuild, *, on_gpu: bool) -> Demands:
    kernels = []
    if build.sms:
        kernels.append(Kernels(build.name, build.sms, build.ptx))
    glibcxx = None
    if build.glibcxx:
        glibcxx = Need(build.glibcxx, build.name)
    return Demands(
        python=build.python,
        cuda=build.cuda,
        uses_cuda=on_gpu and build.cuda is not None,
        kernels=tuple(kernels),
        glibc=Need(build.glibc, build.name),
        glibcxx=glibcxx,
    )


def _has_cudnn(build: OfficialBuild, target: Target) -> bool:
    if build.cudnn is None:
        return True
    # The catalog lists only some releases of cuDNN. An SM that one has dropped is in no later one.
    releases = [row for row in load_catalog().libraries["cudnn"] if at_least(row.version, build.cudnn)]
    return all(any(within(plain(sm), row.sms) for row in releases) for sm in target.sms)


def _merit(candidate: Candidate, preferences: Preferences) -> _Merit:
    build = candidate.build
    return _Merit(
        runs=candidate.runs,
        few_fatal_problems=-sum(problem.fatal for problem in candidate.obstacles),
        has_cudnn=candidate.has_cudnn or not preferences.cudnn,
        is_preferred_variant=build.source == "index" and build.variant == preferences.variant,
        is_known=build.is_known,
        has_preferred_python=preferences.python is None or within(preferences.python, build.python),
        is_preferred_release=build.version == preferences.release,
        is_in_preferred_range=within(build.series, preferences.releases),
        few_unknowns=-len(candidate.verdict.unknowns),
        version=numbers(build.version),
        ease_of_installing=_EASE_OF_INSTALLING[build.source],
        few_caveats=-len(candidate.verdict.notes),
        cuda=numbers(build.cuda or "0"),
    )
