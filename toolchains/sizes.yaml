# Downloads in MB, for the cost that a plan prints. Sizes of the registries' files: CUDA 12.4 and its cuDNN and NCCL from
# conda-forge, and CUDA 11.8 from Debian. From CUDA 12.8, the libraries are up to twice as large.

host: 190  # GCC, Python, CMake and the tools
toolkit:
  conda: {compiler: 60, nvrtc: 18, cublas: 240, cufft: 174, curand: 41, cusolver: 81, cusparse: 147}
  apt: {compiler: 860, nvrtc: 17, cublas: 251, cufft: 94, curand: 42, cusolver: 283, cusparse: 116}
libraries: {cudnn: 468, nccl: 180}
