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
_FALSE = {"", "0", "OFF", "NO", "FALSE", "N", "IGNORE", "NOTFOUND"}


def confirm_configuration(plan: Plan, tree: Tree, build: Path, configure_output: list[Path]) -> None:
    """Of a steered plan, once it has compiled."""
    if plan.is_steered:
        commands, build = recorded_commands(tree), build / "project"
    else:
        commands = [*(entry["command"] for entry in compile_commands(build)), *_find_cuda_commands(build)]
    problems = [
        *_compilers(commands, tree),
        *_architectures(commands, plan),
        *_instruction_sets(commands, plan, tree),
        *_foreign_headers(commands, tree),
        *_features(commands, plan, tree, build),
        *_printed(configure_output, plan),
    ]
    if problems:
        raise StepFailed(
            "\n  ".join([f"{plan.recipe} was configured differently from the plan:", *problems]),
            f"Its output is in {configure_output[-1]}, and its records are in {build}.",
            "Correct the recipe, or turn the feature off with --without.",
        )


def confirm_room(build: Path) -> None:
    """On a full disk CMake can end with status 0 and leave its files cut short or missing.

    There is then no room to write them a second time, so this raises the error that CMake kept to itself.
    """
    size = 2**18 + sum(path.stat().st_size for path in build.glob("*") if path.is_file())
    with replacing(probe := build / ".room") as unfinished:
        unfinished.write_bytes(os.urandom(size))  # zeros take no room on a file system that compresses
    probe.unlink()


def _find_cuda_commands(build: Path) -> list[str]:
    """Projects from before CMake knew CUDA compile through scripts that the FindCUDA module writes."""
    commands = []
    for script in build.rglob("*.cu.o.*.cmake"):
        text = script.read_text(errors="replace")
        nvcc = re.search(r'^set\(CUDA_NVCC_EXECUTABLE "(.*?)"', text, re.MULTILINE)
        flags = re.findall(r"^set\((?:CUDA_NVCC_FLAGS|nvcc_flags) (.*)\)", text, re.MULTILINE)
        commands += [" ".join([nvcc[1], *flags]).replace(";", " ")] if nvcc else []
    return commands


def lacks_device_code(plan: Plan, commands: list[str]) -> bool:
    return bool(plan.choice.cuda) and plan.settings.wheel.device_code and not any(map(_is_nvcc, commands))


def _is_nvcc(command: str) -> bool:
    return command.split(None, 1)[0].endswith("/nvcc")


def _compilers(commands: list[str], tree: Tree) -> Iterator[str]:
    planned = {os.path.realpath(tree / name) for name in ("bin/gcc", "bin/g++", "cuda/bin/nvcc")}
    used = {command.split(None, 1)[0] for command in commands}
    used |= {host for command in commands for host in re.findall(r'-ccbin[= ]"?([^\s"]+)', command)}
    yield from (f"it compiles with {path}" for path in sorted(used) if os.path.realpath(path) not in planned)


def _architectures(commands: list[str], plan: Plan) -> Iterator[str]:
    choice, extra = plan.choice, set(plan.settings.wheel.extra_sms)
    generated = sorted({generated_code(command) for command in commands if _is_nvcc(command)})
    if lacks_device_code(plan, commands) or (generated and not choice.cuda):
        yield "it compiles no CUDA file" if choice.cuda else "it compiles CUDA files, and the plan has no CUDA"
    for sms, ptx in generated if choice.cuda else ():
        if not set(choice.sms) <= set(sms) <= {*choice.sms, *extra}:
            yield f"nvcc compiles for SM {', '.join(sms) or 'its own default'}, not for {', '.join(choice.sms)}"
        elif not set(choice.ptx) <= set(ptx) <= {*choice.ptx, *extra}:
            yield f"nvcc makes PTX for {', '.join(ptx) or 'nothing'}, not for {', '.join(choice.ptx) or 'nothing'}"


def _instruction_sets(commands: list[str], plan: Plan, tree: Tree) -> Iterator[str]:
    """Some files may use more than the planned CPU has, if another chooses among them at run time. Not all of them."""

    def used_by(flags: Sequence[str]) -> set[str]:
        macros = process.capture([tree / "bin/gcc", *flags, "-dM", "-E", "-xc", os.devnull], env={}).stdout
        return {name for name in _EXTENSIONS if f"#define __{name.upper()}__ " in macros}

    flag_sets = {tuple(re.findall(r"(?<= )-m[\w.=-]+", each)) for each in commands if not _is_nvcc(each)}
    if not flag_sets or () in flag_sets:
        return
    allowed = cpu_features(plan.choice.cpu) | used_by(cpu_flags(plan.choice.cpu, plan.choice.gcc).split())
    if beyond := set.intersection(*map(used_by, flag_sets)) - allowed:
        yield (
            f"every file is compiled for {', '.join(sorted(beyond))} ({' '.join(min(flag_sets))}), "
            f"which the planned CPU {plan.choice.cpu} lacks; name one that has it with --cpu"
        )


def _foreign_headers(commands: list[str], tree: Tree) -> Iterator[str]:
    folders = {folder for command in commands for folder in re.findall(r" -(?:I|isystem[ =]?)(/\S+)", command)}
    ours = (tree.home.root, (tree / "cuda").resolve())
    for folder in sorted(folders):
        if os.path.isdir(folder) and not any(Path(folder).is_relative_to(root) for root in ours):
            yield f"it takes headers from {folder}, outside the toolchain"


def _features(commands: list[str], plan: Plan, tree: Tree, build: Path) -> Iterator[str]:
    confirm = plan.settings.confirm
    cache = dict(re.findall(r"^([^/#:\n]+):\w+=(.*)$", _text_of(build / "CMakeCache.txt"), re.M))
    for name, wanted in confirm.cache.items():
        value = cache.get(name, "")
        is_on = value.upper() not in _FALSE and not value.endswith("-NOTFOUND")
        if not (is_on == (wanted == "ON") if wanted in ("ON", "OFF") else value == tree.expand(wanted)):
            yield f"{name} is {value or 'unset'}, not {tree.expand(wanted)}"
    for macro, is_wanted in confirm.defines.items():
        pattern = re.compile(rf" -D{re.escape(macro)}(?:=(?!0\b)| |$)")
        if any(pattern.search(command) for command in commands) != is_wanted:
            yield f"{'no' if is_wanted else 'a'} compile command defines {macro}"
    for name, texts in confirm.files.items():
        content = _text_of(build / name)
        yield from (f"{name} lacks {text!r}" for text in texts if tree.expand(text) not in content)


def _text_of(path: Path) -> str:
    return path.read_text(errors="replace") if path.exists() else ""


def _printed(output: list[Path], plan: Plan) -> Iterator[str]:
    for line in (line for path in output for line in lines_of(path)):
        if any(text in line for text in plan.settings.confirm.never_prints):
            yield f"it printed: {line.strip()}"
