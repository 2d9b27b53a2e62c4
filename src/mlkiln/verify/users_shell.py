"""What a check may take from the shell in which the user started mlkiln."""

import os
from pathlib import Path

# With these, Python could find a package outside the environment, which would hide that it is missing there.
_OF_ANOTHER_PYTHON = ("PYTHON", "_PYTHON", "__PYVENV_", "VIRTUAL_ENV")


def users_library_folders() -> list[Path]:
    """List the folders on the user's LD_LIBRARY_PATH that exist, in their order."""
    names = os.environ.get("LD_LIBRARY_PATH", "").split(":")
    folders = [Path(name).absolute() for name in names if os.path.isdir(name)]
    return list(dict.fromkeys(folders))


def users_variables(environment: Path, *, offline: bool) -> dict[str, str]:
    """Return the user's variables as they are once the environment is activated, but for LD_LIBRARY_PATH."""
    variables = {}
    for name, value in os.environ.items():
        if name == "LD_LIBRARY_PATH" or name.startswith(_OF_ANOTHER_PYTHON):
            continue
        if offline and name.lower().endswith("_proxy"):  # no_proxy among them
            continue
        variables[name] = value
    variables["PATH"] = f"{environment / 'bin'}:{os.environ.get('PATH', os.defpath)}"
    return variables
