"""Reads one recipe's file, before it is merged with those that it extends."""

import os
from collections.abc import Sequence
from functools import cache
from glob import glob
from pathlib import Path
from typing import Any

from mlkiln.base.documents import Document, Location, read_document
from mlkiln.base.errors import did_you_mean
from mlkiln.base.paths import PATCHES, RECIPES
from mlkiln.base.validation import fill_blanks, refuse_unknown_keys, validate
from mlkiln.recipe.merge import merge
from mlkiln.recipe.model import Recipe
from mlkiln.recipe.releases import row_at


def read_recipe(path: Path) -> Document:
    """Read the recipe at a path, which may stand for a row of a table of releases."""
    row = row_at(path)
    if row:
        return row
    if path.parent == RECIPES:
        return _read_shipped(path)
    return _read_checked(path)


def _read_checked(path: Path) -> Document:
    """Read a file and validate it on its own, so that a mistake is reported in the file that has it."""
    document = read_unchecked(path)
    refuse_unknown_keys(document, Recipe)
    fill_blanks(document, Recipe)
    values = document.data
    if isinstance(values, dict):
        values = merge({}, values)  # drops each `null`, which only deletes something inherited
    validate(document, Recipe, values)
    return document


_read_shipped = cache(_read_checked)


def read_unchecked(path: Path, text: str | None = None) -> Document:
    """Read a recipe's YAML. The key `backend` becomes `driver`, so that all later code sees one spelling."""
    document = read_document(path, text)
    if ("backend",) not in document.keys:
        return document
    if ("driver",) in document.keys:
        problem = "`backend` and `driver` are two names of the same key"
        raise document.error_at(document.keys["driver",], problem, "Keep one of the two.")
    document.data["driver"] = document.data.pop("backend")
    document.keys = {_respelt(location): position for location, position in document.keys.items()}
    document.values = {_respelt(location): position for location, position in document.values.items()}
    document.blanks = {_respelt(location) for location in document.blanks}
    return document


def _respelt(location: Location) -> Location:
    if location[:1] == ("backend",):
        return ("driver", *location[1:])
    return location


def with_absolute_paths(document: Document) -> dict[str, Any]:
    """Return a recipe's values with the paths of its sources, checks and patches made absolute.

    A path in a recipe is relative to the file that names it, not to one that extends it.
    """
    here = document.path.resolve().parent
    values = dict(document.data)
    for group, key in (("sources", "path"), ("checks", "file")):
        if values.get(group):
            entries = {}
            for name, entry in values[group].items():
                entries[name] = _with_absolute_path(entry, key, [here], document, (group, name))
            values[group] = entries
    if values.get("patches"):
        folders = list(dict.fromkeys([here, here / "patches", here.parent / "patches", PATCHES]))
        patches = []
        for index, patch in enumerate(values["patches"]):
            patches.append(_with_absolute_path(patch, "file", folders, document, ("patches", index)))
        values["patches"] = patches
    return values


def _with_absolute_path(entry: Any, key: str, folders: Sequence[Path], document: Document, location: Location) -> Any:
    """Return a source, check or patch with the path under `key` looked up in the first folder that has it."""
    if not entry or not entry.get(key):
        return entry
    is_there = os.path.isfile if key == "file" else os.path.exists  # a source's `path` may be a folder
    places = [folder / os.path.expanduser(entry[key]) for folder in folders]
    for place in places:
        if is_there(place):
            return {**entry, key: str(place.resolve())}
    neighbours = []
    for place in places:
        neighbours += glob("*", root_dir=place.parent)
    searched = " or ".join(map(str, folders))
    raise document.error(
        (*location, key),
        f"there is no {key} {entry[key]!r} in {searched}",
        did_you_mean(places[0].name, neighbours) or "Correct the path.",
    )
