"""Tells which line of a list would use the target's GPU."""

from packaging.specifiers import SpecifierSet

from mlkiln.base.versions import release_of
from mlkiln.frameworks.model import Framework
from mlkiln.frameworks.select import running_gpu_builds
from mlkiln.machine.model import Target


def way_to_the_gpu(framework: Framework, target: Target, glibc: str, version: str | None = None) -> str:
    """Return the advice as a sentence or two. It keeps to this release if that has a build that runs."""
    release = release_of(version)
    if release:
        builds = running_gpu_builds(framework, target, glibc, SpecifierSet(f"=={release}"))
        if builds:
            return _advice_to_list(framework, builds[0].name, f"=={release}")
    builds = running_gpu_builds(framework, target, glibc)
    if builds:
        return _advice_to_list(framework, builds[0].name, f"<={builds[0].version}")
    if not framework.gpu_distributions:
        return framework.elsewhere
    return f"No build of {framework.title} on PyPI runs on this GPU and driver. {framework.elsewhere}".strip()


def _advice_to_list(framework: Framework, distribution: str, releases: str) -> str:
    lines = f"`{framework.listed_as.get(distribution, distribution)}{releases}`"
    if framework.has_plugins and distribution not in framework.listed_as:
        lines = f"`{framework.package}` and {lines}"
    return f"To use the GPU, list {lines} instead."
