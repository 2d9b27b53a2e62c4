"""Puts the toolchain into a build tree: links to its prefixes, wrappers, and a CMake toolchain file."""

import shlex
import sys
from pathlib import Path

from mlkiln.build import launcher
from mlkiln.build.tree import Tree
from mlkiln.files import link, write_text
from mlkiln.machine.system import usable_memory
from mlkiln.plan.model import Plan
from mlkiln.toolchain.roles import TRIPLET
from mlkiln.versions import at_least

_BINUTILS = ("ar", "as", "ld", "nm", "objcopy", "objdump", "ranlib", "readelf", "strip")
_COMPILER_RUNTIME = ("libstdc++.so.6", "libgcc_s.so.1", "libgomp.so.1")
_DRIVER_STUBS = ("libcuda.so", "libnvidia-ml.so")

# CMake calls it after some links, and the system's is not on a step's PATH.
_LDD = 'for file do :; done\nLD_TRACE_LOADED_OBJECTS=1 exec /lib64/ld-linux-x86-64.so.2 "$file"'


def lay_out(tree: Tree, plan: Plan, prefixes: dict[str, Path]) -> None:
    for folder in ("tmp", "home", "records"):
        (tree / folder).mkdir(parents=True, exist_ok=True)
    tree.home.history.mkdir(exist_ok=True)
    for role, prefix in prefixes.items():
        link(tree / role, prefix / "toolkit" if role == "cuda" else prefix)
    for library in _COMPILER_RUNTIME:
        link(tree / "runtime" / library, prefixes["gcc"] / "lib" / library)
    if plan.choice.cuda:
        for stub in _DRIVER_STUBS:
            link(tree / "stubs" / f"{stub}.1", tree / "cuda/lib64/stubs" / stub)
    _write_programs(tree, plan, prefixes)
    write_text(tree / "toolchain.cmake", _toolchain_file(tree, plan, prefixes))


def _write_programs(tree: Tree, plan: Plan, prefixes: dict[str, Path]) -> None:
    programs = tree / "bin"

    def script(name: str, body: str) -> None:
        write_text(programs / name, f"#!/bin/sh\n{body}\n", executable=True)

    def wrapper(name: str, *argv: str | Path) -> None:
        script(name, f'exec {shlex.join(map(str, argv))} "$@"')

    # In a wrapper, these reach nvcc's host compiler and setuptools too, and stay out of the cache's key.
    option = "-ffile-prefix-map" if at_least(plan.choice.gcc, "8") else "-fdebug-prefix-map"
    prefix_maps = (f"{option}={tree.home.root}=/mlkiln", f"{option}={tree.root}=/mlkiln/tree")
    for compiler, alias in (("gcc", "cc"), ("g++", "c++")):
        wrapper(compiler, _gcc_program(prefixes["gcc"], compiler), *prefix_maps, _rare_garbage_collection())
        link(programs / alias, compiler)
    for name in _BINUTILS:
        link(programs / name, _gcc_program(prefixes["gcc"], name))
    link(programs / "sh", prefixes["tools"] / "bin/bash")
    script("ldd", _LDD)
    # PyPI's `cmake` and older `ninja` commands start Python first, and a build calls them thousands of times.
    for name in ("cmake", "ninja"):
        for program in prefixes["python"].glob(f"lib/*/site-packages/{name}/data/bin/{name}"):
            link(programs / name, program)
    write_text(programs / "unit.h", launcher.UNIT_HEADER)
    write_text(programs / "launcher.py", Path(launcher.__file__).read_text())
    wrapper("launch", Path(sys.executable).resolve(), "-IS", programs / "launcher.py")


def _rare_garbage_collection() -> str:
    """GCC collects from 128 MB on. Waiting for 1 GB, where memory allows, saves time and gives the same objects."""
    return f"--param=ggc-min-heapsize={min(1 << 30, usable_memory() // 4) // 1024}"


def _gcc_program(prefix: Path, name: str) -> Path:
    return prefix / "bin" / f"{TRIPLET}-{name}"


def cmake_quoted(text: str | Path) -> str:
    return '"' + str(text).replace("\\", "\\\\").replace('"', '\\"').replace("$", "\\$") + '"'


def _toolchain_file(tree: Tree, plan: Plan, prefixes: dict[str, Path]) -> str:
    roots = [tree.root, tree.home.prefixes, prefixes["gcc"] / TRIPLET / "sysroot"]
    if plan.choice.cuda:
        roots.append((tree / "cuda").resolve())
    cache = {
        "CMAKE_SKIP_RPATH": "ON",  # packaging sets it; the length of a path would leave its trace in each library
        "CMAKE_EXPORT_COMPILE_COMMANDS": "ON",
        "CMAKE_INSTALL_LIBDIR": "lib",  # else it depends on the builder's distribution
        "FETCHCONTENT_FULLY_DISCONNECTED": "ON",
        **{f"CMAKE_{language}_COMPILER_LAUNCHER": str(tree / "bin/launch") for language in ("C", "CXX", "CUDA")},
        **{name: tree.expand(value) for name, value in plan.settings.cmake.items()},
    }
    lines = [
        "# CMake finds nothing outside these folders: not /usr, and not /usr/local/cuda.",
        f"set(CMAKE_FIND_ROOT_PATH {' '.join(map(cmake_quoted, roots))})",
        *(f"set(CMAKE_FIND_ROOT_PATH_MODE_{kind} ONLY)" for kind in ("PROGRAM", "LIBRARY", "INCLUDE", "PACKAGE")),
        "get_property(MLKILN_IN_TRY_COMPILE GLOBAL PROPERTY IN_TRY_COMPILE)",
        "if(NOT MLKILN_IN_TRY_COMPILE)",
        *(f'  set({name} {cmake_quoted(value)} CACHE STRING "")' for name, value in cache.items()),
        "endif()",
    ]
    return "\n".join(lines) + "\n"
