"""The whole input of resolving an environment. The same request and the same index give the same plan."""

import copy
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from mlkiln.base.artifact import Artifact
from mlkiln.base.requirements import applies, marker_holds, newest_patch
from mlkiln.base.resolution import Metadata
from mlkiln.base.versions import major_minor
from mlkiln.catalog.model import load_catalog
from mlkiln.environment.index import SourcePackage
from mlkiln.environment.spec import Claim, DirectReference, EnvironmentSpec, Hashes, Line, NamedRequirement
from mlkiln.machine.model import Target
from mlkiln.plan.hints import Hint

Sdists = dict[tuple[str, str], Sequence[str]]  # what each requires, by its name and version


@dataclass(frozen=True)
class DirectPackage:
    """A package at a path or a URL, once it has been read."""

    reference: DirectReference
    metadata: Metadata
    artifact: Artifact
    source: SourcePackage | None = None  # None for a wheel

    @property
    def name(self) -> str:
        return self.metadata.name

    @property
    def line(self) -> Line:
        return self.reference.line

    @property
    def claim(self) -> Claim:
        return self.reference.claim

    @property
    def stays_editable(self) -> bool:
        """Only a local folder of pure Python can be installed as editable."""
        if not self.reference.is_editable or self.source is None:
            return False
        return self.source.is_pure and self.artifact.path is not None and self.artifact.path.is_dir()


@dataclass(frozen=True, kw_only=True)
class Request:
    spec: EnvironmentSpec
    target: Target
    glibc: str  # the older of the target's and this machine's, where the environment is checked
    direct: list[DirectPackage] = field(default_factory=list)
    mirrors: Mapping[str, str] = field(default_factory=dict)  # of their own indexes, by the frameworks' names
    hints: Sequence[Hint] = ()
    _sdists: dict[tuple[str, str], Sdists] = field(default_factory=dict, compare=False)

    def sdists_for(self, python: str, glibc: str) -> Sdists:
        """What has been read of the releases that have no wheel there. All searches of a request share it."""
        return self._sdists.setdefault((major_minor(python), glibc), {})

    @property
    def names(self) -> set[str]:
        """The packages that the list asks for."""
        names = {requirement.name for requirement in self.spec.requirements}
        return names | {package.name for package in self.direct if not package.reference.is_constraint}

    @property
    def lines(self) -> list[NamedRequirement | DirectPackage]:
        """All that asks for a package, with what is only wanted."""
        return [*self.spec.requirements, *self.direct, *self.spec.wanted]

    @property
    def depends_on_the_patch_release(self) -> bool:
        markers = [str(line.requirement.marker) for line in (*self.spec.requirements, *self.spec.constraints)]
        markers += [package.reference.marker for package in self.direct]
        return any("python_full_version" in marker or "implementation_version" in marker for marker in markers)

    @property
    def pythons(self) -> list[str]:
        """Those of mlkiln's Pythons that the target and the list allow."""
        available = load_catalog().host.python
        if self.target.python:
            return [python for python in available if python == major_minor(self.target.python)]
        return [python for python in available if self.spec.python.contains(newest_patch(python))]

    def direct_package(self, name: str) -> DirectPackage | None:
        """Return the package that a path or a URL gives. One that is editable wins, as in pip."""
        packages = [package for package in self.direct if package.name == name]
        return max(packages, key=lambda package: package.reference.is_editable, default=None)

    def hashes_of(self, name: str) -> list[Hashes]:
        """List the sets of hashes that the list gives for a package. Its file must have one hash of each set."""
        found: list[Hashes] = []
        for line in (*self.spec.requirements, *self.spec.constraints):
            if line.name == name and line.hashes:
                found.append(line.hashes)
        for package in self.direct:
            if package.name == name:
                found += package.reference.hashes
        return found

    def for_python(self, python: str) -> "Request":
        """Return the request with only those lines whose markers hold, and without the markers."""
        spec = replace(
            self.spec,
            requirements=_applying(self.spec.requirements, python),
            constraints=_applying(self.spec.constraints, python),
        )
        direct = [package for package in self.direct if marker_holds(package.reference.marker, python)]
        return replace(self, spec=spec, direct=direct)


def _applying(lines: Sequence[NamedRequirement], python: str) -> list[NamedRequirement]:
    kept = []
    for line in lines:
        if applies(line.requirement, python):
            requirement = copy.copy(line.requirement)
            requirement.marker = None
            kept.append(replace(line, requirement=requirement))
    return kept
