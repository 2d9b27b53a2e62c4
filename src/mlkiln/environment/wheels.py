"""Holds an environment's compiled wheels against its target, with the judge that `audit` uses."""

import logging
import re
from collections.abc import Iterable, Mapping
from functools import partial

from pydantic import TypeAdapter

from mlkiln.base.artifact import Artifact
from mlkiln.base.errors import NoSolution, StepFailed
from mlkiln.base.memo import memoized
from mlkiln.catalog.environments import load_environment_data
from mlkiln.fetch.supplier import Supplier
from mlkiln.inspection.facts import gather_facts
from mlkiln.inspection.judge import Judge
from mlkiln.inspection.model import Facts, is_for_the_gpu_by_name
from mlkiln.inspection.wheel import read_wheel
from mlkiln.lock.environment import Environment, LockedPackage
from mlkiln.machine.needs import Problem
from mlkiln.machine.verdict import OF_THE_GPU
from mlkiln.plan.hints import Hint, InstructiveFailure

log = logging.getLogger(__name__)

_FACTS: TypeAdapter[Facts | None] = TypeAdapter(Facts | None)


def read_wheels(environment: Environment, supplier: Supplier) -> dict[str, Facts]:
    """Return the facts of each wheel that holds a library, by the member's name."""
    found = {}
    for member in environment.members:
        if not member.is_wheel or member.artifact.file.endswith("-any.whl"):
            continue
        if re.fullmatch(load_environment_data().not_judged, member.name):
            continue
        read = partial(_read, member.artifact, supplier)
        facts = memoized(supplier.home, "wheel", member.artifact.digest, _FACTS, read)
        if facts:
            found[member.name] = facts
    return found


def refuse_wheels_that_do_not_run(environment: Environment, wheels: Mapping[str, Facts]) -> dict[str, str]:
    """Refuse a wheel that cannot load, or that is wanted for a GPU that it cannot use.

    Of the others that cannot use the GPU, warn, and return the reason by the member's name.

    Raises InstructiveFailure if the private glibc or a source may take the place of each refused wheel.
    """
    glibc = environment.private_glibc or environment.glibc
    # The environment brings its own Python and libstdc++.
    target = environment.target.model_copy(update={"glibc": glibc, "glibcxx": None, "python": None})
    frameworks = {facts.framework: facts for facts in wheels.values() if facts.framework}
    judge = Judge(target, frameworks, in_environment=True)
    # The plan has said that these do without the GPU.
    on_the_cpu = {use.member for use in environment.frameworks if use.uses_gpu is False}
    refusals: dict[str, str] = {}  # the member's name, by the reason
    hints = {}
    idle = {}
    for member in environment.members:
        if member.name not in wheels:
            continue
        facts, verdict = judge.verdict_on(wheels[member.name])
        for problem in verdict.problems:
            text = f"{member.name} {member.version}: {problem.message}"
            if member.name in on_the_cpu and problem.cause in OF_THE_GPU:
                continue
            if _rules_it_out(problem, member, facts):
                refusals[text] = member.name
                if problem.cause == "glibc-too-old" and facts.glibc and not member.is_direct:
                    hints[member.name] = Hint(
                        kind="needs-glibc",
                        package=member.name,
                        version=member.version,
                        requirements=(facts.glibc.version,),
                    )
            elif problem.cause in (*OF_THE_GPU, "cuda-library-missing"):
                log.warning("%s It will work on the CPU only.", text)
                idle[member.name] = f"{problem.message} It will work on the CPU only."
    if not refusals:
        return idle
    refusal = refusal_of_wheels(refusals)
    if all(name in hints and hints[name] not in environment.hints for name in refusals.values()):
        raise InstructiveFailure(StepFailed(refusal.message, *refusal.suggestions), list(hints.values()))
    raise refusal.caused_by(*refusals.values())


def refusal_of_wheels(reasons: Iterable[str]) -> NoSolution:
    return NoSolution(
        "\n  ".join(["These official wheels do not run on the target:", *reasons]),
        "Pin another release, or give its source in the list, which mlkiln then compiles.",
    )


def _read(wheel: Artifact, supplier: Supplier) -> Facts | None:
    subject = read_wheel(supplier.borrow(wheel))
    if not subject.binaries:  # the wheels of ninja and ruff hold only a program
        return None
    return gather_facts(subject)


def _rules_it_out(problem: Problem, member: LockedPackage, facts: Facts) -> bool:
    if not problem.fatal:
        return False
    if problem.cause == "glibc-too-old":
        return True
    # An extension that only another package pulled in may never be called.
    is_wanted = member.is_requested or facts.framework is not None or is_for_the_gpu_by_name(member.name)
    return problem.cause in OF_THE_GPU and is_wanted
