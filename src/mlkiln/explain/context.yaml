# What is read from a log besides the errors themselves. docs/how-to/contribute.md describes the notation.
format: 1

# What a blank can hold: regular expressions of bounded length, matched against lower-cased text.
kinds:
  version: '[0-9]{1,4}(?:\.[0-9]{1,4}){0,3}'
  dotted: '[0-9]{1,4}(?:\.[0-9]{1,4}){1,3}'
  driver_code: '[0-9]{4,5}(?![0-9])'
  number: '[0-9]{1,12}'
  minor: '[0-9]{1,3}(?![0-9])'
  tag: '(?:80|9[0-2]|1[0-9]{2})(?![0-9])'
  sm: '[1-9][0-9]?\.?[0-9][af]?(?![0-9])'
  word: '[a-z0-9_.+-]{1,80}'
  symbol: '[a-z0-9_]{1,600}+'
  letters: '[a-z0-9_]{0,300}?'
  path: '[a-z0-9_./+@~=-]{1,400}+'
  card: '[a-z0-9][a-z0-9 -]{1,40}'
  tuple: '\([0-9, ]{3,16}\)'
  cuda_library: 'lib(?:cudart|cublas|cublaslt|cufft|cufftw|curand|cusolver|cusolvermg|cusparse|cusparselt|cudnn[a-z_]{0,40}|nccl|nvrtc|nvrtc-builtins|nvtoolsext|nvjitlink|cupti|cufile|cutensor|nvjpeg|npp[a-z]{1,6}|nvshmem_host)(?:-[0-9a-f]{8})?\.so(?:\.[0-9]{1,4}){0,3}'
  driver_library: 'lib(?:cuda|nvidia-ml)\.so(?:\.1)?'
  # Mangled names in PyTorch's namespaces.
  torch_symbol: '_z[a-z]{1,4}(?:3c10|2at|5torch|6caffe2)[a-z0-9_]{1,600}+'
  new_abi_torch_symbol: '_z[a-z]{1,4}(?:3c10|2at|5torch|6caffe2)[a-z0-9_]{0,400}?(?:7__cxx11|b5cxx11)[a-z0-9_]{0,400}+'
  new_instruction: '(?:x(?:begin|end|abort|test|save[a-z0-9]{0,6}|rstor[a-z0-9]{0,4})|rdseed|rdrand|sha[a-z0-9]{4,10}|gf2p8[a-z]{3,12}|andn[lq]?|bzhi[lq]?|p(?:dep|ext)[lq]?|v[a-z0-9]{3,20}|k[a-z]{2,8}[bwdq]|t(?:ile|dp)[a-z0-9]{2,12}|(?:ld|st)tilecfg|(?:sh[lr]|sar|ror|mul|ad[co])x[lq]?|endbr64|xgetbv|[ut]?mwait|tpause|umonitor)'
  new_abi_symbol: '_z(?![a-z]{1,4}st[0-9])[a-z0-9_]{1,400}?(?:7__cxx11|b5cxx11)'
  cxx_version: '(?:glibcxx|cxxabi)_[0-9](?:\.[0-9]{1,2}){1,2}'
  numpy_alias: '(?:bool|int|float|complex|object|str|long|unicode|typedict|asscalar)(?![a-z0-9_])'
  numpy_2_alias: '(?:pzero|nzero|pinf|ninf|nan|inf|infty|float_|complex_|string_|unicode_|sctypes|product|alltrue|round_|complexwarning|visibledeprecationwarning)(?![a-z0-9_])'
  not_digit: '(?![0-9])'
  # A side of 46341 or more: a square matrix of it has over 2^31 elements.
  large: '(?:4[6-9]|[5-9][0-9]|[1-9][0-9]{2,4})_?[0-9]{3}(?![0-9])'
  line_or_colon: '(?![a-z0-9_./-])'
  vendored: '[a-z0-9_./+@~-]{0,200}?(?:third_party|3rdparty|thirdparty|third-party|external|extern)/[a-z0-9_./+-]{1,200}+'
  tmp: tmp
  triton: triton
  driver_function: '(?:tensormap|getprocaddress|launchkernelex|library(?:load|get)|kernelget|memcreate|memaddress|multicast|greenctx|deviceprimaryctx)[a-z0-9_]{0,60}+'
  six: six
  not_false: '(?!["'' :=]{1,4}false)'
  range_end: '[0-9.]{0,12}'
  own_name: '(?<![_-]torch)(?:-|==|:? {1,60})'  # not the end of another package's name
  half: '(?:b?float16|fp16|bf16|half)'
  product: '(?:matmul|gemv|addmv|torch\.mv|matvec|matrix(?:-| x )vector| @ )'
  cuda_symbol: '(?:__cuda|cuda[a-z]{3}|cublas|cusparse|cusolver|cufft|curand|nvrtc|cupti)[a-z0-9_]{0,100}+'
  optional_path: '[a-z0-9_./-]{0,200}'
  opening: '[ {]{0,2}'
  brace: '[{]'
  c23_math: '(?:cospi|sinpi|rsqrt)f?'
  qualified: '[a-z_][a-z0-9_]{0,200}+(?:::[a-z0-9_]{1,100}+){0,6}+'
  scope: '[a-z_][a-z0-9_:]{0,200}+(?:<[a-z0-9_:<>, *]{0,200}>)?'
  closing: '\}?'
  header: '[a-z0-9_][a-z0-9_./+-]{0,200}+'
  program: '(?<![a-z0-9_./+@~=-])[a-z0-9_./+@~=-]{1,400}+'
  module: '[a-z_][a-z0-9_.]{0,100}+'
  package: '[a-z0-9](?:[a-z0-9_.-]{0,80}[a-z0-9])?'
  shared_library: 'lib[a-z0-9_+-]{1,80}+(?:\.[0-9]{1,4}){0,3}\.so(?:\.[0-9]{1,4}){0,3}'
  generation: '(?:maxwell|pascal|volta|turing|ampere|ada|hopper|blackwell|a100|h100)'
  capability: '[1-9][0-9]?[. _]?[0-9]a?(?![0-9])'
  at_least: '(?:>=?|=|:|of|is|at least|version|v|[ (]){0,6}'
  or_newer: '(?:\+| (?:or|and) (?:later|newer|higher|above|greater|up))'
  old_standard: '(?:11|14)'
  in_a_sentence: '[0-9]{2}(?= or )'  # not the -std flag that ends the line before
  standard_name: 'c\+\+(?:14|17|20|23)'
  newer_flag: '-{0,2}(?:threads|t(?![a-z-])|generate-dependencies-with-compile|forward-unknown-to-host-compiler|extended-lambda|allow-unsupported-compiler|compress-mode|split-compile|diag-suppress|static-global-template-stub|list-gpu-arch|md|mmd|mf)(?![a-z])'
  newer_arch: '(?:native|all-major|all)'
  texture_fetch: '(?:tex[123]d(?:fetch|layered)?|surf[123]d(?:read|write))'
  changed_call: '(?:cuctxcreate(?:_v4)?|cudamemadvise|cudamemprefetchasync|cudagraphgetedges|cudastreamgetcaptureinfo)'
  atomic_add: atomicadd
  operator: '[-+*/<>=!]{1,2}'
  newer_torch: '(?:float8_[a-z0-9]{1,12}|uint(?:16|32|64)|int[1-7]|compile|compiler|library|inference_mode|autocast|amp|xpu|accelerator|get_default_device|_six|_dynamo|rfft|irfft)(?![a-z0-9_])'
  config_program: '(?:pg|mysql|mariadb|gdal|geos|xml2|curl|sdl2?)[_-]config'
  system_package: '(?:zlib|boost|openssl|curl|opengl|x11|glew|glut|png|jpeg|tiff|hdf5|mpi|blas|lapack|eigen3|protobuf|gflags|glog|openmp|bzip2|libxml2|freetype|gmp|vulkan|alsa)(?:_[a-z]{1,7})?'
  torch_library: 'lib(?:torch(?:_python|_cpu|_cuda|_global_deps)?|c10(?:_cuda)?|shm|caffe2(?:_gpu)?)\.so(?:\.1)?'
  mkl_library: 'lib(?:mkl_[a-z0-9_]{1,40}|iomp5)\.so(?:\.[0-9])?'
  nonzero: '-?[1-9][0-9]{0,2}(?![0-9])'
  value: '["'']?[a-z0-9/$]'
  exception: 'error(?<=[a-z]error)(?=:|\r|\n|\Z)'
  other_exception: 'exception(?=:)'
  extras: '(?![a-z0-9_-])(?:\[[a-z0-9_,. -]{0,100}\])?'
  spec: '(?:[<>=!~][<>=!~a-z0-9.,*+]{1,100})?'
  requirement: '[a-z0-9_.-]{1,80}+[<>=!~a-z0-9.,*+]{1,100}(?<!,)'
  limits: '[<>=!~]{1,2} ?[0-9][a-z0-9.]{0,20}(?:, ?[<>=!~]{1,2}[0-9][a-z0-9.]{0,20}){0,4}'
  pythons: '[<>=!~]{1,2}[0-9][0-9.*]{0,8}(?:, ?[<>=!~]{1,2}[0-9][0-9.*]{0,8}){0,8}'
  offered: '[a-z0-9.,+! \r\n]{0,1900}+'
  ignored: '[^\r\n]{1,1900}+'
  clause: '[a-z][^\r\n]{0,160}'
  module_head: '[a-z_][a-z0-9_.]{0,100}'
  same_package: '(?:(?!collecting |successfully )(?s:.)){0,900}?'  # what pip says before it goes on to the next
  dotted_class: '[a-z_][a-z0-9_]{0,40}+\.[a-z0-9_.]{1,100}+'
  python_version: '[23](?:\.[0-9]{1,3}+){1,2}+(?![a-z0-9.]{0,12} requires-python)'
  gpu_extra: '(?:and.cuda|cuda1[123](?:.pip)?)'
  bar: '\|'
  call: '[a-z_][a-z0-9_.]{0,100}+'
  dotted_tail: '(?:\.[a-z0-9_.]{1,100}+)?'
  before_11: '(?:[89]|10)\.[0-9]'
  windows_cuda_library: '(?:cudart|cublas|cublaslt|cufft|curand|cusolver|cusparse|cudnn[a-z_]{0,20}|nvrtc)64_[0-9_]{1,8}\.dll'
  # Packages that nearly everyone takes as wheels.
  has_wheels: '(?:numpy|scipy|pandas|matplotlib|scikit[-_](?:learn|image)|h5py|grpcio|pillow|pyyaml|tokenizers|sentencepiece|onnx|opencv[-_](?:contrib[-_])?python(?:[-_]headless)?|llvmlite|numba|pyarrow|spacy|blis|thinc|lxml|ml[-_]dtypes|dm[-_]tree|pymupdf|av|faiss[-_]cpu)'
  folder: '(?<![a-z0-9_./-])[a-z0-9_]{2,40}+'
  compiled_module: '(?:_c|_ext|_backend|[a-z0-9_]{1,60}_(?:cuda|ext))(?![a-z0-9_])'
  alone: '(?<![^\r\n]killed)'  # on its line
  host_flag: '-{0,2}(?:f[a-z][a-z-]{1,40}|w[a-z][a-z,-]{1,40}|pthread|m(?:arch|tune|avx|sse|fma)[a-z0-9.=-]{0,20}|rdynamic)'
  not_an_option: '[a-z][a-z0-9_-]{1,60}(?:\[[a-z0-9,_-]{1,40}\])?'
  keras_model: '(?:sequential|functional|model)'
  proto_module: '[a-z0-9_]{1,80}_pb2'
  marker: '(?:; [^,\r\n]{1,120})?'
  non_ascii: '[\x80-\xff]'
  keras_method: '(?:predict_(?:classes|proba)|(?:fit|predict|evaluate)_generator|_make_predict_function)'
  framework_class: '(?:dgl(?:hetero)?graph|kerastensor|symbolictensor|inferencesession|sessionoptions|paddleocr|adamw?|tensorshape)'
  framework_call: '(?:p?jit|shard_map|register_dataclass|(?:adamw?|paddleocr|accelerator|trainer|trainingarguments)\.__init__)'
  provider: '(?:tensorrt|dml|openvino|rocm)'
  # One that opens a wording: with more after it on its line, or it would be the last word of the line before.
  first_package: '[a-z0-9][a-z0-9_.-]{0,80}+(?= [^ \r\n])'
  release: '[0-9][a-z0-9.+]{0,30}'
  openmmlab: 'mm(?!cv)[a-z0-9]{2,12}'
  tensorflow_addon: '(?:tensorflow_(?!core)[a-z_]{2,30}|horovod)'
  pickling: '(?:pickle|distributed/|joblib|dask)'
  compiler: '(?:cc1plus|cc1|cicc|ptxas|cudafe\+\+|lto1|f951|as|ld)(?![a-z])'

# Each fact's wordings, the most trusted first. A wording with no blank of the fact's name gives "yes".
facts:
  cuda:  # the toolkit that compiles
    - "CUDA compiler identification is NVIDIA {cuda:dotted}"
    - "Cuda compilation tools, release {cuda:dotted}"
    - "CUDA detected: {cuda:dotted}"
    - "Found {CUDA|CUDAToolkit}: {...}version '{cuda:dotted}"
    - "detected CUDA version ({cuda:dotted}"
    - "CUDA runtime version: {cuda:dotted}"
    - "-- CUDA version : {cuda:dotted}"
    - "cuda{-|/|_|/v}{cuda:dotted}{...}/nvcc"
    - "/cuda{-|/|_}{cuda:dotted}"
    - "CUDA_VERSION={cuda:dotted}"
  wheel_cuda:  # what the framework was built with
    - "CUDA used to build PyTorch: {wheel_cuda:dotted}"
    - "torch.version.cuda{:| =|=} '{wheel_cuda:dotted}"
    - "- CUDA Runtime {wheel_cuda:dotted}"
    - "Runtime API Version: {wheel_cuda:dotted}"
    - "opened {dynamic|CUDA} library lib{cudart|cublas}.so.{wheel_cuda:before_11}"
  cuda_tag: ["+cu{cuda_tag:tag}", "mxnet{-|_}cu{cuda_tag:tag}"]
  driver:
    - "Driver Version: {driver:dotted}"
    - "Kernel Module {for x86_64 |}{driver:dotted}"
  driver_cuda: ["Driver Version: {:dotted} CUDA Version: {driver_cuda:dotted}", "Driver API Version: {driver_cuda:dotted}"]
  gpu_sm:
    - "with CUDA capability sm_{gpu_sm:sm}"
    - "which is of {cuda|compute} capability {(CC) |}{gpu_sm:sm}"
    - "pci bus id: {...}compute capability: {gpu_sm:sm}"
    - "{computeCapability|GPU Compute Capability}: {gpu_sm:sm}"
  card: ["{Tesla|GeForce|Quadro} {card}", "NVIDIA {card}"]
  gcc:
    - "CXX compiler identification is GNU {gcc:dotted}"
    - "gcc version{|:} {gcc:dotted}"
    - "GCC version: ({...}) {gcc:dotted}"
    - "Your compiler ({g|c}++ {gcc:dotted})"
    - "{gcc|g++} (GCC) {gcc:dotted}"
    - "include/c++/{gcc:version}/"
  glibc: ["ldd (GNU libc) {glibc:dotted}", "Libc version: glibc-{glibc:dotted}", "with-glibc{glibc:dotted}"]
  python: ["python{python:dotted}/", "Python {version: |}{python:python_version}"]
  torch:
    - "PyTorch version: {torch:dotted}"
    - "torch.__version__{ =|:|} '{torch:dotted}"
    - "torch{:own_name}{torch:dotted}"
  built_here: ["torch{:own_name}{:dotted}a0", "PyTorch version: {:dotted}a0"]  # not an official wheel
  tensorflow: ["tensorflow{|-gpu|_gpu}{-|==| }{tensorflow:dotted}"]
  numpy: ["run in NumPy {numpy:dotted}", "numpy{-|==}{numpy:dotted}"]
  cmake: ["cmake version {cmake:dotted}", "share/cmake-{cmake:dotted}"]
  jobs: ["MAX_JOBS={jobs:number}", "ninja{...} -j{| }{jobs:number}", "-j', '{jobs:number}", "make -j{| }{jobs:number}"]
  fallback_list: ["Automatic GPU detection failed"]
  nvrtc: ["NVRTC Version : ({nvrtc:number}", "cupy{-|_}cuda{nvrtc:number}x"]  # its major version
  setuptools: ["setuptools{-|==| }{setuptools:dotted}"]
  mkl: ["mkl{-|==|=| }{mkl:dotted}"]

  # What was being built.
  resolved: ["Failed to {download and |}build '{resolved:package}=="]
  collected: ["Collecting {collected:package}"]
  failed_wheel: ["Failed building {wheel|editable} for {failed_wheel:package}"]
  unreachable: ["after connection broken by", "Could not fetch URL", "the ssl module in Python is not available"]
  imported: ["cannot import name"]
  not_from_an_index: ["Processing {/|./}", "Obtaining {file|git}", "Collecting git+", "@ git+", "pip-req-build-"]
  python_project: ["setup.py", "pyproject.toml", "running build_ext", "subprocess-exited-with-error", "build backend"]
  under_wsl: ["{WSL|WSL2}", "microsoft-standard", "/mnt/c/"]
  uses_torch: ["-packages/torch/", cpp_extension, "-DTORCH_EXTENSION_NAME", "Error compiling objects for extension"]
  at_run_time: ["/torch_extensions", _jit_compile, "Error building extension '", "Building extension module"]
  builds_torch: ["-- Building version {:dotted}", "caffe2/CMakeFiles", "nccl_external"]

  # What is so already, and so must not be advised.
  under_run: ["GCC {:version}, to match torch", "{mlkiln|invoke} run {...}-- ", "invoke {:word}.run {...}-- "]
  isolated: ["pip-build-env-", "/builds-v0/", "Installing build dependencies", "/build-env-"]
  isolation_off: ["{install|sync|wheel|add}{...} --no-build-isolation", "NO_BUILD_ISOLATION="]
  arch_list: ["{TORCH_CUDA_ARCH_LIST|MXNET_CUDA_ARCH|TCNN_CUDA_ARCHITECTURES}={:value}"]
  force_cuda: ["FORCE_CUDA='1"]
  cuda_home: ["CUDA_HOME='/"]
  host_compiler: ["CUDAHOSTCXX={:value}"]
  tmpdir: ["TMPDIR={:value}"]
  proxy: ["{http|https}_proxy={:value}", ProxyError, "Cannot connect to proxy"]
  policy_minimum: ["export CMAKE_POLICY_VERSION_MINIMUM=", "cmake -{...}DCMAKE_POLICY_VERSION_MINIMUM="]
  fetched_submodules: ["{$|+} git submodule update", "{$|+} git clone {...}--recursive"]
  no_library_path: ["unset LD_LIBRARY_PATH"]
  visible_devices: ["CUDA_VISIBLE_DEVICES="]
  compile_off: ["{TORCHDYNAMO|TORCH_COMPILE}_DISABLE=1"]
  threading_layer: ["export MKL_THREADING_LAYER=GNU"]

# Families of wordings that say that something is lacking, each with the blank `name`. A signature picks a family with
# `lacks`, and lists under `names` regular expressions for the whole name, in the log's own case. One with no `names`
# gets the names that no other lists. A member's name is `scope::name`.
lacking:
  declaration:
    - "identifier '{name:qualified}' is undefined"
    - "error: '{name:qualified}' {was not declared|has not been declared|does not name a|undeclared|is not a template}"
    - "{undeclared identifier|unknown type name|no template named|the global scope has no} '{name:qualified}"
    - "error: implicit declaration of function '{name:qualified}"
    - "no arguments to '{name:qualified}' that depend on a template parameter"
    - "{namespace|class|enum} '{scope}' has no member {class |}'{name:symbol}"
    - "{class|struct} {scope}'{:closing} has no member named '{name:symbol}"
    - "error: '{name:symbol}' {is not a member of|in namespace} '{scope}"
    - "no {member|type|template} named '{name:symbol}' in {namespace |}'{scope}"
  header:
    - "error: {name:header}: {No such file|没有那个|Aucun fichier|Datei oder|No existe|そのような|그런 파일}"
    - "致命错误：{name:header}："
    - "error: '{name:header}' file not found"
    - "error: include file '{name:header}' not found"
    - "{cannot|could not} open {source|include} file{|:} '{name:header}"
  library:
    - "{cannot find|library not found for|unable to find library} -l{name:word}"
    - "找不到 -l{name:word}"
  program:
    - "{name:program}: {command not found|not found}"
    - "make{|[1]|[2]|[3]}: {name:program}: No such file"
    - "{env|sh}: '{name:program}': No such file"
    - "line {:number}: {name:program}: No such file"
    - "{unable to execute|cannot execute|error trying to exec} '{name:program}'"
    - "No such file or directory: '{name:program}'"
    - "command '{name:program}' {failed: No such file|failed: None|not found}"
    - "Command '['which', '{name:program}']' returned non-zero"
    - "{linker|program} '{name:program}' not found"
    - "Is '{name:program}' installed?"
  module: ["No module named '{name:module}"]
  attribute:
    - "cannot import name '{name:symbol}' from '{scope:module}"
    - "module '{scope:module}' has no attribute '{name:symbol}"
    - "AttributeError: '{scope:module_head}.{name:symbol}' was removed in"
    - "from {scope:module} import {name:symbol}{end} ImportError: cannot import name '{:symbol}'{end}"

# For the first error of a log with no known cause. A line with a cue is an error if a regular expression finds it.
# A vague one only says that something before it failed, and is shown if there is no other.
errors:
  cues:
    - "error{:| :| [|[| at| in}"
    - "] Error {:number}"
    - "{:exception}"
    - "{:other_exception}"
    - "{fatal|FAILED}{:| :}"
    - "{undefined reference|undefined symbol|multiple definition|cannot find -l|No rule to make target}"
    - "{Segmentation fault|core dumped|terminate called|command not found|build stopped|killed by signal}"
    - "Assertion {...}failed"
  telling:
    - '^(?:E +|ERROR (?:\S+ ){0,4})?(?:\w+\.)*(?:[A-Z]\w*)?(?:Error|Exception):(?! *[-+]?\d[\d.e+%-]*(?:$|[ ,]))(?: |$)'
    - '^(?:\w+\.)*[A-Z]\w+Error$'
    - '(?:^|[:;] ?|\] )(?:(?:[Ff]atal|FATAL|catastrophic|internal compiler|Fatal Python) )?(?:error|ERROR)(?:\[\w+\])? *: (?!\d)'
    - '\.s:\d+: Error: '
    - '^(?:nvcc|ptxas|nvlink|fatbinary|cicc) .*\b(?:fatal|error) *: |^fatal: |^CMake Error\b'
    - 'undefined (?:reference to|symbol:)|multiple definition of|cannot find -l|No rule to make target'
    - 'Segmentation fault|core dumped|^terminate called|: command not found|Assertion .* failed'
  vague:
    - 'error: (?:subprocess-exited-with-error|metadata-generation-failed|legacy-install-failure|ld returned|command .* failed)'
    - '^ERROR: (?:Command errored out|Failed building|Could not build wheels|Failed to build)'
    - 'CalledProcessError|Error compiling objects|Error building extension .*:$|ChildFailedError'
    - '^FAILED: |^ninja: build stopped|\*\*\* .*\] Error \d|^killed by signal \d'

succeeded:
  - "Successfully {installed|built}"
  - "Finished processing dependencies"
  - "Build {succeeded|successful|completed successfully}"
not_succeeded: ["Failed to build"]  # pip lists those that it built, and on the next line the others
failed:
  - "{exited with|exit} {status|code}{|:} {:nonzero}"
  - "{Segmentation fault|killed by signal|terminate called}"
  - "Traceback (most recent call last)"
  - "{error|ImportError|RuntimeError|OSError|AttributeError|NameError|AssertionError|ModuleNotFoundError}: "
  - "{ValueError|NotImplementedError}: "
  - "FAILED: "
  - "errors occurred"
  - "CMake Error"
  - "build stopped"
  - "core dumped"
  - "] Error {:number}"

# Regular expressions for the start of a line, up to the message, which show that it only quotes the message:
# source code in a traceback or a diagnostic, a comment, a command.
quoting:
  - '^(?:(?:-+>|>|E)? *\d* +)?(?:raise \w+\(|assert |warnings\.warn\(|print\(|(?:el)?if .*["'']$)'
  - '^\d+ +\| '
  - '^# (?!error)'
  - '^[│|] +(?:❱ *)?\d+ +[│|]'
  - '^except\b'
  - '(?:Cause|Possible cause) \([\w-]+, line \d+\): '  # mlkiln's own advice
  - '^[$+] .*\b(?:echo|grep|printf|sed|git)\b'
  - '(?:TORCH_CHECK|AT_ERROR|message)\((?:FATAL_ERROR|[^()]*")'

# Lines that hold the words of an error and are none.
harmless:
  - "Could not {load dynamic|dlopen} library"  # TensorFlow probing for optional libraries
  - "Couldn't open CUDA library"
  - "Unable to initialize backend '{tpu|tpu_driver|rocm|plugin}'"
  - "Failed to load image Python extension"  # torchvision goes on without it
  - "Performing Test"
  - "-- Looking for"
  - "-- Could NOT find"
  - "Unable to load {...}libnvinfer"
  - "fatal: {not a git repository|No names found|No tags can describe|no tag exactly matches}"  # a version from git
  - "pip's dependency resolver does not currently"
  - "Could not determine CMake version via"  # scikit-build-core then fetches its own
  - "Error {:number} (ignored)"
  # DeepSpeed probing for optional operators
  - "libcufile.so: undefined reference"
  - "needed by {...}libcufile.so, not found"
  - "ld: cannot find -l{aio|cufile}"
  - "undefined reference to 'io_pgetevents"

# Alarming lines that are reported as harmless. Public reports of them are in tests/explain/logs/.
noise:
  - says: ["TF-TRT Warning", "Could not load dynamic library 'libnvinfer"]
    why: TensorRT is optional. TensorFlow uses the GPU without it.
  - says: ["successful NUMA node read from SysFS had negative value", "could not open file to read NUMA node"]
    why: The system does not say which memory is nearest to the GPU, and the first is assumed.
  - says: ["factory for plugin {:word} when one has already been registered", "computation placer already registered"]
    why: Two copies of XLA in one process register the same thing. The GPU works all the same.
  - says: ["binary is optimized {with oneAPI|to use available CPU}", "Your CPU supports instructions that this TensorFlow binary"]
    why: It only says which CPU instructions this build uses.
  - says: ["oneDNN custom operations are on"]
    why: It only says that results on the CPU may differ in their last digits.
  - says: ["Unable to initialize backend '{tpu|tpu_driver|rocm}'"]
    why: JAX tries every kind of device, and this machine has none of that kind.
  - says: ["Some nodes were not assigned to the preferred execution providers", "Memcpy nodes are added to the graph"]
    why: ONNX Runtime runs a few operators on the CPU, and the rest on the GPU.
  - says: ["GPU device discovery failed"]
    why: ONNX Runtime only lists the hardware here. Its CUDA provider does not depend on that.
  - says: ["DGL backend not selected or invalid"]
    why: DGL takes its default backend, and saves that choice.
  - says: ["No ccache found. Please be aware"]
    why: ccache matters only when compiling operators.
  - says: ["Passing (type, 1) or '1type' as a synonym of type is deprecated", "Conversion of the second argument of issubdtype"]
    why: An old package meets a newer NumPy, and works all the same. Upgrading that package, or a NumPy of its date, silences it.
  - says: ["TensorFlow Addons (TFA) has ended development"]
    why: It only announces the end of that project, whose last release goes with TensorFlow 2.15.
  - says: ["Ignoring invalid distribution"]
    why: An interrupted pip left a folder that begins with ~ in site-packages. Delete it, and reinstall that package.
  - says: ["Failed to load image Python extension"]
    why: >-
      Only torchvision.io's image readers need it. If you use them, install the torchvision made for this torch and CUDA, with
      the same installer.

# Regular expressions for the start of a line that make it a warning.
warning:
  - '(?i:warning)\b(?!.*\berror: )'
  - '\bWARN\b'
  - '\b(?:INFO|DEBUG)\b(?!.*(?i:error|fatal))'
  - '(?:^|\[| )W(?:\d{3,4})? '
  - '\[W:onnxruntime'

# Regular expressions for what CI systems, containers and job launchers put before each line.
prefixes:
  - '[^ ]{0,40}(?: [^ ]{1,40}){0,8} \d{4}-\d\d-\d\dT[\d:.]+Z '
  - '\[?\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d[\d.,]*(?:Z|[+-]\d\d:?\d\d)?\]?:?(?: |$)'
  - '(?:[A-Z][a-z]{2} +\d\d? )?\[?\d\d:\d\d:\d\d[\d.]*\]?(?: |$)'
  - '\d{4}/\d\d/\d\d \d\d:\d\d:\d\d(?: |$)'
  - '#\d+ \d+\.\d+(?: |$)'
  - '##\[\w+\]'
  - '\[(?:rank|default)\d+\]:'
  - '\(\w+ pid=\d+\)'
  - '\[(?:stderr|stdout)\]'
