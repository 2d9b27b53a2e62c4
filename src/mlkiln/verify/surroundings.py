"""What a check can reach: what the wheel's user will have, and nothing of the build."""

import json
import os
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from mlkiln.base import process
from mlkiln.base.files import link
from mlkiln.building.environment import bare_environment
from mlkiln.building.steps import Step
from mlkiln.building.tree import Tree
from mlkiln.machine.cpu import cpu_features
from mlkiln.machine.model import Gpu
from mlkiln.plan.model import Plan, PlannedCheck
from mlkiln.plan.summary import plan_json
from mlkiln.verify import hiding
from mlkiln.verify.results import fitting_gpus

_PLAN_KEYS = ("recipe", "version", "features", "sms", "ptx", "cuda", "libraries", "gcc", "python", "glibc", "cpu")
_DRIVER = "libcuda.so.1"


@dataclass(frozen=True)
class Surroundings:
    tree: Tree
    plan: Plan
    environment: Path  # that has the wheel
    kept: Sequence[Path]  # further folders that the checks need

    @property
    def stubs(self) -> Path:
        """Filled only if the toolkit is at hand."""
        return self.tree.trial / "stubs"

    @property
    def variables(self) -> dict[str, str]:
        own = {"HOME": self.tree.trial / "home", "TMPDIR": self.tree.trial / "tmp"}
        for folder in own.values():
            folder.mkdir(parents=True, exist_ok=True)
        paths = {name: str(folder) for name, folder in own.items()}
        return bare_environment(self.tree) | paths | {"PATH": f"{self.environment / 'bin'}:/usr/bin:/bin"}

    def step(self, name: str, argv: Sequence[Path], check: PlannedCheck) -> Step:
        facts = {key: value for key, value in plan_json(self.plan).items() if key in _PLAN_KEYS}
        facts["cpu_features"] = sorted(cpu_features(self.plan.choice.cpu))
        return Step(
            f"check-{name}",
            argv,
            self.tree.trial / "checks",
            self.variables | {"MLKILN_PLAN": json.dumps(facts)},
            started_by=self._hiding,
            tuning_env=self._driver_variables(check),
            timeout=check.timeout_seconds,
        )

    def lacks_driver(self, check: PlannedCheck) -> bool:
        """Then the check could fail for want of the stub that its build had."""
        return bool(check.stub_driver and self.plan.choice.cuda and not (self.stubs.exists() or self._gpus))

    @cached_property
    def _gpus(self) -> list[Gpu]:
        return fitting_gpus(self.plan) if self.plan.choice.cuda or any(c.gpu for c in self.plan.checks.values()) else []

    @cached_property
    def _hiding(self) -> list[str]:
        home = self.tree.home.root
        wanted = (self.tree.trial, self.environment, (self.environment / "bin/python").resolve().parents[1], *self.kept)
        kept = dict.fromkeys(str(path.resolve()) for path in wanted if path.resolve().is_relative_to(home))
        argv = [sys.executable, "-IS", hiding.__file__, str(home), *kept, "--"]
        return argv if process.capture([*argv, "/bin/sh", "-c", ":"], env={}, cwd=self.tree.trial).status == 0 else []

    def _driver_variables(self, check: PlannedCheck) -> dict[str, str]:
        if not ((check.gpu or check.stub_driver) and self._gpus):
            return ({"LD_LIBRARY_PATH": str(self.stubs)} if check.stub_driver else {}) | {"CUDA_VISIBLE_DEVICES": ""}
        # Only GPUs that the user, or Slurm, has allowed.
        devices = ",".join(gpu.uuid for gpu in self._gpus if gpu.uuid) or os.environ.get("CUDA_VISIBLE_DEVICES")
        return driver_search_path(self.tree.trial / "driver") | ({"CUDA_VISIBLE_DEVICES": devices} if devices else {})


def driver_search_path(folder: Path) -> dict[str, str]:
    """Apptainer's --nv and cuda-compat supply the driver through LD_LIBRARY_PATH. Its libraries alone are passed on."""
    places = [Path(name).absolute() for name in os.environ.get("LD_LIBRARY_PATH", "").split(":") if name]
    places = [place for place in places if place.name != "stubs" and os.path.exists(place / _DRIVER)]
    for place in reversed(places):
        for pattern in ("libcuda.so*", "libnvidia-*", "libnvcuvid*", "libdxcore*"):
            for library in place.glob(pattern):
                link(folder / library.name, library)
    return {"LD_LIBRARY_PATH": str(folder)} if places else {}
