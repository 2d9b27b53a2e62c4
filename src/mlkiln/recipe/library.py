"""Finds recipes by name, family or path, and follows `extends` and `require`."""

import logging
import os
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from glob import glob
from itertools import filterfalse
from pathlib import Path
from typing import Any

from mlkiln.base.documents import Document, Location, read_document
from mlkiln.base.errors import BadInput, did_you_mean
from mlkiln.base.paths import PATCHES, RECIPES
from mlkiln.base.validation import fill_blanks, refuse_unknown_keys, validate
from mlkiln.base.versions import numbers
from mlkiln.recipe.merge import dotted_keys, merge, without
from mlkiln.recipe.model import Recipe
from mlkiln.recipe.releases import releases_of, row_at, row_paths

log = logging.getLogger(__name__)

_SUFFIXES = (".yaml", ".yml")
_NOT_INHERITED = ("proof", "abstract", "family", "extends", "replace")


@dataclass(frozen=True)
class LoadedRecipe:
    name: str
    recipe: Recipe  # merged, with the paths of its files absolute
    documents: tuple[Document, ...]  # its own file, then those it extends
    required: "LoadedRecipe | None" = None  # its features are among this one's

    def error(self, text: str, problem: str, *suggestions: str, word: str = "") -> BadInput:
        """Points at wherever the value `text` is written, or at `word` in it."""
        document = next((document for document in self.documents if text in document.scalars), self.documents[0])
        return document.error_at(
            document.find(word, document.scalars.get(text, (0, 0)), len(text)), problem, *suggestions
        )


def recipe_files() -> dict[str, Path]:
    """By name. The folders of MLKILN_RECIPES come before the shipped recipes."""
    paths = [*row_paths(), *(path for folder in reversed(_folders()) for path in _recipes_in(folder))]
    return {path.stem: path for path in sorted(paths, key=_natural_order)}


def _natural_order(path: Path) -> list[str]:
    return [part.zfill(9) if part.isdecimal() else part for part in re.split(r"(\d+)", path.stem)]


def _exists(path: Path) -> bool:
    return bool(row_at(path)) or os.path.isfile(path)


def _is_same(one: Path, other: Path) -> bool:
    return os.path.realpath(one) == os.path.realpath(other)


def _is_exact_release(path: Path) -> bool:
    return bool((row := row_at(path)) and "family" not in row.data)


def _folders() -> list[Path]:
    named = filter(None, os.environ.get("MLKILN_RECIPES", "").split(os.pathsep))
    folders = [Path(os.path.expanduser(name)) for name in named]
    for folder in filterfalse(os.path.isdir, folders):
        _warn_once(folder)
    return [*folders, RECIPES]


@cache
def _warn_once(folder: Path) -> None:
    """Or a typo would build the shipped recipe in place of the team's without a word."""
    log.warning("MLKILN_RECIPES names %s, which is not a folder.", folder)


def _recipes_in(folder: Path) -> list[Path]:
    return [path for suffix in reversed(_SUFFIXES) for path in folder.glob(f"[!.]*{suffix}")]


def all_recipes() -> list[LoadedRecipe]:
    """A series stands for its exact releases. A mistake in one of the user's does not hide the others."""
    recipes = []
    for path in filterfalse(_is_exact_release, recipe_files().values()):
        try:
            recipes.append(load_recipe(path))
        except BadInput as error:
            if path.parent == RECIPES:
                raise
            log.warning("Leaving out %s. %s", path.stem, error.message)
    return [loaded for loaded in recipes if not loaded.recipe.abstract]


def family_members(family: str) -> list[LoadedRecipe]:
    """Newest first. A member's name starts with its family's, so that no other file needs reading."""
    named = (path for name, path in recipe_files().items() if name.startswith(f"{family}-"))
    loaded = map(load_recipe, filterfalse(_is_exact_release, named))
    members = [each for each in loaded if each.recipe.family == family]
    return sorted(members, key=lambda loaded: numbers(loaded.recipe.version), reverse=True)


def with_exact_releases(members: list[LoadedRecipe]) -> Iterator[LoadedRecipe]:
    """A family's members, and after them each release of their series. One recipe alone was asked for by name."""
    yield from members
    files = recipe_files()
    for member in members if len(members) > 1 else ():
        yield from (load_recipe(files[f"{member.recipe.family}-{each}"]) for each in releases_of(member.name))


def find_recipes(wanted: str) -> list[LoadedRecipe]:
    """The one recipe of that name or path, or the members of that family."""
    files = recipe_files()
    path = Path(os.path.expanduser(wanted)) if _is_path(wanted) else files.get(wanted) or files.get(wanted.lower())
    if path and (row_at(path) or os.path.exists(path)):
        loaded = load_recipe(path)
        if loaded.recipe.abstract:
            raise BadInput(f"{loaded.name} is only a base for other recipes.", "`mlkiln recipes` lists the others.")
        return [loaded]
    if members := family_members(wanted.lower()):
        return members
    _refuse_release_without_source(wanted.lower())
    recipes = all_recipes()
    names = dict.fromkeys(each.recipe.family if row_at(each.documents[0].path) else each.name for each in recipes)
    families = [loaded.recipe.family for loaded in recipes if loaded.recipe.family]
    here = [f"Did you mean ./{file}?" for file in _recipes_in(Path()) if file.stem == wanted]
    raise BadInput(
        f"There is no {'file' if path else 'recipe'} {wanted!r}.",
        *here or [did_you_mean(Path(wanted).name, [*(each.name for each in recipes), *families])],
        f"Recipes: {', '.join(map(str, names))}.",
    )


def _refuse_release_without_source(wanted: str) -> None:
    match = re.fullmatch(r"([a-z]+)-(\d+\.\d+)(\.\d+)?", wanted)
    if match and (known := releases_of(match[1])):
        near = releases_of(f"{match[1]}-{match[2]}")
        raise BadInput(
            f"mlkiln knows no source of {wanted}: it has neither a commit nor a checksum for that release.",
            f"It has {', '.join(near)} of that series." if near else f"It has {known[0]} to {known[-1]}.",
            "To try a source of your own with the nearest recipe, add --source FOLDER to one of those.",
        )


def load_recipe(path: Path, required_by: tuple[Path, ...] = (), text: str | None = None) -> LoadedRecipe:
    """With `text`, the file need not exist."""
    documents = _ancestry(path) if text is None else (read_document(path, text),)
    values: dict[str, Any] = {}
    for document in reversed(documents):
        values = {key: value for key, value in values.items() if key not in _NOT_INHERITED}
        inherited = list(dotted_keys(values))
        for index, key in enumerate(document.data.get("replace") or ()):
            if key not in inherited:
                raise document.error(("replace", index), f"no {key!r} is inherited", did_you_mean(key, inherited))
            values = without(values, key)
        values = merge(values, _with_absolute_paths(document))
    recipe = validate(documents[0], Recipe, values)
    required = _required(documents, (*required_by, path)) if recipe.require else None
    if required:
        recipe = recipe.model_copy(update={"features": required.recipe.features | recipe.features})
    loaded, features = LoadedRecipe(_name_of(path), recipe, documents, required), recipe.features
    for name in (name for feature in features.values() for name in feature.requires):
        if name not in features:
            raise loaded.error(name, f"there is no feature {name!r}", did_you_mean(name, features))
    return loaded


def _name_of(path: Path) -> str:
    """It names folders and jobs, and a file may be called `my recipe (1).yaml`."""
    letters = re.sub(r"[\u0300-\u036f]", "", unicodedata.normalize("NFKD", path.stem))
    return "-".join(re.findall(r"[A-Za-z0-9_.+-]+", letters)).lstrip(".+-")[:100] or "recipe"


def _required(documents: tuple[Document, ...], chain: tuple[Path, ...]) -> LoadedRecipe:
    document = next(each for each in documents if each.data.get("require"))
    path = _named_file(document, "require")
    if any(_is_same(path, each) for each in chain):
        cycle = " -> ".join(each.name for each in (*chain, path))
        raise document.error(("require",), f"recipes require each other in a cycle: {cycle}", "Remove one `require`.")
    required = load_recipe(path, chain)
    if required.recipe.abstract:
        raise document.error(("require",), f"{required.name} is only a base", "Name a recipe that can be built.")
    return required


def _is_path(text: str) -> bool:
    return "/" in text or text.endswith(_SUFFIXES)


def _ancestry(path: Path) -> tuple[Document, ...]:
    documents = [_read_recipe(path)]
    while (child := documents[-1]).data.get("extends"):
        path = _named_file(child, "extends")
        if any(_is_same(path, document.path) for document in documents):
            cycle = " -> ".join([*(document.path.name for document in documents), path.name])
            raise child.error(("extends",), f"recipes extend each other in a cycle: {cycle}", "Remove one `extends`.")
        documents.append(_read_recipe(path))
    return tuple(documents)


def _named_file(child: Document, key: str) -> Path:
    folder, parent = child.path.parent, str(child.data[key])
    if _is_path(parent):
        places = [folder / os.path.expanduser(parent)]
    else:
        names = [f"{name}{suffix}" for name in (parent, parent.lower()) for suffix in _SUFFIXES]
        places = [each / name for each in (folder, *_folders()) for name in names]
    found = list(filter(_exists, places))
    if not found:
        names = [*recipe_files(), *(path.stem for path in _recipes_in(folder))]
        raise child.error((key,), f"there is no recipe {parent!r}", did_you_mean(Path(parent).name, names))
    # A team's own `hello-cuda.yaml` may extend the recipe of the same name that it hides.
    own = [index for index, place in enumerate(found) if _is_same(place, child.path)]
    return next(iter(found[own[-1] + 1 :]), found[0]) if own else found[0]


def _read_recipe(path: Path) -> Document:
    return row_at(path) or (_read_shipped(path) if path.parent == RECIPES else _read_checked(path))


def _read_checked(path: Path) -> Document:
    """Validated on its own, so that a mistake is reported in the file that has it."""
    document = read_document(path)
    refuse_unknown_keys(document, Recipe)
    fill_blanks(document, Recipe)
    validate(document, Recipe, merge({}, document.data) if isinstance(document.data, dict) else document.data)
    return document


_read_shipped = cache(_read_checked)


def _with_absolute_paths(document: Document) -> dict[str, Any]:
    """A path in a recipe is relative to the file that names it, not to one that extends it."""
    here = document.path.resolve().parent

    def located(entry: Any, key: str, location: Location, *folders: Path) -> Any:
        if not entry or not entry.get(key):
            return entry
        places = [folder / os.path.expanduser(entry[key]) for folder in folders]
        if found := next(filter(os.path.isfile if key == "file" else os.path.exists, places), None):
            return {**entry, key: str(Path(found).resolve())}
        beside = [name for place in places for name in glob("*", root_dir=place.parent)]
        raise document.error(
            (*location, key),
            f"there is no {key} {entry[key]!r} in {' or '.join(map(str, folders))}",
            did_you_mean(places[0].name, beside) or "Correct the path.",
        )

    values = dict(document.data)
    for group, key in (("sources", "path"), ("checks", "file")):
        if values.get(group):
            values[group] = {name: located(entry, key, (group, name), here) for name, entry in values[group].items()}
    if values.get("patches"):
        folders = dict.fromkeys((here, here / "patches", here.parent / "patches", PATCHES))
        values["patches"] = [located(p, "file", ("patches", i), *folders) for i, p in enumerate(values["patches"])]
    return values
