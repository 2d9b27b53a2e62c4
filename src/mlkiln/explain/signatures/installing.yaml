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
      - says: ["{wanted:package} {release:dotted} does not provide the extra '{extra:gpu_extra}"]
        strength: notice
        summary: pip took {{ wanted }} {{ release }}, which is too old to have the extra {{ extra }}, and so installed no CUDA library.
        fix: >-
          Most often this Python is too old for later releases: make an environment with Python 3.11, on Linux or WSL2, and
          install it there with no old pin.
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
      {% else %}The index has no {{ wanted }}{{ spec }} for this Python{{ ' (' ~ python ~ ')' if python }} and system.{% endif %}
    fix: >-
      {% set why = absence(wanted, spec, offered, ignored) %} {% set package = known_package(wanted) %}
      {% if why.reason == 'gap' %}Pin {{ why.nearest }}, the nearest: the wanted one was withdrawn, never published or has
      no wheel for this Python.
      {% elif (why.pythons or package.stops) and not spec %}Most often the Python is too new, or is a 32-bit one: make an environment with an
      older 64-bit Python (`conda create -n NAME python=3.11`), and upgrade pip.
      {% elif why.pythons %}That release is for 64-bit Python {{ why.pythons }}: make an environment with one
      (`conda create -n NAME python=VERSION`), and upgrade pip.
      {% else %}Check the name, and that the package is on this index and not only on conda or its maker's. If so, it has no
      wheel for this Python or platform: upgrade pip, and use a 64-bit Python that its page lists, most often an older one.
      {% endif %} {{ package.note }}
      {% if package.index and spec and why.reason != 'gap' %}For a build of its maker's index, {{ package.index }}.{% endif %}
    command: "{{ reinstall }}"
    in_build: Correct that requirement under `needs.pypi` in the recipe, or pass another --python.
    passing: true
    signatures:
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
      - says: ["{first:package} {:word} {requires|has requirement} {second:requirement}, but {you have|you'll have} {found:clause} which is incompatible"]
        strength: aside
        summary: "{{ first }} requires {{ second }}, and the environment has {{ found }}."
        fix: Install '{{ second }}', or a release of {{ first }} that takes what is there. `pip check` lists all such pairs.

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
          - "It is a distutils installed project and thus we cannot accurately determine"
      - says: ["does not have Windows Long Path support enabled"]
        summary: A path in the package is longer than Windows allows by default.
        fix: Turn LongPathsEnabled on, or put the environment in a folder with a short path.
        command: ""
      - says: ["{Permission denied|Read-only file system}: '{...}/.{cupy|keras|dgl|paddleocr|triton|cache}{:line_or_colon}"]
        summary: A cache in the home folder cannot be written, as in a container that runs as another user.
        fix: Set HOME, or that cache's own variable{{ ' (CUPY_CACHE_DIR)' if framework == 'cupy' }}, to a folder that you can write.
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
