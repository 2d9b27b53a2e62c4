"""Installs those members of an environment that come as a source, from the wheelhouse or by building them."""

import logging
import shutil
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from mlkiln.base.errors import MlkilnError, StepFailed
from mlkiln.building.tree import Tree
from mlkiln.fetch.installer import Installer
from mlkiln.fetch.supplier import Supplier
from mlkiln.fetch.toolchain import licenses
from mlkiln.frameworks.installed import local_wheel
from mlkiln.install.lessons import real_name
from mlkiln.install.pure_build import PureBuild
from mlkiln.lock.environment import EnvironmentLock, LockedPackage
from mlkiln.lock.model import Lock
from mlkiln.lock.replay import with_local_toolkit
from mlkiln.options import ToolchainOptions
from mlkiln.pipeline.build import build_locked
from mlkiln.pipeline.request import BuildRequest
from mlkiln.report.manifest import BUILD_LOG
from mlkiln.verify.results import IMPORTS
from mlkiln.wheelhouse.house import Wheelhouse
from mlkiln.wheelhouse.members import wheel_for
from mlkiln.wheelhouse.writing import Product

log = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class SourceBuilder:
    lock: EnvironmentLock
    environment: Path
    scratch: Path
    supplier: Supplier
    toolchain: ToolchainOptions

    def product_of(self, member: LockedPackage) -> Product:
        if member.build:
            return self._compile(member, member.build)
        scratch = Path(tempfile.mkdtemp(dir=self.scratch))
        python = self.environment.parent / "python"
        build = PureBuild(member=member, lock=self.lock, python=python, scratch=scratch, supplier=self.supplier)
        return Product(build.wheel())

    def _compile(self, member: LockedPackage, build: Lock) -> Product:
        supplier = self.supplier
        lock = with_local_toolkit(self._with_local_paths(member, build), self.toolchain.cuda_home, supplier)
        licenses.accept_before_download(lock.artifacts, supplier, by_flag=self.toolchain.accept_licenses)
        supplier.ensure(lock.artifacts)
        log.info("Compiling %s, in about %.0f CPU minutes", member.name, lock.plan.estimate.cpu_minutes)
        result = build_locked(lock, supplier, BuildRequest(out=Tree.of(lock, supplier.home) / "out"))
        problems = []
        for check in result.failed_checks:
            # It may import another member without requiring it. The environment's own checks will tell.
            if not (check.name == IMPORTS and check.missing_module):
                problems.append(f"{check.name}: {check.message}")
        if problems or result.wheel is None:
            message = "\n  ".join([f"{member.name} failed these checks:", *problems])
            raise StepFailed(message, f"See {result.out / 'raw.log'}")
        folder = tempfile.mkdtemp(dir=self.scratch)  # the tree may be cleaned away
        return Product(
            Path(shutil.copy(result.wheel, folder)), build, Path(shutil.copy(result.out / BUILD_LOG, folder))
        )

    def _with_local_paths(self, member: LockedPackage, build: Lock) -> Lock:
        """Point the build at its source, and at the environment's own framework, which is then not unpacked twice."""
        plan = build.plan
        main = plan.sources["main"]
        artifact = main.artifact.model_copy(update={"path": member.artifact.path})
        sources = plan.sources | {"main": main.model_copy(update={"artifact": artifact})}
        plan = plan.model_copy(update={"sources": sources})
        if plan.prebuilt:
            plan = plan.with_dependency_at(local_wheel(plan.prebuilt.framework, self.environment))
        return build.model_copy(update={"plan": plan})


def install_sources(
    lock: EnvironmentLock,
    wanted: Sequence[LockedPackage],
    installer: Installer,
    builder: SourceBuilder,
    wheelhouse: Wheelhouse,
) -> tuple[EnvironmentLock, list[tuple[LockedPackage, Product]]]:
    """Return the lock with the sources' real routes and names, and the wheels that were built just now."""
    members = {member.name: member for member in lock.members}
    hints = list(lock.hints)
    built = []
    failures: list[MlkilnError] = []
    sources = [member for member in wanted if not member.is_wheel]
    for member in sorted(sources, key=lambda member: not member.is_pure):  # the quick ones fail first
        if failures and not member.is_pure:
            break
        wheel = None
        if not member.is_editable:
            wheel = wheel_for(member, lock, wheelhouse, builder.scratch)
        if wheel:
            members[member.name] = member.from_the_wheelhouse()
        else:
            try:
                product = builder.product_of(member)
            except MlkilnError as failure:
                failures.append(failure.caused_by(member.name))
                if lock.project is None:  # else all are tried, as each that fails would cost an attempt
                    break
                continue
            wheel = product.wheel
            if not member.is_editable:
                built.append((member, product))
        renaming = real_name(wheel, member, lock)
        if renaming:
            hints.append(renaming)
            members[member.name] = members[member.name].model_copy(update={"name": renaming.subject})
        installer.install([wheel])
    if failures:
        failures[0].others = failures[1:]
        raise failures[0]
    return lock.model_copy(update={"members": tuple(members.values()), "hints": tuple(hints)}), built
