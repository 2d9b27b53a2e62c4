"""A PyTorch extension with one kernel, as users write them."""

from pathlib import Path

from setuptools import setup
from torch.utils.cpp_extension import BuildExtension, CUDAExtension

sources = [str(Path(__file__).absolute().parent / name) for name in ("binding.cpp", "doubling.cu")]
setup(
    name="doubling",
    version="1.0",
    ext_modules=[CUDAExtension("doubling", sources)],
    cmdclass={"build_ext": BuildExtension},
)
