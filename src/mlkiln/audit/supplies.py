"""Judges the libraries that must come from the target. They can be looked for only if it is this machine."""

import os
import re
import shlex
import shutil
from functools import cache
from pathlib import Path

from mlkiln.base import process
from mlkiln.binary.elf import is_of_driver, is_of_nvidia
from mlkiln.catalog.wheels import load_wheel_data
from mlkiln.frameworks.library import framework_of_library
from mlkiln.inspection.facts import requirement_with
from mlkiln.inspection.model import Facts, is_for_the_gpu_by_name
from mlkiln.inspection.subject import Subject
from mlkiln.machine.needs import Problem, Unknown, Verdict

_OPTIONAL = re.compile(r"lib(cutensor|cusparseLt|cupti|nvshmem|nvperf|cufile)")
_SYSTEM_FOLDERS = ("/lib64", "/usr/lib64", "/lib/x86_64-linux-gnu", "/usr/lib/x86_64-linux-gnu")


def judge_supplies(subject: Subject, facts: Facts, verdict: Verdict, *, here: bool) -> None:
    for link in facts.broken_links:
        cause = "libstdcxx-too-old" if link.library.startswith("libstdc++") else "library-too-old"
        message = f"{link.user} needs {', '.join(link.lacking)}, which the {link.library} beside it lacks."
        verdict.problems.append(Problem(cause, message, "Upgrade that library."))
    wanted = [name for name in facts.target_supplies if not is_of_driver(name)]  # the driver has its own rules
    if subject.installed is not None:
        wanted = [name for name in wanted if facts.framework or _is_essential(name, subject)]
        for name in [*filter(is_of_nvidia, _not_on_this_machine(wanted, subject) if here else wanted)]:
            if requirement := requirement_with(name, subject, load_wheel_data()):
                wanted.remove(name)
                message = f"It links {name} from {requirement.name}, which the environment lacks."
                fix = shlex.join(
                    ["pip", "install", "--force-reinstall", "--no-deps", str(requirement).partition(";")[0]]
                )
                verdict.problems.append(Problem("cuda-library-missing", message, fix))
    if wanted and here:
        verdict.problems += _missing(_not_on_this_machine(wanted, subject), facts)
    elif wanted:
        message = f"The target must have {', '.join(wanted)}; run audit there to check that."
        verdict.unknowns.append(Unknown("libraries", message))


def _is_essential(library: str, subject: Subject) -> bool:
    """Many packages hold plug-ins for libraries that few machines have, and do without them."""
    if framework_of_library(library):  # judged with the framework beside it
        return False
    own = subject.without(subject.borrowed).binaries.values()
    is_for_the_gpu = subject.extends is not None or is_for_the_gpu_by_name(subject.name)
    if is_of_nvidia(library):
        return (is_for_the_gpu and not _OPTIONAL.match(library)) or all(library in each.needed for each in own)
    return all(library in each.needed for each in own)


def _not_on_this_machine(libraries: list[str], subject: Subject) -> list[str]:
    if not libraries:
        return []
    folders = [*os.environ.get("LD_LIBRARY_PATH", "").split(":"), *_SYSTEM_FOLDERS]
    folders += [entry for binary in subject.binaries.values() for entry in binary.rpath if entry.startswith("/")]
    cached = _known_to_the_loader()
    return [n for n in libraries if n not in cached and not any(os.path.exists(Path(f, n)) for f in folders if f)]


@cache
def _known_to_the_loader() -> set[str]:
    listing = process.capture([shutil.which("ldconfig") or "/sbin/ldconfig", "-p"], timeout=20).stdout
    return set(re.findall(r"^\s*(\S+) \(libc6,(?:x86-64|AArch64|64bit)", listing, re.MULTILINE))


def _missing(libraries: list[str], facts: Facts) -> list[Problem]:
    nvidia = list(filter(is_of_nvidia, libraries))
    others = [name for name in libraries if name not in nvidia]
    toolkit = f"CUDA {facts.cuda}" if facts.cuda else "CUDA"
    groups = (
        ("cuda-library-missing", nvidia, f"Load or install them for {toolkit}, and set LD_LIBRARY_PATH."),
        ("library-missing", others, "Install them, with conda if you lack root, and set LD_LIBRARY_PATH."),
    )
    return [
        Problem(cause, f"It links {', '.join(names)}, which this machine's loader does not find.", fix)
        for cause, names, fix in groups
        if names
    ]
