# What pip, uv and conda cannot find, resolve or write. Public reports of them are in tests/explain/logs/.
format: 1
causes:
  wrong-package-name:
    summary: "{{ wanted or 'That' }} is not the name of the package on the index."
    fix: Ask for {{ right or right_name(wanted) or 'the name that the project gives' }} in its place, in the list too.
    command: "{{ reinstall }}"
    explains: [no-matching-release, no-wheel-for-this-python]
    passing: true
    signatures:
      - says: ["You tried to install '{wanted:package}'. The package named for {:word} is '{right:package}"]
      - says: ["The '{wanted:package}' PyPI package is deprecated, use '{right:package}"]
      - says: ["The 'tensorflow-gpu' package has been removed", "tensorflow-gpu-2.12.0.tar.gz"]
        implies: {framework: tensorflow, wanted: tensorflow-gpu, right: "'tensorflow[and-cuda]'"}
        explains: [setuptools-too-new]
        summary: "{{ wanted }} 2.12 is a stub that fails on purpose. Plain tensorflow has the GPU code from 2.1."
      - says: &not-found
          - "Could not find a version that satisfies the requirement {wanted:package}{:extras}{spec}"
          - "No matching distribution found for {wanted:package}{:extras}{spec}"
          - "there is no version of {wanted:package}{:extras}{spec}"
          - "Because {wanted:package} was not found in the {package registry|provided package locations}"
        when: right_name(wanted)
      - says: ["No module named '{common|dual|tight|prox}'"]
        near: ["paddle/__init__.py", "paddle\\__init__.py", "paddle-1.0.2"]
        implies: {framework: paddle, wanted: paddle}
        explains: [module-missing, build-isolation]
        fix: Uninstall paddle, which is another project, and install paddlepaddle or paddlepaddle-gpu.

  build-only-on-another-index:
    summary: "{{ wanted }}{{ spec }} is published only on its maker's own index, which the installer was not given."
    fix: >-
      {% set variant = (spec or '').partition('+')[2] or 'nightly/cu128' %} {% set how = known_package(wanted).index %}
      {% if how %}Name that index: {{ how.replace('VARIANT', variant) }}.
      {% else %}Give pip the index that the project's README names, with --extra-index-url or -f, or drop the + and what
      follows it from the pin.{% endif %}
      {% set pythons = absence(wanted, spec, offered, ignored).pythons %}
      {% if pythons %}That release is for Python {{ pythons }}.{% else %}It must have a wheel for this Python.{% endif %}
    command: "{{ reinstall if framework == 'pytorch' }}"
    explains: [no-matching-release]
    passing: true
    signatures:
      - says: *not-found
        also_read: &offers
          - "(from versions: {offered})"
          - "that require a different python version: {ignored}"
        when: absence(wanted, spec, offered, ignored).reason == 'index' and not unreachable
      - says: ["is only a placeholder project on PyPI", "This package is hosted on NVIDIA Python Package Index"]
        summary: The package on the usual index is only a placeholder for the one on NVIDIA's.
        fix: >-
          Run `pip install nvidia-pyindex` first, in a command of its own, or give NVIDIA's index to --extra-index-url. The same
          message comes if that index has no wheel for this Python or system: use Linux, and a Python that its page lists.
        command: ""
      - says: ["Packages installed from PyPI cannot depend on packages which are not also hosted on PyPI"]
        summary: A release on the index names a dependency by its address, which pip refuses. pip often gets to such an old release by backtracking.
        fix: >-
          Install that dependency first by its address, or give pip the maker's page with -f so that a later release fits.
          {{ gpu_build if framework == 'jax' }}
        command: ""

  python-too-new:
    summary: >-
      {% set why = absence(wanted, spec, offered, ignored) %}
      {{ wanted }}{{ spec }} is older than this Python{{ ' (' ~ python ~ ')' if python }}, for which the releases begin at
      {{ why.lowest or 'a later one' }}.
    fix: >-
      {% set why = absence(wanted, spec, offered, ignored) %}
      Make an environment with {{ 'Python ' ~ why.pythons if why.pythons else "an older Python, of that release's time" }}
      (`conda create -n NAME python=VERSION` needs no root), or raise the pin to {{ why.lowest or 'a later release' }} if the
      code allows. The command chooses the Python by itself.
    command: "{{ reinstall }}"
    in_build: Pass an older --python.
    explains: [no-matching-release, no-wheel-for-this-python, build-isolation, version-drift]
    passing: true
    in_a_warning: suspect
    signatures:
      - says: *not-found
        also_read: *offers
        when: absence(wanted, spec, offered, ignored).reason == 'python-too-new'
      - lacks: attribute
        when: &python-removed change_of(name) and change_of(name).package == 'python' and change_of(name).row.removed
        summary: &removed-from-python >-
          {{ importer or 'The code' }} uses {{ as_written(name) }}, which Python {{ limit_of(name) }} removed.
        fix: &older-python >-
          Use a Python older than {{ limit_of(name) }}, or a newer release of {{ importer or 'that code' }}. {{ in_the_code }}
      - lacks: module
        when: *python-removed
        summary: *removed-from-python
        fix: *older-python
      - says:
          - "Cannot install on Python version {python:dotted}; only versions {pythons} are supported"
          - "requires a different Python: {python:dotted} not in '{pythons}"
        when: is_above(python, pythons)
        summary: The package is for Python {{ pythons }}, and this is {{ python }}.
        fix: &such-a-python >-
          Make an environment with such a Python (`conda create -n NAME python=VERSION` needs no root), or take a release
          of the package for this one. The command chooses the Python by itself.
      - says: ["SyntaxError: invalid syntax"]
        near: ["{, |(}async{)|=|,}"]
        summary: The code uses `async` as a name, which Python 3.7 made a keyword.
        fix: Use Python 3.6, or a newer release of that package.
      - says: ["mutable default {...} for field {:symbol} is not allowed: use default_factory"]
        summary: Python 3.11 refuses a kind of default in a dataclass that earlier ones took.
        fix: Use Python 3.10, or a newer release of that package.
      # https://docs.python.org/3/whatsnew/
      - says:
          - "longintrepr.h{:|'} {No such file|file not found}"
          - "has no member named '{tp_print|exc_type|ob_digit|curexc_type|curexc_traceback|use_tracing}'"
          - "invalid use of incomplete {type|typedef} 'PyFrameObject"
          - "too few arguments to function '{int |}_PyLong_AsByteArray"
          - "is newer than PyO3's maximum supported version"
        explains: [system-headers-missing]
        summary: This release has no wheel for this Python, and its source is written for an older Python's C interface.
        fix: Make an environment with an older Python, of that release's time, or raise the pin. The command chooses the Python by itself.
      # https://github.com/tensorflow/tensorflow/issues/63548 and GrahamDumpleton/wrapt#231
      - says: ["this __dict__ descriptor does not support '_{Dict|Tuple}Wrapper"]
        implies: {framework: tensorflow}
        summary: TensorFlow's wrappers clash with wrapt 1.15 and later, under Python 3.12 or typing-extensions 4.6.
        fix: Set WRAPT_DISABLE_EXTENSIONS=true, or install wrapt 1.14.1.
        command: export WRAPT_DISABLE_EXTENSIONS=true
      - says: ["Missing parentheses in call to 'print'"]
        summary: The code is written for Python 2.
        fix: Take a later release of it, or write print(...) there, or use Python 2.7. If pip fetched it, check its name.
      - says: ["Dynamo is not supported on Python {python:dotted}+", "Python {python:dotted}+ not yet supported for torch.compile"]
        implies: {framework: pytorch}
        summary: This PyTorch cannot compile under Python {{ python }}.
        fix: Upgrade PyTorch, use an older Python, or do without torch.compile.

  python-too-old:
    summary: >-
      {% set why = absence(wanted, spec, offered, ignored) %}
      For this Python{{ ' (' ~ python ~ ')' if python }} and system the releases of {{ wanted }} end at
      {{ why.highest or 'an earlier one' }}, and {{ spec or 'a later one' }} is asked for.
    fix: >-
      {% set why = absence(wanted, spec, offered, ignored) %}
      Make an environment with {{ 'Python ' ~ why.pythons if why.pythons else 'a newer Python' }}
      (`conda create -n NAME python=VERSION` needs no root), or lower the pin to {{ why.highest or 'what is offered' }}.
      If the Python is new enough, upgrade pip; if that changes nothing, the later wheels need a newer glibc or another
      platform, or a mirror lacks them. The command chooses the Python by itself.
    command: "{{ reinstall }}"
    in_build: Pass a newer --python.
    explains: [no-matching-release, no-wheel-for-this-python, build-isolation, version-drift]
    in_a_warning: suspect
    signatures:
      - says: *not-found
        also_read: *offers
        when: absence(wanted, spec, offered, ignored).reason == 'python-too-old'
        passing: true
      - lacks: attribute
        when: &python-added change_of(name) and change_of(name).package == 'python' and change_of(name).row.added
        summary: &added-to-python >-
          {{ importer or 'The code' }} uses {{ as_written(name) }}, which this Python lacks and {{ limit_of(name) }} has.
        fix: &newer-python >-
          Use Python {{ limit_of(name) }} or newer, or an older release of {{ importer or 'that code' }}.
      - lacks: module
        when: *python-added
        summary: *added-to-python
        fix: *newer-python
      - says:
          - "requires a different Python: {python:dotted} not in '{pythons}"
          - "requires Python '{pythons}' but the running Python is {python:dotted}"
          - "Python version ({python:dotted}) does not satisfy Python{pythons}"
          - "Because {...}requires Python {pythons}"
        when: not is_above(python, pythons)
        passing: true
        summary: The package is for Python {{ pythons }}, and this is {{ python or 'another' }}.
        fix: *such-a-python
      - says: ["{wanted:first_package} {release:dotted} does not provide the extra '{extra:gpu_extra}"]
        strength: notice
        summary: pip took {{ wanted }} {{ release }}, which is too old to have the extra {{ extra }}, and so installed no CUDA library.
        fix: >-
          Most often this Python is too old for later releases: make an environment with Python 3.11, on Linux or WSL2, and
          install it there with no old pin.
      - says: ["{wanted:first_package} {release:dotted} does not {provide|have} {the|an} extra {named |}'{extra:word}"]
        strength: aside
        summary: pip took {{ wanted }} {{ release }}, which has no extra named {{ extra }}, and so left those packages out.
        fix: >-
          Take a release that has it, which may need a newer Python, or use the name that this release gives it. Or install
          those packages yourself first, such as the framework's CUDA build.
      - says: ["TypeError: '{type|ABCMeta}' object is not subscriptable"]
        implies: {needed: "3.9"}
        when: python is within('<3.9')
        summary: &newer-syntax The code is written for Python {{ needed }} or newer.
        fix: &for-the-syntax Use Python {{ needed }} or newer, or an older release of the package that the traceback ends in.
      - says: ["unsupported operand type(s) for {:bar}: '{type|_GenericAlias|types.GenericAlias|ABCMeta}' and"]
        implies: {needed: "3.10"}
        summary: *newer-syntax
        fix: *for-the-syntax
      - says: ["future feature annotations is not defined", "Python version >= {needed:dotted} required"]
        implies: {needed: "3.7"}
        summary: *newer-syntax
        fix: *for-the-syntax
      - says: ["-packages/{module:path}', line {:number}{lines}SyntaxError: invalid syntax"]
        unless_near: ["async"]
        when: python is within('<3.10')
        strength: general
        summary: An installed package is written for a newer Python than this one ({{ python }}).
        fix: Use a newer Python, or upgrade pip and install the package again, so that it takes a release for this one.
      - says: ["TypeError: unhashable type: 'list'"]
        near: [_remove_dups_flatten, _deduplicate]
        summary: Python 3.9.0 and 3.9.1 have a fault in `typing`, which this package meets as it is imported.
        fix: Use a later Python 3.9, or a newer Python.

  pip-too-old:
    summary: This pip is too old to read today's packages, or to see their wheels.
    fix: Upgrade pip, best in a virtual environment, and install again. With Python 2 or 3.5, use a newer Python too.
    command: python -m pip install --upgrade pip setuptools wheel
    explains: [no-matching-release, no-wheel-for-this-python, module-missing, version-drift]
    passing: true
    signatures:
      - says: ["/pip/{basecommand|req|util|index|wheel|download}.py', line", "/pip/_vendor/pytoml/"]
        unless_near: ["Permission denied", "No space left", "timed out", MemoryError, "Could not find"]
        near: ["{TypeError|AttributeError|ValueError|TomlError|KeyError}:"]
        strength: general
      - says: *not-found
        also_read: *offers
        when: absence(wanted, spec, offered, ignored).reason == 'pip'
      - says: ["You are using pip version {pip:dotted}"]
        near: ["Could not find a version", "is not a supported wheel", "egg_info' failed"]
        when: pip is within('<19.3')
        strength: general
      - says: ["You are using pip version {pip:dotted}"]
        near: ["No module named '{skbuild|setuptools_rust}"]
        when: pip is within('<20.3')
        explains: [build-isolation, rust-missing]

  pip-too-new:
    summary: From 24.1, pip refuses releases whose metadata has a malformed version or requirement.
    fix: Use pip 24.0 for this list, or take a later release of that package.
    command: python -m pip install 'pip<24.1'
    explains: [no-matching-release, python-too-new, python-too-old, conflicting-requirements]
    passing: true
    in_a_warning: error
    signatures:
      - says: ["Please use pip<24.1 if you need to use this version"]

  no-matching-release:
    summary: >-
      {% set why = absence(wanted, spec, offered, ignored) %}
      {% if why.reason == 'gap' %}The index has no {{ wanted }}{{ spec }} for this Python and system, though it has releases
      from {{ why.lowest }} to {{ why.highest }}.
      {% elif why.reason == 'none' and not known_package(wanted).names %}The index has no release of {{ wanted }} at all: it is
      not published there under that name, or only for another Python or system.
      {% else %}The index has no {{ wanted }}{{ spec }} for this Python{{ ' (' ~ python ~ ')' if python }} and system.{% endif %}
    fix: >-
      {% set why = absence(wanted, spec, offered, ignored) %} {% set package = known_package(wanted) %}
      {% if why.reason == 'gap' %}Pin {{ why.nearest }}, the nearest: the wanted one was withdrawn, never published or has
      no wheel for this Python.
      {% elif (why.pythons or package.stops) and not spec %}It has no wheel for this Python or this platform. On x86-64, the
      Python is too new or a 32-bit one: make an environment with an
      older 64-bit Python (`conda create -n NAME python=3.11`), and upgrade pip.
      {% elif why.pythons %}That release is for 64-bit Python {{ why.pythons }}: make an environment with one
      (`conda create -n NAME python=VERSION`), and upgrade pip.
      {% elif package.names %}Use a system and a 64-bit Python that its page lists, most often an older one, and upgrade pip.
      {% else %}Check the name. A frozen list often names what its author installed from Git, conda or a folder, and the index
      never had: delete that line, and if the code imports it, install it from its repository (`pip install git+URL`) or
      conda. If the index does have it, use a 64-bit Python that its page lists, most often an older one, and upgrade pip.
      {% endif %} {{ package.note }}
      {% if package.index and spec and why.reason != 'gap' %}For a build of its maker's index, {{ package.index }}.{% endif %}
    command: "{{ reinstall }}"
    in_build: Correct that requirement under `needs.pypi` in the recipe, or pass another --python.
    passing: true
    signatures:
      - says: *not-found
        near: ["{--index-url|Looking in indexes:} https://download.pytorch.org/whl/{variant:word}"]
        also_read: *offers
        implies: {framework: pytorch}
        when: not unreachable and absence(wanted, spec, offered, ignored).reason in ('none', 'unknown')
        strength: general
        summary: PyTorch's {{ variant }} index, the only one that pip was given, has no {{ wanted }} for this Python and system.
        fix: >-
          Choose the index of another CUDA that has it, leave {{ wanted }} out, or install it in a command of its own. An index has
          only the 64-bit Pythons of its time, and no CUDA build for macOS, so a very new Python needs a newer index or an older Python.
      - says: *not-found
        also_read: *offers
        when: not unreachable
        strength: general
      - says:
          - "{PackagesNotFoundError|PackageNotFoundError|ResolvePackageNotFound}:{lines}- {wanted:package}"
          - "{wanted:package}{...} does not exist (perhaps a typo or a missing channel)"
          - "nothing provides requested {wanted:package}"
        strength: general
        summary: conda's channels have no {{ wanted }} of that version for this platform.
        fix: >-
          Add the channel that has it (`-c conda-forge`, or the maker's), loosen its version, or move it to the file's pip
          section. A file exported on another operating system also lists packages that only that system has: remove those.
      - says:
          - "Distribution '{wanted:package}=={...}because it doesn't have a source distribution or wheel for the current platform"
          - "Unable to find installation candidates for {wanted:package}"
        strength: general
        summary: The locked release of {{ wanted }} has no wheel for this Python and system.
        fix: Pin a release of {{ wanted }} that has one here and lock again, or use a Python that it has wheels for. {{ known_package(wanted).note }}
      - says: ["Ignored the following versions that require a different python version"]
        unless_near: ["Could not find a version", "No matching distribution"]
        strength: aside
        summary: pip left out releases that are not for this Python, and the wanted one may be among them.
        fix: Make an environment with a Python in the range that the message gives for that release, or change the pin.
      - says: ["PackagesNotFoundError: The following packages are not available", "ResolvePackageNotFound:"]
        strength: symptom
        summary: conda's channels lack a package of the list for this platform, as when the file was exported on another system.
        fix: Remove the build strings and that system's own packages, loosen the versions, or add the channel that has it.

  no-wheel-for-this-python:
    summary: >-
      {{ wanted }} {{ release }} has no wheel for this Python{{ ' (' ~ python ~ ')' if python }} and system, so the installer
      tried to compile it, and failed.
    fix: >-
      An old pin needs a Python of its own time: make an environment with an older one, or raise the pin. If the release is
      new, upgrade pip, or take an older one with `pip install --only-binary :all: {{ wanted }}`. The command chooses a Python
      and releases that have wheels.
    command: "{{ reinstall }}"
    in_build: Pin a release of it that has a wheel under `needs.pypi` in the recipe, or pass another --python.
    passing: true
    signatures:
      - says: 
          - "{Downloading|Using cached} {wanted:has_wheels}-{release:dotted}.{tar.gz|zip}{:same_package}{subprocess-exited-with-error|Command errored out}"
      - says: ["'build_ext' object has no attribute 'cython_sources", "AttributeError: cython_sources"]
        implies: {wanted: PyYAML, release: before 6.0.1}
        fix: Pin PyYAML to 6.0.1 or newer. Earlier releases do not compile with Cython 3.
      - says: ["Failed {building wheel for|to build} '{wanted:has_wheels}{:line_or_colon}"]
        strength: notice
      - says: ["Failed {building wheel for|to build} 'cupy{:line_or_colon}", "Running setup.py install for cupy{...}error"]
        implies: {framework: cupy}
        strength: notice
        summary: The package named cupy is source only, and compiling it needs a whole CUDA toolkit and a compiler that fits.
        fix: Install the wheel for your CUDA in its place, such as cupy-cuda11x or cupy-cuda12x, or conda-forge's cupy.
      - says: ["Cython.Compiler.Errors.CompileError", "Error compiling Cython file"]
        near: ["pip-{install|build}-", Collecting, "Getting requirements to build"]
        strength: symptom
        summary: The package had to be compiled, and its source does not fit this Cython. Most often it is older than Cython 3.
        fix: >-
          Take a release or a Python for which it has a wheel. Or install 'cython<3' and its other build requirements, and
          build with --no-build-isolation.
      - says: &not-built
          - "{Failed building wheel for|Could not build wheels for} {wanted:package}"
          - "Failed to build installable wheels for some pyproject.toml based projects ({wanted:package}"
          - "egg_info' failed with error code 1 in {...}pip-{build|install}-{:word}/{wanted:package}"
        unless_near: &own-error ["{:number}{|)}: error", "{:exception}: ", "fatal error", "CMake Error", "Processing {/|./}", "Obtaining file"]
        strength: suspect
        fix: &wheel-or-tools >-
          Take a Python and a release for which it has a wheel, most often an older Python. Or give the build a C++ compiler, and for
          CUDA code a matching nvcc and --no-build-isolation. The lines above this one name what it lacked.
      - says: *not-built
        unless_near: *own-error
        strength: aside
        fix: *wheel-or-tools

  conflicting-requirements:
    summary: >-
      {% if first and second %}{{ first }} and {{ second }} cannot both be met.
      {% else %}No set of releases meets all the requirements at once.{% endif %}
    fix: >-
      Remove or loosen one of the pins that the message names, best that of the shared dependency, and let the package that
      needs it choose. Install into a new environment, with a Python of the list's time. Do not force it with --no-deps.
    command: "{{ reinstall }}"
    in_build: Loosen one of those pins under `needs` in the recipe.
    passing: true
    signatures:
      - says:
          - ResolutionImpossible
          - "because these package versions have conflicting dependencies"
          - "{UnsatisfiableError|LibMambaUnsatisfiableError|SolverProblemError|ResolutionTooDeep|resolution-too-deep}"
          - "{Could not solve for environment specs|version solving failed|Found conflicts! Looking for incompatible packages}"
          - "your requirements are unsatisfiable"
          - "Double requirement given"
        unless_near: ["no wheels with a matching", "was not found in the", "there is no version of"]
        also_read:
          - "The conflict is caused by: {first:clause}{end}"
          - "The conflict is caused by: {:clause}{end} {second:clause}{end}"
        strength: general
      - says: ["{VersionConflict|ContextualVersionConflict}: ({second:clause}"]
      - says: ["nothing provides __cuda", "__cuda{...}which is missing on the system"]
        summary: conda sees no NVIDIA driver here, and so refuses the GPU builds.
        fix: Tell it the CUDA version of the GPU node's driver in CONDA_OVERRIDE_CUDA, or install on that node.
        command: export CONDA_OVERRIDE_CUDA={{ driver_cuda or 'VERSION' }}
      - says: ["{first:first_package} {:release} {requires|has requirement} {second:requirement}{:marker}, but {you have|you'll have} {found:clause} which is incompatible"]
        strength: aside
        summary: "{{ first }} requires {{ second }}, and the environment has {{ found }}."
        fix: Install '{{ second }}', or a release of {{ first }} that takes what is there. `pip check` lists all such pairs.
      - says: ["{first:first_package} {release} requires {second:package}{spec}, which is not installed"]
        strength: aside
        summary: "{{ first }} {{ release }} is installed for this pip, without the {{ second }}{{ spec }} that it requires."
        fix: >-
          Install '{{ second }}{{ spec }}'. If you expected another release of {{ first }}, this pip belongs to another Python or an
          old copy is left: run `python -m pip install --upgrade {{ first }}`, which brings its requirements.
        command: python -m pip check
      - says: ["pip is looking at multiple versions of {first:package} to determine", "This is taking longer than usual. You might need to provide"]
        strength: aside
        summary: The newest {{ first or 'release' }} does not fit the other requirements, so pip tries older ones in turn.
        fix: Pin {{ first or 'that package' }} to a release of the same date as the other pins, in a new environment.
      - says: ["Solving environment: failed with {initial frozen solve|repodata from current_repodata}"]
        unless_near: ["Solving environment: done", "Package Plan"]
        strength: aside
        summary: conda cannot fit the package among those that the environment has, such as its Python.
        fix: Create a new environment that names everything at once, with an older Python, and use mamba or --solver=libmamba.

  no-permission:
    summary: The installer may not write to this Python, which belongs to the system or to another user.
    fix: Install into an environment of your own (`python -m venv env`, or conda), not with sudo. The command makes one.
    command: "{{ reinstall }}"
    passing: true
    signatures:
      - says:
          - externally-managed-environment
          - "Could not install packages due to an {OSError|EnvironmentError}: [Errno {13|30}]"
          - "{EnvironmentNotWritableError|NotWritableError|NoWritablePkgsDirError}"
          - "can't create or remove files in install directory"
      - says: ["It is a distutils installed project and thus we cannot accurately determine", uninstall-no-record-file, uninstall-distutils-installed-package]
        also_read: ["Cannot uninstall '{wanted:package}"]
        summary: pip has to replace {{ wanted or 'a package' }}, which conda or the system installed with no list of its files.
        fix: Use a new environment, or first run `pip install --ignore-installed {{ wanted or 'PACKAGE' }}`.
      - says: ["does not have Windows Long Path support enabled",
               "Could not install packages due to an {OSError|EnvironmentError}: [Errno 2] No such file or directory: 'C:{...}include"]
        summary: A path in the package is longer than Windows allows by default.
        fix: Turn LongPathsEnabled on, or put the environment in a folder with a short path.
        command: ""
      - says: ["{Permission denied|Read-only file system}: '{...}/.{cupy|keras|dgl|paddleocr|paddlex|triton|cache|insightface|u2net}{:line_or_colon}"]
        summary: A cache in the home folder cannot be written, as in a container that runs as another user.
        fix: Set HOME, or that cache's own variable{{ ' (CUPY_CACHE_DIR)' if framework == 'cupy' }}, to a folder that you can write.
        command: ""
      - says: ["Could not install packages due to an {OSError|EnvironmentError}: [WinError {5|32}]"]
        summary: Windows refuses to replace a file, which a running Python holds or which belongs to an administrator.
        fix: Close every Python and notebook that uses the environment, and install again, in an environment of your own.
        command: ""
      - says: ["Permission denied: '{:optional_path}{-packages/|/usr/local/bin/|/usr/bin/|/usr/local/lib/python|/usr/lib/python}"]
        near: ["{/pip/|pip install|Installing collected|setup.py|could not create}"]
      - says: ["cannot cache function {...}no locator available for file"]
        summary: Numba cannot write its cache beside a package that is read-only, as in a container or on AWS Lambda.
        fix: Set NUMBA_CACHE_DIR to a folder that you can write.
        command: export NUMBA_CACHE_DIR=/tmp
      - says: ["Read-only file system: '/{home/sbx_user|var/task}{:letters}"]
        summary: The package writes to its home or its own folder, and AWS Lambda lets a function write only under /tmp.
        fix: Set HOME and the package's cache folder to /tmp, or put its models into the image.
        command: ""
      - says: [CUPTI_ERROR_INSUFFICIENT_PRIVILEGES, ERR_NVGPUCTRPERM]
        strength: notice
        summary: The driver lets only administrators profile the GPU. Training does not need that.
        fix: Turn the profiler off, or have NVreg_RestrictProfilingToAdminUsers=0 set for the nvidia module.
        command: ""

  download-damaged:
    summary: A downloaded file is cut off or is not the one that was expected.
    fix: >-
      Clear pip's cache and download it again, with a longer --timeout on a slow line. If the hash differs every time in
      the same way, the file has changed: find out why before trusting it.
    command: pip cache purge
    passing: true
    signatures:
      - says: ["THESE PACKAGES DO NOT MATCH THE HASHES", "ERROR: Wheel '{:package}' located at {...}is invalid", ChecksumMismatchError]
      - says: ["{CondaVerificationError|InvalidArchiveError}", "appears to be corrupted. The path"]
        summary: A package in conda's cache is incomplete.
        fix: Clear the cache, check that its disk has room, and install again.
        command: conda clean --packages --tarballs
      - says:
          - "INVALID_PROTOBUF : {...}Protobuf parsing failed"
          - "PytorchStreamReader failed reading zip archive: failed finding central directory"
          - "UnpicklingError: invalid load key, '{v|<}'"
          - "Error while deserializing header: {HeaderTooLarge|MetadataIncompleteBuffer|header too large}"
          - "Unable to {synchronously |}open file ({file signature not found|truncated file}"
        strength: general
        summary: The model's file is cut off or is not of that format, as when it is a Git LFS pointer or a web page.
        fix: Compare its size with the published one, delete it, and download it again (`git lfs pull` in a checkout).
        command: ""
      - says: ["assert 'detection' in self.models{lines}AssertionError"]
        implies: {framework: onnxruntime}
        summary: insightface finds no model in its folder, because the download failed or was unpacked one folder too deep.
        fix: Put the .onnx files directly in ~/.insightface/models/NAME, or delete that folder so that it is downloaded again.
        command: ""
      - says: ["NO_SUCHFILE : Load model from {file:path}"]
        implies: {framework: onnxruntime}
        summary: The model {{ file }} is not there. Its download failed or is a step of its own, or the path is relative to another folder.
        fix: Download it as the project's README says, and put it at that path.
        command: ""

  installer-setup:
    summary: The installer itself is not set up for this command.
    fix: Correct its settings, or install into a new environment.
    passing: true
    explains: [no-network]
    signatures:
      - says: ["Your shell has not been properly configured to use 'conda activate", "Run 'conda init' before 'conda activate"]
        summary: This shell, such as a job's, has not loaded conda's functions.
        fix: Run `source "$(conda info --base)/etc/profile.d/conda.sh"` before `conda activate`.
      - says: [CondaToSNonInteractiveError, "Terms of Service have not been accepted"]
        summary: conda uses Anaconda's default channels, whose terms nobody has accepted here.
        fix: Use only conda-forge (`--override-channels -c conda-forge`), or read the terms and run `conda tos accept`.
      - says: ["{UnavailableInvalidChannel|CondaHTTPError}: {...}{403|404}"]
        summary: One of conda's channels is gone or closed to you.
        fix: Take it out of ~/.condarc and the environment file, and use conda-forge.
      - says: ["The unauthenticated git protocol on port 9418 is no longer supported"]
        summary: A requirement uses a git:// address, which GitHub no longer serves.
        fix: Write git+https:// in its place.
      - says: ["Cannot find command 'git' - do you have 'git' installed"]
        summary: A requirement comes from a Git repository, and git is not on PATH.
        fix: Install git, as from conda-forge, or load its module.
      - says:
          - "EnvironmentFileNotFound: '{file:path}"
          - "Could not open requirements file: [Errno 2] No such file or directory: '{file:path}"
          - "Requirement '{file:path}' looks like a filename, but the file does not exist"
          - "Directory '{file:path}' is not installable"
          - "{file:path} does not appear to be a Python project"
        summary: The installer was given {{ file }}, and finds no such file or project there.
        fix: >-
          Run it from the folder that has the file (setup.py or pyproject.toml, for a project), or give the full path. If that folder
          is empty, fetch it with `git submodule update --init --recursive`.
      - says: ["pip install {...}{folder:word}\\{inner:word}{lines}{requirement|found for} {wanted:package}"]
        when: wanted == folder ~ inner or wanted.endswith(inner) and wanted != inner
        explains: [no-matching-release]
        summary: The shell dropped the backslash of a Windows path, so pip looked for a package of that name.
        fix: Write the path with forward slashes, and begin it with ./ so that pip takes it for a folder.
      - says: ["Invalid requirement: '{:clause}"]
        unless_near: ["= is not a valid operator", "Please use pip<24.1"]
        strength: general
        summary: An argument or a line of the list is not a requirement as pip reads them, or is a path that does not exist.
        fix: >-
          Write it as name==version or as a path that exists, with no stray quotes (Windows' cmd takes only double ones). A
          conda file goes to `conda env create -f`.
      - says: ["no matches found: {wanted:package}["]
        summary: zsh reads the brackets of an extra as a pattern of file names.
        fix: Put the requirement in quotes.
      - says: ["is excluded by strict repo priority"]
        summary: conda's strict channel priority hides the build that is needed.
        fix: Put the channel that has it first, or run `conda config --set channel_priority flexible`.
      - says: ["HTTP error {403|404} while getting"]
        strength: general
        summary: The server no longer offers the file at that address.
        fix: Take the current address from the maker's install page, or another release, or the package from conda-forge.
      - says: ["has inconsistent {version|name}: {filename has|expected}"]
        strength: notice
        explains: [no-matching-release]
        summary: pip discards a file whose metadata gives another name or version than its file name does.
        fix: Upgrade pip and setuptools. If it persists, download the file and install it by its path, or take another release.
      - says: ["post-link script failed for package {...}cudatoolkit-dev"]
        summary: cudatoolkit-dev downloads and runs NVIDIA's installer as it is linked, and that failed, as with no network or a small /tmp.
        fix: Take it out of the list, and get nvcc from a CUDA module or from the cuda-nvcc and cuda-toolkit packages.
      - says: ["Malformed version string '~'"]
        summary: This conda is too old to read today's channels.
        fix: Update conda, or install Miniforge.
      - says: ["The following module(s) are unknown", "Unable to locate a modulefile for"]
        strength: general
        summary: This cluster has no module of that name, or shows it only after its compiler's is loaded.
        fix: Look it up with `module spider` or `module avail`, and correct the job script.
      - says: ["UnicodeDecodeError: '{gbk|ascii|charmap|cp932|cp949|cp950}' codec can't decode"]
        near: ["setup.py", "pip{/|\\}_internal"]
        summary: The package's setup reads a UTF-8 file in this system's own encoding.
        fix: Set PYTHONUTF8=1 (on Linux also LC_ALL=C.UTF-8), and install again.
