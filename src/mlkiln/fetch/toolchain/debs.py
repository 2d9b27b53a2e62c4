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
_AR_NAME = slice(0, 16)  # the fields of a member's header
_AR_SIZE = slice(48, 58)


@contextmanager
def open_deb(package: Path) -> Iterator[tarfile.TarFile]:
    """Open the tar archive of the files that the package installs.

    Whole blocks that are not read are skipped, which matters since most of nvidia-cuda-dev is static libraries.
    """
    with package.open("rb") as file:
        file.seek(len(_AR_MAGIC))
        while header := file.read(_AR_HEADER):
            start = file.tell()
            size = int(header[_AR_SIZE])
            if header[_AR_NAME].rstrip(b" /") == b"data.tar.xz":
                member = IOProxy(file, start, start + size)
                with xz.open(member) as data, tarfile.open(fileobj=data, mode="r:") as tar:  # type: ignore[call-overload]
                    yield tar
                return
            file.seek(size + size % 2, io.SEEK_CUR)  # a member is padded to an even size
    raise StepFailed(f"{package.name} is not a Debian package with a data.tar.xz.")
