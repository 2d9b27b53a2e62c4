"""The lock format. It holds no registry URL and no local path, so it works with any site's mirror."""

from typing import Any

import yaml
from pydantic import Field

from mlkiln.artifact import Artifact
from mlkiln.files import value_digest
from mlkiln.model import Model
from mlkiln.plan.model import Plan

# What only packaging and verification read. Changing it reuses the compiled tree.
_AFTER_COMPILING: dict[str, Any] = {
    "plan": {
        "target": True,
        "license": True,
        "checks": True,
        "estimate": True,
        "choice": {"reasons", "warnings", "min_driver"},
        "settings": {"wheel": True, "prefix": True, "confirm": True, "warnings": True, "needs": True},
    },
    "packages": {"checks"},
}


class Lock(Model):
    format: int = 1
    plan: Plan
    packages: dict[str, list[Artifact]]  # by role
    required: "Lock | None" = None
    required_wheels: tuple[Artifact, ...] = Field(default=(), exclude=True)  # once they are built

    @property
    def chain(self) -> "list[Lock]":
        """This lock, then that of the recipe that it requires, and so on."""
        return [self, *(self.required.chain if self.required else ())]

    @property
    def all_artifacts(self) -> list[Artifact]:
        return [artifact for lock in self.chain for artifact in lock.artifacts]

    @property
    def artifacts(self) -> list[Artifact]:
        sources = [source.artifact for source in self.plan.sources.values()]
        return [*sources, *self.plan.patches, *(each for group in self.packages.values() for each in group)]

    # Defaults are left out of both keys, so that a new optional field orphans no build tree.
    @property
    def digest(self) -> str:
        return value_digest(self.model_dump(mode="json", exclude_defaults=True))

    @property
    def tree_key(self) -> str:
        """Changes with anything that could change a compiled file, so no configuration meets a stale CMake cache."""
        return value_digest(self.model_dump(mode="json", exclude_defaults=True, exclude=_AFTER_COMPILING))[:12]

    def text(self) -> str:
        values = {"format": self.format, **self.model_dump(mode="json", exclude_defaults=True)}
        return yaml.dump(values, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=120)


class _Dumper(yaml.SafeDumper):
    def represent_text(self, text: str) -> yaml.ScalarNode:
        return self.represent_scalar("tag:yaml.org,2002:str", text, style="|" if "\n" in text else None)


_Dumper.add_representer(str, _Dumper.represent_text)
