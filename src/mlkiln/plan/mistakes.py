"""What a rendered recipe may not say, because the lock could not pin it, or must not hold it."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from mlkiln.base.credentials import is_secret
from mlkiln.base.errors import BadInput
from mlkiln.plan.model import TREE, PlannedCheck
from mlkiln.recipe.library import LoadedRecipe
from mlkiln.recipe.model import Settings

# An absolute path, or a `**` that is not a whole component of the path.
_UNUSABLE_PATTERN = r"^/|[^/]\*\*|\*\*[^/]"
# White space, and what an editor saves of an empty file in UTF-8 or UTF-16.
_BLANK_BYTES = b"\xef\xbb\xbf\xff\xfe\0 \t\r\n"


def refuse_mistakes(
    loaded: LoadedRecipe, settings: Settings, checks: Mapping[str, PlannedCheck], patches: Sequence[Path]
) -> None:
    _refuse_unstorable_text(loaded, settings, checks)
    _refuse_files_outside_tree(loaded, "wheel.files", settings.wheel.files)
    _refuse_files_outside_tree(loaded, "prefix.files", settings.prefix.files)
    _refuse_unusable_patterns(loaded, "prepare.remove", settings.prepare.remove)
    _refuse_unusable_patterns(loaded, "wheel.opens", settings.wheel.opens)
    for patch in patches:
        if not patch.read_bytes().strip(_BLANK_BYTES):
            raise BadInput(
                f"The patch {patch} is empty.",
                "Write it with `git diff HEAD`: plain `git diff` leaves out the changes that `git add` has staged.",
            )


def _refuse_unstorable_text(loaded: LoadedRecipe, settings: Settings, checks: Mapping[str, PlannedCheck]) -> None:
    recipe_file = loaded.documents[0].path
    values = settings.model_dump()
    values["checks"] = {name: check.script for name, check in checks.items()}
    for keys, text in _texts(values, ()):
        dotted_key = ".".join(keys)
        if is_secret(keys[-1], text):
            raise BadInput(
                f"{recipe_file}: `{dotted_key}` holds a login or a token, which the lock and the logs would store.",
                "Remove it: a step has no network. To download something with a login, list it under `sources`.",
            )
        if "\0" in text:
            raise BadInput(f"{recipe_file}: `{dotted_key}` holds a NUL character.", "Remove it.")


def _refuse_files_outside_tree(loaded: LoadedRecipe, key: str, files: Mapping[str, str]) -> None:
    for origin in files.values():
        is_in_tree = f"{os.path.normpath(origin)}/".startswith(f"{TREE}/")
        if origin.strip() and not is_in_tree:
            raise loaded.error(
                origin,
                f"`{key}` takes {origin!r}, which is not in the build tree",
                "Start it with {{ paths.src }} or {{ paths.install }}. List any other folder under `sources`.",
            )


def _refuse_unusable_patterns(loaded: LoadedRecipe, key: str, patterns: Sequence[str]) -> None:
    for pattern in patterns:
        if os.path.normpath(pattern) == "." or re.search(_UNUSABLE_PATTERN, pattern):
            problem = f"`{key}` cannot take the pattern {pattern!r}"
            raise loaded.error(pattern, problem, "Write it like lib*.so or **/*.o.")


def _texts(value: Any, keys: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], str]]:
    """Yield every text inside `value`, with the keys that lead to it."""
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _texts(inner, (*keys, key))
    elif isinstance(value, tuple):
        for inner in value:
            yield from _texts(inner, keys)
    elif isinstance(value, str):
        yield keys, value
