"""Judges the libraries that must come from the target. They can be looked for only if it is this machine."""

import os
import re
import shlex
import shutil
from functools import cache
from pathlib import Path

from mlkiln.base import process
from mlkiln.base.invocation import invocation
from mlkiln.binary.elf import is_of_driver, is_of_nvidia
from mlkiln.catalog.wheels import load_wheel_data
from mlkiln.frameworks.library import framework_of_library
from mlkiln.inspection.facts import requirement_with
from mlkiln.inspection.model import BrokenLink, Facts, is_for_the_gpu_by_name
from mlkiln.inspection.subject import Subject
from mlkiln.machine.needs import Problem, Unknown, Verdict

# NVIDIA's libraries that even a package for the GPU usually does without.
_OPTIONAL = re.compile(r"lib(cutensor|cusparseLt|cupti|nvshmem|nvperf|cufile)")
_SYSTEM_FOLDERS = ("/lib64", "/usr/lib64", "/lib/x86_64-linux-gnu", "/usr/lib/x86_64-linux-gnu")
# A 64-bit library in the output of `ldconfig -p`, as in `libz.so.1 (libc6,x86-64) => /lib64/libz.so.1`.
_LDCONFIG_ENTRY = re.compile(r"^\s*(\S+) \(libc6,(?:x86-64|AArch64|64bit)", re.MULTILINE)


def judge_supplies(subject: Subject, facts: Facts, verdict: Verdict, *, here: bool) -> None:
    """Add to the verdict what is wrong or unknown about the linked libraries. `here`: the target is this machine."""
    for link in facts.broken_links:
        verdict.problems.append(_broken_link_problem(link))

    wanted = [name for name in facts.target_supplies if not is_of_driver(name)]  # the driver has its own rules
    if subject.installed is not None:
        if not facts.framework:
            wanted = [name for name in wanted if _is_essential(name, subject)]
        for name, problem in _missing_from_requirements(wanted, subject, here=here).items():
            wanted.remove(name)
            verdict.problems.append(problem)

    if not wanted:
        return
    if here:
        verdict.problems += _missing_library_problems(_not_on_this_machine(wanted, subject), facts)
    else:
        message = f"The target must have {', '.join(wanted)}; run `{invocation('audit')}` there to check that."
        verdict.unknowns.append(Unknown("libraries", message))


def _broken_link_problem(link: BrokenLink) -> Problem:
    cause = "libstdcxx-too-old" if link.library.startswith("libstdc++") else "library-too-old"
    message = f"{link.user} needs {', '.join(link.lacking)}, which the {link.library} beside it lacks."
    return Problem(cause, message, "Upgrade that library.")


def _is_essential(library: str, subject: Subject) -> bool:
    """Tell whether the package is of no use without a library.

    Many packages hold plug-ins for libraries that few machines have, and do without them.
    """
    if framework_of_library(library):  # judged with the framework beside it
        return False
    is_for_the_gpu = subject.extends is not None or is_for_the_gpu_by_name(subject.name)
    if is_for_the_gpu and is_of_nvidia(library) and not _OPTIONAL.match(library):
        return True
    own_binaries = subject.without(subject.borrowed).binaries.values()
    return all(library in binary.needed for binary in own_binaries)


def _missing_from_requirements(libraries: list[str], subject: Subject, *, here: bool) -> dict[str, Problem]:
    """Return a problem for each of NVIDIA's libraries that a requirement should have put into the environment."""
    if here:
        libraries = _not_on_this_machine(libraries, subject)
    problems = {}
    for name in libraries:
        if not is_of_nvidia(name):
            continue
        requirement = requirement_with(name, subject, load_wheel_data())
        if requirement:
            message = f"It links {name} from {requirement.name}, which the environment lacks."
            without_marker = str(requirement).partition(";")[0]
            fix = shlex.join(["pip", "install", "--force-reinstall", "--no-deps", without_marker])
            problems[name] = Problem("cuda-library-missing", message, fix)
    return problems


def _not_on_this_machine(libraries: list[str], subject: Subject) -> list[str]:
    if not libraries:
        return []
    folders = _searched_folders(subject)
    cached = _known_to_the_loader()
    missing = []
    for name in libraries:
        if name not in cached and not any(os.path.exists(Path(folder, name)) for folder in folders):
            missing.append(name)
    return missing


def _searched_folders(subject: Subject) -> list[str]:
    """List the folders that the loader searches besides its cache: LD_LIBRARY_PATH, the system's, absolute RPATHs."""
    folders = [folder for folder in os.environ.get("LD_LIBRARY_PATH", "").split(":") if folder]
    folders += _SYSTEM_FOLDERS
    for binary in subject.binaries.values():
        for entry in binary.rpath:
            if entry.startswith("/"):
                folders.append(entry)
    return folders


@cache
def _known_to_the_loader() -> set[str]:
    listing = process.capture([shutil.which("ldconfig") or "/sbin/ldconfig", "-p"], timeout=20).stdout
    return set(_LDCONFIG_ENTRY.findall(listing))


def _missing_library_problems(libraries: list[str], facts: Facts) -> list[Problem]:
    """Return one problem for the missing libraries of NVIDIA, and one for the others."""
    problems = []
    nvidia = [name for name in libraries if is_of_nvidia(name)]
    if nvidia:
        toolkit = f"CUDA {facts.cuda}" if facts.cuda else "CUDA"
        fix = f"Load or install them for {toolkit}, and set LD_LIBRARY_PATH."
        message = _not_found_message(nvidia)
        if facts.opens_libraries:
            message = f"For the GPU it needs {', '.join(nvidia)}, which this machine's loader does not find."
            fix += f"\nOr let `{invocation('install --requirements')}` make an environment that has them."
        problems.append(Problem("cuda-library-missing", message, fix))
    others = [name for name in libraries if name not in nvidia]
    if others:
        fix = "Install them, with conda if you lack root, and set LD_LIBRARY_PATH."
        problems.append(Problem("library-missing", _not_found_message(others), fix))
    return problems


def _not_found_message(libraries: list[str]) -> str:
    return f"It links {', '.join(libraries)}, which this machine's loader does not find."
