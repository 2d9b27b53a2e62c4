"""Runs a check with MLKILN_HOME out of its sight: `python -IS hiding.py HOME KEPT... -- COMMAND...`.

That takes user namespaces, which CentOS 7 and many containers turn off. There, only the build tree is out of reach.
"""

import ctypes
import os
import sys

_NEW_NAMESPACES = 0x10000000 | 0x20000  # CLONE_NEWUSER, CLONE_NEWNS
_BIND = 0x1000 | 0x4000  # MS_BIND, MS_REC


def hide(home: str, kept: list[str]) -> None:
    libc, user, group, folder = ctypes.CDLL(None), os.getuid(), os.getgid(), os.getcwd()
    if libc.unshare(_NEW_NAMESPACES):
        return
    for name, text in (("setgroups", "deny"), ("uid_map", f"{user} {user} 1"), ("gid_map", f"{group} {group} 1")):
        with open(f"/proc/self/{name}", "w") as setting:
            setting.write(text)
    descriptors = {path: os.open(path, os.O_PATH) for path in kept}
    if libc.mount(b"none", os.fsencode(home), b"tmpfs", 0, None) == 0:
        for path, descriptor in descriptors.items():
            os.makedirs(path, exist_ok=True)
            if libc.mount(f"/proc/self/fd/{descriptor}".encode(), os.fsencode(path), None, _BIND, None):
                raise OSError(f"cannot mount {path}")
    os.chdir(folder)


if __name__ == "__main__":
    end = sys.argv.index("--")
    hide(sys.argv[1], sys.argv[2:end])
    os.execv(sys.argv[end + 1], sys.argv[end + 1 :])
