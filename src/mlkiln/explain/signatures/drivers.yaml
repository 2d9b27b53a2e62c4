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
          - "CUDA {failure |error(|error: }35{:not_digit}"
          - "Possibly insufficient driver version"
          - "unsatisfied condition: cuda>={wheel_cuda:dotted}"
        also_read: ["(found version {driver_code})"]
      - says:
          - "forward compatibility was attempted on non supported HW"
          - "{cudaErrorCompatNotSupportedOnDevice|CUDA_ERROR_COMPAT_NOT_SUPPORTED_ON_DEVICE}"
        summary: A cuda-compat library stands in for a newer driver, which only data-centre GPUs allow.
        fix: >-
          Use a container or a build for the CUDA in the heading of nvidia-smi, or take the compat folder off the loader's
          path. If the driver was just upgraded, have the node rebooted.
      - says: ["device kernel image is invalid", CUDA_ERROR_INVALID_IMAGE]
        summary: The driver cannot load machine code from a toolkit of a later major version.
        fix: >-
          {% if triton %}Triton brings a ptxas of its own. Set TRITON_PTXAS_PATH to that of a CUDA no newer than the driver's
          {%- else %}Use a build made with a CUDA no newer than the driver's{% endif %}, or have the driver upgraded.
          {% if framework and not recipe %}{{ title }} says the same when it has no code for the GPU. {{ for_gpu }}{% endif %}
        also_read: ["{triton:triton} Error"]
      - says: ["{NVIDIA|CUDA|GPU} driver {version |}is too old", "Please update your {NVIDIA|GPU} driver to"]
        passing: true
      - says: ["undefined symbol: cu{:driver_function}"]
      - says: ["undefined symbol: cu{:symbol}"]
        on_line: ["libcuda.so"]
      - says: ["undefined symbol: nvmlDevice{:symbol}"]
        on_line: ["libnvidia-ml.so"]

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
      Run this on a node with a GPU (srun --gres=gpu:1), or start the container with --gpus all or --nv. The driver
      comes with no wheel and no toolkit, and a toolkit's stubs folder must not be on LD_LIBRARY_PATH.
    command: nvidia-smi
    signatures:
      - says:
          - "Found no NVIDIA driver on your system"
          - "couldn't communicate with the NVIDIA driver"
          - "{CUDA driver is a stub library|CUDA_ERROR_STUB_LIBRARY|NVML_ERROR_DRIVER_NOT_LOADED|NVMLError_DriverNotLoaded}"
          - "{NVML Shared Library Not Found|nvml error: driver not loaded}"
          - "could not select device driver '{...}with capabilities: [[gpu]]"
          - "The NVIDIA Driver was not detected"
        strength: notice
        passing: true
      - says:
          - "failed call to cuInit: {INTERNAL: CUDA error: Failed call to cuInit: |}UNKNOWN ERROR ({34|303|-1})"
          - "kernel driver does not appear to be running on this host"
          - "no NVIDIA GPU device is present: /dev/nvidia0 does not exist"
          - "was unable to find libcuda.so DSO loaded into this program"
          - "{Could not load dynamic library|Could not dlopen library} '{libcuda.so|nvcuda.dll}"
        when_harmless: true
        goes_on: true
        explains: [gpu-not-visible, cuda-library-missing, built-without-cuda]
        strength: notice
        passing: true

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
          - "{cudaErrorNoDevice|CUDA_ERROR_NO_DEVICE|CUDA_ERROR_INVALID_DEVICE}"
          - "invalid device ordinal"
          - "Attempting to deserialize object on CUDA device {:number} but torch.cuda.device_count() is"
          - "ProcessGroupNCCL is only supported with GPUs, no GPUs found"
          - "Invalid CUDA '{...}device={...}' requested"
          - "device >= 0 && device < num_gpus"
          - "Error: {No supported gpu backend found|Invalid device id|No visible GPU devices}"
          - "CUDA unknown error - this may be due to an incorrectly set up environment"
          - "Failed to initialize NVML: Unknown Error"
          - "Cannot use GPU because there is no GPU detected"
          - "CUDA failure 100{:not_digit}"
        unless_near: ["failed call to cuInit"]
        strength: notice  # an old driver or a mismatch also ends in these
      - says: ["failed call to cuInit: {...}CUDA_ERROR_NO_DEVICE"]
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
      - says: ["cuInit{...}CUDA_ERROR_UNKNOWN", "cudaErrorUnknown: unknown error", "CUDA failure 999{:not_digit}"]
        strength: notice
        summary: The driver is there and cannot start CUDA, as after a suspend or an upgrade, or when nvidia-uvm is not loaded.
        fix: >-
          Have the node rebooted, or nvidia_uvm reloaded (`nvidia-modprobe -u -c 0`). A container needs --gpus all, which passes
          /dev/nvidia-uvm in.
      - says: ["cuInit{...}CUDA_ERROR_NOT_INITIALIZED", "cudaErrorInitializationError", "Cannot re-initialize CUDA in forked subprocess"]
        strength: notice
        summary: CUDA cannot start in a process that was forked from one that had used it.
        fix: Start workers with multiprocessing's 'spawn' method, or touch the GPU only after the fork.
        command: ""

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
