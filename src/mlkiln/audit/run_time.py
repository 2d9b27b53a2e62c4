"""Adds what a framework's files do not show: the libraries that it opens when it runs, and its plug-in for the GPU."""

from dataclasses import replace

from packaging.utils import canonicalize_name

from mlkiln.base.versions import release_of, within
from mlkiln.catalog.run_time import run_time_toolkit
from mlkiln.frameworks.builds import row_of
from mlkiln.frameworks.library import load_frameworks
from mlkiln.inspection.environment import Environment
from mlkiln.inspection.model import Facts


def with_opened_libraries(facts: Facts, environment: Environment) -> Facts:
    """Count among what the target must supply those libraries that the environment lacks."""
    framework = load_frameworks().get(facts.framework or "")
    if framework is None or framework.run_time is None or not facts.uses_cuda:
        return facts
    facts = replace(facts, opens_libraries=True)
    name = canonicalize_name(facts.name)
    row = row_of(framework.under(name), facts.version or "")
    cuda = facts.cuda or (row.cuda if row else None)
    toolkit = run_time_toolkit(cuda or "0")
    if cuda is None or toolkit is None or (framework.has_plugins and row is None):
        return facts
    run_time = framework.run_time
    parts = [part for part in run_time.parts_for(cuda) if part not in run_time.does_without]
    cudnn = facts.cudnn or (row.cudnn if row else None) or toolkit.cudnn
    finds_wheels = run_time.finds_wheels is not None and within(release_of(facts.version) or "0", run_time.finds_wheels)
    lacking = set(facts.target_supplies)
    for library in toolkit.library_names(parts, cudnn):
        is_in_a_wheel = finds_wheels and library in environment.libraries_by_name
        if not is_in_a_wheel and not any((folder / library).exists() for folder in environment.conda_libraries):
            lacking.add(library)
    return replace(facts, target_supplies=tuple(sorted(lacking)))


def has_a_gpu_plugin(facts: Facts, environment: Environment) -> bool:
    framework = load_frameworks().get(facts.framework or "")
    return bool(framework and framework.has_plugins and any(map(framework.has_gpu_builds, environment.packages)))
