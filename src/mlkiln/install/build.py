"""Installs a finished build."""

import logging
from collections.abc import Sequence
from pathlib import Path

from mlkiln.base.artifact import Artifact
from mlkiln.base.errors import BadInput
from mlkiln.base.files import write_text
from mlkiln.base.invocation import invocation
from mlkiln.base.requirements import name_and_version
from mlkiln.fetch.installer import Installer
from mlkiln.fetch.supplier import Supplier
from mlkiln.install.added_packages import carry_over
from mlkiln.install.prefix import Installation, new_version
from mlkiln.install.python import install_python
from mlkiln.lock.model import LOCK, Lock
from mlkiln.report.finished import FinishedBuild
from mlkiln.report.folders import publish_folder

log = logging.getLogger(__name__)


def install_build(build: FinishedBuild, prefix: Path, supplier: Supplier) -> Installation:
    lock = build.lock
    python = lock.plan.choice.python
    wheels = build.wheels()
    cxx_prefix = build.prefix()
    refuse_local_dependency(build)
    if not build.manifest.verified:
        log.warning("The wheel is not yet verified. Run `%s` on a machine that it was built for.", invocation("verify"))
    recipes = [each.plan.recipe for each in lock.chain]
    with new_version(prefix, recipes, python, supplier.home) as (installation, added):
        root = installation.root
        log.info("Installing Python %s and %s", python, ", ".join(wheel.file for wheel in wheels))
        installer = install_python(root, lock.packages["host"], supplier)
        install_with_requirements(installer, wheels, lock, supplier)
        installer.add_pip(root / "python")
        carry_over(added, installer.site)
        if cxx_prefix:
            publish_folder(cxx_prefix, root / "prefix")
        write_text(root / LOCK, lock.text())
    return installation


def install_with_requirements(installer: Installer, wheels: Sequence[Artifact], lock: Lock, supplier: Supplier) -> None:
    """Install a build's wheels, and those of its locked packages that they and their checks need."""
    if not wheels:
        return
    pins = ["==".join(name_and_version(wheel.file)) for wheel in wheels]
    available = [*wheels, *lock.packages["checks"], *lock.dependency_wheels]
    installer.install_needed([*pins, *lock.plan.settings.needs.checks], map(supplier.get, available))


def refuse_local_dependency(build: FinishedBuild) -> None:
    dependency = build.lock.plan.prebuilt
    if dependency and dependency.given_wheel.kind == "local":
        raise BadInput(
            f"{build.out} was built against a {dependency.title} of your own, which mlkiln cannot install again.",
            f"Install its wheel with pip, in the environment that has that {dependency.name}. "
            f"`{invocation('run')}` gives that a toolchain.",
        )
