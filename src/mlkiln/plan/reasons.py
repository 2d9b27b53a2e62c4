"""The reasons and the warnings that go with the choice of a toolchain.

Locks store these texts, so to reword one changes the digests of new locks.
"""

from mlkiln.base.versions import numbers
from mlkiln.catalog.pairs import STANDARD_LIBRARY, Pair
from mlkiln.catalog.sm import plain
from mlkiln.plan.fit import LIBRARIES, Fit, Request

PROVIDER_REASONS = {
    "local": "It is already on this machine, with every part that the recipe needs.",
    "conda": "It comes from conda-forge.",
    "apt": "It comes from Debian's non-free packages.",
    "runfile": "It comes from NVIDIA's installer, whose licence is accepted once, at a prompt or by flag.",
}


def toolkit_reasons(request: Request, chosen: Fit) -> list[str]:
    """Say why this toolkit was chosen, where it comes from, and which libraries go with it."""
    conditions = ", ".join(_conditions_met(request, chosen))
    reasons = [
        f"CUDA {chosen.toolkit.version} {_why_this_toolkit(request, chosen)} {conditions}.",
        PROVIDER_REASONS[chosen.providers[0]],
    ]
    for name, title in LIBRARIES.items():
        library = chosen.libraries.get(name)
        if library is None:
            continue
        reason = f"{title} {library.version} fits this toolkit, these SMs and glibc."
        if not library.conda:
            reason += " It comes from NVIDIA's own wheel."
        reasons.append(reason)
    return reasons


def _why_this_toolkit(request: Request, chosen: Fit) -> str:
    """Return the words between a toolkit's name and the conditions that it meets."""
    version = chosen.toolkit.version
    preferred = request.recipe.prefers.cuda
    if request.cuda == version:
        return "was asked for, and it"
    if preferred == version:
        return "is the preferred one, and it"
    if preferred:
        return f"is the nearest to {preferred} that can be had without NVIDIA's installer, and that"
    if chosen.providers[0] == "local":
        return "is the newest local toolkit that"
    if version in request.catalog.pairs:
        return "is the newest tried toolkit that"
    return "is the newest toolkit that"


def _conditions_met(request: Request, chosen: Fit) -> list[str]:
    conditions = [f"compiles SM {', '.join(request.sms)}"]

    if request.driver:
        runs = "runs natively" if chosen.runs_natively else "runs"
        conditions.append(f"{runs} on driver {request.driver}")

    if request.target.glibc:
        works = "is known to work" if chosen.is_shipped_for_glibc else "loads"
        conditions.append(f"{works} on glibc {request.glibc}")
    elif chosen.surely_loads and chosen.is_surely_shipped_for_glibc:
        conditions.append(f"is known to work on glibc {request.catalog.host.sysroots[0]} (the target's is not stated)")

    accepted = request.recipe.accepts.cuda
    preferred = request.recipe.prefers.toolkits
    if accepted and preferred and chosen.is_in_preferred_range:
        conditions.append(f"is in the recipe's range ({accepted}, best {preferred})")
    elif accepted:
        conditions.append(f"is in the recipe's range ({accepted})")
    return conditions


def gcc_reason(request: Request, gcc: str, pair: Pair | None) -> str:
    """Say why this GCC was chosen. A build without CUDA has no `pair`."""
    if request.gcc:
        return f"GCC {gcc} was asked for."
    if request.recipe.prefers.gcc and request.prefers_gcc(gcc):
        reason = f"GCC {gcc} is the newest that the recipe prefers"
    else:
        reason = f"GCC {gcc} is the newest that the recipe accepts"
    if pair:
        reason += f" and {_known_of_pair(request, pair)}"
    if request.builder.failed_gccs:
        reason += f", after GCC {', '.join(request.builder.failed_gccs)} failed the probe on this machine"
    return f"{reason}."


def _known_of_pair(request: Request, pair: Pair) -> str:
    if pair.works and request.standards:
        standards = " and ".join(f"C++{standard}" for standard in sorted(request.standards))
        return f"was seen to work with this nvcc as {standards}"
    if pair.works:
        return "was seen to work with this nvcc"
    if pair.rejected:
        return "this nvcc permits"
    return "has no known clash with this nvcc"


def sysroot_reason(sysroot: str) -> str:
    return f"The sysroot is glibc {sysroot}, the oldest that the inputs allow, so that the result is portable."


def cpu_reason(request: Request, cpu: str) -> str:
    if request.target.cpu:
        return f"The CPU is {cpu}, as the target has."
    return f"The CPU is {cpu}, since none was named."


def python_reason(request: Request, python: str) -> str:
    running = request.builder.python
    if request.target.python:
        return f"Python {python} was asked for."
    if python == running:
        return f"Python {python} is the one that runs mlkiln."
    return f"Python {python} is the nearest to the running {running} that the recipe accepts."


def toolkit_warnings(request: Request, chosen: Fit) -> list[str]:
    """List what may go wrong with this toolkit, its GCC and the target's cards."""
    version = chosen.toolkit.version
    warnings = _driver_warnings(request, chosen)
    if chosen.providers[0] == "apt" and chosen.toolkit.apt_differs:
        warnings.append(f"Debian's CUDA {version} is not quite NVIDIA's: {chosen.toolkit.apt_differs}.")
    if not chosen.is_in_preferred_range:
        preferred = request.recipe.prefers.toolkits
        warnings.append(f"{request.name} is known to compile with CUDA {preferred}, and may not with {version}.")
    if not chosen.is_shipped_for_glibc:
        warnings.append(f"NVIDIA does not ship CUDA {version} for glibc {request.glibc}; it is untested there.")
    return warnings + _pair_warnings(chosen.pairs[0], version) + _card_warnings(request)


def _driver_warnings(request: Request, chosen: Fit) -> list[str]:
    version = chosen.toolkit.version
    given = request.target.driver
    warnings = []
    if given is None:
        warnings.append(f"The target's driver is unknown. The result needs driver {chosen.min_driver} or newer.")
    elif given != request.driver:
        warnings.append(f"Driver {given} cannot drive all of these cards; planning for {request.driver}, their last.")
    if chosen.toolkit.driver is None:
        warnings.append(f"The driver of CUDA {version} is not confirmed, so no PTX is built.")
    elif not chosen.runs_natively:
        warnings.append(
            f"Driver {request.driver} runs CUDA {version} only through minor-version compatibility: no PTX is built, "
            "and kernels that are compiled at run time may fail."
        )
    return warnings


def _pair_warnings(pair: Pair, cuda: str) -> list[str]:
    warnings = []
    if STANDARD_LIBRARY in pair.rejected:
        warnings.append(
            f"nvcc {cuda} fails on GCC {pair.gcc}'s standard library under some C++ standards. "
            "State the recipe's in `cxx_standard`."
        )
    headers = " or ".join(f"<{header}>" for header in pair.rejected if header != STANDARD_LIBRARY)
    if headers:
        fails = "fails" if pair.seen else "is likely to fail"
        warnings.append(f"With GCC {pair.gcc}, nvcc {cuda} {fails} on any CUDA file that includes {headers}.")
    return warnings


def _card_warnings(request: Request) -> list[str]:
    driver = request.target.driver
    warnings = []
    for sm in request.sms:
        first = request.catalog.toolkits_for(plain(sm))[0]
        if driver and first.driver and numbers(driver)[0] < numbers(first.driver)[0]:
            warnings.append(
                f"Driver {driver} may not know SM {sm}, which came with CUDA {first.version} ({first.driver})."
            )
        if plain(sm) in request.catalog.gpus.exact_only:
            warnings.append(f"SM {sm} is a Jetson's, which has an Arm CPU, and mlkiln builds for x86-64.")
    return warnings


def glibc_warnings(request: Request, needed: str) -> list[str]:
    if request.target.glibc or request.target_surely_has_glibc(needed):
        return []
    return [f"The target's glibc is unknown, and the result needs {needed}. CentOS 7 has 2.17."]
