"""How a recipe's values go on top of inherited ones."""

from collections.abc import Iterator
from typing import Any

from mlkiln.base.documents import Document
from mlkiln.base.errors import did_you_mean

_NOT_INHERITED = ("proof", "abstract", "family", "extends", "replace")
_REPLACED_WHOLE = ("sources", "checks")  # half of one origin and half of another would be no source


def merge(base: dict[str, Any], top: dict[str, Any], *, deep: bool = True) -> dict[str, Any]:
    """Put `top` on `base`: mappings merge, lists grow, null deletes, and anything else replaces.

    Without `deep`, a mapping in `top` replaces the inherited one too.
    """
    merged = dict(base)
    for key, value in top.items():
        inherited = merged.get(key)
        if value is None:
            merged.pop(key, None)
        elif isinstance(value, dict):
            if not deep or not isinstance(inherited, dict):
                inherited = {}
            replaces_entries = key in _REPLACED_WHOLE and _holds_entries(value)
            merged[key] = merge(inherited, value, deep=not replaces_entries)
        elif isinstance(value, list | tuple) and isinstance(inherited, list | tuple):
            added = [item for item in value if item not in inherited]
            merged[key] = [*inherited, *added]
        else:
            merged[key] = value
    return merged


def _holds_entries(mapping: dict[str, Any]) -> bool:
    """Tell a recipe's `sources` or `checks` from a mapping of texts with the same name, such as `needs.checks`."""
    return any(isinstance(entry, dict) for entry in mapping.values())


def inherited_by(document: Document, parent: dict[str, Any]) -> dict[str, Any]:
    """Return what a recipe inherits of its parent's values, less those that it lists under `replace`."""
    values = {key: value for key, value in parent.items() if key not in _NOT_INHERITED}
    known = list(_dotted_keys(values))
    for index, written in enumerate(document.data.get("replace") or ()):
        key = "driver" if written == "backend" else written
        if key not in known:
            raise document.error(("replace", index), f"no {written!r} is inherited", did_you_mean(key, known))
        values = _without(values, key)
    return values


def _dotted_keys(values: dict[str, Any], prefix: str = "") -> Iterator[str]:
    for key, value in values.items():
        yield prefix + key
        if isinstance(value, dict):
            yield from _dotted_keys(value, f"{prefix}{key}.")


def _without(values: dict[str, Any], dotted_key: str) -> dict[str, Any]:
    """Return the values less one. A key may itself hold dots, as a file's name does."""
    kept = {}
    for key, value in values.items():
        if key == dotted_key:
            continue
        if isinstance(value, dict) and dotted_key.startswith(f"{key}."):
            kept[key] = _without(value, dotted_key.removeprefix(f"{key}."))
        else:
            kept[key] = value
    return kept
