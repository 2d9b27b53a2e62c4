"""Installs a locked environment as a new version of an installation, and checks it before it is put in use."""

import logging
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from pydantic import TypeAdapter

from mlkiln.base.distributions import installed_in
from mlkiln.base.errors import BadInput
from mlkiln.base.files import file_digest, remove, write_text
from mlkiln.fetch.installer import Installer
from mlkiln.fetch.supplier import Supplier
from mlkiln.install.added_packages import carry_over
from mlkiln.install.additions import Additions
from mlkiln.install.compilers import install_compilers
from mlkiln.install.conda_libraries import connect_conda_packages
from mlkiln.install.exchange import Exchange, exchange_for, link_version
from mlkiln.install.failed import FailedChecks
from mlkiln.install.inputs import obtain_inputs
from mlkiln.install.lessons import require_all_requirements
from mlkiln.install.mpi import connect_mpi
from mlkiln.install.native import install_driver_stub, install_libraries, install_programs
from mlkiln.install.origin import record_origin
from mlkiln.install.pip_guard import guard_pip
from mlkiln.install.prefix import Installation, new_version
from mlkiln.install.private_glibc import install_private_glibc
from mlkiln.install.python import install_python
from mlkiln.install.run_time import install_runtimes
from mlkiln.install.sources import SourceBuilder, install_sources
from mlkiln.install.unchanged import current_version, is_intact, version_holding
from mlkiln.lock.environment import ENVIRONMENT_LOCK, EnvironmentLock, LockedPackage
from mlkiln.options import ToolchainOptions
from mlkiln.verify.environment import check_environment
from mlkiln.verify.results import CheckResult
from mlkiln.wheelhouse.house import Wheelhouse
from mlkiln.wheelhouse.key import key_of_member

log = logging.getLogger(__name__)

_CHECKS = "checks.json"  # in a version, their results when it was installed
_RESULTS = TypeAdapter(list[CheckResult])
_WITH_PYTHON = ("pip", "setuptools")  # which an environment has even if they are no members


@dataclass(frozen=True)
class InstalledEnvironment:
    installation: Installation
    lock: EnvironmentLock  # with the routes that were taken, and the versions that the sources turned out to have
    checks: Sequence[CheckResult]
    seconds_checking: float


def install_environment(
    lock: EnvironmentLock,
    prefix: Path,
    supplier: Supplier,
    wheelhouse: Wheelhouse,
    toolchain: ToolchainOptions,
    failed: FailedChecks | None = None,
    *,
    adds_to: Path | None = None,
) -> InstalledEnvironment:
    """Raises FailedChecks, or InstructiveFailure if another plan may work.

    `failed` is this run's last attempt. Its version is changed if only some packages differ, and is else replaced.
    `adds_to` is the version that --add has gone on from.
    """
    installed = _if_unchanged(lock, prefix)
    try:
        installed = installed or _install(lock, prefix, supplier, wheelhouse, toolchain, failed, adds_to)
    except FailedChecks as again:
        _discard(failed, again.root)
        raise
    _discard(failed, installed.installation.root)
    return installed


def _discard(failed: FailedChecks | None, successor: Path) -> None:
    if failed and failed.root != successor:
        remove(failed.root)


def _install(
    lock: EnvironmentLock,
    prefix: Path,
    supplier: Supplier,
    wheelhouse: Wheelhouse,
    toolchain: ToolchainOptions,
    failed: FailedChecks | None,
    adds_to: Path | None,
) -> InstalledEnvironment:
    resumed = exchange_for(failed.root, failed.lock, lock) if failed and failed.root.exists() else None
    supplier.home.indexes.mkdir(parents=True, exist_ok=True)
    with (
        new_version(prefix, (), lock.python, supplier.home, resumed=resumed.root if resumed else None) as (
            installation,
            added,
        ),
        tempfile.TemporaryDirectory(dir=supplier.home.indexes) as scratch,
    ):
        root = installation.root
        if adds_to and adds_to != (prefix / "current").resolve():
            raise BadInput(f"{prefix} was changed meanwhile by another command.", "Run this one again.")
        exchange = resumed or _from_the_current_version(lock, prefix, added, keeps_edits=adds_to is not None)
        builder = SourceBuilder(
            lock=lock, environment=root / "env", scratch=Path(scratch), supplier=supplier, toolchain=toolchain
        )
        if exchange:
            installer = _exchange_wheels(root, exchange, lock, supplier)
            lock, built = install_sources(lock, exchange.added, installer, builder, wheelhouse)
        else:
            obtain_inputs(lock, supplier)
            log.info("Installing Python %s and %d packages", lock.python, len(lock.members))
            installer = _install_wheels(root, lock, supplier)
            lock, built = install_sources(lock, lock.members, installer, builder, wheelhouse)
            _install_native_parts(root, lock, installer, supplier)
            carry_over(added, installer.site, listed=[member.name for member in lock.members])
        for name, distribution in installed_in(installer.site).items():
            is_new = exchange is None or name in exchange.names or name in (hint.subject for hint in lock.hints)
            if is_new and (lock.member(name) or name in _WITH_PYTHON):
                record_origin(distribution, lock.member(name))
        lock = _with_installed_versions(lock, installer.site)
        guard_pip(root, lock)
        write_text(root / ENVIRONMENT_LOCK, lock.text_in(root))

        started = time.monotonic()
        require_all_requirements(lock, installed_in(installer.site))
        changed = exchange.names if exchange and adds_to and not resumed else None
        checks = check_environment(
            root, lock, supplier.home, offline=supplier.offline, installing=True, changed=changed
        )
        seconds_checking = time.monotonic() - started
        # A wheel is not to be compiled again because some other member has failed.
        suspects = {use.package for use, _ in checks.failed_uses}
        for member, product in built:
            if not checks.failed or (member.build and member.name not in suspects):
                plan = member.build.plan if member.build else None
                wheelhouse.keep(key_of_member(member, plan, lock.python), product)
        if checks.failed:
            raise FailedChecks(checks, lock, root)
        write_text(root / _CHECKS, _RESULTS.dump_json(checks.results).decode())
    return InstalledEnvironment(installation, lock, checks.results, seconds_checking)


def _from_the_current_version(
    lock: EnvironmentLock, prefix: Path, added: Additions | None, *, keeps_edits: bool
) -> Exchange | None:
    """A new install of a list puts back the files that were edited, and an addition leaves them."""
    current = current_version(prefix)
    if current is None or not (keeps_edits or is_intact(*current)):
        return None
    exchange = exchange_for(*current, lock)
    if exchange is None or not (added and added.packages):
        return exchange
    # What pip has added may require a member that goes, or take a member's place. Carrying it over settles that.
    loses_a_member = any(lock.member(name) is None for name in exchange.gone)
    return None if loses_a_member or not exchange.names.isdisjoint(added.packages) else exchange


def _exchange_wheels(root: Path, exchange: Exchange, lock: EnvironmentLock, supplier: Supplier) -> Installer:
    if exchange.added:
        log.info("Installing %s", ", ".join(f"{member.name} {member.version}" for member in exchange.added))
    if exchange.root != root:
        link_version(exchange.root, root)
        remove(root / _CHECKS)
    installer = Installer(root / "env", supplier.home, for_people=True)
    installer.uninstall(sorted(exchange.names.intersection(installed_in(installer.site))))
    _install_members(root, exchange.added, lock, installer, supplier)
    return installer


def _install_native_parts(root: Path, lock: EnvironmentLock, installer: Installer, supplier: Supplier) -> None:
    for name in lock.libraries:
        install_libraries(root, installed_in(installer.site)[name], lock, supplier)
    install_runtimes(root, lock, supplier)
    install_compilers(root, lock, supplier)
    connect_mpi(root, lock)


def _if_unchanged(lock: EnvironmentLock, prefix: Path) -> InstalledEnvironment | None:
    """Return the current version if it holds just this lock, with no file changed since it passed its checks."""
    held = version_holding(lock, prefix)
    if held is None:
        return None
    root, own_lock = held
    try:
        results = _RESULTS.validate_json((root / _CHECKS).read_bytes())
    except (FileNotFoundError, ValueError):
        return None
    log.info("%s holds these packages already. The checks shown are those of its install.", prefix)
    return InstalledEnvironment(Installation(prefix.resolve(), root), own_lock, results, 0)


def _install_wheels(root: Path, lock: EnvironmentLock, supplier: Supplier) -> Installer:
    """Install all that needs no building."""
    installer = install_python(root, lock.packages["python"], supplier)
    if lock.private_glibc:
        install_private_glibc(root, lock, supplier)
    if "programs" in lock.packages:
        install_programs(root, lock, supplier)
    if "stubs" in lock.packages:
        install_driver_stub(root, lock, supplier)
    _install_members(root, lock.members, lock, installer, supplier)
    return installer


def _install_members(
    root: Path, members: Sequence[LockedPackage], lock: EnvironmentLock, installer: Installer, supplier: Supplier
) -> None:
    """Install those that come as wheels."""
    installer.install_locked([member.artifact for member in members if member.is_wheel], supplier)
    for member in members:
        path = member.artifact.path
        if member.is_wheel and path and file_digest(path) != member.artifact.sha256:
            raise BadInput(f"{path} was changed while it was being installed.", "Run the command again.")
    installer.add_pip(root / "python")
    connect_conda_packages(root, lock, supplier)


def _with_installed_versions(lock: EnvironmentLock, site: Path) -> EnvironmentLock:
    installed = installed_in(site)
    members = []
    for member in lock.members:
        if member.name in installed:
            member = member.model_copy(update={"version": installed[member.name].version})
        members.append(member)
    return lock.model_copy(update={"members": tuple(members)})
