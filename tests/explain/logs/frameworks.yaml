# Each diagnostic is a tool's own, from the public report named, with the lines around it cut.
# The causes are model-labelled.
- source: https://github.com/google-deepmind/alphafold/issues/329
  cause: xla-toolkit-files-missing
  says: [CUDA 11.1 or newer]
  log: |
    I0110 16:35:08.873017 139862869276480 run_docker.py:222] 2022-01-10 21:35:08.872085: W external/org_tensorflow/tensorflow/stream_executor/gpu/asm_compiler.cc:111] *** WARNING *** You are using ptxas 11.0.221, which is older than 11.1. ptxas before 11.1 is known to miscompile XLA code, leading to incorrect results or invalid-address errors.
- source: https://github.com/tensorflow/tensorflow/issues/1391
  cause: pip-too-old
  log: |
    File "/usr/lib/python2.7/dist-packages/pip/util.py", line 739, in is_prerelease
    TypeError: 'int' object is not iterable
- source: https://github.com/tensorflow/tensorflow/issues/62777
  cause: no-matching-release
  says: [python=3.11]
  log: |
    ERROR: Could not find a version that satisfies the requirement tensorflow (from versions: none)
    ERROR: No matching distribution found for tensorflow
- source: https://github.com/microsoft/onnxruntime/issues/24338
  cause: glibc-too-old
  says: [onnxruntime==1.16.3]
  log: |
    ERROR: Could not find a version that satisfies the requirement onnxruntime==1.20.1 (from versions: 1.15.0, 1.15.1, 1.16.0, 1.16.1, 1.16.2, 1.16.3)
- source: https://github.com/sniklaus/pytorch-pwc/issues/58
  cause: cuda-library-missing
  says: [cudatoolkit=11.1]
  log: |
    ImportError: libnvrtc.so.11.1: cannot open shared object file: No such file or directory
- source: https://github.com/verilylifesciences/site-selection-tool/issues/41
  cause: dependency-too-new
  says: [flax<0.6.0]
  log: |
    ImportError: cannot import name 'optim' from 'flax'
- source: https://github.com/googlecolab/colabtools/issues/4587
  cause: dependency-too-new
  says: [torchdata uses, torch==2.2.1]
  log: |
    [/usr/local/lib/python3.10/dist-packages/torchdata/datapipes/iter/util/cacheholder.py](https://localhost:8080/#) in <module>
    ImportError: cannot import name 'DILL_AVAILABLE' from 'torch.utils.data.datapipes.utils.common' (/usr/local/lib/python3.10/dist-packages/torch/utils/data/datapipes/utils/common.py)
- source: https://github.com/pyg-team/pytorch_geometric/issues/7579
  cause: built-without-cuda
  certain: false
  says: [for the CPU]
  log: |
    /home/user/.conda/envs/conda_env_p39_torchGeometric_try6/lib/python3.9/site-packages/torch_geometric/typing.py:31: UserWarning: An issue occurred while importing 'torch-scatter'. Disabling its usage. Stacktrace: libc10_cuda.so: cannot open shared object file: No such file or directory
- source: https://github.com/PaddlePaddle/PaddleOCR/issues/9715
  cause: glibc-too-new
  says: [2.4 or later]
  log: |
    ImportError: /home/user/anaconda3/envs/paddle_env/lib/python3.8/site-packages/paddle/fluid/core_avx.so: undefined symbol: _dl_sym, version GLIBC_PRIVATE
- source: https://github.com/mk-minchul/AdaFace/issues/151
  cause: wrong-package-name
  says: [Ask for torch]
  log: |
    Exception: You tried to install "pytorch". The package named for PyTorch is "torch"
- source: https://github.com/jax-ml/jax/issues/18514
  cause: no-kernel-image
  says: [0.4.3]
  log: |
    jax._src.traceback_util.UnfilteredStackTrace: jaxlib.xla_extension.XlaRuntimeError: INTERNAL: Failed to execute XLA Runtime executable: run time error: custom call 'xla.gpu.custom_call' failed: jaxlib/gpu/prng_kernels.cc:33: operation gpuGetLastError() failed: no kernel image is available for execution on the device; current tracing scope: custom-call.11; current profiling annotation: XlaModule:#hlo_module=jit__threefry_split_original,program_id=28#.
- source: https://github.com/deepinsight/insightface/issues/2295
  cause: cuda-library-missing
  certain: false
  says: [preload_dlls]
  log: |
    Applied providers: ['CPUExecutionProvider'], with options: {'CPUExecutionProvider': {}}
- source: https://github.com/jax-ml/jax/issues/15961
  cause: driver-library-mismatch
  says: [compat]
  log: |
    2023-05-11 05:14:42.079796: E external/xla/xla/stream_executor/cuda/cuda_diagnostics.cc:312] kernel version 470.182.3 does not match DSO version 520.61.5 -- cannot find working devices in this configuration
    No GPU/TPU found, falling back to CPU. (Set TF_CPP_MIN_LOG_LEVEL=0 and rerun for more info.)
- source: https://github.com/PaddlePaddle/Paddle/issues/2112
  cause: shared-library-missing
  says: [opencv-python-headless]
  log: |
    File "/usr/local/lib/python2.7/dist-packages/cv2/__init__.py", line 7, in <module>
    ImportError: libgthread-2.0.so.0: cannot open shared object file: No such file or directory
- source: https://github.com/jax-ml/jax/issues/23770
  cause: gpu-busy
  log: |
    2024-09-19 21:50:58.963539: W external/xla/xla/service/platform_util.cc:199] unable to create StreamExecutor for CUDA:0: failed initializing StreamExecutor for CUDA device ordinal 0: INTERNAL: failed call to cuDevicePrimaryCtxRetain: CUDA_ERROR_DEVICE_UNAVAILABLE: CUDA-capable device(s) is/are busy or unavailable
- source: https://github.com/microsoft/onnxruntime/issues/19292
  cause: cuda-library-missing
  says: [CUDA 11 with cuDNN 8 up to 1.18]
  log: |
    Failed to create CUDAExecutionProvider. Please reference https://onnxruntime.ai/docs/reference/execution-providers/CUDA-ExecutionProvider.html#requirements to ensure all dependencies are met.
- source: https://github.com/tensorflow/tensorflow/issues/27743
  cause: illegal-instruction
  says: [tensorflow==1.5]
  log: |
    >>> import tensorflow as tf
    ImportError: DLL load failed: 动态链接库(DLL)初始化例程失败。
- source: https://github.com/tensorflow/tensorflow/issues/57764
  cause: driver-missing
  says: [--gpus all]
  log: |
    2022-09-20 14:11:47.727435: E tensorflow/stream_executor/cuda/cuda_driver.cc:271] failed call to cuInit: UNKNOWN ERROR (34)
- source: https://github.com/Nithin-GK/AT-DDPM/issues/3
  cause: requirements-from-another-machine
  log: |
    PackagesNotFoundError: The following packages are not available from current channels:
    - zstd==1.5.2=ha4553b6_0
- source: https://github.com/microsoft/onnxruntime/issues/7130
  cause: wheel-for-another-python
  says: [manylinux2014 needs 2.17]
  log: |
    ERROR: onnxruntime-1.7.0-cp36-cp36m-manylinux2014_x86_64.whl is not a supported wheel on this platform.
- source: https://github.com/PaddlePaddle/Paddle/issues/50195
  cause: cuda-library-missing
  says: [link libcudnn.so]
  log: |
    W0203 07:54:14.771862 13098 dynamic_loader.cc:307] The third-party dynamic library (libcudnn.so) that Paddle depends on is not configured correctly. (error code is /usr/local/cuda/lib64/libcudnn.so: cannot open shared object file: No such file or directory)
- source: https://github.com/PaddlePaddle/PaddleDetection/issues/3766
  cause: cuda-library-missing
  says: [cudnn64_7.dll]
  log: |
    RuntimeError: (PreconditionNotMet) The third-party dynamic library (cudnn64_7.dll) that Paddle depends on is not configured correctly.
