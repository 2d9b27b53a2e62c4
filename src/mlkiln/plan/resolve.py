"""Chooses the toolkit, compiler, sysroot and Python, and gives the reason for each."""

from collections.abc import Iterator

from mlkiln.base.errors import BadInput, NoSolution
from mlkiln.base.versions import at_least, major_minor, numbers, within
from mlkiln.catalog.model import ProviderName
from mlkiln.catalog.pairs import STANDARD_LIBRARY, Pair
from mlkiln.catalog.sm import plain
from mlkiln.machine.model import BASELINE_CPU
from mlkiln.plan.fit import LIBRARIES, Fit, Request, fit
from mlkiln.plan.model import Choice, CudaChoice, Plan
from mlkiln.plan.refusal import gcc_refusal, refusal, sms_refusal
from mlkiln.recipe.library import LoadedRecipe

_PROVIDER_REASONS = {
    "local": "It is already on this machine, with every part that the recipe needs.",
    "conda": "It comes from conda-forge.",
    "apt": "It comes from Debian's non-free packages.",
    "runfile": "It comes from NVIDIA's installer, whose licence is accepted once, at a prompt or by flag.",
}
_OTHERS_NAMED = 4


class RankedToolkit(CudaChoice):
    """The chosen toolkit until it is locked, with what to try if it cannot be had or does not work."""

    others: tuple[CudaChoice, ...] = ()
    other_gccs: tuple[str, ...] = ()  # best first, should the chosen one fail the probe


def with_provider(choice: Choice, toolkit: CudaChoice, provider: ProviderName) -> Choice:
    """Return the choice with the provider that delivered its toolkit, and with the reason to match."""
    home = toolkit.home if provider == "local" else None
    reasons = list(choice.reasons)
    planned = _PROVIDER_REASONS[toolkit.provider]
    if planned in reasons:
        reasons[reasons.index(planned)] = _PROVIDER_REASONS[provider]
    cuda = CudaChoice(version=toolkit.version, providers=(provider,), home=home)
    return choice.model_copy(update={"cuda": cuda, "reasons": tuple(reasons)})


def resolve(request: Request) -> Choice:
    reasons: list[str] = []
    warnings: list[str] = []
    if not request.gccs:
        raise gcc_refusal(request)
    fitting = _fitting_toolkits(request) if request.features.get("cuda") else []
    chosen = fitting[0] if fitting else None
    gcc = chosen.pairs[0].gcc if chosen else request.gccs[0]
    if chosen:
        reasons += _toolkit_reasons(request, chosen)
        warnings += _toolkit_warnings(request, chosen)
    reasons.append(_gcc_reason(request, gcc, chosen.pairs[0] if chosen else None))
    sysroot, glibc = _choose_sysroot(request, chosen, reasons)
    if not request.target.glibc and not request.reaches(glibc):
        warnings.append(f"The target's glibc is unknown, and the result needs {glibc}. CentOS 7 has 2.17.")
    cpu = request.target.cpu or BASELINE_CPU
    reasons.append(f"The CPU is {cpu}, {'as the target has' if request.target.cpu else 'since none was named'}.")
    choice = Choice(
        features=request.features,
        gcc=gcc,
        cxx_standard=request.recipe.cxx_standard,
        sysroot=sysroot,
        glibc=glibc,
        cpu=cpu,
        python=_choose_python(request, reasons),
        reasons=tuple(reasons),
        warnings=tuple(warnings),
    )
    return choice.model_copy(update=_cuda_fields(request, *fitting)) if chosen else choice


def _fitting_toolkits(request: Request) -> list[Fit]:
    """Best first, and never none."""
    if not request.sms:
        raise BadInput(
            "No GPU is visible and none was named, so there is no architecture to build for.",
            "Name the GPU with --arch, for example --arch P100 or --arch 6.0.",
            "Or run `mlkiln detect --save gpu-node.yaml` on a GPU node, and pass --target gpu-node.yaml here.",
        )
    if unknown := [sm for sm in request.sms if not within(plain(sm), request.recipe.accepts.sm)]:
        raise sms_refusal(request, unknown)
    fits = [fit(toolkit, request) for toolkit in request.catalog.toolkits]
    if fitting := [each for each in fits if not each.obstacles]:
        return sorted(fitting, key=lambda each: each.rank, reverse=True)
    raise refusal(request, fits)


def _min_driver(chosen: Fit) -> str | None:
    toolkit = chosen.toolkit
    return toolkit.driver if chosen.native else toolkit.oldest_driver


def _cuda_fields(request: Request, chosen: Fit, *others: Fit) -> dict[str, object]:
    # If one download fails, one from another source is likelier to work.
    offered = sorted(others, key=lambda other: set(other.providers) <= set(chosen.providers))[:_OTHERS_NAMED]
    home = chosen.local.home if chosen.local and "local" in chosen.providers else None
    return {
        "sms": request.sms,
        "ptx": request.target.ptx if chosen.native else (),
        "cuda": RankedToolkit(
            version=chosen.toolkit.version,
            providers=chosen.providers,
            home=home,
            others=tuple(CudaChoice(version=other.toolkit.version, providers=other.providers) for other in offered),
            other_gccs=tuple(each.gcc for each in chosen.pairs[1:] if not each.rejected),
        ),
        "libraries": {name: library.version for name, library in chosen.libraries.items()},
        "min_driver": _min_driver(chosen),
    }


def _toolkit_reasons(request: Request, chosen: Fit) -> list[str]:
    version = chosen.toolkit.version
    conditions = [f"compiles SM {', '.join(request.sms)}"]
    if request.driver:
        conditions.append(f"runs {'natively ' if chosen.native else ''}on driver {request.driver}")
    if request.target.glibc:
        conditions.append(f"{'is known to work' if chosen.tested else 'loads'} on glibc {request.glibc}")
    elif all(chosen.reach):
        conditions.append(f"is known to work on glibc {request.catalog.host.sysroots[0]} (the target's is not stated)")
    if accepted := request.recipe.accepts.cuda:
        usual = request.recipe.prefers.toolkits if chosen.usual else ""
        conditions.append(f"is in the recipe's range ({accepted}{f', best {usual}' if usual else ''})")
    if request.cuda == version:
        why = "was asked for, and it"
    elif preferred := request.recipe.prefers.cuda:
        why = f"is the nearest to {preferred} that can be had without NVIDIA's installer, and that"
        why = "is the preferred one, and it" if preferred == version else why
    else:
        kind = "local " if chosen.providers[0] == "local" else "tried " if version in request.catalog.pairs else ""
        why = f"is the newest {kind}toolkit that"
    return [
        f"CUDA {version} {why} {', '.join(conditions)}.",
        _PROVIDER_REASONS[chosen.providers[0]],
        *(
            f"{title} {row.version} fits this toolkit, these SMs and glibc"
            + ("." if row.conda else ". It comes from NVIDIA's own wheel.")
            for name, title in LIBRARIES.items()
            if (row := chosen.libraries.get(name))
        ),
    ]


def _gcc_reason(request: Request, gcc: str, pair: Pair | None) -> str:
    if request.gcc:
        return f"GCC {gcc} was asked for."
    liked = "prefers" if request.recipe.prefers.gcc and request.prefers(gcc) else "accepts"
    conditions = [f"the recipe {liked}"]
    if pair and pair.works:
        standards = " and ".join(f"C++{each}" for each in sorted(request.standards))
        conditions.append(f"was seen to work with this nvcc{f' as {standards}' if standards else ''}")
    elif pair:
        conditions.append("this nvcc permits" if pair.rejected else "has no known clash with this nvcc")
    failed = ", ".join(request.builder.failed_gccs)
    after = f", after GCC {failed} failed the probe on this machine" if failed else ""
    return f"GCC {gcc} is the newest that {' and '.join(conditions)}{after}."


def _pair_warnings(chosen: Fit) -> Iterator[str]:
    pair, version = chosen.pairs[0], chosen.toolkit.version
    if STANDARD_LIBRARY in pair.rejected:
        yield (
            f"nvcc {version} fails on GCC {pair.gcc}'s standard library under some C++ standards. "
            "State the recipe's in `cxx_standard`."
        )
    if headers := [f"<{part}>" for part in pair.rejected if part != STANDARD_LIBRARY]:
        fails = "fails" if pair.seen else "is likely to fail"
        yield f"With GCC {pair.gcc}, nvcc {version} {fails} on any CUDA file that includes {' or '.join(headers)}."


def _toolkit_warnings(request: Request, chosen: Fit) -> list[str]:
    version, given = chosen.toolkit.version, request.target.driver
    warnings = []
    if given is None:
        warnings.append(f"The target's driver is unknown. The result needs driver {_min_driver(chosen)} or newer.")
    elif given != request.driver:
        warnings.append(f"Driver {given} cannot drive all of these cards; planning for {request.driver}, their last.")
    if chosen.toolkit.driver is None:
        warnings.append(f"The driver of CUDA {version} is not confirmed, so no PTX is built.")
    elif not chosen.native:
        warnings.append(
            f"Driver {request.driver} runs CUDA {version} only through minor-version compatibility: no PTX is built, "
            "and kernels that are compiled at run time may fail."
        )
    if chosen.providers[0] == "apt" and chosen.toolkit.apt_differs:
        warnings.append(f"Debian's CUDA {version} is not quite NVIDIA's: {chosen.toolkit.apt_differs}.")
    if not chosen.usual:
        usual = request.recipe.prefers.toolkits
        warnings.append(f"{request.name} is known to compile with CUDA {usual}, and may not with {version}.")
    if not chosen.tested:
        warnings.append(f"NVIDIA does not ship CUDA {version} for glibc {request.glibc}; it is untested there.")
    return [*warnings, *_pair_warnings(chosen), *_card_warnings(request)]


def _card_warnings(request: Request) -> Iterator[str]:
    for sm in request.sms:
        first = request.catalog.toolkits_for(plain(sm))[0]
        given = request.target.driver
        if given and first.driver and numbers(given)[0] < numbers(first.driver)[0]:
            yield f"Driver {given} may not know SM {sm}, which came with CUDA {first.version} ({first.driver})."
        if plain(sm) in request.catalog.gpus.exact_only:
            yield f"SM {sm} is a Jetson's, which has an Arm CPU, and mlkiln builds for x86-64."


def _choose_sysroot(request: Request, chosen: Fit | None, reasons: list[str]) -> tuple[str, str]:
    """The sysroot, and the glibc floor of the result."""
    accepted = request.recipe.accepts.glibc
    known = [sysroot for sysroot in request.catalog.host.sysroots if within(sysroot, accepted)]
    usable = [sysroot for sysroot in known if request.glibc_has(sysroot)]
    if not usable:
        needed = known[0] if known else accepted
        raise NoSolution(
            f"{request.name} needs glibc {needed} or newer, and the {request.glibc_owner} has glibc {request.glibc}.",
            "Build and run in a container with a newer glibc.",
        )
    floors = [chosen.toolkit.glibc, *(row.glibc for row in chosen.libraries.values())] if chosen else []
    floor = max([usable[0], *floors], key=numbers)
    sysroot = next((each for each in usable if at_least(each, floor)), usable[-1])
    reasons.append(f"The sysroot is glibc {sysroot}, the oldest that the inputs allow, so that the result is portable.")
    return sysroot, max(sysroot, floor, key=numbers)


def nearest_python(pythons: list[str], wanted: str) -> str:
    return min(pythons, key=lambda each: abs(numbers(each)[-1] - numbers(wanted)[-1]))


def _choose_python(request: Request, reasons: list[str]) -> str:
    accepted = [python for python in request.catalog.host.python if within(python, request.recipe.accepts.python)]
    asked = request.target.python and major_minor(request.target.python)
    if not accepted:
        raise NoSolution(
            f"{request.name} accepts Python {request.recipe.accepts.python}, which mlkiln does not have.",
            "Widen `accepts.python` in the recipe.",
        )
    running = request.builder.python
    python = nearest_python(accepted, asked or running)
    if asked and asked != python:
        raise NoSolution(
            f"{request.name} cannot be built for Python {asked}, only for {', '.join(accepted)}.",
            f"Use --python {python}.",
        )
    if asked:
        reasons.append(f"Python {python} was asked for.")
    elif python == running:
        reasons.append(f"Python {python} is the one that runs mlkiln.")
    else:
        reasons.append(f"Python {python} is the nearest to the running {running} that the recipe accepts.")
    return python


def inherited_choice(loaded: LoadedRecipe, features: dict[str, bool], required: Plan) -> Choice:
    """A recipe that requires another takes all of that one's choices, so that the two cannot mismatch."""
    choice, accepts = required.choice, loaded.recipe.accepts
    versions = [("gcc", choice.gcc), ("python", choice.python), ("glibc", choice.glibc), *choice.libraries.items()]
    versions += [("cuda", choice.cuda.version)] if choice.cuda else []
    versions += [("sm", plain(sm)) for sm in choice.sms]
    misfits = [
        f"it accepts {name} {getattr(accepts, name)}, and {required.recipe} has {version}"
        for name, version in versions
        if not within(version, getattr(accepts, name))
    ]
    misfits += [
        f"it has the feature {name}, and {required.recipe} does not"
        for name in ("cuda", "cudnn", "nccl")
        if features.get(name) and not choice.features.get(name)
    ]
    if misfits:
        raise NoSolution(
            "\n  ".join([f"{loaded.name} cannot be built against {required.recipe}:", *misfits]),
            f"Build {required.recipe} with what both accept, by --cuda, --python or --arch.",
        )
    reason = f"The toolchain and the targets are those of {required.recipe}, which {loaded.name} requires."
    return choice.model_copy(
        update={
            "features": features,
            "cxx_standard": loaded.recipe.cxx_standard or choice.cxx_standard,
            "reasons": (reason, *choice.reasons),
        }
    )
