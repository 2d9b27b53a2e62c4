"""The checks that read the wheel's files and run nothing."""

import os
import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from mlkiln.base.files import starts_with, walk
from mlkiln.base.versions import at_least
from mlkiln.binary.contents import Contents, Link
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
_LFS_POINTER_SIZE_LIMIT = 1024
_PYTHON_API_SYMBOL = re.compile(r"_?Py[A-Z_]")  # such as PyList_New, Py_Initialize and _Py_Dealloc


@dataclass(frozen=True)
class Files:
    """The files of an installed wheel, or of a prefix."""

    folder: Path
    names: list[str]
    bundled: frozenset[str] = frozenset()  # those that mlkiln copied in rather than compiled

    @classmethod
    def all_in(cls, folder: Path, bundled_in: str) -> "Files":
        """List every file of a folder. Those in its subfolder `bundled_in` count as bundled."""
        names = [str(path.relative_to(folder)) for path in walk(folder)]
        return cls(folder, names, frozenset(name for name in names if name.startswith(f"{bundled_in}/")))

    @cached_property
    def contents(self) -> Contents:
        return Contents.of(self.folder, self.names, self.bundled)

    @cached_property
    def unresolved(self) -> dict[str, set[str]]:
        """Return, for each compiled library, the symbols that its linker left to whatever process loads it."""
        return {name: unversioned_needs(self.folder / name, binary) for name, binary in self.contents.compiled.items()}


def static_checks(files: Files, plan: Plan) -> list[CheckResult]:
    """Run each check. A check yields its problems, and passes if it has none."""
    checks: dict[str, Callable[[Files, Plan], Iterator[str]]] = {
        "contents": _contents,
        "device-code": _device_code,
        "glibc": _glibc,
        "self-contained": _self_contained,
        "rpath": _rpath,
    }
    results = []
    for name, check in checks.items():
        problems = "\n".join(check(files, plan))
        results.append(CheckResult(name=name, status="failed" if problems else "passed", message=problems))
    return results


def _contents(files: Files, plan: Plan) -> Iterator[str]:
    """Check that the wheel has real files, and that they fit its Python tag."""
    own_files = [name for name in files.names if ".dist-info/" not in name and name not in files.bundled]
    if not plan.settings.prefix.files and not any((files.folder / name).stat().st_size for name in own_files):
        yield "the wheel is empty; the recipe's `wheel.files` says what goes into it"
    for name in own_files:
        if _is_lfs_pointer(files.folder / name):
            yield f"{name} is a Git LFS pointer; run `git lfs pull` in a checkout, and name that with --source"
    for name, symbols in files.unresolved.items():
        python = _python_in_file_name(name)
        if python and python != plan.choice.python:
            yield f"{name} is for Python {python}, and the wheel is for {plan.choice.python}"
        elif not plan.settings.wheel.python_abi and any(_PYTHON_API_SYMBOL.match(symbol) for symbol in symbols):
            yield f"{name} uses Python's C API, so the tag py3-none is wrong; set `wheel.python_abi: true`"


def _is_lfs_pointer(path: Path) -> bool:
    return path.stat().st_size < _LFS_POINTER_SIZE_LIMIT and starts_with(path, _LFS_POINTER)


def _python_in_file_name(path: str) -> str | None:
    """Return 3.10 for a module such as `_core.cpython-310-x86_64-linux-gnu.so`."""
    match = re.search(r"\.cpython-(\d)(\d+)", os.path.basename(path))
    return f"{match[1]}.{match[2]}" if match else None


def _device_code(files: Files, plan: Plan) -> Iterator[str]:
    """Check that each compiled library with device code has it for exactly the planned SMs."""
    compiled = {name: binary.device_code for name, binary in files.contents.compiled.items() if binary.device_code}
    if plan.choice.cuda and plan.settings.wheel.device_code and not compiled:
        yield "the wheel has no device code"
    allowed_extras = plan.settings.wheel.extra_sms
    for name, device_code in compiled.items():
        sms: set[str] = set()
        ptx: set[str] = set()
        for code in device_code:
            sms |= code.sms
            ptx |= code.ptx
        yield from _compare_sms(name, "machine code", sms, plan.choice.sms, allowed_extras)
        yield from _compare_sms(name, "PTX", ptx, plan.choice.ptx, allowed_extras)


def _compare_sms(
    name: str, kind: str, found: set[str], planned: Collection[str], allowed_extras: Collection[str]
) -> Iterator[str]:
    missing = set(planned) - found
    if missing:
        yield f"{name} has no {kind} for SM {', '.join(in_order(missing))}"
    unplanned = found - set(planned) - set(allowed_extras)
    if unplanned:
        yield f"{name} has {kind} for SM {', '.join(in_order(unplanned))}, which was not planned"


def _glibc(files: Files, plan: Plan) -> Iterator[str]:
    """Check that the libraries load with the planned glibc and every later one, as the wheel's tag promises.

    Newer glibcs refuse a library that asks for an executable stack, so only the recipe may ask for one.
    """
    recipe_asks_for_it = "-z,execstack" in plan.settings.env.get("LDFLAGS", "")
    for name, binary in files.contents.binaries.items():
        needed = binary.newest_need("GLIBC")
        if needed and not judge(Demands(glibc=Need(needed)), Target(glibc=plan.choice.glibc)).runs:
            yield f"{name} needs GLIBC_{needed}, and the plan promises {plan.choice.glibc}"
        if binary.asks_for_executable_stack and not recipe_asks_for_it and name not in files.bundled:
            verdict = judge(Demands(executable_stack=(name,)), Target(glibc=GLIBC_REFUSING_EXECUTABLE_STACKS))
            for problem in verdict.problems:
                if problem.fatal:
                    yield problem.message
    yield from _newer_functions(files, plan.choice.glibc)


def _newer_functions(files: Files, promised: str) -> Iterator[str]:
    """Report the calls of functions that the promised glibc does not have yet.

    C lets a file call what no header declares, and ld leaves it open. It would then work here, and not on the target.
    """
    if not any(files.unresolved.values()):
        return
    since = glibc_symbols()
    for name, symbols in files.unresolved.items():
        newer = {symbol for symbol in symbols & since.keys() if not at_least(promised, since[symbol])}
        if not newer:
            continue
        for other, binary in files.contents.binaries.items():
            newer -= definitions(files.folder / other, binary)  # the wheel may define the function itself
        for symbol in sorted(newer):
            yield f"{name} calls {symbol}, which came with glibc {since[symbol]}, and the plan promises {promised}"


def _self_contained(files: Files, plan: Plan) -> Iterator[str]:
    """Check that every linked library is in the wheel, unless it must come from the target."""
    system_glibcxx = plan.abi.glibcxx if plan.abi else None
    for link in files.contents.links():
        if system_glibcxx and link.library in (LIBSTDCXX, LIBGCC):
            yield from _newer_than_the_system(link, system_glibcxx)
        elif link.provider is None and not is_of_driver(link.library):
            yield f"{link.user} needs {link.library}, which it cannot find in the wheel"
        elif link.lacking:
            yield f"{link.user} needs {', '.join(link.lacking)}, which the wheel's {link.library} lacks"


def _newer_than_the_system(link: Link, glibcxx: str) -> Iterator[str]:
    newer = sorted(version for version in link.versions if not system_has(version, glibcxx))
    if newer:
        yield f"{link.user} needs {', '.join(newer)}, and its framework runs on a {link.library} without that"


def _rpath(files: Files, plan: Plan) -> Iterator[str]:
    """Check that the libraries search only relative to themselves, and that no stub takes the driver's place."""
    for name, binary in files.contents.binaries.items():
        library = os.path.basename(name)
        is_alias = binary.needed == [f"{library}.1"]  # it only leads to the real driver
        if is_of_driver(library) and not is_alias:
            yield f"{name} would hide the target's NVIDIA driver"
        for entry in binary.rpath:
            is_relative = entry.startswith(("$ORIGIN", "${ORIGIN}"))
            if not is_relative or "stubs" in entry.split("/"):
                yield f"{name} searches {entry}"
