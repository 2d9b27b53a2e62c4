"""Makes virtual environments and installs wheels into them, from local files only.

Toolchains, installations and test suites all come through here. Only the check of a new wheel uses pip, because
meeting the user's own installer is its point.
"""

import logging
import os
import shutil
import tempfile
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from mlkiln.base import process
from mlkiln.base.distributions import installed_in
from mlkiln.base.errors import BadInput, StepFailed
from mlkiln.base.files import link, write_text
from mlkiln.base.paths import Home
from mlkiln.base.requirements import name_and_version
from mlkiln.fetch import utf8_hook
from mlkiln.fetch.uv import run_uv_offline

log = logging.getLogger(__name__)

CHECK_THE_DISK = "Check the free space and quota there."


def link_wheels(folder: Path, wheels: Iterable[Path]) -> None:
    """Fill a folder that serves as an installer's only index."""
    folder.mkdir(parents=True, exist_ok=True)
    for wheel in wheels:
        link(folder / wheel.name, wheel.absolute())


def _without_a_hash_sign(wheel: Path, folder: Path) -> Path:
    """Return the wheel, or a copy in the folder if its path has a #, where uv would cut it."""
    if "#" not in str(wheel):
        return wheel
    return Path(shutil.copy(wheel, folder))


@dataclass(frozen=True)
class Installer:
    environment: Path
    home: Home
    # People may be unable to write bytecode there, and tend to install the same wheels again.
    for_people: bool = False

    @property
    def python(self) -> Path:
        return self.environment / "bin/python"

    @property
    def site(self) -> Path:
        return next(self.environment.glob("lib/python*/site-packages"))

    @property
    def _is_python_36(self) -> bool:
        return self.site.parent.name == "python3.6"

    def create(self, base: Path) -> None:
        """Make the empty environment, for the Python that is installed in `base`."""
        if (base / "bin/python3.6").exists() and not f"{base}{self.environment}".isascii():
            raise BadInput(
                f"Python 3.6 cannot run from {self.environment} in the C locale, as that path is not all ASCII.",
                "Choose a --prefix and an MLKILN_HOME without other characters.",
            )
        argv = [base / "bin/python", "-I", "-m", "venv", "--without-pip", self.environment]
        answer = process.capture([*map(str, argv)], env={"PYTHONUTF8": "1"})
        if answer.status:
            raise StepFailed(f"Cannot set up {self.environment}:\n{answer.output}", CHECK_THE_DISK)
        if self._is_python_36:
            write_text(self.site / "_mlkiln_utf8.py", Path(utf8_hook.__file__).read_text())
            write_text(self.site / "00-mlkiln-utf8.pth", "import _mlkiln_utf8; _mlkiln_utf8.start()\n")

    def add_pip(self, base: Path) -> None:
        """Install what `venv` would have: the pip, and perhaps setuptools, that come with the Python in `base`."""
        installed = installed_in(self.site)
        bundled = sorted(base.glob("lib/python*/ensurepip/_bundled/*.whl"))
        missing = {wheel.name: wheel for wheel in bundled if name_and_version(wheel.name)[0] not in installed}
        self.install(list(missing.values()))

    def install(self, wheels: Sequence[Path]) -> None:
        """Install exactly these wheels."""
        if not wheels:
            return
        with self._scratch() as folder:
            self._install([_without_a_hash_sign(wheel, Path(folder)) for wheel in wheels])

    def _install(self, wheels: Sequence[Path]) -> None:
        if not self.for_people:
            self._install_once("--no-deps", *wheels)
            return
        self._install_through_the_cache("--no-deps", *wheels)
        if not self._has_all_files_of(wheels):  # a purge of scratch space has thinned out uv's unpacked copies
            log.warning("Files are missing from the cache of unpacked wheels, so it is emptied.")
            run_uv_offline("empty the cache", "cache", "clean", cache=self.home.uv_cache, env={})
            self._install_through_the_cache("--no-deps", "--reinstall", *wheels)

    def uninstall(self, names: Sequence[str]) -> None:
        if names:
            arguments = ["pip", "uninstall", f"--python={self.python}", *names]
            run_uv_offline(f"change {self.environment}", *arguments, cache=self.home.uv_cache, env={})

    def install_needed(self, requirements: Sequence[str], wheels: Iterable[Path]) -> None:
        """Install those of the wheels that the requirements need."""
        if not requirements:
            return
        with self._scratch() as index:
            link_wheels(Path(index), wheels)
            self._install_once(f"--find-links={index}", *requirements)

    def _install_through_the_cache(self, *args: str | Path) -> None:
        # With hard links, an edit of a file in one environment would change it in all, and in the next.
        self._run(args, cache=self.home.uv_cache, link_mode="copy")

    def _install_once(self, *args: str | Path) -> None:
        """Install through a cache that is deleted afterwards, so that no second copy stays on the disk."""
        with self._scratch() as cache:
            self._run(args, cache=Path(cache), link_mode="hardlink")

    def _run(self, args: Sequence[str | Path], *, cache: Path, link_mode: str) -> None:
        flags = ["--no-index", f"--python={self.python}", f"--link-mode={link_mode}"]
        if self.for_people and not self._is_python_36:  # uv's script for that needs 3.7
            flags.append("--compile-bytecode")
        run_uv_offline(f"install into {self.environment}", "pip", "install", *flags, *args, cache=cache, env={})
        if self.for_people and self._is_python_36:
            # Its status says nothing: many wheels hold some file that is not for this Python.
            process.capture([str(self.python), "-I", "-m", "compileall", "-qq", str(self.site)], env={})

    def _scratch(self) -> "tempfile.TemporaryDirectory[str]":
        self.home.indexes.mkdir(parents=True, exist_ok=True)
        return tempfile.TemporaryDirectory(dir=self.home.indexes)

    def _has_all_files_of(self, wheels: Sequence[Path]) -> bool:
        site = self.site
        installed = installed_in(site)
        for wheel in wheels:
            distribution = installed.get(name_and_version(wheel.name)[0])
            if distribution is None or not distribution.files():
                return False
            for file in distribution.files():
                if not file.endswith(".pyc") and not os.path.lexists(f"{site}/{file}"):
                    return False
        return True
