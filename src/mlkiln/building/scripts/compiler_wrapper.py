"""Stands in for a compiler that a project runs itself: `python -IS compiler_wrapper.py COMPILER ARG...`.

It holds the command to the plan, which steering.json beside it describes, and hands a compile to launcher.py.
"""

import json
import os
import re
import sys
from typing import Any

_OUTPUT_OPTIONS = {"-o", "-MF", "-MT", "-MQ", "--dependency-output", "--dependency-target-name", "--output-file"}
_ARCHITECTURE = {"-gencode", "--generate-code", "-arch", "--gpu-architecture", "-code", "--gpu-code"}
_HOST_COMPILER = {"-ccbin", "--compiler-bindir"}
_QUESTIONS = {"--version", "-V", "--help", "-h", "--list-gpu-arch", "--list-gpu-code", "-arch-ls", "-code-ls"}
_FOR_ONE_SM = {"-E", "--preprocess", "-ptx", "--ptx", "-cubin", "--cubin", "-optix-ir", "--optix-ir"}
_COMPILES = {"-c", "--compile", "-dc", "--device-c"}
_WRITES_DEPENDENCIES = {"-MD", "-MMD", "-MP", "--generate-dependencies-with-compile"}
# For names of C++ standards that do not sort by age, a name that does.
_SORTABLE_STANDARDS = {"98": "03", "0x": "11", "1y": "14", "1z": "17", "2a": "20", "2b": "23"}
_SOURCE = re.compile(r"[^-].*\.(c|cc|cp|cpp|cxx|c\+\+|C|cu)")  # a source file's name, and not an option
# The trial compiles by which CMake and Meson learn about the compiler. CMakeFiles/TARGET.dir holds real sources.
_TRIAL = re.compile(r"CMakeFiles/(?![^/]*\.dir/)|meson-private")


def without(options: set[str], args: list[str]) -> tuple[list[str], dict[str, str]]:
    """Take out these options, each of which has a value. Return the other arguments, and each option's last value."""
    kept = []
    values = {}
    words = iter(args)
    for word in words:
        option, equals, value = word.partition("=")
        if option not in options:
            kept.append(word)
        elif equals:
            values[option] = value
        else:
            values[option] = next(words, "")
    return kept, values


def for_the_planned_sms(args: list[str], plan: dict[str, Any]) -> list[str]:
    """Return nvcc's arguments with the plan's host compiler and SMs in place of the project's."""
    if _QUESTIONS & set(args):
        return args
    args, _ = without(_HOST_COMPILER, args)
    # Meson hands nvcc the LDFLAGS that are meant for GCC.
    args = [re.sub("^-Wl,", "-Xlinker=", arg) for arg in args]
    if not _FOR_ONE_SM & set(args):
        args, _ = without(_ARCHITECTURE, args)
        args = [arg for arg in args if arg not in ("-dlto", "--dlink-time-opt")]
        args = [*plan["gencodes"], *args]
    return [f"-ccbin={plan['tree']}/bin/g++", *args]


def with_standard(args: list[str], oldest: str) -> list[str]:
    """Raise any C++ standard in the arguments to at least `oldest`.

    A setup.py names the standard of its day, which a later PyTorch's headers refuse.
    """

    def raised(arg: str, previous: str) -> str:
        # -std=c++14 or --std=gnu++1z, or only the value, as in `-std c++14`.
        match = re.fullmatch(r"(--?std=|)((?:c|gnu)\+\+)(\w\w)", arg)
        if not match:
            return arg
        option, dialect, standard = match.groups()
        names_standard = bool(option) or previous in ("-std", "--std")
        if names_standard and _SORTABLE_STANDARDS.get(standard, standard) < oldest:
            return f"{option}{dialect}{oldest}"
        return arg

    return [raised(arg, previous) for previous, arg in zip(["", *args], args, strict=False)]


def are_systems_python_headers(folder: str, plan: dict[str, Any]) -> bool:
    """Tell whether the plan's headers can take the place of these. A lent compiler may be used for any Python."""
    if plan.get("knows_the_python", True):
        return bool(re.fullmatch(r"usr/include/python3[\w.]*", folder))
    return folder == f"usr/include/{os.path.basename(plan['python_headers'])}"


def within_the_toolchain(args: list[str], plan: dict[str, Any]) -> list[str]:
    """Drop the folders outside the toolchain, and the options that the plan does not want.

    A setup.py may name /usr/local/cuda, which on the builder is another release, or the system's headers.
    """
    kept: list[str] = []
    for arg in args:
        follows_its_option = bool(kept) and kept[-1] in ("-I", "-L", "-isystem")
        option, slash, rest = arg.partition("/")
        if follows_its_option:
            is_folder = arg.startswith("/")
        else:
            is_folder = bool(slash) and option in ("-I", "-L", "-isystem", "-isystem=")
        if is_folder and are_systems_python_headers(rest, plan):  # they lead to the system's libc
            kept.append(option + plan["python_headers"])
        elif is_folder and re.match(plan["foreign"], f"/{rest}/"):
            if follows_its_option:
                kept.pop()
        elif not re.match(plan["unwanted"], arg):
            kept.append(arg)
    return kept


def steered(compiler: str, args: list[str], plan: dict[str, Any]) -> list[str]:
    """Return the arguments as the plan wants them."""
    args = within_the_toolchain(args, plan)
    args = with_standard(args, plan["standard"])
    if is_nvcc(compiler):
        return for_the_planned_sms(args, plan)
    return args


def is_nvcc(compiler: str) -> bool:
    return compiler.endswith("/nvcc")


def launch(compiler: str, args: list[str], source: str, plan: dict[str, Any]) -> int:
    """Compile one source through launcher.py, and return the exit status.

    For the cache's sake, the command takes one shape whoever wrote it, and its object a name that is the same in every
    tree. The results are then moved to where the project expects them.
    """
    others, values = without(_OUTPUT_OPTIONS, args)
    default_output = os.path.basename(source).rpartition(".")[0] + ".o"
    output = values.get("-o") or values.get("--output-file") or default_output
    # setuptools repeats a source's whole path in the name of its object.
    stable_output = os.path.relpath(output).replace(plan["tree"][1:], "tree")
    os.makedirs(os.path.dirname(stable_output) or ".", exist_ok=True)
    depfile = f"{stable_output}.headers"

    dropped = {source, *_COMPILES, *_WRITES_DEPENDENCIES}
    flags = [arg for arg in others if arg not in dropped]
    if is_nvcc(compiler):
        flags += ["-include", f"{plan['tree']}/bin/forgotten.h"]
    if plan["nvcc_lists_headers"] or not is_nvcc(compiler):
        flags += ["-MD", "-MF", depfile]
    mode = "-dc" if {"-dc", "--device-c"} & set(args) else "-c"
    command = [compiler, *flags, "-o", stable_output, mode, source]

    env = dict(os.environ)
    env.pop("CCACHE_DISABLE", None)
    pid = os.posix_spawn(plan["launch"], ["launch", *command], env)
    status = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
    if status:
        return status
    os.replace(stable_output, output)
    if os.path.exists(depfile):
        if _WRITES_DEPENDENCIES & set(args):
            copy_depfile(depfile, output, values)
        os.unlink(depfile)
    record(command, plan)
    return 0


def copy_depfile(depfile: str, output: str, values: dict[str, str]) -> None:
    """Copy the list of headers to the file, and under the target's name, that the project's own options asked for."""
    default_path = output.rpartition(".")[0] + ".d"
    path = values.get("-MF") or values.get("--dependency-output") or default_path
    target = values.get("-MT") or values.get("-MQ") or output
    with open(depfile, "rb") as original, open(path, "wb") as copy:
        headers = original.read().partition(b":")[2]
        copy.write(os.fsencode(target) + b":" + headers)


def record(command: list[str], plan: dict[str, Any]) -> None:
    """Add a command to the list that is later held against the plan."""
    with open(plan["commands"], "ab", buffering=0) as commands:
        commands.write(os.fsencode(" ".join(command).replace("\n", " ") + "\n"))


def is_recorded(args: list[str], sources: list[str], plan: dict[str, Any]) -> bool:
    """Tell whether a command makes the project's own code, in a build that records its commands."""
    if not sources or not plan["launch"] or _FOR_ONE_SM & set(args):
        return False
    return not _TRIAL.search(os.path.abspath(sources[0]))


def suits_the_launcher(compiler: str, args: list[str], sources: list[str], plan: dict[str, Any]) -> bool:
    """Tell whether a command compiles exactly one source to an object, and is not a setup.py's test of the compiler."""
    if "MLKILN_LAUNCH_HOME" not in os.environ:
        return False
    if len(sources) != 1 or not _COMPILES & set(args) or {"-M", "-MM"} & set(args):
        return False
    is_temporary = os.path.abspath(sources[0]).startswith(f"{plan['tree']}/tmp/")
    return is_nvcc(compiler) or not is_temporary


def main(compiler: str, *given: str) -> int:
    with open(os.path.join(os.path.dirname(__file__), "steering.json")) as file:
        plan = json.load(file)
    args = steered(compiler, list(given), plan)
    others, _ = without(_OUTPUT_OPTIONS | {"-include"}, args)
    sources = [arg for arg in others if _SOURCE.fullmatch(arg)]
    records = is_recorded(args, sources, plan)
    if records and suits_the_launcher(compiler, args, sources, plan):
        return launch(compiler, args, sources[0], plan)
    if is_nvcc(compiler) and sources and not _QUESTIONS & set(args):
        if records:
            record([compiler, *args], plan)
        args += ["-include", f"{plan['tree']}/bin/forgotten.h"]
    return os.execv(compiler, [compiler, *args])


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
