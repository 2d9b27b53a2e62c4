"""Runs at each start of a Python that has a private glibc. It imports nothing of mlkiln, and runs on 3.7.

The folder `glibc` beside the environment has the loader, the libraries and a locale.
"""

from __future__ import annotations

import atexit
import os
import sys
from typing import Any

LOADER = "ld-linux-x86-64.so.2"


def wrap(program: str, glibc: str) -> None:
    """A script takes its place. patchelf would be the other way, and breaks some programs, torch_shm_manager too."""
    import shlex

    start = " ".join(map(shlex.quote, (f"{glibc}/{LOADER}", "--library-path")))
    folders = shlex.quote(glibc) + '"${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"'
    draft = f"{program}.{os.getpid()}"
    with open(draft, "w") as script:
        script.write(f'#!/bin/sh\nexec {start} {folders} {shlex.quote(program + ".real")} "$@"\n')
    os.chmod(draft, os.stat(program).st_mode)
    os.replace(program, f"{program}.real")
    os.replace(draft, program)


def needs_a_loader(path: str) -> bool:
    if ".so" in os.path.basename(path) or path.endswith((".py", ".real")) or not os.access(path, os.X_OK):
        return False
    with open(path, "rb") as program:
        start = program.read(1 << 16)
    return start.startswith(b"\x7fELF") and f"/lib64/{LOADER}".encode() in start


def wrap_programs_of(info: str, glibc: str) -> None:
    """Of a wheel that is only for a later glibc than 2.17."""
    with open(f"{info}/WHEEL") as wheel:
        tags = [line for line in wheel if line.startswith("Tag:")]
    if any(old in tag for tag in tags for old in ("-any", "manylinux1", "manylinux201", "_2_5_", "_2_12_", "_2_17_")):
        return
    with open(f"{info}/RECORD", encoding="utf-8") as record:
        names = [line.rsplit(",", 2)[0] for line in record]
    for name in names:
        path = os.path.normpath(os.path.join(os.path.dirname(info), name))
        if needs_a_loader(path):
            wrap(path, glibc)
            with open(f"{info}/RECORD", "a", encoding="utf-8") as record:
                record.write(f"{name}.real,,\n")


def wrap_new_programs(site: str, glibc: str) -> None:
    """Installing anything changes the time of site-packages."""
    stamp, changed = f"{glibc}/wrapped", str(os.stat(site).st_mtime_ns)
    with open(stamp) as file:
        if file.read() == changed or not os.access(stamp, os.W_OK):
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
        file.write(changed)
        file.truncate()


def with_own_locale(setlocale: Any, error: type[Exception], glibc: str) -> Any:
    """The system's locales may be absent, or in an older format. LOCPATH is set only meanwhile: children inherit it."""

    def function(category: int, name: str | None = None) -> Any:
        try:
            return setlocale(category, name)
        except error:
            wanted = name or os.environ.get("LC_ALL") or os.environ.get("LANG") or ""
            if "LOCPATH" in os.environ or not wanted.lower().replace("-", "").endswith(".utf8"):
                raise
        os.environ["LOCPATH"] = f"{glibc}/locale"
        try:
            return setlocale(category, "C.UTF-8")
        finally:
            del os.environ["LOCPATH"]

    return function


def start() -> None:
    locale: Any = __import__("_locale")
    site, glibc = (
        os.path.dirname(os.path.realpath(__file__)),
        os.path.join(os.path.dirname(os.path.realpath(sys.prefix)), "glibc"),
    )
    locale.setlocale = with_own_locale(locale.setlocale, locale.Error, glibc)
    wrap_new_programs(site, glibc)
    atexit.register(wrap_new_programs, site, glibc)  # this process may be pip
