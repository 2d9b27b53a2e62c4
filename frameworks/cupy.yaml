# docs/reference/frameworks.md describes the keys.
format: 1
title: CuPy
package: cupy
distributions: cupy(-cuda\d+x?)?
library: cub.cpython-*.so
# The modules for libraries that it works without.
optional_libraries: ["cudnn.*.so", "cutensor.*.so", "nccl.*.so", "nvtx.*.so"]
check: cupy.py
without_wheels: [cupy]
# What its modules link. cupy/_environment.py reads CUDA_PATH, for the headers that NVRTC needs.
run_time:
  opens: {cudart: "", nvjitlink: "", nvrtc: "", cublas: "", cufft: "", curand: "", cusparse: "", cusolver: ""}
  does_without: [cudart, nvjitlink]  # from 13 on, it holds the runtime
  finds_wheels: ">=14"
  variables: {CUDA_PATH: "{folder}"}
# A row is what `mlkiln audit --json` read from one of its wheels: 11.0.0 and 11.5.0 for the rows that begin there, and
# 14.2.0 for CUDA 13. Most kernels are compiled by NVRTC when they are used.
# The libraries of CUDA 13 need glibc 2.27.
wheels:
  - {name: cupy-cuda100, version: "9.6.0", since: "9.0", python: "<=3.9", glibc: "2.17", glibcxx: "3.4.19", cuda: "10.0",
     sms: &to75 [6.0, 6.1, 7.0, 7.5], ptx: [3.0, 5.0, 7.0], features: [cuda]}
  - {name: cupy-cuda101, version: "9.6.0", since: "9.0", python: "<=3.9", glibc: "2.17", glibcxx: "3.4.19", cuda: "10.1",
     sms: *to75, ptx: [3.0, 5.0, 7.0], features: [cuda]}
  - {name: cupy-cuda102, version: "12.3.0", since: "12.0", python: ">=3.8,<=3.12", glibc: "2.17", glibcxx: "3.4.19",
     cuda: "10.2", sms: *to75, ptx: [3.0, 5.0, 7.0], features: [cuda]}
  - {name: cupy-cuda110, version: "12.3.0", since: "12.0", python: ">=3.8,<=3.12", glibc: "2.17", glibcxx: "3.4.19",
     cuda: "11.0", sms: [6.0, 6.1, 7.0, 7.5, 8.0], ptx: [3.5, 5.0, 8.0], features: [cuda]}
  - {name: cupy-cuda111, version: "12.3.0", since: "12.0", python: ">=3.8,<=3.12", glibc: "2.17", glibcxx: "3.4.19",
     cuda: "11.1", sms: [6.0, 6.1, 7.0, 7.5, 8.0, 8.6], ptx: [3.5, 5.0, 8.6], features: [cuda]}
  - {name: cupy-cuda11x, version: "12.3.0", since: "11.0", python: ">=3.7,<=3.12", glibc: "2.17", glibcxx: "3.4.19",
     cuda: "11.7", sms: [3.5, 3.7, 5.0, 5.2, 6.0, 6.1, 7.0, 7.5, 8.0, 8.6], ptx: [8.6], features: [cuda]}
  - {name: cupy-cuda11x, version: "13.6.0", since: "13.0", python: ">=3.9,<=3.13", glibc: "2.17", glibcxx: "3.4.19",
     cuda: "11.8", sms: [3.5, 3.7, 5.0, 5.2, 6.0, 6.1, 7.0, 7.5, 8.0, 8.6, 8.9, 9.0], ptx: [9.0], features: [cuda]}
  - {name: cupy-cuda12x, version: "13.4.1", since: "11.5", python: ">=3.7,<=3.13", glibc: "2.17", glibcxx: "3.4.19",
     cuda: "12.0", sms: [5.0, 5.2, 6.0, 6.1, 7.0, 7.5, 8.0, 8.6, 8.9, 9.0], ptx: [9.0], features: [cuda]}
  - {name: cupy-cuda12x, version: "13.6.0", since: "13.5", python: ">=3.9,<=3.13", glibc: "2.17", glibcxx: "3.4.19",
     cuda: "12.9", sms: &to120 [5.0, 5.2, 6.0, 6.1, 7.0, 7.5, 8.0, 8.6, 8.9, 9.0, 10.0f, 12.0f], ptx: [10.0],
     features: [cuda]}
  - {name: cupy-cuda12x, version: "14.2.0", since: "14.0", python: ">=3.10,<=3.14", glibc: "2.17", glibcxx: "3.4.21",
     cuda: "12.9", sms: *to120, ptx: [10.0], features: [cuda]}
  - {name: cupy-cuda12x, version: "14.3.0", python: ">=3.11", glibc: "2.24", glibcxx: "3.4.21", cuda: "12.9",
     sms: *to120, ptx: [10.0], features: [cuda]}
  - {name: cupy-cuda13x, version: "14.3.0", since: "13.6", python: ">=3.9", glibc: "2.27", glibcxx: "3.4.21",
     cuda: "13.2", sms: [7.5, 8.0, 8.6, 8.9, 9.0, 10.0f, 12.0f], ptx: [12.0], features: [cuda]}
