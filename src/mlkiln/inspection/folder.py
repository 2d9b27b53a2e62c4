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
    environment: Environment
    _dependencies: dict[Path, Binary] = field(default_factory=dict)  # many packages share them

    def package(self, installed: Installed) -> Subject:
        versions = {name: each.version for name, each in self.environment.packages.items() if each.version}
        subject = Subject(str(installed.folder), name=installed.name, installed=versions)
        framework = framework_of(installed.name)
        if framework and framework.extensions:
            _add_records(subject, [installed.folder.parent / framework.extensions.version_file])
        _add_records(subject, [installed.info / name for name in _RECORDS] if installed.info else [])
        subject.version = subject.version or installed.version
        return self._with_dependencies(_with_libraries(subject, installed.libraries), installed)

    def libraries(self, path: Path) -> Subject:
        subject = Subject(str(path))
        if path.is_file():
            with path.open("rb") as file:
                subject.add_library(str(path), file)
            return self._with_dependencies(subject)
        _add_records(subject, [info / name for info in sorted(path.glob("*.dist-info"))[:1] for name in _RECORDS])
        # A libtorch download states its version beside `lib`.
        for stamp in filter(Path.is_file, (path / "build-version", path.parent / "build-version")):
            subject.version = subject.version or stamp.read_text(errors="replace").strip()
        libraries = [each for each in walk(path) if is_library_name(each.name) and each.is_file()]
        return self._with_dependencies(_with_libraries(subject, libraries))

    def _with_dependencies(self, subject: Subject, installed: Installed | None = None) -> Subject:
        pending, known = list(subject.binaries), {_identity(Path(each)) for each in subject.binaries}
        while pending:
            user = pending.pop()
            for library in subject.binaries[user].needed:
                places = () if is_of_glibc(library) or is_of_driver(library) else self._places(library, user, subject)
                place = next((each for each in places if each.is_file() and _platform(each) == subject.platform), None)
                if place is None or _identity(place) in known:
                    continue
                known.add(_identity(place))
                if (real := place.resolve()) not in self._dependencies:
                    with place.open("rb") as file:
                        self._dependencies[real] = read_elf(file, str(place), with_kernels=False)
                subject.binaries[str(place)] = self._dependencies[real]
                if self.environment.libraries.get(real, installed) is installed:
                    pending.append(str(place))
                else:
                    subject.borrowed.add(str(place))
        return subject

    def _places(self, library: str, user: str, subject: Subject) -> Iterator[Path]:
        """Not an absolute RPATH out of the environment, which may lead nowhere on the target."""
        binary, environment = subject.binaries[user], self.environment
        root = environment.installation or environment.prefix
        for folder, entry in zip(search_path(user, binary), binary.rpath, strict=True):
            if "ORIGIN" in entry or (root and Path(folder).is_relative_to(root.resolve())):
                yield Path(os.path.normpath(Path(folder, library)))
        yield from (folder / library for folder in environment.conda_libraries)
        # Importing another package loads it, as PyTorch does those of NVIDIA's.
        if library in environment.libraries_by_name and library not in load_wheel_data().always_present:
            yield environment.libraries_by_name[library]


def _identity(path: Path) -> tuple[Path, str]:
    return path.resolve(), path.name


def _platform(path: Path) -> str | None:
    with path.open("rb") as file:
        return platform_of(file.read(HEADER_SIZE))


def _add_records(subject: Subject, paths: list[Path]) -> None:
    for path in filter(Path.is_file, paths):
        with path.open("rb") as file:
            subject.add_record(path.name, file.read(LARGEST_RECORD))


def _with_libraries(subject: Subject, libraries: Iterable[Path]) -> Subject:
    """Each file once, however many links point at it."""
    for path in {path.resolve(): path for path in sorted(libraries, key=Path.is_symlink, reverse=True)}.values():
        if _platform(path):
            with path.open("rb") as file:
                subject.add_library(str(path), file)
        else:
            subject.foreign.append(path.name)
    return subject.of_one_platform()
