"""An `ops` folder with the habits of those that come with papers."""

import glob
import os

import torch
from setuptools import setup
from torch.utils.cpp_extension import CUDA_HOME, BuildExtension, CUDAExtension

if not (torch.cuda.is_available() and CUDA_HOME):
    raise NotImplementedError("CUDA is not available")

here = os.path.dirname(os.path.abspath(__file__))
major, minor = torch.cuda.get_device_capability()
flags = {
    "cxx": ["-std=c++14", f"-DSEEN_SM={major}{minor}"],
    "nvcc": ["-std=c++14", "-gencode", "arch=compute_75,code=sm_75", "-gencode=arch=compute_86,code=compute_86"],
}
extension = CUDAExtension(
    "paper_ops._C",
    glob.glob(os.path.join(here, "src", "*.c*")),
    include_dirs=["/usr/local/cuda/include"],
    extra_compile_args=flags,
    extra_link_args=["-static-libstdc++"],
)
setup(
    name="paper-ops",
    version="0.1",
    packages=["paper_ops"],
    ext_modules=[extension],
    cmdclass={"build_ext": BuildExtension},
)
