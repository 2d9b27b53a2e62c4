"""Tells which modules an installed distribution offers."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from packaging.utils import canonicalize_name

from mlkiln.base.distributions import Distribution
from mlkiln.binary.elf import is_elf, read_binary
from mlkiln.binary.symbols import definitions

_MODULE = re.compile(r"(\w+)(?:/__init__\.py|\.py|\.(?:cpython-[^./]+|abi3)\.so)")
_IN_A_NAMESPACE = re.compile(r"([^/]+)/([^/]+)/__init__\.py")
_LIBRARY = re.compile(r"\.so(\.\d+)*$")
NOT_THE_PACKAGE = {"test", "tests", "examples", "benchmarks", "docs", "setup", "conftest", "__main__"}


def is_library(file: str) -> bool:
    return bool(_LIBRARY.search(file))


def top_modules(site: Path, files: Sequence[str]) -> list[str]:
    modules = set()
    for file in files:
        match = _MODULE.fullmatch(file)
        if match and not _is_a_plain_library(site / file, match[1]):
            modules.add(match[1])
    return sorted(modules - NOT_THE_PACKAGE)


def main_modules(distribution: Distribution) -> list[str]:
    """Return the module that is named like the distribution, or else all that it has at its top."""
    files = distribution.files()
    modules = top_modules(distribution.info.parent, files)
    if not modules and any(file.endswith(".pth") for file in files):  # an editable install
        modules = distribution.text("top_level.txt").split()
    if not modules:
        matches = filter(None, map(_IN_A_NAMESPACE.fullmatch, files))
        modules = sorted(f"{match[1]}.{match[2]}" for match in matches)
    namesakes = [module for module in modules if canonicalize_name(module) == distribution.name]
    return namesakes or modules


def _is_a_plain_library(path: Path, module: str) -> bool:
    """A library of a framework's operators may be named like a module, and be none."""
    return path.suffix == ".so" and is_elf(path) and f"PyInit_{module}" not in definitions(path, read_binary(path))


def holder_of(module: str, installed: Mapping[str, Distribution]) -> str | None:
    """Return the distribution that has most files of a top module."""
    starts = (f"{module.replace('.', '/')}/", f"{module}.")
    counts = {name: sum(file.startswith(starts) for file in each.files()) for name, each in installed.items()}
    return max((name for name in counts if counts[name]), key=counts.__getitem__, default=None)
