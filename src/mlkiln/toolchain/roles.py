"""The prefixes of one build, by role: gcc, tools, host, python, cuda, cudnn, nccl and required."""

import re
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

from mlkiln import process
from mlkiln.artifact import Artifact
from mlkiln.errors import StepFailed
from mlkiln.fetch.supplier import Supplier
from mlkiln.files import remove, write_text
from mlkiln.plan.model import Plan
from mlkiln.toolchain import libraries
from mlkiln.toolchain.prefixes import ensure_prefix, prefix_path
from mlkiln.toolchain.providers import provider

Packages = Mapping[str, list[Artifact]]

TRIPLET = "x86_64-conda-linux-gnu"
NOT_A_PREFIX = "checks"  # installed afresh beside each wheel


def install_toolchain(plan: Plan, packages: Packages, supplier: Supplier) -> dict[str, Path]:
    return {role: install_role(role, plan, packages, supplier) for role in packages if role != NOT_A_PREFIX}


def install_required(plan: Plan, packages: Packages, wheels: Sequence[Artifact], supplier: Supplier) -> Path:
    """The wheels of required recipes, with the packages that importing them needs."""
    artifacts, host = [*wheels, *packages[NOT_A_PREFIX]], install_role("host", plan, packages, supplier)
    prefix = prefix_path(supplier.home, "required", [host.name, *(artifact.digest for artifact in artifacts)])
    return ensure_prefix(supplier.home, prefix, partial(_install_python_packages, artifacts, host, supplier))


def site_packages(environment: Path, python: str) -> Path:
    return environment / f"lib/python{python}/site-packages"


def install_role(role: str, plan: Plan, packages: Packages, supplier: Supplier) -> Path:
    artifacts = packages[role]
    identity = [artifact.digest for artifact in artifacts]
    identity += [str(artifact.path) for artifact in artifacts if artifact.path]
    if role == "cuda":
        install = partial(provider(plan.toolkit.provider).install, artifacts, plan=plan, supplier=supplier)
    elif role in plan.choice.libraries:
        install = partial(libraries.install, artifacts, plan=plan, supplier=supplier)
    elif role == "python":
        host = install_role("host", plan, packages, supplier)
        identity.append(host.name)
        install = partial(_install_python_packages, artifacts, host, supplier)
    else:
        install = partial(_install_conda_packages, artifacts, supplier)
    return ensure_prefix(supplier.home, prefix_path(supplier.home, role, identity), install)


def pip_install(host: Path, environment: Path) -> list[str]:
    """The start of a command that installs into a virtual environment from local files only."""
    pip = [f"{host}/bin/python", "-I", "-m", "pip", "--isolated", "--python", f"{environment}/bin/python"]
    return [*pip, "install", "--quiet", "--no-index", "--no-cache-dir", "--no-compile", "--disable-pip-version-check"]


def _install_conda_packages(artifacts: list[Artifact], supplier: Supplier, prefix: Path) -> None:
    from mlkiln.fetch import conda

    conda.install([supplier.get(artifact) for artifact in artifacts], prefix)
    # conda's GCC puts its own prefix in the RPATH of all that it links, so results would differ by folder.
    for specs in prefix.glob("lib/gcc/*/*/specs"):
        write_text(specs, re.sub(r" *(%\{!static:)?-rpath /[^\s}]*(?(1)\})", "", specs.read_text()))
    # conda-forge's OpenMP builds come with LLVM's runtime under GCC's name. Its omp.h would hide the compiler's, and
    # a process that loads a second copy of it aborts. Without these files, GCC's runtime serves everything.
    if (prefix / "lib/libgomp.so.1").resolve().name == "libomp.so":
        for name in ("include/omp.h", "lib/libgomp.so.1", "lib/libomp.so", "lib/libiomp5.so"):
            remove(prefix / name)


def _install_python_packages(artifacts: list[Artifact], host: Path, supplier: Supplier, prefix: Path) -> None:
    wheels = [str(supplier.get(artifact)) for artifact in artifacts]
    commands = [[f"{host}/bin/python", "-I", "-m", "venv", "--without-pip", str(prefix)]]
    commands += [[*pip_install(host, prefix), "--no-deps", *wheels]] if wheels else []
    for argv in commands:
        answer = process.capture(argv, env={"PIP_CONFIG_FILE": "/dev/null", "TMPDIR": str(prefix.parent)})
        if answer.status:
            raise StepFailed(f"Cannot install {prefix}:\n{answer.output}", "Check the free space and quota there.")
