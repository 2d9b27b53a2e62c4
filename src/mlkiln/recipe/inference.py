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
from mlkiln.base.versions import all_of, release_of, within
from mlkiln.catalog.model import load_catalog
from mlkiln.catalog.packages import KnownPackage, Removed, known_package, load_extension_data, torch_rules
from mlkiln.recipe.merge import merge
from mlkiln.recipe.project import Project, applies, requirements

# What a setup.py imports, by the package that has it.
BUILD_TOOLS = {
    **{name: name for name in ("numpy", "packaging", "psutil", "pybind11", "setuptools_scm", "nanobind", "cffi")},
    **{"Cython": "cython", "skbuild": "scikit-build", "yaml": "pyyaml", "jinja2": "jinja2", "requests": "requests"},
}
_CUSTOMARY = re.compile(r"(\w+_)?(FORCE|USE|WITH|ENABLE|BUILD)_CUDA(_EXT)?|CUDA|\w+_FORCE_BUILD", re.IGNORECASE)
_LEFT_BY_AN_EARLIER_BUILD = ("build/lib.*", "build/temp.*", "build/bdist.*", "_skbuild", "**/*.cpython-*.so")
# setuptools takes these in place of Python's own. Without the macro, glibc 2.17 hides PRId64 from C++.
SETUPTOOLS_FLAGS = "-O2 -DNDEBUG -D__STDC_FORMAT_MACROS"
WITH_PKG_RESOURCES = "setuptools<81"  # as the warning of 80.9 advises
_CUDA_HEADERS = {"cuda.h", "cuda_runtime.h", "cuda_runtime_api.h"}


@dataclass(frozen=True)
class TorchAtHand:
    """What a recipe needs to know of the PyTorch that it is for."""

    release: str
    requirement: str | None  # None for a finished build, which --against must name again
    cuda: str | None
    parts: Sequence[str] = ()


@dataclass(frozen=True)
class Inference:
    project: Project
    source: dict[str, Any]
    settings: Sequence[str] = ()  # NAME=VALUE
    also_builds_with: Sequence[str] = ()  # requirements that only running its back end has shown
    also_runs_with: Sequence[str] = ()

    @cached_property
    def known(self) -> KnownPackage | None:
        return known_package(self.project.name, release_of(self.project.version))

    @property
    def uses_torch(self) -> bool:
        project = self.project
        declared = (*project.build_requires, *requirements(self.also_builds_with))
        return bool(
            (self.known and self.known.torch)
            or "torch" in {*project.setup_imports, *(each.name.lower() for each in declared)}
            or self._finds_torch_by_cmake
        )

    @property
    def uses_cuda(self) -> bool:
        return bool(self.known or self.project.cuda_files or _CUDA_HEADERS & self.project.includes)

    @property
    def build_tools(self) -> list[Requirement]:
        """For a build with no compiler."""
        imported = (BUILD_TOOLS[name] for name in sorted(self.project.setup_imports & BUILD_TOOLS.keys()))
        defaults = (WITH_PKG_RESOURCES, "wheel") if self._uses_setuptools else ()
        return [*self.project.build_requires, *requirements([*imported, *defaults])]

    def torch_specifier(self, python: str) -> SpecifierSet:
        """What it requires at run time. A pin for the build alone is only its authors' choice."""
        wanted = (each for each in self.project.requires if each.name.lower() == "torch" and applies(each, python))
        return SpecifierSet(",".join(str(each.specifier) for each in wanted))

    @cached_property
    def removed(self) -> dict[str, Removed]:
        """What it uses that later releases of PyTorch dropped, by the first file that does."""
        found = {}
        for row in load_extension_data().removed:
            pattern = re.compile(row.pattern, re.MULTILINE)
            if user := next((path for path, text in self.project.code.items() if pattern.search(text)), None):
                found[f"{user} uses {row.what}"] = row
        return found

    @property
    def torch_range(self) -> str:
        return all_of(*(row.torch for row in self.removed.values()))

    def recipe_text(self, python: str, pythons: str, torch: TorchAtHand | None) -> str:
        project, known = self.project, self.known or KnownPackage(name="")
        runs_with = [*project.requires, *requirements(self.also_runs_with)]
        forgotten = self._forgotten_at_run_time(runs_with, torch)
        values: dict[str, Any] = {
            "format": 1,
            "version": release_of(project.version) or "0",
            "driver": "pep517",
            "against": torch and torch.requirement,
            "accepts": {"python": pythons, "sm": known.sm, "cuda": self._cuda_range(known, torch)},
            "features": self._features(known),
            "sources": {"main": self.source},
            "project": project.subfolder,
            "prepare": {"remove": self._leftovers()},
            "needs": {
                "pypi": _by_name(self._builds_with(known, torch), python, without_torch=True),
                "checks": _by_name([*runs_with, *requirements(forgotten)], python, without_torch=bool(torch)),
            },
            "env": self._variables(),
            "wheel": {"requires": forgotten, "device_code": None if self._has_kernels(known) else False},
            "warnings": list(self._warnings(torch)),
            "conditional": [{"when": "features.cuda", **self._with_cuda(known, torch)}] if self.uses_cuda else [],
            "estimate": self._estimate(known, torch),
        }
        # Last, so that the user's word wins over the switches.
        values["conditional"] += [{"when": "true", **self._users_settings()}] if self.settings else []
        return yaml.safe_dump(_without_blanks(values), sort_keys=False, allow_unicode=True, width=120)

    @property
    def _finds_torch_by_cmake(self) -> bool:
        return bool(re.search(r"find_package\s*\(\s*Torch\b", self.project.cmake_text))

    @property
    def _uses_setuptools(self) -> bool:
        return "setuptools" in self.project.backend or bool(self.project.backend_path and self.project.text("setup.py"))

    def _has_kernels(self, known: KnownPackage) -> bool:
        return known.device_code and bool(self.known or self.project.cuda_files or not self.uses_cuda)

    def _features(self, known: KnownPackage) -> dict[str, Any]:
        if not self.uses_cuda:
            return {}
        libraries = {name: {"default": name in known.features, "requires": ["cuda"]} for name in ("cudnn", "nccl")}
        return {"cuda": {"default": True}, **libraries}

    def _cuda_range(self, known: KnownPackage, torch: TorchAtHand | None) -> str:
        return all_of(known.cuda, torch.cuda or "" if torch and known.same_cuda_as_torch else "")

    def _leftovers(self) -> list[str]:
        """setuptools would take them for up to date, whatever they were built for."""
        prefix = f"{self.project.subfolder}/" if self.project.subfolder else ""
        return [prefix + each for each in _LEFT_BY_AN_EARLIER_BUILD] if "path" in self.source else []

    def _builds_with(self, known: KnownPackage, torch: TorchAtHand | None) -> list[Requirement]:
        project = self.project
        wanted = [*project.build_requires, *requirements([*known.build_requires, *self.also_builds_with])]
        wanted += requirements(BUILD_TOOLS[name] for name in sorted(project.setup_imports & BUILD_TOOLS.keys()))
        limits = {}
        if torch:
            wanted += requirements(["numpy"])
            limits["numpy"] = torch_rules(torch.release).numpy
        if self._uses_setuptools or torch:
            wanted += requirements(["setuptools", "wheel"])
            # One with no [project] table was written before setuptools began to drop what it may use.
            is_old = "project" not in project.pyproject or "pkg_resources" in project.setup_imports
            limits["setuptools"] = (torch and torch_rules(torch.release).setuptools) or ("<70" if is_old else "")
        if project.backend == "mesonpy":
            wanted += requirements(["patchelf"])
        limits["cmake"] = "<4"  # which refuses projects that ask for a CMake before 3.5
        for name, limit in limits.items():
            specifiers = (spec for each in wanted if each.name.lower() == name for spec in each.specifier)
            floors = [spec.version for spec in specifiers if spec.operator in (">=", ">", "==", "~=")]
            if limit and all(within(release_of(f"{floor}.0") or "0", limit) for floor in floors):
                wanted.append(Requirement(name + limit))
        return wanted

    def _forgotten_at_run_time(self, declared: list[Requirement], torch: TorchAtHand | None) -> list[str]:
        names = {each.name.lower() for each in declared}
        numpy = "numpy" + (torch_rules(torch.release).numpy if torch else "")
        wanted = [numpy] if "numpy" in names or self.project.imports("numpy") else []
        wanted += ["packaging"] if self.project.imports("packaging") else []
        wanted += [WITH_PKG_RESOURCES] if self.project.imports("pkg_resources") else []
        return [each for each in wanted if each not in names]

    def _variables(self) -> dict[str, str]:
        env = dict.fromkeys(("CFLAGS", "CXXFLAGS"), SETUPTOOLS_FLAGS) if self._uses_setuptools else {}
        env |= {each.name: each.value for each in self.project.switches if each.name.endswith("_FORCE_BUILD")}
        return env | ({"SETUPTOOLS_SCM_PRETEND_VERSION": "0.0.0"} if self._has_version_from_git else {})

    @property
    def _has_version_from_git(self) -> bool:
        scripts = self.project.text("pyproject.toml") + self.project.text("setup.py")
        return bool(re.search("setuptools[-_]scm|hatch-vcs", scripts)) and not self.project.version

    def _with_cuda(self, known: KnownPackage, torch: TorchAtHand | None) -> dict[str, Any]:
        parts = [*known.parts, *(() if self.known else self._included_parts())]
        if torch and self._finds_torch_by_cmake:
            parts += load_extension_data().cmake_parts
        elif torch:
            parts = [part for part in (*parts, *load_extension_data().parts) if part not in torch.parts]
        block: dict[str, Any] = {"needs": {"cuda": list(dict.fromkeys(parts))}}
        for each in () if self.known else self.project.switches:
            if _CUSTOMARY.fullmatch(each.name):
                variable = {"env": {each.name: each.value}}
                block = merge(block, variable if each.is_variable else self._option(each.name, each.value))
        return merge(block, {"env": known.env, "cmake": known.cmake})

    def _included_parts(self) -> Iterator[str]:
        for name, part in load_catalog().cuda.parts.items():
            headers = {file.removeprefix("include/") for file in part.files}
            if name != "compiler" and any(each in headers or each.startswith(name) for each in self.project.includes):
                yield name

    def _option(self, name: str, value: str) -> dict[str, Any]:
        if name in self.project.meson_options:
            return {"config_settings": {"setup-args": [f"-D{name}={value}"]}}
        return {"cmake": {name: value}} if self.project.cmake_text or self.known else {}

    def _users_settings(self) -> dict[str, Any]:
        block: dict[str, Any] = {}
        for name, value in map(setting, self.settings):
            text = "{{ " + repr(value) + " }}" if "{{" in value or "{%" in value else value
            if name in self.project.meson_options:
                block = merge(block, self._option(name, text))
            elif name.isidentifier():
                block = merge(merge(block, {"env": {name: text}}), self._option(name, text))
            else:
                block = merge(block, {"config_settings": {name: [text]}})
        return block

    def _warnings(self, torch: TorchAtHand | None) -> Iterator[str]:
        for use, row in self.removed.items() if torch else ():
            if torch and not within(torch.release, row.torch):
                use = re.sub("[{}]", "?", use)
                yield f"{use}, which torch {torch.release} no longer has. It needs torch {row.torch}."
        if self._has_version_from_git and not any("SETUPTOOLS_SCM_PRETEND" in each for each in self.settings):
            yield "Its version comes from git, so it is 0.0.0. --set SETUPTOOLS_SCM_PRETEND_VERSION=V gives another."

    def _estimate(self, known: KnownPackage, torch: TorchAtHand | None) -> dict[str, float]:
        """A file that includes PyTorch's headers takes most of a minute, and others a few seconds."""
        files = sum(path.suffix in (".cc", ".cpp", ".cxx") for path in self.project.code)
        minutes = (files + 2 * len(self.project.cuda_files)) * (0.6 if torch else 0.2)
        largest = known.largest_job_gb or (2.5 if torch else 1)
        typical = max(largest / 2, 0.5)
        return {"largest_job_gb": largest, "typical_job_gb": typical, "cpu_minutes": max(1, round(minutes))}


def setting(text: str) -> tuple[str, str]:
    name, equals, value = text.strip().removeprefix("-D").partition("=")
    if not (equals and re.fullmatch(r"[A-Za-z_][\w.-]*", name := name.strip().partition(":")[0], re.ASCII)):
        raise BadInput(f"--set takes NAME=VALUE, not {text.partition('=')[0]!r}.", "Write it like --set USE_CUDA=ON.")
    return name, value.strip()


def _by_name(wanted: Iterable[Requirement], python: str, *, without_torch: bool) -> dict[str, str]:
    extras: dict[str, set[str]] = {}
    specifiers: dict[str, SpecifierSet] = {}
    for each in wanted:
        name = canonicalize_name(each.name)
        if applies(each, python) and not (without_torch and name == "torch"):
            if each.url:
                raise BadInput(
                    f"The project requires {name} from a URL, which a lock cannot pin.",
                    "Build a wheel of it, list its folder under pip's find-links, and require it by name.",
                )
            extras[name] = extras.get(name, set()) | each.extras
            specifiers[name] = specifiers.get(name, SpecifierSet()) & each.specifier
    return {
        name: (f"[{','.join(sorted(extras[name]))}]" if extras[name] else "") + str(specifier) or "*"
        for name, specifier in sorted(specifiers.items())
    }


def _without_blanks(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_without_blanks, value))
    if not isinstance(value, dict):
        return value
    pruned = {key: inner if key in ("env", "cmake") else _without_blanks(inner) for key, inner in value.items()}
    return {key: inner for key, inner in pruned.items() if inner not in (None, "", {}, [])}
