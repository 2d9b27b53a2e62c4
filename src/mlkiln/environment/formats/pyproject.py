"""Reads the dependencies, the extras and the groups of a pyproject.toml."""

from pathlib import Path

from packaging.utils import canonicalize_name

from mlkiln.base.requirements import parse_requirements
from mlkiln.environment.formats.entries import Entry, add_indexes, entries_of, location_in, marker_in, requirement_text
from mlkiln.environment.formats.poetry import markers_of, poetry_entries, poetry_groups, sources_in_use
from mlkiln.environment.formats.poetry_versions import python_range_in
from mlkiln.environment.formats.requirements import RequirementsReader
from mlkiln.environment.formats.tables import Value, read_toml
from mlkiln.environment.spec import EnvironmentSpec, Line


def read_pyproject(file: Path, spec: EnvironmentSpec) -> None:
    top = read_toml(file)
    project = top["project"]
    poetry = top["tool"]["poetry"]
    spec.python &= project["requires-python"].specifier()
    spec.python &= python_range_in(poetry["dependencies"]["python"])
    add_indexes(sources_in_use(poetry), spec)
    entries = _main_entries(top)
    if not entries and "dependencies" in project["dynamic"].texts():
        line = Line(file, project["dynamic"].line, "dynamic")
        spec.warn(line, "only a build tells its dependencies. A requirements file with the line `-e .` gets them")
    RequirementsReader(spec, file).read_lines(entries)


def _main_entries(top: Value) -> list[Entry]:
    """List what the project always needs."""
    dependencies = top["project"]["dependencies"]
    if dependencies:
        return [placed for entry in entries_of(dependencies) for placed in _at_its_source(entry, top)]
    if "dependencies" in top["project"]["dynamic"].texts():
        files = _included(top["tool"]["setuptools"]["dynamic"]["dependencies"])
        if files:
            return files
    return poetry_entries(top["tool"]["poetry"]["dependencies"])


def pyproject_groups(file: Path) -> dict[str, list[Entry]]:
    top = read_toml(file)
    groups = poetry_groups(top["tool"]["poetry"])
    for name, strings in top["project"]["optional-dependencies"].items():
        groups.setdefault(name, []).extend(entries_of(strings))
    for name, directive in top["tool"]["setuptools"]["dynamic"]["optional-dependencies"].items():
        groups.setdefault(name, []).extend(_included(directive))
    declared: dict[str, Value] = {canonicalize_name(name): group for name, group in top["dependency-groups"].items()}
    for name, _ in top["dependency-groups"].items():
        groups.setdefault(name, []).extend(_group_entries(declared, canonicalize_name(name)))
    for name, entries in groups.items():
        groups[name] = [placed for entry in entries for placed in _at_its_source(entry, top)]
    return groups


def _included(directive: Value) -> list[Entry]:
    return [(name.line, f"-r {name.text}") for name in directive["file"].one_or_more()]


def _group_entries(declared: dict[str, Value], name: str) -> list[Entry]:
    """List a group of PEP 735, with each of those that it includes once."""
    entries = []
    names = [name]
    for current in names:
        for element in declared[current].elements():
            if isinstance(element.data, str):
                entries.append((element.line, element.text))
                continue
            included = canonicalize_name(element["include-group"].required().text)
            if included not in declared:
                element.refuse(f"includes the group {included}, which the file does not have")
            if included not in names:
                names.append(included)
    return entries


def _at_its_source(entry: Entry, top: Value) -> list[Entry]:
    """Give a requirement the repository, URL or path that the tables of uv or Poetry 2 name for it."""
    number, text = entry
    parsed = parse_requirements([text])
    if not parsed or parsed[0].url:
        return [entry]
    requirement = parsed[0]
    cases = []
    for table in (top["tool"]["uv"]["sources"], top["tool"]["poetry"]["dependencies"]):
        for name, source in table.items():
            if canonicalize_name(name) == canonicalize_name(requirement.name):
                cases += [case for case in source.one_or_more() if isinstance(case.data, dict)]
    entries = []
    for case in cases:
        if location_in(case):
            placed = requirement_text(
                requirement.name,
                location=location_in(case),
                extras=sorted(requirement.extras),
                markers=[str(requirement.marker or ""), marker_in(case["marker"]), *markers_of(case)],
                is_editable=case["editable"].is_true or case["develop"].is_true,
            )
            entries.append((number, placed))
    if entries and all(location_in(case) and not case["marker"] for case in cases):
        return entries
    return [*entries, entry]  # the index serves where no source's marker holds
