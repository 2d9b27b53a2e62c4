"""Tells whether a release has a name: by its files, or else by trying it in the place of the installed one."""

import tempfile
from dataclasses import dataclass
from pathlib import Path

from mlkiln.base import process
from mlkiln.base.artifact import Artifact
from mlkiln.base.names import UsedName
from mlkiln.environment.history import Release
from mlkiln.environment.index import PackageIndex
from mlkiln.environment.nearest import file_to_read, shows
from mlkiln.fetch.archives import unpack
from mlkiln.fetch.supplier import Supplier
from mlkiln.frameworks.library import framework_of
from mlkiln.lock.environment import EnvironmentLock
from mlkiln.verify.project import script_using

_SECONDS = 120


@dataclass(frozen=True)
class Probe:
    root: Path  # of an installed version
    lock: EnvironmentLock
    index: PackageIndex
    supplier: Supplier

    def shown(self, release: Release, name: UsedName) -> bool | None:
        link = file_to_read(release)
        names = self.index.names_in(link) if link else None
        return shows(names, name) if names else None

    def works(self, package: str, release: Release, name: UsedName) -> bool:
        """A framework's wheel is too large to fetch for a try."""
        link = release.wheel_for(self.lock.python, self.lock.private_glibc or self.lock.glibc)
        if link is None or framework_of(package):
            return False
        wheel = Artifact(kind="pypi", file=link.file, sha256=link.sha256, name=package, found_at=link.url)
        with tempfile.TemporaryDirectory(dir=self.supplier.home.indexes) as scratch:
            unpack(self.supplier.get(self.supplier.pin_file(wheel)), Path(scratch, "release"))
            env = {
                "HOME": scratch,
                "LANG": "C.UTF-8",
                "PYTHONPATH": f"{scratch}/release",
                "LD_LIBRARY_PATH": str(self.root / "stubs"),
                "CUDA_VISIBLE_DEVICES": "",
            }
            argv = [str(self.root / "env/bin/python"), "-c", script_using([name])]
            return process.capture(argv, env=env, cwd=Path(scratch), timeout=_SECONDS).status == 0
