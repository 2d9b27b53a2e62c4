"""Runs at each start of an installation's Python, and shows that its version is in use.

It imports nothing of mlkiln, and runs on 3.6. It leaves two signs in PREFIX/jobs, since either may be impossible: a
shared flock on ID.lock, which takes no right to write, and a file in ID/, which other nodes see without flock.
"""

import os

FOLDER = "jobs"
SEPARATOR = ","  # between the node, the process, Slurm's cluster and Slurm's job, in the name of a file
_started = False


def hold_lock(path: str) -> None:
    descriptor = os.open(path, os.O_RDONLY)  # it stays open until the process ends
    import fcntl

    fcntl.flock(descriptor, fcntl.LOCK_SH | fcntl.LOCK_NB)


def leave_mark(folder: str) -> None:
    import atexit

    process = os.getpid()
    job = [os.environ.get("SLURM_CLUSTER_NAME", ""), os.environ.get("SLURM_JOB_ID", "")]
    mark = os.path.join(folder, SEPARATOR.join([os.uname().nodename, str(process), *job]))
    atexit.register(remove_mark, mark, process)
    os.close(os.open(mark, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o644))


def remove_mark(mark: str, process: int) -> None:
    if os.getpid() == process:  # and not a forked child
        try:  # noqa: SIM105 - contextlib is slow to import
            os.remove(mark)
        except OSError:
            pass


def start() -> None:
    global _started
    if _started:  # `site` may read a .pth file twice
        return
    _started = True
    root = os.path.normpath(os.path.realpath(__file__) + "/../../../../..")
    versions, name = os.path.split(root)
    place = os.path.join(os.path.dirname(versions), FOLDER, name)
    for sign, path in ((hold_lock, place + ".lock"), (leave_mark, place)):
        try:  # noqa: SIM105
            sign(path)
        except Exception:  # nothing here is worth a job
            pass
