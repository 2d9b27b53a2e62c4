"""Runs at each start of Python in an environment with a private glibc. It imports nothing of mlkiln, and runs on 3.6.

That Python starts on the system's glibc, and stays there if that is new enough: the system's own libraries, such as
libGL and MPI, may load on no older one. Otherwise it starts again, as the Python that has the private glibc.
The folder `glibc` beside the environment has the loader and the libraries.
"""

import atexit
import os
import posix
import sys

LOADER = "ld-linux-x86-64.so.2"
PLAIN_PYTHON_FOLDER = "python/libexec"  # in a version of an installation; the one in python/bin has the private glibc
# The private libc looks for its locales and character sets under /dev/fd/N. Variables would reach other programs too.
DATA_DESCRIPTOR = 900
# Parts of the tags of wheels that run with glibc 2.17.
_OLD_GLIBC_TAGS = ("-any", "manylinux1", "manylinux201", "_2_5_", "_2_12_", "_2_17_")


def is_new_enough(version: str) -> bool:
    """Tell whether the glibc that this process runs on is at least that version."""
    running = (os.confstr("CS_GNU_LIBC_VERSION") or "").partition(" ")[2]
    return list(map(int, running.split(".")[:2])) >= list(map(int, version.split(".")))


def start_again(python: str, glibc: str) -> None:
    """Replace this process by another Python, which gets the very same arguments, argv[0] included, and variables."""
    with open("/proc/self/cmdline", "rb") as file:
        argv = file.read().split(b"\0")[:-1]
    with open("/proc/self/environ", "rb") as file:  # unlike os.environ, it lacks the LC_CTYPE that Python may have set
        entries = [entry.partition(b"=") for entry in file.read().split(b"\0")]
    variables = {name: value for name, _, value in entries if name}
    try:
        if not os.path.lexists(f"/dev/fd/{DATA_DESCRIPTOR}"):
            os.dup2(os.open(glibc, os.O_RDONLY), DATA_DESCRIPTOR)  # conda's older Pythons have no O_PATH
    except OSError:  # a very low limit on open files, with which Python itself still works
        pass
    os.execve(python, argv, variables)


def keep_data_from_children(glibc: str) -> None:
    if os.path.realpath(f"/proc/self/fd/{DATA_DESCRIPTOR}") == glibc:
        os.set_inheritable(DATA_DESCRIPTOR, False)


def confstr_for_installers(version: str, name: "str | int") -> "str | None":
    """Stand in for os.confstr: tell `packaging` the private glibc's version, and all others the truth.

    So pip and uv choose the same wheels on every machine. PEP 600's module `_manylinux` would be the other way, but uv
    takes no manylinux wheel at all once that refuses the running glibc.
    """
    caller = sys._getframe(1).f_globals.get("__name__", "")
    if name == "CS_GNU_LIBC_VERSION" and "packaging" in caller.split("."):
        return f"glibc {version}"
    return posix.confstr(name)


def wrapper(program: str, glibc: str, minor: str) -> bytes:
    """Return a script that starts a program with the private loader, where the system's glibc is older than 2.MINOR."""
    way = os.path.relpath(glibc, os.path.dirname(program))
    lines = [
        "#!/bin/sh",
        'self=$(command -p readlink -f -- "$0")',
        f'if (v=$(command -p getconf GNU_LIBC_VERSION); [ "${{v#glibc 2.}}" -ge {minor} ]) 2>/dev/null; then',
        '    exec "$self.real" "$@"',
        "fi",
        f"glibc=${{self%/*}}/{way}",
        f'exec "$glibc/{LOADER}" --library-path "$glibc${{LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}}" "$self.real" "$@"',
    ]
    return os.fsencode("\n".join(lines) + "\n")


def wrap(program: str, glibc: str, version: str) -> None:
    """Replace a program by its wrapper.

    patchelf would be the other way, but it breaks some programs, such as torch_shm_manager.
    """
    draft = f"{program}.{os.getpid()}"
    with open(draft, "wb") as script:
        script.write(wrapper(program, glibc, version.partition(".")[2]))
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


def wrap_programs_of(info: str, glibc: str, version: str) -> None:
    """Wrap the programs of an installed wheel, if it is only for a later glibc than 2.17."""
    if runs_with_old_glibc(info):
        return
    with open(f"{info}/RECORD", encoding="utf-8") as record:
        lines = record.read().splitlines()
    added = []
    for line in lines:
        name = line.rsplit(",", 2)[0]
        path = os.path.normpath(os.path.join(os.path.dirname(info), name))
        if needs_a_loader(path):
            wrap(path, glibc, version)
            added.append(f"{name}.real,,")  # so that pip uninstalls it too
    if added:  # as a new file, since another version may share the old one
        with open(f"{info}/RECORD.draft", "w", encoding="utf-8") as record:
            record.write("\n".join([*lines, *added, ""]))
        os.chmod(f"{info}/RECORD.draft", os.stat(f"{info}/RECORD").st_mode)
        os.replace(f"{info}/RECORD.draft", f"{info}/RECORD")


def wrap_new_programs(site: str, glibc: str, version: str) -> None:
    """Wrap the programs of every wheel, if anything was installed since the last time.

    Installing anything changes the time of site-packages.
    """
    stamp = f"{glibc}/wrapped"
    site_time = str(os.stat(site).st_mtime_ns)
    with open(stamp) as file:
        if file.read() == site_time or not os.access(stamp, os.W_OK):
            return
    try:
        descriptor = os.open(stamp, os.O_RDWR)
    except OSError:  # squashfuse calls every file writable
        return
    import contextlib
    import fcntl

    with open(descriptor, "r+") as file:
        with contextlib.suppress(OSError):  # a file system without locks
            fcntl.flock(file, fcntl.LOCK_EX)
        for name in os.listdir(site):
            if name.endswith(".dist-info"):
                with contextlib.suppress(OSError):
                    wrap_programs_of(f"{site}/{name}", glibc, version)
        file.write(site_time)
        file.truncate()


def start(version: str) -> None:
    """`version` is that of the private glibc."""
    site = os.path.dirname(os.path.realpath(__file__))
    root = os.path.normpath(f"{site}/../../../..")
    glibc = f"{root}/glibc"
    folder, name = os.path.split(os.path.realpath("/proc/self/exe"))
    # Under -S, or in another program, this is called when work has been done, which must not be done twice.
    if folder == f"{root}/{PLAIN_PYTHON_FOLDER}" and not sys.flags.no_site and not is_new_enough(version):
        start_again(f"{root}/python/bin/{name}", glibc)
    keep_data_from_children(glibc)
    if folder in (f"{root}/{PLAIN_PYTHON_FOLDER}", f"{root}/python/bin"):
        # A virtual environment that is made from this one lacks this hook, so it needs the private glibc outright.
        vars(sys)["_base_executable"] = f"{root}/python/bin/{name}"
        vars(os)["confstr"] = __import__("_functools").partial(confstr_for_installers, version)  # functools is slow
    wrap_new_programs(site, glibc, version)
    atexit.register(wrap_new_programs, site, glibc, version)  # this process may be pip
