"""Mutual exclusion between mlkiln processes that share an MLKILN_HOME, on one node or several.

flock decides within a node. On cluster file systems it may be node-local or absent, so the holder also keeps a
lease: a file that names its node and process, and that it touches as long as it lives.
"""

import errno
import fcntl
import logging
import os
import socket
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from mlkiln.base.paths import Home

log = logging.getLogger(__name__)

LEASE_SECONDS = 60.0
_POLL_SECONDS = 0.1
_IN_USE = "in-use"
_ENOTSUPP = 524  # the kernel's own, which Cray's DVS passes on: https://github.com/HDFGroup/hdf5/issues/3311


class Busy(Exception):
    """Someone else holds the lock, and the caller would not wait."""


@contextmanager
def exclusive(home: Home, name: str, *, wait: bool = True) -> Iterator[int]:
    """Hold a lock, and yield its descriptor.

    If mlkiln is killed, a child that inherited the descriptor holds the lock while it lives.
    """
    with _opened(home, name) as descriptor:
        lease = _Lease(home.locks / f"{name}.lease")
        announced = False
        while not (_try_flock(descriptor, fcntl.LOCK_EX) and lease.try_take()):
            if not wait:
                raise Busy(name)
            if not announced:
                log.info("Waiting for another process that is working on %s", name)
                announced = True
            time.sleep(_POLL_SECONDS)
        try:
            with lease.kept():
                yield descriptor
        finally:
            with suppress(OSError):  # closing is not enough: a daemon that a step started has the descriptor too
                fcntl.flock(descriptor, fcntl.LOCK_UN)


@contextmanager
def using(home: Home) -> Iterator[None]:
    """Keep downloads and prefixes from being removed. Any number of processes may do so at once."""
    with _opened(home, _IN_USE) as descriptor:
        while not _try_flock(descriptor, fcntl.LOCK_SH):
            time.sleep(_POLL_SECONDS)
        yield


@contextmanager
def unused(home: Home) -> Iterator[None]:
    """Keep everyone from `using` the home, or raise Busy if someone already is."""
    with exclusive(home, _IN_USE, wait=False):
        yield


@contextmanager
def _opened(home: Home, name: str) -> Iterator[int]:
    home.locks.mkdir(parents=True, exist_ok=True)
    descriptor = os.open(home.locks / name, os.O_RDWR | os.O_CREAT, 0o666)
    try:
        yield descriptor
    finally:
        os.close(descriptor)


def _try_flock(descriptor: int, kind: int) -> bool:
    """Try to take the flock without waiting. On a file system that has none, that counts as a success."""
    try:
        fcntl.flock(descriptor, kind | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    except OSError as error:
        if error.errno not in (errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP, _ENOTSUPP):
            raise
    return True


class _Lease:
    """A symbolic link whose target is the holder's name: making one is atomic even on NFS, and needs no free block.

    filelock's lease writes a file, so `clean` could not take it on the full disk that it is to relieve.
    """

    def __init__(self, path: Path) -> None:
        self._path = path
        self._holder = f"{socket.gethostname()} {os.getpid()} {_start_time(os.getpid())}"
        self._last_seen: tuple[str, float] | None = None
        self._seen_since = 0.0

    def try_take(self) -> bool:
        with suppress(FileNotFoundError):
            if self._is_abandoned():
                self._path.unlink()
        try:
            self._path.symlink_to(self._holder)
        except FileExistsError:
            return False
        return True

    def _is_abandoned(self) -> bool:
        holder = os.readlink(self._path)
        touched = self._path.lstat().st_mtime
        node, pid, started = holder.rsplit(" ", 2)
        if node == socket.gethostname():
            return _start_time(int(pid)) != started
        # The nodes' clocks may differ, so a recent lease is judged by whether it changes while we watch.
        if self._last_seen != (holder, touched):
            self._last_seen = (holder, touched)
            self._seen_since = time.monotonic()
        stayed_unchanged = time.monotonic() - self._seen_since > LEASE_SECONDS
        is_long_expired = time.time() - touched > 60 * LEASE_SECONDS
        return stayed_unchanged or is_long_expired

    @contextmanager
    def kept(self) -> Iterator[None]:
        """Renew the lease in the background while the block runs, and give it up afterwards."""
        released = threading.Event()

        def renew() -> None:
            while not released.wait(LEASE_SECONDS / 6):
                with suppress(OSError):
                    os.utime(self._path, follow_symlinks=False)

        threading.Thread(target=renew, daemon=True).start()
        try:
            yield
        finally:
            released.set()
            with suppress(OSError):
                if os.readlink(self._path) == self._holder:
                    self._path.unlink()


def _start_time(pid: int) -> str:
    """Return when a process started, which tells it from a later one with the same id. It is empty for a dead one."""
    try:
        status = Path(f"/proc/{pid}/stat").read_bytes()
    except OSError:
        return ""
    fields = status.rpartition(b")")[2].split()  # those after the program's name, which may hold spaces
    is_zombie = fields[0] == b"Z"
    if is_zombie:
        return ""
    return fields[19].decode()  # `starttime` in proc(5)
