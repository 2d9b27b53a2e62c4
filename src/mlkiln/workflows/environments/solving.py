"""Asks the resolver again and again, each time with what its last answer has shown to be needed."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from packaging.version import Version

from mlkiln.base.errors import NoSolution
from mlkiln.base.versions import at_least, major_minor, release_of
from mlkiln.catalog.environments import load_environment_data
from mlkiln.catalog.wheels import companion_series
from mlkiln.fetch.uv import Conflict, Resolved, Resolver, UnknownRequirements
from mlkiln.machine.model import Target
from mlkiln.recipe.inference import WITH_PKG_RESOURCES
from mlkiln.workflows.environments.index import PRIVATE_GLIBC, Index, best_wheel
from mlkiln.workflows.environments.of_its_time import dates_for
from mlkiln.workflows.environments.sources import Surveyed, survey
from mlkiln.workflows.environments.torch_builds import FAMILY, TorchBuilds

Found = dict[str, Resolved]

TORCH_PAGE = "torch.html"


@dataclass
class Solver:
    """For one Python and one glibc."""

    resolver: Resolver
    index: Index
    torch: TorchBuilds
    target: Target
    python: str
    glibc: str
    wanted: list[str]
    limits: list[str]
    sources: dict[tuple[str, str], Surveyed]  # by name and version, shared between solvers
    why: dict[str, str] = field(default_factory=dict)  # for each limit that mlkiln has added
    only_wheels: set[str] = field(default_factory=set)
    _compiled: set[str] = field(default_factory=set)
    _has_torch_limits: bool = False

    def solve(self) -> Found:
        names = self._names
        if "setuptools" not in names:  # many releases import it without saying so
            self.wanted = [*self.wanted, WITH_PKG_RESOURCES]
        if names & set(FAMILY):
            self._limit_torch()
        steps = (
            self._go_back_in_time,
            self._add_implied,
            self._prefer_wheels,
            self._bind_extras,
            self._add_numpy_by_date,
        )
        self.resolver.forget()
        self.resolver.last_days.clear()
        while True:
            found = self._resolve()
            if "torch" in found and not self._has_torch_limits:
                self._limit_torch()
            elif not any(step(found) for step in steps):
                return found

    @property
    def _names(self) -> set[str]:
        return {canonicalize_name(re.split(r"[^\w.-]", line)[0]) for line in self.wanted}

    def source_of(self, name: str, version: str) -> Surveyed:
        if (name, version) not in self.sources:
            self.sources[name, version] = survey(f"{name}=={version}", self.target, self.index.supplier)
        return self.sources[name, version]

    def _resolve(self, *more: str) -> Found:
        while True:
            try:
                limits = [*self.limits, *self.why]
                return self.resolver.resolve([*self.wanted, *more], limits, self.python, self.glibc, self.only_wheels)
            except UnknownRequirements as unknown:
                name, version = unknown.args
                if (name, version) in self.resolver.known:
                    raise Conflict(f"uv cannot read the source of {name} {version}.") from None
                self.resolver.known[name, version] = list(self.source_of(name, version).requires)

    def _limit_torch(self) -> None:
        self._has_torch_limits = True
        self.resolver.forget()
        limits = self.torch.limits(self.glibc, self.resolver.scratch / TORCH_PAGE)
        driver = f" and driver {self.target.driver}" if self.target.driver else ""
        why = f"no other release is known to have an official build for SM {', '.join(self.target.sms)}{driver}"
        self.why |= dict.fromkeys(limits, why)

    def _go_back_in_time(self, found: Found) -> bool:
        home, known = self.index.supplier.home, self.resolver.last_days
        days = {name: day for each in found.values() for name, day in dates_for(each.name, each.version, home).items()}
        news = {name: day for name, day in days.items() if name not in {*known, *self._names}}
        known |= news
        return bool(news)

    def _add_implied(self, found: Found) -> bool:
        broken = {
            limit: why for limit, why in self._implied(found) if not _holds(limit, found) and limit not in self.why
        }
        self.why |= broken
        return bool(broken)

    def _implied(self, found: Found) -> Iterator[tuple[str, str]]:
        data = load_environment_data()
        for each in found.values():
            for row in (row for row in data.implied if row.holds_for(each.name, each.version)):
                yield row.needs, f"{each.name} {each.version} needs that, as {row.why}"
        torch = release_of(found["torch"].version) if "torch" in found else None
        if torch and at_least(torch, "1.4") and not at_least(torch, "2.11"):
            for name in FAMILY[1:]:
                yield f"{name}=={companion_series(name, torch)}.*", f"that goes with torch {major_minor(torch)}"

    def _add_numpy_by_date(self, found: Found) -> bool:
        since = load_environment_data().numpy_2_since
        old = [each for each in found.values() if "" < each.uploaded < since and "-any.whl" not in each.wheels[0].file]
        users = self.resolver.users_of("numpy") if old and not _holds("numpy<2", found) else []
        for each in (each for each in old if each.name in users and "numpy<2" not in self.why):
            self.why["numpy<2"] = f"{each.name} {each.version} was compiled before NumPy 2"
            return True
        return False

    def _prefer_wheels(self, found: Found) -> bool:
        """A release with a wheel for the target beats a newer one that must be compiled."""
        sources = [each for each in found.values() if not each.wheels and each.name not in self._compiled]
        wheels = {each.name: self.index.wheels(Requirement(f"{each.name}=={each.version}")) for each in sources}
        candidates = [each for each in sources if wheels[each.name] or self._may_have_older_wheels(each)]
        if len(candidates) > 1 and self._resolves_with_wheels_of({each.name for each in candidates}):
            return True
        for each in candidates:
            if self._resolves_with_wheels_of({each.name}):
                return True
            if not at_least(self.glibc, PRIVATE_GLIBC) and best_wheel(wheels[each.name], self.python, PRIVATE_GLIBC):
                raise Conflict(f"{each.name} {each.version} has a wheel only for a newer glibc.")
            self._compiled.add(each.name)
        return False

    def _may_have_older_wheels(self, package: Resolved) -> bool:
        """Of a pure source, or one with kernels, an older wheel would be from another age."""
        source = self.source_of(package.name, package.version)
        return not (source.is_pure or source.has_kernels)

    def _resolves_with_wheels_of(self, names: set[str]) -> bool:
        before, self.only_wheels = self.only_wheels, self.only_wheels | names
        with suppress(Conflict):
            self._resolve()
            return True
        self.only_wheels = before
        return False

    def _bind_extras(self, found: Found) -> bool:
        """Takes the release that the extra would give, without what else the extra brings."""
        for name, extra in load_environment_data().torch_under_extra.items():
            if {name, "torch"} <= found.keys() and not any(limit.startswith(f"{name}==") for limit in self.why):
                bound = self._resolve(f"{name}[{extra}]")
                self.why[f"{name}=={bound[name].version}"] = (
                    f"it is the newest that takes torch {bound['torch'].version}"
                )
                self.why[f"torch=={bound['torch'].version}"] = f"{name} takes that"
                if any(bound[each].version != found[each].version for each in (name, "torch")):
                    return True
        return False

    def refusal(self, conflict: Conflict) -> NoSolution:
        mentioned = [limit for limit in self.why if re.split(r"[^\w.-]", limit)[0] in str(conflict)]
        by_reason: dict[str, list[str]] = {}
        for limit in mentioned:
            by_reason.setdefault(self.why[limit], []).append(limit)
        return NoSolution(
            f"No set of releases meets the list on the target, with Python {self.python}:\n  {conflict}",
            *(f"mlkiln asked for {', '.join(limits)}: {why}." for why, limits in by_reason.items()),
            "Loosen the pins that it names.",
        )


def _holds(limit: str, found: Found) -> bool:
    wanted = Requirement(limit)
    return wanted.name not in found or wanted.specifier.contains(Version(found[wanted.name].version), prereleases=True)
