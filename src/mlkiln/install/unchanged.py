"""Tells whether an installation already holds what a lock asks for, so that no second copy of it is made."""

import os
from pathlib import Path

from mlkiln.base.distributions import installed_in, site_packages
from mlkiln.base.errors import BadInput
from mlkiln.install.exchange import foundation_of
from mlkiln.lock.environment import ENVIRONMENT_LOCK, EnvironmentLock, read_environment_lock
from mlkiln.project.metadata import BUILD_SCRIPTS


def version_holding(lock: EnvironmentLock, prefix: Path) -> tuple[Path, EnvironmentLock] | None:
    """Return the current version and its lock, if it was made from the same inputs and its files are unchanged."""
    current = current_version(prefix)
    if current is None:
        return None
    root, installed = current
    return current if _inputs(installed, root) == _inputs(lock, root) and is_intact(root, installed) else None


def current_version(prefix: Path) -> tuple[Path, EnvironmentLock] | None:
    root = (prefix / "current").resolve()
    try:
        return root, read_environment_lock(root / ENVIRONMENT_LOCK)
    except BadInput:
        return None


def _inputs(lock: EnvironmentLock, root: Path) -> list[object]:
    build_tools = [file.sha256 for file in lock.packages.get("build", ())]
    inputs = [*foundation_of(lock), build_tools, lock.environment, lock.project, lock.asked]
    members = set()  # not by name, which only its build may have shown
    for member in lock.members:
        content: object = member.artifact.sha256
        if member.is_editable:
            content = (member.artifact.path or root / member.local).resolve()
        build = member.build.tree_key if member.build else None
        members.add((content, member.subfolder, member.asked_as, member.is_requested, member.is_direct, build))
    return [*inputs, members]


def is_intact(root: Path, lock: EnvironmentLock) -> bool:
    """Tell whether all files are there, and older than the lock, which an install writes after them."""
    written = (root / ENVIRONMENT_LOCK).stat().st_mtime_ns
    site = site_packages(root / "env", lock.python)
    installed = installed_in(site)
    for member in lock.members:
        if member.name not in installed:
            return False
        files = [f"{site}/{file}" for file in installed[member.name].files() if not file.endswith(".pyc")]
        if member.is_editable:  # what it requires, and its programs, are stated in these
            folder = root / member.local / member.subfolder
            files += [str(folder / name) for name in BUILD_SCRIPTS if (folder / name).exists()]
        for file in files:
            try:
                if os.lstat(file).st_mtime_ns > written:
                    return False
            except FileNotFoundError:
                return False
    return True
