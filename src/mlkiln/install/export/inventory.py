"""Reads where each package of a version came from, and what else it has that no list of packages can hold."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

from packaging.tags import Tag, parse_tag
from packaging.utils import canonicalize_name
from packaging.version import InvalidVersion, Version

from mlkiln.base.artifact import Artifact
from mlkiln.base.distributions import Distribution, installed_in, required_by
from mlkiln.base.requirements import name_and_version
from mlkiln.fetch.indexes import ListedIndexes
from mlkiln.install.additions import Additions, Package, additions_to
from mlkiln.install.contents import python_of
from mlkiln.lock.environment import ENVIRONMENT_LOCK, EnvironmentLock, LockedPackage, read_environment_lock
from mlkiln.lock.model import LOCK
from mlkiln.lock.replay import read_lock

_MOST_NAMES = 8


@dataclass(frozen=True, kw_only=True)
class Entry:
    name: str
    version: str
    # `index`: the indexes that pip is set up with have it. The others are the direct references of PEP 610.
    kind: Literal["index", "archive", "vcs", "directory"] = "index"
    url: str = ""  # of a release on an index, known only once it is looked up
    file: str = ""
    sha256: str | None = None
    tags: frozenset[Tag] = frozenset()  # of the installed wheel, if its file is not known
    vcs: str = "git"
    commit: str = ""
    subfolder: str = ""
    is_editable: bool = False


@dataclass
class Inventory:
    python: str
    entries: list[Entry] = field(default_factory=list)
    not_held: list[str] = field(default_factory=list)  # a sentence for each
    listed: ListedIndexes = field(default_factory=ListedIndexes)


def take_inventory(root: Path) -> Inventory:
    python = str(python_of(root))
    added = additions_to(root, python)
    installed = installed_in(added.site)
    inventory = Inventory(python, not_held=[f"Python {python} itself."])
    if (root / ENVIRONMENT_LOCK).exists():
        lock = read_environment_lock(root / ENVIRONMENT_LOCK)
        _add_members(inventory, lock, added, root)
        inventory.not_held += _native_parts(lock)
        inventory.listed = lock.listed
    else:
        _add_build(inventory, added, root)
    for package in added.packages.values():
        _add_users_package(inventory, package, installed.get(package.name))
    # The pip and the setuptools that come with Python count only if something requires them.
    names = {entry.name for entry in inventory.entries}
    for name in sorted(required_by(names, installed, python) & {"pip", "setuptools"} - names):
        if name in installed:
            inventory.entries.append(_release(installed[name]))
    inventory.entries.sort(key=lambda entry: entry.name)
    files = sorted(str(file.relative_to(added.environment)) for file in added.files if file.name != "pip.conf")
    if files:
        inventory.not_held.append(f"Files of no package: {_in_short(files)}.")
    return inventory


def _add_members(inventory: Inventory, lock: EnvironmentLock, added: Additions, root: Path) -> None:
    for member in lock.members:
        if member.name not in added.locked:  # the user has removed or replaced it
            continue
        if member.build and not member.build.plan.inferred:
            inventory.not_held.append(f"{member.name} {member.version}, which only its recipe can build.")
            continue
        inventory.entries.append(_entry_of_member(member, root))
        if member.build:
            inventory.not_held.append(
                f"The wheel of {member.name} {member.version}, which was compiled for the target. "
                "The file names its source, which pip and uv build with whatever compiler they find."
            )


def _entry_of_member(member: LockedPackage, root: Path) -> Entry:
    entry = replace(_entry_of_file(member.name, member.version, member.artifact), subfolder=member.subfolder)
    if not member.local:
        return entry
    place = (root / member.local).resolve()
    if member.is_editable or place.is_dir():
        return replace(entry, kind="directory", url=place.as_uri(), sha256=None, is_editable=member.is_editable)
    return replace(entry, kind="archive", url=place.as_uri())


def _entry_of_file(name: str, version: str, artifact: Artifact) -> Entry:
    entry = Entry(name=name, version=version, file=artifact.file, sha256=artifact.sha256)
    if artifact.kind == "git":
        return replace(entry, kind="vcs", url=artifact.url, commit=artifact.commit, sha256=None)
    if artifact.kind == "url":
        return replace(entry, kind="archive", url=artifact.url)
    return entry


def _add_build(inventory: Inventory, added: Additions, root: Path) -> None:
    lock = read_lock(root / LOCK)
    wheels = {name_and_version(wheel.file): wheel for wheel in (*lock.packages["checks"], *lock.dependency_wheels)}
    for package in added.locked.values():
        wheel = wheels.get((package.name, package.version))
        if wheel:
            inventory.entries.append(_entry_of_file(package.name, package.version, wheel))
        elif package.name not in ("pip", "setuptools"):
            inventory.not_held.append(
                f"{package.name} {package.version}, which was built here. Hand on the wheel in its build's folder."
            )
    if (root / "prefix").is_dir():
        inventory.not_held.append("The build's C++ headers, libraries and programs.")


def _add_users_package(inventory: Inventory, package: Package, distribution: Distribution | None) -> None:
    entry = Entry(name=package.name, version=package.version)
    if package.search_path and package.search_path.suffix != ".egg":  # `setup.py develop`
        folder = package.search_path
        if not (folder / "setup.py").exists() and (folder.parent / "setup.py").exists():
            folder = folder.parent
        entry = replace(entry, kind="directory", url=folder.as_uri(), is_editable=True)
    elif distribution and distribution.info.suffix == ".dist-info":
        entry = _with_recorded_origin(_release(distribution), distribution)
    if entry.kind == "index" and not _is_a_version(entry.version):
        inventory.not_held.append(f"{package.name}, which was added and has no version that pip takes.")
    else:
        inventory.entries.append(entry)


def _release(distribution: Distribution) -> Entry:
    tags: set[Tag] = set()
    for line in distribution.text("WHEEL").splitlines():
        if line.startswith("Tag:") and line.count("-") == 2:
            tags |= parse_tag(line.removeprefix("Tag:").strip())
    return Entry(name=canonicalize_name(distribution.name), version=distribution.version, tags=frozenset(tags))


def _with_recorded_origin(entry: Entry, distribution: Distribution) -> Entry:
    try:
        origin = json.loads(distribution.text("direct_url.json"))
        direct = replace(entry, url=origin["url"], subfolder=origin.get("subdirectory", ""))
        if "vcs_info" in origin:
            return replace(direct, kind="vcs", vcs=origin["vcs_info"]["vcs"], commit=origin["vcs_info"]["commit_id"])
        if "dir_info" in origin:
            return replace(direct, kind="directory", is_editable=origin["dir_info"].get("editable", False))
        archive = origin["archive_info"]
        algorithm, _, digest = archive.get("hash", "").partition("=")  # all that pip wrote before 23.1
        return replace(direct, kind="archive", sha256=archive.get("hashes", {algorithm: digest}).get("sha256"))
    except (ValueError, LookupError, TypeError, AttributeError):
        return entry


def _is_a_version(text: str) -> bool:
    try:
        Version(text)
    except InvalidVersion:
        return False
    return True


def _native_parts(lock: EnvironmentLock) -> Iterator[str]:
    if lock.private_glibc:
        yield f"The private glibc {lock.private_glibc}. Some of the wheels need one as new as that."
    for name, files in lock.libraries.items():
        yield f"conda-forge's libraries for {name}: {_names(files)}."
    if lock.conda_modules:
        yield f"conda-forge's modules: {', '.join(lock.conda_modules)}."
    for name, runtime in lock.runtimes.items():
        if runtime.files:
            yield f"NVIDIA's run-time libraries for {name}: {_names(list(runtime.files))}."
        else:
            yield f"The hook by which {name} finds NVIDIA's run-time libraries."
    roles = {"programs": "conda-forge's programs and libraries", "gcc": "The compiler", "nvcc": "The CUDA compiler"}
    for role, what in roles.items():
        if lock.packages.get(role):
            yield f"{what}: {_names(lock.packages[role])}."


def _names(files: list[Artifact]) -> str:
    return _in_short(sorted({file.name or file.file for file in files}))


def _in_short(names: list[str]) -> str:
    text = ", ".join(names[:_MOST_NAMES])
    if len(names) > _MOST_NAMES:
        text += f" and {len(names) - _MOST_NAMES} more"
    return text
