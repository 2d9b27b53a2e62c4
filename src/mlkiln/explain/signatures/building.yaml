# CMake, the sources and the builder's resources. Public reports of them are in tests/explain/logs/.
format: 1
causes:
  out-of-memory:
    summary: A process ran out of memory, or was killed for using too much.
    fix: >-
      {% if jobs == '1' %}Even one compiler does not fit: ask{% else %}Run fewer compilers at
      once{{ ' than ' ~ jobs if jobs }} (MAX_JOBS, or -j), allowing 2 GB or more for each, or ask{% endif %}
      the scheduler for more memory. A login node may limit each user.
      {{ 'The command starts only as many as the memory allows.' if rebuild_by in ('build', 'run') and jobs != '1' }}
    command: >-
      {% if jobs == '1' %}{% elif rebuild_by in ('build', 'run') %}{{ rebuild }}
      {% else %}export MAX_JOBS={{ [jobs | int // 2, 1] | max if jobs else 2 }}{% endif %}
    in_build: Give the build more memory (see `ulimit -v`, or the job's --mem), or pass a lower --jobs.
    explains: [compiler-cuda-clash]
    in_a_warning: suspect
    signatures:
      - says:
          - "{Killed|已杀死} signal terminated program"
          - "Killed (program"
          - "{:compiler}: out of memory"
          - "died due to signal 9"
          - "killed by signal 9{end}"
          - "terminated with signal 9"
          - "virtual memory exhausted"
          - ": out of memory allocating {:number} bytes after"
          - "unable to execute command: Killed"
          - "LLVM ERROR: out of memory"
          - "Catastrophic error: out of memory"
          - "ptxas fatal : Memory allocation failure"
          - "{ld|ld.bfd|ld.gold|as}: {...}{memory exhausted|Cannot allocate memory}"
          - "{fork|vfork|posix_spawn|execv}: Cannot allocate memory"
          - "FAILED: [code=137]"
          - "*** [{...}] {Killed|Error 137}"
          - "Detected {:number} oom{-|_}kill event"
          - "Out of memory: {Kill|Killed} process"
          - "Exceeded job memory limit"
          - "{OOMKilled|TERM_MEMLIMIT}{:not_false}"
          - "line {:number}: {:number} Killed"
          - "Memory cgroup out of memory"
          - "Server terminated abruptly (error code: 14"
          - "failed to map segment from shared object: Cannot allocate memory"
        passing: true
      - says:
          - "Killed{end}"
          - "std::bad_alloc"
          - "MemoryError{end}"
          - "Cannot allocate memory"
          - "{exit code|exit status|non-zero code|exited with code}{|:} {137|-9}{:not_digit}"
          - "died with <Signals.SIGKILL"
        near: ["Building {CXX|CUDA|NVCC|C|wheel}", "FAILED:", "{nvcc|ninja|cc1plus|build_ext|make|Collecting|Downloading}"]
        unless_near: ["DUE TO {TIME LIMIT|PREEMPTION}"]
        passing: true
      - says: ["{Downloading|Using cached} {...}.whl{:same_package}{Killed|MemoryError}{end}"]
        passing: true
        summary: pip ran out of memory as it cached a large wheel.
        fix: Pass --no-cache-dir, with TMPDIR on a disk, or install where there is more memory.
        command: ""
      - says: ["DefaultCPUAllocator: {can't allocate|not enough} memory", "is killed by signal: Killed"]
        fix: Ask the scheduler for more memory, or use smaller batches and fewer workers. It is not the GPU's memory.
        command: ""
      - says: ["The paging file is too small for this operation", "[WinError 1455]"]
        explains: [shared-library-missing]
        summary: Windows ran out of virtual memory as each process loaded the CUDA libraries.
        fix: Use fewer loader workers, or enlarge the paging file.
        command: ""
      - says: ["failed to map segment from shared object"]
        strength: notice
        summary: A library could not be mapped. Virtual memory is limited, as on many login nodes, or its file system is mounted noexec.
        fix: Raise `ulimit -v` or the job's memory, or use a compute node. Otherwise move the environment, or TMPDIR, to another file system.
        command: ulimit -v
      - says: ["failed (exitcode: -9)", "exitcode : -9", "Killed{end}{:alone}", "exit code 137 (interrupted by signal 9"]
        unless_near: ["DUE TO {TIME LIMIT|PREEMPTION}"]
        strength: aside
        summary: The process was killed from outside, most often for using too much of the machine's memory, not the GPU's.
        fix: Ask for more memory (--mem, or the container's limit), or use fewer workers and smaller batches. For pip, pass --no-cache-dir.
        command: ""

  disk-full:
    summary: A file system or a quota is full{{ ', the one that holds /tmp' if temporary }}.
    fix: >-
      {% if temporary and not tmpdir %}Set TMPDIR to a folder on a large file system: compilers and pip put their intermediate files
      there, even when the build folder has room.
      {% else %}Free some space, or move the build folder, TMPDIR and pip's cache to scratch space.{% endif %}
      Then run it again.
    command: >-
      {% if temporary and not tmpdir %}mkdir -p "$PWD/tmp" && export TMPDIR="$PWD/tmp"{% else %}df -h . "${TMPDIR:-/tmp}" ~{% endif %}
    in_build: Free some space with `{{ invocation('clean') }}`, or set MLKILN_HOME to scratch space.
    explains: [submodule-missing, no-network, binary-too-large]
    in_a_warning: suspect
    signatures:
      - says: ["No space left on device", "Disk quota exceeded", 设备上没有空间]
        also_read: ["{ |'|/var}/{temporary:tmp}/"]
      - says: ["ptxas fatal : Internal error: writing file", "fatbinary fatal : Could not write file"]
        implies: {temporary: tmp}
        strength: notice

  binary-too-large:
    summary: The library grew past the 2 GiB that x86-64 code can address. No symbol is really missing.
    fix: >-
      Build only the architectures that you need, link the CUDA libraries dynamically, leave debug information out, and
      pass -Xfatbin -compress-all to nvcc.
    command: >-
      {% if rebuild %}{{ rebuild }}
      {% elif pytorch and not arch_list %}export TORCH_CUDA_ARCH_LIST={{ gpu_sm or '6.0 # for a P100' }}{% endif %}
    in_build: Pass fewer SMs to --arch.
    signatures:
      - says:
          - "relocation truncated to fit"
          - "relocation overflows omitted"
          - "relocation R_{:symbol} out of range"
          - "failed to convert GOTPCREL relocation"
          - "PC-relative offset overflow in"
          - "error: relocation overflow"

  submodule-missing:
    summary: >-
      {{ folder.rstrip('.') if folder else 'A folder of bundled sources' }} is empty or incomplete: the checkout lacks its submodules.
    fix: >-
      {{ 'See why the submodules were not all fetched' if fetched_submodules else 'Fetch the submodules' }}, or use the
      project's full release archive. The archives that GitHub makes of a tag leave them out.
    command: >-
      {{ 'git submodule status --recursive' if fetched_submodules else
      'git submodule sync --recursive && git submodule update --init --recursive' }}
    in_build: Run `git submodule update --init --recursive` in the folder given as --source, or use a full release archive.
    in_a_warning: suspect
    signatures:
      - says:
          - "does not contain a CMakeLists.txt file"
          - "Did you run 'git submodule update"
          - "Could not find any of CMakeLists.txt, Makefile"
          - "add_subdirectory given source '{folder:vendored}' which is not an existing directory"
          - "{Could not find|Cannot find source file:|No rule to make target} '{folder:vendored}"
          - "include could not find {load|requested} file: {folder:vendored}"
          - "source directory '{folder:vendored}' does not {exist|appear to contain}"
          - "{submodule|submodules} {not found|is missing|are missing|not initialized|is not initialized}"
          - "make/{mshadow|dmlc|ps}.mk: No such file"
          - "{Please run|Did you forget to run|forget to}{|:} 'git submodule {update|init}"
        also_read: ["{source directory|LICENSE.txt in} {folder:vendored}"]
      - lacks: header
        names:
          - '(?:dmlc|mshadow|nnvm|dlpack|ps|cutlass|cute|glm|tiny-cuda-nn|parallel_hashmap|flashinfer|fmt|pcg32|json)/.*'
          - '.*(?:third_party|3rdparty|thirdparty|third-party|external|extern|dependencies)/.*|cudnn_frontend\.h'
        explains: [cuda-library-missing]
      - says: ["Directory '{folder:path}' is not installable", "{folder:path} does not appear to be a Python project"]
        when: "'submodules' in folder or 'third' in folder or 'extern' in folder"
        explains: [installer-setup]

  cmake-too-new:
    summary: This CMake (4.0 or newer) no longer configures projects written for CMake before 3.5.
    fix: >-
      Use CMake 3 for this release{{ ', or set CMAKE_POLICY_VERSION_MINIMUM=3.5 in the environment' if not policy_minimum }}.
      {{ rebuilds if rebuild_by != 'run' }}
    command: >-
      {{ rebuild if rebuild_by in ('plan', 'build') else "pip install 'cmake<4'" }}
    in_build: Pin cmake to '<4' under `needs.pypi` in the recipe.
    signatures:
      - says:
          - "Compatibility with CMake < {:dotted} has been removed"
          - "add -DCMAKE_POLICY_VERSION_MINIMUM={:dotted} to try configuring anyway"
          - "may not be set to OLD behavior because this version of CMake no longer supports it"

  cmake-too-old:
    summary: >-
      The project needs {{ 'CMake ' ~ needed ~ ' or newer' if needed else 'a newer CMake' }}{{ ', and ' ~ found ~ ' ran' if found }}.
    fix: >-
      Put a newer CMake first on PATH; pip's needs no root. A setup.py may prefer a system `cmake3`, so give the
      new one that name too. Then delete the build folder. {{ rebuilds if rebuild_by != 'run' }}
    command: >-
      {% if rebuild_by in ('plan', 'build') %}{{ rebuild }}
      {% else %}pip install 'cmake>={{ needed or '3.27' }}{{ '' if needed is within('>=4') else ',<4' }}'{% endif %}
    explains: [toolkit-not-found]
    in_build: Ask for cmake '>={{ needed or '3.27' }}' under `needs.pypi` in the recipe.
    in_a_warning: suspect
    signatures:
      - says:
          - "CMake {needed:dotted}{|...}{:range_end} or higher is required"
          - "no cmake or cmake3 with version >= {needed:dotted}"
          - "CMake {version |}>= {needed:dotted} is required"
          - "requires the language dialect 'CUDA{:number}"
          - "{CUDA|CXX}_STANDARD is set to invalid value"
          - "Unknown CMake command '{add_link_options|add_compile_definitions|target_link_options|target_link_directories|cmake_path}"
          - "{list|string|file} does not recognize sub-command"
          - "{requires|need} CMake {version |}{>= |}{needed:dotted}{ or|+| and| is}"
          - "CMake {version |}must be at least {needed:dotted}"
          - "Policy 'CMP{:number}' is not known to this version of CMake"
          - "CUDA_cublas_device_LIBRARY (ADVANCED)"
          - "By not providing 'FindCUDAToolkit.cmake' in CMAKE_MODULE_PATH"
        also_read: ["You are running version {found:dotted}"]
      - says: ["Could not find cmake module file: CMakeDetermineCUDACompiler.cmake"]
        implies: {needed: "3.8"}

  stale-cmake-cache:
    summary: The build folder holds a CMake cache from another generator, compiler or place.
    fix: Delete the build folder, or its CMakeCache.txt and CMakeFiles, and configure again.
    command: rm -r build/CMakeCache.txt build/CMakeFiles
    in_build: Pass --rebuild, and remove any CMakeCache.txt from the sources.
    signatures:
      - says:
          - "Does not match the {generator|platform|toolset} used previously"
          - "is different than the directory {...}where CMakeCache.txt was created"
          - "used to generate cache"
          - "Make command was: {...}pip-build-env-{:word}"
          - "pip-build-env-{:path}{: not found|: No such file}"
          - "pip-build-env-{:path}' '--version' failed with"
          - "could not load cache"
      - says: ["No rule to make target '{Makefile|install}'", "ninja: error: loading 'build.ninja'"]
        near: ["{cmake|cmake3} --build"]
        unless_near: ["{CMake Error|Configuring incomplete}"]
        summary: An earlier configure failed and left its cache, so this run skipped configuring.
      - says: ["You have changed variables that require your cache to be deleted"]
        strength: suspect

  no-network:
    summary: Something had to be downloaded, and the network cannot be reached from here.
    fix: >-
      {% if six %}NNPACK downloads six: set PYTHON_SIX_SOURCE_DIR to a local copy, or set USE_NNPACK=0.
      {% else %}Download it where there is a network and supply it locally, or
      {{ 'check the proxy that is set' if proxy else 'set https_proxy if the site has a proxy' }}.
      {% endif %} Leave TLS checking on. `{{ invocation('fetch') }}` gathers a whole build's inputs for an offline machine.
    command: "{% if six %}export USE_NNPACK=0{% endif %}"
    in_build: >-
      The project downloads something in mid-build. Add it to the recipe's `sources`, or turn off the part that needs it.
    explains: [submodule-missing, no-matching-release]
    in_a_warning: suspect
    signatures:
      - says:
          - "Each download failed"
          - "error: downloading '{...}' failed"
          - "{Could not|Couldn't|Unable to|Failed to} resolve {host|hostname|proxy|host address}"
          - "Temporary failure {in name resolution|resolving}"
          - "Name or service not known"
          - "Network is unreachable"
          - "Failed to connect to {...}port {443|80|9418}"
          - "Failed to establish a new connection"
          - "Failed to clone repository"
          - "CondaHTTPError: HTTP 000"
          - "urlopen error {...}{timed out|refused|reset by peer|Tunnel connection failed|Cannot assign}"
          - "{ConnectTimeout|ConnectTimeoutError|ReadTimeoutError}: HTTPSConnectionPool"
          - "We couldn't connect to 'http{...} to load"
          - "RPC failed; {result=|curl }{6|7|28|56}{:not_digit}"
          - "clone of '{...}' into submodule path '{:path}' failed"
          - "unable to access '{...}{timed out|Connection refused|CONNECT|GnuTLS recv error}"
          - "Network connectivity is disabled"
          - "Cannot connect to proxy"
          - "status_code: {5|6|7|28}{:not_digit}"
          - "fatal: transport '{http|https|git|ssh}' not allowed"  # inside an mlkiln build
        unless_near:
          - "{[c10d]|NCCL WARN|TCPStore|gloo/transport}"
          - "{404 Not Found|returned error: 404|returned error: 403|hash mismatch|not found in upstream}"
        also_read: ["{six:six}{-download|-1}"]
        passing: true
      - says: ["after connection broken by '{NewConnectionError|ConnectTimeoutError|ProxyError|NameResolutionError}"]
        strength: notice  # pip words it as a warning, and then blames the package
        passing: true
        summary: &no-index The installer cannot reach its index. The package may well exist.
        fix: &reach-it >-
          Install where there is a network, such as a login node, or {{ 'correct the proxy that is set' if proxy else 'set https_proxy' }},
          or name the site's mirror with --index-url. `{{ invocation('fetch') }}` gathers inputs for an offline machine.
      - says:
          - "{CERTIFICATE_VERIFY_FAILED|CondaSSLError|invalid peer certificate|There was a problem confirming the ssl certificate}"
          - "the ssl module in Python is not available"
        strength: notice
        passing: true
        summary: The server's certificate cannot be checked, so nothing can be downloaded.
        fix: >-
          Name the site's CA bundle in SSL_CERT_FILE, REQUESTS_CA_BUNDLE and PIP_CERT. If this Python has no ssl module or a very
          old one, use one from conda, activated. Leave TLS checking on.
      - says: ["Could not fetch URL"]
        unless_near: ["404 Client Error", "ssl certificate", "ssl module"]
        strength: notice
        passing: true
        summary: *no-index
        fix: *reach-it
