# Made-up, model-labelled logs: other members of each family of messages, in other tools' words.
# `never` lists what the fix and the command must not hold.
- name: an undeclared numpy in a private environment
  cause: build-isolation
  says: [numpy, mlkiln build --package pycocotools]
  log: |
    Collecting pycocotools==2.0.0
      Getting requirements to build wheel ... error
        File "/tmp/pip-build-env-x1/overlay/lib/python3.9/site-packages/setuptools/build_meta.py", line 3
      ModuleNotFoundError: No module named 'numpy'
- name: torch is hidden from a local project
  cause: build-isolation
  says: [--no-build-isolation, mlkiln run -- pip install .]
  log: |
    Processing ./ops
    Collecting six
      Getting requirements to build wheel: finished with status 'error'
      ModuleNotFoundError: No module named 'torch'
- name: isolation is off already
  cause: build-isolation
  says: [mlkiln build --package mamba-ssm]
  never: [--no-build-isolation, mlkiln run]
  log: |
    $ pip install mamba-ssm --no-build-isolation
    Collecting mamba-ssm
      Preparing metadata (pyproject.toml) ... error
      ModuleNotFoundError: No module named 'torch'
- name: uv's hint is no sign that isolation is off
  cause: build-isolation
  says: [mlkiln run -- pip install gsplat]
  log: |
    × Failed to build `gsplat==1.0.0`
    ├─▶ The build backend returned an error
        ModuleNotFoundError: No module named 'torch'
        hint: `uv pip install torch` into the environment and re-run with `--no-build-isolation`.
- name: another package was built
  cause: python-headers-missing
  log: |
    src/a.c:1:10: fatal error: 'Python.h' file not found
    Successfully built docopt
    Failed to build ops
- name: GCC 14 and an integer type
  cause: compiler-too-new
  says: [<cstdint>]
  log: |
    -- The CXX compiler identification is GNU 14.2.0
    src/id.h:9:3: error: 'uint64_t' has not been declared
- name: uv finds wheels for a newer glibc only
  cause: glibc-too-old
  says: ["2.28"]
  log: |
    vllm==0.11.0 has no wheels with a matching platform tag (e.g., `manylinux_2_17_x86_64`)
    hint: Wheels are available for `vllm` (v0.11.0) on the following platform: `manylinux_2_28_x86_64`
- name: a source for cuDNN 7
  cause: cudnn-mismatch
  log: |
    conv.cpp:131:17: error: ‘CUDNN_CONVOLUTION_FWD_SPECIFY_WORKSPACE_LIMIT’ was not declared in this scope
- name: linking the driver's library on a login node
  cause: cuda-library-missing
  says: [stubs]
  log: |
    ld.lld: error: unable to find library -lcuda
- name: conda's linker and a part of the toolkit
  cause: cuda-library-missing
  says: [libcurand]
  log: |
    /env/compiler_compat/ld: cannot find -lcurand: No such file or directory
- name: conda's nvcc without the runtime's headers
  cause: cuda-library-missing
  log: |
    <command-line>: fatal error: cuda_runtime.h: No such file or directory
- name: NCCL's header
  cause: cuda-library-missing
  says: [--with nccl]
  log: |
    running build_ext
    comm.cc:4:10: fatal error: nccl.h: No such file or directory
- name: a cache with no build file
  cause: stale-cmake-cache
  log: |
    cmake --build . --target install
    ninja: error: loading 'build.ninja': No such file or directory
- name: FlashAttention 1 on Pascal
  cause: gpu-lacks-feature
  says: [sdpa]
  log: |
    RuntimeError: Expected is_sm90 || is_sm8x || is_sm75 to be true, but got false.
- name: torch.compile on a P100
  cause: gpu-lacks-feature
  says: [TORCHDYNAMO_DISABLE, SM 7.0]
  log: |
    torch._inductor.exc.GPUTooOldForTriton: Found Tesla P100. Triton only supports devices of CUDA Capability >= 7.0
- name: Triton with torch.compile off
  cause: gpu-lacks-feature
  never: [TORCHDYNAMO_DISABLE]
  log: |
    + export TORCHDYNAMO_DISABLE=1
    LLVM ERROR: Cannot select: intrinsic %llvm.nvvm.shfl.sync.bfly.i32
- name: a quantisation method for Turing
  cause: gpu-lacks-feature
  says: [SM 7.5, SM 6.1]
  log: |
    ValueError: The quantization method gptq is not supported for the current GPU. Minimum capability: 75. Current capability: 61.
- name: a kernel that says what it needs
  cause: gpu-lacks-feature
  log: |
    AssertionError: This kernel requires compute capability >= 8.0
- name: half arithmetic for SM 5.2
  cause: gpu-lacks-feature
  says: [SM 5.3]
  log: |
    gemm.cu(84): error: identifier "__hfma2" is undefined
- name: a double atomic for SM 5.2
  cause: gpu-lacks-feature
  log: |
    sum.cu(55): error: no instance of overloaded function "atomicAdd" matches the argument list
                argument types are: (double *, double)
- name: an MKL of another year
  cause: mkl-mismatch
  log: |
    OSError: libmkl_intel_lp64.so.1: cannot open shared object file: No such file or directory
- name: a symbol that MKL dropped
  cause: mkl-mismatch
  says: ["below 2024.1"]
  log: |
    ImportError: /env/site-packages/torch/lib/libtorch_cpu.so: undefined symbol: iJIT_IsProfilingActive
- name: no compiler for setuptools
  cause: compiler-missing
  says: [mlkiln build --package pyyaml]
  log: |
    Collecting pyyaml==5.1
      error: command 'x86_64-linux-gnu-gcc' failed: No such file or directory
- name: a gcc with no C++
  cause: compiler-missing
  says: [g++]
  log: |
    gcc: error trying to exec 'cc1plus': execvp: No such file or directory
- name: no compiler for Triton
  cause: compiler-missing
  log: |
    RuntimeError: Failed to find C compiler. Please specify via CC environment variable.
- name: a card that the job does not have
  cause: gpu-not-visible
  log: |
    RuntimeError: CUDA error: invalid device ordinal
- name: no GPU because the driver is old
  cause: driver-too-old
  then: [gpu-not-visible]
  log: |
    UserWarning: CUDA initialization: The NVIDIA driver on your system is too old (found version 10020).
    RuntimeError: No CUDA GPUs are available
- name: a rename out of tmp
  cause: cross-device-link
  log: |
    OSError: [Errno 18] Invalid cross-device link: 'a.whl' -> '/scratch/cache/a.whl'
- name: a package built with no GPU in sight
  cause: built-without-cuda
  says: [FORCE_CUDA=1, mlkiln build --package]
  log: |
    RuntimeError: nms_impl: implementation for device cuda:1 not found.
- name: FORCE_CUDA is set already
  cause: built-without-cuda
  never: [FORCE_CUDA=1]
  log: |
    $ FORCE_CUDA=1 pip install .
    RuntimeError: Not compiled with GPU support
- name: xformers for another torch
  cause: extension-torch-mismatch
  says: [PyTorch 2.4.0, (2.2.1)]
  log: |
    WARNING[XFORMERS]: xFormers can't load C++/CUDA extensions. xFormers was built for:
        PyTorch 2.4.0+cu121 with CUDA 1201 (you have 2.2.1+cu118)
- name: a member that torch lacks, from GCC
  cause: extension-torch-mismatch
  says: ["at::Tensor::mutable_data_ptr"]
  log: |
    op.cpp:8:9: error: ‘using Tensor = class at::Tensor’ {aka ‘class at::Tensor’} has no member named ‘mutable_data_ptr’
- name: a member that torch lacks, from nvcc
  cause: extension-torch-mismatch
  log: |
    op.cu(8): error: enum "c10::ScalarType" has no member "Float8_e4m3fn"
- name: a member that torch lacks, from Clang
  cause: extension-torch-mismatch
  log: |
    op.cpp:8:9: error: no member named 'InferenceMode' in namespace 'torch'
- name: a module that torch dropped
  cause: extension-torch-mismatch
  log: |
    ModuleNotFoundError: No module named 'torch._six'
- name: a project forces C++14
  cause: extension-torch-mismatch
  says: [mlkiln run -- pip install]
  log: |
    c++ -c ops.cpp -std=c++14
    ATen/ATen.h:4:2: error: #error C++17 or later compatible compiler is required to use ATen.
- name: C++17 and GCC 5
  cause: compiler-too-old
  log: |
    g++ (GCC) 5.4.0
    ATen/ATen.h:4:2: error: #error C++17 or later compatible compiler is required to use ATen.
- name: a header from PyTorch 1.10
  cause: extension-torch-mismatch
  says: ["mlkiln build --package . --against 'torch<1.11'"]
  log: |
    roi.cu:5:10: fatal error: THC/THC.h: No such file or directory
- name: a field that CUDA 13 dropped
  cause: source-too-old-for-toolkit
  says: [--cuda 12]
  log: |
    running build_ext
    info.cpp:44:22: error: ‘struct cudaDeviceProp’ has no member named ‘computeMode’
- name: cuSPARSE of CUDA 10
  cause: source-too-old-for-toolkit
  says: [CUDA 11 no longer]
  log: |
    spmm.cu(9): error: identifier "cusparseDcsrmm2" is undefined
- name: cuBLAS of CUDA 11
  cause: toolkit-too-old
  log: |
    mm.cu(9): error: identifier "CUBLAS_COMPUTE_32F" is undefined
- name: a standard that nvcc lacks
  cause: toolkit-too-old
  log: |
    nvcc fatal   : Value 'c++17' is not defined for option 'std'
- name: a flag that nvcc lacks
  cause: toolkit-too-old
  says: [mlkiln run -- pip install]
  log: |
    nvcc fatal   : Unknown option '-generate-dependencies-with-compile'
    RuntimeError: Error compiling objects for extension
- name: the toolkit in the log would do
  cause: toolkit-too-old
  never: [CUDA 11.8 or newer]
  log: |
    Cuda compilation tools, release 12.1, V12.1.105
    RuntimeError: CUDA 11.8 or higher is required for compute capability 8.9.
- name: Triton's ptxas and an old driver
  cause: driver-too-old
  says: [TRITON_PTXAS_PATH]
  log: |
    RuntimeError: Triton Error [CUDA]: device kernel image is invalid
- name: pybind11 and nvcc 12.1
  cause: compiler-cuda-clash
  says: [GCC 11]
  log: |
    torch/include/pybind11/cast.h:45:120: error: expected template-name before '<' token
- name: NVRTC 13 on Volta
  cause: arch-too-old-for-toolkit
  log: |
    cupy-cuda13x 13.6.0 on Tesla V100
    nvrtc: error: invalid value for --gpu-architecture (-arch)
- name: NVRTC 11 on Ada
  cause: arch-too-new-for-toolkit
  log: |
    GeForce RTX 4090
    RuntimeError: nvrtc: error: invalid value for --gpu-architecture (-arch)
- name: an extension from another CUDA 10
  cause: toolkit-mixed
  log: |
    Cuda compilation tools, release 9.2, V9.2.148
    CUDA used to build PyTorch: 10.1
    RuntimeError: CUDA error: invalid device function
- name: a newer ptxas under an old nvcc
  cause: toolkit-mixed
  log: |
    Compiling the CUDA compiler identification source file "CMakeCUDACompilerId.cu" failed.
    ptxas fatal   : Value 'sm_52' is not defined for option 'gpu-name'
- name: CUDA_HOME as a list
  cause: toolkit-not-found
  says: [colon]
  log: |
    FileNotFoundError: [Errno 2] No such file or directory: '/opt/a:/opt/cuda/bin/nvcc'
- name: CUDA_HOME is set already
  cause: toolkit-not-found
  never: [point CUDA_HOME, export CUDA_HOME]
  log: |
    No CUDA runtime is found, using CUDA_HOME='/opt/cuda'
    /bin/sh: 1: /opt/cuda/bin/nvcc: not found
- name: the architecture list is set already
  cause: arch-not-detected
  never: [Set TORCH_CUDA_ARCH_LIST, export TORCH_CUDA_ARCH_LIST]
  log: |
    $ TORCH_CUDA_ARCH_LIST=6.0 sudo python setup.py install
        arch_list[-1] += '+PTX'
    IndexError: list index out of range
- name: TMPDIR is set already
  cause: disk-full
  never: [Set TMPDIR, export TMPDIR]
  log: |
    + export TMPDIR=/tmp/mine
    fatal error: error writing to /tmp/mine/cc1.s: No space left on device
- name: the policy is set already
  cause: cmake-too-new
  never: [CMAKE_POLICY_VERSION_MINIMUM]
  log: |
    + export CMAKE_POLICY_VERSION_MINIMUM=3.5
    Policy CMP0026 may not be set to OLD behavior because this version of CMake no longer supports it.
- name: mlkiln run was in use
  cause: compiler-missing
  never: [mlkiln run]
  log: |
    Using nvcc 12.4 for SM 6.0 and GCC 12.4, to match torch 2.4.1
    /bin/sh: gfortran: command not found
    RuntimeError: Error compiling objects for extension
- name: NCCL on driver 418
  cause: built-without-nccl
  says: [--with nccl]
  log: |
    Driver Version: 418.39
    RuntimeError: Distributed package doesn't have NCCL built in
- name: NCCL on driver 410
  cause: built-without-nccl
  says: [gloo, "418.39", mlkiln plan --recipe pytorch --driver 410.48]
  never: [--with nccl]
  log: |
    Driver Version: 410.48
    RuntimeError: Distributed package doesn't have NCCL built in
- name: NCCL on a driver older than any toolkit
  cause: built-without-nccl
  never: [--with nccl]
  log: |
    Driver Version: 367.48
    RuntimeError: Distributed package doesn't have NCCL built in
- name: NCCL with CUDA 10.0
  cause: built-without-nccl
  never: [--with nccl]
  log: |
    CUDA used to build PyTorch: 10.0
    RuntimeError: Distributed package doesn't have NCCL built in
- name: conda's compiler and the system's libm
  cause: linker-sysroot-mismatch
  log: |
    /env/compiler_compat/ld: cannot find /lib64/libm.so.6: No such file or directory
- name: a private symbol of another glibc
  cause: linker-sysroot-mismatch
  log: |
    x86_64-conda-linux-gnu/bin/ld: sysroot/lib64/librt.so: undefined reference to `__vdso_clock_gettime@GLIBC_PRIVATE'
- name: a freeze from conda-forge
  cause: requirements-from-another-machine
  says: [mlkiln install --requirements]
  log: |
    ERROR: Could not install packages due to an OSError: [Errno 2] No such file or directory: '/home/conda/feedstock_root/build_artifacts/six_1620240208055/work'
- name: NVSwitch with no manager
  cause: fabric-manager-missing
  log: |
    UserWarning: CUDA initialization: Unexpected error from cudaGetDeviceCount(). Error 802: system not yet initialized
    ValueError: ProcessGroupNCCL is only supported with GPUs, no GPUs found!
- name: a wheel for Python 3.10 on 3.12
  cause: wheel-for-another-python
  says: [Python 3.10]
  log: |
    Python 3.12.1
    ERROR: ops-1.0-cp310-cp310-manylinux_2_28_x86_64.whl is not a supported wheel on this platform.
- name: a wheel with no glibc in its tag
  cause: wheel-for-another-python
  log: |
    ERROR: ops-1.0+cu12-cp311-cp311-linux_x86_64.whl is not a supported wheel on this platform.
- name: two copies of libc10
  cause: library-shadowed
  log: |
    ImportError: /env/site-packages/torch/lib/libtorch_cpu.so: undefined symbol: _ZNK3c1010TensorImpl4sizeEl
- name: the system's OpenMP comes first
  cause: library-shadowed
  log: |
    OSError: /lib64/libgomp.so.1: version `GOMP_4.5' not found (required by /env/lib/libxgboost.so)
- name: a header of Boost
  cause: system-headers-missing
  log: |
    a.cpp:1:10: fatal error: boost/geometry.hpp: No such file or directory
- name: an unknown header
  cause: system-headers-missing
  certain: false
  log: |
    a.cpp:1:10: fatal error: rare/thing.h: No such file or directory
        1 | #include <rare/thing.h>
- name: CMake's generator is absent
  cause: ninja-missing
  log: |
    CMake Error: CMake was unable to find a build program corresponding to "Ninja".  CMAKE_MAKE_PROGRAM is not set.
    CMake Error: CMAKE_CXX_COMPILER not set, after EnableLanguage
- name: maturin finds no cargo
  cause: rust-missing
  log: |
    Cargo, the Rust package manager, is not installed or is not on PATH.
- name: an old pkg_resources on Python 3.12
  cause: setuptools-too-old
  log: |
    AttributeError: module 'pkgutil' has no attribute 'ImpImporter'. Did you mean: 'zipimporter'?
- name: pkg_resources in a private environment
  cause: setuptools-too-new
  says: [below 82]
  log: |
    Getting requirements to build wheel ... error
    ModuleNotFoundError: No module named 'pkg_resources'
- name: an empty wheel
  cause: wheel-incomplete
  log: |
    failed   contents
               the wheel is empty; the recipe's `wheel.files` says what goes into it
- name: an SM that the project added
  cause: wheel-not-as-planned
  log: |
    failed   device-code
               ops/_C.so has machine code for SM 7.0, 7.5, which was not planned

- name: a module that a script lacks
  cause: module-missing
  log: |
    Traceback (most recent call last):
      File "train.py", line 1, in <module>
    ModuleNotFoundError: No module named 'torch'
- name: a mistyped function of torch
  cause: version-drift
  certain: false
  log: |
    AttributeError: module 'torch' has no attribute 'tenser'
- name: a header of the project's own
  cause: none
  log: |
    a.cpp:1:10: fatal error: mien.h: No such file or directory
        1 | #include "mien.h"
- name: DeepSpeed probes for its optional operators
  cause: none
  log: |
    /env/compiler_compat/ld: cannot find -laio: No such file or directory
    collect2: error: ld returned 1 exit status
    /env/compiler_compat/ld: warning: libm.so.6, needed by /cuda/lib64/libcufile.so, not found (try using -rpath or -rpath-link)
    /env/compiler_compat/ld: /cuda/lib64/libcufile.so: undefined reference to `dlopen@GLIBC_2.2.5'
    Traceback (most recent call last):
    KeyError: 'lr'
- name: a server falls back on another kernel
  cause: none
  log: |
    INFO 03-01 10:00:00 selector.py:217] Cannot use FlashAttention-2 backend for Volta and Turing GPUs.
    WARNING 03-01 10:00:00 config.py:9] Your device doesn't support torch.bfloat16. Falling back to torch.float16.
    UserWarning: WARNING: Compute capability < 7.5 detected! Only slow 8-bit matmul is supported for your GPU!
    INFO: Application startup complete.
- name: configure looks for what it can do without
  cause: none
  log: |
    checking for gfortran... no
    -- Checking for module 'libpng'
    --   No package 'libpng' found
    -- Could NOT find ZLIB (missing: ZLIB_LIBRARY)
    -- Could NOT find NCCL (missing: NCCL_INCLUDE_DIRS)
    -- Configuring done
- name: uv copies where it cannot link
  cause: none
  log: |
    warning: Failed to hardlink files; falling back to full copy. Invalid cross-device link
    Installed 3 packages in 2ms
- name: a probe that a build got past
  cause: none
  log: |
    /tmp/probe.c:1:10: fatal error: omp.h: No such file or directory
    sh: ninja: command not found
    Successfully installed ops-1.0
