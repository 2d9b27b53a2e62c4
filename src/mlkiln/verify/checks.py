"""Installs a wheel with only what it declares, reads what was installed, and runs its checks."""

import logging
import re
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field, replace
from email.parser import BytesHeaderParser
from pathlib import Path

from mlkiln.base import process
from mlkiln.base.files import write_text
from mlkiln.binary.elf import is_elf, is_of_driver, read_binary
from mlkiln.binary.symbols import definitions
from mlkiln.building.failure import diagnostic, likely_causes, lines_of
from mlkiln.building.steps import Journal, Outcome, Step
from mlkiln.building.wheel.metadata import installed_dist_info, recorded_files
from mlkiln.building.wheel.sbom import bundled_files
from mlkiln.fetch.supplier import Supplier
from mlkiln.fetch.toolchain.environments import Python, environment_commands, link_packages
from mlkiln.lock.model import Lock
from mlkiln.plan.model import Plan, PlannedCheck
from mlkiln.verify.beside import Beside
from mlkiln.verify.nvidia import nvidia_checks
from mlkiln.verify.results import (
    IMPORTS,
    IMPORTS_CHECK,
    LOADS_LIBRARIES,
    MORE_PACKAGES,
    CheckResult,
    check_of_own_code,
    why_not_here,
)
from mlkiln.verify.static import Files, static_checks
from mlkiln.verify.surroundings import Surroundings

log = logging.getLogger(__name__)

PROGRAMS = "libexec/mlkiln-checks"  # in the prefix: the C++ checks, compiled, so that they run without a toolchain

_MODULE = re.compile(r"(\w+)(?:/__init__\.py|\.py|\.(?:cpython-[^./]+|abi3)\.so)")
_NOT_THE_PACKAGE = {"test", "tests", "examples", "benchmarks", "docs", "setup", "conftest", "__main__"}


@dataclass
class Trial:
    lock: Lock
    wheel: Path
    prefix: Path | None
    python: Python | None  # None: the environment has the wheel already
    surroundings: Surroundings
    journal: Journal
    supplier: Supplier
    settled: Mapping[str, CheckResult] = field(default_factory=dict)  # C++ checks that did not compile
    beside: Beside | None = None

    def run(self) -> list[CheckResult]:
        plan = self.lock.plan
        installs = [self._install(self.python)] if self.python else []
        if any(result.status == "failed" for result in installs):
            return [*installs, *(_not_run(name, "the wheel could not be installed") for name in plan.checks)]
        site = self._site
        record = installed_dist_info(site, self.wheel.name)
        names = [name for name in recorded_files(record) if not name.endswith(".pyc")]
        files = Files(site, names, frozenset(bundled_files(record)))
        results = [*static_checks(files, plan), *self._read_prefix(), *installs]
        checks = dict(nvidia_checks(files.contents)) | dict(_imports(files, self.lock.plan)) | plan.checks
        return [*results, *self._run_all(checks, files)]

    def _read_prefix(self) -> Iterator[CheckResult]:
        """NVIDIA's libraries lie among its own, so device code is judged in the wheel alone."""
        if self.prefix:
            found = Files.all_in(self.prefix, "lib")
            files = Files(self.prefix, [name for name in found.names if not name.startswith(PROGRAMS)], found.bundled)
            results = (result for result in static_checks(files, self.lock.plan) if result.name != "device-code")
            problems = [result.message for result in results if result.status == "failed"]
            yield CheckResult(name="prefix", status="failed" if problems else "passed", message="\n".join(problems))

    def _install(self, python: Python) -> CheckResult:
        """pip resolves the wheel's own requirements among the locked packages, so a wrong requirement fails here."""
        create, install = self._commands(python, [str(self.wheel)], has_needs=bool(self._requirements))
        self.journal.run(self._step("fresh-environment", create))
        with self._installing():
            return result_of("installs", self.journal.attempt(self._step("install", install)))

    def _installing(self) -> AbstractContextManager[None]:
        return self.beside.pip_runs_in(self._site) if self.beside else nullcontext()

    @property
    def _site(self) -> Path:
        return next(self.surroundings.environment.glob("lib/python*/site-packages"))

    def _commands(self, python: Python, wanted: Sequence[str], *, has_needs: bool) -> list[list[str]]:
        index = self.surroundings.tree.trial / "packages"
        packages = (*self.lock.packages["checks"], *self.lock.required_wheels) if has_needs else ()
        link_packages(index, packages, self.supplier)
        return environment_commands(self.surroundings.environment, python, index, wanted)

    def _step(self, name: str, argv: list[str]) -> Step:
        return Step(name, argv, self.surroundings.tree.trial, self.surroundings.variables)

    @property
    def _requirements(self) -> list[str]:
        with zipfile.ZipFile(self.wheel) as archive:
            name = next(name for name in archive.namelist() if re.fullmatch(r"[^/]+\.dist-info/METADATA", name))
            return list(map(str, BytesHeaderParser().parsebytes(archive.read(name)).get_all("Requires-Dist", [])))

    def _run_all(self, checks: Mapping[str, PlannedCheck], files: Files) -> list[CheckResult]:
        """`needs.checks` is installed only for those that fail without it, so that it hides no missing requirement."""
        results, again = {}, []
        for name, check in checks.items():
            if obstacle := self._obstacle(name, check, files):
                results[name] = obstacle
                continue
            log.info("Checking: %s", name)
            outcome = self._attempt(name, check)
            results[name] = result_of(name, outcome)
            if missing := _missing_for_the_wheel(outcome, files, self._requirements):
                advice = f"The wheel imports {missing}, and does not require it. Add its package to the requirements."
                results[name] = results[name].model_copy(update={"message": f"{results[name].message}\n{advice}"})
            elif outcome.status not in (0, process.TIMED_OUT) and name in self.lock.plan.checks:
                again += [name] if check.language == "python" else []
        if again and self.python and (more := list(self.lock.plan.settings.needs.checks)):
            with self._installing():
                self.journal.run(self._step(MORE_PACKAGES, self._commands(self.python, more, has_needs=True)[-1]))
            results |= {name: result_of(name, self._attempt(name, checks[name])) for name in again}
        return list(results.values())

    def _obstacle(self, name: str, check: PlannedCheck, files: Files) -> CheckResult | None:
        if name in self.settled:
            return self.settled[name]
        # NVIDIA's libraries run on any CPU, whichever the build is for.
        if check_of_own_code(name, self.lock.plan) and (reason := why_not_here(check, self.lock.plan)):
            return _not_run(name, reason)
        links_driver = any(is_of_driver(each) for binary in files.contents.binaries.values() for each in binary.needed)
        if links_driver and self.surroundings.lacks_driver(check):
            return _not_run(name, "it needs a GPU that fits the plan, or the toolkit's stub of the driver")
        if check.language == "c++" and not self._program(name).exists():
            return _not_run(name, "its program is not in the prefix; build again to compile it")
        return None

    def _program(self, name: str) -> Path:
        return Path(self.prefix or "", PROGRAMS, name)

    def _attempt(self, name: str, check: PlannedCheck) -> Outcome:
        script = self.surroundings.tree.trial / f"checks/check-{name}.{'py' if check.language == 'python' else 'cpp'}"
        write_text(script, check.script)
        python = self.surroundings.environment / "bin/python"
        argv = [python, script] if check.language == "python" else [self._program(name)]
        step = self.surroundings.step(name, argv, check)
        if self.beside and (folders := self.beside.library_folders):
            searched = ":".join(filter(None, (step.tuning_env.get("LD_LIBRARY_PATH"), *folders)))
            step = replace(step, tuning_env=step.tuning_env | {"LD_LIBRARY_PATH": searched})
        return self.journal.attempt(step)


def top_modules(site: Path, names: Sequence[str]) -> list[str]:
    found = {name: match[1] for name in names if (match := _MODULE.fullmatch(name))}
    for name in [name for name in found if name.endswith(".so") and is_elf(site / name)]:
        # A library of PyTorch's operators is named like a module, and is none.
        if f"PyInit_{found[name]}" not in definitions(site / name, read_binary(site / name)):
            del found[name]
    return sorted({*found.values()} - _NOT_THE_PACKAGE)


def _imports(files: Files, plan: Plan) -> Iterator[tuple[str, PlannedCheck]]:
    modules = top_modules(files.folder, files.names)
    script = f"MODULES = {modules}\n{IMPORTS_CHECK.script}"
    # A package with no checks of its own may load its compiled code only when that is first called.
    libraries = [name for name in files.contents.compiled if plan.is_steered and name.endswith(".so")]
    if libraries:
        first = ["torch"] if plan.torch or plan.require else []
        script = f"MODULES, FIRST, LIBRARIES = {modules}, {first}, {libraries}\n{LOADS_LIBRARIES}{IMPORTS_CHECK.script}"
    if modules or libraries:
        yield IMPORTS, IMPORTS_CHECK.model_copy(update={"script": script})


def _missing_for_the_wheel(outcome: Outcome, files: Files, requirements: list[str]) -> str:
    """A module that one of the wheel's own files failed to import, unless an extra of the wheel brings it."""
    output = "\n".join(lines_of(outcome.output, outcome.offset)) if outcome.status else ""
    missing = re.search(r"^ModuleNotFoundError: No module named '(\w+)[\w.]*'\Z", output, re.MULTILINE)
    frames = re.findall(r'^  File ".*?(?:/site-packages/(.*))?", line', output.replace('File "<', ""), re.MULTILINE)
    if not (missing and frames and frames[-1] in files.names):
        return ""
    return "" if any(missing[1].lower() in each.lower() for each in requirements) else missing[1]


def _not_run(name: str, reason: str) -> CheckResult:
    return CheckResult(name=name, status="not-run", message=reason)


def result_of(name: str, outcome: Outcome) -> CheckResult:
    if outcome.status == 0:
        return CheckResult(name=name, status="passed")
    ending = f"killed by signal {-outcome.status}" if outcome.status < 0 else f"exit status {outcome.status}"
    lines = [*diagnostic(outcome.output, outcome.offset), ending, *likely_causes(outcome.output, outcome.offset)]
    return CheckResult(name=name, status="failed", message="\n".join(lines))
