"""A place like CentOS 7: its real glibc 2.17, an ordinary user, and no compiler or CUDA.

The kernel is this machine's, and the system's libstdc++ is GCC 7's, the oldest that conda-forge has.
"""

import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest

from mlkiln.base.paths import Home
from mlkiln.fetch import conda
from mlkiln.fetch.supplier import Supplier
from mlkiln.fetch.toolchain.prefixes import ensure_prefix

_PROGRAMS = ["bubblewrap", "bash", "coreutils", "sed", "grep", "python 3.11.*", "pip"]
_SYSTEM = ["sysroot_linux-64 2.17.*", "libstdcxx-ng 7.3.*", "libgcc-ng 7.3.*"]
_NETWORK_FILES = ("/etc/resolv.conf", "/etc/hosts", "/etc/ssl")


@dataclass
class Glibc217:
    programs: Path
    lib64: Path

    @classmethod
    def create(cls, folder):
        home = Home(folder)

        def installed(name, specs, finish):
            def install(prefix):
                supplier = Supplier(home)
                conda.install([supplier.get(package) for package in supplier.solve_conda(specs, "2.17")], prefix)
                finish(prefix)

            return ensure_prefix(home, home.prefixes / name, install)

        def gather_libraries(prefix):
            shutil.copytree(prefix / "x86_64-conda-linux-gnu/sysroot/lib64", prefix / "system", symlinks=True)
            for library in (prefix / "lib/libstdc++.so.6", prefix / "lib/libgcc_s.so.1", programs / "lib/libz.so.1"):
                shutil.copy(library, prefix / "system")

        programs = installed("programs", _PROGRAMS, lambda prefix: (prefix / "bin/sh").symlink_to("bash"))
        place = cls(programs, installed("system", _SYSTEM, gather_libraries) / "system")
        trial = place.run("true", cwd=folder, check=False)
        if trial.returncode:
            pytest.skip(f"the glibc 2.17 sandbox needs user namespaces: {trial.stderr}")
        return place

    def run(self, *command, cwd, binds=(), network=False, env=None, check=True):
        """Only `cwd` and `binds` are visible of this machine."""
        argv = [self.programs / "bin/bwrap", "--unshare-user", "--uid", "1000", "--gid", "1000", "--die-with-parent"]
        argv += ["--proc", "/proc", "--dev", "/dev", "--ro-bind", "/sys", "/sys", "--tmpfs", "/tmp"]
        argv += ["--dir", "/home/user", "--ro-bind", self.programs, self.programs]
        argv += ["--ro-bind", self.lib64, "/lib64", "--symlink", "/lib64", "/usr/lib64"]
        argv += ["--symlink", self.programs / "bin", "/bin", "--symlink", self.programs / "bin", "/usr/bin"]
        for file in _NETWORK_FILES if network else ():
            argv += ["--ro-bind-try", file, file]
        argv += [] if network else ["--unshare-net"]
        for folder in (cwd, *binds):
            argv += ["--bind", folder, folder]
        for name, value in ({"PATH": "/bin", "HOME": "/home/user"} | (env or {})).items():
            argv += ["--setenv", name, value]
        done = subprocess.run([*map(str, [*argv, "--chdir", cwd, *command])], capture_output=True, text=True)
        assert not (check and done.returncode), done.stdout + done.stderr
        return done
