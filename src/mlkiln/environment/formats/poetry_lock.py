"""Reads poetry.lock: the packages of the main group, with no extra."""

import re
from pathlib import Path

from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name

from mlkiln.environment.formats.closure import Need, needed_packages
from mlkiln.environment.formats.entries import (
    git_location,
    marker_in,
    requirement_text,
    warn_of_other_indexes,
    with_subfolder,
)
from mlkiln.environment.formats.poetry import markers_of
from mlkiln.environment.formats.poetry_versions import python_range_in, pythons_in, ranges_in
from mlkiln.environment.formats.requirements import RequirementsReader
from mlkiln.environment.formats.tables import Value, read_toml
from mlkiln.environment.spec import EnvironmentSpec

_NAME = re.compile(r"[\w.-]*")


def read_poetry_lock(file: Path, spec: EnvironmentSpec) -> None:
    top = read_toml(file)
    spec.python &= python_range_in(top["metadata"].required()["python-versions"])
    packages = top["package"].elements()
    if all(package["groups"] for package in packages):
        needed = _of_the_main_group(packages)
    else:  # before Poetry 2, a package's marker follows only from those that need it
        needed = needed_packages(packages, _roots(file, packages, spec), _needs_of)
    entries = []
    indexes = []
    for package, marker in needed:
        source = package["source"]
        text = requirement_text(
            package["name"].required().text,
            specifier=f"=={package['version'].required().text}",
            location=_location(source),
            markers=[marker],
            is_editable=package["develop"].is_true,
        )
        entries.append((package["name"].line, text))
        indexes.append((source.line, source["url"].text if source["type"].text == "legacy" else ""))
    RequirementsReader(spec, file).read_lines(entries)
    warn_of_other_indexes(file, indexes, spec)


def _of_the_main_group(packages: list[Value]) -> list[tuple[Value, str]]:
    needed = []
    for package in packages:
        markers = package["markers"]
        if isinstance(markers.data, dict):
            markers = markers["main"]
        if "main" in package["groups"].texts() and not package["optional"].is_true:
            needed.append((package, marker_in(markers)))
    return needed


def _roots(file: Path, packages: list[Value], spec: EnvironmentSpec) -> list[Need]:
    beside = file.with_name("pyproject.toml")
    if beside.is_file():
        spec.files.append(beside)
        needs = _needs_in(read_toml(beside)["tool"]["poetry"]["dependencies"], set())
        if needs:
            return needs
    spec.warnings.append(
        f"{file}: without its pyproject.toml, packages that are only for development may be taken too."
    )
    main = [each for each in packages if each["category"].text != "dev" and not each["optional"].is_true]
    required = {canonicalize_name(name) for package in main for name, _ in package["dependencies"].items()}
    roots = []
    for package in main:
        name = package["name"].text
        if canonicalize_name(name) not in required:
            roots.append(_need(name, [SpecifierSet()], "", ()))
    return roots


def _needs_of(package: Value, extra: str) -> list[Need]:
    optional = set()
    for name, members in package["extras"].items():
        if canonicalize_name(name) == canonicalize_name(extra):
            optional = {str(canonicalize_name(_NAME.findall(member)[0])) for member in members.texts()}
    return _needs_in(package["dependencies"], optional)


def _needs_in(dependencies: Value, optional: set[str]) -> list[Need]:
    """`optional` names the optional ones that are wanted."""
    needs = []
    for name, dependency in dependencies.items():
        for case in dependency.one_or_more():
            if not isinstance(case.data, dict):
                needs.append(_need(name, ranges_in(case), "", ()))
            elif not case["optional"].is_true or canonicalize_name(name) in optional:
                marker = " and ".join(f"({marker})" for marker in markers_of(case) if marker)
                needs.append(_need(name, ranges_in(case["version"]), marker, tuple(case["extras"].texts())))
    return needs


def _need(name: str, ranges: list[SpecifierSet], marker: str, extras: tuple[str, ...]) -> Need:
    def accepts(package: Value, python: str) -> bool:
        version = package["version"].text
        is_in_range = any(alternative.contains(version, prereleases=True) for alternative in ranges)
        return is_in_range and python in pythons_in(package["python-versions"])

    return Need(name, marker, extras, accepts)


def _location(source: Value) -> str:
    kind = source["type"].text
    if kind == "git":
        commit = source["resolved_reference"].text or source["reference"].text
        return git_location(source["url"].text, commit, source["subdirectory"].text)
    if kind in ("directory", "file", "url"):
        return with_subfolder(source["url"].text, source["subdirectory"].text)
    return ""
