"""What each job asks Slurm for. The user's options win, and sbatch is asked before anything is queued."""

import math
import os
from collections.abc import Sequence

from mlkiln.base.errors import BadInput
from mlkiln.machine import slurm
from mlkiln.machine.partition import gpu_request
from mlkiln.recipe.model import Estimate

_MOST_CORES = 32  # more waits longer in the queue than it saves
_ALWAYS = ("--nodes=1", "--propagate=CORE")  # Slurm would otherwise carry the login node's ulimits into the job
_MEMORY_OPTIONS = ("--mem", "--mem-per-cpu", "--mem-per-gpu")
_MEMORY_VARIABLES = ("SBATCH_MEM_PER_NODE", "SBATCH_MEM_PER_CPU", "SBATCH_MEM_PER_GPU")


def build_partition(named: str | None, site: Sequence[str]) -> str | None:
    """Of a list, the first stands for all."""
    chosen = slurm.value_of(site, "-p", "--partition") or named or os.environ.get("SBATCH_PARTITION")
    return chosen.partition(",")[0] if chosen else None


def build_request(
    estimate: Estimate, named: str | None, site: Sequence[str], *, jobs: int | None, nodes: int
) -> tuple[str, ...]:
    """As many cores as the work can use, within what the partition's typical node has."""
    partition = build_partition(named, site)
    candidates = sorted(slurm.nodes_of(partition), key=lambda node: (node.cores, node.memory_mb))
    node = candidates[len(candidates) // 2]
    cores = jobs or max(1, min(node.cores, _MOST_CORES, math.ceil(estimate.cpu_minutes / nodes)))
    gigabytes = 1 + estimate.largest_job_gb + estimate.typical_job_gb * cores
    options = [*([f"--partition={named}"] if named else []), *site]
    return _accepted("the build", cores, gigabytes, slurm.most_memory_mb(node, partition), options)


def gpu_checks_request(gigabytes: float, partition: str, site: Sequence[str], own: Sequence[str]) -> tuple[str, ...]:
    """A partition among the options for every job is where to compile."""
    node = min(slurm.nodes_of(partition), key=lambda node: node.memory_mb)
    options = [*gpu_request(partition, [*site, *own]), *site, f"--partition={partition}", *own]
    return _accepted("the GPU checks", 1, gigabytes, slurm.most_memory_mb(node, partition), options)


def _accepted(purpose: str, cores: int, gigabytes: float, most_mb: int | None, options: list[str]) -> tuple[str, ...]:
    """Some sites take memory only for each CPU."""
    forms: list[list[str]] = [[]]
    is_stated = slurm.value_of(options, *_MEMORY_OPTIONS) is not None or any(map(os.environ.get, _MEMORY_VARIABLES))
    if most_mb and not is_stated:
        megabytes = min(math.ceil(1024 * gigabytes), most_mb)
        forms = [[f"--mem={megabytes}M"], [f"--mem-per-cpu={megabytes // cores}M"]]
    requests = [(*_ALWAYS, f"--cpus-per-task={cores}", *memory, *options) for memory in forms]
    refusals = []
    for request in requests:
        if not (why := slurm.refusal(request)):
            return request
        refusals.append(why)
    raise BadInput(
        f"Slurm would refuse the job for {purpose} ({' '.join(requests[0])}): {refusals[0]}",
        "Site options, such as an account, go in --sbatch, and those for the GPU checks in --gpu-sbatch.",
    )
