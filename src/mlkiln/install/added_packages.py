"""Carries what users have added to an installation's environment over to its next version."""

import filecmp
import logging
import os
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from packaging.version import InvalidVersion, Version

from mlkiln.base.distributions import installed_in
from mlkiln.base.files import remove, write_text
from mlkiln.building.wheel.sbom import SBOM
from mlkiln.install.additions import Additions, Package, easy_install_entries, module_files, package_of
from mlkiln.install.relocation import Relocation

log = logging.getLogger(__name__)

_MOST_FILES_NAMED = 8


def carry_over(added: Additions | None, site: Path, listed: Collection[str] = ()) -> None:
    """Copy the additions to the new version's `site`, with what they require.

    The packages that are `listed`, and those that mlkiln built, win over an added one of the same name.
    """
    if added is None:
        return
    relocation = Relocation(added.site, site)
    kept, replaced = _kept_and_replaced(added, site, listed)
    if kept:
        _copy_packages(kept, added, relocation)
    _copy_files(added, relocation)
    _leave_off_the_search_path(replaced, relocation)


def _kept_and_replaced(added: Additions, site: Path, listed: Collection[str]) -> tuple[list[Package], list[Package]]:
    installed = installed_in(site)
    kept = []
    replaced = []
    for name, package in added.packages.items():
        if name in listed:
            log.warning("The list's %s takes the place of %s, which was installed by hand.", name, package)
            replaced.append(package)
        elif name in installed and (installed[name].info / SBOM).exists():
            log.warning("The build takes the place of %s, which was installed by hand.", package)
            replaced.append(package)
        else:
            kept.append(package)
    return kept, replaced


def _copy_packages(kept: Sequence[Package], added: Additions, relocation: Relocation) -> None:
    present = {name: package_of(distribution) for name, distribution in installed_in(relocation.new_site).items()}
    for package in kept:
        log.info("Keeping %s, which was added to the installation", package)
        namesake = present.pop(package.name, None)
        if namesake:
            _uninstall(namesake, relocation.new_environment)
    for package in (*kept, *_missing_requirements(kept, added, present)):
        _warn_of_what_it_loses(package, relocation)
        _warn_of_shared_files(package, present.values(), relocation)
        _copy_package(package, relocation)


def _uninstall(package: Package, environment: Path) -> None:
    """Remove a package's files, and the folders that this empties: Python would take one for a package."""
    for file in package.files:
        if file.is_relative_to(environment):
            remove(file)
    folders = {folder for file in package.files for folder in file.parents if folder.is_relative_to(environment)}
    for folder in sorted(folders, reverse=True):
        if folder.name != "site-packages" and folder.is_dir() and set(os.listdir(folder)) <= {"__pycache__"}:
            remove(folder)


def _missing_requirements(kept: Sequence[Package], added: Additions, present: Mapping[str, Package]) -> list[Package]:
    """List the packages that the kept ones require, directly or not, and that only the earlier version has."""
    available = {**present, **{package.name: package for package in kept}}
    missing = []
    pending: list[tuple[Package, frozenset[str]]] = [(package, frozenset()) for package in kept]
    seen = set()
    while pending:
        package, extras = pending.pop()
        if (package.name, extras) in seen:
            continue
        seen.add((package.name, extras))
        for requirement in package.requires(added.python, extras):
            name = canonicalize_name(requirement.name)
            if name not in available and name in added.locked:
                log.info("Keeping %s, which %s requires", added.locked[name], package)
                available[name] = added.locked[name]
                missing.append(added.locked[name])
            if name in present and package.name not in present:
                _warn_unless_accepted(package, requirement, present[name])
            if name in available:
                pending.append((available[name], frozenset(requirement.extras)))
    return missing


def _warn_unless_accepted(package: Package, requirement: Requirement, held: Package) -> None:
    try:
        is_accepted = requirement.specifier.contains(Version(held.version), prereleases=True)
    except InvalidVersion:
        is_accepted = not requirement.specifier
    if not is_accepted:
        log.warning(
            "%s requires %s, and the installation now has %s, so it may not work. "
            "Install a release of %s that accepts it, or ask for a release of %s that fits.",
            package,
            requirement,
            held,
            package.name,
            held.name,
        )


def _warn_of_what_it_loses(package: Package, relocation: Relocation) -> None:
    """Warn if a package needs something that lies beside the earlier environment, and cannot be copied with it."""
    old_root = relocation.old_environment.parent
    new_root = relocation.new_environment.parent
    is_compiled = any(file.suffix == ".so" for file in package.files)
    if (old_root / "libraries" / package.name).exists():
        log.warning("%s needs libraries that only %s has. Add it to the list.", package, old_root)
    if is_compiled and (old_root / "glibc").exists() and not (new_root / "glibc").exists():
        log.warning("%s may need the private glibc that the installation had. If so, add it to the list.", package)


def _warn_of_shared_files(package: Package, others: Iterable[Package], relocation: Relocation) -> None:
    """Warn if a package replaces files of another, as opencv-python-headless does. pip lets it, too."""
    origins = {relocation.place_of(file): file for file in _copyable(package, relocation) if file.suffix != ".pyc"}
    for other in others:
        if any(_differ(origins[place], place) for place in other.files & origins.keys()):
            log.warning("%s replaces files of %s. If either fails, uninstall it and install again.", package, other)


def _copyable(package: Package, relocation: Relocation) -> list[Path]:
    inside = [file for file in package.files if file.is_relative_to(relocation.old_environment)]
    return sorted(file for file in inside if file.is_file() or file.is_symlink())


def _differ(file: Path, other: Path) -> bool:
    return not (file.is_file() and other.is_file() and filecmp.cmp(file, other, shallow=False))


def _copy_package(package: Package, relocation: Relocation) -> None:
    for file in _copyable(package, relocation):
        # A private glibc's hook puts a script in a program's place. The new version's hook writes its own.
        program = file.with_name(f"{file.name}.real")
        origin = program if program in package.files and program.is_file() else file
        relocation.copy(origin, relocation.place_of(file))


def _copy_files(added: Additions, relocation: Relocation) -> None:
    """Copy the files of no package, unless they would replace, hide or stand in for one."""
    hiding = _hiding_a_package(added, relocation)
    kept = []
    left = []
    for file in sorted(added.files):
        place = relocation.place_of(file)
        if file in hiding or not _has_a_place(file, added, relocation):
            left.append(file)
        elif os.path.lexists(place) and not _differ(file, place):
            continue
        elif os.path.lexists(place) and file != added.environment / "pip.conf":  # `pip config --site` edits it
            left.append(file)
        else:
            relocation.copy(file, place)
            kept.append(file)
    if kept:
        log.info("Keeping these files, which were added to the installation: %s", _in_short(kept, added))
    if left:
        log.warning(
            "These files were added to the installation, and are unreadable or do not fit its new packages: %s. "
            "Copy what you need from %s.",
            _in_short(left, added),
            added.environment,
        )


def _hiding_a_package(added: Additions, relocation: Relocation) -> set[Path]:
    """Return the files of the added modules that have the name of one in the new version."""
    hiding = set()
    for file in added.files:
        if file.parent == added.site and (file.suffix in (".py", ".so") or file.is_dir()):
            module = file.name.partition(".")[0]
        elif file.parent.parent == added.site and file.name == "__init__.py":
            module = file.parent.name
        else:
            continue
        if any(module_files(relocation.new_site, module)):
            hiding.add(file)
            hiding.update(module_files(added.site, module))
    return hiding


def _has_a_place(file: Path, added: Additions, relocation: Relocation) -> bool:
    """Tell whether a file can be read, suits the new Python, and lies in no package that is gone."""
    if not file.is_symlink() and not (file.is_file() and os.access(file, os.R_OK)):
        return False
    is_other_python = relocation.old_site.parent.name != relocation.new_site.parent.name
    if is_other_python and file.is_relative_to(added.site) and file.suffix in (".so", ".pyc"):
        return False
    for folder in file.parents:
        if folder == added.environment:
            break
        place = relocation.place_of(folder)
        if place.is_symlink() or place.is_file():
            return False
        start = folder / "__init__.py"
        if start.exists() and start not in added.files and not (place / start.name).exists():
            return False
    return True


def _in_short(files: Sequence[Path], added: Additions) -> str:
    """Name the files, with one name for all those in a folder."""
    names: dict[str, None] = {}
    for file in files:
        if file.is_relative_to(added.site):
            parts = file.relative_to(added.site).parts
        else:
            parts = file.relative_to(added.environment).parts
        names["/".join(parts[:2])] = None
    text = ", ".join(list(names)[:_MOST_FILES_NAMED])
    if len(names) > _MOST_FILES_NAMED:
        text += f" and {len(names) - _MOST_FILES_NAMED} more"
    return text


def _leave_off_the_search_path(replaced: Iterable[Package], relocation: Relocation) -> None:
    unwanted = {package.search_path for package in replaced}
    entries = easy_install_entries(relocation.old_site)
    lines = [f"{line}\n" for line, place in entries.items() if place not in unwanted]
    if len(lines) < len(entries):
        text = relocation.repointed(os.fsencode("".join(lines)))
        write_text(relocation.new_site / "easy-install.pth", os.fsdecode(text))
