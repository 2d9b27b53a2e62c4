"""The Python API, for builds and for environments. docs/reference/api.md describes it.

Options are the command line's flags. The results are types of this module, so that the models behind them can change.
"""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from mlkiln.base.errors import BadInput, MlkilnError, NoSolution, StepFailed, Unavailable
from mlkiln.options import (
    AuditOptions,
    BuildOptions,
    EnvironmentLockOptions,
    EnvironmentOptions,
    ExportOptions,
    InstallCommandOptions,
    PlanOptions,
    VerifyOptions,
    parse_options,
)

if TYPE_CHECKING:
    from mlkiln.lock.environment import Environment as _Model

__all__ = [
    "Audit",
    "BadInput",
    "Build",
    "Environment",
    "Export",
    "Installation",
    "MlkilnError",
    "NoSolution",
    "Package",
    "Plan",
    "Problem",
    "StepFailed",
    "Unavailable",
    "Verification",
    "audit",
    "build",
    "export_environment",
    "install_environment",
    "lock_environment",
    "plan",
    "plan_environment",
    "verify_environment",
]

_Path = str | os.PathLike[str]
_Status = Literal["passed", "failed", "not-run"]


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
    checks: Mapping[str, _Status]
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


@dataclass(frozen=True, kw_only=True)
class Package:
    name: str
    version: str
    route: Literal["index", "wheelhouse", "built"]
    reason: str


@dataclass(frozen=True, kw_only=True)
class Environment:
    python: str
    glibc: str
    private_glibc: str | None
    sms: tuple[str, ...]
    packages: Mapping[str, Package]  # by name
    uses_gpu: Mapping[str, bool | None]  # by framework; None if that was not judged
    hints: tuple[str, ...]  # what failed attempts taught, as sentences
    warnings: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class Installation:
    prefix: Path
    python: Path
    activate: Path
    modulefiles: Path
    module: str
    lock: Path
    environment: Environment
    checks: Mapping[str, _Status]


@dataclass(frozen=True, kw_only=True)
class Verification:
    verified: bool
    checks: Mapping[str, _Status]
    failures: Mapping[str, str]  # the message of each check that failed


@dataclass(frozen=True, kw_only=True)
class Export:
    out: Path
    format: Literal["pylock", "requirements", "packed"]
    packages: Mapping[str, str]  # the release of each that a list names
    not_held: tuple[str, ...]  # what a list cannot hold, as sentences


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
    from mlkiln.workflows.build import build as run_build

    if "until" in options:
        raise TypeError("unknown option 'until': this returns only a finished wheel")
    result = run_build(parse_options(BuildOptions, options | {"recipe": os.fspath(recipe)}))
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


def plan_environment(requirements: _Path | None = None, **options: Any) -> Environment:
    """Choose the releases of a list of packages, or of a `project`, for the target. Installs nothing."""
    from mlkiln.workflows import environment

    planned = environment.plan_environment(parse_options(EnvironmentOptions, options | {"requirements": requirements}))
    return _environment(planned, planned.warnings)


def lock_environment(requirements: _Path | None = None, **options: Any) -> Environment:
    """Pin every file of a list's environment, and write the lock to `out`."""
    from mlkiln.workflows import environment

    parsed = parse_options(EnvironmentLockOptions, options | {"requirements": requirements})
    return _environment(*environment.lock_environment(parsed, parsed.out))


def install_environment(prefix: _Path, **options: Any) -> Installation:
    """Install `requirements`, a `project` or a `lock`. If a check fails, raise StepFailed and put nothing in use."""
    from mlkiln.lock.environment import ENVIRONMENT_LOCK
    from mlkiln.workflows.environment import install_list

    _refuse_options(options, ["build"])
    parsed = parse_options(InstallCommandOptions, options | {"prefix": prefix})
    installed, warnings = install_list(parsed, Path(parsed.prefix or prefix))
    installation = installed.installation
    return Installation(
        prefix=installation.prefix,
        python=installation.environment / "bin/python",
        activate=installation.activate,
        modulefiles=installation.modulefiles,
        module=installation.module,
        lock=installation.root / ENVIRONMENT_LOCK,
        environment=_environment(installed.lock, warnings),
        checks={check.name: check.status for check in installed.checks},
    )


def verify_environment(prefix: _Path, **options: Any) -> Verification:
    """Run an installed environment's checks again. One that fails is a result, not an error."""
    from mlkiln.workflows import environment

    _refuse_options(options, options.keys() - {"require_gpu"})
    _, checks = environment.verify_environment(parse_options(VerifyOptions, options | {"prefix": prefix}))
    return Verification(
        verified=not checks.failed,
        checks={check.name: check.status for check in checks.results},
        failures={check.name: check.message for check in checks.failed},
    )


def export_environment(prefix: _Path, **options: Any) -> Export:
    """Write an installation to `out`, whose name says the format."""
    from mlkiln.workflows.export import export_installation

    done = export_installation(parse_options(ExportOptions, options | {"prefix": prefix}))
    return Export(out=done.out, format=done.format, packages=done.packages, not_held=tuple(done.not_held))


def _refuse_options(options: Mapping[str, Any], names: Iterable[str]) -> None:
    for name in names:
        if name in options:
            raise TypeError(f"unknown option {name!r}")


def _environment(model: "_Model", warnings: Sequence[str]) -> Environment:
    packages = {}
    for member in model.members:
        packages[member.name] = Package(
            name=member.name, version=member.version, route=member.route, reason=member.reason
        )
    return Environment(
        python=model.python,
        glibc=model.glibc,
        private_glibc=model.private_glibc,
        sms=model.target.sms,
        packages=packages,
        uses_gpu={use.name: use.uses_gpu for use in model.framework_uses},
        hints=tuple(hint.in_words() for hint in model.hints),
        warnings=tuple(warnings),
    )
