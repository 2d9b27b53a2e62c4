"""Defines the lock format. A lock holds no registry URL and no local path, so it works with any site's mirror."""

from pathlib import Path
from typing import Any

import yaml
from pydantic import Field

from mlkiln import __version__
from mlkiln.base.artifact import Artifact
from mlkiln.base.errors import BadInput
from mlkiln.base.files import value_digest
from mlkiln.base.model import Model
from mlkiln.base.resolution import Metadata
from mlkiln.frameworks.library import framework_of
from mlkiln.plan.model import Plan

LOCK = "mlkiln.lock"  # its name in an output folder

# What only packaging and verification read. Changing it reuses the compiled tree.
_AFTER_COMPILING: dict[str, Any] = {
    "plan": {
        "target": True,
        "license": True,
        "checks": True,
        "estimate": True,
        "hints": True,
        "choice": {"reasons", "warnings", "min_driver", "cxx_standard"},
        "settings": {"wheel": True, "prefix": True, "confirm": True, "warnings": True, "needs": True},
    },
    "packages": {"checks"},
}


class Lock(Model):
    format: int = 1  # the version of this file format
    plan: Plan  # what is built, for which machine, and with which toolchain
    packages: dict[str, list[Artifact]]  # by role, such as `gcc` or `cuda`: each file's name, channel and sha256
    required: "Lock | None" = None  # with `require`: the whole lock of that recipe
    toolchain_only: bool = False  # if true, a local source folder has no sha256, and may hold anything
    required_wheels: tuple[Artifact, ...] = Field(default=(), exclude=True)  # once they are built

    @property
    def chain(self) -> "list[Lock]":
        """List this lock, then that of the recipe that it requires, and so on."""
        if self.required is None:
            return [self]
        return [self, *self.required.chain]

    @property
    def all_artifacts(self) -> list[Artifact]:
        """List the input files of this lock and of those that it requires."""
        artifacts = []
        for lock in self.chain:
            artifacts += lock.artifacts
        return artifacts

    @property
    def artifacts(self) -> list[Artifact]:
        """List the input files of this lock alone."""
        artifacts = [source.artifact for source in self.plan.sources.values()]
        if self.plan.prebuilt:
            artifacts.append(self.plan.prebuilt.given_wheel)
        artifacts += self.plan.patches
        for packages in self.packages.values():
            artifacts += packages
        return artifacts

    @property
    def dependency_wheels(self) -> list[Artifact]:
        """List the wheel of an existing dependency, and those that it requires."""
        dependency = self.plan.prebuilt
        if dependency is None:
            return []
        return [dependency.given_wheel, *self.packages[dependency.name]]

    @property
    def provided_framework(self) -> Metadata | None:
        return provided_framework(self.plan, self.required)

    # Defaults are left out of both keys, so that a new optional field orphans no build tree.
    @property
    def digest(self) -> str:
        return value_digest(self.model_dump(mode="json", exclude_defaults=True))

    @property
    def tree_key(self) -> str:
        """Return the key of the build tree.

        It changes with anything that could change a compiled file, but for what a user's source folder holds.
        """
        values = self.model_dump(mode="json", exclude_defaults=True, exclude=_AFTER_COMPILING)
        for name, source in self.plan.sources.items():
            if source.is_users_folder:
                # By its place instead, so that two checkouts do not take turns in one tree.
                values["plan"]["sources"][name]["artifact"]["sha256"] = str(source.artifact.path)
        return value_digest(values)[:12]

    def with_free_folders(self) -> "Lock":
        """Return a lock that pins only the toolchain, and takes any contents in the user's source folders."""
        any_folder = Artifact(kind="local", file="any-folder")
        sources = dict(self.plan.sources)
        for name, source in self.plan.sources.items():
            if source.is_users_folder:
                sources[name] = source.model_copy(update={"artifact": any_folder})
        plan = self.plan.model_copy(update={"sources": sources})
        return self.model_copy(update={"plan": plan, "toolchain_only": True})

    @property
    def packaging_key(self) -> str:
        """Return the key of the package stage. Several locks may share a compiled tree, but never a wheel."""
        return value_digest([self.digest, __version__])

    def text(self) -> str:
        return lock_text(self)


def provided_framework(plan: Plan, required: Lock | None) -> Metadata | None:
    """Return the framework that a build gets from its dependency, whoever built that."""
    if plan.prebuilt:
        return Metadata(plan.prebuilt.name, plan.prebuilt.version)
    if required is None:
        return None
    for lock in required.chain:
        framework = lock.plan.framework or framework_of(lock.plan.settings.wheel.name or lock.plan.recipe)
        if framework:
            return Metadata(framework.package, lock.plan.version)
    return None


def refuse_folder(out: Path) -> None:
    """Refuse a folder as the place to write a lock to, before the work of making it."""
    if out.is_dir():
        raise BadInput(f"--out {out} is a folder.", f"Name a file, such as {out / LOCK}.")


def lock_text(lock: Model) -> str:
    """Return a lock as YAML. Default values are left out, but for `format`, which comes first."""
    values = lock.model_dump(mode="json", include={"format"}) | lock.model_dump(mode="json", exclude_defaults=True)
    return yaml.dump(values, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=120)


class _Dumper(yaml.SafeDumper):
    def represent_text(self, text: str) -> yaml.ScalarNode:
        """Write text of several lines, such as a script, as a block."""
        style = "|" if "\n" in text else None
        return self.represent_scalar("tag:yaml.org,2002:str", text, style=style)


_Dumper.add_representer(str, _Dumper.represent_text)
