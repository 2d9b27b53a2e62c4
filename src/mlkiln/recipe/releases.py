"""Recipes that are rows of a table in recipes/releases: one for each series, and one for each exact release."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

from mlkiln.base.documents import Document, read_document
from mlkiln.base.paths import RECIPES

_TABLES = RECIPES / "releases"


def row_paths() -> list[Path]:
    """List the rows of all tables. Each goes by the path that a shipped recipe of its name would have."""
    paths: list[Path] = []
    for table in sorted(_TABLES.glob("*.yaml")):
        paths += _rows(table.stem)
    return paths


def row_at(path: Path) -> Document | None:
    """Return the row that goes by this path, if one does."""
    if path.parent != RECIPES:
        return None
    family = path.stem.partition("-")[0]
    return _rows(family).get(path)


def releases_of(name: str) -> list[str]:
    """List the exact releases of a family or of one of its series, oldest first."""
    family, _, series = name.partition("-")
    releases = []
    for path in _rows(family):
        version = path.stem.partition("-")[2]
        is_exact = version.count(".") == 2
        if is_exact and series in ("", version.rpartition(".")[0]):
            releases.append(version)
    return releases


@cache
def _rows(family: str) -> dict[Path, Document]:
    table = _TABLES / f"{family}.yaml"
    if not table.is_file():
        return {}
    rows = {}
    for name, values in _recipes(family, read_document(table).data):
        path = RECIPES / f"{name}.yaml"
        rows[path] = Document(path, "", values)
    return rows


def _recipes(family: str, table: dict[str, Any]) -> Iterator[tuple[str, dict[str, Any]]]:
    """Yield the name and the values of each series, which builds its last release, and of each exact release."""
    for series, row in table["series"].items():
        shared = dict(row)
        releases = {}
        for version, entry in shared.pop("releases").items():
            releases[version] = _release(table, version, entry)
        last_release = list(releases.values())[-1]
        yield f"{family}-{series}", {"family": family, **last_release, **shared}
        for version, values in releases.items():
            yield f"{family}-{version}", {"extends": f"{family}-{series}", **values}


def _release(table: dict[str, Any], version: str, entry: dict[str, Any]) -> dict[str, Any]:
    """Turn a release's entry in the table into a recipe's values."""
    values = dict(entry)
    if "commit" in values:
        source = {"git": table["git"], "commit": values.pop("commit")}
    else:
        source = {"url": table["archive"].replace("VERSION", version), "sha256": values.pop("sha256")}
    summary = f"{table['title']} {version}"
    if "require" in values:
        summary += f", built against {values['require']}"
    return {"version": version, "summary": f"{summary}.", "sources": {"main": source}, **values}
