"""Runs at each start of Python in an environment that has compilers. It imports nothing of mlkiln, and runs on 3.6.

The variables change only once a package that compiles is imported, so pip and other programs keep the system's.
The folder `compilers` beside the environment looks like a CUDA toolkit, with GCC in its `bin`.
"""

import os
import sys


def cuda_major(toolkit: str) -> "int | None":
    """Return the major version of a toolkit that has an nvcc."""
    if not os.path.exists(f"{toolkit}/bin/nvcc"):
        return None
    for folder in ("include", "targets/x86_64-linux/include"):
        try:
            with open(f"{toolkit}/{folder}/cuda.h", "rb") as header:
                for line in header:
                    if line.startswith(b"#define CUDA_VERSION "):
                        return int(line.split()[2]) // 1000
        except (OSError, ValueError):
            continue
    return None


def set_variables(compilers: str) -> None:
    """The user's CC and CXX win. So does a CUDA_HOME, unless it is of another major version, which would be refused."""
    env = os.environ
    programs = f"{compilers}/bin"
    path = env.get("PATH", os.defpath)
    if programs not in path.split(":"):
        # A user's CC may be a bare `gcc`, which must stay the one that it was.
        has_chosen = env.get("CC") or env.get("CXX")
        env["PATH"] = f"{path}:{programs}" if has_chosen else f"{programs}:{path}"
    for name, program in (("CC", "gcc"), ("CXX", "g++")):
        if not env.get(name):
            env[name] = f"{programs}/{program}"
    own_cuda = cuda_major(compilers)
    if own_cuda:
        users = env.get("CUDA_HOME") or env.get("CUDA_PATH")
        if not users or cuda_major(users) != own_cuda:
            env["CUDA_HOME"] = compilers


class Watcher:
    """An import hook that finds nothing."""

    def __init__(self, compilers: str, modules: "list[str]") -> None:
        self.compilers = compilers
        self.modules = set(modules)

    def find_spec(self, name: str, *_: object, **__: object) -> None:
        if name in self.modules:
            self.modules.clear()
            set_variables(self.compilers)


def load_cxx_runtime(root: str) -> None:
    """Load the environment's libstdc++ first. A library with a RUNPATH would bring in the system's old one."""
    import _ctypes

    _ctypes.dlopen(f"{root}/python/lib/libstdc++.so.6", os.RTLD_LAZY)


def start(modules: "list[str]") -> None:
    site = os.path.dirname(os.path.realpath(__file__))
    root = os.path.normpath(f"{site}/../../../..")
    if "MLKILN_TOOLCHAIN" not in os.environ:  # else `mlkiln run` has lent its own
        sys.meta_path.insert(0, Watcher(f"{root}/compilers", modules))
    load_cxx_runtime(root)
