# docs/reference/frameworks.md describes the keys.
format: 1
title: PyTorch
package: torch
distributions: torch
library: libtorch*.so
check: pytorch.py
imports_without_driver: true
without_cudnn: Its cuDNN has dropped this GPU, so set torch.backends.cudnn.enabled to False.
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
limits:
  # Seen with torch 2.4.1 and a small BERT: 5.9.0, 5.10.1 and 5.14.1 fail, and 5.0.0, 5.5.0 and 5.11.0 to 5.13 work.
  - {versions: "<2.5", needs: "transformers<5.14,!=5.9.*,!=5.10.*",
     why: The models of other transformers releases do not import with it.}
  # torch/utils/cpp_extension.py in the official wheels, and setuptools' changelog.
  - {versions: "<=2.1", needs: "setuptools<70", why: "It imports pkg_resources.packaging, which setuptools 70 removed."}
prefers:
  # https://github.com/pytorch/pytorch/issues/69894
  - {versions: ">=1.9,<=1.10", needs: "setuptools<=59.5.0", why: Its TensorBoard module does not import with a later one.}
# From the table in torchvision's README, and torchaudio's own numbering. From 2.11 on, torchaudio names no torch.
# `on_pypi`: version.py in those wheels. PyTorch's install page names one torchaudio for every CUDA before 0.10.
companions:
  torchvision:
    tied_for: ">=1.4"
    numbering: [{versions: "1", major: 0, minor_offset: 1}, {versions: ">=2", major: 0, minor_offset: 15}]
    on_pypi: [{versions: ">=0.29.2,<0.30", cuda: "13.2"}]
  torchaudio:
    tied_for: ">=1.4,<2.11"
    numbering: [{versions: "1", major: 0}, {versions: ">=2", major: 2}]
    untied_since: "2.11"
    on_pypi: [{versions: "<0.10"}, {versions: ">=2.11.1,<2.12", cuda: "13.2"}]
# From transformers' metadata and its __init__.py, which imports no model.
clients:
  transformers: {extra: torch, module: transformers.modeling_utils}
# A row is what `mlkiln audit --json` read from one wheel. For 1.6 to 1.9, 1.11, 2.1 to 2.5 and 2.10 to 2.13, the SMs
# are those that the wheel reports, its PTX was not read, and `glibcxx` is the most that its tag allows.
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

# From PyTorch's install page. Mirrors name the folder `whl` or `pytorch-wheels`.
index:
  url: https://download.pytorch.org/whl
  pages: '(?=.*pytorch)(?P<base>.*/(?:whl|pytorch-wheels)(?:/lts/1\.8)?)(?:/(?:cu\d+|cpu|rocm[\d.]+))?(?:/torch_stable\.html)?/?'
  flat_page: torch_stable.html
  flat_page_for: "<2"
  mirror_option: torch_index
  # https://github.com/pytorch/test-infra/blob/main/s3_management/manage_v2.py
  also_has: [xformers, torchao, fbgemm-gpu, torchcodec]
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

extensions:
  # The layout of the official wheels.
  version_file: torch/version.py
  library_folders: [torch/lib, torch.libs, nvidia/*/lib]
  modules: _C*
  cmake_package: Torch
  cmake_config: torch/share/cmake/Torch/TorchConfig.cmake
  links: 'lib(c10|torch|caffe2)(_(cpu|cuda(_\w+)?|gpu|hip|python|nvrtc))?\.so'
  # Functions, methods and the tables of classes in its namespaces.
  symbols: '_Z(T[A-Z])?NK?[RO]?(3c10|2at|5torch|6caffe2)|_ZN8pybind11.*N2at|aoti_torch_|THP?[A-Z]'
  with_kernels: [torchvision]
  # From the install pages of PyG, DGL, MMCV and Detectron2.
  pages:
    - '/torch-(?P<major>\d)\.(?P<minor>\d+)(?:\.\d+)?[+/](?P<variant>cu\d+|cpu)\b'
    - '/(?P<variant>cu\d+|cpu)/torch(?P<major>\d)\.(?P<minor>\d+)\b'
  local_versions: ['pt(?P<major>\d)(?P<minor>\d+)(?P<variant>cu\d+|cpu)']
  # Every row that holds the release applies, and a later one wins.
  #
  # cxx_standard  TorchConfig.cmake in each series' official wheel.
  # gcc           c10/util/C++17.h in those wheels; from 2.12, the README.
  # prefers_gcc   A choice, not a limit: sources of that time leave out includes that later compilers want.
  # brings_parts  The requirements of the official wheels.
  releases:
    - {versions: "", cxx_standard: 14, prefers_gcc: "<=11"}
    - {versions: ">=2", cxx_standard: 17, brings_parts: true}
    - {versions: ">=2.2", gcc: ">=9"}
    - {versions: ">=2.7", prefers_gcc: "<=13"}
    - {versions: ">=2.12", cxx_standard: 20, gcc: ">=11"}

  # The releases whose torch/utils/cpp_extension.py lists each SM, from the official wheels. It rejects any other.
  sms: {"3.5": "", "3.7": "", "5.0": "", "5.2": "", "5.3": "", "6.0": "", "6.1": "", "6.2": "", "7.0": "", "7.2": "",
        "7.5": "", "8.0": ">=1.6", "8.6": ">=1.7", "8.7": ">=2.1", "8.9": ">=2.0", "9.0": ">=2.0", "9.0a": ">=2.2",
        "10.0": ">=2.6", "10.0a": ">=2.7", "10.1": ">=2.7,<=2.8", "10.1a": ">=2.7,<=2.8", "10.3": ">=2.8", "10.3a": ">=2.8",
        "10.7": ">=2.14", "10.7a": ">=2.14", "11.0": ">=2.9", "11.0a": ">=2.9", "12.0": ">=2.7", "12.0a": ">=2.7",
        "12.1": ">=2.8", "12.1a": ">=2.8"}

  # The toolkit's parts that ATen/cuda/CUDAContext.h includes, and those that TorchConfig.cmake looks for as well.
  parts: [cublas, cusparse, cusolver]
  cmake_parts: [cublas, cusparse, cusolver, cufft, curand, nvrtc, nvtx]

  # What old sources use and later releases dropped, from the headers of the official wheels.
  removed:
    - what: THC/THC.h
      pattern: '^\s*#\s*include\s*[<"]THC/THC\.h'
      versions: "<=1.10"
    - what: .type() in an AT_DISPATCH macro
      pattern: 'AT_DISPATCH_\w+\(\s*[\w.]+\.type\(\)\s*,'
      versions: "<=2.5"
