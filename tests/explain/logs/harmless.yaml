# Each diagnostic is a tool's own, from the public report named. Paths are shortened, and the lines around it are
# cut or made up. The causes are model-labelled. `says` lists what the summary, fix or command must hold.
- source: https://github.com/lfranke/TRIPS/issues/47
  cause: none
  log: |
    CMake Warning at cuda.cmake:214 (message):
      Failed to compute shorthash for libnvrtc.so
    -- Automatic GPU detection failed. Building for common architectures.
    -- Autodetected CUDA architecture(s): 3.5;5.0;5.2;6.0;6.1;7.0;7.5;8.0;8.6;8.6+PTX
- source: https://github.com/apache/mxnet/issues/9599
  cause: none
  log: |
    OSError: libmxnet.so: undefined symbol: _ZN5mxnet2op12CuDNNAlgoRegINS0_18DeconvolutionParamEE3GetEv
- source: https://github.com/DeadSix27/waifu2x-converter-cpp/issues/159
  cause: none
  log: |
    CUDA_TOOLKIT_ROOT_DIR not found or specified
    -- Could NOT find CUDA (missing: CUDA_TOOLKIT_ROOT_DIR CUDA_NVCC_EXECUTABLE CUDA_INCLUDE_DIRS CUDA_CUDART_LIBRARY)
    -- CUDA not found. disabled.
    -- Configuring done
- source: https://github.com/apache/mxnet/issues/20346
  cause: none
  log: |
    [15:05:53] ../src/base.cc:80: cuDNN lib mismatch: linked-against version 8101 != compiled-against version 8100.  Set MXNET_CUDNN_LIB_CHECKING=0 to quiet this warning.
- source: https://github.com/ijl/orjson/issues/480
  cause: none
  log: |2
                raise AttributeError(
                    f"`np.{attr}` was removed in the NumPy 2.0 release. "
- source: https://github.com/pytorch/translate/issues/647
  cause: none
  log: |
    HTTP request sent, awaiting response... 403 Forbidden
    2019-09-27 14:51:33 ERROR 403: Forbidden.
- source: https://github.com/pytorch/pytorch/issues/94695
  cause: none
  log: |
    other = torch.rand([0, 16, 5294285560538976914], dtype=torch.float32)
    res = torch.matmul(input=input, other=other)
    Segmentation fault (core dumped)
- source: https://github.com/pytorch/pytorch/issues/115731
  cause: none
  log: |
    a = torch.tensor([2], dtype=torch.float16)
    print(torch.mul(a, b))
    python[2444066]: segfault at 0 ip 00007f8c393f8fa0 sp 00007fff645121c0 error 4 in libtorch_cpu.so[7f8c3559b000+16079000]
- source: https://github.com/pmodels/yaksa/issues/260
  cause: none
  log: |
    -- Could NOT find MKL (missing: MKL_INCLUDE_DIR)
    -- Performing Test COMPILER_SUPPORTS_AVX512 - Failed
    nvcc warning : Support for offline compilation for architectures prior to '<compute/sm/lto>_75' will be removed in a future release (Use -Wno-deprecated-gpu-targets to suppress warning).
    [4000/7300] Building CXX object c10/CMakeFiles/c10.dir/util/error.cpp.o
    [7299/7300] Install the project...
    Successfully installed torch-2.8.0
- source: https://github.com/pytorch/pytorch/issues/166580
  cause: none
  log: |
    running build_ext
    W0101 09:00:00.000000 100 torch/utils/cpp_extension.py:531] There are no /usr/bin/g++-14 version bounds defined for CUDA version 13.0
    UserWarning: TORCH_CUDA_ARCH_LIST is not set, all archs for visible cards are included for compilation.
    [2/2] linking /data/ext/build/_C.so
    Successfully installed myext-0.1.0
- source: https://github.com/ICLDisco/parsec/issues/555
  cause: none
  log: |
    CMake Warning (dev) in tests/unit/CMakeLists.txt:
      Policy CMP0104 is not set: CMAKE_CUDA_ARCHITECTURES now detected for NVCC,
      empty CUDA_ARCHITECTURES not allowed.
      CUDA_ARCHITECTURES is empty for target "core-unittests-ttg-mad".
