"""Makes the program that an installation carries with it, so that it can be repaired after a move with no mlkiln."""

import io
import zipfile
from pathlib import Path

from mlkiln.install import activation, glibc_hook, moving

_ARCHIVE = ".relocate.zip"
# Before it is repaired, the Python with a private glibc starts only through its loader.
_SCRIPT = f"""\
#!/bin/sh
# Run this after moving or copying the folder that it lies in.
prefix=$(command -p readlink -f -- "$0")
prefix=${{prefix%/*}}
python=$(command -p readlink -f -- "$prefix/current/python/bin/python")
set -- "$python" -I -S -B "$prefix/{_ARCHIVE}" "$@"
if [ -d "$prefix/current/glibc" ]; then set -- "$prefix/current/glibc/{glibc_hook.LOADER}" "$@"; fi
unset LD_LIBRARY_PATH LD_PRELOAD
exec "$@"
"""


def repair_program() -> dict[str, bytes]:
    """Return its files, by their names in the installation's folder."""
    top = Path(activation.__file__).parents[2]
    modules = [Path(activation.__file__), Path(glibc_hook.__file__), *sorted(Path(moving.__file__).parent.glob("*.py"))]
    sources = {
        "__main__.py": "from mlkiln.install.moving.installation import main\nmain()\n",
        "mlkiln/__init__.py": "",
        "mlkiln/install/__init__.py": "",
    }
    for module in modules:
        sources[str(module.relative_to(top))] = module.read_text()
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, source in sources.items():
            archive.writestr(zipfile.ZipInfo(name), source)
    return {_ARCHIVE: content.getvalue(), activation.REPAIR: _SCRIPT.encode()}
