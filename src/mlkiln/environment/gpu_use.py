"""Says of each framework in an environment whether it will use the target's GPU."""

from collections.abc import Mapping, Sequence

from mlkiln.base.versions import cuda_of_tag
from mlkiln.catalog.run_time import run_time_toolkit
from mlkiln.environment.gpu_builds import fitness_for_the_gpu
from mlkiln.frameworks.advice import way_to_the_gpu
from mlkiln.frameworks.builds import build_of, is_for_the_cpu
from mlkiln.frameworks.library import load_frameworks
from mlkiln.frameworks.model import Framework, OfficialBuild
from mlkiln.frameworks.select import Preferences, rank_builds
from mlkiln.inspection.model import Facts
from mlkiln.lock.environment import FrameworkUse, LockedPackage
from mlkiln.machine.model import Target


def framework_uses(members: Sequence[LockedPackage], target: Target, glibc: str) -> list[FrameworkUse]:
    """Judge by the tables, with nothing fetched."""
    uses = []
    for framework in load_frameworks().values():
        own = [member for member in members if framework.is_distribution(member.name)]
        if own:
            member = max(own, key=lambda each: fitness_for_the_gpu(framework, each.name, each.version))
            uses.append(_use_of(framework, member, target, glibc))
    return uses


def as_the_wheels_show(uses: Sequence[FrameworkUse], wheels: Mapping[str, Facts], target: Target) -> list[FrameworkUse]:
    """Judge what the tables left open. These wheels have passed the judge, so one with CUDA code runs."""
    judged = []
    for use in uses:
        facts = wheels.get(use.member)
        if use.uses_gpu is None and facts and target.sms:
            use = use.model_copy(update=_shown_by(facts, use))
        judged.append(use)
    return judged


def warnings_of(uses: Sequence[FrameworkUse], target: Target) -> list[str]:
    warnings = []
    for use in uses:
        lacks_libraries = not target.sms and use.cuda is not None
        if lacks_libraries or (use.uses_gpu is False and target.sms):
            warnings.append(use.in_words())
    return warnings


def _use_of(framework: Framework, member: LockedPackage, target: Target, glibc: str) -> FrameworkUse:
    release = f"{member.name} {member.version}"
    build = _row_of(framework, member)

    def use(uses_gpu: bool | None, reason: str) -> FrameworkUse:
        return FrameworkUse(
            name=framework.package,
            member=member.name,
            uses_gpu=uses_gpu,
            reason=reason.strip(),
            cuda=build.cuda if build else None,
            cudnn=build.cudnn if build else None,
        )

    is_official = not member.is_direct and (member.is_wheel or member.is_pure)
    if is_official and is_for_the_cpu(framework, member.name, member.version):
        advice = ""
        if target.sms and framework.index is None:
            advice = way_to_the_gpu(framework, target, glibc, member.version)
        return use(False, f"{release} is built for the CPU alone. {advice}")
    if not target.sms:
        return use(None, "No GPU is visible and none was named, so nothing was chosen for one. Name it with --arch.")
    if not member.is_wheel:
        return use(None, f"{release} is built from its source.")
    if member.is_direct or build is None or not build.sms:
        return use(None, f"mlkiln's tables lack this build of {release}; `lock` and `install` judge its wheel.")
    machine = Target(gpus=target.gpus, driver=target.driver)
    (candidate,) = rank_builds([build], machine, Preferences(on_gpu=True))
    if not candidate.runs:
        advice = way_to_the_gpu(framework, target, glibc)
        return use(False, f"{release} does not run on it. {candidate.obstacles[0].message} {advice}")
    sentences = [f"{release} is built for CUDA {build.cuda}, and has code for SM {', '.join(target.sms)}."]
    sentences += [problem.message for problem in candidate.verdict.problems]
    if framework.run_time:
        sentences.append("The environment supplies the libraries that it opens.")
    if target.driver is None:
        sentences += [unknown.message for unknown in candidate.verdict.unknowns if unknown.fact == "driver"]
    return use(True, " ".join(sentences))


def _row_of(framework: Framework, member: LockedPackage) -> OfficialBuild | None:
    release, _, local = member.version.partition("+")
    if local and not cuda_of_tag(local):
        return None
    return build_of(framework.under(member.name), release, local or None)


def _shown_by(facts: Facts, use: FrameworkUse) -> dict[str, object]:
    if not facts.uses_cuda:
        return {"uses_gpu": False, "reason": f"{facts.title} is built for the CPU alone.", "cuda": None}
    framework = load_frameworks()[str(facts.framework)]
    cuda = facts.cuda or use.cuda
    if not facts.kernels or cuda is None:
        return {"reason": f"{facts.title} does not show which GPUs and which CUDA it is for."}
    if framework.run_time and run_time_toolkit(cuda) is None:
        return {"uses_gpu": False, "reason": f"{facts.title} needs CUDA {cuda}, which no registry has.", "cuda": None}
    reason = f"The wheel of {facts.title} is built for CUDA {cuda}, and has code for the target."
    return {"uses_gpu": True, "reason": reason, "cuda": cuda, "cudnn": facts.cudnn or use.cudnn}
