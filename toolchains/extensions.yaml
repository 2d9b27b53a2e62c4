# What code that is built against PyTorch must keep to.
format: 1

# Every row that holds the release applies, and a later one wins.
#
# cxx_standard  TorchConfig.cmake in each series' official wheel.
# gcc           c10/util/C++17.h in those wheels; from 2.12, the README.
# prefers_gcc   A choice, not a limit: sources of that time leave out includes that later compilers want.
# setuptools    Up to 2.1, torch.utils.cpp_extension imports pkg_resources.packaging, which setuptools 70 removed.
# numpy         Spack's py-torch package.
releases:
  - {versions: "", cxx_standard: 14, prefers_gcc: "<=11"}
  - {versions: ">=2", cxx_standard: 17}
  - {versions: "<=2.1", setuptools: "<70"}
  - {versions: "<=2.2", numpy: "<2"}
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
    torch: "<=1.10"
  - what: .type() in an AT_DISPATCH macro
    pattern: 'AT_DISPATCH_\w+\(\s*[\w.]+\.type\(\)\s*,'
    torch: "<=2.5"
