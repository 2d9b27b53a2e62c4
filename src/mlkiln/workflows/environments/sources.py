"""Packages that come as a source: from the index, a folder, an archive or a repository."""

import re
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote, urlsplit

from packaging.version import InvalidVersion, Version

from mlkiln.base.artifact import Artifact
from mlkiln.fetch.supplier import Supplier
from mlkiln.machine.model import Target
from mlkiln.options import PlanOptions
from mlkiln.plan.render import artifact_of
from mlkiln.recipe.model import Source
from mlkiln.workflows import packages


@dataclass(frozen=True)
class Surveyed:
    package: str  # as --package takes it
    name: str
    version: str
    artifact: Artifact
    subfolder: str
    requires: tuple[str, ...]
    builds_with: tuple[str, ...]
    is_pure: bool
    has_kernels: bool


def survey(package: str, target: Target, supplier: Supplier) -> Surveyed:
    with packages.opened(PlanOptions(package=package), target, supplier) as inference:
        project, artifact = inference.project, artifact_of(Source(**inference.source))
        try:
            version = str(Version(project.version))
        except InvalidVersion:
            version = "0"
        return Surveyed(
            package=package,
            name=project.name,
            version=version,
            artifact=supplier.pin_commit(artifact) if artifact.kind == "git" else artifact,
            subfolder=project.subfolder,
            requires=(
                *map(str, project.requires),
                *inference.also_runs_with,
                *(["torch"] if inference.uses_torch else []),
            ),
            builds_with=tuple(map(str, inference.build_tools)),
            is_pure=project.is_pure and not inference.uses_torch,
            has_kernels=inference.uses_cuda,
        )


def is_a_wheel(place: str) -> bool:
    return wheel_name(place).endswith(".whl")


def wheel_name(place: str) -> str:
    return unquote(urlsplit(place).path).rpartition("/")[2] if re.match(r"\w+://", place) else Path(place).name
