"""Describes each resolved package for the plan: its file, its route and the reason for both."""

from dataclasses import dataclass
from urllib.parse import urlsplit

from mlkiln.base.artifact import Artifact
from mlkiln.base.credentials import public_url
from mlkiln.base.errors import Unavailable
from mlkiln.base.requirements import applies
from mlkiln.base.resolution import Link, Resolved
from mlkiln.base.wheel_tags import best_wheel
from mlkiln.environment.index import SourcePackage
from mlkiln.environment.request import Request
from mlkiln.environment.resolver import Solution
from mlkiln.environment.spec import NamedRequirement
from mlkiln.fetch.download import local_path
from mlkiln.fetch.supplier import Supplier
from mlkiln.frameworks.builds import build_of
from mlkiln.frameworks.model import OfficialBuild
from mlkiln.lock.environment import LockedPackage
from mlkiln.machine.facts import glibc_of_tag
from mlkiln.plan.render import local_artifact


@dataclass(frozen=True)
class Members:
    request: Request
    solution: Solution
    supplier: Supplier

    def describe(self, package: Resolved, source: SourcePackage | None) -> LockedPackage:
        """Describe a package that is built from `source`, or else comes as a wheel."""
        name = package.name
        direct = self.request.direct.get(name)
        lines = []
        for line in self.request.spec.requirements:
            if line.name == name and applies(line.requirement, self.solution.python):
                lines.append(line)
        if source is None:
            artifact = self.wheel_of(package)
            reason = self._reason_for_wheel(package, artifact)
        elif source.is_pure:
            artifact, reason = source.artifact, "Its source is pure Python."
        else:
            artifact, reason = source.artifact, "It has no wheel for the target, so it is compiled."
        remarks = self._remarks(package)
        return LockedPackage(
            name=name,
            version=package.version,
            route="built" if source else "index",
            reason=" ".join([reason, *remarks]),
            artifact=self._with_checked_hashes(artifact, lines),
            is_requested=bool(lines or direct),
            is_notable=bool(remarks) or name in self.solution.held_back or name in self.solution.only_wheels,
            subfolder=source.subfolder if source else "",
            is_editable=bool(direct and direct.stays_editable),
            uploaded=package.uploaded,
            is_compiled=source is not None and not source.is_pure,
        )

    def wheel_of(self, package: Resolved) -> Artifact:
        links = {link.file: link for link in package.wheels}
        best = best_wheel(links, self.solution.python, self.solution.glibc)
        link = links.get(best or "", package.wheels[0])
        wheel = Artifact(kind="pypi", file=link.file, sha256=link.sha256, name=package.name, version=package.version)
        if not self._needs_its_location(package, link):
            return wheel.model_copy(update={"found_at": link.url})
        if link.url.startswith("file:"):
            return local_artifact(local_path(link.url))
        return wheel.model_copy(update={"kind": "url", "url": self.supplier.site.settings.original(link.url)})

    def official_build(self, package: Resolved) -> OfficialBuild | None:
        """Return the tables' row for a framework's wheel."""
        release, _, variant = package.version.partition("+")
        for selection in self.solution.selections:
            if selection.framework.package == package.name and package.wheels:
                return build_of(selection.framework, release, variant or None)
        return None

    def _needs_its_location(self, package: Resolved, link: Link) -> bool:
        """Tell whether another site's indexes may lack this file, so that the lock must say where it is."""
        if package.name in self.request.direct:
            return True
        pages = []
        for option in self.request.spec.indexes:
            if option.name != "index-url":
                pages.append(self.supplier.site.settings.rewritten(option.url))
        is_a_variant = "+" in package.version
        if link.url.startswith("file:"):
            return link.url.startswith(tuple(pages)) or (is_a_variant and bool(self.request.mirrors))
        hosts = {urlsplit(public_url(page)).netloc for page in pages}
        return is_a_variant or urlsplit(link.url).netloc in hosts

    def _reason_for_wheel(self, package: Resolved, wheel: Artifact) -> str:
        if not best_wheel([wheel.file], self.solution.python, self.request.glibc):
            return f"A wheel for glibc {glibc_of_tag(wheel.file)}, on the private glibc."
        hint = self.solution.held_back.get(package.name)
        if hint:
            return f"As released by {hint.day}, since {hint.package} {hint.version} fails to import with newer ones."
        if package.name in self.solution.only_wheels:
            return "The newest release with a wheel for the target."
        return "A wheel for the target."

    def _remarks(self, package: Resolved) -> list[str]:
        if any(selection.framework.package == package.name for selection in self.solution.selections):
            build = self.official_build(package)
            if build and build.sms:
                return [f"It has CUDA {build.cuda}, and code for SM {', '.join(build.sms)}."]
            return []
        for constraint in self.solution.constraints:
            if constraint.name == package.name:
                return [f"Held to {constraint.requirement}. {constraint.why}"]
        return []

    def _with_checked_hashes(self, artifact: Artifact, lines: list[NamedRequirement]) -> Artifact:
        for line in lines:
            if not line.hashes:
                continue
            artifact = self.supplier.pin_file(artifact)
            if artifact.sha256 not in line.hashes:
                raise Unavailable(
                    f"{line.line}: {artifact.file} has none of these hashes. Its sha256 is {artifact.sha256}.",
                    "If that is the right file, add its hash to the line.",
                )
        return artifact
