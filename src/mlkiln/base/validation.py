"""A document to a typed model, with pydantic's complaints mapped back to lines."""

import re
import typing
from functools import reduce
from operator import getitem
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
    if "format" in model.model_fields and isinstance(data, dict) and data.get("format") is not None:
        newest = model.model_fields["format"].default
        if str(data["format"]) not in map(str, range(1, newest + 1)):
            problem = f"format {data['format']} is unknown; this mlkiln reads up to format {newest}"
            raise document.error(("format",), problem, "Upgrade mlkiln.")


def refuse_unknown_keys(document: Document, model: type[BaseModel]) -> None:
    """For a caller that drops empty keys before it validates: a misspelt key is a mistake even when it is empty."""
    _refuse_later_format(document, model, document.data)
    for location in document.keys:
        valid = _keys_at(model, location[:-1])
        if valid and location[-1] not in valid:
            raise _unknown_key(document, location, valid)


def fill_blanks(document: Document, model: type[BaseModel]) -> None:
    """A key of the format with nothing after it says nothing, and an entry of the user's own is empty.

    So `cmake:` with all its lines commented out deletes none that are inherited, and `numpy:` is any NumPy.
    """
    for *path, key in document.blanks & document.keys.keys():
        mapping = reduce(getitem, path, document.data)
        if _keys_at(model, tuple(path)):
            del mapping[key]
        else:
            mapping[key] = {} if _keys_at(model, (*path, key)) else ""


def _unknown_key(document: Document, location: Location, valid: list[str]) -> BadInput:
    key = str(location[-1])
    return document.error_at(
        document.keys.get(location) or document.values.get(location[:-1], (0, 0)),
        f"unknown key {key!r}",
        "Write it as `key: value`, with a plain space after the colon." if re.search("[:=\uff1a]", key) else "",
        did_you_mean(key, valid),
        f"The keys here are: {', '.join(valid)}.",
    )


def _explain(document: Document, model: type[BaseModel], error: dict[str, Any]) -> BadInput:
    location: Location = error["loc"]
    kind, given = error["type"], error["input"]
    if kind == "extra_forbidden":
        return _unknown_key(document, location, _keys_at(model, location[:-1]))
    if kind == "missing":
        return document.error(location, f"the key {location[-1]!r} is missing", f"Add `{location[-1]}:` here.")
    problem = _PLAIN_WORDS.get(kind, error["msg"].removeprefix("Value error, ").replace("Input should be", "expected"))
    if kind == "string_pattern_mismatch":
        problem = f"{given!r} does not have the form {error['ctx']['pattern']}"
    if location[-1:] == ("[key]",):
        return document.error_at(document.keys.get(location[:-1], (0, 0)), f"not a valid name: {problem}")
    choices = re.findall(r"'([^']*)'", error["msg"]) if kind == "literal_error" else []
    keys = _keys_at(model, location) if kind == "model_type" else []
    name = ".".join(map(str, location))
    return document.error(
        location,
        f"{name}: {problem}" if name else problem,
        did_you_mean(str(given), _BOOLEANS if kind == "bool_parsing" else choices),
        f"The keys here are: {', '.join(keys)}." if keys else "",
        "Put quotes around a value that holds ': '." if kind == "string_type" and isinstance(given, dict) else "",
    )


def fields_by_key(model: type[BaseModel]) -> dict[str, FieldInfo]:
    return {field.alias or name: field for name, field in model.model_fields.items()}


def _keys_at(model: type[BaseModel], location: Location) -> list[str]:
    """The keys of the model at `location`; none if something else belongs there."""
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
    return list(fields_by_key(kind)) if _is_model(kind) else []


def _is_model(kind: Any) -> bool:
    return isinstance(kind, type) and issubclass(kind, BaseModel)
