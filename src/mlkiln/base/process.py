"""The one place that starts processes. None of them outlives an interruption or its time limit."""

import os
import signal
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

Argv = Sequence[str | Path]

TIMED_OUT = 124
NOT_RUNNABLE = 127
_GRACE_SECONDS = 3.0
_TICK_SECONDS = 0.25


@dataclass(frozen=True)
class Finished:
    status: int
    stdout: str
    stderr: str

    @property
    def output(self) -> str:
        return (self.stdout + self.stderr).strip()


def capture(
    argv: Argv, *, env: Mapping[str, str] | None = None, cwd: Path | None = None, timeout: float | None = None
) -> Finished:
    """Run a command with little output. Without `env` it gets the user's environment: never do that for a step."""
    try:
        child = _start(argv, env, cwd, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    except OSError as error:
        return Finished(NOT_RUNNABLE, "", f"{argv[0]}: {error.strerror}")
    try:
        stdout, stderr = child.communicate(timeout=timeout)
    except subprocess.TimeoutExpired:
        _stop(child)
        return Finished(TIMED_OUT, "", f"{argv[0]} gave no answer in {timeout:g} s")
    except BaseException:
        _stop(child)
        raise
    return Finished(child.returncode, stdout.decode(errors="replace"), stderr.decode(errors="replace"))


def stream(
    argv: Argv,
    *,
    env: Mapping[str, str],
    cwd: Path,
    output: IO[bytes],
    keep_fds: Sequence[int] = (),
    tick: Callable[[], None] = lambda: None,
    timeout: float | None = None,
) -> int:
    """Run a command that writes straight to the file `output`, calling `tick` a few times a second."""
    try:
        child = _start(argv, env, cwd, stdout=output, stderr=subprocess.STDOUT, pass_fds=tuple(keep_fds))
    except OSError as error:
        output.write(f"{argv[0]}: {error.strerror}\n".encode())
        return NOT_RUNNABLE
    started = time.monotonic()
    try:
        while timeout is None or time.monotonic() - started < timeout:
            with suppress(subprocess.TimeoutExpired):
                return child.wait(_TICK_SECONDS)
            tick()
        output.write(f"Stopped after {timeout:g} s\n".encode())
        return TIMED_OUT
    finally:
        _stop(child)  # also whatever a step that passed has left running
        tick()


def attach(argv: Argv, *, env: Mapping[str, str]) -> int:
    """Run a command of the user's on their own terminal, where Ctrl-C is the command's to handle."""
    earlier = signal.signal(signal.SIGINT, lambda number, frame: None)
    try:
        return subprocess.call(argv, env=env)
    finally:
        signal.signal(signal.SIGINT, earlier)


def _start(argv: Argv, env: Mapping[str, str] | None, cwd: Path | None, **streams: Any) -> "subprocess.Popen[bytes]":
    # A session rather than a process group: ninja gives each compiler a group of its own.
    return subprocess.Popen(argv, env=env, cwd=cwd, stdin=subprocess.DEVNULL, start_new_session=True, **streams)


def _stop(child: "subprocess.Popen[bytes]") -> None:
    """End every process of the child's session, first by asking and then by force.

    The wait is bounded, because a process stuck in the NVIDIA driver cannot be killed.
    """
    for signal_number in (signal.SIGTERM, signal.SIGKILL):
        deadline = time.monotonic() + _GRACE_SECONDS
        signalled: set[int] = set()
        members = _session_members(child.pid)
        while members and time.monotonic() < deadline:
            for pid in members - signalled:
                with suppress(ProcessLookupError):
                    os.kill(pid, signal_number)
            signalled |= members
            time.sleep(0.02)
            members = _session_members(child.pid)
    child.poll()


def _session_members(session: int) -> set[int]:
    """Return the ids of the living processes of a session."""
    members = set()
    for name in os.listdir("/proc"):
        if not name.isdigit():
            continue
        with suppress(OSError, ValueError):
            status = Path("/proc", name, "stat").read_bytes()
            fields = status.rpartition(b")")[2].split()  # those after the program's name, which may hold spaces
            state, _parent, _group, its_session = fields[:4]
            if int(its_session) == session and state != b"Z":
                members.add(int(name))
    return members
