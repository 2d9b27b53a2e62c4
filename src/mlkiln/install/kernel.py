"""Registers an installation as a Jupyter kernel of the user's.

The places and the format: https://jupyter-client.readthedocs.io/en/stable/kernels.html#kernel-specs
"""

import json
import os
import re
import shlex
from pathlib import Path

from mlkiln.base.errors import BadInput
from mlkiln.base.files import remove, write_text
from mlkiln.base.invocation import invocation
from mlkiln.install.contents import current_version, packages_of
from mlkiln.lock.environment import ENVIRONMENT_LOCK

_SPEC = "kernel.json"
_NOT_IN_A_NAME = re.compile(r"[^a-z0-9._-]+")
# Through `activate`, it starts whichever version is current, and `!pip` in a notebook is the environment's.
_START = '. "$0" && exec "$VIRTUAL_ENV/bin/python" -m ipykernel_launcher "$@"'


def register_kernel(prefix: Path, name: str | None) -> Path:
    """Return the kernel's folder, whose name is the kernel's."""
    root = current_version(prefix)
    prefix = prefix.resolve()
    folder = _folder(name or _NOT_IN_A_NAME.sub("-", prefix.name.lower()).strip(".-") or "mlkiln")
    if "ipykernel" not in packages_of(root) and not any(root.glob("python/lib/python*/site-packages/ipykernel")):
        command = invocation(f"install --prefix {shlex.quote(str(prefix))} --add ipykernel")
        if not (root / ENVIRONMENT_LOCK).exists():  # a build's installation has no list to add to
            command = shlex.join([str(prefix / "current/env/bin/python"), "-m", "pip", "install", "ipykernel"])
        raise BadInput(f"{prefix} has no ipykernel, which a kernel runs.", f"Add it with `{command}`.")
    owner = _installation_of(folder)
    is_free = not (folder / _SPEC).exists() or (owner is not None and not owner.exists())
    if owner != prefix and not is_free:
        raise BadInput(f"There is another kernel named {folder.name}, in {folder}.", "Give this one a --name.")
    spec = {
        "argv": ["/bin/sh", "-c", _START, str(prefix / "activate"), "-f", "{connection_file}"],
        "display_name": f"Python ({name or prefix.name})",
        "language": "python",
        "metadata": {"debugger": "debugpy" in packages_of(root), "mlkiln": {"prefix": str(prefix)}},
    }
    write_text(folder / _SPEC, json.dumps(spec, indent=1) + "\n")
    return folder


def remove_kernels(prefix: Path, name: str | None) -> list[Path]:
    """Remove the installation's kernel of that name, or all of them. The installation itself may be gone."""
    folders = [_folder(name)] if name else sorted(_kernels().glob("*"))
    own = [folder for folder in folders if _installation_of(folder) == prefix.resolve()]
    if not own:
        which = f"named {name} " if name else ""
        raise BadInput(f"{_kernels()} has no kernel {which}of {prefix}.", "`jupyter kernelspec list` shows them all.")
    for folder in own:
        remove(folder)
    return own


def _kernels() -> Path:
    data = os.environ.get("XDG_DATA_HOME") or os.path.expanduser("~/.local/share")
    return Path(os.environ.get("JUPYTER_DATA_DIR") or Path(data, "jupyter"), "kernels").absolute()


def _folder(name: str) -> Path:
    if _NOT_IN_A_NAME.search(name.lower()) or name.startswith("."):
        raise BadInput(f"Jupyter takes no kernel named {name!r}.", "Use ASCII letters, digits, `-`, `_` and `.`.")
    return _kernels() / name.lower()


def _installation_of(folder: Path) -> Path | None:
    try:
        return Path(json.loads((folder / _SPEC).read_bytes())["metadata"]["mlkiln"]["prefix"])
    except (OSError, ValueError, LookupError, TypeError):
        return None
