"""A plan as JSON and as text."""

from typing import Any

from mlkiln.plan.model import Plan


def plan_json(plan: Plan) -> dict[str, Any]:
    choice = plan.choice
    cuda = choice.cuda
    return {
        "recipe": plan.recipe,
        "version": plan.version,
        "require": plan.require,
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
        "reasons": list(choice.reasons),
        "warnings": list(plan.warnings),
    }


def plan_facts(plan: Plan) -> dict[str, str]:
    """The headline choices, by label."""
    choice = plan.choice
    facts = {"Recipe": f"{plan.recipe} ({plan.version})"}
    if plan.require:
        facts["Requires"] = plan.require
    if choice.cuda:
        facts["SMs"] = " ".join(sm + "+PTX" * (sm in choice.ptx) for sm in choice.sms)
        facts["CUDA"] = f"{choice.cuda.version} ({choice.cuda.provider})"
        facts |= choice.libraries
    facts |= {"GCC": choice.gcc, "Python": choice.python}
    facts["Features"] = " ".join("-+"[on] + name for name, on in choice.features.items())
    driver = f", driver {choice.min_driver}" if choice.min_driver else ""
    facts["Needs"] = f"glibc {choice.glibc}{driver}, CPU {choice.cpu}"
    return facts


def plan_text(plan: Plan, *, settings: bool = True) -> str:
    lines = [f"{label:<9} {value}" for label, value in plan_facts(plan).items()]
    sections = {"Why": list(plan.choice.reasons)}
    if settings:
        sections["Environment"] = [f"{name}={value}" for name, value in plan.settings.env.items()]
        sections["CMake"] = [f"{name}={value}" for name, value in plan.settings.cmake.items()]
        sections["Patches"] = [patch.file for patch in plan.patches]
    sections["Warnings"] = list(plan.warnings)
    for title, entries in sections.items():
        if entries:
            lines += ["", f"{title}:", *(f"  {entry}" for entry in entries)]
    return "\n".join(lines)
