format: 1
version: "1.0"
summary: A CUDA kernel behind a Python module, packaged by scikit-build-core.
driver: scikit-build
features:
  cuda: {default: true}
sources:
  main: {path: .}
needs:
  pypi: {scikit-build-core: ">=1.0,<2"}
cmake:
  CMAKE_CUDA_ARCHITECTURES: "{{ cmake_architectures }}"
  FACTOR: "3"
checks:
  scales:
    script: |
      import skbuild_demo
      assert skbuild_demo.scale(14) == 42
