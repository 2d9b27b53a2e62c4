# The GPU's architecture against the toolkit, the framework and the wheel.
# Public reports of them are in tests/explain/logs/.
format: 1
causes:
  arch-too-old-for-toolkit:
    summary: >-
      CUDA {{ last_toolkit(sm) }} is the last toolkit that compiles for SM {{ sm }}
      {%- if cuda is within('>' ~ last_toolkit(sm)) %}, and this build uses {{ cuda }}{% endif %}.
      {% if compiles(cuda, sm) %}The log names CUDA {{ cuda }}, which can, so another nvcc ran.{% endif %}
    fix: >-
      If you have no SM {{ sm }} card, take {{ sm }} out of the architecture list
      ({{ arch_variable }}, or the -gencode flags).
      If you have one, build with CUDA {{ last_toolkit(sm) }} or older.
      {% if not cuda and sm is within('>=6,<=7.2') %}The log does not name the toolkit: should `nvcc --version`
      show one older than {{ first_toolkit(sm) }}, it is the toolkit that is too old.{% endif %}
    command: &build-for-sm >-
      {% if rebuild_by in ('build', 'run') %}{{ rebuild }}
      {% elif recipe %}
      {{ invocation('plan') }} --recipe {{ recipe }} {{ '--arch ' ~ (gpu_sm or sm) if gpu_sm or sm }}
      {% else %}nvcc --version{% endif %}
    in_build: >-
      The project asks for SM {{ sm }} by itself. Set its architecture list from the plan's SMs in the recipe,
      or pin an older toolkit with --cuda {{ last_toolkit(sm) or 'VERSION' }}.
    in_a_warning: suspect
    signatures:
      - says: &rejected-sm
          - "Unsupported gpu architecture '{compute_|sm_}{sm}"
          - "Value '{sm_|compute_}{sm}' is not defined for option"
          - "Unsupported CUDA gpu architecture: sm_{sm}"
          - "Unsupported .target 'sm_{sm}"
          - "Unknown arch name 'sm_{sm}"
        when: was_dropped(sm, cuda, python is within('<=3.6') or gcc is within('<=5') or torch is within('0'))
      - says: ["invalid value for --gpu-architecture"]
        when: >-
          gpu_sm and last_toolkit(gpu_sm)
          and (nvrtc or wheel_cuda or '99') is within('>' ~ last_toolkit(gpu_sm).split('.')[0])
        explains: [arch-too-new-for-toolkit]
        summary: The run-time compiler (NVRTC) in this build no longer compiles for SM {{ gpu_sm }}.
        fix: Install the package's build for CUDA {{ last_toolkit(gpu_sm) }} or older. {{ for_gpu if not recipe }}
        command: "{{ reinstall }}"
        in_build: Pin an older toolkit with --cuda {{ last_toolkit(gpu_sm) }}.

  arch-too-new-for-toolkit:
    summary: >-
      {% if not sm %}This toolkit is older than the architecture that it was asked to compile for.
      {% elif first_toolkit(sm) %}SM {{ sm }} needs CUDA {{ first_toolkit(sm) }} or newer
      {%- if cuda is within('<' ~ first_toolkit(sm)) %}, and this build uses {{ cuda }}{% endif %}.
      {% if compiles(cuda, sm) %}The log names CUDA {{ cuda }}, which would do, so an older nvcc ran.{% endif %}
      {% else %}No toolkit in the catalog compiles for SM {{ sm }}: it is very new, or mistyped.{% endif %}
    fix: >-
      Point CUDA_HOME and PATH at
      {% if sm and first_toolkit(sm) %}CUDA {{ first_toolkit(sm) }} or newer
      {%- if last_toolkit(sm) %} (up to {{ last_toolkit(sm) }}){% endif %}{% else %}a newer toolkit{% endif %},
      and delete the CMake cache. If you have no such card, take {{ sm or 'it' }} out of the architecture list instead.
    command: *build-for-sm
    in_build: >-
      The project asks for this architecture by itself. Set its architecture list from the plan's SMs in the recipe,
      or pin a newer toolkit with --cuda {{ first_toolkit(sm) if sm else 'VERSION' }}.
    in_a_warning: suspect
    signatures:
      - says: *rejected-sm
        when: not was_dropped(sm, cuda, python is within('<=3.6') or gcc is within('<=5') or torch is within('0'))
      - says: ["invalid value for --gpu-architecture"]
        summary: The run-time compiler (NVRTC) in this build is older than the GPU.
        fix: >-
          Install a build of the framework made with
          {{ 'CUDA ' ~ first_toolkit(gpu_sm) ~ ' or newer' if gpu_sm and first_toolkit(gpu_sm) else 'a newer CUDA' }}.
          {{ for_gpu if framework == 'cupy' else 'The toolkit on the system plays no part.' }}
        command: ""
      - says: ["Unsupported gpu architecture '{native|all|all-major|compute_native}'"]
      - says: [NVRTC_ERROR_INVALID_OPTION]
        strength: symptom
        summary: >-
          The run-time compiler (NVRTC) does not know this GPU's architecture. Its CUDA is older than the GPU, or has dropped it:
          CUDA 11 dropped SM 3.0, 12 all of Kepler, and 13 everything before Turing.
        fix: Install a CUDA that compiles for the GPU, older for an old card and newer for a new one, and the package's build for that CUDA.
        command: "{{ reinstall }}"

  arch-unknown-to-framework:
    summary: >-
      {% if sm %}This {{ 'PyTorch ' ~ torch if pytorch and torch else 'release' }} does not know the architecture {{ sm }}.
      {% else %}The build scripts do not understand an entry of the architecture list.{% endif %}
    fix: >-
      {% if sm and first_torch(sm) and pytorch and torch is not within('>=' ~ first_torch(sm)) %}Use PyTorch {{ first_torch(sm) }} or newer with CUDA
      {{ first_toolkit(sm) }} or newer. To stay on this release, name the newest architecture that it knows, with +PTX.
      {% else %}Write the list as dotted numbers that this release knows, such as "6.0;7.0+PTX", with no sm_ and no
      commas. A GPU newer than the release needs a newer release, or an older architecture with +PTX.{% endif %}
    command: >-
      {% if sm in ('8.7', '8.9') and pytorch and not arch_list %}export TORCH_CUDA_ARCH_LIST='8.6+PTX'
      {% elif sm and pytorch and first_torch(sm) %}{{ invocation('plan') }} --recipe pytorch --arch {{ sm }}{% endif %}
    explains: [arch-too-old-for-toolkit, arch-too-new-for-toolkit]
    signatures:
      - says: ["Unknown CUDA arch ({...}) or GPU not supported"]
        also_read: ["Unknown CUDA arch ({sm}"]
        implies: {framework: pytorch}
      - says:
          - "Unknown CUDA Architecture Name"
          - "Unsupported gpu architecture '{compute_|sm_}{:sm}+PTX"
          - "Unsupported gpu architecture '{compute_|sm_}{:dotted}"
          - "Unknown CUDA architecture specifier"
          - "is not one of the following: {lines}semicolon-separated list of integers"
        also_read: ["Unknown CUDA Architecture Name {sm}"]

  arch-not-detected:
    summary: >-
      The build saw no GPU, and was not told which architectures to compile for.
      {% if sm %}SM {{ sm }} comes from its fallback list, and this toolkit rejects it.{% endif %}
    fix: >-
      {% if arch_list and not variable %}The architecture list that you set did not reach the build: export it, mind that
      sudo drops it, and start from an empty folder.{% else %}Set
      {{ variable or arch_variable }}
      to the cards that will run the code{{ '' if gpu_sm else ', such as 6.0 for a P100' }}.{% endif %}
      The toolkit need not change.
      {% if pytorch and not sm %}Check too that torch is not a CPU-only build.{% endif %}
    command: >-
      {% if rebuild_by == 'run' %}{{ invocation('run') }} --arch {{ gpu_sm or 'CARD' }} -- {{ to_run }}
      {% elif rebuild %}{{ rebuild }} {{ '--arch CARD' if not gpu_sm }}
      {% elif pytorch and not arch_list %}export TORCH_CUDA_ARCH_LIST={{ gpu_sm or '6.0 # for a P100' }}{% endif %}
    in_build: A build never sees a GPU. Set the project's architecture list from the plan's SMs in the recipe.
    explains: [arch-too-old-for-toolkit, arch-too-new-for-toolkit, arch-unknown-to-framework, driver-missing,
               gpu-not-visible, gpu-lacks-feature]
    signatures:
      - says: ["IndexError: list index out of range"]
        near: [_get_cuda_arch_flags, "arch_list[-1]"]
        implies: {framework: pytorch}
      - says: *rejected-sm
        when: fallback_list
      - says:
          - "Unsupported gpu architecture 'compute_'{end}"
          - "CUDA_ARCHITECTURES is set to 'native', but no {NVIDIA |}GPU was detected"
          - "Value '{sm_|compute_}' is not defined for option"
      - says: ["CUDA_ARCHITECTURES is empty for target"]
        near: ["CMake Error in {...} CUDA_ARCHITECTURES is empty"]  # under an old policy it is a warning
      - says: ["requires .target sm_{:sm} or higher"]
        when: fallback_list
        summary: The build saw no GPU, and fell back on a list with architectures that this code cannot be built for.
      - says:  # CMake also says these of an nvcc that does not work
          - "CMAKE_CUDA_ARCHITECTURES must be non-empty if set"
          - "Failed to detect a default CUDA architecture"
        unless_near: ["CUDA compiler identification is unknown"]
        strength: notice
      - says: ["Found no NVIDIA driver on your system", "No CUDA GPUs are available"]
        near: [_get_cuda_arch_flags, "setup.py{lines}get_device_{capability|properties}"]
      - says:
          - "Unknown compute capability. Specify the target compute capabilities"
          - "{Could not|Cannot|Unable to|Failed to} {detect|determine} {the |}{GPU|CUDA} {architecture|arch|compute capability}"
          - "No GPUs found. Please specify the target GPU architectures"
          - "No target compute capabilities"
          - "-arch=native{...}{no|No} {GPU|CUDA device}"
        also_read: ["in the {variable:symbol} environment variable"]
        passing: true
        unless_near: ["{Building for|Falling back|default will be used}"]

  no-kernel-image:
    summary: >-
      This build holds no code that {{ 'an SM ' ~ gpu_sm ~ ' GPU' if gpu_sm else 'this GPU' }} can run.
      Another driver or system toolkit will not change that.
    fix: >-
      {% if gpu_sm and last_toolkit(gpu_sm) %}Use a build that includes SM {{ gpu_sm }}.
      {{ for_gpu }} Or build one for it with CUDA {{ last_toolkit(gpu_sm) }} or older
      {{- ' and ' ~ arch_variable ~ '=' ~ gpu_sm if recipe }}.
      {% elif gpu_sm and first_toolkit(gpu_sm) %}Use a build made with CUDA {{ first_toolkit(gpu_sm) }} or newer that
      includes SM {{ gpu_sm }}, and rebuild any extension for it. {{ for_gpu }}
      {% else %}Use a build that includes your GPU's SM, and rebuild any extension for it. {{ for_gpu }}
      {{ "Run on the GPU's machine, audit shows which SMs are there and what to install." if recipe or not framework }}{% endif %}
      {{ installs if framework }}
    command: >-
      {% if (gpu_sm and recipe) or (framework and not recipe) %}{{ replan }}
      {% else %}{{ invocation('audit') }} {{ target_flags }}{% endif %}
    explains: [gpu-library-failed]
    signatures:
      - says:
          - "no kernel image is available"
          - "{cudaErrorNoKernelImageForDevice|CUDA_ERROR_NO_BINARY_FOR_GPU|cudaErrorInvalidDeviceFunction}"
          - "invalid device function"
          - "with CUDA capability sm_{gpu_sm:sm} is not compatible"
          - "no longer supports this GPU because it is too old"
          - "Minimum and Maximum cuda capability supported by this version of PyTorch"
          - "which is of compute capability (CC) {gpu_sm:sm}"
          - "{CUBLAS|CUDNN|CUSPARSE}_STATUS_ARCH_MISMATCH"
          - "CUDNN_STATUS_NOT_SUPPORTED_ARCH_MISMATCH"
          - "no binary for GPU"
          - "requires CUDA_VERSION >= {:number} {to work properly|for optimal performance}"
          - "FATAL: {kernel|this function} {...}is for sm{:number}{...}but was built for sm"
          - "has no device code compatible with CUDA arch"
          - "CUDA error: named symbol not found"
      - says:
          - "Ignoring {visible |}gpu device {...}with Cuda compute capability {gpu_sm:sm}"
          - "was not built with CUDA kernel binaries compatible with compute capability {gpu_sm:sm}"
        implies: {framework: tensorflow}
        strength: notice
      - says:
          - "which is not compatible with Paddle installation with arch"
          - "Paddle with GPU architecture {...}is not compatible"
          - "{Unsupported|Mismatched} GPU Architecture{end}"
        when: framework == 'paddle'
      - says:
          - "Detected {NVIDIA |}{card} GPU, which is not supported by this container"
          - "No {NVIDIA |}supported GPU(s) detected to run this container"
        summary: This container image has no code for the GPU{{ ' (SM ' ~ gpu_sm ~ ')' if gpu_sm }}.
        fix: >-
          Use an image whose release notes list this GPU, or install the framework outside the image. The command chooses
          or builds one that has code for it.
        command: "{{ reinstall }}"
      - says:  # how libraries fail on a GPU of a generation after theirs
          - "{CUDNN|CUBLAS}_STATUS_{EXECUTION_FAILED|NOT_SUPPORTED|MAPPING_ERROR|INTERNAL_ERROR}"
          - "Blas {GEMM|SGEMM|xGEMM|xGEMMBatched} launch failed"
          - "Failed to get convolution algorithm"
        when: gpu_sm and wheel_cuda is within('<11') and gpu_sm is within('>=8')
        summary: This build is for CUDA {{ wheel_cuda }}, whose libraries do not run on an SM {{ gpu_sm }} GPU.
      - says: ["has no {machine code|PTX} for SM {sm}"]
        summary: The project did not compile for SM {{ sm }}, which the plan promises.
        fix: Set its architecture list from the plan's SMs in the recipe.
        command: ""
      - says:
          - "device CUDA:{:number} not supported by XLA service"
          - "Insufficient CUDA compute capability"
          - "Target GPU SM {:number} is not supported by this TensorRT release"
          - "{CUDA failure |CUDA error(|cuda runtime error (|UNKNOWN ERROR (}209{:not_digit}"
      - says:
          - "sm_{:sm}' is not a recognized processor for this target"
          - "Program with .target 'sm_{:sm}' cannot be compiled to future architecture"
          - "Unknown compute capability {(|}{:number}{...}Defaulting to telling LLVM"
          - "LLVM ERROR: Unsupported rounding mode for conversion"
        strength: notice
        summary: The compiler inside this {{ title if framework else 'package' }} is older than the GPU.
        fix: Upgrade it to a release made after the GPU, together with its CUDA packages. {{ for_gpu }}
        command: "{{ reinstall }}"
      - says: ["cuda runtime error (11) : invalid argument at {...}THCGeneral.cpp"]
        implies: {framework: pytorch}
        strength: notice
        summary: A PyTorch built for CUDA 9 says this on a Turing GPU, such as an RTX 20.
        fix: Install a PyTorch built for CUDA 10 or newer.
        command: "{{ reinstall }}"
      - says: ["cuLaunchKernel({...}failed with 'CUDA_ERROR_INVALID_HANDLE"]
        implies: {framework: tensorflow}
        strength: symptom
        summary: A kernel did not load, as when the GPU is newer than any code in this TensorFlow.
