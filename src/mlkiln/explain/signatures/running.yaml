# What stops a framework that is installed from using the GPU. Public reports of them are in tests/explain/logs/.
format: 1
causes:
  xla-toolkit-files-missing:
    summary: XLA compiles at run time, and finds no ptxas or libdevice that it can use. conda's cudatoolkit lacks them.
    fix: >-
      Install nvidia-cuda-nvcc-cu12 (or -cu11 for CUDA 11) with pip, or cuda-nvcc with conda, or load a whole toolkit. Set
      XLA_FLAGS=--xla_gpu_cuda_data_dir to the folder that has nvvm/libdevice/libdevice.10.bc, such as
      site-packages/nvidia/cuda_nvcc, and put its bin first on PATH. {{ installs }}
    command: "{{ reinstall }}"
    explains: [toolkit-not-found, arch-too-new-for-toolkit, gpu-library-failed]
    signatures:
      - says:
          - "libdevice not found at"
          - "libdevice is required by this HLO module but was not found"
          - "Can't find libdevice directory"
          - "{Couldn't invoke|Failed to launch|Couldn't get|Couldn't find a suitable version of|Could not find|Can't find} ptxas"
          - "No PTX compilation provider is available"
          - "{bin/ptxas|bin/nvlink|libdevice.10.bc} not found"
          - "Couldn't {invoke|find} nvlink"
          - "Failed to launch nvlink"
          - "Couldn't find {:word} binary. The following locations were considered"
      - says:
          - "You are using ptxas {found:dotted}, which is older than {needed:dotted}"
          - "ptxas {does not support CC|too old}"
          - "Falling back to the CUDA driver for PTX compilation; ptxas does not support"
          - "ptxas {:word} has a bug that we think can affect XLA"
          - "ptxas returned an error during compilation of ptx to sass"
        summary: The ptxas that XLA finds{{ ' (' ~ found ~ ')' if found }} is too old for it or for this GPU.
        fix: >-
          Put the ptxas of {{ 'CUDA ' ~ needed ~ ' or newer' if needed else 'a newer CUDA' }} first on PATH, as from pip's
          nvidia-cuda-nvcc-cu12 or -cu11, and name its toolkit in XLA_FLAGS=--xla_gpu_cuda_data_dir. In a container, rebuild the
          image on that CUDA: the host's toolkit plays no part. {{ installs }}
      - says:
          - "Relying on driver to perform ptx compilation"
          - "JIT compilation failed.{end}"
          - "JIT compilation failed. ["
          - "ptxas exited with non-zero error code"
          - "Generating device code failed"
        strength: symptom
      # https://github.com/google-deepmind/alphafold/issues/140
      - says: [CUDA_ERROR_ILLEGAL_ADDRESS]
        when: framework == 'jax'
        strength: suspect
        summary: Code that XLA compiled read outside its memory. Often an old ptxas or jaxlib miscompiled it, or the input is too large for the GPU.
        fix: Upgrade jax and jaxlib, with a ptxas of CUDA 11.1 or newer that knows the GPU. If small inputs work, use a larger GPU.

  toolkit-newer-than-driver:
    summary: >-
      XLA compiles with a ptxas{{ ' (' ~ found ~ ')' if found }} that is newer than the driver
      {{- ' (CUDA ' ~ driver_cuda ~ ')' if driver_cuda }}, which cannot link what it writes. The GPU is not at fault.
    fix: >-
      Use the ptxas of a CUDA no newer than the driver's{{ ', as with `pip install "nvidia-cuda-nvcc-cu' ~
      driver_cuda.split('.')[0] ~ '==' ~ driver_cuda ~ '.*"`' if driver_cuda is within('>=12,<13') }}, or set
      XLA_FLAGS=--xla_gpu_force_compilation_parallelism=1, or have the driver upgraded.
    command: export XLA_FLAGS=--xla_gpu_force_compilation_parallelism=1
    explains: [no-kernel-image]
    signatures:
      - says: ["Unknown: no kernel image is available", "asm_compiler.cc({:number}): 'status'"]
        when: framework == 'jax'
      - says: &warned
          - "driver's CUDA version is {driver_cuda:dotted} which is older than the {ptxas CUDA|PTX compiler} version {(|}{found:dotted}"
        strength: suspect
      - says: *warned
        strength: aside
        summary: >-
          XLA's ptxas ({{ found }}) is newer than the driver (CUDA {{ driver_cuda }}). By itself that only slows compiling.

  cpu-wheel-hides-gpu-wheel:
    framework: onnxruntime
    summary: >-
      The ONNX Runtime that is imported has no CUDA provider: it is the CPU package, alone or installed over onnxruntime-gpu,
      with which it shares a folder.
    fix: >-
      Uninstall both, and install only onnxruntime-gpu. Other packages pull onnxruntime in again, so do this last. The command
      leaves the CPU package out.
    command: "{{ reinstall }}"
    signatures:
      - says:
          - "'CUDAExecutionProvider'{...} does not contain a subset of available providers"
          - "Specified provider 'CUDAExecutionProvider' is not in available provider names"
          - "Asked to use CUDAExecutionProvider{...}but the available execution providers are"
          - "'onnxruntime-gpu' is installed, but GPU dependencies are not loaded"
          - "CUDA execution provider is not enabled in this build"
      - says: ["['AzureExecutionProvider', 'CPUExecutionProvider']"]
        strength: aside
      - says: ["Specified provider '{kind:provider}ExecutionProvider' is not in available provider names"]
        strength: notice
        summary: The ONNX Runtime that is imported has no {{ kind }} provider. Each is in a package of its own, and they share a folder.
        fix: >-
          Uninstall every onnxruntime package, and install only the one with it: onnxruntime-gpu for TensorRT, or
          onnxruntime-directml, -openvino or -rocm.
        command: ""

  gpu-out-of-memory:
    summary: The GPU's memory is used up, by this program or by another on the same card.
    fix: >-
      See in nvidia-smi whether another process holds it, and end that or choose a free card. Otherwise use smaller batches,
      inputs or a smaller model, or a GPU with more memory. {{ less_memory }}
    command: nvidia-smi
    explains: [gpu-library-failed, out-of-memory]
    in_a_warning: suspect
    signatures:
      - says:
          - "CUDA {out of memory|error: out of memory|failure 2: out of memory}"
          - "{cudaErrorMemoryAllocation|CUBLAS_STATUS_ALLOC_FAILED|CUDNN_STATUS_ALLOC_FAILED}"
          - "OOM when allocating tensor with shape{...}GPU"
          - "RESOURCE_EXHAUSTED: {Out of memory|Failed to allocate}"
          - "OutOfMemoryError: Out of memory allocating"
          - "Out of memory error on GPU"
          - "Failed to allocate memory for requested buffer of size"
          - "Dst tensor is not initialized"
          - "cuda runtime error (2) : out of memory"
          - "failed. Status: out of memory"
          - "{CUDA failed with error|cuda runtime error:|Cuda failure|CUDA error at} out of memory"
          - "CUDA Runtime ({out of memory|OutOfMemory}"
          - "CUDA error(2), out of memory"
          - "{Resource exhausted|ResourceExhaustedError}: {...}{Out of memory|OOM when allocating|failed to allocate memory}"
          - "Available memory of {:number} is smaller than requested bytes"
          - "std::bad_alloc: {out_of_memory|CUDA error}"
      - says: [CUDA_ERROR_OUT_OF_MEMORY]  # TensorFlow then asks for less
        strength: notice
      - says: ["Allocator (GPU_{:number}_bfc) ran out of memory trying to allocate"]
        unless_near: ["this is not a failure"]
        strength: symptom
      - says: ["NVML_SUCCESS == r INTERNAL ASSERT FAILED at {...}CUDACachingAllocator"]
        strength: symptom

  gpu-busy:
    summary: The GPU takes one process at a time, and another holds it.
    fix: >-
      Run one process for each GPU: keep workers and helper processes off it, or choose a free card with
      CUDA_VISIBLE_DEVICES. To share it, ask the site for the default compute mode or for MPS.
    command: nvidia-smi --query-gpu=index,compute_mode,memory.used --format=csv
    explains: [gpu-not-visible, gpu-library-failed]
    signatures:
      - says: ["busy or unavailable", "{CUDA_ERROR_DEVICE_UNAVAILABLE|cudaErrorDevicesUnavailable}"]
        on_line: [CUDA, cudaErrorDevicesUnavailable]

  gpu-library-failed:
    summary: >-
      cuDNN, cuBLAS or a library like them could not start or run. Either its version is not the one that {{ title }} needs, or
      the GPU has no memory left for it.
    fix: >-
      If nvidia-smi shows the memory full, end other processes and use smaller batches. {{ less_memory }}
      Otherwise provide the CUDA and cuDNN that this release was built with, and no others, or reinstall a later release that
      brings them. {{ its_cuda }}
      {% if gpu_sm is within('>=5,<7.5') %}cuDNN after 9.10 has no code for this GPU.
      {% elif not gpu_sm %}A build for CUDA 10 also fails like this on an RTX 30, an A100 or later.{% endif %}
    command: nvidia-smi
    signatures:
      - says:
          - "{failed to run cuBLAS routine: |failed to run cuBLAS routine cublasSgemm_v2: |}{CUBLAS|CUDNN}_STATUS_EXECUTION_FAILED"
          - "execution failed at [{...}blas_impl"
          - "Blas {GEMM|SGEMM|xGEMM|xGEMMBatched|xGEMV} launch failed"
        unless_near: ["device-side assert", "Assertion '{...}' failed", "STATUS_{NOT_INITIALIZED|ALLOC_FAILED}"]
        strength: symptom
        summary: >-
          A cuBLAS or cuDNN kernel could not run. Most often the build's CUDA is older than the GPU: CUDA 9 fails so on an RTX 20,
          and CUDA 10 on an RTX 30, an A100 or later. Otherwise the GPU's memory is full.
        fix: >-
          Use a build for a CUDA that knows the GPU: 10 for Turing, 11.1 for Ampere, 11.8 for Ada and Hopper.
          {{ "That is TensorFlow 2.4 or newer; for 1.x code, NVIDIA's nvidia-tensorflow 1.15 or its container." if framework == 'tensorflow' }}
          {% if gpu_sm is within('>=5,<7.5') %}cuDNN after 9.10 has no code for this GPU.{% endif %}
          If it is new enough, end other processes on the GPU and use smaller batches. {{ less_memory }}
      - says: ["DNN library initialization failed", "RET_CHECK failure ({...}) dnn != nullptr"]
        near: [FAILED_PRECONDITION, RET_CHECK]
        unless_near: ["{tensorflow.python|Graph execution error|local_xla}"]
        implies: {framework: jax}
        strength: symptom
        summary: XLA could not start cuDNN. Most often the cuDNN that loads is not the one that jaxlib was built for; otherwise memory is full.
        fix: "{{ its_cuda }} {{ less_memory }}"
      - says:
          - "Failed to get convolution algorithm"
          - "Could not create cudnn handle"
          - "{failed to create|Unable to create} {cublas|cuSolver|cuSolverDN|cufft} {handle|instance|plan}"
          - "{DNN|BLAS} library {initialization failed|is not found}"
          - "Blas {GEMM|SGEMM|xGEMM|xGEMMBatched|xGEMV} launch failed"
          - "Attempting to perform BLAS operation using StreamExecutor without BLAS support"
          - "{CUDNN|CUBLAS|CUSOLVER|CUSPARSE}_STATUS_{NOT_INITIALIZED|INTERNAL_ERROR|EXECUTION_FAILED}"
          - "{CUDNN_STATUS_SUBLIBRARY_LOADING_FAILED|CUDNN_FE failure|CUDNN failure|CUBLAS failure|CUDNN_STATUS_MAPPING_ERROR}"
          - "(External) {CUDNN|CUBLAS} error"
          - "{cuSolver internal error|CUFFT_INTERNAL_ERROR|No algorithm worked|Fail to find the dnn implementation}"
          - "{Unable to find a valid cuDNN algorithm|was unable to find an engine to execute|unknown cudnn status}"
          - "Failed to determine best cudnn convolution algorithm"
          - "InternalError: Failed to create session"
          - "{CUSPARSE ERROR|CUBLAS ERROR|Cudnn error|cuFFT error}{:|,} {:symbol}"
          - "{gpusolverDnCreate|gpublasCreate|gpusparseCreate|cusolverDnCreate}({...}failed"
          - "{failed to run cuBLAS routine|No valid engine configs for|No DNN in stream executor|cuDNN launch failure}"
          - "{CUDNN_BACKEND_API_FAILED|Failed to initialize CUDNN Frontend}"
        unless_near: ["device-side assert", "Assertion '{...}' failed", "Plan failed with a cudnnException"]
        strength: symptom

  shm-too-small:
    summary: /dev/shm, through which processes share memory, is full. No disk is.
    fix: >-
      Start the container with a larger one (--shm-size=8g, or --ipc=host). Or use fewer loader workers, and for NCCL set
      NCCL_SHM_DISABLE=1.
    command: df -h /dev/shm
    explains: [disk-full]
    signatures:
      - says:
          - "Error while creating shared memory segment"
          - "{insufficient|out of} shared memory (shm)"
          - "workers are out of shared memory"
          - "unable to write to file </torch_"
      - says: ["failed (exitcode: -7)", "exitcode : -7", "Signal 7 (SIGBUS) received", "killed by signal: Bus error", "Bus error (core dumped)"]
        strength: symptom
        summary: A worker died of SIGBUS, most often because /dev/shm is full. Docker gives a container only 64 MB of it.

  process-limit:
    summary: The system refused another thread. Login nodes and containers limit them, and libraries start one for each core.
    fix: >-
      Set OMP_NUM_THREADS and OPENBLAS_NUM_THREADS to a few, start under `taskset -c 0-3`, or run on a compute node. Under an
      old Docker, upgrade it.
    command: export OMP_NUM_THREADS=4 OPENBLAS_NUM_THREADS=4
    signatures:
      - says:
          - "blas_thread_init: pthread_create"
          - "creation via pthread_create() failed"
          - "libgomp: Thread creation failed"
          - "can't start new thread"
          - "pthread_create{()|} failed"
          - "Check failed: ret == 0 (11 vs. 0)"
          - "thread constructor failed: Resource temporarily unavailable"
      - says: ["pthread_setaffinity_np failed"]
        on_line: [onnxruntime, "failed for thread"]
        implies: {framework: onnxruntime}
        strength: notice
        summary: ONNX Runtime binds a thread to each core, and the job may use only some of them.
        fix: Set intra_op_num_threads in the session's options to the number of cores that the job has.
        command: ""
      - says: ["received 0 items of ancdata", "Too many open files. Communication with the workers"]
        summary: The loader's workers have used up the limit on open files.
        fix: Raise `ulimit -n`, or use fewer workers.
        command: ulimit -n "$(ulimit -Hn)"

  # https://docs.nvidia.com/deeplearning/nccl/user-guide/docs/troubleshooting.html
  nccl-cannot-connect:
    summary: NCCL could not set up a path between the GPUs, through shared memory, peer-to-peer copies or the network.
    fix: >-
      In a container, pass --shm-size=8g --ulimit memlock=-1. Across nodes, name the shared interface in NCCL_SOCKET_IFNAME.
      Then try NCCL_P2P_DISABLE=1 and NCCL_IB_DISABLE=1. With NCCL_DEBUG=INFO it says which path failed.
    command: export NCCL_DEBUG=INFO
    signatures:
      - says:
          - "NCCL WARN {Bootstrap : no socket interface found|Call to ibv_|Call to connect returned|socketStartConnect}{:letters}"
          - "peer access is not supported between these two devices"
          - "doesn't support faster communication broadband via P2P or IB"
        strength: notice
      - says: ["NCCL{...}unhandled system error", ncclSystemError, NCCL_ERROR_SYSTEM_ERROR]
        strength: symptom
      - says: ["NCCL{...}unhandled cuda error", ncclUnhandledCudaError, NCCL_ERROR_UNHANDLED_CUDA_ERROR]
        strength: symptom
        summary: A CUDA call inside NCCL failed. Most often this NCCL is for a newer CUDA than the driver, or the GPU's memory is full.
        fix: >-
          Keep one NCCL, built for a CUDA no newer than the driver's (not both nvidia-nccl-cu11 and -cu12), and leave some of
          the GPU's memory free. {{ less_memory }} With NCCL_DEBUG=INFO it names the call.

  environment-setting:
    summary: A variable in the environment holds a value that this release does not know.
    fix: Take that value out of the variable, in the job script or the image too, or use the release that it was set for.
    signatures:
      - says: ["Unknown {flag|flags} in {variable:symbol}: {flag:word}"]
        summary: "{{ variable }} holds {{ flag }}, which this release of XLA does not know."
      - says: ["Unrecognized CachingAllocator option: {flag:symbol}"]
        implies: {framework: pytorch}
        summary: PYTORCH_CUDA_ALLOC_CONF holds {{ flag }}, which this PyTorch does not know.
      - says: ["Failed to construct locale with name", "locale::facet::_S_create_c_locale name not valid"]
        summary: The program needs a locale that is not installed here.
        fix: Have en_US.UTF-8 generated (the locales package, then `locale-gen en_US.UTF-8`), or set LC_ALL=C.UTF-8.
      # https://github.com/JDAI-CV/CoTNet/issues/7
      - says: ["Catastrophic error: cannot open source file '{...}{:non_ascii}"]
        summary: NVRTC cannot read its own temporary file, because the path is not ASCII.
        fix: Set TEMP, TMP and the package's cache folder to an ASCII path.
      - says: ["unable to lock file, errno = {37|38|524}"]
        summary: HDF5 locks its files, and this network file system does not allow that.
        fix: Set HDF5_USE_FILE_LOCKING=FALSE, or write to a local disk.
        command: export HDF5_USE_FILE_LOCKING=FALSE

  port-in-use:
    summary: Another job on this node holds the port on which the processes meet.
    fix: Give this job another port (--master_port, or the coordinator's address), or end what is left of an earlier run.
    signatures:
      - says: ["Address already in use", EADDRINUSE]
        near: [TCPStore, "server socket has failed", init_process_group, "distributed.initialize"]

  cpu-not-described:
    summary: >-
      The cpuinfo library cannot read /sys/devices/system/cpu, which AWS Lambda on Arm and some sandboxes hide, and the
      framework stops as it starts.
    fix: >-
      Run on x86_64, or take a release that does without those files (ONNX Runtime's users report 1.11.1, or try the newest). Or
      put files named possible and present, holding a range such as 0-1, in that folder of the image.
    signatures:
      - says: ["Error in cpuinfo: failed to parse {the list|both lists} of"]
        near: [OnnxRuntimeException, DefaultLogger, "Failed to initialize cpuinfo", "Runtime exited with error"]
        implies: {framework: onnxruntime}
      - says: ["Attempt to use DefaultLogger but none has been registered"]
        implies: {framework: onnxruntime}
        strength: symptom

  model-format-mismatch:
    summary: The model's file was made with another release than the one that loads it.
    fix: Convert or export it again with the release that will load it, or load it with the one that made it.
    passing: true
    signatures:
      - says:
          - "The ORT format model version [{:number}] is not supported"
          - "Attempted to read a PyTorch file with version {:number}, but the maximum supported"
          - "Didn't find op for builtin opcode '{:symbol}' version"
      - says: ["{Version tag does not match|The engine plan file is not compatible with this version of TensorRT}", "could not deserialize engine from cache"]
        summary: A TensorRT engine runs only with the TensorRT release and the kind of GPU that built it.
        fix: Delete the engine or its cache, and build it again on this machine.
      - says: ["has no shape specified. Please run shape inference on the onnx model first"]
        implies: {framework: onnxruntime}
        summary: The TensorRT provider needs the shapes of the model's inner values, and the file has none.
        fix: Run `python -m onnxruntime.tools.symbolic_shape_infer --input IN --output OUT --auto_merge`, and load the result.
      - says: ["TensorRT EP {could not build engine|failed to create engine|could not build execution context}"]
        implies: {framework: onnxruntime}
        strength: symptom
        summary: TensorRT could not compile the model. It lacks an operator, a shape or memory, or this release has dropped the GPU.
        fix: >-
          Use CUDAExecutionProvider in its place. Or run symbolic shape inference on the model, raise trt_max_workspace_size, and
          take the TensorRT that this ONNX Runtime names, if that supports the GPU.
