"""Keeps setuptools from taking what another toolchain left in a project's `build` for up to date.

`sitecustomize` imports this under `mlkiln run`. It imports nothing of mlkiln, and runs on 3.6.
"""

import os
import time
from typing import Any

_COMPILING = ("build_clib", "build_ext")
_BUILDING = ("build", "build_py", *_COMPILING)
_STARTED = time.time()
_CLOCK_SLACK_SECONDS = 1  # some file systems keep whole seconds


class Leftovers:
    """A project's folder `build`, with a record of the libraries that a toolchain last left there."""

    def __init__(self, build: Any, toolchain: str) -> None:
        self.folder: str = build.build_lib
        self.record = os.path.join(build.build_base, ".mlkiln-built")
        self.toolchain = toolchain
        self.are_stale = not self._libraries() or self._recorded() != self._state()

    def remove_if_stale(self) -> None:
        """Remove the libraries of earlier builds. All in the folder is installed, even what is no longer built."""
        is_setuptools_own = os.path.basename(self.folder).startswith("lib.")
        if not self.are_stale or not is_setuptools_own:
            return
        for library in self._libraries():
            if os.lstat(library).st_ctime < _STARTED - _CLOCK_SLACK_SECONDS:  # setup.py may have made one just now
                os.unlink(library)

    def steer(self, command: Any) -> None:
        """Give a command that compiles a folder of this toolchain's own. CMake and ninja keep their state there too."""
        is_setuptools_own = os.path.basename(command.build_temp).startswith("temp.")
        if is_setuptools_own and not command.build_temp.endswith(self.toolchain):
            command.build_temp += f"-{self.toolchain}"
        if self.are_stale:
            command.force = True

    def take_record(self) -> None:
        if os.path.isdir(os.path.dirname(self.record)):
            with open(self.record, "w") as record:
                record.write(self._state())

    def _libraries(self) -> "list[str]":
        libraries = []
        for parent, _, names in os.walk(self.folder):
            libraries += [os.path.join(parent, name) for name in names if name.endswith(".so")]
        return sorted(libraries)

    def _state(self) -> str:
        times = [(library, os.lstat(library).st_mtime_ns) for library in self._libraries()]
        return ascii([self.toolchain, times])

    def _recorded(self) -> str:
        if not os.path.exists(self.record):
            return ""
        with open(self.record) as record:
            return record.read()


def watch(dist: Any, toolchain: str) -> None:
    """Patch the module `distutils.dist`. Every command goes through its `run_command`, whichever class it has."""
    real = dist.Distribution.run_command

    def run_command(distribution: Any, name: str) -> None:
        if name not in _BUILDING or distribution.have_run.get(name):
            real(distribution, name)
            return
        leftovers = getattr(distribution, "_mlkiln_leftovers", None)
        if leftovers is None:
            leftovers = Leftovers(_finalized(distribution, "build"), toolchain)
            leftovers.remove_if_stale()
            distribution._mlkiln_leftovers = leftovers
        if name in _COMPILING:
            command = _finalized(distribution, name)
            if getattr(command, "build_temp", None):  # a project's own class may have none
                leftovers.steer(command)
        real(distribution, name)
        if name == "build_ext":
            leftovers.take_record()

    dist.Distribution.run_command = run_command


def _finalized(distribution: Any, name: str) -> Any:
    command = distribution.get_command_obj(name)
    command.ensure_finalized()
    return command
