"""Writes the activation script and the modulefiles of an installation.

They put on PATH only Python and the build's programs. Its libraries find each other, so LD_LIBRARY_PATH stays as it is.
"""

import re
import shlex
from pathlib import Path


def activation_script(environment: Path, cxx_prefix: Path | None) -> str:
    lines = ["# Use with: . activate", f"export VIRTUAL_ENV={shlex.quote(str(environment))}"]
    for name, path in _prepended(environment, cxx_prefix):
        lines.append(f'export {name}={shlex.quote(str(path))}"${{{name}:+:${name}}}"')
    lines += ["unset PYTHONHOME", "hash -r 2>/dev/null || :"]
    return "\n".join(lines) + "\n"


def tcl_modulefile(environment: Path, cxx_prefix: Path | None, description: str) -> str:
    def quoted(text: object) -> str:
        return '"' + re.sub(r'([\\"$\[\]])', r"\\\1", str(text)) + '"'

    lines = ["#%Module1.0", f"module-whatis {quoted(description)}", f"setenv VIRTUAL_ENV {quoted(environment)}"]
    for name, path in _prepended(environment, cxx_prefix):
        lines.append(f"prepend-path {name} {quoted(path)}")
    return "\n".join(lines) + "\n"


def lua_modulefile(environment: Path, cxx_prefix: Path | None, description: str) -> str:
    def quoted(text: object) -> str:
        return '"' + re.sub(r'([\\"\n])', r"\\\1", str(text)) + '"'

    lines = [f"whatis({quoted(description)})", f'setenv("VIRTUAL_ENV", {quoted(environment)})']
    for name, path in _prepended(environment, cxx_prefix):
        lines.append(f'prepend_path("{name}", {quoted(path)})')
    return "\n".join(lines) + "\n"


def _prepended(environment: Path, cxx_prefix: Path | None) -> list[tuple[str, Path]]:
    """List each variable with the folder to put at its start. The last one ends up first."""
    folders = []
    if cxx_prefix:
        folders += [("CMAKE_PREFIX_PATH", cxx_prefix), ("PATH", cxx_prefix / "bin")]
    folders.append(("PATH", environment / "bin"))
    return [(name, path) for name, path in folders if path.is_dir()]
