"""Which GCC works with which nvcc: what the toolkit's header permits, narrowed by what the two were seen to do."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass

from mlkiln.base.versions import Numbers, at_least, numbers, within
from mlkiln.catalog.model import Catalog, Toolkit

WORKS = "works"
STANDARD_LIBRARY = "standard-library"
_USUAL_STANDARDS = ("11", "14", "17")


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
    def merit(self) -> tuple[bool, int, bool, bool, Numbers]:
        return (
            STANDARD_LIBRARY not in self.rejected,
            -len(self.rejected),
            not self.suspect,
            self.seen,
            numbers(self.gcc),
        )


def has_standards(catalog: Catalog, standards: Iterable[str], gcc: str, cuda: str | None = None) -> bool:
    rows = (catalog.cuda.standards[standard] for standard in standards)
    return all(within(gcc, row.gcc) and (cuda is None or within(cuda, row.cuda)) for row in rows)


def standards_to_try(catalog: Catalog, cuda: str, stated: Collection[str]) -> list[str]:
    """Code that states no standard may use any of the usual ones."""
    usual = (each for each in _USUAL_STANDARDS if within(cuda, catalog.cuda.standards[each].cuda))
    return sorted(stated or usual)


def pair(catalog: Catalog, cuda: str, gcc: str, stated: Collection[str] = ()) -> Pair:
    """An nvcc that was not tried is expected to fail wherever the nearest that were, on either side, do."""
    standards = set(standards_to_try(catalog, cuda, stated))
    older = max((each for each in catalog.pairs if at_least(cuda, each)), key=numbers, default="")
    newer = min((each for each in catalog.pairs if at_least(each, cuda)), key=numbers, default="")
    results = [row for each in (older, newer) for row in catalog.pairs.get(each, {}).get(gcc, {}).items()]
    failures = (part for part, under in results if part != WORKS and standards.intersection(under))
    return Pair(
        gcc,
        seen=cuda in catalog.pairs and standards <= {standard for _, under in results for standard in under},
        rejected=tuple(dict.fromkeys(failures)),
        suspect=any(within(cuda, each.cuda) and within(gcc, each.gcc) for each in catalog.cuda.bad_pairs),
    )


def usable_pairs(catalog: Catalog, toolkit: Toolkit, stated: Collection[str] = ()) -> list[Pair]:
    """Best first. A pair that fails only on some header, or under a standard that nobody stated, comes last."""
    permitted = (
        pair(catalog, toolkit.version, gcc, stated)
        for gcc in catalog.host.gcc
        if within(gcc, toolkit.gcc) and has_standards(catalog, stated, gcc, toolkit.version)
    )
    usable = (
        each
        for each in permitted
        if (each.seen or not each.suspect) and not (stated and STANDARD_LIBRARY in each.rejected)
    )
    return sorted(usable, key=lambda each: each.merit, reverse=True)
