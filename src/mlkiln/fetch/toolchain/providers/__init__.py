"""Where a CUDA toolkit comes from. Each provider is a module with the two functions of `Provider`."""

import os
from importlib import import_module
from pathlib import Path
from typing import Protocol, cast

from mlkiln.base.artifact import Artifact
from mlkiln.catalog.model import ProviderName, load_catalog
from mlkiln.fetch.supplier import Supplier
from mlkiln.plan.model import Plan


class Provider(Protocol):
    def pin(self, plan: Plan, supplier: Supplier) -> list[Artifact]:
        """The files of the planned toolkit with the parts that the recipe needs. Raises Unavailable."""

    def install(self, artifacts: list[Artifact], prefix: Path, plan: Plan, supplier: Supplier) -> None:
        """Leaves `prefix/toolkit` in NVIDIA's usual layout: bin, nvvm, include, lib64 and lib64/stubs."""


def provider(name: ProviderName) -> Provider:
    return cast(Provider, import_module(f"{__name__}.{name}"))


def missing_files(toolkit: Path, plan: Plan) -> list[str]:
    """A link that leads nowhere counts as missing."""
    cuda = load_catalog().cuda
    wanted = [file for part in plan.toolkit_parts for file in cuda.parts[part].files]
    return [file for file in (*wanted, *cuda.internals) if not os.path.exists(toolkit / file)]
