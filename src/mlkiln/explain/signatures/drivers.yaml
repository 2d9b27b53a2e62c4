# NVIDIA's driver. Public reports of them are in tests/explain/logs/.
format: 1
causes:
  driver-too-old:
    summary: >-
      {% set built = wheel_cuda or cuda %}
      {% if driver_cuda %}The driver supports CUDA up to {{ driver_cuda }}
      {%- if driver_code %} (that is what {{ driver_code }} means){% endif %}, and this build needs
      {{ built if built is within('>' ~ driver_cuda) else 'a newer one' }}.
      {% else %}The driver is older than the CUDA {{ built }} that this was built with.{% endif %}
    fix: >-
      {% set built = wheel_cuda or cuda %}
      Use a build made with {{ 'CUDA ' ~ driver_cuda ~ ' or older' if driver_cuda else
      'a CUDA no newer than the one in the heading of nvidia-smi' }}, which needs no root. Or have the driver upgraded
      {%- if driver_for(built) and built is within('>' ~ (driver_cuda or '0')) %} to {{ driver_for(built) }} or newer
      {%- endif %}.
      {% if last_driver_for(gpu_sm) %}The last driver branch for this GPU is {{ last_driver_for(gpu_sm) }}.{% endif %}
      {{ for_driver }} {{ installs if framework }}
      {{ 'Installing another toolkit changes nothing: only the driver limits which wheels run.' if recipe or not framework }}
    command: >-
      {{ reinstall if framework and not recipe else invocation('audit') }}
      {{ '--driver ' ~ (driver or driver_for(driver_cuda)) if (driver or driver_for(driver_cuda)) and not (driver and framework and not recipe) }}
    explains: [gpu-library-failed]
    signatures:
      - says:
          - "driver on your system is too old"
          - "driver version is insufficient for CUDA runtime version"
          - "{cudaErrorInsufficientDriver|cudaErrorCallRequiresNewerDriver|CUDA_ERROR_CALL_REQUIRES_NEWER_DRIVER}"
          - "API call is not supported in the installed CUDA driver"
          - "cudaGetDeviceCount returned 35"
          - "CUDA_ERROR_INSUFFICIENT_DRIVER"
          - "CUDA {failure |error(|error: |runtime error (}{35|36}{:not_digit}"
          - "Possibly insufficient driver version"
          - "unsatisfied condition: cuda>={wheel_cuda:dotted}"
        also_read: ["(found version {driver_code})"]
      - says:
          - "forward compatibility was attempted on non supported HW"
          - "{cudaErrorCompatNotSupportedOnDevice|CUDA_ERROR_COMPAT_NOT_SUPPORTED_ON_DEVICE}"
          - "{CUDA failure |CUDA error(|UNKNOWN ERROR (}804{:not_digit}"
        summary: A cuda-compat library stands in for a newer driver, which only data-centre GPUs allow.
        fix: >-
          Use a container or a build for the CUDA in the heading of nvidia-smi, or take the compat folder off the loader's
          path. If the driver was just upgraded, have the node rebooted.
      - says: ["device kernel image is invalid", CUDA_ERROR_INVALID_IMAGE]
        summary: >-
          The driver cannot load this build's kernels: they are from a toolkit newer than it
          {{- '.' if triton else ', or none is for this GPU.' }}
        fix: >-
          {% if triton %}Triton brings a ptxas of its own. Set TRITON_PTXAS_PATH to that of a CUDA no newer than the driver's
          {%- else %}Use a build made with a CUDA no newer than the driver's{% endif %}, or have the driver upgraded.
          {% if not triton %}If the GPU is an old or a very new one, take or make a build for its compute capability.
          {{ for_gpu if not recipe }}{% endif %}
        also_read: ["{triton:triton} Error"]
      - says: ["{NVIDIA|CUDA|GPU} driver {version |}is too old", "Please update your {NVIDIA|GPU} driver to"]
        passing: true
      - says: ["undefined symbol: cu{:driver_function}"]
      - says: ["undefined symbol: cu{:symbol}"]
        on_line: ["libcuda.so"]
      - says: ["undefined symbol: nvmlDevice{:symbol}"]
        on_line: ["libnvidia-ml.so"]
      # https://github.com/tensorflow/serving/issues/1299
      - says: ["requirement error: {invalid expression|unsatisfied condition: brand|unsatisfied condition: driver}"]
        also_read: ["require=cuda>={wheel_cuda:dotted}"]
        summary: The image needs {{ 'CUDA ' ~ wheel_cuda if wheel_cuda else 'a newer CUDA' }}, and the host's driver is older than that.
        fix: >-
          Use an image built on a CUDA no newer than the one in the heading of nvidia-smi. Or have the host's driver
          upgraded{{ ' to ' ~ driver_for(wheel_cuda) ~ ' or newer' if driver_for(wheel_cuda) }}, and NVIDIA's container toolkit
          with it: an old one cannot read a new image's conditions.
        command: nvidia-smi

  driver-library-mismatch:
    summary: >-
      The NVIDIA kernel module and the driver's libraries are of different versions
      {%- if library_version %} (the libraries are {{ library_version }}){% endif %}, as after an upgrade with no reboot.
    fix: >-
      Have the node rebooted, or left with a single driver installed; meanwhile use another node. In a container or
      with a cuda-compat package, take its libcuda.so off LD_LIBRARY_PATH (or delete the image's /usr/local/cuda/compat), so
      that the host's is used. Rebuilding does not help.
    command: cat /proc/driver/nvidia/version; /sbin/ldconfig -p | grep -E 'libcuda|libnvidia-ml'
    explains: [driver-missing, driver-too-old, gpu-not-visible, built-without-cuda]
    signatures:
      - says:
          - "Driver/library version mismatch"
          - "unsupported display driver / cuda driver combination"
          - "{cudaErrorSystemDriverMismatch|CUDA_ERROR_SYSTEM_DRIVER_MISMATCH}"
          - "{NVML_ERROR_LIB_RM_VERSION_MISMATCH|NVMLError_LibRmVersionMismatch}"
          - "RM has detected an NVML/RM version mismatch"
          - "API mismatch: the client has the version {library_version:dotted}"
          - "does not match DSO version {library_version:dotted}"
          - "{CUDA failure |CUDA error(|UNKNOWN ERROR (}803{:not_digit}"
        also_read: ["NVML library version: {library_version:dotted}"]

  ptx-too-new:
    summary: >-
      This build has only PTX for the GPU, and the driver
      {{ '(CUDA ' ~ driver_cuda ~ ')' if driver_cuda }} is older than the toolkit that wrote it.
    fix: >-
      Rebuild with machine code for this GPU{{ ' (SM ' ~ gpu_sm ~ ')' if gpu_sm }}, or with
      {{ 'CUDA ' ~ driver_cuda ~ ' or older' if driver_cuda else 'a toolkit no newer than the driver' }}, or have the
      driver upgraded{{ ' to ' ~ driver_for(wheel_cuda or cuda) if driver_for(wheel_cuda or cuda) }}.
      Minor-version compatibility does not cover PTX. {{ for_driver if not recipe }}
    command: "{{ invocation('audit') }}"
    signatures:
      - says:
          - "PTX was compiled with an unsupported toolchain"
          - "{cudaErrorUnsupportedPtxVersion|CUDA_ERROR_UNSUPPORTED_PTX_VERSION}"
          - "{CUDA|cuda runtime} error{: | (}222{:not_digit}"
      - says: ["a PTX JIT compilation failed", CUDA_ERROR_INVALID_PTX]  # also said of PTX that is simply wrong
        unless_near: ["Unsupported .version"]
        strength: notice
        fix: >-
          Use a build with machine code for this GPU{{ ' (SM ' ~ gpu_sm ~ ')' if gpu_sm }}, or one made with a toolkit no newer
          than the driver, or have the driver upgraded. {{ for_gpu }}
      - says: ["Unsupported .version {needed:dotted}; current version is '{found:dotted}"]
        summary: The code is PTX {{ needed }}, and the ptxas or driver that reads it knows only {{ found }}.
        fix: >-
          Take the compiler and ptxas from one toolkit: an older ptxas may be first on PATH. If this came at run time,
          use a toolkit no newer than the driver.
        command: which -a ptxas nvcc

  driver-missing:
    summary: No NVIDIA driver can be reached here, as on a login node or in a container started without GPUs.
    fix: >-
      {% if not under_wsl %}Run this on a node with a GPU (srun --gres=gpu:1), or start the container with --gpus all or --nv. On a
      machine of your own, install NVIDIA's driver and reboot.{% endif %} Under WSL2, install a current driver in Windows, none
      in Linux, and put /usr/lib/wsl/lib on LD_LIBRARY_PATH. The driver
      comes with no wheel and no toolkit, and a toolkit's stubs folder must not be on LD_LIBRARY_PATH.
      {% if library %}{{ library }} is missing as well. {{ how_to_get(library) }}{% endif %}
      {{ 'With no NVIDIA GPU, the message is harmless and the CPU is used.' if framework == 'tensorflow' }}
    command: nvidia-smi
    signatures:
      - says:
          - "Found no NVIDIA driver on your system"
          - "couldn't communicate with the NVIDIA driver"
          - "{CUDA driver is a stub library|CUDA_ERROR_STUB_LIBRARY|NVML_ERROR_DRIVER_NOT_LOADED|NVMLError_DriverNotLoaded}"
          - "{NVML Shared Library Not Found|nvml error: driver not loaded}"
          - "{CUDA|cuda runtime} {error|failure}{: | (|(| }34{:not_digit}"
          - "{cudaErrorStubLibrary|CUDA driver library cannot be found|Failed to load CUDA driver}"
          - "{Couldn't find libnvidia-ml.so library|Could not find any nv files on this host}"
          - "Could not find 'nvcuda.dll"
          - "The NVIDIA Driver was not detected"
        strength: notice
        passing: true
      - says:
          - "failed call to cuInit: {INTERNAL: CUDA error: Failed call to cuInit: |}UNKNOWN ERROR ({34|303|-1})"
          - "kernel driver does not appear to be running on this host"
          - "no NVIDIA GPU device is present: /dev/nvidia0 does not exist"
          - "was unable to find libcuda.so DSO loaded into this program"
          - "{Could not load dynamic library|Could not dlopen library} '{libcuda.so|nvcuda.dll}"
        also_read: ["Could not load dynamic library '{library:cuda_library}"]
        when_harmless: true
        goes_on: true
        explains: [gpu-not-visible, cuda-library-missing, built-without-cuda]
        strength: notice
        passing: true
      - says: ["nvidia-smi: {command not found|not found}", "nvidia-smi' is not recognized as", "Command 'nvidia-smi' not found"]
        strength: aside
      - says: ["EnforceNotMet(){lines}GetCUDADeviceCount()"]
        implies: {framework: paddle}
        strength: symptom
      - says: ["UserWarning: Can't initialize NVML"]
        strength: aside

  gpu-not-visible:
    summary: The driver answers, and shows this process no GPU, or not the one that it asks for.
    fix: >-
      {% if visible_devices %}CUDA_VISIBLE_DEVICES names a card that is not there: a job's cards count from 0.
      {% else %}Look for a CUDA_VISIBLE_DEVICES or a device number in the script that names a card which is not there.{% endif %}
      Under a scheduler or in a container, ask for a GPU (--gres=gpu:1, --gpus all, --nv). If nvidia-smi fails there too, the
      driver needs installing or the node rebooting.
    command: "{{ invocation('detect') }}"
    in_build: "A build sees no GPU. Give a check that needs one `gpu: true`, and keep the project from asking for one."
    passing: true
    in_a_warning: suspect
    signatures:
      - says:
          - "No CUDA GPUs are available"
          - "no CUDA-capable device is detected"
          - "{cudaErrorNoDevice|CUDA_ERROR_NO_DEVICE|No GPU devices detected}"
          - "Attempting to deserialize object on CUDA device {:number} but torch.cuda.device_count() is"
          - "ProcessGroupNCCL is only supported with GPUs, no GPUs found"
          - "Invalid CUDA '{...}device={...}' requested"
          - "device >= 0 && device < num_gpus"
          - "Error: {No supported gpu backend found|Invalid device id|No visible GPU devices}"
          - "Cannot use GPU because there is no GPU detected"
          - "You are using GPU version Paddle, but your CUDA device is not set properly"
          - "CUDA failure 100{:not_digit}"
        unless_near: ["failed call to cuInit"]
        strength: notice  # an old driver or a mismatch also ends in these
      - says: ["failed call to cuInit: {...}{CUDA_ERROR_NO_DEVICE|UNKNOWN ERROR (100)}"]
        goes_on: true
        explains: [built-without-cuda]
        strength: notice
      - says: ["no supported devices found for platform CUDA", "Unable to initialize backend 'cuda': {...}No visible GPU"]
        strength: symptom
        summary: XLA could open none of the GPUs.
        fix: >-
          See in nvidia-smi that the job has one, and that no other process holds it or its memory. If so, the driver is too
          old for this CUDA, or the GPU for this build. {{ for_driver }}
      - says: ["on a CUDA device but torch.cuda.is_available() is False", "Torch is not able to use GPU"]
        implies: {framework: pytorch}
        strength: symptom
        summary: PyTorch sees no GPU. It is a CPU-only build, or the driver is absent or too old for it.
        fix: Check that nvidia-smi works here. If it does, this is the wrong build. {{ gpu_build }}
      - says:
          - "cuInit{...}{CUDA_ERROR_UNKNOWN|UNKNOWN ERROR (999)}"
          - "{cudaErrorUnknown: unknown error|CUDA unknown error - this may be due to an incorrectly set up environment}"
          - "{CUDA failure |CUDA error(|cuda runtime error (}999{:not_digit}"
          - "cuda runtime error (30)"
          - "cuInit{...}{CUDA_ERROR_OPERATING_SYSTEM|CUDA_ERROR_INVALID_VALUE}"
          - "Error 304: OS call failed"
          - "{cudaGetDevice() failed. Status:|CUDA failed with error} unknown error"
        strength: notice
        summary: The driver is there and cannot start CUDA, as after a suspend or an upgrade, or when nvidia-uvm is not loaded.
        fix: >-
          Have the node rebooted, or nvidia_uvm reloaded (`nvidia-modprobe -u -c 0`). A container needs --gpus all, which passes
          /dev/nvidia-uvm in. On a laptop, switch the NVIDIA GPU on. If CUDA_VISIBLE_DEVICES is set in the code, set it before the imports.
      - says: ["cuInit{...}CUDA_ERROR_NOT_INITIALIZED", "cudaErrorInitializationError",
               "{Status:|CUDA error:|CUDA error(3),|cuda runtime error (3) :|CUDA failure 3:} initialization error", "Cannot re-initialize CUDA in forked subprocess"]
        strength: notice
        summary: CUDA cannot start in a process that was forked from one that had used it.
        fix: >-
          Start workers with multiprocessing's 'spawn' method, or touch the GPU only after the fork. If nothing
          forks, the driver is at fault: check nvidia-smi.
        command: ""
      # https://github.com/jax-ml/jax/issues/23452
      - says: ["invalid device ordinal", "{CUDA_ERROR_INVALID_DEVICE|cudaErrorInvalidDevice}", "Duplicate GPU detected",
               "Device id must be less than GPU count", "but visible device count is"]
        strength: notice
        explains: [nccl-cannot-connect]
        summary: >-
          The process asks for a GPU by a number that it was not given. A scheduler or CUDA_VISIBLE_DEVICES renumbers its cards
          from 0, and with Slurm's --gpus-per-task each task sees only a GPU 0, whatever its rank.
        fix: >-
          Ask for the GPUs by node (--gres=gpu:N or --gpus-per-node=N, with no --gpus-per-task or --gpu-bind), and start no more
          processes than there are cards. Or have each task use device 0
          {{- ', as with jax.distributed.initialize(local_device_ids=[0])' if framework == 'jax' }}. Correct any fixed number in
          the script or in CUDA_VISIBLE_DEVICES.
      - says: ["No devices were found{end}"]
        near: [nvidia-smi]
        strength: notice

  fabric-manager-missing:
    summary: The GPUs are joined by NVSwitch, and CUDA cannot start until NVIDIA's Fabric Manager has set it up.
    fix: >-
      Have the nvidia-fabricmanager service installed, in exactly the driver's version{{ ' (' ~ driver ~ ')' if driver }}, and
      started. That takes root; meanwhile use another node. No other build helps.
    command: systemctl status nvidia-fabricmanager
    explains: [gpu-not-visible, driver-missing, built-without-cuda]
    signatures:
      - says:
          - "system not yet initialized"
          - "{cudaErrorSystemNotReady|CUDA_ERROR_SYSTEM_NOT_READY}"
          - "{cudaGetDeviceCount returned|CUDA error:|CUDA failure} 802{:not_digit}"
          - "fabric manager NVIDIA GPU driver interface version {...}{don't|doesn't|does not} match"
          - "Failed to start {NVIDIA fabric manager|nvidia-fabricmanager}"

  container-gpu-setup:
    summary: The container engine cannot pass a GPU in, because NVIDIA's container toolkit is absent or not registered with it.
    fix: >-
      On the host, have nvidia-container-toolkit installed, then run `nvidia-ctk runtime configure --runtime=docker` and
      restart Docker (19.03 or newer, and not the snap). Podman needs `nvidia-ctk cdi generate`. Without root, use
      `apptainer run --nv`.
    command: nvidia-ctk --version
    explains: [driver-missing, gpu-not-visible, cuda-library-missing, no-kernel-image, built-without-cuda]
    signatures:
      - says:
          - "could not select device driver '{...}with capabilities: [[{gpu|compute|utility}"
          - "{Unknown runtime specified|unknown or invalid runtime name:} nvidia"
          - "unresolvable CDI devices nvidia.com"
          - "nvidia-container-{runtime|runtime-hook|toolkit|cli}': {executable file not found|no such file}"
          - "unknown flag: --gpus"
      # https://github.com/NVIDIA/nvidia-container-toolkit/issues/520
      - says:
          - "{cuInit|cudaGetDeviceCount}{...}{CUDA_ERROR_NOT_FOUND|named symbol not found}"
          - "{Error|CUDA failure|CUDA error} 500: named symbol not found"
          - "CUDA error(500), named symbol not found"
        summary: >-
          Under WSL2, Windows drivers from 555 need a library (libnvdxgdmal.so.1) that an older NVIDIA container toolkit does
          not pass into the container.
        fix: Upgrade Docker Desktop to 4.31 or newer, or nvidia-container-toolkit to 1.14.4 or newer. Or go back to a driver before 555.
      - says:
          - "nvidia-container-cli: initialization error: {load library failed|driver error|nvml error: driver not loaded|cuda error}"
          - "WSL environment detected but no adapters were found"
        summary: NVIDIA's container toolkit finds no working driver on the host.
        fix: >-
          Make nvidia-smi work on the host: install the driver and reboot (under WSL2, in Windows, and run `wsl --update`). If it
          does work, replace a Docker from snap, or Docker Desktop for Linux, by Docker Engine. With no GPU, leave --gpus out.
        command: nvidia-smi
      - says: ["nvidia-container-cli: mount error: file creation failed: {...}file exists"]
        summary: The image holds files of an NVIDIA driver, where the host's are to be mounted.
        fix: >-
          Start it without --gpus, delete /usr/lib/x86_64-linux-gnu/libnvidia-*.so* and libcuda.so*, and commit that as a new
          image. Install no driver in an image.
        command: ""
      - says:
          - "Failed to initialize NVML: {Unknown Error|Insufficient Permissions}"
          - "nvidia-container-cli: {...}{cgroup subsystem devices not found|BPF_CGROUP_DEVICE|devices.allow}"
        strength: notice
        summary: The container may not open the GPU's device files. A reload of systemd on the host takes that right from running ones.
        fix: >-
          Restart the container. To prevent it, also pass each /dev/nvidia* with --device, or use the cgroupfs driver. In
          /etc/nvidia-container-runtime/config.toml, no-cgroups must be true for rootless Docker and false otherwise.
        command: ""

  gpu-faulty:
    summary: The GPU has a memory fault or has dropped off the bus. No software version is the cause.
    fix: Use another card or node, and have this one rebooted or reset. If it recurs, its power, cooling or the card needs repair.
    command: nvidia-smi -q -d ECC
    explains: [gpu-not-visible, gpu-library-failed]
    signatures:
      - says:
          - "{uncorrectable ECC error encountered|CUDA_ERROR_ECC_UNCORRECTABLE|cudaErrorECCUncorrectable}"
          - "{GPU has fallen off the bus|Unable to determine the device handle for GPU|GPU is lost. Reboot}"

  # https://docs.jax.dev/en/latest/installation.html
  accelerator-plugin-mismatch:
    framework: jax
    summary: jax and jaxlib do not go with the TPU's library, libtpu, or that is absent.
    fix: >-
      Install all three in one command, `pip install -U 'jax[tpu]'`, on a TPU VM with a current runtime image for its kind of
      TPU. Unset any TPU_LIBRARY_PATH.
    explains: [built-without-cuda, shared-library-missing, version-drift]
    in_a_warning: suspect
    signatures:
      - says:
          - "Tpu{:symbol} not available in this library"
          - "Unable to initialize backend 'tpu'{...}(set JAX_PLATFORMS="
          - "Backend 'tpu' failed to initialize"
          - "RuntimeError: Unknown backend{:|} 'tpu"
          - "{Failed to get global TPU topology|TPU platform initialization failed|TPU initialization failed}"
          - "A Google TPU may be present on this machine, but"
        unless_near: ["already in use", "Device or resource busy"]
        when_harmless: true
      - says: ["{TPU is|libtpu.so is|libtpu.so} already in use", "open(/dev/{accel|vfio/}{:number}): {Device or resource busy|Operation not permitted}"]
        when_harmless: true
        summary: A TPU takes one process at a time, and another holds it.
        fix: End that process (`fuser /dev/accel0` names it), remove /tmp/libtpu_lockfile, and keep other frameworks off the TPU.
      - says: ["JAX only supports TPU VMs, not TPU Nodes", "colab_tpu.setup_tpu() was required for older JAX"]
        summary: The code sets up a TPU Node, which JAX dropped in 0.4.
        fix: Use a TPU VM runtime, and remove the call of setup_tpu().
      - says: ["default_memory_space is not supported", "failed to legalize operation 'mhlo.", "bytecode {...}produced by: StableHLO"]
        summary: A plugin such as jax-metal is older than this JAX, or lacks this operation.
        fix: Pin jax and jaxlib to the release that the plugin names, or set JAX_PLATFORMS=cpu.
