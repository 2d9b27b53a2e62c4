"""Provides CUDA 12 and later from conda-forge."""

from pathlib import Path

from mlkiln.base.artifact import Artifact
from mlkiln.base.files import link
from mlkiln.catalog.model import load_catalog
from mlkiln.fetch.supplier import Supplier
from mlkiln.plan.model import Plan

# The links that give conda-forge's files NVIDIA's layout.
_LAYOUT = {
    "bin": "../bin",
    "nvvm": "../nvvm",
    "targets": "../targets",
    "include": "targets/x86_64-linux/include",
    "lib64": "targets/x86_64-linux/lib",
}


def pin(plan: Plan, supplier: Supplier) -> list[Artifact]:
    parts = load_catalog().cuda.parts
    packages: set[str] = set()
    for part in plan.toolkit_parts:
        packages.update(parts[part].conda)
    return supplier.solve_conda([f"cuda-version {plan.toolkit.version}.*", *sorted(packages)], plan.choice.glibc)


def install(artifacts: list[Artifact], prefix: Path, plan: Plan, supplier: Supplier) -> None:
    from mlkiln.fetch import conda

    conda.install([supplier.get(artifact) for artifact in artifacts], prefix)
    for name, target in _LAYOUT.items():
        link(prefix / "toolkit" / name, target)
