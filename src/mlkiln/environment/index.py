"""All that the resolver's rules need of the outside world. `LiveIndex` is the real thing; tests can use a table."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from packaging.requirements import Requirement

from mlkiln.base.artifact import Artifact
from mlkiln.base.errors import Unavailable
from mlkiln.base.requirements import without_variant
from mlkiln.base.resolution import Link, Metadata, Query, Resolution
from mlkiln.environment.import_checks import ImportChecks
from mlkiln.inspection.names import Names


@dataclass(frozen=True, kw_only=True)
class SourcePackage:
    """A package that comes as a source: from the index, a folder, an archive or a repository."""

    reference: str  # as --package takes it
    metadata: Metadata
    artifact: Artifact
    subfolder: str = ""
    builds_with: tuple[str, ...] = ()
    edits_with: tuple[str, ...] = ()  # further tools, for installing it as editable
    is_pure: bool
    has_kernels: bool = False
    is_recipe: bool = False  # then `reference` is the recipe's file
    is_version_known: bool = True
    states_its_requirements: bool = True  # else its build works them out


class PackageIndex(Protocol):
    def resolve(self, query: Query) -> Resolution:
        """Answer the query, or raise Conflict or UnknownRequirements."""

    def users_of(self, name: str, query: Query) -> list[str]:
        """List the packages in the query's answer that require `name`."""

    def files(self, requirements: Sequence[str]) -> list[list[str] | Unavailable]:
        """For each requirement, list the files that meet it, newest first, or say why there are none."""

    def pages_of(self, names: Sequence[str]) -> list[list[Link]]:
        """For each project, list all of its wheels and sdists."""

    def requires_python(self, link: Link) -> str:
        """Return a file's Requires-Python, which not every page states."""

    def python_release(self, python: str, glibc: str) -> str:
        """Return the patch release of a Python that an environment gets."""

    def wheel(self, location: str) -> tuple[Artifact, Metadata]:
        """Read the wheel at a path or a URL."""

    def source(self, reference: str, name: str = "") -> SourcePackage:
        """Read the source of a release, a folder, an archive or a repository. `name` is what the list calls it."""

    def import_checks(self, name: str, version: str, file: str, direct: Artifact | None = None) -> ImportChecks:
        """Read the checks in one file of a release. `direct` is the package, if no index has it."""

    def names_in(self, link: Link) -> Names | None:
        """Look into a release's file without fetching all of it. Return None if that cannot be done."""

    def names_at(self, artifact: Artifact, subfolder: str = "") -> Names | None:
        """The same for a package that no index has."""

    def links(self, url: str) -> list[Link]:
        """List the files on one page, or raise Unavailable."""

    def status_of(self, url: str) -> int | None:
        """Return the HTTP status of a URL without fetching what it holds, or None if no server answers."""

    def mirrored(self, url: str) -> str:
        """Return the URL that stands in for this one at the user's site."""


def plain_requirement(requirement: Requirement) -> str:
    """Drop the extras, the marker and the variant, none of which an index's page knows."""
    return f"{requirement.name}{without_variant(requirement.specifier)}"


def wheels_of(index: PackageIndex, requirement: str) -> list[str]:
    """List the wheels, for any platform, of the releases that meet a requirement."""
    (files,) = index.files([plain_requirement(Requirement(requirement))])
    if isinstance(files, Unavailable):
        return []
    return [file for file in files if file.endswith(".whl")]
