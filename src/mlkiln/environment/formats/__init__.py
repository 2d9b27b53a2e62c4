"""Reads lists of packages as people keep them, each by its file's name."""

import re
from pathlib import Path

from mlkiln.base.documents import read_text
from mlkiln.environment.formats.conda import read_conda_file
from mlkiln.environment.formats.pipfile import pipfile_groups, read_pipfile, read_pipfile_lock
from mlkiln.environment.formats.poetry_lock import read_poetry_lock
from mlkiln.environment.formats.pylock import read_pylock
from mlkiln.environment.formats.pyproject import pyproject_groups, read_pyproject
from mlkiln.environment.formats.requirements import RequirementsReader
from mlkiln.environment.formats.setup_files import read_setup_cfg, read_setup_py, setup_cfg_groups, setup_py_groups
from mlkiln.environment.formats.uv_lock import read_uv_lock
from mlkiln.environment.spec import EnvironmentSpec, NamedRequirement

_READERS = {
    "pyproject.toml": read_pyproject,
    "setup.py": read_setup_py,
    "setup.cfg": read_setup_cfg,
    "pipfile": read_pipfile,
    "pipfile.lock": read_pipfile_lock,
    "pylock.toml": read_pylock,
    "uv.lock": read_uv_lock,
    "poetry.lock": read_poetry_lock,
}
_GROUP_READERS = {
    "pyproject.toml": pyproject_groups,
    "setup.py": setup_py_groups,
    "setup.cfg": setup_cfg_groups,
    "pipfile": pipfile_groups,
}


def read_list(path: Path, spec: EnvironmentSpec | None = None) -> EnvironmentSpec:
    """`spec` holds the settings that the list starts from."""
    spec = spec or EnvironmentSpec()
    spec.files.insert(0, path)
    reader = _READERS.get(_kind_of(path))
    if reader:
        reader(path, spec)
        return spec
    text = read_text(path)
    if path.suffix.lower() in (".yml", ".yaml") or re.search(r"^dependencies *:", text, re.MULTILINE):
        read_conda_file(path, text, spec)
    else:
        RequirementsReader(spec, path).read_text(text)
    return spec


def read_groups(path: Path) -> dict[str, list[NamedRequirement]]:
    """Return a file's extras and dependency groups. Their paths, URLs and bad lines are left out."""
    reader = _GROUP_READERS.get(_kind_of(path))
    if reader is None:
        return {}
    groups = {}
    for name, entries in reader(path).items():
        spec = EnvironmentSpec()
        RequirementsReader(spec, path).read_lines(entries)
        groups[name] = spec.requirements
    return groups


def _kind_of(path: Path) -> str:
    name = path.name.lower()
    if not name.endswith(".toml"):
        return name
    return "pylock.toml" if name.startswith("pylock.") else "pyproject.toml"
