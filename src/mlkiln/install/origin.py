"""Records where each installed package came from (PEP 610), which is what `pip freeze` prints."""

import json
from typing import Any

from mlkiln.base.credentials import public_url
from mlkiln.base.distributions import Distribution
from mlkiln.base.files import remove, write_text
from mlkiln.lock.environment import LockedPackage

_FILE = "direct_url.json"


def record_origin(distribution: Distribution, member: LockedPackage | None = None) -> None:
    """Replace the installer's record, which names a file in MLKILN_HOME. A release of an index has none."""
    path = distribution.info / _FILE
    entry = f"{distribution.info.name}/{_FILE},"
    record = [line for line in distribution.text("RECORD").splitlines() if not line.startswith(entry)]
    remove(path)
    if member and member.is_direct:
        write_text(path, json.dumps(_origin(member)))
        record.append(f"{entry},")
    write_text(distribution.info / "RECORD", "\n".join(record) + "\n")


def _origin(member: LockedPackage) -> dict[str, Any]:
    artifact = member.artifact
    if artifact.path and artifact.path.is_dir():
        return {"url": (artifact.path / member.subfolder).as_uri(), "dir_info": {"editable": member.is_editable}}
    origin: dict[str, Any] = {"url": artifact.path.as_uri() if artifact.path else public_url(artifact.url)}
    if artifact.kind == "git":
        origin["vcs_info"] = {"vcs": "git", "commit_id": artifact.commit}
    else:
        origin["archive_info"] = {"hashes": {"sha256": artifact.sha256}}
    if member.subfolder:
        origin["subdirectory"] = member.subfolder
    return origin
