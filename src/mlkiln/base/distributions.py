"""Reads the distributions that are installed in a site-packages folder."""

import csv
import importlib.metadata
import re
import zipfile
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from email.parser import BytesHeaderParser
from functools import cached_property
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from mlkiln.base.errors import BadInput
from mlkiln.base.requirements import applies, name_and_version, parse_requirements
from mlkiln.base.resolution import Metadata


@dataclass(frozen=True)
class Distribution:
    info: Path  # its .dist-info or .egg-info

    @property
    def name(self) -> str:
        return canonicalize_name(self.info.stem.partition("-")[0])

    @property
    def version(self) -> str:
        return self.info.stem.partition("-")[2].partition("-")[0]

    def text(self, file: str) -> str:
        """Return one of its metadata files, or an empty string if it has no such file."""
        return importlib.metadata.Distribution.at(self.info).read_text(file) or ""

    def files(self) -> list[str]:
        """List what it installed, by path under site-packages."""
        return self._files

    @cached_property
    def _files(self) -> list[str]:
        return [row[0] for row in csv.reader(self.text("RECORD").splitlines()) if row]

    def requires(self, python: str, extras: Iterable[str] = ()) -> list[Requirement]:
        """Return its requirements that hold for this Python and these extras."""
        declared = parse_requirements(importlib.metadata.Distribution.at(self.info).requires or ())
        wanted = ("", *extras)
        return [line for line in declared if any(applies(line, python, extra) for extra in wanted)]


def site_packages(environment: Path, python: str) -> Path:
    return environment / f"lib/python{python}/site-packages"


def installed_in(site: Path) -> dict[str, Distribution]:
    """Return the distributions by normalised name. A .dist-info wins over an .egg-info of the same name."""
    found = {}
    for info in (*sorted(site.glob("*.egg-info")), *sorted(site.glob("*.dist-info"))):
        distribution = Distribution(info)
        found[distribution.name] = distribution
    return found


def required_by(names: Iterable[str], installed: Mapping[str, Distribution], python: str) -> set[str]:
    """Return these names and those of all that they require, directly or not."""
    pending = [Requirement(name) for name in names]
    seen: set[tuple[str, frozenset[str]]] = set()
    while pending:
        requirement = pending.pop()
        name = canonicalize_name(requirement.name)
        key = (name, frozenset(requirement.extras))
        if key not in seen and name in installed:
            pending += installed[name].requires(python, requirement.extras)
        seen.add(key)
    return {name for name, _ in seen}


def wheel_metadata(wheel: Path) -> Metadata:
    try:
        with zipfile.ZipFile(wheel) as archive:
            (file,) = [name for name in archive.namelist() if re.fullmatch(r"[^/]+\.dist-info/METADATA", name)]
            fields = BytesHeaderParser().parsebytes(archive.read(file))
        name, version = name_and_version(wheel.name)
    except (zipfile.BadZipFile, ValueError):
        raise BadInput(f"{wheel.name} is not a whole wheel.", "Get a new copy of it.") from None
    requires = tuple(map(str, fields.get_all("Requires-Dist", [])))
    return Metadata(name, version, requires, str(fields.get("Requires-Python", "")))
