"""Where entries are read from: a folder, or a static web server that serves one."""

import os
import stat
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from mlkiln.base.artifact import Artifact
from mlkiln.base.credentials import without_credentials
from mlkiln.base.errors import Unavailable
from mlkiln.base.files import copy_file, file_digest, link_or_copy
from mlkiln.base.source_folder import WHEELHOUSE_INDEX
from mlkiln.fetch.supplier import Supplier

LARGEST_TEXT = 20_000_000  # bytes of an index, a listing or a lock. PyTorch's lock has under 100,000


@dataclass(frozen=True)
class Folder:
    path: Path

    def __str__(self) -> str:
        return str(self.path)

    def names(self) -> list[str]:
        try:
            return sorted(os.listdir(self.path))
        except FileNotFoundError:
            return []
        except OSError as error:
            raise Unavailable(f"{self.path}: {error.strerror}") from None

    def read(self, entry: str, file: str) -> bytes | None:
        path = self.path / entry / file
        if not path.is_file():
            return None
        with path.open("rb") as content:
            return content.read(LARGEST_TEXT)

    def read_own(self, entry: str, file: str) -> bytes | None:
        """Read a file that only this user can have written. Return None for any other."""
        path = self.path / entry / file
        if not path.is_file() or path.is_symlink() or path.parent.is_symlink():
            return None
        with open(os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK), "rb") as content:
            status = os.fstat(content.fileno())
            if status.st_uid != os.geteuid() or status.st_mode & (stat.S_IWGRP | stat.S_IWOTH):
                return None
            return content.read(LARGEST_TEXT)

    def url(self, entry: str, file: str) -> str:
        return (self.path / entry / file).as_uri()

    def bring(self, entry: str, file: Artifact, destination: Path) -> None:
        """The copy is what is checked, since others may be able to replace the original."""
        origin = self.path / entry / file.file
        if not (origin.is_file() and os.access(origin, os.R_OK)):
            raise Unavailable(f"{file.file} is missing, or cannot be read")
        copy_file(origin, destination)
        if file_digest(destination) != file.sha256:
            destination.unlink()
            raise Unavailable(f"{file.file} was changed, or is cut short")


@dataclass(frozen=True, eq=False)
class Server:
    base: str
    supplier: Supplier

    def __str__(self) -> str:
        return without_credentials(self.base)

    def names(self) -> list[str]:
        index = self._get(f"{self.base}/{WHEELHOUSE_INDEX}")
        if index is None:
            raise Unavailable(f"{self} has no {WHEELHOUSE_INDEX}")
        return index.decode("utf-8-sig", errors="replace").split()

    def read(self, entry: str, file: str) -> bytes | None:
        return self._get(self.url(entry, file))

    def read_own(self, entry: str, file: str) -> None:
        return None

    def url(self, entry: str, file: str) -> str:
        return f"{self.base}/{quote(entry)}/{quote(file)}"

    def bring(self, entry: str, file: Artifact, destination: Path) -> None:
        link_or_copy(self.supplier.get(file), destination)

    def _get(self, url: str) -> bytes | None:
        site = self.supplier.site
        try:
            return site.downloader("url").part(site.settings.rewritten(url), 0, LARGEST_TEXT).content
        except Unavailable as error:
            if error.http_status == 404:
                return None
            if error.http_status == 416:  # the file is empty
                return b""
            raise


Place = Folder | Server
