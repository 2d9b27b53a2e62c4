"""Which GCC works with which nvcc: what the toolkit's header permits, narrowed by what the two were seen to do."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import NamedTuple

from mlkiln.base.versions import Numbers, at_least, numbers, within
from mlkiln.catalog.model import Catalog, Toolkit

WORKS = "works"
STANDARD_LIBRARY = "standard-library"
_USUAL_STANDARDS = ("11", "14", "17")


class _Merit(NamedTuple):
    """An earlier field outweighs all later ones, and more is better."""

    compiles_standard_library: bool
    few_rejected_parts: int
    is_above_suspicion: bool
    is_seen: bool
    gcc: Numbers


@dataclass(frozen=True)
class Pair:
    """One GCC as the host compiler of one toolkit, under some C++ standards."""

    gcc: str
    seen: bool  # they have compiled the probe together, under each of the standards
    rejected: tuple[str, ...]  # the parts of the probe that failed under any
    suspect: bool  # others report that these releases clash

    @property
    def works(self) -> bool:
        return self.seen and not self.rejected

    @property
    def merit(self) -> _Merit:
        return _Merit(
            compiles_standard_library=STANDARD_LIBRARY not in self.rejected,
            few_rejected_parts=-len(self.rejected),
            is_above_suspicion=not self.suspect,
            is_seen=self.seen,
            gcc=numbers(self.gcc),
        )


def has_standards(catalog: Catalog, standards: Iterable[str], gcc: str, cuda: str | None = None) -> bool:
    """Tell whether this GCC, and this toolkit if one is given, have all of these C++ standards."""
    for standard in standards:
        support = catalog.cuda.standards[standard]
        if not within(gcc, support.gcc):
            return False
        if cuda is not None and not within(cuda, support.cuda):
            return False
    return True


def standards_to_try(catalog: Catalog, cuda: str, stated: Collection[str]) -> list[str]:
    """List the C++ standards that a pair must compile. Code that states none may use any of the usual ones."""
    if stated:
        return sorted(stated)
    return sorted(standard for standard in _USUAL_STANDARDS if within(cuda, catalog.cuda.standards[standard].cuda))


def pair(catalog: Catalog, cuda: str, gcc: str, stated: Collection[str] = ()) -> Pair:
    """Return what is known of this GCC as the host compiler of this toolkit.

    An nvcc that was not tried is expected to fail wherever the nearest that were, on either side, do.
    """
    standards = set(standards_to_try(catalog, cuda, stated))
    tried_standards: set[str] = set()
    rejected = []
    for nearest in _nearest_tried(catalog, cuda):
        # An outcome is WORKS, or the part of the probe that failed.
        for outcome, its_standards in catalog.pairs[nearest].get(gcc, {}).items():
            tried_standards.update(its_standards)
            if outcome != WORKS and outcome not in rejected and standards.intersection(its_standards):
                rejected.append(outcome)
    return Pair(
        gcc,
        seen=cuda in catalog.pairs and standards <= tried_standards,
        rejected=tuple(rejected),
        suspect=any(within(cuda, bad.cuda) and within(gcc, bad.gcc) for bad in catalog.cuda.bad_pairs),
    )


def _nearest_tried(catalog: Catalog, cuda: str) -> list[str]:
    """List the nearest toolkit that was tried on either side of this one. Both are this one if it was tried."""
    older = [tried for tried in catalog.pairs if at_least(cuda, tried)]
    newer = [tried for tried in catalog.pairs if at_least(tried, cuda)]
    nearest = []
    if older:
        nearest.append(max(older, key=numbers))
    if newer:
        nearest.append(min(newer, key=numbers))
    return nearest


def usable_pairs(catalog: Catalog, toolkit: Toolkit, stated: Collection[str] = ()) -> list[Pair]:
    """List the compilers that a toolkit can use, best first.

    A pair that fails only on some header, or under a standard that nobody stated, comes last.
    """
    usable = []
    for gcc in catalog.host.gcc:
        if not within(gcc, toolkit.gcc) or not has_standards(catalog, stated, gcc, toolkit.version):
            continue
        candidate = pair(catalog, toolkit.version, gcc, stated)
        if candidate.suspect and not candidate.seen:
            continue
        if stated and STANDARD_LIBRARY in candidate.rejected:
            continue
        usable.append(candidate)
    return sorted(usable, key=lambda candidate: candidate.merit, reverse=True)
