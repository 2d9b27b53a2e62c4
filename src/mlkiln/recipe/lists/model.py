"""What a list of packages asks for."""

from dataclasses import dataclass, field
from pathlib import Path

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name

from mlkiln.base.credentials import without_credentials
from mlkiln.base.errors import BadInput, MlkilnError


@dataclass(frozen=True)
class Line:
    file: Path
    number: int
    text: str

    def __str__(self) -> str:
        return without_credentials(f"{self.file}:{self.number}: {self.text}")


@dataclass(frozen=True)
class Wanted:
    """A package of an index."""

    line: Line
    requirement: Requirement
    hashes: tuple[str, ...] = ()
    is_condas: bool = False  # it may turn out to be a program or a library, and no Python package

    @property
    def name(self) -> str:
        return canonicalize_name(self.requirement.name)

    @property
    def pin(self) -> str | None:
        pins = (each.version for each in self.requirement.specifier if each.operator in ("==", "==="))
        return next(pins, None)


@dataclass(frozen=True)
class Placed:
    """A package at a path or a URL."""

    line: Line
    place: str
    extras: tuple[str, ...] = ()
    marker: str = ""
    is_editable: bool = False


@dataclass(frozen=True)
class Page:
    line: Line
    kind: str  # index-url, extra-index-url or find-links
    url: str


@dataclass
class Wishes:
    wanted: list[Wanted] = field(default_factory=list)
    placed: list[Placed] = field(default_factory=list)
    constraints: list[Wanted] = field(default_factory=list)
    pages: list[Page] = field(default_factory=list)
    programs: list[str] = field(default_factory=list)  # conda-forge's specs
    python: SpecifierSet = field(default_factory=SpecifierSet)
    cuda: str | None = None  # the toolkit that its PyTorch is to have, or `cpu`
    flags: set[str] = field(default_factory=set)  # no-index, pre
    trusted_hosts: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    problems: list[MlkilnError] = field(default_factory=list)

    def note(self, line: Line, words: str) -> None:
        self.notes.append(f"{line}: {words}.")

    def refuse(self, line: Line, words: str, *fixes: str, kind: type[MlkilnError] = BadInput) -> None:
        self.problems.append(kind(f"{line}: {words}", *fixes))

    def raise_problems(self) -> None:
        if self.problems:
            kind = type(min(self.problems, key=lambda problem: problem.exit_status))
            lines = dict.fromkeys(problem.message for problem in self.problems)
            heading = "These lines cannot be used:" if len(lines) > 1 else "This line cannot be used:"
            fixes = dict.fromkeys(fix for problem in self.problems for fix in problem.suggestions)
            raise kind("\n  ".join([heading, *lines]), *fixes)
