"""What a plan costs on this machine: time, disk and downloads."""

from dataclasses import dataclass

from mlkiln.base.paths import Home
from mlkiln.catalog.model import load_catalog
from mlkiln.machine.limits import GB, usable_cores, usable_memory
from mlkiln.plan.model import Plan
from mlkiln.recipe.model import Estimate

_TOOLCHAIN_GB = 2  # downloads and prefixes, without CUDA's libraries
_GB_PER_LIBRARY = 0.6


@dataclass(frozen=True)
class Cost:
    """What a build takes with an empty MLKILN_HOME. It includes the recipes that have to be built first."""

    minutes: float
    jobs: int
    disk_gb: float
    home: str
    download_gb: float
    not_counted: tuple[str, ...]  # downloads of unknown size


def cost_of(plan: Plan, jobs: int | None = None) -> Cost:
    cores = usable_cores()
    estimates = [build.estimate for build in plan.to_build]
    job_counts = []
    minutes = []
    for estimate in estimates:
        count = jobs or job_count(estimate, peaks_are_known=False, cores=cores, memory=usable_memory())
        job_counts.append(count)
        minutes.append(estimate.cpu_minutes / min(count, cores))
    disk_gb = toolchain_disk_gb(plan) + sum(estimate.disk_gb for estimate in estimates)
    download_gb = _toolchain_download_mb(plan) / 1000 + sum(estimate.download_gb for estimate in estimates)
    return Cost(
        minutes=round(sum(minutes), 1),
        jobs=min(job_counts),
        disk_gb=round(disk_gb, 1),
        home=str(Home.from_environment().root),
        download_gb=round(download_gb, 1),
        not_counted=_downloads_of_unknown_size(plan),
    )


def job_count(estimate: Estimate, peaks_are_known: bool, cores: int, memory: int) -> int:
    """Return how many compile jobs to run at once: as many typical ones as fit in memory beside the largest."""
    if peaks_are_known:  # the launcher then admits each job by its memory
        return cores
    spare_gb = memory / GB - estimate.largest_job_gb
    fitting = 1 + int(spare_gb / estimate.typical_job_gb)
    return max(1, min(cores, fitting))


def toolchain_disk_gb(plan: Plan) -> float:
    toolkit_libraries = len(plan.toolkit_parts) - 1  # every part but the compiler
    return _TOOLCHAIN_GB + _GB_PER_LIBRARY * (toolkit_libraries + len(plan.choice.libraries))


def _toolchain_download_mb(plan: Plan) -> int:
    sizes = load_catalog().download_mb
    total = sizes.host
    if plan.choice.cuda:
        part_sizes = sizes.toolkit.get(plan.toolkit.provider, {})
        for part in plan.toolkit_parts:
            total += part_sizes.get(part, 0)
    for library in plan.choice.libraries:
        total += sizes.libraries[library]
    return total


def _downloads_of_unknown_size(plan: Plan) -> tuple[str, ...]:
    downloads = []
    if plan.choice.cuda and plan.toolkit.provider == "runfile":
        downloads.append("NVIDIA's installer")
    if any(_downloads_unmeasured_source(build) for build in plan.to_build):
        downloads.append("the source")
    return tuple(downloads)


def _downloads_unmeasured_source(plan: Plan) -> bool:
    if plan.estimate.download_gb:
        return False
    return any(not source.artifact.path for source in plan.sources.values())
