"""Reads lists of packages as people keep them: a requirements file, a conda environment or a pyproject.toml."""

import re
from pathlib import Path

from mlkiln.base.documents import read_text
from mlkiln.environment.formats.conda import read_conda_file
from mlkiln.environment.formats.pyproject import read_pyproject
from mlkiln.environment.formats.requirements import RequirementsReader
from mlkiln.environment.spec import EnvironmentSpec


def read_list(path: Path, spec: EnvironmentSpec | None = None) -> EnvironmentSpec:
    """`spec` holds the settings that the list starts from."""
    spec = spec or EnvironmentSpec()
    spec.files.insert(0, path)
    text = read_text(path)
    suffix = path.suffix.lower()
    if suffix == ".toml":
        read_pyproject(path, text, spec)
    elif suffix in (".yml", ".yaml") or re.search(r"^dependencies *:", text, re.MULTILINE):
        read_conda_file(path, text, spec)
    else:
        RequirementsReader(spec, path).read_text(text)
    return spec
