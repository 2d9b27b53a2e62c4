import os
import shutil
import sys
import zipfile
from dataclasses import dataclass
from pathlib import Path

import pytest

from mlkiln.base.artifact import Artifact
from mlkiln.base.files import file_digest
from mlkiln.base.paths import Home
from mlkiln.building.steps import Journal, Step
from mlkiln.building.tree import Tree
from mlkiln.lock.model import Lock
from mlkiln.options import PlanOptions
from mlkiln.report.publish import publish
from mlkiln.verify.results import CheckResult, Verification, save_verification
from mlkiln.workflows.planning import make_plan


@dataclass
class Bench:
    """The real journal and publisher, with shell commands for steps and a zip file for a wheel."""

    lock: Lock
    tree: Tree
    journal: Journal
    out: Path

    def replan(self, **changes):
        self.lock = self.lock.model_copy(update={"plan": self.lock.plan.model_copy(update=changes)})

    def step(self, name, script, *tuning, **env):
        """`script` is for sh, or a list that is the command."""
        argv = script if isinstance(script, list) else ["/bin/sh", "-c", script]
        env = {"PATH": os.defpath, "TREE": str(self.tree.root), "NINJA_STATUS": "[%f/%t] ", **env}
        return Step(name, argv, self.tree.root, env, tuning_args=tuning)

    def stage(self, stage, script, name="step", **env):
        with self.journal.stage(stage, resume=stage == "compile"):
            self.journal.run(self.step(name, script, **env))

    def finish(self, files=None, checks=(("imports", "passed", ""),), version="1.0", folder=None):
        wheel = self.tree.dist / f"demo-{version}-py3-none-any.whl"
        with self.journal.stage("package", self.lock.packaging_key):
            shutil.rmtree(self.tree.dist, ignore_errors=True)
            (self.tree.dist / (folder or "")).mkdir(parents=True)
            if folder:
                (self.tree.dist / folder / "demo.h").write_text(version)
            with zipfile.ZipFile(wheel, "w") as archive:
                for name, content in (
                    {f"demo-{version}.dist-info/sboms/mlkiln.cdx.json": "{}"} | (files or {})
                ).items():
                    archive.writestr(zipfile.ZipInfo(name), content)
        with self.journal.stage("verify"):
            for name, status, _ in checks:
                if status != "not-run":
                    self.journal.attempt(self.step(f"compile-check-{name}", "true"))
                    self.journal.attempt(self.step(f"check-{name}", f"echo ran {name}"))
            results = tuple(CheckResult(name=name, status=status, message=text) for name, status, text in checks)
            save_verification(self.tree, Verification(wheel=wheel.name, sha256=file_digest(wheel), checks=results))
        return self.publish(complete=True)

    def publish(self, complete=False):
        self.out.mkdir(exist_ok=True)
        return publish(self.lock, self.tree, self.out, complete=complete)

    def fail(self, stage="compile", script="echo 'error: no good'; exit 1"):
        """As the pipeline does."""
        with pytest.raises(Exception) as caught:
            try:
                self.stage(stage, script)
            except BaseException:
                self.publish()
                raise
        return caught.value

    def log(self):
        self.publish()
        return (self.out / "build.log").read_text()


@pytest.fixture(scope="session")
def hello_plan():
    target = {"arch": ["P100"], "driver": "550.54.15", "glibc": "2.17", "python": "3.11"}
    return make_plan(PlanOptions(recipe="hello-cuda", cuda="12.4", cuda_provider="conda", **target))


@pytest.fixture
def new_bench(tmp_path, hello_plan):
    gcc = Artifact(kind="conda", file="gcc-13.4.0-0.conda", name="gcc", version="13.4.0", sha256="a" * 64)
    lock = Lock(plan=hello_plan, packages={"gcc": [gcc]})

    def new(name):
        tree = Tree.of(lock, Home(tmp_path / name / "home"))
        tree.records.mkdir(parents=True)
        return Bench(lock, tree, Journal(tree, held.fileno()), tmp_path / name / "out")

    with open(sys.executable, "rb") as held:
        yield new


@pytest.fixture
def bench(new_bench):
    return new_bench("bench")
