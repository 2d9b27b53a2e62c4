"""The Python API: plan, build and audit. Options are the command line's flags; docs/ci.md describes them.

The results are types of this module, so that the models behind them are free to change.
"""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, TypedDict, Unpack

from mlkiln import options as flags
from mlkiln.errors import BadInput, MlkilnError, NoSolution, StepFailed, Unavailable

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
_PATHS = ("target", "cuda_home", "source", "against", "lock", "mirror", "out")
_LISTS = ("arch", "with_", "without")
_VERSIONS = ("driver", "glibc", "python", "cuda")


class _TargetOptions(TypedDict, total=False):
    target: _Path | None
    partition: str | None
    arch: str | Sequence[str] | None
    driver: str | None
    glibc: str | None
    cpu: str | None
    python: str | None


class _PlanOptions(_TargetOptions, total=False):
    cuda: str | None
    cuda_provider: str | None
    cuda_home: _Path | None
    with_: str | Sequence[str] | None
    without: str | Sequence[str] | None
    source: _Path | None
    against: _Path | None


class _BuildOptions(_PlanOptions, total=False):
    out: _Path | None
    lock: _Path | None
    mirror: _Path | None
    offline: bool
    jobs: int | None
    accept_licenses: bool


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


def plan(recipe: _Path, **options: Unpack[_PlanOptions]) -> Plan:
    """What would be built, with what, and why. Needs no network and installs nothing."""
    from mlkiln.plan.planner import make_plan

    planned = make_plan(flags.PlanOptions(recipe=os.fspath(recipe), **_checked(options, _PlanOptions)))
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


def build(recipe: _Path = "", **options: Unpack[_BuildOptions]) -> Build:
    """Returns only a verified wheel: one that fails a check raises StepFailed. The same call resumes."""
    from mlkiln.build import pipeline

    result = pipeline.build(flags.BuildOptions(recipe=os.fspath(recipe), **_checked(options, _BuildOptions)))
    if result.failed_checks or result.wheel is None:
        failures = "".join(f"\n  {check.name}: {check.message}" for check in result.failed_checks)
        raise StepFailed(f"The wheel failed these checks:{failures}", f"It is kept, as unverified: {result.wheel}")
    checks = {check.name: check.status for check in result.checks}
    return Build(out=result.out, wheel=result.wheel, checks=checks, required_wheels=tuple(result.required_wheels))


def audit(path: _Path, **options: Unpack[_TargetOptions]) -> Audit:
    """Whether a wheel or a folder will run on the target. One that will not is a result, not an error."""
    from mlkiln import audit as auditing

    result = auditing.audit(auditing.AuditOptions(path=Path(path).expanduser(), **_checked(options, _TargetOptions)))
    facts = result.facts
    return Audit(
        runs=result.runs,
        sms=tuple(facts.sms),
        ptx=tuple(facts.ptx),
        cuda=facts.cuda,
        glibc=facts.glibc.version if facts.glibc else None,
        problems=tuple(Problem(cause=each.cause, message=each.message, fix=each.fix) for each in result.problems),
    )


def _checked(options: Mapping[str, Any], kind: type) -> dict[str, Any]:
    """As the command line would have parsed them."""
    if unknown := options.keys() - kind.__annotations__.keys():
        raise TypeError(f"unknown option {min(unknown)!r}; the options are {', '.join(kind.__annotations__)}")
    values = {name: value for name, value in options.items() if value is not None}
    for name, value in values.items():
        if name in _PATHS:
            values[name] = Path(value).expanduser()
        elif name in _LISTS:
            values[name] = tuple(_text(name, each) for each in (value if isinstance(value, list | tuple) else [value]))
        elif name in _VERSIONS:
            _text(name, value)
        elif name == "jobs" and value < 1:
            raise BadInput(f"jobs takes a whole number above 0, not {value!r}.")
    return values


def _text(name: str, value: object) -> str:
    if not isinstance(value, str):
        raise TypeError(f"{name} takes text, not {value!r}: as a number, 3.10 would be 3.1")
    return value
