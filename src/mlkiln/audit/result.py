"""What an audit finds."""

from dataclasses import dataclass

from mlkiln.inspection.model import Facts
from mlkiln.machine.needs import Problem


@dataclass(frozen=True)
class Judged:
    facts: Facts
    runs: bool | None


@dataclass(frozen=True)
class Offer:
    """An official build that fits the target."""

    requirement: str
    cuda: str | None
    pip: str  # the command that installs it, which for conda-forge's is conda's
    caveats: tuple[str, ...]
    release: str
    source: str


@dataclass(frozen=True, kw_only=True)
class AuditResult:
    path: str
    target: str  # in words
    facts: Facts  # of the framework, or else of the first package
    packages: tuple[Judged, ...]  # all that have native code
    runs: bool | None  # None: the target leaves it open
    problems: tuple[Problem, ...]  # the fatal ones first
    unknowns: tuple[str, ...]
    notes: tuple[str, ...]
    official: Offer | None  # to install instead
    build: str | None  # the command that builds a replacement, unless an official wheel as new will do
