# nvcc from conda-forge and Debian, against each GCC of host.yaml that its header permits.
#
# Under each C++ standard, the pair compiled and linked the file of src/mlkiln/fetch/toolchain/probe.py with -O3, on the
# toolkit's default sysroot. `works` lists the standards under which all of it passed; any other key is what failed.
# tests/fetch/toolchain/test_pairs.py repeats the sweep, and prints the rows of a toolkit that differ.

results:
  "11.2":
    "7.5": {works: [11, 14, 17]}
    "8.5": {works: [11, 14, 17]}
    "9.5": {immintrin.h: [11, 14, 17]}
    "10.4": {works: [11, 14, 17]}
  "11.8":
    "7.5": {works: [11, 14, 17]}
    "8.5": {works: [11, 14, 17]}
    "9.5": {immintrin.h: [11, 14, 17]}
    "10.4": {works: [11, 14, 17]}
    "11.4": {works: [11, 14, 17]}
  "12.0":
    "7.5": {works: [11, 14, 17]}
    "8.5": {works: [11, 14, 17]}
    "9.5": {immintrin.h: [11, 14, 17]}
    "10.4": {works: [11, 14, 17]}
    "11.4": {works: [11, 14, 17, 20]}
    "12.4": {immintrin.h: [11, 14, 17, 20]}
  "12.1":
    "7.5": {works: [11, 14, 17]}
    "8.5": {works: [11, 14, 17]}
    "9.5": {immintrin.h: [11, 14, 17]}
    "10.4": {works: [11, 14, 17]}
    "11.4": {works: [11, 14, 17, 20]}
    "12.4": {immintrin.h: [11, 14, 17, 20]}
  "12.2":
    "7.5": {works: [11, 14, 17]}
    "8.5": {works: [11, 14, 17]}
    "9.5": {works: [11, 14, 17]}
    "10.4": {works: [11, 14, 17]}
    "11.4": {works: [11, 14, 17, 20]}
    "12.4": {immintrin.h: [11, 14, 17, 20]}
  "12.4":
    "7.5": {works: [11, 14, 17]}
    "8.5": {works: [11, 14, 17]}
    "9.5": {works: [11, 14, 17]}
    "10.4": {works: [11, 14, 17]}
    "11.4": {works: [11, 14, 17, 20]}
    "12.4": {immintrin.h: [11, 14, 17, 20]}
    "13.4": {immintrin.h: [11, 14, 17, 20]}
  "12.6":
    "7.5": {works: [11, 14, 17]}
    "8.5": {works: [11, 14, 17]}
    "9.5": {works: [11, 14, 17]}
    "10.4": {works: [11, 14, 17]}
    "11.4": {works: [11, 14, 17, 20]}
    "12.4": {immintrin.h: [11, 14, 17, 20]}
    "13.4": {works: [11, 14, 17, 20]}
  "12.8":
    "7.5": {works: [11, 14, 17]}
    "8.5": {works: [11, 14, 17]}
    "9.5": {works: [11, 14, 17]}
    "10.4": {works: [11, 14, 17]}
    "11.4": {works: [11, 14, 17, 20]}
    "12.4": {works: [11, 14, 17, 20]}
    "13.4": {works: [11, 14, 17, 20]}
    "14.4": {standard-library: [11], works: [14, 17, 20]}
  "12.9":
    "7.5": {works: [11, 14, 17]}
    "8.5": {works: [11, 14, 17]}
    "9.5": {works: [11, 14, 17]}
    "10.4": {works: [11, 14, 17]}
    "11.4": {works: [11, 14, 17, 20]}
    "12.4": {works: [11, 14, 17, 20]}
    "13.4": {works: [11, 14, 17, 20]}
    "14.4": {standard-library: [11], works: [14, 17, 20]}
  "13.0":
    "7.5": {works: [11, 14, 17]}
    "8.5": {works: [11, 14, 17]}
    "9.5": {works: [11, 14, 17]}
    "10.4": {works: [11, 14, 17]}
    "11.4": {works: [11, 14, 17, 20]}
    "12.4": {works: [11, 14, 17, 20]}
    "13.4": {works: [11, 14, 17, 20]}
    "14.4": {works: [11, 14, 17, 20]}
    "15.3": {works: [11, 14, 17, 20]}
  "13.1":
    "7.5": {works: [11, 14, 17]}
    "8.5": {works: [11, 14, 17]}
    "9.5": {works: [11, 14, 17]}
    "10.4": {works: [11, 14, 17]}
    "11.4": {works: [11, 14, 17, 20]}
    "12.4": {works: [11, 14, 17, 20]}
    "13.4": {works: [11, 14, 17, 20]}
    "14.4": {works: [11, 14, 17, 20]}
    "15.3": {works: [11, 14, 17, 20]}
  "13.2":
    "7.5": {works: [11, 14, 17]}
    "8.5": {works: [11, 14, 17]}
    "9.5": {works: [11, 14, 17]}
    "10.4": {works: [11, 14, 17]}
    "11.4": {works: [11, 14, 17, 20]}
    "12.4": {works: [11, 14, 17, 20]}
    "13.4": {works: [11, 14, 17, 20]}
    "14.4": {works: [11, 14, 17, 20]}
    "15.3": {works: [11, 14, 17, 20]}
