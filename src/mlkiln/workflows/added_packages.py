"""What users have installed into an installation's environment goes along to its successor."""

import logging
import os
import shutil
from pathlib import Path

from packaging.utils import canonicalize_name

from mlkiln.base.errors import BadInput
from mlkiln.base.files import remove
from mlkiln.building.wheel.metadata import recorded_files
from mlkiln.building.wheel.sbom import SBOM
from mlkiln.fetch.toolchain.environments import site_packages
from mlkiln.lock.environment import ENVIRONMENT_LOCK, read_environment_lock
from mlkiln.lock.model import LOCK
from mlkiln.lock.replay import read_lock

log = logging.getLogger(__name__)


def added_packages(version: Path, python: str) -> list[Path]:
    """Their .dist-info folders. A locked package that the user has changed to another release is among them."""
    if (version / ENVIRONMENT_LOCK).exists():
        listed = read_environment_lock(version / ENVIRONMENT_LOCK)
        its_python, recipes = listed.python, set()
        locked = {(each.name, each.version) for each in listed.members}
    else:
        lock = read_lock(version / LOCK)
        its_python, recipes = lock.plan.choice.python, {each.plan.recipe for each in lock.chain}
        with_torch = [lock.plan.torch.origin, *lock.packages["torch"]] if lock.plan.torch else []
        locked = {(package.name, package.version) for package in (*lock.packages["checks"], *with_torch)}
    seeds = {_identity(path) for path in version.glob("python/lib/python*/ensurepip/_bundled/*.whl")}
    added = [
        path
        for path in sorted(site_packages(version / "env", its_python).glob("*.dist-info"))
        if _identity(path) not in locked | seeds and (path / "RECORD").exists()
    ]
    added = [path for path in added if not _is_of_the_build(path, recipes)]
    if added and python != its_python:
        raise BadInput(
            f"The installation has packages of yours for Python {its_python}, and this one is for "
            f"{python}: {', '.join(path.stem for path in added)}.",
            "Install into another folder, and add them there.",
        )
    return added


def _is_of_the_build(dist_info: Path, recipes: set[str]) -> bool:
    text = (dist_info / SBOM).read_text() if (dist_info / SBOM).exists() else ""
    return any(f'"value": "{recipe}"' in text for recipe in recipes)


def carry_over(added: list[Path], site: Path) -> None:
    present = {_identity(path)[0]: path for path in site.glob("*.dist-info")}
    for dist_info in added:
        if namesake := present.get(_identity(dist_info)[0]):
            if (namesake / SBOM).exists():
                log.warning("The build takes the place of %s, which was installed by hand.", dist_info.stem)
                continue
            for name in recorded_files(namesake):
                remove(site / name)
            remove(namesake)
        log.info("Keeping %s, which was added to the installation", dist_info.stem)
        old_environment, environment = dist_info.parents[3], site.parents[2]
        for name in recorded_files(dist_info):
            origin, copy = (Path(os.path.normpath(folder / name)) for folder in (dist_info.parent, site))
            if origin.is_file() and copy.is_relative_to(environment):
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copy2(origin, copy)
                if copy.parent == environment / "bin":
                    _point_at(environment, copy, old_environment)


def _point_at(environment: Path, script: Path, old: Path) -> None:
    """pip writes the path by which its Python was started."""
    content = script.read_bytes()
    for path in (old, old.parents[2] / "current/env") if content.startswith(b"#!") else ():
        content = content.replace(bytes(path / "bin/python"), bytes(environment / "bin/python"))
    script.write_bytes(content)


def _identity(path: Path) -> tuple[str, str]:
    name, version, *_ = path.stem.split("-")
    return canonicalize_name(name), version
