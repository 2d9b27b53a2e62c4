"""What resolving a request for one Python and one glibc gives, or why it gives nothing."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from mlkiln.base.errors import NoSolution
from mlkiln.base.resolution import (
    Conflict,
    Edge,
    Resolved,
)
from mlkiln.environment.constraints import (
    Constraint,
)
from mlkiln.environment.framework_builds import Selection
from mlkiln.environment.request import Request
from mlkiln.plan.hints import Hint


@dataclass(frozen=True, kw_only=True)
class Solution:
    request: Request  # with only the lines that hold for this Python
    python: str
    glibc: str
    packages: Mapping[str, Resolved]
    constraints: Sequence[Constraint]  # that mlkiln added
    added: Mapping[str, str]  # packages that nothing declares, each with a sentence that says why it is there
    only_wheels: frozenset[str]  # packages that were held to a release with a wheel
    held_back: Mapping[str, Hint]  # packages that were taken as of a date, with the hint that asked for it
    selections: Sequence[Selection]
    remarks: Mapping[str, str]  # sentences on the packages whose release pip might choose otherwise
    warnings: Sequence[str] = ()  # where it departs from the list, or from the newest build
    edges: Sequence[Edge] = ()

    def required_by(self, name: str) -> set[str]:
        """Return a package, and all that it requires, directly or not."""
        found = {name}
        pending = [name]
        while pending:
            further = self._requires.get(pending.pop(), set()) - found
            found |= further
            pending += further
        return found

    @cached_property
    def _requires(self) -> dict[str, set[str]]:
        requires: dict[str, set[str]] = {}
        for edge in self.edges:
            if edge.is_of_one_of(self.packages) and edge.name in self.packages:
                requires.setdefault(edge.user, set()).add(edge.name)
        return requires


class Unsolvable(NoSolution):
    """No releases meet the request. `unreachable` is set if a framework's own index might have had some."""

    def __init__(self, refusal: NoSolution, selections: Sequence[Selection], conflict: Conflict) -> None:
        super().__init__(refusal.message, *refusal.suggestions)
        self.conflict = conflict
        self.frameworks = {selection.framework.package for selection in selections}  # that the request leads to
        self.unreachable = next((selection for selection in selections if selection.unreachable), None)
