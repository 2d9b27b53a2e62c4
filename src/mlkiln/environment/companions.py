"""Keeps to the limits between packages that their metadata omits.

A broken limit has two ways out: another release of the package that is needed, or an older one of the package that
needs it. They are tried in that order, and the resolver says which the list leaves open.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from packaging.requirements import Requirement

from mlkiln.base.resolution import Conflict, Query
from mlkiln.environment.constraints import Constraint, Packages
from mlkiln.environment.needs import Need
from mlkiln.environment.question import Question
from mlkiln.environment.releases import Releases
from mlkiln.environment.request import Request
from mlkiln.environment.unmet import Unmet
from mlkiln.frameworks.library import framework_of

_MOST_TRIALS = 60  # each takes the resolver some tenths of a second


@dataclass(frozen=True)
class _Step:
    constraint: Constraint
    need: Need  # that it serves
    adds_the_package: bool = False

    @property
    def moves_the_owner(self) -> bool:
        return self.constraint.name == self.need.owner

    @property
    def is_a_requirement(self) -> bool:
        """The plan gives no reason for a mere constraint on a framework, since most only rule out builds."""
        return self.adds_the_package or framework_of(self.constraint.name) is not None


class Companions:
    def __init__(self, request: Request, question: Question) -> None:
        self._request = request
        self._question = question
        self._releases = Releases(request, question)
        self._answers: dict[frozenset[str], Packages | Conflict] = {}
        self._dead_end: Conflict | None = None

    def agree(self, packages: Packages) -> bool:
        """Change the question where this answer breaks such a limit, and return whether it did."""
        self._answers = {frozenset(): packages}
        self._dead_end = None
        steps = self._repair([])
        if steps is None:
            raise self._dead_end or Conflict("The packages need releases of each other that do not go together.")
        for step in self._without_outdated(steps):
            if step.is_a_requirement:
                self._question.added[step.constraint.requirement] = _reason_of(step)
            else:
                self._question.add(step.constraint)
        return bool(steps)

    def _repair(self, steps: list[_Step]) -> list[_Step] | None:
        """Return these steps and further ones, with which no limit is broken. Return None if there are none."""
        packages = self._answer(steps)
        if isinstance(packages, Conflict):
            return None
        unmet = self._unmet(packages, steps)
        if not unmet:
            return steps
        remedies = [self._to_meet(need, packages) for need in unmet]
        together = [*steps]
        for remedy in remedies:
            together += remedy
        if all(remedies) and (found := self._repair(together)):
            return found
        for need, remedy in zip(unmet, remedies, strict=True):
            if not remedy or isinstance(self._answer([*steps, *remedy]), Conflict):
                return self._move_the_owner(need, packages, steps)
        if len(unmet) > 1 and (found := self._repair([*steps, *remedies[0]])):
            return found
        return self._move_the_owner(unmet[0], packages, steps)

    def _move_the_owner(self, need: Need, packages: Packages, steps: list[_Step]) -> list[_Step] | None:
        """Go on from a need that cannot be met, with the newest older release whose need may be."""
        unmet = Unmet(need, packages, self._request, self._releases)
        older = None
        if len(self._answers) < _MOST_TRIALS:
            older = self._releases.older_that_may_fit(need, packages, self._query_with(steps))
        if older:
            step = _Step(Constraint(f"{need.owner}<={older}", unmet.in_words()), need)
            found = self._repair([*steps, step])
            if found:
                return found
        remedy = self._to_meet(need, packages)
        answer = self._answers.get(_key_of([*steps, *remedy]))
        conflict = answer if isinstance(answer, Conflict) else None
        added = [*self._question.constraints.values(), *(step.constraint for step in steps)]
        # The first dead end is the deepest, where the list has left neither side free.
        self._dead_end = self._dead_end or unmet.refusal(conflict, added)
        return None

    def _unmet(self, packages: Packages, steps: Sequence[_Step]) -> list[Need]:
        """List the needs to see to next: the broken ones, and only then those of packages that are absent.

        Nothing is added for a package that another only pulls in, and may never import.
        """
        broken = []
        absent: dict[frozenset[str], Need] = {}  # one for each module, lest two packages be added for it
        wanted = self._request.names | {step.constraint.name for step in steps if step.adds_the_package}
        for need in self._releases.needs_among(packages):
            if self._breaking(need, packages):
                broken.append(need)
            elif need.is_required and need.owner in wanted and packages.keys().isdisjoint(need.ranges):
                absent.setdefault(frozenset(need.ranges), need)
        if self._request.spec.requires_hashes:
            absent.clear()
        # A package that is about to move will have other needs.
        moving = {name for need in broken for name in need.ranges}
        return [need for need in broken if need.owner not in moving] or broken or list(absent.values())

    def _breaking(self, need: Need, packages: Packages) -> list[str]:
        names = []
        for name in need.ranges:
            direct = self._request.direct_package(name)
            if direct and direct.source and not direct.source.is_version_known:
                continue
            if name in packages and not need.admits(name, packages[name].version):
                names.append(name)
        return names

    def _to_meet(self, need: Need, packages: Packages) -> list[_Step]:
        """Return the steps that give the need what it asks for, or none if the index has no such release."""
        breaking = self._breaking(need, packages)
        if breaking:
            return [_Step(Constraint(name + need.ranges[name], need.reason), need) for name in breaking]
        requirement = self._releases.requirement_for(need)
        if requirement is None:
            return []
        return [_Step(Constraint(requirement, need.reason), need, adds_the_package=True)]

    def _without_outdated(self, steps: list[_Step]) -> list[_Step]:
        """Drop the steps that later ones have made needless, since their reasons name releases that are not taken."""
        packages = self._answer(steps)
        if isinstance(packages, Conflict):
            return steps
        last_moves = {step.need.owner: step for step in steps if step.moves_the_owner}
        kept = list(last_moves.values())
        for step in steps:
            owner = packages.get(step.need.owner)
            if not step.moves_the_owner and owner and owner.version == step.need.version:
                kept.append(step)
        if 0 < len(kept) < len(steps) and self._answer(kept) == packages:
            return kept
        return steps

    def _answer(self, steps: Sequence[_Step]) -> Packages | Conflict:
        key = _key_of(steps)
        if key not in self._answers:
            try:
                self._answers[key] = self._question.resolve(self._query_with(steps)).packages
            except Conflict as conflict:
                self._answers[key] = conflict
        return self._answers[key]

    def _query_with(self, steps: Sequence[_Step]) -> Query:
        query = self._question.query
        requirements = dict.fromkeys(step.constraint.requirement for step in steps if step.is_a_requirement)
        constraints = dict.fromkeys(step.constraint.requirement for step in steps if not step.is_a_requirement)
        return replace(
            query, requirements=[*query.requirements, *requirements], constraints=[*query.constraints, *constraints]
        )


def _key_of(steps: Sequence[_Step]) -> frozenset[str]:
    return frozenset(step.constraint.requirement for step in steps)


def _reason_of(step: _Step) -> str:
    if Requirement(step.constraint.requirement).specifier:
        return f"Held to {step.constraint.requirement}. {step.constraint.why}"
    return f"{step.need.release} imports it without saying so."
