"""Checks an installed environment by using its packages, as its user will."""

import os
from dataclasses import dataclass
from pathlib import Path

from mlkiln.base.distributions import installed_in, site_packages
from mlkiln.base.paths import Home
from mlkiln.catalog.model import load_catalog
from mlkiln.frameworks.library import check_script, framework_of, load_frameworks
from mlkiln.frameworks.model import Framework
from mlkiln.inspection.model import is_for_the_gpu_by_name
from mlkiln.lock.environment import EnvironmentLock, LockedPackage
from mlkiln.machine.detect import detect_gpus
from mlkiln.plan.model import PlannedCheck
from mlkiln.verify.modules import main_modules
from mlkiln.verify.results import CheckResult
from mlkiln.verify.runner import CheckRunner, not_run, result_of, scratch_tree
from mlkiln.verify.surroundings import Surroundings

_TIMEOUT_SECONDS = 900
# One module of a package must import: many also ship scripts or optional parts at their top.
_IMPORTS_ONE = """\
import importlib
errors = []
for name in MODULES:
    try:
        importlib.import_module(name)
        break
    except Exception as error:
        errors.append(error)
else:
    raise errors[0]
"""


@dataclass(frozen=True)
class _Check:
    name: str
    member: LockedPackage
    script: str
    is_an_import: bool = False
    gpu: bool = False


@dataclass(frozen=True)
class EnvironmentChecks:
    results: list[CheckResult]
    on_the_gpu: list[CheckResult]  # those among them that need one
    failed_imports: list[LockedPackage]

    @property
    def failed(self) -> list[CheckResult]:
        return [result for result in self.results if result.status == "failed"]


def check_environment(
    root: Path, lock: EnvironmentLock, home: Home, *, offline: bool = False, installing: bool = False
) -> EnvironmentChecks:
    """Check the version of an installation that is in `root`."""
    gpus, _ = detect_gpus(load_catalog())
    checks = EnvironmentChecks([], [], [])
    with scratch_tree(home) as (tree, journal), journal.stage("verify"):
        # Unlike a wheel's checks, these keep the network: some packages download data when they are first imported.
        variables = {"LANG": "C.UTF-8", "PYTHONNOUSERSITE": "1"}
        if "USER" in os.environ:
            variables["USER"] = os.environ["USER"]
        surroundings = Surroundings(
            tree=tree,
            environment=root / "env",
            base_variables=variables,
            check_variables={},
            gpus=gpus,
            stubs=root / "stubs",
            kept=[root, *_editable_folders(root, lock)],
        )
        runner = CheckRunner(surroundings, journal)
        for check in (*_import_checks(root, lock), *_framework_checks(lock)):
            result = _run(check, runner)
            checks.results.append(result)
            if check.gpu:
                checks.on_the_gpu.append(result)
            if check.is_an_import and result.status == "failed":
                checks.failed_imports.append(check.member)
    return checks


def _run(check: _Check, runner: CheckRunner) -> CheckResult:
    if check.gpu and not runner.surroundings.gpus:
        return not_run(check.name, "no GPU is visible")
    planned = PlannedCheck(script=check.script, gpu=check.gpu, stub_driver=True, timeout_seconds=_TIMEOUT_SECONDS)
    return result_of(check.name, runner.attempt(check.name, planned), in_build=False)


def _editable_folders(root: Path, lock: EnvironmentLock) -> list[Path]:
    return [member.artifact.path or root / member.local for member in lock.members if member.is_editable]


def _import_checks(root: Path, lock: EnvironmentLock) -> list[_Check]:
    """Import each requested package, in a process of its own, so that one import cannot mend or break another."""
    installed = installed_in(site_packages(root / "env", lock.python))
    modules = {}
    for member in lock.members:
        if member.is_requested and member.name in installed:
            modules[member.name] = main_modules(installed[member.name])
    for framework in load_frameworks().values():
        modules.pop(framework.package, None)  # it has checks of its own
        if lock.member(framework.package):
            for name, client in framework.clients.items():
                modules[name] = [client.module]
    checks = []
    for member in lock.members:
        if modules.get(member.name):
            script = f"MODULES = {modules[member.name]!r}\n{_IMPORTS_ONE}"
            checks.append(_Check(f"imports-{member.name}", member, script, is_an_import=True))
    return checks


def _framework_checks(lock: EnvironmentLock) -> list[_Check]:
    checks = []
    for member in lock.members:
        framework = framework_of(member.name)
        if framework is None:
            continue
        script = check_script(framework)
        name = f"{framework.package}-computes-on-the"
        checks.append(_Check(f"{name}-cpu", member, f"{script}\ncompute(on_gpu=False)\n"))
        if _is_a_gpu_build(member, framework):
            checks.append(_Check(f"{name}-gpu", member, f"{script}\ncompute(on_gpu=True)\n", gpu=True))
    return checks


def _is_a_gpu_build(member: LockedPackage, framework: Framework) -> bool:
    if "+cpu" in member.version:
        return False
    return framework.has_gpu_builds(member.name) or is_for_the_gpu_by_name(member.name)
