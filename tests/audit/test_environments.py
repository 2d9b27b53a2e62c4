import shutil
import subprocess
import sys

import pytest

from mlkiln.audit import AuditOptions, audit
from mlkiln.base.errors import BadInput

pytestmark = pytest.mark.toolchain

P100 = {"arch": ["P100"], "driver": "550.54.15", "glibc": "2.17"}


@pytest.fixture(autouse=True)
def _no_active_environment(monkeypatch, tmp_path):
    for variable in ("VIRTUAL_ENV", "CONDA_PREFIX", "PYTHONPATH", "LD_LIBRARY_PATH"):
        monkeypatch.delenv(variable, raising=False)
    monkeypatch.setenv("PATH", str(tmp_path / "env/bin"))


@pytest.fixture
def site(install, libtorch, tmp_path):
    return install(tmp_path / "env", "torch", "2.5.1", {"torch/lib/libtorch_cuda.so": libtorch})


def test_every_way_to_name_an_installation(site, tmp_path):
    for path in (tmp_path / "env", site, site / "torch", site / "torch/lib"):
        result = audit(AuditOptions(path=path, **P100))
        assert (result.runs, result.facts.version, result.facts.sms) == (True, "2.5.1", ("6.0",))


@pytest.mark.parametrize("variable", ["VIRTUAL_ENV", "CONDA_PREFIX"])
def test_the_active_environment(site, tmp_path, monkeypatch, variable):
    monkeypatch.setenv(variable, str(tmp_path / "env"))
    assert audit(AuditOptions(**P100)).path == str(site / "torch")


def test_the_python_on_path_runs_nothing_that_is_installed(install, libtorch, tmp_path):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "env"], check=True)
    site = next(tmp_path.glob("env/lib/python*/site-packages"))
    unpacked = install(tmp_path / "other", "torch", "2.5.1", {"torch/lib/libtorch_cuda.so": libtorch})
    shutil.copytree(unpacked, site, dirs_exist_ok=True)
    (site / "hook.pth").write_text(f"import os; os.mkdir({str(tmp_path / 'ran')!r})\n")
    assert audit(AuditOptions(**P100)).path == str(site / "torch")
    assert not (tmp_path / "ran").exists()


def test_nothing_compiled(tmp_path):
    (tmp_path / "env/lib/python3.11/site-packages").mkdir(parents=True)
    for path in (None, tmp_path / "env"):
        with pytest.raises(BadInput, match="has no compiled package"):
            audit(AuditOptions(path=path))


@pytest.mark.parametrize("place", ["lib", "lib/python3.11/site-packages/nvidia/curand/lib"])
def test_a_dependency_that_needs_a_newer_glibc(workshop, site, tmp_path, place):
    (tmp_path / "env/conda-meta").mkdir()
    code = 'extern "C" void newer(); void use() { newer(); }'
    newer_libm = workshop.offering("libm.so.6", "GLIBC_2.27")
    curand = workshop.library(tmp_path / "env" / place / "libcurand.so.10", code, newer_libm)
    workshop.library(site / "torch/lib/libuser.so", "void use(); void go() { use(); }", curand)
    problem = audit(AuditOptions(path=tmp_path / "env", **P100)).problems[0]
    assert "libcurand.so.10 needs GLIBC_2.27" in problem.message


@pytest.mark.parametrize(("numpy", "runs"), [("1.23.5", True), ("1.26.4", False)])
def test_mxnet_beside_numpy(install, plain, tmp_path, numpy, runs):
    site = install(tmp_path / "env", "mxnet", "1.9.1", {"mxnet/libmxnet.so": plain})
    (site / f"numpy-{numpy}.dist-info").mkdir()
    assert audit(AuditOptions(path=site, glibc="2.17")).runs is runs


def test_a_cpu_variant_is_uninstalled_first(install, plain, tmp_path):
    site = install(tmp_path / "env", "torch", "2.6.0+cpu", {"torch/lib/libtorch_cpu.so": plain})
    assert audit(AuditOptions(path=site, **P100)).official.pip == "pip uninstall -y torch && pip install torch==2.6.0"


def test_libraries_are_looked_for_on_this_machine(workshop, monkeypatch):
    library = workshop.needing("libcudnn.so.77", "CUDNN_77")

    def causes():
        return [problem.cause for problem in audit(AuditOptions(path=library.parent)).problems]

    assert "cuda-library-missing" in causes()
    monkeypatch.setenv("LD_LIBRARY_PATH", str(workshop.folder / "CUDNN_77"))
    assert "cuda-library-missing" not in causes()
