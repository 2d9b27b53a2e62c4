"""Finds the Python packages of a conda list that only conda-forge has."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name
from packaging.version import Version

from mlkiln.base.errors import Unavailable
from mlkiln.base.requirements import name_and_version, newest_patch
from mlkiln.catalog.environments import load_environment_data
from mlkiln.catalog.model import load_catalog
from mlkiln.environment.formats.conda_spec import CondaRequirement, names_another_channel
from mlkiln.environment.formats.match_spec import admits
from mlkiln.environment.spec import EnvironmentSpec
from mlkiln.fetch.pypi import listed_files, uses_no_index
from mlkiln.fetch.supplier import Supplier
from mlkiln.frameworks.library import framework_of

if TYPE_CHECKING:
    from mlkiln.fetch.conda import Build, Contents

_PAGES_AT_ONCE = 8
Releases = set[Version] | None  # None if the index did not say


def releases_on_the_index(names: Sequence[str], supplier: Supplier) -> dict[str, Releases]:
    if supplier.offline or uses_no_index(supplier.site.pip):
        return dict.fromkeys(names)
    with ThreadPoolExecutor(_PAGES_AT_ONCE) as pool:
        return dict(zip(names, pool.map(partial(_releases, supplier=supplier), names), strict=True))


def is_only_on_conda_forge(line: CondaRequirement, contents: "Contents", on_the_index: Releases) -> bool:
    """The index may have a project of that name. If the two have no release in common, it is a stranger's."""
    if on_the_index is None or not contents.needs_python or names_another_channel(line.written):
        return False
    # It is linked with conda's build of the framework, and the environment gets another.
    if any(framework_of(pypi_name(name)) for name in contents.dependencies):
        return False
    if line.requirement.specifier and any(line.requirement.specifier.filter(on_the_index)):
        return False
    for build in contents.builds:
        with suppress(ValueError):
            if Version(build.version) in on_the_index:
                return False
    return True


def add_conda_module(line: CondaRequirement, contents: "Contents", spec: EnvironmentSpec) -> None:
    """Take a package from conda-forge, and keep to the Pythons that it is built for."""
    pythons = [python for python in load_catalog().host.python if newest_patch(python) in spec.python]
    builds = [build for build in contents.builds if not build.python or build.python in pythons]
    versions = line.written.versions or "*"
    fitting = [build for build in builds if admits(versions, build.version)]
    words = "taken from conda-forge, as the package index does not have this project"
    if not fitting and builds and line.written.release:
        nearest = _nearest(line.written.release, builds)
        fitting = [build for build in builds if build.version == nearest]
        versions = f"=={nearest}"
        words += f". It has no {line.written.release} for the list's Python, so this is {nearest}, the nearest"
    if not fitting:
        spec.refuse(
            line.line,
            "only conda-forge has this project, and it has no such release for the list's Python.",
            f"Its newest release, {contents.builds[-1].version}, is for Python {_pythons_of_newest(contents)}.",
        )
        return
    served = {build.python for build in fitting}
    for python in pythons:
        if served.isdisjoint(("", python)):
            spec.python &= SpecifierSet(f"!={python}.*")
    build = ""
    if not line.is_exported:  # an export's build is for the system that it was made on
        build = line.written.build
    spec.conda_modules.append(f"{contents.name} {versions} {build}".strip().removesuffix(" *"))
    spec.warn(line.line, words)


def pypi_name(conda_name: str) -> str:
    data = load_environment_data()
    name = canonicalize_name(conda_name)
    return (data.renamed | data.renamed_by_conda).get(name, name)


def _releases(name: str, supplier: Supplier) -> Releases:
    releases = set()
    try:
        for link in listed_files(name, supplier.site):
            with suppress(ValueError):
                project, version = name_and_version(link.file)
                if project == name:
                    releases.add(Version(version))
    except Unavailable as error:
        if error.http_status != 404:
            return None
    return releases


def _nearest(release: str, oldest_first: Sequence["Build"]) -> str:
    """Prefer a later release, which is likelier to have all that the code uses."""
    for build in oldest_first:
        if admits(f">={release}", build.version):
            return build.version
    return oldest_first[-1].version


def _pythons_of_newest(contents: "Contents") -> str:
    newest = contents.builds[-1].version
    pythons = {build.python or "3" for build in contents.builds if build.version == newest}
    return ", ".join(sorted(pythons, key=Version))
