"""The folder of an installation, and putting a new version of it in use.

PREFIX/versions/ID holds a Python, an environment and perhaps a C++ prefix. Modules and `activate` name it by that
path, and it is never changed or removed, so a running job keeps what it started with. PREFIX/current is the newest.
"""

import logging
import os
import shlex
import stat
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from mlkiln.base.distributions import site_packages
from mlkiln.base.errors import BadInput, StepFailed
from mlkiln.base.exclusive import exclusive, using
from mlkiln.base.files import link, remove, replacing, write_text
from mlkiln.base.invocation import invocation
from mlkiln.base.paths import Home
from mlkiln.base.source_folder import INSTALLATION_MARK
from mlkiln.install.activation import REPAIR, activation_script, modulefiles, why_unusable
from mlkiln.install.additions import Additions, additions_to
from mlkiln.install.jobs import watch_jobs
from mlkiln.install.moving.version import entries_in
from mlkiln.install.relocation import repair_if_moved
from mlkiln.install.repair_program import repair_program
from mlkiln.lock.environment import ENVIRONMENT_LOCK, read_environment_lock
from mlkiln.lock.model import LOCK
from mlkiln.lock.replay import read_lock
from mlkiln.report.finished import FinishedBuild

log = logging.getLogger(__name__)

FAILED = "failed"  # the link to the last version that failed its checks

FORMAT = "1"
_AN_ENVIRONMENT = "an environment"
# For a Python that was started through PREFIX/current.
_STAY_WITH_THIS_VERSION = "import os, sys; sys.path[:] = [p and os.path.realpath(p) for p in sys.path]\n"


class KeptFailure(StepFailed):
    """A failure after which the version is whole, and worth keeping although it is not put in use."""


@dataclass(frozen=True)
class Installation:
    prefix: Path
    root: Path  # the folder of one version

    @property
    def environment(self) -> Path:
        return self.root / "env"

    @property
    def cxx_prefix(self) -> Path | None:
        folder = self.root / "prefix"
        return folder if folder.is_dir() else None

    @property
    def group(self) -> int:
        """The group that may use it, which is that of its folder."""
        return self.prefix.stat().st_gid

    @property
    def activate(self) -> Path:
        return self.prefix / "activate"

    @property
    def modulefiles(self) -> Path:
        return self.prefix / "modulefiles"

    @property
    def module(self) -> str:
        if (self.root / ENVIRONMENT_LOCK).exists():
            lock = read_environment_lock(self.root / ENVIRONMENT_LOCK)
            return f"{lock.environment}/py{lock.python}"
        plan = read_lock(self.root / LOCK).plan
        return f"{plan.recipe}/{plan.version}"


@contextmanager
def new_version(
    prefix: Path, recipes: Sequence[str], python: str, home: Home, *, resumed: Path | None = None
) -> Iterator[tuple[Installation, Additions | None]]:
    """Yield an empty version to fill, and what users have added to the last one. If all goes well, put it in use.

    `recipes` are those of the build that is installed. An environment from a list has none.
    `resumed` is a failed version to go on with, in the place of an empty one.
    """
    prefix = prefix.resolve()
    _claim(prefix)
    # The lock is kept in the prefix: two installers may have different homes.
    with using(home), exclusive(Home(prefix / "versions"), "install"):
        repair_if_moved(prefix)
        earlier = _version_in_use(prefix, recipes)
        added = additions_to(earlier.root, python) if earlier else None
        installation = Installation(prefix, resumed or Path(tempfile.mkdtemp(dir=prefix / "versions", prefix="v")))
        try:
            yield installation, added
            remove(installation.root / "activate")
            _finish(installation, python)
        except KeptFailure:
            write_text(installation.root / "activate", activation_script(installation.root))
            _finish(installation, python)
            link(prefix / FAILED, installation.root.relative_to(prefix))
            raise
        except BaseException:
            remove(installation.root)
            if resumed:
                remove(prefix / FAILED)
            raise
        remove(prefix / FAILED)
        if earlier:
            _write_module(earlier)  # a module of mlkiln 0.1 leads through `current`, which is about to move
        put_in_use(installation)


def _finish(installation: Installation, python: str) -> None:
    write_text(site_packages(installation.environment, python) / "_mlkiln.pth", _STAY_WITH_THIS_VERSION)
    watch_jobs(installation.root)
    installation.root.chmod(stat.S_IMODE(installation.prefix.stat().st_mode))  # mkdtemp's is private
    _share(installation.root, installation.group)


def installed_version(prefix: Path, build: FinishedBuild) -> Path:
    """Return the folder of the newest installation of that build."""
    locks = sorted(prefix.glob(f"versions/v*/{LOCK}"), key=lambda path: path.stat().st_mtime_ns, reverse=True)
    for path in locks:
        if any(lock.digest == build.lock.digest for lock in read_lock(path).chain):
            return path.parent.resolve()
    raise BadInput(f"{prefix} is not an installation of {build.out}.", f"Run `{invocation('install')}` for it first.")


def _claim(prefix: Path) -> None:
    why = why_unusable(prefix)
    if why:
        raise BadInput(f"--prefix {why}", "Choose another folder.")
    marker = prefix / INSTALLATION_MARK
    if marker.exists():
        if marker.read_text().strip() != FORMAT:
            raise BadInput(f"{prefix} was installed by a later mlkiln.", "Upgrade mlkiln, or choose another folder.")
    elif prefix.exists() and (not prefix.is_dir() or any(prefix.iterdir())):
        raise BadInput(f"{prefix} is neither empty nor an mlkiln installation.", "Choose a new folder for --prefix.")
    write_text(marker, FORMAT + "\n")
    (prefix / "versions").mkdir(exist_ok=True)
    for path in (prefix, marker, prefix / "versions"):
        _let_group_read(path, prefix.stat().st_gid)


def _version_in_use(prefix: Path, recipes: Sequence[str]) -> Installation | None:
    """Return the current version, if the new one may replace it. An extension may replace its own framework."""
    current = prefix / "current"
    if (current / LOCK).exists():
        held = read_lock(current / LOCK).plan.recipe
        may_replace = held in recipes
    elif (current / ENVIRONMENT_LOCK).exists():
        held = _AN_ENVIRONMENT
        may_replace = not recipes
    else:
        return None
    if not may_replace:
        new, folder = (recipes[0], recipes[0]) if recipes else (_AN_ENVIRONMENT, "environment")
        raise BadInput(
            f"{prefix} holds {held}, which {new} would replace.",
            f"Give it a folder of its own, such as --prefix {prefix.with_name(folder)}.",
        )
    return Installation(prefix, current.resolve())


def put_in_use(installation: Installation) -> None:
    prefix = installation.prefix
    _write_module(installation)
    for name, content in repair_program().items():
        with replacing(prefix / name) as draft:
            draft.touch(0o777 if name == REPAIR else 0o666)
            draft.write_bytes(content)
            _let_group_read(draft, installation.group)
    write_text(installation.activate, activation_script(installation.root))
    _let_group_read(installation.activate, installation.group)
    link(prefix / "current", installation.root.relative_to(prefix))
    _name_the_unused(prefix)


def _write_module(installation: Installation) -> None:
    for name, text in modulefiles(installation.root, installation.module).items():
        write_text(installation.modulefiles / name, text)
    _share(installation.modulefiles, installation.group)


def _name_the_unused(prefix: Path) -> None:
    """List the versions that no module names."""
    modules = "".join(path.read_text(errors="replace") for path in prefix.glob("modulefiles/*/*.lua"))
    unused = sorted(str(path) for path in prefix.glob("versions/v*") if f"/{path.name}/" not in modules)
    if unused:
        command = invocation(f"versions --prefix {shlex.quote(str(prefix))} --remove old")
        log.info(
            "No module leads to these any more. `%s` removes those that no job uses: %s", command, ", ".join(unused)
        )


def _share(folder: Path, group: int) -> None:
    _let_group_read(str(folder), group)
    for _, entry in entries_in(str(folder)):
        if not entry.is_symlink():
            _let_group_read(entry.path, group)


def _let_group_read(path: str | Path, group: int) -> None:
    """Let the group read it, and run it if its owner can, whatever the umask was."""
    facts = os.stat(path)
    is_shared = stat.S_ISREG(facts.st_mode) and facts.st_nlink > 1  # with an installation of another group, perhaps
    if facts.st_gid != group and not is_shared:
        with suppress(OSError):  # a group that the user is not in
            os.chown(path, -1, group)
    wanted = facts.st_mode | stat.S_IRGRP
    if facts.st_mode & stat.S_IXUSR:
        wanted |= stat.S_IXGRP
    if wanted != facts.st_mode:
        os.chmod(path, stat.S_IMODE(wanted))
