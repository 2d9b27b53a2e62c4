# Made-up, model-labelled logs for the rules: versions, order, follow-on errors, and near misses.
# `then` lists the further causes expected after the first.
- name: fallback list on a gpu less node
  cause: arch-not-detected
  says:
  - MXNET_CUDA_ARCH
  log: |
    -- Automatic GPU detection failed. Building for common architectures.
    -- Autodetected CUDA architecture(s): 3.0;5.0;5.2;6.0;6.1;7.0;7.5
    -- Found CUDAToolkit: /opt/cuda-11/include (found version "11.0.221")
    -- Could NOT find NVML (missing: NVML_INCLUDE_DIRS)
    FAILED: CMakeFiles/mxnet.dir/src/operator/nn/concat.cu.o
    nvcc fatal   : Unsupported gpu architecture 'compute_30'
    ninja: build stopped: subcommand failed.
- name: glibc 218 through libstdcxx
  cause: glibc-too-old
  log: |
    Traceback (most recent call last):
      File "/data/app/train.py", line 1, in <module>
    OSError: /lib64/libc.so.6: version `GLIBC_2.18' not found (required by /lib64/libstdc++.so.6)
- name: one nvcc line on CUDA 8.0
  cause: arch-too-new-for-toolkit
  says:
  - 9.0 or newer
  log: |
    -- The CUDA compiler identification is NVIDIA 8.0.88
    nvcc fatal   : Unsupported gpu architecture 'compute_70'
- name: one nvcc line on CUDA 13.0
  cause: arch-too-old-for-toolkit
  says:
  - 12.9 or older
  log: |
    -- The CUDA compiler identification is NVIDIA 13.0.88
    nvcc fatal   : Unsupported gpu architecture 'compute_70'
- name: nvidia-smi's CUDA is not the toolkit
  cause: arch-too-new-for-toolkit
  log: |
    | NVIDIA-SMI 580.65.06   Driver Version: 580.65.06   CUDA Version: 13.0 |
    /usr/local/cuda-8.0/bin/nvcc -c a.cu
    nvcc fatal   : Unsupported gpu architecture 'compute_70'
- name: an SM that only two toolkits had
  cause: arch-too-old-for-toolkit
  says:
  - '12.9'
  log: |
    Cuda compilation tools, release 13.0, V13.0.88
    nvcc fatal   : Unsupported gpu architecture 'compute_101'
- name: an SM with a suffix
  cause: arch-too-new-for-toolkit
  says:
  - 12.0 or newer
  log: |
    Cuda compilation tools, release 11.8, V11.8.89
    nvcc fatal   : Value 'sm_90a' is not defined for option 'gpu-architecture'
- name: found version 10010
  cause: driver-too-old
  says:
  - CUDA 10.1 or older
  - 550.54.14
  log: |
    torch 2.6.0+cu124
    /env/torch/cuda/__init__.py:52: UserWarning: CUDA initialization: The NVIDIA driver on your system is too old (found version 10010). Please update your GPU driver
- name: found version 11040
  cause: driver-too-old
  says:
  - CUDA 11.4 or older
  - 550.54.14
  log: |
    torch 2.6.0+cu124
    /env/torch/cuda/__init__.py:52: UserWarning: CUDA initialization: The NVIDIA driver on your system is too old (found version 11040). Please update your GPU driver
- name: found version 12020
  cause: driver-too-old
  says:
  - CUDA 12.2 or older
  - 550.54.14
  log: |
    torch 2.6.0+cu124
    /env/torch/cuda/__init__.py:52: UserWarning: CUDA initialization: The NVIDIA driver on your system is too old (found version 12020). Please update your GPU driver
- name: a wrapped CMake message behind timestamps
  cause: cmake-too-new
  line: 2
  log: |
    2025-04-01T10:00:00.1234567Z CMake Error at CMakeLists.txt:2 (cmake_minimum_required):
    2025-04-01T10:00:00.1234567Z   Compatibility with CMake < 3.5 has been
    2025-04-01T10:00:00.1234567Z   removed from CMake.
- name: the source line of a traceback is not the evidence
  cause: built-without-cuda
  line: 3
  log: |2
      File "torch/cuda/__init__.py", line 221, in _lazy_init
        raise AssertionError("Torch not compiled with CUDA enabled")
    AssertionError: Torch not compiled with CUDA enabled
- name: the user looks for nvcc first
  cause: built-without-cuda
  then:
  - toolkit-not-found
  log: |
    $ nvcc --version
    bash: nvcc: command not found
    AssertionError: Torch not compiled with CUDA enabled
- name: a silent CPU build
  cause: toolkit-not-found
  says:
  - CPU only
  log: |
    CMake Warning at cmake/Dependencies.cmake:56 (message):
      Not compiling with CUDA.  Suppress this warning with -DUSE_CUDA=OFF.
    Successfully installed torch-2.1.0
- name: NCCL is absent because CUDA is
  cause: built-without-cuda
  line: 2
  log: |
    RuntimeError: Distributed package doesn't have NCCL built in
    AttributeError: module 'torch._C' has no attribute '_cuda_setDevice'
- name: the root cause comes after its follow-on error
  cause: compiler-too-new
  says:
  - GCC 8
  line: 3
  log: |
    -- The CUDA compiler identification is unknown
    CMake Error: CMAKE_CUDA_ARCHITECTURES must be non-empty if set.
      /usr/include/crt/host_config.h:138:2: error: #error -- unsupported GNU
      version! gcc versions later than 8 are not supported!
- name: a failed clone leaves an empty submodule
  cause: no-network
  log: |
    fatal: unable to access 'https://example.org/FP16.git/': Could not resolve host: example.org
    CMake Error at CMakeLists.txt:9 (add_subdirectory):
      The source directory

        /src/third_party/FP16

      does not contain a CMakeLists.txt file.
- name: what ended the log comes before what was got past
  cause: libstdcxx-too-old
  says:
  - GCC 11
  then:
  - cmake-too-new
  log: |2
      Compatibility with CMake < 3.5 has been removed from CMake.
    Successfully installed torch-2.1.0
    ImportError: /lib64/libstdc++.so.6: version `CXXABI_1.3.13' not found (required by /env/_C.so)
- name: a warning before an unknown failure
  cause: cuda-library-missing
  certain: false
  log: |
    WARNING 01-01 10:00:00 Failed to import from ext._C with ImportError('libcudart.so.12: cannot open shared object file: No such file or directory')
    AttributeError: '_OpNamespace' '_C' object has no attribute 'rms_norm'
- name: the driver's own library
  cause: cuda-library-missing
  says:
  - login node
  log: |
    OSError: libcuda.so.1: cannot open shared object file: No such file or directory
- name: no driver
  cause: driver-missing
  log: |
    RuntimeError: Found no NVIDIA driver on your system. Please check that you have an NVIDIA GPU
- name: no driver while building an extension
  cause: arch-not-detected
  log: |2
      File "torch/utils/cpp_extension.py", line 1027, in _get_cuda_arch_flags
    AssertionError:
    Found no NVIDIA driver on your system. Please check that you
- name: an old-ABI symbol
  cause: cxx-abi-mismatch
  says:
  - ABI=1
  log: |
    ImportError: ext.so: undefined symbol: _ZN3c105ErrorC2ENS_14SourceLocationESs
- name: Ss inside a name is no string
  cause: extension-torch-mismatch
  log: |
    ImportError: ext.so: undefined symbol: _ZN2at6native9maskedSsdERKNS_6TensorE
- name: the official 2.1 has the old ABI too
  cause: extension-torch-mismatch
  log: |
    torch 2.1.0+cu121
    ImportError: ext.so: undefined symbol: _ZN3c104impl8GPUTrace4nameERKSs
- name: the official 2.8 has the new ABI too
  cause: extension-torch-mismatch
  log: |
    torch==2.8.0
    ImportError: ext.so: undefined symbol: _ZN3c104impl8GPUTrace4nameERKNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEE
- name: a wrong torchvision
  cause: extension-torch-mismatch
  log: |
    RuntimeError: operator torchvision::nms does not exist
- name: a toolkit other than that of torch
  cause: toolkit-mixed
  says:
  - CUDA_HOME at CUDA 11.7
  log: |
    RuntimeError:
    The detected CUDA version (12.1) mismatches the version that was used to compile
    PyTorch (11.7). Please make sure to use the same CUDA versions.
- name: PyTorch's own compiler table
  cause: compiler-too-new
  says:
  - GCC 11
  - CUDA 12.4
  log: |
    RuntimeError: The current installed version of g++ (13.2.0) is greater than the maximum required version by CUDA 11.8. Please make sure to use an adequate version of g++ (>=6.0.0, <12.0).
- name: a bare Killed
  cause: out-of-memory
  says:
  - MAX_JOBS=8
  log: |
    MAX_JOBS=16
    [12/90] Building CUDA object a.cu.o
    FAILED: a.cu.o
    Killed
    ninja: build stopped: subcommand failed.
- name: Slurm's memory limit
  cause: out-of-memory
  log: |
    slurmstepd: error: Detected 1 oom_kill event in StepId=12.batch. Some of the step tasks have been OOM Killed.
- name: a quota
  cause: disk-full
  log: |
    ERROR: Could not install packages due to an OSError: [Errno 122] Disk quota exceeded
- name: a cuDNN of another major
  cause: cudnn-mismatch
  says:
  - 7.6.5
  log: |
    [15:05:53] ../src/base.cc:80: cuDNN lib mismatch: linked-against version 7605 != compiled-against version 8100.
- name: NumPy 2
  cause: numpy-incompatible
  says:
  - numpy<2
  log: |
    AttributeError: `np.float_` was removed in the NumPy 2.0 release. Use `np.float64` instead.
- name: a plain mistake in the code
  cause: none
  log: |
    -- Could NOT find MKL (missing: MKL_INCLUDE_DIR)
    No CUDA runtime is found, using CUDA_HOME='/usr/local/cuda'
    FAILED: a.o
    a.cpp:3:5: error: 'x' was not declared in this scope
    ninja: build stopped: subcommand failed.
- name: an unrelated IndexError
  cause: none
  log: |
    Traceback (most recent call last):
      File "train.py", line 9
    IndexError: list index out of range
- name: an unrelated parameter pack
  cause: none
  log: |
    src/mine.h:10:5: error: parameter packs not expanded with '...':
- name: the GPU is out of memory
  cause: gpu-out-of-memory
  log: |
    torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 20.00 GiB
- name: an illegal instruction on the GPU
  cause: none
  log: |
    RuntimeError: CUDA error: an illegal instruction was encountered
- name: Slurm's time limit
  cause: none
  log: |
    [12/90] Building CXX object a.o
    slurmstepd: error: *** JOB 12 ON n1 CANCELLED AT 2025-01-01T10:00:00 DUE TO TIME LIMIT ***
    Killed
- name: a library that is not from CUDA
  cause: shared-library-missing
  log: |
    ImportError: libGL.so.1: cannot open shared object file: No such file or directory
- name: a retry that worked
  cause: none
  log: |
    WARNING: Retrying (Retry(total=4)) after connection broken by 'NewConnectionError(': Failed to establish a new connection: [Errno -3] Temporary failure in name resolution')': /simple/six/
    Successfully installed six-1.16.0
- name: a missing file on the server
  cause: none
  log: |2
      Each download failed!
        error: downloading 'https://example.org/a.zip' failed
        status_code: 22
        The requested URL returned error: 404
- name: a minor mismatch
  cause: none
  log: |
    UserWarning: The detected CUDA version (12.2) has a minor version mismatch with the version that was used to compile PyTorch (12.1). Most likely this shouldn't be a problem.
- name: a deprecation in CMake
  cause: none
  log: |
    CMake Deprecation Warning at CMakeLists.txt:1 (cmake_minimum_required):
      Compatibility with CMake < 3.5 will be removed from a future version of
      CMake.
- name: a deprecation in NumPy
  cause: none
  log: |
    DeprecationWarning: `np.bool` is a deprecated alias for the builtin `bool`.
    RuntimeWarning: numpy.ufunc size changed, may indicate binary incompatibility. Expected 192 from C header, got 216 from PyObject
- name: TensorFlow probes for libraries
  cause: none
  log: |
    2021-01-01 10:00:00.000000: W tensorflow/dso_loader.cc:64] Could not load dynamic library 'libcudart.so.11.0'; dlerror: libcudart.so.11.0: cannot open shared object file: No such file or directory
    Traceback (most recent call last):
    KeyError: 'x'
- name: CMake makes a new cache by itself
  cause: none
  log: |
    You have changed variables that require your cache to be deleted.
    Configure will be re-run and you may have to reset some variables.
    -- Configuring done
- name: a search for a message
  cause: none
  log: |
    $ grep -c 'No space left on device' build.log
    0
- name: a small float16 product
  cause: none
  log: |
    torch.matmul dtype=torch.float16 shape=(4096, 4096)
    Segmentation fault (core dumped)
- name: a release with the fix
  cause: none
  log: |
    torch 2.8.0
    torch.matmul dtype=torch.float16 shape=(50000, 50000)
    Segmentation fault (core dumped)
- name: a large float32 product
  cause: none
  log: |
    torch.matmul dtype=torch.float32 shape=(50000, 50000)
    Segmentation fault (core dumped)
