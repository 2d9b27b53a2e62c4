"""Recipes that are rows of a table in recipes/releases: one for each series, and one for each exact release."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

from mlkiln.base.documents import Document, read_document
from mlkiln.base.paths import RECIPES

_TABLES = RECIPES / "releases"


def row_paths() -> list[Path]:
    """Each goes by the path that a shipped recipe of its name would have."""
    return [path for table in sorted(_TABLES.glob("*.yaml")) for path in _rows(table.stem)]


def row_at(path: Path) -> Document | None:
    return _rows(path.stem.partition("-")[0]).get(path) if path.parent == RECIPES else None


def releases_of(name: str) -> list[str]:
    """Of a family or of one of its series, oldest first."""
    family, _, series = name.partition("-")
    versions = (path.stem.partition("-")[2] for path in _rows(family))
    return [each for each in versions if each.count(".") == 2 and series in ("", each.rpartition(".")[0])]


@cache
def _rows(family: str) -> dict[Path, Document]:
    if not (_TABLES / f"{family}.yaml").is_file():
        return {}
    recipes = _recipes(family, read_document(_TABLES / f"{family}.yaml").data)
    return {(path := RECIPES / f"{name}.yaml"): Document(path, "", values) for name, values in recipes}


def _recipes(family: str, table: dict[str, Any]) -> Iterator[tuple[str, dict[str, Any]]]:
    for series, row in table["series"].items():
        releases = {version: _release(table, version, each) for version, each in row["releases"].items()}
        own = {key: value for key, value in row.items() if key != "releases"}
        yield f"{family}-{series}", {"family": family, **[*releases.values()][-1], **own}
        for version, values in releases.items():
            yield f"{family}-{version}", {"extends": f"{family}-{series}", **values}


def _release(table: dict[str, Any], version: str, entry: dict[str, Any]) -> dict[str, Any]:
    values = dict(entry)
    if "commit" in values:
        source = {"git": table["git"], "commit": values.pop("commit")}
    else:
        source = {"url": table["archive"].replace("VERSION", version), "sha256": values.pop("sha256")}
    against = f", built against {values['require']}" if "require" in values else ""
    return {
        "version": version,
        "summary": f"{table['title']} {version}{against}.",
        "sources": {"main": source},
    } | values
