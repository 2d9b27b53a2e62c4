"""The checks that read the wheel's files and run nothing."""

import os
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from mlkiln.base.files import starts_with, walk
from mlkiln.base.versions import at_least
from mlkiln.binary.contents import Contents
from mlkiln.binary.elf import is_of_driver
from mlkiln.binary.symbols import definitions, glibc_symbols, unversioned_needs
from mlkiln.building.system_runtime import LIBGCC, LIBSTDCXX, system_has
from mlkiln.catalog.sm import in_order
from mlkiln.machine.model import Target
from mlkiln.machine.needs import Demands, Need
from mlkiln.machine.verdict import GLIBC_REFUSING_EXECUTABLE_STACKS, judge
from mlkiln.plan.model import Plan
from mlkiln.verify.results import CheckResult

_LFS_POINTER = rb"version https://git-lfs\.github\.com/spec/v1\r?\n"


@dataclass(frozen=True)
class Files:
    """Those of an installed wheel, or of a prefix."""

    folder: Path
    names: list[str]
    bundled: frozenset[str] = frozenset()

    @classmethod
    def all_in(cls, folder: Path, bundled_in: str) -> "Files":
        names = [str(path.relative_to(folder)) for path in walk(folder)]
        return cls(folder, names, frozenset(name for name in names if name.startswith(f"{bundled_in}/")))

    @cached_property
    def contents(self) -> Contents:
        return Contents.of(self.folder, self.names, self.bundled)

    @cached_property
    def unresolved(self) -> dict[str, set[str]]:
        """For each library that was compiled, the symbols that its linker left to whatever process loads it."""
        return {name: unversioned_needs(self.folder / name, each) for name, each in self.contents.compiled.items()}


def static_checks(files: Files, plan: Plan) -> list[CheckResult]:
    checks: dict[str, Callable[[Files, Plan], Iterator[str]]] = {
        "contents": _contents,
        "device-code": _device_code,
        "glibc": _glibc,
        "self-contained": _self_contained,
        "rpath": _rpath,
    }
    problems = {name: "\n".join(check(files, plan)) for name, check in checks.items()}
    return [
        CheckResult(name=name, status="failed" if text else "passed", message=text) for name, text in problems.items()
    ]


def _contents(files: Files, plan: Plan) -> Iterator[str]:
    own = [name for name in files.names if ".dist-info/" not in name and name not in files.bundled]
    if not (plan.settings.prefix.files or any((files.folder / name).stat().st_size for name in own)):
        yield "the wheel is empty; the recipe's `wheel.files` says what goes into it"
    for name in own:
        if (files.folder / name).stat().st_size < 1024 and starts_with(files.folder / name, _LFS_POINTER):
            yield f"{name} is a Git LFS pointer; run `git lfs pull` in a checkout, and name that with --source"
    for name, symbols in files.unresolved.items():
        built_for = re.search(r"\.cpython-(\d)(\d+)", os.path.basename(name))
        if built_for and f"{built_for[1]}.{built_for[2]}" != plan.choice.python:
            yield f"{name} is for Python {built_for[1]}.{built_for[2]}, and the wheel is for {plan.choice.python}"
        elif not plan.settings.wheel.python_abi and any(re.match(r"_?Py[A-Z_]", symbol) for symbol in symbols):
            yield f"{name} uses Python's C API, so the tag py3-none is wrong; set `wheel.python_abi: true`"


def _device_code(files: Files, plan: Plan) -> Iterator[str]:
    choice, extra = plan.choice, plan.settings.wheel.extra_sms
    compiled = {name: binary.device_code for name, binary in files.contents.compiled.items() if binary.device_code}
    if choice.cuda and plan.settings.wheel.device_code and not compiled:
        yield "the wheel has no device code"
    for name, code in compiled.items():
        sms, ptx = {sm for each in code for sm in each.sms}, {sm for each in code for sm in each.ptx}
        for kind, found, planned in (("machine code", sms, choice.sms), ("PTX", ptx, choice.ptx)):
            if missing := set(planned) - found:
                yield f"{name} has no {kind} for SM {', '.join(in_order(missing))}"
            if unplanned := found - {*planned, *extra}:
                yield f"{name} has {kind} for SM {', '.join(in_order(unplanned))}, which was not planned"


def _glibc(files: Files, plan: Plan) -> Iterator[str]:
    """The wheel's tag promises this glibc and every later one. Only the recipe may ask for an executable stack."""
    may_ask = "-z,execstack" in plan.settings.env.get("LDFLAGS", "")
    for name, binary in files.contents.binaries.items():
        needed = binary.newest_need("GLIBC")
        if needed and not judge(Demands(glibc=Need(needed)), Target(glibc=plan.choice.glibc)).runs:
            yield f"{name} needs GLIBC_{needed}, and the plan promises {plan.choice.glibc}"
        if binary.asks_for_executable_stack and not (may_ask or name in files.bundled):
            verdict = judge(Demands(executable_stack=(name,)), Target(glibc=GLIBC_REFUSING_EXECUTABLE_STACKS))
            yield from (problem.message for problem in verdict.problems if problem.fatal)
    yield from _newer_functions(files, plan.choice.glibc)


def _newer_functions(files: Files, promised: str) -> Iterator[str]:
    """C lets a file call what no header declares, and ld leaves it open. It would then work here, and not there."""
    since = glibc_symbols() if any(files.unresolved.values()) else {}
    for name, symbols in files.unresolved.items():
        newer = {symbol for symbol in symbols & since.keys() if not at_least(promised, since[symbol])}
        for other, binary in files.contents.binaries.items() if newer else ():
            newer -= definitions(files.folder / other, binary)
        for symbol in sorted(newer):
            yield f"{name} calls {symbol}, which came with glibc {since[symbol]}, and the plan promises {promised}"


def _self_contained(files: Files, plan: Plan) -> Iterator[str]:
    for link in files.contents.links():
        if (glibcxx := plan.abi and plan.abi.glibcxx) and link.library in (LIBSTDCXX, LIBGCC):
            if newer := sorted(each for each in link.versions if not system_has(each, glibcxx)):
                yield f"{link.user} needs {', '.join(newer)}, and its framework runs on a {link.library} without that"
        elif link.provider is None and not is_of_driver(link.library):
            yield f"{link.user} needs {link.library}, which it cannot find in the wheel"
        elif link.lacking:
            yield f"{link.user} needs {', '.join(link.lacking)}, which the wheel's {link.library} lacks"


def _rpath(files: Files, plan: Plan) -> Iterator[str]:
    for name, binary in files.contents.binaries.items():
        library = os.path.basename(name)
        if is_of_driver(library) and binary.needed != [f"{library}.1"]:  # an alias leads to it
            yield f"{name} would hide the target's NVIDIA driver"
        for entry in binary.rpath:
            if not entry.startswith(("$ORIGIN", "${ORIGIN}")) or "stubs" in entry.split("/"):
                yield f"{name} searches {entry}"
