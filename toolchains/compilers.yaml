# The compilers that an environment carries for packages that compile when the job runs.
#
# name      The distribution's name, normalised as in PEP 503.
# versions  The releases that the row is for; all if absent.
# beside    The row holds only if the list itself names the package, and the environment has this other one.
# modules   Importing one of these puts the compilers in place.
# nvcc      Whether it compiles CUDA too.
# source    The files that the row's facts were read from.

format: 1
packages:
  # torch.compile runs CXX or g++, and cpp_extension runs CXX or c++ through ninja.
  - name: torch
    versions: ">=2"
    modules: [torch._inductor, torch.utils.cpp_extension]
    source: "torch/_inductor/config.py and torch/utils/cpp_extension.py of the wheel 2.5.1"

  # It builds its launchers with CC or gcc, and links them with -lcuda.
  - name: triton
    modules: [triton]
    source: "triton/compiler.py of the wheel 2.0.0; triton/runtime/build.py of 3.1.0 and 3.5.0"

  # A guess: cpp_extension.load cannot work without ninja, and little else needs it beside torch.
  - name: ninja
    beside: torch
    modules: [torch.utils.cpp_extension]
    nvcc: true
    source: "verify_ninja_availability in torch/utils/cpp_extension.py of the wheel 2.5.1"

  - name: deepspeed
    modules: [deepspeed]
    nvcc: true
    source: "op_builder/builder.py of the sdist 0.15.4"

  - name: flashinfer-python
    modules: [flashinfer]
    nvcc: true
    source: "flashinfer/jit/cpp_ext.py of the wheel 0.7.8.post1"

  - name: gsplat
    modules: [gsplat]
    nvcc: true
    source: "gsplat/cuda/_backend.py of the wheel 1.5.3"

  - name: nerfacc
    modules: [nerfacc]
    nvcc: true
    source: "nerfacc/cuda/_backend.py of the wheel 0.5.3"

  # These two run the g++ on PATH, and without one they fall back on Python.
  - name: pytensor
    modules: [pytensor]
    source: "pytensor/configdefaults.py of the wheel 3.0.7"

  - name: aesara
    modules: [aesara]
    source: "aesara/configdefaults.py of the wheel 2.9.4"

# conda-forge's programs that go with the compilers.
tools: [ninja]

# What is deleted from conda-forge's packages, as patterns under their prefix. It is more than half of their size.
unused:
  # Documents, time zones, locales and the programs of glibc.
  - share
  # Headers of binutils, and a second copy of Thrust.
  - include
  - "*/sysroot/usr/share"
  - "*/sysroot/usr/lib64/locale"
  - "*/sysroot/usr/lib/locale"
  - "*/sysroot/usr/lib64/gconv"
  - "*/sysroot/usr/bin"
  - "*/sysroot/usr/sbin"
  - "*/sysroot/usr/libexec"
  - "*/sysroot/sbin"
  # Objective-C, link-time optimisation, plugins and the sanitizers.
  - libexec/gcc/*/*/cc1obj*
  - libexec/gcc/*/*/lto1
  - lib/gcc/*/*/plugin
  - "**/lib*san.*"
  # Static linking of the C and C++ libraries, and NVIDIA's compilers as libraries.
  - lib/gcc/*/*/libstdc++.a
  - lib/gcc/*/*/libstdc++exp.a
  - "*/sysroot/usr/lib64/libc.a"
  - "*/sysroot/usr/lib64/libm-*.a"
  - "**/libnvptxcompiler_static.a"
  - nvvm/lib64
  # It only adds the prefix to every RPATH, and does not quote it.
  - lib/gcc/*/*/specs
