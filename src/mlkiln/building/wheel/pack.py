"""Packs a folder as a wheel, the same bytes every time: `python pack.py FOLDER WHEEL`.

It runs under the locked Python, which may be as old as 3.7, because another zlib may compress differently.
"""

from __future__ import annotations

import base64
import csv
import hashlib
import io
import os
import stat
import sys
import zipfile
from pathlib import Path


def member(name: str, executable: bool) -> zipfile.ZipInfo:
    info = zipfile.ZipInfo(name)  # dated 1980-01-01
    info.compress_type = zipfile.ZIP_DEFLATED
    info.external_attr = (stat.S_IFREG | (0o755 if executable else 0o644)) << 16
    return info


def add(wheel: zipfile.ZipFile, path: Path, name: str) -> tuple[str, str, int]:
    """Returns the file's row for RECORD."""
    status = path.stat()
    info = member(name, bool(status.st_mode & stat.S_IXUSR))
    info.file_size = status.st_size  # tells zipfile whether it needs ZIP64
    digest = hashlib.sha256()
    with path.open("rb") as content, wheel.open(info, "w") as packed:
        for chunk in iter(lambda: content.read(1 << 20), b""):
            digest.update(chunk)
            packed.write(chunk)
    return name, "sha256=" + base64.urlsafe_b64encode(digest.digest()).decode().rstrip("="), status.st_size


def pack(folder: Path, destination: Path) -> None:
    record = next(folder.glob("*.dist-info")).name + "/RECORD"
    names = [str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file()]
    names.sort(key=lambda name: (".dist-info/" in name, name))
    draft = destination.with_suffix(".draft")
    with zipfile.ZipFile(draft, "w") as wheel:
        rows = io.StringIO()
        writer = csv.writer(rows, lineterminator="\n")
        writer.writerows(add(wheel, folder / name, name) for name in names if name != record)
        writer.writerow((record, "", ""))
        wheel.writestr(member(record, False), rows.getvalue())
    os.replace(draft, destination)


if __name__ == "__main__":
    pack(Path(sys.argv[1]), Path(sys.argv[2]))
