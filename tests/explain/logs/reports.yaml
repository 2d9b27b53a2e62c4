# Each diagnostic is a tool's own, from the public report named. Paths are shortened, and the lines around it are
# cut or made up. The causes are model-labelled. `also` is a second cause that is as good.
- source: https://github.com/openxrlab/xrnerf/issues/30
  cause: arch-not-detected
  log: |
    #0 1.764 No CUDA runtime is found, using CUDA_HOME='/usr/local/cuda'
    #0 1.764 Building PyTorch extension for tiny-cuda-nn version 1.7
    #0 1.764 Traceback (most recent call last):
    #0 1.764   File "setup.py", line 49, in <module>
    #0 1.764 OSError: Unknown compute capability. Specify the target compute capabilities in the TCNN_CUDA_ARCHITECTURES environment variable or install PyTorch with the CUDA backend to detect it automatically.
    ERROR: failed to solve: process "/bin/sh -c cd tiny-cuda-nn/bindings/torch && python setup.py install" did not complete successfully: exit code: 1
- source: https://github.com/facebookresearch/3detr/issues/59
  cause: arch-too-new-for-toolkit
  log: |
    building 'pointnet2._ext' extension
    FAILED: build/temp.linux-x86_64-cpython-38/_ext_src/src/ball_query_gpu.o
    nvcc fatal   : Unsupported gpu architecture 'compute_89'
    ninja: build stopped: subcommand failed.
    RuntimeError: Error compiling objects for extension
- source: https://github.com/chengzhag/Implicit3DUnderstanding/issues/14
  cause: arch-too-old-for-toolkit
  log: |
    [ 50%] Building NVCC (Device) object CMakeFiles/fusion_gpu.dir/fusion_gpu_generated_fusion.cu.o
    nvcc fatal   : Unsupported gpu architecture 'compute_30'
    CMake Error at fusion_gpu_generated_fusion.cu.o.Release.cmake:220 (message):
      Error generating
    make: *** [Makefile:84: all] Error 2
- source: https://github.com/astral-sh/uv/issues/15098
  cause: build-isolation
  log: |
    Resolved 66 packages in 1.25s
      × Failed to build `auto-gptq==0.7.1`
      ├─▶ The build backend returned an error
      ╰─▶ Call to `setuptools.build_meta:__legacy__.build_wheel` failed (exit status: 1)
          [stdout]
          Building cuda extension requires PyTorch (>=1.13.0) being installed, please install PyTorch first: No
          module named 'torch'
          hint: This usually indicates a problem with the package or the build environment.
- source: https://github.com/rusty1s/pytorch_scatter/issues/265
  cause: build-isolation
  log: |
    Resolved 24 packages in 412ms
      × Failed to build `torch-scatter==2.1.2`
      ├─▶ The build backend returned an error
      ╰─▶ Call to `setuptools.build_meta:__legacy__.build_wheel` failed (exit
          status: 1)
          [stderr]
          Traceback (most recent call last):
            File
          "/work/.cache/uv/builds-v0/.tmpXjIkz9/lib/python3.12/site-packages/setuptools/build_meta.py",
          line 317, in run_setup
              exec(code, locals())
            File "<string>", line 8, in <module>
          ModuleNotFoundError: No module named 'torch'
- source: https://github.com/huggingface/lerobot/issues/2624
  cause: build-isolation
  log: |2
      Building wheel for egl_probe (pyproject.toml) ... error
      error: subprocess-exited-with-error
          running build_ext
          Traceback (most recent call last):
            File "/opt/conda/envs/lerobot/bin/cmake", line 3, in <module>
              from cmake import cmake
          ModuleNotFoundError: No module named 'cmake'
          Traceback (most recent call last):
            File "/tmp/pip-build-env-uc6bf2di/overlay/lib/python3.10/site-packages/setuptools/build_meta.py", line 439, in build_wheel
          subprocess.CalledProcessError: Command '['cmake', '--version']' returned non-zero exit status 1.
      ERROR: Failed building wheel for egl_probe
- source: https://github.com/ultralytics/ultralytics/issues/7713
  cause: built-without-cuda
  log: |
    Validating on 128 images with device cuda:0
    Traceback (most recent call last):
      File "/env/lib/python3.10/site-packages/torchvision/ops/boxes.py", line 41, in nms
        return torch.ops.torchvision.nms(boxes, scores, iou_threshold)
    NotImplementedError: Could not run 'torchvision::nms' with arguments from the 'CUDA' backend.
- source: https://github.com/bitsandbytes-foundation/bitsandbytes/issues/399
  cause: built-without-cuda
  also: cuda-library-missing
  log: |
    CUDA_SETUP: WARNING! libcudart.so not found in any environmental path. Searching in backup paths...
    CUDA SETUP: Highest compute capability among GPUs detected: 7.0
    CUDA SETUP: Loading binary /env/lib/python3.10/site-packages/bitsandbytes/libbitsandbytes_cpu.so...
    /env/lib/python3.10/site-packages/bitsandbytes/cextension.py:33: UserWarning: The installed version of bitsandbytes was compiled without GPU support. 8-bit optimizers, 8-bit multiplication, and GPU quantization are unavailable.
    Traceback (most recent call last):
      File "/env/lib/python3.10/site-packages/bitsandbytes/functional.py", line 1616, in get_colrow_absmax
    AttributeError: /env/lib/python3.10/site-packages/bitsandbytes/libbitsandbytes_cpu.so: undefined symbol: cget_col_row_stats
- source: https://github.com/traveller59/spconv/issues/109
  cause: cmake-too-old
  log: |
    running build_ext
    CMake Error at CMakeLists.txt:1 (cmake_minimum_required):
      CMake 3.13 or higher is required.  You are running version 3.5.1
    -- Configuring incomplete, errors occurred!
    subprocess.CalledProcessError: Command '['cmake', '/src/spconv', '-DCMAKE_BUILD_TYPE=Release']' returned non-zero exit status 1.
- source: https://github.com/ashawkey/diff-gaussian-rasterization/issues/26
  cause: compiler-cuda-clash
  also: compiler-too-new
  log: |2
          /usr/include/x86_64-linux-gnu/bits/mathcalls.h(59): error: identifier "_Float32" is undefined
          /usr/include/x86_64-linux-gnu/bits/mathcalls.h(62): error: identifier "_Float32" is undefined
          Error limit reached.
          100 errors detected in the compilation of "cuda_rasterizer/forward.cu".
          Compilation terminated.
      ERROR: Failed building wheel for diff_gaussian_rasterization
- source: https://github.com/facebookresearch/detectron2/issues/667
  cause: compiler-missing
  log: |2
        running build_ext
        Traceback (most recent call last):
          File "/src/detectron2/setup.py", line 141, in <module>
          File "/venv/lib/python3.6/site-packages/torch/utils/cpp_extension.py", line 139, in check_compiler_ok_for_platform
        subprocess.CalledProcessError: Command '['which', 'g++']' returned non-zero exit status 1.
    ERROR: Command errored out with exit status 1: python setup.py develop --no-deps Check the logs for full command output.
- source: https://github.com/graphdeco-inria/gaussian-splatting/issues/788
  cause: compiler-too-new
  log: |2
          cuda_rasterizer/rasterizer_impl.h(24): error: namespace "std" has no member "uintptr_t"
                    std::size_t offset = (reinterpret_cast<std::uintptr_t>(chunk) + alignment - 1) & ~(alignment - 1);
          1 error detected in the compilation of "cuda_rasterizer/rasterizer_impl.cu".
          ninja: build stopped: subcommand failed.
      ERROR: Failed building wheel for diff_gaussian_rasterization
- source: https://github.com/NVIDIA/TransformerEngine/issues/918
  cause: cuda-library-missing
  log: |2
          /opt/conda/envs/megatron/lib/python3.10/site-packages/torch/include/ATen/cudnn/cudnn-wrapper.h:3:10: fatal error: cudnn.h: No such file or directory
              3 | #include <cudnn.h>
                |          ^~~~~~~~~
          compilation terminated.
          ninja: build stopped: subcommand failed.
      ERROR: Failed building wheel for transformer_engine
- source: https://github.com/NX-AI/xlstm/issues/13
  cause: cuda-library-missing
  log: |
    FAILED: slstm_backward.cuda.o
    In file included from /opt/conda/envs/xlstm/include/cuda_fp16.h:4019,
                     from /opt/conda/envs/xlstm/include/cublas_api.h:77,
                     from src/cuda/slstm_backward.cu:22:
    /opt/conda/envs/xlstm/include/cuda_fp16.hpp:65:10: fatal error: nv/target: No such file or directory
    compilation terminated.
    ninja: build stopped: subcommand failed.
- source: https://github.com/PaddlePaddle/PaddleNLP/issues/8195
  cause: cuda-library-missing
  log: |
    [2024-03-27 06:33:22,299] [    INFO] - >>> [InferBackend] Use GPU to inference ...
    2024-03-27 06:33:23.219728338 [E:onnxruntime:Default, provider_bridge_ort.cc:1548 TryGetProviderInfo_CUDA] /onnxruntime_src/onnxruntime/core/session/provider_bridge_ort.cc:1209 onnxruntime::Provider& onnxruntime::ProviderLibrary::Get() [ONNXRuntimeError] : 1 : FAIL : Failed to load library libonnxruntime_providers_cuda.so with error: libcublasLt.so.11: cannot open shared object file: No such file or directory
    Traceback (most recent call last):
      File "predict.py", line 77, in <module>
    AssertionError
- source: https://github.com/OpenNMT/CTranslate2/issues/1826
  cause: cuda-library-missing
  also: cudnn-mismatch
  log: |
    INFO:faster_whisper:Processing audio with duration 01:10.400
    Unable to load any of {libcudnn_cnn.so.9.1.0, libcudnn_cnn.so.9.1, libcudnn_cnn.so.9, libcudnn_cnn.so}
    Invalid handle. Cannot load symbol cudnnCreateConvolutionDescriptor
    Aborted (core dumped)
- source: https://github.com/jax-ml/jax/issues/15361
  cause: cudnn-mismatch
  log: |
    2023-07-31 01:53:45.016563: E external/xla/xla/stream_executor/cuda/cuda_dnn.cc:427] Loaded runtime CuDNN library: 8.5.0 but source was compiled with: 8.6.0.  CuDNN library needs to have matching major version and equal or higher minor version. If using a binary install, upgrade your CuDNN library.  If building from sources, make sure the library loaded at runtime is compatible with the version specified during compile configuration.
    Traceback (most recent call last):
      File "train.py", line 29, in <module>
        key = jax.random.PRNGKey(0)
    jaxlib.xla_extension.XlaRuntimeError: FAILED_PRECONDITION: DNN library initialization failed.
- source: https://github.com/vllm-project/vllm/issues/13608
  cause: cxx-abi-mismatch
  also: extension-torch-mismatch
  log: |
    Traceback (most recent call last):
      File "/workspace/vllm/platforms/cuda.py", line 15, in <module>
        import vllm._C  # noqa
    ImportError: /workspace/vllm/_C.abi3.so: undefined symbol: _ZN5torch3jit17parseSchemaOrNameERKSsb
- source: https://github.com/Dao-AILab/flash-attention/issues/1783
  cause: cxx-abi-mismatch
  log: |
    Loading checkpoint configuration
    Traceback (most recent call last):
      File "/env/lib/python3.11/site-packages/flash_attn/__init__.py", line 3, in <module>
        from flash_attn.flash_attn_interface import (
    ImportError: /path/to/flash_attn_2_cuda.cpython-311-x86_64-linux-gnu.so: undefined symbol: _ZN3c105ErrorC2ENS_14SourceLocationENSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEE
- source: https://github.com/soumith/cudnn.torch/issues/248
  cause: disk-full
  log: |
    /usr/include/x86_64-linux-gnu/bits/mathcalls.h(234) (col. 12): catastrophic error: error while writing generated C++ file: No space left on device
    1 catastrophic error detected in the compilation of "/tmp/tmpxft_00011170_00000000-5_THCTensorMathMagma.cpp4.ii".
    Compilation terminated.
    CMake Error at THC_generated_THCTensorMathMagma.cu.o.cmake:267 (message):
      Error generating file
- source: https://github.com/recommenders-team/recommenders/issues/1287
  cause: driver-library-mismatch
  log: |
    Traceback (most recent call last):
      File "/env/lib/python3.6/site-packages/fastai/utils/pynvml_gate.py", line 20, in load_pynvml_env
        pynvml.nvmlInit()
    pynvml.NVMLError_LibRmVersionMismatch: RM has detected an NVML/RM version mismatch.
- source: https://github.com/AIR-DISCOVER/ICRA2024-Sim2Real-AXS/issues/5
  cause: driver-too-old
  also: driver-library-mismatch
  log: |
    Traceback (most recent call last):
      File "/env/lib/python3.10/site-packages/torch/cuda/__init__.py", line 247, in _lazy_init
        torch._C._cuda_init()
    RuntimeError: Unexpected error from cudaGetDeviceCount(). Did you run some cuda functions before calling NumCudaDevices() that might have already set an error? Error 804: forward compatibility was attempted on non supported HW
- source: https://github.com/triton-lang/triton/issues/2971
  cause: driver-too-old
  also: ptx-too-new
  log: |
    Traceback (most recent call last):
      File "/srv/app/softmax.py", line 52, in softmax
      File "/usr/local/lib/python3.9/site-packages/triton/compiler/compiler.py", line 285, in _init_handles
    RuntimeError: Triton Error [CUDA]: device kernel image is invalid.
- source: https://github.com/microsoft/onnxruntime/issues/24911
  cause: executable-stack
  log: |
    08:31:41: Traceback (most recent call last):
    08:31:41:   File "/env/lib/python3.13/site-packages/onnxruntime/capi/_pybind_state.py", line 32, in <module>
    08:31:41:     from .onnxruntime_pybind11_state import *  # noqa
    08:31:41: ImportError: /env/lib/python3.13/site-packages/onnxruntime/capi/onnxruntime_pybind11_state.cpython-313-x86_64-linux-gnu.so: cannot enable executable stack as shared object requires: Invalid argument
- source: https://github.com/yangli18/hand_detection/issues/3
  cause: extension-torch-mismatch
  log: |
    Traceback (most recent call last):
      File "build.py", line 3, in <module>
        from torch.utils.ffi import create_extension
      File "/venv/lib/python3.5/site-packages/torch/utils/ffi/__init__.py", line 1, in <module>
        raise ImportError("torch.utils.ffi is deprecated. Please use cpp extensions instead.")
    ImportError: torch.utils.ffi is deprecated. Please use cpp extensions instead.
- source: https://github.com/CharlesShang/DCNv2/issues/109
  cause: extension-torch-mismatch
  log: |
    src/cuda/dcn_v2_cuda.cu(107): error: identifier "THCState_getCurrentStream" is undefined
    src/cuda/dcn_v2_cuda.cu(126): error: identifier "THCudaBlas_SgemmBatched" is undefined
    src/cuda/dcn_v2_cuda.cu(273): error: identifier "THCudaBlas_Sgemm" is undefined
    3 errors detected in the compilation of "src/cuda/dcn_v2_cuda.cu".
    error: command '/usr/local/cuda/bin/nvcc' failed with exit status 1
- source: https://github.com/pytorch/audio/issues/99
  cause: extension-torch-mismatch
  log: |
    Traceback (most recent call last):
      File "/srv/audio/torchaudio/__init__.py", line 5, in <module>
        import _torch_sox
    ImportError: /usr/local/lib/python3.5/dist-packages/_torch_sox.cpython-35m-x86_64-linux-gnu.so: undefined symbol: _ZN2at19UndefinedTensorImpl10_singletonE
- source: https://github.com/pytorch/pytorch/issues/122494
  cause: extension-torch-mismatch
  log: |
    Traceback (most recent call last):
      File "/srv/app/classify.py", line 4, in <module>
        import torchvision
      File "/env/lib/python3.10/site-packages/torchvision/_meta_registrations.py", line 164, in <module>
        def meta_nms(dets, scores, iou_threshold):
    RuntimeError: operator torchvision::nms does not exist
- source: https://github.com/pytorch/audio/issues/2525
  cause: extension-torch-mismatch
  log: |
    Traceback (most recent call last):
      File "/env/lib/python3.10/site-packages/torchaudio/_extension.py", line 27, in <module>
        _init_extension()
      File "/env/lib/python3.10/site-packages/torch/_ops.py", line 110, in load_library
        ctypes.CDLL(path)
    OSError: libtorch_hip.so: cannot open shared object file: No such file or directory
- source: https://github.com/yangjianxin1/Firefly/issues/258
  cause: extension-torch-mismatch
  log: |
    WARNING[XFORMERS]: xFormers can't load C++/CUDA extensions. xFormers was built for:
        PyTorch 2.3.0+cu121 with CUDA 1201 (you have 2.1.0+cu121)
        Python  3.10.14 (you have 3.10.0)
      Memory-efficient attention, SwiGLU, sparse and more won't be available.
    Traceback (most recent call last):
      File "/env/lib/python3.10/site-packages/xformers/ops/fmha/dispatch.py", line 63, in _run_priority_list
        raise NotImplementedError(msg)
    NotImplementedError: No operator found for `memory_efficient_attention_forward` with inputs:
         query       : shape=(1, 1024, 8, 4, 128) (torch.float32)
- source: https://github.com/vllm-project/vllm/issues/3147
  cause: extension-torch-mismatch
  log: |
    Traceback (most recent call last):
      File "/env/lib/python3.10/site-packages/vllm/model_executor/layers/activation.py", line 9, in <module>
        from vllm._C import ops
    ImportError: /usr/local/lib/python3.10/dist-packages/vllm/_C.cpython-310-x86_64-linux-gnu.so: undefined symbol: _ZN2at4_ops15to_dtype_layout4callERKNS_6TensorEN3c108optionalINS5_10ScalarTypeEEENS6_INS5_6LayoutEEENS6_INS5_6DeviceEEENS6_IbEEbbNS6_INS5_12MemoryFormatEEE
- source: https://github.com/Pose-Group/DCPose/issues/35
  cause: extension-torch-mismatch
  log: |
    building 'deform_conv_cuda' extension
    src/deform_conv_cuda.cpp:559:3: error: ‘AT_CHECK’ was not declared in this scope; did you mean ‘DCHECK’?
      559 |   AT_CHECK(input.is_contiguous(), "input tensor has to be contiguous");
          |   ^~~~~~~~
          |   DCHECK
    error: command '/usr/bin/gcc' failed with exit code 1
- source: https://github.com/rusty1s/pytorch_sparse/issues/346
  cause: glibc-too-old
  certain: false
  log: |
    /env/lib/python3.10/site-packages/torch_geometric/typing.py:101: UserWarning: An issue occurred while importing 'torch-sparse'. Disabling its usage. Stacktrace: /lib64/libm.so.6: version `GLIBC_2.29' not found (required by /env/lib/python3.10/site-packages/torch_sparse/_metis_cuda.so)
      warnings.warn(f"An issue occurred while importing 'torch-sparse'. "
    Traceback (most recent call last):
      File "train.py", line 31, in <module>
    ImportError: 'SparseTensor' requires 'torch-sparse'
- source: https://github.com/pytorch/pytorch/issues/14274
  cause: glibc-too-old
  log: |
    Traceback (most recent call last):
      File "/env/lib/python3.6/site-packages/torch/__init__.py", line 84, in <module>
        from torch._C import *
    ImportError: /lib64/libc.so.6: version 'GLIBC_2.14' not found (required by /env/lib/python3.6/site-packages/torch/lib/libshm.so)
- source: https://github.com/mit-han-lab/llm-awq/issues/89
  cause: gpu-lacks-feature
  log: |
    ptxas /tmp/tmpxft_00001f6c_00000000-6_gemm_cuda_gen.ptx, line 1866; error   : Feature '.m16n8k16' requires .target sm_80 or higher
    ptxas /tmp/tmpxft_00001f6c_00000000-6_gemm_cuda_gen.ptx, line 1874; error   : Feature 'ldmatrix' requires .target sm_75 or higher
    ptxas fatal   : Ptx assembly aborted due to errors
    ninja: build stopped: subcommand failed.
    RuntimeError: Error compiling objects for extension
- source: https://github.com/kijai/ComfyUI-WanVideoWrapper/issues/724
  cause: gpu-lacks-feature
  log: |
    Traceback (most recent call last):
      File "/env/lib/python3.10/site-packages/triton/compiler/compiler.py", line 278, in compile
        module = src.make_ir(options, codegen_fns, module_map, context)
    triton.compiler.errors.CompilationError: at 1:0:
    def triton_poi_fused__to_copy_0(in_ptr0, out_ptr0, xnumel, XBLOCK : tl.constexpr):
    ^
    ValueError("type fp8e4nv not supported in this architecture. The supported fp8 dtypes are ('fp8e4b15', 'fp8e5')")
- source: https://github.com/verl-project/verl/issues/2594
  cause: gpu-lacks-feature
  log: |
    (WorkerDict pid=4121) Loading model weights
    Traceback (most recent call last):
      File "/env/lib/python3.10/site-packages/vllm/worker/worker.py", line 168, in init_device
        _check_if_gpu_supports_dtype(self.model_config.dtype)
    ValueError: Bfloat16 is only supported on GPUs with compute capability of at least 8.0. Your Tesla V100-SXM2-32GB GPU has compute capability 7.0. You can use float16 instead by explicitly setting the`dtype` flag in CLI, for example: --dtype=half.
- source: https://github.com/NVIDIA/FasterTransformer/issues/250
  cause: gpu-lacks-feature
  log: |
    [  9%] Building CUDA object src/fastertransformer/kernels/CMakeFiles/custom_ar_kernels.dir/custom_ar_kernels.cu.o
    ptxas /tmp/tmpxft_000039cf_00000000-6_custom_ar_kernels.ptx, line 603; error   : Feature '.release' requires .target sm_70 or higher
    ptxas /tmp/tmpxft_000039cf_00000000-6_custom_ar_kernels.ptx, line 614; error   : Feature '.acquire' requires .target sm_70 or higher
    ptxas fatal   : Ptx assembly aborted due to errors
    make: *** [Makefile:136: all] Error 2
- source: https://github.com/pytorch/pytorch/issues/1040
  cause: gpu-not-visible
  log: |
    + CUDA_VISIBLE_DEVICES=2 python main.py
    THCudaCheck FAIL file=torch/csrc/cuda/Module.cpp line=109 error=38 : no CUDA-capable device is detected
    Files already downloaded
    Train Epoch: 1 [0/60000 (0%)] Loss: 2.301144
- source: https://github.com/jax-ml/jax/issues/6671
  cause: illegal-instruction
  log: |
    $ python
    Python 3.9.3 on linux
    >>> import jax
    Illegal instruction (core dumped)
- source: https://github.com/pytorch/pytorch/issues/62650
  cause: library-shadowed
  also: extension-torch-mismatch
  log: |
    Traceback (most recent call last):
      File "/env/lib/python3.6/site-packages/torch/__init__.py", line 195, in <module>
        from torch._C import *
    ImportError: /opt/code/libtorch/lib/libtorch_python.so: undefined symbol: PyThread_tss_alloc
- source: https://github.com/deepspeedai/DeepSpeed/issues/4257
  cause: libstdcxx-too-old
  log: |
    Loading extension module cpu_adam...
    Traceback (most recent call last):
      File "/env/lib/python3.9/site-packages/deepspeed/ops/op_builder/builder.py", line 489, in jit_load
    ImportError: /env/lib/python3.9/site-packages/snappy/../../.././libstdc++.so.6: version GLIBCXX_3.4.29' not found (required by /cache/torch_extensions/py39_cu117/cpu_adam/cpu_adam.so)
    Exception ignored in: <function DeepSpeedCPUAdam.__del__ at 0x7f51c0a1d3a0>
    AttributeError: 'DeepSpeedCPUAdam' object has no attribute 'ds_opt_adam'
- source: https://github.com/facebookresearch/fairseq/issues/24
  cause: linker-sysroot-mismatch
  log: |
    gcc -pthread -shared -B /opt/conda/envs/fairseq/compiler_compat -Wl,--sysroot=/ build/dl.o -o build/_dl.cpython-36m-x86_64-linux-gnu.so
    /opt/conda/envs/fairseq/compiler_compat/ld: cannot find -lpthread
    /opt/conda/envs/fairseq/compiler_compat/ld: cannot find -lc
    collect2: error: ld returned 1 exit status
    error: command 'gcc' failed with exit status 1
- source: https://github.com/pytorch/pytorch/issues/4025
  cause: mkl-mismatch
  log: |
    Traceback (most recent call last):
      File "/env/lib/python3.5/site-packages/torch/__init__.py", line 56, in <module>
        from torch._C import *
    ImportError: libmkl_gf_lp64.so: cannot open shared object file: No such file or directory
- source: https://github.com/unlimblue/KNN_CUDA/issues/14
  cause: ninja-missing
  log: |
    Traceback (most recent call last):
      File "/opt/conda/envs/pt/lib/python3.7/site-packages/torch/utils/cpp_extension.py", line 1430, in verify_ninja_availability
        raise RuntimeError("Ninja is required to load C++ extensions")
    RuntimeError: Ninja is required to load C++ extensions
- source: https://github.com/pytorch/pytorch/issues/6515
  cause: no-kernel-image
  log: |
    /env/lib/python2.7/site-packages/torch/cuda/__init__.py:97: UserWarning:
        Found GPU0 GeForce 820M which is of cuda capability 2.1.
        PyTorch no longer supports this GPU because it is too old.
    Traceback (most recent call last):
      File "eval.py", line 122, in <module>
    RuntimeError: cuda runtime error (48): no kernel image is available for execution on the device
- source: https://github.com/Dao-AILab/flash-attention/issues/773
  cause: no-network
  log: |2
      × python setup.py bdist_wheel did not run successfully.
          fatal: not a git repository (or any of the parent directories): .git
          torch.__version__  = 2.1.2+cu121
          running bdist_wheel
          Guessing wheel URL:  https://github.com/Dao-AILab/flash-attention/releases/download/v2.4.2/flash_attn-2.4.2+cu122torch2.1cxx11abiFALSE-cp310-cp310-linux_x86_64.whl
          error: <urlopen error [Errno 110] Connection timed out>
      ERROR: Failed building wheel for flash-attn
- source: https://github.com/nv-tlabs/datasetGAN_release/issues/49
  cause: none
  log: |
    Traceback (most recent call last):
      File "make_training_data.py", line 112, in prepare_data
      File "/env/lib/python3.10/site-packages/torch/nn/functional.py", line 1848, in linear
        return torch._C._nn.linear(input, weight, bias)
    RuntimeError: mat1 and mat2 shapes cannot be multiplied (1x18 and 512x1024)
- source: https://github.com/hollowstrawberry/kohya-colab/issues/194
  cause: none
  log: |
    An NVIDIA GPU may be present on this machine, but a CUDA-enabled jaxlib is not installed. Falling back to cpu.
    accelerator device: cuda
    steps: 100%|##########| 900/900 [12:30<00:00,  1.20it/s, avr_loss=0.104]
    model saved.
- source: https://github.com/haofeixu/aanet/issues/91
  cause: none
  log: |
    torch/utils/cpp_extension.py:381: UserWarning: Attempted to use ninja as the BuildExtension backend but we could not find ninja.. Falling back to using the slow distutils backend.
    torch/utils/cpp_extension.py:788: UserWarning: The detected CUDA version (11.4) has a minor version mismatch with the version that was used to compile PyTorch (11.3). Most likely this shouldn't be a problem.
      warnings.warn(CUDA_MISMATCH_WARN.format(cuda_str_version, torch.version.cuda))
    building 'deform_conv_cuda' extension
    copying build/lib.linux-x86_64-3.7/deform_conv_cuda.cpython-37m-x86_64-linux-gnu.so ->
- source: https://github.com/MIT-SPARK/ROBIN/issues/5
  cause: none
  log: |2
      ERROR: pip's dependency resolver does not currently take into account all the packages that are installed. This behaviour is the source of the following dependency conflicts.
      tensorflow 2.10.0 requires protobuf<3.20,>=3.9.2, but you have protobuf 3.20.3 which is incompatible.
      Installing build dependencies ... done
      Could not determine CMake version via --version, got '' 'Traceback (most recent call last):\n  File "/opt/.local/bin/cmake", line 5, in <module>\n    from cmake import cmake\nModuleNotFoundError: No module named \'cmake\'\n'
      Getting requirements to build wheel ... done
      Installing backend dependencies ... done
      Building wheel for spark_robin (pyproject.toml) ... done
    Successfully installed spark_robin-1.2.0
- source: https://github.com/milesial/Pytorch-UNet/issues/258
  cause: none
  log: |
    /pytorch/aten/src/THCUNN/SpatialClassNLLCriterion.cu:106: cunn_SpatialClassNLLCriterion_updateOutput_kernel: block: [0,0,0], thread: [725,0,0] Assertion `t >= 0 && t < n_classes` failed
    Traceback (most recent call last):
      File "train.py", line 86, in train_net
        epoch_loss += loss.item()
    RuntimeError: CUDA error: device-side assert triggered
- source: https://github.com/Dao-AILab/flash-attention/issues/564
  cause: none
  log: |
    Traceback (most recent call last):
      File "generate.py", line 30, in <module>
        out = model.generate(**inputs)
      File "/env/lib/python3.10/site-packages/flash_attn/ops/triton/rotary.py", line 200, in apply_rotary
    ValueError: Cannot find backend for cpu
- source: https://github.com/wuhuikai/FastFCN/issues/44
  cause: none
  log: |2
                                   !! WARNING !!
    Your compiler (c++) is not compatible with the compiler Pytorch was
    built with for this platform, which is g++ on linux. Please
    use g++ to to compile your extension. Alternatively, you may
    compile PyTorch from source using c++, and then you can also use
    c++ to compile your extension.
                                  !! WARNING !!
    [4/4] c++ operator.o roi_align_cpu.o -shared -o enclib_cpu.so
    Loading extension module enclib_cpu...
- source: https://github.com/awslabs/gluonts/issues/2509
  cause: numpy-incompatible
  log: |
    Traceback (most recent call last):
      File "/env/lib/python3.10/site-packages/gluonts/mx/__init__.py", line 21, in <module>
        import mxnet as mx
      File "/env/lib/python3.10/site-packages/mxnet/numpy/utils.py", line 37, in <module>
        bool = onp.bool
    AttributeError: module 'numpy' has no attribute 'bool'
- source: https://github.com/vllm-project/vllm/issues/3180
  cause: out-of-memory
  log: |2
          FAILED: /tmp/tmpucwt.build-temp/csrc/quantization/gptq/q_gemm.o
          /usr/local/cuda/bin/nvcc -c csrc/quantization/gptq/q_gemm.cu -O2 -std=c++17 -gencode arch=compute_75,code=sm_75 --threads 8
          Killed
          [7/13] /usr/local/cuda/bin/nvcc -c csrc/cache_kernels.cu -O2 -std=c++17 --threads 8
          ninja: build stopped: subcommand failed.
          RuntimeError: Error compiling objects for extension
      ERROR: Failed building editable for vllm
- source: https://github.com/LeanModels/DFloat11/issues/19
  cause: ptx-too-new
  also: driver-too-old
  log: |
    Traceback (most recent call last):
      File "cupy/cuda/function.pyx", line 261, in cupy.cuda.function.Module.load_file
      File "cupy_backends/cuda/api/driver.pyx", line 63, in cupy_backends.cuda.api.driver.check_status
    cupy_backends.cuda.api.driver.CUDADriverError: CUDA_ERROR_UNSUPPORTED_PTX_VERSION: the provided PTX was compiled with an unsupported toolchain.
- source: https://github.com/tianzhi0549/FCOS/issues/71
  cause: python-headers-missing
  log: |
    In file included from /usr/local/lib/python3.6/dist-packages/torch/include/torch/csrc/Device.h:3:0,
                     from fcos_core/csrc/vision.cpp:2:
    /usr/local/lib/python3.6/dist-packages/torch/include/torch/csrc/python_headers.h:9:20: fatal error: Python.h: No such file or directory
    compilation terminated.
    error: command 'x86_64-linux-gnu-gcc' failed with exit status 1
- source: https://github.com/treygrainger/ai-powered-search/issues/46
  cause: rust-missing
  also: compiler-missing
  log: |
    #10 659.0   running build_ext
    #10 659.0   error: can't find Rust compiler
    #10 659.0   To update pip, run:
    #10 659.0       pip install --upgrade pip
    #10 659.0   ERROR: Failed building wheel for tokenizers
    #10 659.1 Failed to build tokenizers
- source: https://github.com/hongsukchoi/VideoMimic/issues/26
  cause: setuptools-too-new
  log: |
    Traceback (most recent call last):
      File "/opt/conda/envs/vm/bin/mim", line 3, in <module>
        from mim.cli import cli
      File "/opt/conda/envs/vm/lib/python3.12/site-packages/mim/commands/list.py", line 4, in <module>
        import pkg_resources
    ModuleNotFoundError: No module named 'pkg_resources'
- source: https://github.com/OpenPPL/ppl.cv/issues/132
  cause: source-too-old-for-toolkit
  log: |
    [ 98%] Building CUDA object CMakeFiles/pplcv_static.dir/src/ppl/cv/cuda/warpaffine.cu.o
    /src/ppl/cv/cuda/warp.hpp(25): error: texture is not a template
      static texture<uchar, 0x02,
             ^
    /src/ppl/cv/cuda/warp.hpp(72): error: no instance of overloaded function "tex2D" matches the argument list
                argument types are: (<error-type>, float, float)
    make: *** [Makefile:136: all] Error 2
- source: https://github.com/zjhellofss/KuiperLLama/issues/21
  cause: source-too-old-for-toolkit
  log: |
    [ 41%] Building CUDA object CMakeFiles/llama.dir/kernels/cuda/mha_kernel.cu.o
    kernels/cuda/mha_kernel.cu(27): error: namespace "cub" has no member "Max"
        max_val = BlockReduce(temp).Reduce(max_val, cub::Max());
    1 error detected in the compilation of "kernels/cuda/mha_kernel.cu".
    make: *** [Makefile:91: all] Error 2
- source: https://github.com/NVIDIA/MinkowskiEngine/issues/594
  cause: source-too-old-for-toolkit
  log: |
    src/3rdparty/concurrent_unordered_map.cuh(503): error: namespace "thrust" has no member "device"
          return thrust::count_if(thrust::device, m_hashtbl_values, m_hashtbl_values + m_capacity,
                                          ^
    1 error detected in the compilation of "src/broadcast_gpu.cu".
    error: command '/usr/local/cuda-12.1/bin/nvcc' failed with exit code 2
- source: https://github.com/AUTOMATIC1111/stable-diffusion-webui/issues/2047
  cause: submodule-missing
  log: |
    Installing xformers
      error: subprocess-exited-with-error
            File "/tmp/pip-install-3k/xformers/setup.py", line 157, in get_extensions
          RuntimeError: CUTLASS submodule not found. Did you forget to run `git submodule update --init --recursive` ?
          [end of output]
    error: metadata-generation-failed
- source: https://github.com/Guangxuan-Xiao/torch-int/issues/28
  cause: system-headers-missing
  also: linker-sysroot-mismatch
  log: |
    /usr/local/cuda-11.8/bin/nvcc -c torch_int/kernels/fused.cu -o build/fused.o -ccbin /opt/conda/envs/sq/bin/x86_64-conda-linux-gnu-cc
    In file included from /opt/conda/envs/sq/lib/python3.8/site-packages/torch/include/torch/csrc/python_headers.h:10,
                     from torch_int/kernels/fused.cu:1:
    /opt/conda/envs/sq/include/python3.8/Python.h:44:10: fatal error: crypt.h: No such file or directory
    compilation terminated.
    error: command '/usr/local/cuda-11.8/bin/nvcc' failed with exit code 1
- source: https://github.com/sicxu/Deep3DFaceRecon_pytorch/issues/55
  cause: system-headers-missing
  log: |
    FAILED: glutil.o
    /opt/conda/envs/deep3d/lib/python3.6/site-packages/nvdiffrast/common/glutil.h:36:10: fatal error: EGL/egl.h: No such file or directory
       36 | #include <EGL/egl.h>
    compilation terminated.
    ninja: build stopped: subcommand failed.
- source: https://github.com/microsoft/onnxruntime/issues/8594
  cause: toolkit-mixed
  log: |
    Traceback (most recent call last):
      File "/env/lib/python3.7/site-packages/onnxruntime/capi/_ld_preload.py", line 12, in <module>
        _libcublas = CDLL("libcublas.so.11", mode=RTLD_GLOBAL)
    OSError: /env/lib/python3.7/lib-dynload/../../libcublas.so.11: symbol free_gemm_select version libcublasLt.so.11 not defined in file libcublasLt.so.11 with link time reference
- source: https://github.com/hcnoh/gail-pytorch/issues/5
  cause: toolkit-mixed
  log: |
    Traceback (most recent call last):
      File "/env/lib/python3.10/site-packages/torch/__init__.py", line 172, in _load_global_deps
        ctypes.CDLL(lib_path, mode=ctypes.RTLD_GLOBAL)
    OSError: /env/lib/python3.10/site-packages/torch/lib/../../nvidia/cublas/lib/libcublas.so.11: undefined symbol: cublasLtGetStatusString, version libcublasLt.so.11
- source: https://github.com/NVIDIA/cccl/issues/5970
  cause: toolkit-mixed
  also: toolkit-too-old
  log: |
    Traceback (most recent call last):
      File "/env/lib/python3.10/site-packages/cudf/__init__.py", line 22, in <module>
        import pylibcudf
    ImportError: /env/lib/libcudf.so: undefined symbol: cudaGetDriverEntryPointByVersion, version libcudart.so.12
- source: https://github.com/pytorch/extension-cpp/issues/48
  cause: toolkit-not-found
  log: |
    building 'lltm_cuda' extension
    cc1plus: warning: command line option ‘-Wstrict-prototypes’ is valid for C/ObjC but not for C++
    unable to execute ':/usr/local/cuda-9.0/bin/nvcc': No such file or directory
    error: command ':/usr/local/cuda-9.0/bin/nvcc' failed with exit status 1
- source: https://github.com/bytedance/ABQ-LLM/issues/11
  cause: toolkit-not-found
  log: |
    -- The CXX compiler identification is GNU 11.4.0
    -- The CUDA compiler identification is unknown
    CMake Error at /usr/share/cmake-3.29/Modules/CMakeDetermineCUDACompiler.cmake:266 (message):
      Failed to detect a default CUDA architecture.
      Compiler output:
    Call Stack (most recent call first):
      cmake/CUDA.cmake:46 (enable_language)
    -- Configuring incomplete, errors occurred!
    make: *** No targets specified and no makefile found.  Stop.
- source: https://github.com/microsoft/Oscar/issues/113
  cause: toolkit-not-found
  log: |
    Traceback (most recent call last):
      File "setup.py", line 11, in get_cuda_bare_metal_version
      File "/opt/conda/envs/oscar/lib/python3.7/subprocess.py", line 1551, in _execute_child
        raise child_exception_type(errno_num, err_msg, err_filename)
    FileNotFoundError: [Errno 2] No such file or directory: '/usr/local/cuda/bin/nvcc': '/usr/local/cuda/bin/nvcc'
- source: https://github.com/NVIDIA/FasterTransformer/issues/419
  cause: toolkit-too-old
  log: |
    [  2%] Building CXX object src/fastertransformer/utils/CMakeFiles/cuda_utils.dir/cuda_utils.cc.o
    src/fastertransformer/utils/cuda_fp8_utils.h:19:10: fatal error: cuda_fp8.h: No such file or directory
       19 | #include <cuda_fp8.h>
    compilation terminated.
    make: *** [Makefile:136: all] Error 2
- source: https://github.com/Dao-AILab/flash-attention/issues/825
  cause: toolkit-too-old
  log: |2
      × python setup.py egg_info did not run successfully.
          fatal: not a git repository (or any of the parent directories): .git
            File "/tmp/pip-install-qg/flash-attn/setup.py", line 114, in <module>
          RuntimeError: FlashAttention is only supported on CUDA 11.6 and above.  Note: make sure nvcc has a supported version by running nvcc -V.
          torch.__version__  = 2.2.0+cu118
    error: metadata-generation-failed
