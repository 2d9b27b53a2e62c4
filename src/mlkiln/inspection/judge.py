"""The one verdict on somebody else's compiled package. `audit` and `install` both ask here."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

from packaging.utils import canonicalize_name

from mlkiln.base.versions import numbers, release_of
from mlkiln.catalog.packages import known_package
from mlkiln.catalog.sm import plain
from mlkiln.frameworks.library import extensible_frameworks, load_frameworks
from mlkiln.inspection.model import Facts, is_for_the_gpu_by_name
from mlkiln.machine.model import Target
from mlkiln.machine.needs import Kernels, Problem, Verdict
from mlkiln.machine.verdict import OF_THE_GPU, judge

# Adds to a verdict what only the files themselves can show.
FurtherRules = Callable[[Facts, Verdict], None]


@dataclass(frozen=True)
class Judge:
    target: Target
    frameworks: Mapping[str, Facts]  # those of its environment, by their names
    in_environment: bool  # False: it was picked out by itself, so it is meant for the GPU

    def verdict_on(self, facts: Facts, further: FurtherRules | None = None) -> tuple[Facts, Verdict]:
        """Return the verdict, and the facts as they are once the package has chosen among its libraries."""
        if not facts.alternatives:
            return facts, self._verdict(facts, further)
        title, cuda = self._frameworks_cuda()
        loadable = [alternative for alternative in facts.alternatives if cuda in (None, alternative.cuda)]
        if not loadable:
            versions = sorted({str(alternative.cuda) for alternative in facts.alternatives}, key=numbers)
            message = f"It loads the library for {title}'s CUDA {cuda}, and has only those for {', '.join(versions)}."
            return facts, Verdict([Problem("cuda-library-missing", message, "Install a release that has it.")])
        judged = [(alternative, self._verdict(alternative, further)) for alternative in reversed(loadable)]
        loaded, verdict = min(judged, key=lambda pair: _harm(pair[1]))
        library = loaded.kernels[0].library if loaded.kernels else f"CUDA {loaded.cuda}"
        which = f"that of {title}'s CUDA"
        if cuda is None:
            which = f"the best that fits; it loads {which}"
        verdict.notes.append(f"It has a library for each toolkit, and is judged by {library}, {which}.")
        return replace(facts, cuda=loaded.cuda, target_supplies=loaded.target_supplies), verdict

    def _frameworks_cuda(self) -> tuple[str, str | None]:
        """Return the framework by whose CUDA a package chooses its library, and that CUDA if it is known."""
        candidates = extensible_frameworks()
        for framework in candidates:
            if framework.name in self.frameworks:
                return framework.title, self.frameworks[framework.name].cuda
        return candidates[0].title, None

    def _verdict(self, facts: Facts, further: FurtherRules | None) -> Verdict:
        verdict = judge(facts, self.target)
        if any(problem.cause == "wrong-platform" for problem in verdict.problems):
            return verdict
        if self._runs_in_part(facts):
            verdict.notes += [problem.message for problem in verdict.problems if problem.cause in OF_THE_GPU]
            verdict.problems = [problem for problem in verdict.problems if problem.cause not in OF_THE_GPU]
        if self.in_environment and not facts.framework:
            verdict.problems = self._as_one_of_many(facts, verdict.problems)
        if further:
            further(facts, verdict)
        return verdict

    def _runs_in_part(self, facts: Facts) -> bool:
        """Tell whether some of its libraries run, and the rest are for later GPUs alone. It then chooses among them."""
        if facts.framework:
            return False
        stuck = [kernels for kernels in facts.kernels if not self._run_alone(kernels, facts)]
        if len(stuck) == len(facts.kernels):
            return False
        newest_card = max((numbers(plain(sm)) for sm in self.target.sms), default=())
        return all(numbers(plain(sm)) > newest_card for kernels in stuck for sm in (*kernels.sms, *kernels.ptx))

    def _run_alone(self, kernels: Kernels, facts: Facts) -> bool:
        problems = judge(replace(facts, kernels=(kernels,)), self.target).problems
        return not any(problem.cause in OF_THE_GPU for problem in problems)

    def _as_one_of_many(self, facts: Facts, problems: list[Problem]) -> list[Problem]:
        """Soften the problems with the GPU. Most packages of an environment are not for it, and some do without it."""
        name = canonicalize_name(facts.name)
        is_for_the_gpu = facts.extends is not None or facts.states_its_build or is_for_the_gpu_by_name(name)
        kept = []
        for problem in problems:
            if problem.cause == "built-without-cuda" and not self._should_have_kernels(facts):
                continue
            if problem.cause in OF_THE_GPU and not is_for_the_gpu:
                problem = replace(problem, fatal=False)
            kept.append(problem)
        return kept

    def _should_have_kernels(self, facts: Facts) -> bool:
        """Tell a well-known CUDA extension beside a CUDA build of its framework."""
        if facts.extends is None or facts.extends not in self.frameworks:
            return False
        if not self.frameworks[facts.extends].uses_cuda:
            return False
        name = canonicalize_name(facts.name)
        if name in load_frameworks()[facts.extends].for_extensions.with_kernels:
            return True
        known = known_package(name, release_of(facts.version))
        return known is not None and known.framework == facts.extends and known.device_code


def _harm(verdict: Verdict) -> tuple[int, int, int, int]:
    fatal = sum(problem.fatal for problem in verdict.problems)
    return fatal, len(verdict.problems), len(verdict.unknowns), len(verdict.notes)
