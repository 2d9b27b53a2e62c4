"""The constraints: whether one toolkit can serve one request, and if not, what stands in the way."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

from mlkiln.base.versions import Numbers, at_least, numbers, within
from mlkiln.catalog.model import Catalog, Library, ProviderName, Toolkit
from mlkiln.catalog.pairs import Pair, has_standards, usable_pairs
from mlkiln.catalog.sm import branch_of, last_driver, plain
from mlkiln.machine.model import Builder, LocalToolkit, Target
from mlkiln.recipe.model import Recipe

Constraint = Literal["pin", "recipe", "sm", "driver", "glibc", "gcc", "cudnn", "nccl", "provider"]

LIBRARIES: dict[Constraint, str] = {"cudnn": "cuDNN", "nccl": "NCCL"}

_STEP_SIZES = (100, 1)  # of a major and of a minor version, in the distance between two toolkits


@dataclass(frozen=True)
class Request:
    """Everything that the choice of a toolchain depends on."""

    name: str
    recipe: Recipe
    features: dict[str, bool]
    target: Target
    builder: Builder
    catalog: Catalog
    parts: frozenset[str] = frozenset({"compiler"})  # that a local toolkit must have
    cuda: str = ""  # the user's pin
    gcc: str = ""  # the user's pin
    provider: ProviderName | None = None
    standards: frozenset[str] = frozenset()  # of C++, as this recipe and those built with it state them

    @cached_property
    def sms(self) -> tuple[str, ...]:
        return self.target.sms

    @cached_property
    def last_driver(self) -> str | None:
        """Return the last driver branch for the target's cards, if NVIDIA has dropped one of them."""
        return last_driver(self.sms, self.catalog)

    @cached_property
    def driver(self) -> str | None:
        """Return the driver to plan for: the target's, but never one that has dropped its cards."""
        given = self.target.driver
        if not self.last_driver:
            return given
        if given and at_least(self.last_driver, branch_of(given)):
            return given
        return self.last_driver

    @cached_property
    def glibc(self) -> str | None:
        """Return the older of the target's glibc and the builder's.

        The toolkit's libraries are loaded on the builder too, by configure and by the checks.
        """
        known = [glibc for glibc in (self.target.glibc, self.builder.glibc) if glibc]
        return min(known, key=numbers, default=None)

    @cached_property
    def gccs(self) -> list[str]:
        """List the GCCs that the recipe and the user accept, best first if nvcc has no say."""
        accepted = [gcc for gcc in self.catalog.host.gcc if self._accepts_gcc(gcc)]
        return sorted(accepted, key=lambda gcc: (self.prefers_gcc(gcc), numbers(gcc)), reverse=True)

    def _accepts_gcc(self, gcc: str) -> bool:
        return (
            within(gcc, self.recipe.accepts.gcc)
            and within(gcc, self.gcc)
            and gcc not in self.builder.failed_gccs
            and has_standards(self.catalog, self.standards, gcc)
        )

    def prefers_gcc(self, gcc: str) -> bool:
        return within(gcc, self.recipe.prefers.gcc)

    @property
    def sms_outside_recipe(self) -> list[str]:
        """List the target's SMs that the recipe does not build for."""
        return [sm for sm in self.sms if not within(plain(sm), self.recipe.accepts.sm)]

    @property
    def glibc_owner(self) -> str:
        """Name the machine whose glibc is the one to plan for."""
        return "target" if self.glibc == self.target.glibc else "builder"

    def glibc_has(self, floor: str) -> bool:
        """Tell whether the glibc to plan for is at least `floor`. An unknown one passes."""
        return self.glibc is None or at_least(self.glibc, floor)

    def target_surely_has_glibc(self, floor: str) -> bool:
        """Tell whether the target's glibc is at least `floor`. One that is not stated may be the oldest."""
        return at_least(self.target.glibc or self.catalog.host.sysroots[0], floor)


class _Rank(NamedTuple):
    """An earlier field outweighs all later ones, and more is better."""

    is_in_preferred_range: bool
    spares_the_installer: bool
    nearness_to_preferred: int
    runs_natively: bool
    surely_loads: bool
    is_local: bool
    is_shipped_for_glibc: bool
    is_surely_shipped_for_glibc: bool
    is_no_newer_than_tried: bool
    version: Numbers


@dataclass(frozen=True)
class Fit:
    """How one toolkit suits a request."""

    request: Request
    toolkit: Toolkit
    pairs: tuple[Pair, ...]  # the GCCs that go with its nvcc, best first
    local: LocalToolkit | None
    providers: tuple[ProviderName, ...]
    libraries: dict[str, Library]
    obstacles: frozenset[Constraint]  # none if it fits

    @property
    def runs_natively(self) -> bool:
        """Tell whether the driver runs all of it, PTX included."""
        return self.toolkit.runs_natively_on(self.request.driver)

    @property
    def min_driver(self) -> str | None:
        """Return the oldest driver that the result will run on."""
        return self.toolkit.driver if self.runs_natively else self.toolkit.oldest_driver

    @property
    def is_shipped_for_glibc(self) -> bool:
        """Tell whether NVIDIA ships it for the glibc to plan for."""
        return self.request.glibc_has(self._oldest_shipped_glibc)

    @property
    def surely_loads(self) -> bool:
        """Tell whether it loads on any glibc that the target may have."""
        return self.request.target_surely_has_glibc(self.toolkit.glibc)

    @property
    def is_surely_shipped_for_glibc(self) -> bool:
        """Tell whether NVIDIA ships it for any glibc that the target may have."""
        return self.request.target_surely_has_glibc(self._oldest_shipped_glibc)

    @property
    def _oldest_shipped_glibc(self) -> str:
        return self.toolkit.tested_glibc or self.toolkit.glibc

    @property
    def is_in_preferred_range(self) -> bool:
        return within(self.toolkit.version, self.request.recipe.prefers.toolkits)

    @property
    def rank(self) -> _Rank:
        """Return its merit. Of the toolkits that fit, the one with the highest is chosen."""
        version = self.toolkit.version
        preferred = self.request.recipe.prefers.cuda
        # A preferred toolkit means the nearest to it among those that need no installer.
        spares_the_installer = True
        distance = 0
        if preferred is not None:
            spares_the_installer = self.providers != ("runfile",)
            distance = _distance(version, preferred)
        return _Rank(
            is_in_preferred_range=self.is_in_preferred_range,
            spares_the_installer=spares_the_installer,
            nearness_to_preferred=-distance,
            runs_natively=self.runs_natively,
            surely_loads=self.surely_loads,
            is_local="local" in self.providers,
            is_shipped_for_glibc=self.is_shipped_for_glibc,
            is_surely_shipped_for_glibc=self.is_surely_shipped_for_glibc,
            is_no_newer_than_tried=any(at_least(tried, version) for tried in self.request.catalog.pairs),
            version=numbers(version),
        )


def fit(toolkit: Toolkit, request: Request) -> Fit:
    local = _local_toolkit(toolkit, request)
    pairs = _pairs(toolkit, request)
    providers = _providers(toolkit, local, request)
    is_met: dict[Constraint, bool] = {
        "pin": within(toolkit.version, request.cuda),
        "recipe": within(toolkit.version, request.recipe.accepts.cuda),
        "sm": set(request.sms) <= set(toolkit.sms),
        "driver": toolkit.runs_on(request.driver),
        "glibc": request.glibc_has(toolkit.glibc),
        "gcc": bool(pairs),
        "provider": bool(providers),
    }
    libraries: dict[str, Library] = {}
    for name in LIBRARIES:
        if request.features.get(name):
            library = _choose_library(name, toolkit, request)
            is_met[name] = library is not None
            if library:
                libraries[name] = library
    obstacles = frozenset(constraint for constraint, met in is_met.items() if not met)
    return Fit(request, toolkit, pairs, local, providers, libraries, obstacles)


def _distance(version: str, preferred: str) -> int:
    """Return how far a toolkit is from the preferred one."""
    steps = 0
    for size, own, wanted in zip(_STEP_SIZES, numbers(version), numbers(preferred), strict=False):
        steps += size * (own - wanted)
    if steps > 0:
        # Of two as near, the older wins: its code runs with the newer one's libraries.
        return steps + 1
    return -steps


def _local_toolkit(toolkit: Toolkit, request: Request) -> LocalToolkit | None:
    """Return the builder's own copy of this toolkit, if it has one with every needed part."""
    for local in request.builder.toolkits:
        if local.version == toolkit.version and request.parts <= local.parts:
            return local
    return None


def _pairs(toolkit: Toolkit, request: Request) -> tuple[Pair, ...]:
    usable = usable_pairs(request.catalog, toolkit, request.standards)
    accepted = [pair for pair in usable if pair.gcc in request.gccs]
    return tuple(sorted(accepted, key=lambda pair: not request.prefers_gcc(pair.gcc)))


def _providers(toolkit: Toolkit, local: LocalToolkit | None, request: Request) -> tuple[ProviderName, ...]:
    """List the providers that have this toolkit and that the user allows, in the order in which they are tried."""
    providers: list[ProviderName] = []
    if local:
        providers.append("local")
    if toolkit.conda:
        providers.append("conda")
    if toolkit.apt and request.builder.has_debian_apt:
        providers.append("apt")
    if toolkit.runfile:
        providers.append("runfile")
    return tuple(name for name in providers if request.provider in (None, name))


def _choose_library(name: str, toolkit: Toolkit, request: Request) -> Library | None:
    """Return the best release of cuDNN or NCCL for this toolkit, if any fits."""
    fitting = [library for library in request.catalog.libraries[name] if _library_fits(name, library, toolkit, request)]
    floor = _glibc_floor(toolkit, request.catalog)
    # Last come those that would raise the result's glibc floor, and those that only NVIDIA's site has.
    return max(
        fitting,
        key=lambda library: (at_least(floor, library.glibc), library.conda, numbers(library.version)),
        default=None,
    )


def _library_fits(name: str, library: Library, toolkit: Toolkit, request: Request) -> bool:
    return (
        within(toolkit.version, library.cuda)
        and within(library.version, getattr(request.recipe.accepts, name))
        and all(within(plain(sm), library.sms) for sm in request.sms)
        and request.glibc_has(library.glibc)
    )


def _glibc_floor(toolkit: Toolkit, catalog: Catalog) -> str:
    """Return the glibc that a build with this toolkit needs, whatever its other libraries."""
    for sysroot in catalog.host.sysroots:
        if at_least(sysroot, toolkit.glibc):
            return sysroot
    return toolkit.glibc
