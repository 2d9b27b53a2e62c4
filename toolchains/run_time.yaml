# NVIDIA's libraries as a framework opens them when it runs, and where an environment gets them.
format: 1

# Each part is an extra of NVIDIA's `cuda-toolkit` on PyPI, unless it is `released_apart`. The libraries load in this
# order, so that each finds those that it links. `wheel` is the middle of its distribution's name.
parts:
  cudart: {wheel: cuda-runtime, libraries: [cudart]}
  nvjitlink: {wheel: nvjitlink, libraries: [nvJitLink]}
  nvrtc: {wheel: cuda-nvrtc, libraries: [nvrtc]}
  cupti: {wheel: cuda-cupti, libraries: [cupti]}
  cublas: {wheel: cublas, libraries: [cublasLt, cublas]}
  cufft: {wheel: cufft, libraries: [cufft]}
  curand: {wheel: curand, libraries: [curand]}
  cusparse: {wheel: cusparse, libraries: [cusparse]}
  cusolver: {wheel: cusolver, libraries: [cusolver]}
  cudnn: {wheel: cudnn, libraries: [cudnn], released_apart: true}
  nccl: {wheel: nccl, libraries: [nccl], released_apart: true}
  nvcc: {wheel: cuda-nvcc}  # for ptxas and libdevice

# `numbers` end the libraries' names. They are from TensorFlow's cuda_config.h, and from what the wheels of CuPy and
# ONNX Runtime link. `cudnn` is the oldest that is taken for a build that does not name its own.
# PyPI has libraries from 11.7 on, and those of 11.8 have the names of every release from 11.2. conda-forge's
# `cudatoolkit` has no ptxas, and a driver for CUDA 10 cannot load what a later ptxas writes.
toolkits:
  - {cuda: "9.2", conda: true, cudnn: "7",
     numbers: {cudart: "9.2", nvrtc: "9.2", cublas: "9.2", cufft: "9.2", curand: "9.2", cusparse: "9.2",
               cusolver: "9.2", nccl: "2"}}
  - {cuda: "10.0", conda: true, cudnn: "7",
     numbers: {cudart: "10.0", nvrtc: "10.0", cublas: "10.0", cufft: "10.0", curand: "10.0", cusparse: "10.0",
               cusolver: "10.0", nccl: "2"}}
  - {cuda: "10.1", conda: true, cudnn: "7",
     numbers: {cudart: "10.1", nvrtc: "10.1", cublasLt: "10", cublas: "10", cufft: "10", curand: "10", cusparse: "10",
               cusolver: "10", nccl: "2"}}
  - {cuda: "10.2", conda: true, cudnn: "7",
     numbers: {cudart: "10.2", nvrtc: "10.2", cublasLt: "10", cublas: "10", cufft: "10", curand: "10", cusparse: "10",
               cusolver: "10", nccl: "2"}}
  - {cuda: "11.0", conda: true, wheels: "11.8", suffix: -cu11, cudnn: "8",
     numbers: {cudart: "11.0", nvrtc: "11.0", cublasLt: "11", cublas: "11", cufft: "10", curand: "10", cusparse: "11",
               cusolver: "10", nccl: "2"}}
  - {cuda: "11.1", conda: true, wheels: "11.8", suffix: -cu11, cudnn: "8",
     numbers: {cudart: "11.0", nvrtc: "11.1", cublasLt: "11", cublas: "11", cufft: "10", curand: "10", cusparse: "11",
               cusolver: "11", nccl: "2"}}
  - {cuda: ">=11.2,<=11.8", wheels: "11.8", suffix: -cu11, cudnn: "8",
     numbers: {cudart: "11.0", nvrtc: "11.2", cupti: "11.8", cublasLt: "11", cublas: "11", cufft: "10", curand: "10",
               cusparse: "11", cusolver: "11", nccl: "2"}}
  - {cuda: "12", wheels: "12.0", suffix: -cu12, cudnn: "9",
     numbers: {cudart: "12", nvJitLink: "12", nvrtc: "12", cupti: "12", cublasLt: "12", cublas: "12", cufft: "11",
               curand: "10", cusparse: "12", cusolver: "11", nccl: "2"}}
  - {cuda: "13", wheels: "13.0", suffix: "", cudnn: "9",
     numbers: {cudart: "13", nvJitLink: "13", nvrtc: "13", cupti: "13", cublasLt: "13", cublas: "13", cufft: "12",
               curand: "10", cusparse: "12", cusolver: "12", nccl: "2"}}

# The wheels of cuDNN 9.4.0 and 9.5.0 are tagged for glibc 2.17, but four of their libraries need 2.27. Read from the wheels.
last_cudnn_below_glibc: {"2.27": "9.3.0"}

# The distributions that hold NVIDIA's libraries. Each has releases with no library in them: 0.0.1.dev5 and the like
# keep the name, and cuDNN's `dev` sdists fetch a wheel from NVIDIA's own server.
distributions: nvidia-(cu(?!tlass|dnn-frontend)[a-z-]+?|nccl|npp|nvjitlink|nvjpeg|nvshmem|nvtx|nvvm)(-cu\d+)?
