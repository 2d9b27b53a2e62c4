"""Puts the source tree together. It is always a private copy, because builds write into it."""

import logging
import os
import re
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
    tree, plan = workspace.tree, workspace.plan
    remove(tree.src)
    for name, source in plan.sources.items():
        place_source(name, source, supplier.get(source.artifact), tree.src / source.into, tree / "tmp")
    if plan.sources["main"].artifact.path and (empty := empty_submodules(tree.src)):
        log.warning(
            "These submodules of the source are empty: %s. If the build needs them, run "
            "`git submodule update --init --recursive` there, or use the release archive.",
            ", ".join(empty),
        )
    prepare = plan.settings.prepare
    for pattern in prepare.remove:
        for path in list(tree.src.glob(pattern)):
            remove(path)
    for folder in prepare.folders:
        (tree.src / folder).mkdir(parents=True, exist_ok=True)
    for name, text in prepare.write.items():
        write_text(tree.src / name, tree.expand(text))
    for number, patch in enumerate(plan.patches, start=1):
        copy = tree / "patches" / patch.file
        copy_file(supplier.get(patch), copy)
        _confirm_unchanged(patch, file_digest(copy))
        if starts_with(copy, rb"\xff\xfe|\xfe\xff|\xef\xbb\xbf"):  # as PowerShell and Notepad save it
            write_text(copy, webencodings.decode(copy.read_bytes(), "utf-8")[0])
        options = ("-p1", "--forward", "--batch", "--fuzz=0", "--no-backup-if-mismatch")
        workspace.run(f"patch-{number}", "patch", *options, "-i", copy, cwd=tree.src)


def empty_submodules(source: Path) -> list[str]:
    """A plain `git clone` leaves them so, and GitHub's generated archives do too."""
    listing = source / ".gitmodules"
    text = listing.read_text(errors="replace") if listing.is_file() else ""
    paths = re.findall(r"^\s*path\s*=\s*(.*\S)", text, re.MULTILINE)
    return [path for path in paths if not any((source / path).glob("*"))]


def place_source(name: str, source: PlacedSource, origin: Path, destination: Path, scratch: Path) -> None:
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
    if source.artifact.path and not private_mode(origin) & 0o004:
        destination.chmod(destination.stat().st_mode & (0o7750 if private_mode(origin) & 0o040 else 0o7700))


def _confirm_unchanged(artifact: Artifact, digest: str) -> None:
    """Minutes may pass between the plan, which hashed it, and the copy."""
    if digest != artifact.sha256:
        raise BadInput(
            f"{artifact.path} has changed since the build began, so the lock no longer describes it.",
            "Run the same command again.",
        )


def _move_into(folder: Path, destination: Path) -> None:
    destination.mkdir(parents=True, exist_ok=True)
    for entry in folder.iterdir():
        place = destination / entry.name
        if entry.is_dir() and place.is_dir() and not (entry.is_symlink() or place.is_symlink()):
            _move_into(entry, place)
        else:
            remove(place)
            os.rename(entry, place)
