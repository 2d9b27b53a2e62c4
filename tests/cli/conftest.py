import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest
from support import CHECKOUT
from support.packages import commit

RECIPE = """\
extends: hello-cuda
patches:
  - file: greeting.patch
checks:
  is-ours:
    script: |
      import hello_cuda.team
      assert hello_cuda.team.NAME == "ours"
wheel:
  files:
    hello_cuda/team.py: "{{ paths.src }}/team.py"
"""
PATCH = '--- /dev/null\n+++ b/team.py\n@@ -0,0 +1 @@\n+NAME = "ours"\n'


@pytest.fixture
def team(tmp_path):
    """A team's repository, with a recipe that extends ours and a patch of its own."""
    for name, text in {"recipes/team-hello.yaml": RECIPE, "patches/greeting.patch": PATCH}.items():
        (tmp_path / "team" / name).parent.mkdir(parents=True)
        (tmp_path / "team" / name).write_text(text)
    return tmp_path / "team"


@pytest.fixture(scope="session")
def repository(tmp_path_factory):
    """A git repository of mlkiln as it is now, committed or not."""
    folder = tmp_path_factory.mktemp("repository")
    for name in ("src", "recipes", "toolchains", "patches", "frameworks", "dev", "benchmarks"):
        shutil.copytree(CHECKOUT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE", "invoke", "tasks.py", "action.yml", ".gitignore"):
        shutil.copy(CHECKOUT / name, folder)
    commit(folder, {})
    return folder


@pytest.fixture(scope="session")
def wheel(repository, tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder], cwd=repository, check=True
    )
    return next(folder.glob("*.whl"))


@pytest.fixture(scope="session")
def install(tmp_path_factory):
    """Has pip install mlkiln alone in a new environment, which borrows the requirements of this one. Returns bin/."""

    def into_new_environment(requirement):
        venv = tmp_path_factory.mktemp("venv")
        subprocess.run([sys.executable, "-m", "venv", "--without-pip", venv], check=True)
        (next(venv.glob("lib/*/site-packages")) / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
        pip = [venv / "bin/python", "-I", "-m", "pip", "install", "--quiet", "--ignore-installed", "--no-compile"]
        subprocess.run([*pip, "--no-deps", "--no-build-isolation", "--no-index", requirement], check=True)
        return Path(venv, "bin")

    return into_new_environment


@pytest.fixture(scope="session")
def from_wheel(install, wheel):
    return install(wheel)


@pytest.fixture
def outside(monkeypatch, cache):
    """Child processes do not see the checkout, and share the toolchain of the other tests."""
    for name in ("PYTHONPATH", "GITHUB_ACTIONS", "GITHUB_STEP_SUMMARY", "GITLAB_CI"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("MLKILN_HOME", str(cache / "home"))
