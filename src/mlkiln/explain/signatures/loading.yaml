# What the dynamic loader and `import` refuse. Public reports of them are in tests/explain/logs/.
format: 1
causes:
  glibc-too-old:
    summary: >-
      {{ needed_by.split('/')[-1] if needed_by else 'A library' }} needs
      {{ 'glibc ' ~ needed if needed else 'a newer glibc' }}, and this system has {{ glibc or 'an older one' }}.
    fix: >-
      {% set file = (needed_by or '').split('/')[-1] %}
      {% if file.startswith(('libstdc++', 'libgcc_s')) %}That C++ runtime was built for a newer system than this one.
      Use a build that brings its own, made for glibc {{ glibc or '2.17' }}, or install conda-forge's libstdcxx-ng.
      {% elif file.startswith(('libcu', 'libnv', 'libnccl')) %}It is this CUDA library, not the framework, that is too
      new. Pin the CUDA libraries to {{ newest_toolkit_for_glibc(glibc or '2.17') or '12.4' }} or older, which load on
      glibc {{ glibc or '2.17' }}.
      {% else %}Use a build made for {{ 'glibc ' ~ glibc if glibc else 'this glibc (CentOS 7 has 2.17)' }}: an older
      wheel, or one built from source. Or run in a container, such as Apptainer's. {{ for_old_glibc }}{% endif %}
      Do not replace glibc or put another on LD_LIBRARY_PATH.
    command: >-
      {% set package = extension((needed_by or '').partition('-packages/')[2]) %}
      {% if framework and not recipe %}{{ reinstall }}
      {% elif package and package not in ('torch', 'mxnet', 'nvidia') %}
      {{ invocation('build') }} --package {{ package | quote }} {{ target_flags }}
      {% elif recipe %}{{ replan }}
      {% else %}{{ invocation('audit') }} {{ target_flags }}{% endif %}
    in_build: A prebuilt program or library in the sources needs a newer glibc. Build it from source, or leave it out.
    explains: [libstdcxx-too-old, cuda-library-missing, no-matching-release]
    in_a_warning: suspect
    signatures:
      - says:
          - "GLIBC_{needed:dotted}' not found"
          - "version GLIBC_{needed:dotted} not defined in file"
          - "undefined symbol: {:symbol}, version GLIBC_{needed:dotted}"
          - "nothing provides __glibc >={needed:dotted}"
          - "__glibc >={needed:dotted}{...}missing on the system"
          - "GLIBC_ABI_DT_RELR' not found"
          - "requires {glibc|__glibc} {version |}>={ |}{needed:dotted}"
          - "requires glibc {needed:dotted}{:or_newer}"
          - "feature:/linux-64::__glibc=={...}__glibc[version='>={needed:dotted}"
        also_read: ["GLIBC_{:dotted}' not found (required by {needed_by:path}"]
      - says: ["undefined reference to '{...}@GLIBC_{needed:dotted}"]
        summary: A library needs glibc {{ needed }}, and the linker was given an older one.
        fix: >-
          Use a build of that library for the older glibc. If the compiler is conda's, its sysroot is what is too old:
          install sysroot_linux-64 {{ needed }} or newer, though the result then needs that glibc too.
        command: ""
      - says:
          - "needs GLIBC_{needed:dotted}, and the plan promises {glibc:dotted}"
          - "which came with glibc {needed:dotted}, and the plan promises {glibc:dotted}"
        summary: The wheel needs glibc {{ needed }}, and is meant for {{ glibc }}.
        fix: >-
          A prebuilt file or the source itself needs that. Leave it out or patch it, or pass --glibc {{ needed }} if the
          target has it.
        command: ""
        in_build: ""
      - says:  # pip and uv, of a wheel's tag
          - "Wheels are available for {...}on the following platform{|s}: '{...}manylinux_2_{minor}"
          - "manylinux_2_{minor}_{...} is not a supported wheel on this platform"
          - "only has wheels for the following platform{|s}: '{...}manylinux_2_{minor}"
        also_read: ["You're on Linux ('manylinux_2_{have:number}", "platform tag (e.g., 'manylinux_2_{have:number}"]
        when: minor | int > 17 and not ((have or 0) | int >= minor | int or glibc is within('>=2.' ~ minor))
        strength: notice
        summary: >-
          The wheel is for glibc 2.{{ minor }} or newer{{ ', and this system has ' ~ glibc if glibc }}.
          {{ "The installer says the same if the wheel's Python or processor is another." if not glibc }}
      - says:
          - "Could not find a version that satisfies the requirement {wanted:package}{:extras}{spec}"
        also_read: ["(from versions: {offered})", "that require a different python version: {ignored}"]
        when: absence(wanted, spec, offered, ignored).reason == 'glibc'
        passing: true
        summary: >-
          The wheels of {{ wanted }} after {{ absence(wanted, spec, offered, ignored).highest }} need a newer glibc than
          this system has, so pip does not list them.
        fix: >-
          Take {{ wanted }}=={{ absence(wanted, spec, offered, ignored).highest }}, the last for glibc 2.17, or conda-forge's build,
          or use a container or a newer system. Do not replace glibc.
        command: "{{ reinstall }}"
      - says: ["{:shared_library}: ELF file OS ABI invalid", "undefined symbol: {clock_gettime|secure_getenv|getrandom|memfd_create}"]
      - says: ["Segmentation fault{lines}in init_one_static_tls", "__vdso_time: invalid mode for dlopen"]
        summary: A second glibc is mixed with the system's, as when one is put on LD_LIBRARY_PATH to load a wheel made for a newer system.
      - says: ["which was built for Mac OS X {:dotted}", "Symbol not found: {_clock_gettime|____chkstk_darwin|_SecKeyCopyExternalRepresentation}",
               "built for macOS {:dotted} which is newer than running OS"]
        summary: The wheel was built for a newer macOS than this one.
        fix: Upgrade macOS, or install an older release of the package, or conda-forge's build.
        command: ""
      - says: ["FATAL: kernel too old"]
        summary: The image's glibc needs a newer Linux kernel than the host has.
        fix: Use an image of an older system, such as CentOS 7 or Ubuntu 16.04, or a newer host.
        command: ""
      - says: ["Unsupported Windows version ({:word}). ONNX Runtime supports"]
        implies: {framework: onnxruntime}
        strength: suspect
        summary: This ONNX Runtime needs Windows 10 or later.
        fix: Use a newer Windows, or an older onnxruntime.
        command: ""

  glibc-too-new:
    summary: The package uses a private symbol of glibc, which this newer glibc no longer has.
    fix: >-
      Install a newer release of it{{ ' (2.4 or later)' if framework == 'paddle' }}, or run it in a container of its time, such
      as Ubuntu 20.04. If another glibc is on LD_LIBRARY_PATH, take it off.
    in_build: Replace the prebuilt library that uses it.
    signatures:
      - says: ["undefined symbol: {:symbol}, version GLIBC_PRIVATE", "version GLIBC_PRIVATE not defined in file"]

  executable-stack:
    summary: >-
      {{ library.split('/')[-1] if library else 'A library' }} asks for an executable stack, which glibc 2.41 and later
      refuse to a library loaded at run time. SELinux may refuse it on any glibc.
    fix: >-
      Few libraries use it: the request usually comes from an assembly file with no stack note. Clear it in the
      installed file, or link again with -Wl,-z,noexecstack. Do not downgrade glibc.
    command: "{{ invocation('audit') }}"
    in_build: Take -z execstack out of the recipe, or replace the prebuilt library that asks for it.
    in_a_warning: suspect
    signatures:
      - says: ["cannot enable executable stack as shared object requires"]
        also_read: [": {library:path}: cannot enable executable stack"]
      - says: ["An executable stack is asked for by {library:path}"]

  libstdcxx-too-old:
    summary: >-
      {{ needed_by.split('/')[-1] if needed_by else 'A library' }} needs the C++ runtime of
      {{ 'GCC ' ~ gcc_of(needed) ~ ' or newer' if gcc_of(needed) else 'a newer GCC' }}{{ ' (' ~ needed ~ ')' if needed }},
      and an older libstdc++ was loaded.
    fix: >-
      Make the newer libstdc++ load first: put the lib64 folder of the compiler that built it on LD_LIBRARY_PATH or in
      every library's rpath, as loading a newer GCC's module does. In a conda environment, update conda-forge's libstdcxx-ng
      and put $CONDA_PREFIX/lib first.
      {{ rebuilds if at_run_time }}
    command: "{{ rebuild if at_run_time and rebuild else invocation('audit ') ~ target_flags }}"
    in_build: A prebuilt library needs a newer C++ runtime than the plan's. Raise `accepts.gcc` in the recipe.
    in_a_warning: suspect
    signatures:
      - says:
          - "{needed:cxx_version}' not found"
          - "version {needed:cxx_version} not defined in file"
          - "undefined reference to '{...}@{needed:cxx_version}"
          - "undefined symbol: {:symbol}, version {needed:cxx_version}"
          - "undefined symbol: _ZSt28__throw_bad_array_new_lengthv"
          - "undefined symbol: _ZNSt15__exception_ptr13exception_ptr{9_M_addrefEv|10_M_releaseEv}"
          - "undefined symbol: _Z{NSt|NKSt|TTNSt|TVNSt}7__cxx11{:symbol}"
          - "undefined symbol: __cxa_call_terminate"
          - "undefined symbol: _Z{NSt|NKSt|St}{10filesystem|18condition_variable|3_V2|21ios_base_library_init|21__glibcxx_assert_fail}{:letters}"
          - "undefined reference to 'std::__throw_bad_array_new_length"
          - "libgcc_s.so.1: version 'GCC_{:dotted}' not found"
          - "needs {needed:cxx_version}{...}, and its PyTorch runs on a"
          - "needs GCC_{:dotted}{...}, and its PyTorch runs on a"
        also_read: ["{:cxx_version}' not found (required by {needed_by:path}"]

  cxx-abi-mismatch:
    summary: >-
      {% if abi %}The extension was compiled with _GLIBCXX_USE_CXX11_ABI={{ abi }}, and the library that it needs has
      no such symbol: most likely it was built with {{ 1 - abi | int }}.
      {% else %}Two parts were compiled with different values of _GLIBCXX_USE_CXX11_ABI.{% endif %}
    fix: >-
      Rebuild the extension with -D_GLIBCXX_USE_CXX11_ABI={{ 1 - abi | int if abi else '0 or 1' }} to match, or take its
      {{ {'1': 'cxx11abiFALSE', '0': 'cxx11abiTRUE'}.get(abi, 'other') }} wheel. If the settings already agree, it was
      built for another release, and a rebuild fixes that too. The CUDA version is not the problem.
    command: >-
      {% if torch_symbol and extension(module) not in ('', 'torch') and not under_run %}
      {{ invocation('run') }} -- pip install --force-reinstall --no-deps --no-binary :all: {{ extension(module) | quote }}
      {% elif torch_symbol %}{{ invocation('audit') }}{% endif %}
    in_build: Give every part the same -D_GLIBCXX_USE_CXX11_ABI in the recipe; a prebuilt library decides the value.
    explains: [extension-torch-mismatch]
    in_a_warning: suspect
    signatures:
      # The official wheels have the old ABI up to 2.5 and the new one from 2.7. Every release has c10::Error.
      - says: ["undefined symbol: {torch_symbol:new_abi_torch_symbol}"]
        when: built_here or torch is not within('>=2.7') or '3c105Error' in torch_symbol
        also_read: &module ["-packages/{module:path}: undefined symbol"]
        implies: {abi: "1"}
      - says: ["undefined symbol: {torch_symbol}"]
        also_read: *module
        when: >-
          mentions_old_string(torch_symbol) and (built_here or torch is not within('<2.6')
          or '3c105Error' in torch_symbol or 'torchCheckFail' in torch_symbol)
        implies: {abi: "0"}
      # TensorFlow's wheels have the new ABI from 2.9: https://github.com/tensorflow/tensorflow/releases/tag/v2.9.0
      - says: ["undefined symbol: _ZN{|K}10tensorflow{rest:symbol}"]
        when: ('cxx11' in rest or mentions_old_string(rest) or rest.endswith('9NewStringEv'))
        implies: {framework: tensorflow}
        summary: >-
          The operator was compiled with {{ "the new C++11 ABI, and TensorFlow's wheels before 2.9 have the old one" if 'cxx11' in rest
          else "the old C++ ABI, and TensorFlow's wheels from 2.9 and conda's builds have the new one" }}.
        fix: >-
          Compile it again with -D_GLIBCXX_USE_CXX11_ABI={{ 0 if 'cxx11' in rest else 1 }}, or best with
          `tf.sysconfig.get_compile_flags()` and `get_link_flags()`. If it came as a wheel, or the setting already agrees, it is
          for another TensorFlow: install the releases that go together (tensorflow-text has TensorFlow's own version).
        command: ""
      - says: ["undefined symbol: {:new_abi_symbol}"]
        unless_near: ["undefined symbol: {:torch_symbol}", "version GLIBCXX", "undefined symbol: _ZN{|K}10tensorflow{:symbol}"]
        implies: {abi: "1"}
      - says:
          - "undefined {reference to|symbol:} '{...}std::__cxx11::"
          - "undefined {reference to|symbol:} '{...}[abi:cxx11]"
        unless_near: ["@GLIBCXX", "@@GLIBCXX"]
        implies: {abi: "1"}
      - says: ["undefined {reference to|symbol:} '{c10|at|torch|caffe2|google}::{...}std::string"]
        implies: {abi: "0"}

  library-shadowed:
    summary: >-
      Another copy of {{ library.split('/')[-1] if library else 'a library' }} or of what it links was loaded in place of
      the package's own.
    fix: >-
      {% if no_library_path %}Look for the other copy in LD_PRELOAD, in ~/.local and in a second installation of the
      package, and remove it.{% else %}Take the other copy's folder off LD_LIBRARY_PATH, or unload its module. If it is a
      second installation of the package, remove both and install one.{% endif %}
    command: "{{ invocation('audit') }}"
    in_build: The wheel holds two copies of a library. Remove the prebuilt one from the sources.
    explains: [extension-torch-mismatch, cxx-abi-mismatch, wheel-for-another-python]
    in_a_warning: suspect
    signatures:
      - says:  # PyTorch's libraries come together, so they cannot disagree among themselves
          - "{library:torch_library}: undefined symbol: {:torch_symbol}"
          - "{library:torch_library}: undefined symbol: {Py|_Py|_ZTI|_ZN4gloo|_ZN6google|_ZN3fmt|_ZN4dnnl|cpuinfo_|omp_|GOMP_}{:symbol}"
          - "/torch/_C.{:word}: undefined symbol"
        unless_near: ["undefined symbol: {cudnn|nccl|mkl_}{:symbol}", "undefined symbol: {:cuda_symbol}"]
      - says:
          - "{library:shared_library}: undefined symbol: {:symbol}, version {LIBFFI|OPENSSL|LIBTIFF|ZLIB|LIBJPEG|krb5|NCURSES|XZ}{:letters}"
          - "{library:shared_library}: version '{GOMP|OMP|OPENSSL|LIBTIFF|ZLIB|LIBFFI|LIBJPEG|GFORTRAN|NCURSES|XZ|Qt|PNG16}_{...}' not found"
          - "Cannot mix incompatible Qt library"
      - says: ["OMP: Error #15: Initializing {library:word}"]
        summary: Two copies of an OpenMP runtime were loaded.
        fix: Take NumPy and the framework both from pip or both from conda. KMP_DUPLICATE_LIB_OK=TRUE only skips the check.
        command: ""
      - says: ["Segmentation fault{lines}inflateReset2", "zlib.error: Error -2 while decompressing data: inconsistent stream state"]
        when: framework == 'paddle'
        summary: Paddle's own zlib clashes with that of a package that is imported after it.
        fix: Import pyclipper, or whichever package crashes, before paddle. Or take another release of Paddle.
        command: ""
      - says:
          - "This program {requires|was compiled against} version {:dotted} of the Protocol Buffer runtime library"
          - "{File already exists in database|Couldn't build proto file into descriptor pool}"
        summary: Two copies or releases of protobuf, or of one generated file, meet in this process.
        fix: >-
          Keep one protobuf, in the version that the framework asks for and from the same installer (pip or conda), and one
          installation of the framework. PROTOCOL_BUFFERS_PYTHON_IMPLEMENTATION=python or another order of imports may get past it.
        command: pip check
      - says: ["generic_type: type '{:symbol}' is already registered", "CommandLine Error: Option '{:word}' registered more than once"]
        summary: Two compiled packages in this process register the same name, as two frameworks or two copies of one do.
        fix: Use them in separate processes, or keep the GPU build of only one. If it is one package, uninstall every copy and install one.
        command: ""
      - says: ["HDF5 library version mismatched error", "h5py is running against HDF5 {:dotted} when it was built against"]
        summary: h5py loads another HDF5 than the one that it was built with.
        fix: Uninstall h5py with pip and with conda, and install pip's wheel, which brings its own.
        command: ""
      - says: ["The {requested API|given} version [{:number}] is not {available|supported}"]
        implies: {framework: onnxruntime}
        summary: An older ONNX Runtime library was loaded than the one that the program was built with.
        fix: Put the right library beside the program or first on the loader's path. Windows has an old onnxruntime.dll in System32.
        command: ""
      - says: ["import {name:module}{end} {Segmentation fault|free(): invalid pointer|double free or corruption|munmap_chunk(): invalid}"]
        strength: symptom
        summary: Python crashed as it imported {{ name }}. Most often its libraries clash with those that another package or a module loaded.
        fix: >-
          Import {{ name }} first, with LD_LIBRARY_PATH and LD_PRELOAD unset, in a new environment made with only pip or only conda.
          If it crashes alone too, take another release. `python -X faulthandler` shows where.
      - says: ["module 'enum' has no attribute 'IntFlag", "has no attribute '_abc_registry", "module 'typing' has no attribute '_ClassVar"]
        explains: [version-drift]
        summary: A backport for old Pythons (enum34, typing or dataclasses) hides the standard library's module.
        fix: Uninstall it.
        command: pip uninstall enum34 typing dataclasses
      - says: ["Could not load the Qt platform plugin 'xcb'"]
        summary: Qt cannot start. OpenCV's own copy of it clashes with PyQt's, or there is no display or no xcb library.
        fix: Replace opencv-python by opencv-python-headless. With no display set QT_QPA_PLATFORM=offscreen; with one, install libxcb-cursor0.
        command: ""

  static-tls-full:
    summary: glibc keeps little room for the thread-local data of libraries that load late, and it is used up.
    fix: Import the package that fails before the others, or name {{ library or 'its library' }} in LD_PRELOAD.
    in_a_warning: suspect
    signatures:
      - says: ["cannot allocate memory in static TLS block", "cannot load any more object with static TLS"]
        also_read: [": {library:path}: cannot allocate memory in static"]
        explains: [out-of-memory]

  mkl-mismatch:
    summary: >-
      {% if removed_in %}This {{ title if framework else 'package' }} needs a symbol that MKL {{ removed_in }} dropped.
      {% else %}The MKL that was found is absent in part, or is not the one that this was built with.{% endif %}
    fix: >-
      {% if removed_in and mkl is not within('<' ~ removed_in) %}Pin conda's mkl below {{ removed_in }}.
      {% else %}Install the MKL that the package was built with, and take any other off LD_LIBRARY_PATH.{% endif %}
      Or use {{ "PyTorch's wheels, which have MKL linked in" if pytorch else 'wheels, which need no MKL' }}; the command installs those.
    command: "{{ reinstall }}"
    in_build: Pin mkl under `needs` in the recipe to the release that the project was written for.
    explains: [library-shadowed]
    in_a_warning: suspect
    signatures:
      - says: ["undefined {symbol:|reference to} 'iJIT_{:symbol}"]
        implies: {removed_in: "2024.1"}
      - says:
          - "{:mkl_library}: {cannot open shared object file|undefined symbol}"
          - "{:mkl_library}, needed by {...}not found"
          - "undefined {symbol:|reference to} 'mkl_{:symbol}"
          - "{MKL|oneMKL} FATAL ERROR"
          - "Library not loaded: @rpath/libmkl_{:symbol}"
      - says: ["MKL_THREADING_LAYER=INTEL is incompatible with libgomp"]
        summary: MKL is set to Intel's OpenMP, and GNU's is already loaded.
        fix: "{{ 'Import numpy first.' if threading_layer else 'Make MKL use the GNU one, or import numpy first.' }}"
        command: "{{ 'export MKL_THREADING_LAYER=GNU' if not threading_layer }}"
        in_build: ""

  illegal-instruction:
    summary: The program used an instruction that this CPU lacks, such as AVX2, FMA or F16C.
    fix: >-
      {{ for_old_cpu }} Never build with -march=native on a newer machine. Other CUDA variants of the same wheel do not
      help. On a Jetson, set OPENBLAS_CORETYPE=ARMV8. {{ 'Run the command on the failing node.' if recipe else 'The command lists what this CPU has.' }}
    command: "{{ replan if recipe else \"grep -o -w -E 'avx|avx2|fma|f16c|avx512f' /proc/cpuinfo | sort -u\" }}"
    in_build: A program made by the build ran on the builder, whose CPU is older than the target's. Pass an older --cpu.
    in_a_warning: suspect
    signatures:
      - says:
          - "Illegal {hardware |}instruction"
          - SIGILL
          - 非法指令
          - "{exit code|exit code:|exit status|exited with code|exited with status|exitcode:|exitcode :} {132|-4}{:not_digit}"
          - "CPU ISA level is lower than required"
          - "CPU does not support x86-64-v"
          - "trap invalid opcode"
          - "{0xC000001D|exit code -1073741795}"
          - "killed by signal 4{:not_digit}"
          - "built using {:word} instructions, which your CPU"
          - "built with baseline optimizations{lines}your machine doesn't support"
          - "{CPU|processor} does not support {AVX|AVX2|FMA|SSE4}"
        unless_near: ["an illegal instruction was encountered", cudaErrorIllegalInstruction, "Warp Illegal", "NVRM: Xid",
                      CUDA_ERROR_ILLEGAL_INSTRUCTION]
      - says: ["compiled to use {instructions:word} instructions, but these aren't available"]
        implies: {framework: tensorflow}
        summary: This TensorFlow was compiled for {{ instructions }}, which this CPU lacks.
        fix: "{{ for_old_cpu if instructions[:4] in ('AVX', 'SSE4') else 'Use the official wheel, which needs only AVX, or one built for this CPU.' }}"
      - says:
          - "DLL load failed{...}{initialization routine failed|初始化例程失败|Initialisierungsroutine|routine d'initialisation}"
          - "DLL load failed with error code -1073741795"
          - "[WinError 1114]"
        explains: [shared-library-missing, installation-broken]
        summary: A DLL crashed as it started, as on a CPU without AVX, or with too old a Visual C++ runtime.
        fix: "{{ for_old_cpu }} If the CPU has AVX, install the newest Microsoft Visual C++ Redistributable."
        command: ""
      - says: ["AVX is not support on your machine. Hence, no_avx core will be imported"]
        implies: {framework: paddle}
        strength: suspect

  numpy-incompatible:
    summary: >-
      {% if alias %}The code uses np.{{ alias }}, which NumPy {{ limit }} removed.
      {% else %}A module was compiled for another NumPy than the installed one{{ ' (' ~ numpy ~ ')' if numpy }}.{% endif %}
    fix: >-
      {% if numpy is within('<' ~ (limit or '2')) %}Check that NumPy {{ numpy }}, which the log names, is the one that
      this Python imports{% else %}Pin NumPy below {{ limit or '2' }}{% endif %}, or
      {{ 'patch the removed names out of the package' if alias else 'upgrade or rebuild the module against this NumPy' }}.
    command: >-
      {% if numpy is within('<' ~ (limit or '2')) %}python -c "import numpy; print(numpy.__version__, numpy.__file__)"
      {% else %}pip install 'numpy<{{ limit or '2' }}'{% endif %}
    in_build: Pin numpy to '<{{ limit or '2' }}' under `needs.pypi` in the recipe.
    signatures:
      - says:
          - "module 'numpy' has no attribute '{alias:numpy_alias}'"
          - "cannot import name '{alias:numpy_alias}' from 'numpy'"
        implies: {limit: "1.24"}
      - says: ["np.{alias:symbol}' was removed in the NumPy {limit:dotted} release"]
      - says: ["module 'numpy' has no attribute '{alias:numpy_2_alias}'", "cannot import name '{alias:numpy_2_alias}' from 'numpy"]
        implies: {limit: "2.0"}
      - says:
          - "compiled using NumPy 1.x cannot be run"
          - "_ARRAY_API not found"
          - "numpy.dtype size changed, may indicate binary incompatibility. Expected 96"
          - "numpy.core.multiarray failed to import"
          - "PyArray_Descr{...} has no member named 'elsize"
          - "RuntimeError: Numpy is not available"
          - "No module named 'numpy.{distutils|lib.function_base|lib.arraysetops}"
          - "numpy.core.{umath|_multiarray_umath} failed to import"
          - "initialization of _pywrap_{:symbol} raised unreported exception"
          - "Unable to avoid copy while creating an array as requested"
          - "Unable to convert function return value to a Python type! The signature was () -> handle"
      - says:
          - "module compiled against {API|ABI} version {:word} but this version of numpy is"
          - "ValueError: numpy.{ndarray|ufunc|dtype} size changed"
          - "numpy.{ufunc|dtype} has the wrong size"
          - "Check failed: PyBfloat16_Type.tp_base != nullptr"
          - "asarray() got an unexpected keyword argument 'copy"
          - "No module named 'numpy._core"
        unless_near: ["Expected 96 from C header, got 88", "version 0x1000009 but", RuntimeWarning]
        fix: >-
          Upgrade NumPy to the version that the module was built with, and remove any older copy that comes first
          (`numpy.__file__` shows it). Or rebuild the module against this one.
        command: pip install --upgrade numpy
      - says: ["Cannot interpret '<attribute 'dtype' of 'numpy.generic' objects>' as a data type"]
        summary: This pandas is older than the NumPy beside it.
        fix: Upgrade pandas, or install a NumPy of its date.
        command: pip install --upgrade pandas

  fp16-gemv-overflow:
    summary: >-
      PyTorch 2.6 and 2.7 overflow a 32-bit index in a float16 or bfloat16 matrix-vector product on the CPU, once the
      matrix has over 2^31 elements. Memory is not short.
    fix: >-
      Use PyTorch 2.8 or newer, or mlkiln's 2.6, which has the fix of pull request 150949. Or use float32, or shape the
      vector as an (N, 1) column.
    command: "{{ invocation('build') }} --recipe pytorch-2.6"
    signatures:
      - says: &crash ["Segmentation fault", SIGSEGV, segfault]
        near: ["{fp16|bf16}_{gemv_trans|dot_with_fp32_arith}", ReducedPrecisionFloatGemvFastPathKernel]
        implies: {framework: pytorch}
      - says: *crash
        near: ["{:half}"]
        unless_near: ["libtorch_{cuda|hip}"]
        also_read:
          - "{product}"
          - "{(|[|=|= }{side:large},{| }{:large}"
          - "{side:large}{x| x }{:large}"
          - "{n|size|dim}{ = |=}{side:large}"
        when: (not framework or framework == 'pytorch') and product and side and (not torch or torch is within('>=2.4,<2.8'))
      - says: *crash  # of unknown size
        near: ["{:half}"]
        unless_near: ["libtorch_{cuda|hip}", "({:number},{| }{:number})"]
        also_read: ["{product}"]
        when: framework == 'pytorch' and product and torch is within('>=2.6,<2.8')
        strength: suspect
