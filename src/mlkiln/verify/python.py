"""Finds a Python for checking a finished build, with no download if that can be avoided."""

import shutil
import sys
from pathlib import Path

from mlkiln.base import process
from mlkiln.fetch.supplier import Supplier
from mlkiln.fetch.toolchain.roles import Python, install_interpreter
from mlkiln.lock.model import Lock

_WHAT_IT_HAS = """\
import importlib.util, sys, venv
print("%d.%d" % sys.version_info[:2], bool(importlib.util.find_spec("ensurepip")))
import pip
print(tuple(map(int, pip.__version__.split(".")[:2])) >= (22, 3))
"""


def python_for_checks(lock: Lock, supplier: Supplier) -> Python:
    """Return the locked Python if it is at hand, else one of this machine's that fits, else the locked one."""
    packages = lock.packages["host"]
    if not all(supplier.has(package) or supplier.copies(package) for package in packages):
        own = _of_this_machine(lock)
        if own:
            return own
    supplier.ensure(packages)
    return install_interpreter(lock.plan, lock.packages, supplier)


def _of_this_machine(lock: Lock) -> Python | None:
    wanted = lock.plan.choice.python
    takes_any = not (lock.plan.settings.wheel.python_abi or lock.packages["checks"] or lock.required)
    for program in (shutil.which(f"python{wanted}"), sys.executable, shutil.which("python3")):
        if program is None:
            continue
        # The script stops early in a Python that has no pip.
        words = process.capture([program, "-I", "-c", _WHAT_IT_HAS], env={}, timeout=60).stdout.split()
        version, has_ensurepip, has_pip = [*words, "", "", ""][:3]
        if (version == wanted or takes_any) and "True" in (has_ensurepip, has_pip):
            return Python(Path(program), has_pip=has_pip == "True")
    return None
