"""The recipe format. docs/reference/recipes.md describes it for users."""

from pathlib import PurePosixPath
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, StringConstraints, model_validator

from mlkiln.base.artifact import FileName, Sha256
from mlkiln.base.model import Model
from mlkiln.base.versions import Version, VersionRange
from mlkiln.catalog.model import Standard
from mlkiln.recipe.backends import BackendName


def _stays_inside(path: str) -> str:
    if path.startswith("/") or ".." in PurePosixPath(path).parts:
        raise ValueError(f"{path!r} must be a relative path without '..'")
    return path


Inside = Annotated[str, AfterValidator(_stays_inside)]
Name = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9_][A-Za-z0-9_.+-]*$")]
Commit = Annotated[str, StringConstraints(pattern="^[0-9a-f]{40}$")]


class Feature(Model):
    summary: str = ""  # what it adds to the build, in a few words
    default: bool = False  # whether it is on unless `--without` names it
    requires: tuple[str, ...] = ()  # features that come with it


class Proof(Model):
    """How far this very recipe has been run. It is not inherited."""

    level: Literal["planned", "configured", "built", "run on a GPU"] = "planned"  # the furthest step reached
    features: tuple[str, ...] = Field(default=(), description="The features that a finished build has had.")
    note: str = ""  # more about what was run, which `mlkiln recipes` shows


class Ranges(Model):
    cuda: VersionRange = ""  # the CUDA toolkits that can build it
    gcc: VersionRange = ""  # the versions of GCC that can build it
    python: VersionRange = ""  # the Pythons that it can be built for
    cudnn: VersionRange = ""  # the versions of cuDNN that it works with
    nccl: VersionRange = ""  # the versions of NCCL that it works with
    sm: VersionRange = ""  # the SMs that it can be built for, written like 6.0
    glibc: VersionRange = ""  # the versions of glibc that it can be built against


class Preferences(Model):
    gcc: VersionRange = ""  # the versions of GCC to choose first, of those that it accepts
    toolkits: VersionRange = Field(default="", description="Another accepted one is the last resort, with a warning.")
    cuda: Version | None = Field(default=None, description="The toolkit nearest to this one is taken.")


class DebianFile(Model):
    suite: Name
    component: Name = "main"
    package: Name
    file: FileName


class Source(Model):
    url: str | None = None  # an archive's address
    git: str | None = None  # a repository's address
    commit: Commit | None = None  # the commit to take from `git`, with all 40 digits
    path: str | None = Field(default=None, description="A folder or archive, relative to the recipe.")
    pypi: FileName | None = Field(default=None, description="The file name of a wheel or sdist.")
    conda: str | None = Field(default=None, description="A conda-forge package, as SUBDIR/FILE.")
    debian: DebianFile | None = None  # `suite`, `component`, `package` and `file` of a Debian source
    sha256: Sha256 | None = None  # the file's checksum, as `sha256sum` prints it
    subdir: Inside = Field(default="", description="Take only this folder of it.")
    into: Inside = Field(default="", description="Where it goes in the source tree.")
    when: str = ""  # leaves it out unless this holds
    with_ignored: bool = Field(default=False, description="Of a folder, also take the files that git ignores.")

    @model_validator(mode="after")
    def _one_pinned_origin(self) -> Self:
        origins = ("url", "git", "path", "pypi", "conda", "debian")
        given = [origin for origin in origins if getattr(self, origin) is not None]
        if len(given) != 1:
            raise ValueError(f"a source has exactly one of {', '.join(origins)}")
        if self.git and not self.commit:
            raise ValueError("a git source needs `commit`, all 40 digits of it")
        if not (self.git or self.path or self.sha256):
            raise ValueError("this source needs `sha256`, as `sha256sum FILE` prints it")
        return self


class Patch(Model):
    file: str  # the patch's file, by name or relative path
    when: str = ""  # leaves it out unless this holds


class Check(Model):
    """A program that passes by exiting with 0: Python with the wheel installed, or C++ built against the prefix."""

    script: str | None = None  # the program's text
    file: str | None = None  # a file that holds the program, in place of `script`
    language: Literal["python", "c++"] = "python"  # C++ is compiled against the prefix with the planned GCC
    flags: tuple[str, ...] = Field(default=(), description="For the C++ compiler, such as -lNAME.")
    gpu: bool = Field(default=False, description="Runs only where a GPU that fits the plan is visible.")
    memory_gb: float = Field(default=0, description="Runs only where this much memory may be used.")
    stub_driver: bool = Field(default=False, description="Where there is no GPU, load the toolkit's stub driver.")
    timeout_seconds: int = 900  # the check is stopped, and fails, after this long
    when: str = ""  # leaves it out of the plan unless this holds

    @model_validator(mode="after")
    def _has_code(self) -> Self:
        if (self.script is None) == (self.file is None):
            raise ValueError("a check has either `script` or `file`")
        if self.flags and self.language != "c++":
            raise ValueError("`flags` go to a compiler, so they need `language: c++`")
        return self


class Suite(Model):
    """Tests of the project's own, which `verify --suite` runs with pytest, on the CPU, against the installed wheel."""

    folder: Inside  # a folder of the main source, in which the tests run
    files: tuple[Inside, ...]  # the test files in that folder
    needs: dict[str, str] = Field(
        default={}, description="PyPI packages and their specifiers, besides pytest and the recipe's `needs.checks`."
    )
    env: dict[Name, str] = {}  # environment variables for the tests
    sample: int = Field(default=0, ge=0, description="The most tests of each file, drawn by their names. 0 is all.")
    known_failures: dict[str, str] = Field(default={}, description="Patterns of pytest's test ids, with the reasons.")
    timeout_seconds: int = Field(default=600, description="For one test.")


class Needs(Model):
    cuda: tuple[str, ...] = Field(default=(), description="Parts of the toolkit besides the compiler.")
    conda: dict[Name, str] = Field(default={}, description="Libraries from conda-forge: name and version spec.")
    pypi: dict[Name, str] = Field(default={}, description="Python packages for the build: name and specifier.")
    checks: dict[Name, str] = Field(default={}, description="Python packages that the wheel and its checks need.")


class Prepare(Model):
    remove: tuple[Inside, ...] = ()  # patterns of the files and folders to remove
    folders: tuple[Inside, ...] = ()  # folders to make
    write: dict[Inside, str] = {}  # files to write, and their text


class Confirm(Model):
    """What configure must have arrived at."""

    cache: dict[str, str] = Field(default={}, description="CMake cache entries; ON and OFF match any spelling.")
    defines: dict[str, bool] = Field(default={}, description="Macros that some compile command has, or none has.")
    files: dict[Inside, tuple[str, ...]] = Field(default={}, description="Text in files of the build folder.")
    never_prints: tuple[str, ...] = ()  # text that must not be in its output


class Wheel(Model):
    name: Name = ""  # the name that pip knows it by. Default: the recipe's name
    version: str = ""  # its version, such as 1.0+cu124. Default: the recipe's `version`
    requires: tuple[str, ...] = ()  # the requirements that it declares, such as `numpy<2`
    files: dict[Inside, str] = Field(default={}, description="Path in the wheel, and what of `paths` goes there.")
    python_abi: bool = Field(default=True, description="False if nothing in it uses Python's C API.")
    opens: tuple[str, ...] = Field(default=(), description="Patterns of libraries that it opens at run time.")
    device_code: bool = Field(default=True, description="False if it uses CUDA and has no kernels of its own.")
    extra_sms: tuple[str, ...] = Field(default=(), description="SMs that it may hold besides the planned ones.")


class Prefix(Model):
    """A folder for C++ users, beside the wheel. Its `lib` also gets every library that its files need."""

    files: dict[Inside, str] = Field(default={}, description="Path in the prefix, and what of `paths` goes there.")


class Estimate(Model):
    disk_gb: float = Field(default=1, description="The build tree and the wheel, without toolchains.")
    largest_job_gb: float = 1  # the memory of the largest compile job
    typical_job_gb: float = 0.5  # the memory of a typical compile job
    cpu_minutes: float = 1  # the CPU time of the whole build
    download_gb: float = Field(default=0, description="Its sources and `needs`, without toolchains; 0 if unknown.")
    slow_files: dict[str, Annotated[float, Field(gt=0)]] = Field(
        default={}, description="The CPU seconds of the slowest source files, by file name, to balance Slurm nodes."
    )


class Groups(Model):
    """Patterns are paths from the top of the source, in which `*` also matches `/`."""

    files: tuple[str, ...] = Field(default=(), description="Patterns of the files that may share a compiler run.")
    alone: tuple[str, ...] = Field(default=(), description="Patterns of those among them that are compiled alone.")
    in_order: tuple[str, ...] = Field(
        default=(), description="A file with one of these names in its code keeps its place in the order of start-up."
    )
    harmless_macros: tuple[str, ...] = Field(
        default=(), description="Macros that a file defines before its headers, and that change no code in them."
    )
    size: int = Field(default=12, ge=1, le=64, description="The most C++ files in a group.")
    cuda_size: int = Field(default=6, ge=1, le=64, description="The most CUDA files in a group.")


class Settings(Model):
    """The part of a recipe that may depend on the plan. Its text values are Jinja templates."""

    needs: Needs = Field(default_factory=Needs)  # what mlkiln must supply besides the compilers
    prepare: Prepare = Field(default_factory=Prepare)  # changes to the source, before patching
    env: dict[Name, str] = {}  # variables for the build's steps; none of yours reaches them
    cmake: dict[Name, str] = {}  # CMake's cache variables
    cmake_source: Inside = Field(default="", description="The folder with the top CMakeLists.txt.")
    project: Inside = Field(default="", description="For `pep517`: the folder with pyproject.toml or setup.py.")
    config_settings: dict[str, tuple[str, ...]] = Field(default={}, description="For `pep517`: as pip's -C gives.")
    targets: tuple[str, ...] = Field(default=(), description="Ninja targets. Default: install.")
    groups: Groups = Field(default_factory=Groups)  # several files in one compiler run, where CMake drives the build
    confirm: Confirm = Field(default_factory=Confirm)  # what configure must have arrived at
    wheel: Wheel = Field(default_factory=Wheel)  # `name` and `version` are for the `cmake` back end
    prefix: Prefix = Field(default_factory=Prefix)  # a folder for C++ users, beside the wheel
    warnings: tuple[str, ...] = ()  # shown with the plan

    @property
    def ninja_targets(self) -> tuple[str, ...]:
        return self.targets or ("install",)


class Conditional(Settings):
    when: str
    estimate: Estimate = Field(default_factory=Estimate)


class Recipe(Settings):
    format: int = 1  # the version of the recipe format
    extends: str | None = None  # a recipe's name or a relative path; see [Merging](#merging)
    replace: tuple[str, ...] = Field(default=(), description="Dotted keys whose inherited values are dropped.")
    require: str | None = Field(default=None, description="A recipe to build against, whose toolchain this one takes.")
    against: str | None = Field(default=None, description="A framework to build against, as --against takes it.")
    abstract: bool = Field(default=False, description="Only for others to extend.")
    family: Name | None = None  # `--recipe FAMILY` takes the newest member that fits; a member's name starts `FAMILY-`
    version: Version = "0"  # the version of what it builds
    summary: str = ""  # one line about it, which `mlkiln recipes` shows
    license: str = ""  # the licence of what it builds
    proof: Proof = Field(default_factory=Proof)  # how far this very recipe has been run
    omits: tuple[str, ...] = Field(default=(), description="What an official build has and this one lacks.")
    backend: BackendName = Field(
        default="cmake",
        alias="driver",
        description="The back end: how the project is configured and packed. The key may also be written `backend`.",
    )
    cxx_standard: Standard | None = Field(default=None, description="The C++ standard that its code is compiled as.")
    named_cpu_gives: str = Field(default="", description="What a build for a named CPU gains over baseline x86-64.")
    accepts: Ranges = Field(default_factory=Ranges)  # ranges that the plan must keep to
    prefers: Preferences = Field(default_factory=Preferences)  # a range that is used where it fits
    features: dict[Name, Feature] = {}  # `cuda`, `cudnn` and `nccl` also make mlkiln supply that library
    sources: dict[Name, Source] = {}  # see [Sources](#sources)
    patches: tuple[Patch, ...] = ()  # see [Patches](#patches)
    conditional: tuple[Conditional, ...] = ()  # each a `when` and build settings or `estimate`, merged on top in order
    checks: dict[Name, Check] = {}  # see [Checks](#checks)
    suites: dict[Name, Suite] = {}  # read when they are run, so no lock holds them
    estimate: Estimate = Field(default_factory=Estimate)  # gives the cost and the job count; stops what cannot fit
