"""Puts the toolchain into a build tree: links to its prefixes, wrappers, and a CMake toolchain file."""

import py_compile
import re
import shlex
import sys
from pathlib import Path

from mlkiln.base.distributions import site_packages
from mlkiln.base.files import link, write_text
from mlkiln.base.versions import at_least, newest
from mlkiln.building import launcher
from mlkiln.building.groups import group_launcher
from mlkiln.building.system_runtime import private_runtimes, system_runtime
from mlkiln.building.tree import Tree
from mlkiln.building.wrappers import lay_out_front, python_headers
from mlkiln.catalog.wheels import load_wheel_data
from mlkiln.fetch.toolchain.linked_site import CONDA
from mlkiln.fetch.toolchain.roles import TRIPLET
from mlkiln.frameworks.dependency import Abi
from mlkiln.machine.cpu import cpu_flags
from mlkiln.machine.limits import process_memory_limit
from mlkiln.plan.model import Plan

_BINUTILS = ("ar", "as", "ld", "nm", "objcopy", "objdump", "ranlib", "readelf", "strip")
_COMPILER_RUNTIME = ("libstdc++.so.6", "libgcc_s.so.1", "libgomp.so.1")
_DRIVER_STUBS = ("libcuda.so", "libnvidia-ml.so")

# CMake calls ldd after some links, and the system's is not on a step's PATH. The loop finds the last argument.
_LDD = 'for file do :; done\nLD_TRACE_LOADED_OBJECTS=1 exec /lib64/ld-linux-x86-64.so.2 "$file"'

# A project's `native` is meant as "where this will run". That is the planned CPU, not the builder's.
# The loop takes each argument from the front of the list, and puts it or its replacement at the back.
_NOT_NATIVE = """\
case "$*" in *=native*) for word do
  shift
  case $word in -march=native) word={march} ;; -mtune=native | -mcpu=native) word=-mtune=generic ;; esac
  set -- "$@" "$word"
done ;; esac
"""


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
    if plan.is_steered:
        lay_out_front(tree, plan, isolated=bool(plan.sources))
    write_text(tree / "toolchain.cmake", _toolchain_file(tree, plan, prefixes))


def _write_programs(tree: Tree, plan: Plan, prefixes: dict[str, Path]) -> None:
    programs = tree / "bin"
    _write_compilers(tree, plan, prefixes["gcc"])
    for name in _BINUTILS:
        link(programs / name, _gcc_program(prefixes["gcc"], name))
    link(programs / "sh", prefixes["tools"] / "bin/bash")
    _write_script(programs / "ldd", _LDD)
    # PyPI's `cmake` and older `ninja` commands start Python first, and a build calls them thousands of times.
    for name in ("cmake", "ninja"):
        for program in prefixes["python"].glob(f"lib/*/site-packages/{name}/data/bin/{name}"):
            link(programs / name, program)
    write_text(programs / "unit.h", launcher.UNIT_HEADER)
    py_compile.compile(launcher.__file__, str(programs / "launcher.pyc"), doraise=True)  # it starts once for each file
    write_text(programs / "group_launcher.py", Path(group_launcher.__file__).read_text())
    _write_script(programs / "launch", _exec_line(Path(sys.executable).resolve(), "-IS", programs / "launcher.pyc"))


def _write_compilers(tree: Tree, plan: Plan, gcc: Path) -> None:
    """Write the wrappers `gcc` and `g++`.

    In a wrapper, flags reach nvcc's host compiler and setuptools too, and stay out of the cache's key.
    """
    programs = tree / "bin"
    prefix_map = "-ffile-prefix-map" if at_least(plan.choice.gcc, "8") else "-fdebug-prefix-map"
    flags = [
        f"{prefix_map}={tree.home.root}=/mlkiln",
        f"{prefix_map}={tree.root}=/mlkiln/tree",
        _rare_garbage_collection(),
    ]
    if plan.abi:
        flags += _flags_to_match(tree, plan.abi, gcc)
    elif not plan.sources:  # lent by `run`, so no packaging gives the result a C++ runtime
        flags.append(f"-L{system_runtime(gcc, _targets_glibcxx(plan), tree.home)}")
    if not at_least(plan.choice.python, "3.9"):
        # Python.h includes it and uses nothing of it, and conda-forge's sysroots have dropped it.
        write_text(programs / "last/crypt.h", "\n")
        flags.append(f"-idirafter{programs / 'last'}")
    replace_native = _NOT_NATIVE.format(march=_march(plan))
    for compiler, alias in (("gcc", "cc"), ("g++", "c++")):
        _write_script(programs / compiler, replace_native + _exec_line(_gcc_program(gcc, compiler), *flags))
        link(programs / alias, compiler)


def _write_script(path: Path, body: str) -> None:
    write_text(path, f"#!/bin/sh\n{body}\n", executable=True)


def _exec_line(*argv: str | Path) -> str:
    """Return the shell line that runs this command with the script's own arguments after it."""
    return f'exec {shlex.join(map(str, argv))} "$@"'


def _flags_to_match(tree: Tree, abi: Abi, gcc: Path) -> list[str]:
    """Return the flags for a dependency's string ABI and C++ runtime, and for the NVIDIA packages that it requires."""
    site = tree / "required"
    libraries = tree / "required-libraries"
    for library in (*site.glob("nvidia/*/lib/lib*.so.*"), *private_runtimes(site)[:1]):
        # -l looks for libNAME.so, without the version or the digest of libNAME-1a2b3c4d.so.6.
        link(libraries / re.sub(r"(-[0-9a-f]{8})?\.so.*", ".so", library.name), library)
    flags = [f"-D_GLIBCXX_USE_CXX11_ABI={abi.cxx11_abi:d}"]
    if abi.glibcxx:
        flags.append(f"-L{system_runtime(gcc, abi.glibcxx, tree.home)}")
    flags.append(f"-L{libraries}")
    for folder in (*sorted(site.glob("nvidia/*/include")), python_headers(tree), *site.glob(f"{CONDA}/include")):
        flags.append(f"-idirafter{folder}")
    return flags


def _targets_glibcxx(plan: Plan) -> str:
    """Return the version of the target's libstdc++, or else the oldest that comes with the planned glibc."""
    if plan.target.glibcxx:
        return plan.target.glibcxx
    table = load_wheel_data().glibcxx_beside_glibc
    return newest(*(glibcxx for glibc, glibcxx in table.items() if at_least(plan.choice.glibc, glibc)))


def _march(plan: Plan) -> str:
    for flag in cpu_flags(plan.choice.cpu, plan.choice.gcc).split():
        if flag.startswith("-march="):
            return flag
    return "-march=x86-64"


def _rare_garbage_collection() -> str:
    """Return the flag that makes GCC put off its garbage collection.

    It collects from 128 MB on. Waiting for 1 GB, where memory allows, saves time and gives the same objects.
    """
    heap_bytes = min(1 << 30, process_memory_limit().value // 4)
    return f"--param=ggc-min-heapsize={heap_bytes // 1024}"


def _gcc_program(prefix: Path, name: str) -> Path:
    return prefix / "bin" / f"{TRIPLET}-{name}"


def cmake_quoted(text: str | Path) -> str:
    return '"' + str(text).replace("\\", "\\\\").replace('"', '\\"').replace("$", "\\$") + '"'


def _needs_cuda_architectures(plan: Plan) -> bool:
    """Tell whether the toolchain file must name the SMs.

    A recipe that gives them to its project in the project's own way would get each twice.
    """
    if not plan.choice.cuda:
        return False
    if plan.is_steered:
        return True
    settings = plan.settings.env | plan.settings.cmake
    return not any("ARCH" in name.upper() or "gencode" in value for name, value in settings.items())


def _package_folders(tree: Tree, plan: Plan) -> list[Path]:
    """List the folders in which find_package is to see pybind11, NCCL, a framework and the like."""
    if not plan.backend_traits.finds_packages:
        return []
    libraries = [tree / name for name in plan.choice.libraries]
    return [site_packages(tree / "python", plan.choice.python), *libraries, tree / "required"]


def _cache_variables(tree: Tree, plan: Plan) -> dict[str, str]:
    """Return the values that the toolchain file puts into CMake's cache. The recipe's own win."""
    variables = {
        "CMAKE_SKIP_RPATH": "ON",  # packaging sets it; the length of a path would leave its trace in each library
        "CMAKE_EXPORT_COMPILE_COMMANDS": "ON",
        "CMAKE_INSTALL_LIBDIR": "lib",  # else it depends on the builder's distribution
        "FETCHCONTENT_FULLY_DISCONNECTED": "ON",
    }
    if not plan.is_steered:  # there, the compilers' wrappers call the launcher
        for language in ("C", "CXX", "CUDA"):
            variables[f"CMAKE_{language}_COMPILER_LAUNCHER"] = str(tree / "bin/launch")
    if _needs_cuda_architectures(plan):
        variables["CMAKE_CUDA_ARCHITECTURES"] = plan.choice.cmake_architectures
    for name, value in plan.settings.cmake.items():
        variables[name] = tree.expand(value)
    return variables


def _toolchain_file(tree: Tree, plan: Plan, prefixes: dict[str, Path]) -> str:
    roots = [tree.root, tree.home.prefixes, prefixes["gcc"] / TRIPLET / "sysroot"]
    if plan.choice.cuda:
        roots.append((tree / "cuda").resolve())
    lines = [
        "# CMake finds nothing outside these folders: not /usr, and not /usr/local/cuda.",
        f"set(CMAKE_FIND_ROOT_PATH {' '.join(map(cmake_quoted, roots))})",
    ]
    for kind in ("PROGRAM", "LIBRARY", "INCLUDE", "PACKAGE"):
        lines.append(f"set(CMAKE_FIND_ROOT_PATH_MODE_{kind} ONLY)")
    for folder in _package_folders(tree, plan):
        lines.append(f"list(APPEND CMAKE_PREFIX_PATH {cmake_quoted(folder)})")
    lines.append("get_property(MLKILN_IN_TRY_COMPILE GLOBAL PROPERTY IN_TRY_COMPILE)")
    lines.append("if(NOT MLKILN_IN_TRY_COMPILE)")
    for name, value in _cache_variables(tree, plan).items():
        lines.append(f'  set({name} {cmake_quoted(value)} CACHE STRING "")')
    lines.append("endif()")
    return "\n".join(lines) + "\n"
