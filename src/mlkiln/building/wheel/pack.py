"""Packs a folder as a wheel, the same bytes every time: `python pack.py FOLDER WHEEL THREADS`.

It runs under the locked Python, which may be as old as 3.6, because another zlib may compress differently.
"""

import base64
import csv
import hashlib
import io
import os
import stat
import sys
import zipfile
import zlib
from collections import deque
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from pathlib import Path

_CHUNK = 1 << 20
_COMPRESSION_LEVEL = 2  # on NVIDIA's libraries, 2.4 times as fast as zlib's default level, for 3% more bytes


class ParallelDeflate:
    """A zlib compressor that works on several chunks at once: NVIDIA's libraries take minutes on one core.

    No chunk refers to another, so the bytes do not depend on the number of threads.
    """

    def __init__(self, pool: Executor, threads: int) -> None:
        self._pool = pool
        self._max_pending = 2 * threads
        self._pending: deque[Future[bytes]] = deque()

    def compress(self, chunk: bytes) -> bytes:
        self._pending.append(self._pool.submit(_deflated, chunk, zlib.Z_SYNC_FLUSH))
        if len(self._pending) > self._max_pending:
            return self._pending.popleft().result()
        return b""

    def flush(self) -> bytes:
        return b"".join(future.result() for future in self._pending) + _deflated(b"", zlib.Z_FINISH)


def _deflated(chunk: bytes, ending: int) -> bytes:
    compressor = zlib.compressobj(_COMPRESSION_LEVEL, wbits=-zlib.MAX_WBITS)
    return compressor.compress(chunk) + compressor.flush(ending)


def member(name: str, executable: bool) -> zipfile.ZipInfo:
    info = zipfile.ZipInfo(name)  # dated 1980-01-01
    info.compress_type = zipfile.ZIP_DEFLATED
    info.external_attr = (stat.S_IFREG | (0o755 if executable else 0o644)) << 16
    return info


def add(wheel: zipfile.ZipFile, path: Path, name: str, deflate: ParallelDeflate) -> "tuple[str, str, int]":
    """Add a file to the wheel, and return its row for RECORD."""
    status = path.stat()
    info = member(name, bool(status.st_mode & stat.S_IXUSR))
    info.file_size = status.st_size  # tells zipfile whether it needs ZIP64
    digest = hashlib.sha256()
    with path.open("rb") as content, wheel.open(info, "w") as packed:
        if status.st_size > _CHUNK:
            packed._compressor = deflate  # type: ignore[attr-defined]  # zipfile has no public way to choose one
        for chunk in iter(lambda: content.read(_CHUNK), b""):
            digest.update(chunk)
            packed.write(chunk)
    encoded = base64.urlsafe_b64encode(digest.digest()).decode().rstrip("=")
    return name, f"sha256={encoded}", status.st_size


def pack(folder: Path, destination: Path, threads: int) -> None:
    record = next(folder.glob("*.dist-info")).name + "/RECORD"
    names = [str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file()]
    names.sort(key=lambda name: (".dist-info/" in name, name))  # the metadata goes last, as the wheel format advises
    draft = destination.with_suffix(".draft")
    with zipfile.ZipFile(draft, "w") as wheel, ThreadPoolExecutor(threads) as pool:
        rows = io.StringIO()
        writer = csv.writer(rows, lineterminator="\n")
        for name in names:
            if name != record:
                writer.writerow(add(wheel, folder / name, name, ParallelDeflate(pool, threads)))
        writer.writerow((record, "", ""))
        wheel.writestr(member(record, False), rows.getvalue())
    os.replace(draft, destination)


if __name__ == "__main__":
    pack(Path(sys.argv[1]), Path(sys.argv[2]), int(sys.argv[3]))
