"""One input file, named so that any mirror of its registry can supply it."""

from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field, SerializerFunctionWrapHandler, model_serializer

from mlkiln.base.credentials import public_url
from mlkiln.base.model import Model


def _sha256(text: str) -> str:
    if len(text) != 64 or set(text.lower()) - set("0123456789abcdef"):
        raise ValueError("a sha256 is 64 hexadecimal digits, as `sha256sum FILE` prints it")
    return text.lower()


def _file_name(text: object) -> object:
    if isinstance(text, str) and ("/" in text or text in ("", ".", "..")):
        raise ValueError(f"{text!r} is not a plain file name")
    return text


Sha256 = Annotated[str, AfterValidator(_sha256)]
FileName = Annotated[str, BeforeValidator(_file_name)]


class Artifact(Model):
    kind: Literal["url", "conda", "pypi", "debian", "git", "local"]
    file: FileName
    sha256: Sha256 | None = None  # of a git checkout, known only once it is locked
    name: str = ""
    version: str = ""
    license: str = ""
    url: str = ""  # url and git; never a registry's
    commit: str = ""  # git
    channel: str = ""  # conda: conda-forge/linux-64; debian: SUITE/COMPONENT
    package: str = ""  # debian: the source package, which names the pool folder
    found_at: str = Field(default="", exclude=True)  # pypi: where a resolver has just seen it
    path: Path | None = Field(default=None, exclude=True)  # local; stays out of locks and logs

    @model_serializer(mode="wrap")  # a field serializer would keep an empty url from being left out
    def _without_login(self, serialize: SerializerFunctionWrapHandler) -> dict[str, Any]:
        values: dict[str, Any] = serialize(self)
        if "url" in values:
            values["url"] = public_url(self.url)
        return values

    @property
    def digest(self) -> str:
        if self.sha256 is None:
            raise ValueError(f"{self.file} is not pinned yet")
        return self.sha256

    @property
    def local_path(self) -> Path:
        if self.path is None:
            raise ValueError(f"{self.file} is not a local file")
        return self.path
