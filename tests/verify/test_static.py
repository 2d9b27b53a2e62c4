"""Each static check fails on a library that really has its fault."""

import shutil
import subprocess

import pytest

from mlkiln.machine.model import Gpu
from mlkiln.options import PlanOptions
from mlkiln.verify import results
from mlkiln.verify.static import Files, static_checks
from mlkiln.workflows.planning import make_plan

pytestmark = pytest.mark.toolchain


@pytest.fixture
def stage(hello, tmp_path):
    shutil.unpack_archive(hello.wheel, tmp_path / "stage", "zip")
    return tmp_path / "stage"


def failures(stage, arch="6.0"):
    plan = make_plan(PlanOptions(recipe="hello-cuda", arch=[arch], driver="550.54.15", glibc="2.17", cuda="12.4"))
    checked = static_checks(Files.all_in(stage, "hello_cuda.libs"), plan)
    return {result.name: result.message for result in checked if result.status != "passed"}


def test_a_good_wheel_passes(stage):
    assert failures(stage) == {}


def test_a_planned_sm_is_missing(stage):
    assert "no machine code for SM 7.0" in failures(stage, "6.0;7.0")["device-code"]
    assert "no PTX for SM 6.0" in failures(stage, "6.0+PTX")["device-code"]


def test_an_unplanned_sm(stage, libtorch):
    shutil.copy(libtorch, stage)
    assert "machine code for SM 5.0, which was not planned" in failures(stage)["device-code"]


def test_no_device_code(stage, plain):
    shutil.copy(plain, stage / "hello_cuda/libhello.so")
    assert failures(stage)["device-code"] == "the wheel has no device code"


@pytest.mark.parametrize(("version", "needed"), [("GLIBC_2.28", "2.28"), ("GLIBC_ABI_DT_RELR", "2.36")])
def test_a_newer_glibc(stage, workshop, version, needed):
    shutil.copy(workshop.needing("libc.so.6", version), stage)
    assert failures(stage) == {"glibc": f"libuser.so needs GLIBC_{needed}, and the plan promises 2.17"}


def test_a_library_that_is_absent_or_out_of_reach(stage, workshop):
    shutil.copy(workshop.needing("libblas.so.3", "BLAS_2"), stage)
    assert "cannot find" in failures(stage)["self-contained"]
    shutil.copy(workshop.offering("libblas.so.3", "BLAS_2"), stage)
    assert "cannot find" in failures(stage)["self-contained"]
    workshop.with_rpath(stage / "libuser.so", "${ORIGIN}")
    assert failures(stage) == {}


def test_a_bundled_library_that_is_too_old(stage, workshop):
    workshop.with_rpath(shutil.copy(workshop.needing("libblas.so.3", "BLAS_2"), stage), "$ORIGIN")
    shutil.copy(workshop.offering("libblas.so.3", "BLAS_1"), stage)
    assert failures(stage) == {"self-contained": "libuser.so needs BLAS_2, which the wheel's libblas.so.3 lacks"}


@pytest.mark.parametrize("rpath", ["/opt/toolchain/lib", "$ORIGIN/stubs"])
def test_a_bad_rpath(stage, workshop, plain, rpath):
    workshop.with_rpath(shutil.copy(plain, stage), rpath)
    assert failures(stage)["rpath"] == f"libplain.so searches {rpath}"


def test_a_stub_of_the_driver(stage, hello):
    shutil.copy(hello.tree / "stubs/libcuda.so.1", stage / "hello_cuda.libs")
    assert "would hide the target's NVIDIA driver" in failures(stage)["rpath"]


def test_an_executable_stack_that_the_recipe_did_not_ask_for(stage, hello):
    gcc = [hello.tree / "bin/gcc", "-shared", "-Wl,-z,execstack", "-xc", "/dev/null", "-o", stage / "libstack.so"]
    subprocess.run(gcc, check=True)
    assert "executable stack is asked for by libstack.so" in failures(stage)["glibc"]


@pytest.mark.parametrize(
    ("arch", "sm", "driver", "fits"),
    [
        ("8.0", "8.6", "550.54.15", True),
        ("8.0", "9.0", "550.54.15", False),
        ("8.0+PTX", "9.0", "550.54.15", True),
        ("8.0+PTX", "9.0", "535.54.03", False),
        ("8.0", None, "550.54.15", False),
        ("8.0", "8.0", None, False),
    ],
)
def test_gpu_checks_run_on_any_card_that_runs_the_wheel(monkeypatch, arch, sm, driver, fits):
    monkeypatch.setattr(results, "detect_gpus", lambda catalog: ([Gpu(sm=sm)], driver))
    plan = make_plan(PlanOptions(recipe="hello-cuda", arch=[arch], driver="550.54.15", glibc="2.17"))
    assert bool(results.fitting_gpus(plan)) == fits
