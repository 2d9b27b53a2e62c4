"""Asks the registries for the exact files of a plan."""

import logging
from collections.abc import Callable, Mapping
from functools import partial
from itertools import chain
from typing import TypeVar

from mlkiln.base.artifact import Artifact
from mlkiln.base.errors import MissingInputs, Unavailable
from mlkiln.base.invocation import invocation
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

_OWN_SOURCE_ADVICE = "If you have the source, as a folder or an archive, name it with --source."


def make_lock(plan: Plan, supplier: Supplier, *, download: bool) -> Lock:
    """Pin every input of a plan. Whatever cannot be had is named in one error.

    With `download`, every input is in MLKILN_HOME afterwards.
    """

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
    plan = _pin_sources(plan, supplier, ensure, missing)
    if plan.prebuilt:
        with missing.noted():
            ensure([plan.prebuilt.given_wheel])

    packages: dict[str, list[Artifact]] = {}
    if required:
        packages = _inherited_packages(plan, required)
        with missing.noted():
            ensure(list(chain.from_iterable(packages.values())))
    if plan.choice.cuda and "cuda" not in packages:
        with missing.noted(_own_toolkit_advice(plan.toolkit)):
            plan, toolkit_files = _pin_toolkit(plan, supplier, ensure)
            packages["cuda"] = toolkit_files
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
        missing.raise_if_any(f"{plan.recipe} needs these inputs, which cannot be had offline:", _go_online_advice())
    else:
        missing.raise_if_any(f"{plan.recipe} needs these inputs, which cannot be had:")
    return Lock(plan=plan, packages=packages, required=required)


def with_checks_of(plan: Plan, lock: Lock, supplier: Supplier) -> Lock:
    """Return the lock with what the checks take from the plan: their scripts and packages, and the dependency."""
    old = lock.plan
    roles = []
    if plan.settings.needs.checks != old.settings.needs.checks:
        roles.append("checks")
    if plan.prebuilt and old.prebuilt and plan.prebuilt.requires != old.prebuilt.requires:
        roles.append(plan.prebuilt.name)
    pins = _pins(plan, lock.required, supplier)
    packages = lock.packages | {role: pins[role]() for role in roles}
    changes = {"checks": plan.checks, "settings": plan.settings, "dependency": plan.dependency}
    return lock.model_copy(update={"plan": old.model_copy(update=changes), "packages": packages})


def _lock_required(plan: Plan, supplier: Supplier, download: bool) -> Lock | None:
    """Return the lock of the recipe that the plan requires: that of a finished build, or else a new one."""
    if plan.against:
        finished = read_lock(plan.against / LOCK)
        cuda_home = plan.toolkit.home if plan.choice.cuda else None
        return with_local_toolkit(finished, cuda_home, supplier)
    if plan.required is None:
        return None
    required = plan.required.model_copy(update={"accept_licenses": plan.accept_licenses})
    return make_lock(required, supplier, download=download)


def _pin_sources(plan: Plan, supplier: Supplier, ensure: Ensure, missing: MissingInputs) -> Plan:
    """Return the plan with a checksum for each git source. Sources that cannot be had are noted in `missing`."""
    sources = dict(plan.sources)
    for name, source in plan.sources.items():
        advice = _OWN_SOURCE_ADVICE if name == "main" else ""
        with missing.noted(advice):
            if source.artifact.kind == "git":
                sources[name] = source.model_copy(update={"artifact": supplier.pin_commit(source.artifact)})
            ensure([sources[name].artifact])
    return plan.model_copy(update={"sources": sources})


def _inherited_packages(plan: Plan, required: Lock) -> dict[str, list[Artifact]]:
    """Return the required lock's very same files, for every role to which this recipe adds nothing."""
    own = plan.settings.needs
    theirs = required.plan.settings.needs
    packages = dict(required.packages)
    if set(own.cuda) != set(theirs.cuda):
        packages.pop("cuda", None)
    if own.conda != theirs.conda:
        packages.pop("host", None)
    if own.pypi != theirs.pypi:
        packages.pop("python", None)
    if own.checks != theirs.checks:
        packages.pop("checks", None)
    return packages


def pin_gcc(gcc: str, choice: Choice, supplier: Supplier) -> list[Artifact]:
    specs = (f"gxx_impl_linux-64 {gcc}.*", f"sysroot_linux-64 {choice.sysroot}.*", "binutils_impl_linux-64")
    return supplier.solve_conda(specs, choice.glibc)


def _pins(plan: Plan, required: Lock | None, supplier: Supplier) -> dict[str, Pin]:
    """Return how to pin each role."""
    choice = plan.choice
    needs = plan.settings.needs
    # A recipe that requires another names its packages itself.
    provided = provided_framework(plan, required if plan.inferred else None)

    def conda(*specs: str) -> Pin:
        return partial(supplier.solve_conda, specs, choice.glibc)

    def pypi(wanted: dict[str, str]) -> Pin:
        return partial(supplier.solve_pypi, as_requirements(wanted), choice.glibc, choice.python, provided)

    recipe_libraries = [f"{name} {spec}".strip() for name, spec in sorted(needs.conda.items())]
    pins: dict[str, Pin] = {
        "gcc": partial(pin_gcc, choice.gcc, choice, supplier),
        "tools": conda(*load_catalog().host.tools),
        "host": conda(*python_specs(choice.python), *recipe_libraries),
        "python": pypi({"cmake": "<4", "ninja": ""} | needs.pypi),
        "checks": pypi(needs.checks),
    }
    dependency = plan.prebuilt
    if dependency:
        # For its own glibc, whatever the target's, so that these gigabytes are fetched once.
        abi = dependency.given_abi
        pins[dependency.name] = partial(supplier.solve_pypi, dependency.requires, abi.glibc, abi.python)
    return pins


def as_requirements(specifiers: Mapping[str, str]) -> list[str]:
    requirements = []
    for name, specifier in sorted(specifiers.items()):
        if specifier == "*":
            requirements.append(name)
        else:
            requirements.append(name + specifier)
    return requirements


def _pin_toolkit(plan: Plan, supplier: Supplier, ensure: Ensure) -> tuple[Plan, list[Artifact]]:
    """Try the providers of the planned version in turn, and return the plan with the first that has it, and its files.

    Another version is never substituted.
    """
    cuda = plan.toolkit
    pins = {name: partial(provider(name).pin, plan, supplier) for name in cuda.providers}
    name, artifacts = _first_obtainable(f"CUDA {cuda.version}", pins, ensure, _other_toolkits_advice(cuda))
    return plan.model_copy(update={"choice": with_provider(plan.choice, cuda, name)}), artifacts


def _pin_library(name: str, plan: Plan, supplier: Supplier, ensure: Ensure) -> list[Artifact]:
    pins = {origin: partial(libraries.pin, name, origin, plan, supplier) for origin in libraries.origins(name, plan)}
    advice = f"--without {name} builds without it."
    _, artifacts = _first_obtainable(f"{name} {plan.choice.libraries[name]}", pins, ensure, advice)
    return artifacts


def _first_obtainable(what: str, pins: Mapping[Name, Pin], ensure: Ensure, advice: str) -> tuple[Name, list[Artifact]]:
    """Return the first origin whose files can be had, and those files."""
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
    origins = " or ".join(pins)
    missing.raise_if_any(f"{what}, from {origins}:", advice)
    raise AssertionError("the catalog has a source for all that a plan names")


def _own_toolkit_advice(cuda: CudaChoice) -> str:
    return f"If you have CUDA {cuda.version}, as a module or a folder, name it with --cuda-home."


def _other_toolkits_advice(cuda: CudaChoice) -> str:
    if not (isinstance(cuda, RankedToolkit) and cuda.others):
        return ""
    flags = []
    for other in cuda.others:
        providers = " or ".join(other.providers)
        flags.append(f"--cuda {other.version} ({providers})")
    return f"These toolkits fit too: {', '.join(flags)}."


def _go_online_advice() -> str:
    return (
        f"Run `{invocation('build --until fetch')}` with these flags on a machine that has the network and sees this "
        "MLKILN_HOME. docs/how-to/offline.md shows how to carry the inputs over instead."
    )


def _ask_for_licenses(plan: Plan, supplier: Supplier) -> None:
    """Have NVIDIA's licences accepted where its own files are the first choice.

    This comes before any download, since nobody should find a prompt after a long wait.
    """
    files = []
    for name in plan.choice.libraries:
        if libraries.origins(name, plan)[0] == "archive":
            files += libraries.pin(name, "archive", plan, supplier)
    alternatives = []
    if plan.choice.cuda and plan.toolkit.provider == "runfile":
        files += provider("runfile").pin(plan, supplier)
        alternatives = [_own_toolkit_advice(plan.toolkit), _other_toolkits_advice(plan.toolkit)]
    missing = MissingInputs()
    with missing.noted():
        licenses.accept_before_download(files, supplier, by_flag=plan.accept_licenses)
    missing.raise_if_any(f"{plan.recipe} needs:", *alternatives)


def python_specs(python: str) -> list[str]:
    """Return conda-forge's specs for a Python and what goes beside it. pip 21.3 is the last for 3.6."""
    return [f"python {python}.*", "pip >=21.3" if python == "3.6" else "pip >=22.3", "libstdcxx-ng"]
