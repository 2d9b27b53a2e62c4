"""The thing that is audited: its libraries, and what its metadata claims."""

import json
import os
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from email.parser import HeaderParser
from typing import IO

from packaging.requirements import InvalidRequirement, Requirement

from mlkiln.base.errors import BadInput
from mlkiln.binary.elf import Binary, is_of_nvidia, read_elf
from mlkiln.binary.traits import Traits, read_traits
from mlkiln.frameworks.library import framework_of_library
from mlkiln.machine.cpu import known_cpu
from mlkiln.machine.model import OWN_PLATFORM

LARGEST_RECORD = 8 << 20  # bytes that are read of a metadata file
# Those of macOS and Windows count too, so that a wheel for the wrong system can be recognised.
_LIBRARY = re.compile(r".*\.(so(\.[0-9][0-9a-z.]*)?|dylib|dll|pyd)")
# The members of a wheel that describe it.
_RECORD = re.compile(r"[^/]+\.dist-info/(METADATA|WHEEL|sboms/mlkiln\.cdx\.json)|[^/]+/version\.py")
_COMPILER_RUNTIME = re.compile(r"lib(stdc\+\+|gcc_s|gomp|gfortran)\b")
# A line such as `__version__ = "2.6.0"` or `cuda: Optional[str] = '12.4'`. The groups are the name and the value.
_VERSION_ASSIGNMENT = re.compile(r"^(__version__|cuda)\b[^=\n]*= *['\"]([^'\"\n]+)['\"]", re.MULTILINE)


def is_library_name(name: str) -> bool:
    return bool(_LIBRARY.fullmatch(name))


def is_record_name(name: str) -> bool:
    return bool(_RECORD.fullmatch(name))


@dataclass
class Subject:
    """A wheel, an installed package or a folder of libraries, as it was read."""

    path: str
    is_wheel: bool = False
    binaries: dict[str, Binary] = field(default_factory=dict)  # by path
    traits: dict[str, Traits] = field(default_factory=dict)  # of its own libraries only
    foreign: list[str] = field(default_factory=list)  # libraries for another system or CPU
    name: str = ""
    version: str | None = None
    cuda: str | None = None
    requires: list[Requirement] = field(default_factory=list)
    requires_python: str = ""
    tags: list[str] = field(default_factory=list)
    recipe: str | None = None  # if mlkiln built it
    cpu: str | None = None  # the CPU that it was compiled for, if mlkiln built it
    components: dict[str, str] = field(default_factory=dict)  # its packages and patches, and their versions
    installed: dict[str, str] | None = None  # the packages beside it, if it is in an environment
    borrowed: set[str] = field(default_factory=set)  # libraries of those packages, which are judged with their owners

    @property
    def platform(self) -> str:
        return next(iter(self.binaries.values())).platform

    @property
    def extends(self) -> str | None:
        """Return the name of the framework whose libraries it links."""
        for path in self.traits:
            for library in self.binaries[path].needed:
                framework = framework_of_library(library)
                if framework:
                    return framework.name
        return None

    def add_library(self, name: str, file: IO[bytes]) -> None:
        """Read a library. A bundled one of NVIDIA or of the compiler says nothing of how the package was built."""
        is_own = not (is_of_nvidia(name) or _COMPILER_RUNTIME.match(os.path.basename(name)))
        binary = read_elf(file, name, with_kernels=is_own)
        self.binaries[name] = binary
        if is_own:
            self.traits[name] = read_traits(file, binary)

    def without(self, libraries: Collection[str]) -> "Subject":
        return replace(
            self,
            binaries={name: binary for name, binary in self.binaries.items() if name not in libraries},
            traits={name: traits for name, traits in self.traits.items() if name not in libraries},
        )

    def of_one_platform(self) -> "Subject":
        """Keep the libraries of one platform, this machine's if possible. Some packages hold a helper for each."""
        platforms = [binary.platform for binary in self.binaries.values()]
        kept = OWN_PLATFORM
        if platforms and OWN_PLATFORM not in platforms:
            kept = platforms[0]
        return self.without([name for name, binary in self.binaries.items() if binary.platform != kept])

    def add_record(self, name: str, content: bytes) -> None:
        """Take in what a metadata file says."""
        text = content.decode(errors="replace")
        if name.endswith("version.py"):
            self._read_version_module(text)
        elif name.endswith(".json"):
            # A damaged one is ignored, since the libraries can still be judged.
            with suppress(ValueError, LookupError, TypeError, AttributeError):
                self._read_bill_of_materials(text)
        else:
            self._read_headers(text)

    def require_libraries(self) -> None:
        """Raise BadInput unless it holds a library for 64-bit Linux."""
        if self.foreign and not self.binaries:
            raise BadInput(
                f"{self.path} is not for 64-bit Linux: {self.foreign[0]} is a library for another system.",
                "Give a wheel whose name ends in linux_x86_64.whl or manylinux..._x86_64.whl.",
            )
        if not self.binaries:
            raise BadInput(
                f"{self.path} holds no shared library, so there is nothing to audit.",
                "Give a compiled wheel, a Python environment, or a folder of .so files.",
            )

    def _read_headers(self, text: str) -> None:
        headers = HeaderParser().parsestr(text)
        self.name = headers.get("Name", self.name)
        self.version = headers.get("Version", self.version)
        self.requires_python = headers.get("Requires-Python", self.requires_python)
        self.tags += headers.get_all("Tag", [])
        self.requires += _requirements(headers.get_all("Requires-Dist", []))

    def _read_version_module(self, text: str) -> None:
        """Read a framework's version.py as text."""
        values = dict(_VERSION_ASSIGNMENT.findall(text))
        self.version = self.version or values.get("__version__")
        self.cuda = self.cuda or values.get("cuda")

    def _read_bill_of_materials(self, text: str) -> None:
        bom = json.loads(text)
        self.components = {str(item["name"]): str(item.get("version", "")) for item in bom["components"]}
        properties = {item["name"]: str(item["value"]) for item in bom["metadata"]["component"]["properties"]}
        self.recipe = properties.get("mlkiln:recipe")
        self.cuda = self.cuda or properties.get("mlkiln:cuda")
        self.name_cpu(properties.get("mlkiln:cpu"))

    def name_cpu(self, name: str | None) -> None:
        """Record the CPU that it was compiled for, unless one is recorded already or the name is unknown."""
        if name and not self.cpu:
            with suppress(BadInput):
                self.cpu = known_cpu(name)


def _requirements(lines: list[str]) -> Iterator[Requirement]:
    """Yield the valid requirements, without those of extras, which pip does not install unasked."""
    for line in lines:
        with suppress(InvalidRequirement):
            requirement = Requirement(line)
            if "extra" not in str(requirement.marker):
                yield requirement
