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
      wheel, or one built from source.{% endif %}
      Do not replace glibc or put another on LD_LIBRARY_PATH.
    command: >-
      {% if torch or mxnet %}mlkiln plan --recipe {{ 'mxnet' if mxnet else 'pytorch' }} {{ '--glibc ' ~ glibc if glibc }}
      {% else %}mlkiln audit {{ '--glibc ' ~ glibc if glibc }}{% endif %}
    in_build: A prebuilt program or library in the sources needs a newer glibc. Build it from source, or leave it out.
    explains: [libstdcxx-too-old, cuda-library-missing]
    in_a_warning: suspect
    signatures:
      - says:
          - "GLIBC_{needed:dotted}' not found"
          - "version GLIBC_{needed:dotted} not defined in file"
          - "undefined symbol: {:symbol}, version GLIBC_{needed:dotted}"
          - "nothing provides __glibc >={needed:dotted}"
          - "__glibc >={needed:dotted}{...}missing on the system"
          - "GLIBC_ABI_DT_RELR' not found"
          - "requires glibc >= {needed:dotted}"
          - "feature:/linux-64::__glibc=={...}__glibc[version='>={needed:dotted}"
        also_read: ["GLIBC_{:dotted}' not found (required by {needed_by:path}"]
      - says: ["undefined reference to '{...}@GLIBC_{needed:dotted}"]
        summary: A library needs glibc {{ needed }}, and the linker was given an older one.
        fix: >-
          Use a build of that library for the older glibc. If the compiler is conda's, its sysroot is what is too old:
          install sysroot_linux-64 {{ needed }} or newer, though the result then needs that glibc too.
        command: ""
      - says:  # pip and uv, of a wheel's tag
          - "manylinux_2_{minor:number}_{...} is not a supported wheel on this platform"
          - "only has wheels for the following platform{|s}: '{...}manylinux_2_{minor:number}"
        also_read: ["You're on Linux ('manylinux_2_{have:number}"]
        when: minor | int > 17 and not ((have or 0) | int >= minor | int or glibc is within('>=2.' ~ minor))
        strength: notice
        summary: >-
          The wheel is for glibc 2.{{ minor }} or newer{{ ', and this system has ' ~ glibc if glibc }}.
          {{ "The installer says the same if the wheel's Python or processor is another." if not glibc }}

  executable-stack:
    summary: >-
      {{ library.split('/')[-1] if library else 'A library' }} asks for an executable stack, which glibc 2.41 and later
      refuse to a library loaded at run time. SELinux may refuse it on any glibc.
    fix: >-
      Few libraries use it: the request usually comes from an assembly file with no stack note. Clear it in the
      installed file, or link again with -Wl,-z,noexecstack. Do not downgrade glibc.
    command: mlkiln audit
    in_build: Take -z execstack out of the recipe, or replace the prebuilt library that asks for it.
    in_a_warning: suspect
    signatures:
      - says: ["cannot enable executable stack as shared object requires"]
        also_read: [": {library:path}: cannot enable executable stack"]

  libstdcxx-too-old:
    summary: >-
      {{ needed_by.split('/')[-1] if needed_by else 'A library' }} needs the C++ runtime of
      {{ 'GCC ' ~ gcc_of(needed) ~ ' or newer' if gcc_of(needed) else 'a newer GCC' }}{{ ' (' ~ needed ~ ')' if needed }},
      and an older libstdc++ was loaded.
    fix: >-
      Make the newer libstdc++ load first: put the lib64 folder of the compiler that built it on LD_LIBRARY_PATH or in
      every library's rpath. In a conda environment, update libstdcxx-ng and put $CONDA_PREFIX/lib first.
    command: export LD_LIBRARY_PATH="$(dirname "$(g++ -print-file-name=libstdc++.so.6)")${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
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
      {% if torch_symbol %}python -c "import torch; print(torch.compiled_with_cxx11_abi())"{% endif %}
    in_build: Give every part the same -D_GLIBCXX_USE_CXX11_ABI in the recipe; a prebuilt library decides the value.
    explains: [extension-torch-mismatch]
    in_a_warning: suspect
    signatures:
      # The official wheels have the old ABI up to 2.5 and the new one from 2.7. Every release has c10::Error.
      - says: ["undefined symbol: {torch_symbol:new_abi_torch_symbol}"]
        when: built_here or torch is not within('>=2.7') or '3c105Error' in torch_symbol
        implies: {abi: "1"}
      - says: ["undefined symbol: {torch_symbol}"]
        when: >-
          mentions_old_string(torch_symbol) and (built_here or torch is not within('<2.6')
          or '3c105Error' in torch_symbol or 'torchCheckFail' in torch_symbol)
        implies: {abi: "0"}
      - says: ["undefined symbol: {:new_abi_symbol}"]
        unless_near: ["undefined symbol: {:torch_symbol}", "version GLIBCXX"]
        implies: {abi: "1"}
      - says:
          - "undefined {reference to|symbol:} '{...}std::__cxx11::"
          - "undefined {reference to|symbol:} '{...}[abi:cxx11]"
        unless_near: ["@GLIBCXX", "@@GLIBCXX"]
        implies: {abi: "1"}
      - says: ["undefined {reference to|symbol:} '{c10|at|torch|caffe2|google}::{...}std::string"]
        implies: {abi: "0"}

  extension-torch-mismatch:
    summary: >-
      The extension was built against another PyTorch than the installed one{{ ' (' ~ torch ~ ')' if torch }}.
    fix: >-
      Rebuild the extension against the installed PyTorch, or install its wheel for exactly that release and CUDA
      version. Keep pip from reusing a cached build or building against a PyTorch of its own.
    command: >-
      {% if extension(module) and not extension(module).startswith('torch') %}
      pip install --force-reinstall --no-deps --no-cache-dir --no-build-isolation --no-binary :all: {{ extension(module) }}
      {% else %}pip list | grep -i torch{% endif %}
    in_a_warning: suspect
    signatures:
      - says: ["undefined symbol: {torch_symbol}", "undefined symbol: {THP|THC|_Z16THPVariable}{:symbol}"]
        also_read: ["-packages/{module:path}: undefined symbol"]
      - says:
          - "operator torchvision::{:symbol} does not exist"
          - "No such operator torchvision::"
          - "Couldn't load custom C++ ops"
          - "Detected that PyTorch and {:word} were compiled with different CUDA"
          - "partially initialized module 'torchvision' has no attribute 'extension"
          - "lib{torch_cuda_cu|torch_cuda_cpp}.so: cannot open shared object file"

  illegal-instruction:
    summary: The program used an instruction that this CPU lacks, such as AVX2, FMA or F16C.
    fix: >-
      Build from source for this CPU{{ ', with USE_F16C=OFF and no AVX flags' if mxnet }}, and never with -march=native
      on a newer machine. Other CUDA variants of the same wheel do not help. Run the command on the failing node.
    command: mlkiln plan --recipe {{ 'mxnet' if mxnet else 'pytorch' }}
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
          - "compiled to use {:word} instructions, but these aren't available"
        unless_near: ["an illegal instruction was encountered", cudaErrorIllegalInstruction, "Warp Illegal", "NVRM: Xid"]

  numpy-incompatible:
    summary: >-
      {% if alias %}The code uses np.{{ alias }}, which NumPy {{ limit }} removed.
      {% else %}A module was compiled for another NumPy than the installed one{{ ' (' ~ numpy ~ ')' if numpy }}.{% endif %}
    fix: >-
      Pin NumPy below {{ limit or '2' }}, or {{ 'patch the removed names out of the package' if alias else
      'upgrade or rebuild the module against this NumPy' }}.
    command: pip install 'numpy<{{ limit or '2' }}'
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
      - says:
          - "module compiled against {API|ABI} version {:word} but this version of numpy is"
          - "ValueError: numpy.{ndarray|ufunc|dtype} size changed"
          - "numpy.{ufunc|dtype} has the wrong size"
          - "No module named 'numpy._core"
        unless_near: ["Expected 96 from C header, got 88", "version 0x1000009 but", RuntimeWarning]
        fix: Upgrade NumPy to the version that the module was built with, or rebuild the module against this one.
        command: pip install --upgrade numpy

  fp16-gemv-overflow:
    summary: >-
      PyTorch 2.6 and 2.7 overflow a 32-bit index in a float16 or bfloat16 matrix-vector product on the CPU, once the
      matrix has over 2^31 elements. Memory is not short.
    fix: >-
      Use PyTorch 2.8 or newer, or mlkiln's 2.6, which has the fix of pull request 150949. Or use float32, or shape the
      vector as an (N, 1) column.
    command: mlkiln build --recipe pytorch-2.6
    signatures:
      - says: &crash ["Segmentation fault", SIGSEGV, segfault]
        near: ["{fp16|bf16}_{gemv_trans|dot_with_fp32_arith}", ReducedPrecisionFloatGemvFastPathKernel]
      - says: *crash
        near: ["{:half}"]
        unless_near: ["libtorch_{cuda|hip}"]
        also_read:
          - "{product}"
          - "{(|[|=|= }{side:large},{| }{:large}"
          - "{side:large}{x| x }{:large}"
          - "{n|size|dim}{ = |=}{side:large}"
        when: product and side and (not torch or torch is within('>=2.4,<2.8'))
      - says: *crash  # of unknown size
        near: ["{:half}"]
        unless_near: ["libtorch_{cuda|hip}", "({:number},{| }{:number})"]
        also_read: ["{product}"]
        when: product and torch is within('>=2.6,<2.8')
        strength: suspect
