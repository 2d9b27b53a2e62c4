# What a wheel may expect of any Linux system, and of NVIDIA's packages.
format: 1
# From auditwheel's manylinux policy: libraries that every distribution has, and the least GLIBCXX that
# distributions ship with each glibc.
always_present: [libstdc++.so.6, libgcc_s.so.1, libz.so.1]
glibcxx_beside_glibc:
  {"2.12": 3.4.13, "2.17": 3.4.19, "2.24": 3.4.22, "2.27": 3.4.24, "2.31": 3.4.28, "2.34": 3.4.29, "2.35": 3.4.30,
   "2.39": 3.4.33}

# The GLIBCXX of the GCC release that brought each CXXABI: the "ABI Policy and Guidelines" of libstdc++'s manual.
glibcxx_beside_cxxabi:
  {1.3.8: 3.4.20, 1.3.9: 3.4.21, 1.3.10: 3.4.22, 1.3.11: 3.4.23, 1.3.12: 3.4.26, 1.3.13: 3.4.29, 1.3.14: 3.4.31,
   1.3.15: 3.4.33}

# The word for a library in the name of NVIDIA's package that has it, where the two differ.
pip_packages: {cudart: runtime, cublaslt: cublas, nvtoolsext: nvtx, cufftw: cufft}
