# PyTorch 2.0 to 2.11, and what later eras share with them. The releases are in releases/pytorch.yaml.
format: 1
extends: pytorch-base
abstract: true

omits: [MKL, MAGMA, NNPACK, cuSPARSELt, cuDSS, cuFile, NVSHMEM, CUPTI (so the profiler does not trace the GPU)]

cxx_standard: 17
accepts: {gcc: ">=9.4", cudnn: ">=8.5"}

patches:
  - {file: pytorch/complex-dot-through-cblas.patch, when: "version is within('2.6')"}
  - {file: pytorch/gemv-64-bit-offsets.patch, when: "version is within('2.6')"}
  - {file: pytorch/no-compiler-path.patch, when: "version is within('2.6')"}
  - {file: pytorch/relative-kernel-includes.patch, when: "version is within('2.6')"}

needs:
  checks: {filelock: "", fsspec: "", jinja2: "", networkx: "", setuptools: "", sympy: ""}

env: {USE_CUDSS: "0", USE_CUFILE: "0", USE_CUSPARSELT: "0", USE_XPU: "0"}  # the toolchain has none of these

conditional:
  - when: version is within('<=2.13')
    cmake: {LIBKINETO_NOCUPTI: "ON"}
  - when: version is within('<=2.7,!=2.6')  # complex-dot-through-cblas.patch says why
    cmake: {BLAS_USE_CBLAS_DOT: "ON"}
  - when: version is within('<=2.2')
    needs:
      pypi: {cmake: ">=3.21,<3.27", numpy: "<2", wheel: "<0.46"}  # as for 1.13
      checks: {numpy: "<2"}
  - {when: "version is within('<=2.1')", needs: {pypi: {setuptools: "<70"}}}
  - {when: "version is within('>=2.5,<=2.6')", needs: {checks: {sympy: "==1.13.1"}}}
  - {when: "version is within('>=2.7')", needs: {checks: {sympy: ">=1.13.3"}}}
  - when: version is within('2.6')
    env: {USE_PRECOMPILED_HEADERS: "1"}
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
  - when: version is within('2.7')
    warnings: ["On the CPU, PyTorch 2.7 crashes on a float16 matrix of over 2^31 elements times a vector."]
  - when: version is within('>=2.8')
    needs: {pypi: {cmake: ">=3.27,<4"}}
    env: {USE_NVSHMEM: "0"}
  - {when: "version is within('>=2.9,<=2.13')", needs: {pypi: {setuptools: ">=70.1,<80", six: ""}}}
  # A few files are compiled for these as well.
  - {when: "version is within('>=2.7') and '8.6' in sms", wheel: {extra_sms: ["8.9"]}}
  - {when: "version is within('>=2.4') and '9.0' in sms | join(' ')", wheel: {extra_sms: [9.0a]}}
  - {when: "version is within('>=2.7') and '10.0' in sms | join(' ')", wheel: {extra_sms: [10.0a]}}
  - {when: "version is within('>=2.9') and '10.0' in sms | join(' ')", wheel: {extra_sms: [10.3a, 10.3f]}}
  - {when: "version is within('>=2.9') and '11.0' in sms | join(' ')", wheel: {extra_sms: [11.0a]}}
  - {when: "version is within('>=2.7') and '12.0' in sms | join(' ')", wheel: {extra_sms: [12.0a]}}
  - {when: "version is within('>=2.9') and '12.0' in sms | join(' ')", wheel: {extra_sms: [12.1a]}}
  - when: cuda and sms[-1].rstrip('af') is within('<7.5' if version is within('2.0') else '<8.0')
    env: {USE_FLASH_ATTENTION: "0"}  # its kernels run only on later cards
  - when: version is within('<=2.3') and 'a' in sms | join
    warnings: ["PyTorch {{ version }} rejects an SM that ends in a, and configure will fail. Drop the a."]
  - when: version is within('<=2.8') and 'f' in sms | join
    warnings:
      - >-
        PyTorch {{ version.rpartition('.')[0] }} rejects an SM that ends in f, and configure will fail. Drop the f, or use
        pytorch-2.14.
  - when: glibc is within('<2.27')
    cmake: {TP_ENABLE_SHM: "OFF"}  # TensorPipe's shared-memory transport has failed on CentOS 7's kernel
  - when: version is within('>=2.7') and glibc is within('<2.27')
    warnings:
      - >-
        Upstream builds PyTorch {{ version.rpartition('.')[0] }} on glibc 2.28; it may not compile for {{ glibc }}. If not,
        use pytorch-2.6.
  - when: glibc is within('<2.27') and python is within('>=3.14')
    warnings: ["NumPy has no wheel for Python {{ python }} on glibc {{ glibc }}, so locking will fail. Use --python 3.13."]

checks:
  large-half-precision-product: {file: checks/torch_large_gemv.py, memory_gb: 6, when: "version is within('>=2.6,!=2.7')"}
