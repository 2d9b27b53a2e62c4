"""Reads uv.lock: what its project needs with no extra and no group."""

from pathlib import Path
from urllib.parse import parse_qs

from mlkiln.base.requirements import marker_holds
from mlkiln.environment.formats.closure import Need, needed_packages
from mlkiln.environment.formats.entries import (
    git_location,
    location_in,
    marker_in,
    requirement_text,
    warn_of_other_indexes,
)
from mlkiln.environment.formats.requirements import RequirementsReader
from mlkiln.environment.formats.tables import Value, read_toml
from mlkiln.environment.spec import EnvironmentSpec


def read_uv_lock(file: Path, spec: EnvironmentSpec) -> None:
    top = read_toml(file)
    if top["version"].data != 1:
        top["version"].refuse(
            "is not 1, the only one that mlkiln reads", "Run `uv export -o pylock.toml`, and give that."
        )
    spec.python &= top["requires-python"].specifier()
    packages = top["package"].elements()
    _refuse_missing(packages)
    names = [package["name"].text for package in packages if _is_the_project(package)]
    names = names or top["manifest"]["members"].texts()  # a workspace with no project at its top
    roots = [Need(name, "", (), lambda *_: True) for name in names]
    entries = []
    indexes = []
    for package, marker in needed_packages(packages, roots, _needs_of):
        source = package["source"]
        if _is_the_project(package) or source["virtual"]:
            continue
        location = _location(source)
        text = requirement_text(
            package["name"].text,
            specifier="" if location else f"=={package['version'].required().text}",
            location=location,
            markers=[marker],
            is_editable=bool(source["editable"]),
        )
        entries.append((package["name"].line, text))
        if source["registry"]:
            indexes.append((source.line, source["registry"].text))
    RequirementsReader(spec, file).read_lines(entries)
    warn_of_other_indexes(file, indexes, spec)


def _refuse_missing(packages: list[Value]) -> None:
    names = {package["name"].required().text for package in packages}
    for package in packages:
        for dependency in package["dependencies"].elements():
            name = dependency["name"].text
            if name not in names:
                dependency.refuse(f"names {name}, which the lock does not have", "Run `uv lock` again.")


def _is_the_project(package: Value) -> bool:
    return "." in (package["source"]["virtual"].text, package["source"]["editable"].text)


def _needs_of(package: Value, extra: str) -> list[Need]:
    dependencies = package["optional-dependencies"][extra] if extra else package["dependencies"]
    return [_need(dependency) for dependency in dependencies.elements()]


def _need(dependency: Value) -> Need:
    def accepts(package: Value, python: str) -> bool:
        # The lock states these only where it has several packages of the name.
        if any(dependency[key] and dependency[key].data != package[key].data for key in ("version", "source")):
            return False
        markers = package["resolution-markers"].elements()
        return not markers or any(marker_holds(marker_in(marker), python) for marker in markers)

    name = dependency["name"].required().text
    return Need(name, marker_in(dependency["marker"]), tuple(dependency["extra"].texts()), accepts)


def _location(source: Value) -> str:
    if not source["git"]:
        return source["editable"].text or source["directory"].text or location_in(source)
    address, _, commit = source["git"].text.partition("#")
    url, _, query = address.partition("?")
    return git_location(url, commit, parse_qs(query).get("subdirectory", [""])[0])
