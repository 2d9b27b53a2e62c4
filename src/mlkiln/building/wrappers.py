"""Lays out `front`, the toolchain for a project that runs the compilers itself. It looks like a CUDA toolkit."""

import json
import os
import re
import shlex
import shutil
import sys
from pathlib import Path

from mlkiln.base.files import link, write_text
from mlkiln.base.versions import at_least, numbers
from mlkiln.building.scripts import cmake_leftovers, compiler_wrapper, setuptools_leftovers, sitecustomize
from mlkiln.building.tree import Tree
from mlkiln.catalog.sm import arch_list, compact, plain
from mlkiln.plan.model import Plan

# Up to 12.4, the toolkit's headers brought FLT_MAX along.
_FORGOTTEN_HEADER = "#include <float.h>\n"
_NO_REPOSITORY = 'echo "fatal: not a git repository" >&2; exit 128'  # true of every build tree
_WRAPPED_COMPILERS = {"gcc": "gcc", "cc": "gcc", "g++": "g++", "c++": "g++"}
_UNWRAPPED_PROGRAMS = ("ar", "ranlib", "nm", "objcopy", "objdump", "readelf", "strip", "cmake", "ninja")
_USE_CMAKES_FOLDER = ("cmake", "make", "ninja")


def commands_file(tree: Tree) -> Path:
    return tree / "build/commands"


def lay_out_front(tree: Tree, plan: Plan, *, isolated: bool) -> None:
    """Write the wrappers of the compilers, and link the rest of the toolchain beside them.

    Without `isolated`, the user's own folders stay in a command, and nothing is cached or recorded.
    """
    front = tree / "front"
    compilers = {name: tree / "bin" / real for name, real in _WRAPPED_COMPILERS.items()}
    if plan.choice.cuda:
        toolkit = tree / "cuda"
        for entry in (*toolkit.iterdir(), *(toolkit / "bin").iterdir()):
            if entry.name not in ("bin", "nvcc"):
                link(front / entry.relative_to(toolkit), entry)
        compilers["nvcc"] = toolkit / "bin/nvcc"
    for name, real in compilers.items():
        argv = (Path(sys.executable).resolve(), "-IS", tree / "bin/compiler_wrapper.py", real)
        _script(front / "bin" / name, f'exec {shlex.join(map(str, argv))} "$@"')
    for name in _UNWRAPPED_PROGRAMS:
        program = tree / "bin" / name
        if not program.exists():
            program = tree / "python/bin" / name
        link(front / "bin" / name, program)
    # `last` comes at the end of PATH, so a real program of the same name wins.
    write_which(front / "last")
    if isolated:
        _script(front / "last/git", _NO_REPOSITORY)
    else:
        link(front / "last/make", tree / "tools/bin/make")
    write_text(tree / "bin/forgotten.h", _FORGOTTEN_HEADER)
    write_text(tree / "bin/compiler_wrapper.py", Path(compiler_wrapper.__file__).read_text())
    write_text(tree / "bin/steering.json", json.dumps(_steering(tree, plan, isolated)))
    write_text(front / "python/sitecustomize.py", Path(sitecustomize.__file__).read_text())


def against_leftovers(tree: Tree, path: str) -> dict[str, str]:
    """Write what keeps a user's build from reusing another toolchain's work, and return the variables for it.

    `path` is the command's PATH. A program gets a stand-in only if that has it, since builds look for what there is.
    """
    front = tree / "front"
    write_text(front / "python/_mlkiln_leftovers.py", Path(setuptools_leftovers.__file__).read_text())
    write_text(tree / "bin/cmake_leftovers.py", Path(cmake_leftovers.__file__).read_text())
    folders = []
    for program in _USE_CMAKES_FOLDER:
        if shutil.which(program, path=path):
            folder = front / "stand-ins" / program
            argv = (Path(sys.executable).resolve(), "-IS", tree / "bin/cmake_leftovers.py", front, program)
            _script(folder / program, f'exec {shlex.join(map(str, argv))} "$@"')
            folders.append(str(folder))
    return {"PATH": ":".join([*folders, path]), "MLKILN_TOOLCHAIN": tree.root.name}


def write_which(folder: Path) -> None:
    """Write a stand-in for `which`, which builds call and no package of the toolchain has."""
    _script(folder / "which", 'for name do command -v -- "$name" || exit 1; done')


def _script(path: Path, body: str) -> None:
    write_text(path, f"#!/bin/sh\n{body}\n", executable=True)


def _steering(tree: Tree, plan: Plan, isolated: bool) -> dict[str, object]:
    """Return what compiler_wrapper.py needs to know of the plan."""
    standard = plan.choice.cxx_standard or ""
    if plan.abi:
        standard = plan.abi.cxx_standard
    return {
        "tree": str(tree.root),
        "launch": str(tree / "bin/launch") if isolated else "",
        "commands": str(commands_file(tree)),
        "gencodes": _gencodes(plan),
        "standard": standard,
        "nvcc_lists_headers": bool(plan.choice.cuda) and at_least(plan.toolkit.version, "10.2"),
        "python_headers": str(python_headers(tree)),
        "knows_the_python": bool(plan.sources or plan.dependency),
        "foreign": _foreign_folder_pattern(tree, isolated),
        "unwanted": _unwanted_option_pattern(isolated),
    }


def _gencodes(plan: Plan) -> list[str]:
    options = []
    for kind, sms in (("sm", plan.choice.sms), ("compute", plan.choice.ptx)):
        for sm in sms:
            options.append(f"-gencode=arch=compute_{compact(sm)},code={kind}_{compact(sm)}")
    return options


def _foreign_folder_pattern(tree: Tree, isolated: bool) -> str:
    """Return a regex for the folders to drop from a command. It is matched against a path with a closing slash."""
    home = re.escape(f"{tree.home.root}/")
    toolkit = re.escape(f"{(tree / 'cuda').resolve()}/")
    outside_the_toolchain = f"(?!{home}|{toolkit})"
    if isolated:
        return outside_the_toolchain
    # The user's own folders stay. Only the system's CUDA, headers and libraries go.
    return outside_the_toolchain + r"(/usr/local/cuda|/usr/include/$|/usr/lib(64)?/$)"


def _unwanted_option_pattern(isolated: bool) -> str:
    """Return a regex for the options to drop from a command."""
    pattern = r"-static-libstdc\+\+$"  # a second C++ runtime aborts at load
    if isolated:
        # An absolute RPATH, in any spelling. Packaging sets the RPATH, and a longer one would leave its trace.
        pattern += r"|-Wl,(--enable-new-dtags,)?(-rpath[,=]|-R,?)/[^,]*$"
    return pattern


def python_headers(tree: Tree) -> Path:
    return min((tree / "host/include").glob("python3*"))


def steering_variables(tree: Tree, plan: Plan) -> dict[str, str]:
    """Return the variables that point a project to `front` and the planned SMs, except PATH and PYTHONPATH."""
    front = tree / "front"
    choice = plan.choice
    gcc = str(front / "bin/gcc")
    gxx = str(front / "bin/g++")
    env = {"CC": gcc, "CXX": gxx, "LDSHARED": f"{gcc} -shared", "LDCXXSHARED": f"{gxx} -shared"}
    if not choice.cuda:
        return env
    env |= dict.fromkeys(("CUDA_HOME", "CUDA_PATH", "CUDA_ROOT", "CUDAToolkit_ROOT"), str(front))
    return env | {
        "CUDACXX": str(front / "bin/nvcc"),
        "CUDAHOSTCXX": gxx,
        "CUDAARCHS": choice.cmake_architectures,
        "TORCH_CUDA_ARCH_LIST": _torch_arch_list(plan),
        "FORCE_CUDA": "1",
        "MLKILN_SM": choice.sms[0],
    }


def _torch_arch_list(plan: Plan) -> str:
    """Return the planned SMs, with the newest that PyTorch knows in place of any later one.

    PyTorch refuses the name of an SM that came after it. What it asks of nvcc is replaced in any case.
    """
    choice = plan.choice
    newest = plan.abi.sms[-1] if plan.abi and plan.abi.sms else plain(choice.sms[-1])
    sms = []
    for sm in choice.sms:
        if numbers(plain(sm)) <= numbers(plain(newest)):
            sms.append(sm)
        else:
            sms.append(newest)
    return ";".join(arch_list(dict.fromkeys(sms), choice.ptx))


def job_variables(jobs: int) -> dict[str, str]:
    return {"MAX_JOBS": str(jobs), "CMAKE_BUILD_PARALLEL_LEVEL": str(jobs), "MAKEFLAGS": f"-j{jobs}"}


def recorded_commands(tree: Tree) -> list[str]:
    """List the compile commands that the wrappers have recorded, each once."""
    path = commands_file(tree)
    if not path.exists():
        return []
    commands = os.fsdecode(path.read_bytes()).splitlines()
    return list(dict.fromkeys(commands))
