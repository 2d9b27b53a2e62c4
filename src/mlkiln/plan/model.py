"""A plan: the choices, and the recipe as it reads under them."""

from pathlib import Path
from typing import Literal

from pydantic import Field

from mlkiln.base.artifact import Artifact
from mlkiln.base.model import Model
from mlkiln.base.paths import RECIPES
from mlkiln.base.versions import Version, release_of
from mlkiln.catalog.model import ProviderName, Standard, load_catalog
from mlkiln.catalog.sm import compact
from mlkiln.machine.model import Target
from mlkiln.machine.needs import Demands, Kernels, Need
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
    cxx_standard: Standard | None = None
    sysroot: str
    python: str
    cpu: str
    glibc: str  # the floor of the result
    min_driver: str | None = None
    reasons: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()

    @property
    def cmake_architectures(self) -> str:
        return ";".join(compact(sm) if sm in self.ptx else f"{compact(sm)}-real" for sm in self.sms)

    @property
    def demands(self) -> Demands:
        """What the result will need of a machine."""
        return Demands(
            python=self.python,
            cuda=self.cuda.version if self.cuda else None,
            uses_cuda=bool(self.cuda),
            kernels=(Kernels("the build", self.sms, self.ptx),),
            glibc=Need(self.glibc, "The build"),
            cpu=self.cpu,
        )


class Torch(Model):
    """A PyTorch that no recipe here has built, as its own files describe it."""

    version: str
    origin: Artifact  # its wheel, or the environment that has it
    python: Version
    cuda: Version | None = None
    sms: tuple[str, ...] = ()
    ptx: tuple[str, ...] = ()
    glibc: Version
    glibcxx: Version | None = None  # what it needs of the system's libstdc++; None if it has a private one
    cxx11_abi: bool
    cxx_standard: Standard
    parts: tuple[str, ...] = ()  # of the toolkit, whose headers and libraries come with it
    requires: tuple[str, ...] = ()  # of a wheel

    @property
    def release(self) -> str:
        return release_of(self.version) or "0"

    @property
    def is_environment(self) -> bool:
        return not self.origin.file.endswith(".whl")

    @property
    def demands(self) -> Demands:
        return Demands(
            python=self.python,
            cuda=self.cuda,
            uses_cuda=bool(self.cuda),
            kernels=(Kernels("torch", self.sms, self.ptx),) if self.sms else (),
            glibc=Need(self.glibc, "It"),
        )


class PlacedSource(Model):
    artifact: Artifact
    subdir: Inside = ""
    into: Inside = ""
    with_ignored: bool = Field(default=False, exclude=True)  # the digest covers whatever was taken

    @property
    def is_users_folder(self) -> bool:
        """Then it may be edited between two builds."""
        path = self.artifact.path
        return path is not None and path.is_dir() and not path.is_relative_to(RECIPES)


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
    backend: str = Field(alias="driver")
    target: Target  # as it was described
    choice: Choice  # the toolchain, SMs and features, with the reasons
    settings: Settings  # the recipe's, rendered for that choice
    sources: dict[Name, PlacedSource]  # each by file name and sha256; a git source also by commit
    patches: tuple[Artifact, ...] = ()
    checks: dict[Name, PlannedCheck] = {}
    estimate: Estimate
    require: Name | None = None
    torch: Torch | None = None
    inferred: bool = False  # from a package's source, so there is no recipe to compare it with
    # Until the plan is locked: the required recipe's plan, and the folder of its build if one is at hand.
    required: "Plan | None" = Field(default=None, exclude=True)
    against: Path | None = Field(default=None, exclude=True)
    # The user's answer to NVIDIA's licence prompt; it is not inherited by whoever reuses a lock.
    accept_licenses: bool = Field(default=False, exclude=True)
    project_identity: str = Field(default="", exclude=True)  # under which a package's undeclared needs are kept
    notes: tuple[str, ...] = Field(default=(), exclude=True)  # what the recipe says of itself; no input of the build

    @property
    def toolkit(self) -> CudaChoice:
        """For code that runs only in a build with CUDA."""
        if self.choice.cuda is None:
            raise ValueError(f"{self.recipe} is planned without CUDA")
        return self.choice.cuda

    @property
    def is_steered(self) -> bool:
        """Whether the project runs the compilers itself, and mlkiln's wrappers hold them to the plan."""
        return self.backend == "pep517"

    @property
    def toolkit_parts(self) -> tuple[str, ...]:
        """The compiler, what the recipe needs, and what cuDNN and NCCL need in their turn."""
        catalog, chosen = load_catalog(), self.choice.libraries
        rows = (row for name in chosen for row in catalog.libraries[name] if row.version == chosen[name])
        return tuple(dict.fromkeys(("compiler", *self.settings.needs.cuda, *(p for row in rows for p in row.parts))))

    @property
    def to_build(self) -> "list[Plan]":
        """This plan, then those of the required recipes that have no build at hand."""
        return [self, *(self.required.to_build if self.required and not self.against else ())]

    @property
    def warnings(self) -> tuple[str, ...]:
        return (*self.choice.warnings, *self.settings.warnings, *self.notes)
