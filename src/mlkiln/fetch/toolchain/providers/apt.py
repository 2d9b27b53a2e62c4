"""Provides CUDA 11.2 and 11.8 from Debian's non-free packages, rearranged into NVIDIA's layout."""

import os
import re
import shutil
import tarfile
from pathlib import Path

from mlkiln.base.artifact import Artifact
from mlkiln.base.files import link, walk, write_text
from mlkiln.catalog.model import load_downloads
from mlkiln.fetch.supplier import Supplier
from mlkiln.fetch.toolchain.debs import open_deb
from mlkiln.plan.model import Plan

# Where Debian puts a file, and its place in a toolkit. The first match counts; None, or no match, leaves it out.
_PLACES: dict[str, str | None] = {
    r"usr/bin/(nvcc|TreeLauncher.*|compute-sanitizer|cuda-memcheck)": None,
    r"usr/bin/(.*)": r"bin/\1",
    r"usr/lib/nvidia-cuda-toolkit/bin/(nvcc|crt/.*)": r"bin/\1",
    r"usr/lib/nvidia-cuda-toolkit/bin/cicc": "nvvm/bin/cicc",
    r"usr/lib/nvidia-cuda-toolkit/(libdevice/.*)": r"nvvm/\1",
    r"usr/include/(.*)": r"include/\1",
    r"usr/lib/x86_64-linux-gnu/(?!libcudart_static).*_static.*\.a": None,
    r"usr/lib/x86_64-linux-gnu/((stubs/)?[^/]*)": r"lib64/\1",
    r"usr/share/doc/nvidia-cuda-toolkit/copyright": "EULA.txt",
}

# Debian's own nvcc.profile names /usr. CMake reads TOP, INCLUDES and LIBRARIES from nvcc's verbose output.
_PROFILE = """\
TOP = $(_HERE_)/..
NVVMIR_LIBRARY_DIR = $(TOP)/nvvm/libdevice
PATH += $(TOP)/nvvm/bin:$(_HERE_):
INCLUDES += "-I$(TOP)/include" $(_SPACE_)
LIBRARIES =+ $(_SPACE_) "-L$(TOP)/lib64/stubs" "-L$(TOP)/lib64"
"""


def pin(plan: Plan, supplier: Supplier) -> list[Artifact]:
    by_part = load_downloads().debian[plan.toolkit.version]
    packages = {}
    for part in plan.toolkit_parts:
        for package in by_part.get(part, ()):
            packages[package.file] = package
    return [packages[file].artifact for file in sorted(packages)]


def install(artifacts: list[Artifact], prefix: Path, plan: Plan, supplier: Supplier) -> None:
    toolkit = prefix / "toolkit"
    for artifact in artifacts:
        with open_deb(supplier.get(artifact)) as tar:
            for member in tar:
                if member.isdir():
                    continue
                place = _place(member.name)
                if place:
                    _extract(tar, member, toolkit / place, toolkit)
    # nvidia-cuda-dev links to every library, also those that the recipe does not need.
    for path in list(walk(toolkit / "lib64")):
        if not path.exists():
            path.unlink()
    write_text(toolkit / "bin/nvcc.profile", _PROFILE)


def _place(name: str) -> str | None:
    """Return where in the toolkit a file of Debian's belongs, or None if it is left out."""
    path = os.path.normpath(name).lstrip("/")
    for pattern, place in _PLACES.items():
        match = re.fullmatch(pattern, path)
        if match:
            return match.expand(place) if place else None
    return None


def _extract(tar: tarfile.TarFile, member: tarfile.TarInfo, path: Path, toolkit: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    if member.issym():
        target = _place(os.path.join(os.path.dirname(member.name), member.linkname))
        if target:
            link(path, os.path.relpath(toolkit / target, path.parent))
        return
    content = tar.extractfile(member)
    if content:
        with path.open("wb") as file:
            shutil.copyfileobj(content, file, 1 << 20)
        path.chmod(member.mode & 0o755)
