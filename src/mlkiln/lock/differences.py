"""What differs between two locks, or two parts of locks."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import TypeGuard


@dataclass(frozen=True)
class Change:
    """None is absent."""

    name: str
    old: str | None
    new: str | None


def changes(old: Mapping[str, str], new: Mapping[str, str]) -> list[Change]:
    return [Change(name, old.get(name), new.get(name)) for name in {**old, **new} if old.get(name) != new.get(name)]


def flattened(value: object, name: str = "") -> Iterator[tuple[str, str]]:
    """Each of a lock's plain values by its dotted key. A pinned file is one value, under its own name."""
    if _is_artifact(value):
        yield name, _artifact(value)
    elif isinstance(value, dict):
        for key, inner in value.items():
            yield from flattened(inner, f"{name}.{key}".lstrip("."))
    elif isinstance(value, list) and value and all(map(_is_artifact, value)):
        keys = [each.get("name") or each["file"] for each in value]
        counts = Counter(keys)
        for key, each in zip(keys, value, strict=True):
            yield f"{name}.{key if counts[key] == 1 else each['file']}", _artifact(each)
        if name.endswith("patches") and len(keys) > 1:
            yield f"{name} (order)", ", ".join(keys)
    elif isinstance(value, list) and any(isinstance(each, dict | list) for each in value):
        for number, each in enumerate(value):
            yield from flattened(each, f"{name}.{number}")
    else:
        yield name, ", ".join(value) if isinstance(value, list) else str(value)


def _is_artifact(value: object) -> TypeGuard[dict[str, str]]:
    is_flat = isinstance(value, dict) and all(isinstance(each, str) for each in value.values())
    return is_flat and isinstance(value, dict) and {"file", "sha256"} <= value.keys()


def _artifact(values: dict[str, str]) -> str:
    return f"{values['file']} (sha256 {values['sha256'][:16]})"
