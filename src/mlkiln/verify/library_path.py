"""Repeats an environment's checks with the user's LD_LIBRARY_PATH, which activating it leaves as it is."""

from collections.abc import Callable, Sequence
from pathlib import Path

from mlkiln.verify.driver import stubs_before_the_driver
from mlkiln.verify.results import CheckResult
from mlkiln.verify.users_shell import users_library_folders

# Runs a check that is known to pass, now with these folders on LD_LIBRARY_PATH.
Repeat = Callable[[Sequence[Path]], CheckResult]

_NAME = "works-with-your-library-path"
_FIX = "Take that folder off LD_LIBRARY_PATH, or unload the module that adds it, also in your job scripts."


def check_library_path(repeats: Sequence[Repeat], *, has_gpu: bool) -> CheckResult | None:
    """Return one result for all of them, or None if there is nothing to try."""
    folders = users_library_folders()
    problems = []
    stubs = stubs_before_the_driver()
    if stubs and has_gpu:  # some frameworks then use the CPU without failing
        problems.append(f"{stubs} is on your LD_LIBRARY_PATH. Its stub hides the NVIDIA driver, and with it the GPU.")
        problems.append("Take that folder off LD_LIBRARY_PATH on machines that have a GPU.")
        folders.remove(stubs)
    elif not repeats:
        return None
    for repeat in repeats:
        if not folders:
            break
        result = repeat(folders)
        if result.status == "failed":
            culprit = _first_harmful(folders, repeat)
            problems += [f"{result.name} fails only with {culprit} on your LD_LIBRARY_PATH:", result.message, _FIX]
            folders.remove(culprit)  # so that it is reported once
    return CheckResult(name=_NAME, status="failed" if problems else "passed", message="\n".join(problems))


def _first_harmful(folders: Sequence[Path], repeat: Repeat) -> Path:
    """Bisect for the folder with which the check begins to fail. A cluster's modules may add dozens."""
    passes_with = 0
    fails_with = len(folders)
    while fails_with - passes_with > 1:
        count = (passes_with + fails_with) // 2
        if repeat(folders[:count]).status == "failed":
            fails_with = count
        else:
            passes_with = count
    return folders[fails_with - 1]
