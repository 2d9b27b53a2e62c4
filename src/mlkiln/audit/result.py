"""What an audit finds."""

from dataclasses import dataclass, field

from mlkiln.machine.needs import Demands, Problem


@dataclass(frozen=True, kw_only=True)
class Facts(Demands):
    """True of the files, whatever the target. None: they do not have it, or do not say."""

    name: str
    version: str | None = None
    framework: str | None = None  # a family of recipes
    sms: tuple[str, ...] = ()
    ptx: tuple[str, ...] = ()
    libraries: dict[str, str | None] = field(default_factory=dict)  # nccl and cudnn, if used: the version
    cxx_abi: str | None = None  # cxx11 or pre-cxx11
    own_libstdcxx: bool = False
    target_supplies: tuple[str, ...] = ()  # besides glibc and what every Linux has
    pip_supplies: tuple[str, ...] = ()
    broken_links: tuple[str, ...] = ()

    @property
    def title(self) -> str:
        return f"{self.name} {self.version or ''}".strip()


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
