"""Which of a recipe's features are on."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from mlkiln.base.errors import BadInput, did_you_mean
from mlkiln.base.source_folder import source_files
from mlkiln.machine.model import Target
from mlkiln.options import as_list
from mlkiln.recipe.library import LoadedRecipe
from mlkiln.recipe.model import Feature


def choose_features(loaded: LoadedRecipe, with_: Sequence[str], without: Sequence[str]) -> dict[str, bool]:
    """Asking for a feature brings what it requires; refusing one drops the defaults that require it."""
    features = loaded.recipe.features
    wanted, refused = named_features(loaded, with_), named_features(loaded, without)
    for name in wanted:
        if clash := sorted(_with_requirements(name, features) & set(refused)):
            why = "name the same feature" if name in clash else f"conflict: {name} requires {clash[0]}"
            raise BadInput(f"--with {name} and --without {clash[0]} {why}.", "Drop one of the two flags.")
    on: set[str] = set()
    for name, feature in features.items():
        needed = _with_requirements(name, features)
        if (name in wanted or feature.default) and needed.isdisjoint(refused):
            on |= needed
    return {name: name in on for name in features}


def with_evident_cuda(loaded: LoadedRecipe, target: Target) -> LoadedRecipe:
    """A first recipe seldom declares the feature. CUDA files in its source, and a GPU to build for, say enough."""
    recipe = loaded.recipe
    if "cuda" in recipe.features or not target.sms:
        return loaded
    folders = (Path(each.path) for each in recipe.sources.values() if each.path and Path(each.path).is_dir())
    if not (recipe.needs.cuda or any(name.suffix == ".cu" for folder in folders for name in source_files(folder))):
        return loaded
    return replace(
        loaded, recipe=recipe.model_copy(update={"features": {"cuda": Feature(default=True)} | recipe.features})
    )


def named_features(loaded: LoadedRecipe, given: Sequence[str]) -> list[str]:
    by_spelling = {name.lower().replace("_", "-"): name for name in loaded.recipe.features}
    names = []
    for word in " ".join(as_list(given)).replace(",", " ").replace(";", " ").split():
        name = by_spelling.get(word.lower().replace("_", "-"))
        if name is None:
            valid = loaded.recipe.features
            raise BadInput(
                f"{loaded.name} has no feature {word!r}.",
                did_you_mean(word, valid),
                f"Its features are: {', '.join(valid) or 'none'}.",
            )
        names.append(name)
    return names


def _with_requirements(name: str, features: dict[str, Feature]) -> set[str]:
    found, pending = set(), [name]
    while pending:
        if (current := pending.pop()) not in found:
            found.add(current)
            pending += features[current].requires
    return found
