"""Slurm's commands, run so that neither a job around mlkiln nor the user's defaults for them change the answer."""

import os
import re
import shlex
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from mlkiln.base import process
from mlkiln.base.credentials import without_credentials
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
    """Run one of Slurm's commands and return what it printed."""
    answer = _run(argv, timeout)
    if answer.status:
        raise StepFailed(f"{argv[0]} failed: {answer.output}", "Site options, such as an account, go in --sbatch.")
    return re.sub(r"(?m)^CLUSTER: .*\n", "", answer.stdout)  # a heading that comes with -M


def _run(argv: process.Argv, timeout: float | None) -> process.Finished:
    if not shutil.which(argv[0]):
        raise BadInput(f"Slurm's {argv[0]} is not on PATH.", "Run this on a login node, with Slurm's module loaded.")
    return process.capture(argv, env=_environment(), timeout=timeout)


def _environment() -> dict[str, str]:
    environment = {}
    for name, value in os.environ.items():
        if re.fullmatch(INHERITED, name) or not re.fullmatch(NOT_INHERITED, name):
            environment[name] = value
    if "SLURM_JOB_ID" in os.environ:
        environment.pop("CUDA_VISIBLE_DEVICES", None)  # it names the GPUs of the job around mlkiln
    return environment


def value_of(options: Sequence[str], *names: str) -> str | None:
    """Return the value of the last option of sbatch's that has one of these names, such as `-p` and `--partition`."""
    for option in reversed(options):
        if option.startswith("--"):
            name, _, value = option.partition("=")
        else:
            name, value = option[:2], option[2:]
        if name in names:
            return value
    return None


def use_cluster(options: Sequence[str]) -> None:
    """Make sbatch's -M reach every other command too."""
    cluster = value_of(options, "-M", "--cluster", "--clusters") or os.environ.get("SBATCH_CLUSTERS")
    if cluster:
        os.environ["SLURM_CLUSTERS"] = cluster


def nodes_of(partition: str | None) -> list[Node]:
    """List the nodes of a partition, or without a name those of the default partition."""
    nodes = []
    partitions = set()
    for line in slurm("sinfo", "-h", "-a", "-N", "-o", "%P|%N|%c|%B|%m|%G|%f").splitlines():
        marked_name, _, columns = line.partition("|")
        name = marked_name.rstrip("*")
        is_default = marked_name.endswith("*")
        partitions.add(name)
        is_wanted = name == partition if partition else is_default
        if is_wanted:
            nodes.append(_parse_node(columns))
    if not nodes:
        raise _no_such_partition(partition, sorted(partitions))
    return nodes


def _parse_node(columns: str) -> Node:
    name, cores, most_cores_of_a_job, memory, gres, features = columns.split("|", 5)
    return Node(name, _least(cores, most_cores_of_a_job), _least(memory), gres, tuple(features.split(",")))


def _no_such_partition(partition: str | None, partitions: list[str]) -> BadInput:
    listing = f"The partitions are: {', '.join(partitions)}."
    if partition:
        return BadInput(f"Slurm has no partition {partition!r}.", did_you_mean(partition, partitions), listing)
    return BadInput("Slurm has no default partition.", "Name one with --build-partition.", listing)


def _least(*counts: str) -> int:
    """Return the lowest of sinfo's counts, which may read `24+` or `UNLIMITED`."""
    return min(int(count.rstrip("+")) for count in counts if count != "UNLIMITED")


def most_memory_mb(node: Node, partition: str | None) -> int | None:
    """Return the memory that one job may ask for, or None where Slurm does not know the node's memory."""
    node_settings = slurm("scontrol", "-a", "-o", "show", "node", node.name)
    limits = _partition_memory_limits(partition)
    if node.memory_mb <= 1:  # RealMemory's default is 1
        return None
    available = node.memory_mb
    reserved = re.search(r"\bMemSpecLimit=(\d+)", node_settings)
    if reserved:
        available -= int(reserved[1])
    return min([available, *limits])


def _partition_memory_limits(partition: str | None) -> list[int]:
    mark = f"PartitionName={partition} " if partition else " Default=YES "
    limits = []
    for line in slurm("scontrol", "-a", "-o", "show", "partition").splitlines():
        if mark in line:
            for limit in re.findall(r"MaxMemPerNode=(\d+)", line):
                limits.append(int(limit))
    return limits


def refusal(options: Sequence[str]) -> str:
    """Return why sbatch would not take a job with these options, or an empty string if it would."""
    answer = _run(("sbatch", "--test-only", *options, "--wrap=:"), _ANSWER_SECONDS)
    if answer.status:
        return without_credentials(answer.output)
    return ""


def submit(options: Sequence[str], script: Path) -> str:
    """Submit a job and return its id."""
    job_id, _, _cluster = slurm("sbatch", "--parsable", *options, script).strip().partition(";")
    return job_id


def queued(name: str) -> list[str]:
    """List the user's jobs of that name, also in hidden partitions, each as `ID STATE REASON`."""
    return slurm("squeue", "-h", "-a", f"--user={os.getuid()}", f"--name={name}", "-o", "%i %T %R").splitlines()


def cancel(name: str) -> None:
    """Cancel the user's jobs of that name."""
    job_ids = set()
    for line in queued(name):
        job_id, _, _array_index = line.split()[0].partition("_")
        job_ids.add(job_id)
    if job_ids:
        slurm("scancel", *sorted(job_ids, reverse=True))


def site_options(given: Sequence[str]) -> tuple[str, ...]:
    """Split the values of --sbatch into one word for each option. `-A lab --time 2` gives `-Alab` and `--time=2`."""
    words: list[str] = []
    for text in given:
        try:
            words += shlex.split(text)
        except ValueError as error:
            raise BadInput(f"--sbatch cannot be read: {error}.", "Close the quote.") from None

    options: list[str] = []
    for word in words:
        is_option = word.startswith("-")
        if "\n" in word or (not is_option and not options):
            raise BadInput(f"--sbatch takes sbatch's options, not {word!r}.", "For example: --sbatch=--account=lab")
        if is_option:
            options.append(word)
        elif options[-1].startswith("--"):
            options[-1] += f"={word}"
        else:
            options[-1] += word
    return tuple(options)
