# What every extension of PyTorch shares. A recipe that extends this adds `require`, a source and checks.
format: 1
abstract: true
backend: torch-extension

env:
  # setuptools takes these in place of Python's own. Without the macro, glibc 2.17 hides PRId64 from C++.
  CFLAGS: -O2 -DNDEBUG -D__STDC_FORMAT_MACROS
  CXXFLAGS: -O2 -DNDEBUG -D__STDC_FORMAT_MACROS
  # By custom, a setup.py compiles its CUDA files only if it sees a GPU or this.
  FORCE_CUDA: "{{ features.cuda | one_zero }}"

conditional:
  - when: features.cuda
    env:
      TORCH_CUDA_ARCH_LIST: "{{ arch_list | join(';') }}"

estimate: {disk_gb: 8, largest_job_gb: 2, typical_job_gb: 1, cpu_minutes: 15}
