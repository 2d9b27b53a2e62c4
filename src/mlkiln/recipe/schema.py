"""JSON Schemas for editors, made from the models that read the files.

mlkiln reads every scalar as text. An editor's YAML parser does not, so the schemas also take what it makes of
`3.10`, `ON` and an empty value.
"""

from typing import Any

from pydantic import BaseModel
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue

from mlkiln.machine.profile import Profile
from mlkiln.recipe.model import Recipe

_TEXT = ["string", "number", "boolean"]
_NULL = {"type": "null"}
_BOOLEAN_WORDS = ("true", "false", "yes", "no", "on", "off", "y", "n", "0", "1")


class _ForEditors(GenerateJsonSchema):
    def str_schema(self, schema: Any) -> JsonSchemaValue:
        return super().str_schema(schema) | {"type": _TEXT}

    def bool_schema(self, schema: Any) -> JsonSchemaValue:
        words: set[str] = set()
        for word in _BOOLEAN_WORDS:
            words.update((word, word.title(), word.upper()))
        return {"anyOf": [{"type": "boolean"}, {"enum": [0, 1, *sorted(words)]}]}

    def int_schema(self, schema: Any) -> JsonSchemaValue:
        return super().int_schema(schema) | {"type": ["integer", "string"], "pattern": "^[0-9]+$"}

    def float_schema(self, schema: Any) -> JsonSchemaValue:
        return super().float_schema(schema) | {"type": ["number", "string"], "pattern": "^[0-9.]+$"}

    def dict_schema(self, schema: Any) -> JsonSchemaValue:
        """Describe a mapping whose entries may be null, which deletes the inherited one."""
        entry = {"anyOf": [self.generate_inner(schema["values_schema"]), _NULL]}
        mapping: JsonSchemaValue = {"type": "object", "additionalProperties": entry}
        pattern = schema["keys_schema"].get("pattern")
        if pattern:
            mapping["propertyNames"] = {"pattern": pattern}
        return mapping

    def default_schema(self, schema: Any) -> JsonSchemaValue:
        """Describe a key that may be left out, and so may also be left empty."""
        value = super().default_schema(schema)
        default = {}
        if "default" in value:
            default["default"] = value.pop("default")
        if _NULL not in value.get("anyOf", ()):
            value = {"anyOf": [value, _NULL]}
        return value | default

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


def _schema_of(model: type[BaseModel]) -> dict[str, Any]:
    return {"$schema": _ForEditors.schema_dialect, **model.model_json_schema(schema_generator=_ForEditors)}


def recipe_schema() -> dict[str, Any]:
    schema = _schema_of(Recipe)
    schema["properties"]["backend"] = dict(schema["properties"]["driver"])  # two names of one key
    return schema


def profile_schema() -> dict[str, Any]:
    schema = _schema_of(Profile)
    # A GPU may be a plain name or SM, and a list of one needs no brackets.
    gpu = {"anyOf": [{"$ref": "#/$defs/ProfileGpu"}, {"type": _TEXT}]}
    for key, entry in (("gpus", gpu), ("ptx", {"type": _TEXT})):
        schema["properties"][key]["anyOf"] = [{"type": "array", "items": entry}, entry, _NULL]
    return schema
