"""What an audit finds."""

from dataclasses import dataclass

from mlkiln.inspection.model import Facts
from mlkiln.machine.needs import Problem


@dataclass(frozen=True)
class Judged:
    """One audited package, and whether it will run."""

    facts: Facts
    runs: bool | None  # None: too little is known about the target


@dataclass(frozen=True)
class Offer:
    """An official build that fits the target."""

    requirement: str
    cuda: str | None
    pip: str  # the command that installs it: pip's, conda's, or mlkiln's where pip would leave out libraries
    caveats: tuple[str, ...]
    release: str
    source: str
    is_for_pip: bool  # whether it goes into the active environment, and not into a new one


@dataclass(frozen=True, kw_only=True)
class AuditResult:
    """The verdict on a wheel or an environment, with its reasons and remedies."""

    path: str
    target: str  # in words
    facts: Facts  # of the framework, or else of the first package
    packages: tuple[Judged, ...]  # all that have native code
    runs: bool | None  # None: too little is known about the target
    problems: tuple[Problem, ...]  # the fatal ones first
    unknowns: tuple[str, ...]
    notes: tuple[str, ...]
    official: Offer | None  # to install instead
    build: str | None  # the command that builds a replacement, unless an official wheel as new will do
