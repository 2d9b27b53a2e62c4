# Debian's `pytorch` source is upstream's tree with third_party/ emptied. This fills it from other packages.
# None of Debian's patches is used.
format: 1
extends: pytorch-1.13
summary: PyTorch 1.13.1 from Debian's source packages, for sites that reach only package mirrors.
proof:
  level: built
  features: [cuda, cudnn, distributed, nccl, shortcuts]
  note: On glibc 2.17, for sm_35 with nvcc 11.2.

replace: [omits]
omits:
  - MKL, MAGMA and NNPACK
  - oneDNN (CPU convolutions are slower)
  - the quantized and mobile back ends (FBGEMM, QNNPACK, XNNPACK)
  - TensorPipe RPC
  - the Kineto and ITT profilers
  - flash attention
  - cuDNN's version 8 interface

accepts: {cuda: ">=11.0"}  # 10.2 has no CUB of its own, and Debian removed PyTorch's

features:
  cudnn: {default: false}

sources:
  main:
    debian: {suite: bookworm, package: pytorch, file: pytorch_1.13.1+dfsg.orig.tar.xz}
    sha256: d0355588b8528566d477e6ebf1b4d9d036a6fd75711339f66b27472ce5879dc7
  onnx:  # later releases need C++17
    pypi: onnx-1.12.0.tar.gz
    sha256: 13b3e77d27523b9dbf4f30dfc9c959455859d5e34e921c44f712d69b8369eff9
    into: third_party/onnx
  fmt:
    debian: {suite: bookworm, package: fmtlib, file: fmtlib_9.1.0+ds1.orig.tar.gz}
    sha256: 84ce1c2d0be3a9863935137969dcec6970125caac032f82474640bfc81463583
    into: third_party/fmt
  flatbuffers:  # a generated header calls a verifier that 2.0.8 has changed
    conda: linux-64/flatbuffers-2.0.0-h9c3ff4c_0.tar.bz2
    sha256: dc8f3732f36591cfc7e38a9b0e3c5411498d0585a46d2d3f8ae6ad6a2783a9c7
    subdir: include
    into: third_party/flatbuffers/include
  pybind11:
    debian: {suite: bookworm, package: pybind11, file: pybind11_2.10.3.orig.tar.gz}
    sha256: 5d8c4c5dda428d3a944ba3d2a5212cb988c2fae4670d58075a5a49075a6ca315
    into: third_party/pybind11
  protobuf:
    debian: {suite: trixie, package: protobuf, file: protobuf_3.21.12.orig.tar.gz}
    sha256: 930c2c3b5ecc6c9c12615cf5ad93f1cd6e12d0aba862b572e076259970ac3a53
    into: third_party/protobuf
  eigen:
    debian: {suite: trixie, package: eigen3, file: eigen3_3.4.0.orig.tar.bz2}
    sha256: b4c198460eba6f28d34894e3a5710998818515104d6e74e5cc331ce31e46e626
    into: third_party/eigen
  fp16:
    debian: {suite: trixie, package: fp16, file: fp16_0.0~git20200514.4dfe081.orig.tar.xz}
    sha256: 7d7782b37b74136e0e12593a2a93ccbe7db831f4374cc408e44623d9b708b54e
    into: third_party/FP16
  fxdiv:
    debian: {suite: trixie, package: fxdiv, file: fxdiv_0.0~git20200417.b408327.orig.tar.xz}
    sha256: 7953482badaf4cb34026c3487c257b8e4ab2df061c019bd6fabbbc12ad52c44b
    into: third_party/FXdiv
  psimd:
    debian: {suite: trixie, package: psimd, file: psimd_0.0~git20200517.072586a.orig.tar.xz}
    sha256: 32bbce81289866e3419e36cab6541bbddb6d45d3db10a7dcd2598dc9d0c8c6f4
    into: third_party/psimd
  pthreadpool:
    debian: {suite: trixie, package: pthreadpool, file: pthreadpool_0.0~git20240616.560c60d.orig.tar.xz}
    sha256: 4cc3cbd933b28131d2a34edc54f76af9fb41bc490af5eae1a5bd3cd07ea90708
    into: third_party/pthreadpool
  gloo:
    debian: {suite: trixie, package: gloo, file: gloo_0.0~git20231202.5354032.orig.tar.xz}
    sha256: 66d6fadb7b07cfcff08f74ae2acfab504e780d6b7536ee74d2011718cda25030
    into: third_party/gloo
  cpuinfo:
    debian: {suite: forky, package: cpuinfo, file: cpuinfo_0.0~git20250905.877328f.orig.tar.xz}
    sha256: 557ca404a3836b9f335a3a06b65ff9fe9dbaaefab7fb5c0185f53d9f33615a10
    into: third_party/cpuinfo
  sleef:
    debian: {suite: forky, package: sleef, file: sleef_3.9.0.orig.tar.gz}
    sha256: b2a1acd3f1860299848b4e24238a4609fbb85761a1a85bac5573347b90d0440b
    into: third_party/sleef
  pocketfft:
    debian: {suite: trixie, package: pytorch, file: pytorch_2.6.0+dfsg-7.debian.tar.xz}
    sha256: 3290d4e5168b6e44191882213f61ad41c134a912fe11a44364c2e74f81f68af0
    subdir: pocketfft-9d3ab05a7fffbc71a492bc6a17be034e83e8f0fe
    into: third_party/pocketfft
  kineto:
    debian: {suite: trixie, package: pytorch, file: pytorch_2.6.0+dfsg-7.debian.tar.xz}
    sha256: 3290d4e5168b6e44191882213f61ad41c134a912fe11a44364c2e74f81f68af0
    subdir: kineto-338140f58a28d599da3434ced4fd2d75dd1a213d
    into: third_party/kineto

prepare:
  remove: [.gitmodules]  # else setup.py wants every submodule
  write:
    # PyTorch links this target always, and only Caffe2, which is off, calls it.
    third_party/foxi/CMakeLists.txt: "add_library(foxi_loader INTERFACE)\n"
    # setup.py takes these as the sign of a complete checkout.
    third_party/QNNPACK/CMakeLists.txt: ""
    third_party/cutlass/CMakeLists.txt: ""
    third_party/fbgemm/CMakeLists.txt: ""
    third_party/fbgemm/third_party/asmjit/CMakeLists.txt: ""
    third_party/tbb/CMakeLists.txt: ""

patches:
  - file: pytorch/flatbuffers-2.0.0.patch
  - file: pytorch/fmt-9.patch
  - file: pytorch/no-rpc-without-tensorpipe.patch
  - file: pytorch/protobuf-3.21.patch
  - file: pytorch/sleef-3.9.patch

env:
  USE_EXPERIMENTAL_CUDNN_V8_API: "0"
  USE_FBGEMM: "0"
  USE_FLASH_ATTENTION: "0"
  USE_ITT: "0"
  USE_KINETO: "0"
  USE_MKLDNN: "0"
  USE_PYTORCH_QNNPACK: "0"
  USE_QNNPACK: "0"
  USE_TENSORPIPE: "0"
  USE_XNNPACK: "0"

cmake:  # PyTorch 1.13 turns these off by the names that they had before SLEEF 3.6
  SLEEF_BUILD_GNUABI_LIBS: "OFF"
  SLEEF_BUILD_TESTS: "OFF"
  SLEEF_ENABLE_TLFLOAT: "OFF"  # it is cloned in mid-build

conditional:
  - {when: features.shortcuts, estimate: {cpu_minutes: 190}}

estimate: {download_gb: 0.2}
