"""Asks the registries for the exact files of a plan."""

import logging
from collections.abc import Callable, Mapping
from functools import partial
from typing import TypeVar

from mlkiln.base.artifact import Artifact
from mlkiln.base.errors import MissingInputs, Unavailable
from mlkiln.catalog.model import load_catalog
from mlkiln.fetch.supplier import Supplier
from mlkiln.fetch.toolchain import libraries, licenses
from mlkiln.fetch.toolchain.providers import provider
from mlkiln.lock.model import LOCK, Lock, provided_framework
from mlkiln.lock.replay import read_lock, with_local_toolkit
from mlkiln.plan.model import Choice, CudaChoice, Plan
from mlkiln.plan.resolve import RankedToolkit, with_provider

log = logging.getLogger(__name__)

Name = TypeVar("Name", bound=str)
Pin = Callable[[], list[Artifact]]
Ensure = Callable[[list[Artifact]], None]

HOST_PACKAGES = ("pip >=22.3", "libstdcxx-ng")  # beside every Python from conda-forge
_OWN_SOURCE = "If you have the source, as a folder or an archive, name it with --source."
_GO_ONLINE = (
    "Run `mlkiln build --until fetch` with these flags on a machine that has the network and sees this MLKILN_HOME. "
    "docs/how-to/offline.md shows how to carry the inputs over instead."
)


def make_lock(plan: Plan, supplier: Supplier, *, download: bool) -> Lock:
    """With `download`, every input is in MLKILN_HOME afterwards. Whatever cannot be had is named in one error."""

    def ensure(artifacts: list[Artifact]) -> None:
        if download:
            licenses.accept_before_download(artifacts, supplier, by_flag=plan.accept_licenses)
            supplier.ensure(artifacts)

    required = _lock_required(plan, supplier, download)
    if required:
        choice = plan.choice.model_copy(update={"cuda": required.plan.choice.cuda})
        plan = plan.model_copy(update={"choice": choice})
    elif download:
        _ask_for_licenses(plan, supplier)
    missing = MissingInputs()
    sources = dict(plan.sources)
    for name, source in plan.sources.items():
        with missing.noted(_OWN_SOURCE if name == "main" else ""):
            if source.artifact.kind == "git":
                sources[name] = source.model_copy(update={"artifact": supplier.pin_commit(source.artifact)})
            ensure([sources[name].artifact])
    with missing.noted():
        ensure([plan.prebuilt.given_wheel] if plan.prebuilt else [])
    plan = plan.model_copy(update={"sources": sources})

    packages = _inherited_packages(plan, required) if required else {}
    with missing.noted():
        ensure([artifact for group in packages.values() for artifact in group])
    if plan.choice.cuda and "cuda" not in packages:
        with missing.noted(_own_toolkit(plan.toolkit)):
            plan, packages["cuda"] = _pin_toolkit(plan, supplier, ensure)
    for name in plan.choice.libraries:
        if name not in packages:
            with missing.noted():
                packages[name] = _pin_library(name, plan, supplier, ensure)
    for role, pin in _pins(plan, required, supplier).items():
        if role not in packages:
            with missing.noted():
                packages[role] = pin()
                ensure(packages[role])
    if supplier.offline:
        missing.raise_if_any(f"{plan.recipe} needs these inputs, which cannot be had offline:", _GO_ONLINE)
    missing.raise_if_any(f"{plan.recipe} needs these inputs, which cannot be had:")
    return Lock(plan=plan, packages=packages, required=required)


def _lock_required(plan: Plan, supplier: Supplier, download: bool) -> Lock | None:
    if plan.against:
        return with_local_toolkit(
            read_lock(plan.against / LOCK), plan.toolkit.home if plan.choice.cuda else None, supplier
        )
    if plan.required is None:
        return None
    required = plan.required.model_copy(update={"accept_licenses": plan.accept_licenses})
    return make_lock(required, supplier, download=download)


def _inherited_packages(plan: Plan, required: Lock) -> dict[str, list[Artifact]]:
    """The very same files, for every role to which the recipe adds nothing."""
    own, theirs = plan.settings.needs, required.plan.settings.needs
    differs = {
        "cuda": set(own.cuda) != set(theirs.cuda),
        "host": own.conda != theirs.conda,
        "python": own.pypi != theirs.pypi,
        "checks": own.checks != theirs.checks,
    }
    return {role: artifacts for role, artifacts in required.packages.items() if not differs.get(role)}


def pin_gcc(gcc: str, choice: Choice, supplier: Supplier) -> list[Artifact]:
    specs = (f"gxx_impl_linux-64 {gcc}.*", f"sysroot_linux-64 {choice.sysroot}.*", "binutils_impl_linux-64")
    return supplier.solve_conda(specs, choice.glibc)


def _pins(plan: Plan, required: Lock | None, supplier: Supplier) -> dict[str, Pin]:
    """Return how to pin each role."""
    choice, needs = plan.choice, plan.settings.needs

    def conda(*specs: str) -> Pin:
        return partial(supplier.solve_conda, specs, choice.glibc)

    def pypi(wanted: dict[str, str]) -> Pin:
        requirements = [name if specifier == "*" else name + specifier for name, specifier in sorted(wanted.items())]
        return partial(supplier.solve_pypi, requirements, choice.glibc, choice.python, provided)

    # A recipe that requires another names its packages itself.
    provided = provided_framework(plan, required if plan.inferred else None)
    recipe_libraries = (f"{name} {spec}".strip() for name, spec in sorted(needs.conda.items()))
    pins: dict[str, Pin] = {
        "gcc": partial(pin_gcc, choice.gcc, choice, supplier),
        "tools": conda(*load_catalog().host.tools),
        "host": conda(f"python {choice.python}.*", *HOST_PACKAGES, *recipe_libraries),
        "python": pypi({"cmake": "<4", "ninja": ""} | needs.pypi),
        "checks": pypi(needs.checks),
    }
    dependency = plan.prebuilt
    if dependency:
        # For its own glibc, whatever the target's, so that these gigabytes are fetched once.
        abi = dependency.given_abi
        pins[dependency.name] = partial(supplier.solve_pypi, dependency.requires, abi.glibc, abi.python)
    return pins


def _pin_toolkit(plan: Plan, supplier: Supplier, ensure: Ensure) -> tuple[Plan, list[Artifact]]:
    """Tries the providers of the planned version in turn. Another version is never substituted."""
    cuda = plan.toolkit
    pins = {name: partial(provider(name).pin, plan, supplier) for name in cuda.providers}
    name, artifacts = _first_obtainable(f"CUDA {cuda.version}", pins, ensure, _other_toolkits(cuda))
    return plan.model_copy(update={"choice": with_provider(plan.choice, cuda, name)}), artifacts


def _pin_library(name: str, plan: Plan, supplier: Supplier, ensure: Ensure) -> list[Artifact]:
    pins = {origin: partial(libraries.pin, name, origin, plan, supplier) for origin in libraries.origins(name, plan)}
    advice = f"--without {name} builds without it."
    return _first_obtainable(f"{name} {plan.choice.libraries[name]}", pins, ensure, advice)[1]


def _first_obtainable(what: str, pins: Mapping[Name, Pin], ensure: Ensure, advice: str) -> tuple[Name, list[Artifact]]:
    missing = MissingInputs()
    for position, (name, pin) in enumerate(pins.items(), start=1):
        with missing.noted():
            try:
                artifacts = pin()
                ensure(artifacts)
            except Unavailable as error:
                if position < len(pins):
                    log.info("%s cannot be had from %s: %s", what, name, error.message.splitlines()[0])
                raise
            return name, artifacts
    missing.raise_if_any(f"{what}, from {' or '.join(pins)}:", advice)
    raise AssertionError("the catalog has a source for all that a plan names")


def _own_toolkit(cuda: CudaChoice) -> str:
    return f"If you have CUDA {cuda.version}, as a module or a folder, name it with --cuda-home."


def _other_toolkits(cuda: CudaChoice) -> str:
    others = cuda.others if isinstance(cuda, RankedToolkit) else ()
    flags = [f"--cuda {other.version} ({' or '.join(other.providers)})" for other in others]
    return f"These toolkits fit too: {', '.join(flags)}." if flags else ""


def _ask_for_licenses(plan: Plan, supplier: Supplier) -> None:
    """First of all, where NVIDIA's own files are the first choice: nobody should find a prompt after a long wait."""
    files = [
        file
        for name in plan.choice.libraries
        if libraries.origins(name, plan)[0] == "archive"
        for file in libraries.pin(name, "archive", plan, supplier)
    ]
    has_installer = bool(plan.choice.cuda) and plan.toolkit.provider == "runfile"
    files += provider("runfile").pin(plan, supplier) if has_installer else []
    missing = MissingInputs()
    with missing.noted():
        licenses.accept_before_download(files, supplier, by_flag=plan.accept_licenses)
    instead = (_own_toolkit(plan.toolkit), _other_toolkits(plan.toolkit)) if has_installer else ()
    missing.raise_if_any(f"{plan.recipe} needs:", *instead)
