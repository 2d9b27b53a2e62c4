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
      - says: ["Relying on driver to perform ptx compilation", "JIT compilation failed. [Op:"]
        strength: symptom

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

  gpu-out-of-memory:
    summary: The GPU's memory is used up, by this program or by another on the same card.
    fix: >-
      See in nvidia-smi whether another process holds it, and end that or choose a free card. Otherwise use smaller batches,
      inputs or a smaller model. {{ less_memory }}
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
      - says: [CUDA_ERROR_OUT_OF_MEMORY]  # TensorFlow then asks for less
        strength: notice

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
      cuDNN, cuBLAS or a library like them could not start or run. Most often the GPU has no memory left for it; otherwise its
      version is not the one that {{ title }} needs.
    fix: >-
      First free the GPU of other processes (see nvidia-smi), and use smaller batches. {{ less_memory }}
      If it persists, provide the CUDA and cuDNN that this release was built with, and no others. {{ its_cuda }}
      {% if gpu_sm is within('>=5,<7.5') %}cuDNN after 9.10 has no code for this GPU.
      {% elif not gpu_sm %}A build for CUDA 10 also fails like this on an RTX 30, an A100 or later.{% endif %}
    command: nvidia-smi
    signatures:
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
      - says: ["pthread_setaffinity_np failed"]
        on_line: [onnxruntime, "failed for thread"]
        implies: {framework: onnxruntime}
        strength: notice
        summary: ONNX Runtime binds a thread to each core, and the job may use only some of them.
        fix: Set intra_op_num_threads in the session's options to the number of cores that the job has.
        command: ""
