"""Reads a wheel. Each library passes through a temporary file that has no name, so no member's path is ever used."""

import errno
import shutil
import tempfile
import zipfile
import zlib
from pathlib import Path
from typing import IO

from mlkiln.base.errors import BadInput
from mlkiln.binary.elf import HEADER_SIZE, platform_of
from mlkiln.inspection.subject import LARGEST_RECORD, Subject, is_library_name, is_record_name

_CHUNK = 1 << 20
# RuntimeError is zipfile's answer to an encrypted member and to an unknown compression.
DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, UnicodeError)


def read_wheel(path: Path) -> Subject:
    subject = Subject(str(path), is_wheel=True)
    try:
        with zipfile.ZipFile(path) as archive:
            # The metadata comes last, because it has the last word on the version.
            for member in sorted(archive.infolist(), key=lambda member: ".dist-info/" in member.filename):
                _read_member(archive, member, subject)
    except DAMAGE as error:
        raise _damaged(path, error) from None
    except OSError as error:
        if error.errno == errno.EINVAL:  # an offset that points before the start of the file
            raise _damaged(path, error) from None
        raise
    # pip goes by the tag in the file's name, which ends in PYTHON-ABI-PLATFORM.
    subject.tags.append("-".join(path.stem.split("-")[-3:]))
    return subject.of_one_platform()


def _damaged(path: Path, error: Exception) -> BadInput:
    reason = str(error) or "it ends early"
    if "not a zip file" in reason:
        reason = "its list of members is missing"
    return BadInput(f"{path} is truncated or damaged: {reason}.", "Download or copy it again.")


def _read_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo, subject: Subject) -> None:
    name = member.filename
    if is_record_name(name):
        with archive.open(member) as content:
            subject.add_record(name, content.read(LARGEST_RECORD))
    elif is_library_name(name):
        with archive.open(member) as content:
            header = content.read(HEADER_SIZE)
            if not platform_of(header):
                subject.foreign.append(name)
                return
            with tempfile.TemporaryFile() as scratch:
                _unpack(header, content, scratch, member)
                subject.add_library(name, scratch)


def _unpack(header: bytes, rest: IO[bytes], scratch: IO[bytes], member: zipfile.ZipInfo) -> None:
    """Write a member to the scratch file. Its first bytes, `header`, have been read already."""
    folder = tempfile.gettempdir()
    no_room = BadInput(
        f"Reading {member.filename} takes {member.file_size >> 20} MB in {folder}, which has less space free.",
        "Set TMPDIR to a folder with more room.",
    )
    if member.file_size > shutil.disk_usage(folder).free:
        raise no_room
    try:
        scratch.write(header)
        shutil.copyfileobj(rest, scratch, _CHUNK)
        scratch.flush()
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise no_room from None
        raise
