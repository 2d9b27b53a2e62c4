"""The constraints: whether one toolkit can serve one request, and if not, what stands in the way."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from mlkiln.base.versions import Numbers, at_least, numbers, within
from mlkiln.catalog.model import Catalog, Library, ProviderName, Toolkit
from mlkiln.catalog.pairs import Pair, has_standards, usable_pairs
from mlkiln.catalog.sm import branch_of, last_driver, plain
from mlkiln.machine.model import Builder, LocalToolkit, Target
from mlkiln.recipe.model import Recipe

Constraint = Literal["pin", "recipe", "sm", "driver", "glibc", "gcc", "cudnn", "nccl", "provider"]

LIBRARIES: dict[Constraint, str] = {"cudnn": "cuDNN", "nccl": "NCCL"}


@dataclass(frozen=True)
class Request:
    name: str
    recipe: Recipe
    features: dict[str, bool]
    target: Target
    builder: Builder
    catalog: Catalog
    parts: frozenset[str] = frozenset({"compiler"})
    cuda: str = ""  # the user's pin
    gcc: str = ""  # the user's pin
    provider: ProviderName | None = None
    standards: frozenset[str] = frozenset()  # of C++, as this recipe and those built with it state them

    @cached_property
    def sms(self) -> tuple[str, ...]:
        return self.target.sms

    @cached_property
    def last_driver(self) -> str | None:
        return last_driver(self.sms, self.catalog)

    @cached_property
    def driver(self) -> str | None:
        """The driver to plan for: the target's, but never one that has dropped its cards."""
        given, last = self.target.driver, self.last_driver
        return last if last and not (given and at_least(last, branch_of(given))) else given

    @cached_property
    def glibc(self) -> str | None:
        """The toolkit's libraries are loaded on the builder too, by configure and by the checks."""
        return min(filter(None, (self.target.glibc, self.builder.glibc)), key=numbers, default=None)

    @cached_property
    def gccs(self) -> list[str]:
        """Those that the recipe and the user accept, best first if nvcc has no say."""
        accepted = [
            gcc
            for gcc in self.catalog.host.gcc
            if within(gcc, self.recipe.accepts.gcc)
            and within(gcc, self.gcc)
            and gcc not in self.builder.failed_gccs
            and has_standards(self.catalog, self.standards, gcc)
        ]
        return sorted(accepted, key=lambda gcc: (self.prefers(gcc), numbers(gcc)), reverse=True)

    def prefers(self, gcc: str) -> bool:
        return within(gcc, self.recipe.prefers.gcc)

    @property
    def glibc_owner(self) -> str:
        return "target" if self.glibc == self.target.glibc else "builder"

    def glibc_has(self, floor: str) -> bool:
        return self.glibc is None or at_least(self.glibc, floor)

    def reaches(self, floor: str) -> bool:
        """A target whose glibc is not stated may have the oldest."""
        return at_least(self.target.glibc or self.catalog.host.sysroots[0], floor)


@dataclass(frozen=True)
class Fit:
    toolkit: Toolkit
    native: bool  # the driver runs all of it, PTX included
    tested: bool  # NVIDIA ships it for this glibc
    reach: tuple[bool, bool]  # whether it loads on, and is shipped for, any glibc that the target may have
    usual: bool  # among those that the recipe prefers
    nearness: tuple[bool, int]  # to the recipe's preferred toolkit, among those that need no installer
    too_new: bool  # newer than every nvcc that was tried
    pairs: tuple[Pair, ...]  # best first
    local: LocalToolkit | None
    providers: tuple[ProviderName, ...]
    libraries: dict[str, Library]
    obstacles: frozenset[Constraint]

    @property
    def rank(self) -> tuple[tuple[bool, bool, int], bool, bool, bool, bool, bool, bool, Numbers]:
        """Of those that fit, the highest is chosen."""
        loads, is_shipped = self.reach
        is_local, version = "local" in self.providers, numbers(self.toolkit.version)
        preferred = (self.usual, *self.nearness)
        return preferred, self.native, loads, is_local, self.tested, is_shipped, not self.too_new, version


def fit(toolkit: Toolkit, request: Request) -> Fit:
    local = next(
        (t for t in request.builder.toolkits if t.version == toolkit.version and request.parts <= t.parts), None
    )
    driver, pairs, providers = request.driver, _pairs(toolkit, request), _providers(toolkit, local, request)
    libraries = {name: _choose_library(name, toolkit, request) for name in LIBRARIES if request.features.get(name)}
    meets: dict[Constraint, object] = {
        "pin": within(toolkit.version, request.cuda),
        "recipe": within(toolkit.version, request.recipe.accepts.cuda),
        "sm": set(request.sms) <= set(toolkit.sms),
        "driver": toolkit.runs_on(driver),
        "glibc": request.glibc_has(toolkit.glibc),
        "gcc": pairs,
        "provider": providers,
    }
    meets.update(libraries.items())
    shipped_for = toolkit.tested_glibc or toolkit.glibc
    return Fit(
        toolkit,
        native=toolkit.runs_natively_on(driver),
        tested=request.glibc_has(shipped_for),
        reach=(request.reaches(toolkit.glibc), request.reaches(shipped_for)),
        usual=within(toolkit.version, request.recipe.prefers.toolkits),
        nearness=_nearness(toolkit.version, providers, request.recipe.prefers.cuda),
        too_new=not any(at_least(tried, toolkit.version) for tried in request.catalog.pairs),
        pairs=pairs,
        local=local,
        providers=providers,
        libraries={name: library for name, library in libraries.items() if library},
        obstacles=frozenset(constraint for constraint, met in meets.items() if not met),
    )


def _nearness(version: str, providers: tuple[ProviderName, ...], preferred: str | None) -> tuple[bool, int]:
    """Of two as near, the older: its code runs with the newer one's libraries."""
    if preferred is None:
        return True, 0
    steps = sum(weight * (a - b) for weight, a, b in zip((100, 1), numbers(version), numbers(preferred), strict=False))
    return providers != ("runfile",), -abs(2 * steps + 1) - (steps != 0)


def _pairs(toolkit: Toolkit, request: Request) -> tuple[Pair, ...]:
    usable = (each for each in usable_pairs(request.catalog, toolkit, request.standards) if each.gcc in request.gccs)
    return tuple(sorted(usable, key=lambda each: not request.prefers(each.gcc)))


def _choose_library(name: str, toolkit: Toolkit, request: Request) -> Library | None:
    fitting = [
        library
        for library in request.catalog.libraries[name]
        if within(toolkit.version, library.cuda)
        and within(library.version, getattr(request.recipe.accepts, name))
        and all(within(plain(sm), library.sms) for sm in request.sms)
        and request.glibc_has(library.glibc)
    ]
    # Last come those that would raise the result's glibc floor, and those that only NVIDIA's site has.
    floor = next((each for each in request.catalog.host.sysroots if at_least(each, toolkit.glibc)), toolkit.glibc)
    return max(fitting, key=lambda row: (at_least(floor, row.glibc), row.conda, numbers(row.version)), default=None)


def _providers(toolkit: Toolkit, local: LocalToolkit | None, request: Request) -> tuple[ProviderName, ...]:
    has: dict[ProviderName, object] = {
        "local": local,
        "conda": toolkit.conda,
        "apt": toolkit.apt and request.builder.has_debian_apt,
        "runfile": toolkit.runfile,
    }
    return tuple(name for name, offer in has.items() if offer and request.provider in (None, name))
