"""Frameworks that open NVIDIA's libraries when they run. A small library with a real kernel stands in for each."""

import pytest

from mlkiln.audit import AuditOptions, audit

pytestmark = pytest.mark.toolchain

P100 = {"arch": ["P100"], "driver": "550.54.15", "glibc": "2.17"}
# What TensorFlow 2.20 asks its loader for.
OPENED = (
    "cudart.so.12",
    "cublas.so.12",
    "cublasLt.so.12",
    "cufft.so.11",
    "cusolver.so.11",
    "cusparse.so.12",
    "cudnn.so.9",
)


@pytest.fixture
def kernels(workshop, objects):
    return workshop.library("framework/libkernels.so", "", objects["pascal"], cuda=True)


@pytest.fixture
def tensorflow(install, kernels, tmp_path):
    return install(tmp_path / "env", "tensorflow", "2.20.0", {"tensorflow/libtensorflow_framework.so.2": kernels})


def test_libraries_that_it_only_opens_are_asked_of_the_target(tensorflow, install, plain, tmp_path):
    result = audit(AuditOptions(path=tensorflow, **P100))
    assert result.runs is None
    assert all(f"lib{name}" in result.unknowns[0] for name in OPENED)
    install(tmp_path / "env", "nvidia-all", "1", {f"nvidia/all/lib/lib{name}": plain for name in OPENED})
    assert audit(AuditOptions(path=tensorflow, **P100)).runs is True


def test_the_advice_is_a_release_of_the_same_framework(tensorflow):
    result = audit(AuditOptions(path=tensorflow, **P100 | {"arch": ["K80"], "driver": "470.82.01"}))
    assert result.runs is False
    assert "`tensorflow<=2.14.1`" in result.problems[0].fix
    assert "install --requirements" in result.problems[0].fix


def test_jaxlib_is_for_the_cpu_only_without_its_plugin(install, plain, kernels, tmp_path):
    def causes():
        return {problem.cause: problem.fix for problem in audit(AuditOptions(path=site, **P100)).problems}

    site = install(tmp_path / "env", "jaxlib", "0.5.3", {"jaxlib/xla_extension.so": plain})
    assert "`jax[cuda12]==0.5.3`" in causes()["built-without-cuda"]
    install(tmp_path / "env", "jax-cuda12-plugin", "0.5.3", {"jax_cuda12_plugin/_linalg.so": kernels})
    assert causes() == {}
