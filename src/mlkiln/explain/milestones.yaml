# Which release brought or dropped what, where the catalog does not say.
format: 1

# Toolkits older than the catalog's. Source: Spack's build_systems/cuda.py and NVIDIA's release notes.
first_toolkit: {"6.0": "8.0", "6.1": "8.0", "6.2": "8.0", "7.0": "9.0", "7.2": "9.0"}
last_toolkit: {"2.0": "8.0", "2.1": "8.0"}
driver: {"9.0": "384.81", "9.1": "390.46"}

# Source: "ABI Policy and Guidelines" in the libstdc++ manual.
gcc_of_symbol_version:
  {GLIBCXX_3.4.20: "4.9", GLIBCXX_3.4.21: "5", GLIBCXX_3.4.22: "6", GLIBCXX_3.4.23: "7", GLIBCXX_3.4.24: "7.2",
   GLIBCXX_3.4.25: "8", GLIBCXX_3.4.26: "9", GLIBCXX_3.4.27: "9.2", GLIBCXX_3.4.28: "9.3", GLIBCXX_3.4.29: "11",
   GLIBCXX_3.4.30: "12", GLIBCXX_3.4.31: "13", GLIBCXX_3.4.32: "13.2", GLIBCXX_3.4.33: "14", GLIBCXX_3.4.34: "15",
   CXXABI_1.3.8: "4.9", CXXABI_1.3.9: "5", CXXABI_1.3.10: "6", CXXABI_1.3.11: "7", CXXABI_1.3.12: "9",
   CXXABI_1.3.13: "11", CXXABI_1.3.14: "13", CXXABI_1.3.15: "14"}

# Source: the version checks in PyTorch's torch/csrc/distributed/c10d/NCCLUtils.hpp.
nccl_of_symbol:
  {ncclSend: "2.7", ncclRecv: "2.7", ncclRedOpDestroy: "2.11", ncclRedOpCreatePreMulSum: "2.11",
   ncclGetLastError: "2.13", ncclCommInitRankConfig: "2.14", ncclCommSplit: "2.18", ncclCommRegister: "2.19",
   ncclCommDeregister: "2.19", ncclMemAlloc: "2.19", ncclMemFree: "2.19",
   ncclCommWindowRegister: "2.27", ncclCommWindowDeregister: "2.27"}
