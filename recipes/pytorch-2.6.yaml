format: 1
extends: pytorch-base
family: pytorch
version: "2.6.0"
summary: PyTorch 2.6.0 from its release archive, with the float16 matrix-vector crash fixed.
proof:
  level: planned
  note: Shares all but its sources and some switches with pytorch-2.6-debian.

omits: [MKL, MAGMA, NNPACK, cuSPARSELt, cuDSS, cuFile, CUPTI (so the profiler does not trace the GPU)]

accepts: {cuda: ">=11.8,<=12.6", gcc: ">=9.4", python: ">=3.9,<=3.13", cudnn: ">=8.5"}
prefers: {gcc: "<=12"}

sources:
  main:
    url: https://github.com/pytorch/pytorch/releases/download/v2.6.0/pytorch-v2.6.0.tar.gz
    sha256: 3005690eb7b083c443a38c7657938af63902f524ad87a6c83f1aca38c77e3b57

patches:
  - file: pytorch/complex-dot-through-cblas.patch
  - file: pytorch/gemv-64-bit-offsets.patch
  - file: pytorch/no-compiler-path.patch
  - file: pytorch/relative-kernel-includes.patch

needs:
  checks: {filelock: "", fsspec: "", jinja2: "", networkx: "", setuptools: "", sympy: "==1.13.1"}

env:
  USE_PRECOMPILED_HEADERS: "1"
  # The toolchain has none of these.
  USE_CUDSS: "0"
  USE_CUFILE: "0"
  USE_CUSPARSELT: "0"
  USE_XPU: "0"

cmake:
  LIBKINETO_NOCUPTI: "ON"

conditional:
  - when: "'9.0' in sms | join(' ')"
    wheel: {extra_sms: [9.0a]}  # a few files are compiled for it as well
  - when: cuda and sms[-1].rstrip('af') is within('<8.0')
    env: {USE_FLASH_ATTENTION: "0"}  # its kernels run only on 8.0 and later
  - when: glibc is within('<2.27')
    cmake: {TP_ENABLE_SHM: "OFF"}  # TensorPipe's shared-memory transport has failed on CentOS 7's kernel

checks:
  large-half-precision-product: {file: checks/torch_large_gemv.py, memory_gb: 6}

estimate:
  # Those over 100 s in pytorch-2.6-debian, for sm_60 with nvcc 12.4 on a 2.6 GHz Xeon.
  slow_files:
    SparseSemiStructuredLinear.cu: 263
    LogcumsumexpKernel.cu: 218
    cub-RadixSortPairs.cu: 214
    Indexing.cu: 201
    ReduceNormKernel.cu: 191
    GridSampler.cu: 181
    TensorModeKernel.cu: 154
    FlashAttentionKernel.cpp.AVX512.cpp: 139
    Distributions.cu: 139
    group_norm_kernel.cu: 134
    cub-RadixSortKeys.cu: 134
    Sort.cu: 130
    PowKernel.cu: 126
    RegisterCUDA.cpp: 122
    SparseSemiStructuredOps.cu: 121
    SparseCsrTensorMath.cu: 120
    Operators_2.cpp: 118
    FlashAttentionKernel.cpp.AVX2.cpp: 117
    ForeachUnaryOp.cu: 116
    PointwiseOpsKernel.cu: 108
    FlashAttentionKernel.cpp.DEFAULT.cpp: 104
    RegisterCPU.cpp: 101
