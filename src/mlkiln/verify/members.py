"""Finds the members of an environment's lock that are no longer installed, or only in part, or were overwritten."""

import os
import re
from collections.abc import Mapping
from pathlib import Path

from mlkiln.base.distributions import Distribution
from mlkiln.base.invocation import invocation
from mlkiln.base.sharing import LEDGER, changed_files
from mlkiln.lock.environment import ENVIRONMENT_LOCK, EnvironmentLock, LockedPackage
from mlkiln.verify.modules import NOT_THE_PACKAGE, is_library
from mlkiln.verify.results import CheckResult

_PROGRAM = re.compile(r"(\.\./)+bin/[^/]+")


def missing_members(root: Path, lock: EnvironmentLock, installed: Mapping[str, Distribution]) -> list[CheckResult]:
    """Return a failed check for each. One that the user has changed to another release is still there."""
    fix = f"`{invocation('install')}` puts it back, from the list or with --lock {root / ENVIRONMENT_LOCK}."
    results = []
    for member in lock.members:
        if member.name not in installed and _may_have_another_name(member):
            continue
        problem = _problem(installed.get(member.name))
        if problem:
            message = f"{member.name} {member.version} belongs to the environment, but {problem}.\n{fix}"
            results.append(CheckResult(name=f"has-{member.name}", status="failed", message=message))
    return [*results, *_changed_shared_files(root, installed, fix)]


def _changed_shared_files(root: Path, installed: Mapping[str, Distribution], fix: str) -> list[CheckResult]:
    ledgers = [*root.glob(f"*/{LEDGER}"), *root.glob(f"*/*/{LEDGER}")]
    ledgers += [distribution.info / LEDGER for distribution in installed.values()]
    changed: list[str] = []
    for ledger in ledgers:
        changed += map(str, changed_files(ledger))
    if not changed:
        return []
    heading = "These files are shared with other environments, and were written to, here or in one of those:"
    message = "\n  ".join([heading, *sorted(changed)])
    return [CheckResult(name="shared-files", status="failed", message=f"{message}\n{fix}")]


def _may_have_another_name(member: LockedPackage) -> bool:
    """An installation of mlkiln 0.2 may hold a source under its folder's name. It marks no member as direct."""
    return not (member.is_wheel or member.is_direct or member.artifact.kind == "pypi")


def _problem(distribution: Distribution | None) -> str:
    if distribution is None:
        return "it is not installed"
    site = distribution.info.parent
    gone = [file for file in distribution.files() if _is_code(file) and not os.path.exists(f"{site}/{file}")]
    if not gone:
        return ""
    if len(gone) == 1:
        return f"its file {gone[0]} is gone"
    return f"{len(gone)} of its files are gone, such as {gone[0]}"


def _is_code(file: str) -> bool:
    # Many wheels install the same `tests/__init__.py` by mistake, and it goes when any of them is uninstalled.
    if file.partition("/")[0].removesuffix(".py") in NOT_THE_PACKAGE:
        return False
    return file.endswith((".py", ".pth")) or is_library(file) or bool(_PROGRAM.fullmatch(file))
