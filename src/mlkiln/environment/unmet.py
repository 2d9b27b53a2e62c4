"""Words a need that cannot be met: what stands against it, and which line to write."""

from collections.abc import Sequence
from dataclasses import dataclass

from mlkiln.base.resolution import Conflict
from mlkiln.environment.constraints import Constraint, Packages, UnmetNeed, reasons_for
from mlkiln.environment.needs import Need, joined
from mlkiln.environment.releases import Releases
from mlkiln.environment.request import Request
from mlkiln.environment.spec import NamedRequirement


@dataclass(frozen=True)
class Unmet:
    need: Need
    packages: Packages
    request: Request
    releases: Releases

    def in_words(self) -> str:
        needs = f"{self.need.release} needs {self._requirement()}"
        if self.releases.requirement_for(self.need) is None:
            return f"{needs}, and no index has such a release."
        lines = self._lines_against()
        if lines:
            return f"{needs}, and the list has {' and '.join(str(line.requirement) for line in lines)}."
        return f"{needs}, which cannot be had with the rest of the list."

    def refusal(self, conflict: Conflict | None, added: Sequence[Constraint]) -> UnmetNeed:
        """`conflict` is what the resolver said to the need, and `added` are mlkiln's own constraints."""
        explanation = self.in_words()
        own = Constraint(self._requirement(), self.need.reason)
        suggestions = reasons_for(explanation, [own])
        lines = self._lines_against()
        if self.releases.requirement_for(self.need) is None:
            suggestions.append("Add a --find-links line for a page that has one.")
        elif lines:
            for line in lines:
                suggestions.append(f"{line.line}: write {self._line_to_write()} in its place.")
        else:
            if conflict:
                explanation += f"\n  {conflict}"
                suggestions += reasons_for(str(conflict), added)
            suggestions.append("Loosen the pins that it names.")
        owner = self.need.owner
        for line in self._lines_of(owner):
            if line.pin:
                suggestions.append(f"{line.line}: or write {owner} alone, and mlkiln looks for a release that fits.")
        return UnmetNeed(
            explanation, *suggestions, names=[owner, *self.need.ranges, *(conflict.names if conflict else ())]
        )

    def _requirement(self) -> str:
        best = next(iter(self.need.ranges))
        return self.releases.requirement_for(self.need) or best + self.need.ranges[best]

    def _line_to_write(self) -> str:
        """Suit the other packages that need the same one too, if one line can."""
        needs = [self.need, *self.releases.needs_among(self.packages)]
        return self.releases.requirement_for(joined(needs)[0]) or self._requirement()

    def _lines_against(self) -> list[NamedRequirement]:
        """List the lines that leave no release within the need's range."""
        lines = []
        for name, versions in self.need.ranges.items():
            if name not in self.packages or self.need.admits(name, self.packages[name].version):
                continue
            for line in self._lines_of(name):
                if not self.releases.has_any(name, line.requirement.specifier & versions):
                    lines.append(line)
        return lines

    def _lines_of(self, name: str) -> list[NamedRequirement]:
        spec = self.request.spec
        return [line for line in (*spec.requirements, *spec.constraints) if line.name == name]
