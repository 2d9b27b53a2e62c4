"""A plan: the choices, and the recipe as it reads under them."""

from pathlib import Path
from typing import Any, Literal

from pydantic import Field, SerializerFunctionWrapHandler, model_serializer, model_validator

from mlkiln.base.artifact import Artifact
from mlkiln.base.model import Model
from mlkiln.base.paths import RECIPES
from mlkiln.base.versions import cuda_tag
from mlkiln.catalog.model import ProviderName, Standard, load_catalog
from mlkiln.catalog.sm import compact
from mlkiln.frameworks.dependency import Abi, Dependency
from mlkiln.frameworks.library import load_frameworks
from mlkiln.frameworks.model import Framework
from mlkiln.machine.model import Target
from mlkiln.machine.needs import Demands, Kernels, Need
from mlkiln.plan.hints import Hint
from mlkiln.plan.stored import stored_dependency, with_loaded_dependency
from mlkiln.recipe.backends import TRAITS, BackendName, BackendTraits
from mlkiln.recipe.model import Estimate, Inside, Name, Settings

# Stands for the build tree in a plan's paths, so that a plan is the same in every folder.
TREE = "$TREE"
# Stands for those same letters where they are a recipe's own text, as in a script that uses $TREE_DEPTH.
ESCAPED_TREE = "$$TREE"
# The file name of a source that the user gave, so that the same content gives the same lock from any folder.
OWN_SOURCE = "own-source"


class CudaChoice(Model):
    version: str
    providers: tuple[ProviderName, ...]  # in the order they are tried
    home: Path | None = Field(default=None, exclude=True)  # of the local provider

    @property
    def provider(self) -> ProviderName:
        return self.providers[0]

    @property
    def tag(self) -> str:
        return cuda_tag(self.version)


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
        """Spell the SMs as CMake does, where `60-real` is machine code alone and `60` adds PTX."""
        architectures = []
        for sm in self.sms:
            if sm in self.ptx:
                architectures.append(compact(sm))
            else:
                architectures.append(f"{compact(sm)}-real")
        return ";".join(architectures)

    @property
    def demands(self) -> Demands:
        """Return what the result will need of a machine."""
        return Demands(
            python=self.python,
            cuda=self.cuda.version if self.cuda else None,
            uses_cuda=bool(self.cuda),
            kernels=(Kernels("the build", self.sms, self.ptx),),
            glibc=Need(self.glibc, "The build"),
            cpu=self.cpu,
        )


class PlacedSource(Model):
    artifact: Artifact
    subdir: Inside = ""
    into: Inside = ""
    with_ignored: bool = Field(default=False, exclude=True)  # the digest covers whatever was taken

    @property
    def is_users_folder(self) -> bool:
        """Tell whether it is a folder of the user's, which may be edited between two builds."""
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
    recipe: Name  # the recipe's name
    version: str  # the version of what it builds
    license: str = ""  # the licence of what it builds
    backend: BackendName = Field(alias="driver", description="The recipe's back end. This is not NVIDIA's driver.")
    target: Target  # the machine that the result must run on, as it was described
    choice: Choice  # the toolchain, SMs and features, with the reasons
    settings: Settings  # the recipe's build settings, with their templates filled in for that choice
    sources: dict[Name, PlacedSource]  # each by file name and sha256; a git source also by commit
    patches: tuple[Artifact, ...] = ()  # the patches in the order of applying, each by file name and sha256
    checks: dict[Name, PlannedCheck] = {}  # the checks whose `when` holds, each with the text of its script
    estimate: Estimate  # the recipe's estimate of the time, memory and disk that the build takes
    dependency: Dependency | None = None  # what it is built against; stored.py says under which key
    inferred: bool = False  # true if made from a package's source, so that there is no recipe to compare it with
    hints: tuple[Hint, ...] = ()  # what failed attempts taught; see [Hints](#hints)
    # Until the plan is locked: the required recipe's plan, and the folder of its build if one is at hand.
    required: "Plan | None" = Field(default=None, exclude=True)
    against: Path | None = Field(default=None, exclude=True)
    recipe_file: Path | None = Field(default=None, exclude=True)  # if it was made from one just now
    # The user's answer to NVIDIA's licence prompt; it is not inherited by whoever reuses a lock.
    accept_licenses: bool = Field(default=False, exclude=True)
    notes: tuple[str, ...] = Field(default=(), exclude=True)  # what the recipe says of itself; no input of the build

    @model_validator(mode="before")
    @classmethod
    def _from_stored_keys(cls, values: Any) -> Any:
        if isinstance(values, dict) and "dependency" not in values:
            return with_loaded_dependency(values)
        return values

    @model_serializer(mode="wrap")
    def _to_stored_keys(self, serialize: SerializerFunctionWrapHandler) -> dict[str, Any]:
        values = {}
        for key, value in serialize(self).items():
            if key != "dependency":
                values[key] = value
            elif value:
                values.update(stored_dependency(value))
        return values

    @property
    def prebuilt(self) -> Dependency | None:
        """Return the dependency, if it exists already. Its ABI then binds this build."""
        if self.dependency and self.dependency.wheel:
            return self.dependency
        return None

    @property
    def abi(self) -> Abi | None:
        """Return what the compiled code must match, beyond the plan's own toolchain."""
        return self.dependency.abi if self.dependency else None

    @property
    def required_recipe(self) -> str | None:
        """Return the name of the recipe that builds the dependency."""
        if self.dependency and not self.dependency.wheel:
            return self.dependency.name
        return None

    @property
    def framework(self) -> Framework | None:
        """Return the framework that this plan builds, if it builds one."""
        frameworks = load_frameworks()
        for name in (self.recipe.partition("-")[0], self.backend, self.settings.wheel.name):
            if name in frameworks:
                return frameworks[name]
        return None

    def with_dependency_at(self, wheel: Artifact) -> "Plan":
        """Return the plan with another copy of its existing dependency, such as one with this machine's path."""
        if self.dependency is None:
            raise ValueError(f"{self.recipe} is built against nothing")
        return self.model_copy(update={"dependency": self.dependency.model_copy(update={"wheel": wheel})})

    @property
    def toolkit(self) -> CudaChoice:
        """Return the chosen toolkit, for code that runs only in a build with CUDA."""
        if self.choice.cuda is None:
            raise ValueError(f"{self.recipe} is planned without CUDA")
        return self.choice.cuda

    @property
    def backend_traits(self) -> BackendTraits:
        return TRAITS[self.backend]

    @property
    def is_steered(self) -> bool:
        """Tell whether the project runs the compilers itself, and mlkiln's wrappers hold them to the plan."""
        return self.backend_traits.runs_its_own_compilers

    @property
    def toolkit_parts(self) -> tuple[str, ...]:
        """List the toolkit's needed parts: the compiler, the recipe's, and those that cuDNN and NCCL need."""
        parts = ["compiler", *self.settings.needs.cuda]
        for name, version in self.choice.libraries.items():
            for library in load_catalog().libraries[name]:
                if library.version == version:
                    parts += library.parts
        return tuple(dict.fromkeys(parts))

    @property
    def to_build(self) -> "list[Plan]":
        """List this plan, then those of the required recipes that have no build at hand."""
        if self.required and not self.against:
            return [self, *self.required.to_build]
        return [self]

    @property
    def warnings(self) -> tuple[str, ...]:
        return (*self.choice.warnings, *self.settings.warnings, *self.notes)
