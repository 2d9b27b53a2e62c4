"""Finds what is wrong between the packages of an environment, whatever the target."""

import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from mlkiln.base.requirements import without_variant
from mlkiln.base.versions import at_least, major_minor, numbers, release_of
from mlkiln.binary.symbols import definitions, unversioned_needs
from mlkiln.frameworks.library import framework_of_library, load_frameworks
from mlkiln.frameworks.model import Framework
from mlkiln.inspection.environment import Environment, Installed
from mlkiln.inspection.model import Facts
from mlkiln.inspection.subject import Subject
from mlkiln.machine.needs import Problem

_OF_NVIDIA = re.compile(r"(?P<library>nvidia-.+?)-cu(?P<cuda>\d+)")


@dataclass
class Neighbours:
    environment: Environment
    frameworks: Mapping[str, Subject]  # the installed ones that others can extend, by their names
    facts: Mapping[str, Facts]  # of those
    _offered_symbols: dict[str, set[str]] = field(default_factory=dict)

    def problems_of(self, subject: Subject, facts: Facts) -> list[Problem]:
        problems = []
        if facts.extends and facts.extends != facts.framework:
            gravest = next(self._with_its_framework(subject, facts, load_frameworks()[facts.extends]), None)
            if gravest:
                problems.append(gravest)
        problems += _with_numpy(subject, facts)
        problems += self._with_another_toolkits_package(subject)
        return problems

    def _with_its_framework(self, subject: Subject, facts: Facts, framework: Framework) -> Iterator[Problem]:
        """Yield the mismatches, the gravest first."""
        if framework.name not in self.frameworks:
            message = f"It is an extension of {framework.title}, which is not installed."
            yield Problem("library-missing", message, f"pip install {framework.package}")
            return
        theirs = self.facts[framework.name]
        installed = f"{framework.package} {theirs.version}"
        mismatch = framework.mismatch_cause
        release = release_of(theirs.version)
        unmet = _unmet_requirement(subject, framework, release)
        built_for = f" It was built for {framework.package}{unmet.specifier}." if unmet else ""

        lacking = [library for library in facts.target_supplies if framework_of_library(library) is framework]
        if lacking:
            yield Problem(mismatch, f"It links {', '.join(lacking)}, which {installed} lacks.{built_for}")
        user, symbols = self._missing_symbols(subject, framework)
        if symbols:
            lacks = (
                f"{user} needs {len(symbols)} of {framework.title}'s symbols that {installed} lacks, "
                f"such as {symbols[0]}.{built_for}"
            )
            if facts.cxx_abi and theirs.cxx_abi and facts.cxx_abi != theirs.cxx_abi:
                abis = f"It has the {facts.cxx_abi} C++ ABI, and {installed} has the {theirs.cxx_abi} one."
                yield Problem("cxx-abi-mismatch", f"{abis} {lacks}")
            yield Problem(mismatch, lacks)
        if unmet and release:
            series = {major_minor(release_of(clause.version) or "") for clause in unmet.specifier}
            yield Problem(mismatch, f"{installed} is installed.{built_for}", fatal=major_minor(release) not in series)
        if facts.cuda and theirs.cuda and numbers(facts.cuda)[0] != numbers(theirs.cuda)[0]:
            lacks_runtime = any("libcudart" in library for library in facts.target_supplies)
            message = f"It was built with CUDA {facts.cuda}, and {installed} with {theirs.cuda}."
            yield Problem("toolkit-mixed", message, fatal=lacks_runtime)

    def _missing_symbols(self, subject: Subject, framework: Framework) -> tuple[str, list[str]]:
        """Return the first library that needs symbols which the framework lacks, and those symbols."""
        pattern = re.compile(framework.for_extensions.symbols)
        offered = self._symbols_of(framework, pattern)
        for path in subject.traits:
            binary = subject.binaries[path]
            if not any(framework_of_library(library) is framework for library in binary.needed):
                continue
            missing = set(filter(pattern.match, unversioned_needs(Path(path), binary))) - offered
            # The package's other libraries may add to the framework's namespaces.
            for other, other_binary in subject.binaries.items():
                if missing and not framework_of_library(os.path.basename(other)):
                    missing -= definitions(Path(other), other_binary)
            if missing:
                return os.path.basename(path), sorted(missing)
        return "", []

    def _symbols_of(self, framework: Framework, pattern: re.Pattern[str]) -> set[str]:
        if framework.name not in self._offered_symbols:
            subject = self.frameworks[framework.name]
            symbols: set[str] = set()
            for path in subject.traits:
                symbols.update(filter(pattern.match, definitions(Path(path), subject.binaries[path])))
            self._offered_symbols[framework.name] = symbols
        return self._offered_symbols[framework.name]

    def _with_another_toolkits_package(self, subject: Subject) -> Iterator[Problem]:
        """NVIDIA's packages for two toolkits share their folders, and some share their files. Name the stray one."""
        name = canonicalize_name(subject.name)
        own = _OF_NVIDIA.fullmatch(name)
        if own is None:
            return
        wanted_cuda = next((facts.cuda for facts in self.facts.values() if facts.cuda), None)
        for other in self.environment.packages.values():
            twin = _OF_NVIDIA.fullmatch(other.name)
            if twin is None or twin["library"] != own["library"] or twin["cuda"] == own["cuda"]:
                continue
            has_overwritten = other.overwritten_by is not None and other.overwritten_by.name == name
            if wanted_cuda:
                is_stray = int(own["cuda"]) != numbers(wanted_cuda)[0]
            else:
                is_stray = has_overwritten or int(own["cuda"]) < int(twin["cuda"])
            if is_stray:
                clash = "has replaced the libraries of" if has_overwritten else "stands beside"
                fatal = has_overwritten and wanted_cuda is not None
                yield Problem("toolkit-mixed", f"It {clash} {other.name}.", _how_to_remove(name, other), fatal)


def _unmet_requirement(subject: Subject, framework: Framework, release: str | None) -> Requirement | None:
    if release is None:
        return None
    for requirement in subject.requires:
        # Whether the variant after a + fits is left to the symbols.
        releases = without_variant(requirement.specifier)
        if requirement.name == framework.package and not releases.contains(release, prereleases=True):
            return requirement
    return None


def _with_numpy(subject: Subject, facts: Facts) -> Iterator[Problem]:
    if facts.framework:  # its known defects cover this
        return
    numpy = release_of((subject.installed or {}).get("numpy"))
    modules = [os.path.basename(path) for path, traits in subject.traits.items() if traits.for_numpy_1]
    if modules and numpy and at_least(numpy, "2"):
        message = f"{modules[0]} was compiled for NumPy 1, and does not import beside NumPy {numpy}."
        yield Problem("numpy-incompatible", message, "Upgrade it, or go back: pip install 'numpy<2'")


def _how_to_remove(stray: str, wanted: Installed) -> str:
    if not re.fullmatch(r"[a-z0-9-]+", stray + wanted.name):  # the names come from the audited files
        return ""
    reinstall = f"pip install --force-reinstall --no-deps {wanted.name}=={release_of(wanted.version)}"
    return f"Unless another package needs it: pip uninstall -y {stray} && {reinstall}"
