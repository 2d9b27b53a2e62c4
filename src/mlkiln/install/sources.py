"""Makes the wheels of those members of an environment that come as a source."""

import logging
import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path

from mlkiln.base.errors import StepFailed
from mlkiln.building.tree import Tree
from mlkiln.fetch.supplier import Supplier
from mlkiln.fetch.toolchain import licenses
from mlkiln.frameworks.installed import local_wheel
from mlkiln.install.pure_build import PureBuild
from mlkiln.lock.environment import EnvironmentLock, LockedPackage
from mlkiln.lock.model import Lock
from mlkiln.lock.replay import with_local_toolkit
from mlkiln.options import ToolchainOptions
from mlkiln.pipeline.build import build_locked
from mlkiln.pipeline.request import BuildRequest
from mlkiln.verify.results import IMPORTS

log = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class SourceBuilder:
    lock: EnvironmentLock
    environment: Path
    scratch: Path
    supplier: Supplier
    toolchain: ToolchainOptions

    def wheel_of(self, member: LockedPackage) -> Path:
        if member.build:
            return self._compile(member, member.build)
        scratch = Path(tempfile.mkdtemp(dir=self.scratch))
        python = self.environment.parent / "python"
        return PureBuild(member=member, lock=self.lock, python=python, scratch=scratch, supplier=self.supplier).wheel()

    def _compile(self, member: LockedPackage, build: Lock) -> Path:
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
        return Path(shutil.copy(result.wheel, self.scratch))

    def _with_local_paths(self, member: LockedPackage, build: Lock) -> Lock:
        """Point the build at its source, and at the environment's own framework, which is then not unpacked twice."""
        plan = build.plan
        main = plan.sources["main"]
        artifact = main.artifact.model_copy(update={"path": member.artifact.path})
        plan = plan.model_copy(update={"sources": {"main": main.model_copy(update={"artifact": artifact})}})
        if plan.prebuilt:
            plan = plan.with_dependency_at(local_wheel(plan.prebuilt.framework, self.environment))
        return build.model_copy(update={"plan": plan})
