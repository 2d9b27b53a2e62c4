"""The verdict on one package: on the target, and beside its neighbours."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from packaging.utils import canonicalize_name

from mlkiln.audit.alternatives import alternatives
from mlkiln.audit.between import Neighbours
from mlkiln.audit.facts import gather_facts
from mlkiln.audit.result import Facts
from mlkiln.audit.subject import Subject
from mlkiln.audit.supplies import is_for_the_gpu_by_name, judge_supplies
from mlkiln.base.versions import numbers, release_of
from mlkiln.catalog.packages import known_package
from mlkiln.catalog.sm import plain
from mlkiln.catalog.wheels import load_wheel_data
from mlkiln.machine.model import Target
from mlkiln.machine.needs import Problem, Verdict
from mlkiln.machine.verdict import OF_THE_GPU, judge


@dataclass
class Judge:
    target: Target
    here: bool  # the target is this machine
    neighbours: Neighbours

    def verdict_on(self, subject: Subject) -> tuple[Facts, Verdict]:
        whole, options = gather_facts(subject, load_wheel_data()), alternatives(subject)
        if not options:
            return whole, self._verdict(subject, whole)
        cuda = self.neighbours.torch_facts and self.neighbours.torch_facts.cuda
        loadable = [(version, replace(each, cuda=version)) for version, each in options if cuda in (None, version)]
        if not loadable:
            versions = ", ".join(sorted({version for version, _ in options}, key=numbers))
            message = f"It loads the library for PyTorch's CUDA {cuda}, and has only those for {versions}."
            return whole, Verdict([Problem("cuda-library-missing", message, "Install a release that has it.")])
        judged = [(facts := gather_facts(each, load_wheel_data()), self._verdict(each, facts)) for _, each in loadable]
        facts, verdict = min(reversed(judged), key=lambda each: (_harm(each[1]), len(each[1].notes)))
        which = "that of PyTorch's CUDA" if cuda else "the best that fits; it loads that of PyTorch's CUDA"
        library = facts.kernels[0].library if facts.kernels else f"CUDA {facts.cuda}"
        verdict.notes.append(f"It has a library for each toolkit, and is judged by {library}, {which}.")
        return replace(whole, cuda=facts.cuda, target_supplies=facts.target_supplies), verdict

    def _verdict(self, subject: Subject, facts: Facts) -> Verdict:
        verdict = judge(facts, self.target)
        if any(each.cause == "wrong-platform" for each in verdict.problems):
            return verdict
        if runs_in_part(facts, self.target):
            verdict.notes += [each.message for each in verdict.problems if each.cause in OF_THE_GPU]
            verdict.problems = [each for each in verdict.problems if each.cause not in OF_THE_GPU]
        if subject.installed is not None:
            if not facts.framework:
                verdict.problems = list(self._as_one_of_many(subject, facts, verdict.problems))
            between = list(self.neighbours.problems_of(subject, facts))
            verdict.problems += between
            if any(each.fatal for each in between):  # the libraries that it lacks follow from that
                return verdict
        judge_supplies(subject, facts, self.target, verdict, here=self.here)
        return verdict

    def _as_one_of_many(self, subject: Subject, facts: Facts, problems: list[Problem]) -> Iterator[Problem]:
        """Most packages are not for the GPU, and some do without it."""
        known = known_package(name := canonicalize_name(facts.name), release_of(facts.version))
        torch = self.neighbours.torch_facts
        has_kernels = name == "torchvision" or bool(known and known.torch and known.device_code)
        is_for_the_gpu = subject.links_torch or is_for_the_gpu_by_name(name) or bool(subject.recipe or subject.cuda)
        for problem in problems:
            if problem.cause == "built-without-cuda":
                yield from [problem] if has_kernels and subject.links_torch and torch and torch.uses_cuda else []
            elif problem.cause in OF_THE_GPU and not is_for_the_gpu:
                yield replace(problem, fatal=False)
            else:
                yield problem


def runs_in_part(facts: Facts, target: Target) -> bool:
    """Whether some of its libraries run, and the rest are for later GPUs alone. Such a package chooses among them."""
    alone = {each: judge(replace(facts, kernels=(each,)), target).problems for each in facts.kernels}
    stuck = [each for each, problems in alone.items() if any(one.cause in OF_THE_GPU for one in problems)]
    newest = max((numbers(plain(sm)) for sm in target.sms), default=())
    are_for_later = all(numbers(plain(sm)) > newest for each in stuck for sm in (*each.sms, *each.ptx))
    return not facts.framework and are_for_later and len(stuck) < len(alone)


def _harm(verdict: Verdict) -> tuple[int, int, int]:
    return sum(each.fatal for each in verdict.problems), len(verdict.problems), len(verdict.unknowns)
