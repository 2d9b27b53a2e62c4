"""The lock of a whole environment."""

import os
from pathlib import Path
from typing import Any, Literal

from pydantic import Field, model_validator

from mlkiln.base.artifact import Artifact, FileName
from mlkiln.base.errors import BadInput
from mlkiln.base.files import starts_with
from mlkiln.base.invocation import invocation
from mlkiln.base.model import Model
from mlkiln.base.names import UsedName
from mlkiln.base.validation import load
from mlkiln.base.variables import expand_variables
from mlkiln.base.versions import Version
from mlkiln.fetch.indexes import ListedIndexes
from mlkiln.frameworks.library import framework_of
from mlkiln.lock.fit import clashing_target_flags, require_glibc_here
from mlkiln.lock.model import Lock, lock_text
from mlkiln.machine.model import Target
from mlkiln.machine.needs import Demands, Kernels, Need
from mlkiln.options import TargetOptions
from mlkiln.plan.hints import Hint
from mlkiln.plan.render import local_artifact
from mlkiln.recipe.model import Inside, Name

ENVIRONMENT_LOCK = "environment.lock"  # its name in an installation
_LIBRARIES_IN_FORMAT_1 = "libraries of "


class LockedPackage(Model):
    name: FileName  # normalised, as PEP 503 has it
    version: str  # for a source, as far as reading it tells
    route: Literal["index", "wheelhouse", "built"]  # where its wheel comes from
    reason: str  # why this release and this route were chosen
    artifact: Artifact  # its wheel or its source, by name and sha256, and by URL if no index lists it
    is_requested: bool = False  # whether the list names it
    origin: str = ""  # in a project, the file and the line that ask for it
    is_notable: bool = False  # whether it is a framework, or mlkiln held it to an older release
    is_direct: bool = False  # whether a path or a URL gave it
    asked_as: str = ""  # of a source, the extras and versions that the list asks for, such as `[train]>=2`
    build_tools: tuple[FileName, ...] | None = None  # which files of the role `build` its build gets; by default all
    subfolder: Inside = ""  # the project's folder in its source
    local: str = ""  # the path of a local file or folder, from the lock's own folder
    is_editable: bool = False  # whether it is imported from that folder, which may then change
    uploaded: str = Field(default="", exclude=True)  # when, if the index says
    is_compiled: bool = Field(default=False, exclude=True)  # for a plan, which has no `build` yet
    build: Lock | None = None  # the whole lock of its build, if it is compiled

    @property
    def is_wheel(self) -> bool:
        return self.artifact.file.endswith(".whl")

    @property
    def is_pure(self) -> bool:
        """Whether it is a source that takes no compiler."""
        return not (self.is_wheel or self.is_compiled or self.build)

    @property
    def is_built_framework(self) -> bool:
        """Whether it is a framework that a recipe has built, which the lock pins by its wheel in a wheelhouse."""
        return self.is_wheel and self.route == "wheelhouse"

    def from_the_wheelhouse(self) -> "LockedPackage":
        return self.model_copy(update={"route": "wheelhouse", "reason": "It was built before, and fits the target."})


class FrameworkUse(Model):
    name: str  # the framework's usual distribution
    member: FileName  # the member that holds its build
    uses_gpu: bool | None  # whether it will use the target's GPU; null if that was not judged
    reason: str  # why, or why not
    cuda: Version | None = None  # the toolkit that it was built with
    cudnn: Version | None = None  # the oldest cuDNN that it works with

    def in_words(self) -> str:
        verdicts = {True: "will use the GPU", False: "will NOT use the GPU", None: "may or may not use the GPU"}
        return f"{self.name} {verdicts[self.uses_gpu]}. {self.reason}"


class ProjectUse(Model):
    source: str  # the repository's name, or its URL and commit
    entries: tuple[str, ...]  # the scripts that the environment is for
    names: tuple[UsedName, ...]  # what they take from packages, which the checks try
    unplaced: tuple[str, ...] = ()  # the modules among those for which no package was found
    added: tuple[FileName, ...] = ()  # packages that are checked as a list's are, such as those of --add


class Asked(Model):
    requirements: tuple[str, ...]  # as the list or the project has them, or as they had to be changed
    constraints: tuple[str, ...] = ()  # the list's own
    programs: tuple[str, ...] = ()  # conda-forge's specs
    variant: str = ""  # the build of its framework that is preferred, such as `cu113`
    cudatoolkit: str = ""  # the release that a conda list names
    cudnn: str = ""  # the same
    only_binary: tuple[str, ...] = ()  # as pip's option
    no_binary: tuple[str, ...] = ()  # as pip's option
    no_index: bool = False  # as pip's option
    has_own_index: bool = False  # whether the first of `listed.indexes` takes the place of the site's
    added: tuple[str, ...] = ()  # what `install --add` has added later, which a new install keeps


class Runtime(Model):
    """NVIDIA's libraries and tools for one framework."""

    libraries: tuple[FileName, ...]  # those that are loaded when it is imported, in that order
    has_ptxas: bool = False  # whether ptxas and libdevice are among them
    members: tuple[FileName, ...] = ()  # the members that hold some of them
    files: tuple[Artifact, ...] = ()  # the wheels and conda packages that hold the rest


class Environment(Model):
    """What an environment holds. Its plan and its lock have this in common."""

    format: int = 2  # the version of this format
    environment: Name  # its module's name, from the list's file name
    target: Target  # the machine that it was made for, as in a profile
    python: Version  # its Python, such as 3.11
    glibc: Version  # the oldest glibc that it runs on
    private_glibc: Version | None = None  # the glibc that it carries for its own Python
    as_of: str = ""  # the day as of which its free requirements were taken
    why_as_of: str = ""  # where that day is from
    project: ProjectUse | None = None  # the repository that it was made for
    asked: Asked | None = None  # what it was asked to hold, which `--add` goes on from
    inputs: str = ""  # a digest of all that it was made from, which tells whether its hints still hold
    hints: tuple[Hint, ...] = ()  # what failed attempts taught; see [Hints](#hints)
    listed: ListedIndexes = ListedIndexes()  # the list's own `indexes`, `find_links` and `trusted_hosts`
    members: tuple[LockedPackage, ...]  # its Python packages
    conda_modules: tuple[str, ...] = ()  # the specs of those that only conda-forge has, which go with its Python
    frameworks: tuple[FrameworkUse, ...] = ()  # whether each framework will use the GPU

    @property
    def framework_uses(self) -> list[FrameworkUse]:
        """`frameworks`, and an entry for each that a lock of format 1 does not judge."""
        uses = {use.name: use for use in self.frameworks}
        for member in self.members:
            framework = framework_of(member.name)
            if framework and framework.package not in uses:
                reason = "The lock does not say. Install the list again to have that judged."
                uses[framework.package] = FrameworkUse(
                    name=framework.package, member=member.name, uses_gpu=None, reason=reason
                )
        return list(uses.values())

    @property
    def demands(self) -> Demands:
        """What it needs of a machine. Its packages were judged for its target, so they run wherever that code does."""
        return Demands(
            python=self.python,
            uses_cuda=True,
            kernels=(Kernels("the environment", self.target.sms, ()),),
            driver=self.target.driver,
            glibc=Need(self.glibc, "The environment"),
        )

    def member(self, name: str) -> LockedPackage | None:
        for member in self.members:
            if member.name == name:
                return member
        return None


class EnvironmentLock(Environment):
    libraries: dict[FileName, list[Artifact]] = {}  # conda-forge's libraries, by the member that lacks them
    runtimes: dict[FileName, Runtime] = {}  # what a framework opens when it runs, by its usual distribution
    packages: dict[str, list[Artifact]] = Field(
        default={},
        description="Other files, by role: `python`, `glibc`, `programs`, `stubs`, `patchelf`, `build`, `gcc`, `nvcc`.",
    )

    @model_validator(mode="before")
    @classmethod
    def _from_format_1(cls, values: Any) -> Any:
        """Format 1 kept the libraries among the roles, and patchelf in a role together with uv."""
        if not isinstance(values, dict) or str(values.get("format")) != "1":
            return values
        if not isinstance(values.get("packages"), dict):
            return values
        libraries = {}
        packages = {}
        for role, files in values["packages"].items():
            if role.startswith(_LIBRARIES_IN_FORMAT_1):
                libraries[role.removeprefix(_LIBRARIES_IN_FORMAT_1)] = files
            elif role == "uv":
                packages["patchelf"] = files
            else:
                packages[role] = files
        return {**values, "format": 2, "libraries": libraries, "packages": packages}

    @property
    def artifacts(self) -> list[Artifact]:
        """Its own inputs, without those of its builds."""
        artifacts = [member.artifact for member in self.members]
        for files in (*self.libraries.values(), *self.packages.values()):
            artifacts += files
        for runtime in self.runtimes.values():
            artifacts += runtime.files
        return artifacts

    @property
    def all_artifacts(self) -> list[Artifact]:
        artifacts = self.artifacts
        for member in self.members:
            if member.build:
                artifacts += member.build.all_artifacts
        return artifacts

    def text_in(self, folder: Path) -> str:
        """Return the lock as it is stored in `folder`, from which it names local files."""
        members = []
        for member in self.members:
            artifact = member.artifact
            if artifact.path:
                local = os.path.relpath(artifact.path, folder)
                if member.is_editable:
                    artifact = artifact.model_copy(update={"sha256": None})
                member = member.model_copy(update={"artifact": artifact, "local": local})
            members.append(member)
        return lock_text(
            self.model_copy(update={"members": tuple(members), "listed": self.listed.as_stored_in(folder)})
        )


def is_environment_lock(path: Path) -> bool:
    return starts_with(path, rb"(\xef\xbb\xbf)?format: \d+\r?\nenvironment: ")


def read_environment_lock(path: Path) -> EnvironmentLock:
    if path.is_file() and not is_environment_lock(path):
        raise BadInput(
            f"{path} is not the lock of an environment.", f"`{invocation('lock --requirements FILE')}` writes one."
        )
    lock = load(path, EnvironmentLock)
    roles = {"python"}
    if lock.private_glibc:
        roles |= {"glibc", "patchelf"}
    if lock.libraries:
        roles.add("patchelf")
    lacks_checksum = any(file.sha256 is None and file.kind != "local" for file in lock.all_artifacts)
    if lacks_checksum or not roles <= lock.packages.keys():
        raise BadInput(f"{path} is cut short, or lacks a sha256.", "Get a whole copy of it.")
    members = tuple(map(_with_variables, lock.members))
    return lock.model_copy(update={"members": members, "listed": lock.listed.as_read_from(path.resolve().parent)})


def _with_variables(member: LockedPackage) -> LockedPackage:
    artifact = member.artifact.model_copy(update={"url": expand_variables(member.artifact.url)})
    return member.model_copy(update={"artifact": artifact})


def replay_environment_lock(path: Path, options: TargetOptions) -> EnvironmentLock:
    """Return the lock with this machine's paths for its local files, if it fits this machine and the flags."""
    lock = read_environment_lock(path)
    require_glibc_here(lock.glibc, path)
    clashes = clashing_target_flags(lock.demands, options)
    if clashes:
        raise BadInput(f"{path} was made for another {', '.join(clashes)}.", "Drop those flags, or write a new lock.")
    members = tuple(_with_local_path(member, path) for member in lock.members)
    return lock.model_copy(update={"members": members})


def _with_local_path(member: LockedPackage, lock_file: Path) -> LockedPackage:
    if not member.local:
        return member
    place = (lock_file.resolve().parent / member.local).resolve()
    advice = f"Restore it, or write a new lock with `{invocation('lock --requirements')}`."
    if not place.exists():
        raise BadInput(f"{place} was there when {lock_file} was written, and is gone.", advice)
    artifact = local_artifact(place)
    if member.artifact.sha256 not in (None, artifact.sha256):
        raise BadInput(f"{place} has changed since {lock_file} was written.", advice)
    return member.model_copy(update={"artifact": artifact})
