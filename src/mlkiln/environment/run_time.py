"""Pins NVIDIA's libraries for each framework that opens them when it runs, and does not bring them.

They are no members of the environment, so that each framework can have its own CUDA. A member that has one serves.
"""

import logging
from collections.abc import Sequence
from dataclasses import dataclass

from packaging.specifiers import SpecifierSet

from mlkiln.base.artifact import Artifact
from mlkiln.base.errors import MlkilnError, Unavailable
from mlkiln.base.versions import major_minor, numbers, within
from mlkiln.catalog.run_time import (
    CUDNN,
    PTXAS,
    RunTimeToolkit,
    cuda_to_supply,
    last_cudnn,
    load_run_time_data,
    releases_with_the_cards,
    run_time_toolkit,
    up_to,
)
from mlkiln.environment.libraries import limited_to_these_cards
from mlkiln.environment.spec import CudaLines, EnvironmentSpec
from mlkiln.fetch.supplier import Supplier
from mlkiln.frameworks.library import framework_of
from mlkiln.lock.environment import Environment, FrameworkUse, Runtime
from mlkiln.machine.model import Target

log = logging.getLogger(__name__)

_FIRST_CUDA_IN_PARTS = 12  # conda-forge's `cudatoolkit` ends before it


@dataclass(frozen=True)
class _Needs:
    use: FrameworkUse
    cuda: str
    cudnn: str  # the oldest
    toolkit: RunTimeToolkit
    parts: Sequence[str]


def lock_runtimes(environment: Environment, listed: CudaLines, supplier: Supplier) -> dict[str, Runtime]:
    runtimes = {}
    for needs in _needs_of(environment.frameworks):
        log.info("Finding the libraries of CUDA %s for %s", needs.cuda, needs.use.member)
        try:
            runtimes[needs.use.name] = _runtime(needs, environment, listed, supplier)
        except Unavailable as error:
            raise Unavailable(
                f"{needs.use.member} needs NVIDIA's libraries for the GPU, and they cannot be had. {error.message}",
                *error.suggestions,
                "Add an index or a mirror that has them, or list the framework's build for the CPU.",
            ) from None
    return runtimes


def lists_warnings(spec: EnvironmentSpec, uses: Sequence[FrameworkUse], target: Target, glibc: str) -> list[str]:
    """Return the list's warnings, with what becomes of its lines on CUDA if a framework needs such libraries."""
    listed = spec.cuda_lines
    all_needs = _needs_of(uses)
    if not all_needs:
        return spec.warnings
    warnings = [warning for warning in spec.warnings if warning not in listed.warnings]
    for needs in all_needs:
        if listed.toolkit and not listed.serve(needs.cuda):
            warnings.append(f"{needs.use.member} gets CUDA {needs.cuda}, since it does not work with the list's.")
        if listed.cudnn and CUDNN in needs.parts and not _fitting_cudnn(needs, target, glibc).contains(listed.cudnn):
            warnings.append(f"{needs.use.member} gets another cuDNN, since the list's does not fit it or the GPU.")
    return warnings


def _needs_of(uses: Sequence[FrameworkUse]) -> list[_Needs]:
    all_needs = []
    for use in uses:
        framework = framework_of(use.name)
        toolkit = run_time_toolkit(use.cuda or "0")
        if use.uses_gpu and use.cuda and toolkit and framework and framework.run_time:
            parts = [part for part in framework.run_time.parts_for(use.cuda) if toolkit.has(part)]
            all_needs.append(_Needs(use, use.cuda, use.cudnn or toolkit.cudnn, toolkit, parts))
    return all_needs


def _runtime(needs: _Needs, environment: Environment, listed: CudaLines, supplier: Supplier) -> Runtime:
    files = _from_conda_forge(needs, environment, listed, supplier)
    lacking = list(needs.parts)
    if files:
        lacking = [part for part in lacking if part == PTXAS]
    members = []
    cudnn = _fitting_cudnn(needs, environment.target, _glibc(environment))
    for part in list(lacking):
        member = environment.member(needs.toolkit.distribution(part))
        if member and (part != CUDNN or cudnn.contains(member.version)):
            members.append(member.name)
            lacking.remove(part)
    if lacking:
        wheels = supplier.solve_pypi(
            _requirements(lacking, needs, environment), _glibc(environment), environment.python
        )
        files += [wheel for wheel in wheels if wheel.name not in members and wheel.name != "cuda-toolkit"]
    return Runtime(
        libraries=tuple(needs.toolkit.library_names(needs.parts, needs.cudnn)),
        has_ptxas=PTXAS in needs.parts,
        members=tuple(members),
        files=tuple(files),
    )


def _from_conda_forge(needs: _Needs, environment: Environment, listed: CudaLines, supplier: Supplier) -> list[Artifact]:
    """Return the packages that the list names if they serve, else those of a toolkit that PyPI lacks, else none."""
    target = environment.target
    usual_cudnn = limited_to_these_cards(f"cudnn {numbers(needs.cudnn)[0]}.*", needs.cuda, target)
    usual_cudnn += f",>={needs.cudnn}"

    def solve(cuda: str, cudnn: str) -> list[Artifact]:
        specs = {"cudart": f"cudatoolkit {cuda}.*", CUDNN: cudnn, "nccl": "nccl"}
        return supplier.solve_conda([spec for part, spec in specs.items() if part in needs.parts], _glibc(environment))

    # conda-forge's cudatoolkit has CUPTI under the name of its own release.
    if listed.serve(needs.cuda) and numbers(needs.cuda)[0] < _FIRST_CUDA_IN_PARTS and "cupti" not in needs.parts:
        cudnn = usual_cudnn
        if listed.cudnn and _fitting_cudnn(needs, target, _glibc(environment)).contains(listed.cudnn):
            cudnn = f"cudnn {listed.cudnn}.*"
        try:
            return list(solve(str(listed.toolkit), cudnn))
        except MlkilnError:
            log.warning("conda-forge lacks the list's CUDA or cuDNN, so %s gets others that fit.", needs.use.member)
    if needs.toolkit.conda:
        return list(solve(needs.cuda, usual_cudnn))
    return []


def _requirements(parts: Sequence[str], needs: _Needs, environment: Environment) -> list[str]:
    """Ask for the parts of one release of the toolkit: that of the members, or else that which the build had."""
    sms = environment.target.sms
    requirements = []
    extras = []
    for part in parts:
        name = needs.toolkit.distribution(part)
        if part == CUDNN:
            requirements.append(f"{name}{_known_cudnn(needs, environment)}")
        elif load_run_time_data().parts[part].released_apart:
            known = [row for row in releases_with_the_cards(part, sms) if within(needs.cuda, row.cuda)]
            requirements.append(name + "".join(up_to(row.version) for row in known[-1:]))
        else:
            extras.append(part)
    if extras:
        release = cuda_to_supply(needs.cuda, sms) or needs.cuda
        runtime = environment.member(needs.toolkit.distribution("cudart"))
        if runtime:
            release = major_minor(runtime.version)
        oldest = str(needs.toolkit.wheels)
        release = max(release, oldest, key=numbers)
        # An older one of the same major serves where the newest has no wheels for the target's glibc.
        requirements.append(f"cuda-toolkit[{','.join(extras)}]>={oldest},{up_to(release)}")
    return requirements


def _fitting_cudnn(needs: _Needs, target: Target, glibc: str) -> SpecifierSet:
    """Return the releases that serve the build on the target."""
    releases = SpecifierSet(f">={major_minor(needs.cudnn)},{up_to(str(numbers(needs.cudnn)[0]))}")
    last = last_cudnn(target.sms, glibc)
    if last:
        releases &= up_to(last)
    return releases


def _known_cudnn(needs: _Needs, environment: Environment) -> SpecifierSet:
    """Narrow those to the ones that the tables know, since a later one may ask for a newer driver."""
    releases = _fitting_cudnn(needs, environment.target, _glibc(environment)) & f">={needs.cudnn}"
    rows = releases_with_the_cards(CUDNN, environment.target.sms)
    known = [row.version for row in rows if within(row.version, f">={needs.cudnn},<={numbers(needs.cudnn)[0]}")]
    if known:
        releases &= up_to(known[-1])
    return releases


def _glibc(environment: Environment) -> str:
    return environment.private_glibc or environment.glibc
