"""Reads the dependencies of a pyproject.toml."""

import tomllib
from pathlib import Path

from packaging.specifiers import InvalidSpecifier, SpecifierSet

from mlkiln.base.errors import BadInput
from mlkiln.environment.formats.requirements import RequirementsReader
from mlkiln.environment.spec import EnvironmentSpec


def read_pyproject(file: Path, text: str, spec: EnvironmentSpec) -> None:
    try:
        project = tomllib.loads(text).get("project", {})
        spec.python &= SpecifierSet(str(project.get("requires-python", "")))
    except (tomllib.TOMLDecodeError, InvalidSpecifier) as error:
        raise BadInput(f"{file}: {error}.", "Correct it.") from None
    dependencies = project.get("dependencies")
    if not isinstance(dependencies, list):
        raise BadInput(
            f"{file} has no list `dependencies` under [project].",
            "Write a requirements file with the one line `-e .`, or export one from the tool that manages it.",
        )
    lines = []
    for entry in map(str, dependencies):
        position = max(0, text.find(entry))  # tomllib keeps no line numbers
        lines.append((text.count("\n", 0, position) + 1, entry))
    RequirementsReader(spec, file).read_lines(lines)
