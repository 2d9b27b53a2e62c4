"""Reads conda's environment.yml."""

from pathlib import Path

from mlkiln.base.documents import read_document
from mlkiln.base.errors import BadInput
from mlkiln.environment.formats.conda_spec import add_conda_spec
from mlkiln.environment.formats.requirements import RequirementsReader
from mlkiln.environment.spec import EnvironmentSpec, Line


def read_conda_file(file: Path, text: str, spec: EnvironmentSpec) -> None:
    document = read_document(file, text)
    if not isinstance(document.data, dict) or not isinstance(document.data.get("dependencies"), list | tuple):
        raise BadInput(f"{file} has no list `dependencies`.", "Give a conda environment or a requirements file.")

    def line_number(entry: object) -> int:
        return document.scalars.get(str(entry), (0, 0))[0] + 1

    for entry in document.data["dependencies"]:
        if not entry:
            continue
        is_pip_section = isinstance(entry, dict) and entry.keys() == {"pip"} and not isinstance(entry["pip"], str)
        if is_pip_section:
            lines = [(line_number(line), str(line)) for line in entry["pip"] or () if line]
            RequirementsReader(spec, file).read_lines(lines)
        else:
            add_conda_spec(Line(file, line_number(entry), str(entry)), str(entry), spec)
    if document.data.get("variables"):
        spec.warnings.append(f"{file}: mlkiln does not set its `variables`. Export them yourself.")
