"""Runs one audit, from the options to the result."""

import dataclasses
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from mlkiln.audit.conflicts import Neighbours
from mlkiln.audit.defects import find_defects
from mlkiln.audit.remedy import Remedies
from mlkiln.audit.result import AuditResult, Judged
from mlkiln.audit.run_time import has_a_gpu_plugin, with_opened_libraries
from mlkiln.audit.supplies import judge_supplies
from mlkiln.binary.elf import is_of_nvidia
from mlkiln.catalog.model import load_catalog
from mlkiln.frameworks.library import load_frameworks
from mlkiln.frameworks.model import Defect
from mlkiln.inspection.facts import gather_facts
from mlkiln.inspection.judge import Judge
from mlkiln.inspection.locate import Reading, read_subjects
from mlkiln.inspection.model import Facts
from mlkiln.inspection.subject import Subject
from mlkiln.machine.model import OWN_PLATFORM, Target
from mlkiln.machine.needs import Problem, Verdict
from mlkiln.machine.target import describe_target
from mlkiln.options import AuditOptions, TargetOptions


@dataclass(frozen=True)
class _Audited:
    facts: Facts
    verdict: Verdict  # its problems have their fixes
    remedies: Remedies


def run_audit(options: AuditOptions) -> AuditResult:
    target = describe_target(options, load_catalog())
    reading = read_subjects(Path(options.path) if options.path else None)
    framework_facts = {name: gather_facts(subject) for name, subject in reading.frameworks.items()}
    neighbours = Neighbours(reading.environment, reading.frameworks, framework_facts)
    audited = [_audit(subject, reading, neighbours, target, options) for subject in reading.subjects]
    main = audited[0]

    # In a whole environment, all packages but a leading framework go by their names.
    has_lead = not reading.is_whole or main.facts.framework is not None
    whole = Verdict()
    if has_lead:
        whole.problems += _labelled_problems(main, "")
        whole.notes += [*main.verdict.notes, *_notes_on(main.facts, options)]
        whole.unknowns += main.verdict.unknowns
    _add_others(whole, audited[1:] if has_lead else audited)
    private_glibc = reading.environment.private_glibc
    if private_glibc:
        whole.notes.append(f"Its Python has a glibc {private_glibc} of its own, so the target's does not count.")

    return AuditResult(
        path=reading.subjects[0].path if has_lead else str(reading.environment.sites[0]),
        target=_in_words(target),
        facts=main.facts,
        packages=tuple(Judged(package.facts, package.verdict.runs) for package in audited),
        runs=whole.runs,
        problems=tuple(sorted(whole.problems, key=lambda problem: not problem.fatal)),
        unknowns=tuple(unknown.message for unknown in whole.unknowns),
        notes=tuple(whole.notes),
        official=main.remedies.official,
        build=main.remedies.build,
    )


def _audit(
    subject: Subject, reading: Reading, neighbours: Neighbours, target: Target, options: AuditOptions
) -> _Audited:
    seen_target = target
    if reading.environment.private_glibc:
        seen_target = target.model_copy(update={"glibc": reading.environment.private_glibc})
    judge = Judge(seen_target, neighbours.facts, in_environment=subject.installed is not None)
    further = partial(_add_problems_of_the_files, subject, neighbours, here=_is_this_machine(options))
    facts, verdict = judge.verdict_on(with_opened_libraries(gather_facts(subject), reading.environment), further)
    if has_a_gpu_plugin(facts, reading.environment):
        verdict.problems = [problem for problem in verdict.problems if problem.cause != "built-without-cuda"]
    defects = _add_known_defects(subject, facts, verdict)
    remedies = Remedies(subject, facts, options, target, reading.frameworks.get(facts.extends or ""))
    # Another build of a framework would break its extensions, which a mere warning is not worth.
    if verdict.runs is False or not _is_extended(subject, facts, reading):
        verdict.problems = remedies.prescribe(verdict.problems, defects)
    return _Audited(facts, verdict, remedies)


def _add_problems_of_the_files(
    whole: Subject, neighbours: Neighbours, facts: Facts, verdict: Verdict, *, here: bool
) -> None:
    subject = whole.without(facts.not_loaded)
    if subject.installed is not None:
        conflicts = neighbours.problems_of(subject, facts)
        verdict.problems += conflicts
        if any(problem.fatal for problem in conflicts):  # the libraries that it lacks follow from that
            return
    judge_supplies(subject, facts, verdict, here=here)


def _add_known_defects(subject: Subject, facts: Facts, verdict: Verdict) -> list[Defect]:
    if facts.framework is None:
        return []
    framework = load_frameworks()[facts.framework]
    if framework.without_nccl and "nccl" not in facts.libraries:
        verdict.problems.append(Problem("built-without-nccl", framework.without_nccl, fatal=False))
    defects = dict(find_defects(subject, facts, framework))
    verdict.problems += defects.values()
    verdict.problems.sort(key=lambda problem: not problem.fatal)
    return list(defects)


def _is_extended(subject: Subject, facts: Facts, reading: Reading) -> bool:
    if facts.framework is None:
        return False
    return any(other is not subject and other.extends == facts.framework for other in reading.subjects)


def _labelled_problems(package: _Audited, label: str) -> list[Problem]:
    problems = []
    for problem in package.verdict.problems:
        problems.append(replace(problem, message=label + problem.message, package=package.facts.name))
    return problems


def _add_others(whole: Verdict, packages: list[_Audited]) -> None:
    """Add the findings of further packages, without repeating what has been said of another."""
    said = set(whole.unknowns)
    lead_notes = set(whole.notes)
    for package in packages:
        label = f"{package.facts.title}: "
        whole.problems += _labelled_problems(package, label)
        if package.facts.kernels:
            whole.notes += [label + note for note in package.verdict.notes if note not in lead_notes]
        for unknown in package.verdict.unknowns:
            # A package of no known toolkit needs no more of the driver than those that call it.
            if unknown.fact != "toolkit" and unknown not in said:
                said.add(unknown)
                whole.unknowns.append(replace(unknown, message=label + unknown.message))


def _notes_on(facts: Facts, options: AuditOptions) -> list[str]:
    notes = []
    if facts.uses_cuda and not facts.opens_libraries and not any(map(is_of_nvidia, facts.target_supplies)):
        notes.append("A CUDA toolkit on the target plays no part: this brings its own. Only the driver counts.")
    if options.cpu and not facts.cpu:
        notes.append(f"It does not say which CPU it was built for, so it is taken to run on any {facts.platform}.")
    if facts.framework and facts.version is None:
        notes.append("Nothing here states the release, so its known defects cannot be listed.")
    return notes


def _is_this_machine(options: TargetOptions) -> bool:
    flags = [flag.name for flag in dataclasses.fields(TargetOptions) if flag.name != "python"]
    return not any(getattr(options, name) for name in flags)


def _in_words(target: Target) -> str:
    words = [
        f"SM {' '.join(target.sms)}" if target.sms else "no GPU",
        f"driver {target.driver or 'unknown'}",
        f"glibc {target.glibc or 'unknown'}",
    ]
    if target.glibcxx:
        words.append(f"GLIBCXX {target.glibcxx}")
    if target.platform and target.platform != OWN_PLATFORM:
        words.append(target.platform)
    if target.python:
        words.append(f"Python {target.python}")
    return ", ".join(words)
