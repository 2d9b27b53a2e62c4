"""The whole input of resolving an environment. The same request and the same index give the same plan."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from packaging.utils import canonicalize_name

from mlkiln.environment.index import SourcePackage
from mlkiln.environment.spec import DirectReference, EnvironmentSpec
from mlkiln.machine.model import Target
from mlkiln.plan.hints import Hint


@dataclass(frozen=True)
class DirectPackage:
    """A package at a path or a URL, once its name is known."""

    reference: DirectReference
    source: SourcePackage | None = None  # None for a wheel

    @property
    def stays_editable(self) -> bool:
        """Only a local folder of pure Python can be installed as editable."""
        if not self.reference.is_editable or self.source is None:
            return False
        return self.source.is_pure and self.source.artifact.path is not None


@dataclass(frozen=True, kw_only=True)
class Request:
    spec: EnvironmentSpec
    target: Target
    glibc: str  # the older of the target's and this machine's, where the environment is checked
    direct: Mapping[str, DirectPackage] = field(default_factory=dict)  # by name
    mirrors: Mapping[str, str] = field(default_factory=dict)  # of their own indexes, by the frameworks' names
    hints: Sequence[Hint] = ()

    @property
    def names(self) -> set[str]:
        """The packages that the list names."""
        names = {requirement.name for requirement in self.spec.requirements}
        return names | set(map(canonicalize_name, self.direct))
