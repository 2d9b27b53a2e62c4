"""The wheels that a wheelhouse has for the members of an environment."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from packaging.version import Version

from mlkiln.base.errors import Unavailable
from mlkiln.fetch.store import Store
from mlkiln.fetch.supplier import Supplier
from mlkiln.lock.environment import Environment, LockedPackage
from mlkiln.plan.model import Plan
from mlkiln.wheelhouse.entry import Entry
from mlkiln.wheelhouse.house import Wheelhouse
from mlkiln.wheelhouse.key import key_of_locked_package, key_of_member
from mlkiln.wheelhouse.matching import serves
from mlkiln.wheelhouse.places import Folder


def entries_for(
    member: LockedPackage, plan: Plan | None, environment: Environment, wheelhouse: Wheelhouse
) -> Iterator[Entry]:
    """Yield those with a wheel of the member's source. For a compiled one, `plan` is what would be built otherwise."""
    keys = [key_of_member(member, plan, environment.python)]
    if plan and plan.inferred and plan.sources["main"].artifact.sha256:
        keys.append(key_of_locked_package(plan))
    for entry in wheelhouse.with_key(*keys):
        fits = plan is None or (entry.lock is not None and serves(entry.lock.plan, plan, environment.target))
        if fits and _is_of_the_release(entry, member):
            yield entry


def wheel_for(member: LockedPackage, environment: Environment, wheelhouse: Wheelhouse, folder: Path) -> Path | None:
    """Put a wheel of a locked member's source into the folder, if the wheelhouse has a whole one."""
    plan = member.build.plan if member.build else None
    for entry in entries_for(member, plan, environment, wheelhouse):
        try:
            return entry.bring(entry.listing.wheel, folder)
        except Unavailable as error:
            wheelhouse.refuse(entry, error)
    return None


def obtain_frameworks(environment: Environment, wheelhouse: Wheelhouse, supplier: Supplier) -> bool:
    """Fetch the built frameworks from the present wheelhouse, which need not be where the lock has seen them.

    Return whether all are at hand now.
    """
    has_all = True
    for member in environment.members:
        wheel = member.artifact
        if not member.is_built_framework or supplier.has(wheel) or Store(supplier.home).holds(wheel.digest):
            continue
        entries = [entry for entry in wheelhouse.of_package(member.name) if entry.wheel.sha256 == wheel.sha256]
        if not any(_obtain_wheel(entry, wheelhouse, supplier) for entry in entries):
            has_all = False
    return has_all


def _obtain_wheel(entry: Entry, wheelhouse: Wheelhouse, supplier: Supplier) -> bool:
    if isinstance(entry.place, Folder):  # which can be read offline too
        supplier = replace(supplier, mirror=entry.place.path / entry.name, offline=True)
    try:
        supplier.borrow(entry.wheel)
    except Unavailable:
        wheelhouse.refuse(entry, Unavailable("its wheel was changed, is cut short, or cannot be fetched"))
        return False
    return True


def _is_of_the_release(entry: Entry, member: LockedPackage) -> bool:
    """Tell whether the version is right. One from git's tags can change while the source stays the same."""
    version = entry.listing.metadata.version
    return member.version == "0" or Version(version).release == Version(member.version).release
