"""Lists of packages as people keep them: a requirements file, a conda environment or a pyproject.toml."""

import re
from pathlib import Path

from mlkiln.base.documents import read_text
from mlkiln.recipe.lists.conda_file import read_conda_file
from mlkiln.recipe.lists.model import Wishes
from mlkiln.recipe.lists.pip_file import read_pip_lines, read_pyproject


def read_list(path: Path) -> Wishes:
    """A line that cannot be used is kept among the problems, so that all of them can be named at once."""
    wishes, text = Wishes(), read_text(path)
    if path.suffix == ".toml":
        read_pyproject(path, text, wishes)
    elif path.suffix in (".yml", ".yaml") or re.search(r"^dependencies *:", text, re.MULTILINE):
        read_conda_file(path, text, wishes)
    else:
        read_pip_lines(path, list(enumerate(text.splitlines(), start=1)), wishes)
    return wishes
