"""Shows an environment the modules that lie in its Python's own prefix, and their programs."""

import json
import os
from pathlib import Path
from typing import Any

from mlkiln.base.distributions import site_packages
from mlkiln.base.files import link, remove, write_text
from mlkiln.lock.environment import EnvironmentLock


def connect_modules(root: Path, lock: EnvironmentLock) -> None:
    site = site_packages(root / "env", lock.python)
    condas_site = site_packages(root / "python", lock.python)
    # Python searches such a folder after site-packages, so a member always wins.
    write_text(site / "_mlkiln_modules.pth", f"{os.path.relpath(condas_site, site)}\n")
    for origin in condas_site.glob("*.dist-info/direct_url.json"):
        remove(origin)  # `pip freeze` would print that path on conda-forge's builder in place of the version

    records = _records(root / "python")
    for spec in lock.conda_modules:
        for name in _programs_in(records[spec.split()[0]]):
            program = root / "python/bin" / name
            if not os.path.lexists(root / "env/bin" / name):
                _start_with_the_environments_python(program, root)
                link(root / "env/bin" / name, f"../../python/bin/{name}")


def pythons_own_programs(prefix: Path, lock: EnvironmentLock) -> set[str]:
    """Name the programs in Python's prefix, but for those that only conda's modules have brought."""
    if not lock.conda_modules:
        return set(os.listdir(prefix / "bin"))
    records = _records(prefix)
    programs = {"pip", "pip3"}
    pending = ["python"]
    while pending:
        record = records.pop(pending.pop(), None)
        if record:
            programs.update(_programs_in(record))
            pending += [spec.split()[0] for spec in record["depends"]]
    return programs


def _records(prefix: Path) -> dict[str, Any]:
    records = [json.loads(path.read_bytes()) for path in prefix.glob("conda-meta/*.json")]
    return {record["name"]: record for record in records}


def _programs_in(record: Any) -> list[str]:
    return [os.path.basename(file) for file in record["files"] if os.path.dirname(file) == "bin"]


def _start_with_the_environments_python(program: Path, root: Path) -> None:
    """The Python beside a script does not see the members, which the script may import."""
    if program.is_symlink():
        return
    with program.open("rb") as file:
        if file.read(2) != b"#!":
            return
    script = os.fsdecode(program.read_bytes())
    write_text(program, script.replace(f"{root}/python/bin/python", f"{root}/env/bin/python"), executable=True)
