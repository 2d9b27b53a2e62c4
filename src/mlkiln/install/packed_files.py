"""Writes the current version of an installation as a tar stream, changed on the way so that it runs from any path."""

import io
import logging
import os
import stat
import tarfile
from typing import IO

from mlkiln.base.errors import BadInput, StepFailed
from mlkiln.base.progress import progress
from mlkiln.base.source_folder import INSTALLATION_MARK
from mlkiln.install.activation import REPAIR, activation_script, modulefiles
from mlkiln.install.moving.version import CannotMove, Move, entries_in, recorded_root
from mlkiln.install.prefix import FORMAT, Installation
from mlkiln.install.repair_program import repair_program

log = logging.getLogger(__name__)

_BUFFER_BYTES = 1 << 20


def write_tar(installation: Installation, stream: IO[bytes]) -> None:
    # GNU's format, since it holds names of any length and encoding.
    with tarfile.TarFile(fileobj=_Pipe(stream), mode="w", format=tarfile.GNU_FORMAT) as tar:  # type: ignore[arg-type]
        tar.copybufsize = _BUFFER_BYTES  # type: ignore[attr-defined]
        _add_top(tar, installation)
        try:
            _add_version(tar, installation)
        except CannotMove as error:
            raise BadInput(str(error), "Move the installation to a shorter path.") from None
        except OSError as error:
            if not error.filename:
                raise
            raise StepFailed(
                f"Cannot read {error.filename}: {error.strerror}.",
                "Make it readable, let any pip in the environment finish, and run the command again.",
            ) from None


class _Pipe:
    """Lets tarfile write to a pipe without its own buffer for streams, which is slow."""

    def __init__(self, stream: IO[bytes]) -> None:
        self.write = stream.write

    def tell(self) -> int:
        return 0


def _add_top(tar: tarfile.TarFile, installation: Installation) -> None:
    root = installation.root
    time = root.stat().st_mtime
    files = repair_program()
    files[INSTALLATION_MARK] = f"{FORMAT}\n".encode()
    files["activate"] = os.fsencode(activation_script(root, packed=True))
    for name, text in modulefiles(root, installation.module).items():
        files[f"modulefiles/{name}"] = os.fsencode(text)
    version = f"versions/{root.name}"
    for folder in ("modulefiles", f"modulefiles/{os.path.dirname(installation.module)}", "versions", version):
        tar.addfile(_header(folder, time, kind=tarfile.DIRTYPE))
    for name, content in files.items():
        _add_content(tar, _header(name, time, executable=name == REPAIR), content)
    tar.addfile(_header("current", time, kind=tarfile.SYMTYPE, target=version))


def _add_version(tar: tarfile.TarFile, installation: Installation) -> None:
    root = str(installation.root)
    move = Move(root, recorded_root(root) or root, portable=True)
    entries = dict(entries_in(root))
    total = sum(entry.stat().st_size for entry in entries.values() if entry.is_file(follow_symlinks=False))
    done = 0
    with progress("Packing", in_bytes=True) as update:
        for name, entry in entries.items():
            facts = entry.stat(follow_symlinks=False)
            packed_name = f"versions/{installation.root.name}/{name}"
            if entry.is_symlink():
                tar.addfile(_header(packed_name, facts.st_mtime, kind=tarfile.SYMTYPE, target=move.target_of(name)))
            elif entry.is_dir():
                tar.addfile(_header(packed_name, facts.st_mtime, kind=tarfile.DIRTYPE))
            elif entry.is_file():
                header = _header(packed_name, facts.st_mtime, executable=bool(facts.st_mode & stat.S_IXUSR))
                _add_file(tar, header, entry.path, move.content_of(name))
                done += facts.st_size
                update(done, total)
    for warning in move.warnings():
        log.warning("%s", warning)


def _add_file(tar: tarfile.TarFile, header: tarfile.TarInfo, path: str, changed: bytes | bytearray | None) -> None:
    if changed is not None:
        if path.endswith(".py"):
            header.mtime -= 1  # so that its bytecode no longer counts
        _add_content(tar, header, changed)
        return
    with open(path, "rb") as file:
        header.size = os.fstat(file.fileno()).st_size
        tar.addfile(header, file)


def _add_content(tar: tarfile.TarFile, header: tarfile.TarInfo, content: bytes | bytearray) -> None:
    header.size = len(content)
    tar.addfile(header, io.BytesIO(content))


def _header(
    name: str, time: float, *, kind: bytes = tarfile.REGTYPE, executable: bool = False, target: str = ""
) -> tarfile.TarInfo:
    """Whoever can read the packed file can read all in it, since users have other ids on other machines."""
    header = tarfile.TarInfo(name)
    header.type = kind
    header.linkname = target
    header.mtime = int(time)  # bytecode is valid only while its source keeps its time
    header.mode = 0o755 if executable or kind != tarfile.REGTYPE else 0o644
    return header
