# PyTorch 2.12 and 2.13. The releases are in releases/pytorch.yaml.
format: 1
extends: pytorch-cxx17
abstract: true

cxx_standard: 20
accepts: {gcc: ">=11.3"}
prefers: {gcc: "<=13"}

conditional:
  - when: features.cuda
    env:
      # A semicolon in one variable has been known to hide others from CMake.
      TORCH_CUDA_ARCH_LIST: "{{ arch_list | join(' ') }}"
