"""The room that a disk and its quota leave, and where there may be more."""

import os
import re
import shutil
from pathlib import Path

from mlkiln.base import process


def free_bytes(folder: Path) -> int:
    return min([shutil.disk_usage(folder).free, *_quota_rooms(folder)])


def _quota_rooms(folder: Path) -> list[int]:
    """`quota` covers local file systems and NFS, `lfs quota` Lustre. Both print: file system, KiB used, soft, hard."""
    mount = next(path for path in (folder, *folder.parents) if path.is_mount())
    commands = (
        ["quota", "--no-wrap", "--show-mntpoint", "--hide-device", "--filesystem-list", str(mount)],
        ["lfs", "quota", "-q", "-u", str(os.getuid()), str(mount)],
    )
    rooms = []
    for command in commands:
        if shutil.which(command[0]):
            for row in re.finditer(
                r"^\s*/\S*\s+(\d+)\*?\s+(\d+)\s+(\d+)", process.capture(command, timeout=10).stdout, re.M
            ):
                used, soft, hard = map(int, row.groups())
                rooms += [max(0, (hard or soft) - used) * 1024] if hard or soft else []
    return rooms


def scratch_folders() -> list[Path]:
    user = os.environ.get("USER", "")
    named = [os.environ.get(name, "") for name in ("SCRATCH", "WORK", "TMPDIR")]
    folders = map(Path, filter(None, [*named, f"/scratch/{user}", "/var/tmp"]))
    return [folder.resolve() for folder in folders if folder.is_dir() and os.access(folder, os.W_OK)]
