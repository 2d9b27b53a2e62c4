"""Tells which running jobs use a version of an installation, from this node's processes and the signs of jobs_hook."""

import fcntl
import os
import re
import stat
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from mlkiln.base import process
from mlkiln.base.files import remove, write_text
from mlkiln.install import jobs_hook

_SLURM_SECONDS = 20


@dataclass(frozen=True)
class Use:
    who: str
    is_certain: bool = True  # else it may have ended without a trace


def watch_jobs(root: Path) -> None:
    """Let each Python that starts from this version show that it runs. Copies of a version share none of the signs."""
    marks = _marks_of(root)
    marks.mkdir(parents=True, exist_ok=True)
    readable = stat.S_IMODE(root.parents[1].stat().st_mode) & 0o2755 | 0o750
    with suppress(PermissionError):  # another user has made them, or this one is not in the folder's group
        marks.parent.chmod(stat.S_IMODE(root.parent.stat().st_mode) | 0o750)
        marks.chmod(readable | stat.S_IWGRP | stat.S_ISVTX)  # each of the group may add and remove their own
        _lock_of(root).touch()
        _lock_of(root).chmod(readable & 0o644)
        for path in (marks.parent, marks, _lock_of(root)):
            os.chown(path, -1, root.parents[1].stat().st_gid)
    for lock in marks.parent.glob("*.lock"):
        if not root.with_name(lock.stem).exists():  # such as a failed attempt's
            forget_jobs(root.with_name(lock.stem))
    for site in root.glob("env/lib/python*/site-packages"):
        files = {"_mlkiln_jobs.py": Path(jobs_hook.__file__).read_text()}
        files["_mlkiln_jobs.pth"] = "import _mlkiln_jobs; _mlkiln_jobs.start()\n"
        for name, text in files.items():
            write_text(site / name, text)
            (site / name).chmod(readable & 0o644)


def is_watched(root: Path) -> bool:
    return _marks_of(root).is_dir()


def forget_jobs(root: Path) -> None:
    remove(_marks_of(root))
    remove(_lock_of(root))


def _marks_of(root: Path) -> Path:
    return root.parents[1] / jobs_hook.FOLDER / root.name


def _lock_of(root: Path) -> Path:
    return _marks_of(root).with_name(f"{root.name}.lock")


class Jobs:
    """Slurm is asked at most once, and only about what nothing else tells."""

    def using(self, root: Path) -> list[Use]:
        uses = [*_processes_using(root), *self._marked(root)]
        if not any(use.is_certain for use in uses) and _is_locked(_lock_of(root)):
            uses.append(Use("a process of another node or user"))
        if not is_watched(root):
            for job, (user, state) in (self._queue or {}).items():
                if user == os.getuid() and state != "PENDING":
                    uses.append(Use(f"Slurm's job {job}", is_certain=False))
        return list(dict.fromkeys(uses))

    def _marked(self, root: Path) -> Iterator[Use]:
        for mark in sorted(_marks_of(root).glob("*")):
            parts = mark.name.split(jobs_hook.SEPARATOR)
            if len(parts) != 4 or not parts[1].isdecimal():
                continue
            node, pid, cluster, job = parts
            if node == os.uname().nodename:
                if _is_alive(int(pid)):
                    yield Use(f"process {pid}")
                    continue
            elif not (job and self._knows_the_job_of(mark, cluster)):
                yield Use(f"process {pid} on {node}", is_certain=False)
                continue
            elif job in (self._queue or {}):
                yield Use(f"Slurm's job {job}")
                continue
            with suppress(OSError):  # its process was killed
                mark.unlink()

    def _knows_the_job_of(self, mark: Path, cluster: str) -> bool:
        if self._setting("ClusterName") != cluster or self._queue is None:
            return False
        with suppress(FileNotFoundError):
            if mark.lstat().st_uid != os.getuid():
                return "jobs" not in self._setting("PrivateData")
        return True

    def _setting(self, name: str) -> str:
        found = re.search(rf"^{name} *= *(\S+)", self._configuration, re.MULTILINE)
        return found[1] if found else "unknown"

    @cached_property
    def _configuration(self) -> str:
        return process.capture(["scontrol", "show", "config"], timeout=_SLURM_SECONDS).stdout

    @cached_property
    def _queue(self) -> dict[str, tuple[int, str]] | None:
        """The user and the state of each job, or None if Slurm does not answer."""
        # SQUEUE_USERS and the like would hide jobs.
        variables = {name: value for name, value in os.environ.items() if not name.startswith("SQUEUE_")}
        argv = ["squeue", "--all", "--noheader", "--format=%A %U %T"]
        answer = process.capture(argv, env=variables, timeout=_SLURM_SECONDS)
        if answer.status:
            return None
        rows = re.findall(r"^(\d+) (\d+) (\w+)$", answer.stdout, re.MULTILINE)
        return {job: (int(user), state) for job, user, state in rows}


def _is_alive(pid: int) -> bool:
    try:
        os.kill(pid, 0)  # sends nothing, and works where /proc hides other users
    except PermissionError:
        return True
    except (ProcessLookupError, OverflowError):
        return False
    return True


def _is_locked(path: Path) -> bool:
    # NFS grants this lock only on a file that is open for writing.
    mode = "r+b" if os.access(path, os.W_OK) else "rb"
    try:
        with path.open(mode) as file:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return True
    except OSError:  # no such file, or a file system without flock
        return False
    return False


def _processes_using(root: Path) -> Iterator[Use]:
    """Find those of this node that have a file of it loaded, or were started from it or with it activated."""
    folder = os.fsencode(root) + b"/"
    for entry in Path("/proc").glob("[0-9]*"):
        if entry.name == str(os.getpid()):
            continue
        is_started_from_it = _content(entry / "cmdline").startswith(folder)  # all that other users' processes show
        is_activated = b"VIRTUAL_ENV=" + folder in _content(entry / "environ")
        if is_started_from_it or is_activated or folder in _content(entry / "maps"):
            yield Use(f"process {entry.name}")


def _content(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError:
        return b""
