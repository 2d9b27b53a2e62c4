"""Holds CMake's own records against the plan. Both frameworks drop CUDA, cuDNN or NCCL with only a warning."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from mlkiln.base import process
from mlkiln.base.errors import StepFailed
from mlkiln.base.files import replacing
from mlkiln.building.failure import lines_of
from mlkiln.building.history import compile_commands
from mlkiln.building.tree import Tree
from mlkiln.building.wrappers import recorded_commands
from mlkiln.catalog.sm import generated_code
from mlkiln.machine.cpu import cpu_features, cpu_flags
from mlkiln.plan.model import Plan

_EXTENSIONS = ("avx", "avx2", "avx512f", "bmi2", "f16c", "fma")  # named alike by GCC and archspec
_CMAKE_FALSE = {"", "0", "OFF", "NO", "FALSE", "N", "IGNORE", "NOTFOUND"}


def confirm_configuration(plan: Plan, tree: Tree, build: Path, configure_output: list[Path]) -> None:
    """Fail unless the compile commands and CMake's cache agree with the plan.

    A steered plan can be confirmed only once it has compiled.
    """
    if plan.is_steered:
        commands = recorded_commands(tree)
        build = build / "project"
    else:
        commands = [entry["command"] for entry in compile_commands(build)]
        commands += _find_cuda_commands(build)
    problems = [
        *_compilers(commands, tree),
        *_architectures(commands, plan),
        *_instruction_sets(commands, plan, tree),
        *_foreign_headers(commands, tree),
        *_cache_entries(plan, tree, build),
        *_defines(commands, plan),
        *_generated_files(plan, tree, build),
        *_printed(configure_output, plan),
    ]
    if problems:
        raise StepFailed(
            "\n  ".join([f"{plan.recipe} was configured differently from the plan:", *problems]),
            f"Its output is in {configure_output[-1]}, and its records are in {build}.",
            "Correct the recipe, or turn the feature off with --without.",
        )


def confirm_room(build: Path) -> None:
    """Raise the disk's own error if there is no room to write CMake's files a second time.

    On a full disk CMake can end with status 0, keep the error to itself, and leave its files cut short or missing.
    """
    size = 2**18 + sum(path.stat().st_size for path in build.glob("*") if path.is_file())
    probe = build / ".room"
    with replacing(probe) as unfinished:
        unfinished.write_bytes(os.urandom(size))  # zeros take no room on a file system that compresses
    probe.unlink()


def _find_cuda_commands(build: Path) -> list[str]:
    """List the nvcc commands in the scripts that CMake's FindCUDA module writes.

    Projects from before CMake knew CUDA compile through these.
    """
    commands = []
    for script in build.rglob("*.cu.o.*.cmake"):
        text = script.read_text(errors="replace")
        nvcc = re.search(r'^set\(CUDA_NVCC_EXECUTABLE "(.*?)"', text, re.MULTILINE)
        flags = re.findall(r"^set\((?:CUDA_NVCC_FLAGS|nvcc_flags) (.*)\)", text, re.MULTILINE)
        if nvcc:
            commands.append(" ".join([nvcc[1], *flags]).replace(";", " "))  # CMake's lists are separated by `;`
    return commands


def lacks_device_code(plan: Plan, commands: list[str]) -> bool:
    """Tell whether the wheel should have GPU code, and no command runs nvcc."""
    return bool(plan.choice.cuda) and plan.settings.wheel.device_code and not any(map(_is_nvcc, commands))


def _program_of(command: str) -> str:
    return command.split(None, 1)[0]


def _is_nvcc(command: str) -> bool:
    return _program_of(command).endswith("/nvcc")


def _compilers(commands: list[str], tree: Tree) -> Iterator[str]:
    planned = {os.path.realpath(tree / name) for name in ("bin/gcc", "bin/g++", "cuda/bin/nvcc")}
    used = set()
    for command in commands:
        used.add(_program_of(command))
        used.update(re.findall(r'-ccbin[= ]"?([^\s"]+)', command))  # nvcc's host compiler
    for path in sorted(used):
        if os.path.realpath(path) not in planned:
            yield f"it compiles with {path}"


def _architectures(commands: list[str], plan: Plan) -> Iterator[str]:
    choice = plan.choice
    generated = sorted({generated_code(command) for command in commands if _is_nvcc(command)})
    if not choice.cuda:
        if generated:
            yield "it compiles CUDA files, and the plan has no CUDA"
        return
    if lacks_device_code(plan, commands):
        yield "it compiles no CUDA file"
    tolerated = plan.settings.wheel.extra_sms
    for sms, ptx in generated:
        if not set(choice.sms) <= set(sms) <= {*choice.sms, *tolerated}:
            found = ", ".join(sms) or "its own default"
            yield f"nvcc compiles for SM {found}, not for {', '.join(choice.sms)}"
        elif not set(choice.ptx) <= set(ptx) <= {*choice.ptx, *tolerated}:
            found = ", ".join(ptx) or "nothing"
            planned = ", ".join(choice.ptx) or "nothing"
            yield f"nvcc makes PTX for {found}, not for {planned}"


def _instruction_sets(commands: list[str], plan: Plan, tree: Tree) -> Iterator[str]:
    """Report the CPU extensions that every file is compiled for, and that the planned CPU lacks.

    Some files may use more than the planned CPU has, if another chooses among them at run time. Not all of them.
    """

    def used_by(flags: Sequence[str]) -> set[str]:
        macros = process.capture([tree / "bin/gcc", *flags, "-dM", "-E", "-xc", os.devnull], env={}).stdout
        return {name for name in _EXTENSIONS if f"#define __{name.upper()}__ " in macros}

    flag_sets = set()
    for command in commands:
        if not _is_nvcc(command):
            machine_flags = re.findall(r"(?<= )-m[\w.=-]+", command)  # such as -mavx2 and -march=haswell
            flag_sets.add(tuple(machine_flags))
    if not flag_sets or () in flag_sets:
        return
    allowed = cpu_features(plan.choice.cpu) | used_by(cpu_flags(plan.choice.cpu, plan.choice.gcc).split())
    used_by_all = set.intersection(*map(used_by, flag_sets))
    beyond = used_by_all - allowed
    if beyond:
        yield (
            f"every file is compiled for {', '.join(sorted(beyond))} ({' '.join(min(flag_sets))}), "
            f"which the planned CPU {plan.choice.cpu} lacks; name one that has it with --cpu"
        )


def _foreign_headers(commands: list[str], tree: Tree) -> Iterator[str]:
    folders = set()
    for command in commands:
        folders.update(re.findall(r" -(?:I|isystem[ =]?)(/\S+)", command))  # absolute include folders
    ours = (tree.home.root, (tree / "cuda").resolve())
    for folder in sorted(folders):
        if os.path.isdir(folder) and not any(Path(folder).is_relative_to(root) for root in ours):
            yield f"it takes headers from {folder}, outside the toolchain"


def _cache_entries(plan: Plan, tree: Tree, build: Path) -> Iterator[str]:
    # An entry is NAME:TYPE=VALUE, and a comment starts with // or #.
    cache = dict(re.findall(r"^([^/#:\n]+):\w+=(.*)$", _text_of(build / "CMakeCache.txt"), re.MULTILINE))
    for name, wanted in plan.settings.confirm.cache.items():
        value = cache.get(name, "")
        if wanted == "ON":
            agrees = _is_true_in_cmake(value)
        elif wanted == "OFF":
            agrees = not _is_true_in_cmake(value)
        else:
            agrees = value == tree.expand(wanted)
        if not agrees:
            yield f"{name} is {value or 'unset'}, not {tree.expand(wanted)}"


def _is_true_in_cmake(value: str) -> bool:
    return value.upper() not in _CMAKE_FALSE and not value.endswith("-NOTFOUND")


def _defines(commands: list[str], plan: Plan) -> Iterator[str]:
    for macro, is_wanted in plan.settings.confirm.defines.items():
        pattern = re.compile(rf" -D{re.escape(macro)}(?:=(?!0\b)| |$)")  # -DMACRO, or with any value but 0
        is_defined = any(pattern.search(command) for command in commands)
        if is_wanted and not is_defined:
            yield f"no compile command defines {macro}"
        elif is_defined and not is_wanted:
            yield f"a compile command defines {macro}"


def _generated_files(plan: Plan, tree: Tree, build: Path) -> Iterator[str]:
    for name, texts in plan.settings.confirm.files.items():
        content = _text_of(build / name)
        for text in texts:
            if tree.expand(text) not in content:
                yield f"{name} lacks {text!r}"


def _text_of(path: Path) -> str:
    return path.read_text(errors="replace") if path.exists() else ""


def _printed(output: list[Path], plan: Plan) -> Iterator[str]:
    for path in output:
        for line in lines_of(path):
            if any(text in line for text in plan.settings.confirm.never_prints):
                yield f"it printed: {line.strip()}"
