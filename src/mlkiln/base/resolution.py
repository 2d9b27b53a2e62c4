"""The question that the resolver is asked, and its answer. Builds and environments use the same."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from urllib.parse import unquote

from packaging.specifiers import SpecifierSet
from packaging.version import Version


@dataclass(frozen=True)
class Link:
    """A file on an index's page."""

    url: str
    sha256: str | None = None
    is_yanked: bool = False
    requires_python: str = ""
    has_metadata: bool = False  # in a file of its own, as PEP 658 has it
    day: str = field(default="", compare=False)  # of its upload, if the page says

    file: str = field(init=False, compare=False, repr=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "file", unquote(self.url.partition("#")[0].partition("?")[0].rpartition("/")[2]))


@dataclass(frozen=True)
class Metadata:
    """What mlkiln knows of a release, so that the resolver need not fetch or build it."""

    name: str
    version: str
    requires: Sequence[str] = ()
    requires_python: str = ""


@dataclass(frozen=True)
class Provided:
    """A package that comes from no index."""

    metadata: Metadata
    extras: Sequence[str] = ()
    is_required: bool = True  # else it is taken only if something requires it
    is_version_known: bool = True  # else it is taken to meet every requirement


@dataclass(frozen=True, kw_only=True)
class Query:
    python: str  # a series, which stands for its newest patch release, or a release
    glibc: str
    requirements: Sequence[str]
    provided: Sequence[Provided] = ()
    constraints: Sequence[str] = ()
    only_wheels: Sequence[str] = ()  # names of packages, or ":all:"
    only_sources: Sequence[str] = ()  # the same; a name in one of the two wins over ":all:" in the other
    as_of: str = ""  # the last day on which a file may have been uploaded
    released_by: Mapping[str, str] = field(default_factory=dict)  # another day for some packages; empty for any day
    sdists: Sequence[Metadata] = ()  # of releases on the index that have no wheel
    links: Sequence[Link] = ()  # files besides those of the indexes
    preferred: Sequence[Link] = ()  # wheels whose requirements count, rather than those of their release's other files
    prereleases: bool = False
    prereleases_of: Sequence[str] = ()


@dataclass(frozen=True)
class Resolved:
    name: str
    version: str
    wheels: tuple[Link, ...] = ()  # those that fit the platform
    uploaded: str = ""  # an ISO time, if the index states it
    url: str = ""  # if it was required by a path or a URL


@dataclass(frozen=True)
class Edge:
    """A requirement of a release that the resolver has tried."""

    user: str
    users_version: str
    name: str
    pin: str = ""  # the one release that it admits
    names_a_prerelease: bool = False
    ranges: tuple[str, ...] = ("",)  # specifiers, of which a release must meet one

    def admits(self, version: Version) -> bool:
        return any(each.contains(version, prereleases=True) for each in self._specifiers)

    @cached_property
    def _specifiers(self) -> list[SpecifierSet]:
        return [SpecifierSet(each) for each in self.ranges]

    def is_of_one_of(self, packages: Mapping[str, Resolved]) -> bool:
        return self.user in packages and packages[self.user].version == self.users_version


@dataclass(frozen=True)
class Resolution:
    packages: dict[str, Resolved]  # by normalised name
    edges: Sequence[Edge] = ()
    is_of_several_places: bool = False  # whether more than one index was asked, or any page of links


class Conflict(Exception):
    """No set of releases meets the requirements. The text is the resolver's explanation."""

    def __init__(self, explanation: str, edges: Sequence[Edge] = (), names: Sequence[str] = ()) -> None:
        super().__init__(explanation)
        self.edges = edges
        self.names = names  # of the packages that take part in it


class UnknownRequirements(Exception):
    """A release has only a source, which the resolver would have to run to learn its requirements."""

    def __init__(self, name: str, version: str) -> None:
        super().__init__(name, version)
        self.name = name
        self.version = version
