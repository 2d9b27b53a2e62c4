"""Writes the recipe of a project that has none."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import yaml
from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name

from mlkiln.base.errors import BadInput
from mlkiln.base.requirements import applies, parse_requirements
from mlkiln.base.versions import all_of, release_of, within
from mlkiln.catalog.model import load_catalog
from mlkiln.catalog.modules import package_with
from mlkiln.catalog.packages import KnownPackage, known_package
from mlkiln.frameworks.library import extensible_frameworks
from mlkiln.frameworks.model import Framework, RemovedApi
from mlkiln.project.metadata import Project
from mlkiln.recipe.merge import merge

# A setup.py that imports one of these modules gets its package unasked.
_BUILD_MODULES = {
    "Cython",
    "cffi",
    "jinja2",
    "nanobind",
    "numpy",
    "packaging",
    "psutil",
    "pybind11",
    "requests",
    "setuptools_scm",
    "skbuild",
    "yaml",
}
# setuptools takes these in place of Python's own. Without the macro, glibc 2.17 hides PRId64 from C++.
SETUPTOOLS_FLAGS = "-O2 -DNDEBUG -D__STDC_FORMAT_MACROS"
WITH_PKG_RESOURCES = "setuptools<81"  # as the warning of 80.9 advises

_CUSTOMARY_SWITCH = re.compile(r"(\w+_)?(FORCE|USE|WITH|ENABLE|BUILD)_CUDA(_EXT)?|CUDA|\w+_FORCE_BUILD", re.IGNORECASE)
_LEFT_BY_AN_EARLIER_BUILD = ("build/lib.*", "build/temp.*", "build/bdist.*", "_skbuild", "**/*.cpython-*.so")
LEFT_BY_A_PURE_BUILD = "build/lib"
_CUDA_HEADERS = {"cuda.h", "cuda_runtime.h", "cuda_runtime_api.h"}
_UNKNOWN_PACKAGE = KnownPackage(name="")


@dataclass(frozen=True)
class ProvidedFramework:
    """What a recipe needs to know of the framework that it is built against."""

    framework: Framework
    release: str
    requirement: str | None  # None for a finished build, which --against must name again
    cuda: str | None
    parts: Sequence[str] = ()

    def limit_on(self, package: str) -> str:
        return self.framework.limit_on(package, self.release)


@dataclass(frozen=True, kw_only=True)
class BuildContext:
    python: str
    pythons: str  # the range that the project accepts
    framework: ProvidedFramework | None = None


@dataclass(frozen=True)
class Inference:
    project: Project
    source: dict[str, Any]
    settings: Sequence[str] = ()  # NAME=VALUE
    also_builds_with: Sequence[str] = ()  # requirements that only running its back end has shown
    also_runs_with: Sequence[str] = ()
    also_imports: Sequence[str] = ()  # that it does not declare at all
    runs_a_compiler: bool = False  # though reading its source does not show that
    git_version: str = ""  # for a project that takes its version from git

    @property
    def version(self) -> str:
        return self.project.version or self.git_version

    @property
    def is_pure(self) -> bool:
        compiles_nothing = self._row.is_pure or (self.project.is_pure and self.framework is None)
        return compiles_nothing and not self.runs_a_compiler

    @property
    def editable_tools(self) -> list[str]:
        """What its back end needs besides `build_tools`, to install it as editable."""
        return ["editables"] if self.project.backend.startswith(("hatchling", "pdm")) else []

    @cached_property
    def known(self) -> KnownPackage | None:
        return known_package(self.project.name, release_of(self.project.version))

    @cached_property
    def framework(self) -> Framework | None:
        """The framework that its build imports or links."""
        used = set(self.project.setup_imports)
        for requirement in (*self.project.build_requires, *parse_requirements(self.also_builds_with)):
            used.add(requirement.name.lower())
        for framework in extensible_frameworks():
            if self._row.framework == framework.name or framework.package in used or self._finds_by_cmake(framework):
                return framework
        return None

    @property
    def uses_cuda(self) -> bool:
        if self.known:
            return self.known.uses_cuda
        return bool(self.project.cuda_files or _CUDA_HEADERS & self.project.includes)

    @property
    def build_tools(self) -> list[Requirement]:
        """What a build with no compiler needs."""
        requirements = self.project.build_requires
        requirements += parse_requirements([*self._imported_tools(), *self.also_builds_with])
        if self._uses_setuptools:
            requirements += parse_requirements(["setuptools", "wheel"])
            if _admits_a_limit(requirements, "setuptools", WITH_PKG_RESOURCES.removeprefix("setuptools")):
                requirements.append(Requirement(WITH_PKG_RESOURCES))
        return requirements

    def required_releases(self, framework: Framework, python: str) -> SpecifierSet:
        """Return what it requires of the framework at run time. A pin for the build alone is its authors' choice."""
        specifier = SpecifierSet()
        for requirement in self.project.requires:
            if requirement.name.lower() == framework.package and applies(requirement, python):
                specifier &= requirement.specifier
        return specifier

    def releases_with_all_it_uses(self, framework: Framework) -> str:
        return all_of(*(api.versions for _, api in self._uses_of_removed_apis(framework)))

    def recipe_text(self, context: BuildContext) -> str:
        project = self.project
        provided = context.framework
        runs_with = [*project.requires, *parse_requirements(self.also_runs_with)]
        forgotten = self._forgotten_at_run_time(runs_with, provided)
        conditional = []
        if self.uses_cuda:
            conditional.append({"when": "features.cuda", **self._with_cuda(provided)})
        if self.settings:  # last, so that the user's word wins over the switches
            conditional.append({"when": "true", **self._users_settings()})
        # A framework is never among the packages that are fetched for the build: --against supplies it.
        frameworks = [framework.package for framework in extensible_frameworks()]
        provided_packages = [provided.framework.package] if provided else []
        values: dict[str, Any] = {
            "format": 1,
            "version": release_of(self.version) or "0",
            "driver": "pep517",
            "against": provided and provided.requirement,
            "accepts": {"python": context.pythons, "sm": self._row.sm, "cuda": self._cuda_range(provided)},
            "features": self._features(),
            "sources": {"main": self.source},
            "project": project.subfolder,
            "prepare": {"remove": [*self._leftovers(), *self._row.remove]},
            "needs": {
                "conda": self._row.conda,
                "pypi": _by_name(self._builds_with(provided), context.python, frameworks),
                "checks": _by_name([*runs_with, *parse_requirements(forgotten)], context.python, provided_packages),
            },
            "env": self._variables(),
            "wheel": {"requires": forgotten, "device_code": None if self._has_kernels else False},
            "warnings": list(self._warnings(provided)),
            "conditional": conditional,
            "estimate": self._estimate(includes_a_framework=provided is not None),
        }
        return yaml.safe_dump(_without_blanks(values), sort_keys=False, allow_unicode=True, width=120)

    @property
    def _row(self) -> KnownPackage:
        return self.known or _UNKNOWN_PACKAGE

    @property
    def _uses_setuptools(self) -> bool:
        project = self.project
        return "setuptools" in project.backend or bool(project.backend_path and project.text("setup.py"))

    @property
    def _has_kernels(self) -> bool:
        """False for a project that only calls CUDA's libraries."""
        if self.known:
            return self.known.device_code
        return bool(self.project.cuda_files) or not self.uses_cuda

    def _finds_by_cmake(self, framework: Framework) -> bool:
        pattern = rf"find_package\s*\(\s*{framework.for_extensions.cmake_package}\b"
        return re.search(pattern, self.project.cmake_text) is not None

    def _uses_of_removed_apis(self, framework: Framework) -> Iterator[tuple[str, RemovedApi]]:
        """Yield what it uses that later releases dropped, each with the first file that does."""
        for api in framework.for_extensions.removed:
            pattern = re.compile(api.pattern, re.MULTILINE)
            for path, text in self.project.code.items():
                if pattern.search(text):
                    yield str(path), api
                    break

    def _imported_tools(self) -> list[str]:
        return [str(package_with(module)) for module in sorted(self.project.setup_imports & _BUILD_MODULES)]

    def _features(self) -> dict[str, Any]:
        if not self.uses_cuda:
            return {}
        features: dict[str, Any] = {"cuda": {"default": True}}
        for name in ("cudnn", "nccl"):
            features[name] = {"default": name in self._row.features, "requires": ["cuda"]}
        return features

    def _cuda_range(self, provided: ProvidedFramework | None) -> str:
        if provided and provided.cuda and self._row.same_cuda:
            return all_of(self._row.cuda, provided.cuda)
        return all_of(self._row.cuda)

    def _leftovers(self) -> list[str]:
        """List what earlier builds left in a user's folder. setuptools would take it for up to date."""
        if "path" not in self.source:
            return []
        prefix = f"{self.project.subfolder}/" if self.project.subfolder else ""
        patterns = list(_LEFT_BY_AN_EARLIER_BUILD)
        if any(path.is_relative_to(LEFT_BY_A_PURE_BUILD) for path in self.project.files):
            patterns.append(LEFT_BY_A_PURE_BUILD)
        return [prefix + pattern for pattern in patterns]

    def _builds_with(self, provided: ProvidedFramework | None) -> list[Requirement]:
        project = self.project
        names = [*self._row.build_requires, *self.also_builds_with, *self._imported_tools()]
        limits = {"cmake": "<4"}  # which refuses projects that ask for a CMake before 3.5
        if provided:
            names.append("numpy")
            limits["numpy"] = provided.limit_on("numpy")
        if provided or self._uses_setuptools:
            names += ["setuptools", "wheel"]
            limits["setuptools"] = self._setuptools_limit(provided)
        if project.backend == "mesonpy":
            names.append("patchelf")
        requirements = [*project.build_requires, *parse_requirements(names)]
        for name, limit in limits.items():
            if limit and _admits_a_limit(requirements, name, limit):
                requirements.append(Requirement(name + limit))
        return requirements

    def _setuptools_limit(self, provided: ProvidedFramework | None) -> str:
        if provided and provided.limit_on("setuptools"):
            return provided.limit_on("setuptools")
        # One with no [project] table was written before setuptools began to drop what it may use.
        if "project" not in self.project.pyproject or "pkg_resources" in self.project.setup_imports:
            return "<70"
        return ""

    def _forgotten_at_run_time(self, declared: list[Requirement], provided: ProvidedFramework | None) -> list[str]:
        names = {requirement.name.lower() for requirement in declared}
        needed = []
        if "numpy" in names or self.project.imports("numpy"):
            limit = provided.limit_on("numpy") if provided else ""
            needed.append(f"numpy{limit}")
        if self.project.imports("packaging"):
            needed.append("packaging")
        if self.project.imports("pkg_resources"):
            needed.append(WITH_PKG_RESOURCES)
        needed += self.also_imports
        return [requirement for requirement in dict.fromkeys(needed) if requirement not in names]

    def _variables(self) -> dict[str, str]:
        env = {} if self.uses_cuda else dict(self._row.env)
        if self._uses_setuptools:
            env["CFLAGS"] = env["CXXFLAGS"] = SETUPTOOLS_FLAGS
        for switch in self.project.switches:
            if switch.name.endswith("_FORCE_BUILD"):
                env[switch.name] = switch.value
        if self.project.has_version_from_git:
            env["SETUPTOOLS_SCM_PRETEND_VERSION"] = self.git_version or "0.0.0"
        return env

    def _with_cuda(self, provided: ProvidedFramework | None) -> dict[str, Any]:
        block: dict[str, Any] = {"needs": {"cuda": self._toolkit_parts(provided)}}
        if self.known:
            return merge(block, {"env": self.known.env, "cmake": self.known.cmake})
        for switch in self.project.switches:
            if not _CUSTOMARY_SWITCH.fullmatch(switch.name):
                continue
            if switch.is_variable:
                block = merge(block, {"env": {switch.name: switch.value}})
            else:
                block = merge(block, self._option(switch.name, switch.value))
        return block

    def _toolkit_parts(self, provided: ProvidedFramework | None) -> list[str]:
        parts = list(self.known.parts) if self.known else self._included_parts()
        if provided:
            extensions = provided.framework.for_extensions
            if self._finds_by_cmake(provided.framework):
                parts += extensions.cmake_parts
            else:
                parts = [part for part in (*parts, *extensions.parts) if part not in provided.parts]
        return list(dict.fromkeys(parts))

    def _included_parts(self) -> list[str]:
        includes = self.project.includes
        parts = []
        for name, part in load_catalog().cuda.parts.items():
            headers = {file.removeprefix("include/") for file in part.files}
            if name != "compiler" and any(header in headers or header.startswith(name) for header in includes):
                parts.append(name)
        return parts

    def _option(self, name: str, value: str) -> dict[str, Any]:
        """Return the settings that pass an option to the project's Meson or CMake."""
        if name in self.project.meson_options:
            return {"config_settings": {"setup-args": [f"-D{name}={value}"]}}
        if self.project.cmake_text or self.known:
            return {"cmake": {name: value}}
        return {}

    def _users_settings(self) -> dict[str, Any]:
        block: dict[str, Any] = {}
        for name, value in map(parse_setting, self.settings):
            if "{{" in value or "{%" in value:  # a recipe's values are templates, and this is to stay text
                value = "{{ " + repr(value) + " }}"
            if name in self.project.meson_options:
                block = merge(block, self._option(name, value))
            elif name.isidentifier():
                block = merge(block, {"env": {name: value}})
                block = merge(block, self._option(name, value))
            else:
                block = merge(block, {"config_settings": {name: [value]}})
        return block

    def _warnings(self, provided: ProvidedFramework | None) -> Iterator[str]:
        if provided:
            package = provided.framework.package
            for path, api in self._uses_of_removed_apis(provided.framework):
                if not within(provided.release, api.versions):
                    shown = re.sub("[{}]", "?", path)  # a warning is a template too
                    yield (
                        f"{shown} uses {api.what}, which {package} {provided.release} no longer has. "
                        f"It needs {package} {api.versions}."
                    )
        is_version_given = any("SETUPTOOLS_SCM_PRETEND" in setting for setting in self.settings)
        if self.project.has_version_from_git and not self.git_version and not is_version_given:
            yield "Its version comes from git, so it is 0.0.0. --set SETUPTOOLS_SCM_PRETEND_VERSION=V gives another."

    def _estimate(self, *, includes_a_framework: bool) -> dict[str, float]:
        # A file that includes a framework's headers takes most of a minute, and others a few seconds.
        minutes_for_a_file, usual_job_gb = (0.6, 2.5) if includes_a_framework else (0.2, 1)
        cxx_files = sum(path.suffix in (".cc", ".cpp", ".cxx") for path in self.project.code)
        minutes = (cxx_files + 2 * len(self.project.cuda_files)) * minutes_for_a_file
        largest = self._row.largest_job_gb or usual_job_gb
        return {
            "largest_job_gb": largest,
            "typical_job_gb": max(largest / 2, 0.5),
            "cpu_minutes": self._row.cpu_minutes or max(1, round(minutes)),
        }


def parse_setting(text: str) -> tuple[str, str]:
    """Split a value of --set. CMake's spelling, -DNAME:TYPE=VALUE, is accepted too."""
    name, equals, value = text.strip().removeprefix("-D").partition("=")
    name = name.strip().partition(":")[0]
    if not equals or not re.fullmatch(r"[A-Za-z_][\w.-]*", name, re.ASCII):
        raise BadInput(f"--set takes NAME=VALUE, not {text.partition('=')[0]!r}.", "Write it like --set USE_CUDA=ON.")
    return name, value.strip()


def _admits_a_limit(requirements: list[Requirement], name: str, limit: str) -> bool:
    """Tell whether every lower bound that the project puts on a package is within the limit."""
    for requirement in requirements:
        if requirement.name.lower() != name:
            continue
        for clause in requirement.specifier:
            is_lower_bound = clause.operator in (">=", ">", "==", "~=")
            if is_lower_bound and not within(release_of(f"{clause.version}.0") or "0", limit):
                return False
    return True


def _by_name(requirements: Iterable[Requirement], python: str, left_out: Sequence[str]) -> dict[str, str]:
    """Merge requirements into the form of a recipe's `needs`."""
    extras: dict[str, set[str]] = {}
    specifiers: dict[str, SpecifierSet] = {}
    for requirement in requirements:
        name = canonicalize_name(requirement.name)
        if name in left_out or not applies(requirement, python):
            continue
        if requirement.url:
            raise BadInput(
                f"The project requires {name} from a URL, which a lock cannot pin.",
                "Build a wheel of it, list its folder under pip's find-links, and require it by name.",
            )
        extras[name] = extras.get(name, set()) | requirement.extras
        specifiers[name] = specifiers.get(name, SpecifierSet()) & requirement.specifier
    needs = {}
    for package in sorted(specifiers):
        text = str(specifiers[package])
        if extras[package]:
            text = f"[{','.join(sorted(extras[package]))}]{text}"
        needs[package] = text or "*"
    return needs


def _without_blanks(value: Any) -> Any:
    """Drop the keys that say nothing. In `env` and `cmake`, an empty value is meant."""
    if isinstance(value, list):
        return list(map(_without_blanks, value))
    if not isinstance(value, dict):
        return value
    kept = {}
    for key, inner in value.items():
        if key not in ("env", "cmake"):
            inner = _without_blanks(inner)
        if inner not in (None, "", {}, []):
            kept[key] = inner
    return kept
