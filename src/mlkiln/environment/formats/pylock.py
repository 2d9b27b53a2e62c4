"""Reads the pylock.toml of PEP 751."""

import re
from pathlib import Path

from packaging.pylock import Package, PackageSdist, PackageWheel, Pylock, PylockValidationError
from packaging.utils import canonicalize_name

from mlkiln.base.errors import BadInput
from mlkiln.environment.formats.entries import git_location, requirement_text, warn_of_other_indexes, with_subfolder
from mlkiln.environment.formats.requirement_line import PackageReader
from mlkiln.environment.formats.tables import read_toml
from mlkiln.environment.spec import EnvironmentSpec, Hashes, Line, pythons_for

_CHOICE = re.compile(r'"([^"]*+)" (not in|in) (extras|dependency_groups)')
_ALWAYS = 'os_name != ""'
_NEVER = 'os_name == ""'


def read_pylock(file: Path, spec: EnvironmentSpec) -> None:
    top = read_toml(file)
    try:
        lock = Pylock.from_dict(top.data)
    except PylockValidationError as error:
        raise BadInput(f"{file} is not a valid lock: {error}.", "Write it again with the tool that made it.") from None
    if lock.environments and not any(pythons_for(str(marker)) for marker in lock.environments):
        top["environments"].refuse("does not include this platform", "Lock the project for Linux.")
    if lock.requires_python:
        spec.python &= lock.requires_python
    groups = {str(canonicalize_name(group)) for group in lock.default_groups or ()}
    indexes = []
    are_hashed = []
    for package, table in zip(lock.packages, top["packages"].elements(), strict=True):
        marker = _with_default_choices(str(package.marker or ""), groups)
        if not pythons_for(marker):
            continue
        text = _text(package, marker, file)
        line = Line(file, table["name"].line, text)
        hashes = _hashes(package, line)
        is_editable = bool(package.directory and package.directory.editable)
        PackageReader(spec, line, as_constraint=False).read(text, hashes=hashes, is_editable=is_editable)
        are_hashed.append(hashes is not None)
        if package.index:
            indexes.append((line.number, package.index))
    warn_of_other_indexes(file, indexes, spec)
    if are_hashed and all(are_hashed):  # a folder or a repository has none
        spec.requires_hashes = True


def _with_default_choices(marker: str, groups: set[str]) -> str:
    """Settle the parts of a marker that ask for extras and groups: none of the first, and the default ones."""

    def settled(match: re.Match[str]) -> str:
        is_chosen = match[3] == "dependency_groups" and canonicalize_name(match[1]) in groups
        return _ALWAYS if is_chosen == (match[2] == "in") else _NEVER

    marker = _CHOICE.sub(settled, marker)
    return "" if marker == _ALWAYS else marker


def _text(package: Package, marker: str, file: Path) -> str:
    location = ""
    files = _files(package)
    if package.vcs:
        url = package.vcs.url or (file.parent / str(package.vcs.path)).resolve().as_uri()
        location = git_location(url, package.vcs.commit_id, package.vcs.subdirectory or "")
        location = package.vcs.type + location.removeprefix("git")
    elif package.directory:
        location = with_subfolder(package.directory.path, package.directory.subdirectory or "")
    elif package.archive:
        url = package.archive.url or (file.parent / str(package.archive.path)).resolve().as_uri()
        location = with_subfolder(url, package.archive.subdirectory or "")
    elif len(files) == 1 and files[0].path and not files[0].url:
        location = files[0].path
    specifier = f"=={package.version}" if package.version else ""
    return requirement_text(package.name, specifier=specifier, location=location, markers=[marker])


def _files(package: Package) -> list[PackageWheel | PackageSdist]:
    files: list[PackageWheel | PackageSdist] = list(package.wheels or ())
    if package.sdist:
        files.append(package.sdist)
    return files


def _hashes(package: Package, line: Line) -> Hashes | None:
    allowed = set()
    for file in (*_files(package), package.archive):
        if file and "sha256" in file.hashes:
            allowed.add(f"sha256:{file.hashes['sha256'].lower()}")
    return Hashes(line, frozenset(allowed)) if allowed else None
