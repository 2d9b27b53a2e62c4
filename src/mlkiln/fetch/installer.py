"""Makes virtual environments and installs wheels into them, from local files only.

Toolchains, installations and test suites all come through here. Only the check of a new wheel uses pip, because
meeting the user's own installer is its point.
"""

import os
import shutil
import tempfile
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from mlkiln.base import process
from mlkiln.base.artifact import Artifact
from mlkiln.base.distributions import Distribution, installed_in
from mlkiln.base.errors import BadInput, StepFailed
from mlkiln.base.files import file_digest, link, write_text
from mlkiln.base.paths import Home
from mlkiln.base.requirements import name_and_version
from mlkiln.base.sharing import LEDGER, Stamp, add_to_ledger
from mlkiln.fetch import utf8_hook
from mlkiln.fetch.bytecode import Bytecode
from mlkiln.fetch.store import Store, each_at_once
from mlkiln.fetch.stored_wheels import ReadyWheel, installed_name, ready_wheel
from mlkiln.fetch.supplier import Supplier
from mlkiln.fetch.uv import run_uv_offline

CHECK_THE_DISK = "Check the free space and quota there."

_Source = tuple[str, Callable[[], Path]]  # a wheel's sha256, and what gives its file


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
        if self.for_people:
            self._install_through_the_store([(file_digest(wheel), wheel.absolute) for wheel in wheels])
        else:
            self._install(wheels)

    def install_locked(self, wheels: Sequence[Artifact], supplier: Supplier) -> None:
        """Install exactly these wheels. Those that the store has are not fetched."""
        sources: list[_Source] = []
        for wheel in wheels:
            # A local file may have changed since it was locked, and the store goes by what it is.
            digest = file_digest(wheel.path) if wheel.path else wheel.digest
            sources.append((digest, partial(supplier.borrow, wheel)))
        self._install_through_the_store(sources)

    def uninstall(self, names: Sequence[str]) -> None:
        if not names:
            return
        with self._scratch() as cache:
            arguments = ["pip", "uninstall", f"--python={self.python}", *names]
            run_uv_offline(f"change {self.environment}", *arguments, cache=Path(cache), env={})

    def install_needed(self, requirements: Sequence[str], wheels: Iterable[Path]) -> None:
        """Install those of the wheels that the requirements need."""
        if not requirements:
            return
        with self._scratch() as index:
            link_wheels(Path(index), wheels)
            self._run([f"--find-links={index}", *requirements], compiles=self.for_people)

    def _install_through_the_store(self, sources: Sequence[_Source]) -> None:
        """No file that is there is written to, as it may be a hard link into another version of the installation."""
        if not sources:
            return
        store = Store(self.home)
        can_link = store.serves(self.environment)

        def ready(source: _Source) -> ReadyWheel:
            digest, fetch = source
            return ready_wheel(digest, fetch, store, can_link=can_link)

        wheels = each_at_once(ready, sources)
        if installed_in(self.site):
            self._make_room_for(wheels)

        bytecode = Bytecode(self.site, store)
        entries = {wheel.digest: bytecode.find(wheel.digest) for wheel in wheels}
        # These come first, so that uv finds their bytecode when it compiles the others'.
        self._install_ready([wheel for wheel in wheels if entries[wheel.digest]], compiles=False)
        for entry in filter(None, entries.values()):
            bytecode.restore(entry)
        new = [wheel for wheel in wheels if not entries[wheel.digest]]
        self._install_ready(new, compiles=True)
        for wheel in new:
            bytecode.keep(wheel.digest, wheel.installed_names())

    def _make_room_for(self, wheels: Sequence[ReadyWheel]) -> None:
        """Remove other packages' files of the same names. Where uv cannot link, it may write into them."""
        site = self.site
        installed = installed_in(site)
        for wheel in wheels:
            if name_and_version(wheel.file.name)[0] in installed:
                continue  # uv removes that release first, or finds nothing to do
            for name in wheel.installed_names():
                with suppress(OSError):
                    os.unlink(f"{site}/{name}")

    def _install_ready(self, wheels: Sequence[ReadyWheel], *, compiles: bool) -> None:
        self._install([wheel.file for wheel in wheels], compiles=compiles)
        site = self.site
        installed = installed_in(site)
        for wheel in wheels:
            links = wheel.place_files(lambda member: Path(os.path.normpath(site / installed_name(member))))
            if links:
                _note_links(installed[name_and_version(wheel.file.name)[0]], links)

    def _install(self, wheels: Sequence[Path], *, compiles: bool = False) -> None:
        if not wheels:
            return
        with self._scratch() as folder:
            self._run(
                ["--no-deps", *(_without_a_hash_sign(wheel, Path(folder)) for wheel in wheels)], compiles=compiles
            )

    def _run(self, args: Sequence[str | Path], *, compiles: bool) -> None:
        """Install through a cache that is deleted afterwards, so that no second copy stays, and nothing is shared."""
        flags = ["--no-index", f"--python={self.python}", "--link-mode=hardlink"]
        if compiles and not self._is_python_36:  # uv's script for that needs 3.7
            flags.append("--compile-bytecode")
        env = {"PYC_INVALIDATION_MODE": "TIMESTAMP"}  # whatever SOURCE_DATE_EPOCH says
        # The cache lies where its files can be linked, so that none is written twice.
        with tempfile.TemporaryDirectory(dir=self.environment, prefix=".uv-") as cache:
            purpose = f"install into {self.environment}"
            run_uv_offline(purpose, "pip", "install", *flags, *args, cache=Path(cache), env=env)
        if compiles and self._is_python_36:
            # Its status says nothing: many wheels hold some file that is not for this Python.
            process.capture([str(self.python), "-I", "-m", "compileall", "-qq", str(self.site)], env={})

    def _scratch(self) -> "tempfile.TemporaryDirectory[str]":
        self.home.indexes.mkdir(parents=True, exist_ok=True)
        return tempfile.TemporaryDirectory(dir=self.home.indexes)


def _note_links(distribution: Distribution, links: Mapping[Path, Stamp]) -> None:
    """The ledger is in RECORD, so that it goes when the package does."""
    add_to_ledger(distribution.info, links)
    record = distribution.text("RECORD").splitlines()
    write_text(distribution.info / "RECORD", "\n".join([*record, f"{distribution.info.name}/{LEDGER},,"]) + "\n")
