"""A plan as JSON and as text."""

from typing import Any

from mlkiln.catalog.sm import arch_list
from mlkiln.plan.cost import Cost
from mlkiln.plan.model import Plan


def plan_json(plan: Plan) -> dict[str, Any]:
    choice = plan.choice
    cuda = choice.cuda
    against = {plan.prebuilt.name: plan.prebuilt.version} if plan.prebuilt else {}
    return {
        "recipe": plan.recipe,
        "version": plan.version,
        "require": plan.required_recipe,
        **against,
        "features": choice.features,
        "sms": list(choice.sms),
        "ptx": list(choice.ptx),
        "cuda": cuda and {"version": cuda.version, "provider": cuda.provider},
        "libraries": choice.libraries,
        "gcc": choice.gcc,
        "python": choice.python,
        "glibc": choice.glibc,
        "cpu": choice.cpu,
        "min_driver": choice.min_driver,
        "env": plan.settings.env,
        "cmake": plan.settings.cmake,
        "patches": [patch.file for patch in plan.patches],
        "estimate": plan.estimate.model_dump(),
        "hints": [hint.model_dump(mode="json") for hint in plan.hints],
        "reasons": list(choice.reasons),
        "warnings": list(plan.warnings),
    }


def plan_facts(plan: Plan) -> dict[str, str]:
    """The headline choices, by label."""
    choice = plan.choice
    facts = {"Recipe": f"{plan.recipe} ({plan.version})"}
    if plan.dependency:
        facts["Against" if plan.prebuilt else "Requires"] = plan.dependency.title
    if choice.cuda:
        facts["SMs"] = " ".join(arch_list(choice.sms, choice.ptx))
        facts["CUDA"] = f"{choice.cuda.version} ({choice.cuda.provider})"
        facts |= choice.libraries
    facts |= {"GCC": choice.gcc, "Python": choice.python}
    facts["Features"] = " ".join(f"+{name}" if on else f"-{name}" for name, on in choice.features.items())
    driver = f", driver {choice.min_driver}" if choice.min_driver else ""
    facts["Needs"] = f"glibc {choice.glibc}{driver}, CPU {choice.cpu}"
    return facts


def _cost_facts(cost: Cost) -> dict[str, str]:
    minutes = max(1, round(cost.minutes))
    time = f"{cost.minutes / 60:.1f} hours" if minutes >= 90 else f"{minutes} min"
    besides = f", and {' and '.join(cost.not_counted)}" if cost.not_counted else ""
    return {
        "Time": f"about {time} of compiling on this machine, {cost.jobs} at a time",
        "Disk": f"about {cost.disk_gb:.0f} GB in {cost.home}",
        "Download": f"about {cost.download_gb:.1f} GB the first time{besides}",
    }


def plan_text(plan: Plan, *, settings: bool = True, cost: Cost | None = None) -> str:
    facts = plan_facts(plan) | (_cost_facts(cost) if cost else {})
    lines = [f"{label:<9} {value}" for label, value in facts.items()]
    sections = {"Why": list(plan.choice.reasons)}
    if settings:
        sections["Environment"] = [f"{name}={value}" for name, value in plan.settings.env.items()]
        sections["CMake"] = [f"{name}={value}" for name, value in plan.settings.cmake.items()]
        sections["Patches"] = [patch.file for patch in plan.patches]
    sections["Learnt from failed attempts"] = [hint.in_words() for hint in plan.hints]
    sections["Warnings"] = list(plan.warnings)
    for title, entries in sections.items():
        if entries:
            lines += ["", f"{title}:", *(f"  {entry}" for entry in entries)]
    return "\n".join(lines)
