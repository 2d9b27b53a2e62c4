# Programs and headers that a build needs and the machine lacks. Public reports of them are in tests/explain/logs/.
format: 1
causes:
  compiler-missing:
    summary: The build found no working {{ name.split('/')[-1] if name else 'compiler' }}.
    fix: >-
      {% if name and 'cc1plus' in name %}This gcc has no C++ half. Install the g++ of the same version, or name a complete
      compiler in CC, CXX and nvcc's -ccbin.{% else %}Load a compiler's module or install conda-forge's compilers, and check
      that CC and CXX name programs that exist.{% endif %} {{ rebuilds }}
    command: "{{ rebuild or 'conda install -c conda-forge compilers make' }}"
    in_build: The project calls a compiler by a name of its own. Make it use $CC and $CXX, or list the tool under `needs`.
    explains: [toolkit-not-found, arch-not-detected]
    passing: true
    in_a_warning: suspect
    signatures:
      - says:
          - "No CMAKE_{CXX|C|Fortran}_COMPILER could be found"
          - "The CMAKE_{CXX|C}_COMPILER: {lines}is not a full path"
          - "CMAKE_{CXX|C}_COMPILER not set, after EnableLanguage"
          - "Could not find {the |}compiler {set|specified} in {the |}environment variable {CC|CXX|CUDAHOSTCXX}"
          - "Failed to find C compiler{.|}{end}"
          - "{No working|no acceptable|No suitable|Could not find a|Cannot find a} {C|C++} compiler"
          - InvalidCxxCompiler
          - "ERROR: Unknown compiler(s)"
          - "Cannot find compiler '{gcc|g++|cc|c++|clang}{:optional_path}' in PATH"
        unless_near: ["CMAKE_MAKE_PROGRAM is not set"]
      - says:
          - "Microsoft Visual C++ {:dotted} {or greater |}is required"
          - "Command '['where', 'cl']' returned non-zero"
          - "Cannot find compiler 'cl.exe' in PATH"
          - "Unable to find vcvarsall.bat"
        summary: The package has to be compiled, for want of a wheel for this Python, and Microsoft's C++ compiler is not found.
        fix: >-
          Install the Microsoft C++ Build Tools with "Desktop development with C++", and use their x64 prompt. Or take a Python
          and a release for which there is a wheel.
        command: ""
      - says: ["Failed to find C compiler. Please specify via CC"]
        summary: Triton compiles a small module at run time, and this node has no C compiler.
        fix: Load a compiler's module in the job, or name one in CC. The command installs an environment that has its own.
        command: "{{ reinstall }}"
      - says: ["No such file or directory{lines}Failed to preprocess host compiler properties"]
        unless_near: ["{cc1plus|.h}'{:| :} {execvp|No such}"]
      - lacks: program
        names:
          - '(?:.*/)?(?:\w+-(?:\w+-){1,3})?(?:gcc|g\+\+|cc|c\+\+|clang|clang\+\+|gfortran)(?:-[\d.]+)?'
          - '(?:.*/)?(?:cc1|cc1plus|g?make|as|ld)'
      - says: ["xcrun: error: invalid active developer path"]
        fix: Install Apple's command line tools with `xcode-select --install`.
        command: ""

  ninja-missing:
    summary: The build needs ninja, and none that works is on PATH.
    fix: >-
      Install ninja, and activate the environment: calling its python by path does not put its programs on PATH.
      {{ rebuilds }}
    command: "{{ rebuild or 'pip install ninja' }}"
    in_build: List ninja under `needs.pypi` in the recipe.
    passing: true
    in_a_warning: suspect
    signatures:
      - says:
          - "Ninja is required to load C++ extensions"
          - "unable to find a build program corresponding to 'Ninja"
          - "Could not {detect|find} Ninja {v|version }{:dotted}"
          - "Unable to JIT load the {...}op due to ninja not being installed"
          - "Command '['ninja', '--version']' returned non-zero"
          - "ninja' '--version' failed with"
          - "Error: {...}ninja {is not installed|not found|is not available|is required}"
          - NinjaNotFoundError
        unless_near: ["pip-build-env-{:path}' '--version'"]
      - lacks: program
        names: ['(?!.*pip-build-env)(?:.*/)?ninja(?:-build)?']

  program-missing:
    summary: The program {{ name.split('/')[-1] }} is needed, and is not on PATH.
    fix: Install it with the system's packages or from conda-forge, or load its module, and activate the environment in the job too.
    in_build: List it under `needs.conda` in the recipe.
    passing: true
    in_a_warning: suspect
    signatures:
      - says: ["CMake must be installed to build", "Could not find 'cmake' executable"]
        implies: {name: cmake}
        strength: general
        summary: A package has no wheel for this Python, and building it needs CMake, which is not on PATH.
        fix: Take a Python or a release for which it has a wheel. Or `pip install cmake`, with a C++ compiler at hand.
      - lacks: program
        names: ['(?:.*/)?(?:cmake|swig|protoc|ffmpeg|ffprobe|bazel|pkg-config|patchelf|mpirun|mpicc|mpicxx)']
        strength: general
      - says: ["cannot import name '{:proto_module}' from '{:module_head}.protos", "cannot import name '{:proto_module}'{end}"]
        implies: {name: protoc}
        unless_near: ["-packages/{tensorflow|tensorboard|google}/"]
        explains: [version-drift]
        summary: The project's .proto files have not been compiled to Python.
        fix: Run `protoc FOLDER/protos/*.proto --python_out=.` from the folder above the package, and then install it again.

  rust-missing:
    summary: A package has no wheel for this machine, and building it takes a Rust toolchain.
    fix: >-
      Take a release that has a wheel for this Python and glibc, which the command does for a whole list. Or install Rust:
      rustup and conda-forge's rust need no root.
    command: "{{ reinstall }}"
    in_build: List rust under `needs.conda` in the recipe.
    explains: [no-wheel-for-this-python]
    passing: true
    in_a_warning: suspect
    signatures:
      - says:
          - "{can't|cannot|could not} find Rust compiler"
          - "Cargo, the Rust package manager, is not installed"
          - "{requires|require|needs} {a |}Rust {and Cargo|toolchain|compiler}"
          - "Cargo metadata failed. Do you have cargo in your PATH"
          - "rustup could not choose a version of {cargo|rustc}"
          - "Rust {compiler |toolchain |}{not found|is not installed}{end}"
          - "rustc, the rust compiler, is not installed"
          - "requires rustc {:dotted} or newer"
      - lacks: program
        names: ['(?:.*/)?(?:cargo|rustc|maturin)']
      - lacks: module
        names: [setuptools_rust]

  python-headers-missing:
    summary: This Python{{ ' (' ~ python ~ ')' if python }} was installed without its C headers.
    fix: >-
      Have its development package installed (python3-devel or python3-dev). Without root, use a Python from conda or uv,
      which has them; so has the one that the command installs.
    command: "{{ reinstall }}"
    in_build: The project looks for a Python of its own choice. Give it the build's, as with -DPython_EXECUTABLE.
    passing: true
    in_a_warning: suspect
    signatures:
      - says:
          - "Could NOT find {Python|Python3|PythonLibs} (missing: {...}{INCLUDE_DIR|INCLUDE_DIRS|Development|LIBRARIES}"
          - "Python {development |}headers {are |}{not found|missing|required}"
          - "Python dependency not found"
          - "Cannot compile 'Python.h'"
      - lacks: header
        names: ['(?:.*/)?(?:Python|pyconfig|patchlevel|frameobject|structmember)\.h']
      - lacks: library
        names: ['python[\d.]*m?']

  system-headers-missing:
    summary: >-
      The build needs {{ ('the library ' if linked) ~ name if name else 'a library' }}, and its development files are not
      where the compiler looks.
    fix: >-
      {% if name == 'crypt.h' %}conda's compiler does not read /usr/include. Install conda-forge's libxcrypt, and put
      $CONDA_PREFIX/include on CPATH.{% else %}Have that library's -devel or -dev package installed. Without root, load its
      module or install it from conda-forge, and put its folders on CPATH and LIBRARY_PATH. If only an optional part needs it,
      turn that part off.{% endif %}
    command: "{{ rebuild if name == 'crypt.h' }}"
    in_build: >-
      A build sees none of the system's libraries. List the library under `needs.conda` in the recipe; --save-recipe writes
      one for a package.
    passing: true
    in_a_warning: suspect
    signatures:
      - says:
          - "No package '{name:word}' found"
          - "Package {name:word} was not found in the pkg-config search path"
          - "Package '{name:word}', required by '{:word}', not found"
          - "ERROR: Dependency '{name:word}' not found"
          - "headers or library files could not be found for {name:word}"
          - "{name:config_program} {executable |}not found"
          - "Please make sure the {...}development packages are installed"
          - "pkg-config could not find libraries"
          - "Could not find directory of OpenSSL installation"
          - "Cannot compile MPI programs"
          - "configure: error: {...}{headers|header|library|development files} {not found|missing|required}"
        unless_near: ["-- Checking for module"]
      - says: ["Could NOT find {name:system_package} (missing"]  # the harmless kind begins with two dashes
        near: ["CMake Error"]
      - lacks: header
        names:
          - '(?:E?GL|GLES\d?|GLFW|KHR|X11|xcb|SDL2?|vulkan|CL|cairo|freetype2?|glib[\w.-]*|gtk|dbus|alsa|pulse|curl|openssl|sasl)/.*'
          - '(?:boost|[Ee]igen3?|google|sparsehash|gflags|glog|opencv2?|libav\w+|libsw\w+|libxml2?|gsl|tbb|suitesparse|CGAL|pcl)/.*'
          - '(?:infiniband|rdma|numa|linux|asm|sys|gnu|bits|readline|uuid|yaml-cpp|leveldb|hdf5|mysql|OpenEXR|unicode|rpc)/.*'
          - '(?:crypt|zlib|bzlib|lzma|zstd|lz4|ffi|png|jpeglib|turbojpeg|tiffio|sqlite3|libaio|numa|mpi|omp|hdf5|H5\w+|lmdb|gmp)\.h'
          - '(?:cblas|lapacke?|fftw3|portaudio|sndfile|sox|n?curses|libpq-fe|yaml|lber|sql|cairo|ft2build|glib|libudev|snappy)\.h'
          - '(?:stdio|stdlib|limits|features|assert|string|math|pthread|xlocale|gdal|geos_c|proj|metis|cholmod|libunwind|elf)\.h'
      - lacks: header
        unless_near: ['#include "']  # the project's own
        when: not name.endswith('.o')
        strength: suspect
      - lacks: library
        implies: {linked: "yes"}
        strength: notice

  linker-sysroot-mismatch:
    summary: >-
      The compiler, the linker and the C library come from different places, as when conda's compiler or its Python's
      compiler_compat/ld meets the system's libraries.
    fix: >-
      Take all three from one place: move the environment's compiler_compat/ld aside and use the system's compiler, or use
      conda's with a sysroot_linux-64 {{ 'of ' ~ needed ~ ' or newer' if needed else "as new as the system's glibc" }}.
      {{ rebuilds }}
    command: "{{ rebuild or 'which -a ld gcc g++' }}"
    in_build: The project links the system's libraries or uses a linker of its own. Take /usr/lib and /lib64 out of its flags.
    explains: [glibc-too-old, system-headers-missing, binutils-too-old]
    passing: true
    in_a_warning: suspect
    signatures:
      - says:
          - "cannot find {/usr|}/lib{64|}/{...}lib{c|pthread|m|mvec|dl}{.so|_nonshared.a}"
          - "cannot find {/usr|}/lib{64|}/ld-linux"
          - "undefined reference to '{...}@GLIBC_PRIVATE"
          - "undefined reference to '__libc_csu_{init|fini}"
      - says:
          - "undefined reference to '{...}@GLIBC_{needed:dotted}"
          - "cannot find {crt1.o|crti.o|Scrt1.o|crtbeginS.o|crtbegin.o}"
          - "skipping incompatible {...}when searching for {-lc|-lm|-lpthread|/lib}"
        near: &conda-linker ["compiler_compat/ld", "conda{|_cos6|_cos7}-linux-gnu/bin/ld", "conda{|_cos6|_cos7}-linux-gnu-ld"]
      - says: ["warning: lib{c|m|dl|rt|pthread|gomp|stdc++|gcc_s}.so.{:number}, needed by {...}not found"]
        near: *conda-linker
        unless_near: ["libcufile.so"]
        explains: [libstdcxx-too-old]
      - lacks: library
        names: ['c|m|dl|rt|util|pthread|gcc|gcc_s|stdc\+\+|gomp|crypt']
        near: *conda-linker
      - says: ["compiler_compat/ld: {...}{file format not recognized|unrecognized option|bad value|unsupported|plugin}"]
        strength: notice
      - says: ["/usr/include/{...}fatal error: {bits|gnu|sys}/{:header}: No such file"]
        near: ["conda{|_cos6|_cos7}-linux-gnu"]
