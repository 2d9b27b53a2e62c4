"""Installs the prefixes of one build, by role: gcc, tools, host, python, cuda, cudnn, nccl and required."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from mlkiln.base.artifact import Artifact
from mlkiln.base.distributions import site_packages
from mlkiln.base.files import remove, write_text
from mlkiln.fetch.installer import Installer
from mlkiln.fetch.supplier import Supplier
from mlkiln.fetch.toolchain import libraries
from mlkiln.fetch.toolchain.linked_site import linked_site
from mlkiln.fetch.toolchain.prefixes import ensure_prefix, prefix_path
from mlkiln.fetch.toolchain.providers import provider
from mlkiln.frameworks.dependency import Dependency
from mlkiln.plan.model import Plan

Packages = Mapping[str, list[Artifact]]

TRIPLET = "x86_64-conda-linux-gnu"
CHECKS = "checks"  # installed afresh beside each wheel

# In a GCC specs file: ` -rpath /FOLDER`, alone or wrapped as `%{!static:-rpath /FOLDER}`.
_RPATH_IN_SPECS = r" *(%\{!static:)?-rpath /[^\s}]*(?(1)\})"


@dataclass(frozen=True)
class Python:
    program: Path
    has_pip: bool = True  # one that can install into another environment: 22.3 or newer


def install_toolchain(plan: Plan, packages: Packages, supplier: Supplier) -> dict[str, Path]:
    """Install the roles that compiling needs, and return the prefix of each."""
    installed_later = {CHECKS}
    if plan.prebuilt:
        # The role that is named for a dependency holds what its wheel requires, and is installed with that.
        installed_later.add(plan.prebuilt.name)
    prefixes = {}
    for role in packages:
        if role not in installed_later:
            prefixes[role] = install_role(role, plan, packages, supplier)
    return prefixes


def install_required(plan: Plan, packages: Packages, wheels: Sequence[Artifact], supplier: Supplier) -> Path:
    """Install the wheels of required recipes, with the packages that importing them needs."""
    artifacts = [*wheels, *packages[CHECKS]]
    host = install_role("host", plan, packages, supplier)
    prefix = prefix_path(supplier.home, "required", [host.name, *_digests(artifacts)])
    return ensure_prefix(supplier.home, prefix, partial(_install_python_packages, artifacts, host, supplier))


def install_dependency(dependency: Dependency, plan: Plan, packages: Packages, supplier: Supplier) -> Path:
    """Return a folder like site-packages with an existing dependency. Every build against it shares that."""
    if dependency.is_installed:
        return linked_site(dependency, supplier.home)
    python = dependency.given_abi.python
    artifacts = [dependency.given_wheel, *packages[dependency.name]]

    def install(prefix: Path) -> None:
        _install_python_packages(artifacts, install_role("host", plan, packages, supplier), supplier, prefix)

    prefix = prefix_path(supplier.home, "required", [python, *_digests(artifacts)])
    return site_packages(ensure_prefix(supplier.home, prefix, install), python)


def install_interpreter(plan: Plan, packages: Packages, supplier: Supplier) -> Python:
    """Install the host's Python without the recipe's libraries.

    Whatever that Python loads would otherwise find them through its RPATH.
    """
    prefix = install_role("host", plan, packages, supplier)
    if plan.settings.needs.conda:
        wanted = _with_dependencies(["python", "pip", "libstdcxx-ng"], prefix)
        artifacts = [package for package in packages["host"] if package.name in wanted]
        prefix = install_role("interpreter", plan, {"interpreter": artifacts}, supplier)
    return Python(prefix / "bin/python", has_pip=plan.choice.python != "3.6")


def _with_dependencies(names: Sequence[str], prefix: Path) -> set[str]:
    """Return these conda packages with all that they depend on, by the records in a prefix that has them."""
    depends = {}
    for path in prefix.glob("conda-meta/*.json"):
        record = json.loads(path.read_bytes())
        # A spec's name ends where its version or its brackets begin.
        depends[record["name"]] = [re.split(r"[ <>=!\[]", spec)[0] for spec in record["depends"]]
    found = set()
    pending = list(names)
    while pending:
        name = pending.pop()
        if name not in found:
            found.add(name)
            pending += depends.get(name, [])
    return found


def install_role(role: str, plan: Plan, packages: Packages, supplier: Supplier) -> Path:
    """Install one role unless it is there already, and return its prefix."""
    artifacts = packages[role]
    identity = _digests(artifacts)
    for artifact in artifacts:
        if artifact.path:
            identity.append(str(artifact.path))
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


def install_conda(role: str, artifacts: Sequence[Artifact], supplier: Supplier) -> Path:
    prefix = prefix_path(supplier.home, role, _digests(artifacts))
    return ensure_prefix(supplier.home, prefix, partial(_install_conda_packages, artifacts, supplier))


def _digests(artifacts: Sequence[Artifact]) -> list[str]:
    return [artifact.digest for artifact in artifacts]


def _install_conda_packages(artifacts: Sequence[Artifact], supplier: Supplier, prefix: Path) -> None:
    from mlkiln.fetch import conda

    conda.install([supplier.get(artifact) for artifact in artifacts], prefix)
    # conda's GCC puts its own prefix in the RPATH of all that it links, so results would differ by folder.
    for specs in prefix.glob("lib/gcc/*/*/specs"):
        write_text(specs, re.sub(_RPATH_IN_SPECS, "", specs.read_text()))
    # conda-forge's OpenMP builds come with LLVM's runtime under GCC's name. Its omp.h would hide the compiler's, and
    # a process that loads a second copy of it aborts. Without these files, GCC's runtime serves everything.
    if (prefix / "lib/libgomp.so.1").resolve().name == "libomp.so":
        for name in ("include/omp.h", "lib/libgomp.so.1", "lib/libomp.so", "lib/libiomp5.so"):
            remove(prefix / name)


def _install_python_packages(artifacts: list[Artifact], host: Path, supplier: Supplier, prefix: Path) -> None:
    installer = Installer(prefix, supplier.home)
    installer.create(host)
    installer.install([supplier.get(artifact) for artifact in artifacts])
