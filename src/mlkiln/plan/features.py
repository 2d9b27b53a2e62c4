"""Which of a recipe's features are on."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from mlkiln.base.errors import BadInput, did_you_mean
from mlkiln.base.source_folder import source_files
from mlkiln.machine.model import Target
from mlkiln.options import as_list
from mlkiln.recipe.library import LoadedRecipe
from mlkiln.recipe.model import Feature, Recipe


def choose_features(loaded: LoadedRecipe, with_: Sequence[str], without: Sequence[str]) -> dict[str, bool]:
    """Return whether each feature is on.

    Asking for a feature brings what it requires. Refusing one drops the defaults that require it.
    """
    features = loaded.recipe.features
    wanted = named_features(loaded, with_)
    refused = set(named_features(loaded, without))
    for name in wanted:
        clashing = sorted(_with_requirements(name, features) & refused)
        if clashing:
            raise _contradiction(name, clashing)
    enabled: set[str] = set()
    for name, feature in features.items():
        needed = _with_requirements(name, features)
        if (name in wanted or feature.default) and needed.isdisjoint(refused):
            enabled |= needed
    return {name: name in enabled for name in features}


def _contradiction(wanted: str, refused: list[str]) -> BadInput:
    flags = f"--with {wanted} and --without {refused[0]}"
    if wanted in refused:
        message = f"{flags} name the same feature."
    else:
        message = f"{flags} conflict: {wanted} requires {refused[0]}."
    return BadInput(message, "Drop one of the two flags.")


def with_evident_cuda(loaded: LoadedRecipe, target: Target) -> LoadedRecipe:
    """Add the feature `cuda` to a recipe that plainly uses CUDA, if there is a GPU to build for.

    A user's first recipe seldom declares that feature.
    """
    recipe = loaded.recipe
    if "cuda" in recipe.features or not target.sms:
        return loaded
    if not recipe.needs.cuda and not _has_cuda_files(recipe):
        return loaded
    features = {"cuda": Feature(default=True)} | recipe.features
    return replace(loaded, recipe=recipe.model_copy(update={"features": features}))


def _has_cuda_files(recipe: Recipe) -> bool:
    """Tell whether a source that is a local folder holds a .cu file."""
    for source in recipe.sources.values():
        if not source.path or not Path(source.path).is_dir():
            continue
        if any(file.suffix == ".cu" for file in source_files(Path(source.path))):
            return True
    return False


def named_features(loaded: LoadedRecipe, given: Sequence[str]) -> list[str]:
    """Return the features that the values of --with or --without name, as the recipe spells them."""
    features = loaded.recipe.features
    by_spelling = {_normalized(name): name for name in features}
    words = " ".join(as_list(given)).replace(",", " ").replace(";", " ").split()
    names = []
    for word in words:
        name = by_spelling.get(_normalized(word))
        if name is None:
            listed = ", ".join(features) or "none"
            raise BadInput(
                f"{loaded.name} has no feature {word!r}.", did_you_mean(word, features), f"Its features are: {listed}."
            )
        names.append(name)
    return names


def _normalized(name: str) -> str:
    return name.lower().replace("_", "-")


def _with_requirements(name: str, features: dict[str, Feature]) -> set[str]:
    """Return a feature and all that it requires, directly or not."""
    found = set()
    pending = [name]
    while pending:
        current = pending.pop()
        if current not in found:
            found.add(current)
            pending += features[current].requires
    return found
