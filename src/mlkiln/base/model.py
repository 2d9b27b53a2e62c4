"""The base of every value that is read from or written to a file."""

from pydantic import BaseModel, ConfigDict


class Model(BaseModel):
    # Deferred, so that a command pays only for the models it uses.
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True, serialize_by_alias=True)
