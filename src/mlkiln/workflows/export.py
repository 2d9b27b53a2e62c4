"""What `export` does. The name of the file says which format it gets."""

import logging
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from packaging.pylock import is_valid_pylock_path

from mlkiln.base.errors import BadInput
from mlkiln.base.files import write_named
from mlkiln.fetch.supplier import supplier_for
from mlkiln.install.contents import current_version
from mlkiln.install.export.formats import pylock_text, requirements_text
from mlkiln.install.export.inventory import take_inventory
from mlkiln.install.export.places import with_places
from mlkiln.install.packing import PACKED_ENDINGS, pack
from mlkiln.options import ExportOptions

log = logging.getLogger(__name__)

Format = Literal["pylock", "requirements", "packed"]

_NAMES = (
    "Name it pylock.toml or pylock.NAME.toml for a lock, NAME.txt for a requirements file, "
    "NAME.sqsh for a squashfs image, or NAME.tar.zst for an archive."
)


@dataclass(frozen=True)
class Exported:
    out: Path
    format: Format
    packages: dict[str, str]  # the release of each that a list names
    not_held: list[str]


def export_installation(options: ExportOptions) -> Exported:
    root = current_version(options.prefix)
    out = options.out
    if out is None:
        raise BadInput("No file to write was given.", f"Pass --out FILE. {_NAMES}")
    kind = _format_of(out)
    if out.is_dir():
        raise BadInput(f"--out {out} is a folder.", "Name a file.")
    supplier = supplier_for(options)
    if kind == "packed":
        pack(root.parents[1], out, supplier)
        return Exported(out, kind, {}, [])
    if kind == "pylock":
        log.info("Asking the indexes where the files are")
    inventory = with_places(take_inventory(root), supplier, for_a_lock=kind == "pylock")
    if kind == "pylock":
        write_named(out, pylock_text(inventory, out.resolve().parent))
    else:
        write_named(out, requirements_text(inventory))
    return Exported(out, kind, {entry.name: entry.version for entry in inventory.entries}, inventory.not_held)


def _format_of(out: Path) -> Format:
    if is_valid_pylock_path(out):
        return "pylock"
    if out.suffix == ".txt":
        return "requirements"
    if out.name.endswith(PACKED_ENDINGS):
        return "packed"
    raise BadInput(f"The name {out.name} says no format that `export` writes.", _NAMES)
