"""Uses a real PyTorch in each way that calls a compiler, as far as that goes with no GPU: `use_compilers.py WAY...`."""

import ctypes
import os
import sys
import tempfile

import torch


def compile_a_function():
    def function(x):
        return (torch.sin(x) ** 2 + torch.cos(x) ** 2).sum()

    return round(torch.compile(function, fullgraph=True)(torch.arange(100.0)).item())


def load_cxx():
    from torch.utils.cpp_extension import load_inline

    code = 'std::string show(torch::Tensor x) { return c10::str(x.sum().item<int>(), " ", x.sizes()); }'
    return load_inline("in_cxx", code, functions=["show"]).show(torch.ones(2, 3))


def load_cuda():
    from torch.utils.cpp_extension import load_inline

    os.environ["TORCH_CUDA_ARCH_LIST"] = "7.0"
    code = """#include <ATen/cuda/CUDAContext.h>
    __global__ void twice(float *x) { x[threadIdx.x] *= 2; }
    int count(torch::Tensor x) { if (x.is_cuda()) twice<<<1, 1>>>(x.data_ptr<float>()); return x.numel(); }"""
    return load_inline("in_cuda", "int count(torch::Tensor x);", code, functions=["count"]).count(torch.ones(7))


def build_tritons_driver():
    """The stub stands in for the driver, on a node that has only libcuda.so.1."""
    driver = os.environ["TRITON_LIBCUDA_PATH"] = tempfile.mkdtemp()
    os.symlink(f"{sys.prefix}/../compilers/link/libcuda.so", f"{driver}/libcuda.so.1")
    ctypes.CDLL(f"{driver}/libcuda.so.1")
    from triton.backends.nvidia.driver import CudaUtils

    return CudaUtils().load_binary.__name__


for way in sys.argv[1:]:
    print(globals()[way](), flush=True)
