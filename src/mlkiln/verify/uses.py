"""Lists the checks that use an environment's packages: imports, and a computation with each framework."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from mlkiln.base.distributions import Distribution, required_by
from mlkiln.catalog.sm import compact, plain
from mlkiln.frameworks.builds import is_for_the_cpu
from mlkiln.frameworks.library import check_script, framework_of, load_frameworks
from mlkiln.frameworks.model import Framework
from mlkiln.lock.environment import EnvironmentLock, LockedPackage
from mlkiln.verify import conda_module_hook, loading_hook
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
    member: LockedPackage | None  # that it tries
    script: str
    is_an_import: bool = False  # it does nothing but import its member
    gpu: bool = False

    @property
    def package(self) -> str:
        return self.member.name if self.member else ""


def uses_of(lock: EnvironmentLock, installed: Mapping[str, Distribution]) -> list[Use]:
    return [*_import_checks(lock, installed), *_conda_module_checks(lock), *_framework_checks(lock)]


def loading_libraries(uses: Sequence[Use], lock: EnvironmentLock, installed: Mapping[str, Distribution]) -> list[Use]:
    """Pick the uses that load compiled code, but for those that load only what another has loaded.

    Dozens of packages in pure Python may each take seconds to import the same framework.
    """
    compiled = {name for name, distribution in installed.items() if any(map(is_library, distribution.files()))}
    picked = [use for use in uses if not use.is_an_import]
    covered = required_by([use.package for use in picked if use.member], installed, lock.python)
    for use in uses:
        if use.is_an_import and (use.package in compiled or (use.member and use.member.is_editable)):
            picked.append(use)
            covered.add(use.package)
    for use in uses:
        needed = required_by(filter(None, [use.package]), installed, lock.python) & compiled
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
    for name in list(modules):
        own = framework_of(name)
        if own and _can_be_checked(own, lock):  # it has checks of its own
            del modules[name]
    for framework in load_frameworks().values():
        if lock.member(framework.package):
            for name, client in framework.clients.items():
                modules[name] = [client.module]
    checks = []
    for member in lock.members:
        if modules.get(member.name):
            script = f"MODULES = {modules[member.name]!r}\n{_IMPORTS_ONE}"
            checks.append(Use(f"imports-{member.name}", member, script, is_an_import=True))
    return checks


def _conda_module_checks(lock: EnvironmentLock) -> list[Use]:
    names = {spec.split()[0] for spec in lock.conda_modules}
    checks = []
    for package in lock.packages.get("python", ()):
        if package.name in names:
            reason = "Only conda-forge has it."
            member = LockedPackage(
                name=package.name, version=package.version, route="index", reason=reason, artifact=package
            )
            script = f"{Path(conda_module_hook.__file__).read_text()}\nimport_conda_package({package.name!r})\n"
            checks.append(Use(f"imports-{package.name}", member, script))
    return checks


def _framework_checks(lock: EnvironmentLock) -> list[Use]:
    checks = []
    for use in lock.framework_uses:
        framework = framework_of(use.name)
        member = lock.member(use.member)
        if framework is None or member is None or not _can_be_checked(framework, lock):
            continue
        script = check_script(framework)
        name = f"{framework.package}-computes-on-the"
        imported = lock.member(framework.package) or member
        checks.append(Use(f"{name}-cpu", imported, f"{script}\ncompute(on_gpu=False)\n"))
        if use.name in lock.runtimes:
            checks.append(Use(f"{use.name}-loads-its-libraries", member, _loading_script(framework, lock)))
        if use.uses_gpu is not False and not is_for_the_cpu(framework, member.name, member.version):
            checks.append(Use(f"{name}-gpu", member, f"{script}\ncompute(on_gpu=True)\n", gpu=True))
    return checks


def _can_be_checked(framework: Framework, lock: EnvironmentLock) -> bool:
    return all(lock.member(name) for name in framework.check_needs)


def _loading_script(framework: Framework, lock: EnvironmentLock) -> str:
    lines = [
        Path(loading_hook.__file__).read_text(),
        check_script(framework),
        "import _mlkiln_cuda",
        "open_libraries()",
        f"check_libraries(_mlkiln_cuda.folder_of({framework.top_module!r}), {compact(plain(lock.target.sms[0]))!r})",
    ]
    return "\n".join(lines) + "\n"
