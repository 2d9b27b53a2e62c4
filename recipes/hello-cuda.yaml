format: 1
version: "1.0.0"
summary: A small CUDA library with a Python binding. The quick start, and a test of a site's toolchain.
license: MIT
proof:
  level: built
  features: [cuda]

backend: cmake
cxx_standard: 11
accepts: {cuda: ">=9.2", python: ">=3.7"}
features:
  cuda: {default: true, summary: The GPU kernel.}

sources:
  main: {path: hello-cuda}

needs:
  pypi: {cmake: ">=3.20,<4", ninja: ">=1.11"}

cmake:
  HELLO_WITH_CUDA: "{{ features.cuda | on_off }}"

confirm:
  defines: {HELLO_WITH_CUDA: false}

conditional:
  - when: features.cuda
    cmake:
      CMAKE_CUDA_ARCHITECTURES: "{{ cmake_architectures }}"
    confirm:
      defines: {HELLO_WITH_CUDA: true}

wheel:
  name: hello_cuda
  version: "{{ version }}+{{ cuda.tag if cuda else 'cpu' }}"
  files:
    hello_cuda: "{{ paths.install }}/hello_cuda"

checks:
  reports-the-planned-toolkit:
    script: |
      import json, os, hello_cuda
      cuda = json.loads(os.environ["MLKILN_PLAN"])["cuda"]
      assert hello_cuda.cuda_version() == (cuda and cuda["version"]), hello_cuda.cuda_version()
  computes-on-the-cpu:
    script: |
      import hello_cuda
      assert hello_cuda.saxpy(2, [1, 2, 3], [10, 20, 30]) == [12, 24, 36]
  cxx-exceptions-reach-python:
    script: |
      import hello_cuda
      try:
          hello_cuda.saxpy(2, [1], [1, 2])
      except RuntimeError as error:
          assert str(error) == "x has 1 elements and y has 2", error
      else:
          raise SystemExit("no error for vectors of different lengths")
  computes-on-the-gpu:
    when: features.cuda
    gpu: true
    script: |
      import hello_cuda
      x = list(range(100000))
      assert hello_cuda.saxpy(2, x, x, gpu=True) == [3 * value for value in x]
