"""Chooses the toolkit, compiler, sysroot and Python."""

from mlkiln.base.errors import BadInput, NoSolution
from mlkiln.base.invocation import invocation
from mlkiln.base.versions import at_least, major_minor, numbers, within
from mlkiln.catalog.model import ProviderName
from mlkiln.catalog.sm import plain
from mlkiln.machine.model import BASELINE_CPU
from mlkiln.plan.fit import Fit, Request, fit
from mlkiln.plan.model import Choice, CudaChoice, Plan
from mlkiln.plan.reasons import (
    PROVIDER_REASONS,
    cpu_reason,
    gcc_reason,
    glibc_warnings,
    python_reason,
    sysroot_reason,
    toolkit_reasons,
    toolkit_warnings,
)
from mlkiln.plan.refusal import Conflict, gcc_refusal, refusal, sms_refusal
from mlkiln.recipe.library import LoadedRecipe

_MOST_OTHER_TOOLKITS = 4


class RankedToolkit(CudaChoice):
    """The chosen toolkit until it is locked, with what to try if it cannot be had or does not work."""

    others: tuple[CudaChoice, ...] = ()
    other_gccs: tuple[str, ...] = ()  # best first, should the chosen one fail the probe


def with_provider(choice: Choice, toolkit: CudaChoice, provider: ProviderName) -> Choice:
    """Return the choice with the provider that delivered its toolkit, and with the reason to match."""
    home = toolkit.home if provider == "local" else None
    reasons = list(choice.reasons)
    planned = PROVIDER_REASONS[toolkit.provider]
    if planned in reasons:
        reasons[reasons.index(planned)] = PROVIDER_REASONS[provider]
    cuda = CudaChoice(version=toolkit.version, providers=(provider,), home=home)
    return choice.model_copy(update={"cuda": cuda, "reasons": tuple(reasons)})


def resolve(request: Request) -> Choice:
    """Choose a toolchain for the request, or raise NoSolution."""
    if not request.gccs:
        raise gcc_refusal(request)
    if not request.features.get("cuda"):
        return _choose_host_toolchain(request, chosen=None)
    chosen, *others = _fitting_toolkits(request)
    choice = _choose_host_toolchain(request, chosen)
    return choice.model_copy(
        update={
            "sms": request.sms,
            "ptx": request.target.ptx if chosen.runs_natively else (),
            "cuda": _ranked_toolkit(chosen, others),
            "libraries": {name: library.version for name, library in chosen.libraries.items()},
            "min_driver": chosen.min_driver,
            "reasons": (*toolkit_reasons(request, chosen), *choice.reasons),
            "warnings": (*toolkit_warnings(request, chosen), *choice.warnings),
        }
    )


def _fitting_toolkits(request: Request) -> list[Fit]:
    """List the toolkits that fit, best first. Raise an error if there is none."""
    if not request.sms:
        detect = invocation("detect --save gpu-node.yaml")
        raise BadInput(
            "No GPU is visible and none was named, so there is no architecture to build for.",
            "Name the GPU with --arch, for example --arch P100 or --arch 6.0.",
            f"Or run `{detect}` on a GPU node, and pass --target gpu-node.yaml here.",
        )
    if request.sms_outside_recipe:
        raise sms_refusal(request, request.sms_outside_recipe)
    fits = [fit(toolkit, request) for toolkit in request.catalog.toolkits]
    fitting = [candidate for candidate in fits if not candidate.obstacles]
    if not fitting:
        raise refusal(request, fits)
    return sorted(fitting, key=lambda candidate: candidate.rank, reverse=True)


def _ranked_toolkit(chosen: Fit, others: list[Fit]) -> RankedToolkit:
    # If one download fails, one from another provider is likelier to work, so those come first.
    others = sorted(others, key=lambda other: set(other.providers) <= set(chosen.providers))
    fallbacks = []
    for other in others[:_MOST_OTHER_TOOLKITS]:
        fallbacks.append(CudaChoice(version=other.toolkit.version, providers=other.providers))
    home = None
    if chosen.local and "local" in chosen.providers:
        home = chosen.local.home
    return RankedToolkit(
        version=chosen.toolkit.version,
        providers=chosen.providers,
        home=home,
        others=tuple(fallbacks),
        other_gccs=tuple(pair.gcc for pair in chosen.pairs[1:] if not pair.rejected),
    )


def _choose_host_toolchain(request: Request, chosen: Fit | None) -> Choice:
    """Choose everything but CUDA, to go with the chosen toolkit if there is one."""
    pair = None
    gcc = request.gccs[0]
    if chosen:
        pair = chosen.pairs[0]
        gcc = pair.gcc
    sysroot, glibc = _choose_sysroot(request, chosen)
    cpu = request.target.cpu or BASELINE_CPU
    python = _choose_python(request)
    return Choice(
        features=request.features,
        gcc=gcc,
        cxx_standard=request.recipe.cxx_standard,
        sysroot=sysroot,
        glibc=glibc,
        cpu=cpu,
        python=python,
        reasons=(
            gcc_reason(request, gcc, pair),
            sysroot_reason(sysroot),
            cpu_reason(request, cpu),
            python_reason(request, python),
        ),
        warnings=tuple(glibc_warnings(request, glibc)),
    )


def _choose_sysroot(request: Request, chosen: Fit | None) -> tuple[str, str]:
    """Return the oldest sysroot that the inputs allow, and the glibc floor of the result."""
    usable = _usable_sysroots(request)
    floors = [usable[0]]
    if chosen:
        floors.append(chosen.toolkit.glibc)
        for library in chosen.libraries.values():
            floors.append(library.glibc)
    floor = max(floors, key=numbers)
    for sysroot in usable:
        if at_least(sysroot, floor):
            return sysroot, max(sysroot, floor, key=numbers)
    return usable[-1], floor


def _usable_sysroots(request: Request) -> list[str]:
    """List the sysroots that the recipe accepts and that both machines can run, oldest first."""
    accepted_range = request.recipe.accepts.glibc
    accepted = [sysroot for sysroot in request.catalog.host.sysroots if within(sysroot, accepted_range)]
    usable = [sysroot for sysroot in accepted if request.glibc_has(sysroot)]
    if not usable:
        needed = accepted[0] if accepted else accepted_range
        raise NoSolution(
            f"{request.name} needs glibc {needed} or newer, and the {request.glibc_owner} has glibc {request.glibc}.",
            "Build and run in a container with a newer glibc.",
        )
    return usable


def nearest_python(pythons: list[str], wanted: str) -> str:
    return min(pythons, key=lambda python: abs(numbers(python)[-1] - numbers(wanted)[-1]))


def _choose_python(request: Request) -> str:
    accepted = [python for python in request.catalog.host.python if within(python, request.recipe.accepts.python)]
    if not accepted:
        raise NoSolution(
            f"{request.name} accepts Python {request.recipe.accepts.python}, which mlkiln does not have.",
            "Widen `accepts.python` in the recipe.",
        )
    if not request.target.python:
        return nearest_python(accepted, request.builder.python)
    asked = major_minor(request.target.python)
    nearest = nearest_python(accepted, asked)
    if nearest != asked:
        raise NoSolution(
            f"{request.name} cannot be built for Python {asked}, only for {', '.join(accepted)}.",
            f"Use --python {nearest}.",
        )
    return asked


def inherited_choice(loaded: LoadedRecipe, features: dict[str, bool], required: Plan) -> Choice:
    """Give a recipe all the choices of the one that it requires, so that the two cannot mismatch."""
    mismatches = _mismatches(loaded, features, required)
    if mismatches:
        raise Conflict(
            f"{loaded.name} cannot be built against {required.recipe}:",
            f"Build {required.recipe} with versions that both recipes accept, by --cuda, --python or --arch.",
            facts=mismatches,
        )
    choice = required.choice
    reason = f"The toolchain and the targets are those of {required.recipe}, which {loaded.name} requires."
    return choice.model_copy(
        update={
            "features": features,
            "cxx_standard": loaded.recipe.cxx_standard or choice.cxx_standard,
            "reasons": (reason, *choice.reasons),
        }
    )


def _mismatches(loaded: LoadedRecipe, features: dict[str, bool], required: Plan) -> list[str]:
    """List what keeps a recipe from taking the choices of the one that it requires."""
    mismatches = []
    for key, version in _chosen_versions(required.choice):
        accepted = getattr(loaded.recipe.accepts, key)
        if not within(version, accepted):
            mismatches.append(f"it accepts {key} {accepted}, and {required.recipe} has {version}")
    for name in ("cuda", "cudnn", "nccl"):
        if features.get(name) and not required.choice.features.get(name):
            mismatches.append(f"it has the feature {name}, and {required.recipe} does not")
    return mismatches


def _chosen_versions(choice: Choice) -> list[tuple[str, str]]:
    """List the chosen versions, each with the key of `accepts` that limits it."""
    versions = [("gcc", choice.gcc), ("python", choice.python), ("glibc", choice.glibc)]
    versions += choice.libraries.items()
    if choice.cuda:
        versions.append(("cuda", choice.cuda.version))
    for sm in choice.sms:
        versions.append(("sm", plain(sm)))
    return versions
