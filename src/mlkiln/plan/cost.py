"""What a plan costs on this machine: time, disk and downloads."""

from collections.abc import Iterator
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
    """With an empty MLKILN_HOME, and with the recipes that this one has to build first."""

    minutes: float
    jobs: int
    disk_gb: float
    home: str
    download_gb: float
    not_counted: tuple[str, ...]  # downloads of unknown size


def cost_of(plan: Plan, jobs: int | None = None) -> Cost:
    plans, cores = plan.to_build, usable_cores()
    counts = [jobs or job_count(each.estimate, False, cores, usable_memory()) for each in plans]
    minutes = sum(each.estimate.cpu_minutes / min(count, cores) for each, count in zip(plans, counts, strict=True))
    download_gb = _toolchain_download_mb(plan) / 1000 + sum(each.estimate.download_gb for each in plans)
    return Cost(
        minutes=round(minutes, 1),
        jobs=min(counts),
        disk_gb=round(toolchain_disk_gb(plan) + sum(each.estimate.disk_gb for each in plans), 1),
        home=str(Home.from_environment().root),
        download_gb=round(download_gb, 1),
        not_counted=tuple(_of_unknown_size(plan)),
    )


def job_count(estimate: Estimate, peaks_are_known: bool, cores: int, memory: int) -> int:
    """With known peaks the launcher admits each job by memory. Else: room for the largest, and typical ones beside."""
    if peaks_are_known:
        return cores
    return max(1, min(cores, 1 + int((memory / GB - estimate.largest_job_gb) / estimate.typical_job_gb)))


def toolchain_disk_gb(plan: Plan) -> float:
    return _TOOLCHAIN_GB + _GB_PER_LIBRARY * (len(plan.toolkit_parts) - 1 + len(plan.choice.libraries))


def _toolchain_download_mb(plan: Plan) -> int:
    sizes = load_catalog().download_mb
    toolkit = sizes.toolkit.get(plan.toolkit.provider, {}) if plan.choice.cuda else {}
    parts = sum(toolkit.get(part, 0) for part in plan.toolkit_parts)
    return sizes.host + parts + sum(sizes.libraries[name] for name in plan.choice.libraries)


def _of_unknown_size(plan: Plan) -> Iterator[str]:
    if plan.choice.cuda and plan.toolkit.provider == "runfile":
        yield "NVIDIA's installer"
    unmeasured = (each for each in plan.to_build if not each.estimate.download_gb)
    if any(not source.artifact.path for each in unmeasured for source in each.sources.values()):
        yield "the source"
