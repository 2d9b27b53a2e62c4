"""Makes the wheels of those members of an environment that come as a source."""

import logging
import shutil
from dataclasses import dataclass
from pathlib import Path

from mlkiln.base.errors import StepFailed
from mlkiln.base.source_folder import copy_source
from mlkiln.building.backends.pep517 import Undeclared
from mlkiln.building.failure import naming_the_users_files
from mlkiln.building.tree import Tree
from mlkiln.fetch.archives import only_folder, unpack
from mlkiln.fetch.supplier import Supplier
from mlkiln.fetch.toolchain import licenses
from mlkiln.fetch.toolchain.environments import link_packages
from mlkiln.fetch.toolchain.torch_site import local_torch
from mlkiln.fetch.uv import Uv
from mlkiln.lock.environment import EnvironmentLock, Member
from mlkiln.lock.model import Lock
from mlkiln.lock.replay import with_local_toolkit
from mlkiln.options import BuildOptions, ToolchainOptions
from mlkiln.verify.results import IMPORTS
from mlkiln.workflows.packages import remember_needs
from mlkiln.workflows.pipeline import build_locked

log = logging.getLogger(__name__)

# A source that seemed pure must fall back on its pure form or fail, and not compile for this machine.
_NO_COMPILER = {"CC": "false", "CXX": "false"}


class ChooseAgain(Exception):
    """A build has shown requirements that its source did not."""

    def __init__(self, required_by: dict[str, str]) -> None:
        self.required_by = required_by


@dataclass
class SourceBuilder:
    lock: EnvironmentLock
    environment: Path
    scratch: Path
    uv: Uv
    supplier: Supplier
    toolchain: ToolchainOptions

    def pure_wheel(self, member: Member) -> Path:
        folder, origin = self.scratch / member.name, self.supplier.get(member.artifact)
        if origin.is_dir():
            copy_source(origin, folder)
        else:
            unpack(origin, folder)
            folder = only_folder(folder)
        output = self.scratch / f"{member.name}.wheel"
        self._with_the_tools(member, "build", "--wheel", folder / member.subfolder, f"--out-dir={output}")
        return next(output.glob("*.whl"))

    def install_editable(self, member: Member) -> None:
        """As `setup.py develop` did: a paper's code counts on its whole folder being importable."""
        folder = member.artifact.local_path / member.subfolder
        mode = ["--config-settings=editable_mode=compat"] if (folder / "setup.py").exists() else []
        self._with_the_tools(member, "pip", "install", "--no-deps", *mode, "--editable", folder)

    def _with_the_tools(self, member: Member, *args: str | Path) -> None:
        log.info("Building %s", member.name)
        tools = self.scratch / "tools.index"
        link_packages(tools, self.lock.packages.get("build", ()), self.supplier)
        env = _NO_COMPILER | {"SETUPTOOLS_SCM_PRETEND_VERSION": member.version}
        flags = ("--no-index", f"--find-links={tools}", f"--python={self.environment / 'bin/python'}")
        self.uv.run_offline(f"build {member.name}", *args, *flags, env=env)

    def compiled_wheel(self, member: Member, build: Lock) -> Path:
        """Against the environment's own PyTorch, so that it is not unpacked twice."""
        plan, home = build.plan, self.supplier.home
        main = plan.sources["main"]
        artifact = main.artifact.model_copy(update={"path": member.artifact.path})
        torch = plan.torch and plan.torch.model_copy(update={"origin": local_torch(self.environment)})
        update = {"sources": {"main": main.model_copy(update={"artifact": artifact})}, "torch": torch}
        lock = with_local_toolkit(
            build.model_copy(update={"plan": plan.model_copy(update=update)}), self.toolchain.cuda_home, self.supplier
        )
        licenses.accept_before_download(lock.artifacts, self.supplier, by_flag=self.toolchain.accept_licenses)
        self.supplier.ensure(lock.artifacts)
        log.info("Compiling %s, in about %.0f CPU minutes", member.name, plan.estimate.cpu_minutes)
        tree = Tree.of(lock, home)
        try:
            result = build_locked(lock, self.supplier, BuildOptions(out=tree / "out"), None, "")
        except Undeclared as found:
            if plan.project_identity and remember_needs(
                plan.project_identity, home, found.builds_with, found.runs_with
            ):
                raise ChooseAgain({}) from None
            raise
        except StepFailed as failure:
            raise naming_the_users_files(failure, lock.plan, tree) from None
        # It may import another member without requiring it. The environment's own checks will tell.
        failed = [
            each for each in result.failed_checks if not (each.name == IMPORTS and "No module named" in each.message)
        ]
        if failed or result.wheel is None:
            lines = (f"{check.name}: {check.message}" for check in failed)
            raise StepFailed(
                "\n  ".join([f"{member.name} failed these checks:", *lines]), f"See {result.out / 'raw.log'}"
            )
        return Path(shutil.copy(result.wheel, self.scratch))
