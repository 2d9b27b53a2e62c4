"""The tightest of the limits on cores and memory: the machine's own, its cgroups', Slurm's and ulimit's."""

import os
import re
import resource
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from mlkiln.machine.system import ROOT, read_file, read_line

GB = 1000**3
_MIB = 1024**2


class Limit(NamedTuple):
    value: int
    source: str


def core_limit(root: Path = ROOT) -> Limit:
    limits = [Limit(len(os.sched_getaffinity(0)), "the CPU affinity"), _slurm_cores()]
    for folder in _cgroups("cpu", root):
        version_1 = [read_line(folder / "cpu.cfs_quota_us"), read_line(folder / "cpu.cfs_period_us")]
        quota, period = map(_count, read_line(folder / "cpu.max").partition(" ")[::2])
        if not period:
            quota, period = map(_count, version_1)
        if period:
            limits.append(Limit(-(-quota // period), "the cgroup's CPU quota"))
    return _tightest(limits)


def memory_limit(root: Path = ROOT) -> Limit:
    """In bytes, for all processes together."""
    cores = _slurm_cores().value or len(os.sched_getaffinity(0))
    limits = [
        Limit(os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE"), "the installed memory"),
        Limit(_count(os.environ.get("SLURM_MEM_PER_NODE", "")) * _MIB, "SLURM_MEM_PER_NODE"),
        Limit(_count(os.environ.get("SLURM_MEM_PER_CPU", "")) * _MIB * cores, "SLURM_MEM_PER_CPU"),
    ]
    for folder in _cgroups("memory", root):
        for name in ("memory.max", "memory.high", "memory.limit_in_bytes"):
            limits.append(Limit(_count(read_line(folder / name)), f"the cgroup's {name}"))
        # Version 1 tells of the groups above, which a container cannot see.
        if above := re.search(r"^hierarchical_memory_limit ([0-9]+)", read_file(folder / "memory.stat"), re.MULTILINE):
            limits.append(Limit(int(above[1]), "a cgroup above this one"))
    return _tightest(limits)


def process_memory_limit(root: Path = ROOT) -> Limit:
    """In bytes, for any one process."""
    ulimits = {"ulimit -v": resource.RLIMIT_AS, "ulimit -d": resource.RLIMIT_DATA}
    return _tightest(
        [memory_limit(root), *(Limit(resource.getrlimit(kind)[0], name) for name, kind in ulimits.items())]
    )


def _tightest(limits: list[Limit]) -> Limit:
    return min((limit for limit in limits if limit.value > 0), key=lambda limit: limit.value)


def _count(text: str) -> int:
    """0 for `max`, `-1` and the other ways to say that there is no limit."""
    return int(text) if text.isdecimal() else 0


def _slurm_cores() -> Limit:
    """A build is one process tree, so it may use the cores of all the job's tasks on this node."""
    limits = (Limit(_count(os.environ.get(name, "")), name) for name in ("SLURM_CPUS_ON_NODE", "SLURM_CPUS_PER_TASK"))
    return next((limit for limit in limits if limit.value), Limit(0, ""))


def _cgroups(controller: str, root: Path) -> Iterator[Path]:
    """This process's group and every group above it, in cgroups of version 1 and 2."""
    groups = {}
    for controllers, path in re.findall(r"^[0-9]+:([^:\n]*):(.*)$", read_file(root / "proc/self/cgroup"), re.MULTILINE):
        if not controllers or controller in controllers.split(","):
            groups["cgroup" if controllers else "cgroup2"] = PurePosixPath(path)
    mount_line = r"^\S+ \S+ \S+ (\S+) /(\S*) .* - (cgroup2?) \S+ (\S+)$"
    for top, mount, kind, options in re.findall(mount_line, read_file(root / "proc/self/mountinfo"), re.MULTILINE):
        if kind in groups and (kind == "cgroup2" or controller in options.split(",")):
            # A container has only its own group mounted, yet may be told that group's full path.
            inner = groups[kind].relative_to(top) if groups[kind].is_relative_to(top) else PurePosixPath()
            yield from (root / mount / folder for folder in (inner, *inner.parents))


def usable_cores() -> int:
    return core_limit().value


def usable_memory() -> int:
    """In bytes."""
    return memory_limit().value
