"""An installation that needs nothing from MLKILN_HOME.

PREFIX/versions/ID holds a Python, an environment and perhaps a C++ prefix. Modules and `activate` name it by that
path, and it is never changed or removed, so a running job keeps what it started with. PREFIX/current is the newest.
"""

import logging
import os
import stat
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from mlkiln.base.artifact import Artifact
from mlkiln.base.errors import BadInput
from mlkiln.base.exclusive import exclusive, using
from mlkiln.base.files import link, remove, write_text
from mlkiln.base.paths import Home
from mlkiln.base.source_folder import INSTALLATION_MARK
from mlkiln.fetch import conda
from mlkiln.fetch.supplier import Supplier
from mlkiln.fetch.toolchain.environments import create_environment, site_packages
from mlkiln.lock.environment import ENVIRONMENT_LOCK, read_environment_lock
from mlkiln.lock.model import LOCK, Lock
from mlkiln.lock.replay import read_lock
from mlkiln.report.finished import FinishedBuild
from mlkiln.report.folders import publish_folder
from mlkiln.workflows.activation import activation_script, lua_modulefile, tcl_modulefile
from mlkiln.workflows.added_packages import added_packages, carry_over

log = logging.getLogger(__name__)

_FORMAT = "1"
# What cannot take each character in a path.
_VICTIMS = {":\n": "PATH", "'\"\\": "conda's Python", "$`": "the scripts that pip writes"}
# For a Python that was started through PREFIX/current.
_STAY_WITH_THIS_VERSION = "import os, sys; sys.path[:] = [p and os.path.realpath(p) for p in sys.path]\n"


@dataclass(frozen=True)
class Installation:
    prefix: Path
    module: str
    version: Path

    @property
    def environment(self) -> Path:
        return self.version / "env"

    @property
    def cxx_prefix(self) -> Path | None:
        return self.version / "prefix" if (self.version / "prefix").is_dir() else None

    @property
    def activate(self) -> Path:
        return self.prefix / "activate"

    @property
    def modulefiles(self) -> Path:
        return self.prefix / "modulefiles"


def install(build: FinishedBuild, prefix: Path, supplier: Supplier) -> Installation:
    wheels, plan, prefix = build.wheels(), build.lock.plan, prefix.resolve()
    cxx_prefix = build.prefix()
    refuse_own_torch(build)
    if not build.manifest.verified:
        log.warning("The wheel is not yet verified. Run `mlkiln verify` on a machine that it was built for.")

    def fill(version: Path, added: list[Path]) -> None:
        log.info("Installing Python %s and %s", plan.choice.python, ", ".join(wheel.file for wheel in wheels))
        conda.install([supplier.get(package) for package in build.lock.packages["host"]], version / "python")
        install_wheels(version / "env", version / "python", build.lock, wheels, supplier)
        carry_over(added, site_packages(version / "env", plan.choice.python))
        if cxx_prefix:
            publish_folder(cxx_prefix, version / "prefix")
        write_text(version / LOCK, build.lock.text())

    return install_version(prefix, [each.plan.recipe for each in build.lock.chain], plan.choice.python, supplier, fill)


def install_version(
    prefix: Path, recipes: list[str], python: str, supplier: Supplier, fill: Callable[[Path, list[Path]], None]
) -> Installation:
    """`fill` gets the new version's folder, and what users have added to the last. No `recipes`: it is of a list."""
    _claim(prefix)
    # The lock is kept in the prefix: two installers may have different homes.
    with using(supplier.home), exclusive(Home(prefix / "versions"), "install"):
        earlier = _replaceable(prefix, recipes)
        added = added_packages(earlier, python) if earlier else []
        version = Path(tempfile.mkdtemp(dir=prefix / "versions", prefix="v"))
        try:
            fill(version, added)
            write_text(site_packages(version / "env", python) / "_mlkiln.pth", _STAY_WITH_THIS_VERSION)
            version.chmod(stat.S_IMODE(prefix.stat().st_mode))  # mkdtemp's is private
            _share(version)
        except BaseException:
            remove(version)
            raise
        if earlier:
            _write_module(_installation(prefix, earlier))  # that of mlkiln 0.1 leads through `current`
        installation = _installation(prefix, version)
        _write_module(installation)
        write_text(installation.activate, activation_script(installation.environment, installation.cxx_prefix))
        _let_group_read(installation.activate)
        link(prefix / "current", version.relative_to(prefix))
        _name_the_unused(prefix)
    return installation


def refuse_own_torch(build: FinishedBuild) -> None:
    if (torch := build.lock.plan.torch) and torch.origin.kind == "local":
        raise BadInput(
            f"{build.out} was built against a torch {torch.version} of your own, which mlkiln cannot install again.",
            "Install its wheel with pip, in the environment that has that torch. `mlkiln run` gives that a toolchain.",
        )


def installed_version(prefix: Path, build: FinishedBuild) -> Path:
    """The folder of the newest installation of that build."""
    locks = sorted(prefix.glob(f"versions/v*/{LOCK}"), key=lambda path: path.stat().st_mtime_ns, reverse=True)
    for path in locks:
        if build.lock.digest in (each.digest for each in read_lock(path).chain):
            return path.parent.resolve()
    raise BadInput(f"{prefix} is not an installation of {build.out}.", "Run `mlkiln install` for it first.")


def _installation(prefix: Path, version: Path) -> Installation:
    if (version / ENVIRONMENT_LOCK).exists():
        lock = read_environment_lock(version / ENVIRONMENT_LOCK)
        return Installation(prefix, f"{lock.environment}/py{lock.python}", version)
    plan = read_lock(version / LOCK).plan
    return Installation(prefix, f"{plan.recipe}/{plan.version}", version)


def _replaceable(prefix: Path, recipes: list[str]) -> Path | None:
    """The version in use, if there is one. An extension may take the place of the framework that it brings along."""
    of_a_list, names = "an environment", recipes or ["an environment"]
    if not any((prefix / "current" / name).exists() for name in (LOCK, ENVIRONMENT_LOCK)):
        return None
    held = read_lock(prefix / "current" / LOCK).plan.recipe if (prefix / "current" / LOCK).exists() else of_a_list
    if held not in names:
        raise BadInput(
            f"{prefix} holds {held}, which {names[0]} would replace.",
            f"Give it a folder of its own, such as --prefix {prefix.with_name(names[0].split()[-1])}.",
        )
    return (prefix / "current").resolve()


def install_wheels(folder: Path, host: Path, lock: Lock, wheels: Sequence[Artifact], supplier: Supplier) -> None:
    """Makes an environment with a build's wheels, the locked packages that they need, and pip."""
    wanted = [*(str(wheel.local_path) for wheel in wheels), *lock.plan.settings.needs.checks] if wheels else []
    torch = [lock.plan.torch.origin, *lock.packages["torch"]] if lock.plan.torch else []
    packages = [*lock.packages["checks"], *torch] if wheels else []
    create_environment(folder, host, packages, wanted, supplier, for_people=True)
    prefer_wheels(folder)


def prefer_wheels(folder: Path) -> None:
    # On an old glibc the newest release often has no wheel that fits, and pip would try to compile it.
    write_text(folder / "pip.conf", "[global]\nprefer-binary = true\n")


def _claim(prefix: Path) -> None:
    for characters, victim in _VICTIMS.items():
        if odd := set(characters) & set(str(prefix)):
            raise BadInput(f"--prefix {prefix} has {min(odd)!r}, which {victim} cannot take.", "Choose another folder.")
    marker = prefix / INSTALLATION_MARK
    if marker.exists() and marker.read_text().strip() != _FORMAT:
        raise BadInput(f"{prefix} was installed by a later mlkiln.", "Upgrade mlkiln, or choose another folder.")
    if not marker.exists() and prefix.exists() and (not prefix.is_dir() or any(prefix.iterdir())):
        raise BadInput(f"{prefix} is neither empty nor an mlkiln installation.", "Choose a new folder for --prefix.")
    write_text(marker, _FORMAT + "\n")
    (prefix / "versions").mkdir(exist_ok=True)
    for path in (prefix, prefix / "versions"):
        _let_group_read(path)


def _write_module(installation: Installation) -> None:
    module = installation.modulefiles / installation.module
    contents = (installation.environment, installation.cxx_prefix, f"{installation.module}, built by mlkiln")
    write_text(module, tcl_modulefile(*contents))
    write_text(module.with_name(f"{module.name}.lua"), lua_modulefile(*contents))
    _share(installation.modulefiles)


def _name_the_unused(prefix: Path) -> None:
    """Only the user can know that no job on any node still runs from one."""
    modules = "".join(path.read_text(errors="replace") for path in prefix.glob("modulefiles/*/*.lua"))
    if unused := sorted(str(path) for path in prefix.glob("versions/v*") if f"/{path.name}/" not in modules):
        log.info("No module leads to these any more. Delete them once their jobs have ended: %s", ", ".join(unused))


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
