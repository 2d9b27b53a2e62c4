"""What a check can reach: what the user will have, and nothing of the build or of MLKILN_HOME."""

import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from mlkiln.base import process
from mlkiln.building.steps import Step
from mlkiln.building.tree import Tree
from mlkiln.machine.model import Gpu
from mlkiln.plan.model import PlannedCheck
from mlkiln.verify import hiding
from mlkiln.verify.driver import driver_search_path, start_cuda, visible_devices


@dataclass(frozen=True, kw_only=True)
class Surroundings:
    tree: Tree  # for scratch files and the records
    environment: Path  # whose Python runs the checks
    base_variables: Mapping[str, str]
    check_variables: Mapping[str, str]  # for the checks alone, and not for the steps that prepare them
    gpus: Sequence[Gpu]  # that a check may use
    stubs: Path  # a folder with a stub of the driver, if it exists
    kept: Sequence[Path] = ()  # further folders that the checks need
    library_folders: Sequence[str] = ()
    users_variables: Mapping[str, str] = field(default_factory=dict)  # never recorded, since they may hold secrets

    @property
    def variables(self) -> dict[str, str]:
        variables = dict(self.base_variables)
        variables["PATH"] = f"{self.environment / 'bin'}:/usr/bin:/bin"
        for name, folder in (("HOME", self.tree.trial / "home"), ("TMPDIR", self.tree.trial / "tmp")):
            folder.mkdir(parents=True, exist_ok=True)
            variables[name] = str(folder)
        return variables

    @property
    def has_a_driver(self) -> bool:
        """Whether there is a real one or a stub."""
        return bool(self.gpus) or self.stubs.exists()

    def step(self, name: str, argv: Sequence[Path], check: PlannedCheck) -> Step:
        machine_variables = self._driver_variables(check)
        if self.library_folders:
            folders = [machine_variables.get("LD_LIBRARY_PATH"), *self.library_folders]
            machine_variables["LD_LIBRARY_PATH"] = ":".join(filter(None, folders))
        return Step(
            f"check-{name}",
            argv,
            self.tree.trial / "checks",
            {**self.variables, **self.check_variables},
            started_by=self._hiding,
            tuning_env={**self.users_variables, **machine_variables},
            timeout=check.timeout_seconds,
        )

    @cached_property
    def _hiding(self) -> list[str]:
        """The command that hides MLKILN_HOME from a check, or nothing where the kernel does not allow that."""
        home = self.tree.home.root
        base_python = (self.environment / "bin/python").resolve().parents[1]
        kept = []
        for path in (self.tree.trial, self.environment, base_python, *self.kept):
            if path.resolve().is_relative_to(home):
                kept.append(str(path.resolve()))
        argv = [sys.executable, "-IS", hiding.__file__, str(home), *dict.fromkeys(kept), "--"]
        if process.capture([*argv, "/bin/sh", "-c", ":"], env={}, cwd=self.tree.trial).status:
            return []
        return argv

    @cached_property
    def _gpu_variables(self) -> dict[str, str]:
        variables = driver_search_path(self.tree.trial / "driver") | visible_devices(self.gpus)
        # The first use of CUDA after a boot has a setuid program load nvidia_uvm. In a user namespace, that fails.
        if self._hiding:
            start_cuda(variables)
        return variables

    def _driver_variables(self, check: PlannedCheck) -> dict[str, str]:
        if self.gpus and (check.gpu or check.stub_driver):
            return dict(self._gpu_variables)
        variables = {}
        if check.stub_driver:
            variables["LD_LIBRARY_PATH"] = str(self.stubs)
        variables["CUDA_VISIBLE_DEVICES"] = ""
        return variables
