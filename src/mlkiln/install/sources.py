"""Makes the wheels of those members of an environment that come as a source."""

import logging
import shutil
from dataclasses import dataclass
from pathlib import Path

from mlkiln.base.errors import StepFailed
from mlkiln.base.source_folder import copy_source
from mlkiln.building.tree import Tree
from mlkiln.fetch.archives import only_folder, unpack
from mlkiln.fetch.installer import link_wheels
from mlkiln.fetch.supplier import Supplier
from mlkiln.fetch.toolchain import licenses
from mlkiln.fetch.uv import run_uv_offline
from mlkiln.frameworks.installed import local_wheel
from mlkiln.lock.environment import EnvironmentLock, LockedPackage
from mlkiln.lock.model import Lock
from mlkiln.lock.replay import with_local_toolkit
from mlkiln.options import ToolchainOptions
from mlkiln.pipeline.build import build_locked
from mlkiln.pipeline.request import BuildRequest
from mlkiln.verify.results import IMPORTS

log = logging.getLogger(__name__)

# A source that seemed pure must fall back on its pure form or fail, and not compile for this machine.
_NO_COMPILER = {"CC": "false", "CXX": "false"}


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
        return self._build_pure(member)

    def install_editable(self, member: LockedPackage) -> None:
        folder = member.artifact.local_path / member.subfolder
        flags = ["--no-deps", "--link-mode=copy"]
        if (folder / "setup.py").exists():
            # As `setup.py develop` did: a paper's code counts on its whole folder being importable.
            flags.append("--config-settings=editable_mode=compat")
        self._run_back_end(member, "pip", "install", *flags, "--editable", folder)

    def _build_pure(self, member: LockedPackage) -> Path:
        origin = self.supplier.get(member.artifact)
        folder = self.scratch / member.name
        if origin.is_dir():
            copy_source(origin, folder)
        else:
            unpack(origin, folder)
            folder = only_folder(folder)
        output = self.scratch / f"{member.name}.wheel"
        self._run_back_end(
            member, "build", "--wheel", "--link-mode=copy", folder / member.subfolder, f"--out-dir={output}"
        )
        return next(output.glob("*.whl"))

    def _run_back_end(self, member: LockedPackage, *args: str | Path) -> None:
        """Have uv run the project's back end, with only the locked build tools to choose from."""
        log.info("Building %s", member.name)
        tools = self.scratch / "tools.index"
        link_wheels(tools, map(self.supplier.get, self.lock.packages.get("build", ())))
        flags = ("--no-index", f"--find-links={tools}", f"--python={self.environment / 'bin/python'}")
        env = {**_NO_COMPILER, "SETUPTOOLS_SCM_PRETEND_VERSION": member.version}
        run_uv_offline(f"build {member.name}", *args, *flags, cache=self.supplier.home.uv_cache, env=env)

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
