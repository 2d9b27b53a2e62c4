"""Runs the back end of a source that needs no compiler, in an environment that holds only its locked build tools."""

import json
import logging
import os
import zipfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from packaging.utils import canonicalize_name

from mlkiln.base import process
from mlkiln.base.distributions import installed_in
from mlkiln.base.errors import BadInput, StepFailed
from mlkiln.base.files import remove, write_text
from mlkiln.base.requirements import applies, parse_requirements, without_marker
from mlkiln.base.source_folder import copy_source
from mlkiln.building.backends import pep517_hook
from mlkiln.building.environment import NO_NETWORK
from mlkiln.building.failure import missing_module
from mlkiln.catalog.modules import package_with
from mlkiln.fetch.archives import only_folder, unpack
from mlkiln.fetch.installer import Installer
from mlkiln.fetch.supplier import Supplier
from mlkiln.install.lessons import RELOCK
from mlkiln.lock.environment import EnvironmentLock, LockedPackage
from mlkiln.plan.hints import Hint, HintKind, InstructiveFailure
from mlkiln.project.inference import LEFT_BY_A_PURE_BUILD
from mlkiln.project.metadata import Project

log = logging.getLogger(__name__)

# A source that seemed pure must fall back on its pure form or fail, and not compile for this machine.
_NO_COMPILER = {"CC": "false", "CXX": "false"}
_NOT_INHERITED = ("PYTHON", "LD_", "VIRTUAL_ENV")
_SHOWN_LINES = 30


@dataclass(frozen=True, kw_only=True)
class PureBuild:
    member: LockedPackage
    lock: EnvironmentLock
    python: Path  # the folder that the installation's Python is in
    scratch: Path  # an empty folder
    supplier: Supplier

    def wheel(self) -> Path:
        """Build the member's wheel. That of an editable one only points at the user's folder."""
        log.info("Building %s", self.member.name)
        project = Project(self._source(), self.member.subfolder)
        tools = self._tools()
        libraries_before = _libraries_beside_code(project)
        kind = "editable" if self.member.is_editable else "wheel"
        answer = self.scratch / "requires.json"
        self._call(project, tools, f"get_requires_for_build_{kind}", answer)
        self._require(json.loads(answer.read_bytes()), tools)
        output = self.scratch / "wheel"
        output.mkdir()
        self._call(project, tools, f"build_{kind}", output)
        wheel = next(output.glob("*.whl"))
        has_compiled = _libraries_beside_code(project) != libraries_before or _holds_machine_code(wheel)
        if has_compiled and project.has_code_to_compile:
            failure = StepFailed(f"{self.member.name} was compiled for this machine, and not for the target.", RELOCK)
            raise self._with_hint(failure, "compiles", [])
        return wheel

    def _source(self) -> Path:
        origin = self.supplier.get(self.member.artifact)
        if self.member.is_editable:
            return origin
        copy = self.scratch / "source"
        if not origin.is_dir():
            unpack(origin, copy)
            return only_folder(copy)
        digest, _ = copy_source(origin, copy)
        if digest != self.member.artifact.sha256:
            raise BadInput(f"{origin} was changed while it was being installed.", "Run the command again.")
        for pattern in (LEFT_BY_A_PURE_BUILD, "build/lib.*", "build/bdist.*"):  # setuptools would pack what is there
            for leftover in list((copy / self.member.subfolder).glob(pattern)):
                remove(leftover)
        return copy

    def _tools(self) -> Installer:
        files = self.lock.packages.get("build", [])
        if self.member.build_tools is not None:
            files = [file for file in files if file.file in self.member.build_tools]
        tools = Installer(self.scratch / "tools", self.supplier.home)
        tools.create(self.python)
        tools.install([self.supplier.get(file) for file in files])
        return tools

    def _call(self, project: Project, tools: Installer, hook: str, output: Path) -> None:
        settings = {}
        if self.member.is_editable and project.text("setup.py"):
            # As `setup.py develop` did: a paper's code counts on its whole folder being importable.
            settings["editable_mode"] = "compat"
        call = {
            "backend": project.backend,
            "path": project.backend_path,
            "hook": hook,
            "output": str(output),
            "settings": settings,
        }
        argv = [str(tools.python), pep517_hook.__file__, json.dumps(call)]
        answer = process.capture(argv, env=self._variables(tools), cwd=project.folder)
        if answer.status:
            raise self._failure(answer.output, project)

    def _variables(self, tools: Installer) -> dict[str, str]:
        env = {name: value for name, value in os.environ.items() if not name.startswith(_NOT_INHERITED)}
        if self.supplier.offline:
            env = {name: value for name, value in env.items() if not name.lower().endswith("_proxy")}
            env.update(NO_NETWORK)
        env.update(_NO_COMPILER)
        temporary = self.scratch / "tmp"
        temporary.mkdir(exist_ok=True)
        env["TMPDIR"] = str(temporary)
        env["PATH"] = f"{tools.python.parent}:{env.get('PATH', os.defpath)}"
        env["PYTHONUTF8"] = "1"
        env["PYTHONNOUSERSITE"] = "1"
        env["SETUPTOOLS_SCM_PRETEND_VERSION"] = self.member.version
        return env

    def _require(self, lines: Sequence[str], tools: Installer) -> None:
        installed = installed_in(tools.site)
        lacking = []
        for requirement in parse_requirements(lines):
            tool = installed.get(canonicalize_name(requirement.name))
            is_met = tool is not None and requirement.specifier.contains(tool.version, prereleases=True)
            if not is_met and applies(requirement, self.lock.python):
                lacking.append(without_marker(requirement))
        if lacking:
            failure = StepFailed(
                f"{self.member.name} needs {', '.join(lacking)} to build, which the lock does not hold.",
                RELOCK,
            )
            raise self._with_hint(failure, "builds-with", lacking)

    def _failure(self, output: str, project: Project) -> StepFailed:
        suggestions = []
        if self.supplier.offline:
            suggestions.append("With --offline, its build cannot download anything.")
        if self.member.artifact.path and not self.member.is_editable:
            suggestions.append(
                "It is built from a copy of its folder. If it needs other files, list it as `-e ./PATH`."
            )
        lines = output.splitlines()[-_SHOWN_LINES:]
        failure = StepFailed("\n  ".join([f"Cannot build {self.member.name}:", *lines]), *suggestions)
        record = self.scratch / "failure.log"
        write_text(record, output)
        package = package_with(missing_module(record, 0))
        if package:
            return self._with_hint(failure, "builds-with", [package])
        if project.has_code_to_compile:
            return self._with_hint(failure, "compiles", [])
        return failure

    def _with_hint(self, failure: StepFailed, kind: HintKind, requirements: list[str]) -> InstructiveFailure:
        member = self.member
        hint = Hint(kind=kind, package=member.name, version=member.version, requirements=tuple(requirements))
        return InstructiveFailure(failure, [hint])


def _libraries_beside_code(project: Project) -> dict[Path, int]:
    """Return the time of each library in a project that has code to compile. An editable build leaves them there."""
    if not project.has_code_to_compile:
        return {}
    return {path: path.lstat().st_mtime_ns for path in project.folder.rglob("*.so")}


def _holds_machine_code(wheel: Path) -> bool:
    with zipfile.ZipFile(wheel) as archive:
        for name in archive.namelist():
            with archive.open(name) as file:
                if file.read(4) == b"\x7fELF":
                    return True
    return False
