"""Lists the checks that use an environment's packages: imports, and a computation with each framework."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from mlkiln.base.distributions import Distribution, required_by
from mlkiln.frameworks.library import check_script, framework_of, load_frameworks
from mlkiln.frameworks.model import Framework
from mlkiln.inspection.model import is_for_the_gpu_by_name
from mlkiln.lock.environment import EnvironmentLock, LockedPackage
from mlkiln.verify.modules import is_library, main_modules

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
class Use:
    name: str
    member: LockedPackage
    script: str
    is_an_import: bool = False
    gpu: bool = False


def uses_of(lock: EnvironmentLock, installed: Mapping[str, Distribution]) -> list[Use]:
    return [*_import_checks(lock, installed), *_framework_checks(lock)]


def loading_libraries(uses: Sequence[Use], lock: EnvironmentLock, installed: Mapping[str, Distribution]) -> list[Use]:
    """Pick the uses that load compiled code, but for those that load only what another has loaded.

    Dozens of packages in pure Python may each take seconds to import the same framework.
    """
    compiled = {name for name, distribution in installed.items() if any(map(is_library, distribution.files()))}
    picked = [use for use in uses if not use.is_an_import]
    covered = required_by([use.member.name for use in picked], installed, lock.python)
    for use in uses:
        if use.is_an_import and (use.member.name in compiled or use.member.is_editable):
            picked.append(use)
            covered.add(use.member.name)
    for use in uses:
        needed = required_by([use.member.name], installed, lock.python) & compiled
        if use not in picked and needed - covered:
            picked.append(use)
            covered |= needed
    return picked


def _import_checks(lock: EnvironmentLock, installed: Mapping[str, Distribution]) -> list[Use]:
    """Import each requested package, in a process of its own, so that one import cannot mend or break another."""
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
            checks.append(Use(f"imports-{member.name}", member, script, is_an_import=True))
    return checks


def _framework_checks(lock: EnvironmentLock) -> list[Use]:
    checks = []
    for member in lock.members:
        framework = framework_of(member.name)
        if framework is None:
            continue
        script = check_script(framework)
        name = f"{framework.package}-computes-on-the"
        checks.append(Use(f"{name}-cpu", member, f"{script}\ncompute(on_gpu=False)\n"))
        if _is_a_gpu_build(member, framework):
            checks.append(Use(f"{name}-gpu", member, f"{script}\ncompute(on_gpu=True)\n", gpu=True))
    return checks


def _is_a_gpu_build(member: LockedPackage, framework: Framework) -> bool:
    if "+cpu" in member.version:
        return False
    return framework.has_gpu_builds(member.name) or is_for_the_gpu_by_name(member.name)
