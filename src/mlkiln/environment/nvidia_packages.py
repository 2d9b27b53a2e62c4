"""The resolver's rules for the wheels of NVIDIA's libraries, whoever requires them."""

import re
from collections.abc import Iterator
from dataclasses import replace

from packaging.version import Version

from mlkiln.base.resolution import Query, Resolved
from mlkiln.base.versions import numbers
from mlkiln.catalog.model import load_catalog
from mlkiln.catalog.run_time import (
    CUDNN,
    holds_nvidias_libraries,
    last_cudnn,
    load_run_time_data,
    run_time_toolkit,
    up_to,
)
from mlkiln.catalog.sm import plain
from mlkiln.environment.constraints import Constraint, Packages
from mlkiln.environment.question import Question
from mlkiln.environment.wishes import Wishes
from mlkiln.frameworks.builds import pypi_builds, row_of
from mlkiln.frameworks.library import framework_of
from mlkiln.frameworks.model import Framework, OfficialBuild
from mlkiln.machine.model import Target
from mlkiln.machine.needs import Demands
from mlkiln.machine.verdict import judge

_CUDNN = re.compile(r"nvidia-cudnn-cu\d+")


def without_nvidias_sources(query: Query) -> Query:
    """Keep the resolver from the sdists of NVIDIA's libraries, none of which holds one."""
    data = load_run_time_data()
    names: set[str] = set()
    for toolkit in data.toolkits:
        if toolkit.wheels:
            names.update(toolkit.distribution(part) for part in data.parts)
    return replace(query, only_wheels=[*query.only_wheels, *sorted(names.difference(query.only_sources))])


class NvidiaPackages:
    def __init__(self, target: Target, question: Question, wishes: Wishes) -> None:
        self._target = target
        self._question = question
        self._wishes = wishes

    def agree(self, packages: Packages) -> bool:
        """Change the question where another release would serve better, and return whether it did."""
        for package in packages.values():
            if _is_a_placeholder(package):
                why = f"{package.name} {package.version} is a placeholder or a development release."
                constraint = Constraint(f"{package.name}>=1,!={package.version}", why)
                if constraint.requirement not in self._question.constraints:
                    self._question.add(constraint)
                    return True
        return any(self._wishes.adopt(constraint, packages) for constraint in self._limits_on_cudnn(packages))

    def warnings(self, packages: Packages) -> list[str]:
        """Name what this answer holds that cannot work on the target."""
        if not self._target.sms:
            return []
        warnings = []
        for framework, package, build in _builds_that_open_cudnn(packages):
            cudnn = _older_cudnn(build, packages)
            if cudnn:
                warnings.append(
                    f"{package.name} {package.version} needs cuDNN {build.cudnn}, and another package has "
                    f"{cudnn.version}. In a program that uses both, import {framework.top_module} first."
                )
        by_cuda: dict[int, Resolved] = {}
        for package in packages.values():
            major = _cuda_major(package)
            if major:
                by_cuda.setdefault(major, package)
        for major, package in by_cuda.items():
            obstacle = self._obstacle_to(major)
            if obstacle:
                users = self._question.index.users_of(package.name, self._question.query) or ["the list"]
                warnings.append(
                    f"{package.name}, which {', '.join(users)} asks for, cannot use the target's GPU. {obstacle}"
                )
        return warnings

    def _limits_on_cudnn(self, packages: Packages) -> Iterator[Constraint]:
        if not self._target.sms:
            return
        last = last_cudnn(self._target.sms, self._question.first.glibc)
        for name in packages:
            if last and _CUDNN.fullmatch(name):
                yield Constraint(f"{name}{up_to(last)}", "Later ones have dropped the GPU, or need a newer glibc.")
        for framework, package, build in _builds_that_open_cudnn(packages):
            toolkit = run_time_toolkit(str(build.cuda))
            if toolkit and toolkit.wheels and build.cudnn:
                needed = f"{toolkit.distribution(CUDNN)}>={build.cudnn},<{numbers(build.cudnn)[0] + 1}"
                yield Constraint(needed, f"{package.name} {package.version} needs that.")
            # A process has one cuDNN of each major release, which is that of the framework that it imports first.
            cudnn = _older_cudnn(build, packages)
            if cudnn:
                first = next(
                    row for row in pypi_builds(framework) if row.cudnn and _is_too_new_for(row.cudnn, cudnn.version)
                )
                why = f"Later ones do not work beside the cuDNN {cudnn.version} of another package."
                yield Constraint(f"{package.name}<{first.first}", why)

    def _obstacle_to(self, major: int) -> str:
        toolkits = [toolkit for toolkit in load_catalog().toolkits if numbers(toolkit.version)[0] == major]
        if not toolkits:
            return ""
        for sm in self._target.sms:
            if not any(plain(sm) in toolkit.sms for toolkit in toolkits):
                return f"CUDA {major} has no code for SM {sm}."
        machine = Target(gpus=self._target.gpus, driver=self._target.driver)
        for problem in judge(Demands(cuda=toolkits[0].version, uses_cuda=True), machine).problems:
            if problem.cause == "driver-too-old":
                return problem.message
        return ""


def _is_a_placeholder(package: Resolved) -> bool:
    if package.url or not holds_nvidias_libraries(package.name):
        return False
    version = Version(package.version)
    return version.is_devrelease or version.release[:2] == (0, 0)


def _cuda_major(package: Resolved) -> int | None:
    """Return the CUDA that one of NVIDIA's libraries is for. From 13 on, most names do not say it."""
    if not holds_nvidias_libraries(package.name):
        return None
    suffix = re.search(r"-cu(\d\d)$", package.name)
    if suffix:
        return int(suffix[1])
    for toolkit in load_run_time_data().toolkits:
        if toolkit.wheels and package.name == toolkit.distribution("cudart"):
            return Version(package.version).major
    return None


def _builds_that_open_cudnn(packages: Packages) -> Iterator[tuple[Framework, Resolved, OfficialBuild]]:
    for package in packages.values():
        framework = framework_of(package.name)
        if framework and framework.run_time:
            framework = framework.under(package.name)
            build = row_of(framework, package.version)
            if build and build.cuda and build.cudnn:
                yield framework, package, build


def _older_cudnn(build: OfficialBuild, packages: Packages) -> Resolved | None:
    """Return a member with a cuDNN that has the name of this build's, and is too old for it."""
    for package in packages.values():
        if _CUDNN.fullmatch(package.name) and _is_too_new_for(str(build.cudnn), package.version):
            return package
    return None


def _is_too_new_for(needed: str, present: str) -> bool:
    return Version(needed).major == Version(present).major and Version(needed) > Version(present)
