"""Finds conda-forge's packages for the libraries that a wheel links, and neither holds nor requires."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace

from mlkiln.base.versions import major_minor, numbers, within
from mlkiln.catalog.environments import load_environment_data
from mlkiln.catalog.run_time import CUDNN, releases_with_the_cards
from mlkiln.frameworks.library import framework_of, load_frameworks
from mlkiln.inspection.model import Facts
from mlkiln.lock.environment import Environment
from mlkiln.machine.model import Target

_OF_NVIDIA = ("libcu", "libnccl", "libnv")
_FIRST_CUDA_IN_PARTS = 12  # before it, conda-forge has one package for the whole toolkit


def lacking_libraries(environment: Environment, wheels: Mapping[str, Facts]) -> dict[str, list[str]]:
    """Return conda's specs, by the name of the requested member that needs them."""
    lacking = {}
    for member in environment.members:
        facts = wheels.get(member.name)
        if facts is None or not (member.is_requested or facts.framework) or _takes_its_frameworks_libraries(facts):
            continue
        if _gets_a_runtime(facts, environment):
            others = [library for library in facts.target_supplies if not library.startswith(_OF_NVIDIA)]
            facts = replace(facts, target_supplies=tuple(others))
        specs = sorted(set(_specs(facts, environment.target)))
        if specs:
            lacking[member.name] = specs
    return lacking


def _takes_its_frameworks_libraries(facts: Facts) -> bool:
    runtimes = {library for library in facts.target_supplies if library.startswith("libcudart.so")}
    is_for_several_toolkits = bool(facts.alternatives) or len(runtimes) > 1
    brings_its_own = any(framework and not framework.run_time for framework in map(framework_of, facts.requires))
    return is_for_several_toolkits or facts.extends is not None or brings_its_own


def _gets_a_runtime(facts: Facts, environment: Environment) -> bool:
    """Tell a framework that is given NVIDIA's libraries when it is imported, or a package that requires one."""
    frameworks = [framework_of(name) for name in facts.requires]
    frameworks.append(load_frameworks().get(facts.framework or ""))
    on_the_gpu = {use.name for use in environment.frameworks if use.uses_gpu}
    return any(framework and framework.run_time and framework.package in on_the_gpu for framework in frameworks)


def _specs(facts: Facts, target: Target) -> Iterator[str]:
    cuda = facts.cuda or "0"
    for library in facts.target_supplies:
        for row in load_environment_data().libraries:
            match = re.fullmatch(row.names, library)
            if match is None or not within(cuda, row.cuda):
                continue
            for spec in row.conda:
                yield limited_to_these_cards(match.expand(spec), cuda, target)
            # The solver would take the newest CUDA, which the target's driver may not run.
            if "." in cuda and library.startswith(_OF_NVIDIA):
                package = "cuda-version" if numbers(cuda)[0] >= _FIRST_CUDA_IN_PARTS else "cudatoolkit"
                yield f"{package} {major_minor(cuda)}.*"


def limited_to_these_cards(spec: str, cuda: str, target: Target) -> str:
    """Hold a spec of cuDNN to the last release that has all of the target's cards."""
    last = None
    for row in releases_with_the_cards(CUDNN, target.sms):
        is_of_the_spec = row.conda and spec == f"cudnn {numbers(row.version)[0]}.*"
        if is_of_the_spec and within(cuda, row.cuda):
            last = row.version
    if last is None:
        return spec
    return f"{spec},<{last}.999"
