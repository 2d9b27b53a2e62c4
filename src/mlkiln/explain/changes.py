"""Looks up which release of a package removed or added a name. The templates can call every public function here."""

import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from mlkiln.base.model import Model
from mlkiln.base.validation import load
from mlkiln.base.versions import Version


class _Row(Model):
    names: tuple[str, ...]
    removed: Version | None = None
    added: Version | None = None
    pin: str = ""  # what to install, where the bare limit is not enough
    instead: str = ""  # how to change the code


class _Package(Model):
    source: str
    module: str
    note: str = ""  # what must move together with it
    rows: tuple[_Row, ...]


class _Changes(Model):
    format: int = 1
    unwritten: tuple[str, ...]
    packages: dict[str, _Package]


@dataclass(frozen=True)
class Change:
    package: str
    row: _Row
    note: str


@cache
def _load() -> _Changes:
    return load(Path(__file__).with_name("changes.yaml"), _Changes)


@cache
def _changes_by_name() -> dict[str, Change]:
    changes = {}
    for package_name, package in _load().packages.items():
        for row in package.rows:
            for name in row.names:
                changes[f"{package.module}.{name}".lstrip(".")] = Change(package_name, row, package.note)
    return changes


def as_written(name: str) -> str:
    """Turn the `module::name` of a message into the dotted name that code uses."""
    dotted = (name or "").replace("::", ".")
    for pattern in _load().unwritten:
        dotted = re.sub(pattern, "", dotted)
    return dotted


def limit_of(name: str) -> str:
    """Return the release that removed a name, or one that has it."""
    change = change_of(name)
    if change is None:
        return ""
    return change.row.removed or change.row.added or ""


def change_of(name: str) -> Change | None:
    """Return the change that explains why a name is absent.

    One of the module above it does not: Python names the first part that it lacks, so that module is there.
    """
    return _changes_by_name().get(as_written(name))
