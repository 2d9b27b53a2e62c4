"""Where the user's Python environments keep their packages."""

import os
import shutil
from pathlib import Path

from mlkiln.base import process

# With -S no .pth file runs. This also works on Python 2, and sees through the shims of pyenv.
_WHERE = "import sys; print('\\n'.join([sys.executable, sys.prefix, '%d.%d' % sys.version_info[:2]]))"


def sites_of(prefix: Path, python: str = "*") -> list[Path]:
    """List the folders of packages under a Python's prefix."""
    patterns = (
        f"lib*/python{python}/site-packages",
        f"local/lib*/python{python}/*-packages",
        "lib/python3/dist-packages",
    )
    sites = []
    for pattern in patterns:
        for site in sorted(prefix.glob(pattern)):
            lib = site.parents[1]
            is_alias_of_lib = lib.name == "lib64" and lib.is_symlink()
            if not is_alias_of_lib:
                sites.append(site)
    return sites


def venv_settings(environment: Path) -> dict[str, str]:
    """Read a virtual environment's pyvenv.cfg. Any other folder has no settings."""
    file = environment / "pyvenv.cfg"
    settings: dict[str, str] = {}
    if not file.is_file():
        return settings
    for line in file.read_text(errors="replace").splitlines():
        key, _, value = line.partition("=")
        settings[key.strip()] = value.strip()
    return settings


def current_sites() -> list[Path]:
    """List where the user's Python looks. That is not where ours does: `./invoke` has an environment of its own."""
    sites = [Path(entry) for entry in os.environ.get("PYTHONPATH", "").split(os.pathsep) if entry]
    active = os.environ.get("VIRTUAL_ENV") or os.environ.get("CONDA_PREFIX")
    if active:
        sites += sites_of(Path(active))
    for name in ("python", "python3"):
        python = shutil.which(name)
        if python:
            sites += _sites_of_interpreter(python)
    return list(dict.fromkeys(sites))


def _sites_of_interpreter(python: str) -> list[Path]:
    answer = process.capture([python, "-S", "-c", _WHERE], timeout=20)
    lines = answer.stdout.splitlines()
    if answer.status or len(lines) != 3:
        return []
    executable, base_prefix, version = lines

    sites = []
    environment = Path(executable).parent.parent
    settings = venv_settings(environment)
    if settings:
        sites += sites_of(environment, version)
        if settings.get("include-system-site-packages") != "true":
            return sites
    user_base = Path(os.environ.get("PYTHONUSERBASE") or os.path.expanduser("~/.local"))
    sites += sites_of(user_base, version)
    sites += sites_of(Path(base_prefix), version)
    return sites
