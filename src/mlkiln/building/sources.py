"""Puts the source tree together. It is always a private copy, because builds write into it."""

import logging
import os
import re
import stat
import tempfile
from pathlib import Path

import webencodings

from mlkiln.base.artifact import Artifact
from mlkiln.base.errors import BadInput
from mlkiln.base.files import copy_file, file_digest, remove, starts_with, write_text
from mlkiln.base.source_folder import LINKED_BYTES, copy_source, private_mode
from mlkiln.building.workspace import Workspace
from mlkiln.fetch.archives import only_folder, unpack
from mlkiln.fetch.supplier import Supplier
from mlkiln.plan.model import PlacedSource

log = logging.getLogger(__name__)


def prepare_source(workspace: Workspace, supplier: Supplier) -> None:
    """Put each source in its place, and then apply the recipe's `prepare` and its patches."""
    tree = workspace.tree
    plan = workspace.plan
    remove(tree.src)
    for name, source in plan.sources.items():
        place_source(name, source, supplier.get(source.artifact), tree.src / source.into, tree / "tmp")
    if plan.sources["main"].artifact.path:
        _warn_of_empty_submodules(tree.src)
    prepare = plan.settings.prepare
    for pattern in prepare.remove:
        for path in list(tree.src.glob(pattern)):
            remove(path)
    for folder in prepare.folders:
        (tree.src / folder).mkdir(parents=True, exist_ok=True)
    for name, text in prepare.write.items():
        write_text(tree.src / name, tree.expand(text))
    for number, patch in enumerate(plan.patches, start=1):
        _apply_patch(workspace, f"patch-{number}", patch, supplier)


def _apply_patch(workspace: Workspace, step_name: str, patch: Artifact, supplier: Supplier) -> None:
    copy = workspace.tree / "patches" / patch.file
    copy_file(supplier.get(patch), copy)
    _confirm_unchanged(patch, file_digest(copy))
    # PowerShell and Notepad save a patch with a byte order mark, as UTF-16 or UTF-8.
    if starts_with(copy, rb"\xff\xfe|\xfe\xff|\xef\xbb\xbf"):
        write_text(copy, webencodings.decode(copy.read_bytes(), "utf-8")[0])
    options = ("-p1", "--forward", "--batch", "--fuzz=0", "--no-backup-if-mismatch")
    workspace.run(step_name, "patch", *options, "-i", copy, cwd=workspace.tree.src)


def _warn_of_empty_submodules(source: Path) -> None:
    empty = empty_submodules(source)
    if empty:
        log.warning(
            "These submodules of the source are empty: %s. If the build needs them, run "
            "`git submodule update --init --recursive` there, or use the release archive.",
            ", ".join(empty),
        )


def empty_submodules(source: Path) -> list[str]:
    """List the empty submodules. A plain `git clone` leaves them so, and GitHub's generated archives do too."""
    listing = source / ".gitmodules"
    if not listing.is_file():
        return []
    paths = re.findall(r"^\s*path\s*=\s*(.*\S)", listing.read_text(errors="replace"), re.MULTILINE)
    return [path for path in paths if not any((source / path).glob("*"))]


def place_source(name: str, source: PlacedSource, origin: Path, destination: Path, scratch: Path) -> None:
    """Copy a source folder, or unpack a source archive, into `destination`."""
    if scratch.resolve().is_relative_to(origin.resolve()):
        raise BadInput(
            f"The source {origin} holds MLKILN_HOME, so it cannot be copied there.",
            "Set MLKILN_HOME to a folder outside it.",
        )
    with tempfile.TemporaryDirectory(dir=scratch) as folder:
        top = Path(folder, "source")
        if origin.is_dir():
            digest, left_out = copy_source(origin, top, with_ignored=source.with_ignored)
            _confirm_unchanged(source.artifact, digest)
            if left_out:
                log.warning(
                    "Leaving out these links of the source, which lead out of it to nothing, to a folder above it or "
                    "to over %d GB: %s. If the build needs one, list what it leads to under `sources`.",
                    LINKED_BYTES // 10**9,
                    ", ".join(map(str, left_out)),
                )
        else:
            unpack(origin, top)
            if source.artifact.path:
                _confirm_unchanged(source.artifact, file_digest(origin))
            top = only_folder(top)
        if not (top / source.subdir).is_dir():
            found = ", ".join(sorted(entry.name for entry in top.iterdir())[:12])
            raise BadInput(f"The source {name} has no folder {source.subdir}.", f"Its top has: {found}.")
        _move_into(top / source.subdir, destination)
    if source.artifact.path:
        _keep_private(destination, origin)


def _keep_private(copy: Path, origin: Path) -> None:
    """Close the copy of a user's source to those who may not read the original."""
    origin_mode = private_mode(origin)
    if origin_mode & stat.S_IROTH:
        return
    allowed = 0o7750 if origin_mode & stat.S_IRGRP else 0o7700
    copy.chmod(copy.stat().st_mode & allowed)


def _confirm_unchanged(artifact: Artifact, digest: str) -> None:
    """Fail if a local file or folder has changed. Minutes may pass between the plan, which hashed it, and the copy."""
    if digest != artifact.sha256:
        raise BadInput(
            f"{artifact.path} has changed since the build began, so the lock no longer describes it.",
            "Run the same command again.",
        )


def _move_into(folder: Path, destination: Path) -> None:
    """Move a folder's entries into another. Folders of one name are merged, and anything else is replaced."""
    destination.mkdir(parents=True, exist_ok=True)
    for entry in folder.iterdir():
        place = destination / entry.name
        if entry.is_dir() and place.is_dir() and not (entry.is_symlink() or place.is_symlink()):
            _move_into(entry, place)
        else:
            remove(place)
            os.rename(entry, place)
