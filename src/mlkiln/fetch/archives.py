"""Unpacks archives. Nothing is written outside the folder given, and no link leads out of it."""

import errno
import lzma
import os
import shutil
import stat
import tarfile
import zipfile
import zlib
from pathlib import Path, PurePosixPath
from typing import IO

from mlkiln.base.errors import BadInput
from mlkiln.base.files import walk

# zipfile raises RuntimeError for encryption and for compression that it lacks.
_DAMAGED = (tarfile.TarError, zipfile.BadZipFile, EOFError, lzma.LZMAError, zlib.error, RuntimeError, ValueError)
# gzip and bz2 report damage as an OSError with no number. A full disk is not the archive's fault.
_MEMBERS_COLLIDE = (None, errno.EEXIST, errno.EISDIR, errno.ENOTDIR, errno.ENOENT, errno.ELOOP, errno.ENAMETOOLONG)


def unpack(archive: Path, folder: Path) -> None:
    """Unpack a tar file with any usual compression, a zip file, a wheel or a conda package.

    The owners of files are not restored.
    """
    folder.mkdir(parents=True, exist_ok=True)
    extraction = _Extraction(archive, folder.resolve())
    try:
        if archive.name.endswith(".conda"):
            from mlkiln.fetch import conda

            conda.extract(archive, folder)
            extraction.adopt_links()
        elif tarfile.is_tarfile(archive):
            extraction.from_tar()
        else:
            extraction.from_zip()
    except (*_DAMAGED, OSError) as error:
        if isinstance(error, OSError) and error.errno not in _MEMBERS_COLLIDE:
            raise
        raise BadInput(f"{archive} is not a whole tar or zip archive: {error}.", "Get a new copy of it.") from None
    finally:
        escaping = extraction.remove_escaping_links()
    if escaping:
        raise extraction.refusal(escaping[0])


def only_folder(folder: Path) -> Path:
    """Return the single top folder that most archives have, or `folder` itself."""
    entries = list(folder.iterdir())
    if len(entries) == 1 and entries[0].is_dir() and not entries[0].is_symlink():
        return entries[0]
    return folder


class _Extraction:
    def __init__(self, archive: Path, root: Path) -> None:
        self._archive = archive
        self._root = root
        self._links: list[Path] = []

    def from_tar(self) -> None:
        with tarfile.open(self._archive) as tar:
            for member in tar:
                path = self._place(member.name)
                if member.isdir():
                    path.mkdir(exist_ok=True)
                elif member.issym():
                    self._link(path, member.linkname)
                elif member.islnk():
                    self._copy_hard_link(member, path)
                elif member.isfile():
                    content = tar.extractfile(member)
                    if content:
                        _write(path, content, member.mode)

    def _copy_hard_link(self, member: tarfile.TarInfo, path: Path) -> None:
        original = self._inside(self._place(member.linkname), member.name)
        if original != path:
            path.unlink(missing_ok=True)
            shutil.copy(original, path)

    def from_zip(self) -> None:
        with zipfile.ZipFile(self._archive) as archive:
            for member in archive.infolist():
                path = self._place(member.filename)
                mode = member.external_attr >> 16  # the upper half holds the Unix mode
                if member.is_dir():
                    path.mkdir(exist_ok=True)
                elif stat.S_ISLNK(mode):
                    self._link(path, os.fsdecode(archive.read(member)))
                else:
                    with archive.open(member) as content:
                        _write(path, content, mode)

    def adopt_links(self) -> None:
        """Note the links that another extractor has made, so that they are checked too."""
        self._links = [path for path in walk(self._root, skip=set()) if path.is_symlink()]

    def remove_escaping_links(self) -> list[str]:
        """Remove the links that lead out of the folder, and return their names.

        This is done last, because a later link can change where an earlier one leads.
        """
        escaping = [path for path in self._links if path.is_symlink() and self._escapes(path)]
        for path in escaping:
            path.unlink(missing_ok=True)
        return [str(path.relative_to(self._root)) for path in escaping]

    def _escapes(self, link: Path) -> bool:
        """Tell whether any step of a link's target lies outside the folder.

        A link that leaves and comes back escapes too, once the folder has been moved.
        """
        step = link.parent
        for part in Path(os.readlink(link)).parts:
            step = step / part
            if not Path(os.path.realpath(step)).is_relative_to(self._root):
                return True
        return False

    def _link(self, path: Path, target: str) -> None:
        path.unlink(missing_ok=True)
        path.symlink_to(target)
        self._links.append(path)

    def _place(self, name: str) -> Path:
        """Return where a member is to be written, and make the folders above it."""
        if name.startswith("/") or ".." in PurePosixPath(name).parts:
            raise self.refusal(name)
        path = self._root / name
        if path == self._root:
            return path
        parent = self._inside(path.parent, name)
        parent.mkdir(parents=True, exist_ok=True)
        return parent / path.name

    def _inside(self, path: Path, name: str) -> Path:
        """Return the path with its links resolved. Refuse the member `name` if that lies outside the folder."""
        real = Path(os.path.realpath(path))
        if not real.is_relative_to(self._root):
            raise self.refusal(name)
        return real

    def refusal(self, name: str) -> BadInput:
        return BadInput(
            f"{self._archive.name} is refused: its member {name!r} leads outside the folder it is unpacked into.",
            "Use an archive with only relative paths and links.",
        )


def _write(path: Path, content: IO[bytes], mode: int) -> None:
    path.unlink(missing_ok=True)
    with path.open("wb") as file:
        shutil.copyfileobj(content, file, 1 << 20)
    path.chmod(0o755 if mode & stat.S_IXUSR else 0o644)
