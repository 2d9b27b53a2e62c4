# PyTorch from 2.14, which has no setup.py. The releases are in releases/pytorch.yaml.
format: 1
extends: pytorch-cxx20
abstract: true
backend: scikit-build

replace: [omits]
omits: [MKL, MAGMA, NNPACK, cuSPARSELt, cuDSS, cuFile, NVSHMEM, the Kineto profiler]

needs:
  pypi: {packaging: ">=24.2", scikit-build-core: ">=1.0,<2", setuptools: ">=77,<82"}
  checks: {setuptools: ">=77.0.3"}

env: {USE_KINETO: "0"}

targets: [all]  # scikit-build-core installs
