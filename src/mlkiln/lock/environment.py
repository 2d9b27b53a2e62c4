"""The lock of a whole environment."""

from pathlib import Path
from typing import Literal

from pydantic import Field

from mlkiln.base.artifact import Artifact, FileName
from mlkiln.base.errors import BadInput
from mlkiln.base.files import starts_with
from mlkiln.base.model import Model
from mlkiln.base.validation import load
from mlkiln.base.versions import Version
from mlkiln.lock.model import Lock, lock_text
from mlkiln.machine.model import Target
from mlkiln.recipe.model import Inside, Name

ENVIRONMENT_LOCK = "environment.lock"  # its name in an installation


class Member(Model):
    name: FileName
    version: str
    route: Literal["index", "wheelhouse", "built"]
    reason: str
    artifact: Artifact  # its wheel, or its source
    is_requested: bool = False
    subfolder: Inside = ""
    local: str = ""  # where a local one is, from the lock's folder
    is_editable: bool = False
    uploaded: str = Field(default="", exclude=True)  # when, if the index says
    build: Lock | None = None  # if it is compiled

    @property
    def is_wheel(self) -> bool:
        return self.artifact.file.endswith(".whl")


class EnvironmentLock(Model):
    format: int = 1
    environment: Name
    target: Target
    python: Version
    glibc: Version  # the oldest that the result runs on
    private_glibc: Version | None = None
    members: tuple[Member, ...]
    packages: dict[str, list[Artifact]] = {}  # by role: python, glibc, uv, stubs, and build for pure sources
    notes: tuple[str, ...] = Field(default=(), exclude=True)

    @property
    def all_artifacts(self) -> list[Artifact]:
        builds = (each for member in self.members if member.build for each in member.build.all_artifacts)
        packages = (each for group in self.packages.values() for each in group)
        return [*(member.artifact for member in self.members), *packages, *builds]

    def member(self, name: str) -> Member | None:
        return next((each for each in self.members if each.name == name), None)

    def text(self) -> str:
        return lock_text(self)


def is_environment_lock(path: Path) -> bool:
    return starts_with(path, rb"(\xef\xbb\xbf)?format: \d+\r?\nenvironment: ")


def read_environment_lock(path: Path) -> EnvironmentLock:
    if path.is_file() and not is_environment_lock(path):
        raise BadInput(f"{path} is not the lock of an environment.", "`mlkiln lock --requirements FILE` writes one.")
    lock = load(path, EnvironmentLock)
    unpinned = [each.file for each in lock.all_artifacts if each.sha256 is None and each.kind != "local"]
    if unpinned or not {"python", "uv"} <= lock.packages.keys():
        raise BadInput(f"{path} is cut short, or lacks a sha256.", "Get a whole copy of it.")
    return lock
