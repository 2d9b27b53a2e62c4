"""Finds what users have added to an installation's environment, with pip, with a setup.py or by hand."""

import importlib.metadata
import json
import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from mlkiln.base.distributions import Distribution, installed_in, site_packages
from mlkiln.base.errors import BadInput
from mlkiln.base.requirements import applies, name_and_version, parse_requirements
from mlkiln.building.wheel.sbom import SBOM
from mlkiln.lock.environment import ENVIRONMENT_LOCK, read_environment_lock
from mlkiln.lock.model import LOCK
from mlkiln.lock.replay import read_lock

# What venv and uv write into an environment, apart from links.
_OF_THE_ENVIRONMENT = {"pyvenv.cfg", ".gitignore", ".lock", "lib64", "bin/Activate.ps1"}
_OF_THE_ENVIRONMENT |= {"bin/activate", "bin/activate.csh", "bin/activate.fish"}
_OF_MLKILN = ("_mlkiln", "00-mlkiln")  # how the names of its own files in site-packages begin


@dataclass(frozen=True)
class Package:
    """An installed package, whichever tool installed it."""

    name: str
    version: str
    requirements: tuple[Requirement, ...]
    files: frozenset[Path]
    search_path: Path | None = None  # of an egg or a project under `develop`: its entry in easy-install.pth

    def __str__(self) -> str:
        return f"{self.name}-{self.version}".removesuffix("-")

    def requires(self, python: str, extras: Iterable[str]) -> list[Requirement]:
        wanted = ("", *extras)
        return [line for line in self.requirements if any(applies(line, python, extra) for extra in wanted)]


@dataclass(frozen=True, kw_only=True)
class Additions:
    """What users have added to the version of an installation that is in use."""

    site: Path  # that version's site-packages
    python: str
    packages: dict[str, Package] = field(default_factory=dict)
    locked: dict[str, Package] = field(default_factory=dict)  # the others, which an added one may require
    files: frozenset[Path] = frozenset()  # those of no package

    @property
    def environment(self) -> Path:
        return self.site.parents[2]


def additions_to(root: Path, new_python: str) -> Additions:
    """Read the version in `root`. A locked package that was changed to another release counts as added."""
    python, releases, recipes = _locked_in(root)
    site = site_packages(root / "env", python)
    added = {}
    locked = {}
    for distribution in installed_in(site).values():
        is_locked = (distribution.name, distribution.version) in releases and not _is_a_users_copy(distribution)
        if is_locked or _recipe_of(distribution) in recipes:
            locked[distribution.name] = package_of(distribution)
        else:
            added[distribution.name] = package_of(distribution)
    for egg in _eggs(site):
        added[egg.name] = egg
    if added and new_python != python:
        names = ", ".join(map(str, added.values()))
        raise BadInput(
            f"The installation has packages of yours for Python {python}, and this one is for {new_python}: {names}.",
            "Install into another folder, and add them there.",
        )

    files = set(_files_at(root / "env"))
    for package in (*added.values(), *locked.values()):
        files -= package.files
    by_hand = frozenset(file for file in files if not _comes_with_the_version(file, root))
    return Additions(site=site, python=python, packages=added, locked=locked, files=by_hand)


def package_of(distribution: Distribution) -> Package:
    """Read a .dist-info or an .egg-info. If it lists no files, it has those of the modules that it names."""
    site = distribution.info.parent
    metadata = importlib.metadata.Distribution.at(distribution.info)
    paths = [site / file for file in distribution.files()]
    paths += [distribution.info / file for file in distribution.text("installed-files.txt").splitlines()]
    files = {Path(os.path.normpath(path)) for path in paths}
    if not files:
        files.update(_programs(metadata, site))
        for module in distribution.text("top_level.txt").split():
            files.update(module_files(site, module))
    files.update(_files_at(distribution.info))
    requirements = tuple(parse_requirements(metadata.requires or ()))
    return Package(distribution.name, distribution.version, requirements, frozenset(files))


def module_files(site: Path, module: str) -> Iterator[Path]:
    """Yield the files of a top-level module or package. A namespace is nobody's."""
    yield from site.glob(f"{module}.py")
    yield from site.glob(f"{module}.so")
    yield from site.glob(f"{module}.*.so")
    if (site / module / "__init__.py").exists():
        yield from _files_at(site / module)


def _locked_in(root: Path) -> tuple[str, set[tuple[str, str]], set[str]]:
    """Return a version's Python, the name and version of each package that mlkiln installed, and its recipes."""
    recipes: set[str] = set()
    if (root / ENVIRONMENT_LOCK).exists():
        environment = read_environment_lock(root / ENVIRONMENT_LOCK)
        python = environment.python
        releases = {(member.name, member.version) for member in environment.members}
    else:
        lock = read_lock(root / LOCK)
        python = lock.plan.choice.python
        releases = {(package.name, package.version) for package in (*lock.packages["checks"], *lock.dependency_wheels)}
        recipes = {each.plan.recipe for each in lock.chain}
    for wheel in root.glob("python/lib/python*/ensurepip/_bundled/*.whl"):
        releases.add(name_and_version(wheel.name))
    return python, releases, recipes


def _is_a_users_copy(distribution: Distribution) -> bool:
    """Tell whether pip installed it from a folder or a repository. Such a fork often keeps the locked version."""
    if distribution.text("INSTALLER").strip() != "pip":
        return False
    origin = distribution.text("direct_url.json")
    return '"dir_info"' in origin or '"vcs_info"' in origin


def _recipe_of(distribution: Distribution) -> str | None:
    """Return the recipe that built it, as its bill of materials states."""
    try:
        properties = json.loads(distribution.text(str(SBOM)))["metadata"]["component"]["properties"]
        return next(str(entry["value"]) for entry in properties if entry["name"] == "mlkiln:recipe")
    except (ValueError, LookupError, TypeError, StopIteration):
        return None


def _eggs(site: Path) -> Iterator[Package]:
    """Yield what `setup.py install` and `setup.py develop` have added."""
    for path in (*sorted(site.glob("*.egg")), *sorted(site.glob("*.egg-link"))):
        name = canonicalize_name(path.stem.partition("-")[0])
        place = path
        if path.suffix == ".egg-link":
            name = canonicalize_name(path.stem)
            first_line = os.fsdecode(path.read_bytes()).partition("\n")[0]
            place = Path(os.path.normpath(site / first_line))
        if place not in easy_install_entries(site).values():
            continue  # an earlier release, or a program has its own way to it: these are files like any other
        version = ""
        requirements = ["setuptools"]  # its programs may start through pkg_resources
        files = set(_files_at(path))
        for metadata in importlib.metadata.distributions(path=[str(place)]):
            if canonicalize_name(metadata.name or "") == name:
                version = metadata.version
                requirements += metadata.requires or ()
                files.update(_programs(metadata, site))
        yield Package(name, version, tuple(parse_requirements(requirements)), frozenset(files), place)


def easy_install_entries(site: Path) -> dict[str, Path]:
    """Return the lines of easy-install.pth, each with the place that it names."""
    path = site / "easy-install.pth"
    if not path.is_file():
        return {}
    lines = os.fsdecode(path.read_bytes()).splitlines()
    return {line: Path(os.path.normpath(site / line)) for line in lines}


def _programs(metadata: importlib.metadata.Distribution, site: Path) -> Iterator[Path]:
    for entry_point in metadata.entry_points:
        if entry_point.group in ("console_scripts", "gui_scripts"):
            yield site.parents[2] / "bin" / entry_point.name


def _files_at(path: Path) -> Iterator[Path]:
    """Yield the files and links at a path, without bytecode. A folder that cannot be read stands for its files."""
    if path.is_dir() and not path.is_symlink() and os.access(path, os.R_OK | os.X_OK):
        for entry in list(os.scandir(path)):
            if not entry.is_dir(follow_symlinks=False):
                yield path / entry.name
            elif entry.name != "__pycache__":
                yield from _files_at(path / entry.name)
    elif os.path.lexists(path):
        yield path


def _comes_with_the_version(file: Path, root: Path) -> bool:
    environment = root / "env"
    if file.name.startswith(_OF_MLKILN) or str(file).removeprefix(f"{environment}/") in _OF_THE_ENVIRONMENT:
        return True
    if not file.is_symlink():
        return False
    # The links to the version's own Python and programs.
    target = Path(os.path.normpath(file.parent / os.readlink(file)))
    is_python = file.name.startswith("python") and file.parent == environment / "bin"
    return is_python or (target.is_relative_to(root) and not target.is_relative_to(environment))
