"""The format of a framework's file. The comments on the fields become docs/reference/frameworks.md."""

import re
from typing import Literal

from packaging.requirements import Requirement
from pydantic import Field, ValidationInfo, field_validator

from mlkiln.base.model import Model
from mlkiln.base.versions import Version, VersionRange, at_least, cuda_tag, major_minor, numbers, within
from mlkiln.catalog.model import Standard


class OfficialBuild(Model):
    name: str  # the distribution's name
    version: Version  # the newest release of a series; the row stands for the earlier ones too
    since: Version | None = None  # the first release that the row stands for, if that is not the first of the series
    also_named: tuple[str, ...] = ()  # other distributions that have the same build
    python: VersionRange = ""  # the Pythons that it has files for
    cuda: Version | None = None  # the toolkit that it was built with; absent for a CPU build
    sms: tuple[str, ...] = ()  # the SMs that it has machine code for
    ptx: tuple[str, ...] = ()  # the SMs that it has PTX for
    glibc: Version  # the higher of what it needs and what its tag claims, since pip goes by the tag
    glibcxx: Version | None  # what it needs of the system's libstdc++; null if it brings its own
    cudnn: Version | None = None  # the oldest cuDNN that it works with; if it brings one, only where that lacks an SM
    features: tuple[str, ...] = ()  # which of `cuda`, `cudnn` and `nccl` it has
    needs: str = ""  # a sentence on what the target must have that pip does not bring
    source: Literal["pypi", "index", "conda"] = Field(default="pypi", exclude=True)
    is_known: bool = Field(default=True, exclude=True)  # False: the tables lack it, so its SMs are unknown
    gets_libraries: bool = Field(default=False, exclude=True)  # whether an environment supplies NVIDIA's for it

    @property
    def first(self) -> str:
        return self.since or self.series

    @property
    def series(self) -> str:
        return major_minor(self.version)

    @property
    def variant(self) -> str:
        """The name of this build on the framework's own index, such as `cu118`."""
        if self.cuda is None:
            return "cpu"
        return cuda_tag(self.cuda)


class Variant(Model):
    versions: VersionRange  # the releases that have this build
    cuda: Version  # its toolkit
    sms: tuple[str, ...]  # the SMs that it has machine code for
    glibc: Version | None = None  # where it differs from the row in `wheels`
    glibcxx: Version | None = None  # where it differs from the row in `wheels`
    cudnn: Version | None = None  # its cuDNN, where that lacks some of its SMs


class CondaBuild(Model):
    version: Version
    cuda: Version
    python: Version
    glibc: Version
    cudnn: Version | None = None
    sms: tuple[str, ...]


class OwnIndex(Model):
    url: str  # the folder that holds one index for each variant
    pages: str  # a regular expression for its pages and its mirrors' pages; the group `base` stands for `url`
    flat_page: str = ""  # one page that lists all files
    flat_page_for: VersionRange = ""  # the releases whose install command names that page
    mirror_option: str = ""  # the option that names a mirror
    also_has: tuple[str, ...] = ()  # other packages than the companions that have a build for each variant there


class RunTime(Model):
    opens: dict[str, VersionRange]  # the parts of toolchains/run_time.yaml that it needs, each with the CUDAs for which
    does_without: tuple[str, ...] = ()  # those that only some programs need, which `audit` does not ask for
    finds_wheels: VersionRange | None = None  # the releases that find NVIDIA's wheels by themselves
    by_plain_names: bool = False  # whether it asks for libcudnn.so, and not for libcudnn.so.8
    variables: dict[str, str] = {}  # to set when it is imported; `{folder}` stands for the folder that has the parts
    flags: dict[str, str] = {}  # the same, but put before what the variable holds

    def parts_for(self, cuda: str) -> list[str]:
        return [part for part, cudas in self.opens.items() if within(cuda, cudas)]


class GpuExtras(Model):
    names: str  # a regular expression; its group `major`, if any, is the CUDA that the extra asks for
    unusable_for: VersionRange | None = None  # the releases in which they are absent, or cannot be installed


class Clash(Model):
    """A defect that shows only beside some versions of another package."""

    package: str
    since: Version
    python: Version = "0"  # the oldest Python that those versions exist for
    fatal: bool = False

    @property
    def requirement(self) -> str:
        """The requirement that avoids the defect."""
        return f"{self.package}<{self.since}"


class Defect(Model):
    cause: str  # its name in `audit` and `explain`
    versions: VersionRange  # the releases that have it
    message: str  # what goes wrong
    workaround: str = ""  # how to avoid it
    fixed_in: Version | None = None  # the first release without it
    patch: str | None = None  # the file in patches/ that cures it
    clash: Clash | None = None  # the `package` beside which it shows, `since` which release


class Limit(Model):
    versions: VersionRange = ""  # the releases that have this limit
    needs: str  # a requirement that their metadata omits
    why: str  # a sentence for the plan


class Numbering(Model):
    versions: VersionRange
    major: int
    minor_offset: int = 0


class CompanionBuild(Model):
    versions: VersionRange
    cuda: Version | None = None  # absent if it has no CUDA code, and so goes with every variant


class Companion(Model):
    tied_for: VersionRange = ""  # the framework's releases that work with only one series of it
    numbering: tuple[Numbering, ...]  # its `major`, and the `minor_offset` from the framework's minor, by `versions`
    untied_since: Version | None = None  # its first series that works with the framework's later releases too
    on_pypi: tuple[CompanionBuild, ...] = ()  # the `cuda` of its `versions` there, where that is not the framework's

    def series_for(self, release: str) -> str | None:
        """Return the series that goes with this release of the framework."""
        minor = numbers(major_minor(release))[-1]
        for row in self.numbering:
            if within(release, row.versions):
                return f"{row.major}.{minor + row.minor_offset}"
        return None

    def is_untied_for(self, release: str) -> bool:
        series = self.series_for(release)
        return bool(series and self.untied_since and at_least(series, self.untied_since))

    def releases_for(self, release: str) -> str:
        """Return the range of its releases that go with this release of the framework."""
        if self.is_untied_for(release):
            return f">={self.untied_since}"
        return self.series_for(release) or ""


class Client(Model):
    extra: str  # the extra under which it states the releases of the framework that it works with
    module: str  # the module to import as a check, if its top module loads nothing of the framework


class ExtensionRules(Model):
    versions: VersionRange = ""
    cxx_standard: Standard = "14"
    gcc: VersionRange = ""
    prefers_gcc: VersionRange = ""
    brings_parts: bool = False


class RemovedApi(Model):
    what: str
    pattern: str
    versions: VersionRange  # the releases that still have it


class Extensions(Model):
    version_file: str  # the file under site-packages that states its version
    library_folders: tuple[str, ...]  # patterns of the folders whose libraries it loads; its own comes first
    modules: str  # a pattern for its compiled modules, whose names tell their Python
    cmake_package: str  # its name for CMake's find_package
    cmake_config: str  # the file that states its C++ standard
    links: str  # a regular expression for the libraries that an extension links
    symbols: str  # a regular expression for the symbols that it offers to extensions
    with_kernels: tuple[str, ...] = ()  # extensions whose GPU build has kernels, besides those of packages.yaml
    pages: tuple[str, ...] = ()  # regular expressions that find its `major`, `minor` and `variant` in a page's URL
    local_versions: tuple[str, ...] = ()  # the same for what follows the + in an extension's version
    releases: tuple[ExtensionRules, ...] = ()  # the C++ standard and the compilers, by `versions`; a later row wins
    sms: dict[str, VersionRange] = {}  # the releases whose extension builder accepts each SM
    parts: tuple[str, ...] = ()  # the toolkit's parts that its headers include
    cmake_parts: tuple[str, ...] = ()  # the toolkit's parts that its CMake files look for
    removed: tuple[RemovedApi, ...] = ()  # `what` old sources use, its `pattern`, and the `versions` that have it

    def rules_for(self, release: str) -> ExtensionRules:
        values: dict[str, object] = {}
        for row in self.releases:
            if within(release, row.versions):
                values.update(row.model_dump(exclude_unset=True))
        return ExtensionRules.model_validate(values)

    def accepts_sm(self, release: str, sm: str) -> bool:
        return sm in self.sms and within(release, self.sms[sm])


class Framework(Model):
    format: int = 1  # the version of this format
    name: str = Field(default="", exclude=True)  # of its file, which is also that of its family of recipes
    title: str  # its name in messages
    package: str  # its usual distribution
    module: str = ""  # its top module, if that has another name
    distributions: str  # a regular expression for all distributions that hold it
    library: str  # a pattern for its main library
    optional_libraries: tuple[str, ...] = ()  # patterns for those that it works without, which are not judged
    check: str  # the script beside this file whose `compute(on_gpu)` and `open_libraries()` prove an installation
    check_needs: tuple[str, ...] = ()  # distributions without which that script cannot run
    run_time: RunTime | None = None  # NVIDIA's libraries that its GPU builds need, and do not bring
    for_the_cpu: dict[str, VersionRange] = {}  # the releases without CUDA, by distribution; a row of `wheels` wins
    is_also_for_the_cpu: bool = False  # whether people list `package` for the CPU too, so that no GPU is no error
    has_plugins: bool = False  # whether its GPU builds go beside `package`, and not in its place
    gpu_extras: GpuExtras | None = None  # the extras that ask for the GPU
    listed_as: dict[str, str] = {}  # the usual line for a GPU build, by distribution
    without_wheels: tuple[str, ...] = ()  # distributions for whose sources a GPU build of another name is taken
    elsewhere: str = ""  # a sentence on the GPU builds that PyPI lacks
    imports_without_driver: bool = False  # whether it imports where there is no libcuda, although it links that
    without_cudnn: str = ""  # advice for a build whose cuDNN lacks the card
    without_nccl: str = ""  # the warning for a build without NCCL
    defects: tuple[Defect, ...] = ()  # known defects of its releases
    limits: tuple[Limit, ...] = ()  # limits on other packages that its metadata omits
    prefers: tuple[Limit, ...] = ()  # limits without which only a part of it fails, kept if nothing is against them
    companions: dict[str, Companion] = {}  # packages that are released in step with it
    clients: dict[str, Client] = {}  # packages that use it without requiring it
    wheels: tuple[OfficialBuild, ...] = ()  # its builds on PyPI, oldest first
    index: OwnIndex | None = None  # its own package index
    variants: tuple[Variant, ...] = ()  # the builds on that index, each as a change to the row in `wheels`
    conda: tuple[CondaBuild, ...] = ()  # conda-forge's builds: `version`, `cuda`, `python`, `glibc`, `cudnn`, `sms`
    extensions: Extensions | None = None  # what compiling against it takes; without this, --against does not take it

    @field_validator("wheels")
    @classmethod
    def _one_row_for_each_name(cls, rows: tuple[OfficialBuild, ...], info: ValidationInfo) -> tuple[OfficialBuild, ...]:
        gets_libraries = info.data.get("run_time") is not None
        builds = []
        for row in rows:
            for name in (row.name, *row.also_named):
                builds.append(row.model_copy(update={"name": name, "also_named": (), "gets_libraries": gets_libraries}))
        return tuple(builds)

    @property
    def top_module(self) -> str:
        return self.module or self.package

    @property
    def gpu_distributions(self) -> list[str]:
        return list(dict.fromkeys(build.name for build in self.wheels if build.cuda))

    def under(self, distribution: str) -> "Framework":
        """Return the framework as one of its distributions has it, for choosing among that one's releases."""
        if distribution == self.package:
            return self
        changes = {"package": distribution, "module": self.top_module, "is_also_for_the_cpu": False, "companions": {}}
        return self.model_copy(update=changes)

    @property
    def family(self) -> tuple[str, ...]:
        """Its distribution, then those of its companions."""
        return (self.package, *self.companions)

    @property
    def others(self) -> tuple[str, ...]:
        """The packages beyond its family that have variants on its own index."""
        return self.index.also_has if self.index else ()

    @property
    def with_variants(self) -> tuple[str, ...]:
        return (*self.family, *self.others)

    @property
    def for_extensions(self) -> Extensions:
        """`extensions`, for code that handles only frameworks that have them."""
        if self.extensions is None:
            raise ValueError(f"nothing can be built against {self.title}")
        return self.extensions

    @property
    def mismatch_cause(self) -> str:
        """The name, in `audit` and `explain`, for an extension that was built for another release."""
        return f"extension-{self.package}-mismatch"

    def is_distribution(self, name: str) -> bool:
        return re.fullmatch(self.distributions, name) is not None

    def has_gpu_builds(self, distribution: str) -> bool:
        return distribution in self.gpu_distributions

    def limits_of(self, release: str) -> list[Limit]:
        """Return what this release needs of other packages, beyond its metadata."""
        limits = list(self.limits)
        for defect in self.defects:
            if defect.clash:
                limits.append(Limit(versions=defect.versions, needs=defect.clash.requirement, why=defect.message))
        return [limit for limit in limits if within(release, limit.versions)]

    def limit_on(self, package: str, release: str) -> str:
        """Return this release's limit on one package, such as `<2`, or an empty string."""
        for limit in self.limits_of(release):
            requirement = Requirement(limit.needs)
            if requirement.name == package:
                return str(requirement.specifier)
        return ""
