"""Describes each resolved package for the plan: its file, its route and the reason for both."""

from collections.abc import Sequence
from dataclasses import dataclass

from packaging.requirements import Requirement

from mlkiln.base.artifact import Artifact
from mlkiln.base.requirements import is_pinned
from mlkiln.base.resolution import Link, Resolved
from mlkiln.base.wheel_tags import best_wheel
from mlkiln.environment.families import listed_releases
from mlkiln.environment.hashes import with_checked_hashes
from mlkiln.environment.index import SourcePackage
from mlkiln.environment.request import Request
from mlkiln.environment.solution import Solution
from mlkiln.environment.spec import Claim, Hashes, may_match
from mlkiln.environment.true_glibc import hints_to_compile, lacks_glibc
from mlkiln.fetch.download import local_path
from mlkiln.fetch.supplier import Supplier
from mlkiln.frameworks.builds import build_of
from mlkiln.frameworks.model import OfficialBuild
from mlkiln.lock.environment import LockedPackage
from mlkiln.machine.facts import glibc_of_tag
from mlkiln.plan.render import local_artifact


@dataclass(frozen=True)
class Members:
    solution: Solution
    supplier: Supplier

    @property
    def request(self) -> Request:
        return self.solution.request

    def describe(self, package: Resolved, source: SourcePackage | None) -> LockedPackage:
        """Describe a package that is built from `source`, or else comes as a wheel."""
        name = package.name
        direct = self.request.direct_package(name)
        hashes = self.request.hashes_of(name)
        if source:
            artifact, reason = source.artifact, self._reason_for_source(source)
            if source.is_recipe:
                direct = None
        else:
            artifact = direct.artifact if direct else self.wheel_of(package, hashes)
            reason = self._reason_for_wheel(package, artifact)
        remarks = self._remarks(package)
        is_notable = bool(remarks) or name in self.solution.held_back or name in self.solution.only_wheels
        if name in self.solution.remarks:
            remarks.append(self.solution.remarks[name])
        if direct and any(line.name == name for line in self.request.spec.requirements):
            remarks.append("It also meets the line that asks an index for it.")
        if name in self.solution.added:
            remarks.append(self.solution.added[name])
            is_notable = is_notable or name != "setuptools"  # nearly every environment has that
        return LockedPackage(
            name=name,
            version=package.version,
            route="built" if source else "index",
            reason=" ".join([reason, *remarks]),
            artifact=with_checked_hashes(artifact, hashes, self.supplier),
            is_requested=name in self.request.names,
            origin=self._origin(name),
            is_notable=is_notable,
            is_direct=direct is not None,
            asked_as=self._asked_as(name) if source else "",
            subfolder=source.subfolder if source else "",
            is_editable=bool(direct and direct.stays_editable),
            uploaded=package.uploaded,
            is_compiled=source is not None and not source.is_pure,
        )

    def wheel_of(self, package: Resolved, hashes: Sequence[Hashes] = ()) -> Artifact:
        # As in pip, a file whose hash is listed wins over a better one whose hash is not.
        allowed = [link for link in package.wheels if may_match(link.sha256, hashes)] or package.wheels
        links = {link.file: link for link in allowed}
        best = best_wheel(links, self.solution.python, self.solution.glibc)
        link = links.get(best or "", allowed[0])
        wheel = Artifact(kind="pypi", file=link.file, sha256=link.sha256, name=package.name, version=package.version)
        if not self._is_of_a_frameworks_index(link):
            return wheel.model_copy(update={"found_at": link.url})
        if link.url.startswith("file:"):
            return local_artifact(local_path(link.url))
        url = self.supplier.site.settings.original(link.url)
        return wheel.model_copy(update={"kind": "url", "url": url})

    def official_build(self, package: Resolved) -> OfficialBuild | None:
        """Return the tables' row for a framework's wheel."""
        release, _, variant = package.version.partition("+")
        for selection in self.solution.selections:
            if selection.framework.package == package.name and package.wheels:
                return build_of(selection.framework, release, variant or None)
        return None

    def _origin(self, name: str) -> str:
        spec = self.request.spec
        if spec.project is None:
            return ""
        lines = [each.line for each in self.request.lines if each.name == name and not each.line.is_mlkilns]
        if lines:
            lines += [
                each.line
                for each in spec.constraints
                if each.name == name and each.claim != Claim.FIXED and not each.line.is_mlkilns
            ]
        return "; ".join(dict.fromkeys(map(spec.project.shortened, map(str, lines))))

    def _is_of_a_frameworks_index(self, link: Link) -> bool:
        """Tell whether the lock must say where the file is, since no index that pip is set up with lists it."""
        return any(link.file == own.file for selection in self.solution.selections for own in selection.links)

    def _asked_as(self, name: str) -> str:
        """Join the extras and the versions that the list asks of a source, which only its wheel can be held against."""
        wanted = Requirement(name)
        for line in (*self.request.spec.requirements, *self.request.spec.constraints):
            if line.name == name:
                wanted.extras |= line.requirement.extras
                wanted.specifier &= line.requirement.specifier
        for package in self.request.direct:
            if package.name == name:
                wanted.extras |= set(package.reference.extras)
        return str(wanted).removeprefix(name)

    def _reason_for_source(self, source: SourcePackage) -> str:
        unfit = hints_to_compile(self.request)
        if source.is_pure:
            reason = "Its source is pure Python."
        elif source.is_recipe:
            reason = "Its official wheels load only with an official framework, so its recipe builds it."
        elif source.metadata.name in unfit:
            reason = f"{unfit[source.metadata.name].in_words()} So it is compiled."
        elif self.request.spec.formats.needs_source(source.metadata.name):
            reason = "--no-binary asks that it is compiled."
        else:
            reason = "It has no wheel for the target, so it is compiled."
        if not source.states_its_requirements:
            reason += " Building it may show further requirements."
        return reason

    def _reason_for_wheel(self, package: Resolved, wheel: Artifact) -> str:
        if not best_wheel([wheel.file], self.solution.python, self.request.glibc):
            return f"A wheel for glibc {glibc_of_tag(wheel.file)}, on the private glibc."
        if lacks_glibc({package.name: package}, self.request):
            return "A wheel that needs a newer glibc than its name says, on the private glibc."
        hint = self.solution.held_back.get(package.name)
        if hint:
            return f"As released by {hint.day}, since {hint.package} {hint.version} fails to import with newer ones."
        if package.name in self.solution.only_wheels:
            return "The newest release with a wheel for the target."
        day = self.request.spec.as_of
        if day and package.uploaded[:10] > day and not is_pinned(listed_releases(package.name, self.request.spec)):
            return f"A wheel for the target, from after {day}, since none of that time fits."
        return "A wheel for the target."

    def _remarks(self, package: Resolved) -> list[str]:
        remarks = []
        constraints = [constraint for constraint in self.solution.constraints if constraint.name == package.name]
        for selection in self.solution.selections:
            if selection.framework.package != package.name:
                continue
            build = self.official_build(package)
            if build and build.sms:
                remarks.append(f"It has CUDA {build.cuda}, and code for SM {', '.join(build.sms)}.")
            if selection.framework.index:  # its constraints only rule out variants
                return remarks
            constraints = [each for each in constraints if each.requirement not in selection.constraints]
        return [*remarks, *(f"Held to {constraint.requirement}. {constraint.why}" for constraint in constraints)]
