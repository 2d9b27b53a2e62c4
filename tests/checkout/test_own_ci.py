"""The project's own CI: no test skips unnoticed, and a long build goes on from one runner to the next."""

import os
import shutil
import subprocess
import sys
import sysconfig

import pytest
from support import CHECKOUT
from support.projects import CPU_ONLY, compiles, gated_project

from mlkiln.base.files import remove


@pytest.mark.parametrize(
    "text",
    [
        "def test_it(): pytest.skip('no namespaces')",
        "@pytest.mark.skipif(True, reason='no namespaces')\ndef test_it(): pass",
        "pytest.skip('no namespaces', allow_module_level=True)",
    ],
)
def test_a_skip_fails_in_ci(tmp_path, text):
    assert "test --no-skips" in (CHECKOUT / ".ci/run").read_text()
    shutil.copy(CHECKOUT / "tests/conftest.py", tmp_path)
    (tmp_path / "test_skips.py").write_text(f"import pytest\n{text}\n")
    argv, env = [sys.executable, "-m", "pytest", "--no-skips"], os.environ | {"PYTHONPATH": str(CHECKOUT / "tests")}
    done = subprocess.run(argv, cwd=tmp_path, env=env, capture_output=True, text=True)
    assert done.returncode != 0
    assert "It may not skip here. Skipped: no namespaces" in done.stdout


@pytest.mark.toolchain
@pytest.mark.slow
def test_a_build_that_runs_out_of_time_goes_on_with_an_empty_home(mlkiln, tmp_path):
    flags = ("--recipe", gated_project(tmp_path), *CPU_ONLY, "--no-cache")
    mlkiln.build(*flags, "--until", "configure", target=())

    def stretch(duration):
        env = os.environ | {"MLKILN_HOME": str(mlkiln.home), "MLKILN": f"{sysconfig.get_path('scripts')}/mlkiln"}
        subprocess.run([CHECKOUT / ".ci/stretch", duration, "carried", *flags], cwd=tmp_path, env=env, check=True)
        return os.listdir(tmp_path / "carried")

    assert stretch("30s") == ["home.tar.gz"]
    remove(mlkiln.home)
    (tmp_path / "hold").unlink()
    assert stretch("10m") == ["finished"]
    assert compiles(next(mlkiln.home.glob("builds/*"))) == [("one.cpp.o", "miss")]
    assert list(tmp_path.glob("dist/tiny/*.whl"))
