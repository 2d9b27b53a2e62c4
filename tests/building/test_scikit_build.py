"""The scikit-build driver, on a small real project."""

import shutil
import zipfile
from pathlib import Path

import pytest
from support.cli import FROM_CONDA, P100_ON_CENTOS7

pytestmark = pytest.mark.toolchain

RECIPE = Path(__file__).parents[1] / "projects/skbuild-demo/skbuild-demo.yaml"


@pytest.mark.slow
def test_configures_once_then_compiles_with_our_ninja_then_packs(kiln):
    tree = kiln.build("--recipe", RECIPE, "--until", "configure", "--rebuild").tree
    assert (tree / "build/build.ninja").is_file()
    assert not list((tree / "build/CMakeFiles").glob("*.dir/*.o"))

    kiln.build("--recipe", RECIPE, "--until", "compile")
    compiled = {path: path.stat().st_mtime_ns for path in (tree / "build").glob("*.so")}
    assert len(compiled) == 2

    built = kiln.build("--recipe", RECIPE)
    assert {path: path.stat().st_mtime_ns for path in compiled} == compiled
    assert (tree / "build/configure-runs.txt").read_text() == "run\n"
    assert {"device-code", "scales"} <= set(built.checks)
    assert set(built.checks.values()) == {"passed"}
    with zipfile.ZipFile(built.wheel) as wheel:
        assert "skbuild_demo/lib/libkernel.so" in wheel.namelist()


def test_a_source_without_pyproject_is_refused(kiln, tmp_path):
    project = shutil.copytree(RECIPE.parent, tmp_path / "project")
    (project / "pyproject.toml").unlink()
    answer = kiln("build", "--recipe", project / RECIPE.name, *P100_ON_CENTOS7, *FROM_CONDA)
    assert answer.status == 2
    assert "pyproject.toml" in answer.error
    assert "backend: cmake" in answer.error
