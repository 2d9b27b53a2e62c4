"""Turns a document into a typed model, with pydantic's complaints mapped back to lines."""

import re
import typing
from pathlib import Path
from types import UnionType
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError
from pydantic.fields import FieldInfo

from mlkiln.base.documents import Document, Location, read_document
from mlkiln.base.errors import BadInput, did_you_mean

M = TypeVar("M", bound=BaseModel)

_PLAIN_WORDS = {
    "model_type": "expected `key: value` lines",
    "dict_type": "expected `key: value` lines",
    "list_type": "expected a list, such as [a, b]",
    "tuple_type": "expected a list, such as [a, b]",
    "string_type": "expected a single value",
    "bool_parsing": "expected true or false",
    "bool_type": "expected true or false",
    "int_parsing": "expected a whole number",
    "float_parsing": "expected a number, such as 1.5, with no unit",
}
_BOOLEANS = ("true", "false", "yes", "no", "on", "off")


def load(path: Path, model: type[M]) -> M:
    document = read_document(path)
    return validate(document, model, document.data)


def validate(document: Document, model: type[M], data: Any) -> M:
    _refuse_later_format(document, model, data)
    try:
        return model.model_validate(data)
    except ValidationError as failure:
        # A misspelt key is also reported as a missing one; the misspelling is the cause.
        error = min(failure.errors(), key=lambda error: error["type"] != "extra_forbidden")
        raise _explain(document, model, dict(error)) from None


def _refuse_later_format(document: Document, model: type[BaseModel], data: Any) -> None:
    if "format" not in model.model_fields or not isinstance(data, dict) or data.get("format") is None:
        return
    newest = model.model_fields["format"].default
    known = [str(number) for number in range(1, newest + 1)]
    if str(data["format"]) not in known:
        problem = f"format {data['format']} is unknown; this mlkiln reads up to format {newest}"
        raise document.error(("format",), problem, "Upgrade mlkiln.")


def refuse_unknown_keys(document: Document, model: type[BaseModel]) -> None:
    """Refuse any key that the model lacks.

    This is for a caller that drops empty keys before it validates: a misspelt key is a mistake even when it is empty.
    """
    _refuse_later_format(document, model, document.data)
    for location in document.keys:
        valid = _keys_at(model, location[:-1])
        if valid and location[-1] not in valid:
            raise _unknown_key(document, location, valid)


def fill_blanks(document: Document, model: type[BaseModel]) -> None:
    """Give a meaning to the keys that have nothing after them.

    A key of the format says nothing, so `cmake:` with all its lines commented out deletes none that are inherited.
    An entry of the user's own is empty, so `numpy:` is any NumPy.
    """
    for *path, key in document.blanks & document.keys.keys():
        mapping = document.data
        for step in path:
            mapping = mapping[step]
        if _keys_at(model, tuple(path)):
            del mapping[key]
        elif _keys_at(model, (*path, key)):
            mapping[key] = {}
        else:
            mapping[key] = ""


def _unknown_key(document: Document, location: Location, valid: list[str]) -> BadInput:
    key = str(location[-1])
    advice = []
    if re.search("[:=\uff1a]", key):  # `a:b`, `a=b`, or a full-width colon
        advice.append("Write it as `key: value`, with a plain space after the colon.")
    advice.append(did_you_mean(key, valid))
    advice.append(f"The keys here are: {', '.join(valid)}.")
    position = document.keys.get(location) or document.values.get(location[:-1], (0, 0))
    return document.error_at(position, f"unknown key {key!r}", *advice)


def _explain(document: Document, model: type[BaseModel], error: dict[str, Any]) -> BadInput:
    """Turn one of pydantic's errors into one that points at the line."""
    location: Location = error["loc"]
    if error["type"] == "extra_forbidden":
        return _unknown_key(document, location, _keys_at(model, location[:-1]))
    if error["type"] == "missing":
        return document.error(location, f"the key {location[-1]!r} is missing", f"Add `{location[-1]}:` here.")
    problem = _problem_in_words(error)
    if location[-1:] == ("[key]",):  # pydantic's mark for an error in a mapping's key
        return document.error_at(document.keys.get(location[:-1], (0, 0)), f"not a valid name: {problem}")
    name = ".".join(map(str, location))
    if name:
        problem = f"{name}: {problem}"
    return document.error(location, problem, _advice(model, error))


def _problem_in_words(error: dict[str, Any]) -> str:
    kind = error["type"]
    if kind in _PLAIN_WORDS:
        return _PLAIN_WORDS[kind]
    if kind == "string_pattern_mismatch":
        return f"{error['input']!r} does not have the form {error['ctx']['pattern']}"
    message: str = error["msg"]
    return message.removeprefix("Value error, ").replace("Input should be", "expected")


def _advice(model: type[BaseModel], error: dict[str, Any]) -> str:
    """Suggest how to mend a wrong value, or return an empty string."""
    kind = error["type"]
    given = error["input"]
    if kind == "bool_parsing":
        return did_you_mean(str(given), _BOOLEANS)
    if kind == "literal_error":
        choices = re.findall(r"'([^']*)'", error["msg"])
        return did_you_mean(str(given), choices)
    if kind == "model_type":
        keys = _keys_at(model, error["loc"])
        if keys:
            return f"The keys here are: {', '.join(keys)}."
    if kind == "string_type" and isinstance(given, dict):
        return "Put quotes around a value that holds ': '."
    return ""


def fields_by_key(model: type[BaseModel]) -> dict[str, FieldInfo]:
    return {field.alias or name: field for name, field in model.model_fields.items()}


def _keys_at(model: type[BaseModel], location: Location) -> list[str]:
    """List the keys of the model at `location`. There are none if something else belongs there."""
    kind: Any = model
    for part in location:
        if _is_model(kind) and part in fields_by_key(kind):
            kind = fields_by_key(kind)[str(part)].annotation
        elif typing.get_origin(kind) is dict and isinstance(part, str):
            kind = typing.get_args(kind)[1]
        elif typing.get_origin(kind) in (list, tuple) and isinstance(part, int):
            kind = typing.get_args(kind)[0]
        else:
            return []
        while typing.get_origin(kind) in (typing.Annotated, typing.Union, UnionType):
            kind = typing.get_args(kind)[0]
    if not _is_model(kind):
        return []
    return list(fields_by_key(kind))


def _is_model(kind: Any) -> bool:
    return isinstance(kind, type) and issubclass(kind, BaseModel)
