"""Finds what differs between two locks, or two parts of locks."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, TypeGuard


@dataclass(frozen=True)
class Change:
    """One value differs. `old` is None if it was added, and `new` is None if it was removed."""

    name: str
    old: str | None
    new: str | None


def changes(old: Mapping[str, str], new: Mapping[str, str]) -> list[Change]:
    found = []
    for name in {**old, **new}:
        if old.get(name) != new.get(name):
            found.append(Change(name, old.get(name), new.get(name)))
    return found


def flattened(value: object, name: str = "") -> Iterator[tuple[str, str]]:
    """Yield each of a lock's plain values with its dotted key. A pinned file is one value, under its own name."""
    if _is_artifact(value):
        yield name, _describe_artifact(value)
    elif isinstance(value, dict):
        for key, inner in value.items():
            yield from flattened(inner, f"{name}.{key}".lstrip("."))
    elif isinstance(value, list):
        yield from _flattened_list(value, name)
    else:
        yield name, str(value)


def _flattened_list(items: list[Any], name: str) -> Iterator[tuple[str, str]]:
    if items and all(_is_artifact(item) for item in items):
        yield from _flattened_artifacts(items, name)
    elif any(isinstance(item, dict | list) for item in items):
        for number, item in enumerate(items):
            yield from flattened(item, f"{name}.{number}")
    else:
        yield name, ", ".join(items)


def _flattened_artifacts(artifacts: list[dict[str, str]], name: str) -> Iterator[tuple[str, str]]:
    """Yield each file under its package's name, or under its own where that name is absent or shared."""
    keys = [artifact.get("name") or artifact["file"] for artifact in artifacts]
    counts = Counter(keys)
    for key, artifact in zip(keys, artifacts, strict=True):
        unique_key = key if counts[key] == 1 else artifact["file"]
        yield f"{name}.{unique_key}", _describe_artifact(artifact)
    if name.endswith("patches") and len(keys) > 1:
        yield f"{name} (order)", ", ".join(keys)


def _is_artifact(value: object) -> TypeGuard[dict[str, str]]:
    if not isinstance(value, dict):
        return False
    return "file" in value and "sha256" in value and all(isinstance(field, str) for field in value.values())


def _describe_artifact(artifact: dict[str, str]) -> str:
    return f"{artifact['file']} (sha256 {artifact['sha256'][:16]})"
