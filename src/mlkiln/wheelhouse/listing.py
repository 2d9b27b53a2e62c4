"""The files of a wheelhouse. docs/reference/formats.md describes them."""

import json
import re
from pathlib import Path
from typing import Self

from pydantic import ConfigDict, model_validator

from mlkiln.base.artifact import FileName, Sha256
from mlkiln.base.distributions import wheel_metadata
from mlkiln.base.files import file_digest
from mlkiln.base.model import Model
from mlkiln.base.requirements import name_and_version
from mlkiln.base.resolution import Metadata
from mlkiln.lock.model import LOCK

FORMAT = 2
LISTING = "entry.json"
SIGNATURE = "entry.sig"
PREFIX = "prefix.tar"
CHECKSUM_IN_FORMAT_1 = "wheel.sha256"
DIGITS_IN_A_NAME = 12
ENTRY_NAME = re.compile(r"(?P<package>\w[\w.+-]*)-(?P<key>[0-9a-f]{12})-[0-9a-f]{12}", re.ASCII)


class Listing(Model):
    """What an entry holds. Its signature covers this file, and through the checksums all others."""

    model_config = ConfigDict(extra="ignore")

    format: int = FORMAT  # the version of this format
    key: str  # a digest of what must be equal for the wheel to be taken
    wheel: FileName  # the wheel's file
    requires: tuple[str, ...] = ()  # its requirements, so that a plan need not fetch it
    files: dict[FileName, Sha256]  # the wheel and, if it was compiled, `mlkiln.lock`, `build.log` and `prefix.tar`

    @model_validator(mode="after")
    def _lists_its_wheel(self) -> Self:
        name_and_version(self.wheel)
        if self.wheel not in self.files:
            raise ValueError("it lacks the wheel's checksum")
        return self

    @classmethod
    def of(cls, key: str, wheel: Path, files: dict[str, str]) -> Self:
        return cls(key=key, wheel=wheel.name, requires=tuple(wheel_metadata(wheel).requires), files=files)

    @classmethod
    def of_format_1(cls, folder: Path, key: str, checksum: str) -> Self:
        """Such an entry has only the wheel's checksum, and the start of its key in its name."""
        (wheel,) = folder.glob("*.whl")
        files = {wheel.name: checksum}
        if (folder / LOCK).is_file():
            files[LOCK] = file_digest(folder / LOCK)
        return cls.of(key, wheel, files)

    @property
    def metadata(self) -> Metadata:
        return Metadata(*name_and_version(self.wheel), self.requires)

    def content(self) -> bytes:
        return (json.dumps(self.model_dump(), indent=1) + "\n").encode()
