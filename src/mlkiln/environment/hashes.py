"""Holds an environment's files against the hashes of its list, as pip's hash-checking mode does."""

import hashlib
from collections.abc import Iterable, Sequence

from mlkiln.base.artifact import Artifact
from mlkiln.base.errors import BadInput, Unavailable
from mlkiln.environment.request import Request
from mlkiln.environment.spec import Hashes
from mlkiln.fetch.supplier import Supplier
from mlkiln.lock.environment import LockedPackage

_NO_SINGLE_FILE = "A folder or a repository has no hash. Pack it as an sdist or a wheel, or remove all hashes."


def with_checked_hashes(artifact: Artifact, sets: Sequence[Hashes], supplier: Supplier) -> Artifact:
    """Return the artifact with its sha256, if it has one hash of each set."""
    for hashes in sets:
        if not _is_one_file(artifact):
            raise BadInput(f"{hashes.line}: this hash cannot be checked.", _NO_SINGLE_FILE)
        artifact = supplier.pin_file(artifact, fresh=True)
        actual = [_hash(artifact, algorithm, supplier) for algorithm in sorted(hashes.algorithms)]
        if hashes.allowed.isdisjoint(actual):
            raise Unavailable(
                f"{hashes.line}: {artifact.file} has none of these hashes. Its own is {actual[0]}.",
                "If that is the right file, add its hash to the line.",
            )
    return artifact


def refuse_unhashed(members: Iterable[LockedPackage], request: Request) -> None:
    """Once a list has one hash, every package needs a hash and an exact release."""
    if not request.spec.requires_hashes:
        return
    lacking = []
    suggestions = ["Give each a line such as `six==1.16.0 --hash=sha256:...`, as `pip-compile --generate-hashes` does."]
    for member in members:
        if not _is_one_file(member.artifact):
            suggestions.append(_NO_SINGLE_FILE)
        if not request.hashes_of(member.name):
            lacking.append(f"{member.name}=={member.version} has no hash.")
        elif not _is_pinned(member, request):
            lacking.append(f"{member.name} is not pinned with ==.")
    if lacking:
        heading = f"{request.spec.files[0]} is checked by hashes, so every package needs one and an exact release:"
        raise BadInput("\n  ".join([heading, *lacking]), *dict.fromkeys(suggestions))


def _is_pinned(member: LockedPackage, request: Request) -> bool:
    for line in (*request.spec.requirements, *request.spec.constraints):
        if line.name == member.name and line.pin and not line.pin.endswith("*"):
            return True
    return member.is_direct


def _is_one_file(artifact: Artifact) -> bool:
    return artifact.kind != "git" and not (artifact.path and artifact.path.is_dir())


def _hash(artifact: Artifact, algorithm: str, supplier: Supplier) -> str:
    if algorithm == "sha256":  # each download is held against this one
        return f"sha256:{artifact.sha256}"
    with supplier.get(artifact).open("rb") as file:
        return f"{algorithm}:{hashlib.file_digest(file, algorithm).hexdigest()}"
