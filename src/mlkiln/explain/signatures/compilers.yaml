# The host compiler and binutils. Public reports of them are in tests/explain/logs/.
format: 1
causes:
  compiler-too-new:
    summary: >-
      {{ 'CUDA ' ~ cuda if cuda else 'This toolkit' }} does not accept
      {{ 'GCC ' ~ gcc if gcc and not clang else 'a host compiler this new' }}
      {%- if newest %}: its limit is {{ 'Clang' if clang else 'GCC' }} {{ newest }}{% endif %}.
    fix: >-
      {% set wanted = newest or (below and below | int - 1) or newest_gcc(cuda) %}
      {% if wanted and not clang and gcc is within('<=' ~ wanted) %}nvcc runs another compiler than GCC {{ gcc }}. Name that
      one {{ 'with -ccbin' if host_compiler else 'in CUDAHOSTCXX or with -ccbin' }}, and start from an empty build folder.
      {% else %}Build with {{ 'GCC ' ~ wanted ~ ' or older' if wanted and not clang else 'an older compiler' }}, as both the C++
      compiler and nvcc's host compiler, from an empty build folder. Or use
      {{ 'CUDA ' ~ first_toolkit_for_gcc(gcc, cuda) ~ ' or newer' if first_toolkit_for_gcc(gcc, cuda) else 'a newer toolkit' }}.
      {% endif %} -allow-unsupported-compiler only skips the check. {{ rebuilds }}
    command: >-
      {% set wanted = newest or (below and below | int - 1) or newest_gcc(cuda) %}
      {% if rebuild %}{{ rebuild }}
      {% elif wanted and not clang and gcc is within('<=' ~ wanted) %}
      {{ 'which -a g++ c++' if host_compiler else 'export CUDAHOSTCXX="${CXX:-g++}"' }}
      {% elif wanted and not clang %}export CC=gcc-{{ wanted }} CXX=g++-{{ wanted }} CUDAHOSTCXX=g++-{{ wanted }}{% endif %}
    in_build: The project picks a host compiler of its own. Make it use $CXX, or pin a newer toolkit with --cuda.
    explains: [compiler-cuda-clash, toolkit-not-found, arch-not-detected, glibc-too-new-for-toolkit]
    signatures:
      - says: ["unsupported GNU version"]
        also_read: ["versions later than {newest:version}", "gcc {below:number} and up"]
      - says: ["unsupported Microsoft Visual Studio version"]
        summary: This toolkit does not accept this Visual Studio.
        fix: Select an older MSVC toolset, or take a newer toolkit.
        command: ""
      - says: ["unsupported clang version"]
        implies: {clang: "yes"}
      - says: ["is greater than the maximum required version by CUDA {cuda:dotted}"]
        also_read: ["++ ({gcc:dotted})"]
      - says: ["CUDA {cuda:dotted} is not compatible with {std::tuple from |}GCC version >= {below:number}"]
      # Each release of libstdc++ includes less by the way: see the "Porting to GCC" pages.
      - lacks: declaration
        names:
          - '(?:std::)?u?int(?:8|16|32|64|ptr|max|_fast\d+|_least\d+)_t|U?INT(?:8|16|32|64)_MAX'
          - 'std::(?:numeric_limits|runtime_error|out_of_range|invalid_argument|logic_error|size_t|ptrdiff_t|function|array|mutex)'
          - 'std::(?:find|find_if|sort|copy_n|remove_if|all_of|any_of|exchange|this_thread::sleep_for)|numeric_limits'
        when: gcc is not within('<10')
        passing: true
        summary: >-
          The source uses {{ name }} without its header, which the headers of an older GCC{{ ' than ' ~ gcc if gcc }}
          brought along.
        fix: >-
          {% set header = 'cstdint' if 'int' in (name or 'int') | lower else 'limits' if 'limits' in name else '' %}
          Add {{ '`#include <' ~ header ~ '>`' if header else 'the #include' }} to that file, or build with an older GCC.
        command: >-
          {% if rebuild_by == 'run' %}{{ invocation('run') }} --gcc VERSION -- {{ to_run }}
          {% elif rebuild %}{{ rebuild }} --gcc VERSION{% endif %}
        in_build: Patch the include into that file, or pin an older compiler with --gcc.
      - says:
          - "is defined in header '<{:word}>'; {did you forget|this is probably fixable}"
          - "error: {...}[-Wtemplate-body]"
          - "error: {...}[-Wincompatible-pointer-types]"
          - "error: '{bool|false|true}' cannot be {defined via|used here}"
          - "ISO C++17 does not allow {dynamic exception specifications|'register'}"
        when: gcc is not within('<10')
        passing: true
        strength: notice
        summary: The source does something that an older GCC{{ ' than ' ~ gcc if gcc }} let pass.
        fix: Take a newer version of the project, or build with an older GCC.
        command: ""
        in_build: Pin an older compiler with --gcc, or patch the source.

  compiler-too-old:
    summary: >-
      {{ 'GCC ' ~ gcc if gcc else 'The compiler that ran' }} is too old for this code
      {%- if needed %}, which needs {{ needed }} or newer{% elif standard %}, which needs C++{{ standard }}{% endif %}.
    fix: >-
      {% set wanted = needed or {'11': '5', '14': '5', '17': '9', '20': '11'}.get(standard) %}
      Point CC, CXX and CUDAHOSTCXX at
      {{ 'GCC ' ~ wanted ~ ' or newer' if wanted and gcc is not within('>=' ~ wanted) else 'a newer GCC' }}
      {{- ' (at most ' ~ newest_gcc(cuda) ~ ' with CUDA ' ~ cuda ~ ')' if newest_gcc(cuda) and gcc is not within('>=' ~ newest_gcc(cuda)) }}, and build from an empty
      folder. Having it installed is not enough while `c++` is still the old one. Without root, load a module or
      install conda-forge's gxx_linux-64. {{ rebuilds }}
    command: >-
      {% set least = [(needed or '9').split('.')[0] | int, (gcc or '0').split('.')[0] | int + 1] | max %}
      {% if rebuild %}{{ rebuild }}{% else %}
      conda install -c conda-forge gxx_linux-64={{ newest_gcc(cuda) if newest_gcc(cuda) | int >= least else [least, 9] | max }}
      {% endif %}
    in_build: >-
      Raise `accepts.gcc` in the recipe{{ " to '>=" ~ needed ~ "'" if needed }}. A newer GCC may need a newer toolkit.
    in_a_warning: suspect
    signatures:
      - says:
          - "too old version of GCC"
          - "GCC-{needed:dotted} or newer is required"
          - "{GCC|G++} {version |}must be at least {needed:version}"
          - "{GCC|G++} {version |}>= {needed:version} {is |}required"
          - "{must use|requires|need} {GCC|G++}{ |}>={ |}{needed:version}"
          - "Please use GCC {needed:version} or {later|newer|higher|above}"
          - "{GCC|compiler} {version |}is too old"
          - "does not support C++{standard:number}{:not_digit}"
          - "compiler with C++{standard:number} support is required"
          - "Unsupported compiler -- at least C++{standard:number} support is needed"
          - "#error {'|}C++ versions less than C++{standard:number} are not supported"
          - "#error {'|}C++{standard:number} {is |}required"
          - "No known features for CXX compiler"
          - "The compiler feature 'cxx_std_{standard:number}' is not known to CXX compiler"
          - "error: '{make_unique|enable_if_t|is_trivially_copyable|index_sequence}' {is not a member of|in namespace} 'std'"
          - "for' loop initial declarations are only allowed in C99"
          - "{requires|need|needs} {at least |}GCC {version |}{needed:version} or {later|newer|higher|above}"
          - "{GCC|G++} {needed:version} or {later|newer|higher|above} is required"
          - "is less than the minimum required version by CUDA {cuda:dotted} ({needed:dotted}"
          - "C++{standard:in_a_sentence} or later compatible compiler is required"
          - "You need C++{standard:number} to compile"
          - "unrecognized command{ |-}line option '-std={c|gnu}++{standard:word}"
          - "requires the language dialect 'CXX{standard:number}"
          - "-std=c++{standard:number} flag is not supported with the configured host compiler"
          - "unrecognized command{ |-}line option '-{mavx|mamx|fstack-protector-strong|fno-plt}{:optional_path}"
          - "bad value {(|'|('}{:word}{...} for '-m{arch|tune}="
          - "{requires|require|needs} {a |}{compiler with |}C++{standard:number} {support|compiler|compatible compiler|compliant compiler}"
          - "{requires|need|needs} {GCC|G++} {version |}>= {needed:version}"
          - "unrecognized command{ |-}line option '-std={c|gnu}{11|17|18}"
          - "unrecognized command{ |-}line option '-f{file-prefix-map|macro-prefix-map|cf-protection|stack-clash-protection|openmp-simd|diagnostics-color|coroutines}"
          - "error: attribute(target('avx512{:letters}')) is unknown"
          - "sorry, unimplemented: non-trivial designated initializers"
        also_read: ["We need GCC {needed:version}"]
      - lacks: header
        names: ['filesystem|string_view|optional|variant|charconv|any|span|concepts|ranges|bit|version|numbers|compare|format|source_location|execution|memory_resource|codecvt|shared_mutex|stdatomic\.h']
      - lacks: declaration
        names:
          - '_mm(?:256|512)_\w+|__m(?:256|512)\w*|__builtin_(?:\w+_overflow|cpu_supports|bit_cast)|vld1q_\w+_x[234]'
          - 'std::(?:filesystem|align|put_time|is_trivially_\w+|is_final|(?:conditional|decay|remove_\w+)_t|make_index_sequence|hardware_\w+)'
        passing: true
        strength: notice
      - says: ["Your compiler ({...}) may be ABI-incompatible with PyTorch"]
        strength: suspect

  compiler-cuda-clash:
    summary: >-
      {{ 'The nvcc of CUDA ' ~ cuda if cuda else 'This nvcc' }} cannot compile the headers that come with
      {{ 'GCC ' ~ gcc if gcc else 'this GCC' }}. The project's own code is not at fault.
    fix: >-
      {% set wanted = older_gcc(cuda, gcc, safe_gcc) %} {% set later = first_toolkit_for_gcc(gcc, cuda, true) %}
      Use {{ 'GCC ' ~ wanted if wanted else 'an older GCC' }} as nvcc's host compiler, or
      {{ 'CUDA ' ~ later ~ ' or newer' if later else 'a newer toolkit' }}. {{ rebuilds }}
    command: >-
      {% set wanted = older_gcc(cuda, gcc, safe_gcc) %}
      {% if rebuild %}{{ rebuild }}
      {% elif wanted %}export CC=gcc-{{ wanted }} CXX=g++-{{ wanted }} CUDAHOSTCXX=g++-{{ wanted }}{% endif %}
    in_build: >-
      Pin an older compiler with --gcc {{ older_gcc(cuda, gcc, safe_gcc) or 'VERSION' }}, or a newer toolkit with --cuda.
      The recipe's `accepts.gcc` must allow it.
    explains: [toolkit-not-found, arch-not-detected]
    signatures:
      - says: ["parameter packs not expanded with"]
        on_line: [std_function.h]
        implies: {safe_gcc: "9"}
      - says: ["attribute '__malloc__' does not take arguments"]
        implies: {safe_gcc: "9"}
      - says: ["internal compiler error"]
        on_line: ["/chrono:"]
        implies: {safe_gcc: "9"}
      - says: ["cast.h:{:number}:{:number}: error: expected {template-name|identifier|primary-expression} before"]
        on_line: [pybind11]
        implies: {safe_gcc: "11"}
        summary: This nvcc mishandles pybind11's cast.h with {{ 'GCC ' ~ gcc if gcc else 'this GCC' }}.
      - says: ["{boxing|List_inl}.h:{:number}:{:number}: error: {expected primary-expression|need 'typename'}"]
        implies: {framework: pytorch}
        summary: This nvcc mishandles a header of PyTorch with {{ 'GCC ' ~ gcc if gcc else 'this GCC' }}.
      - says: ["_M_set_sharable(){...} without object"]
        fix: Use CUDA 10.2, or a later update of 10.1. Its first release mishandles basic_string.tcc.
        command: ""
      - says:
          - "identifier '_Float{:word}' is undefined"
          - "identifier '__builtin_{ia32_|dynamic_|is_|addressof}{:letters}' is undefined"
          - "identifier '__{is|remove|reference|type_pack}_{:letters}' is undefined"
          - "floatn{|-common}.h({:number}): error: invalid combination of type specifiers"
          - "intrin.h({:number}): error"
          - "include/c++/{:optional_path}({:number}): error: {identifier|expected|user-defined|type name|'__|'constexpr|__is|inline specifier|a nonstatic|incomplete}"
          - "c++config.h({:number}): error"
          - "/bits/{mathcalls|math-vector|mathcalls-helper-functions}.h({:number}): error: {identifier|invalid|expected|variable}"
          - "/usr/include/{stdlib|wchar|stdio|string}.h({:number}): error: {identifier|attribute|expected}"
          - "mismatched argument pack lengths while expanding 'std::is_constructible"

  binutils-too-old:
    summary: >-
      The assembler or linker is older than the compiler
      {%- if instruction %}, and does not know the instruction {{ instruction }}{% endif %}. The CPU is not at fault.
    fix: >-
      Put binutils 2.38 or newer first on PATH, and no older than the compiler. Without root, load a module or
      install conda-forge's binutils. Or turn off the part of the project that needs it. {{ rebuilds }}
    command: "{{ rebuild or '$(gcc -print-prog-name=as) --version' }}"
    in_build: The project calls an assembler or linker of its own choice. Make it use $AS and $LD.
    signatures:
      - says: ["no such instruction: '{instruction:new_instruction}"]
      - says:
          - "{unsupported instruction|suffix or operands invalid for|operand size mismatch for|operand type mismatch for} 'v{:word}"
          - "Error: bad register name '%{zmm|ymm|tmm|k}{:number}"
          - "Error: invalid character '{:brace}' in mnemonic"
          - "Error: junk '{:brace}"
          - "Error: unknown {architectural extension|architecture}"
          - "Error: unknown .loc sub-directive 'view"
          - "as: unrecognized option '{--gdwarf|-mamd64|--gsframe|--compress-debug-sections|-mx86-used-note}"
          - "unrecognized relocation (0x2{a|b|9})"
          - "unresolvable R_X86_64_NONE relocation"
          - "unable to initialize decompress status for section"
          - "unknown type [0x13] section '.relr.dyn"
          - "{ld|ld.bfd}: unrecognized option '--{push-state|no-relax|dependency-file}"
          - "unsupported reloc 4{1|2|3}"
          - "DWARF error: {found dwarf version|invalid or unhandled FORM value}{lines}file format not recognized"
          - "Error: unknown pseudo-op: '.{base64|cfi_|loc_|nop}{:letters}"

  glibc-too-new-for-toolkit:
    summary: >-
      The headers of {{ 'glibc ' ~ glibc if glibc else 'this glibc' }} declare {{ function }} in a way that
      {{ 'CUDA ' ~ cuda if cuda else 'this toolkit' }} does not expect.
    fix: >-
      Compile against a sysroot with glibc 2.40 or older, as `{{ invocation('build') }}` does, or use CUDA
      {{ '13.2' if function.startswith('rsqrt') else '13.1' }} or newer.
      Another GCC alone does not help. {{ rebuilds }}
    command: "{{ rebuild or 'conda install -c conda-forge sysroot_linux-64=2.28 gxx_linux-64=' ~ older_gcc(cuda, '', '12') }}"
    in_build: The project reads /usr/include. Remove that folder from its include paths.
    explains: [toolkit-not-found, arch-not-detected]
    signatures:
      - says: ["exception specification is incompatible with that of previous function '{function:c23_math}"]
      - says:
          - "{function:c23_math}({...}has a different exception specifier"
          - "function '{function:c23_math}' cannot overload"
      - says: ["invalid argument to attribute '__mode__", "identifier '__float128' is undefined"]
        on_line: [floatn.h]
        implies: {function: __float128}
        fix: >-
          Use a newer toolkit, or compile against a sysroot with glibc 2.25 or older, as `{{ invocation('build') }}` does.
        command: ""

  compiler-flag-wrong:
    summary: nvcc was given {{ flag }}, which is an option of the host compiler.
    fix: Pass it as `-Xcompiler -{{ (flag or '').lstrip('-') }}`, and keep CFLAGS and CXXFLAGS off nvcc's command line.
    passing: true
    signatures:
      - says: ["nvcc fatal : Unknown option '{flag:host_flag}"]
        when: "'forward' not in flag"
      - says: ["invalid numeric argument '/{flag:word}"]
        summary: The project passes GCC's option -{{ flag }} to Microsoft's compiler.
        fix: Take a release or a wheel made for Windows, or remove that option from extra_compile_args in its setup.py.
      - says: ["when making a shared object; recompile with -fPIC"]
        summary: An object file or a static library was compiled without -fPIC, and cannot go into a shared library.
        fix: Compile it again with -fPIC (for nvcc, -Xcompiler -fPIC), or link that library's shared form.
      - says: ["unsupported option '-fopenmp"]
        summary: Apple's Clang has no OpenMP.
        fix: Install llvm and libomp with Homebrew, or conda-forge's compilers, and name them in CC and CXX.
