"""Writes what a table says of a package as a line of a requirements file, so that one reader judges them all."""

import posixpath
from collections.abc import Collection, Iterable
from pathlib import Path

from packaging.markers import InvalidMarker, Marker

from mlkiln.catalog.model import load_catalog
from mlkiln.environment.formats.tables import Value
from mlkiln.environment.spec import EnvironmentSpec, IndexOption, Line
from mlkiln.project.reference import is_url

Entry = tuple[int, str]  # a line's number, and its text in pip's format

_REVISIONS = ("rev", "ref", "tag", "branch")


def entries_of(strings: Value) -> list[Entry]:
    return [(element.line, element.text) for element in strings.elements()]


def requirement_text(
    name: str,
    *,
    specifier: str = "",
    location: str = "",
    extras: Iterable[str] = (),
    markers: Iterable[str] = (),
    is_editable: bool = False,
) -> str:
    brackets = f"[{','.join(extras)}]".replace("[]", "")
    if not location:
        text = f"{name}{brackets}{specifier}"
    elif is_url(location):
        text = f"{name}{brackets} @ {location}"
    else:  # without the name, for which pipenv makes one up
        text = f"{'-e ' if is_editable else ''}{posixpath.join('.', location)}{brackets}"
    conditions = [marker for marker in markers if marker]
    if len(conditions) > 1:
        conditions = [f"({marker})" for marker in conditions]
    if conditions:
        text += " ; " + " and ".join(conditions)
    return text


def location_in(table: Value) -> str:
    """Return the repository, URL or path of a dependency's table, as Poetry, pipenv and uv write it; or nothing."""
    subfolder = table["subdirectory"].text
    if table["git"]:
        revisions = [table[key].text for key in _REVISIONS if table[key]]
        return git_location(table["git"].text, "".join(revisions[:1]), subfolder)
    return with_subfolder(table["url"].text or table["file"].text or table["path"].text, subfolder)


def git_location(url: str, revision: str, subfolder: str) -> str:
    location = "git+" + url.removeprefix("git+")
    if revision:
        location += f"@{revision}"
    return with_subfolder(location, subfolder)


def with_subfolder(location: str, subfolder: str) -> str:
    if not subfolder or not location:
        return location
    if is_url(location):
        return f"{location}#subdirectory={subfolder}"
    return posixpath.join(location, subfolder)


def marker_in(value: Value) -> str:
    try:
        return value.text and str(Marker(value.text))
    except InvalidMarker:
        value.refuse("is not an environment marker")


def marker_for(pythons: Collection[str]) -> str:
    """Return a marker that holds for just these of mlkiln's Pythons."""
    available = list(load_catalog().host.python)
    chosen = [python for python in available if python in pythons]
    if chosen == available:
        return ""
    if not chosen:
        return f'python_version < "{available[0]}"'
    if chosen == available[: len(chosen)]:
        return f'python_version <= "{chosen[-1]}"'
    if chosen == available[-len(chosen) :]:
        return f'python_version >= "{chosen[0]}"'
    return " or ".join(f'python_version == "{python}"' for python in chosen)


def add_indexes(sources: Iterable[Value], spec: EnvironmentSpec) -> None:
    """Add the indexes that a project declares. The one called pypi is left to the site's settings."""
    for source in sources:
        url = source["url"]
        if source["name"].text.lower() != "pypi" and is_url(url.text):
            spec.indexes.append(IndexOption(Line(url.file, url.line, url.text), "extra-index-url", url.text))


def warn_of_other_indexes(file: Path, indexes: list[Entry], spec: EnvironmentSpec) -> None:
    """Say so where a lock has packages from other indexes than most of its own. `indexes` has one for each package."""
    counts: dict[str, list[int]] = {}
    for number, url in indexes:
        counts.setdefault(url, []).append(number)
    for url in sorted(counts, key=lambda url: len(counts[url]))[:-1]:
        if url:
            spec.warn(Line(file, counts[url][0], url), "this index is asked only if pip is set up with it")
