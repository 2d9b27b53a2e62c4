"""Completes the lock of a chosen environment, which takes reading its compiled wheels."""

import logging
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from mlkiln.audit.torch import read_torch
from mlkiln.base.artifact import Artifact
from mlkiln.base.errors import BadInput, MissingInputs
from mlkiln.fetch.supplier import Supplier
from mlkiln.lock.environment import EnvironmentLock, Member
from mlkiln.lock.solve import make_lock
from mlkiln.plan.render import local_artifact
from mlkiln.workflows.environments.choosing import Draft
from mlkiln.workflows.environments.wheel_facts import audit_members, facts_of, lacking_libraries

log = logging.getLogger(__name__)

LIBRARIES_OF = "libraries of "  # a role's name, before that of the member


def obtain(artifacts: list[Artifact], supplier: Supplier) -> list[Artifact]:
    """Several at once. Returns them with their checksums."""
    missing = MissingInputs()

    def one(artifact: Artifact) -> Artifact:
        with missing.noted():
            artifact = supplier.pin_file(artifact)
            supplier.get(artifact)
        return artifact

    with ThreadPoolExecutor(4) as pool:
        try:
            pinned = list(pool.map(one, artifacts))
        finally:
            pool.shutdown(cancel_futures=True)
    missing.raise_if_any(f"These inputs cannot be had{' offline' if supplier.offline else ''}:")
    return pinned


def pinned(draft: Draft, supplier: Supplier) -> EnvironmentLock:
    lock = draft.lock
    artifacts = obtain([each.artifact for each in lock.members], supplier)
    members = [each.model_copy(update={"artifact": one}) for each, one in zip(lock.members, artifacts, strict=True)]
    lock = lock.model_copy(update={"members": tuple(members)})
    log.info("Auditing the wheels for the target")
    facts = facts_of(lock, supplier)
    audit_members(lock, facts)

    def conda(*specs: str) -> list[Artifact]:
        return supplier.solve_conda(specs, lock.glibc)

    packages = lock.packages | {
        "build": obtain(lock.packages["build"], supplier),
        "python": conda(f"python {lock.python}.*", "pip >=22.3", "libstdcxx-ng"),
        **({"programs": conda(*sorted(draft.programs))} if draft.programs else {}),
        **{LIBRARIES_OF + name: conda(*specs) for name, specs in lacking_libraries(lock, facts).items()},
    }
    if lock.private_glibc:
        name = "sysroot_linux-64"
        packages["glibc"] = [each for each in conda(f"{name} {lock.private_glibc}.*") if each.name == name]
    if draft.compiled or any(
        "libcuda.so.1" in each.facts.target_supplies for name, each in facts.items() if name != "torch"
    ):
        packages["stubs"] = conda("cuda-driver-dev_linux-64 12.4.*")
    torch = lock.member("torch")
    its_facts = read_torch(torch.artifact, supplier) if torch and draft.compiled else None
    builds = {name: make_lock(draft.build_plan(name, its_facts), supplier, download=False) for name in draft.compiled}
    members = [each.model_copy(update={"build": builds.get(each.name)}) for each in members]
    return lock.model_copy(update={"members": tuple(members), "packages": {k: v for k, v in packages.items() if v}})


def as_stored_in(lock: EnvironmentLock, folder: Path) -> EnvironmentLock:
    def stored(member: Member) -> Member:
        if member.artifact.path is None:
            return member
        # An editable one is meant to change.
        artifact = member.artifact.model_copy(update={"sha256": None} if member.is_editable else {})
        return member.model_copy(update={"artifact": artifact, "local": os.path.relpath(member.artifact.path, folder)})

    return lock.model_copy(update={"members": tuple(map(stored, lock.members))})


def with_local_members(lock: EnvironmentLock, path: Path) -> EnvironmentLock:
    def found(member: Member) -> Member:
        if not member.local:
            return member
        place = (path.resolve().parent / member.local).resolve()
        artifact = local_artifact(place) if place.exists() else None
        if artifact is None or member.artifact.sha256 not in (None, artifact.sha256):
            raise BadInput(
                f"{place} {'has changed since' if artifact else 'was there when'} {path} was written.",
                "Restore it, or write a new lock with `mlkiln lock --requirements`.",
            )
        return member.model_copy(update={"artifact": artifact})

    return lock.model_copy(update={"members": tuple(map(found, lock.members))})
