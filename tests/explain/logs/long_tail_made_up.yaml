# Made-up, model-labelled logs: other wordings of the causes in long_tail.yaml, their neighbours, and bugs in people's own code.
- name: no container toolkit
  cause: container-gpu-setup
  log: |
    docker: Error response from daemon: could not select device driver "" with capabilities: [[gpu]].
- name: no nvidia runtime
  cause: container-gpu-setup
  log: |
    docker: Error response from daemon: unknown or invalid runtime name: nvidia.
- name: no driver on the container's host
  cause: container-gpu-setup
  log: |
    nvidia-container-cli: initialization error: load library failed: libnvidia-ml.so.1: cannot open shared object file: no such file or directory: unknown.
- name: driver 555 under WSL2, as PyTorch words it
  cause: container-gpu-setup
  log: |
    UserWarning: CUDA initialization: Unexpected error from cudaGetDeviceCount(). Did you run some cuda functions before calling NumCudaDevices() that might have already set an error? Error 500: named symbol not found
- name: a memory fault
  cause: gpu-faulty
  log: |
    RuntimeError: CUDA error: uncorrectable ECC error encountered
- name: NCCL under XLA
  cause: nccl-cannot-connect
  log: |
    XlaRuntimeError: INTERNAL: NCCL operation ncclCommInitRank(&comm, nranks, id, rank) failed: unhandled system error
- name: NCCL under PyTorch
  cause: nccl-cannot-connect
  log: |
    RuntimeError: NCCL Error 2: unhandled system error
- name: a flag that XLA dropped
  cause: environment-setting
  log: |
    F external/xla/xla/parse_flags_from_env.cc:224] Unknown flags in XLA_FLAGS: --xla_gpu_enable_async_collectives=true
- name: a port that is taken
  cause: port-in-use
  log: |
    RuntimeError: The server socket has failed to listen on any local network address. The server socket has failed to bind to [::]:29500 (errno: 98 - Address already in use).
- name: TensorFlow 1.4's nsync
  cause: package-headers-missing
  log: |
    mutex.h:25:22: fatal error: nsync_cv.h: No such file or directory
- name: an operator's script with fixed paths
  cause: package-headers-missing
  log: |
    tf_sampling.cpp:6:42: fatal error: tensorflow/core/framework/op.h: No such file or directory
- name: a path of TensorFlow's source tree
  cause: package-headers-missing
  log: |
    gpu_kernel_helper.h:22:10: fatal error: third_party/gpus/cuda/include/cuda_fp16.h: No such file or directory
- name: NumPy's own header
  cause: package-headers-missing
  log: |
    nms.c:4:10: fatal error: numpy/arrayobject.h: No such file or directory
- name: an operator linked without the framework
  cause: custom-operator-mismatch
  log: |
    tensorflow.python.framework.errors_impl.NotFoundError: ./tf_sampling_so.so: undefined symbol: _ZTIN10tensorflow8OpKernelE
- name: no unversioned framework library
  cause: custom-operator-mismatch
  log: |
    /usr/bin/ld: cannot find -ltensorflow_framework
- name: Status::OK with tsl
  cause: custom-operator-mismatch
  log: |
    op.cc:20:22: error: 'OK' is not a member of 'tsl::Status'
- name: Status::OK with curly quotes
  cause: custom-operator-mismatch
  log: |
    op.cc:20:22: error: ‘OK’ is not a member of ‘tensorflow::Status’ {aka ‘absl::lts_20230125::Status’}
- name: an operator with the old ABI
  cause: cxx-abi-mismatch
  log: |
    NotFoundError: ./op.so: undefined symbol: _ZN10tensorflow12OpDefBuilder4AttrESs
- name: an operator that was never compiled
  cause: extension-not-built
  log: |
    tensorflow.python.framework.errors_impl.NotFoundError: /home/a/pointnet2/tf_ops/sampling/tf_sampling_so.so: cannot open shared object file: No such file or directory
- name: a checkout with no compiled part
  cause: extension-not-built
  log: |
    ImportError: cannot import name '_C' from 'detectron2' (/home/a/detectron2/detectron2/__init__.py)
- name: a submodule with no compiled part
  cause: extension-not-built
  log: |
    ModuleNotFoundError: No module named 'diff_gaussian_rasterization._C'
- name: a failed build at first use
  cause: extension-not-built
  log: |
    ImportError: /home/a/.cache/torch_extensions/py310_cu118/fused_adam/fused_adam.so: cannot open shared object file: No such file or directory
- name: too new a Bazel
  cause: bazel-setup
  log: |
    You have bazel 0.26.1 installed.
    Please downgrade your bazel installation to version 0.21.0 or lower to build TensorFlow!
- name: no ffmpeg
  cause: program-missing
  log: |
    FileNotFoundError: [Errno 2] No such file or directory: 'ffmpeg'
- name: proto files that were not compiled
  cause: program-missing
  log: |
    ImportError: cannot import name 'string_int_label_map_pb2' from 'object_detection.protos' (/a/models/research/object_detection/protos/__init__.py)
- name: no list in this folder
  cause: installer-setup
  log: |
    ERROR: Could not open requirements file: [Errno 2] No such file or directory: 'requirements.txt'
- name: conda in a job's shell
  cause: installer-setup
  log: |
    CondaError: Run 'conda init' before 'conda activate'
- name: an extra under zsh
  cause: installer-setup
  log: |
    zsh: no matches found: jax[cuda12]
- name: a stated floor with no spaces
  cause: dependency-too-old
  log: |
    ImportError: Using `bitsandbytes` 4-bit quantization requires bitsandbytes>=0.46.1
- name: a stated floor in words
  cause: dependency-too-old
  log: |
    ValueError: JAX requires ml_dtypes version 0.5 or newer; installed version is 0.3.2.
- name: a stated floor in backquotes
  cause: dependency-too-old
  log: |
    ImportError: Using the `Trainer` with `PyTorch` requires `accelerate>=0.20.1`: Please run `pip install transformers[torch]`
- name: a stated ceiling
  cause: companion-version-mismatch
  log: |
    ImportError: huggingface-hub>=0.23.2,<1.0 is required for a normal functioning of this module, but found huggingface-hub==1.0.1.
- name: an add-on's stated floor
  cause: companion-version-mismatch
  log: |
    ImportError: This version of TensorFlow Probability requires TensorFlow version >= 2.16; Detected an installation of version 2.10.0. Please upgrade TensorFlow to proceed.
- name: protobuf older than the generated code
  cause: dependency-too-old
  log: |
    TypeError: __new__() got an unexpected keyword argument 'serialized_options'
- name: NumPy older than JAX needs
  cause: dependency-too-old
  log: |
    AttributeError: module 'numpy' has no attribute 'dtypes'
- name: a package fails as it is imported
  cause: version-drift
  log: |2
      File "/e/site-packages/chex/__init__.py", line 17, in <module>
        from chex._src import asserts
      File "/e/site-packages/chex/_src/pytypes.py", line 27, in <module>
        Array = Union[a, b]
    TypeError: Union[arg, ...]: each arg must be a type.
- name: one package calls another's constructor wrongly
  cause: version-drift
  log: |2
      File "/e/site-packages/paddleocr/_common_args.py", line 94, in prepare
        pp = Option(a)
    TypeError: Option.__init__() takes 1 positional argument but 2 were given
- name: a name that every TensorFlow has
  cause: installation-broken
  log: |
    AttributeError: module 'tensorflow' has no attribute 'constant'
- name: a package lacks a part of itself
  cause: installation-broken
  log: |2
      File "/e/site-packages/tensorflow/__init__.py", line 24, in <module>
        from tensorflow.python import x
      File "/e/site-packages/tensorflow/python/ops/a.py", line 3, in <module>
    ImportError: cannot import name 'abs' from 'tensorflow.python.keras._impl'
- name: no tensorflow.keras
  cause: installation-broken
  log: |
    ModuleNotFoundError: No module named 'tensorflow.keras'
- name: a part of tensorflow.keras that was removed
  cause: dependency-too-new
  log: |
    ModuleNotFoundError: No module named 'tensorflow.keras.layers.experimental'
- name: the user calls their own class wrongly
  cause: none
  log: |2
      File "train.py", line 3, in <module>
        m = Net(1)
    TypeError: Net.__init__() takes 1 positional argument but 2 were given
- name: PyTorch calls the user's forward
  cause: none
  log: |2
      File "train.py", line 3, in <module>
        m(a, b)
      File "/e/site-packages/torch/nn/modules/module.py", line 1501, in _call_impl
        return forward_call(*args, **kwargs)
    TypeError: Net.forward() takes 2 positional arguments but 3 were given
- name: a package imports the user's faulty plugin
  cause: none
  log: |2
      File "/e/site-packages/tool/__init__.py", line 3, in <module>
        import plugin
      File "/home/a/plugin.py", line 2, in <module>
        {}['a']
    KeyError: 'a'
- name: a package's __init__ raises in a function
  cause: none
  log: |2
      File "a.py", line 3, in <module>
        json.loads(x)
      File "/e/site-packages/yaml/__init__.py", line 81, in load
        return f()
    ValueError: bad
- name: a floor on a number that is no package
  cause: none
  log: |
    ValueError: the filter requires alpha >= 0.5
- name: a web server's port is taken
  cause: none
  log: |
    OSError: [Errno 98] Address already in use
- name: tensors on two devices
  cause: none
  log: |
    RuntimeError: Expected all tensors to be on the same device, but found at least two devices, cuda:0 and cpu!
- name: an index out of range on the GPU
  cause: none
  log: |
    RuntimeError: CUDA error: device-side assert triggered
- name: a data file is absent
  cause: none
  log: |
    FileNotFoundError: [Errno 2] No such file or directory: 'data/train.csv'
- name: shapes do not fit
  cause: none
  log: |
    ValueError: Shapes (None, 1) and (None, 10) are incompatible
- name: a line that begins with Killed
  cause: none
  log: |
    Killed 3 of 20 trials early
- name: no memory as TensorFlow starts
  cause: gpu-out-of-memory
  log: |
    tensorflow.python.framework.errors_impl.InternalError: CUDA runtime implicit initialization on GPU:0 failed. Status: out of memory
- name: a method that Keras removed
  cause: dependency-too-new
  log: |
    AttributeError: 'Sequential' object has no attribute 'predict_classes'
- name: two Keras packages are mixed
  cause: companion-version-mismatch
  log: |
    AttributeError: 'Node' object has no attribute 'output_masks'
- name: a Keras 2 model
  cause: dependency-too-new
  log: |
    ValueError: Unknown layer: 'TFOpLambda'. Please ensure you are using a `keras.utils.custom_object_scope`
- name: no libatomic
  cause: shared-library-missing
  log: |
    ImportError: /e/cv2.so: undefined symbol: __atomic_fetch_add_8
- name: an old macOS
  cause: glibc-too-old
  log: |
    ImportError: dlopen(/e/xla_extension.so, 2): Symbol not found: ____chkstk_darwin (which was built for Mac OS X 10.15)
- name: a conflict with a marker
  cause: conflicting-requirements
  certain: false
  log: |
    ERROR: tensorflow 2.1.0 has requirement scipy==1.4.1; python_version >= "3", but you'll have scipy 1.5.0 which is incompatible.
- name: a locked release with no wheel
  cause: no-matching-release
  log: |
    error: Distribution `torch==2.6.0 @ registry+https://x/simple` can't be installed because it doesn't have a source distribution or wheel for the current platform
- name: XLA has no cuDNN
  cause: gpu-library-failed
  log: |
    XlaRuntimeError: INTERNAL: RET_CHECK failure (external/xla/xla/service/gpu/gpu_compiler.cc:627) dnn != nullptr
- name: a plugin of another release
  cause: companion-version-mismatch
  log: |
    XlaRuntimeError: NOT_FOUND: No FFI handler registered for cusolver_getrf_ffi on a platform CUDA
- name: an argument that jit lost
  cause: version-drift
  certain: false
  log: |
    TypeError: jit() got an unexpected keyword argument 'abstracted_axes'
- name: Paddle asks for a second card
  cause: gpu-not-visible
  log: |
    ValueError: (InvalidArgument) Device id must be less than GPU count, but received id is: 1. GPU count is: 1.
- name: code for Paddle 1
  cause: dependency-too-new
  log: |
    AssertionError: In PaddlePaddle 2.x, we turn on dynamic graph mode by default, and 'data()' is only supported in static graph mode.
- name: an extra that is not installed
  cause: module-missing
  log: |
    paddlex.utils.deps.DependencyError: `OCR` requires additional dependencies. To install them, run `pip install "paddlex[ocr]==<PADDLEX_VERSION>"`
- name: Alpine
  cause: shared-library-missing
  log: |
    Error loading shared library ld-linux-x86-64.so.2: No such file or directory (needed by /e/libonnxruntime.so)
- name: no DLL in an installed DGL
  cause: installation-broken
  log: |
    RuntimeError: Cannot find the files.
    List of candidates:
    D:\envs\lib\site-packages\dgl\dgl.dll
- name: a newer tokenizer file
  cause: dependency-too-old
  log: |
    Exception: data did not match any variant of untagged enum ModelWrapper at line 1251003 column 3
- name: DeepSpeed after a failed build
  cause: extension-not-built
  log: |
    AttributeError: 'DeepSpeedCPUAdam' object has no attribute 'ds_opt_adam'
- name: HDF5 on a network disk
  cause: environment-setting
  log: |
    OSError: Unable to open file (unable to lock file, errno = 37, error message = 'No locks available')
- name: an object without PIC
  cause: compiler-flag-wrong
  log: |
    relocation R_X86_64_32 against `.rodata' can not be used when making a shared object; recompile with -fPIC
- name: a model that is cut off
  cause: download-damaged
  log: |
    [ONNXRuntimeError] : 7 : INVALID_PROTOBUF : Load model from /root/.u2net/u2net.onnx failed:Protobuf parsing failed.
- name: a script whose nvcc step failed
  cause: toolkit-not-found
  log: |
    g++: error: tf_sampling_g.cu.o: No such file or directory
- name: a process that was killed
  cause: out-of-memory
  certain: false
  log: |
    epoch 3
    Killed
- name: conda retries and succeeds
  cause: none
  log: |
    Solving environment: failed with initial frozen solve. Retrying with flexible solve.
    Solving environment: done
- name: cpuinfo complains and the program goes on
  cause: none
  log: |
    Error in cpuinfo: failed to parse the list of possible processors in /sys/devices/system/cpu/possible
    step 1
- name: a slip in the user's own Cython
  cause: none
  log: |
    Error compiling Cython file:
    a.pyx:3:4: undeclared name not builtin: x
- name: a traceback that is cut off in the loader
  cause: shared-library-missing
  certain: false
  log: |
    Traceback (most recent call last):
      File "/e/site-packages/tensorflow/python/pywrap_tensorflow.py", line 58, in <module>
- name: only a placeholder of NCCL for Windows
  cause: no-matching-release
  says: [WSL2]
  log: |
    ERROR: Could not find a version that satisfies the requirement nvidia-nccl-cu12==2.19.3 (from versions: 0.0.1.dev5)
- name: a warning of another Python, and the program goes on
  cause: none
  log: |
    RuntimeWarning: compiletime version 3.5 of module 'fast_tensor_util' does not match runtime version 3.6
    Hello
- name: no first GPU to configure
  cause: built-without-cuda
  log: |
    tf.config.experimental.set_memory_growth(gpus[0], True)
    IndexError: list index out of range
- name: no DirectML provider
  cause: cpu-wheel-hides-gpu-wheel
  says: [onnxruntime-directml]
  log: |
    UserWarning: Specified provider 'DmlExecutionProvider' is not in available provider names.
- name: a floor is not read from the line before
  cause: dependency-too-old
  says: [torch>=2.4]
  log: |
    starting
    Disabling PyTorch because PyTorch >= 2.4 is required but found 2.1.0
- name: nor is a package's name
  cause: conflicting-requirements
  certain: false
  says: [keras 2.2.4 is installed]
  log: |
    Checking requirements
    keras 2.2.4 requires h5py, which is not installed.
