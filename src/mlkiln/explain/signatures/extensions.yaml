# A source or a binary that meets another PyTorch or toolkit than it was made for.
# Public reports of them are in tests/explain/logs/.
format: 1
causes:
  extension-torch-mismatch:
    framework: pytorch
    summary: >-
      The extension was built against another PyTorch than the installed one{{ ' (' ~ torch ~ ')' if torch }}.
    fix: >-
      Rebuild the extension against the installed PyTorch, or install its wheel for exactly that release and CUDA
      version. Keep pip from reusing a cached build or building against a PyTorch of its own.
    command: >-
      {% if extension(module) and extension(module) not in ('torch', 'torchvision', 'torchaudio') and not under_run %}
      {{ invocation('run') }} -- pip install --force-reinstall --no-deps --no-binary :all: {{ extension(module) | quote }}
      {% else %}{{ invocation('audit') }}{% endif %}
    in_build: Part of the wheel is for another PyTorch. Remove prebuilt files from the sources, or change --against.
    in_a_warning: suspect
    signatures:
      - says:
          - "undefined symbol: {torch_symbol}"
          - "undefined symbol: {THP|THC|THFloat|_Z16THPVariable|aoti_torch_|torch_library_}{:symbol}"
          - "undefined symbol: _ZN8pybind116detail11type_casterIN{2at|3c10}{:symbol}"
          - "undefined symbol: {c10|at|torch|caffe2}::{:symbol}"
        also_read: ["-packages/{module:path}: undefined symbol"]
      - says:
          - "operator torchvision::{:symbol} does not exist"
          - "No such operator {torchvision|torchaudio|torchtext|torch_sparse|torch_scatter|torch_cluster}::"
          - "Couldn't load custom C++ ops"
          - "Detected that PyTorch and {:word} were compiled with different CUDA"
          - "Detected that PyTorch and {:word} were compiled with different major"
          - "partially initialized module 'torchvision' has no attribute 'extension"
          - "lib{torch_cuda_cu|torch_cuda_cpp|torch_hip|c10_hip|torch_cpu|caffe2|caffe2_gpu|ATen}.so{|.1}: cannot open shared object file"
          - "libtorch.so.1: cannot open shared object file"
          - "{was|is} {compiled|built} {against|with|for} {a different|another} {version of |}{PyTorch|torch}"
          - "PyTorch version mismatch"
          - "Please rebuild {:word} {with|against} {the |your }{current|installed} {PyTorch|torch}"
          - "is not compatible with this version of TorchCodec"
      - says:
          - "xFormers can't load C++/CUDA extensions{lines}xFormers was built for"
          - "Skipping import of cpp extensions due to incompatible torch version"
        also_read: ["built for: {lines}PyTorch {built_for:dotted}", "(you have {torch:dotted}"]
        strength: notice
        explains: [gpu-lacks-feature, built-without-cuda]
        summary: >-
          The extension was built for {{ 'PyTorch ' ~ built_for if built_for else 'another PyTorch' }}, and does not load
          with the installed one{{ ' (' ~ torch ~ ')' if torch }}.
        fix: >-
          Install its release for the installed PyTorch, CUDA and Python. The command chooses releases that go together.
        command: "{{ reinstall }}"

      - lacks: header
        names: [THC/THC\.h]
        implies: {removed_in: "1.11"}
        summary: &removed The source uses {{ name }}, which PyTorch {{ removed_in }} removed.
        fix: >-
          {% if torch is within('<' ~ removed_in) %}The log names torch {{ torch }}, which has it, so the build saw another.
          Build against the installed one.{% else %}Build against a torch older than {{ removed_in }}, or take a newer
          version of the extension.{% endif %}
        command: &against-older >-
          {{ invocation('build') }} --package {{ project }}
          --against {{ 'torch==' ~ torch if torch is within('<' ~ removed_in) else ('torch<' ~ removed_in) | quote }}
          {{ target_flags }}
        in_build: &older-in-build Pass --against 'torch<{{ removed_in }}', or take a newer version of the extension.
      - says:
          - "torch.utils.ffi is deprecated"
          - "cannot import name '{create_extension|_wrap_function}' from 'torch.utils.ffi"
        implies: {removed_in: "1.0", name: torch.utils.ffi}
        summary: *removed
        fix: Take a version of the extension that is ported to torch.utils.cpp_extension, or use torchvision's own operator.
        command: ""
        in_build: ""
      - says:
          - "{conversion function from|cannot convert|no known conversion} {...}DeprecatedTypeProperties{...}ScalarType"
        implies: {removed_in: "2.6"}
        summary: The source dispatches on `.type()`, which PyTorch 2.6 no longer takes.
        fix: Write `.scalar_type()` in its place, or build against torch 2.5 or older.
        command: *against-older
        in_build: *older-in-build
      - says:
          - "C++{standard:in_a_sentence} or later compatible compiler is required to use {PyTorch|ATen}"
          - "You need C++{standard:number} to compile PyTorch"
        also_read: ["-std={c|gnu}++{forced:old_standard}"]
        when: >-
          (forced and forced | int < standard | int) or (standard == '17' and not forced and gcc is not within('<8'))
        explains: [compiler-too-old]
        summary: The project asks for an older C++ than the C++{{ standard }} that this PyTorch needs. A newer GCC changes nothing.
        fix: >-
          Write -std=c++{{ standard }} in its setup.py or CMakeLists.txt, or use a PyTorch of its time.
          {{ 'The command raises the standard by itself.' if not under_run }}
        command: "{% if not under_run %}{{ invocation('run') }} -- {{ to_run }}{% endif %}"
        in_build: Patch the project to use C++{{ standard }}, or give an older PyTorch as --against.
      - lacks: header
        names: ['(?:THC|TH|THCUNN|THNN|ATen|c10|caffe2)/.*', 'THC?\w*\.c?u?h', 'torch/(?!extension\.h|torch\.h|script\.h).*']
        unless_near: ["c10/cuda/impl/cuda_cmake_macros.h"]
        passing: true
        summary: &other-api >-
          The source {{ 'uses ' ~ name if name else 'uses an interface' }}, which this PyTorch{{ ' (' ~ torch ~ ')' if torch }}
          lacks: it was written for another release.
        fix: &of-its-time >-
          Use the PyTorch that the project's README or requirements name, or a version of the project for the installed one.
        command: &against-another >-
          {{ invocation('build') }} --package {{ project }} --against torch==VERSION {{ target_flags }}
        in_build: &another-in-build Give the PyTorch that the project was written for as --against.
      - lacks: declaration
        names:
          - '(?:::)?TH(?:C|Error|Arg|Assert|Float|Double|Half|Long|Int|Byte|Tensor|Storage|Blas|NN|P)\w*'
          - '(?:AT|TORCH|C10|CAFFE2?|STABLE_TORCH)_[A-Z0-9_]+'
          - '(?:::)?(?:at|c10|torch|caffe2)::.*'
          - 'ScalarConvert|TensorUtils|PackedTensorAccessor(?:32|64)|IntList|IntArrayRef|getCurrentCUDAStream|gpuAtomicAdd'
        passing: true
        summary: *other-api
        fix: >-
          {% if name == 'AT_CHECK' %}Write TORCH_CHECK in its place, or use the PyTorch that the project names.
          {% else %}Use the PyTorch that the project's README or requirements name, or a version of the project for the
          installed one.{% endif %}
        command: *against-another
        in_build: *another-in-build
      - says:
          - "error: no matching function for call to '{at|c10|torch}::{:symbol}"
          - "error: no instance of {overloaded function|function template|constructor} '{at|c10|torch}::{:symbol}"
          - "error: {cannot convert|could not convert|invalid initialization of|no suitable} {...}{at|c10}::{Type|DeprecatedTypeProperties|ScalarType|TensorOptions|cuda::CUDAStream}"
          - "error: {too many|too few} arguments to function '{...}{at|c10}::{:symbol}("
          - "error: {incomplete type is not allowed|invalid use of incomplete type}{...}THC{:symbol}"
        passing: true
        strength: notice
        summary: *other-api
        fix: *of-its-time
        command: *against-another
        in_build: *another-in-build
      - says: ["error: {reference to|call of overloaded} '{optional|nullopt}{...} is ambiguous"]
        near: ["{torch|c10|ATen|at::}"]
        passing: true
        strength: notice
        summary: *other-api
        fix: *of-its-time
        command: *against-another
        in_build: *another-in-build
      - lacks: module
        names:
          - 'torch\.(?:_six|legacy|utils\.ffi|_thnn|utils\.serialization|_custom_ops|_dynamo|_inductor|fx|library|amp|func)(?:\..*)?'
          - 'torch\.(?:distributed\.(?:device_mesh|tensor|_tensor|checkpoint|fsdp)|nn\.attention|cuda\.amp|ao)(?:\..*)?'
          - 'torchvision\.(?:transforms\.functional_tensor|models\.utils)'
        summary: *other-api
        fix: *of-its-time
        command: "{{ reinstall }}"
        in_build: *another-in-build
      - says:
          - "cannot import name '{name:symbol}' from '{torch|torchvision}{|.}{:module}' ("
          - "cannot import name '{name:symbol}' from 'torch' ("
          - "module 'torch' has no attribute '{name:newer_torch}"
          - "module 'torch.{library|compiler|amp|utils._pytree|utils.cpp_extension|_dynamo|_inductor}' has no attribute '{name:symbol}"
          - "Legacy autograd function with non-static forward method is deprecated"
          - "{requires|needs} {PyTorch|torch} {:at_least}{:dotted} or {later|newer|higher|above}"
        unless_near: ["partially initialized", "(unknown location)"]
        passing: true
        summary: *other-api
        fix: *of-its-time
        command: "{{ reinstall }}"
        in_build: *another-in-build
      - says:
          - "Could not find module '{...}{torch_scatter|torch_sparse|torch_cluster|torch_spline_conv|pyg_lib|torchaudio|torchvision|torchtext}{...}.pyd'"
          - "Could not load this library: {...}.{so|pyd}"
          - "DLL load failed while importing {_C|_ext|flash_attn_2_cuda}: The specified procedure"
          - "An issue occurred while importing '{torch-scatter|torch-sparse|torch-cluster|pyg-lib}'. Disabling its usage"
          - "{torch_scatter|torch_sparse|torch_cluster}{lines}AttributeError: 'NoneType' object has no attribute 'origin"
        unless_near: ["{:cuda_library}: cannot open", "lib{torch|c10}_cuda.so: cannot open", "' not found (required by"]
        explains: [shared-library-missing, version-drift]
        summary: The extension's library does not load. It was built for another PyTorch or CUDA than the installed one.
        fix: >-
          Uninstall it, and install its build for exactly this torch and CUDA (or the CPU). PyG's are at
          https://data.pyg.org/whl/torch-VERSION+CUDA.html; torchvision and torchaudio come from torch's own index.
        command: "{{ reinstall }}"

  # The releases are those of the CUDA release notes' "Deprecated or Dropped Features".
  source-too-old-for-toolkit:
    summary: >-
      The source uses {{ name or 'an interface' }}, which {{ 'CUDA ' ~ removed_in ~ ' no longer has' if removed_in else
      'newer toolkits removed, changed or no longer include by themselves' }}.
    fix: >-
      {% if removed_in and cuda is within('<' ~ removed_in) %}The log names CUDA {{ cuda }}, which has it, so another
      toolkit's headers were read. Keep one toolkit on PATH and CPATH.
      {% else %}Take a newer version of the project, or build with
      {{ 'a CUDA older than ' ~ (removed_in or cuda) if removed_in or cuda else 'the toolkit that it names' }}.
      {% if name and name.startswith('thrust::') %}Often it is enough to include Thrust's header for it, such as
      <thrust/execution_policy.h>.{% endif %}{% endif %}
    command: >-
      {% if rebuild_by in ('plan', 'build') %}{{ rebuild }} --cuda {{ removed_in | int - 1 if removed_in else 'VERSION' }}
      {% elif rebuild %}{{ invocation('build') }} --package {{ project }} --against torch --cuda
      {{ removed_in | int - 1 if removed_in else 'VERSION' }} {{ target_flags }}{% endif %}
    in_build: Pin an older toolkit with --cuda {{ removed_in | int - 1 if removed_in else 'VERSION' }}, or patch the source.
    passing: true
    in_a_warning: suspect
    signatures:
      - says: ["Instruction '{shfl|vote}' without '.sync' is not supported"]
        implies: {name: a warp instruction without .sync}
      - lacks: declaration
        names: ['(?:FLT|DBL)_(?:MAX|MIN|EPSILON)']
        summary: The source counts on a header that the toolkit's headers brought along up to CUDA 12.4.
        fix: Add `#include <float.h>` to that file.{{ ' The command adds it by itself.' if rebuild }}
        command: "{{ rebuild }}"
        in_build: ""
      - lacks: declaration
        names:
          - 'texture|surface|textureReference|surfaceReference|cuda(?:Bind|Unbind)(?:Texture|Surface)\w*|cudaGetTextureReference'
          - 'CUSPARSE_(?:MV_ALG_DEFAULT|MM_ALG_DEFAULT|(?:CSR|COO)M[MV]_ALG\d?)|csr(?:sv|sm|gemm)2Info_t'
          - 'cusparse\w*[Cc]sr(?:sv|sm|gemm)2\w*|cusparse[SDCZ](?:axpyi|gthr|sctr|cs[rc]2dense|dense2cs[rc])'
        implies: {removed_in: "12"}
      - lacks: declaration
        names:
          - 'cusparse[SDCZ](?:csrmm2?|csrmv(?:_mp)?|csrgemm|csr2csc|csrgeam|gtsv\w*|hybmv|csrsv_\w+)|cusparseXcsrge[am]mNnz'
          - 'cusparse\w*(?:HybMat|SolveAnalysisInfo)\w*'
        implies: {removed_in: "11"}
      - lacks: declaration
        names:
          - 'cudaDeviceProp::(?:clockRate|memoryClockRate|deviceOverlap|kernelExecTimeoutEnabled|computeMode)'
          - 'cudaDeviceProp::(?:maxTexture1DLinear|singleToDoublePrecisionPerfRatio|cooperativeMultiDeviceLaunch)'
          - 'cub::(?:Max|Min|Sum|Equality|Inequality|Difference|Division|\w+InputIterator|DiscardOutputIterator|LaneId)'
        implies: {removed_in: "13"}
      - lacks: declaration
        names:
          - '(?:::)?(?:thrust|cub)::.*'
          - '__(?:shfl(?:_up|_down|_xor)?|ballot|any|all)|cudaThread(?:Synchronize|Exit)|cudaPointerAttributes::(?:memoryType|isManaged)'
          - 'CUBLAS_DATA_HALF|CUFFT_(?:INCOMPLETE_PARAMETER_LIST|PARSE_ERROR|LICENSE_ERROR)|PFN_cu[A-Za-z]+|__half::x'
      - lacks: header
        names:
          - '(?:math_functions\.hpp|device_functions\.hpp|texture_fetch_functions\.h|cuda_texture_types\.h|dynlink_\w+\.h)'
          - 'thrust/system/cuda/(?:experimental|detail)/.*|thrust/detail/.*|cub/iterator/.*'
      - says:
          - "no instance of overloaded function '{name:texture_fetch}' matches"
          - "too few arguments to function '{...}{name:changed_call}"
          - "function '{name:atomic_add}(double *, double)' has already been defined"
          - "{Thrust|CUB|libcu++|libcudacxx} requires at least C++{:number}"
          - "__CUDACC_VER__ is no longer supported"
          - "error: more than one {instance of overloaded function|operator} {...}{__half|__nv_bfloat16|__hmax|__hmin|__habs}"
          - "function '{__hmax|__hmin|__habs|__hmax2|__hmin2}{...} has already been defined"
          - "error: {reference to '|'}{nvtx3|cuda}' is ambiguous"
          - "calling a __host__ function('cudaDeviceSynchronize') from a"
      - says: ["too few arguments in function call", "error: no suitable constructor exists to convert from"]
        near: ["{name:changed_call}("]
      - says: ["Failed to find nvToolsExt", "target{...} CUDA::nvToolsExt{lines}{not found|does not exist}"]
        implies: {name: the nvToolsExt library}

  toolkit-too-old:
    summary: >-
      {% if name %}The source uses {{ name }}, which came with {{ 'CUDA ' ~ needed if needed else 'a newer toolkit' }}
      {%- else %}The project needs {{ 'CUDA ' ~ needed ~ ' or newer' if needed else 'a newer toolkit' }}{% endif %}
      {{- ', and the build found ' ~ cuda if cuda and (not needed or cuda is within('<' ~ needed)) }}.
    fix: >-
      {% if needed and cuda is within('>=' ~ needed) %}The log names CUDA {{ cuda }}, which would do, so an older nvcc or
      its headers came first. Keep one toolkit on PATH and CPATH,
      {% else %}Point CUDA_HOME and PATH at {{ 'CUDA ' ~ needed ~ ' or newer' if needed else 'a newer toolkit' }},{% endif %}
      and delete the CMake cache. If the driver or the GPU rules that out, build an older release. {{ rebuilds }}
    command: "{{ rebuild or 'which -a nvcc' }}"
    in_build: >-
      {% if needed %}Raise `accepts.cuda` in the recipe to '>={{ needed }}'.{% else %}Pin a newer toolkit with --cuda, or
      build an older release.{% endif %}
    in_a_warning: suspect
    signatures:
      - says:
          - "{PyTorch|Caffe2|MXNet} requires CUDA {needed:dotted} {or|and} above"
          - "Could NOT find {CUDA|CUDAToolkit}: Found unsuitable version '{cuda:dotted}', but required is at least '{needed:version}"
      - says:
          - "only {supported on|supports|supported with|supported for} CUDA {:at_least}{needed:version}"
          - "{requires|require|needs|need} {at least |}{CUDA|nvcc} {toolkit |}{:at_least}{needed:version}{:or_newer}"
          - "{requires|require|needs|need} {CUDA|nvcc} {version |toolkit |}>={ |}{needed:version}"
          - "{requires|needs} at least CUDA {needed:version}"
          - "{CUDA|nvcc} {toolkit |}{:at_least}{needed:version}{:or_newer} {is |}required"
          - "{CUDA|nvcc} {version |toolkit |}>={ |}{needed:version} {is |}required"
          - "{CUDA|nvcc} {compiler |toolkit |}version {must be|should be|needs to be} {at least|>=|greater than} {needed:version}"
          - "CUDA {versions |version |}{below|older than|less than|<} {needed:version} {is|are} {not supported|unsupported}"
          - "{CUDA toolkit|CUDA|nvcc} {version |}{:version} is too old"
        passing: true
      - says:
          - "nvcc fatal : Value '{name:standard_name}' is not defined for option 'std'"
          - "nvcc fatal : Unknown option '{name:newer_flag}"
          - "nvcc fatal : Value '{name:newer_arch}' is not defined for option 'gpu-architecture'"
          - "Feature '{...}' requires PTX ISA {...}or later"
          - "ptxas {...}error : Unknown modifier"
          - "ptxas {...}error : Not a name of any known instruction"
      - lacks: header
        names: ['cuda_fp8\.h(?:pp)?']
        implies: {needed: "11.8"}
      - lacks: declaration
        names: ['__nv_fp8\w*|__NV_E[45]M[23]|CUDA_R_8F_E[45]M[23]']
        implies: {needed: "11.8"}
      - lacks: header
        names: ['cuda_bf16\.h(?:pp)?|cooperative_groups/\w+\.h|cuda_pipeline\w*\.h|cuda_awbarrier\w*\.h']
        implies: {needed: "11.0"}
      - lacks: header
        names: ['cuda_fp[46]\.h(?:pp)?|cudaTypedefs\.h|cuda/(?:barrier|pipeline|annotated_ptr|ptx)']
      - lacks: declaration
        names:
          - 'CUBLAS(?:LT)?_(?:COMPUTE|TF32|MATMUL|EPILOGUE|PEDANTIC|MATH|GEMM)\w*|CUDA_R_(?:16BF|4F\w+|8F_UE\w+)|cublasComputeType_t'
          - 'cublas(?:Lt\w+|GetStatus(?:String|Name)|SetWorkspace|Gemm\w*Ex)'
          - 'cusparse(?:Sp|Dn)(?:Mat|Vec|MM|MV|GEMM|SV|SM)\w*|CUSPARSE_(?:SP\w+|INDEX_\d\d[IU])'
          - 'cuda(?:MallocAsync|FreeAsync|MemPool\w+|Graph\w+|Launch(?:KernelEx|Config|Attribute|HostFunc)\w*|StreamCapture\w+)'
          - 'cuda(?:DevAttr|FuncAttribute|GetDriverEntryPoint|DriverEntryPoint|GridDependency|TriggerProgrammatic|UserObject)\w*'
          - 'CUtensorMap\w*|cuTensorMap\w+|CU_(?:TENSOR_MAP|MEM|DEVICE_ATTRIBUTE|MULTICAST|LAUNCH_ATTRIBUTE)_\w+|CUmem[A-Z]\w+'
          - '__cvta_\w+|__grid_constant__|__nv_fp[46]\w*|(?:__)?nv_bfloat162?|__\w+_sync|__syncwarp|__activemask'
          - '(?:cooperative_groups|cg)::.*|nvrtcGet(?:CUBIN|LTOIR|NumSupportedArchs)\w*'
        passing: true
