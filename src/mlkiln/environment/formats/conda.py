"""Reads conda's environment.yml."""

from pathlib import Path

from mlkiln.base.documents import Document, Location, read_document
from mlkiln.base.errors import BadInput
from mlkiln.environment.formats.conda_spec import add_conda_spec
from mlkiln.environment.formats.requirements import RequirementsReader
from mlkiln.environment.spec import EnvironmentSpec, Line

_KEYS = ("name", "channels", "dependencies", "prefix", "variables")
# conda's Python depends on both, so every export pins them. People seldom do.
_IN_EVERY_EXPORT = ("ca-certificates", "openssl")


def read_conda_file(file: Path, text: str, spec: EnvironmentSpec) -> None:
    document = read_document(file, text)
    if not isinstance(document.data, dict) or not isinstance(document.data.get("dependencies"), list | tuple):
        raise BadInput(f"{file} has no list `dependencies`.", "Give a conda environment or a requirements file.")
    entries = document.data["dependencies"]
    is_export = _is_export(entries)
    for index, entry in enumerate(entries):
        location = ("dependencies", index)
        if not entry:
            continue
        if isinstance(entry, str):
            add_conda_spec(_line(document, location, entry), entry, spec, in_an_export=is_export)
        elif isinstance(entry, dict) and entry.keys() == {"pip"} and isinstance(entry["pip"], list | None):
            _read_pip_section(document, (*location, "pip"), entry["pip"] or [], spec)
        else:
            _refuse_entry(document, location, spec)
    if document.data.get("variables"):
        spec.warnings.append(f"{file}: mlkiln does not set its `variables`. Export them yourself.")
    for key in document.data:
        if key not in _KEYS:
            spec.warnings.append(f"{file}: `{key}` is left out, as conda reads packages only under `dependencies`.")


def _is_export(entries: list[object]) -> bool:
    """Tell the output of `conda env export`, which has no build strings after --no-builds."""
    pinned = {entry.partition("=")[0] for entry in entries if isinstance(entry, str) and "=" in entry}
    return pinned.issuperset(_IN_EVERY_EXPORT)


def _read_pip_section(document: Document, location: Location, entries: list[object], spec: EnvironmentSpec) -> None:
    lines = []
    for index, entry in enumerate(entries):
        if isinstance(entry, str):
            # conda writes the entries into a requirements file, so one entry may hold several lines.
            line = _line(document, (*location, index), entry)
            lines += [(line.number, text) for text in entry.splitlines()]
        elif entry:
            _refuse_entry(document, (*location, index), spec)
    RequirementsReader(spec, document.path).read_lines(lines)


def _line(document: Document, location: Location, text: str) -> Line:
    row, _ = document.values[location]
    return Line(document.path, row + 1, text)


def _refuse_entry(document: Document, location: Location, spec: EnvironmentSpec) -> None:
    row, column = document.values[location]
    text = document.text.split("\n")[row][column:]
    spec.refuse(
        _line(document, location, text),
        "this is neither a package nor a `pip:` section.",
        "Write each package on a line of its own, like `- numpy=1.26`, and pip's below `- pip:`.",
    )
