"""Runs at each start of a Python that has a private glibc. It imports nothing of mlkiln, and runs on 3.7.

The folder `glibc` beside the environment has the loader, the libraries and a locale.
"""

from __future__ import annotations

import atexit
import os
import sys
from typing import Any

LOADER = "ld-linux-x86-64.so.2"
# Parts of the tags of wheels that run with glibc 2.17.
_OLD_GLIBC_TAGS = ("-any", "manylinux1", "manylinux201", "_2_5_", "_2_12_", "_2_17_")


def wrap(program: str, glibc: str) -> None:
    """Replace a program by a script that starts it with the private loader.

    patchelf would be the other way, but it breaks some programs, such as torch_shm_manager.
    """
    import shlex

    loader = shlex.quote(f"{glibc}/{LOADER}")
    folders = shlex.quote(glibc) + '"${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"'
    real_program = shlex.quote(f"{program}.real")
    draft = f"{program}.{os.getpid()}"
    with open(draft, "w") as script:
        script.write(f'#!/bin/sh\nexec {loader} --library-path {folders} {real_program} "$@"\n')
    os.chmod(draft, os.stat(program).st_mode)
    os.replace(program, f"{program}.real")
    os.replace(draft, program)


def needs_a_loader(path: str) -> bool:
    """Tell whether a file is a program that the system's loader would start."""
    if ".so" in os.path.basename(path) or path.endswith((".py", ".real")) or not os.access(path, os.X_OK):
        return False
    with open(path, "rb") as program:
        start = program.read(1 << 16)
    return start.startswith(b"\x7fELF") and f"/lib64/{LOADER}".encode() in start


def runs_with_old_glibc(info: str) -> bool:
    """Tell whether a tag in this .dist-info says that the wheel runs with glibc 2.17."""
    with open(f"{info}/WHEEL") as wheel:
        tags = "".join(line for line in wheel if line.startswith("Tag:"))
    return any(part in tags for part in _OLD_GLIBC_TAGS)


def wrap_programs_of(info: str, glibc: str) -> None:
    """Wrap the programs of an installed wheel, if it is only for a later glibc than 2.17."""
    if runs_with_old_glibc(info):
        return
    with open(f"{info}/RECORD", encoding="utf-8") as record:
        names = [line.rsplit(",", 2)[0] for line in record]
    for name in names:
        path = os.path.normpath(os.path.join(os.path.dirname(info), name))
        if needs_a_loader(path):
            wrap(path, glibc)
            with open(f"{info}/RECORD", "a", encoding="utf-8") as record:
                record.write(f"{name}.real,,\n")  # so that pip uninstalls it too


def wrap_new_programs(site: str, glibc: str) -> None:
    """Wrap the programs of every wheel, if anything was installed since the last time.

    Installing anything changes the time of site-packages.
    """
    stamp = f"{glibc}/wrapped"
    site_time = str(os.stat(site).st_mtime_ns)
    with open(stamp) as file:
        if file.read() == site_time or not os.access(stamp, os.W_OK):
            return
    import contextlib
    import fcntl

    with open(stamp, "r+") as file:
        with contextlib.suppress(OSError):  # a file system without locks
            fcntl.flock(file, fcntl.LOCK_EX)
        for name in os.listdir(site):
            if name.endswith(".dist-info"):
                with contextlib.suppress(OSError):
                    wrap_programs_of(f"{site}/{name}", glibc)
        file.write(site_time)
        file.truncate()


def with_own_locale(setlocale: Any, error: type[Exception], glibc: str) -> Any:
    """Return a setlocale that falls back on the private C.UTF-8 when a UTF-8 locale cannot be loaded.

    The system's locales may be absent, or in an older format. LOCPATH is set only meanwhile: children inherit it.
    """

    def function(category: int, name: str | None = None) -> Any:
        try:
            return setlocale(category, name)
        except error:
            wanted = name or os.environ.get("LC_ALL") or os.environ.get("LANG") or ""
            is_utf8 = wanted.lower().replace("-", "").endswith(".utf8")
            if "LOCPATH" in os.environ or not is_utf8:
                raise
        os.environ["LOCPATH"] = f"{glibc}/locale"
        try:
            return setlocale(category, "C.UTF-8")
        finally:
            del os.environ["LOCPATH"]

    return function


def start() -> None:
    locale: Any = __import__("_locale")
    site = os.path.dirname(os.path.realpath(__file__))
    glibc = os.path.join(os.path.dirname(os.path.realpath(sys.prefix)), "glibc")
    locale.setlocale = with_own_locale(locale.setlocale, locale.Error, glibc)
    wrap_new_programs(site, glibc)
    atexit.register(wrap_new_programs, site, glibc)  # this process may be pip
