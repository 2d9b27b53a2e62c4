# PyTorch 1.5 to 1.13. The releases are in releases/pytorch.yaml.
format: 1
extends: pytorch-base
abstract: true

omits:
  - MKL (so no FFT on the CPU before 1.9)
  - MAGMA (so fewer LAPACK routines on the GPU)
  - NNPACK
  - Caffe2's operators
  - CUPTI (so the profiler does not trace the GPU)

cxx_standard: 14
accepts: {gcc: "<=11", cudnn: ">=7,<=8"}  # the bundled gloo does not compile with GCC 12

patches:
  - {file: pytorch/complex-dot-through-cblas.patch, when: "version is within('1.13')"}
  - {file: pytorch/no-compiler-path-1.13.patch, when: "version is within('1.13')"}
  - {file: pytorch/relative-kernel-includes.patch, when: "version is within('1.13')"}
  - {file: pytorch/include-guards-1.13.patch, when: "version is within('1.13.1') and features.shortcuts"}
  - {file: pytorch/rolled-strided-loops.patch, when: "version is within('1.13.1') and features.shortcuts and cuda"}

needs:
  pypi: {wheel: "<0.46"}  # setup.py needs wheel's own bdist_wheel
  checks: {numpy: "<2"}

conditional:
  - when: version is within('<=1.10')
    needs:
      pypi:  # each as close to its time as works
        cmake: ">=3.21,<3.22"
        numpy: "<1.20"  # a wheel that is built with an old NumPy runs with the later 1.x too
        pyyaml: "<6"
        setuptools: "<60"  # 60 replaces Python's distutils, which setup.py patches
    env: {BUILD_CAFFE2_OPS: "0"}
  - when: version is within('>=1.11')
    needs:
      pypi:
        cmake: ">=3.21,<3.27"  # 3.27 starts to remove FindCUDA and FindPythonLibs
        numpy: "<2"
        setuptools: "<70"  # 70 removes pkg_resources.packaging, which these releases import
  - {when: "version is within('<=1.7')", needs: {checks: {future: ""}}}
  - {when: "version is within('1.7.0')", needs: {checks: {dataclasses: ""}}}
  - when: version is within('<=1.11')
    cmake: {WITH_BLAS: open}  # ATen searches for BLAS and LAPACK again, by this name
  - when: version is within('>=1.7,<=1.12')  # complex-dot-through-cblas.patch says why
    cmake: {BLAS_USE_CBLAS_DOT: "ON"}
  - when: version is within('>=1.8')
    cmake: {LIBKINETO_NOCUPTI: "ON"}
  - when: version is within('>=1.10,<=1.11')
    env: {USE_BREAKPAD: "0"}  # it does not compile with later glibc headers: pytorch/pytorch#70297
  - when: version is within('>=1.6') and glibc is within('<2.27')
    cmake: {TP_ENABLE_SHM: "OFF"}  # TensorPipe's shared-memory transport has failed on CentOS 7's kernel
  - when: version is within('1.13') and features.shortcuts
    env: {USE_PRECOMPILED_HEADERS: "1"}
    groups:
      files: ["aten/*", "c10/*", "caffe2/*", "functorch/*", "torch/*", "third_party/gloo/*", "third_party/onnx/*"]
      size: 16
      cuda_size: 8
      alone:
        # Its group would move it ahead of the file that defines its operators, which reorders their overloads.
        - aten/src/ATen/native/quantized/qlinear_unpack.cpp
        # Its group would move it ahead of the file that registers the classes of its operators, and the import aborts.
        - torch/csrc/distributed/c10d/OpsImpl.cpp
        # Thrust's algorithms need CUB in its own namespace, and PyTorch's other files move it into another.
        - aten/src/ATen/native/cuda/LegacyThrustHelpers.cu
        - aten/src/ATen/native/cuda/SortImpl.cu
        - aten/src/ATen/native/cuda/TensorModeKernel.cu
        # These were seen to fall out of their groups.
        - aten/src/ATen/core/register_symbols.cpp
        - aten/src/ATen/functorch/BatchRulesModules.cpp
        - aten/src/ATen/native/SpectralOps.cpp
        - aten/src/ATen/native/TensorAdvancedIndexing.cpp
        - aten/src/ATen/native/TensorCompare.cpp
        - aten/src/ATen/native/TensorConversions.cpp
        - aten/src/ATen/native/cpu/MultinomialKernel.cpp
        - aten/src/ATen/native/cpu/TensorCompareKernel.cpp
        - aten/src/ATen/native/cpu/group_norm_kernel.cpp
        - aten/src/ATen/native/cuda/DilatedMaxPool2d.cu
        - aten/src/ATen/native/cudnn/LossCTC.cpp
        - aten/src/ATen/native/layer_norm.cpp
        - aten/src/ATen/native/nested/NestedTensorBackward.cpp
        - aten/src/ATen/native/nested/NestedTensorMath.cpp
        - aten/src/ATen/native/sparse/SparseCsrTensorMath.cpp
        - third_party/gloo/gloo/transport/tcp/loop.cc
        - third_party/onnx/onnx/defs/sequence/defs.cc
        - third_party/onnx/onnx/defs/tensor_proto_util.cc
        - torch/csrc/cuda/python_nccl.cpp
        - torch/csrc/jit/codegen/cuda/python_frontend/fusion_cache.cpp
        - torch/csrc/jit/codegen/cuda/python_frontend/fusion_definition.cpp
        - torch/csrc/jit/frontend/tracer.cpp
        - torch/csrc/jit/passes/onnx/shape_type_inference.cpp
      # The order of an operator's overloads is that in which they are defined.
      in_order: [RegisterOperators, TORCH_LIBRARY, TORCH_LIBRARY_FRAGMENT]
      # They only stop the compile when a header is included that the file should do without.
      harmless_macros: [TORCH_ASSERT_NO_OPERATORS, TORCH_ASSERT_ONLY_METHOD_OPERATORS]
    # FindAVX.cmake would run its probes, and so choose the kernels by the builder's CPU. These are their answers for the
    # target. A level, such as x86_64_v2, stands for every later CPU too. The AVX-512 kernels need GCC 9.
    cmake:
      CXX_HAS_AVX2_1: "OFF"
      CXX_HAS_AVX2_2: "{{ (cpu.name.startswith('x86_64') or 'avx2' in cpu.features) | on_off }}"
      CXX_HAS_AVX512_1: "OFF"
      CXX_HAS_AVX512_2: >-
        {{ ((cpu.name.startswith('x86_64') or 'avx512bw' in cpu.features) and gcc is within('>=9')) | on_off }}
  - when: version is within('1.13') and cuda and sms[-1] is within('<7.5')
    env: {USE_FLASH_ATTENTION: "0"}  # its kernels run only on 7.5 and later

suites:  # tried on 1.13
  upstream:
    folder: test
    files: [test_torch.py, test_autograd.py, test_nn.py, test_ops.py, test_linalg.py, test_jit.py, test_serialization.py]
    # Its conftest.py takes private names from the pytest of its time.
    needs: {pytest: "==7.2.0", expecttest: "", hypothesis: "", packaging: "", psutil: "", pyyaml: "", scipy: "", six: "",
            setuptools: "<70"}
    env: {OMP_NUM_THREADS: "1"}  # its tensors are small, and idle threads spin
    sample: 300
    timeout_seconds: 300
    known_failures:  # each fails on the official 1.13.1 too
      "test_jit.py::TestBackends::test_errors": It loads a library of PyTorch's C++ tests, which are not built.
      "test_jit.py::TestTorchbind::*": It loads a library of PyTorch's C++ tests, which are not built.
      "test_jit.py::TestWarn::*": It looks for a warning on standard error, and pytest takes warnings.

checks:
  complex-dot-product:
    when: version is within('>=1.7,<=1.12')
    script: |
      import torch
      x = torch.tensor([1 + 2j, 3 - 1j])
      assert torch.dot(x, x).item() == 5 - 2j, torch.dot(x, x)
