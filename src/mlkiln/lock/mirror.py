"""Fills a folder with a lock's inputs, to be carried to a machine with no network."""

import shutil
from pathlib import Path

from mlkiln.base.artifact import Artifact
from mlkiln.base.errors import MissingInputs
from mlkiln.base.files import file_digest, replacing
from mlkiln.fetch.supplier import Supplier, stored_name
from mlkiln.lock.environment import EnvironmentLock
from mlkiln.lock.model import Lock
from mlkiln.plan.model import OWN_SOURCE


def fill_mirror(lock: Lock | EnvironmentLock, mirror: Path, supplier: Supplier) -> list[Path]:
    """Copy the lock's inputs into the mirror, and return their paths there.

    One folder can serve many locks. Files that it already has are checked and left alone.
    """
    if isinstance(lock, EnvironmentLock):
        supplier = supplier.with_indexes(lock.listed)
    missing = MissingInputs()
    carried: dict[Path, Artifact] = {}
    for artifact in lock.all_artifacts:
        if artifact.kind != "local":
            carried.setdefault(mirror / stored_name(artifact), artifact)
    for path, artifact in carried.items():
        if not (path.is_file() and file_digest(path) == artifact.sha256):
            with missing.noted(), replacing(path) as draft:
                shutil.copyfile(supplier.get(artifact), draft)
    missing.raise_if_any(f"{mirror} lacks these inputs, which cannot be had:")
    return list(carried)


def left_behind(lock: Lock | EnvironmentLock) -> list[str]:
    """Return a note on each input that a mirror cannot carry.

    Patches and local sources are not listed, since they travel with their recipe.
    """
    notes = []
    if isinstance(lock, EnvironmentLock):
        for member in lock.members:
            if member.local:
                notes.append(f"{member.name} is at {member.local}: carry it with the lock.")
        return notes
    for toolkit in lock.packages.get("cuda", ()):
        if toolkit.kind == "local":
            notes.append(
                f"CUDA {toolkit.version} is a local toolkit, and cannot be carried: the offline machine needs the same "
                "one. Lock with --cuda-provider conda, apt or runfile to carry a toolkit."
            )
    dependency = lock.plan.prebuilt
    if dependency and dependency.given_wheel.kind == "local":
        title = dependency.framework.title
        notes.append(f"{title} was given as a file or a folder: carry it yourself, and give it again with --against.")
    if lock.plan.sources["main"].artifact.file == OWN_SOURCE:
        notes.append("The main source was given with --source: carry it yourself, and give it again there.")
    return notes
