"""Stands in for cmake, make or ninja under `mlkiln run`: `python -IS cmake_leftovers.py FRONT PROGRAM ARG...`.

CMake reads CC and CFLAGS only when it first configures a folder. If that was with another toolchain, the folder is
made to forget it, and keeps the user's options.
"""

import glob
import os
import re
import shutil
import signal
import sys

_CACHE = "CMakeCache.txt"
_ENTRY = re.compile(r"(?P<name>[^/#].*?):(?P<type>[A-Z]+)=(?P<value>.*)")
_ANY_FRONT = re.compile(r"(/.*/builds/[^/]+)/front/bin/[^/]+")
# What CMake works out from the compilers and the variables that `run` sets.
_OF_THE_TOOLCHAIN = re.compile(
    r"CMAKE_(C|CXX|CUDA)_(COMPILER\w*|HOST_COMPILER|ARCHITECTURES)|CMAKE_PLATFORM_INFO_INITIALIZED"
    r"|CMAKE_(AR|RANLIB|LINKER|NM|OBJCOPY|OBJDUMP|READELF|STRIP)"
)
_FLAGS = {"CMAKE_C_FLAGS": "CFLAGS", "CMAKE_CXX_FLAGS": "CXXFLAGS"}
_FOR_A_CPU = re.compile(r"-m(?!32$|64$|cmodel)")
_BUILDS_NOTHING = {"-E", "-P", "--install", "--version", "--help"}


def build_folder(program: str, args: list[str]) -> str | None:
    """Return the folder that a command works in, if it configures or builds."""
    if _BUILDS_NOTHING & set(args):
        return None
    options = ("--build", "-B") if program == "cmake" else ("--directory", "-C")
    for arg, following in zip(args, [*args[1:], "."], strict=False):
        for option in options:
            if arg == option:
                return following
            if arg.startswith(f"{option}=") or (len(option) == 2 and arg.startswith(option)):
                return arg.removeprefix(option).removeprefix("=")
    if program == "cmake":
        for arg in args:
            if os.path.isfile(os.path.join(arg, _CACHE)):
                return arg
    return "."


def read_entries(folder: str) -> list[re.Match[str]]:
    path = os.path.join(folder, _CACHE)
    if not os.path.isfile(path):
        return []
    with open(path, errors="surrogateescape") as cache:
        return [entry for entry in map(_ENTRY.match, cache) if entry]


def other_compiler(entries: list[re.Match[str]], front: str) -> str | None:
    """Return the compiler of the cache, unless it is this toolchain's, or one that the user chose with -D."""
    for entry in entries:
        compiler = entry["value"]
        if entry["name"] not in ("CMAKE_C_COMPILER", "CMAKE_CXX_COMPILER") or compiler.startswith(f"{front}/"):
            continue
        is_found_by_cmake = entry["type"] == "FILEPATH"
        if is_found_by_cmake or _ANY_FRONT.fullmatch(compiler):
            return compiler
    return None


def with_present_flags(entry: re.Match[str]) -> str:
    """Return an entry of compiler flags with those of the environment in place of the earlier CPU's."""
    present = os.environ.get(_FLAGS[entry["name"]], "").split()
    earlier = [flag for flag in entry["value"].split() if flag not in present and not _FOR_A_CPU.match(flag)]
    return f"{entry['name']}:{entry['type']}={' '.join([*present, *earlier])}"


def forget_toolchain(folder: str, entries: list[re.Match[str]], compiler: str) -> None:
    front = _ANY_FRONT.fullmatch(compiler)
    lines = []
    for entry in entries:
        is_in_its_tree = front is not None and f"{front[1]}/" in entry["value"]
        if entry["name"] in _FLAGS:
            lines.append(with_present_flags(entry))
        elif not is_in_its_tree and not _OF_THE_TOOLCHAIN.fullmatch(entry["name"]):
            lines.append(entry[0])
    for knowledge in glob.glob(f"{glob.escape(folder)}/CMakeFiles/*/CMakeSystem.cmake"):
        shutil.rmtree(os.path.dirname(knowledge))
    with open(os.path.join(folder, _CACHE), "w", errors="surrogateescape") as cache:
        cache.writelines(f"{line}\n" for line in lines)


def real_program(program: str, front: str) -> str | None:
    """Find the program on PATH, past the stand-ins of any `run`."""
    stand_ins = os.path.join(os.path.basename(front), "stand-ins")
    folders = [folder for folder in os.get_exec_path() if stand_ins not in folder]
    return shutil.which(program, path=os.pathsep.join(folders))


def main(front: str, program: str, *given: str) -> int:
    real = real_program(program, front)
    if real is None:
        print(f"{program}: command not found", file=sys.stderr)
        return 127
    args = list(given)
    # CMake remembers the path of this stand-in, so it may be started under no `run`, or under another.
    is_lent = os.environ.get("CC", "").startswith(f"{front}/")
    folder = build_folder(program, args)
    entries = read_entries(folder) if is_lent and folder else []
    compiler = other_compiler(entries, front)
    if folder and compiler:
        print(f"mlkiln: {folder} was configured with {compiler}, so it is configured again.", file=sys.stderr)
        forget_toolchain(folder, entries, compiler)
        if program != "cmake" or "--build" in args:
            cmake = next((entry["value"] for entry in entries if entry["name"] == "CMAKE_COMMAND"), "cmake")
            status = os.spawnvp(os.P_WAIT, cmake, [cmake, folder])
            if status:
                return status
    for number in (signal.SIGPIPE, signal.SIGXFSZ):  # Python ignores them, and the program would inherit that
        signal.signal(number, signal.SIG_DFL)
    return os.execv(real, [real, *args])


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
