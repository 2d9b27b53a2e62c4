"""Finds recipes by name, family or path, and follows `extends` and `require`."""

import logging
import os
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from mlkiln.base.documents import Document
from mlkiln.base.errors import BadInput, did_you_mean
from mlkiln.base.invocation import invocation
from mlkiln.base.paths import RECIPES
from mlkiln.base.validation import validate
from mlkiln.base.versions import numbers
from mlkiln.recipe.merge import inherited_by, merge
from mlkiln.recipe.model import Recipe
from mlkiln.recipe.reading import read_recipe, read_unchecked, with_absolute_paths
from mlkiln.recipe.releases import releases_of, row_at, row_paths

log = logging.getLogger(__name__)

_SUFFIXES = (".yaml", ".yml")
_LONGEST_NAME = 100


@dataclass(frozen=True)
class LoadedRecipe:
    name: str
    recipe: Recipe  # merged, with the paths of its files absolute
    documents: tuple[Document, ...]  # its own file, then those it extends
    required: "LoadedRecipe | None" = None  # its features are among this one's

    def error(self, text: str, problem: str, *suggestions: str, word: str = "") -> BadInput:
        """Return an error that points at wherever the value `text` is written, or at `word` in it."""
        document = self._document_with(text)
        start = document.scalars.get(text, (0, 0))
        return document.error_at(document.find(word, start, len(text)), problem, *suggestions)

    def _document_with(self, text: str) -> Document:
        for document in self.documents:
            if text in document.scalars:
                return document
        return self.documents[0]


def recipe_files() -> dict[str, Path]:
    """Return the path of each recipe, by name. The folders of MLKILN_RECIPES come before the shipped recipes."""
    paths = row_paths()
    for folder in reversed(_folders()):  # of two paths with one name, the later wins
        paths += _recipes_in(folder)
    return {path.stem: path for path in sorted(paths, key=_natural_order)}


def _natural_order(path: Path) -> list[str]:
    """Return a key by which pytorch-1.9 sorts before pytorch-1.10."""
    return [part.zfill(9) if part.isdecimal() else part for part in re.split(r"(\d+)", path.stem)]


def _folders() -> list[Path]:
    folders = []
    for name in os.environ.get("MLKILN_RECIPES", "").split(os.pathsep):
        if not name:
            continue
        folder = Path(os.path.expanduser(name))
        if not os.path.isdir(folder):
            _warn_once_of_missing(folder)
        folders.append(folder)
    return [*folders, RECIPES]


@cache
def _warn_once_of_missing(folder: Path) -> None:
    # Otherwise a typo would build the shipped recipe in place of the team's without a word.
    log.warning("MLKILN_RECIPES names %s, which is not a folder.", folder)


def _recipes_in(folder: Path) -> list[Path]:
    paths: list[Path] = []
    for suffix in reversed(_SUFFIXES):  # .yaml comes last, and so wins
        paths += folder.glob(f"[!.]*{suffix}")
    return paths


def _is_exact_release(path: Path) -> bool:
    row = row_at(path)
    return row is not None and "family" not in row.data


def all_recipes() -> list[LoadedRecipe]:
    """List the recipes that can be built. A series stands for its exact releases."""
    recipes = []
    for path in recipe_files().values():
        if _is_exact_release(path):
            continue
        try:
            loaded = load_recipe(path)
        except BadInput as error:
            if path.parent == RECIPES:
                raise
            # A mistake in one of the user's recipes does not hide the others.
            log.warning("Leaving out %s. %s", path.stem, error.message)
            continue
        if not loaded.recipe.abstract:
            recipes.append(loaded)
    return recipes


def family_members(family: str) -> list[LoadedRecipe]:
    """List a family's recipes, newest first."""
    members = []
    for name, path in recipe_files().items():
        # A member's name starts with its family's, so that no other file needs reading.
        if name.startswith(f"{family}-") and not _is_exact_release(path):
            loaded = load_recipe(path)
            if loaded.recipe.family == family:
                members.append(loaded)
    return sorted(members, key=lambda loaded: numbers(loaded.recipe.version), reverse=True)


def with_exact_releases(members: list[LoadedRecipe]) -> Iterator[LoadedRecipe]:
    """Yield a family's members, and after them each release of their series."""
    yield from members
    if len(members) < 2:  # one recipe alone was asked for by name
        return
    files = recipe_files()
    for member in members:
        for release in releases_of(member.name):
            yield load_recipe(files[f"{member.recipe.family}-{release}"])


def find_recipes(wanted: str) -> list[LoadedRecipe]:
    """Return the one recipe of that name or path, or the members of that family."""
    files = recipe_files()
    path = files.get(wanted) or files.get(wanted.lower())
    if _is_path(wanted):
        path = Path(os.path.expanduser(wanted))
    if path and (row_at(path) or os.path.exists(path)):
        loaded = load_recipe(path)
        if loaded.recipe.abstract:
            advice = f"`{invocation('recipes')}` lists the others."
            raise BadInput(f"{loaded.name} is only a base for other recipes.", advice)
        return [loaded]
    members = family_members(wanted.lower())
    if members:
        return members
    _refuse_release_without_source(wanted.lower())
    kind = "file" if path else "recipe"
    raise BadInput(f"There is no {kind} {wanted!r}.", *_suggest_recipes(wanted))


def _refuse_release_without_source(wanted: str) -> None:
    """Refuse a name such as pytorch-1.9.7, of a release that its family's table lacks."""
    match = re.fullmatch(r"(?P<family>[a-z]+)-(?P<series>\d+\.\d+)(\.\d+)?", wanted)
    if not match:
        return
    in_family = releases_of(match["family"])
    if not in_family:
        return
    in_series = releases_of(f"{match['family']}-{match['series']}")
    known = f"It has {in_family[0]} to {in_family[-1]}."
    if in_series:
        known = f"It has {', '.join(in_series)} of that series."
    raise BadInput(
        f"mlkiln knows no source of {wanted}: it has neither a commit nor a checksum for that release.",
        known,
        "To try a source of your own with the nearest recipe, add --source FOLDER to one of those.",
    )


def _suggest_recipes(wanted: str) -> list[str]:
    names = []
    families = []
    listed = []
    for loaded in all_recipes():
        names.append(loaded.name)
        if loaded.recipe.family:
            families.append(loaded.recipe.family)
        if row_at(loaded.documents[0].path):  # a table has too many rows to name each
            listed.append(str(loaded.recipe.family))
        else:
            listed.append(loaded.name)
    guesses = [f"Did you mean ./{file}?" for file in _recipes_in(Path()) if file.stem == wanted]
    if not guesses:
        guesses = [did_you_mean(Path(wanted).name, names + families)]
    return [*guesses, f"Recipes: {', '.join(dict.fromkeys(listed))}."]


def load_recipe(path: Path, required_by: tuple[Path, ...] = (), text: str | None = None) -> LoadedRecipe:
    """Load a recipe with those that it extends and requires. With `text`, the file need not exist."""
    documents = _ancestry(path) if text is None else (read_unchecked(path, text),)
    values: dict[str, Any] = {}
    for document in reversed(documents):
        values = merge(inherited_by(document, values), with_absolute_paths(document))
    recipe = validate(documents[0], Recipe, values)
    required = None
    if recipe.require:
        required = _load_required(documents, (*required_by, path))
        recipe = recipe.model_copy(update={"features": required.recipe.features | recipe.features})
    loaded = LoadedRecipe(_name_of(path), recipe, documents, required)
    for feature in recipe.features.values():
        for name in feature.requires:
            if name not in recipe.features:
                raise loaded.error(name, f"there is no feature {name!r}", did_you_mean(name, recipe.features))
    return loaded


def _name_of(path: Path) -> str:
    """Make a recipe's name from its file's. It names folders and jobs, and a file may be `my recipe (1).yaml`."""
    without_accents = re.sub(r"[\u0300-\u036f]", "", unicodedata.normalize("NFKD", path.stem))
    words = re.findall(r"[A-Za-z0-9_.+-]+", without_accents)
    return "-".join(words).lstrip(".+-")[:_LONGEST_NAME] or "recipe"


def _load_required(documents: tuple[Document, ...], chain: tuple[Path, ...]) -> LoadedRecipe:
    """Load the recipe that `require` names. `chain` holds the recipes that led here, this one last."""
    document = next(document for document in documents if document.data.get("require"))
    path = _named_file(document, "require")
    if any(_is_same(path, earlier) for earlier in chain):
        cycle = " -> ".join(link.name for link in (*chain, path))
        raise document.error(("require",), f"recipes require each other in a cycle: {cycle}", "Remove one `require`.")
    required = load_recipe(path, chain)
    if required.recipe.abstract:
        problem = f"{required.name} is only a base for other recipes"
        raise document.error(("require",), problem, "Name a recipe that can be built.")
    return required


def _ancestry(path: Path) -> tuple[Document, ...]:
    """Read a recipe's file, then the one that it extends, and so on."""
    documents = [read_recipe(path)]
    while documents[-1].data.get("extends"):
        child = documents[-1]
        parent = _named_file(child, "extends")
        chain = [document.path for document in documents]
        if any(_is_same(parent, earlier) for earlier in chain):
            cycle = " -> ".join(link.name for link in (*chain, parent))
            raise child.error(("extends",), f"recipes extend each other in a cycle: {cycle}", "Remove one `extends`.")
        documents.append(read_recipe(parent))
    return tuple(documents)


def _named_file(document: Document, key: str) -> Path:
    """Find the recipe that a document names under `extends` or `require`."""
    folder = document.path.parent
    name = str(document.data[key])
    found = [place for place in _places_of(name, folder) if row_at(place) or os.path.isfile(place)]
    if not found:
        known = [*recipe_files(), *(path.stem for path in _recipes_in(folder))]
        raise document.error((key,), f"there is no recipe {name!r}", did_you_mean(Path(name).name, known))
    # A team's own `hello-cuda.yaml` may extend the recipe of the same name that it hides.
    hidden: list[Path] = []
    for place in found:
        if _is_same(place, document.path):
            hidden.clear()
        else:
            hidden.append(place)
    return hidden[0] if hidden else found[0]


def _places_of(name: str, folder: Path) -> list[Path]:
    """List the paths that a recipe in `folder` may mean by a name, in the order in which they are tried."""
    if _is_path(name):
        return [folder / os.path.expanduser(name)]
    places = []
    for searched in (folder, *_folders()):
        for stem in (name, name.lower()):
            for suffix in _SUFFIXES:
                places.append(searched / f"{stem}{suffix}")
    return places


def _is_path(text: str) -> bool:
    return "/" in text or text.endswith(_SUFFIXES)


def _is_same(one: Path, other: Path) -> bool:
    return os.path.realpath(one) == os.path.realpath(other)
