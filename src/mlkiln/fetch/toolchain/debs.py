"""Reads Debian packages without dpkg, and without decompressing what is not wanted."""

import io
import tarfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import xz
from xz.io import IOProxy

from mlkiln.base.errors import StepFailed

_AR_MAGIC = b"!<arch>\n"
_AR_HEADER = 60


@contextmanager
def open_deb(package: Path) -> Iterator[tarfile.TarFile]:
    """The files that the package installs. Whole blocks are skipped: most of nvidia-cuda-dev is static libraries."""
    with package.open("rb") as file:
        file.seek(len(_AR_MAGIC))
        while header := file.read(_AR_HEADER):
            start, size = file.tell(), int(header[48:58])
            if header[:16].rstrip(b" /") == b"data.tar.xz":
                with xz.open(IOProxy(file, start, start + size)) as data, tarfile.open(fileobj=data, mode="r:") as tar:  # type: ignore[call-overload]
                    yield tar
                return
            file.seek(size + size % 2, io.SEEK_CUR)
    raise StepFailed(f"{package.name} is not a Debian package with a data.tar.xz.")
