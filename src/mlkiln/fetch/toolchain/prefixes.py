"""Keeps the prefixes. Each is named for the checksums of what it holds, and is either whole or absent."""

import hashlib
import logging
import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

from mlkiln.base.exclusive import exclusive
from mlkiln.base.files import remove
from mlkiln.base.inventory import Inventory
from mlkiln.base.paths import Home

log = logging.getLogger(__name__)

_INVENTORY = ".mlkiln-inventory"  # written last
_NAMES = ".mlkiln-contents"  # what a prefix of mlkiln 0.1 has instead
_PLACE = ".mlkiln-place"  # where it was installed


def prefix_path(home: Home, role: str, checksums: Iterable[str]) -> Path:
    """Return where the prefix with these contents belongs. Its name is part of the compiler cache's key."""
    key = hashlib.sha256("\n".join(sorted(checksums)).encode()).hexdigest()[:12]
    return home.prefixes / f"{role}-{key}"


def ensure_prefix(home: Home, prefix: Path, install: Callable[[Path], None]) -> Path:
    """Install a prefix unless it is whole already, and return it.

    It is installed in place, because conda packages and virtual environments record their own path.
    """
    if is_whole(prefix):
        with suppress(OSError):
            os.utime(prefix)  # for the limit of the home
        return prefix
    with exclusive(home, prefix.name):
        if not is_whole(prefix):
            if prefix.exists():
                log.info("Installing %s again, as files of it are missing or damaged, or it was moved", prefix.name)
            else:
                log.info("Installing %s", prefix.name)
            for record in (_NAMES, _INVENTORY):
                (prefix / record).unlink(missing_ok=True)
            remove(prefix)
            prefix.mkdir(parents=True)
            install(prefix)
            (prefix / _PLACE).write_bytes(os.fsencode(prefix))
            Inventory(prefix, prefix / _INVENTORY).take()
    return prefix


def is_whole(prefix: Path) -> bool:
    """Tell whether a prefix is as it was installed, and in the same place.

    Every file is looked at, because scratch purges take single files by age.
    """
    place = prefix / _PLACE
    if place.exists() and place.read_bytes() != os.fsencode(prefix):
        return False
    inventory = Inventory(prefix, prefix / _INVENTORY)
    if not inventory.record.exists() and _has_all_named_files(prefix):
        inventory.take()
    return inventory.exists and not inventory.changes()


def _has_all_named_files(prefix: Path) -> bool:
    listing = prefix / _NAMES
    if not listing.exists():
        return False
    root = os.fsencode(prefix) + b"/"
    return all(os.path.lexists(root + name) for name in listing.read_bytes().split(b"\0"))
