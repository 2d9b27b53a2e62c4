"""The tightest of the limits on cores and memory: the machine's own, its cgroups', Slurm's and ulimit's."""

import math
import os
import re
import resource
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from mlkiln.machine.system import ROOT, read_file, read_line

GB = 1000**3
_MIB = 1024**2
# A line of /proc/self/cgroup: a number, the controllers (none in version 2), and the group.
_CGROUP_MEMBERSHIP = re.compile(r"^[0-9]+:([^:\n]*):(.*)$", re.MULTILINE)
# From a line of /proc/self/mountinfo: the mounted group, the mount point, the type of file system, and its options.
_CGROUP_MOUNT = re.compile(r"^\S+ \S+ \S+ (\S+) /(\S*) .* - (cgroup2?) \S+ (\S+)$", re.MULTILINE)


class Limit(NamedTuple):
    value: int
    source: str


def core_limit(root: Path = ROOT) -> Limit:
    limits = [Limit(len(os.sched_getaffinity(0)), "the CPU affinity"), _slurm_cores()]
    for folder in _cgroups("cpu", root):
        limits.append(Limit(_cgroup_cores(folder), "the cgroup's CPU quota"))
    return _tightest(limits)


def _cgroup_cores(folder: Path) -> int:
    """Return a cgroup's CPU quota in cores, rounded up, or 0 if it has none."""
    quota, _, period = read_line(folder / "cpu.max").partition(" ")
    if not _count(period):  # cgroups of version 1
        quota = read_line(folder / "cpu.cfs_quota_us")
        period = read_line(folder / "cpu.cfs_period_us")
    if not _count(period):
        return 0
    return math.ceil(_count(quota) / _count(period))


def memory_limit(root: Path = ROOT) -> Limit:
    """Return the bytes that all processes may use together."""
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
        above = re.search(r"^hierarchical_memory_limit ([0-9]+)", read_file(folder / "memory.stat"), re.MULTILINE)
        if above:
            limits.append(Limit(int(above[1]), "a cgroup above this one"))
    return _tightest(limits)


def process_memory_limit(root: Path = ROOT) -> Limit:
    """Return the bytes that any one process may use."""
    limits = [memory_limit(root)]
    for name, kind in (("ulimit -v", resource.RLIMIT_AS), ("ulimit -d", resource.RLIMIT_DATA)):
        soft_limit, _ = resource.getrlimit(kind)
        limits.append(Limit(soft_limit, name))
    return _tightest(limits)


def _tightest(limits: list[Limit]) -> Limit:
    """Return the lowest limit. A value of 0 or less is no limit."""
    in_force = [limit for limit in limits if limit.value > 0]
    return min(in_force, key=lambda limit: limit.value)


def _count(text: str) -> int:
    """Read a number. It is 0 for `max`, `-1` and the other ways to say that there is no limit."""
    return int(text) if text.isdecimal() else 0


def _slurm_cores() -> Limit:
    """Return the cores of all the job's tasks on this node. A build is one process tree, so it may use them all."""
    for variable in ("SLURM_CPUS_ON_NODE", "SLURM_CPUS_PER_TASK"):
        cores = _count(os.environ.get(variable, ""))
        if cores:
            return Limit(cores, variable)
    return Limit(0, "")


def _cgroups(controller: str, root: Path) -> Iterator[Path]:
    """Yield the folders of this process's group and of every group above it, in cgroups of version 1 and 2."""
    groups = _own_cgroups(controller, root)
    mounts = _CGROUP_MOUNT.findall(read_file(root / "proc/self/mountinfo"))
    for mounted_group, mount_point, file_system, options in mounts:
        if file_system not in groups:
            continue
        if file_system == "cgroup" and controller not in options.split(","):
            continue
        # A container has only its own group mounted, yet may be told that group's full path.
        inner = PurePosixPath()
        if groups[file_system].is_relative_to(mounted_group):
            inner = groups[file_system].relative_to(mounted_group)
        for folder in (inner, *inner.parents):
            yield root / mount_point / folder


def _own_cgroups(controller: str, root: Path) -> dict[str, PurePosixPath]:
    """Return this process's groups by the type of file system: `cgroup` for version 1, and `cgroup2`."""
    groups = {}
    for controllers, path in _CGROUP_MEMBERSHIP.findall(read_file(root / "proc/self/cgroup")):
        if not controllers:
            groups["cgroup2"] = PurePosixPath(path)
        elif controller in controllers.split(","):
            groups["cgroup"] = PurePosixPath(path)
    return groups


def usable_cores() -> int:
    return core_limit().value


def usable_memory() -> int:
    """Return the memory limit in bytes."""
    return memory_limit().value
