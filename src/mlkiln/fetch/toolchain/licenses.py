"""Has the user accept NVIDIA's licences once, before any of NVIDIA's own files is downloaded or used."""

import logging
import os
import sys
from collections.abc import Iterable

from mlkiln.base.artifact import Artifact
from mlkiln.base.errors import Unavailable
from mlkiln.base.files import write_text
from mlkiln.base.heartbeat import HEARTBEAT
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
    """Have the licences accepted, unless the run is offline.

    An offline run downloads nothing, so it first learns which files it lacks, and is asked when one is used.
    """
    if by_flag or not supplier.offline:
        accept(artifacts, supplier.home, by_flag=by_flag)


def accept(artifacts: Iterable[Artifact], home: Home, *, by_flag: bool) -> None:
    """Have the licences accepted if one of these files comes from NVIDIA's site, or raise Unavailable."""
    files = [artifact for artifact in artifacts if _is_from_nvidia(artifact)]
    if not files or (home.root / _RECORD).exists():
        return
    notice = _notice(files)
    if by_flag:
        log.info("%s\nAccepted with --accept-licenses", notice)
    elif not (_has_a_user() and _agrees(notice)):
        raise Unavailable(
            f"{notice}\nThese have not been accepted.", "Read them, then run the command with --accept-licenses."
        )
    write_text(home.root / _RECORD, "\n".join(["Accepted:", *_TERMS, ""]))


def _is_from_nvidia(artifact: Artifact) -> bool:
    return artifact.kind == "url" and artifact.license in (CUDA_LICENSE, CUDNN_LICENSE)


def _notice(files: list[Artifact]) -> str:
    lines = []
    for artifact in files:
        lines += [artifact.file, f"  sha256: {artifact.sha256}", f"  from: {artifact.url}"]
    lines.append("NVIDIA's installers and archives come under its licences:")
    for terms in _TERMS:
        lines.append(f"  {terms}")
    return "\n".join(lines)


def _has_a_user() -> bool:
    """Tell whether somebody is there to answer a question."""
    if os.environ.get("CI"):
        return False  # some CI services give their jobs a terminal, at which nobody sits
    return all(stream and stream.isatty() for stream in (sys.stdin, sys.stderr))


def _agrees(notice: str) -> bool:
    HEARTBEAT.pause()
    sys.stderr.write(f"{notice}\nDo you accept them? [y/N] ")
    sys.stderr.flush()
    return sys.stdin.readline().strip().lower() in ("y", "yes", "accept")
