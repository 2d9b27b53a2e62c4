"""The Python API: plan, build and audit. Options are the command line's flags; docs/reference/api.md describes them.

The results are types of this module, so that the models behind them are free to change.
"""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from mlkiln.base.errors import BadInput, MlkilnError, NoSolution, StepFailed, Unavailable
from mlkiln.options import AuditOptions, BuildOptions, PlanOptions, parse_options

__all__ = [
    "Audit",
    "BadInput",
    "Build",
    "MlkilnError",
    "NoSolution",
    "Plan",
    "Problem",
    "StepFailed",
    "Unavailable",
    "audit",
    "build",
    "plan",
]

_Path = str | os.PathLike[str]


@dataclass(frozen=True, kw_only=True)
class Plan:
    recipe: str
    sms: tuple[str, ...]
    ptx: tuple[str, ...]
    cuda: str | None
    gcc: str
    python: str
    glibc: str  # the floor of the result
    min_driver: str | None
    reasons: tuple[str, ...]
    warnings: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class Build:
    out: Path
    wheel: Path
    checks: Mapping[str, Literal["passed", "failed", "not-run"]]
    required_wheels: tuple[Path, ...] = ()  # to be installed with it
    verified: bool = True  # False: none of its own checks could run on this machine


@dataclass(frozen=True, kw_only=True)
class Problem:
    cause: str
    message: str
    fix: str


@dataclass(frozen=True, kw_only=True)
class Audit:
    runs: bool | None  # None: the target leaves it open
    sms: tuple[str, ...]
    ptx: tuple[str, ...]
    cuda: str | None
    glibc: str | None
    problems: tuple[Problem, ...]


def plan(recipe: _Path = "", **options: Any) -> Plan:
    """What would be built, with what, and why. Installs nothing, and for a recipe needs no network."""
    from mlkiln.workflows.planning import make_plan

    planned = make_plan(parse_options(PlanOptions, options | {"recipe": os.fspath(recipe)}))
    choice = planned.choice
    return Plan(
        recipe=planned.recipe,
        sms=choice.sms,
        ptx=choice.ptx,
        cuda=choice.cuda.version if choice.cuda else None,
        gcc=choice.gcc,
        python=choice.python,
        glibc=choice.glibc,
        min_driver=choice.min_driver,
        reasons=choice.reasons,
        warnings=planned.warnings,
    )


def build(recipe: _Path = "", **options: Any) -> Build:
    """A wheel that fails a check raises StepFailed. The same call resumes."""
    from mlkiln.workflows import pipeline

    if "until" in options:
        raise TypeError("unknown option 'until': this returns only a finished wheel")
    result = pipeline.build(parse_options(BuildOptions, options | {"recipe": os.fspath(recipe)}))
    if result.failed_checks or result.wheel is None:
        failures = "".join(f"\n  {check.name}: {check.message}" for check in result.failed_checks)
        raise StepFailed(f"The wheel failed these checks:{failures}", f"It is kept, as unverified: {result.wheel}")
    checks = {check.name: check.status for check in result.checks}
    required = tuple(result.required_wheels)
    return Build(out=result.out, wheel=result.wheel, checks=checks, required_wheels=required, verified=result.verified)


def audit(path: _Path, **options: Any) -> Audit:
    """Whether a wheel or a folder will run on the target. One that will not is a result, not an error."""
    from mlkiln.audit.run import run_audit

    result = run_audit(parse_options(AuditOptions, options | {"path": path}))
    facts = result.facts
    return Audit(
        runs=result.runs,
        sms=tuple(facts.sms),
        ptx=tuple(facts.ptx),
        cuda=facts.cuda,
        glibc=facts.glibc.version if facts.glibc else None,
        problems=tuple(Problem(cause=each.cause, message=each.message, fix=each.fix) for each in result.problems),
    )
