"""Takes a version of an installation, or some of its files, to another folder, so that they no longer lead back."""

import logging
import os
import shutil
from dataclasses import dataclass
from pathlib import Path

from mlkiln.base.errors import BadInput
from mlkiln.base.files import link, replacing
from mlkiln.install.moving.installation import repair, was_moved
from mlkiln.install.moving.version import CannotMove, Move, recorded_root

log = logging.getLogger(__name__)

_LARGEST_TEXT = 10**6  # bytes; a larger file is no script and no setting


def relocate(root: Path, old_root: Path) -> None:
    """Make a version that was moved or hard-linked from `old_root` work without it. Files are replaced, not edited."""
    # They differ if the old version was made under another name of its folder.
    for old in dict.fromkeys([str(old_root), recorded_root(str(root)) or str(old_root)]):
        move = Move(str(root), old)
        try:
            move.carry_out()
        except CannotMove as error:
            raise BadInput(str(error), "Choose a folder with a shorter path.") from None
        for warning in move.warnings():
            log.warning("%s", warning)


def repair_if_moved(prefix: Path) -> None:
    """Do what the installation's own program for that does. One of mlkiln 0.2 has none."""
    if not was_moved(prefix):
        return
    log.info("Repairing %s, which was made for another folder", prefix)
    try:
        warnings = repair(prefix)
    except CannotMove as error:
        raise BadInput(str(error), "Move the installation to another path.") from None
    for warning in warnings:
        log.warning("%s", warning)


@dataclass(frozen=True)
class Relocation:
    old_site: Path
    new_site: Path

    @property
    def old_environment(self) -> Path:
        return self.old_site.parents[2]

    @property
    def new_environment(self) -> Path:
        return self.new_site.parents[2]

    def place_of(self, file: Path) -> Path:
        if file.is_relative_to(self.old_site):
            return self.new_site / file.relative_to(self.old_site)
        return self.new_environment / file.relative_to(self.old_environment)

    def copy(self, file: Path, place: Path) -> None:
        """Copy a file or a link. Whatever is in its place is replaced, and never written through."""
        if file.is_symlink():
            link(place, os.fsdecode(self.repointed(os.fsencode(os.readlink(file)))))
            return
        with replacing(place) as draft:
            text = _text_of(file)
            repointed = self.repointed(text)
            if repointed == text:
                shutil.copy2(file, draft)  # bytecode is valid only while its source keeps its time
            else:
                draft.write_bytes(repointed)
                shutil.copymode(file, draft)

    def repointed(self, text: bytes) -> bytes:
        """Return the text of a script, a .pth file or the like, with the new environment in place of the old."""
        prefix = self.old_environment.parents[2]
        # Without the prefix, which may be quoted, or spelt through a link.
        old = self.old_environment.relative_to(prefix)
        new = self.new_environment.relative_to(prefix)
        text = text.replace(bytes(old), bytes(new))
        return text.replace(bytes(prefix / "current/env"), bytes(self.new_environment))


def _text_of(file: Path) -> bytes:
    """Return a file's content if it is a text, and otherwise nothing."""
    if file.stat().st_size > _LARGEST_TEXT:
        return b""
    content = file.read_bytes()
    return b"" if b"\0" in content else content
