# CUDA toolkits for x86-64 Linux.
#
# sms      CMake's CMakeCUDAArchitecturesAll.cmake and Spack's build_systems/cuda.py. A set, not a range:
#          10.1 exists only in 12.8 and 12.9, and 10.7 is newer than 12.1.
# driver   NVIDIA's release notes, first release of each version. compatible_driver: NVIDIA's page on
#          minor-version compatibility.
# gcc      Spack's cuda.py, nixpkgs' nvcc.nix, and each toolkit's crt/host_config.h.
# glibc    Spack's cuda package: from 12.8, cuSOLVER needs log2f@GLIBC_2.27.
# apt, runfile  Their files are in downloads.yaml.

parts:
  compiler:
    files: [bin/nvcc, include/cuda_runtime.h, lib64/libcudart.so, lib64/libcudart_static.a]
    conda: [cuda-nvcc-impl, cuda-cudart-dev, cuda-driver-dev, cuda-cccl]
  # Kernels compiled at run time are loaded through the driver API, so the link needs its stub.
  nvrtc: {files: [include/nvrtc.h, lib64/libnvrtc.so, lib64/stubs/libcuda.so], conda: [cuda-nvrtc-dev]}
  nvtx: {files: [], conda: [cuda-nvtx-dev]}
  nvml: {files: [include/nvml.h], conda: [cuda-nvml-dev]}
  profiler: {files: [include/cuda_profiler_api.h], conda: [cuda-profiler-api]}
  cublas: {files: [include/cublas_v2.h, lib64/libcublas.so], conda: [libcublas-dev]}
  cufft: {files: [include/cufft.h, lib64/libcufft.so], conda: [libcufft-dev]}
  curand: {files: [include/curand.h, lib64/libcurand.so], conda: [libcurand-dev]}
  cusolver: {files: [include/cusolverDn.h, lib64/libcusolver.so], conda: [libcusolver-dev]}
  cusparse: {files: [include/cusparse.h, lib64/libcusparse.so], conda: [libcusparse-dev]}

# What nvcc and the link use behind the scenes. `nvcc --version` works without them.
internals: [bin/nvcc.profile, bin/ptxas, bin/fatbinary, bin/cudafe++, nvvm/bin/cicc, nvvm/libdevice/libdevice.10.bc,
  include/cuda.h, include/crt/host_config.h, lib64/libcudadevrt.a]

# The compilers that have each C++ standard. Sources: the -std option in nvcc's manuals; GCC's page on C++ status.
standards:
  "11": {}
  "14": {}
  "17": {cuda: ">=11", gcc: ">=7"}
  "20": {cuda: ">=12", gcc: ">=11"}  # GCC 10 takes the flag, but says that it has only a draft

# pairs.yaml has the pairs that were tried. These are reported to pass nvcc's own version check and then fail.
# Sources: Spack's cuda.py; nixpkgs holds 11.5 at GCC 9.
bad_pairs:
  - {cuda: ">=11.1,<=11.5", gcc: "10", symptom: "nvcc cannot compile GCC 10's <chrono> (GCC bug 100102)"}
  - {cuda: "<=11.6", gcc: ">=11", symptom: "parameter packs not expanded with '...' in std_function.h"}

toolkits:
  - version: "9.2"
    sms: &sms-9-2
      [3.0, 3.2, 3.5, 3.7, 5.0, 5.2, 5.3, 6.0, 6.1, 6.2, 7.0, 7.2]
    driver: "396.26"
    gcc: "<=7"
    runfile: true
  - version: "10.0"
    sms: &sms-10-0
      [3.0, 3.2, 3.5, 3.7, 5.0, 5.2, 5.3, 6.0, 6.1, 6.2, 7.0, 7.2, 7.5]
    driver: "410.48"
    gcc: "<=7"
    runfile: true
  - version: "10.1"
    sms: *sms-10-0
    driver: "418.39"
    gcc: "<=8"
    runfile: true
  - version: "10.2"
    sms: *sms-10-0
    driver: "440.33"
    gcc: "<=8"
    runfile: true
  - version: "11.0"
    sms: &sms-11-0
      [3.5, 3.7, 5.0, 5.2, 5.3, 6.0, 6.1, 6.2, 7.0, 7.2, 7.5, 8.0]
    driver: "450.51.05"
    compatible_driver: "450.80.02"
    gcc: ">=6,<=9"
    runfile: true
  - version: "11.1"
    sms: &sms-11-1
      [3.5, 3.7, 5.0, 5.2, 5.3, 6.0, 6.1, 6.2, 7.0, 7.2, 7.5, 8.0, 8.6]
    driver: "455.23"
    compatible_driver: "450.80.02"
    gcc: ">=6,<=10"
    runfile: true
  - version: "11.2"
    sms: *sms-11-1
    driver: "460.27.03"
    compatible_driver: "450.80.02"
    gcc: ">=6,<=10"
    apt: true
    runfile: true
  - version: "11.3"
    sms: *sms-11-1
    driver: "465.19.01"
    compatible_driver: "450.80.02"
    gcc: ">=6,<=10"
    runfile: true
  - version: "11.4"
    sms: &sms-11-4
      [3.5, 3.7, 5.0, 5.2, 5.3, 6.0, 6.1, 6.2, 7.0, 7.2, 7.5, 8.0, 8.6, 8.7]
    driver: "470.42.01"
    compatible_driver: "450.80.02"
    gcc: ">=6,<=11"
    runfile: true
  - version: "11.5"
    sms: *sms-11-4
    driver: "495.29.05"
    compatible_driver: "450.80.02"
    gcc: ">=6,<=11"
    runfile: true
  - version: "11.6"
    sms: *sms-11-4
    driver: "510.39.01"
    compatible_driver: "450.80.02"
    gcc: ">=6,<=11"
    runfile: true
  - version: "11.7"
    sms: *sms-11-4
    driver: "515.43.04"
    compatible_driver: "450.80.02"
    gcc: ">=6,<=11"
    runfile: true
  - version: "11.8"
    sms: &sms-11-8
      [3.5, 3.7, 5.0, 5.2, 5.3, 6.0, 6.1, 6.2, 7.0, 7.2, 7.5, 8.0, 8.6, 8.7, 8.9, 9.0]
    driver: "520.61.05"
    compatible_driver: "450.80.02"
    gcc: ">=6,<=11"
    apt: true
    # Sources: thrust/version.h of each; isl-org/Open3D#5353. NVIDIA has withdrawn its wheel of these headers as broken.
    apt_differs: >-
      it has Thrust and CUB 1.17.2 in place of 1.15.1, so code that relies on their indirect includes may need
      --cuda-provider runfile
    runfile: true
  - version: "12.0"
    sms: &sms-12-0
      [5.0, 5.2, 5.3, 6.0, 6.1, 6.2, 7.0, 7.2, 7.5, 8.0, 8.6, 8.7, 8.9, 9.0, 9.0a]
    driver: "525.60.13"
    compatible_driver: "525.60.13"
    gcc: ">=6,<=12"
    conda: true
    runfile: true
  - version: "12.1"
    sms: *sms-12-0
    driver: "530.30.02"
    compatible_driver: "525.60.13"
    gcc: ">=6,<=12"
    conda: true
    runfile: true
  - version: "12.2"
    sms: *sms-12-0
    driver: "535.54.03"
    compatible_driver: "525.60.13"
    gcc: ">=6,<=12"
    conda: true
    runfile: true
  - version: "12.3"
    sms: *sms-12-0
    driver: "545.23.06"
    compatible_driver: "525.60.13"
    gcc: ">=6,<=12"
    conda: true
    runfile: true
  - version: "12.4"
    sms: *sms-12-0
    driver: "550.54.14"
    compatible_driver: "525.60.13"
    gcc: ">=6,<=13"
    conda: true
    runfile: true
  - version: "12.5"
    sms: *sms-12-0
    driver: "555.42.02"
    compatible_driver: "525.60.13"
    gcc: ">=6,<=13"
    tested_glibc: "2.27"
    conda: true
    runfile: true
  - version: "12.6"
    sms: *sms-12-0
    driver: "560.28.03"
    compatible_driver: "525.60.13"
    gcc: ">=6,<=13"
    tested_glibc: "2.27"
    conda: true
    runfile: true
  - version: "12.8"
    sms: &sms-12-8
      [5.0, 5.2, 5.3, 6.0, 6.1, 6.2, 7.0, 7.2, 7.5, 8.0, 8.6, 8.7, 8.9, 9.0, 9.0a, 10.0, 10.0a, 10.1, 10.1a, 12.0,
       12.0a]
    driver: "570.26"
    compatible_driver: "525.60.13"
    gcc: ">=6,<=14"
    glibc: "2.27"
    conda: true
    runfile: true
  - version: "12.9"
    sms: &sms-12-9
      [5.0, 5.2, 5.3, 6.0, 6.1, 6.2, 7.0, 7.2, 7.5, 8.0, 8.6, 8.7, 8.9, 9.0, 9.0a, 10.0, 10.0a, 10.0f, 10.1, 10.1a,
       10.1f, 10.3, 10.3a, 10.3f, 12.0, 12.0a, 12.0f, 12.1, 12.1a, 12.1f]
    driver: "575.51.03"
    compatible_driver: "525.60.13"
    gcc: ">=6,<=14"
    glibc: "2.27"
    conda: true
    runfile: true
  - version: "13.0"
    sms: &sms-13-0
      [7.5, 8.0, 8.6, 8.7, 8.8, 8.9, 9.0, 9.0a, 10.0, 10.0a, 10.0f, 10.3, 10.3a, 10.3f, 11.0, 11.0a, 11.0f, 12.0,
       12.0a, 12.0f, 12.1, 12.1a, 12.1f]
    driver: "580.65.06"
    compatible_driver: "580.65.06"
    gcc: ">=6,<=15"
    glibc: "2.27"
    conda: true
    runfile: true
  - version: "13.1"
    sms: *sms-13-0
    driver: "590.44.01"
    compatible_driver: "580.65.06"
    gcc: ">=6,<=15"
    glibc: "2.27"
    conda: true
    runfile: true
  - version: "13.2"
    sms: *sms-13-0
    driver: "595.45.04"
    compatible_driver: "580.65.06"
    gcc: ">=6,<=15"
    glibc: "2.27"
    conda: true
    runfile: true
  - version: "13.3"
    sms: *sms-13-0
    driver: "610.43.02"
    compatible_driver: "580.65.06"
    gcc: ">=6,<=15"
    glibc: "2.27"
    conda: true
    runfile: true
  - version: "13.4"
    sms: &sms-13-4
      [7.5, 8.0, 8.6, 8.7, 8.8, 8.9, 9.0, 9.0a, 10.0, 10.0a, 10.0f, 10.3, 10.3a, 10.3f, 10.7, 10.7a, 10.7f, 11.0,
       11.0a, 11.0f, 12.0, 12.0a, 12.0f, 12.1, 12.1a, 12.1f]
    compatible_driver: "580.65.06"
    gcc: ">=6,<=16"
    glibc: "2.27"
    conda: true
    runfile: true
  - version: "13.5"
    sms: *sms-13-4
    compatible_driver: "580.65.06"
    gcc: ">=6,<=16"
    glibc: "2.27"
