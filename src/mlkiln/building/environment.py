"""Builds a step's environment from nothing. No variable of the user's reaches it."""

from collections.abc import Iterable
from pathlib import Path

from mlkiln.base.distributions import site_packages
from mlkiln.building.history import history_file
from mlkiln.building.tree import Tree
from mlkiln.building.wrappers import steering_variables
from mlkiln.fetch.toolchain.linked_site import CONDA
from mlkiln.machine.cpu import cpu_flags
from mlkiln.plan.model import Plan

EPOCH = "315532800"  # 1980-01-01, the earliest time that a zip file can hold

# No proxy listens there, so a step's download fails at once instead of hanging.
NO_NETWORK = dict.fromkeys(("http_proxy", "https_proxy", "ftp_proxy"), "http://127.0.0.1:0")


def bare_environment(tree: Tree) -> dict[str, str]:
    """Return the variables that every step gets, even a check."""
    return {
        "PATH": str(tree / "tools/bin"),
        "HOME": str(tree / "home"),
        "TMPDIR": str(tree / "tmp"),
        "LC_ALL": "C",
        "TZ": "UTC",
        "PYTHONUTF8": "1",
        "PYTHONHASHSEED": "0",
        "PYTHONNOUSERSITE": "1",
        "PIP_CONFIG_FILE": "/dev/null",
        "PIP_NO_INDEX": "1",
        "PIP_RETRIES": "0",
        "GIT_ALLOW_PROTOCOL": "file",
        **NO_NETWORK,
    }


def build_environment(tree: Tree, plan: Plan) -> dict[str, str]:
    """Return the variables of the steps that configure, compile and package."""
    gcc = str(tree / "bin/gcc")
    gxx = str(tree / "bin/g++")
    program_folders = [tree / "bin", tree / "python/bin"]
    if plan.choice.cuda:
        program_folders.append(tree / "cuda/bin")
    program_folders.append(tree / "tools/bin")
    env = bare_environment(tree) | {
        "PATH": _search_path(program_folders),
        "SOURCE_DATE_EPOCH": EPOCH,
        # Only the compiler's own libraries, for the programs that a build compiles and then runs.
        "LD_LIBRARY_PATH": str(tree / "runtime"),
        "CC": gcc,
        "CXX": gxx,
        # Python's own values would put its prefix in the RPATH.
        "LDSHARED": f"{gcc} -shared",
        "LDCXXSHARED": f"{gxx} -shared",
        "CMAKE_TOOLCHAIN_FILE": str(tree / "toolchain.cmake"),
        "CMAKE_PREFIX_PATH": str(tree / "host"),
        "NINJA_STATUS": "[%f/%t] ",
    }
    if plan.choice.cuda:
        env |= dict.fromkeys(("CUDA_HOME", "CUDA_PATH", "CUDAToolkit_ROOT"), str(tree / "cuda"))
        env |= {"CUDACXX": str(tree / "cuda/bin/nvcc"), "CUDAHOSTCXX": gxx}
    if plan.dependency:
        # The build's own packages come first: `required` may hold other versions of them.
        env["PYTHONPATH"] = f"{site_packages(tree / 'python', plan.choice.python)}:{tree / 'required'}"
        if plan.dependency.is_installed:
            env["LD_LIBRARY_PATH"] += f":{tree / 'required' / CONDA}/lib"
    if plan.is_steered:
        env |= _steered(tree, plan, env)
    for name, value in plan.settings.env.items():
        env[name] = tree.expand(value)
    # Assembly with no stack note, as in oneDNN, asks for an executable stack. From glibc 2.41, dlopen refuses that.
    env["LDFLAGS"] = f"{_indirect_libraries(tree, plan)} -Wl,-z,noexecstack {env.get('LDFLAGS', '')}".strip()
    march = cpu_flags(plan.choice.cpu, plan.choice.gcc)
    if march:
        for name in ("CFLAGS", "CXXFLAGS"):
            env[name] = f"{march} {env.get(name, '')}".strip()
    return env


def _steered(tree: Tree, plan: Plan, env: dict[str, str]) -> dict[str, str]:
    """Return what to change in `env` for a project that runs the compilers itself."""
    changes = steering_variables(tree, plan)
    prefixes = []
    if plan.settings.needs.conda:
        prefixes.append(tree / "host")
    for name in plan.choice.libraries:
        prefixes.append(tree / name)
        changes[f"{name.upper()}_ROOT"] = str(tree / name)
        changes[f"{name.upper()}_HOME"] = str(tree / name)
    if prefixes:
        changes["CPATH"] = _search_path(prefix / "include" for prefix in prefixes)
    library_folders = [prefix / "lib" for prefix in prefixes]
    if plan.choice.cuda:
        library_folders += [tree / "cuda/lib64", tree / "cuda/lib64/stubs"]
    if library_folders:
        changes["LIBRARY_PATH"] = _search_path(library_folders)
    changes["PATH"] = _search_path([tree / "front/bin", env["PATH"], tree / "front/last"])
    changes["PYTHONPATH"] = str(tree / "front/python")
    if env.get("PYTHONPATH"):
        changes["PYTHONPATH"] += ":" + env["PYTHONPATH"]
    # For a project that puts ccache before the wrappers, where it would not see what they change.
    changes["CCACHE_DISABLE"] = "1"
    return changes


def _search_path(folders: Iterable[str | Path]) -> str:
    return ":".join(map(str, folders))


def _indirect_libraries(tree: Tree, plan: Plan) -> str:
    """Return the flag that tells ld where to find the libraries that other libraries need.

    It opens those to link a program, and until packaging no library has an RPATH to tell it where.
    """
    folders = [tree / "runtime", tree / "host/lib"]
    if plan.choice.cuda:
        folders.append(tree / "cuda/lib64")
        for name in plan.choice.libraries:
            folders.append(tree / name / "lib")
        folders.append(tree / "stubs")
    return "-Wl,-rpath-link," + _search_path(folders)


def launcher_environment(tree: Tree, plan: Plan, prefixes: dict[str, Path], *, use_cache: bool) -> dict[str, str]:
    """Return the variables for launcher.py and ccache. None of them changes what is compiled."""
    compiler = prefixes["gcc"].name
    if plan.prebuilt:  # the wrappers' flags are no part of a command, and they change with the dependency
        compiler += f" {plan.prebuilt.version} {plan.prebuilt.given_abi.cxx11_abi}"
    return {
        "MLKILN_LAUNCH_HOME": str(tree.home.root),
        "MLKILN_LAUNCH_RECORDS": str(tree.compile_records),
        "MLKILN_LAUNCH_HISTORY": str(history_file(tree.home, plan)),
        "MLKILN_LAUNCH_CCACHE": str(tree / "tools/bin/ccache") if use_cache else "",
        "MLKILN_LAUNCH_GCC": compiler,
        "MLKILN_LAUNCH_CUDA": prefixes["cuda"].name if "cuda" in prefixes else "",
        # Huge pages for the compilers' heaps, where the kernel gives them only on request. Old glibc ignores it.
        "GLIBC_TUNABLES": "glibc.malloc.hugetlb=1",
        "CCACHE_DIR": str(tree.home.ccache),
        "CCACHE_CONFIGPATH": "/dev/null",
        "CCACHE_TEMPDIR": str(tree / "tmp"),
        "CCACHE_MAXSIZE": "20G",
        "CCACHE_BASEDIR": str(tree.home.root),
        "CCACHE_NOHASHDIR": "1",
        "CCACHE_DEPEND": "1",  # a miss then costs no extra run of the preprocessor
        "CCACHE_EXTRAFILES": str(tree.header_names),
        "CCACHE_PCH_EXTSUM": "1",
        "CCACHE_SLOPPINESS": "pch_defines,time_macros,include_file_mtime,include_file_ctime,locale",
    }
