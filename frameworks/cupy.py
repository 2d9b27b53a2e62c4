"""Computes with CuPy in an installed environment."""

import importlib

import cupy

MODULES = ("cublas", "curand", "cusolver", "cusparse", "nvrtc")


def compute(on_gpu):
    if not on_gpu:  # it computes nothing on the CPU, but hands NumPy's arrays back to NumPy
        import numpy

        x = numpy.arange(6.0)
        assert cupy.get_array_module(x).dot(cupy.asnumpy(x), x) == 55
        return
    x = cupy.arange(6.0).reshape(2, 3)
    assert (x @ x.T).tolist() == [[5, 14], [14, 50]]
    assert (x.astype("float16") * 2).sum().item() == 30  # NVRTC compiles this, with CUDA's headers


def open_libraries():
    for module in MODULES:
        importlib.import_module(f"cupy_backends.cuda.libs.{module}")
    importlib.import_module("cupy.cuda.cufft")
