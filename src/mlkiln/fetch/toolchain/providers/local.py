"""Provides a toolkit that is already on the builder."""

import os
from pathlib import Path

from mlkiln.base.artifact import Artifact
from mlkiln.base.errors import Unavailable
from mlkiln.base.files import file_digest, link, value_digest, walk, write_text
from mlkiln.base.paths import Home
from mlkiln.fetch.supplier import Supplier
from mlkiln.fetch.toolchain.providers import missing_files
from mlkiln.plan.model import Plan

# Between them these change with every release and update; hashing all of a toolkit would take minutes.
_IDENTIFYING = ("bin/nvcc", "bin/nvcc.profile", "include/cuda.h", "lib64/libcudart_static.a")
_REPAIR = "Install that toolkit again, or drop --cuda-home and --cuda-provider so that mlkiln fetches one."
_FILES_NAMED = 4  # in a message


def pin(plan: Plan, supplier: Supplier) -> list[Artifact]:
    version = plan.toolkit.version
    home = plan.toolkit.home
    if home is None:
        raise Unavailable(f"CUDA {version} is not on this machine", "Name its folder with --cuda-home.")
    lacking = missing_files(home, plan)
    if lacking:
        raise Unavailable(f"CUDA {version} in {home} lacks {_some(lacking)}", _REPAIR)
    digest = value_digest([file_digest(home / name) for name in _IDENTIFYING])
    _refuse_lost_headers(home, digest, supplier.home)
    return [Artifact(kind="local", file=f"cuda-{version}", sha256=digest, name="cuda", version=version, path=home)]


def install(artifacts: list[Artifact], prefix: Path, plan: Plan, supplier: Supplier) -> None:
    link(prefix / "toolkit", artifacts[0].local_path)


def _refuse_lost_headers(toolkit: Path, digest: str, home: Home) -> None:
    """Refuse a toolkit that lacks a header that it had when it was last used.

    A scratch purge takes single files by age, and a missing header may show only hours into a build.
    """
    key = value_digest([str(toolkit), digest])[:16]
    record = home.indexes / "local-toolkits" / f"{key}.txt"
    present = {str(path.relative_to(toolkit)) for path in walk(toolkit / "include") if os.path.exists(path)}
    known: set[str] = set()
    if record.exists():
        known.update(record.read_text(errors="surrogateescape").splitlines())
    lost = sorted(known - present)
    if lost:
        raise Unavailable(
            f"{toolkit} has lost {_some(lost)} since mlkiln last used it",
            _REPAIR,
            f"If those files were removed on purpose, delete {record}.",
        )
    write_text(record, "\n".join(sorted(present)))


def _some(files: list[str]) -> str:
    """Name the first few files, and count the rest."""
    named = ", ".join(files[:_FILES_NAMED])
    if len(files) > _FILES_NAMED:
        return f"{named} and {len(files) - _FILES_NAMED} more"
    return named
