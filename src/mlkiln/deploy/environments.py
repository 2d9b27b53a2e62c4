"""A virtual environment with a build's wheels, the locked packages that they need, and pip."""

import tempfile
from collections.abc import Sequence
from pathlib import Path

from mlkiln import process
from mlkiln.artifact import Artifact
from mlkiln.errors import StepFailed
from mlkiln.fetch.supplier import Supplier
from mlkiln.files import link
from mlkiln.lock.model import Lock
from mlkiln.toolchain.roles import pip_install


def create_environment(
    folder: Path, python_prefix: Path, lock: Lock, wheels: Sequence[Artifact], supplier: Supplier
) -> None:
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        commands = [[f"{python_prefix}/bin/python", "-I", "-m", "venv", str(folder)]]
        if wheels:
            for package in lock.packages["checks"]:
                link(Path(scratch, package.file), supplier.get(package))
            wanted = [*(str(wheel.local_path) for wheel in wheels), *lock.plan.settings.needs.checks]
            # Compiled now, because those who use it may not be able to write there.
            commands.append([*pip_install(python_prefix, folder), "--compile", f"--find-links={scratch}", *wanted])
        for argv in commands:
            answer = process.capture(argv, env={"PIP_CONFIG_FILE": "/dev/null", "TMPDIR": scratch, "PYTHONUTF8": "1"})
            if answer.status:
                raise StepFailed(f"Cannot set up {folder}:\n{answer.output}", "Check the free space and quota there.")
