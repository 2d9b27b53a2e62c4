"""Proposes, for each failed check, the changes that may mend it: the one with the best evidence first."""

import logging
from collections.abc import Iterator
from functools import cache, cached_property, partial

from packaging.version import Version

from mlkiln.base.distributions import installed_in, site_packages
from mlkiln.base.names import UsedName
from mlkiln.catalog.modules import package_with, top_of
from mlkiln.catalog.system import conda_for_library
from mlkiln.environment.history import Release, days_after, history_of, newest_by
from mlkiln.environment.index import PackageIndex
from mlkiln.environment.nearest import MOST_TRIES, nearest_release
from mlkiln.environment.projects.evidence import releases_to_search
from mlkiln.environment.projects.outcome import hints_to_leave_out
from mlkiln.environment.projects.placing import package_for
from mlkiln.environment.request import Request
from mlkiln.environment.spec import Claim
from mlkiln.explain.tracebacks import Fault
from mlkiln.fetch.supplier import Supplier
from mlkiln.install.failed import FailedChecks
from mlkiln.install.lessons import older_dependencies
from mlkiln.install.probe import Probe
from mlkiln.lock.environment import LockedPackage
from mlkiln.plan.hints import Hint, HintKind
from mlkiln.verify.modules import holder_of

log = logging.getLogger(__name__)

_MOST_LATER_RELEASES = 2
_RELEASED_TOGETHER = (90, 0)  # days after a release for which others are taken to go with it, and then more strictly


class Repair:
    def __init__(self, failure: FailedChecks, request: Request, index: PackageIndex, supplier: Supplier) -> None:
        self._failure = failure
        self._lock = failure.lock
        self._request = request
        self._index = index
        self._probe = Probe(failure.root, failure.lock, index, supplier)
        self._site = site_packages(failure.root / "env", failure.lock.python)
        self._installed = installed_in(self._site)
        self._holder_of = cache(partial(holder_of, installed=self._installed))

    def proposals(self, dispensable: dict[str, tuple[str, ...]]) -> Iterator[Iterator[list[Hint]]]:
        """For each different fault, yield its remedies. They are worked out only as they are asked for."""
        seen = set()
        for use, check in self._failure.checks.failed_uses:
            chains: dict[str, list[Fault]] = {}
            for fault in check.faults:
                chains.setdefault(fault.asked_for, []).append(fault)
            for chain in list(chains.values()) or [[]]:
                key = chain[-1].error if chain else check.name
                if key not in seen:
                    seen.add(key)
                    spared = hints_to_leave_out([use.package], f"The check {check.name} fails", dispensable)
                    yield self._remedies(chain[::-1], use.member, spared)

    def _remedies(self, chain: list[Fault], member: LockedPackage | None, spared: list[Hint]) -> Iterator[list[Hint]]:
        """`chain` has the last exception first, then those that led to it."""
        if spared and self._lock.project:
            yield spared
        used = self._used_name(chain[0]) if chain else None
        kind: HintKind = "works-with" if used and not used.is_imported else "imports-with"
        for fault in chain:
            yield from self._supply(fault, member)
            yield from self._take_release_with_the_name(fault, kind, Claim.LISTED)
        for fault in chain:
            yield from self._take_releases_of_one_time(fault)
        if kind == "imports-with" and self._lock.project:
            for fault in chain:
                yield from self._take_release_with_the_name(fault, kind, Claim.FIXED)
        if member and self._lock.as_of and not (chain and chain[0].module):
            yield from self._take_a_later_release(chain, member)
        if used and member:
            yield from self._do_without(chain[0], used, member)
        older = member and older_dependencies(member, self._lock, self._installed)
        if older:
            yield [older]

    def _supply(self, fault: Fault, member: LockedPackage | None) -> Iterator[list[Hint]]:
        """Add a library or a package that is not there at all."""
        asker = next(reversed(self._members_in(fault)), None)
        if fault.library and conda_for_library(fault.library) and (asker := asker or member):
            yield [_hint("needs-library", asker, fault.library)]
        top = top_of(fault.module)
        if asker is None or not top or self._holder_of(top):
            return
        requirement = package_with(top)
        if self._lock.as_of:
            day = max(self._lock.as_of, self._day_of(asker))
            requirement = package_for(top, [UsedName(module=fault.module)], day, self._index)
        if requirement:
            yield [_hint("imports", asker, requirement)]

    def _take_release_with_the_name(self, fault: Fault, kind: HintKind, kept: Claim) -> Iterator[list[Hint]]:
        """`kept` is the lowest claim of the lines that the release must meet."""
        holder = self._holder(fault)
        if holder is None:
            return
        releases = releases_to_search(holder.name, self._request, self._index, kept)
        name = UsedName(module=fault.module, attribute=fault.attribute)
        own = self._release_of(holder)
        # If the files show the name in the very release that lacks it, they tell nothing.
        trusts_files = not (own and self._probe.shown(own, name))

        def has(release: Release) -> bool:
            shown = self._probe.shown(release, name)
            if shown is False or (shown and trusts_files):
                return shown
            return self._probe.works(holder.name, release, name)

        asker = next((member for member in reversed(self._members_in(fault)) if member.name != holder.name), None)
        is_too_old = asker is not None and self._day_of(asker) > self._day_of(holder)
        if len(releases) > 1:
            log.info("%s %s lacks %s. Looking for a release that has it", holder.name, holder.version, name.dotted)
        nearest = nearest_release(releases, Version(Version(holder.version).public), has, newer_first=is_too_old)
        if nearest is None:
            return
        used = self._used_name(fault)
        who = f"{asker.name} {asker.version}" if asker else (used.where if used else "a check")
        evidence = f"{who} uses {name.dotted}, and {nearest.in_words(holder.name, 'it')}."
        yield [_hint(kind, holder, nearest.limit_on(holder.name), evidence)]

    def _take_releases_of_one_time(self, fault: Fault) -> Iterator[list[Hint]]:
        """Of the two packages that met where it failed, take the newer back to the time of the older."""
        members = [*self._members_in(fault), *filter(None, [self._holder(fault)])]
        pair = list({member.name: member for member in reversed(members)}.values())[:2]
        if len(pair) < 2 or not all(map(self._day_of, pair)):
            return
        older, newer = sorted(pair, key=self._day_of)
        releases = releases_to_search(newer.name, self._request, self._index, Claim.LISTED)
        for days in _RELEASED_TOGETHER:
            release = newest_by(days_after(self._day_of(older), days), releases)
            release = release and self._first_with_the_projects_imports(newer, release, releases)
            if release and release.version < Version(Version(newer.version).public):
                evidence = (
                    f"{newer.name} {newer.version} fails beside {older.name} {older.version}, "
                    f"and {release.version} is nearer to the time of that. {fault.error}"
                )
                yield [_hint("works-with", newer, f"{newer.name}<={release.version}", evidence)]

    def _take_a_later_release(self, chain: list[Fault], member: LockedPackage) -> Iterator[list[Hint]]:
        """A release may be broken in itself, or on a newer system. Its makers will then have mended it soon."""
        failing = next(iter(self._members_in(chain[0])[::-1]), member) if chain else member
        tries = [hint for hint in self._lock.hints if hint.is_a_limit and hint.package == failing.name]
        if failing.is_direct or len(tries) >= _MOST_LATER_RELEASES:
            return
        releases = releases_to_search(failing.name, self._request, self._index, Claim.LISTED)
        later = [release.version for release in releases if release.version > Version(failing.version)]
        if later:
            last_patch = max(version for version in later if version.release[:2] == later[0].release[:2])
            evidence = f"{failing.name} {failing.version} fails by itself. {chain[0].error if chain else ''}".strip()
            yield [_hint("works-with", failing, f"{failing.name}>={last_patch}", evidence)]

    def _first_with_the_projects_imports(
        self, member: LockedPackage, start: Release, releases: list[Release]
    ) -> Release | None:
        names = self._lock.project.names if self._lock.project else ()
        imports = [name for name in names if name.is_imported and self._holder_of(top_of(name.dotted)) == member.name]

        def has_all(release: Release) -> bool:
            return not any(self._probe.shown(release, name) is False for name in imports)

        if has_all(start):
            return start
        later = [release for release in releases if release.version > start.version]
        nearest = nearest_release(later, start.version, has_all)
        return nearest.release if nearest else None

    def _do_without(self, fault: Fault, used: UsedName, member: LockedPackage) -> Iterator[list[Hint]]:
        """Give up an attribute that may never be reached, or a name that is misspelt in the project itself."""
        is_the_projects = bool(fault.module) and used.starts_with(fault.missing) and self._holder(fault) is not None
        if not used.is_imported:
            evidence = f"It is used at {used.where}. No release that goes with the rest was found to have it."
            yield [_hint("does-without", member, fault.missing if is_the_projects else used.dotted, evidence)]
        elif is_the_projects and not self._has_any_release(fault):
            evidence = f"It is imported at {used.where}. No release was found to have it, in up to {MOST_TRIES} tries."
            yield [_hint("does-without", member, fault.missing, evidence)]

    def _has_any_release(self, fault: Fault) -> bool:
        holder = self._holder(fault)
        name = UsedName(module=fault.module, attribute=fault.attribute)
        releases = history_of(self._index.pages_of([holder.name])[0]) if holder else []
        return nearest_release(releases, None, lambda release: bool(self._probe.shown(release, name))) is not None

    def _used_name(self, fault: Fault) -> UsedName | None:
        names = self._lock.project.names if self._lock.project else ()
        return next((name for name in names if name.dotted == fault.asked_for), None)

    def _holder(self, fault: Fault) -> LockedPackage | None:
        """Return the member that lacks the name, if an index has other releases of it."""
        member = self._lock.member(self._holder_of(top_of(fault.module)) or "") if fault.module else None
        return member if member and not member.is_direct else None

    def _members_in(self, fault: Fault) -> list[LockedPackage]:
        """List the members whose code was running, the innermost last."""
        members = []
        for file in fault.files:
            member = self._lock.member(self._owners.get(file.rpartition("/site-packages/")[2], ""))
            if member:
                members.append(member)
        return members

    @cached_property
    def _owners(self) -> dict[str, str]:
        return {file: name for name, distribution in self._installed.items() for file in distribution.files()}

    def _release_of(self, member: LockedPackage) -> Release | None:
        if member.is_direct:
            return None
        (links,) = self._index.pages_of([member.name])
        version = Version(Version(member.version).public)
        return next((release for release in history_of(links) if release.version == version), None)

    def _day_of(self, member: LockedPackage) -> str:
        release = self._release_of(member)
        return release.day if release else member.uploaded[:10]


def _hint(kind: HintKind, member: LockedPackage, requirement: str, evidence: str = "") -> Hint:
    return Hint(kind=kind, package=member.name, version=member.version, requirements=(requirement,), evidence=evidence)
