# What well-known packages need for a CUDA build with no GPU visible and no network. Each row comes from reading the
# package's build files; it does not say that the package was built, and other releases than those named may differ.
#
# name                The distribution's name, normalised as in PEP 503.
# versions            The releases that the row is for; all if absent. The first row that holds the version is used.
# source              The files that the row's facts were read from.
# framework           The framework that the build imports or links, by its file in frameworks/.
# env, cmake          Environment variables and CMake cache variables that switch CUDA on, force a build from source or
#                     switch off a download. The values are Jinja templates.
# sm                  The compute capabilities that its kernels need, where its own source says so.
# instead             What to use on an older card.
# cuda                The toolkits that its source enforces or states.
# same_cuda           The build refuses an nvcc whose minor version is not its framework's.
# parts               The toolkit's libraries that it includes or links.
# features            nccl or cudnn, where the CUDA build needs it.
# build_requires      What the build needs and does not list under [build-system], other than torch, numpy, setuptools,
#                     wheel, ninja and cmake.
# device_code         false where a CUDA build holds no kernels compiled by nvcc.
# largest_job_gb      The memory of its largest compile job, where its source gives a figure.
# cpu_minutes         What its build was seen to take, where the number of its files misleads.
# uses_cuda           false for a package that is here for another need.
# is_pure             true where its build compiles nothing, although its source has C++.
# conda               conda-forge's libraries that it is built against, with their versions. They go into its wheel.
# remove              Files of its source that are made afresh if they are absent.

format: 1
packages:
  # NVIDIA's, from its repository. Older commits take --cpp_ext and --cuda_ext only as arguments of setup.py.
  - name: apex
    source: "setup.py of NVIDIA/apex: commit 02ada95 for the version check, a later copy of no known commit for env"
    framework: pytorch
    env: {APEX_CPP_EXT: "1", APEX_CUDA_EXT: "1"}
    same_cuda: true
    build_requires: [packaging]

  - name: auto-gptq
    source: "setup.py of the sdist 0.7.1"
    framework: pytorch
    env: {BUILD_CUDA_EXT: "1"}

  # One of its extensions, awq_v2_ext, is written for SM 8.0 and up.
  - name: autoawq-kernels
    source: "setup.py of casper-hansen/AutoAWQ_kernels at 03abd7a (0.0.7)"
    framework: pytorch
    sm: ">=7.5"

  # CMake writes the library into the package's folder, and takes its architectures from COMPUTE_CAPABILITY alone.
  - name: bitsandbytes
    source: "CMakeLists.txt of bitsandbytes-foundation/bitsandbytes at 02188cc"
    cmake: {COMPUTE_BACKEND: "cuda", COMPUTE_CAPABILITY: "{{ sms | join(';') | replace('.', '') }}"}
    parts: [cublas, cusparse]

  - name: causal-conv1d
    source: "setup.py and pyproject.toml of the sdist 1.7.0"
    framework: pytorch
    env: {CAUSAL_CONV1D_FORCE_BUILD: "TRUE"}
    cuda: ">=11.6"
    build_requires: [packaging]

  - name: cupy
    versions: ">=14"
    source: "install/cupy_builder/_features.py of the sdist 14.2.0"
    cuda: ">=12.0"
    parts: [nvrtc, nvtx, profiler, cublas, cufft, curand, cusolver, cusparse]

  # It compiles no operator unless asked, and with no GPU in sight it does not choose CUDA. These are its fused
  # optimisers; every other operator has a DS_BUILD_ variable of its own.
  - name: deepspeed
    source: "setup.py, accelerator/real_accelerator.py and op_builder/ of the sdists 0.15.4 and 0.20.4"
    framework: pytorch
    env: {DS_ACCELERATOR: "cuda", DS_BUILD_FUSED_ADAM: "1", DS_BUILD_FUSED_LAMB: "1", DS_BUILD_FUSED_LION: "1"}
    cpu_minutes: 5  # 0.15.4, for one SM

  - name: detectron2
    source: "setup.py of facebookresearch/detectron2 at 012c898"
    framework: pytorch
    env: {FORCE_CUDA: "1"}

  - name: diff-gaussian-rasterization
    source: "setup.py of graphdeco-inria/diff-gaussian-rasterization at 1e751ed"
    framework: pytorch

  # Without cuDNN it builds for the CPU and does not fail.
  - name: dlib
    versions: ">=20.0.1"
    source: "setup.py, dlib/CMakeLists.txt and dlib/cmake_utils/FindCUDNN.cmake of the sdist 20.0.1"
    env: {DLIB_USE_CUDA: "ON", CUDNN_ROOT_DIR: "{{ paths.cudnn }}"}
    parts: [cublas, curand, cusolver]
    features: [cudnn]

  - name: exllamav2
    source: "setup.py and cuda/quantize.cu of the sdist 0.0.4; setup.py of turboderp-org/exllamav2 at 2124f41"
    framework: pytorch
    parts: [curand]

  # CUDA_HOME switches its kernels on. The sdist 0.12.2 lacks their files, so the source must be a checkout.
  - name: fairseq
    source: "setup.py and pyproject.toml of the sdist 0.12.2"
    framework: pytorch

  - name: flash-attn
    versions: ">=1,<2"
    source: "setup.py and README.md of the sdist 1.0.9"
    framework: pytorch
    sm: ">=7.5"
    cuda: ">=11.4"
    build_requires: [packaging]

  # The toolkit and the memory are 2.6.3's; 2.0.9 still takes CUDA 11.4. The memory is for four nvcc threads.
  - name: flash-attn
    versions: ">=2,<2.7"
    source: "setup.py and README.md of the sdists 2.0.9 and 2.6.3"
    framework: pytorch
    env: {FLASH_ATTENTION_FORCE_BUILD: "TRUE"}
    sm: ">=8.0"
    instead: "flash-attn 1.x runs on Turing cards (SM 7.5), such as the T4 and the RTX 2080."
    cuda: ">=11.6"
    build_requires: [packaging, psutil]
    largest_job_gb: 9

  # The toolkit is the one that setup.py enforces; the READMEs of 2.7.4.post1 and 2.8.3.post2 ask for 12.0.
  - name: flash-attn
    versions: ">=2.7,<3"
    source: "setup.py and README.md of the sdists 2.7.0.post2, 2.7.4.post1 and 2.8.3.post2"
    framework: pytorch
    env: {FLASH_ATTENTION_FORCE_BUILD: "TRUE"}
    sm: ">=8.0"
    instead: "flash-attn 1.x runs on Turing cards (SM 7.5), such as the T4 and the RTX 2080."
    cuda: ">=11.7"
    build_requires: [packaging, psutil]
    largest_job_gb: 9

  # CUDA_HOME and TORCH_CUDA_ARCH_LIST together switch its kernels on.
  - name: groundingdino
    source: "setup.py of IDEA-Research/GroundingDINO at 19d4439"
    framework: pytorch

  - name: gsplat
    source: "setup.py of the sdist 1.5.3"
    framework: pytorch

  # For torch, with NCCL for the operations on the GPU.
  - name: horovod
    source: "setup.py, the CMakeLists.txt files and cmake/Modules/FindNCCL.cmake of the sdist 0.28.1"
    framework: pytorch
    env:
      HOROVOD_WITH_PYTORCH: "1"
      HOROVOD_GPU_OPERATIONS: "NCCL"
      HOROVOD_CUDA_HOME: "{{ paths.cuda }}"
      HOROVOD_NCCL_HOME: "{{ paths.nccl }}"
      HOROVOD_NCCL_LINK: "SHARED"
    features: [nccl]
    build_requires: [cffi, cloudpickle, packaging, psutil, pyyaml]

  # The toolkit is 4.6.0's; 4.0.0 still takes CUDA 10.0.
  - name: lightgbm
    versions: ">=4,<4.7"
    source: "CMakeLists.txt of the sdists 4.0.0 and 4.6.0"
    cmake: {USE_CUDA: "ON"}
    cuda: ">=11.0"

  - name: lightgbm
    versions: ">=4.7"
    source: "CMakeLists.txt and cmake/modules/FindNCCL.cmake of the sdist 4.7.0"
    cmake: {USE_CUDA: "ON", BUILD_WITH_SHARED_NCCL: "ON", NCCL_ROOT: "{{ paths.nccl }}"}
    cuda: ">=11.8"
    features: [nccl]

  # LLAMA_CUBLAS is the older name of LLAMA_CUDA.
  - name: llama-cpp-python
    versions: "<0.2.80"
    source: "vendor/llama.cpp/CMakeLists.txt of the sdist 0.2.79"
    cmake: {LLAMA_CUDA: "ON", LLAMA_CUBLAS: "ON"}
    parts: [cublas]

  - name: llama-cpp-python
    versions: ">=0.2.80"
    source: "the CMakeLists.txt files under vendor/llama.cpp/ggml of the sdists 0.2.80 and 0.3.38"
    cmake: {GGML_CUDA: "ON"}
    parts: [cublas]

  # The sdist 2.2.4 lacks csrc/, so that release needs a checkout.
  - name: mamba-ssm
    source: "setup.py and README.md of the sdists 2.2.4 and 2.3.2.post1"
    framework: pytorch
    env: {MAMBA_FORCE_BUILD: "TRUE"}
    cuda: ">=11.6"

  # Before 2.0 the build with operators is mmcv-full. Both import pkg_resources in setup.py.
  - name: mmcv
    versions: ">=2"
    source: "setup.py of the sdist 2.2.0"
    framework: pytorch
    env: {FORCE_CUDA: "1", MMCV_WITH_OPS: "1"}

  - name: mmcv
    versions: ">=1.4,<2"
    source: "setup.py of the sdists 1.4.6 and 1.7.2, which compile nothing without MMCV_WITH_OPS"
    is_pure: true
    uses_cuda: false
    device_code: false

  - name: mmcv
    versions: "<1.4"
    source: "setup.py of the sdist 0.2.14, which compiles only C++"
    uses_cuda: false
    device_code: false

  - name: mmcv-full
    source: "setup.py of the sdist 1.7.2"
    framework: pytorch
    env: {FORCE_CUDA: "1", MMCV_WITH_OPS: "1"}

  # The C in these sdists is from a Cython that predates today's Pythons. With a later MPICH than 3, setup.py tries
  # each of MPI's functions in a compile of its own. MPICH's mpicc runs MPICH_CC.
  - name: mpi4py
    versions: "<3.1"
    source: "setup.py of the sdist 3.0.3"
    uses_cuda: false
    conda: {mpich: "3.4.*"}
    env: &mpicc {MPICC: "{{ paths.host }}/bin/mpicc", MPICH_CC: gcc}
    remove: [src/mpi4py.MPI.c]
    build_requires: ["cython<3"]

  - name: mpi4py
    versions: ">=3.1,<5"
    source: "setup.py and conf/mpidistutils.py of the sdist 3.1.6"
    uses_cuda: false
    conda: {mpich: "4.*"}
    env: *mpicc

  - name: natten
    versions: ">=0.17,<0.18"
    source: "setup.py of the sdist 0.17.5"
    framework: pytorch
    env: {NATTEN_WITH_CUDA: "1", NATTEN_CUDA_ARCH: "{{ sms | join(';') }}"}
    sm: ">=3.0,<10.0"
    cuda: ">=11.0"

  - name: natten
    versions: ">=0.21"
    source: "setup.py and csrc/CMakeLists.txt of the sdist 0.21.7"
    framework: pytorch
    env: {NATTEN_CUDA_ARCH: "{{ sms | join(';') }}"}
    sm: ">=5.0"
    cuda: ">=12.0"

  - name: nerfacc
    source: "setup.py and nerfacc/cuda/csrc/grid.cu of the sdist 0.5.3"
    framework: pytorch
    parts: [curand]

  - name: pycuda
    source: "setup.py and the headers under src/ of the sdist 2026.1"
    parts: [profiler, curand]
    device_code: false

  - name: pytorch3d
    source: "setup.py of facebookresearch/pytorch3d at 039e026"
    framework: pytorch
    env: {FORCE_CUDA: "1"}

  # setup.py hands every environment variable to CMake.
  - name: pywhispercpp
    source: "setup.py, README.md and whisper.cpp/ggml/src/ggml-cuda/CMakeLists.txt of the sdist 1.5.1"
    env: {GGML_CUDA: "1"}
    parts: [cublas]

  # setup.py also wants CUDA 12.3 for SM 9.0, 12.4 for SM 8.9 and 12.8 for SM 12.0.
  - name: sageattention
    versions: ">=2.2,<3"
    source: "setup.py of thu-ml/SageAttention at 06f8d49 (2.2.0)"
    framework: pytorch
    sm: ">=8.0"
    cuda: ">=12.0"
    build_requires: [packaging]

  - name: spatial-correlation-sampler
    source: "setup.py of the sdist 0.5.0"
    framework: pytorch

  - name: stable-diffusion-cpp-python
    source: "README.md and the CMakeLists.txt files under vendor/stable-diffusion.cpp of the sdist 0.4.7"
    cmake: {SD_CUDA: "ON"}
    parts: [cublas]

  # tiny-cuda-nn's bindings for torch. The lowest SM decides which files are compiled.
  - name: tinycudann
    source: "bindings/torch/setup.py of NVlabs/tiny-cuda-nn at 0c5aef7"
    framework: pytorch
    env: {TCNN_CUDA_ARCHITECTURES: "{{ sms | join(';') | replace('.', '') }}"}

  - name: torch-cluster
    source: "setup.py and csrc/cuda/rw_cuda.cu of the sdist 1.6.3"
    framework: pytorch
    env: {FORCE_CUDA: "1"}
    parts: [curand]

  - name: torch-scatter
    source: "setup.py of the sdist 2.1.2"
    framework: pytorch
    env: {FORCE_CUDA: "1"}

  - name: torch-sparse
    source: "setup.py of the sdist 0.6.18"
    framework: pytorch
    env: {FORCE_CUDA: "1"}

  - name: torch-spline-conv
    source: "setup.py of the sdist 1.2.2"
    framework: pytorch
    env: {FORCE_CUDA: "1"}

  # Built without SoX and FFmpeg, which it would download.
  - name: torchaudio
    source: "tools/setup_helpers/extension.py of pytorch/audio at 02f42eb; for the downloads, Debian's source of 2.6.0"
    framework: pytorch
    env: {USE_CUDA: "1", BUILD_SOX: "0", USE_FFMPEG: "0"}

  - name: torchvision
    source: "setup.py of pytorch/vision at 004ebb5"
    framework: pytorch
    env: {FORCE_CUDA: "1"}
    build_requires: [packaging]

  # 0.0.36 is pure Python.
  - name: xformers
    versions: "<0.0.36"
    source: "setup.py of the sdists 0.0.28.post1, 0.0.35 and 0.0.36; xformers/csrc/attention of the first for cuRAND"
    framework: pytorch
    env: {FORCE_CUDA: "1"}
    parts: [curand]

  # 2.1.4 and 3.0.5 have a build backend of their own, which takes use_cuda only as a config setting.
  - name: xgboost
    versions: ">=3.5"
    source: "pyproject.toml, CMakeLists.txt and cpp_src/CMakeLists.txt of the sdist 3.5.0"
    cmake: {USE_CUDA: "ON"}
    cuda: ">=12.9"
