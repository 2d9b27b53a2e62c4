"""One audit, from the options to the result."""

import dataclasses
from dataclasses import replace
from pathlib import Path

from mlkiln.audit.between import Neighbours
from mlkiln.audit.defects import find_defects
from mlkiln.audit.facts import gather_facts
from mlkiln.audit.judging import Judge
from mlkiln.audit.locate import Reading, read_subjects
from mlkiln.audit.remedy import Remedies
from mlkiln.audit.result import AuditResult, Facts, Judged
from mlkiln.audit.subject import Subject
from mlkiln.binary.elf import is_of_nvidia
from mlkiln.catalog.model import load_catalog
from mlkiln.catalog.wheels import Defect, load_wheel_data
from mlkiln.machine.model import OWN_PLATFORM, Target
from mlkiln.machine.needs import Problem, Verdict
from mlkiln.machine.target import describe_target
from mlkiln.options import AuditOptions, TargetOptions


def run_audit(options: AuditOptions) -> AuditResult:
    catalog, wheel_data = load_catalog(), load_wheel_data()
    target = describe_target(options, catalog)
    reading = read_subjects(Path(options.path) if options.path else None)
    torch_facts = gather_facts(reading.torch, wheel_data) if reading.torch else None
    neighbours = Neighbours(reading.environment, reading.torch, torch_facts)
    judge = Judge(_as_the_environment_sees(target, reading), _is_this_machine(options), neighbours)
    whole, all_remedies = Verdict(), []
    packages: list[Judged] = []
    has_extensions = any(each.links_torch for each in reading.subjects if each is not reading.torch)
    for subject in reading.subjects:
        facts, verdict = judge.verdict_on(subject)
        framework = wheel_data.frameworks.get(facts.framework or "")
        remedies = Remedies(subject, facts, framework, options, target, catalog, reading.torch)
        defects = _add_known_defects(subject, facts, verdict)
        # Another torch would break its extensions, which a mere warning is not worth.
        stays = subject is reading.torch and verdict.runs is not False and has_extensions
        problems = verdict.problems if stays else remedies.prescribe(verdict.problems, defects)
        # All but a framework go by their names.
        label = "" if not reading.is_whole or (framework and not packages) else f"{facts.title}: "
        whole.problems += [replace(each, message=label + each.message, package=facts.name) for each in problems]
        if not label:
            whole.notes += [*verdict.notes, *_notes_on(facts, options)]
        elif facts.kernels:
            whole.notes += [label + each for each in verdict.notes if each not in whole.notes]
        whole.unknowns += [label + each for each in verdict.unknowns if label == "" or _is_news(each, whole.unknowns)]
        packages.append(Judged(facts, verdict.runs))
        all_remedies.append(remedies)
    if glibc := reading.environment.private_glibc:
        whole.notes.append(f"Its Python has a glibc {glibc} of its own, so the target's does not count.")
    has_no_lead = reading.is_whole and not packages[0].facts.framework
    return AuditResult(
        path=str(reading.environment.sites[0]) if has_no_lead else reading.subjects[0].path,
        target=_in_words(target),
        facts=packages[0].facts,
        packages=tuple(packages),
        runs=whole.runs,
        problems=tuple(sorted(whole.problems, key=lambda problem: not problem.fatal)),
        unknowns=tuple(whole.unknowns),
        notes=tuple(whole.notes),
        official=all_remedies[0].official,
        build=all_remedies[0].build,
    )


def _as_the_environment_sees(target: Target, reading: Reading) -> Target:
    glibc = reading.environment.private_glibc
    return target.model_copy(update={"glibc": glibc}) if glibc else target


def _add_known_defects(subject: Subject, facts: Facts, verdict: Verdict) -> list[Defect]:
    if not (framework := load_wheel_data().frameworks.get(facts.framework or "")):
        return []
    if framework.without_nccl and "nccl" not in facts.libraries:
        verdict.problems.append(Problem("built-without-nccl", framework.without_nccl, fatal=False))
    defects = dict(find_defects(subject, facts, framework))
    verdict.problems += defects.values()
    verdict.problems.sort(key=lambda problem: not problem.fatal)
    return list(defects)


def _notes_on(facts: Facts, options: AuditOptions) -> list[str]:
    notes = []
    if facts.uses_cuda and not any(map(is_of_nvidia, facts.target_supplies)):
        notes.append("A CUDA toolkit on the target plays no part: this brings its own. Only the driver counts.")
    if options.cpu and not facts.cpu:
        notes.append(f"It does not say which CPU it was built for, so it is taken to run on any {facts.platform}.")
    if facts.framework and facts.version is None:
        notes.append("Nothing here states the release, so its known defects cannot be listed.")
    return notes


def _is_news(unknown: str, known: list[str]) -> bool:
    """A package with no kernels of its own needs no more of the driver than those that call it."""
    return not unknown.startswith("Which driver") and not any(each.endswith(unknown) for each in known)


def _is_this_machine(options: TargetOptions) -> bool:
    return not any(getattr(options, each.name) for each in dataclasses.fields(TargetOptions) if each.name != "python")


def _in_words(target: Target) -> str:
    sms = target.sms
    words = [f"SM {' '.join(sms)}" if sms else "no GPU", f"driver {target.driver or 'unknown'}"]
    words += [f"glibc {target.glibc or 'unknown'}", *([f"GLIBCXX {target.glibcxx}"] if target.glibcxx else [])]
    words += [target.platform] if target.platform and target.platform != OWN_PLATFORM else []
    return ", ".join([*words, *([f"Python {target.python}"] if target.python else [])])
