"""Reads the Python files of a release. Of a wheel on a server, only its directory and the wanted files are fetched."""

import io
import os
import re
import tarfile
import zipfile
import zlib
from collections.abc import Mapping
from pathlib import Path

from mlkiln.base.errors import Unavailable
from mlkiln.base.names import ReleaseFiles
from mlkiln.base.resolution import Link
from mlkiln.fetch.download import Downloader, local_path
from mlkiln.fetch.site import Site
from mlkiln.project.extensions import extensions_in
from mlkiln.project.tree import ProjectTree

_AT_ONCE = 1 << 17  # bytes
_LARGEST_SOURCE = 30_000_000  # a tar file has no directory, so it is fetched whole
_CODE = (".py", ".pyi", ".pyx")
_INSTALLED_AT_THE_TOP = re.compile(r"^[^/]+\.data/(purelib|platlib)/")
_FOLDERS_OF_PACKAGES = re.compile(r"^(src|lib|python|py)/")
_DAMAGE = (zipfile.BadZipFile, tarfile.TarError, zlib.error, EOFError)


def files_at(link: Link, site: Site) -> ReleaseFiles:
    """Raise Unavailable if the file cannot be had in parts and is large, or is damaged."""
    if link.url.startswith("file:"):
        return files_in(local_path(link.url))
    remote = _RemoteFile(link.url, site.downloader("pypi"))
    if not link.file.endswith(".whl") and remote.size > _LARGEST_SOURCE:
        raise Unavailable(f"{link.file} is too large to look into.")
    return _of_an_archive(link.file, remote if link.file.endswith(".whl") else io.BytesIO(remote.read()))


def files_in(path: Path, subfolder: str = "") -> ReleaseFiles:
    """Read a wheel, an archive of a source, or a source folder. `subfolder` is that of the project in a source."""
    if not path.is_dir():
        return _of_an_archive(path.name, path, subfolder)
    top = path / subfolder
    return _of_a_source({f"top/{file}": (top / file).read_bytes() for file in ProjectTree(top).code}, "")


def _of_an_archive(name: str, archive: "Path | io.BytesIO | _RemoteFile", subfolder: str = "") -> ReleaseFiles:
    try:
        if name.endswith(".whl"):
            return _of_a_wheel(name, zipfile.ZipFile(archive))
        if name.endswith(".zip"):
            with zipfile.ZipFile(archive) as source:
                contents = {path: source.read(path) for path in source.namelist() if path.endswith(_CODE)}
            return _of_a_source(contents, subfolder)
        return _of_a_source(_in_a_tar(archive), subfolder)
    except _DAMAGE:
        raise Unavailable(f"{name} is damaged.") from None


def _of_a_wheel(name: str, wheel: zipfile.ZipFile) -> ReleaseFiles:
    places = {_INSTALLED_AT_THE_TOP.sub("", path): path for path in wheel.namelist()}

    def read(path: str) -> bytes:
        try:
            return wheel.read(places[path])
        except _DAMAGE:
            raise Unavailable(f"{name} is damaged.") from None

    return ReleaseFiles(places, read)


def _in_a_tar(archive: "Path | io.BytesIO | _RemoteFile") -> dict[str, bytes]:
    contents = {}
    with tarfile.open(archive) if isinstance(archive, Path) else tarfile.open(fileobj=archive) as source:
        for member in source:
            if member.isfile() and member.name.endswith(_CODE) and (stream := source.extractfile(member)):
                contents[member.name] = stream.read()
    return contents


def _of_a_source(contents: Mapping[str, bytes], subfolder: str) -> ReleaseFiles:
    """Take off the folder that holds it all and the one that holds its packages, and add what its build compiles."""
    files = {}
    for path, content in contents.items():
        inner = path.removeprefix("./").partition("/")[2].removeprefix(f"{subfolder}/")
        files[_FOLDERS_OF_PACKAGES.sub("", inner)] = content
    for module in extensions_in(files.get("setup.py", b"").decode(errors="replace")):
        files[f"{module.replace('.', '/')}.so"] = b""
    return ReleaseFiles(files, files.__getitem__)


class _RemoteFile(io.RawIOBase):
    """A file on a server, read by HTTP's ranges."""

    def __init__(self, url: str, downloader: Downloader) -> None:
        self._url = url
        self._downloader = downloader
        self._position = 0
        self._part = downloader.part(url, -_AT_ONCE)
        self.size = self._part.size_of_the_file

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        origins = {os.SEEK_SET: 0, os.SEEK_CUR: self._position, os.SEEK_END: self.size}
        self._position = max(0, origins[whence] + offset)
        return self._position

    def read(self, size: int | None = -1) -> bytes:
        start = self._position
        end = self.size if size is None or size < 0 else min(self.size, start + size)
        if start >= end:
            return b""
        if start < self._part.start or end > self._part.start + len(self._part.content):
            self._part = self._downloader.part(self._url, start, max(end - start, _AT_ONCE))
        self._position = end
        return self._part.content[start - self._part.start : end - self._part.start]
