# What every PyTorch release shares.
format: 1
abstract: true
license: BSD-3-Clause
backend: pytorch
named_cpu_gives: wider vectors outside its main CPU kernels, which pick AVX2 or AVX-512 at run time anyway

features:
  cuda: {default: true, summary: GPU support.}
  cudnn: {default: true, requires: [cuda], summary: "cuDNN, for fast convolutions and RNNs."}
  distributed: {default: true, summary: "torch.distributed, for training in several processes."}
  nccl: {default: true, requires: [cuda, distributed], summary: The NCCL backend of torch.distributed.}

needs:
  # The default build has threads of its own, which fight PyTorch's and warn at each call from a parallel loop.
  conda: {openblas: "* openmp*"}
  pypi:
    # A recipe that narrows this keeps to 3.21 or later, which reads CMAKE_TOOLCHAIN_FILE from the environment.
    cmake: "<4"  # CMake 4 rejects the bundled protobuf, gloo, FP16 and psimd
    ninja: ""
    numpy: ""
    packaging: ""
    pyyaml: ""
    requests: ""
    setuptools: "<80"
    typing_extensions: ""
    wheel: ""
  checks: {numpy: "", typing_extensions: ""}

env:
  PYTORCH_BUILD_VERSION: "{{ version }}+{{ cuda.tag if cuda else 'cpu' }}"
  PYTORCH_BUILD_NUMBER: "1"
  USE_CUDA: "{{ features.cuda | one_zero }}"
  USE_CUDNN: "{{ features.cudnn | one_zero }}"
  USE_NCCL: "{{ features.nccl | one_zero }}"
  USE_DISTRIBUTED: "{{ features.distributed | one_zero }}"
  USE_GLOO: "{{ features.distributed | one_zero }}"
  BLAS: OpenBLAS
  OpenBLAS_HOME: "{{ paths.host }}"
  BUILD_TEST: "0"
  # glibc 2.17's <inttypes.h> hides PRId64 from C++ without it.
  CFLAGS: -D__STDC_FORMAT_MACROS
  CXXFLAGS: -D__STDC_FORMAT_MACROS
  USE_CCACHE: "0"  # mlkiln's launcher calls it
  USE_COLORIZE_OUTPUT: "0"
  # The toolchain has none of these.
  USE_MAGMA: "0"
  USE_MPI: "0"
  USE_NUMA: "0"
  USE_ROCM: "0"
  USE_NNPACK: "0"  # it downloads in mid-build

confirm:
  defines: {USE_C10D_GLOO: false, USE_C10D_NCCL: false}
  # Without OpenBLAS it would fall back on Eigen, which 2.8 and later clone; without NumPy it only warns.
  never_prints: [Preferred BLAS, NumPy could not be found]

conditional:
  - when: version is within('>=2.8')  # earlier releases have complex-dot-through-cblas.patch, which says why
    cmake: {BLAS_USE_CBLAS_DOT: "ON"}
  - when: features.cuda
    needs:
      cuda: [nvrtc]
  - when: features.cuda and version is within('<2.8')  # later releases use only the NVTX that they bundle
    needs:
      cuda: [nvtx]
  - when: features.cuda
    needs:
      cuda: [nvml, profiler, cublas, cufft, curand, cusolver, cusparse]
    env:
      TORCH_CUDA_ARCH_LIST: "{{ arch_list | join(';') }}"
    confirm:
      cache: {USE_CUDNN: "{{ features.cudnn | on_off }}"}
      never_prints: [CUDA cannot be found, Not compiling with CUDA]
    wheel:
      opens: ["libnvrtc.so*"]
  - when: features.cudnn
    env:
      CUDNN_INCLUDE_DIR: "{{ paths.cudnn }}/include"
      CUDNN_LIBRARY: "{{ paths.cudnn }}/lib"  # despite the name, FindCUDNN.cmake searches it as a folder
    confirm:
      never_prints: [Cannot find cuDNN library]
  - when: features.distributed
    confirm:
      defines: {USE_C10D_GLOO: true}
  - when: features.nccl
    env:
      USE_SYSTEM_NCCL: "1"
      NCCL_INCLUDE_DIR: "{{ paths.nccl }}/include"
      NCCL_LIB_DIR: "{{ paths.nccl }}/lib"
    confirm:
      defines: {USE_C10D_NCCL: true}

checks:
  imports-before-numpy:
    script: |
      import torch, numpy
      assert torch.from_numpy(numpy.arange(4.0)).sum().item() == 6
  imports-after-numpy:
    script: |
      import numpy, torch
      try:
          torch.ones(2, 3) @ torch.ones(2, 3)  # C++ formats the message and throws
      except RuntimeError as error:
          assert "3" in str(error), error
      else:
          raise SystemExit("no error for shapes that do not match")
  reports-the-plan: {file: checks/torch_reports_the_plan.py}
  trains-on-the-cpu: {file: checks/torch_trains.py}
  agrees-with-numpy: {file: checks/torch_agrees_with_numpy.py, when: "version is within('>=1.13')"}
  torchscript-and-vmap: {file: checks/torch_scripts_and_maps.py, when: "version is within('>=1.13')"}
  gloo-all-reduce: {file: checks/torch_gloo_all_reduce.py, when: features.distributed}
  trains-over-tcp: {file: checks/torch_trains_over_tcp.py, when: "features.distributed and version is within('>=1.13')"}
  computes-on-the-gpu: {file: checks/torch_computes_on_the_gpu.py, gpu: true, when: features.cuda}

estimate: {disk_gb: 14, largest_job_gb: 4, typical_job_gb: 1, cpu_minutes: 480}
