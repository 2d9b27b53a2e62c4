"""What a list of packages asks for, whatever its format."""

import copy
import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from enum import IntEnum
from pathlib import Path
from typing import Self

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name

from mlkiln.base.credentials import without_credentials
from mlkiln.base.errors import BadInput, MlkilnError
from mlkiln.base.requirements import marker_holds, without_variant
from mlkiln.base.versions import at_least, within
from mlkiln.catalog.model import load_catalog
from mlkiln.catalog.run_time import run_time_toolkit
from mlkiln.environment.format_control import FormatControl
from mlkiln.project.entries import Code

# pip's options that have no value, and the fields of EnvironmentSpec that they set.
PIP_SWITCHES = {
    "no-index": "no_index",
    "pre": "prereleases",
    "prefer-binary": "prefers_wheels",
    "require-hashes": "requires_hashes",
}

ADDED = Path("--add")  # stands for the file of the lines that this flag gives


def pythons_for(marker: str) -> list[str]:
    """List mlkiln's Pythons of which some patch release may meet the marker."""
    pythons = []
    for python in load_catalog().host.python:
        patches = [python, f"{python}.0", *re.findall(rf"{re.escape(python)}\.\d+", marker)]
        if any(marker_holds(marker, release) for release in patches):
            pythons.append(python)
    return pythons


class Claim(IntEnum):
    """How firmly a line is kept. Of lines that contradict each other, the one with the lowest claim gives way."""

    WISHED = 0  # only a project's manual, or a script that is no entry, names it
    LEARNT = 1  # a limit that the names in the code suggest
    LISTED = 2  # a project lists it, and no entry script imports it: it may be unpinned or left out
    IMPORTED = 3  # an entry script imports it: it may be unpinned
    FIXED = 4  # the user's own


@dataclass(frozen=True)
class Line:
    file: Path
    number: int
    text: str

    @classmethod
    def of_mlkiln(cls, text: str) -> Self:
        return cls(Path("mlkiln"), 0, text)

    @property
    def is_mlkilns(self) -> bool:
        return self == self.of_mlkiln(self.text)

    def __str__(self) -> str:
        place = f"{self.file}:{self.number}" if self.number else self.file
        return without_credentials(f"{place}: {self.text}")


@dataclass(frozen=True)
class Hashes:
    """A file must have one of these."""

    line: Line
    allowed: frozenset[str]  # each as ALGORITHM:DIGITS

    @property
    def algorithms(self) -> set[str]:
        return {value.partition(":")[0] for value in self.allowed}


@dataclass(frozen=True)
class NamedRequirement:
    """A package of an index."""

    line: Line
    requirement: Requirement
    hashes: Hashes | None = None
    may_be_conda_only: bool = False  # it may turn out to be a program or a library, and no Python package
    claim: Claim = Claim.FIXED

    @property
    def name(self) -> str:
        return canonicalize_name(self.requirement.name)

    @property
    def pin(self) -> str | None:
        for specifier in self.requirement.specifier:
            if specifier.operator in ("==", "==="):
                return specifier.version
        return None

    @property
    def variant(self) -> str:
        """The local version of its pin, such as `cu113`, or an empty string."""
        return (self.pin or "").partition("+")[2]

    @property
    def holds_for_every_python(self) -> bool:
        marker = self.requirement.marker
        if marker is None:
            return True
        return "python" not in str(marker) and marker.evaluate({"extra": ""})

    def admits(self, version: str) -> bool:
        return without_variant(self.requirement.specifier).contains(version, prereleases=True)

    def with_versions(self, versions: str) -> Self:
        """Return the line for other releases, to which its hashes do not apply."""
        requirement = copy.copy(self.requirement)
        requirement.specifier = SpecifierSet(versions)
        return replace(self, requirement=requirement, hashes=None)


@dataclass(frozen=True)
class DirectReference:
    """A package at a path or a URL."""

    line: Line
    location: str
    extras: tuple[str, ...] = ()
    marker: str = ""
    is_editable: bool = False
    name: str = ""  # normalised, if the line states it
    hashes: tuple[Hashes, ...] = ()  # those of --hash, and the one in the URL
    is_constraint: bool = False  # it says where the package is, in case something requires it
    claim: Claim = Claim.FIXED


@dataclass(frozen=True)
class IndexOption:
    line: Line
    name: str  # index-url, extra-index-url or find-links
    url: str


@dataclass
class CudaLines:
    """The lines of a conda list that name CUDA's libraries."""

    toolkit: str | None = None  # such as 11.2
    cudnn: str | None = None
    warnings: list[str] = field(default_factory=list)  # on these lines; they hold only if no framework takes them

    def serve(self, cuda: str) -> bool:
        """Tell whether the listed toolkit has the libraries of a build for this CUDA."""
        row = run_time_toolkit(cuda)
        return bool(row and self.toolkit and within(self.toolkit, row.cuda) and at_least(self.toolkit, cuda))


@dataclass(frozen=True, kw_only=True)
class Project:
    """What a repository tells besides its lines."""

    name: str
    folder: Path
    url: str  # with its commit, if the folder is only a temporary copy
    code: Code
    has_given_entries: bool  # whether the user has named them
    day: str  # on which its code was last changed
    is_dated_by_git: bool
    spare: list[NamedRequirement]  # of its extras and groups, which are taken only if the code imports them

    def shortened(self, text: str) -> str:
        """Name its files from its top."""
        return text.replace(f"{self.folder}/", "")


@dataclass
class EnvironmentSpec:
    """The readers of the formats fill it. They collect the problems, so that one error can name all bad lines."""

    files: list[Path] = field(default_factory=list)  # the list, then the files that it includes
    included: set[tuple[Path, bool]] = field(default_factory=set)  # each file, and whether it was read as constraints
    requirements: list[NamedRequirement] = field(default_factory=list)
    references: list[DirectReference] = field(default_factory=list)
    constraints: list[NamedRequirement] = field(default_factory=list)
    indexes: list[IndexOption] = field(default_factory=list)
    programs: list[str] = field(default_factory=list)  # conda-forge's specs
    conda_modules: list[str] = field(default_factory=list)  # the same, for Python packages that no index has
    python: SpecifierSet = field(default_factory=SpecifierSet)
    variant: str | None = None  # the build of its framework to prefer, such as `cu113` or `cpu`
    cuda_lines: CudaLines = field(default_factory=CudaLines)
    has_conda_lines: bool = False  # among pip's
    no_index: bool = False
    prereleases: bool = False
    prefers_wheels: bool = False
    requires_hashes: bool = False
    formats: FormatControl = field(default_factory=FormatControl)
    trusted_hosts: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    problems: list[MlkilnError] = field(default_factory=list)
    refused: list[tuple[Line, MlkilnError]] = field(default_factory=list)  # the problems that are of one line
    added: list[str] = field(default_factory=list)  # the words of --add
    as_of: str = ""  # the day as of which free requirements are taken
    why_as_of: str = ""
    days: dict[str, str] = field(default_factory=dict)  # for the packages that have a day of their own
    project: Project | None = None
    is_from_a_lock: bool = False  # whether it adds to an installation
    built_frameworks: dict[str, str] = field(default_factory=dict)  # that installation's, each with its release
    added_later: list[str] = field(default_factory=list)  # those words of --add that came after its first install
    wanted: list[NamedRequirement] = field(default_factory=list)  # to be added if they change nothing else
    preferred_python: SpecifierSet = field(default_factory=SpecifierSet)

    @property
    def the_project(self) -> Project:
        if self.project is None:
            raise ValueError("this is a list, and no project")
        return self.project

    def copy(self) -> Self:
        """Return a spec whose lists can be changed."""
        return replace(self, **{name: copy.copy(value) for name, value in vars(self).items() if name != "project"})

    def change(self, line: NamedRequirement, new: NamedRequirement | None, words: str = "") -> None:
        """Put another requirement in the place of one, or leave it out."""
        position = self.requirements.index(line)
        self.requirements[position : position + 1] = [new] if new else []
        if words:
            self.warn(line.line, words)

    def wish(self, line: NamedRequirement) -> None:
        """Keep a package to the line's versions if it is installed, and nothing is against that."""
        requirement = Requirement(f"{line.name}{line.requirement.specifier}")
        requirement.marker = line.requirement.marker
        self.constraints.append(NamedRequirement(line.line, requirement, claim=Claim.WISHED))

    @property
    def is_empty(self) -> bool:
        return not (self.requirements or self.references or self.programs or self.conda_modules or self.problems)

    def switch_on(self, option: str) -> None:
        """Apply one of pip's options that have no value."""
        setattr(self, PIP_SWITCHES[option], True)

    def warn(self, line: Line, words: str) -> None:
        self.warnings.append(f"{line}: {words}.")

    def refuse(self, line: Line, words: str, *fixes: str, kind: type[MlkilnError] = BadInput) -> None:
        problem = kind(f"{line}: {words}", *fixes)
        self.problems.append(problem)
        self.refused.append((line, problem))

    def raise_problems(self) -> None:
        if not self.problems:
            return
        messages: dict[str, None] = {}
        fixes: dict[str, None] = {}
        for problem in self.problems:
            messages[problem.message] = None
            fixes.update(dict.fromkeys(problem.suggestions))
        heading = "These lines cannot be used:" if len(messages) > 1 else "This line cannot be used:"
        kind = type(min(self.problems, key=lambda problem: problem.exit_status))
        raise kind("\n  ".join([heading, *messages]), *fixes)


def may_match(sha256: str | None, sets: Iterable[Hashes]) -> bool:
    """Tell whether a file with this sha256 may pass, as far as can be told without reading it."""
    for hashes in sets:
        if sha256 and hashes.algorithms == {"sha256"} and f"sha256:{sha256}" not in hashes.allowed:
            return False
    return True
