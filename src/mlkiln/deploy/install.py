"""An installation that needs nothing from MLKILN_HOME.

PREFIX/versions/ID holds a Python and an environment; the link PREFIX/current names the one in use, so replacing
an installation is one rename.
"""

import logging
import os
import stat
import tempfile
from dataclasses import dataclass
from pathlib import Path

from mlkiln.deploy.activation import activation_script, lua_modulefile, tcl_modulefile
from mlkiln.deploy.environments import create_environment
from mlkiln.deploy.finished import FinishedBuild
from mlkiln.errors import BadInput
from mlkiln.exclusive import exclusive, using
from mlkiln.fetch import conda
from mlkiln.fetch.supplier import Supplier
from mlkiln.files import link, remove, write_text
from mlkiln.paths import Home

log = logging.getLogger(__name__)

_MARKER = ".mlkiln-installation"
_FORMAT = "1"


@dataclass(frozen=True)
class Installation:
    prefix: Path
    module: str

    @property
    def environment(self) -> Path:
        return self.prefix / "current/env"

    @property
    def activate(self) -> Path:
        return self.prefix / "activate"

    @property
    def modulefiles(self) -> Path:
        return self.prefix / "modulefiles"


def install(build: FinishedBuild, prefix: Path, supplier: Supplier) -> Installation:
    wheels, plan = build.wheels(), build.lock.plan
    installation = Installation(prefix.resolve(), f"{plan.recipe}/{plan.version}")
    prefix = installation.prefix
    _claim(prefix)
    # The lock is kept in the prefix: two installers may have different homes.
    with using(supplier.home), exclusive(Home(prefix / "versions"), "install"):
        earlier = (prefix / "current").resolve()
        version = Path(tempfile.mkdtemp(dir=prefix / "versions", prefix="v"))
        try:
            log.info("Installing Python %s and %s", plan.choice.python, ", ".join(wheel.file for wheel in wheels))
            conda.install([supplier.get(package) for package in build.lock.packages["host"]], version / "python")
            create_environment(version / "env", version / "python", build.lock, wheels, supplier)
            write_text(version / "mlkiln.lock", build.lock.text())
            version.chmod(stat.S_IMODE(prefix.stat().st_mode))  # mkdtemp's is private
            _share(version)
        except BaseException:
            remove(version)
            raise
        link(prefix / "current", version.relative_to(prefix))
        _write_entry_points(installation, wheels[-1].file)
        # The one just replaced stays, for jobs that still run from it.
        for old in set(prefix.glob("versions/v*")) - {version, earlier}:
            remove(old)
    return installation


def _claim(prefix: Path) -> None:
    if odd := next((character for character in ":\n'\"\\" if character in str(prefix)), None):
        victim = "PATH" if odd in ":\n" else "conda's Python"
        raise BadInput(f"--prefix {prefix} has {odd!r}, which {victim} cannot take.", "Choose another folder.")
    marker = prefix / _MARKER
    if marker.exists() and marker.read_text().strip() != _FORMAT:
        raise BadInput(f"{prefix} was installed by a later mlkiln.", "Upgrade mlkiln, or choose another folder.")
    if not marker.exists() and prefix.exists() and (not prefix.is_dir() or any(prefix.iterdir())):
        raise BadInput(f"{prefix} is neither empty nor an mlkiln installation.", "Choose a new folder for --prefix.")
    write_text(marker, _FORMAT + "\n")
    (prefix / "versions").mkdir(exist_ok=True)
    for path in (prefix, prefix / "versions"):
        _let_group_read(path)


def _write_entry_points(installation: Installation, wheel_name: str) -> None:
    environment, description = installation.environment, f"{wheel_name}, built by mlkiln"
    module = installation.modulefiles / installation.module
    files = {
        module: tcl_modulefile(environment, description),
        module.with_name(f"{module.name}.lua"): lua_modulefile(environment, description),
    }
    for path, text in {installation.activate: activation_script(environment), **files}.items():
        write_text(path, text)
    for outdated in set(installation.modulefiles.glob("*/*")) - files.keys():
        remove(outdated)
    _let_group_read(installation.activate)
    _share(installation.modulefiles)


def _share(folder: Path) -> None:
    for parent, _, names in os.walk(folder):
        for path in (Path(parent), *(Path(parent, name) for name in names)):
            _let_group_read(path)


def _let_group_read(path: Path) -> None:
    """Whatever the umask."""
    mode = path.lstat().st_mode
    wanted = mode | stat.S_IRGRP | (stat.S_IXGRP if mode & stat.S_IXUSR else 0)
    if wanted != mode and not stat.S_ISLNK(mode):
        path.chmod(stat.S_IMODE(wanted))
