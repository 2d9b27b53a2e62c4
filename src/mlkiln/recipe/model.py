"""The recipe format. docs/recipes.md describes it for users."""

from pathlib import PurePosixPath
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, StringConstraints, model_validator

from mlkiln.artifact import FileName, Sha256
from mlkiln.model import Model
from mlkiln.versions import Version, VersionRange


def _stays_inside(path: str) -> str:
    if path.startswith("/") or ".." in PurePosixPath(path).parts:
        raise ValueError(f"{path!r} must be a relative path without '..'")
    return path


Inside = Annotated[str, AfterValidator(_stays_inside)]
Name = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9_][A-Za-z0-9_.+-]*$")]


class Feature(Model):
    summary: str = ""
    default: bool = False
    requires: tuple[str, ...] = ()


class Proof(Model):
    """How far this very recipe has been run. It is not inherited."""

    level: Literal["planned", "configured", "built", "run on a GPU"] = "planned"
    features: tuple[str, ...] = Field(default=(), description="The features that a finished build has had.")
    note: str = ""


class Ranges(Model):
    cuda: VersionRange = ""
    gcc: VersionRange = ""
    python: VersionRange = ""
    cudnn: VersionRange = ""
    nccl: VersionRange = ""
    sm: VersionRange = ""
    glibc: VersionRange = ""


class Preferences(Model):
    gcc: VersionRange = ""


class DebianFile(Model):
    suite: Name
    component: Name = "main"
    package: Name
    file: FileName


class Source(Model):
    url: str | None = None
    git: str | None = None
    commit: Annotated[str, StringConstraints(pattern="^[0-9a-f]{40}$")] | None = None
    path: str | None = Field(default=None, description="A folder or archive, relative to the recipe.")
    pypi: FileName | None = Field(default=None, description="The file name of a wheel or sdist.")
    conda: str | None = Field(default=None, description="A conda-forge package, as SUBDIR/FILE.")
    debian: DebianFile | None = None
    sha256: Sha256 | None = None
    subdir: Inside = Field(default="", description="Take only this folder of it.")
    into: Inside = Field(default="", description="Where it goes in the source tree.")
    when: str = ""

    @model_validator(mode="after")
    def _one_pinned_origin(self) -> Self:
        origins = ("url", "git", "path", "pypi", "conda", "debian")
        if sum(getattr(self, origin) is not None for origin in origins) != 1:
            raise ValueError(f"a source has exactly one of {', '.join(origins)}")
        if self.git and not self.commit:
            raise ValueError("a git source needs `commit`, all 40 digits of it")
        if not (self.git or self.path or self.sha256):
            raise ValueError("this source needs `sha256`, as `sha256sum FILE` prints it")
        return self


class Patch(Model):
    file: str
    when: str = ""


class Check(Model):
    """A program that passes by exiting with 0: Python with the wheel installed, or C++ built against the prefix."""

    script: str | None = None
    file: str | None = None
    language: Literal["python", "c++"] = "python"
    flags: tuple[str, ...] = Field(default=(), description="For the C++ compiler, such as -lNAME.")
    gpu: bool = Field(default=False, description="Runs only where a GPU that fits the plan is visible.")
    memory_gb: float = Field(default=0, description="Runs only where this much memory may be used.")
    stub_driver: bool = Field(default=False, description="Where there is no GPU, load the toolkit's stub driver.")
    timeout_seconds: int = 900
    when: str = ""

    @model_validator(mode="after")
    def _has_code(self) -> Self:
        if (self.script is None) == (self.file is None):
            raise ValueError("a check has either `script` or `file`")
        if self.flags and self.language != "c++":
            raise ValueError("`flags` go to a compiler, so they need `language: c++`")
        return self


class Needs(Model):
    cuda: tuple[str, ...] = Field(default=(), description="Parts of the toolkit besides the compiler.")
    conda: dict[Name, str] = Field(default={}, description="Libraries from conda-forge: name and version spec.")
    pypi: dict[Name, str] = Field(default={}, description="Python packages for the build: name and specifier.")
    checks: dict[Name, str] = Field(default={}, description="Python packages that the wheel and its checks need.")


class Prepare(Model):
    remove: tuple[Inside, ...] = ()
    folders: tuple[Inside, ...] = ()
    write: dict[Inside, str] = {}


class Confirm(Model):
    """What configure must have arrived at."""

    cache: dict[str, str] = Field(default={}, description="CMake cache entries; ON and OFF match any spelling.")
    defines: dict[str, bool] = Field(default={}, description="Macros that some compile command has, or none has.")
    files: dict[Inside, tuple[str, ...]] = Field(default={}, description="Text in files of the build folder.")
    never_prints: tuple[str, ...] = ()


class Wheel(Model):
    name: Name = ""
    version: str = ""
    requires: tuple[str, ...] = ()
    files: dict[Inside, str] = Field(default={}, description="Path in the wheel, and the file or folder to put there.")
    python_abi: bool = Field(default=True, description="False if nothing in it uses Python's C API.")
    opens: tuple[str, ...] = Field(default=(), description="Patterns of libraries that it opens at run time.")
    extra_sms: tuple[str, ...] = Field(default=(), description="SMs that it may hold besides the planned ones.")


class Prefix(Model):
    """A folder for C++ users, beside the wheel. Its `lib` also gets every library that its files need."""

    files: dict[Inside, str] = Field(default={}, description="Path in the prefix, and the file or folder to put there.")


class Estimate(Model):
    disk_gb: float = Field(default=1, description="The build tree and the wheel, without toolchains.")
    largest_job_gb: float = 1
    typical_job_gb: float = 0.5
    cpu_minutes: float = 1
    slow_files: dict[str, Annotated[float, Field(gt=0)]] = Field(
        default={}, description="The CPU seconds of the slowest source files, by file name. They are started first."
    )


class Settings(Model):
    """The part of a recipe that may depend on the plan. Its text values are Jinja templates."""

    needs: Needs = Field(default_factory=Needs)
    prepare: Prepare = Field(default_factory=Prepare)
    env: dict[Name, str] = {}
    cmake: dict[Name, str] = {}
    cmake_source: Inside = Field(default="", description="The folder with the top CMakeLists.txt.")
    targets: tuple[str, ...] = Field(default=(), description="Ninja targets. Default: install.")
    confirm: Confirm = Field(default_factory=Confirm)
    wheel: Wheel = Field(default_factory=Wheel)
    prefix: Prefix = Field(default_factory=Prefix)
    warnings: tuple[str, ...] = ()

    @property
    def ninja_targets(self) -> tuple[str, ...]:
        return self.targets or ("install",)


class Conditional(Settings):
    when: str


class Recipe(Settings):
    format: int = 1
    extends: str | None = None
    replace: tuple[str, ...] = Field(default=(), description="Dotted keys whose inherited values are dropped.")
    require: str | None = Field(default=None, description="A recipe to build against, whose toolchain this one takes.")
    abstract: bool = Field(default=False, description="Only for others to extend.")
    family: Name | None = None
    version: Version = "0"
    summary: str = ""
    license: str = ""
    proof: Proof = Field(default_factory=Proof)
    omits: tuple[str, ...] = Field(default=(), description="What an official build has and this one lacks.")
    driver: Literal["cmake", "pytorch", "scikit-build", "torch-extension"] = "cmake"
    accepts: Ranges = Field(default_factory=Ranges)
    prefers: Preferences = Field(default_factory=Preferences)
    features: dict[Name, Feature] = {}
    sources: dict[Name, Source] = {}
    patches: tuple[Patch, ...] = ()
    conditional: tuple[Conditional, ...] = ()
    checks: dict[Name, Check] = {}
    estimate: Estimate = Field(default_factory=Estimate)
