"""Holds the providers of CUDA toolkits. Each is a module with the two functions of `Provider`."""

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
        """Return the files of the planned toolkit with the parts that the recipe needs, or raise Unavailable."""

    def install(self, artifacts: list[Artifact], prefix: Path, plan: Plan, supplier: Supplier) -> None:
        """Make `prefix/toolkit` in NVIDIA's usual layout: bin, nvvm, include, lib64 and lib64/stubs."""


def provider(name: ProviderName) -> Provider:
    return cast(Provider, import_module(f"{__name__}.{name}"))


def missing_files(toolkit: Path, plan: Plan) -> list[str]:
    """List the files that the plan needs and the toolkit lacks. A link that leads nowhere counts as missing."""
    cuda = load_catalog().cuda
    wanted: list[str] = []
    for part in plan.toolkit_parts:
        wanted += cuda.parts[part].files
    wanted += cuda.internals
    return [file for file in wanted if not os.path.exists(toolkit / file)]
