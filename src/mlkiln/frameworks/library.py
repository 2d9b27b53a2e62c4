"""Loads the frameworks' files, and finds the framework that a name belongs to."""

import re
from functools import cache

from mlkiln.base.paths import FRAMEWORKS
from mlkiln.base.validation import load
from mlkiln.frameworks.model import Framework


@cache
def load_frameworks() -> dict[str, Framework]:
    """Return all frameworks, by the names of their files. Those that others can extend come first."""
    frameworks = []
    for path in sorted(FRAMEWORKS.glob("*.yaml")):
        frameworks.append(load(path, Framework).model_copy(update={"name": path.stem}))
    frameworks.sort(key=lambda framework: framework.extensions is None)
    return {framework.name: framework for framework in frameworks}


def extensible_frameworks() -> list[Framework]:
    """Return the frameworks that a package can be built against."""
    return [framework for framework in load_frameworks().values() if framework.extensions]


def framework_of(distribution: str) -> Framework | None:
    """Return the framework that a distribution holds, given its normalised name."""
    for framework in load_frameworks().values():
        if framework.is_distribution(distribution):
            return framework
    return None


def framework_of_library(library: str) -> Framework | None:
    """Return the framework that offers this library to its extensions."""
    for framework in extensible_frameworks():
        if re.fullmatch(framework.for_extensions.links, library):
            return framework
    return None


def check_script(framework: Framework) -> str:
    return (FRAMEWORKS / framework.check).read_text(encoding="utf-8")
