"""Packs the current version of an installation into one file."""

from pathlib import Path

from mlkiln.fetch.supplier import Supplier

IMAGE_ENDINGS = (".sqsh", ".squashfs", ".sqfs")
ARCHIVE_ENDING = ".tar.zst"
PACKED_ENDINGS = (*IMAGE_ENDINGS, ARCHIVE_ENDING)


def pack(prefix: Path, out: Path, supplier: Supplier) -> None:
    raise NotImplementedError
