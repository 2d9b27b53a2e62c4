"""NVIDIA's licences: named and accepted once, before any of NVIDIA's own files is downloaded or used."""

import logging
import os
import sys
from collections.abc import Iterable

from mlkiln.base.artifact import Artifact
from mlkiln.base.errors import Unavailable
from mlkiln.base.files import write_text
from mlkiln.base.paths import Home
from mlkiln.catalog.model import CUDA_LICENSE, CUDNN_LICENSE
from mlkiln.fetch.supplier import Supplier

log = logging.getLogger(__name__)

_TERMS = (
    "the CUDA Toolkit End User License Agreement, https://docs.nvidia.com/cuda/eula/",
    "the Software License Agreement for cuDNN, https://docs.nvidia.com/deeplearning/cudnn/sla/index.html",
)
_RECORD = "accepted-nvidia-licenses.txt"


def accept_before_download(artifacts: Iterable[Artifact], supplier: Supplier, *, by_flag: bool) -> None:
    """An offline run downloads nothing, so it first learns which files it lacks, and is asked when one is used."""
    if by_flag or not supplier.offline:
        accept(artifacts, supplier.home, by_flag=by_flag)


def accept(artifacts: Iterable[Artifact], home: Home, *, by_flag: bool) -> None:
    """Raises Unavailable if one of these comes from NVIDIA's site and the user has not accepted, and does not now."""
    files = [each for each in artifacts if each.kind == "url" and each.license in (CUDA_LICENSE, CUDNN_LICENSE)]
    if not files or (home.root / _RECORD).exists():
        return
    lines = [f"{each.file}\n  sha256: {each.sha256}\n  from: {each.url}" for each in files]
    notice = "\n  ".join(["\n".join([*lines, "NVIDIA's installers and archives come under its licences:"]), *_TERMS])
    if by_flag:
        log.info("%s\nAccepted with --accept-licenses", notice)
    elif not (_has_a_user() and _agrees(notice)):
        raise Unavailable(
            f"{notice}\nThese have not been accepted.", "Read them, then run the command with --accept-licenses."
        )
    write_text(home.root / _RECORD, "\n".join(["Accepted:", *_TERMS, ""]))


def _has_a_user() -> bool:
    """Some CI services give their jobs a terminal, at which nobody sits."""
    return not os.environ.get("CI") and all(stream and stream.isatty() for stream in (sys.stdin, sys.stderr))


def _agrees(notice: str) -> bool:
    sys.stderr.write(f"{notice}\nDo you accept them? [y/N] ")
    sys.stderr.flush()
    return sys.stdin.readline().strip().lower() in ("y", "yes", "accept")
