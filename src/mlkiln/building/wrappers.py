"""The toolchain as a project meets it that runs the compilers itself: `front`, laid out like a CUDA toolkit."""

import json
import os
import re
import shlex
import sys
from pathlib import Path

from mlkiln.base.files import link, write_text
from mlkiln.base.versions import at_least, numbers
from mlkiln.building.scripts import compiler_wrapper, sitecustomize
from mlkiln.building.tree import Tree
from mlkiln.catalog.sm import arch_list, compact, plain
from mlkiln.plan.model import Plan

# Up to 12.4, the toolkit's headers brought FLT_MAX along.
_FORGOTTEN = "#include <float.h>\n"
_WHICH = 'for name do command -v -- "$name" || exit 1; done'
_NO_REPOSITORY = 'echo "fatal: not a git repository" >&2; exit 128'  # true of every build tree
_PASSED_ON = ("ar", "ranlib", "nm", "objcopy", "objdump", "readelf", "strip", "cmake", "ninja")


def commands_file(tree: Tree) -> Path:
    return tree / "build/commands"


def lay_out_front(tree: Tree, plan: Plan, *, isolated: bool) -> None:
    """Without `isolated`, the user's own folders stay in a command, and nothing is cached or recorded."""
    front, compilers = tree / "front", {"gcc": "gcc", "cc": "gcc", "g++": "g++", "c++": "g++"}
    programs = {name: tree / "bin" / real for name, real in compilers.items()}
    if plan.choice.cuda:
        for entry in (*(tree / "cuda").iterdir(), *(tree / "cuda/bin").iterdir()):
            if entry.name not in ("bin", "nvcc"):
                link(front / entry.relative_to(tree / "cuda"), entry)
        programs["nvcc"] = tree / "cuda/bin/nvcc"
    for name, real in programs.items():
        argv = (Path(sys.executable).resolve(), "-IS", tree / "bin/compiler_wrapper.py", real)
        _script(front / "bin" / name, f'exec {shlex.join(map(str, argv))} "$@"')
    for name in _PASSED_ON:
        link(front / "bin" / name, next(filter(Path.exists, [tree / "bin" / name]), tree / "python/bin" / name))
    _script(front / "last/which", _WHICH)
    if isolated:
        _script(front / "last/git", _NO_REPOSITORY)
    write_text(tree / "bin/forgotten.h", _FORGOTTEN)
    write_text(tree / "bin/compiler_wrapper.py", Path(compiler_wrapper.__file__).read_text())
    write_text(tree / "bin/steering.json", json.dumps(_steering(tree, plan, isolated)))
    write_text(front / "python/sitecustomize.py", Path(sitecustomize.__file__).read_text())


def _script(path: Path, body: str) -> None:
    write_text(path, f"#!/bin/sh\n{body}\n", executable=True)


def _steering(tree: Tree, plan: Plan, isolated: bool) -> dict[str, object]:
    choice = plan.choice
    codes = [(sm, "sm") for sm in choice.sms] + [(sm, "compute") for sm in choice.ptx]
    ours = "|".join(re.escape(f"{root}/") for root in (tree.home.root, (tree / "cuda").resolve()))
    # A second C++ runtime aborts at load. Packaging sets the RPATH, and a longer one would leave its trace.
    unwanted = r"-static-libstdc\+\+$" + (r"|-Wl,(--enable-new-dtags,)?(-rpath[,=]|-R,?)/[^,]*$" if isolated else "")
    return {
        "tree": str(tree.root),
        "launch": str(tree / "bin/launch") if isolated else "",
        "commands": str(commands_file(tree)),
        "gencodes": [f"-gencode=arch=compute_{compact(sm)},code={kind}_{compact(sm)}" for sm, kind in codes],
        "standard": plan.abi.cxx_standard if plan.abi else choice.cxx_standard or "",
        "nvcc_lists_headers": bool(choice.cuda) and at_least(plan.toolkit.version, "10.2"),
        "python_headers": str(python_headers(tree)),
        "foreign": f"(?!{ours})" + ("" if isolated else r"(/usr/local/cuda|/usr/include/$|/usr/lib(64)?/$)"),
        "unwanted": unwanted,
    }


def python_headers(tree: Tree) -> Path:
    return min((tree / "host/include").glob("python3*"))


def steering_variables(tree: Tree, plan: Plan) -> dict[str, str]:
    """All but PATH and PYTHONPATH."""
    front, choice = tree / "front", plan.choice
    gcc, gxx = str(front / "bin/gcc"), str(front / "bin/g++")
    env = {"CC": gcc, "CXX": gxx, "LDSHARED": f"{gcc} -shared", "LDCXXSHARED": f"{gxx} -shared"}
    if not choice.cuda:
        return env
    env |= dict.fromkeys(("CUDA_HOME", "CUDA_PATH", "CUDA_ROOT", "CUDAToolkit_ROOT"), str(front))
    # PyTorch refuses the name of an SM that came after it. What it asks of nvcc is replaced in any case.
    newest = plan.abi.sms[-1] if plan.abi and plan.abi.sms else plain(choice.sms[-1])
    named = (sm if numbers(plain(sm)) <= numbers(plain(newest)) else newest for sm in choice.sms)
    return env | {
        "CUDACXX": str(front / "bin/nvcc"),
        "CUDAHOSTCXX": gxx,
        "CUDAARCHS": choice.cmake_architectures,
        "TORCH_CUDA_ARCH_LIST": ";".join(arch_list(dict.fromkeys(named), choice.ptx)),
        "FORCE_CUDA": "1",
        "MLKILN_SM": choice.sms[0],
    }


def job_variables(jobs: int) -> dict[str, str]:
    return dict.fromkeys(("MAX_JOBS", "CMAKE_BUILD_PARALLEL_LEVEL"), str(jobs)) | {"MAKEFLAGS": f"-j{jobs}"}


def recorded_commands(tree: Tree) -> list[str]:
    path = commands_file(tree)
    return list(dict.fromkeys(os.fsdecode(path.read_bytes()).splitlines())) if path.exists() else []
