"""A plan: the choices, and the recipe as it reads under them."""

from pathlib import Path
from typing import Literal

from pydantic import Field

from mlkiln.artifact import Artifact
from mlkiln.catalog.model import ProviderName
from mlkiln.machine.model import Target
from mlkiln.model import Model
from mlkiln.recipe.model import Estimate, Inside, Name, Settings

# Stands for the build tree in a plan's paths, so that a plan is the same in every folder.
TREE = "$TREE"


class CudaChoice(Model):
    version: str
    providers: tuple[ProviderName, ...]  # in the order they are tried
    home: Path | None = Field(default=None, exclude=True)  # of the local provider

    @property
    def provider(self) -> ProviderName:
        return self.providers[0]

    @property
    def tag(self) -> str:
        return "cu" + self.version.replace(".", "")


class Choice(Model):
    features: dict[str, bool]
    sms: tuple[str, ...] = ()
    ptx: tuple[str, ...] = ()
    cuda: CudaChoice | None = None
    libraries: dict[str, str] = {}  # cudnn, nccl: version
    gcc: str
    sysroot: str
    python: str
    cpu: str
    glibc: str  # the floor of the result
    min_driver: str | None = None
    reasons: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()


class PlacedSource(Model):
    artifact: Artifact
    subdir: Inside = ""
    into: Inside = ""


class PlannedCheck(Model):
    script: str
    language: Literal["python", "c++"] = "python"
    flags: tuple[str, ...] = ()
    gpu: bool = False
    memory_gb: float = 0
    stub_driver: bool = False
    timeout_seconds: int


class Plan(Model):
    recipe: Name
    version: str
    license: str = ""
    driver: str
    target: Target
    choice: Choice
    settings: Settings
    sources: dict[Name, PlacedSource]
    patches: tuple[Artifact, ...] = ()
    checks: dict[Name, PlannedCheck] = {}
    estimate: Estimate
    require: Name | None = None
    # Until the plan is locked: the required recipe's plan, and the folder of its build if one is at hand.
    required: "Plan | None" = Field(default=None, exclude=True)
    against: Path | None = Field(default=None, exclude=True)
    # The user's answer to NVIDIA's licence prompt; it is not inherited by whoever reuses a lock.
    accept_licenses: bool = Field(default=False, exclude=True)
    notes: tuple[str, ...] = Field(default=(), exclude=True)  # what the recipe says of itself; no input of the build

    @property
    def toolkit(self) -> CudaChoice:
        """For code that runs only in a build with CUDA."""
        if self.choice.cuda is None:
            raise ValueError(f"{self.recipe} is planned without CUDA")
        return self.choice.cuda

    @property
    def warnings(self) -> tuple[str, ...]:
        return (*self.choice.warnings, *self.settings.warnings, *self.notes)
