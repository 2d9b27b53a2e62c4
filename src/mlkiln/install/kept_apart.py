"""Keeps the C++ library inside a wheel apart from another release of it that one of conda's modules loads."""

import logging
import tempfile
from collections.abc import Mapping
from pathlib import Path

from mlkiln.binary.elf import Binary
from mlkiln.binary.symbols import definitions
from mlkiln.catalog.system import load_system_data
from mlkiln.fetch.supplier import Supplier
from mlkiln.install.native import patch_elf
from mlkiln.lock.environment import EnvironmentLock

log = logging.getLogger(__name__)


def keep_apart(libraries: Mapping[Path, Binary], root: Path, lock: EnvironmentLock, supplier: Supplier) -> None:
    """Give such symbols new names in all libraries of one wheel. The loader goes by a symbol's name alone."""
    for row in load_system_data().kept_apart:
        wheel_has_it = any(path.name.startswith(row.library) for path in libraries)
        if not wheel_has_it or not any(root.glob(f"python/lib/{row.library}*")):
            continue
        log.info("Keeping a wheel's %s apart from conda-forge's", row.library)
        own: set[str] = set()
        for path, binary in libraries.items():
            own.update(name for name in definitions(path, binary) if row.symbols in name)
        with tempfile.NamedTemporaryFile("w") as names:
            for name in sorted(own):
                names.write(f"{name} {name}.wheel\n")
            names.flush()
            for path in libraries:
                patch_elf(path, ["--rename-dynamic-symbols", names.name], lock, supplier)
