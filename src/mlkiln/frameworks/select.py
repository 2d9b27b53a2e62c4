"""The one ranking of a framework's official builds. Advice, --against and environments all choose by it."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from packaging.specifiers import SpecifierSet

from mlkiln.base.versions import Numbers, newest, numbers, within
from mlkiln.catalog.run_time import CUDNN, cuda_to_supply, releases_with_the_cards
from mlkiln.frameworks.builds import admitted_builds
from mlkiln.frameworks.model import Framework, OfficialBuild
from mlkiln.machine.model import Target
from mlkiln.machine.needs import Demands, Kernels, Need, Problem, Verdict
from mlkiln.machine.system import PRIVATE_GLIBC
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
    has_libraries: bool = False  # whether it can be given NVIDIA's libraries for all of those cards

    @property
    def obstacles(self) -> list[Problem]:
        """What keeps it from the target. Having only PTX counts, if it has only the libraries of its own time."""
        harmless = ["built-without-cuda"]
        if self.has_libraries and self.has_cudnn:
            harmless.append("ptx-jit")
        return [problem for problem in self.verdict.problems if problem.cause not in harmless]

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
        has_libraries = bool(build.gets_libraries and build.cuda and cuda_to_supply(build.cuda, target.sms))
        candidates.append(Candidate(build, verdict, _has_cudnn(build, target), has_libraries))
    return sorted(candidates, key=lambda candidate: _merit(candidate, preferences), reverse=True)


def running_gpu_builds(
    framework: Framework, target: Target, glibc: str, releases: SpecifierSet | None = None
) -> list[OfficialBuild]:
    """List PyPI's builds, of any name, that use the target's GPU in an environment. The best comes first.

    Those that need the private glibc come after those that do not.
    """
    builds = []
    for name in framework.gpu_distributions:
        for build in admitted_builds(framework.under(name), releases or SpecifierSet()):
            if build.cuda:
                builds.append(build.model_copy(update={"glibcxx": None}))  # an environment has its own libstdc++
    running: list[OfficialBuild] = []
    for floor in (glibc, newest(glibc, PRIVATE_GLIBC)):
        machine = Target(gpus=target.gpus, driver=target.driver, glibc=floor, python=target.python)
        for candidate in rank_builds(builds, machine, Preferences(on_gpu=True)):
            if candidate.runs and candidate.build not in running:
                running.append(candidate.build)
    return running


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
    later = f">={build.cudnn},<={numbers(build.cudnn)[0]}"
    return any(within(row.version, later) for row in releases_with_the_cards(CUDNN, target.sms))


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
