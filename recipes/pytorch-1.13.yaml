format: 1
extends: pytorch-base
family: pytorch
version: "1.13.1"
summary: PyTorch 1.13.1 from its release archive, the last release for CUDA 10.2.
proof:
  level: planned
  note: Shares all but its sources and some switches with pytorch-1.13-debian.

omits: [MKL, MAGMA (so fewer LAPACK routines on the GPU), NNPACK, CUPTI (so the profiler does not trace the GPU)]

# The bundled gloo does not compile with GCC 12.
accepts: {cuda: ">=10.2,<=11.8", gcc: "<=11", python: ">=3.7,<=3.10", cudnn: ">=7,<=8"}

sources:
  main:
    url: https://github.com/pytorch/pytorch/releases/download/v1.13.1/pytorch-v1.13.1.tar.gz
    sha256: dbc229ee9750b02b514937d017744443a269ea0241ed3f32b9af0703589d25d4

patches:
  - file: pytorch/complex-dot-through-cblas.patch
  - file: pytorch/no-compiler-path-1.13.patch
  - file: pytorch/relative-kernel-includes.patch

needs:
  pypi:
    cmake: ">=3.21,<3.27"  # 3.27 starts to remove FindCUDA and FindPythonLibs
    numpy: "<2"
    setuptools: "<70"  # 70 removes pkg_resources.packaging, which this release imports
    wheel: "<0.46"  # setup.py needs wheel's own bdist_wheel
  checks: {numpy: "<2"}

cmake:
  LIBKINETO_NOCUPTI: "ON"

conditional:
  - when: glibc is within('<2.27')
    cmake: {TP_ENABLE_SHM: "OFF"}  # TensorPipe's shared-memory transport has failed on CentOS 7's kernel
  - when: cuda and sms[-1] is within('<7.5')
    env: {USE_FLASH_ATTENTION: "0"}  # its kernels run only on 7.5 and later
