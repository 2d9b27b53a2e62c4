# pip, uv and setuptools. Public reports of them are in tests/explain/logs/.
format: 1
causes:
  build-isolation:
    summary: >-
      {% set module = name or 'torch' %}
      {% if isolation_off and not isolated %}The build imports {{ module }}, which this environment lacks.
      {% else %}The build imports {{ module }} and does not declare it. pip and uv build in a private environment, which
      does not see what you have installed.{% endif %}
    fix: >-
      {% set module = (name or 'torch').split('.')[0] %}
      {% if (isolation_off or under_run) and not isolated %}Install the package that has {{ module }} first, in a command
      of its own, with the Python that builds.
      {% elif isolation_off %}The log shows a private environment all the same: a nested pip or another command made it.
      Install this package by itself, once {{ module }} is there.
      {% else %}Install the package that has {{ module }} first, and then build with --no-build-isolation.{% endif %}
      {% if module == 'torch' and (isolation_off or under_run) %}The command fetches a torch for the build itself.
      {% elif module == 'torch' %}The command builds that way, with an nvcc and a GCC that match torch.{% endif %}
    command: >-
      {% if (name or 'torch').split('.')[0] == 'torch' and not (isolation_off or under_run) %}
      {{ invocation('run') }} -- pip install {{ project }}{% else %}
      {{ invocation('build') }} --package {{ project }} {{ target_flags }}{% endif %}
    in_build: List the package that has {{ name or 'torch' }} under `needs.pypi` in the recipe.
    passing: true
    in_a_warning: suspect
    signatures:
      - says:
          - "Unable to pre-compile ops without torch installed"
          - "{requires|needs} {PyTorch|torch}{...} {being|to be} installed"
          - "{PyTorch|torch} {is not installed|not found|must be installed|is required to build|could not be imported}"
          - "{Please|must|need to} install {PyTorch|torch} {first|before}"
          - "{Unable to|Could not|Cannot|Failed to} import {PyTorch|torch}"
        implies: {framework: pytorch}
        near: &building
          - "pip-build-env-"
          - "/builds-v0/"
          - "/build-env-"
          - "{build_meta|pyproject_hooks|_in_process.py|get_requires_for_build}"
          - "Getting requirements to build"
          - "{Preparing|Preparing wheel|Preparing editable} metadata"
          - "{build backend|Backend subprocess|PEP 517|subprocess-exited-with-error}"
          - "setup.py {egg_info|bdist_wheel}"
      - says: ["depends on '{name:package}', but doesn't declare it as a build dependency"]
      - lacks: module
        near: *building
      - says: ["Could not find a package configuration file provided by 'Torch"]
        near: ["pip-build-env-", "/builds-v0/"]
        implies: {framework: pytorch}

  setuptools-too-new:
    summary: >-
      This code uses {{ name or 'a part of setuptools' }}, which
      {{ 'setuptools ' ~ removed_in ~ ' removed' if removed_in else 'newer releases of setuptools refuse' }}.
    fix: >-
      {% if removed_in and setuptools is within('<' ~ removed_in) and not isolated %}The log names setuptools
      {{ setuptools }}, which has it. Check that this Python imports that one.
      {% else %}Use {{ 'a setuptools below ' ~ removed_in if removed_in else "a setuptools of the project's time" }}.
      {% if isolated %}A private build environment takes the newest, whichever you have installed.{% endif %}{% endif %}
      {{ rebuilds }}
    command: >-
      {% if rebuild %}{{ rebuild }}
      {% elif removed_in and setuptools is not within('<' ~ removed_in) %}pip install 'setuptools<{{ removed_in }}'{% endif %}
    in_build: Pin setuptools to {{ "'<" ~ removed_in ~ "'" if removed_in else 'an older release' }} under `needs.pypi` in the recipe.
    explains: [build-isolation]
    passing: true
    in_a_warning: suspect
    signatures:
      - says: ["cannot import name 'packaging' from 'pkg_resources'", "module 'pkg_resources' has no attribute 'packaging"]
        implies: {removed_in: "70", name: pkg_resources.packaging}
      - lacks: module
        names: [pkg_resources]
        implies: {removed_in: "82"}
      - lacks: module
        names: ['setuptools\.(?:command\.(?:test|upload|register|bdist_wininst)|extern.*|py\d\dcompat|dep_util)', 'pkg_resources\..*', 'distutils\.(?:msvccompiler|command\.bdist_\w+)']
      - says:
          - "use_2to3 is invalid"
          - "module 'distutils' has no attribute 'version"
          - "module 'setuptools._distutils' has no attribute 'version"
          - "cannot import name '{name:symbol}' from 'setuptools.command.{easy_install|develop|install}"
          - "cannot import name '{Feature|convert_path}' from 'setuptools"
          - "'extras_require' must be a dictionary whose values are"
          - "'install_requires' must be a string or {list|iterable} of strings containing valid"
          - "Invalid dash-separated {key|options}"
          - "canonicalize_version() got an unexpected keyword argument 'strip_trailing_zero"
          - "Multiple top-level {packages|modules} discovered in a flat-layout"
          - "{setuptools|pkg_resources}.{...}InvalidVersion: Invalid version"
          - "{option --install-layout|option --install-dir|option --script-dir} not recognized"
          - "Compiler.__init__() takes from"

  setuptools-too-old:
    summary: The setuptools in use{{ ' (' ~ setuptools ~ ')' if setuptools }} is too old for this Python or this package.
    fix: >-
      Upgrade setuptools{{ ' to ' ~ needed ~ ' or newer' if needed and setuptools is not within('>=' ~ needed) }}, with pip and wheel.
      {% if isolated %}Here the package itself pins an old one for its build, most likely because that release is older
      than this Python: take a newer release, or an older Python, as the command does.{% endif %}
    command: "{{ reinstall if isolated else 'python -m pip install --upgrade pip setuptools wheel' }}"
    in_build: Ask for a newer setuptools under `needs.pypi` in the recipe, or pass an older --python.
    explains: [build-isolation]
    passing: true
    in_a_warning: suspect
    signatures:
      - says:
          - "module 'pkgutil' has no attribute 'ImpImporter"
          - "'FileFinder' object has no attribute 'find_module"
          - "module 'importlib._bootstrap' has no attribute 'SourceFileLoader"
          - "module 'setuptools.build_meta' has no attribute '{__legacy__|build_editable|get_requires_for_build_editable}"
          - "build backend is missing the 'build_editable' hook"
          - "cannot import name '{find_namespace_packages|SetuptoolsDeprecationWarning}"
          - "module 'setuptools' has no attribute 'find_namespace_packages"
          - "setuptools{...} is too old"
          - "{requires|need|needs} setuptools{ |}>={ |}{needed:version}{...}{upgrade|found|installed}"
          - "configuration error: 'project' must not contain {...}license-files"
      - says: ["'project.license' must be valid exactly by one definition", "invalid pyproject.toml config: 'project.license'"]
        implies: {needed: "77"}
      - lacks: module
        names: ['distutils(?:\.(?:core|util|version|cmd|spawn|sysconfig|errors))?', 'setuptools\.(?:build_meta|command\.(?:build|bdist_wheel)|errors)']

  wheel-for-another-python:
    summary: >-
      {% if refused and not python %}The wheel is for Python {{ built_for[0] }}.{{ built_for[1:] }} on one platform, and this
      Python or this system is another.
      {% elif built_for %}This was built for Python {{ built_for[0] }}.{{ built_for[1:].lstrip('.') }}, and another Python
      {{- ' (' ~ python ~ ')' if python and python.replace('.', '') != built_for.replace('.', '') }} is using it.
      {% else %}This was built for another Python than the one that is using it.{% endif %}
    fix: >-
      Take the file whose cp tag is that of `python -V`, or use the Python that it was built for. Call pip as
      `python -m pip`, since `pip` may belong to another.
      {% if refused %}The name must also end in your system: win_amd64 for Windows, manylinux for Linux. If both are right, upgrade pip. If `pip debug --verbose` then still lacks the file's platform tag, the
      system is 32-bit, of another processor, or has too old a glibc (manylinux2014 needs 2.17, as on CentOS 7): take an older
      release, or use a container.{% endif %}
    command: "{{ reinstall }}"
    in_build: Remove prebuilt modules from the sources, and make the project use the build's Python.
    passing: true
    in_a_warning: suspect
    signatures:
      - says:
          - "Python version mismatch: module was compiled for Python {built_for:dotted}"
          - "module was compiled for Python {built_for:dotted}, but the interpreter"
          - "{no wheels|wheels} with a matching Python {ABI|version|implementation} tag"
          - "only has wheels with the following Python {ABI|implementation} {tag|tags}"
          - "{.so|.so.1}: undefined symbol: {Py|_Py}{:symbol}"
      - says: ["-cp{built_for:number}-{...}.whl is not a supported wheel on this platform"]
        unless_near: ["{win_amd64|win32|macosx|aarch64}{...}.whl is not"]
        also_read: ["manylinux_2_{minor}_{...} is not a supported wheel"]
        implies: {refused: "yes"}
        # The installer says no more, so the Python is blamed where the glibc is not.
        when: >-
          (python and python.split('.')[:2] | join != built_for)
          or (not python and (minor | default(0) | int <= 17 or glibc is within('>=2.' ~ minor)))
        explains: [glibc-too-old]
      - says: [".whl is not a supported wheel on this platform"]
        strength: symptom
        summary: The wheel's name has the tags of another Python or platform than this one.
        fix: >-
          Take the file whose tags `pip debug --verbose` lists: the same Python version, operating system and processor, and
          64-bit. Upgrade pip first.
      - says: ["is for Python {built_for:dotted}, and the wheel is for {python:dotted}"]
        fix: Remove prebuilt modules from the sources, and make the project use the build's Python.
        command: ""
      - says: ["uses Python's C API, so the tag py3-none is wrong"]
        summary: The wheel's tag admits any Python, and its code is for one.
        fix: "Set `wheel.python_abi: true` in the recipe."
        command: ""
        in_build: ""
      - says:
          - "mach-o file, but is an incompatible architecture"
          - "{wrong ELF class: ELFCLASS|is not a valid Win32 application}{32|64|}"
        explains: [shared-library-missing]
        summary: The library is for another processor or word size than this Python.
        fix: Use a 64-bit Python for this processor (arm64 on an Apple chip), and install everything afresh with --no-cache-dir.
      - says: ["compiletime version {built_for:dotted} of module '{:module}' does not match runtime version {python:dotted}"]
        strength: suspect
      - lacks: module
        names:
          - 'numpy\._?core\._multiarray_umath|onnxruntime\.capi\.onnxruntime_pybind11_state'
          - 'tensorflow\.python\._pywrap_\w+|pydantic_core\._pydantic_core|pandas\._libs\.\w+'
        unless_near: ["DLL load failed", "cannot open shared object file"]
        strength: general
        explains: [installation-broken, checkout-shadows-package]
        summary: The package's compiled part is absent, or is for another Python or system, as when its folder was copied or is on PYTHONPATH.
        fix: >-
          Reinstall it with the Python that runs it, and unset PYTHONPATH. For a bundle, install in an image of the target, or pass
          pip its --platform and --python-version.

  requirements-from-another-machine:
    summary: The list names files or builds that exist only on the machine where it was frozen.
    fix: >-
      Delete everything from the @ on in lines with file://, the build strings of a conda export (`conda env export
      --no-builds` leaves them out), and packages that only the other system has. The command reads such
      a list as it is.
    command: >-
      {{ invocation('install') }} --requirements {{ 'environment.yml' if exported else 'requirements.txt' }}
      --prefix env {{ target_flags }}
    passing: true
    signatures:
      - says:
          - "No such file or directory: '{...}{/conda-bld/|/croot/|/feedstock_root/|/tmp/build/|/ci/|/ci_3|/perseverance-python-buildout/}"
          - "No such file or directory: '{...}_{:number}/work"
          - "Distribution not found at: file://{...}/work"
        near: ["{Processing|install packages|file://}"]
      - says: ["{satisfies the requirement|No matching distribution found for} {pkg-resources==0.0.0|pkg_resources==0.0.0|pywin32|python-apt|mkl-service|mkl-fft|conda==|anaconda-client|ubuntu-|apturl|cloud-init}"]
      - says: ["{ResolvePackageNotFound|PackagesNotFoundError}:{lines}- {:word}={=|}{:word}={:word}"]
        implies: {exported: "yes"}
      - says: ["= is not a valid operator. Did you mean =="]
        summary: pip was given a list in conda's format.
        fix: Give it to `conda create --file`, or write each line as name==version. The command reads it as it is.

  cross-device-link:
    summary: A file was renamed from one file system to another, which the kernel refuses.
    fix: >-
      Keep TMPDIR and pip's cache on one file system{{ ' (the TMPDIR that you set is on another)' if tmpdir }}, or pass
      --no-cache-dir to pip. {{ rebuilds }}
    command: "{{ rebuild if rebuild_by == 'build' else 'pip install --no-cache-dir ' ~ project }}"
    in_build: The project renames a file out of the build tree. Patch it to use shutil.move.
    passing: true
    in_a_warning: suspect
    signatures:
      - says: ["Invalid cross-device link", "Errno 18] Cross-device link"]
        unless_near: ["falling back to full copy"]
