"""Makes a version from another that differs only in some packages, without a new copy of the rest."""

import os
import shutil
from dataclasses import dataclass
from pathlib import Path

from mlkiln.base.distributions import installed_in, site_packages
from mlkiln.install.relocation import relocate
from mlkiln.lock.environment import EnvironmentLock, LockedPackage

_CHANGED_IN_PLACE = (".pth", "pip.conf")  # by setuptools and by pip


@dataclass(frozen=True)
class Exchange:
    root: Path  # of the version to start from
    gone: list[str]
    added: list[LockedPackage]

    @property
    def names(self) -> set[str]:
        return {*self.gone, *(member.name for member in self.added)}


def exchange_for(root: Path, old: EnvironmentLock, new: EnvironmentLock) -> Exchange | None:
    """Return None if more than plain packages differ."""
    if foundation_of(old) != foundation_of(new):
        return None
    installed = installed_in(site_packages(root / "env", old.python))
    before = {member.name: member for member in old.members}
    same = set()
    for member in new.members:
        earlier = before.get(member.name)
        is_there = earlier and member.name in installed and installed[member.name].version == earlier.version
        if earlier and is_there and _content(earlier) == _content(member):
            same.add(member.name)
    exchange = Exchange(root, sorted(before.keys() - same), [each for each in new.members if each.name not in same])
    # These have been connected with other parts of the environment.
    tied = {*new.libraries, *(name for runtime in new.runtimes.values() for name in runtime.members)}
    tied.update(use.member for use in (*old.frameworks, *new.frameworks))
    tied.update(each.name for each in exchange.added if each.build and "programs" in new.packages)
    tied.update(package.name for package in new.packages["python"] if new.conda_modules)
    return None if tied & exchange.names else exchange


def link_version(source: Path, root: Path) -> None:
    """Fill an empty version with another's files. They are shared, so they must be replaced and never changed."""
    pending = [(str(source), str(root))]
    while pending:
        origin, folder = pending.pop()
        for entry in os.scandir(origin):
            place = f"{folder}/{entry.name}"
            if entry.is_symlink():
                os.symlink(os.readlink(entry.path), place)
            elif entry.is_dir():
                os.mkdir(place)
                pending.append((entry.path, place))
            elif entry.name.endswith(_CHANGED_IN_PLACE):
                shutil.copy2(entry.path, place)
            else:
                _link_or_copy(entry.path, place)
    relocate(root, source)


def _link_or_copy(file: str, place: str) -> None:
    try:
        os.link(file, place)
    except OSError:  # some file systems have no hard links, and Linux refuses one to another user's file
        shutil.copy2(file, place)


def foundation_of(lock: EnvironmentLock) -> list[object]:
    """List what an environment has besides its members."""
    parts: list[object] = [lock.python, lock.glibc, lock.private_glibc, lock.target]
    for files in (lock.packages, lock.libraries):
        parts.append({role: [file.sha256 for file in each] for role, each in files.items() if role != "build"})
    for name, runtime in lock.runtimes.items():
        parts.append((name, runtime.libraries, runtime.members, [file.sha256 for file in runtime.files]))
    return parts


def _content(member: LockedPackage) -> tuple[object, ...]:
    """An editable member has no checksum in a stored lock, so it never counts as the same."""
    build = member.build.tree_key if member.build else None
    return member.artifact.sha256, member.subfolder, member.is_editable, member.is_direct, build
