"""Reads Poetry's tables in a pyproject.toml."""

from packaging.utils import canonicalize_name

from mlkiln.environment.formats.entries import Entry, location_in, marker_for, marker_in, requirement_text
from mlkiln.environment.formats.poetry_versions import pythons_in, ranges_in
from mlkiln.environment.formats.tables import Value


def poetry_entries(dependencies: Value, *, with_optional: bool = False) -> list[Entry]:
    entries = []
    for name, dependency in dependencies.items():
        if name.lower() != "python":
            entries += _entries(name, dependency, with_optional=with_optional)
    return entries


def poetry_groups(poetry: Value) -> dict[str, list[Entry]]:
    groups: dict[str, list[Entry]] = {}
    if poetry["dev-dependencies"]:
        groups["dev"] = poetry_entries(poetry["dev-dependencies"], with_optional=True)
    for name, group in poetry["group"].items():
        groups.setdefault(name, []).extend(poetry_entries(group["dependencies"], with_optional=True))
    for extra, members in poetry["extras"].items():
        wanted = {canonicalize_name(member) for member in members.texts()}
        for name, dependency in poetry["dependencies"].items():
            if canonicalize_name(name) in wanted:
                groups.setdefault(extra, []).extend(_entries(name, dependency, with_optional=True))
    return groups


def sources_in_use(poetry: Value) -> list[Value]:
    """List its indexes, but for those that are only for packages that name them, where none does."""
    named = set()
    for _, dependency in poetry["dependencies"].items():
        for case in dependency.one_or_more():
            if isinstance(case.data, dict) and not case["optional"].is_true:
                named.add(case["source"].text)
    sources = poetry["source"].elements()
    return [source for source in sources if source["priority"].text != "explicit" or source["name"].text in named]


def markers_of(case: Value) -> list[str]:
    markers = [marker_in(case["markers"]), marker_for(pythons_in(case["python"]))]
    if case["platform"]:
        markers.append(f"sys_platform == {case['platform'].text!r}")
    return markers


def _entries(name: str, dependency: Value, *, with_optional: bool) -> list[Entry]:
    entries = []
    for case in dependency.one_or_more():
        if not isinstance(case.data, dict):
            entries.append((case.line, name + _specifier(case)))
        elif with_optional or not case["optional"].is_true:
            text = requirement_text(
                name,
                specifier=_specifier(case["version"]),
                location=location_in(case),
                extras=case["extras"].texts(),
                markers=markers_of(case),
                is_editable=case["develop"].is_true,
            )
            entries.append((case.line, text))
    return entries


def _specifier(value: Value) -> str:
    """PEP 440 has no alternatives, so take the last, which people make the newest."""
    return str(ranges_in(value)[-1])
