"""A framework is rows and a check script."""

import ast
import re
import shutil

import pytest
from support import CHECKOUT
from support.index import Index

from mlkiln import api
from mlkiln.frameworks import library

ROWS = """\
title: Abacus
package: abacus
distributions: abacus
library: libabacus.so
check: abacus.py
limits: [{versions: "<2", needs: "beads<2", why: It counts on the old beads.}]
companions:
  abacus-extras: {numbering: [{versions: "", major: 7, minor_offset: 3}]}
wheels:
  - {name: abacus, version: "1.4.0", glibc: "2.17", glibcxx: null, cuda: "11.2", sms: [3.7, 7.0], features: [cuda]}
  - {name: abacus, version: "2.0.0", glibc: "2.17", glibcxx: null, cuda: "12.2", sms: [7.0], features: [cuda]}
"""
CHECK = "import abacus\n\ndef compute(on_gpu):\n    assert abacus.add(2, 2) == 4, 'it cannot add'\n"
K80 = {"arch": "K80", "driver": "470.82.01", "glibc": "2.17", "python": "3.11"}
V100 = K80 | {"arch": "V100", "driver": "535.104.05"}

# These drive a framework's own build system, or give advice on its own errors.
ABOUT_ONE_FRAMEWORK = {
    "building/backends/pytorch.py",
    "building/backends/torch_extension.py",
    "building/backends/torch_extension_hook.py",
    "building/scripts/sitecustomize.py",
    "building/wrappers.py",
    "explain/lookups.py",
    "options.py",
    "recipe/backends.py",
}


@pytest.fixture
def abacus(tmp_path, server, monkeypatch):
    """Adds a made-up framework to the shipped ones, and its wheels to an index on loopback."""
    folder = shutil.copytree(CHECKOUT / "frameworks", tmp_path / "frameworks")
    (folder / "abacus.yaml").write_text(ROWS)
    (folder / "abacus.py").write_text(CHECK)
    monkeypatch.setattr(library, "FRAMEWORKS", folder)
    library.load_frameworks.cache_clear()
    index = Index(server).use(monkeypatch)
    index.wheel("setuptools", "80.0")
    index.wheel("abacus", "1.4.0", "beads", files={"abacus.py": "def add(a, b): return a + b"})
    index.wheel("abacus", "2.0.0", "beads", files={"abacus.py": "def add(a, b): return 5"})
    for name, versions in (("beads", ["1.0", "2.0"]), ("abacus-extras", ["7.3.0", "7.7.0", "7.9.0"])):
        for version in versions:
            index.wheel(name, version)
    yield index
    library.load_frameworks.cache_clear()


@pytest.mark.parametrize(("target", "expected"), [(K80, ["1.4.0", "7.7.0", "1.0"]), (V100, ["2.0.0", "7.3.0", "2.0"])])
def test_a_new_framework_is_chosen_for_the_target(abacus, write, target, expected):
    packages = api.plan_environment(write("abacus\nabacus-extras\n", "list.txt"), **target).packages
    assert [packages[name].version for name in ("abacus", "abacus-extras", "beads")] == expected


@pytest.mark.toolchain
def test_a_new_framework_is_checked_by_its_script(abacus, kiln, write, tmp_path, monkeypatch):
    monkeypatch.setenv("MLKILN_HOME", str(kiln.home))
    listing = write("abacus\n", "list.txt")
    installed = api.install_environment(tmp_path / "env", requirements=listing, **K80)
    assert installed.checks == {"abacus-computes-on-the-cpu": "passed", "abacus-computes-on-the-gpu": "not-run"}
    with pytest.raises(api.StepFailed, match="it cannot add"):
        api.install_environment(tmp_path / "env", requirements=listing, **V100)


@pytest.mark.toolchain
def test_a_framework_that_imports_what_it_does_not_declare_gets_it(abacus, kiln, write, tmp_path, monkeypatch):
    monkeypatch.setenv("MLKILN_HOME", str(kiln.home))
    abacus.wheel("abacus", "1.4.1", files={"abacus.py": "import six\ndef add(a, b): return a + b"})
    abacus.wheel("six", "1.16.0")
    installed = api.install_environment(tmp_path / "env", requirements=write("abacus\n", "list.txt"), **K80)
    assert "six" in installed.environment.packages


def test_no_other_code_names_a_framework():
    source = CHECKOUT / "src/mlkiln"
    naming = set()
    for path in source.rglob("*.py"):
        tree = ast.parse(path.read_text())
        for node in ast.walk(tree):
            if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
                node.value.value = ""  # a docstring may give an example
        if re.search("torch|mxnet|tensorflow|jax|cupy|onnx|paddle", ast.unparse(tree), re.IGNORECASE):
            naming.add(str(path.relative_to(source)))
    assert naming - ABOUT_ONE_FRAMEWORK == set()
