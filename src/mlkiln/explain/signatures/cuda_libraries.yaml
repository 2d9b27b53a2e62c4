# The toolkit, cuDNN and NCCL: absent, mixed, or left out of a build.
# Public reports of them are in tests/explain/logs/.
format: 1
causes:
  built-without-cuda:
    summary: This {{ title if framework else 'package' }} is a CPU-only build.
    fix: >-
      {{ gpu_build }} {% if pytorch %}Only the driver limits which one runs, not the toolkit that is installed, and no root is
      needed.{% endif %} {% if recipe %}If you built it yourself, CMake found no nvcc (conda's cudatoolkit has only run-time libraries): provide a
      full toolkit and rebuild from an empty folder. On the GPU's machine, the command names a wheel or a build that fits.
      {% else %}{{ installs }}{% endif %}
    command: "{{ replan if framework != 'dgl' }}"
    in_build: The project found no toolkit and went on without. See its configure output, and turn its CUDA switch on.
    explains: [built-without-nccl]
    in_a_warning: suspect
    signatures:
      - says:
          - "Torch not compiled with CUDA {enabled|support}"
          - "PyTorch is not linked with support for cuda devices"
          - "Cannot {initialize|access} CUDA without ATen_cuda library"
          - "module 'torch._C' has no attribute '_cuda_{setDevice|getDeviceCount|getDevice}"
          - "PyTorch was compiled without CUDA support"
          - "NVTX functions not installed. Are you sure you have a CUDA build"
          - "type torch.cuda.{:word} not available"
          - "Could not run 'aten::empty{:optional_path}' with arguments from the 'CUDA' backend"
        implies: {framework: pytorch}
      - says: ["lib{torch|c10}_cuda.so: cannot open shared object file"]
        implies: {framework: pytorch}
        summary: An extension is built for a CUDA PyTorch, and the installed PyTorch is a CPU-only build.
        fix: "{{ gpu_build }} Or install the extension's build for the CPU, for exactly this torch."
      - says: ["Device API {gpu|cuda} is not enabled", "Operator {:symbol} does not support cuda device"]
        implies: {framework: dgl}
      - says:
          - "Cannot use GPU because you have installed CPU version"
          - "{not compiled with|is not compiled with} {CUDA|GPU}"
          - "You are using {CPU version|the CPU version of} Paddle"
          - "Please install paddlepaddle-gpu"
          - "use_gpu cannot be set as true while you are using paddlepaddle cpu version"
        when: framework == 'paddle'
      - says: ["with USE_CUDA=1 to enable GPU", "Please compile with CUDA enabled"]
        implies: {framework: mxnet}
      - says: ["GPU is not enabled"]
        on_line: [mxnet, MXNetError, resource.cc]
        implies: {framework: mxnet}
      - says:
          - "{Not|wasn't|was not|isn't} {compiled|built|build} {with|for} {GPU|CUDA}{ support| enabled}"
          - "{compiled|built} without {GPU|CUDA}{ support| enabled}"
          - "Error: {...}not compiled with {GPU|CUDA}"
          - "Could not run '{torchvision|torchaudio|torch_scatter|torch_sparse|xformers|fbgemm}::{:symbol}' with arguments from the 'CUDA' backend"
          - "implementation for device cuda:{:number} not found"
          - "{GPU|CUDA} Tree Learner was not enabled in this build"
          - "{CUDA|GPU} support {is|was} not {enabled|compiled|built}"
          - "CUDA version not available{end}"
          - "Cannot use GPU in CPU-only Caffe"
          - "No CUDA support{...} in function 'throw_no_cuda"
        when: framework != 'paddle'
        summary: &extension-for-cpu >-
          This package was built without its CUDA code, as happens when its build sees no GPU or no toolkit.
        fix: &rebuild-with-cuda >-
          Install its CUDA build, or rebuild it from an empty folder with a toolkit at hand
          {%- if force_cuda %}. FORCE_CUDA was set, so pip may have reused an earlier build.
          {% else %} and its CUDA switch on, such as FORCE_CUDA=1.{% endif %} The command does both, with no GPU in sight.
        command: &build-package >-
          {{ invocation('build') }} --package {{ requirement | quote if requirement else 'PACKAGE' }} {{ target_flags }}
      - says: ["NameError: name '_C' is not defined"]
        near: ["Failed to load custom C++ ops", "ms_deform_attn"]
        summary: *extension-for-cpu
        fix: *rebuild-with-cuda
        command: *build-package
      - lacks: module
        names: ['mmcv\._ext']
        summary: This mmcv has no compiled operators.
        fix: >-
          Uninstall it, and install mmcv-full for a 1.x release, or mmcv and not mmcv-lite for 2.x, built for the installed
          framework and CUDA (`mim install` finds the wheel). The command builds it from source.
        command: "{{ invocation('build') }} --package mmcv-full {{ target_flags }}"
      - lacks: module
        names: ['amp_C|fused_(?:layer_norm|adam|weight_gradient_mlp)_cuda']
        summary: *extension-for-cpu
        fix: *rebuild-with-cuda
        command: *build-package
      - says:
          - "requested, but no platforms that are instances of gpu are present"
          - "Unknown backend{:| }{| }'{gpu|cuda}"
          - "Backend '{cuda|gpu}' is not in the list of known backends"
          - "Unable to initialize backend '{cuda|gpu}': {...}{Could not find registered platform|has no attribute 'GpuAllocatorConfig}"
        implies: {framework: jax}
        when_harmless: true
        strength: symptom
        explains: [version-drift]
      - says: ["a CUDA-enabled jaxlib is not installed", "No GPU/TPU found, falling back to CPU"]
        unless_near: ["100%{:bar}"]  # another framework did the work
        implies: {framework: jax}
        strength: aside
      - says: ["Could not satisfy explicit device specification{...}GPU", "was explicitly assigned to /device:GPU:{:number} but available devices are",
               "No OpKernel was registered to support Op 'Cudnn{:letters}", "only supports {the |}NHWC {tensor format on the|on device type} CPU"]
        implies: {framework: tensorflow}
        strength: symptom
        summary: TensorFlow has no GPU device. It is a CPU-only build, or it lacks its CUDA libraries.
        fix: "{{ gpu_build }} {{ its_cuda }} If only one operator lacks a GPU kernel, allow soft placement. {{ installs }}"
      - says: ["the wheel has no device code"]
        summary: The project compiled no CUDA code into the wheel.
        fix: >-
          Turn its CUDA switch on, in the recipe or with --set. If it has no kernels, set `wheel.device_code: false`.
        command: ""
        in_build: ""
      # https://github.com/conda-forge/tensorflow-feedstock/issues/223
      - says: ["could not find registered {compiler|transfer manager|computation placer} for platform {CUDA|Host}", "XLA compilation disabled"]
        implies: {framework: tensorflow}
        strength: notice
        summary: This TensorFlow was built without XLA's compiler for the device, as some of conda's builds are.
        fix: Use PyPI's wheel, or a build made with TF_ENABLE_XLA=1. Or do not ask for XLA (jit_compile=False, no --tf_xla_auto_jit).
      - says: ["in get_local_backend{lines}Unknown backend", "jax.devices(){)|} [CpuDevice(id=0)]"]
        implies: {framework: jax}
        strength: aside
        summary: This jaxlib has no GPU code, as when another package's install has replaced it by the one for the CPU.
      - says: ["torch.cuda.is_available(){)|} False"]
        implies: {framework: pytorch}
        strength: aside
        summary: PyTorch sees no GPU. It is a CPU-only build, or the driver is absent or too old for it.
      - says: ["is_built_with_cuda(){)|} False", "is_gpu_available(){)|} False"]
        implies: {framework: tensorflow}
        strength: aside
        summary: TensorFlow has no GPU device. It is a CPU-only build, or it lacks its CUDA libraries.
        fix: "{{ gpu_build }} {{ its_cuda }}"
      - says: ["module 'thinc_gpu_ops' has no attribute", "No module named 'thinc.neural.gpu_ops"]
        implies: {framework: cupy}
        summary: Thinc's GPU operators were not compiled, because its build found no nvcc.
        fix: Upgrade spaCy and thinc, which then need only CuPy. Or set CUDA_HOME, and reinstall thinc_gpu_ops with --no-cache-dir.
        command: ""
      - says: ["No OpKernel was registered to support Op '{:symbol}'{lines}Registered kernels:{lines}device='GPU'"]
        implies: {framework: tensorflow}
        unless_near: ["Registered devices: [{...} GPU", "Registered devices: [CPU,GPU"]
        strength: symptom
        summary: The operator runs only on a GPU, and TensorFlow has none. It is a CPU-only build, or it lacks its CUDA libraries.
        fix: "{{ gpu_build }} {{ its_cuda }}"
      - says: ["No registered '{name:symbol}' OpKernel for 'GPU' devices"]
        implies: {framework: tensorflow}
        strength: symptom
        summary: This TensorFlow, or its device plugin, has no GPU kernel for {{ name }}.
        fix: Run that part under tf.device('/cpu:0'), or upgrade TensorFlow and the plugin.
        command: ""
      - says: ["Not enough GPU hardware devices available", "SystemError: GPU device not found", "set_memory_growth({...}[0]{lines}list index out of range"]
        implies: {framework: tensorflow}
        strength: symptom
        summary: TensorFlow has no GPU device. It is a CPU-only build, it lacks its CUDA libraries, or the job has no GPU.
        fix: Check that nvidia-smi works here. {{ gpu_build }} {{ its_cuda }}

  built-without-nccl:
    summary: This {{ title if recipe else 'package' }} was built without NCCL, as all CPU, Windows and macOS builds are.
    fix: >-
      {% set other = "kvstore 'device'" if mxnet else "the gloo backend" if pytorch else "another back end" %}
      {% if nccl_is_possible(driver, driver_cuda, wheel_cuda or cuda) %}
      Use a Linux CUDA build made with {{ 'USE_NCCL=1' if mxnet else 'USE_DISTRIBUTED=1 and USE_NCCL=1' if pytorch else 'NCCL' }}; installing
      NCCL afterwards does not add it. Or switch to {{ other }}.
      {% else %}Switch to {{ other }}. mlkiln can build with NCCL only from CUDA {{ first_toolkit_with_nccl() }}, which needs
      driver {{ driver_for(first_toolkit_with_nccl()) }}.
      {{ 'The command names an official build that has NCCL, if one runs here.' if pytorch }}{% endif %}
    command: >-
      {% if recipe %}{{ invocation('plan') }} --recipe {{ recipe }}
      {{ '--with nccl' if nccl_is_possible(driver, driver_cuda, wheel_cuda or cuda) }}
      {{ target_flags }}{% endif %}
    in_build: >-
      {% if nccl_is_possible(driver, driver_cuda, wheel_cuda or cuda) %}Pass --with nccl.
      {% else %}NCCL can be had only from CUDA {{ first_toolkit_with_nccl() }}. Use another back end.{% endif %}
    in_a_warning: suspect
    signatures:
      - says:
          - "{doesn't|does not} have NCCL built{ |-}in"
          - "has no attribute '{_nccl_version|_nccl_all_reduce|ProcessGroupNCCL}"
          - "cannot import name 'ProcessGroupNCCL"
          - "module 'torch.distributed' has no attribute '{init_process_group|is_initialized}"
          - "No module named 'torch._C._distributed_c10d"
        implies: {framework: pytorch}
      - says:
          - "{not compiled with|built without|compiled without} NCCL support"
          - "built without distributed support"
          - "NCCL backend is not available"
      - says: ["NCCL support is not compiled"]
        strength: suspect
      - says: ["compile with USE_NCCL=1 to use"]
        implies: {framework: mxnet}

  toolkit-not-found:
    summary: The build found no CUDA toolkit with nvcc and headers.
    fix: >-
      {% if cuda_home %}CUDA_HOME is set, and its folder holds no whole toolkit.{% endif %}
      Install a full toolkit{{ ' of CUDA ' ~ wheel_cuda if wheel_cuda else ' that matches torch.version.cuda' if pytorch }}
      {{ 'there' if cuda_home else 'or load its module, point CUDA_HOME at it' }}, and configure afresh. The driver, a wheel
      and conda's cudatoolkit have no nvcc.
      {% if pytorch %}PyTorch says the same when it is itself a CPU-only build.{% endif %}
      {% if framework == 'cupy' %}CuPy reads CUDA_PATH; a wheel such as cupy-cuda12x needs no nvcc.{% endif %} {{ rebuilds }}
    command: >-
      {% if rebuild %}{{ rebuild }}{% elif cuda_home %}ls "$CUDA_HOME/bin/nvcc"
      {% else %}nvcc=$(command -v nvcc) && export CUDA_HOME="${nvcc%/bin/nvcc}"{% endif %}
    in_build: >-
      The project needs a part of the toolkit that the recipe does not list under `needs`, or looks in a fixed folder
      instead of $CUDA_HOME.
    in_a_warning: suspect
    signatures:
      - says:
          - "CUDA_HOME environment variable is not set"
          - "CUDA_HOME does not exist, unable to compile"
          - "No CMAKE_CUDA_COMPILER could be found"
          - "Failed to find nvcc"
          - "Could not find {nvcc executable|'nvcc' executable|nvcc, please set}"
          - "{Specify|Please specify} CUDA_TOOLKIT_ROOT_DIR"
          - "{/|make: |sh: 1: }nvcc: {command not found|not found|No such file or directory}"
          - "command '{...}nvcc' failed: No such file"
          - "{CUDA_HOME|CUDA_PATH|CUDA_ROOT} {is not set|not set|not found|is None|environment variable not set|must be set}"
          - "{Cannot|Could not|Unable to|Can't|Failed to} {find|locate} {the |a |}{CUDA_HOME|CUDA installation|CUDA toolkit|CUDA compiler|nvcc}"
          - "No CUDA toolset found"
          - "nvcc {is |was |}not {found|installed|available} {in|on} {your |the |}{PATH|$PATH}"
          - "Your CUDA environment is invalid"
          - "name 'bare_metal_version' is not defined"
          - "libNVVM cannot be found"
          - "{Could not|Cannot} find any {cuda.h|nvcc} matching version"
          - "Cuda Configuration Error: {Cannot find cuda toolkit path|Failed to run find_cuda_config}"
          - "WARNING: nvcc not in path"
          - "Compiler requires the CUDA toolkit"
          - "unsupported operand type(s) for +: 'NoneType' and 'str'{lines}/bin/nvcc"
          - "/bin/nvcc{lines}unsupported operand type(s) for +: 'NoneType' and 'str'"
          - "unable to execute '{:optional_path}nvcc': No such file"
          - "Couldn't find CUDA library root"
          - "Failed to find {the |}CUDA toolkit"
          - "CUDA Toolkit not found"
          - "The CMAKE_CUDA_COMPILER: {lines}is not a full path"
          - "CUDA_CUDART_LIBRARY (ADVANCED)"
          - "No such file or directory: '{:optional_path}nvcc'{:line_or_colon}"
          - "The nvcc binary could not be located"
          - "version uses CUDA but I cannot find the CUDA libraries"
      - lacks: header
        names: ['(?:cuda|cuda_runtime|cuda_runtime_api|cuda_fp16|driver_types|vector_types|device_launch_parameters)\.h']
        unless_near: [CompileException, NVRTC_ERROR_COMPILATION, "triton/{runtime|common|compiler}"]
        passing: true
      - says: ["fatal error: cuda.h: No such file"]
        near: ["triton/{runtime|common|compiler}"]
        summary: Triton compiles a small module at run time, and finds no CUDA headers on this node.
        fix: >-
          Load a CUDA toolkit in the job and put its include folder on CPATH, or upgrade Triton, which then brings the header.
          {{ 'Or turn compiling off with TORCHDYNAMO_DISABLE=1.' if pytorch and not compile_off }}
        command: ""
      - says:
          - "Failed to auto-detect CUDA root directory"
          - "Failed to find CUDA headers"
          - "CUDA path could not be detected. Set CUDA_PATH"
          - "cannot open source file '{cuda_fp16|cuda_bf16|vector_types|cuda_runtime|cuda_runtime_api}.h"
        when: framework == 'cupy'
        summary: CuPy compiles its kernels at run time, and finds no CUDA headers.
        fix: >-
          Point CUDA_PATH at a toolkit of the wheel's CUDA, or install the headers: nvidia-cuda-runtime-cu12 with pip, in the
          version of NVRTC, or cuda-cudart-dev with conda. {{ installs }}
        command: "{{ reinstall }}"
      - says: ["nvcc was not found. Are you sure"]
        strength: notice
        passing: true
      - lacks: program
        names: ['(?:.*/)?(?:cicc|ptxas|cudafe\+\+|fatbinary|nvlink)']
      - says: ["{No such file or directory:|unable to execute} '{:optional_path}:{:path}'"]
        on_line: ["/bin/nvcc'"]
        summary: CUDA_HOME is written like a PATH, with a colon in it.
        fix: Set CUDA_HOME to the toolkit's one folder.
        command: 'nvcc=$(command -v nvcc) && export CUDA_HOME="${nvcc%/bin/nvcc}"'
      - says: ["Could NOT find {CUDA|CUDAToolkit} (missing"]  # the harmless kind begins with two dashes
        near: ["CMake Error"]
      - says: ["nvcc: {command not found|not found}", "Command 'nvcc' not found"]  # often only someone looking
        strength: notice
        passing: true
      - says: ["The CUDA compiler identification is unknown"]
        near: ["must be non-empty if set", "Failed to detect a default CUDA architecture"]
        strength: notice
      - says: ["The CUDA compiler identification is unknown", "CUDA_TOOLKIT_ROOT_DIR not found or specified"]
        strength: suspect
      - says: ["Caffe2: CUDA cannot be found", "PyTorch: CUDA cannot be found", "Not compiling with CUDA. Suppress"]
        strength: notice
        summary: CMake found no CUDA toolkit, so the build went on for the CPU only.
      - says: ["{g++|gcc|c++}: error: {:optional_path}.cu.o: No such file"]
        strength: symptom
        summary: The script's nvcc step failed, so its object file is absent. Most often the script names a CUDA folder that is not here.
        fix: Correct the paths of nvcc and CUDA in the script, and run its first command alone to see the error.

  toolkit-mixed:
    summary: >-
      {% if other and cuda and cuda != other | major_minor %}Two toolkits are mixed: {{ cuda }} and {{ other }}.
      {% else %}Parts of two CUDA toolkits are mixed.{% endif %}
    fix: >-
      Make nvcc, the headers and the libraries come from one toolkit: put the bin of CUDA_HOME first on PATH, take the
      others off CPATH and LD_LIBRARY_PATH, and delete the CMake cache. {{ rebuilds }}
    command: "{{ rebuild or 'which -a nvcc ptxas' }}"
    in_build: The project reads a toolkit in a fixed folder. Make it use $CUDA_HOME.
    in_a_warning: suspect
    signatures:
      - says:
          - "FindCUDA says CUDA version is"
          - "Found two conflicting CUDA {installs|versions}"
          - "CUDA compiler and CUDA toolkit headers are incompatible"
          - "macro '__cudaLaunch' {passed|requires}"
          - "The version of CUB in your include path is not compatible with this release of Thrust"
          - "{fatbinary|ptxas|cicc} fatal : Unknown option"
        also_read: ["headers say the version is {other:dotted}"]
      # https://github.com/jax-ml/jax/issues/17976
      - says: ["nvlink {fatal|error} : Input file {...}newer than toolkit"]
        summary: The nvlink that ran is from an older toolkit than the ptxas or nvcc that made its input.
        fix: >-
          Take the older toolkit's bin off PATH (/usr/bin may hold one), or put the bin of a toolkit as new as the compiler
          first. {{ 'XLA_FLAGS=--xla_gpu_force_compilation_parallelism=1 does without nvlink.' if framework in ('jax', 'tensorflow') }}
        command: which -a nvlink ptxas
      - says: ["ptxas fatal : Value 'sm_{:sm}' is not defined for option 'gpu-name'"]
        near: ["CMakeCUDACompilerId.cu", "CUDA compiler identification"]
        explains: [arch-too-old-for-toolkit, arch-too-new-for-toolkit, toolkit-not-found, arch-not-detected]
        summary: nvcc ran the ptxas of another toolkit, which does not know the SM that this nvcc takes by default.
      - says: ["invalid device function"]
        when: >-
          framework == 'pytorch' and cuda and wheel_cuda and cuda != wheel_cuda and (cuda is within('<11') or wheel_cuda is within('<11'))
        explains: [no-kernel-image]
        summary: The extension was compiled with CUDA {{ cuda }}, and PyTorch with {{ wheel_cuda }}.
        fix: Rebuild the extension with the nvcc of CUDA {{ wheel_cuda }}.
        command: "{{ invocation('run -- pip install ') ~ project if not under_run }}"
      - says:
          - "detected CUDA version ({cuda:dotted}) mismatches the version that was used to compile PyTorch ({other:dotted}"
          - "Installed CUDA version {cuda:dotted} does not match the version torch was compiled with {other:dotted}"
          - "version of Cuda that does not match the version used to compile Pytorch binaries{lines}Cuda {other:dotted}"
        implies: {framework: pytorch}
        summary: The toolkit is {{ 'CUDA ' ~ cuda if cuda else 'another CUDA' }}, and PyTorch was built with {{ other }}.
        fix: >-
          Point CUDA_HOME at CUDA {{ other }}, or install a PyTorch built for
          {{ 'CUDA ' ~ cuda if cuda else 'your toolkit' }}. {{ 'The command brings a toolkit that fits, with no root.' if not under_run }}
        command: >-
          {% if not under_run %}{{ invocation('run') }} --
          {{ 'pip install ' ~ project if python_project or requirement or failed_wheel else 'python SCRIPT' }}{% endif %}
      - says: ["{/cupy/_core/include|/cupy/core/include|/include/cuda_}{:path}({:number}): error"]
        when: framework == 'cupy'
        summary: CuPy compiled its own headers with the headers or the NVRTC of another CUDA than it is made for.
        fix: >-
          Activate the environment, rather than only putting it on PATH, and point CUDA_PATH at the toolkit of the wheel's CUDA,
          with no other on LD_LIBRARY_PATH. If that toolkit is newer than this CuPy, upgrade CuPy. {{ installs }}
        command: "{{ reinstall }}"
      - says:
          - "Found {part:word} version {found:number}, but JAX was built against version {needed:number}"
          - "Outdated {part:word} installation found"
        implies: {framework: jax}
        explains: [built-without-cuda]
        strength: notice
        summary: The {{ part }} that JAX loaded is older than the one that it was built with.
        fix: "{{ its_cuda }} {{ installs }}"
        command: "{{ reinstall }}"
      - says:
          - "undefined symbol: {__nvJitLink|free_gemm_}{:symbol}"
          - "undefined symbol: {:cuda_symbol}"
          - "{undefined symbol:|symbol} {:symbol}{, | }version {:cuda_library}"
          - "undefined reference to '{:symbol}@{|@}{:cuda_library}"
          - "version '{:cuda_library}' not found"
          - "Could not load symbol {:symbol} from {:cuda_library}"
        unless_near: ["version '{libcudnn|libnccl}{:word}", "@libcudnn{:word}"]
        fix: >-
          A CUDA library of another release loads before the one that this was built with.
          {{ 'Install the CUDA libraries of one release.' if no_library_path else
          "Take the system's toolkit off LD_LIBRARY_PATH, or unload its module." }} The command shows which are loaded.
        command: "{{ invocation('audit') }}"
      - says: ["NVRTC_ERROR_COMPILATION"]
        when: framework == 'cupy'
        unless_near: ["): error", "): catastrophic error", "Catastrophic error"]
        strength: aside
        summary: CuPy could not compile a kernel. If it is not one of yours, CuPy most often meets another CUDA than it is made for.
        fix: "{{ its_cuda }} The lines after CompileException name the error."
        command: "{{ reinstall }}"

  cuda-library-missing:
    summary: >-
      The loader cannot find {{ library or 'a CUDA library' }}{{ ', a part of CUDA ' ~ cuda_of_library(library) if cuda_of_library(library) }}.
    fix: >-
      {% set version = cuda_of_library(library) %}
      Provide {{ 'the CUDA ' ~ version ~ ' run-time libraries' if version else 'exactly this version of the library' }}
      and put the folder on {{ 'PATH' if library and library.endswith('.dll') else 'LD_LIBRARY_PATH' }}, or use a build made for the CUDA that is installed. A link to another version
      does not work. {{ how_to_get(library) }} {{ its_cuda }} {{ installs if framework }}
    command: >-
      {{ reinstall if framework and not pytorch else invocation('audit') }}
    explains: [gpu-library-failed, built-without-cuda]
    in_build: List that part of the toolkit under `needs.cuda` in the recipe, or pass --with cudnn or --with nccl.
    in_a_warning: suspect
    signatures:
      - says:
          - "{library:cuda_library}: cannot open shared object file"
          - "{library:cuda_library} => not found"
          - "{library:cuda_library}{...} not found in the system path"
          - "lib{cublas|cudnn|cudart|cublasLt|nvJitLink}.so.*[0-9] not found in the system path"
          - "{library:cuda_library}, needed by {...}not found"
      - says: ["{failed to open|Could not load library|Could not locate|Unable to load any of }{:opening}{library:cuda_library}"]
        unless_near: ["Error: {...}symbol", "cannot open shared object file"]
      - says:
          - "Library {library:cuda_library} is not found or cannot be loaded"
          - "Status: cudaGetErrorString symbol not found"
          - "Library {library:windows_cuda_library} is not found or cannot be loaded"
          - "which depends on '{library:windows_cuda_library}' which is missing"
          - "{Could not find module|Failure finding} '{library:windows_cuda_library}"
          - "Failure finding '{library:cuda_library}"
          - "Could not {find|locate|load library} '{library:windows_cuda_library}"
      - says: &probe
          - "{Could not load dynamic|Could not dlopen|Couldn't open CUDA} library '{library:cuda_library}"
          - "{Could not load dynamic|Could not dlopen|Couldn't open CUDA} library '{library:windows_cuda_library}"
        when_harmless: true
        when: "'cudart' not in library and 'cupti' not in library"
        goes_on: true
        implies: {framework: tensorflow}
        strength: notice
      - says: *probe  # tried at every import, also where there is no GPU
        when_harmless: true
        implies: {framework: tensorflow}
        strength: aside
      - says: ["Cannot dlopen some GPU libraries", "Skipping registering GPU devices"]
        goes_on: true
        implies: {framework: tensorflow}
        strength: notice
        summary: TensorFlow cannot load some of its CUDA libraries, and goes on with the CPU.
        fix: &its-libraries "{{ its_cuda }} {{ installs }}"
      - says: ["Could not find cuda drivers on your machine", "Num GPUs Available: 0", "list_physical_devices('GPU'){)|} []"]
        implies: {framework: tensorflow}
        strength: aside
        summary: TensorFlow finds no CUDA runtime or no driver, and goes on with the CPU.
        fix: Check that nvidia-smi works here. {{ its_cuda }} {{ installs }}
      - says:
          - "Unable to load {cuDNN|cuBLAS|cuSPARSE|cuSOLVER|cuFFT|cuPTI|CUDA}. Is it installed"
          - "The {cuBLAS|cuSPARSE|cuSOLVER|cuFFT|cuPTI} library was not found"
        implies: {framework: jax}
        explains: [built-without-cuda]
        strength: notice
        summary: JAX's CUDA plugin cannot load one of its libraries, and JAX goes on with the CPU.
        fix: *its-libraries
      - says:
          - "Failed to create CUDAExecutionProvider"
          - "Failed to load library {:optional_path}libonnxruntime_providers_cuda.so"
          - "CUDA_PATH is set but CUDA wasn't able to be loaded"
          - "Please install all dependencies as mentioned in the GPU requirements page"
          - "LoadLibrary failed with error {126|127|1114}{...}when trying to load"
          - "Error loading '{...}onnxruntime_providers_cuda.dll' which depends on"
        implies: {framework: onnxruntime}
        also_read: ["{library:cuda_library}: cannot open"]
        unless_near: ["when trying to load {...}providers_{tensorrt|openvino}"]
        strength: notice
        summary: &no-provider >-
          ONNX Runtime could not load its CUDA provider, and goes on with the CPU: it does not find the CUDA and cuDNN
          versions that it was built for.
        fix: *its-libraries
      - says: ["Applied providers: ['CPUExecutionProvider']"]
        implies: {framework: onnxruntime}
        strength: aside
        summary: *no-provider
        fix: Have only onnxruntime-gpu installed, and ask for CUDAExecutionProvider. {{ its_cuda }} {{ installs }}
      - says:
          - "third-party dynamic library ({library:word}{...}that Paddle depends on is not configured correctly"
          - "Cannot load cudnn shared library"
        implies: {framework: paddle}
        strength: notice
        summary: Paddle cannot open {{ library or 'cuDNN' }}.
        fix: Install that library for the wheel's CUDA, and put its folder on LD_LIBRARY_PATH (PATH on Windows). {{ its_cuda }} {{ installs }}
      - says:
          - "{Failed to import CuPy|CuPy is not correctly installed|CUDA environment is not correctly set up}"
          - "{CUDA backend failed to initialize|Jax plugin configuration error}"
        strength: symptom
      - says: ["GPU is not accessible. Was the library installed correctly", "Cannot use GPU, CuPy is not installed"]
        implies: {framework: cupy}
        strength: symptom
        summary: spaCy or Thinc cannot import CuPy. It is absent, or is the wheel for another CUDA than the installed one.
        fix: "{{ its_cuda }} `python -c 'import cupy'` shows the error that is hidden here."
      # https://github.com/explosion/spaCy/issues/1530
      - says:
          - "{NVRTC_ERROR_BUILTIN_OPERATION_FAILURE|NVRTC_ERROR unknown (7)}"
          - "failed to {open|load} {nvrtc-builtins|builtins}"
        strength: notice
        summary: The run-time compiler (NVRTC) cannot load libnvrtc-builtins, which must be of exactly its own release.
        fix: >-
          Put the folder of the libnvrtc in use, such as the toolkit's lib64 or site-packages/nvidia/cuda_nvrtc/lib, on
          LD_LIBRARY_PATH (PATH on Windows), with no other CUDA before it.
      - says:
          - "{libcudart.so not found in any environmental path|libcudart.so path is None|No libcudart.so found}"
          - "{CUDA detection failed|The CUDA runtime library was not detected|did not contain libcudart.so as expected}{lines}libbitsandbytes_cpu"
          - "libbitsandbytes_cpu.so: undefined symbol"
        unless_near: ["CUDA runtime path found"]
        explains: [toolkit-mixed, version-drift]
        summary: bitsandbytes found no libcudart.so on the job's paths, and fell back on its library for the CPU.
        fix: >-
          Upgrade bitsandbytes: later releases take the framework's own CUDA. Or load the CUDA module in the job, so that
          the folder with libcudart.so is on LD_LIBRARY_PATH. The job must have a GPU.
        command: &newer-bitsandbytes pip install --upgrade bitsandbytes
      - says:
          - "CUDA Setup failed despite GPU being available"
          - "CUDA SETUP: {Something unexpected happened|Setup Failed|Required library version not found|CUDA detection failed}"
          - "{Could not find the bitsandbytes CUDA binary|Configured CUDA binary not found} at"
          - "libbitsandbytes_cpu.so: undefined symbol"
          - "installed version of bitsandbytes was compiled without GPU support"
        also_read: ["CUDA_VERSION={cuda_tag:tag}", "libbitsandbytes_cuda{cuda_tag:tag}"]
        strength: symptom
        summary: >-
          This bitsandbytes has no library for {{ 'CUDA ' ~ wheel_cuda if wheel_cuda else 'this CUDA' }}, most often because it is
          older than that CUDA. Otherwise it did not find CUDA's own libraries, or a GPU.
        fix: >-
          Upgrade bitsandbytes (Windows needs 0.43 or newer), or build it from source for this CUDA. If it persists, put the lib
          folder of the framework's CUDA on LD_LIBRARY_PATH, on a node with a GPU.
        command: *newer-bitsandbytes
      - says: ["{cuDNN|NCCL|cuTENSOR} is not {enabled|available}", "{cuDNN|NCCL|cuTENSOR} library could not be loaded"]
        when: framework == 'cupy'
        strength: symptom
        summary: CuPy's wheels leave cuDNN, NCCL and cuTENSOR out, and it did not find the one that is needed.
        fix: >-
          Install it with `python -m cupyx.tools.install_library --cuda 12.x --library cudnn` (or your CUDA and library), or from
          conda-forge. A CuPy built from source must be rebuilt once it is there.
        command: ""
      - says: ["PaddlePaddle meets some problem with {:number} GPUs", "Paddle Fluid has some problem with multiple GPU", "You may need to install 'nccl2"]
        implies: {framework: paddle}
        strength: symptom
        summary: Paddle works on one GPU and not on several. Most often it finds no NCCL, which its wheels before 3.0 do not bring.
        fix: >-
          Install NCCL for the wheel's CUDA (`conda install -c conda-forge nccl`), with libnccl.so in a folder on LD_LIBRARY_PATH.
          A container also needs --shm-size=8g. To use one GPU, set CUDA_VISIBLE_DEVICES=0.
      - says: ["needs {library:cuda_library}, which it cannot find in the wheel"]
        explains: [wheel-incomplete]
        fix: List that part of the toolkit under `needs.cuda` in the recipe, or pass --with cudnn or --with nccl.
        command: ""
      - lacks: header
        names:
          - '(?:cublas|cusparse|cusolver|curand|cufft|cudnn|cupti|cufile|cutensor|nccl|nvrtc|nvjpeg|npp|nvml|nvshmem|NvInfer)\w*\.h'
          - '(?:nv/target|nvtx3/.*|nvToolsExt\w*\.h|cuda_profiler_api\.h|cudaProfiler\.h|crt/\w+\.h|nvJitLink\.h|helper_(?:cuda|math)\.h)'
          - 'thrust/(?!system/cuda/(?:experimental|detail)/|detail/).*|cub/(?!iterator/).*|cuda/std/.*|cuda/atomic'
        passing: true
        summary: &part-missing >-
          The build needs {{ ('lib' if linked) ~ name if name else 'a CUDA library' }}, and this toolkit lacks that part.
        fix: &add-part >-
          {% set separate = 'cudnn' in name | lower or 'nccl' in name | lower %}
          Add its development package, for the same CUDA version{{ ' (' ~ cuda ~ ')' if cuda }}. conda splits the toolkit into
          many, and cuDNN and NCCL are no part of it. If it is installed, add its folder to
          {{ 'LIBRARY_PATH' if linked else 'CPATH' }}. {{ rebuilds if not separate }}
        command: &with-part >-
          {% set separate = 'cudnn' if 'cudnn' in name | lower else 'nccl' if 'nccl' in name | lower and nccl_is_possible(driver, driver_cuda, cuda) %}
          {% if separate and rebuild_by in ('build', 'run') %}
          {{ invocation('build') }} --package {{ project }} --with {{ separate }} {{ target_flags }}
          {% else %}{{ rebuild }}{% endif %}
      - lacks: library
        names: ['(?:cudart|cudadevrt|culibos|cublas|cusparse|cusolver|curand|cufft|cudnn|cupti|cutensor|nccl|nvrtc|nvjpeg|npp|nvToolsExt|nvJitLink|nvinfer)\w*']
        implies: {linked: "yes"}
        passing: true
        summary: *part-missing
        fix: *add-part
        command: *with-part
      - says:
          - "{<command-line>|cc1plus}: fatal error: {name:header}: No such file"
        on_line: [cuda_runtime.h]
        explains: [toolkit-not-found]
        summary: *part-missing
        fix: *add-part
        command: *with-part
      - says:
          - "CUDA_{cublas|cufft|curand|cusparse|cusolver|nppi|nvrtc}_LIBRARY (ADVANCED)"
          - "Could NOT find {CUDNN|NCCL} (missing"
          - "links to{| target}{|:} 'CUDA::{:symbol}{lines}not found"
        near: ["CMake Error"]
        summary: *part-missing
        fix: *add-part
        command: *with-part
      - lacks: library
        names: [cuda|nvidia-ml]
        passing: true
        summary: The linker cannot find lib{{ name }}.so, a part of the NVIDIA driver.
        fix: >-
          Add the toolkit's lib64/stubs to LIBRARY_PATH, which only the linker reads, and never to LD_LIBRARY_PATH.
          {{ rebuilds }}
        command: "{{ rebuild }}"
        in_build: The project drops the build's linker flags. Make it use $LDFLAGS.
      - says: ["{library:driver_library}: cannot open shared object file", "{library:driver_library} cannot found"]
        summary: The loader cannot find {{ library }}, a part of the NVIDIA driver.
        fix: >-
          Run this where the driver is: on a GPU node rather than a login node, or in a container started with
          --gpus all or --nv (`docker build` has no GPU, so import nothing there). No wheel or toolkit brings this library. Under WSL, put /usr/lib/wsl/lib on LD_LIBRARY_PATH.
        command: nvidia-smi

  nccl-mismatch:
    summary: >-
      The NCCL that was found is not the one that the framework was built for
      {%- if symbol %}: it lacks nccl{{ symbol }}{% endif %}.
    fix: >-
      {% set version = nccl_of('nccl' ~ symbol) %}
      Remove or replace the older libnccl.so.2 that comes first, so that the framework gets
      {{ 'NCCL ' ~ version ~ ' or newer' if version else 'its own NCCL' }}. Look on LD_LIBRARY_PATH, and for both
      nvidia-nccl-cu11 and -cu12 in one environment. Downgrading the framework only hides it.
    command: "{{ invocation('audit') }}"
    in_build: Ask for a newer NCCL under `accepts` in the recipe, or pass --without nccl.
    in_a_warning: suspect
    signatures:
      - says:
          - "undefined {symbol:|reference to} 'nccl{symbol}"
          - "identifier 'nccl{symbol}' is undefined"
          - "{identifier|error:} 'NCCL_{:symbol}' {is undefined|was not declared}"
          - "error: 'nccl{symbol}' {was not declared|does not name a type|has not been declared}"
          - "NCCL header version and library version do not match"
          - "Mismatched NCCL version detected"
          - "NCCL version mismatch"
          - "NCCL version must be {:dotted} or later"
          - "ncclConfig_t' {...}has no member named"

  cudnn-mismatch:
    summary: >-
      {% if found %}cuDNN {{ cudnn_version(found) }} was loaded, and the framework was built with {{ cudnn_version(needed) }}.
      {% else %}The cuDNN that was found is not the one that the framework needs, or two are mixed.{% endif %}
    fix: >-
      {{ 'Remove the other cuDNN from the environment' if no_library_path else 'Take the other cuDNN off LD_LIBRARY_PATH' }},
      so that the framework's own loads; the system's copy need not change.
      If the framework brings none, provide {{ 'cuDNN ' ~ cudnn_version(needed) if needed else
      'the release that it was built with' }}{{ ', or a later one of that major version' if needed }}. {{ its_cuda }}
      {{ installs if framework }}
    command: "{{ reinstall if framework and not recipe else invocation('audit') }}"
    in_build: Ask for another cuDNN under `accepts` in the recipe, or pass --without cudnn.
    explains: [cuda-library-missing, toolkit-mixed, gpu-library-failed]
    signatures:
      - says:
          - "cuDNN version {incompatibility|mismatch}"
          - "Loaded runtime CuDNN library: {found:version}{...}compiled with{:|} {needed:version}"
          - "CUDNN_STATUS_{VERSION_MISMATCH|SUBLIBRARY_VERSION_MISMATCH}"
          - "undefined {symbol:|reference to} 'cudnn{:symbol}"
          - "version 'libcudnn{:word}"
          - "libcudnn{:word}: undefined symbol"
          - "PyTorch {requires|needs} cuDNN {v|}{needed:version}"
          - "could not find cudnn{:symbol} in cudnn DSO"
          - "Check failed: stream->parent()->GetConvolve{:letters}Algorithms"
        also_read:
          - "compiled against {needed:tuple} but found runtime version {found:tuple}"
          - "compiled against {needed:number} but linked against {found:number}"
      - says:
          - "cuDNN version {:version} is too old"
          - "{requires|require|needs} cuDNN {:at_least}{:version}{:or_newer}"
          - "cuDNN {:at_least}{:version}{:or_newer} is required"
          - "{too few|too many} arguments to function 'cudnnStatus_t"
        summary: &other-cudnn The source was written for another release of cuDNN than the one whose headers it found.
        fix: &its-cudnn Point the build at the cuDNN that the project names, built for the same CUDA.
        command: "{{ rebuild ~ ' --with cudnn' if rebuild_by in ('plan', 'build') }}"
      - lacks: declaration
        names: ['cudnn[A-Z]\w+|CUDNN_[A-Z0-9_]+']
        summary: *other-cudnn
        fix: *its-cudnn
        command: ""
      - says: ["installed Paddle is compiled with CUDNN {needed:dotted}, but CUDNN version in your machine is {found:dotted}"]
        strength: notice
      - says: ["FatalError: '{Segmentation fault|Process abort signal}' is detected by the operating system"]
        implies: {framework: paddle}
        strength: suspect
        summary: &paddle-crashed Paddle crashed. On a GPU, that is often from a cuDNN or cuBLAS that is absent or of another version.
        fix: &paddle-libraries "{{ its_cuda }} On the CPU, try another release of Paddle."
      - says: ["{Segmentation fault|Process abort signal}' is detected by the operating system", "PaddlePaddle catches a failure signal"]
        implies: {framework: paddle}
        strength: aside
        summary: *paddle-crashed
        fix: *paddle-libraries
      # MXNet warns of any difference at all, and mostly works on within one major release.
      - says: &mxnet-warning
          - "cuDNN lib mismatch: linked-against version {found:number} != compiled-against version {needed:number}"
        when: found[0] != needed[0]
        strength: notice
      - says: *mxnet-warning
        strength: suspect
