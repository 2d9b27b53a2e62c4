"""Finds the nearest changes after which a refused request has a plan.

Each function that looks for one kind of change returns its suggestion, or an empty text if that change would not help.
"""

from dataclasses import replace

from mlkiln.base.settings import debian_mirror_advice
from mlkiln.base.versions import at_least, within
from mlkiln.catalog.model import Toolkit
from mlkiln.catalog.sm import cubin_runs_on, in_order, plain
from mlkiln.machine.model import Gpu
from mlkiln.plan.fit import LIBRARIES, Constraint, Fit, Request, fit


def remedies(request: Request, fits: list[Fit]) -> list[str]:
    """List the changes that would each give the request a plan."""
    suggestions = [
        _change_cuda_pin(fits),
        _change_gcc_pin(request),
        _upgrade_driver(request, fits),
        _upgrade_glibc(request),
        _leave_out_libraries(fits),
        _set_debian_mirror(request, fits),
        _change_provider(request, fits),
        use_older_sms(request),
        _build_two_wheels(request),
    ]
    return [suggestion for suggestion in suggestions if suggestion]


def _change_cuda_pin(fits: list[Fit]) -> str:
    blocked = _blocked_only_by(fits, "pin")
    if not blocked:
        return ""
    best = max(blocked, key=lambda candidate: candidate.rank)
    return f"Use --cuda {best.toolkit.version}, or drop --cuda: that toolkit fits."


def _change_gcc_pin(request: Request) -> str:
    if not request.gcc:
        return ""
    best = _best_fit(replace(request, gcc=""))
    if best is None:
        return ""
    return f"Use --gcc {best.pairs[0].gcc}, or drop --gcc: that compiler fits."


def _upgrade_driver(request: Request, fits: list[Fit]) -> str:
    blocked = _blocked_only_by(fits, "driver")
    if not blocked:
        return ""
    oldest = blocked[0].toolkit
    driver = oldest.driver or oldest.oldest_driver or ""
    last_for_cards = request.last_driver or driver
    if not at_least(last_for_cards, driver):
        return ""
    return f"With driver {driver} or newer, {request.name} builds with CUDA {oldest.version}."


def _upgrade_glibc(request: Request) -> str:
    for glibc in request.catalog.host.sysroots:
        if request.glibc_has(glibc):
            continue
        target = request.target.model_copy(update={"glibc": glibc})
        builder = replace(request.builder, glibc=glibc)
        if _best_fit(replace(request, target=target, builder=builder)):
            return f"Build and run on glibc {glibc} or newer, for example in a container."
    return ""


def libraries_in_the_way(fits: list[Fit]) -> list[Constraint]:
    """List the fewest libraries without which some toolkit would fit. It is empty if that would not help."""
    blocked = _blocked_only_by(fits, *LIBRARIES)
    if not blocked:
        return []
    return sorted(min(blocked, key=lambda candidate: len(candidate.obstacles)).obstacles)


def _leave_out_libraries(fits: list[Fit]) -> str:
    flags = " ".join(f"--without {name}" for name in libraries_in_the_way(fits))
    return f"Add {flags}." if flags else ""


def _set_debian_mirror(request: Request, fits: list[Fit]) -> str:
    if request.provider != "apt":
        return ""
    for candidate in _blocked_only_by(fits, "provider"):
        if candidate.toolkit.apt:
            return debian_mirror_advice()
    return ""


def _change_provider(request: Request, fits: list[Fit]) -> str:
    blocked = _blocked_only_by(fits, "provider")
    if not blocked:
        return ""
    if request.provider and _best_fit(replace(request, provider=None)):
        return "Drop --cuda-provider and --cuda-home, and mlkiln tries every provider."
    newest = blocked[-1].toolkit
    return f"Install all of CUDA {newest.version} yourself, and name its folder with --cuda-home."


def use_older_sms(request: Request) -> str:
    """Suggest building for older SMs. A card runs the machine code of an older SM of its generation."""
    tried = set()
    for toolkit in reversed(request.catalog.toolkits):
        older = _nearest_sms(toolkit, request)
        if older is None or older == request.sms or older in tried:
            continue
        tried.add(older)
        best = _best_fit(_for_sms(request, older))
        if best:
            return f"Use {_arch_flag(older)} with CUDA {best.toolkit.version}: the target's GPUs run that code too."
    return ""


def _nearest_sms(toolkit: Toolkit, request: Request) -> tuple[str, ...] | None:
    """Return for each card the newest of the toolkit's SMs whose code it runs, or None if a card runs none."""
    accepted = [sm for sm in toolkit.sms if sm == plain(sm) and within(sm, request.recipe.accepts.sm)]
    nearest = []
    for card in request.sms:
        runnable = in_order(sm for sm in accepted if cubin_runs_on(sm, card, request.catalog))
        if not runnable:
            return None
        nearest.append(runnable[-1])
    return in_order(nearest)


def _build_two_wheels(request: Request) -> str:
    for cut in range(1, len(request.sms)):
        older = request.sms[:cut]
        newer = request.sms[cut:]
        if _best_fit(_for_sms(request, older)) and _best_fit(_for_sms(request, newer)):
            return f"Build two wheels: one with {_arch_flag(older)}, and one with {_arch_flag(newer)}."
    return ""


def _blocked_only_by(fits: list[Fit], *constraints: Constraint) -> list[Fit]:
    """List the toolkits that would fit but for these constraints, oldest first."""
    return [candidate for candidate in fits if candidate.obstacles <= set(constraints)]


def _best_fit(request: Request) -> Fit | None:
    """Return the toolkit that would be chosen for a changed request, if any."""
    if request.sms_outside_recipe:
        return None
    fitting = []
    for toolkit in request.catalog.toolkits:
        # `fit` tests these two as well, but takes much longer.
        if set(request.sms) <= set(toolkit.sms) and within(toolkit.version, request.recipe.accepts.cuda):
            candidate = fit(toolkit, request)
            if not candidate.obstacles:
                fitting.append(candidate)
    return max(fitting, key=lambda candidate: candidate.rank, default=None)


def _for_sms(request: Request, sms: tuple[str, ...]) -> Request:
    gpus = tuple(Gpu(sm=sm) for sm in sms)
    return replace(request, target=request.target.model_copy(update={"gpus": gpus}))


def _arch_flag(sms: tuple[str, ...]) -> str:
    return f"--arch '{';'.join(sms)}'"
