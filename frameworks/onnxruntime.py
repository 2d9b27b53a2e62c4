"""Computes with ONNX Runtime in an installed environment."""

import ctypes
import os

import numpy
import onnxruntime
from onnxruntime.datasets import get_example

CUDA = "CUDAExecutionProvider"
CPU = "CPUExecutionProvider"


def compute(on_gpu):
    provider = CUDA if on_gpu else CPU
    session = onnxruntime.InferenceSession(get_example("sigmoid.onnx"), providers=[provider])
    # If the provider does not start, the session only logs that, and takes the CPU.
    assert session.get_providers()[0] == provider, "it fell back on the CPU"
    session.disable_fallback()
    (result,) = session.run(None, {"x": numpy.zeros((3, 4, 5), numpy.float32)})
    assert numpy.allclose(result, 0.5), result


def open_libraries():
    """Have it open its CUDA provider, which links the libraries. With no GPU, starting that fails later."""
    try:
        onnxruntime.InferenceSession(get_example("sigmoid.onnx"), providers=[CUDA])
    except Exception as error:
        print(error)
    path = os.path.join(os.path.dirname(onnxruntime.__file__), "capi", "libonnxruntime_providers_cuda.so")
    ctypes.CDLL(path, mode=os.RTLD_NOLOAD)
