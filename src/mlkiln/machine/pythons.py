"""Where the user's Python environments keep their packages."""

import os
import shutil
from pathlib import Path

from mlkiln.base import process

# With -S no .pth file runs. This also works on Python 2, and sees through the shims of pyenv.
_WHERE = "import sys; print('\\n'.join([sys.executable, sys.prefix, '%d.%d' % sys.version_info[:2]]))"


def sites_of(prefix: Path, python: str = "*") -> list[Path]:
    patterns = (
        f"lib*/python{python}/site-packages",
        f"local/lib*/python{python}/*-packages",
        "lib/python3/dist-packages",
    )
    sites = [site for pattern in patterns for site in sorted(prefix.glob(pattern))]
    return [site for site in sites if not (site.parents[1].name == "lib64" and site.parents[1].is_symlink())]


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
    """Where the user's Python looks, which is not where ours does: `./invoke` has an environment of its own."""
    sites = [Path(entry) for entry in os.environ.get("PYTHONPATH", "").split(os.pathsep) if entry]
    if active := os.environ.get("VIRTUAL_ENV") or os.environ.get("CONDA_PREFIX"):
        sites += sites_of(Path(active))
    return list(dict.fromkeys([*sites, *_sites_of_the_python_on_path()]))


def _sites_of_the_python_on_path() -> list[Path]:
    sites = []
    for python in filter(None, map(shutil.which, ("python", "python3"))):
        answer = process.capture([python, "-S", "-c", _WHERE], timeout=20)
        if answer.status or len(lines := answer.stdout.splitlines()) != 3:
            continue
        own, base, version = Path(lines[0]).parent.parent, Path(lines[1]), lines[2]
        settings = venv_settings(own)
        if settings:
            sites += sites_of(own, version)
            if settings.get("include-system-site-packages") != "true":
                continue
        user = Path(os.environ.get("PYTHONUSERBASE") or os.path.expanduser("~/.local"))
        sites += [*sites_of(user, version), *sites_of(base, version)]
    return sites
