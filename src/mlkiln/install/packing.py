"""Packs the current version of an installation into one file, which runs from any path with no mlkiln."""

import glob
import json
import logging
import os
import shutil
import tempfile
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import IO
from urllib.parse import unquote, urlsplit

from mlkiln.base import process
from mlkiln.base.distributions import installed_in
from mlkiln.base.errors import BadInput, StepFailed
from mlkiln.base.exclusive import exclusive, using
from mlkiln.base.files import remove, replacing, value_digest
from mlkiln.base.invocation import invocation
from mlkiln.fetch.supplier import Supplier
from mlkiln.fetch.toolchain.roles import install_conda
from mlkiln.install.moving.version import starts_only_in_its_folder
from mlkiln.install.packed_files import write_tar
from mlkiln.install.prefix import Installation

log = logging.getLogger(__name__)

IMAGE_ENDINGS = (".sqsh", ".squashfs", ".sqfs")
ARCHIVE_ENDING = ".tar.zst"
PACKED_ENDINGS = (*IMAGE_ENDINGS, ARCHIVE_ENDING)

_TOOLS = ("squashfs-tools >=4.6", "zstd")
_OLDEST_GLIBC = "2.17"
# gzip is squashfs's default compression. zstd came with Linux 4.14, and CentOS 7 has 3.10. Level 6 is zlib's default.
_IMAGE_FLAGS = ("-comp", "gzip", "-Xcompression-level", "6", "-no-xattrs", "-root-mode", "755", "-all-root")
_MOST_THREADS = 8  # it may be a login node


def pack(prefix: Path, out: Path, supplier: Supplier) -> None:
    """Write an image or an archive, as the name of `out` says. The installation is only read."""
    prefix = prefix.resolve()
    out = Path(os.path.realpath(out.parent), out.name)
    _check(prefix, out)
    installation = Installation(prefix, (prefix / "current").resolve())
    _warn_of_editable_packages(installation)
    with using(supplier.home), exclusive(supplier.home, f"pack-{value_digest(str(out))[:16]}"):
        packages = supplier.solve_conda(_TOOLS, _OLDEST_GLIBC)
        supplier.obtain(packages)
        tools = install_conda("packing", packages, supplier)
        for leftover in out.parent.glob(f".{glob.escape(out.name[:100])}.*.draft"):  # of a run that was killed
            remove(leftover)
        log.info("Packing %s", prefix)
        with replacing(out) as draft:
            answer = _feed(_command(tools, draft, out), partial(write_tar, installation))
            if answer.status:
                free = shutil.disk_usage(out.parent).free / 1e6
                raise StepFailed(
                    f"Cannot write {out}:\n{answer.output}",
                    f"Check the quota and the free space there ({free:.0f} MB), or choose another folder.",
                )


def _check(prefix: Path, out: Path) -> None:
    if not out.name.endswith(PACKED_ENDINGS):
        raise BadInput(f"{out} names no kind of packed file.", f"End it in {', '.join(PACKED_ENDINGS)}.")
    if not (prefix / "current/env").is_dir():
        raise BadInput(f"{prefix} is not an mlkiln installation.", f"Name the --prefix of `{invocation('install')}`.")
    if out.is_relative_to(prefix):
        raise BadInput(f"{out} lies inside the installation that is to be packed.", f"Put it outside {prefix}.")
    if out.name.endswith(IMAGE_ENDINGS) and starts_only_in_its_folder(str(prefix / "current")):
        raise BadInput(
            f"{prefix} has the private glibc of mlkiln 0.2, which cannot run from a mounted image.",
            f"Install its list into a new folder and pack that, or pack this one as {ARCHIVE_ENDING}.",
        )
    if out.exists() and not out.is_file():
        raise BadInput(f"{out} is there already, and is not a file.", "Choose another name.")


def _warn_of_editable_packages(installation: Installation) -> None:
    folders = {}
    for site in installation.environment.glob("lib/python*/site-packages"):
        for name, distribution in installed_in(site).items():
            with suppress(ValueError, LookupError, TypeError):
                origin = json.loads(distribution.text("direct_url.json"))
                if origin["dir_info"]["editable"]:
                    folders[name] = Path(unquote(urlsplit(origin["url"]).path))
        for link in site.glob("*.egg-link"):
            folders[link.stem] = site / os.fsdecode(link.read_bytes()).partition("\n")[0]
    for name, folder in sorted(folders.items()):
        if not folder.resolve().is_relative_to(installation.root):
            log.warning(
                "%s is editable, so its code is not packed. It works only where %s is at that path.", name, folder
            )


def _command(tools: Path, draft: Path, out: Path) -> list[str | Path]:
    """Return the command that makes the file from a tar stream."""
    threads = min(len(os.sched_getaffinity(0)), _MOST_THREADS)
    if out.name.endswith(ARCHIVE_ENDING):
        return [tools / "bin/zstd", "--quiet", f"-T{threads}", "-o", draft]
    limits = ["-processors", str(threads), "-mem", "512M"]
    return [tools / "bin/mksquashfs", "-", draft, "-tar", "-quiet", "-no-progress", *limits, *_IMAGE_FLAGS]


def _feed(argv: Sequence[str | Path], write: Callable[[IO[bytes]], None]) -> process.Finished:
    """Run a command on what `write` writes. If mlkiln is killed, the command sees the end of its input, and stops."""

    def write_to(pipe: Path) -> None:
        with pipe.open("wb") as stream:
            write(stream)

    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(1) as pool:
        pipe = Path(scratch, "pipe")
        os.mkfifo(pipe)
        writing = pool.submit(write_to, pipe)
        try:
            answer = process.capture(["/bin/sh", "-c", 'exec "$@" <"$0"', pipe, *argv], env={})
        finally:
            while not writing.done():  # it would wait for ever if the command has not opened the pipe
                os.close(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK))
                with suppress(TimeoutError):
                    writing.exception(timeout=0.1)
    if not (answer.status and isinstance(writing.exception(), BrokenPipeError)):
        writing.result()
    return answer
