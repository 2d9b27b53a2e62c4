# Each diagnostic is a tool's own, from the public report named, with the lines around it cut.
# The causes are model-labelled.
- source: https://github.com/explosion/spaCy/issues/1530
  cause: cuda-library-missing
  says: ["libnvrtc-builtins"]
  log: |
    Traceback (most recent call last):
      File "/home/user/.pyenv/versions/upfeed_analyser/lib/python3.6/site-packages/cupy/cuda/compiler.py", line 229, in compile
        nvrtc.compileProgram(self.ptr, options)
      File "cupy/cuda/nvrtc.pyx", line 98, in cupy.cuda.nvrtc.compileProgram
      File "cupy/cuda/nvrtc.pyx", line 108, in cupy.cuda.nvrtc.compileProgram
      File "cupy/cuda/nvrtc.pyx", line 53, in cupy.cuda.nvrtc.check_status
    cupy.cuda.nvrtc.NVRTCError: NVRTC_ERROR unknown (7)
- source: https://github.com/tensorflow/serving/issues/1299
  cause: driver-too-old
  says: ["CUDA 10.0", "410"]
  log: |
    docker: Error response from daemon: OCI runtime create failed: container_linux.go:348: starting container process caused "process_linux.go:402: container init caused \"process_linux.go:385: running prestart hook 1 caused \\\"error running hook: exit status 1, stdout: , stderr: exec command: [/usr/bin/nvidia-container-cli --load-kmods configure --ldconfig=@/sbin/ldconfig.real --device=all --compute --utility --require=cuda>=10.0 brand=tesla,driver>=384,driver<385 brand=tesla,driver>=410,driver<411 --pid=32481 /data/docker/overlay/2daf375d989e7697522505aa2a37647c313e3655de622f7b84a203d4e6d5acd9/merged]\\\\nnvidia-container-cli: requirement error: invalid expression\\\\n\\\"\"": unknown.
- source: https://github.com/bitsandbytes-foundation/bitsandbytes/issues/1193
  cause: cuda-library-missing
  says: ["CUDA 12.4", "Upgrade bitsandbytes"]
  log: |
    CUDA SETUP: Something unexpected happened. Please compile from source:
    git clone [git@github.com](mailto:git@github.com):TimDettmers/bitsandbytes.git
    cd bitsandbytes
    CUDA_VERSION=124
    python setup.py install
    CUDA SETUP: Setup Failed!
- source: https://github.com/PaddlePaddle/PaddleOCR/issues/16287
  cause: companion-version-mismatch
  says: ["paddlex"]
  log: |
    TypeError: PaddlePredictorOption.__init__() takes 1 positional argument but 2 were given
- source: https://github.com/conda-forge/tensorflow-feedstock/issues/223
  cause: built-without-cuda
  says: ["TF_ENABLE_XLA=1"]
  log: |
    2022-04-29 12:25:31.051195: W tensorflow/compiler/jit/kernels/xla_ops.cc:436] Compilation failed:UNIMPLEMENTED: Could not find compiler for platform CUDA: NOT_FOUND: could not find registered compiler for platform CUDA -- check target linkage (hint: try adding tensorflow/compiler/jit:xla_gpu_jit as a dependency).  Falling back to TF function call.
- source: https://github.com/tensorflow/tensorflow/issues/19074
  cause: conflicting-requirements
  certain: false
  says: ["--upgrade tensorflow"]
  log: |
    tensorflow 1.4.1 requires tensorflow-tensorboard<0.5.0,>=0.4.0rc1, which is not installed.
- source: https://github.com/tensorflow/tensorflow/issues/68710
  cause: container-gpu-setup
  says: ["4.31"]
  log: |
    external/local_xla/xla/stream_executor/cuda/cuda_driver.cc:282] failed call to cuInit: CUDA_ERROR_NOT_FOUND: named symbol not found
- source: https://github.com/graphdeeplearning/benchmarking-gnns/issues/86
  cause: dependency-too-old
  says: ["torch>=1.13.0", "pin dgl"]
  log: |2
        mod = importlib.import_module(".%s" % mod_name, __name__)
      File "/root/miniconda3/envs/benchmark_gnn/lib/python3.7/importlib/__init__.py", line 127, in import_module
        return _bootstrap._gcd_import(name[level:], package, level)
      File "/root/miniconda3/envs/benchmark_gnn/lib/python3.7/site-packages/dgl/backend/pytorch/__init__.py", line 2, in <module>
        from .tensor import *
      File "/root/miniconda3/envs/benchmark_gnn/lib/python3.7/site-packages/dgl/backend/pytorch/tensor.py", line 16, in <module>
        raise RuntimeError("DGL requires PyTorch >= 1.13.0")
    RuntimeError: DGL requires PyTorch >= 1.13.0
- source: https://github.com/tensorflow/tensorflow/issues/9137
  cause: cxx-abi-mismatch
  says: ["-D_GLIBCXX_USE_CXX11_ABI=0"]
  log: |2
      File "zero_out_1_test.py", line 25, in <module>
        import zero_out_op_1
      File "/home/user/tf_compile/tensorflow/tensorflow/examples/adding_an_op/zero_out_op_1.py", line 26, in <module>
        'zero_out_op_kernel_1.so'))
      File "/usr/local/lib/python3.5/dist-packages/tensorflow/python/framework/load_library.py", line 64, in load_op_library
        None, None, error_msg, error_code)
    tensorflow.python.framework.errors_impl.NotFoundError: /home/user/tf_compile/tensorflow/tensorflow/examples/adding_an_op/zero_out_op_kernel_1.so: undefined symbol: _ZN10tensorflow8internal21CheckOpMessageBuilder9NewStringB5cxx11Ev
- source: https://github.com/SweepTosher/umamusume-sweepy/issues/23
  cause: installation-broken
  says: ["paddlepaddle-gpu"]
  log: |
    2026-02-14 00:17:14,329  INFO     [                          add_task] scheduler.py        : Task added: jlozq1771046234
    2026-02-14 00:17:17,182  INFO     [                        start_task] task.py             : Task started
    2026-02-14 00:17:18,416  ERROR    [                  ensure_paddleocr] ocr.py              : Failed to import paddleocr: No module named 'paddle.utils'
    2026-02-14 00:17:18,419  ERROR    [                  ensure_paddleocr] ocr.py              : Failed to import paddleocr: No module named 'paddle.utils'
- source: https://github.com/bitsandbytes-foundation/bitsandbytes/issues/530
  cause: cuda-library-missing
  says: ["LD_LIBRARY_PATH"]
  log: |2
     and submit this information together with your error trace to: https://github.com/TimDettmers/bitsandbytes/issues
    ================================================================================
    bin /bigdata/mlgroup/user/avc/venv/lib/python3.9/site-packages/bitsandbytes/libbitsandbytes_cpu.so
    /bigdata/mlgroup/user/avc/venv/lib/python3.9/site-packages/bitsandbytes/libbitsandbytes_cpu.so: undefined symbol: cadam32bit_grad_fp32
    CUDA_SETUP: WARNING! libcudart.so not found in any environmental path. Searching in backup paths...
    ERROR: python: undefined symbol: cudaRuntimeGetVersion
    CUDA SETUP: libcudart.so path is None
    CUDA SETUP: Is seems that your cuda installation is not in your path. See https://github.com/TimDettmers/bitsandbytes/issues/85 for more information.
- source: https://github.com/cupy/cupy/issues/3349
  cause: package-headers-missing
  says: ["cupy/core/include"]
  log: |2
        cupy/cuda/cupy_cub.cu:1:28: fatal error: cupy/complex.cuh: No such file or directory
         #include <cupy/complex.cuh>
                                    ^
        compilation terminated.
        error: command '/cm/shared/apps/cuda10.0/toolkit/10.0.130/bin/nvcc' failed with exit status 1
- source: https://github.com/jax-ml/jax/issues/23452
  cause: gpu-not-visible
  says: ["local_device_ids"]
  log: |
    2024-09-05 07:57:34.555804: W external/xla/xla/service/platform_util.cc:199] unable to create StreamExecutor for CUDA:1: failed initializing StreamExecutor for CUDA device ordinal 1: INTERNAL: Failed call to cuDeviceGet: CUDA_ERROR_INVALID_DEVICE: invalid device ordinal
    Traceback (most recent call last):
      File "/mnt/home/user/miniconda3/envs/main/lib/python3.9/site-packages/jax/_src/xla_bridge.py", line 879, in backends
        backend = _init_backend(platform)
      File "/mnt/home/user/miniconda3/envs/main/lib/python3.9/site-packages/jax/_src/xla_bridge.py", line 970, in _init_backend
        backend = registration.factory()
      File "/mnt/home/user/miniconda3/envs/main/lib/python3.9/site-packages/jax/_src/xla_bridge.py", line 676, in factory
        return xla_client.make_c_api_client(
- source: https://github.com/FangyunWei/SLRT/issues/29
  cause: no-matching-release
  says: ["delete that line"]
  log: |
    Pip subprocess error:
    ERROR: Could not find a version that satisfies the requirement imagenetv2-pytorch (from versions: none)
    ERROR: No matching distribution found for imagenetv2-pytorch

    failed

    CondaEnvException: Pip failed
- source: https://github.com/microsoft/DirectML/issues/80
  cause: driver-missing
  says: ["WSL2", "libcudart.so.11.0"]
  log: |
    2021-02-15 00:22:53.049892: W tensorflow/stream_executor/platform/default/dso_loader.cc:60] Could not load dynamic library 'libcudart.so.11.0'; dlerror: libcudart.so.11.0: cannot open shared object file: No such file or directory
    2021-02-15 00:22:53.049990: I tensorflow/stream_executor/cuda/cudart_stub.cc:29] Ignore above cudart dlerror if you do not have a GPU set up on your machine.
    **>>> tf.enable_eager_execution(tf.ConfigProto(log_device_placement=True))
    >>> print(tf.add([1.0, 2.0], [3.0, 4.0]))**
    2021-02-15 00:26:30.773946: I tensorflow/compiler/jit/xla_cpu_device.cc:41] Not creating XLA devices, tf_xla_enable_xla_devices not set
    2021-02-15 00:26:30.774305: W tensorflow/stream_executor/platform/default/dso_loader.cc:60] Could not load dynamic library 'libcuda.so.1'; dlerror: libcuda.so.1: cannot open shared object file: No such file or directory
    2021-02-15 00:26:30.774405: W tensorflow/stream_executor/cuda/cuda_driver.cc:326] failed call to cuInit: UNKNOWN ERROR (303)
    2021-02-15 00:26:30.774520: I tensorflow/stream_executor/cuda/cuda_diagnostics.cc:156] kernel driver does not appear to be running on this host (PROJE
- source: https://github.com/SYSTRAN/faster-whisper/issues/64
  cause: shared-library-missing
  certain: false
  says: ["zlibwapi"]
  log: |
    -1073740791 (0xC0000409)
- source: https://github.com/microsoft/onnxruntime/issues/10038
  cause: cpu-not-described
  says: ["1.11.1"]
  log: |
    Error in cpuinfo: failed to parse the list of possible processors in /sys/devices/system/cpu/possible
    --
    Error in cpuinfo: failed to parse the list of present processors in /sys/devices/system/cpu/present
    Error in cpuinfo: failed to parse both lists of possible and present processors
    terminate called after throwing an instance of 'onnxruntime::OnnxRuntimeException'
- source: https://github.com/PaddlePaddle/Paddle/issues/9745
  cause: installation-broken
  log: |2
      File "/usr/local/lib/python2.7/dist-packages/paddle/fluid/__init__.py", line 17, in <module>
        import framework
      File "/usr/local/lib/python2.7/dist-packages/paddle/fluid/framework.py", line 22, in <module>
        from . import core
    ImportError: cannot import name core
- source: https://github.com/yahoo/TensorFlowOnSpark/issues/285
  cause: module-missing
  says: ["absl-py"]
  log: |2
      File "/usr/lib/python2.7/site-packages/tensorflow/python/platform/app.py", line 24, in <module>
        from tensorflow.python.platform import flags
      File "/usr/lib/python2.7/site-packages/tensorflow/python/platform/flags.py", line 25, in <module>
        from absl.flags import *  # pylint: disable=wildcard-import
    ImportError: No module named absl.flags
- source: https://github.com/kingoflolz/mesh-transformer-jax/issues/59
  cause: accelerator-plugin-mismatch
  says: ["libtpu"]
  log: |
    2021-07-18 05:15:21.807145: F external/org_tensorflow/tensorflow/core/tpu/tpu_executor_init_fns.inc:110] TpuTransferManager_ReadDynamicShapes not available in this library.
    Aborted (core dumped)
- source: https://github.com/tensorflow/tensorflow/issues/7063
  cause: no-permission
  log: |2
      File "/usr/local/lib/python2.7/dist-packages/pip/wheel.py", line 316, in clobber
        ensure_dir(destdir)
      File "/usr/local/lib/python2.7/dist-packages/pip/utils/__init__.py", line 83, in ensure_dir
        os.makedirs(path)
      File "/usr/lib/python2.7/os.py", line 157, in makedirs
        mkdir(name, mode)
    OSError: [Errno 13] Permission denied: '/usr/local/lib/python2.7/dist-packages/tensorflow_gpu-0.12.1.dist-info'
- source: https://github.com/cancer32/ComfyEnv/issues/2
  cause: no-matching-release
  says: ["cu132"]
  log: |
    ERROR: Could not find a version that satisfies the requirement torchaudio (from versions: none)
    ERROR: No matching distribution found for torchaudio
    ERROR conda.cli.main_run:execute(142): `conda run pip install --index-url https://download.pytorch.org/whl/cu132 torch torchvision torchaudio` failed. (See above for error)
- source: https://github.com/chidiwilliams/buzz/issues/439
  cause: gpu-out-of-memory
  log: |2
      File "buzz\transcriber.py", line 500, in transcribe_faster_whisper
      File "faster_whisper\transcribe.py", line 101, in __init__
    RuntimeError: CUDA failed with error out of memory
- source: https://github.com/google-deepmind/optax/issues/568
  cause: dependency-too-new
  says: ["jax<0.4.14"]
  log: |
    /tmp/optax-env/lib/python3.11/site-packages/flax/linen/linear.py:30: in <module>
        from jax import ShapedArray
    E   ImportError: cannot import name 'ShapedArray' from 'jax' (/tmp/optax-env/lib/python3.11/site-packages/jax/__init__.py)
- source: https://github.com/jax-ml/jax/issues/7745
  cause: build-only-on-another-index
  log: |2
      Using cached jax-0.2.16.tar.gz (680 kB)
      Using cached jax-0.2.15.tar.gz (681 kB)
    ERROR: Packages installed from PyPI cannot depend on packages which are not also hosted on PyPI.
    jax depends on jaxlib@ https://storage.googleapis.com/jax-releases/cuda111/jaxlib-0.1.67+cuda111-cp39-none-manylinux2010_x86_64.whl
- source: https://github.com/ncsl/seek/issues/1
  cause: installer-setup
  says: ["full path"]
  log: |
    conda env create -f environment.yml

    EnvironmentFileNotFound: '/home/user/environment.yml' file not found
- source: https://github.com/wzhwzhwzh0921/S-D-Mamba/issues/16
  cause: extension-not-built
  log: |
    ModuleNotFoundError: No module named 'causal_conv1d_cuda'
- source: https://github.com/LiberTEM/LiberTEM/issues/959
  cause: arch-too-new-for-toolkit
  says: ["SM 3.0"]
  log: |
    cupy_backends/cuda/libs/nvrtc.pyx in cupy_backends.cuda.libs.nvrtc.compileProgram()

    cupy_backends/cuda/libs/nvrtc.pyx in cupy_backends.cuda.libs.nvrtc.check_status()

    NVRTCError: NVRTC_ERROR_INVALID_OPTION (5)
- source: https://github.com/tensorflow/tensorflow/issues/9263
  cause: glibc-too-old
  log: |
    Program received signal SIGSEGV, Segmentation fault.
    0x00007ffff7bc678b in init_one_static_tls (map=0x0) at allocatestack.c:1171
    1171	  void *dest = (char *) curp - map->l_tls_offset;
- source: https://github.com/YoshitakaMo/localcolabfold/issues/210
  cause: gpu-library-failed
  says: ["cuDNN that JAX needs"]
  log: |
    2024-05-08 10:59:08,002 Setting max_seq=512, max_extra_seq=5120
    2024-05-08 10:59:08,015 Could not predict D-OXA-23-prot. Not Enough GPU memory? FAILED_PRECONDITION: DNN library initialization failed. Look at the errors above for more details.
    2024-05-08 10:59:08,015 Done
- source: https://github.com/DeepLabCut/DeepLabCut/issues/1398
  cause: cuda-library-missing
  certain: false
  says: ["CUDA 11"]
  log: |
    In [1]: import deeplabcut
    2021-07-11 12:27:43.457800: W tensorflow/stream_executor/platform/default/dso_loader.cc:64] Could not load dynamic library 'cudart64_110.dll'; dlerror: cudart64_110.dll not found
    2021-07-11 12:27:43.457889: I tensorflow/stream_executor/cuda/cudart_stub.cc:29] Ignore above cudart dlerror if you do not have a GPU set up on your machine.
- source: https://github.com/WXinlong/ASIS/issues/9
  cause: companion-version-mismatch
  says: ["get_compile_flags"]
  log: |
    tf_sampling_so.so: undefined symbol: _ZN10tensorflow15OpKernelContext10CtxFailureEPKciRKNS_6StatusE
- source: https://github.com/AI-Hypercomputer/maxdiffusion/pull/274
  cause: version-drift
  says: ["Upgrade flax"]
  log: |
    LookupError: Unrecognized config option: flax_always_shard_variable
- source: https://github.com/tensorflow/tensorflow/issues/63495
  cause: illegal-instruction
  says: ["arm64"]
  log: |
    Fatal Python error: Illegal instruction
- source: https://github.com/pytorch/pytorch/issues/4111
  cause: gpu-not-visible
  says: ["nvidia_uvm"]
  log: |2
      File "/usr/lib/python3.6/site-packages/torch/cuda/__init__.py", line 85, in _lazy_init
        torch._C._cuda_init()
    RuntimeError: cuda runtime error (30) : unknown error at /build/python-pytorch/src/pytorch-0.2.0-py3-cuda/torch/lib/THC/THCGeneral.c:70
- source: https://github.com/k-hengzhou/Hphoto/issues/1
  cause: no-wheel-for-this-python
  says: ["cupy-cuda12x"]
  log: |2
      note: This error originates from a subprocess, and is likely not a problem with pip.
      ERROR: Failed building wheel for cupy
    Failed to build cupy
    ERROR: Failed to build installable wheels for some pyproject.toml based projects (cupy)
- source: https://github.com/PaddlePaddle/PaddleSpeech/issues/3001
  cause: wrong-package-name
  says: ["paddlepaddle"]
  log: |2
            File "C:\Users\user\AppData\Local\Temp\pip-install-bpajl1_u\paddle_cf72afa194a64a4391ea23755418bbd7\paddle\__init__.py", line 5, in <module>
              import common, dual, tight, data, prox
          ModuleNotFoundError: No module named 'common'
          [end of output]

      note: This error originates from a subprocess, and is likely not a problem with pip.
    error: metadata-generation-failed
- source: https://github.com/tensorflow/tensorflow/issues/72946
  cause: dependency-too-new
  says: ["tensorflow.keras"]
  log: |
    Traceback (most recent call last):
      File "<stdin>", line 1, in <module>
    ImportError: cannot import name '__version__' from 'tensorflow.python.keras'
- source: https://github.com/phython96/GNAS-MP/issues/1
  cause: dependency-too-new
  says: ["g.to(device)"]
  log: |
    dgl._ffi.base.DGLError: Cannot assign node feature "h" on device cuda:0 to a graph on device cpu. Call DGLGraph.to() to copy the graph to the same device.
- source: https://github.com/coreweave/tensorizer/pull/23
  cause: module-missing
  says: ["scipy"]
  log: |
    ImportError:
    LMSDiscreteScheduler requires the scipy library but it was not found in your environment. You can install it with pip: `pip install
    scipy`
- source: https://github.com/pyro-ppl/numpyro/issues/505
  cause: built-without-cuda
  certain: false
  log: |2
     File "/home/..../anaconda3/envs/PYRO/lib/python3.7/site-packages/jaxlib/xla_client.py", line 248, in get_local_backend
        raise RuntimeError('Unknown backend {}'.format(name))
- source: https://github.com/graphdeco-inria/gaussian-splatting/issues/433
  cause: installer-setup
  says: ["forward slashes"]
  log: |
    (gaussian_splatting) user@user-MS-7D32:~/gaussian-splatting$ pip install submodules\simple-knn
    ERROR: Could not find a version that satisfies the requirement submodulessimple-knn (from versions: none)
    ERROR: No matching distribution found for submodulessimple-knn
- source: https://github.com/pyg-team/pytorch_geometric/issues/9103
  cause: extension-torch-mismatch
  log: |
    Could not find module 'D:\Softwares\Anaconda\envs\pytorch\Lib\site-packages\torch_cluster\_grid_cuda.pyd' (or one of its dependencies). Try using the full path with constructor syntax.
- source: https://github.com/Azure-Samples/onnxruntime-iot-edge/issues/17
  cause: shared-library-missing
  says: ["TensorRT 5"]
  log: |
    /usr/local/lib/python3.6/dist-packages/onnxruntime/capi/_pybind_state.py:13: UserWarning: Cannot load onnxruntime.capi. Error: 'libnvinfer.so.5: cannot open shared object file: No such file or directory'
      warnings.warn("Cannot load onnxruntime.capi. Error: '{0}'".format(str(e)))
    Traceback (most recent call last):
      File "./main.py", line 12, in <module>
        import onnxruntime as rt
      File "/usr/local/lib/python3.6/dist-packages/onnxruntime/__init__.py", line 21, in <module>
        from onnxruntime.capi._pybind_state import RunOptions, SessionOptions, set_default_logger_severity, get_device, NodeArg, ModelMetadata
    ImportError: cannot import name 'RunOptions'
- source: https://github.com/PaddlePaddle/Paddle/issues/17977
  cause: gpu-library-failed
  says: ["Turing"]
  log: |
    execution failed at [/paddle/paddle/fluid/operator/math/blas_impl.cu.h:34]
- source: https://github.com/alonfnt/bayex/issues/25
  cause: build-only-on-another-index
  log: |
    ERROR: No matching distribution found for jaxlib<0.2.0,>=0.1.69
- source: https://github.com/alsur/compare-requirements/issues/2
  cause: dependency-too-new
  says: ["pip<10"]
  log: |2
            from pip.req import parse_requirements
        ModuleNotFoundError: No module named 'pip.req'
- source: https://github.com/NVlabs/stylegan2-ada/issues/61
  cause: gpu-library-failed
  says: ["nvidia-tensorflow"]
  log: |
    2020-12-29 04:45:47.964643: E tensorflow/stream_executor/cuda/cuda_blas.cc:428] failed to run cuBLAS routine: CUBLAS_STATUS_EXECUTION_FAILED
- source: https://github.com/pytorch/pytorch/issues/100310
  cause: shm-too-small
  says: ["--shm-size"]
  log: |2
      warnings.warn(
    ERROR:torch.distributed.elastic.multiprocessing.api:failed (exitcode: -7) local_rank: 0 (pid: 449) of binary: /opt/conda/bin/python
- source: https://github.com/kijai/ComfyUI-LivePortraitKJ/issues/161
  cause: shared-library-missing
  says: ["onnx==1.16.1"]
  log: |
    insightface DLL load failed while importing onnx_cpp2py_export onnx.onnx_cpp2py_export ...
    .. import ONNX_ML
- source: https://github.com/tensorflow/probability/issues/1847
  cause: companion-version-mismatch
  says: ["tf-keras"]
  log: |2
         28   import tf_keras.api._v1.keras as v1
         29 else:
    ---> 30   from tensorflow.compat.v2.keras import *
         31   from tensorflow.compat.v2.keras import __internal__
         32   import tensorflow.compat.v1 as tf1

    ModuleNotFoundError: No module named 'tensorflow.compat.v2.keras'
- source: https://github.com/explosion/spaCy/issues/2923
  cause: installation-broken
  says: ["second time"]
  log: |
    File "cupy\core\core.pyx", line 2545, in init cupy.core.core
    AttributeError: type object 'cupy.core.core.broadcast' has no attribute '__reduce_cython__'
- source: https://github.com/graphdeco-inria/gaussian-splatting/issues/2
  cause: submodule-missing
  log: |
    Pip subprocess error:
    ERROR: Directory 'submodules/diff-gaussian-rasterization' is not installable. Neither 'setup.py' nor 'pyproject.toml' found.

    failed

    CondaEnvException: Pip failed
- source: https://github.com/tensorflow/custom-op/issues/29
  cause: compiler-flag-wrong
  says: ["-Xcompiler -fPIC"]
  log: |
    Nvcc fatal : Unknown option 'fPIC'
- source: https://github.com/pyro-ppl/numpyro/issues/1238
  cause: python-too-old
  certain: false
  says: ["no extra named cuda"]
  log: |
    WARNING: numpyro 0.8.0 does not provide the extra 'cuda'
- source: https://github.com/jax-ml/jax/issues/253
  cause: wheel-for-another-python
  certain: false
  says: ["3.7"]
  log: |
    /anaconda3/lib/python3.6/importlib/_bootstrap.py:219: RuntimeWarning: compiletime version 3.7 of module 'lapack' does not match runtime version 3.6
      return f(*args, **kwds)
    Traceback (most recent call last):
      File "<stdin>", line 1, in <module>
      File "/anaconda3/lib/python3.6/site-packages/jax/__init__.py", line 18, in <module>
        import jax.numpy as np  # side-effecting import sets up operator overloads
- source: https://github.com/tensorflow/tensorflow/issues/57483
  cause: wheel-for-another-python
  says: ["arm64"]
  log: |
    tried: '/Library/Frameworks/Python.framework/Versions/3.10/lib/python3.10/site-packages/tensorflow/python/_pywrap_tensorflow.so' (mach-o file, but is an incompatible architecture (have (x86_64), need (arm64e)))
- source: https://github.com/microsoft/onnxruntime/issues/8044
  cause: model-format-mismatch
  log: |
    model loading error: inference_session.cc:1043 LoadOrtModel The ORT format model version [3] is not supported this build 1.8.0
