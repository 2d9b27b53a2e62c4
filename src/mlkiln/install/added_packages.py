"""Carries what users have installed into an installation's environment over to its next version."""

import json
import logging
import os
import shutil
from collections.abc import Sequence
from pathlib import Path

from mlkiln.base.distributions import Distribution, installed_in, site_packages
from mlkiln.base.errors import BadInput
from mlkiln.base.files import remove
from mlkiln.base.requirements import name_and_version
from mlkiln.building.wheel.sbom import SBOM
from mlkiln.lock.environment import ENVIRONMENT_LOCK, read_environment_lock
from mlkiln.lock.model import LOCK
from mlkiln.lock.replay import read_lock

log = logging.getLogger(__name__)


def added_packages(root: Path, new_python: str) -> list[Distribution]:
    """List what was added to the version in `root`. A locked package that was changed to another release counts too."""
    recipes: set[str] = set()
    if (root / ENVIRONMENT_LOCK).exists():
        environment = read_environment_lock(root / ENVIRONMENT_LOCK)
        python = environment.python
        own = {(member.name, member.version) for member in environment.members}
    else:
        lock = read_lock(root / LOCK)
        python = lock.plan.choice.python
        own = {(package.name, package.version) for package in (*lock.packages["checks"], *lock.dependency_wheels)}
        recipes = {each.plan.recipe for each in lock.chain}
    for wheel in root.glob("python/lib/python*/ensurepip/_bundled/*.whl"):
        own.add(name_and_version(wheel.name))

    added = []
    for distribution in installed_in(site_packages(root / "env", python)).values():
        is_own = (distribution.name, distribution.version) in own or _recipe_of(distribution) in recipes
        if not is_own and (distribution.info / "RECORD").exists():
            added.append(distribution)
    if added and new_python != python:
        names = ", ".join(distribution.info.stem for distribution in added)
        raise BadInput(
            f"The installation has packages of yours for Python {python}, and this one is for {new_python}: {names}.",
            "Install into another folder, and add them there.",
        )
    return added


def carry_over(added: Sequence[Distribution], site: Path) -> None:
    present = installed_in(site)
    for distribution in added:
        namesake = present.get(distribution.name)
        if namesake and (namesake.info / SBOM).exists():
            log.warning("The build takes the place of %s, which was installed by hand.", distribution.info.stem)
            continue
        if namesake:
            for file in namesake.files():
                remove(site / file)
            remove(namesake.info)
        log.info("Keeping %s, which was added to the installation", distribution.info.stem)
        _copy(distribution, site)


def _recipe_of(distribution: Distribution) -> str | None:
    """Return the recipe that built it, as its bill of materials states."""
    try:
        properties = json.loads(distribution.text(str(SBOM)))["metadata"]["component"]["properties"]
        return next(str(entry["value"]) for entry in properties if entry["name"] == "mlkiln:recipe")
    except (ValueError, LookupError, TypeError, StopIteration):
        return None


def _copy(distribution: Distribution, site: Path) -> None:
    old_site = distribution.info.parent
    environment = site.parents[2]
    for file in distribution.files():
        origin = Path(os.path.normpath(old_site / file))
        copy = Path(os.path.normpath(site / file))
        if not origin.is_file() or not copy.is_relative_to(environment):
            continue
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy2(origin, copy)
        if copy.parent == environment / "bin":
            _point_at(environment, copy, old_site.parents[2])


def _point_at(environment: Path, script: Path, old_environment: Path) -> None:
    """Make a script start the new Python. pip wrote the path by which the old one was started."""
    content = script.read_bytes()
    if not content.startswith(b"#!"):
        return
    for path in (old_environment, old_environment.parents[2] / "current/env"):
        content = content.replace(bytes(path / "bin/python"), bytes(environment / "bin/python"))
    script.write_bytes(content)
