"""What an audit finds."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Kernels:
    library: str
    sms: tuple[str, ...]
    ptx: tuple[str, ...]


@dataclass(frozen=True)
class Need:
    version: str
    library: str = ""  # one that needs it


@dataclass(frozen=True, kw_only=True)
class Facts:
    """True of the files, whatever the target. None: they do not have it, or do not say."""

    name: str
    version: str | None = None
    framework: str | None = None  # a family of recipes
    python: str = ""  # a range of versions
    cuda: str | None = None
    sms: tuple[str, ...] = ()
    ptx: tuple[str, ...] = ()
    kernels: tuple[Kernels, ...] = ()  # the GPU must be able to run each
    uses_cuda: bool = False
    libraries: dict[str, str | None] = field(default_factory=dict)  # nccl and cudnn, if used: the version
    cxx_abi: str | None = None  # cxx11 or pre-cxx11
    glibc: Need | None = None
    tagged_glibc: str | None = None
    glibcxx: Need | None = None  # of the target's libstdc++
    own_libstdcxx: bool = False
    target_supplies: tuple[str, ...] = ()  # besides glibc and what every Linux has
    pip_supplies: tuple[str, ...] = ()
    broken_links: tuple[str, ...] = ()
    executable_stack: tuple[str, ...] = ()  # the libraries that ask for one


@dataclass(frozen=True)
class Problem:
    cause: str
    message: str
    fix: str = ""
    fatal: bool = True  # False: it runs all the same


@dataclass
class Verdict:
    problems: list[Problem] = field(default_factory=list)
    unknowns: list[str] = field(default_factory=list)  # conditions that the target leaves open
    notes: list[str] = field(default_factory=list)

    @property
    def runs(self) -> bool | None:
        if any(problem.fatal for problem in self.problems):
            return False
        return None if self.unknowns else True


@dataclass(frozen=True)
class Offer:
    """An official wheel that fits the target."""

    requirement: str
    cuda: str | None
    pip: str
    caveats: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class AuditResult:
    path: str
    target: str  # in words
    facts: Facts
    runs: bool | None  # None: the target leaves it open
    problems: tuple[Problem, ...]  # the fatal ones first
    unknowns: tuple[str, ...]
    notes: tuple[str, ...]
    official: Offer | None  # to install instead
    build: str | None  # the command that builds a replacement, unless an official wheel as new will do
