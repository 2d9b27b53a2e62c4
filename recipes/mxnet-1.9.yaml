# docs/how-to/mxnet.md says which trap each setting answers, and which of MXNet's files it was checked against.
format: 1
family: mxnet
version: "1.9.1"
summary: Apache MXNet 1.9.1 from its source release, as a wheel and as a prefix for C++.
license: Apache-2.0
proof:
  level: planned
  note: Not yet run on MXNet's own source; only on a test project that imitates its build, and on the official binaries.
omits: [the distributed key-value store, TensorRT]

backend: cmake
cxx_standard: 11
named_cpu_gives: float16 conversions in hardware (F16C), and wider vectors in its own CPU operators
accepts:
  cuda: ">=10.0,<=11.8"
  cudnn: "<=8"
  gcc: "<=11"  # the newest that EasyBuild builds it with
  python: ">=3.7,<=3.11"  # the last with a NumPy before 1.24
prefers: {gcc: "7"}  # later ones need far more memory; MXNet's own CI went back to it (apache/mxnet#19701)

features:
  cuda: {default: true, summary: GPU support.}
  cudnn: {default: true, requires: [cuda], summary: "cuDNN, for fast convolutions and RNNs."}
  nccl: {requires: [cuda], summary: The NCCL key-value store.}
  mkldnn: {default: true, summary: "oneDNN, for fast operators on the CPU."}
  opencv: {summary: "Image decoding and resizing: mxnet.image and ImageRecordIter."}
  cpp-package: {summary: "The C++ binding, mxnet-cpp, in the prefix."}
  int64: {summary: Tensors of more than 2^31 elements.}

sources:
  main:
    url: https://archive.apache.org/dist/incubator/mxnet/1.9.1/apache-mxnet-src-1.9.1-incubating.tar.gz
    sha256: 11ea61328174d8c29b96f341977e03deb0bf4b0c37ace658f93e38d9eb8c9322

patches:
  - file: mxnet/own-library-first.patch

needs:
  conda: {openblas: "* openmp*"}  # the default build warns at each call from a parallel loop
  pypi: {cmake: ">=3.20,<4", ninja: ""}
  checks: {numpy: ">1.16.0,<1.24", requests: ">=2.20.0,<3", graphviz: ">=0.8.1,<0.9.0"}

prepare:
  remove: [config.cmake]  # its values would beat those below, or add to them
  write:
    # The original reads the builder's /proc/cpuinfo. Here USE_F16C alone decides.
    3rdparty/mshadow/cmake/AutoDetectF16C.cmake: |
      set(SUPPORT_F16C ON)
    # `install` would compile the C++ unit tests first.
    tests/CMakeLists.txt: ""

env:
  # Run-time compilation links -lcuda. OpenCV's highgui would bring FFmpeg into the wheel, and the tool
  # im2rec is linked with an older libstdc++ than OpenCV was.
  LDFLAGS: >-
    {{ '-L' ~ paths.cuda ~ '/lib64/stubs' if cuda else '' }}
    {{ '-Wl,--as-needed,--allow-shlib-undefined' if features.opencv else '' }}

cmake:
  # Any other type links a separate -llapack, and a bundled LLVM OpenMP beside GCC's.
  CMAKE_BUILD_TYPE: Distribution
  CMAKE_INSTALL_INCLUDEDIR: include  # else oneDNN's headers are installed to /mkldnn
  CMAKE_POLICY_VERSION_MINIMUM: "3.5"  # for a recipe that lifts the pin on CMake
  USE_CUDA: "{{ features.cuda | on_off }}"
  USE_CUDNN: "{{ features.cudnn | on_off }}"
  USE_NCCL: "{{ features.nccl | on_off }}"
  USE_MKLDNN: "{{ features.mkldnn | on_off }}"
  USE_OPENCV: "{{ features.opencv | on_off }}"
  USE_CPP_PACKAGE: "{{ features.cpp_package | on_off }}"
  USE_INT64_TENSOR_SIZE: "{{ features.int64 | on_off }}"
  USE_F16C: "{{ ('f16c' in cpu.features) | on_off }}"
  USE_BLAS: Open  # `openblas` would match no branch, and raise no error
  OpenBLAS_INCLUDE_DIR: "{{ paths.host }}/include"
  OpenBLAS_LIB: "{{ paths.host }}/lib/libopenblas.so"
  USE_LAPACK: "ON"
  USE_OPENMP: "ON"
  USE_CCACHE: "OFF"  # it would replace mlkiln's launcher, which calls ccache
  BUILD_CPP_EXAMPLES: "OFF"
  DO_NOT_BUILD_EXAMPLES: "ON"  # cpp-package has a switch of its own
  # Each of these finds or downloads something outside the plan.
  USE_MKL_IF_AVAILABLE: "OFF"
  USE_DIST_KVSTORE: "OFF"
  USE_TENSORRT: "OFF"
  USE_TVM_OP: "OFF"

confirm:
  # The cache still says ON for a library that was not found, so only the compile commands tell.
  defines:
    MXNET_USE_CUDA: false
    MSHADOW_USE_CUDNN: false
    MXNET_USE_NCCL: false
    MXNET_USE_MKLDNN: false
    MXNET_USE_OPENCV: false
    MSHADOW_INT64_TENSOR_SIZE: false
    MXNET_USE_BLAS_OPEN: true
    MXNET_USE_LAPACK: true
    MXNET_USE_OPENMP: true
  files:
    compile_commands.json: ["{{ '-mf16c' if 'f16c' in cpu.features else '-DMSHADOW_USE_F16C=0' }}"]
  never_prints: [CMAKE_CUDA_COMPILER guessed, Could not find NCCL]

conditional:
  - when: features.cuda
    needs:
      cuda: [nvrtc, profiler, cublas, cufft, curand, cusolver, cusparse]
    prepare:
      write:
        mlkiln-nvcc.cmake: |
          enable_language(CUDA)
    cmake:
      # A CMake variable: the environment variable of this name is never read.
      MXNET_CUDA_ARCH: "{{ arch_list | join(';') }}"
      CMAKE_CUDA_ARCHITECTURES: "OFF"
      # Unless CUDA is enabled by the end of project(), /usr/local/cuda/bin/nvcc replaces the planned one.
      CMAKE_PROJECT_mxnet_INCLUDE: "{{ paths.src }}/mlkiln-nvcc.cmake"
      CMAKE_CUDA_FLAGS_DISTRIBUTION: -O3  # MXNet sets it for C and C++ only
      ENABLE_CUDA_RTC: "ON"
      USE_NVTX: "OFF"
    confirm:
      defines: {MXNET_USE_CUDA: true}
  - when: cuda and cuda.version is within('<10.2')
    # From 3.31, CMake's FindOpenMP would try `nvcc -fopenmp`, which nvcc passes on to GCC only from 10.2.
    cmake: {OpenMP_CUDA_FLAGS: -Xcompiler=-fopenmp, OpenMP_CUDA_LIB_NAMES: gomp}
  - when: features.cuda and features.cpp_package
    env:
      # The build loads libmxnet.so to write op.h, perhaps on a node with no driver. Python's own RPATH
      # already leads to OpenBLAS and OpenCV.
      LD_LIBRARY_PATH: "{{ [paths.runtime, paths.stubs, paths.cuda ~ '/lib64', paths.cudnn ~ '/lib', paths.nccl ~ '/lib'] | join(':') }}"
  - when: features.cudnn
    cmake:
      CUDNN_INCLUDE: "{{ paths.cudnn }}/include"
      CUDNN_LIBRARY: "{{ paths.cudnn }}/lib/libcudnn.so"
    confirm:
      defines: {MSHADOW_USE_CUDNN: true}
  - when: features.nccl
    cmake:
      NCCL_INCLUDE_DIRS: "{{ paths.nccl }}/include"
      NCCL_LIBRARIES: "{{ paths.nccl }}/lib/libnccl.so"
    confirm:
      defines: {MXNET_USE_NCCL: true}
  - when: features.mkldnn
    confirm:
      defines: {MXNET_USE_MKLDNN: true}
  - when: features.opencv
    needs:
      conda: {libopencv: "4.* headless*"}
    confirm:
      defines: {MXNET_USE_OPENCV: true}
  - when: features.int64
    confirm:
      defines: {MSHADOW_INT64_TENSOR_SIZE: true}
  - when: gcc is within('>=8')
    estimate: {largest_job_gb: 12}  # one compiler took 11.3 GB on MXNet 1.7 (apache/mxnet#18501)

wheel:
  name: mxnet
  version: "{{ version }}+{{ cuda.tag if cuda else 'cpu' }}"
  python_abi: false
  # MXNet's own metadata allows any NumPy 1.x, but it uses numpy.bool, which 1.24 removed.
  requires: ["numpy>1.16.0,<1.24", "requests>=2.20.0,<3", "graphviz>=0.8.1,<0.9.0"]
  files:
    mxnet: "{{ paths.src }}/python/mxnet"
    # setup.py would install it to <prefix>/mxnet, where the package never looks.
    mxnet/libmxnet.so: "{{ paths.install }}/lib/libmxnet.so"
    mxnet/include: "{{ paths.install }}/include"
    mxnet/LICENSE: "{{ paths.src }}/LICENSE"
    mxnet/NOTICE: "{{ paths.src }}/NOTICE"

prefix:
  files:
    include: "{{ paths.install }}/include"
    lib/libmxnet.so: "{{ paths.install }}/lib/libmxnet.so"

# With CUDA the library links the driver's, so every check needs at least its stub.
checks:
  reports-the-plan: {file: checks/mxnet_reports_the_plan.py, stub_driver: true}
  computes-on-the-cpu: {file: checks/mxnet_computes.py, stub_driver: true}
  decodes-an-image: {file: checks/mxnet_decodes_an_image.py, stub_driver: true, when: features.opencv}
  c-api-computes: {file: checks/mxnet_c_api.cpp, language: c++, flags: [-lmxnet], stub_driver: true}
  cpp-package-computes:
    file: checks/mxnet_cpp_package.cpp
    language: c++
    flags: [-lmxnet]
    stub_driver: true
    when: features.cpp_package
  computes-on-the-gpu: {file: checks/mxnet_computes_on_the_gpu.py, gpu: true, when: features.cuda}

# Guesses, until a build of MXNet itself has been measured. Under GCC 7, apache/mxnet#18501 reports 2 GB for one compiler.
estimate: {disk_gb: 10, largest_job_gb: 4, typical_job_gb: 2, cpu_minutes: 400}
