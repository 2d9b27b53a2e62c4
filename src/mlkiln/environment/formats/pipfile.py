"""Reads pipenv's Pipfile and Pipfile.lock."""

from pathlib import Path

from packaging.markers import default_environment

from mlkiln.environment.formats.entries import Entry, add_indexes, location_in, marker_in, requirement_text
from mlkiln.environment.formats.poetry_versions import python_range_in
from mlkiln.environment.formats.requirements import RequirementsReader
from mlkiln.environment.formats.tables import Value, read_json, read_toml
from mlkiln.environment.spec import EnvironmentSpec
from mlkiln.project.reference import is_url

_NO_CATEGORIES = ("source", "requires", "packages", "pipenv", "scripts", "pipfile")


def read_pipfile(file: Path, spec: EnvironmentSpec) -> None:
    top = read_toml(file)
    _read(top["packages"], top["requires"], top["source"], spec)


def read_pipfile_lock(file: Path, spec: EnvironmentSpec) -> None:
    top = read_json(file)
    _read(top["default"].required(), top["_meta"]["requires"], top["_meta"]["sources"], spec)


def pipfile_groups(file: Path) -> dict[str, list[Entry]]:
    groups = {}
    for name, packages in read_toml(file).items():
        if name not in _NO_CATEGORIES:
            groups[name.removesuffix("-packages")] = _entries(packages)
    return groups


def _read(packages: Value, requires: Value, sources: Value, spec: EnvironmentSpec) -> None:
    python = requires["python_version"] or requires["python_full_version"]
    if "." in python.text:  # a bare 3 allows any
        spec.python &= python_range_in(python)
    add_indexes(sources.elements(), spec)
    RequirementsReader(spec, packages.file).read_lines(_entries(packages))


def _entries(packages: Value) -> list[Entry]:
    return [(package.line, _text(name, package)) for name, package in packages.items()]


def _text(name: str, package: Value) -> str:
    if not isinstance(package.data, dict):
        if is_url(package.text):
            return requirement_text(name, location=package.text)
        return name + _specifier(package)
    markers = [marker_in(package["markers"])]
    for variable in default_environment():  # as in sys_platform = "== 'linux'"
        if package[variable]:
            markers.append(f"{variable} {package[variable].text}")
    location = location_in(package)
    if package["file"]:  # the name may be made up
        return requirement_text("", location=location, markers=markers).removeprefix(" @ ")
    return requirement_text(
        name,
        specifier=_specifier(package["version"]),
        location=location,
        extras=package["extras"].texts(),
        markers=markers,
        is_editable=package["editable"].is_true,
    )


def _specifier(version: Value) -> str:
    text = version.text.strip()
    if text[:1].isdigit():
        return f"=={text}"
    return "" if text == "*" else text
