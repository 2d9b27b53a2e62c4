"""Lists what a Python environment holds, without importing or running any of it."""

import json
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from urllib.parse import unquote, urlsplit

from packaging.utils import canonicalize_name

from mlkiln.binary.elf import newest_version, read_binary
from mlkiln.frameworks.library import framework_of
from mlkiln.inspection.subject import is_library_name
from mlkiln.machine.pythons import venv_settings

_INFO = re.compile(r"([^-]+)(?:-([^-]+)(?:-.*)?)?\.(?:dist|egg)-info")


@dataclass
class Installed:
    """A distribution, or a package that none claims."""

    name: str
    folder: Path  # the one that is imported, as far as its name tells
    version: str | None = None
    info: Path | None = None  # its .dist-info or .egg-info
    libraries: list[Path] = field(default_factory=list)
    overwritten_by: "Installed | None" = None  # a later one, with libraries of the same paths


@dataclass
class Environment:
    sites: list[Path]

    @cached_property
    def packages(self) -> dict[str, Installed]:
        """By canonical name. As for Python, the first folder that has one hides the others."""
        found: dict[str, Installed] = {}
        for site in filter(Path.is_dir, self.sites):
            for folder, is_project in ((site, False), *((each, True) for each in _projects_in(site))):
                for name, package in _packages_in(folder, is_project).items():
                    if name not in found:
                        found[name] = package
                    elif is_project and not found[name].libraries:  # its record is in the site, and its code here
                        found[name].folder, found[name].libraries = package.folder, package.libraries
        return found

    @cached_property
    def libraries(self) -> dict[Path, Installed]:
        return {path.resolve(): each for each in self.packages.values() for path in each.libraries}

    @cached_property
    def libraries_by_name(self) -> dict[str, Path]:
        return {path.name: path for each in reversed(self.packages.values()) for path in each.libraries}

    @cached_property
    def prefix(self) -> Path | None:
        above = (folder for site in self.sites for folder in site.parents[2:3])
        return next((each for each in above if (each / "pyvenv.cfg").is_file() or (each / "conda-meta").is_dir()), None)

    @cached_property
    def conda_libraries(self) -> list[Path]:
        """conda's Python has its prefix as RPATH, also when it runs a virtual environment."""
        prefixes = [self.prefix] if self.prefix else []
        home = venv_settings(self.prefix).get("home") if self.prefix else None
        if home:
            prefixes.append(Path(home).parent)
        return [each / "lib" for each in prefixes if (each / "conda-meta").is_dir()]

    @cached_property
    def installation(self) -> Path | None:
        """The folder of this version, if `mlkiln install` made it."""
        version = self.prefix and self.prefix.resolve().parent
        return version if version and version.parent.name == "versions" and (version / "python").is_dir() else None

    @cached_property
    def private_glibc(self) -> str | None:
        libc = self.installation and self.installation / "glibc/libc.so.6"
        return newest_version(read_binary(libc).defines_versions, "GLIBC") if libc and libc.is_file() else None


def _projects_in(site: Path) -> Iterator[Path]:
    """Eggs, and the source trees of `setup.py develop` and `pip install -e`."""
    for listing in filter(Path.is_file, sorted(site.glob("*.pth"))):
        for line in listing.read_text(errors="replace").splitlines():
            if line and not line.startswith(("#", "import ")) and os.path.isdir(site / line):
                yield site / line
    for record in sorted(site.glob("*.dist-info/direct_url.json")):
        with suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
            origin = json.loads(record.read_bytes())
            if origin["dir_info"]["editable"] and (folder := Path(unquote(urlsplit(origin["url"]).path))).is_dir():
                yield folder


def _packages_in(folder: Path, is_project: bool) -> dict[str, Installed]:
    packages: dict[str, Installed] = {}
    owners: dict[str, Installed] = {}  # by a library's path, or by a name at the top
    entries = sorted(folder.iterdir())
    infos = {entry: match for entry in entries if (match := _INFO.fullmatch(entry.name)) and entry.exists()}
    # mxnet and mxnet-cu102 install the same files, so those of the later one are there.
    for info, match in sorted(infos.items(), key=lambda each: each[0].stat().st_mtime):
        name = canonicalize_name(match[1])
        framework = framework_of(name)
        tops = [match[1], *_lines(info / "top_level.txt"), *([framework.package] if framework else [])]
        place = next((folder / top for top in tops if (folder / top).is_dir()), folder / match[1])
        package = packages[name] = Installed(name, place, match[2], info)
        recorded = [line.rsplit(",", 2)[0].strip('"') for line in _lines(info / "RECORD") if ".so" in line]
        for path in filter(is_library_name, recorded):
            if path in owners:
                owners[path].overwritten_by = package
            owners[path] = package
        owners |= {} if (info / "RECORD").exists() else dict.fromkeys(tops, package)
    for entry in (each for each in entries if each not in infos):
        if is_project and entry.is_dir() and not (entry / "__init__.py").is_file():
            continue  # data, or a build folder
        top = entry.name.partition(".")[0]
        for library in _libraries_in(entry):
            owner = owners.get(os.path.relpath(library, folder)) or owners.get(top)
            owner = owner or packages.setdefault(canonicalize_name(top), Installed(canonicalize_name(top), entry))
            owner.libraries.append(library)
    return packages


def _lines(path: Path) -> list[str]:
    return path.read_text(errors="replace").splitlines() if path.is_file() else []


def _libraries_in(entry: Path) -> Iterable[Path]:
    if not entry.is_dir():
        return [entry] if is_library_name(entry.name) and entry.is_file() else []
    found = (Path(folder, name) for folder, _, names in os.walk(entry) for name in names if is_library_name(name))
    return sorted(filter(Path.is_file, found))
