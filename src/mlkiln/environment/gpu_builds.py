"""The resolver's rules for a framework whose builds go by several names."""

import re
from collections.abc import Iterable

from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name

from mlkiln.base.resolution import Resolved
from mlkiln.base.versions import Numbers, numbers, release_of
from mlkiln.environment.constraints import Packages
from mlkiln.environment.question import Question
from mlkiln.environment.request import Request
from mlkiln.environment.spec import EnvironmentSpec, NamedRequirement
from mlkiln.frameworks.builds import is_for_the_cpu
from mlkiln.frameworks.library import framework_of, load_frameworks
from mlkiln.frameworks.model import Framework
from mlkiln.frameworks.select import running_gpu_builds
from mlkiln.inspection.model import is_for_the_gpu_by_name


def gpu_extras(framework: Framework, extras: Iterable[str]) -> list[re.Match[str]]:
    if framework.gpu_extras is None:
        return []
    matches = [re.fullmatch(framework.gpu_extras.names, canonicalize_name(extra)) for extra in sorted(extras)]
    return [match for match in matches if match]


def gpu_extra_lines(framework: Framework, spec: EnvironmentSpec) -> list[NamedRequirement]:
    """Return the lines that ask for the framework's GPU build by an extra."""
    lines = [line for line in spec.requirements if framework.is_distribution(line.name)]
    return [line for line in lines if gpu_extras(framework, line.requirement.extras)]


def fitness_for_the_gpu(framework: Framework, name: str, version: str) -> tuple[bool, bool, bool, Numbers]:
    """Rank one of a framework's distributions, to tell which of them holds the build that counts."""
    return (
        not is_for_the_cpu(framework, name, version),
        framework.has_gpu_builds(name) or "+" in version,
        is_for_the_gpu_by_name(name),
        numbers(release_of(version) or "0"),
    )


class GpuBuilds:
    def __init__(self, request: Request, question: Question) -> None:
        self.warnings: list[str] = []  # on the last answer
        self._request = request
        self._question = question

    def take_ready_wheels(self, packages: Packages) -> bool:
        """Add a ready build where some package requires the framework by the name of its source."""
        spec = self._request.spec
        for package in packages.values():
            framework = framework_of(package.name)
            if framework is None or package.name not in framework.without_wheels or package.wheels or package.url:
                continue
            if package.name in self._request.names or spec.requires_hashes or spec.formats.needs_source(package.name):
                continue
            if not self._request.target.sms:
                continue
            releases = SpecifierSet(f"<={package.version}")
            for build in running_gpu_builds(framework, self._request.target, self._request.glibc, releases)[:1]:
                requirement = f"{build.name}{releases}"
                if requirement not in self._question.added:
                    self._question.added[requirement] = f"It is {package.name}, ready built."
                    return True
        return False

    def without_twins(self, packages: Packages) -> dict[str, Resolved]:
        """Keep one of the distributions that install into the same folder, or one would overwrite the other."""
        kept = dict(packages)
        self.warnings = []
        for framework in load_frameworks().values():
            twins = [package for package in packages.values() if framework.is_distribution(package.name)]
            if framework.has_plugins or len(twins) < 2:
                continue
            best = max(twins, key=lambda twin: self._merit(framework, twin))
            for twin in twins:
                if twin is not best and not twin.url:
                    del kept[twin.name]
                    self.warnings.append(
                        f"{twin.name} is left out, since it would overwrite the files of {best.name} {best.version}, "
                        "which does its work too."
                    )
        return kept

    def _merit(self, framework: Framework, twin: Resolved) -> tuple[object, ...]:
        return bool(twin.url), bool(twin.wheels), *fitness_for_the_gpu(framework, twin.name, twin.version)
