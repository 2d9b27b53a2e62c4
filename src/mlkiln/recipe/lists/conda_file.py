"""conda's environment.yml."""

from pathlib import Path

from mlkiln.base.documents import read_document
from mlkiln.base.errors import BadInput
from mlkiln.recipe.lists.conda_specs import add_conda_spec
from mlkiln.recipe.lists.model import Line, Wishes
from mlkiln.recipe.lists.pip_file import read_pip_lines


def read_conda_file(file: Path, text: str, wishes: Wishes) -> None:
    document = read_document(file, text)
    entries = document.data.get("dependencies") if isinstance(document.data, dict) else None
    if not isinstance(entries, list | tuple):
        raise BadInput(f"{file} has no list `dependencies`.", "Give a conda environment or a requirements file.")

    def number_of(entry: object) -> int:
        return document.scalars.get(str(entry), (0, 0))[0] + 1

    for entry in filter(None, entries):
        if isinstance(entry, dict) and entry.keys() == {"pip"} and not isinstance(entry["pip"], str):
            read_pip_lines(file, [(number_of(each), str(each)) for each in entry["pip"] or () if each], wishes)
        else:
            add_conda_spec(Line(file, number_of(entry), str(entry)), str(entry), wishes)
    if document.data.get("variables"):
        wishes.notes.append(f"{file}: its `variables` are not set.")
