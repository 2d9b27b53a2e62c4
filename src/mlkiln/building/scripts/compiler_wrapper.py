"""Stands in for a compiler that a project runs itself: `python -IS compiler_wrapper.py COMPILER ARG...`.

It holds the command to the plan, which steering.json beside it describes, and hands a compile to launcher.py.
"""

import json
import os
import re
import sys
from typing import Any

_TAKES_A_VALUE = {"-o", "-MF", "-MT", "-MQ", "--dependency-output", "--dependency-target-name", "--output-file"}
_ARCHITECTURE = {"-gencode", "--generate-code", "-arch", "--gpu-architecture", "-code", "--gpu-code"}
_HOST_COMPILER = {"-ccbin", "--compiler-bindir"}
_QUESTIONS = {"--version", "-V", "--help", "-h", "--list-gpu-arch", "--list-gpu-code", "-arch-ls", "-code-ls"}
_FOR_ONE_SM = {"-E", "--preprocess", "-ptx", "--ptx", "-cubin", "--cubin", "-optix-ir", "--optix-ir"}
_COMPILES = {"-c", "--compile", "-dc", "--device-c"}
_WRITES_DEPENDENCIES = {"-MD", "-MMD", "-MP", "--generate-dependencies-with-compile"}
_DRAFTS = {"98": "03", "0x": "11", "1y": "14", "1z": "17", "2a": "20", "2b": "23"}
_SOURCE = re.compile(r"[^-].*\.(c|cc|cp|cpp|cxx|c\+\+|C|cu)")
# The trial compiles by which CMake and Meson learn about the compiler.
_TRIAL = re.compile(r"CMakeFiles/(?![^/]*\.dir/)|meson-private")


def without(options: set[str], args: list[str]) -> tuple[list[str], dict[str, str]]:
    """The other arguments, and the last value of each of these options."""
    kept, values, words = [], {}, iter(args)
    for word in words:
        option, equals, value = word.partition("=")
        if option in options:
            values[option] = value if equals else next(words, "")
        else:
            kept.append(word)
    return kept, values


def for_the_planned_sms(args: list[str], plan: dict[str, Any]) -> list[str]:
    if _QUESTIONS & set(args):
        return args
    # Meson hands nvcc the LDFLAGS that are meant for GCC.
    args = [re.sub("^-Wl,", "-Xlinker=", arg) for arg in without(_HOST_COMPILER, args)[0]]
    if not _FOR_ONE_SM & set(args):
        others, _ = without(_ARCHITECTURE, args)
        args = [*plan["gencodes"], *(arg for arg in others if arg not in ("-dlto", "--dlink-time-opt"))]
    return [f"-ccbin={plan['tree']}/bin/g++", *args]


def with_standard(args: list[str], oldest: str) -> list[str]:
    """A setup.py names the standard of its day, which a later PyTorch's headers refuse."""

    def raised(arg: str, before: str) -> str:
        match = re.fullmatch(r"(--?std=|)((?:c|gnu)\+\+)(\w\w)", arg)
        is_older = match and (match[1] or before in ("-std", "--std")) and _DRAFTS.get(match[3], match[3]) < oldest
        return f"{match[1]}{match[2]}{oldest}" if match and is_older else arg

    return [raised(arg, before) for before, arg in zip(["", *args], args, strict=False)]


def within_the_toolchain(args: list[str], plan: dict[str, Any]) -> list[str]:
    """A setup.py may name /usr/local/cuda, which on the builder is another release, or the system's headers."""
    kept: list[str] = []
    for arg in args:
        is_value = bool(kept) and kept[-1] in ("-I", "-L", "-isystem")
        option, slash, rest = arg.partition("/")
        is_folder = slash and option in (("",) if is_value else ("-I", "-L", "-isystem", "-isystem="))
        if is_folder and re.fullmatch(r"usr/include/python3[\w.]*", rest):  # they lead to the system's libc
            kept.append(option + plan["python_headers"])
        elif is_folder and re.match(plan["foreign"], f"/{rest}/"):
            kept = kept[:-1] if is_value else kept
        elif not re.match(plan["unwanted"], arg):
            kept.append(arg)
    return kept


def steered(compiler: str, args: list[str], plan: dict[str, Any]) -> list[str]:
    args = with_standard(within_the_toolchain(args, plan), plan["standard"])
    return for_the_planned_sms(args, plan) if compiler.endswith("/nvcc") else args


def launch(compiler: str, args: list[str], source: str, plan: dict[str, Any]) -> int:
    """The command takes one shape whoever wrote it, and its object a name that is the same in every tree."""
    others, values = without(_TAKES_A_VALUE, args)
    output = values.get("-o") or values.get("--output-file") or os.path.basename(source).rpartition(".")[0] + ".o"
    stable = os.path.relpath(output).replace(plan["tree"][1:], "tree")  # setuptools repeats a source's whole path
    os.makedirs(os.path.dirname(stable) or ".", exist_ok=True)
    flags = [arg for arg in others if arg != source and arg not in _COMPILES | _WRITES_DEPENDENCIES]
    mode = "-dc" if {"-dc", "--device-c"} & set(args) else "-c"
    is_nvcc, listing = compiler.endswith("/nvcc"), f"{stable}.headers"
    flags += ["-include", f"{plan['tree']}/bin/forgotten.h"] if is_nvcc else []
    flags += ["-MD", "-MF", listing] if plan["nvcc_lists_headers"] or not is_nvcc else []
    command = [compiler, *flags, "-o", stable, mode, source]
    env = {name: value for name, value in os.environ.items() if name != "CCACHE_DISABLE"}
    status = os.waitstatus_to_exitcode(os.waitpid(os.posix_spawn(plan["launch"], ["launch", *command], env), 0)[1])
    if status:
        return status
    os.replace(stable, output)
    if os.path.exists(listing):
        if _WRITES_DEPENDENCIES & set(args):
            wanted = values.get("-MF") or values.get("--dependency-output") or output.rpartition(".")[0] + ".d"
            with open(listing, "rb") as found, open(wanted, "wb") as copy:
                target = values.get("-MT") or values.get("-MQ") or output
                copy.write(os.fsencode(target) + b":" + found.read().partition(b":")[2])
        os.unlink(listing)
    record(command, plan)
    return 0


def record(command: list[str], plan: dict[str, Any]) -> None:
    with open(plan["commands"], "ab", buffering=0) as commands:
        commands.write(os.fsencode(" ".join(command).replace("\n", " ") + "\n"))


def main(compiler: str, *given: str) -> int:
    with open(os.path.join(os.path.dirname(__file__), "steering.json")) as file:
        plan = json.load(file)
    args = steered(compiler, list(given), plan)
    sources = [arg for arg in without(_TAKES_A_VALUE | {"-include"}, args)[0] if _SOURCE.fullmatch(arg)]
    is_recorded = sources and plan["launch"] and not _TRIAL.search(os.path.abspath(sources[0]))
    if is_recorded and not _FOR_ONE_SM & set(args) and "MLKILN_LAUNCH_HOME" in os.environ:
        is_a_test = not compiler.endswith("/nvcc") and os.path.abspath(sources[0]).startswith(f"{plan['tree']}/tmp/")
        if len(sources) == 1 and _COMPILES & set(args) and not is_a_test and not {"-M", "-MM"} & set(args):
            return launch(compiler, args, sources[0], plan)
    if compiler.endswith("/nvcc") and sources and not _QUESTIONS & set(args):
        if is_recorded and not _FOR_ONE_SM & set(args):
            record([compiler, *args], plan)
        args += ["-include", f"{plan['tree']}/bin/forgotten.h"]
    return os.execv(compiler, [compiler, *args])


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
