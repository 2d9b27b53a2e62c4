# Debian's `pytorch` source is upstream's tree with third_party/ emptied. This fills it from other packages.
# None of Debian's patches is used.
format: 1
extends: pytorch-2.6
summary: PyTorch 2.6.0 from Debian's source packages, for sites that reach only package mirrors.
proof:
  level: built
  features: [cuda, cudnn, distributed, nccl, onednn, shortcuts]
  note: On glibc 2.17, for sm_35 with nvcc 11.8 and for sm_60 with 12.4; onednn only without CUDA or shortcuts.

replace: [omits]
omits:
  - MKL, MAGMA and NNPACK
  - oneDNN Graph
  - the quantized and mobile back ends (FBGEMM, QNNPACK, XNNPACK)
  - TensorPipe RPC
  - the Kineto and ITT profilers
  - flash and memory-efficient attention

accepts: {gcc: ">=9.4"}  # it has no XNNPACK
prefers: {gcc: "12"}  # the one that has built all of it

features:
  cudnn: {default: false}
  onednn: {default: false, summary: "oneDNN's CPU kernels, for code that needs torch.backends.mkldnn."}
  shortcuts: {default: true, summary: "Compiles files in groups, and leaves out kernels that no planned card can run."}

sources:
  main:
    debian: {suite: trixie, package: pytorch, file: pytorch_2.6.0+dfsg.orig.tar.xz}
    sha256: 099a9601bc40d67656e75735c44abedb0fbe92d08817852ab7472eebb7e6ddff
  onnx:
    debian: {suite: trixie, package: onnx, file: onnx_1.17.0.orig.tar.gz}
    sha256: 8d5e983c36037003615e5a02d36b18fc286541bf52de1a78f6cf9f32005a820e
    into: third_party/onnx
  protobuf:
    debian: {suite: trixie, package: protobuf, file: protobuf_3.21.12.orig.tar.gz}
    sha256: 930c2c3b5ecc6c9c12615cf5ad93f1cd6e12d0aba862b572e076259970ac3a53
    into: third_party/protobuf
  fmt:
    debian: {suite: trixie, package: fmtlib, file: fmtlib_10.1.1+ds1.orig.tar.gz}
    sha256: 7000f214d2628f04174822f8048c573f1608194408d7931121595a03f1c18a17
    into: third_party/fmt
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
  cpp-httplib:
    debian: {suite: trixie, package: cpp-httplib, file: cpp-httplib_0.18.7.orig.tar.xz}
    sha256: c88f6495da71e778c82c22995b547a92ceb41cc4016f9028df67106a24b9210d
    into: third_party/cpp-httplib
  nlohmann:
    debian: {suite: trixie, package: nlohmann-json3, file: nlohmann-json3_3.11.3.orig.tar.gz}
    sha256: 0d8ef5af7f9794e3263480193c491549b2ba6cc74bb018906202ada498a79406
    into: third_party/nlohmann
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
  flatbuffers:  # a generated header asserts exactly this version
    conda: linux-64/flatbuffers-23.3.3-hcb278e6_1.conda
    sha256: 4604e4a154ba2c8ec960d0568322578bd4aeb4e6eeb534db97885601ae355614
    subdir: include
    into: third_party/flatbuffers/include
  cutlass:  # AsyncMM.cu does not compile with 3.5
    pypi: nvidia_cutlass-3.4.1.0-py3-none-any.whl
    sha256: 743c0ef66233c6ffaf348d9509ddb541d5c68f320ae85076bec0c3e047964f15
    subdir: cutlass_library/source
    into: third_party/cutlass
  pybind11:
    pypi: pybind11-2.13.6-py3-none-any.whl
    sha256: 237c41e29157b962835d356b370ededd57594a26d5894a795960f0047cb5caf5
    subdir: pybind11/include
    into: third_party/pybind11/include
  ideep:
    when: features.onednn
    debian: {suite: trixie, package: ideep, file: ideep_0.0~git20250115.9873ffc.orig.tar.xz}
    sha256: de75239f0a6fe5216d4a3d7454f1804df2d1147bd5e50e971cdeb7f48905a686
    into: third_party/ideep
  onednn:
    when: features.onednn
    debian: {suite: trixie, package: onednn, file: onednn_3.7.2+ds.orig.tar.xz}
    sha256: 0cc51ca26c1af6a2bb1e71e378e7046f3ceb3e71791ee9d4e246d50f904a6ea6
    into: third_party/ideep/mkl-dnn
  cudnn-frontend:
    when: features.cudnn
    pypi: nvidia_cudnn_frontend-1.8.0-cp311-cp311-manylinux_2_27_x86_64.manylinux_2_28_x86_64.whl
    sha256: e3abf6a1dc03999be12714cbaf719e1d5b5a59d9fd5fa5214bca1022f9edcb7f
    subdir: include
    into: third_party/cudnn_frontend/include

prepare:
  folders: [third_party/opentelemetry-cpp/api/include]
  write:  # setup.py takes these as the sign of a complete checkout
    third_party/cutlass/CMakeLists.txt: ""
    third_party/fbgemm/CMakeLists.txt: ""
    third_party/fbgemm/third_party/asmjit/CMakeLists.txt: ""

patches:
  - file: pytorch/include-guards.patch
    when: features.shortcuts
  - file: pytorch/no-ampere-only-kernels.patch
    when: features.shortcuts and cuda and ' 8.' not in ' ' ~ sms | join(' ')
  - file: pytorch/no-rpc-without-tensorpipe.patch
  - file: pytorch/optional-onednn-graph.patch
    when: features.onednn
  - file: pytorch/protobuf-3.21.patch
  - file: pytorch/tcp-store-without-libuv.patch
  - file: pytorch/unfold-one-sample-at-a-time.patch

env:
  USE_FBGEMM: "0"
  USE_FLASH_ATTENTION: "0"
  USE_ITT: "0"
  USE_KINETO: "0"
  USE_MEM_EFF_ATTENTION: "0"
  USE_MKLDNN: "{{ features.onednn | one_zero }}"
  USE_PYTORCH_QNNPACK: "0"
  USE_TENSORPIPE: "0"
  USE_XNNPACK: "0"

confirm:
  cache: {USE_MKLDNN: "{{ features.onednn | on_off }}"}

cmake:
  SLEEF_ENABLE_TLFLOAT: "OFF"  # it is cloned in mid-build

conditional:
  - when: features.shortcuts
    groups:
      # Not oneDNN or protobuf, whose groups mostly clash.
      files: ["aten/*", "c10/*", "caffe2/*", "torch/*", "third_party/gloo/*", "third_party/onnx/*"]
      size: 16
      cuda_size: 8
      alone:
        # Each takes minutes, so a group with it would hold up a build on many nodes.
        - aten/src/ATen/native/cuda/GridSampler.cu
        - aten/src/ATen/native/cuda/Indexing.cu
        - aten/src/ATen/native/cuda/LogcumsumexpKernel.cu
        - aten/src/ATen/native/cuda/ReduceNormKernel.cu
        - aten/src/ATen/cuda/cub-RadixSortPairs.cu
        # Its group would move it ahead of the file that defines its operators, which reorders their overloads.
        - aten/src/ATen/native/quantized/qlinear_unpack.cpp
        # These were seen to fall out of their groups.
        - aten/src/ATen/native/RangeFactories.cpp
        - aten/src/ATen/native/SparseTensorUtils.cpp
        - aten/src/ATen/native/SpectralOps.cpp
        - aten/src/ATen/native/TensorAdvancedIndexing.cpp
        - aten/src/ATen/native/TensorCompare.cpp
        - aten/src/ATen/native/TensorConversions.cpp
        - aten/src/ATen/native/TensorTransformations.cpp
        - aten/src/ATen/native/UnaryOps.cpp
        - aten/src/ATen/native/cpu/ScatterGatherKernel.cpp
        - aten/src/ATen/native/cpu/TensorCompareKernel.cpp
        - aten/src/ATen/native/cpu/group_norm_kernel.cpp
        - aten/src/ATen/native/cuda/DilatedMaxPool2d.cu
        - aten/src/ATen/native/cuda/RangeFactories.cu
        - aten/src/ATen/native/cudnn/MHA.cpp
        - aten/src/ATen/native/layer_norm.cpp
        - aten/src/ATen/native/nested/NestedTensorBackward.cpp
        - aten/src/ATen/native/nested/NestedTensorBinaryOps.cpp
        - aten/src/ATen/native/sparse/SparseCsrTensorMath.cpp
        - third_party/gloo/gloo/transport/tcp/loop.cc
        - third_party/onnx/onnx/defs/sequence/defs.cc
        - third_party/onnx/onnx/defs/tensor_proto_util.cc
        - torch/csrc/jit/passes/onnx/shape_type_inference.cpp
        - torch/csrc/jit/serialization/flatbuffer_serializer.cpp
      # The order of an operator's overloads is that in which they are defined.
      in_order: [RegisterOperators, TORCH_LIBRARY, TORCH_LIBRARY_FRAGMENT]
      # They only stop the compile when a header is included that the file should do without.
      harmless_macros: [TORCH_ASSERT_NO_OPERATORS, TORCH_ASSERT_ONLY_METHOD_OPERATORS]
  - when: features.onednn
    cmake: {ONEDNN_BUILD_GRAPH: "OFF"}

suites:
  upstream:
    folder: test
    files: [test_torch.py, test_autograd.py, test_nn.py, nn/test_convolution.py, test_ops.py, test_linalg.py, test_jit.py,
            test_serialization.py, test_mkldnn.py, functorch/test_vmap.py]
    # Today's pytest refuses a hook in its conftest.py.
    needs: {pytest: "==7.3.2", expecttest: "", hypothesis: "", packaging: "", psutil: "", pyyaml: "", scipy: ""}
    env: {OMP_NUM_THREADS: "1"}  # its tensors are small, and idle threads spin
    sample: 600
    timeout_seconds: 300
    known_failures:
      "nn/test_convolution.py::*::test_permute_conv2d_issue_120211": Without oneDNN, it takes minutes.
      "test_jit.py::TestScript::test_if_is_none_dispatch": It counts "if" in a graph with its own path, which has "verify".
      # These fail on the official wheel too.
      "test_jit.py::TestBackends::test_errors": It loads a library of PyTorch's C++ tests, which are not built.
      "test_jit.py::TestTorchbind::*": It loads a library of PyTorch's C++ tests, which are not built.
      "test_jit.py::TestWarn::*": It looks for a warning on standard error, and pytest takes warnings.
      "test_serialization.py::*::test_weights_only_safe_globals_*": It expects its own file to be __main__.

estimate: {download_gb: 0.2}

checks:
  convolves: {file: checks/torch_convolves.py}
  agrees-without-onednn: {file: checks/torch_agrees_without_onednn.py, when: features.onednn}
