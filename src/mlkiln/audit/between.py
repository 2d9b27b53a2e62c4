"""What is wrong between the packages of an environment, whatever the target."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name

from mlkiln.audit.environment import Environment
from mlkiln.audit.result import Facts
from mlkiln.audit.subject import Subject, is_of_torch
from mlkiln.base.versions import at_least, major_minor, numbers, release_of
from mlkiln.binary.symbols import definitions, unversioned_needs
from mlkiln.machine.needs import Problem

# In PyTorch's namespaces: functions, methods, and the tables of classes.
_OF_TORCH = re.compile(r"_Z(T[A-Z])?NK?[RO]?(3c10|2at|5torch|6caffe2)|_ZN8pybind11.*N2at|aoti_torch_|THP?[A-Z]")
_OF_NVIDIA = re.compile(r"(nvidia-.+?)-cu(\d+)")


@dataclass
class Neighbours:
    environment: Environment
    torch: Subject | None
    torch_facts: Facts | None
    _offered: set[str] = field(default_factory=set)  # torch's symbols

    def problems_of(self, subject: Subject, facts: Facts) -> Iterator[Problem]:
        if subject.links_torch and facts.framework != "pytorch":
            yield from list(self._against_torch(subject, facts))[:1]
        yield from self._against_numpy(subject, facts)
        yield from self._in_two_versions(subject)

    def _against_torch(self, subject: Subject, facts: Facts) -> Iterator[Problem]:
        """The gravest first."""
        torch, theirs = self.torch, self.torch_facts
        if not (torch and theirs):
            yield Problem(
                "library-missing", "It is an extension of PyTorch, which is not installed.", "pip install torch"
            )
            return
        here, release = f"torch {torch.version}", release_of(torch.version)
        pins = [each for each in subject.requires if each.name == "torch" and release]
        unmet = next((each for each in pins if not _allows(each.specifier, str(release))), None)
        built_for = f" It was built for torch{unmet.specifier}." if unmet else ""
        if lacking := [name for name in facts.target_supplies if is_of_torch(name)]:
            yield Problem("extension-torch-mismatch", f"It links {', '.join(lacking)}, which {here} lacks.{built_for}")
        if missing := self._missing_symbols(subject, torch):
            user, symbols = missing
            lacks = f"{user} needs {len(symbols)} of PyTorch's symbols that {here} lacks, such as {symbols[0]}."
            if None not in (facts.cxx_abi, theirs.cxx_abi) and facts.cxx_abi != theirs.cxx_abi:
                abis = f"It has the {facts.cxx_abi} C++ ABI, and {here} has the {theirs.cxx_abi} one."
                yield Problem("cxx-abi-mismatch", f"{abis} {lacks}{built_for}")
            yield Problem("extension-torch-mismatch", lacks + built_for)
        if unmet:
            is_near = any(
                major_minor(release_of(each.version) or "") == major_minor(str(release)) for each in unmet.specifier
            )
            yield Problem("extension-torch-mismatch", f"{here} is installed.{built_for}", fatal=not is_near)
        if facts.cuda and theirs.cuda and numbers(facts.cuda)[0] != numbers(theirs.cuda)[0]:
            message = f"It was built with CUDA {facts.cuda}, and {here} with {theirs.cuda}."
            yield Problem("toolkit-mixed", message, fatal=any("libcudart" in name for name in facts.target_supplies))

    def _missing_symbols(self, subject: Subject, torch: Subject) -> tuple[str, list[str]] | None:
        if not self._offered:
            self._offered = {name for path in torch.traits for name in _torch_symbols(path, torch)}
        users = {
            path: each for path in subject.traits if any(map(is_of_torch, (each := subject.binaries[path]).needed))
        }
        for path, binary in users.items():
            missing = set(filter(_OF_TORCH.match, unversioned_needs(Path(path), binary))) - self._offered
            for other in subject.binaries if missing else ():  # a package may add to those namespaces
                missing -= set() if is_of_torch(os.path.basename(other)) else _torch_symbols(other, subject)
            if missing:
                return os.path.basename(path), sorted(missing)
        return None

    def _against_numpy(self, subject: Subject, facts: Facts) -> Iterator[Problem]:
        numpy = release_of((subject.installed or {}).get("numpy"))
        modules = [os.path.basename(path) for path, traits in subject.traits.items() if traits.for_numpy_1]
        if modules and numpy and at_least(numpy, "2") and not facts.framework:  # those have their known defects
            message = f"{modules[0]} was compiled for NumPy 1, and does not import beside NumPy {numpy}."
            yield Problem("numpy-incompatible", message, "Upgrade it, or go back: pip install 'numpy<2'")

    def _in_two_versions(self, subject: Subject) -> Iterator[Problem]:
        """NVIDIA's packages for two toolkits share their folders, and some share their files."""
        own = _OF_NVIDIA.fullmatch(name := canonicalize_name(subject.name))
        cuda = self.torch_facts and self.torch_facts.cuda
        for other in self.environment.packages.values() if own else ():
            twin = _OF_NVIDIA.fullmatch(other.name)
            if not (own and twin and twin[1] == own[1] and twin[2] != own[2]):
                continue
            overwrote = other.overwritten_by is not None and other.overwritten_by.name == name
            is_stray = own[2] != str(numbers(cuda)[0]) if cuda else overwrote or int(own[2]) < int(twin[2])
            if is_stray:
                clash = "has replaced the libraries of" if overwrote else "stands beside"
                again = f"pip install --force-reinstall --no-deps {other.name}=={release_of(other.version)}"
                fix = f"Unless another package needs it: pip uninstall -y {name} && {again}"
                is_safe = re.fullmatch(r"[a-z0-9-]+", name + other.name)
                yield Problem(
                    "toolkit-mixed", f"It {clash} {other.name}.", fix if is_safe else "", overwrote and bool(cuda)
                )


def _allows(specifier: SpecifierSet, release: str) -> bool:
    """The variant after a + is left to the symbols."""
    return SpecifierSet(re.sub(r"\+[\w.]+", "", str(specifier))).contains(release, prereleases=True)


def _torch_symbols(path: str, subject: Subject) -> set[str]:
    return set(filter(_OF_TORCH.match, definitions(Path(path), subject.binaries[path])))
