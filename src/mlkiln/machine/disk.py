"""The room that a disk and its quota leave, and where there may be more."""

import os
import re
import shutil
from pathlib import Path

from mlkiln.base import process

# The file system, the KiB used (with a star if that is over the quota), the soft limit and the hard limit.
_QUOTA_ROW = re.compile(r"^\s*/\S*\s+(\d+)\*?\s+(\d+)\s+(\d+)", re.MULTILINE)


def free_bytes(folder: Path) -> int:
    return min([shutil.disk_usage(folder).free, *_bytes_left_by_quotas(folder)])


def _bytes_left_by_quotas(folder: Path) -> list[int]:
    """List what each quota leaves. `quota` covers local file systems and NFS, and `lfs quota` covers Lustre."""
    mount = _mount_point(folder)
    commands = (
        ["quota", "--no-wrap", "--show-mntpoint", "--hide-device", "--filesystem-list", str(mount)],
        ["lfs", "quota", "-q", "-u", str(os.getuid()), str(mount)],
    )
    bytes_left = []
    for command in commands:
        if not shutil.which(command[0]):
            continue
        answer = process.capture(command, timeout=10)
        for used, soft, hard in _QUOTA_ROW.findall(answer.stdout):
            limit = int(hard) or int(soft)  # 0 is no limit
            if limit:
                bytes_left.append(max(0, limit - int(used)) * 1024)
    return bytes_left


def _mount_point(folder: Path) -> Path:
    return next(path for path in (folder, *folder.parents) if path.is_mount())


def scratch_folders() -> list[Path]:
    """List the usual places for scratch space that exist here and can be written."""
    candidates = []
    for variable in ("SCRATCH", "WORK", "TMPDIR"):
        if os.environ.get(variable):
            candidates.append(Path(os.environ[variable]))
    user = os.environ.get("USER", "")
    candidates += [Path(f"/scratch/{user}"), Path("/var/tmp")]
    return [folder.resolve() for folder in candidates if folder.is_dir() and os.access(folder, os.W_OK)]
