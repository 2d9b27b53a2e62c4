"""Installs a wheel with pip and only what it declares, reads what was installed, and runs its checks."""

import json
import re
import zipfile
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from email.parser import BytesHeaderParser
from functools import cached_property
from pathlib import Path

from mlkiln.base import process
from mlkiln.base.distributions import Distribution
from mlkiln.binary.elf import is_of_driver
from mlkiln.building.environment import bare_environment
from mlkiln.building.failure import lines_of
from mlkiln.building.steps import Journal, Outcome, Step
from mlkiln.building.tree import Tree
from mlkiln.building.wheel.metadata import installed_dist_info
from mlkiln.building.wheel.sbom import bundled_files
from mlkiln.fetch.installer import link_wheels
from mlkiln.fetch.supplier import Supplier
from mlkiln.fetch.toolchain.roles import Python
from mlkiln.lock.model import Lock
from mlkiln.machine.cpu import cpu_features
from mlkiln.plan.model import Plan, PlannedCheck
from mlkiln.plan.summary import plan_json
from mlkiln.verify.dependency_site import DependencySite
from mlkiln.verify.modules import top_modules
from mlkiln.verify.nvidia import nvidia_checks
from mlkiln.verify.results import (
    IMPORTS,
    IMPORTS_CHECK,
    LOADS_LIBRARIES,
    MORE_PACKAGES,
    CheckResult,
    check_of_own_code,
    fitting_gpus,
    why_not_here,
)
from mlkiln.verify.runner import CheckRunner, not_run, result_of
from mlkiln.verify.static import Files, static_checks
from mlkiln.verify.surroundings import Surroundings

PROGRAMS = "libexec/mlkiln-checks"  # in the prefix: the C++ checks, compiled, so that they run without a toolchain
_PLAN_KEYS = ("recipe", "version", "features", "sms", "ptx", "cuda", "libraries", "gcc", "python", "glibc", "cpu")
_FRAME = re.compile(r'^  File "(?!<)(.*?)", line', re.MULTILINE)


def surroundings_of_a_wheel(
    tree: Tree, plan: Plan, environment: Path, kept: Sequence[Path], dependency: DependencySite | None
) -> Surroundings:
    facts = {key: value for key, value in plan_json(plan).items() if key in _PLAN_KEYS}
    facts["cpu_features"] = sorted(cpu_features(plan.choice.cpu))
    gpus = []
    if plan.choice.cuda or any(check.gpu for check in plan.checks.values()):
        gpus = fitting_gpus(plan)
    return Surroundings(
        tree=tree,
        environment=environment,
        base_variables=bare_environment(tree),
        check_variables={"MLKILN_PLAN": json.dumps(facts)},
        gpus=gpus,
        stubs=tree.trial / "stubs",
        kept=[*kept, *dependency.folders] if dependency else kept,
        library_folders=dependency.library_folders if dependency else (),
    )


@dataclass(kw_only=True)
class WheelVerifier:
    lock: Lock
    wheel: Path
    prefix: Path | None
    python: Python | None  # None: the environment has the wheel already
    surroundings: Surroundings
    journal: Journal
    supplier: Supplier
    dependency: DependencySite | None = None
    uncompiled: Mapping[str, CheckResult] = field(default_factory=dict)  # C++ checks that did not compile

    def run(self) -> list[CheckResult]:
        plan = self.lock.plan
        installs = []
        if self.python:
            installs.append(self._install(self.python))
            if installs[0].status == "failed":
                return [*installs, *(not_run(name, "the wheel could not be installed") for name in plan.checks)]
        info = installed_dist_info(self._site, self.wheel.name)
        names = [name for name in Distribution(info).files() if not name.endswith(".pyc")]
        files = Files(self._site, names, frozenset(bundled_files(info)))
        results = static_checks(files, plan)
        if self.prefix:
            results.append(self._read_prefix(self.prefix))
        checks = {**dict(nvidia_checks(files.contents)), **self._import_checks(files), **plan.checks}
        return [*results, *installs, *self._run_all(checks, files)]

    @property
    def _site(self) -> Path:
        return next(self.surroundings.environment.glob("lib/python*/site-packages"))

    @cached_property
    def _runner(self) -> CheckRunner:
        return CheckRunner(self.surroundings, self.journal, Path(self.prefix or "", PROGRAMS))

    @cached_property
    def _requirements(self) -> list[str]:
        with zipfile.ZipFile(self.wheel) as archive:
            name = next(name for name in archive.namelist() if re.fullmatch(r"[^/]+\.dist-info/METADATA", name))
            return list(map(str, BytesHeaderParser().parsebytes(archive.read(name)).get_all("Requires-Dist", [])))

    def _read_prefix(self, prefix: Path) -> CheckResult:
        found = Files.all_in(prefix, "lib")
        files = Files(prefix, [name for name in found.names if not name.startswith(PROGRAMS)], found.bundled)
        problems = []
        for result in static_checks(files, self.lock.plan):
            # NVIDIA's libraries lie among its own, so device code is judged in the wheel alone.
            if result.status == "failed" and result.name != "device-code":
                problems.append(result.message)
        return CheckResult(name="prefix", status="failed" if problems else "passed", message="\n".join(problems))

    def _install(self, python: Python) -> CheckResult:
        """pip resolves the wheel's own requirements among the locked packages, so a wrong requirement fails here."""
        create = [str(python.program), "-I", "-m", "venv"]
        if python.has_pip:
            create.append("--without-pip")
        create.append(str(self.surroundings.environment))
        self.journal.run(self._step("fresh-environment", create))
        install = self._pip_install(python, [str(self.wheel)], needs_packages=bool(self._requirements))
        with self._while_pip_runs():
            return result_of("installs", self.journal.attempt(self._step("install", install)))

    def _pip_install(self, python: Python, wanted: Sequence[str], *, needs_packages: bool) -> list[str]:
        """Return the command, once its index is filled."""
        index = self.surroundings.tree.trial / "packages"
        packages = []
        if needs_packages:
            packages = [*self.lock.packages["checks"], *self.lock.required_wheels]
        link_wheels(index, map(self.supplier.get, packages))
        inside = f"{self.surroundings.environment}/bin/python"
        if python.has_pip:
            pip = [str(python.program), "-I", "-m", "pip", "--python", inside]
        else:
            pip = [inside, "-I", "-m", "pip"]
        flags = ["--quiet", "--no-index", "--no-cache-dir", "--disable-pip-version-check", "--no-compile"]
        return [*pip, "--isolated", "install", *flags, f"--find-links={index}", *wanted]

    def _while_pip_runs(self) -> AbstractContextManager[None]:
        if self.dependency is None:
            return nullcontext()
        return self.dependency.pip_runs_in(self._site)

    def _step(self, name: str, argv: list[str]) -> Step:
        return Step(name, argv, self.surroundings.tree.trial, self.surroundings.variables)

    def _import_checks(self, files: Files) -> dict[str, PlannedCheck]:
        modules = top_modules(files.folder, files.names)
        libraries = []
        if self.lock.plan.is_steered:  # with no checks of its own, its compiled code may never be loaded otherwise
            libraries = [name for name in files.contents.compiled if name.endswith(".so")]
        if libraries:
            provided = self.lock.provided_framework
            first = [provided.name] if provided else []
            start = f"MODULES, FIRST, LIBRARIES = {modules}, {first}, {libraries}\n{LOADS_LIBRARIES}"
        elif modules:
            start = f"MODULES = {modules}\n"
        else:
            return {}
        return {IMPORTS: IMPORTS_CHECK.model_copy(update={"script": start + IMPORTS_CHECK.script})}

    def _run_all(self, checks: Mapping[str, PlannedCheck], files: Files) -> list[CheckResult]:
        """`needs.checks` is installed only for those that fail without it, so that it hides no missing requirement."""
        plan = self.lock.plan
        results = {}
        to_repeat = []
        for name, check in checks.items():
            obstacle = self._obstacle(name, check, files)
            if obstacle:
                results[name] = obstacle
                continue
            outcome = self._runner.attempt(name, check)
            result = results[name] = result_of(name, outcome)
            if self._is_the_wheels_own_import(result.missing_module, outcome, files):
                advice = f"The wheel imports {result.missing_module}, and does not require it."
                message = f"{result.message}\n{advice} Add its package to the requirements."
                results[name] = result.model_copy(update={"message": message})
            elif outcome.status not in (0, process.TIMED_OUT) and name in plan.checks and check.language == "python":
                to_repeat.append(name)
        if to_repeat and self.python and plan.settings.needs.checks:
            install = self._pip_install(self.python, list(plan.settings.needs.checks), needs_packages=True)
            with self._while_pip_runs():
                self.journal.run(self._step(MORE_PACKAGES, install))
            for name in to_repeat:
                results[name] = result_of(name, self._runner.attempt(name, checks[name]))
        return list(results.values())

    def _obstacle(self, name: str, check: PlannedCheck, files: Files) -> CheckResult | None:
        """Return the result of a check that cannot be run."""
        plan = self.lock.plan
        if name in self.uncompiled:
            return self.uncompiled[name]
        # NVIDIA's libraries run on any CPU, whichever the build is for.
        reason = why_not_here(check, plan) if check_of_own_code(name, plan) else ""
        if reason:
            return not_run(name, reason)
        if check.stub_driver and plan.choice.cuda and not self.surroundings.has_a_driver and _links_the_driver(files):
            return not_run(name, "it needs a GPU that fits the plan, or the toolkit's stub of the driver")
        if check.language == "c++" and not (self._runner.programs / name).exists():
            return not_run(name, "its program is not in the prefix; build again to compile it")
        return None

    def _is_the_wheels_own_import(self, module: str, outcome: Outcome, files: Files) -> bool:
        """Tell whether one of the wheel's files failed to import a module that not even an extra of it brings."""
        if not module or any(module.lower() in requirement.lower() for requirement in self._requirements):
            return False
        frames = _FRAME.findall("\n".join(lines_of(outcome.output, outcome.offset)))
        return bool(frames) and frames[-1].partition("/site-packages/")[2] in files.names


def _links_the_driver(files: Files) -> bool:
    return any(is_of_driver(library) for binary in files.contents.binaries.values() for library in binary.needed)
