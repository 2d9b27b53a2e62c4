"""Slurm's commands, run so that neither a job around mlkiln nor the user's defaults for them change the answer."""

import os
import re
import shlex
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from mlkiln.base import process
from mlkiln.base.errors import BadInput, StepFailed, did_you_mean

_ANSWER_SECONDS = 120
# From the "Input environment variables" of sbatch(1), srun(1), squeue(1), sinfo(1) and scancel(1).
NOT_INHERITED = r"(SLURM|SLURMD|SRUN|SQUEUE|SINFO|SCANCEL)_\w+|SBATCH_(ARRAY_INX|WAIT|ERROR|INPUT|REQUEUE)"
INHERITED = r"SLURM_(CONF|CONF_SERVER|JWT|CLUSTERS|ACCOUNT|QOS|RESERVATION)"


@dataclass(frozen=True)
class Node:
    name: str
    cores: int  # that one job of the partition may have
    memory_mb: int
    gres: str
    features: tuple[str, ...]


def slurm(*argv: str | Path, timeout: float | None = _ANSWER_SECONDS) -> str:
    if not shutil.which(argv[0]):
        raise BadInput(f"Slurm's {argv[0]} is not on PATH.", "Run this on a login node, with Slurm's module loaded.")
    answer = process.capture(argv, env=_environment(), timeout=timeout)
    if answer.status:
        raise StepFailed(f"{argv[0]} failed: {answer.output}", "Site options, such as an account, go in --sbatch.")
    return re.sub(r"(?m)^CLUSTER: .*\n", "", answer.stdout)


def _environment() -> dict[str, str]:
    of_a_job = "|CUDA_VISIBLE_DEVICES" if "SLURM_JOB_ID" in os.environ else ""
    return {
        name: value
        for name, value in os.environ.items()
        if re.fullmatch(INHERITED, name) or not re.fullmatch(NOT_INHERITED + of_a_job, name)
    }


def value_of(options: Sequence[str], *names: str) -> str | None:
    """Of the last option of sbatch's that has one of these names, such as `-p` and `--partition`."""
    for option in reversed(options):
        name, value = option.partition("=")[::2] if option.startswith("--") else (option[:2], option[2:])
        if name in names:
            return value
    return None


def use_cluster(options: Sequence[str]) -> None:
    """sbatch's -M must reach every other command too."""
    if cluster := value_of(options, "-M", "--cluster", "--clusters") or os.environ.get("SBATCH_CLUSTERS"):
        os.environ["SLURM_CLUSTERS"] = cluster


def nodes_of(partition: str | None) -> list[Node]:
    """Without a name, of the default partition."""
    rows = [line.split("|", 6) for line in slurm("sinfo", "-h", "-a", "-N", "-o", "%P|%N|%c|%B|%m|%G|%f").splitlines()]
    names = sorted({row[0].rstrip("*") for row in rows})
    chosen = [row for row in rows if (row[0].rstrip("*") == partition if partition else row[0].endswith("*"))]
    if not chosen:
        raise BadInput(
            f"Slurm has no partition {partition!r}." if partition else "Slurm has no default partition.",
            did_you_mean(partition, names) if partition else "Name one with --build-partition.",
            f"The partitions are: {', '.join(names)}.",
        )
    return [
        Node(name, _least(cores, most), _least(memory), gres, tuple(features.split(",")))
        for _, name, cores, most, memory, gres, features in chosen
    ]


def _least(*counts: str) -> int:
    return min(int(count.rstrip("+")) for count in counts if count != "UNLIMITED")


def most_memory_mb(node: Node, partition: str | None) -> int | None:
    """What one job may ask for. None where Slurm does not know the node's memory: RealMemory's default is 1."""
    reserved = re.search(r"\bMemSpecLimit=(\d+)", slurm("scontrol", "-a", "-o", "show", "node", node.name))
    partitions = slurm("scontrol", "-a", "-o", "show", "partition").splitlines()
    mark = f"PartitionName={partition} " if partition else " Default=YES "
    limits = [int(limit) for line in partitions if mark in line for limit in re.findall(r"MaxMemPerNode=(\d+)", line)]
    return min([node.memory_mb - int(reserved[1] if reserved else 0), *limits]) if node.memory_mb > 1 else None


def refusal(options: Sequence[str]) -> str:
    """Why sbatch would not take a job with these options; empty if it would."""
    try:
        slurm("sbatch", "--test-only", *options, "--wrap=:")
    except StepFailed as error:
        return error.message.removeprefix("sbatch failed: ")
    return ""


def submit(options: Sequence[str], script: Path) -> str:
    return slurm("sbatch", "--parsable", *options, script).strip().partition(";")[0]


def queued(name: str) -> list[str]:
    """The user's jobs of that name, also in hidden partitions, each as `ID STATE REASON`."""
    return slurm("squeue", "-h", "-a", f"--user={os.getuid()}", f"--name={name}", "-o", "%i %T %R").splitlines()


def cancel(name: str) -> None:
    if jobs := {line.split()[0].partition("_")[0] for line in queued(name)}:
        slurm("scancel", *sorted(jobs, reverse=True))


def site_options(given: Sequence[str]) -> tuple[str, ...]:
    """`-A lab --time 2:00:00` to one word for each option."""
    options: list[str] = []
    try:
        words = [word for text in given for word in shlex.split(text)]
    except ValueError as error:
        raise BadInput(f"--sbatch cannot be read: {error}.", "Close the quote.") from None
    for word in words:
        if "\n" in word or not (word.startswith("-") or options):
            raise BadInput(f"--sbatch takes sbatch's options, not {word!r}.", "For example: --sbatch=--account=lab")
        if word.startswith("-"):
            options.append(word)
        else:
            options[-1] += f"={word}" if options[-1].startswith("--") else word
    return tuple(options)
