# The frameworks' official builds for x86-64 Linux, and the known defects of their releases.
#
# wheels   PyPI's. A row is what `mlkiln audit --json` read from one wheel, and stands for the earlier releases of
#          its series too. `python` is from the file names; for MXNet it is the last with a NumPy that works. `glibc`
#          is the higher of the real need and the tag, since pip goes by the tag. For torch 1.6 to 1.9, 1.11, 2.1 to 2.5
#          and 2.10 to 2.13, the SMs are those that the wheel reports, its PTX was not read, and `glibcxx` is the most
#          that its tag allows.
format: 1

frameworks:
  pytorch:
    title: PyTorch
    package: torch
    distributions: torch
    library: libtorch*.so
    without_nccl: >-
      It was built without NCCL, so that backend fails with "Distributed package doesn't have NCCL built in".
      The gloo backend does not need it.
    defects:
      # https://github.com/pytorch/pytorch/issues/150637. Whether 2.4 and 2.5 have it is not confirmed.
      - cause: fp16-gemv-overflow
        versions: ">=2.6,<=2.7"
        message: On the CPU, a float16 or bfloat16 matrix of over 2^31 elements times a vector segfaults.
        workaround: To avoid it, shape the vector (N, 1) or use float32.
        fixed_in: "2.8"
        patch: gemv-64-bit-offsets.patch
      # Spack's py-torch package.
      - cause: numpy-incompatible
        versions: "<=2.2"
        message: It was built for NumPy 1, and cannot exchange arrays with NumPy 2.
        clash: {package: numpy, since: "2", python: "3.9"}
    wheels:
      - {name: torch, version: "1.2.0", python: ">=3.5,<=3.7", glibc: "2.17", glibcxx: "3.4.19", cuda: "10.0",
         sms: [3.5, 5.0, 6.0, 6.1, 7.0, 7.5], ptx: [5.0], features: [cuda, cudnn, nccl]}
      - {name: torch, version: "1.4.0", python: ">=3.5,<=3.8", glibc: "2.17", glibcxx: "3.4.19", cuda: "10.1",
         sms: [3.7, 5.0, 6.0, 6.1, 7.0, 7.5], ptx: [3.7], features: [cuda, cudnn, nccl]}
      - {name: torch, version: "1.5.1", python: ">=3.5,<=3.8", glibc: "2.17", glibcxx: "3.4.19", cuda: "10.2",
         sms: [3.7, 5.0, 6.0, 6.1, 7.0, 7.5], ptx: [3.7], features: [cuda, cudnn, nccl]}
      - {name: torch, version: "1.6.0", python: ">=3.6,<=3.8", glibc: "2.17", glibcxx: "3.4.19", cuda: "10.2",
         sms: [3.7, 5.0, 6.0, 7.0, 7.5], features: [cuda, cudnn, nccl]}
      - {name: torch, version: "1.7.1", python: ">=3.6,<=3.9", glibc: "2.17", glibcxx: "3.4.19", cuda: "10.2",
         sms: [3.7, 5.0, 6.0, 7.0, 7.5], features: [cuda, cudnn, nccl]}
      - {name: torch, version: "1.8.1", python: ">=3.6,<=3.9", glibc: "2.17", glibcxx: "3.4.19", cuda: "10.2",
         sms: [3.7, 5.0, 6.0, 7.0], features: [cuda, cudnn, nccl]}
      - {name: torch, version: "1.9.1", python: ">=3.6,<=3.9", glibc: "2.17", glibcxx: "3.4.19", cuda: "10.2",
         sms: [3.7, 5.0, 6.0, 7.0], features: [cuda, cudnn, nccl]}
      - {name: torch, version: "1.10.2", python: ">=3.6,<=3.9", glibc: "2.17", glibcxx: "3.4.19", cuda: "10.2",
         sms: [3.7, 5.0, 6.0, 7.0], features: [cuda, cudnn, nccl]}
      - {name: torch, version: "1.11.0", python: ">=3.7,<=3.10", glibc: "2.17", glibcxx: "3.4.19", cuda: "10.2",
         sms: [3.7, 5.0, 6.0, 7.0], features: [cuda, cudnn, nccl]}
      - {name: torch, version: "1.12.1", python: ">=3.7,<=3.10", glibc: "2.17", glibcxx: "3.4.19", cuda: "10.2",
         sms: [3.7, 5.0, 6.0, 7.0], features: [cuda, cudnn, nccl]}
      - {name: torch, version: "1.13.1", python: ">=3.7,<=3.11", glibc: "2.17", glibcxx: "3.4.19", cuda: "11.7",
         sms: [3.7, 5.0, 6.0, 7.0, 7.5, 8.0, 8.6], features: [cuda, cudnn, nccl]}
      - {name: torch, version: "2.0.1", python: ">=3.8,<=3.11", glibc: "2.17", glibcxx: "3.4.19", cuda: "11.7",
         sms: [3.7, 5.0, 6.0, 7.0, 7.5, 8.0, 8.6], features: [cuda, cudnn, nccl]}
      - {name: torch, version: "2.1.2", python: ">=3.8,<=3.11", glibc: "2.17", glibcxx: "3.4.19", cuda: "12.1",
         sms: [5.0, 6.0, 7.0, 7.5, 8.0, 8.6, 9.0], features: [cuda, cudnn, nccl]}
      - {name: torch, version: "2.2.2", python: ">=3.8,<=3.12", glibc: "2.17", glibcxx: "3.4.19", cuda: "12.1",
         sms: [5.0, 6.0, 7.0, 7.5, 8.0, 8.6, 9.0], features: [cuda, cudnn, nccl]}
      - {name: torch, version: "2.3.1", python: ">=3.8,<=3.12", glibc: "2.17", glibcxx: "3.4.19", cuda: "12.1",
         sms: [5.0, 6.0, 7.0, 7.5, 8.0, 8.6, 9.0], features: [cuda, cudnn, nccl]}
      - {name: torch, version: "2.4.1", python: ">=3.8,<=3.12", glibc: "2.17", glibcxx: "3.4.19", cuda: "12.1",
         sms: [5.0, 6.0, 7.0, 7.5, 8.0, 8.6, 9.0], features: [cuda, cudnn, nccl]}
      - {name: torch, version: "2.5.1", python: ">=3.9,<=3.13", glibc: "2.17", glibcxx: "3.4.19", cuda: "12.4",
         sms: [5.0, 6.0, 7.0, 7.5, 8.0, 8.6, 9.0], features: [cuda, cudnn, nccl]}
      - {name: torch, version: "2.6.0", python: ">=3.9,<=3.13", glibc: "2.17", glibcxx: "3.4.19", cuda: "12.4",
         sms: [5.0, 6.0, 7.0, 7.5, 8.0, 8.6, 9.0], features: [cuda, cudnn, nccl]}
      - {name: torch, version: "2.7.1", python: ">=3.9,<=3.13", glibc: "2.28", glibcxx: "3.4.23", cuda: "12.6",
         sms: [5.0, 6.0, 7.0, 7.5, 8.0, 8.6, 9.0], features: [cuda, cudnn, nccl]}
      - {name: torch, version: "2.8.0", python: ">=3.9,<=3.13", glibc: "2.28", glibcxx: "3.4.23", cuda: "12.8",
         sms: [7.0, 7.5, 8.0, 8.6, 9.0, 10.0, 12.0], features: [cuda, cudnn, nccl]}
      - {name: torch, version: "2.9.1", python: ">=3.10,<=3.14", glibc: "2.28", glibcxx: "3.4.23", cuda: "12.8",
         sms: [7.0, 7.5, 8.0, 8.6, 9.0, 10.0, 12.0], features: [cuda, cudnn, nccl]}
      - {name: torch, version: "2.10.0", python: ">=3.10,<=3.14", glibc: "2.28", glibcxx: "3.4.24", cuda: "12.8",
         sms: [7.0, 7.5, 8.0, 8.6, 9.0, 10.0, 12.0], features: [cuda, cudnn, nccl]}
      - {name: torch, version: "2.11.0", python: ">=3.10,<=3.14", glibc: "2.28", glibcxx: "3.4.24", cuda: "13.0",
         sms: [7.5, 8.0, 8.6, 9.0, 10.0, 12.0], features: [cuda, cudnn, nccl]}
      - {name: torch, version: "2.12.1", python: ">=3.10,<=3.14", glibc: "2.28", glibcxx: "3.4.24", cuda: "13.0",
         sms: [7.5, 8.0, 8.6, 9.0, 10.0, 12.0], features: [cuda, cudnn, nccl]}
      - {name: torch, version: "2.13.0", python: ">=3.10,<=3.14", glibc: "2.28", glibcxx: "3.4.24", cuda: "13.0",
         sms: [7.5, 8.0, 8.6, 9.0, 10.0, 12.0], features: [cuda, cudnn, nccl]}
      - {name: torch, version: "2.14.1", python: ">=3.10,<=3.14", glibc: "2.28", glibcxx: "3.4.23", cuda: "13.0",
         sms: [7.5, 8.0, 8.6, 9.0, 10.0, 12.0], features: [cuda, cudnn, nccl]}

    index: https://download.pytorch.org/whl
    # The builds on that index, each a change to PyPI's row. None was read, and those whose SMs have no source are left
    # out. That they exist: PyTorch's install page and RELEASE.md. The SMs: copies of pytorch/builder's manywheel script
    # up to 2.0, public reports up to 2.8, then .ci/manywheel/build_cuda.sh, RELEASE.md and pytorch/pytorch#190385.
    # glibc: pytorch/pytorch#141565. `cudnn` (RELEASE.md) is given where it lacks some of the SMs.
    variants:
      - {versions: ">=1.5,<=1.7", cuda: "9.2", sms: [3.7, 5.0, 6.0, 7.0]}
      - {versions: ">=1.5,<=1.7", cuda: "10.1", sms: [3.7, 5.0, 6.0, 7.0, 7.5]}
      - {versions: "1.7", cuda: "11.0", sms: [3.7, 5.0, 6.0, 7.0, 7.5, 8.0]}
      - {versions: "1.8", cuda: "10.1", sms: [3.7, 5.0, 6.0, 7.0]}
      - {versions: ">=1.8,<=1.10", cuda: "11.1", sms: &to86 [3.7, 5.0, 6.0, 7.0, 7.5, 8.0, 8.6]}
      - {versions: ">=1.10,<=1.12", cuda: "11.3", sms: *to86}
      - {versions: "1.11", cuda: "11.5", sms: *to86}
      - {versions: ">=1.12,<=1.13", cuda: "11.6", sms: *to86}
      - {versions: ">=2.0,<=2.3", cuda: "11.8", sms: &from37 [3.7, 5.0, 6.0, 7.0, 7.5, 8.0, 8.6, 9.0]}
      - {versions: ">=2.4,<=2.6", cuda: "11.8", sms: *from37, cudnn: "9.1"}
      - {versions: "2.4", cuda: "12.4", sms: &from50 [5.0, 6.0, 7.0, 7.5, 8.0, 8.6, 9.0]}
      - {versions: "2.5", cuda: "12.1", sms: *from50}
      - {versions: "2.6", cuda: "12.6", sms: *from50, glibc: "2.28", glibcxx: "3.4.24"}
      - {versions: "2.7", cuda: "12.8", sms: &from75 [7.5, 8.0, 8.6, 9.0, 10.0, 12.0]}
      - {versions: ">=2.8,<=2.14", cuda: "12.6", sms: *from50}
      - {versions: ">=2.9,<=2.10", cuda: "13.0", sms: *from75}
      - {versions: ">=2.12,<=2.14", cuda: "13.2", sms: *from75}
    # conda-forge's `pytorch`. The SMs are from the build script in each package. `python`, `glibc` and `cudnn` are those
    # of a solve that succeeded; it has builds for other Pythons too.
    conda:
      - {version: "1.10.0", cuda: "10.2", python: "3.7", glibc: "2.17", sms: [3.5, 5.0, 6.0, 6.1, 7.0, 7.5]}
      - {version: "1.10.0", cuda: "11.0", python: "3.9", glibc: "2.17", cudnn: "8.9.7",
         sms: [3.5, 5.0, 6.0, 6.1, 7.0, 7.5, 8.0]}
      - {version: "2.3.1", cuda: "11.8", python: "3.11", glibc: "2.17", cudnn: "8.9.7",
         sms: &to89 [3.5, 5.0, 6.0, 6.1, 7.0, 7.5, 8.0, 8.6, 8.9]}
      - {version: "2.5.1", cuda: "11.8", python: "3.10", glibc: "2.28", cudnn: "9.10", sms: *to89}
      - {version: "2.5.1", cuda: "12.6", python: "3.11", glibc: "2.28", sms: [5.0, 6.0, 6.1, 7.0, 7.5, 8.0, 8.6, 8.9, 9.0]}
      - {version: "2.10.0", cuda: "12.9", python: "3.13", glibc: "2.28", sms: [5.0, 6.0, 7.0, 7.5, 8.0, 8.6, 9.0, 10.0, 12.0]}

  mxnet:
    title: MXNet
    package: mxnet
    distributions: mxnet(-(cu\d+(mkl)?|mkl|native))?
    library: libmxnet.so
    defects:
      # mxnet/numpy/utils.py in the wheels of 1.6.0 to 1.9.1.
      - cause: numpy-incompatible
        versions: ">=1.6,<=1.9"
        message: It uses numpy.bool, which NumPy 1.24 removed, so `import mxnet` fails with that or a newer NumPy.
        clash: {package: numpy, since: "1.24", python: "3.8", fatal: true}
    wheels:
      - {name: mxnet, version: "1.9.1", python: "<=3.11", glibc: "2.17", glibcxx: "3.4.19"}
      - {name: mxnet-cu100, version: "1.9.0", python: "<=3.11", glibc: "2.17", glibcxx: "3.4.19", cuda: "10.0",
         sms: [3.0, 5.0, 6.0, 7.0, 7.5], features: [cuda, cudnn, nccl],
         needs: "The target must have the libraries of CUDA 10.0, cuDNN 7, NCCL, libgomp and libquadmath."}
      - {name: mxnet-cu102, version: "1.9.1", python: "<=3.11", glibc: "2.17", glibcxx: "3.4.19", cuda: "10.2",
         sms: [3.0, 5.0, 6.0, 7.0, 7.5], features: [cuda, cudnn, nccl],
         needs: "The target must have the libraries of CUDA 10.2, cuDNN 8, NCCL, libgomp and libquadmath."}
      - {name: mxnet-cu112, version: "1.9.1", python: "<=3.11", glibc: "2.17", glibcxx: "3.4.19", cuda: "11.2",
         sms: [5.0, 6.0, 7.0, 8.0, 8.6], features: [cuda, cudnn, nccl],
         needs: "The target must have the libraries of CUDA 11.2, cuDNN 8, NCCL, libgomp and libquadmath."}

# From auditwheel's manylinux policy: libraries that every distribution has, and the least GLIBCXX that
# distributions ship with each glibc.
always_present: [libstdc++.so.6, libgcc_s.so.1, libz.so.1]
glibcxx_beside_glibc:
  {"2.12": 3.4.13, "2.17": 3.4.19, "2.24": 3.4.22, "2.27": 3.4.24, "2.31": 3.4.28, "2.34": 3.4.29, "2.35": 3.4.30,
   "2.39": 3.4.33}

# The GLIBCXX of the GCC release that brought each CXXABI: the "ABI Policy and Guidelines" of libstdc++'s manual.
glibcxx_beside_cxxabi:
  {1.3.8: 3.4.20, 1.3.9: 3.4.21, 1.3.10: 3.4.22, 1.3.11: 3.4.23, 1.3.12: 3.4.26, 1.3.13: 3.4.29, 1.3.14: 3.4.31,
   1.3.15: 3.4.33}

# The word for a library in the name of NVIDIA's package that has it, where the two differ.
pip_packages: {cudart: runtime, cublaslt: cublas, nvtoolsext: nvtx, cufftw: cufft}
