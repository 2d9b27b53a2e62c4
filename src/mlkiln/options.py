"""What a user can ask for. The command line, the invoke tasks, the API and their reference are all made from these.

A class's docstring is the heading of its flags in the help.
"""

import errno
import os
import typing
from collections.abc import Mapping, Sequence
from dataclasses import Field, dataclass, field, fields
from pathlib import Path
from typing import Any, TypeVar

from mlkiln.base.errors import BadInput

T = TypeVar("T")


def option(default: T, help_text: str, value: str = "") -> T:
    """`value` is what the help calls the flag's value."""
    return field(default=default, metadata={"help": help_text, "value": value})


@dataclass(frozen=True, kw_only=True)
class Options:
    pass


@dataclass(frozen=True, kw_only=True)
class TargetOptions(Options):
    """Where the result must run (default: on this machine)"""

    target: Path | None = option(None, "A profile saved by `detect --save`, or nvidia-smi's output.", "FILE")
    partition: str | None = option(None, "The GPUs of this Slurm partition.", "NAME")
    arch: Sequence[str] = option((), "SMs, cards or generations: 6.0, sm_86+PTX, P100, Pascal.", "LIST")
    driver: str | None = option(None, "The target's NVIDIA driver, such as 440.33.01.", "V")
    glibc: str | None = option(None, "The target's glibc, such as 2.17.", "V")
    platform: str | None = option(None, "The target's `uname -m`, if its CPU and cards do not tell.", "NAME")
    cpu: str | None = option(None, "The target's CPU by its archspec name, such as haswell, or native.", "NAME")
    python: str | None = option(None, "The wheel's Python, such as 3.11.", "V")


@dataclass(frozen=True, kw_only=True)
class LicenseOptions(Options):
    """NVIDIA's licence"""

    accept_licenses: bool = option(False, "Accept it for NVIDIA's installers and archives, without a prompt.")


@dataclass(frozen=True, kw_only=True)
class ToolchainOptions(LicenseOptions, TargetOptions):
    """The toolchain (default: the newest that fits)"""

    cuda: str | None = option(None, "Pin the toolkit: 10.2, cu102, or 11 for any 11.x.", "V")
    cuda_provider: str | None = option(None, "Where the toolkit comes from.", "local|conda|apt|runfile")
    cuda_home: Path | None = option(None, "Use the toolkit in this folder.", "DIR")
    gcc: str | None = option(None, "Pin the compiler: 11 or 11.4.", "V")


@dataclass(frozen=True, kw_only=True)
class HintOptions(Options):
    """What failed attempts have taught"""

    hints: Path | None = option(
        None, "Start from the hints in this lock, and spare the attempts that found them.", "FILE"
    )


@dataclass(frozen=True, kw_only=True)
class PlanOptions(HintOptions, ToolchainOptions):
    """What to build"""

    recipe: str | None = option(None, "A recipe's name, a YAML file, or a family such as pytorch.", "RECIPE")
    package: str | None = option(
        None, "Instead of a recipe: a requirement, an sdist, a folder or a git URL.", "PACKAGE"
    )
    set: Sequence[str] = option((), "With --package: a variable for its build, or an option of CMake.", "NAME=VALUE")
    save_recipe: Path | None = option(None, "With --package: write the inferred recipe to this file.", "FILE")
    with_: Sequence[str] = option((), "Turn a feature on. Repeat the flag, or separate names with commas.", "FEATURE")
    without: Sequence[str] = option((), "Turn a feature off.", "FEATURE")
    source: Path | None = option(None, "Build from this folder or archive instead of the main source.", "PATH")
    against: Path | None = option(None, "A finished build, an environment, a wheel, or torch==VERSION.", "PATH")

    @property
    def against_build(self) -> Path | None:
        is_a_build = self.against and any(Path(self.against, name).exists() for name in ("manifest.json", "raw.log"))
        return self.against if is_a_build else None


@dataclass(frozen=True, kw_only=True)
class WheelhouseOptions(Options):
    """Wheels that were built before"""

    wheelhouse: str | None = option(None, "Where they are kept and found. Default: in MLKILN_HOME.", "DIR_OR_URL")
    trust: Sequence[str] = option((), "Also take wheels that this public key has signed.", "KEY")


@dataclass(frozen=True, kw_only=True)
class SignOptions(Options):
    wheelhouse: str | None = option(None, "Its folder. Default: that of the settings, or in MLKILN_HOME.", "DIR")
    key: Path | None = option(None, "The private key. Default: yours, which is made if you have none.", "FILE")


@dataclass(frozen=True, kw_only=True)
class EnvironmentOptions(WheelhouseOptions, HintOptions, ToolchainOptions):
    """A whole environment"""

    requirements: Path | None = option(
        None, "A requirements or conda file, a pyproject.toml, or a tool's lock.", "FILE"
    )
    project: str | None = option(None, "A repository: its lists, README, imports and date are read.", "DIR_OR_GIT_URL")
    entry: Sequence[str] = option((), "A script of the project that must run. Default: those of its README.", "SCRIPT")
    add: Sequence[str] = option((), "A further package, or another release. Alone, it adds to --prefix.", "REQUIREMENT")
    as_of: str | None = option(None, "Take free requirements as of this day. Default: a project's, or today.", "DATE")
    torch_index: str | None = option(None, "A mirror of PyTorch's own index, or of one variant of it.", "URL")


@dataclass(frozen=True, kw_only=True)
class PlanCommandOptions(EnvironmentOptions, PlanOptions):
    lock: Path | None = option(None, "Show what this lock pins, and the hints that it was made with.", "FILE")


@dataclass(frozen=True, kw_only=True)
class MirrorOptions(Options):
    """Where inputs come from"""

    mirror: Path | None = option(None, "A folder of inputs filled by `fetch`.", "DIR")
    offline: bool = option(False, "Use no network.")


@dataclass(frozen=True, kw_only=True)
class SupplyOptions(MirrorOptions):
    """Where inputs come from"""

    refresh: bool = option(False, "Ask the registries for their newest packages instead of reusing earlier answers.")


@dataclass(frozen=True, kw_only=True)
class BuildOptions(WheelhouseOptions, SupplyOptions, PlanOptions):
    """How to build"""

    out: Path | None = option(None, "The output folder. Default: dist/RECIPE.", "DIR")
    lock: Path | None = option(None, "Build exactly what this lock pins, and solve nothing again.", "FILE")
    jobs: int | None = option(None, "At most this many compilers at once. Default: what cores and memory allow.", "N")
    until: str | None = option(None, "Stop after this stage.", "fetch|toolchain|source|configure|compile|package")
    no_cache: bool = option(False, "Do not use the compiler cache.")
    rebuild: bool = option(False, "Start from an empty build tree, and take nothing from the wheelhouse.")
    from_source: bool = option(False, "Take nothing from the wheelhouse, and go on with the build tree.")


@dataclass(frozen=True, kw_only=True)
class SlurmOptions(Options):
    """Building in Slurm jobs"""

    slurm: bool = option(False, "Fetch here, and build offline in a job. The same command re-attaches.")
    nodes: int = option(1, "Spread the compiling over this many nodes.", "N")
    build_partition: str | None = option(None, "Where to compile. Default: Slurm's default partition.", "NAME")
    sbatch: Sequence[str] = option((), "Options for every job, as in --sbatch='-A lab --time=4:00:00'.", "OPTIONS")
    gpu_sbatch: Sequence[str] = option((), "Further options for the job that runs the GPU checks.", "OPTIONS")
    detach: bool = option(False, "Submit the jobs and return.")
    cancel: bool = option(False, "Cancel the jobs that this command started.")


@dataclass(frozen=True, kw_only=True)
class MatrixOptions(SlurmOptions, BuildOptions):
    """Building in Slurm jobs"""

    shares: int | None = option(None, "For the batch scripts of --nodes: cut the build into this many shares.", "N")
    # The only fields that are wider here than in one build.
    recipe: Sequence[str] = option((), "A recipe's name, a YAML file, or a family. Repeat it for a matrix.", "RECIPE")  # type: ignore[assignment]
    target: Sequence[Path] = option((), "A profile, or nvidia-smi's output. Repeat it for a matrix.", "FILE")  # type: ignore[assignment]
    partition: Sequence[str] = option((), "The GPUs of this Slurm partition. Repeat it for a matrix.", "NAME")  # type: ignore[assignment]


@dataclass(frozen=True, kw_only=True)
class EnvironmentLockOptions(SupplyOptions, EnvironmentOptions):
    out: Path = option(Path("mlkiln.lock"), "The file to write. Default: mlkiln.lock.", "FILE")


@dataclass(frozen=True, kw_only=True)
class LockOptions(EnvironmentLockOptions, PlanOptions):
    toolchain_only: bool = option(False, "Leave local source folders free to change, for a project's own CI.")


@dataclass(frozen=True, kw_only=True)
class FetchOptions(LicenseOptions):
    lock: Path | None = option(None, "A file written by `lock` or `build`.", "FILE")
    mirror: Path | None = option(None, "The folder to fill.", "DIR")


@dataclass(frozen=True, kw_only=True)
class CacheKeyOptions(PlanOptions):
    lock: Path | None = option(None, "The key of a build from this lock.", "FILE")


@dataclass(frozen=True, kw_only=True)
class DetectOptions(Options):
    save: Path | None = option(None, "Also write a profile to this file, for --target on another machine.", "FILE")
    slurm: bool = option(False, "Describe a node of --partition instead, from a short job, and remember it.")
    partition: str | None = option(None, "With --slurm: the partition.", "NAME")
    sbatch: Sequence[str] = option((), "With --slurm: the site's options, as in --sbatch='-A lab'.", "OPTIONS")


@dataclass(frozen=True, kw_only=True)
class AuditOptions(TargetOptions):
    path: Path | None = option(None, "A wheel, an environment or libraries. Default: the active environment.", "PATH")


@dataclass(frozen=True, kw_only=True)
class ExplainOptions(Options):
    log: Path | None = option(None, "A log, plain or compressed; - reads standard input.", "FILE")
    offline: bool = option(False, "Do not ask the package index which release has a missing name.")


@dataclass(frozen=True, kw_only=True)
class CompareOptions(Options):
    old: Path | None = option(None, "The output folder of one build.", "DIR")
    new: Path | None = option(None, "The output folder of another.", "DIR")


@dataclass(frozen=True, kw_only=True)
class InstallOptions(MirrorOptions):
    build: Path | None = option(None, "The output folder of a build.", "DIR")
    prefix: Path | None = option(None, "A new folder, or an earlier installation of the same kind.", "DIR")


@dataclass(frozen=True, kw_only=True)
class InstallCommandOptions(EnvironmentOptions, SupplyOptions, InstallOptions):
    lock: Path | None = option(None, "Install exactly what this lock of an environment pins.", "FILE")
    long_builds: bool = option(False, "Also compile what takes over an hour of CPU time.")


@dataclass(frozen=True, kw_only=True)
class VerifyOptions(InstallOptions):
    prefix: Path | None = option(None, "Check this installation, instead of a fresh environment.", "DIR")
    against: Path | None = option(None, "The environment or wheel that it was built against.", "PATH")
    require_gpu: bool = option(False, "Fail unless the checks that need a GPU have run.")
    suite: str | None = option(None, "Run this test suite of the recipe's in place of the checks.", "NAME")
    recipe: str | None = option(None, "The recipe with that suite, if it is not the one that was built.", "RECIPE")
    sample: int | None = option(None, "The most tests to run of each of its files. 0 runs all.", "N")


@dataclass(frozen=True, kw_only=True)
class ShellOptions(InstallOptions):
    prefix: Path | None = option(None, "Use this installation's Python, so that pip installs into it.", "DIR")
    command: str | None = option(None, "Run this shell command instead of an interactive shell.", "COMMAND")
    cuda_home: Path | None = option(None, "Where the build's local toolkit is, if it is not found by itself.", "DIR")


@dataclass(frozen=True, kw_only=True)
class VersionsOptions(Options):
    prefix: Path | None = option(None, "The folder of an installation.", "DIR")
    use: str | None = option(None, "Make this version the current one.", "ID")
    remove: Sequence[str] = option((), "Remove this version, or with `old` all that nothing uses.", "ID")
    force: bool = option(False, "With --remove: go ahead where it cannot be told whether a job still runs.")


@dataclass(frozen=True, kw_only=True)
class KernelOptions(Options):
    prefix: Path | None = option(None, "The folder of an installation.", "DIR")
    name: str | None = option(None, "The kernel's name. Default: that of the folder.", "NAME")
    remove: bool = option(False, "Remove the installation's kernels, or the one of --name.")


@dataclass(frozen=True, kw_only=True)
class ExportOptions(MirrorOptions):
    prefix: Path | None = option(None, "The folder of an installation.", "DIR")
    out: Path | None = option(None, "pylock.toml, pylock.NAME.toml, NAME.txt, NAME.sqsh or NAME.tar.zst.", "FILE")


@dataclass(frozen=True, kw_only=True)
class RunOptions(SupplyOptions, ToolchainOptions):
    against: Path | None = option(None, "The environment to match and to run in. Default: the active one.", "DIR")
    with_: Sequence[str] = option((), "Lend a library too, such as cublas, curand or cudnn.", "FEATURE")
    without: Sequence[str] = option((), "`cuda` lends only GCC.", "FEATURE")
    command: Sequence[str] = option((), "The command, a word at a time. Or write it after `--`.", "WORD")


@dataclass(frozen=True, kw_only=True)
class CleanOptions(Options):
    builds: bool = option(False, "Remove build trees. Output folders are not touched.")
    prefixes: bool = option(False, "Remove installed toolchains.")
    downloads: bool = option(False, "Remove downloaded files.")
    ccache: bool = option(False, "Empty the compiler cache.")
    all: bool = option(False, "All four.")


@dataclass(frozen=True, kw_only=True)
class SchemaOptions(Options):
    kind: str = option("recipe", "Which files it describes. Default: recipe.", "recipe|profile")


@dataclass(frozen=True, kw_only=True)
class CompletionOptions(Options):
    shell: str = option("bash", "The shell. Default: bash.", "bash|zsh|fish")


def flag_of(name: str) -> str:
    return "--" + name.rstrip("_").replace("_", "-")


def target_flags(options: TargetOptions) -> list[str]:
    """Return the flags that describe the target, as the user gave them."""
    words = []
    for each in fields(TargetOptions):
        value = getattr(options, each.name)
        if value:
            text = ";".join(value) if isinstance(value, list | tuple) else str(value)
            words += [flag_of(each.name), text]
    return words


def is_repeatable(each: Field[Any]) -> bool:
    return typing.get_origin(each.type) is Sequence


def as_list(values: str | Sequence[str]) -> list[str]:
    """A caller may pass one string where several are allowed."""
    return [values] if isinstance(values, str) else list(values)


def converted(options: Options, kind: type[T], **changes: Any) -> T:
    """Return options of another class, with the values that the two share and these changes."""
    names = {each.name for each in fields(kind)}  # type: ignore[arg-type]
    shared = {each.name: getattr(options, each.name) for each in fields(options) if each.name in names}
    return kind(**{**shared, **changes})


def parse_options(kind: type[T], given: Mapping[str, Any]) -> T:
    """From flags' text or a caller's values. None is a flag that was not given."""
    known = {each.name: each for each in fields(kind)}  # type: ignore[arg-type]
    if unknown := given.keys() - known.keys():
        raise TypeError(f"unknown option {min(unknown)!r}; the options are {', '.join(known)}")
    return kind(**{name: _parsed(known[name], value) for name, value in given.items() if value is not None})


def _parsed(each: Field[Any], given: Any) -> Any:
    values = tuple(_one_value(each, value) for value in (given if isinstance(given, list | tuple) else [given]))
    if is_repeatable(each):
        return values
    if len(set(values)) > 1:
        raise BadInput(f"{flag_of(each.name)} is given twice, as {values[0]} and {values[-1]}.", "Keep one of them.")
    return values[0] if values else each.default


def _one_value(each: Field[Any], value: Any) -> Any:
    kinds = typing.get_args(each.type) or (each.type,)
    if value == "" and (Path in kinds or each.name == "wheelhouse"):  # as a path, it would be the current folder
        raise BadInput(f"{flag_of(each.name)} is empty.", "If it comes from a variable, check that this is set.")
    if Path in kinds:
        path = Path(os.path.expanduser(value))
        try:
            path.stat()
        except OSError as error:
            if error.errno in (errno.ELOOP, errno.ENAMETOOLONG):
                raise BadInput(f"{flag_of(each.name)} {path}: {error.strerror}.", "Name another path.") from None
        return path
    if int in kinds:
        if not (str(value).isdecimal() and int(value) > 0):
            raise BadInput(f"{flag_of(each.name)} takes a whole number above 0, not {value!r}.", "Give one like 4.")
        return int(value)
    if each.name in ("package", "project", "wheelhouse") and isinstance(value, os.PathLike):
        return os.path.abspath(os.path.expanduser(value))
    if str in kinds and not isinstance(value, str):
        raise TypeError(f"{each.name} takes text, not {value!r}: as a number, 3.10 would be 3.1")
    return value
