# Made-up, model-labelled logs of pip, uv and conda.
- name: TensorFlow 1.15 on a newer Python
  cause: python-too-new
  says: [Python 3.6 to 3.7, 2.8.0]
  log: |
    ERROR: Could not find a version that satisfies the requirement tensorflow==1.15 (from versions: 2.8.0rc0, 2.8.0, 2.8.1, 2.9.0)
    ERROR: No matching distribution found for tensorflow==1.15
- name: an old torch on a newer Python
  cause: python-too-new
  says: [3.6 to 3.9]
  log: |
    ERROR: Could not find a version that satisfies the requirement torch==1.7.1 (from versions: 2.2.0, 2.2.1)
- name: a new release on an old Python
  cause: python-too-old
  says: [">=3.9", 1.24.4]
  log: |
    ERROR: Ignored the following versions that require a different python version: 1.25.0 Requires-Python >=3.9; 1.26.4 Requires-Python >=3.9
    ERROR: Could not find a version that satisfies the requirement numpy==1.26.4 (from versions: 1.24.3, 1.24.4)
- name: a new torch on CentOS 7
  cause: glibc-too-old
  says: [torch==2.6.0]
  log: |
    ERROR: Could not find a version that satisfies the requirement torch>=2.7 (from versions: 2.5.1, 2.6.0)
- name: TensorFlow 2 with pip 9
  cause: pip-too-old
  log: |2
      Could not find a version that satisfies the requirement tensorflow==2.1.0 (from versions: 1.13.1, 1.13.2, 1.14.0, 2.0.0a0, 2.0.0b1)
- name: a local version
  cause: build-only-on-another-index
  says: [download.pytorch.org/whl/cu113]
  log: |
    ERROR: No matching distribution found for torchvision==0.13.1+cu113
- name: a local version whose index was given
  cause: python-too-new
  log: |
    ERROR: Could not find a version that satisfies the requirement torch==1.8.1+cu111 (from versions: 1.11.0, 1.11.0+cu113, 1.12.0+cu113)
- name: an old jaxlib
  cause: build-only-on-another-index
  says: [jax_cuda_releases.html]
  log: |
    ERROR: Could not find a version that satisfies the requirement jaxlib==0.3.25 (from versions: 0.4.13, 0.4.18)
- name: Paddle 3
  cause: build-only-on-another-index
  log: |
    ERROR: Could not find a version that satisfies the requirement paddlepaddle-gpu==3.0.0 (from versions: 2.6.0, 2.6.1, 2.6.2)
- name: a release that was withdrawn
  cause: no-matching-release
  says: [Pin 4.1.2.30]
  log: |
    ERROR: Could not find a version that satisfies the requirement opencv-python==4.1.0.25 (from versions: 3.4.8.29, 4.1.2.30, 4.2.0.32)
- name: extras and a marker
  cause: no-matching-release
  log: |
    ERROR: Could not find a version that satisfies the requirement jax-cuda12-plugin[with_cuda]<=0.4.30,>=0.4.30; extra == "cuda12" (from jax[cuda12]) (from versions: none)
- name: a module's name
  cause: wrong-package-name
  says: [opencv-python]
  log: |
    ERROR: Could not find a version that satisfies the requirement cv2 (from versions: none)
- name: the stub of tensorflow-gpu
  cause: wrong-package-name
  says: ["tensorflow[and-cuda]"]
  log: |
    Collecting tensorflow-gpu
      error: subprocess-exited-with-error
          The "tensorflow-gpu" package has been removed!
- name: the stub of tensorflow-gpu, with a newer setuptools
  cause: wrong-package-name
  log: |
    Collecting tensorflow-gpu
      Downloading tensorflow-gpu-2.12.0.tar.gz (2.6 kB)
      error: subprocess-exited-with-error
          error in tensorflow-gpu setup command: 'install_requires' must be a string or list of strings containing valid project/version requirement specifiers
- name: an index that cannot be reached
  cause: no-network
  says: [--index-url]
  log: |
    WARNING: Retrying (Retry(total=0)) after connection broken by 'ConnectTimeoutError(<x>, 'timed out')': /simple/jax/
    ERROR: Could not find a version that satisfies the requirement jax (from versions: none)
- name: a proxy's certificate
  cause: no-network
  says: [PIP_CERT]
  log: |
    Could not fetch URL https://index.example.org/simple/jax/: There was a problem confirming the ssl certificate
    ERROR: No matching distribution found for jax
- name: an old NumPy is compiled
  cause: no-wheel-for-this-python
  log: |
    Collecting numpy==1.19.5
      Downloading numpy-1.19.5.zip (7.3 MB)
      error: subprocess-exited-with-error
- name: an old NumPy is compiled, and that is why a compiler is missed
  cause: no-wheel-for-this-python
  then: [compiler-missing]
  log: |
    Collecting scipy==1.4.1
      Downloading scipy-1.4.1.tar.gz (24.6 MB)
      error: subprocess-exited-with-error
      ERROR: Unknown compiler(s): [['gfortran']]
- name: two pins
  cause: conflicting-requirements
  says: [tensorflow 2.4.0 depends on numpy~=1.19.2]
  log: |
    ERROR: Cannot install numpy==1.21 and tensorflow==2.4.0 because these package versions have conflicting dependencies.

    The conflict is caused by:
        The user requested numpy==1.21
        tensorflow 2.4.0 depends on numpy~=1.19.2
- name: pip has installed a conflict
  cause: conflicting-requirements
  certain: false
  says: ["'numpy~=1.19.2'"]
  log: |
    tensorflow 2.4.0 requires numpy~=1.19.2, but you have numpy 1.21.0 which is incompatible.
- name: conda cannot solve
  cause: conflicting-requirements
  log: |
    LibMambaUnsatisfiableError: Encountered problems while solving:
      - package tensorflow-2.4.1 requires python 3.7.*, but none of the providers can be installed
- name: conda on a login node
  cause: conflicting-requirements
  says: [CONDA_OVERRIDE_CUDA]
  log: |
    LibMambaUnsatisfiableError: Encountered problems while solving:
      - nothing provides __cuda needed by jaxlib-0.4.23-cuda118py311h_200
- name: conda lacks a channel
  cause: no-matching-release
  says: [conda-forge]
  log: |
    PackagesNotFoundError: The following packages are not available from current channels:

      - cudatoolkit=11.2
- name: the system's Python
  cause: no-permission
  log: |
    error: externally-managed-environment
- name: a release with malformed metadata
  cause: pip-too-new
  log: |
    Please use pip<24.1 if you need to use this version.
    ERROR: Could not find a version that satisfies the requirement pytorch-lightning==1.7.7 (from versions: 1.7.6, 1.7.7, 1.8.0)
- name: a download that was cut off
  cause: download-damaged
  log: |
    ERROR: THESE PACKAGES DO NOT MATCH THE HASHES FROM THE REQUIREMENTS FILE.
- name: pip is killed
  cause: out-of-memory
  says: [--no-cache-dir]
  log: |2
      Downloading tensorflow-2.4.1-cp38-cp38-manylinux2010_x86_64.whl (394.4 MB)
         | 394.4 MB 9.1 MB/s eta 0:00:01 Killed
- name: a source archive that built, before another that did not
  cause: build-isolation
  log: |2
      Downloading PyYAML-5.3.tar.gz (268 kB)
    Collecting ops
      error: subprocess-exited-with-error
      ModuleNotFoundError: No module named 'torch'
- name: an extra that came with a later release
  cause: python-too-old
  log: |
    WARNING: tensorflow 2.13.1 does not provide the extra 'and-cuda'
    Successfully installed tensorflow-2.13.1
- name: a release that pip ignored is no Python's version
  cause: python-too-new
  says: ["than this Python, for which"]
  log: |
    ERROR: Ignored the following versions that require a different python version: 2.1.2 Requires-Python >=3.7,<3.11
    ERROR: Could not find a version that satisfies the requirement onnxruntime-gpu==1.12.0 (from versions: 1.15.0, 1.15.1)
