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


def refuse_mistakes(
    loaded: LoadedRecipe, settings: Settings, checks: Mapping[str, PlannedCheck], patches: Sequence[Path]
) -> None:
    recipe = loaded.documents[0].path
    values = settings.model_dump() | {"checks": {name: check.script for name, check in checks.items()}}
    for keys, text in _texts(values, ()):
        if is_secret(keys[-1], text):
            raise BadInput(
                f"{recipe}: `{'.'.join(keys)}` holds a login or a token, which the lock and the logs would store.",
                "Remove it: a step has no network. To download something with a login, list it under `sources`.",
            )
        if "\0" in text:
            raise BadInput(f"{recipe}: `{'.'.join(keys)}` holds a NUL character.", "Remove it.")
    for key, files in (("wheel.files", settings.wheel.files), ("prefix.files", settings.prefix.files)):
        for origin in filter(str.strip, files.values()):
            if not f"{os.path.normpath(origin)}/".startswith(f"{TREE}/"):
                raise loaded.error(
                    origin,
                    f"`{key}` takes {origin!r}, which is not in the build tree",
                    "Start it with {{ paths.src }} or {{ paths.install }}. List any other folder under `sources`.",
                )
    for key, patterns in (("prepare.remove", settings.prepare.remove), ("wheel.opens", settings.wheel.opens)):
        for pattern in patterns:
            if os.path.normpath(pattern) == "." or re.search(r"^/|[^/]\*\*|\*\*[^/]", pattern):
                raise loaded.error(
                    pattern, f"`{key}` cannot take the pattern {pattern!r}", "Write it like lib*.so or **/*.o."
                )
    for patch in patches:
        if not patch.read_bytes().strip(b"\xef\xbb\xbf\xff\xfe\0 \t\r\n"):
            raise BadInput(f"The patch {patch} is empty.", "After `git add`, the changes are in `git diff HEAD`.")


def _texts(value: Any, keys: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], str]]:
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _texts(inner, (*keys, key))
    elif isinstance(value, tuple):
        for inner in value:
            yield from _texts(inner, keys)
    elif isinstance(value, str):
        yield keys, value
