"""A plan as JSON and as text."""

from collections.abc import Mapping
from typing import Any

from mlkiln.catalog.sm import arch_list
from mlkiln.plan.cost import Cost
from mlkiln.plan.model import Plan

_MINUTES_SHOWN_AS_HOURS = 90


def plan_json(plan: Plan) -> dict[str, Any]:
    choice = plan.choice
    against = {}
    if plan.prebuilt:
        against[plan.prebuilt.name] = plan.prebuilt.version
    cuda = None
    if choice.cuda:
        cuda = {"version": choice.cuda.version, "provider": choice.cuda.provider}
    return {
        "recipe": plan.recipe,
        "version": plan.version,
        "require": plan.required_recipe,
        **against,
        "features": choice.features,
        "sms": list(choice.sms),
        "ptx": list(choice.ptx),
        "cuda": cuda,
        "libraries": choice.libraries,
        "gcc": choice.gcc,
        "python": choice.python,
        "glibc": choice.glibc,
        "cpu": choice.cpu,
        "min_driver": choice.min_driver,
        "env": plan.settings.env,
        "cmake": plan.settings.cmake,
        "patches": _patch_files(plan),
        "estimate": plan.estimate.model_dump(),
        "hints": [hint.model_dump(mode="json") for hint in plan.hints],
        "reasons": list(choice.reasons),
        "warnings": list(plan.warnings),
    }


def plan_facts(plan: Plan) -> dict[str, str]:
    """Return the headline choices, by label."""
    choice = plan.choice
    facts = {"Recipe": f"{plan.recipe} ({plan.version})"}
    if plan.prebuilt:
        facts["Against"] = plan.prebuilt.title
    elif plan.dependency:
        facts["Requires"] = plan.dependency.title
    if choice.cuda:
        facts["SMs"] = " ".join(arch_list(choice.sms, choice.ptx))
        facts["CUDA"] = f"{choice.cuda.version} ({choice.cuda.provider})"
        facts.update(choice.libraries)
    facts["GCC"] = choice.gcc
    facts["Python"] = choice.python
    facts["Features"] = " ".join(f"+{name}" if on else f"-{name}" for name, on in choice.features.items())
    needs = [f"glibc {choice.glibc}"]
    if choice.min_driver:
        needs.append(f"driver {choice.min_driver}")
    needs.append(f"CPU {choice.cpu}")
    facts["Needs"] = ", ".join(needs)
    return facts


def _cost_facts(cost: Cost) -> dict[str, str]:
    download = f"about {cost.download_gb:.1f} GB the first time"
    if cost.not_counted:
        download += f", and {' and '.join(cost.not_counted)}"
    return {
        "Time": f"about {_duration(cost.minutes)} of compiling on this machine, {cost.jobs} at a time",
        "Disk": f"about {cost.disk_gb:.0f} GB in {cost.home}",
        "Download": download,
    }


def _duration(minutes: float) -> str:
    whole_minutes = max(1, round(minutes))
    if whole_minutes >= _MINUTES_SHOWN_AS_HOURS:
        return f"{minutes / 60:.1f} hours"
    return f"{whole_minutes} min"


def plan_text(plan: Plan, *, settings: bool = True, cost: Cost | None = None) -> str:
    facts = plan_facts(plan)
    if cost:
        facts.update(_cost_facts(cost))
    sections = {"Why": list(plan.choice.reasons)}
    if settings:
        sections["Environment"] = _assignments(plan.settings.env)
        sections["CMake"] = _assignments(plan.settings.cmake)
        sections["Patches"] = _patch_files(plan)
    sections["Learnt from failed attempts"] = [hint.in_words() for hint in plan.hints]
    sections["Warnings"] = list(plan.warnings)

    lines = [f"{label:<9} {value}" for label, value in facts.items()]
    for title, entries in sections.items():
        if entries:
            lines += ["", f"{title}:"]
        for entry in entries:
            lines.append(f"  {entry}")
    return "\n".join(lines)


def _assignments(variables: Mapping[str, str]) -> list[str]:
    return [f"{name}={value}" for name, value in variables.items()]


def _patch_files(plan: Plan) -> list[str]:
    return [patch.file for patch in plan.patches]
