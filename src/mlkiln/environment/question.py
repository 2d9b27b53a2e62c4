"""The question to the resolver, as mlkiln's rules add to it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from mlkiln.base.resolution import Conflict, Link, Metadata, Query, Resolution, Resolved, UnknownRequirements
from mlkiln.environment.constraints import Constraint
from mlkiln.environment.era import Era
from mlkiln.environment.framework_builds import Selection
from mlkiln.environment.index import PackageIndex
from mlkiln.environment.request import Sdists
from mlkiln.plan.hints import Hint


@dataclass
class Question:
    first: Query  # as the list itself puts it
    index: PackageIndex
    era: Era
    sdists: Sdists  # what the resolver has been told of sources
    constraints: dict[str, Constraint] = field(default_factory=dict)  # by requirement
    added: dict[str, str] = field(default_factory=dict)  # further requirements, each with its reason
    selections: dict[str, Selection] = field(default_factory=dict)  # by distribution
    held_back: dict[str, Hint] = field(default_factory=dict)
    only_wheels: set[str] = field(default_factory=set)
    prereleases_of: set[str] = field(default_factory=set)
    preferred: dict[Link, None] = field(default_factory=dict)
    _last: tuple[Query, Resolution] | None = None

    @property
    def frameworks_files(self) -> list[Link]:
        links: list[Link] = []
        for selection in self.selections.values():
            links += selection.links
        return list(dict.fromkeys(links))

    @property
    def query(self) -> Query:
        return replace(
            self.first,
            requirements=[*self.first.requirements, *self.added],
            constraints=[*self.first.constraints, *self.constraints],
            only_wheels=[*self.first.only_wheels, *sorted(self.only_wheels)],
            prereleases_of=sorted(self.prereleases_of.union(self.first.prereleases_of)),
            released_by={name: hint.day for name, hint in self.held_back.items()},
            sdists=self._told,
            links=self.frameworks_files,
            preferred=list(self.preferred),
        )

    @property
    def _told(self) -> tuple[Metadata, ...]:
        return tuple(Metadata(name, version, requires) for (name, version), requires in self.sdists.items())

    def add(self, constraint: Constraint) -> None:
        self.constraints.setdefault(constraint.requirement, constraint)

    def with_constraints(self, requirements: Sequence[str]) -> Query:
        query = self.query
        return replace(query, constraints=[*query.constraints, *requirements])

    def can_be_met_with(self, constraints: Sequence[str]) -> bool:
        return bool(self.trial(self.with_constraints(constraints)))

    def resolve(self, query: Query) -> Resolution:
        return self.era.resolve(query, self._ask, insists=True)

    def _ask(self, query: Query) -> Resolution:
        """Ask the resolver, and read for it each source whose requirements it lacks."""
        while True:
            query = replace(query, sdists=self._told)
            if self._last and self._last[0] == query:  # as when a rule adopts what it has tried
                return self._last[1]
            try:
                self._last = (query, self.index.resolve(query))
            except UnknownRequirements as unknown:
                if not self.read_source(unknown.name, unknown.version):
                    problem = f"The source of {unknown.name} {unknown.version} cannot be read."
                    raise Conflict(problem, names=[unknown.name]) from None

    def read_source(self, name: str, version: str) -> bool:
        """Tell the resolver what a release's source requires. Return False if it has been told already."""
        if (name, version) in self.sdists:
            return False
        source = self.index.source(f"{name}=={version}", name)
        self.sdists[name, version] = source.metadata.requires
        return True

    def trial(self, query: Query) -> dict[str, Resolved]:
        """Return the packages that answer a query, or none if it has no answer."""
        try:
            return self.era.resolve(query, self._ask, insists=False).packages
        except Conflict:
            return {}
