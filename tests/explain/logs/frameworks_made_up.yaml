# Made-up, model-labelled logs of TensorFlow, JAX, ONNX Runtime, CuPy, PaddlePaddle and DGL.
- name: TensorFlow lacks cuDNN
  cause: cuda-library-missing
  says: [cudnn=8, 11.2 with 8.1, mlkiln install]
  log: |
    2022-01-01 10:00:00.0: W tensorflow/stream_executor/platform/default/dso_loader.cc:64] Could not load dynamic library 'libcudnn.so.8'; dlerror: libcudnn.so.8: cannot open shared object file: No such file or directory
    2022-01-01 10:00:00.0: W tensorflow/core/common_runtime/gpu/gpu_device.cc:1850] Cannot dlopen some GPU libraries.
- name: TensorFlow 1.12 links CUDA 9.0
  cause: cuda-library-missing
  says: [cudatoolkit=9.0]
  log: |2
      File "/env/lib/python3.6/site-packages/tensorflow/python/pywrap_tensorflow.py", line 58, in <module>
    ImportError: libcublas.so.9.0: cannot open shared object file: No such file or directory
- name: only cudart is mentioned
  cause: cuda-library-missing
  certain: false
  says: [cudatoolkit=10.1]
  log: |
    W tensorflow/stream_executor/platform/default/dso_loader.cc:59] Could not load dynamic library 'libcudart.so.10.1'; dlerror: libcudart.so.10.1: cannot open shared object file
- name: TensorFlow on Windows lacks a DLL
  cause: cuda-library-missing
  log: |
    W tensorflow/stream_executor/platform/default/dso_loader.cc:60] Could not load dynamic library 'cusolver64_10.dll'; dlerror: cusolver64_10.dll not found
- name: the import that failed comes before the GPU's warnings
  cause: version-drift
  then: [driver-missing]
  says: [Upgrade tf_models]
  log: |
    E tensorflow/stream_executor/cuda/cuda_driver.cc:313] failed call to cuInit: UNKNOWN ERROR (303)
    Traceback (most recent call last):
      File "/env/lib/python3.8/site-packages/tf_models/a.py", line 3, in <module>
    ImportError: cannot import name 'tensor' from 'tensorflow.python.framework' (/env/lib/python3.8/site-packages/tensorflow/python/framework/__init__.py)
- name: TensorFlow's warnings before PyTorch's error
  cause: no-kernel-image
  says: [cu126]
  never: [TensorFlow]
  log: |
    W tensorflow/compiler/tf2tensorrt/utils/py_utils.cc:38] TF-TRT Warning: Could not find TensorRT
    device: Tesla P100
      File "/envs/tensorflow/lib/python3.11/site-packages/torch/nn/functional.py", line 9, in relu
    RuntimeError: CUDA error: no kernel image is available for execution on the device
- name: TensorFlow in an environment named after PyTorch
  cause: illegal-instruction
  says: [tensorflow==1.5]
  log: |
    (pytorch) $ python -c "import tensorflow"
    /envs/pytorch/bin/python: Illegal instruction (core dumped)
- name: a crash of no known framework
  cause: illegal-instruction
  never: [torch, --recipe]
  log: |
    Illegal instruction (core dumped)
- name: TensorFlow ignores a K80
  cause: no-kernel-image
  says: [2.14.1, --arch 3.7]
  log: |
    I tensorflow/core/common_runtime/gpu/gpu_device.cc:2240] Ignoring visible gpu device (device: 0, name: Tesla K80, pci bus id: 0000:00:1e.0, compute capability: 3.7) with Cuda compute capability 3.7. The minimum required Cuda capability is 5.0.
- name: TensorFlow 1.15 on Ampere
  cause: no-kernel-image
  says: [nvidia-tensorflow]
  log: |
    name: NVIDIA GeForce RTX 3090 major: 8 minor: 6 memoryClockRate(GHz): 1.695
    I tensorflow/stream_executor/platform/default/dso_loader.cc:44] Successfully opened dynamic library libcublas.so.10.0
    tensorflow.python.framework.errors_impl.InternalError: Blas GEMM launch failed : a.shape=(32, 10), b.shape=(10, 4)
- name: TensorFlow's driver is too old
  cause: driver-too-old
  says: [450 for 2.4]
  log: |
    tensorflow.python.framework.errors_impl.InternalError: cudaGetDevice() failed. Status: CUDA driver version is insufficient for CUDA runtime version
- name: cuDNN cannot start
  cause: gpu-library-failed
  says: [TF_FORCE_GPU_ALLOW_GROWTH]
  log: |
    E tensorflow/stream_executor/cuda/cuda_dnn.cc:329] Could not create cudnn handle: CUDNN_STATUS_INTERNAL_ERROR
    UnknownError: Failed to get convolution algorithm. This is probably because cuDNN failed to initialize
- name: cuDNN cannot start because it is too old
  cause: cudnn-mismatch
  says: [cuDNN 8.1.0]
  log: |
    E tensorflow/stream_executor/cuda/cuda_dnn.cc:359] Loaded runtime CuDNN library: 8.0.5 but source was compiled with: 8.1.0.
    UnknownError: Failed to get convolution algorithm. This is probably because cuDNN failed to initialize
- name: TensorFlow's GPU is full
  cause: gpu-out-of-memory
  log: |
    tensorflow.python.framework.errors_impl.ResourceExhaustedError: OOM when allocating tensor with shape[64,512,512] and type float on /job:localhost/replica:0/task:0/device:GPU:0 by allocator GPU_0_bfc
- name: TensorFlow 1 code on TensorFlow 2
  cause: dependency-too-new
  says: [tensorflow.compat.v1, 1.15.5]
  log: |
    AttributeError: module 'tensorflow._api.v2.train' has no attribute 'AdamOptimizer'
- name: contrib is gone
  cause: dependency-too-new
  log: |
    ModuleNotFoundError: No module named 'tensorflow.contrib'
- name: Keras's engine is gone
  cause: dependency-too-new
  says: [mrcnn uses keras.engine, keras<2.13]
  log: |
    Traceback (most recent call last):
      File "/env/lib/python3.10/site-packages/mrcnn/model.py", line 24, in <module>
    ModuleNotFoundError: No module named 'keras.engine'
- name: Keras 3
  cause: dependency-too-new
  says: [TF_USE_LEGACY_KERAS]
  log: |
    ImportError: `keras.optimizers.legacy` is not supported in Keras 3.
- name: protobuf 4
  cause: dependency-too-new
  says: [protobuf<3.21]
  log: |
    TypeError: Descriptors cannot not be created directly.
- name: protobuf 3.19
  cause: dependency-too-old
  says: [pip install protobuf==3.20.3]
  log: |
    ImportError: cannot import name 'builder' from 'google.protobuf.internal' (/env/lib/python3.9/site-packages/google/protobuf/internal/__init__.py)
- name: h5py 3
  cause: dependency-too-new
  says: [h5py<3]
  log: |2
      File "/env/lib/python3.7/site-packages/keras/engine/saving.py", line 273, in _deserialize_model
    AttributeError: 'str' object has no attribute 'decode'
- name: an LSTM with NumPy 1.20
  cause: dependency-too-new
  says: [numpy<1.20]
  log: |
    NotImplementedError: Cannot convert a symbolic Tensor (lstm/strided_slice:0) to a numpy array.
- name: tensorflow-text for another TensorFlow
  cause: companion-version-mismatch
  says: [tensorflow_text was built]
  log: |
    tensorflow.python.framework.errors_impl.NotFoundError: /env/lib/python3.9/site-packages/tensorflow_text/python/ops/_regex_split_ops.so: undefined symbol: _ZN10tensorflow8OpKernel11TraceStringERKNS_15OpKernelContextEb
- name: an operator of one's own with the other ABI
  cause: cxx-abi-mismatch
  says: [tf.sysconfig]
  log: |
    tensorflow.python.framework.errors_impl.NotFoundError: ./tf_sampling_so.so: undefined symbol: _ZN10tensorflow8internal21CheckOpMessageBuilder9NewStringB5cxx11Ev
- name: keras of another release
  cause: companion-version-mismatch
  log: |
    AttributeError: module 'tensorflow.compat.v2.__internal__' has no attribute 'register_load_context_function'
- name: no libdevice
  cause: xla-toolkit-files-missing
  says: [xla_gpu_cuda_data_dir]
  log: |
    W tensorflow/core/framework/op_kernel.cc:1830] OP_REQUIRES failed at xla_ops.cc:446 : INTERNAL: libdevice not found at ./libdevice.10.bc
- name: TensorFlow's boilerplate about its source folder
  cause: shared-library-missing
  log: |
    ImportError: DLL load failed while importing _pywrap_tensorflow_internal: The specified module could not be found.
    Failed to load the native TensorFlow runtime.
    you should not try to import tensorflow from its source directory;
- name: JAX without its plugin
  cause: built-without-cuda
  certain: false
  says: ["jax[cuda12]"]
  log: |
    WARNING:jax._src.xla_bridge:An NVIDIA GPU may be present on this machine, but a CUDA-enabled jaxlib is not installed. Falling back to cpu.
- name: JAX is asked for the GPU
  cause: built-without-cuda
  log: |
    RuntimeError: Unknown backend: 'gpu' requested, but no platforms that are instances of gpu are present. Platforms are: cpu
- name: JAX tries each kind of device
  cause: built-without-cuda
  log: |
    INFO:absl:Unable to initialize backend 'cuda': module 'jaxlib.xla_extension' has no attribute 'GpuAllocatorConfig'
    INFO:absl:Unable to initialize backend 'tpu': module 'jaxlib.xla_extension' has no attribute 'get_tpu_client'
- name: JAX loads an older CUDA
  cause: toolkit-mixed
  says: [unset LD_LIBRARY_PATH]
  log: |
    CUDA backend failed to initialize: Found cuSOLVER version 11405, but JAX was built against version 11502, which is newer.
- name: JAX cannot load cuSPARSE
  cause: cuda-library-missing
  log: |
    RuntimeError: jaxlib/cuda/versions_helpers.cc:81: operation cusparseGetProperty(MAJOR_VERSION, &major) failed: The cuSPARSE library was not found.
- name: JAX and cuDNN
  cause: gpu-library-failed
  says: [XLA_PYTHON_CLIENT_PREALLOCATE, nvidia-cudnn-cu12<9]
  log: |
    jaxlib.xla_extension.XlaRuntimeError: FAILED_PRECONDITION: DNN library initialization failed. Look at the errors above for more details.
- name: JAX links with the driver
  cause: toolkit-newer-than-driver
  log: |2
      File "/env/lib/python3.9/site-packages/jax/interpreters/xla.py", line 360, in backend_compile
    RuntimeError: UNKNOWN: no kernel image is available for execution on the device
- name: JAX only warns of its ptxas
  cause: toolkit-newer-than-driver
  certain: false
  says: [only slows, nvidia-cuda-nvcc-cu12==12.2.*]
  log: |
    W external/xla/xla/service/gpu/nvptx_compiler.cc:765] The NVIDIA driver's CUDA version is 12.2 which is older than the ptxas CUDA version (12.6.20).
- name: jaxlib is too new
  cause: companion-version-mismatch
  says: [jax==0.4.30]
  log: |
    RuntimeError: jaxlib version 0.4.30 is newer than and incompatible with jax version 0.4.23. Please update your jax and/or jaxlib packages.
- name: haiku and a newer JAX
  cause: dependency-too-new
  says: [haiku uses jax.linear_util, jax<0.4.24]
  log: |
    Traceback (most recent call last):
      File "/env/lib/python3.10/site-packages/haiku/_src/dot.py", line 163, in <module>
      File "/env/lib/python3.10/site-packages/jax/_src/deprecations.py", line 53, in getattr
    AttributeError: module 'jax' has no attribute 'linear_util'
- name: JAX says what it removed
  cause: dependency-too-new
  says: [jax<0.6.0]
  log: |
    AttributeError: jax.tree_map was removed in JAX v0.6.0: use jax.tree.map (jax v0.4.25 or newer) or jax.tree_util.tree_map (any JAX version).
- name: JAX says what it removed, and no row knows it
  cause: dependency-too-new
  says: [jax<0.7.0]
  log: |
    AttributeError: jax.interpreters.xla.abstractify was deprecated in JAX v0.5.0 and removed in JAX v0.7.0.
- name: an old JAX with SciPy 1.13
  cause: dependency-too-new
  says: [pip install 'scipy<1.13']
  log: |
    AttributeError: module 'scipy.linalg' has no attribute 'tril'
- name: ONNX Runtime lacks cuBLAS 12
  cause: cuda-library-missing
  says: [preload_dlls]
  log: |
    [E:onnxruntime:Default, provider_bridge_ort.cc:1992 TryGetProviderInfo_CUDA] FAIL : Failed to load library libonnxruntime_providers_cuda.so with error: libcublasLt.so.12: cannot open shared object file: No such file or directory
    [W:onnxruntime:Default, onnxruntime_pybind_state.cc:965 CreateExecutionProviderInstance] Failed to create CUDAExecutionProvider. Require cuDNN 9.* and CUDA 12.*.
- name: ONNX Runtime for the CPU
  cause: cpu-wheel-hides-gpu-wheel
  log: |
    UserWarning: Specified provider 'CUDAExecutionProvider' is not in available provider names.Available providers: 'AzureExecutionProvider, CPUExecutionProvider'
- name: one twin was uninstalled
  cause: installation-broken
  log: |
    AttributeError: module 'onnxruntime' has no attribute 'InferenceSession'
- name: ONNX Runtime's driver
  cause: driver-too-old
  says: [525 for 1.19]
  log: |
    RuntimeError: /onnxruntime_src/onnxruntime/core/providers/cuda/cuda_call.cc:121 CUDA failure 35: CUDA driver version is insufficient for CUDA runtime version ; GPU=0
- name: a newer model
  cause: dependency-too-old
  says: [ir_version to 9]
  log: |
    onnxruntime.capi.onnxruntime_pybind11_state.Fail: Unsupported model IR version: 10, max supported IR version: 9
- name: ONNX Runtime under Slurm
  cause: process-limit
  log: |
    [E:onnxruntime:Default, env.cc:251 ThreadMain] pthread_setaffinity_np failed for thread: 2103, index: 1, mask: {2, }, error code: 22
- name: CuPy for another CUDA
  cause: cuda-library-missing
  says: [cupy-cuda12x]
  log: |
    RuntimeError: CuPy failed to load libnvrtc.so.12: OSError: libnvrtc.so.12: cannot open shared object file: No such file or directory
- name: CuPy has no headers
  cause: toolkit-not-found
  says: [CUDA_PATH]
  log: |
    cupy.cuda.compiler.CompileException: /env/lib/python3.11/site-packages/cupy/_core/include/cupy/carray.cuh(57): catastrophic error: cannot open source file "cuda_fp16.h"
- name: CuPy has another CUDA's headers
  cause: toolkit-mixed
  log: |
    cupy.cuda.compiler.CompileException: /usr/include/cuda_fp16.hpp(3050): error: identifier "__half_raw2" is undefined
- name: CuPy's NVRTC is older than the GPU
  cause: arch-too-new-for-toolkit
  log: |
    cupy.cuda.compiler.CompileException: nvrtc: error: invalid value for --gpu-architecture (-arch)
- name: CuPy is compiled for want of its wheel's name
  cause: toolkit-not-found
  says: [cupy-cuda12x]
  log: |
    Collecting cupy
    Exception: Your CUDA environment is invalid. Please check above error log.
- name: CuPy's GPU is full
  cause: gpu-out-of-memory
  log: |
    cupy.cuda.memory.OutOfMemoryError: Out of memory allocating 8,000,000,000 bytes (allocated so far: 0 bytes).
- name: two CuPys
  cause: installation-broken
  log: |2
      CuPy may not function correctly because multiple CuPy packages are installed
      in your environment:
- name: Paddle for the CPU
  cause: built-without-cuda
  says: [paddlepaddle-gpu]
  log: |
    ValueError: The device should not be 'gpu', since PaddlePaddle is not compiled with CUDA
- name: Paddle on Pascal
  cause: no-kernel-image
  says: [2.6.2]
  log: |
    W0726 gpu_resources.cc:96] The GPU architecture in your current machine is Pascal, which is not compatible with Paddle installation with arch: 70 75 80 86 , it is recommended to install the corresponding wheel package
- name: Paddle and OpenSSL 1.1
  cause: shared-library-missing
  says: [libssl1.1]
  log: |
    Error: Can not import paddle core while this file exists: /env/lib/python3.10/site-packages/paddle/fluid/libpaddle.so
    ImportError: libssl.so.1.1: cannot open shared object file: No such file or directory
- name: Paddle's fluid is gone
  cause: dependency-too-new
  log: |
    ModuleNotFoundError: No module named 'paddle.fluid'
- name: PaddleOCR without Paddle
  cause: module-missing
  says: [paddleocr needs paddle, pip install paddlepaddle]
  log: |2
      File "/env/lib/python3.10/site-packages/paddleocr/paddleocr.py", line 21, in <module>
    ModuleNotFoundError: No module named 'paddle'
- name: DGL for the CPU
  cause: built-without-cuda
  says: [data.dgl.ai]
  log: |
    dgl._ffi.base.DGLError: Check failed: allow_missing: Device API gpu is not enabled. Please install the cuda version of dgl.
- name: DGL has no library for this torch
  cause: companion-version-mismatch
  says: [(2.4.1), torch==2.2.1]
  log: |
    FileNotFoundError: Cannot find DGL C++ graphbolt library at /env/lib/python3.10/site-packages/dgl/graphbolt/libgraphbolt_pytorch_2.4.1.so
- name: DGL and torchdata
  cause: dependency-too-new
  says: [torchdata<0.10]
  log: |
    ModuleNotFoundError: No module named 'torchdata.datapipes'
- name: DGL for another CUDA
  cause: cuda-library-missing
  says: [data.dgl.ai]
  log: |2
      File "/env/lib/python3.10/site-packages/dgl/_ffi/base.py", line 39, in _load_lib
    OSError: libcusparse.so.11: cannot open shared object file: No such file or directory
- name: an unbuilt checkout
  cause: checkout-shadows-package
  log: |
    RuntimeError: Cannot find the files.
    List of candidates:
    /src/dgl/python/dgl/libdgl.so
- name: mmcv is too new
  cause: companion-version-mismatch
  says: ["mmcv>=2.0.0rc4, <2.2.0"]
  log: |
    AssertionError: MMCV==2.2.0 is used but incompatible. Please install mmcv>=2.0.0rc4, <2.2.0.
- name: bitsandbytes on a V100
  cause: dependency-bug-on-old-gpu
  log: |
    CUDA SETUP: Required library version not found: libbitsandbytes_cuda117_nocublaslt.so. Maybe you need to compile it from source?
    /env/lib/python3.8/site-packages/bitsandbytes/cextension.py
- name: a loader's shared memory
  cause: shm-too-small
  log: |
    ERROR: Unexpected bus error encountered in worker. This might be caused by insufficient shared memory (shm).
- name: threads on a login node
  cause: process-limit
  log: |
    OpenBLAS blas_thread_init: pthread_create failed for thread 31 of 64: Resource temporarily unavailable
- name: an argument that came later or went
  cause: version-drift
  log: |2
      File "/env/lib/python3.10/site-packages/flax/core/scope.py", line 9, in apply
    TypeError: jit() got an unexpected keyword argument 'axis_resources'
- name: the standard library moved it
  cause: python-too-new
  says: [collections.abc]
  log: |
    ImportError: cannot import name 'Mapping' from 'collections' (/usr/lib/python3.10/collections/__init__.py)
- name: the standard library lacks it yet
  cause: python-too-old
  log: |
    ImportError: cannot import name 'Literal' from 'typing' (/usr/lib/python3.7/typing.py)
- name: Python 3.6 does not name the module
  cause: dependency-too-new
  log: |2
        from scipy.misc import imread
    ImportError: cannot import name 'imread'
- name: a library that the system lacks
  cause: shared-library-missing
  never: [conda install]
  log: |
    ImportError: libfoo.so.3: cannot open shared object file: No such file or directory
- name: TensorFlow's usual noise
  cause: none
  log: |
    I tensorflow/core/platform/cpu_feature_guard.cc:193] This TensorFlow binary is optimized with oneAPI Deep Neural Network Library (oneDNN)
    W tensorflow/compiler/xla/stream_executor/platform/default/dso_loader.cc:64] Could not load dynamic library 'libnvinfer.so.7'; dlerror: libnvinfer.so.7: cannot open shared object file: No such file or directory
    W tensorflow/compiler/tf2tensorrt/utils/py_utils.cc:38] TF-TRT Warning: Cannot dlopen some TensorRT libraries.
    I tensorflow/compiler/xla/stream_executor/cuda/cuda_gpu_executor.cc:981] successful NUMA node read from SysFS had negative value (-1)
- name: JAX's usual noise
  cause: none
  log: |
    INFO:jax._src.xla_bridge:Unable to initialize backend 'rocm': module 'jaxlib.xla_extension' has no attribute 'GpuAllocatorConfig'
    INFO:jax._src.xla_bridge:Unable to initialize backend 'tpu': INTERNAL: Failed to open libtpu.so: libtpu.so: cannot open shared object file: No such file or directory
- name: an optional module
  cause: none
  log: |
    WARNING: Error caught was: No module named 'triton'
    step 1 loss 0.3
- name: no room for thread-local data
  cause: static-tls-full
  says: [/env/lib/libgomp.so.1 in LD_PRELOAD]
  log: |
    ImportError: /env/lib/libgomp.so.1: cannot allocate memory in static TLS block
- name: a method that this Paddle lacks
  cause: dependency-too-old
  log: |
    AttributeError: 'paddle.base.libpaddle.AnalysisConfig' object has no attribute 'set_optimization_level'
- name: ONNX Runtime lacks TensorRT
  cause: shared-library-missing
  says: [TensorRT 10]
  log: |
    FAIL : Failed to load library libonnxruntime_providers_tensorrt.so with error: libnvinfer.so.10: cannot open shared object file: No such file or directory
- name: a machine with no GPU, and then an error of the script's own
  cause: driver-missing
  certain: false
  log: |
    E tensorflow/stream_executor/cuda/cuda_driver.cc:313] failed call to cuInit: UNKNOWN ERROR (303)
    Traceback (most recent call last):
      File "train.py", line 3, in <module>
    KeyError: 'lr'
- name: a library is missing, and so the GPU is
  cause: cuda-library-missing
  certain: false
  log: |
    W tensorflow/stream_executor/platform/default/dso_loader.cc:64] Could not load dynamic library 'libcudnn.so.8'
    Traceback (most recent call last):
      File "/env/lib/python3.8/site-packages/tensorflow/python/client/session.py", line 1375, in _do_call
    InvalidArgumentError: No OpKernel was registered to support Op 'CudnnRNN' used by node a
- name: a module that came later is there, and lacks a name
  cause: version-drift
  log: |
    AttributeError: module 'jax.sharding' has no attribute 'PositionalSharding'
