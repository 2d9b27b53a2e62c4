"""Keeps the bytecode of each wheel in the store, so that it is compiled once for each Python.

A .pyc holds the time of its source (https://peps.python.org/pep-0552/), which is put in anew for each environment.
Bytecode that goes by a hash would need no such step, but makes each import read the source as well.
"""

import json
import os
import struct
import zlib
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import zstandard

from mlkiln.fetch.store import Draft, Entry, Store

_COMPRESSION = 6


@dataclass(frozen=True)
class Bytecode:
    """An archive has the length of a list, that list of each source's name, CRC and length of code, and the code."""

    site: Path
    store: Store

    @property
    def _tag(self) -> str:
        return "cpython-" + self.site.parent.name.removeprefix("python").replace(".", "")

    @property
    def _stamp(self) -> slice:
        """Where a .pyc has the time and the size of its source."""
        return slice(4, 12) if self._tag == "cpython-36" else slice(8, 16)

    def find(self, digest: str) -> Entry | None:
        return self.store.find(self._entry_name(digest))

    def restore(self, entry: Entry) -> None:
        content = memoryview(zstandard.decompress(entry.archive.read_bytes()))
        (start,) = struct.unpack_from("<Q", content)
        start += 8
        stamp_at = self._stamp
        folders = set()
        for name, crc, length in json.loads(bytes(content[8:start])):
            code = bytearray(content[start : start + length])
            start += length
            with suppress(FileNotFoundError):
                found_crc, code[stamp_at] = self._read_source(name)
                if found_crc != crc:  # another wheel has a file of that name
                    continue
                place = self._place_of(name)
                folder = os.path.dirname(place)
                if folder not in folders:
                    os.makedirs(folder, exist_ok=True)
                    folders.add(folder)
                _write_anew(place, code)

    def keep(self, digest: str, names: Iterable[str]) -> None:
        """Keep what has just been compiled of these files of a wheel."""
        rows = []
        codes = []
        for name in names:
            if not name.endswith(".py") or name.startswith("../"):
                continue
            with suppress(FileNotFoundError):  # many wheels hold some file that is not for this Python
                code = Path(self._place_of(name)).read_bytes()
                crc, stamp = self._read_source(name)
                if code[self._stamp] == stamp:
                    rows.append((name, crc, len(code)))
                    codes.append(code)

        def fill(draft: Draft) -> Path:
            listing = json.dumps(rows).encode()
            archive = draft.folder / "bytecode.zst"
            content = b"".join([struct.pack("<Q", len(listing)), listing, *codes])
            archive.write_bytes(zstandard.compress(content, _COMPRESSION))
            return archive

        self.store.make(self._entry_name(digest), fill)

    def _entry_name(self, digest: str) -> str:
        return f"bytecode-{digest}-{self._tag}"

    def _place_of(self, name: str) -> str:
        folder, file = os.path.split(name)
        return os.path.join(self.site, folder, "__pycache__", f"{file.removesuffix('.py')}.{self._tag}.pyc")

    def _read_source(self, name: str) -> tuple[int, bytes]:
        """Return its CRC, and what its bytecode must say of it."""
        with open(f"{self.site}/{name}", "rb", buffering=0) as file:
            status = os.fstat(file.fileno())
            stamp = struct.pack("<II", int(status.st_mtime) & 0xFFFFFFFF, status.st_size & 0xFFFFFFFF)
            return zlib.crc32(file.readall()), stamp


def _write_anew(path: str, content: bytearray) -> None:
    """A file that is there may be a hard link into another version of the installation."""
    try:
        with open(path, "xb") as file:
            file.write(content)
    except FileExistsError:
        os.unlink(path)
        _write_anew(path, content)
