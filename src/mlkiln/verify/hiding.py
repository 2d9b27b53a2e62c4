"""Runs a check with MLKILN_HOME out of its sight: `python -IS hiding.py HOME KEPT... -- COMMAND...`.

That takes user namespaces, which CentOS 7 and many containers turn off. There, only the build tree is out of reach.
"""

import ctypes
import os
import sys

_NEW_NAMESPACES = 0x10000000 | 0x20000  # CLONE_NEWUSER, CLONE_NEWNS
_BIND = 0x1000 | 0x4000  # MS_BIND, MS_REC


def hide(home: str, kept: list[str]) -> None:
    """Cover `home` with an empty file system for this process, but leave the folders `kept` visible."""
    libc = ctypes.CDLL(None)
    user = os.getuid()
    group = os.getgid()
    working_folder = os.getcwd()
    if libc.unshare(_NEW_NAMESPACES) != 0:
        return
    # Stay the same user and group inside the new namespace.
    _write_setting("setgroups", "deny")
    _write_setting("uid_map", f"{user} {user} 1")
    _write_setting("gid_map", f"{group} {group} 1")
    descriptors = {path: os.open(path, os.O_PATH) for path in kept}  # they still lead there once `home` is covered
    if libc.mount(b"none", os.fsencode(home), b"tmpfs", 0, None) == 0:
        for path, descriptor in descriptors.items():
            os.makedirs(path, exist_ok=True)
            if libc.mount(f"/proc/self/fd/{descriptor}".encode(), os.fsencode(path), None, _BIND, None) != 0:
                raise OSError(f"cannot mount {path}")
    os.chdir(working_folder)  # enter it again, through the new mounts


def _write_setting(name: str, text: str) -> None:
    with open(f"/proc/self/{name}", "w") as setting:
        setting.write(text)


if __name__ == "__main__":
    separator = sys.argv.index("--")
    command = sys.argv[separator + 1 :]
    hide(home=sys.argv[1], kept=sys.argv[2:separator])
    os.execv(command[0], command)
