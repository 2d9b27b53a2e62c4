"""Lists what a Python environment holds, without importing or running any of it."""

import json
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from urllib.parse import unquote, urlsplit

from packaging.utils import canonicalize_name

from mlkiln.binary.elf import newest_version, read_binary
from mlkiln.frameworks.library import framework_of
from mlkiln.inspection.subject import is_library_name
from mlkiln.machine.pythons import venv_settings

# NAME-VERSION.dist-info, NAME-VERSION-pyX.Y.egg-info or NAME.egg-info. The groups are the name and the version.
_METADATA_FOLDER = re.compile(r"([^-]+)(?:-([^-]+)(?:-.*)?)?\.(?:dist|egg)-info")


@dataclass
class Installed:
    """An installed distribution, or a top-level package that no distribution claims."""

    name: str
    folder: Path  # the one that is imported, as far as its name tells
    version: str | None = None
    info: Path | None = None  # its .dist-info or .egg-info
    libraries: list[Path] = field(default_factory=list)
    overwritten_by: "Installed | None" = None  # a later distribution that has libraries at the same paths


@dataclass
class Environment:
    sites: list[Path]  # its site-packages folders, in the order that Python searches them

    @cached_property
    def packages(self) -> dict[str, Installed]:
        """Return the packages by canonical name. As in Python, the first folder that has one hides the others."""
        found: dict[str, Installed] = {}
        for site in self.sites:
            if not site.is_dir():
                continue
            for name, package in _packages_in(site, is_project=False).items():
                found.setdefault(name, package)
            for project in _projects_in(site):
                _add_project(project, found)
        return found

    @cached_property
    def libraries(self) -> dict[Path, Installed]:
        """Map the real path of each library to the package that holds it."""
        owners = {}
        for package in self.packages.values():
            for path in package.libraries:
                owners[path.resolve()] = package
        return owners

    @cached_property
    def libraries_by_name(self) -> dict[str, Path]:
        """Map the file name of each library to its path. If several packages have that name, the first one wins."""
        paths = {}
        for package in reversed(self.packages.values()):
            for path in package.libraries:
                paths[path.name] = path
        return paths

    @cached_property
    def prefix(self) -> Path | None:
        """Return the top folder of the virtual environment or conda environment, if it is one."""
        for site in self.sites:
            if len(site.parents) < 3:
                continue
            prefix = site.parents[2]  # PREFIX/lib/pythonX.Y/site-packages
            if (prefix / "pyvenv.cfg").is_file() or _is_conda_prefix(prefix):
                return prefix
        return None

    @cached_property
    def conda_libraries(self) -> list[Path]:
        """List the `lib` folders of conda that the loader searches.

        conda's Python has its own prefix as RPATH, also when it runs a virtual environment.
        """
        if self.prefix is None:
            return []
        prefixes = [self.prefix]
        base_python_folder = venv_settings(self.prefix).get("home")
        if base_python_folder:
            prefixes.append(Path(base_python_folder).parent)
        return [prefix / "lib" for prefix in prefixes if _is_conda_prefix(prefix)]

    @cached_property
    def installation(self) -> Path | None:
        """Return the folder of this version of an installation, if `mlkiln install` made the environment."""
        if self.prefix is None:
            return None
        folder = self.prefix.resolve().parent
        if folder.parent.name == "versions" and (folder / "python").is_dir():
            return folder
        return None

    @cached_property
    def private_glibc(self) -> str | None:
        """Return the version of the glibc that the installation brings along, if it has one."""
        if self.installation is None:
            return None
        libc = self.installation / "glibc/libc.so.6"
        if not libc.is_file():
            return None
        return newest_version(read_binary(libc).defines_versions, "GLIBC")


def _is_conda_prefix(folder: Path) -> bool:
    return (folder / "conda-meta").is_dir()


def _projects_in(site: Path) -> Iterator[Path]:
    """Yield the folders that a site adds: eggs, and the source trees of `setup.py develop` and `pip install -e`."""
    for pth_file in sorted(site.glob("*.pth")):
        for line in _lines(pth_file):
            names_a_path = line and not line.startswith(("#", "import "))
            if names_a_path and os.path.isdir(site / line):
                yield site / line
    for record in sorted(site.glob("*.dist-info/direct_url.json")):
        folder = _editable_source(record)
        if folder:
            yield folder


def _editable_source(direct_url: Path) -> Path | None:
    """Return the source tree that a direct_url.json names, if the package was installed as editable."""
    try:
        origin = json.loads(direct_url.read_bytes())
        if not origin["dir_info"]["editable"]:
            return None
        folder = Path(unquote(urlsplit(origin["url"]).path))
        return folder if folder.is_dir() else None
    except (OSError, ValueError, LookupError, TypeError, AttributeError):  # another kind of origin, or a damaged file
        return None


def _add_project(project: Path, found: dict[str, Installed]) -> None:
    for name, package in _packages_in(project, is_project=True).items():
        if name not in found:
            found[name] = package
        elif not found[name].libraries:  # its metadata is in the site, and its code is here
            found[name].folder = package.folder
            found[name].libraries = package.libraries


def _packages_in(folder: Path, *, is_project: bool) -> dict[str, Installed]:
    """Return the packages in a site or a project's folder by canonical name, each with its libraries."""
    metadata_folders: dict[Path, re.Match[str]] = {}
    other_entries = []
    for entry in sorted(folder.iterdir()):
        match = _METADATA_FOLDER.fullmatch(entry.name)
        if match and entry.exists():
            metadata_folders[entry] = match
        else:
            other_entries.append(entry)

    packages: dict[str, Installed] = {}
    owners: dict[str, Installed] = {}  # by a library's relative path, or by a top-level name
    # Oldest first: mxnet and mxnet-cu102 install the same files, so those of the later one are there.
    for info in sorted(metadata_folders, key=lambda path: path.stat().st_mtime):
        name, version = metadata_folders[info].groups()
        package = _read_distribution(info, name, version, owners)
        packages[package.name] = package

    for entry in other_entries:
        if is_project and entry.is_dir() and not (entry / "__init__.py").is_file():
            continue  # data, or a build folder
        top_level_name = entry.name.partition(".")[0]
        for library in _libraries_in(entry):
            owner = owners.get(os.path.relpath(library, folder)) or owners.get(top_level_name)
            if owner is None:
                name = canonicalize_name(top_level_name)
                owner = packages.setdefault(name, Installed(name, entry))
            owner.libraries.append(library)
    return packages


def _read_distribution(info: Path, name: str, version: str | None, owners: dict[str, Installed]) -> Installed:
    """Describe the distribution of a metadata folder, and enter it in `owners` for the files that it installed."""
    top_level_names = _top_level_names(info, name)
    package = Installed(canonicalize_name(name), _import_folder(info.parent, top_level_names), version, info)
    for path in _recorded_libraries(info):
        if path in owners:
            owners[path].overwritten_by = package
        owners[path] = package
    if not (info / "RECORD").exists():
        for top_level_name in top_level_names:
            owners[top_level_name] = package
    return package


def _top_level_names(info: Path, name: str) -> list[str]:
    """List the names under which a distribution may be imported, beginning with its own."""
    names = [name, *_lines(info / "top_level.txt")]
    framework = framework_of(canonicalize_name(name))
    if framework:
        names.append(framework.top_module)
    return names


def _import_folder(site: Path, top_level_names: list[str]) -> Path:
    for name in top_level_names:
        if (site / name).is_dir():
            return site / name
    return site / top_level_names[0]


def _recorded_libraries(info: Path) -> Iterator[str]:
    for line in _lines(info / "RECORD"):
        if ".so" not in line:  # a quick test, since RECORD may have many thousands of lines
            continue
        path = line.rsplit(",", 2)[0].strip('"')  # the line is PATH,HASH,SIZE
        if is_library_name(path):
            yield path


def _lines(path: Path) -> list[str]:
    if not path.is_file():
        return []
    return path.read_text(errors="replace").splitlines()


def _libraries_in(entry: Path) -> list[Path]:
    """List the libraries below a folder, or the file itself if it is one."""
    if not entry.is_dir():
        if is_library_name(entry.name) and entry.is_file():
            return [entry]
        return []
    libraries = []
    for folder, _, names in os.walk(entry):
        for name in names:
            if is_library_name(name) and Path(folder, name).is_file():
                libraries.append(Path(folder, name))
    return sorted(libraries)
