"""What a user can ask for. Each field is both a command-line flag and an argument of the Python API."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

T = TypeVar("T")


def option(default: T, help_text: str) -> T:
    return field(default=default, metadata={"help": help_text})


@dataclass(frozen=True, kw_only=True)
class TargetOptions:
    """Where the result must run. By default, on this machine."""

    target: Path | None = option(None, "A profile saved by `detect --save`.")
    partition: str | None = option(None, "The GPUs of this Slurm partition.")
    arch: Sequence[str] = option((), "SMs, cards or generations: '6.0', 'sm_86+PTX', 'P100', 'Pascal'.")
    driver: str | None = option(None, "The target's NVIDIA driver, such as 440.33.01.")
    glibc: str | None = option(None, "The target's glibc, such as 2.17.")
    cpu: str | None = option(None, "The target's CPU, by its archspec name, such as haswell.")
    python: str | None = option(None, "The wheel's Python, such as 3.11.")


@dataclass(frozen=True, kw_only=True)
class PlanOptions(TargetOptions):
    """What to build."""

    recipe: str | None = option(None, "A recipe's name, a YAML file, or a family such as pytorch.")
    cuda: str | None = option(None, "Pin the toolkit: 10.2, cu102, or 11 for any 11.x.")
    cuda_provider: str | None = option(None, "Where the toolkit comes from: local, conda, apt or runfile.")
    cuda_home: Path | None = option(None, "Use the toolkit in this folder.")
    with_: Sequence[str] = option((), "Turn a feature on. Repeat the flag, or separate names with commas.")
    without: Sequence[str] = option((), "Turn a feature off.")
    source: Path | None = option(None, "Build from this folder or archive instead of the recipe's main source.")
    against: Path | None = option(None, "The output folder of a finished build of the recipe that this one requires.")
    accept_licenses: bool = option(False, "Accept NVIDIA's licence for its installers without a prompt.")


@dataclass(frozen=True, kw_only=True)
class MirrorOptions:
    """Where pinned inputs come from."""

    mirror: Path | None = option(None, "A folder of inputs filled by `fetch`.")
    offline: bool = option(False, "Use no network.")


@dataclass(frozen=True, kw_only=True)
class SupplyOptions(MirrorOptions):
    refresh: bool = option(False, "Ask the registries for their newest packages instead of reusing earlier answers.")


@dataclass(frozen=True, kw_only=True)
class BuildOptions(PlanOptions, SupplyOptions):
    out: Path | None = option(None, "The output folder. Default: dist/RECIPE.")
    lock: Path | None = option(None, "Build exactly what this lock pins, and solve nothing again.")
    jobs: int | None = option(None, "At most this many compilers at once. Default: what cores and memory allow.")
    until: str | None = option(None, "Stop after this stage: fetch, toolchain, source, configure, compile or package.")
    no_cache: bool = option(False, "Do not use the compiler cache.")
    rebuild: bool = option(False, "Start from an empty build tree.")


@dataclass(frozen=True, kw_only=True)
class SlurmOptions:
    slurm: bool = option(False, "Fetch here, and build offline in a Slurm job. The same command re-attaches.")
    nodes: int = option(1, "With --slurm: spread the compiling over this many nodes.")
    build_partition: str | None = option(None, "With --slurm: where to compile. Default: Slurm's default partition.")
    sbatch: Sequence[str] = option((), "With --slurm: options for every job, as in --sbatch='-A lab --time=4:00:00'.")
    gpu_sbatch: Sequence[str] = option((), "With --slurm: further options for the job that runs the GPU checks.")
    detach: bool = option(False, "With --slurm: submit the jobs and return.")
    cancel: bool = option(False, "With --slurm: cancel the jobs that this command started.")


def as_list(values: str | Sequence[str]) -> list[str]:
    """A caller may pass one string where several are allowed."""
    return [values] if isinstance(values, str) else list(values)
