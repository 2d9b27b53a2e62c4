"""Reads an installed package, or loose libraries, together with what they would load from around them."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from mlkiln.base.files import walk
from mlkiln.binary.contents import search_path
from mlkiln.binary.elf import HEADER_SIZE, Binary, is_of_driver, is_of_glibc, platform_of, read_elf
from mlkiln.catalog.wheels import load_wheel_data
from mlkiln.frameworks.library import framework_of
from mlkiln.inspection.environment import Environment, Installed
from mlkiln.inspection.subject import LARGEST_RECORD, Subject, is_library_name

_RECORDS = ("METADATA", "PKG-INFO", "WHEEL", "sboms/mlkiln.cdx.json")


@dataclass
class Reader:
    """Reads the packages of one environment."""

    environment: Environment
    _dependencies: dict[Path, Binary] = field(default_factory=dict)  # by real path: many packages share them

    def package(self, installed: Installed) -> Subject:
        """Read an installed package: its metadata, its libraries and what those would load."""
        versions = {name: package.version for name, package in self.environment.packages.items() if package.version}
        subject = Subject(str(installed.folder), name=installed.name, installed=versions)
        framework = framework_of(installed.name)
        if framework and framework.extensions:
            _add_record(subject, installed.folder.parent / framework.extensions.version_file)
        if installed.info:
            _add_metadata(subject, installed.info)
        subject.version = subject.version or installed.version
        subject = _with_libraries(subject, installed.libraries)
        self._add_dependencies(subject, installed)
        return subject

    def libraries(self, path: Path) -> Subject:
        """Read one library, or a folder of libraries, and what they would load."""
        if path.is_file():
            subject = Subject(str(path))
            _add_library(subject, path)
        else:
            subject = _read_folder(path)
        self._add_dependencies(subject, None)
        return subject

    def _add_dependencies(self, subject: Subject, installed: Installed | None) -> None:
        """Add the libraries that the subject's would load. Those of other packages are noted, but not followed."""
        pending = list(subject.binaries)
        known = {_identity(Path(path)) for path in subject.binaries}
        while pending:
            user = pending.pop()
            for library in subject.binaries[user].needed:
                path = self._find(library, user, subject)
                if path is None or _identity(path) in known:
                    continue
                known.add(_identity(path))
                subject.binaries[str(path)] = self._read_dependency(path)
                owner = self.environment.libraries.get(path.resolve())
                if owner is None or owner is installed:
                    pending.append(str(path))
                else:
                    subject.borrowed.add(str(path))

    def _read_dependency(self, path: Path) -> Binary:
        real_path = path.resolve()
        if real_path not in self._dependencies:
            with path.open("rb") as file:
                self._dependencies[real_path] = read_elf(file, str(path), with_kernels=False)
        return self._dependencies[real_path]

    def _find(self, library: str, user: str, subject: Subject) -> Path | None:
        """Return the file that `user` would load for a library. glibc and the driver always come from the target."""
        if is_of_glibc(library) or is_of_driver(library):
            return None
        for path in self._candidates(library, user, subject.binaries[user]):
            if path.is_file() and _platform(path) == subject.platform:
                return path
        return None

    def _candidates(self, library: str, user: str, binary: Binary) -> Iterator[Path]:
        """Yield the paths where the loader would look for a library.

        An absolute RPATH that leaves the environment is skipped, since it may lead nowhere on the target.
        """
        environment = self.environment
        root = environment.installation or environment.prefix
        for folder, entry in zip(search_path(user, binary), binary.rpath, strict=True):
            if "ORIGIN" in entry or (root and Path(folder).is_relative_to(root.resolve())):
                yield Path(os.path.normpath(Path(folder, library)))
        for conda_folder in environment.conda_libraries:
            yield conda_folder / library
        # Importing another package loads it, as PyTorch does those of NVIDIA's.
        if library in environment.libraries_by_name and library not in load_wheel_data().always_present:
            yield environment.libraries_by_name[library]


def _read_folder(folder: Path) -> Subject:
    subject = Subject(str(folder))
    metadata_folders = sorted(folder.glob("*.dist-info"))
    if metadata_folders:
        _add_metadata(subject, metadata_folders[0])
    # A libtorch download states its version beside `lib`.
    for version_file in (folder / "build-version", folder.parent / "build-version"):
        if version_file.is_file() and not subject.version:
            subject.version = version_file.read_text(errors="replace").strip()
    libraries = [path for path in walk(folder) if is_library_name(path.name) and path.is_file()]
    return _with_libraries(subject, libraries)


def _identity(path: Path) -> tuple[Path, str]:
    """Return what tells libraries apart. The name counts too, since a file may be linked under several."""
    return path.resolve(), path.name


def _platform(path: Path) -> str | None:
    with path.open("rb") as file:
        return platform_of(file.read(HEADER_SIZE))


def _add_metadata(subject: Subject, info: Path) -> None:
    for name in _RECORDS:
        _add_record(subject, info / name)


def _add_record(subject: Subject, path: Path) -> None:
    if path.is_file():
        with path.open("rb") as file:
            subject.add_record(path.name, file.read(LARGEST_RECORD))


def _add_library(subject: Subject, path: Path) -> None:
    with path.open("rb") as file:
        subject.add_library(str(path), file)


def _with_libraries(subject: Subject, libraries: Iterable[Path]) -> Subject:
    """Return the subject with these libraries. Each file is read once, however many links point at it."""
    links_first = sorted(libraries, key=Path.is_symlink, reverse=True)
    by_real_path = {path.resolve(): path for path in links_first}  # so the file's own name wins
    for path in by_real_path.values():
        if _platform(path):
            _add_library(subject, path)
        else:
            subject.foreign.append(path.name)
    return subject.of_one_platform()
