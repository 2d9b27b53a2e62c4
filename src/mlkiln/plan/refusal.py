"""Says which facts collide when a request has no plan."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, groupby

from mlkiln.base.errors import NoSolution
from mlkiln.base.versions import numbers, within
from mlkiln.catalog.model import Toolkit
from mlkiln.catalog.sm import compact
from mlkiln.plan.fit import LIBRARIES, Constraint, Fit, Request
from mlkiln.plan.remedies import libraries_in_the_way, remedies, use_older_sms


class Conflict(NoSolution):
    """A refusal that lists, under a heading, the facts that cannot all be met."""

    def __init__(self, heading: str, *suggestions: str, facts: Iterable[str] = ()) -> None:
        self.facts = tuple(facts)
        self.libraries_in_the_way: list[Constraint] = []
        super().__init__("\n  ".join([heading, *self.facts]), *suggestions)


@dataclass(frozen=True)
class _Fact:
    text: str
    allows: frozenset[str]  # the versions of the toolkits that it leaves possible


def refusal(request: Request, fits: list[Fit]) -> Conflict:
    """Explain why none of the toolkits fits."""
    stated: list[Constraint] = ["pin", "recipe", "glibc"]
    # These follow from other facts, and are named only where those do not explain the refusal.
    derived: list[Constraint] = ["provider", *LIBRARIES]
    if request.driver == request.target.driver:
        stated.append("driver")
    else:
        derived.append("driver")
    if request.gcc:
        stated.append("gcc")
    else:
        derived.append("gcc")

    facts = [_sm_fact(sm, request) for sm in request.sms]
    facts += [_fact(constraint, request, fits) for constraint in stated]
    if not _collide(facts):
        facts += [_fact(constraint, request, fits) for constraint in derived]
    texts = [fact.text for fact in _smallest_collisions(facts)]
    conflict = _no_toolkit(request, texts, remedies(request, fits))
    conflict.libraries_in_the_way = libraries_in_the_way(fits)
    return conflict


def sms_refusal(request: Request, unaccepted: list[str]) -> Conflict:
    """Explain that the recipe does not build for these SMs."""
    accepts = request.recipe.accepts
    texts = [f"{request.name} builds for SM {accepts.sm}, not for {', '.join(unaccepted)}."]
    for sm in unaccepted:
        fact = _sm_fact(sm, request)
        if not any(within(version, accepts.cuda) for version in fact.allows):
            texts.append(fact.text)
    return _no_toolkit(request, texts, [use_older_sms(request)])


def gcc_refusal(request: Request) -> NoSolution:
    """Explain that no GCC is acceptable, whatever the toolkit."""
    without_pin = replace(request, gcc="").gccs
    if request.gcc and without_pin:
        accepted = ", ".join(sorted(without_pin, key=numbers))
        return NoSolution(
            f"{request.name} cannot be built with GCC {request.gcc}, only with {accepted}.",
            "Drop --gcc, and mlkiln chooses one that fits.",
        )
    return NoSolution(
        f"{request.name} accepts GCC {request.recipe.accepts.gcc}{_as_standard(request)}, "
        f"and mlkiln has {', '.join(request.catalog.host.gcc)}.",
        "Widen `accepts.gcc` in the recipe.",
    )


def family_refusal(family: str, *, newest: NoSolution, oldest: NoSolution) -> NoSolution:
    """Merge the refusals of a family's newest and oldest releases, which show both ends.

    Each fact is given once: most are about the target, and the same for every release.
    """
    facts = dict.fromkeys([*_facts_of(newest), *_facts_of(oldest)])
    suggestions = dict.fromkeys([*newest.suggestions, *oldest.suggestions])
    return Conflict(f"No release of {family} fits:", *suggestions, facts=facts)


def _facts_of(error: NoSolution) -> tuple[str, ...]:
    if isinstance(error, Conflict) and error.facts:
        return error.facts
    return (error.message,)


def _no_toolkit(request: Request, facts: list[str], suggestions: list[str]) -> Conflict:
    heading = f"No CUDA toolkit can build {request.name} for SM {', '.join(request.sms)}:"
    return Conflict(heading, *suggestions, facts=facts)


def _smallest_collisions(facts: list[_Fact]) -> list[_Fact]:
    """List the facts that are in the smallest groups that leave no toolkit."""
    if not _collide(facts):
        return []
    for size in range(1, len(facts)):
        involved: set[_Fact] = set()
        for group in combinations(facts, size):
            if _collide(group):
                involved.update(group)
        if involved:
            return [fact for fact in facts if fact in involved]
    return facts


def _collide(facts: Sequence[_Fact]) -> bool:
    """Tell whether these facts together leave no toolkit."""
    return not frozenset.intersection(*(fact.allows for fact in facts))


def _sm_fact(sm: str, request: Request) -> _Fact:
    allows = frozenset(toolkit.version for toolkit in request.catalog.toolkits_for(sm))
    return _Fact(f"SM {sm} (sm_{compact(sm)}) is compiled by {_in_words(allows, request)}.", allows)


def _fact(constraint: Constraint, request: Request, fits: list[Fit]) -> _Fact:
    allows = frozenset(fit.toolkit.version for fit in fits if constraint not in fit.obstacles)
    allowed = _in_words(allows, request)
    match constraint:
        case "pin":
            text = f"--cuda asks for {request.cuda}."
        case "recipe":
            text = f"{request.name} accepts {allowed}."
        case "driver":
            text = _driver_text(request, allowed, _nearest_blocked_by("driver", fits))
        case "glibc":
            text = _glibc_text(request, allowed, _nearest_blocked_by("glibc", fits))
        case "gcc":
            text = _gcc_text(request, allowed)
        case "provider":
            text = _providers_text(request, allowed)
        case _:
            accepted = getattr(request.recipe.accepts, constraint)
            library = f"{LIBRARIES[constraint]} {accepted}".strip()
            text = f"{library} for SM {', '.join(request.sms)} on glibc {request.glibc} exists for {allowed}."
    return _Fact(text, allows)


def _nearest_blocked_by(constraint: Constraint, fits: list[Fit]) -> Toolkit:
    """Return the toolkit that comes nearest to fitting, of those that a constraint blocks. It shows what it takes."""
    blocked = [fit for fit in fits if constraint in fit.obstacles]
    return min(blocked, key=_distance_from_fitting, default=fits[0]).toolkit


def _distance_from_fitting(fit: Fit) -> tuple[int, int]:
    """Count a toolkit's obstacles: first those that no other software on the machines would remove, then all."""
    return len(fit.obstacles & {"pin", "recipe", "sm"}), len(fit.obstacles)


def _driver_text(request: Request, allowed: str, nearest: Toolkit) -> str:
    driver = f"Driver {request.driver}"
    if request.driver != request.target.driver:
        driver += ", the last for these cards,"
    return f"{driver} runs {allowed}; {nearest.version} needs {nearest.oldest_driver}."


def _glibc_text(request: Request, allowed: str, nearest: Toolkit) -> str:
    glibc = f"The {request.glibc_owner}'s glibc {request.glibc}"
    return f"{glibc} loads {allowed}; {nearest.version} needs glibc {nearest.glibc}."


def _gcc_text(request: Request, allowed: str) -> str:
    if request.gcc:
        wanted = f"--gcc asks for {request.gcc}"
    else:
        accepted = request.recipe.accepts.gcc or "of any version"
        wanted = f"{request.name} accepts GCC {accepted}"
    return f"{wanted}, which works{_as_standard(request)} with {allowed}."


def _as_standard(request: Request) -> str:
    """Return words such as ` as C++17` for the newest standard that is stated, if any is."""
    if not request.standards:
        return ""
    return f" as C++{max(request.standards)}"


def _providers_text(request: Request, allowed: str) -> str:
    if request.provider == "apt" and not request.builder.has_debian_apt:
        return "This machine's apt does not point at Debian, and no `debian_mirror` is set."
    text = f"mlkiln can obtain {allowed}."
    if request.provider:
        text = f"The provider {request.provider} has {allowed}."
    if request.provider in (None, "local"):
        for local in request.builder.toolkits:
            lacking = sorted(request.parts - local.parts)
            if lacking:
                text += f" CUDA {local.version} in {local.home} lacks {', '.join(lacking)}."
    return text


def _in_words(versions: frozenset[str], request: Request) -> str:
    """Describe a set of toolkits by its unbroken runs, as in `CUDA 9.2 to 10.2 and 11.8`."""
    known = [toolkit.version for toolkit in request.catalog.toolkits]
    runs = []
    for is_included, neighbours in groupby(known, key=lambda version: version in versions):
        if not is_included:
            continue
        first, *later = neighbours
        if later:
            runs.append(f"{first} to {later[-1]}")
        else:
            runs.append(first)
    if not runs:
        return f"no CUDA from {known[0]} to {known[-1]}"
    return f"CUDA {' and '.join(runs)}"
