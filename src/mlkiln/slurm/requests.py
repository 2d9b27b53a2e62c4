"""Decides what each job asks Slurm for. The user's options win, and sbatch is asked before anything is queued."""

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
    """Return the partition to compile in. Of a list of partitions, the first stands for all."""
    chosen = slurm.value_of(site, "-p", "--partition") or named or os.environ.get("SBATCH_PARTITION")
    return chosen.partition(",")[0] if chosen else None


def build_request(
    estimate: Estimate, named: str | None, site: Sequence[str], *, jobs: int | None, nodes: int
) -> tuple[str, ...]:
    """Return sbatch's options for the build: as many cores as it can use, within what a typical node has."""
    partition = build_partition(named, site)
    candidates = sorted(slurm.nodes_of(partition), key=lambda node: (node.cores, node.memory_mb))
    typical_node = candidates[len(candidates) // 2]
    useful_cores = math.ceil(estimate.cpu_minutes / nodes)  # each gets at least about a minute of work
    cores = jobs or max(1, min(typical_node.cores, _MOST_CORES, useful_cores))
    gigabytes = 1 + estimate.largest_job_gb + estimate.typical_job_gb * cores
    options = list(site)
    if named:
        options.insert(0, f"--partition={named}")  # first, so that the site's options win
    return _accepted_request("the build", cores, gigabytes, slurm.most_memory_mb(typical_node, partition), options)


def gpu_checks_request(gigabytes: float, partition: str, site: Sequence[str], own: Sequence[str]) -> tuple[str, ...]:
    """Return sbatch's options for the GPU checks.

    A partition in `site`, the options for every job, is where to compile, so the GPU's partition comes after it.
    """
    smallest_node = min(slurm.nodes_of(partition), key=lambda node: node.memory_mb)
    options = [*gpu_request(partition, [*site, *own]), *site, f"--partition={partition}", *own]
    return _accepted_request("the GPU checks", 1, gigabytes, slurm.most_memory_mb(smallest_node, partition), options)


def _accepted_request(
    purpose: str, cores: int, gigabytes: float, most_mb: int | None, options: list[str]
) -> tuple[str, ...]:
    """Return the first form of a request that sbatch would accept. Some sites take memory only for each CPU."""
    common = (*_ALWAYS, f"--cpus-per-task={cores}")
    requests: list[tuple[str, ...]]
    if most_mb and not _states_memory(options):
        megabytes = min(math.ceil(1024 * gigabytes), most_mb)
        requests = [
            (*common, f"--mem={megabytes}M", *options),
            (*common, f"--mem-per-cpu={megabytes // cores}M", *options),
        ]
    else:
        requests = [(*common, *options)]
    refusals = []
    for request in requests:
        refusal = slurm.refusal(request)
        if not refusal:
            return request
        refusals.append(refusal)
    raise BadInput(
        f"Slurm would refuse the job for {purpose} ({' '.join(requests[0])}): {refusals[0]}",
        "Site options, such as an account, go in --sbatch, and those for the GPU checks in --gpu-sbatch.",
    )


def _states_memory(options: list[str]) -> bool:
    """Tell whether the user has asked for memory, in an option or in one of sbatch's variables."""
    if slurm.value_of(options, *_MEMORY_OPTIONS) is not None:
        return True
    return any(os.environ.get(variable) for variable in _MEMORY_VARIABLES)
