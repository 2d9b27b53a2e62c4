"""Says which facts collide, and the nearest thing that would work."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import combinations, groupby

from mlkiln.base.errors import NoSolution
from mlkiln.base.settings import debian_mirror_advice
from mlkiln.base.versions import at_least, numbers, within
from mlkiln.catalog.sm import compact, cubin_runs_on, in_order, plain
from mlkiln.machine.model import Gpu
from mlkiln.plan.fit import LIBRARIES, Constraint, Fit, Request, fit


@dataclass(frozen=True)
class _Fact:
    text: str
    allows: frozenset[str]  # toolkits


def refusal(request: Request, fits: list[Fit]) -> NoSolution:
    stated: list[Constraint] = ["pin", "recipe", "glibc"]
    # These follow from other facts, and are named only where those do not explain the refusal.
    derived: list[Constraint] = ["provider", *LIBRARIES]
    (stated if request.driver == request.target.driver else derived).append("driver")
    (stated if request.gcc else derived).append("gcc")
    facts = [*(_sm_fact(sm, request) for sm in request.sms), *(_fact(each, request, fits) for each in stated)]
    colliding = _colliding(facts) or _colliding([*facts, *(_fact(each, request, fits) for each in derived)])
    return _refused(request, [fact.text for fact in colliding], list(_ways_out(request, fits)))


def sms_refusal(request: Request, unknown: list[str]) -> NoSolution:
    accepts = request.recipe.accepts
    facts = [f"{request.name} builds for SM {accepts.sm}, not for {', '.join(unknown)}."]
    for fact in (_sm_fact(sm, request) for sm in unknown):
        facts += [] if any(within(version, accepts.cuda) for version in fact.allows) else [fact.text]
    return _refused(request, facts, list(_older_code(request)))


def gcc_refusal(request: Request) -> NoSolution:
    if request.gcc and (others := replace(request, gcc="").gccs):
        accepted = ", ".join(sorted(others, key=numbers))
        return NoSolution(
            f"{request.name} cannot be built with GCC {request.gcc}, only with {accepted}.",
            "Drop --gcc, and mlkiln chooses one that fits.",
        )
    return NoSolution(
        f"{request.name} accepts GCC {request.recipe.accepts.gcc}{_as_standard(request)}, "
        f"and mlkiln has {', '.join(request.catalog.host.gcc)}.",
        "Widen `accepts.gcc` in the recipe.",
    )


def _as_standard(request: Request) -> str:
    return "".join(f" as C++{standard}" for standard in sorted(request.standards)[-1:])


def _refused(request: Request, facts: list[str], ways_out: list[str]) -> NoSolution:
    heading = f"No CUDA toolkit can build {request.name} for SM {', '.join(request.sms)}:"
    return NoSolution("\n  ".join([heading, *facts]), *ways_out)


def _colliding(facts: list[_Fact]) -> list[_Fact]:
    """Those in the smallest groups that leave no toolkit."""
    if not _collide(facts):
        return []
    by_size = ([group for group in combinations(facts, size) if _collide(group)] for size in range(1, len(facts) + 1))
    smallest = next(filter(None, by_size))
    return [fact for fact in facts if any(fact in group for group in smallest)]


def _collide(facts: Iterable[_Fact]) -> bool:
    return not frozenset.intersection(*(fact.allows for fact in facts))


def _sm_fact(sm: str, request: Request) -> _Fact:
    able = frozenset(toolkit.version for toolkit in request.catalog.toolkits_for(sm))
    return _Fact(f"SM {sm} (sm_{compact(sm)}) is compiled by {_spans(able, request)}.", able)


def _fact(constraint: Constraint, request: Request, fits: list[Fit]) -> _Fact:
    allows = frozenset(each.toolkit.version for each in fits if constraint not in each.obstacles)
    spans, accepts = _spans(allows, request), request.recipe.accepts
    blocked = [each for each in fits if constraint in each.obstacles]
    # The one that comes nearest to fitting shows what it would take.
    nearest = min(blocked, key=_distance, default=fits[0]).toolkit
    match constraint:
        case "pin":
            text = f"--cuda asks for {request.cuda}."
        case "recipe":
            text = f"{request.name} accepts {spans}."
        case "driver":
            last = "" if request.driver == request.target.driver else ", the last for these cards,"
            text = f"Driver {request.driver}{last} runs {spans}; {nearest.version} needs {nearest.oldest_driver}."
        case "glibc":
            text = f"The {request.glibc_owner}'s glibc {request.glibc} loads {spans}; "
            text += f"{nearest.version} needs glibc {nearest.glibc}."
        case "gcc":
            accepted = f"{request.name} accepts GCC {accepts.gcc or 'of any version'}"
            wanted = f"--gcc asks for {request.gcc}" if request.gcc else accepted
            text = f"{wanted}, which works{_as_standard(request)} with {spans}."
        case "provider":
            text = _providers_text(request, spans)
        case _:
            library = f"{LIBRARIES[constraint]} {getattr(accepts, constraint)}".strip()
            text = f"{library} for SM {', '.join(request.sms)} on glibc {request.glibc} exists for {spans}."
    return _Fact(text, allows)


def _distance(each: Fit) -> tuple[int, int]:
    return len(each.obstacles & {"pin", "recipe", "sm"}), len(each.obstacles)


def _providers_text(request: Request, spans: str) -> str:
    if request.provider == "apt" and not request.builder.has_debian_apt:
        return "This machine's apt does not point at Debian, and no `debian_mirror` is set."
    text = f"The provider {request.provider} has {spans}." if request.provider else f"mlkiln can obtain {spans}."
    for local in request.builder.toolkits if request.provider in (None, "local") else ():
        if lacking := sorted(request.parts - local.parts):
            text += f" CUDA {local.version} in {local.home} lacks {', '.join(lacking)}."
    return text


def _spans(versions: frozenset[str], request: Request) -> str:
    """`CUDA 9.2 to 10.2 and 11.8`"""
    known = [toolkit.version for toolkit in request.catalog.toolkits]
    runs = [list(run) for inside, run in groupby(known, versions.__contains__) if inside]
    words = " and ".join(" to ".join(dict.fromkeys((run[0], run[-1]))) for run in runs)
    return f"CUDA {words}" if words else f"no CUDA from {known[0]} to {known[-1]}"


def _ways_out(request: Request, fits: list[Fit]) -> Iterator[str]:
    """Each is a change after which the request has a plan."""

    def blocked_only_by(*constraints: Constraint) -> list[Fit]:
        return [each for each in fits if each.obstacles <= set(constraints)]

    if others := blocked_only_by("pin"):
        best = max(others, key=lambda each: each.rank).toolkit.version
        yield f"Use --cuda {best}, or drop --cuda: that toolkit fits."
    if request.gcc and (unpinned := _best(replace(request, gcc=""))):
        yield f"Use --gcc {unpinned.pairs[0].gcc}, or drop --gcc: that compiler fits."
    for each in blocked_only_by("driver")[:1]:
        driver = each.toolkit.driver or each.toolkit.oldest_driver or ""
        if at_least(request.last_driver or driver, driver):
            yield f"With driver {driver} or newer, {request.name} builds with CUDA {each.toolkit.version}."
    yield from _newer_glibc(request)
    if others := blocked_only_by(*LIBRARIES):
        fewest = min(others, key=lambda each: len(each.obstacles))
        yield f"Add {' '.join(f'--without {name}' for name in sorted(fewest.obstacles))}."
    if request.provider == "apt" and any(each.toolkit.apt for each in blocked_only_by("provider")):
        yield debian_mirror_advice()
    for each in blocked_only_by("provider")[-1:]:
        if request.provider and _best(replace(request, provider=None)):
            yield "Drop --cuda-provider and --cuda-home, and mlkiln tries every provider."
        else:
            yield f"Install all of CUDA {each.toolkit.version} yourself, and name its folder with --cuda-home."
    yield from _older_code(request)
    yield from _separate_wheels(request)


def _best(request: Request) -> Fit | None:
    if not all(within(plain(sm), request.recipe.accepts.sm) for sm in request.sms):
        return None
    able = (toolkit for toolkit in request.catalog.toolkits if set(request.sms) <= set(toolkit.sms))
    fits = (fit(toolkit, request) for toolkit in able if within(toolkit.version, request.recipe.accepts.cuda))
    return max((each for each in fits if not each.obstacles), key=lambda each: each.rank, default=None)


def _for_sms(request: Request, sms: tuple[str, ...]) -> Request:
    return replace(request, target=request.target.model_copy(update={"gpus": tuple(Gpu(sm=sm) for sm in sms)}))


def _newer_glibc(request: Request) -> Iterator[str]:
    for glibc in request.catalog.host.sysroots:
        target, builder = request.target.model_copy(update={"glibc": glibc}), replace(request.builder, glibc=glibc)
        if not request.glibc_has(glibc) and _best(replace(request, target=target, builder=builder)):
            yield f"Build and run on glibc {glibc} or newer, for example in a container."
            return


def _older_code(request: Request) -> Iterator[str]:
    """A card runs the machine code of an older SM of its generation."""
    for sms in dict.fromkeys(toolkit.sms for toolkit in reversed(request.catalog.toolkits)):
        codes = [code for code in sms if code == plain(code) and within(code, request.recipe.accepts.sm)]
        usable = [[code for code in codes if cubin_runs_on(code, sm, request.catalog)] for sm in request.sms]
        older = in_order(in_order(each)[-1] for each in usable) if all(usable) else request.sms
        if older != request.sms and (best := _best(_for_sms(request, older))):
            yield f"Use --arch '{';'.join(older)}' with CUDA {best.toolkit.version}: that code runs there too."
            return


def _separate_wheels(request: Request) -> Iterator[str]:
    sms = request.sms
    for cut in range(1, len(sms)):
        old, new = sms[:cut], sms[cut:]
        if _best(_for_sms(request, old)) and _best(_for_sms(request, new)):
            yield f"Build two wheels: one with --arch '{';'.join(old)}', and one with --arch '{';'.join(new)}'."
            return
