"""Virtual environments, filled from local files only."""

import tempfile
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from mlkiln.base import process
from mlkiln.base.artifact import Artifact
from mlkiln.base.errors import StepFailed
from mlkiln.base.files import link
from mlkiln.fetch.supplier import Supplier


@dataclass(frozen=True)
class Python:
    program: Path
    has_pip: bool = True  # one that can install into another environment: 22.3 or newer


def site_packages(environment: Path, python: str) -> Path:
    return environment / f"lib/python{python}/site-packages"


def link_packages(folder: Path, packages: Iterable[Artifact], supplier: Supplier) -> None:
    """Makes the only index that pip gets."""
    folder.mkdir(parents=True, exist_ok=True)
    for package in packages:
        link(folder / package.file, supplier.get(package))


def environment_commands(
    folder: Path, python: Python, index: Path, wanted: Sequence[str], *, for_people: bool = False
) -> list[list[str]]:
    """One for people has pip, and is compiled now, because those who use it may not be able to write there."""
    inside = f"{folder}/bin/python"
    outside = [str(python.program), "-I", "-m"]
    create = [*outside, "venv", *([] if for_people or not python.has_pip else ["--without-pip"]), str(folder)]
    pip = [*outside, "pip", "--python", inside] if python.has_pip else [inside, "-I", "-m", "pip"]
    pip += ["--isolated", "install", "--quiet", "--no-index", "--no-cache-dir", "--disable-pip-version-check"]
    pip += ["--compile" if for_people else "--no-compile", f"--find-links={index}"]
    return [create, [*pip, *wanted]] if wanted else [create]


def create_environment(
    folder: Path,
    host: Path,
    packages: Iterable[Artifact],
    wanted: Sequence[str],
    supplier: Supplier,
    *,
    for_people: bool = False,
) -> None:
    """pip chooses among `packages` what `wanted` needs."""
    with tempfile.TemporaryDirectory(dir=folder.parent, prefix=f".{folder.name}.") as scratch:
        link_packages(Path(scratch), packages, supplier)
        python = Python(host / "bin/python")
        for argv in environment_commands(folder, python, Path(scratch), wanted, for_people=for_people):
            answer = process.capture(argv, env={"PIP_CONFIG_FILE": "/dev/null", "TMPDIR": scratch, "PYTHONUTF8": "1"})
            if answer.status:
                raise StepFailed(f"Cannot set up {folder}:\n{answer.output}", "Check the free space and quota there.")
