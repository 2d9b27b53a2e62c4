"""Writes the activation script and the modulefiles of an installation. It runs on 3.6 too, as a part of `moving`.

They put on PATH only Python and the build's programs. Its libraries find each other, so LD_LIBRARY_PATH stays as it is.
"""

import re
from pathlib import Path

REPAIR = "relocate"  # the program in an installation's folder that makes it work where it now is
REPAIR_LOCK = ".relocate.lock"

_UNUSABLE_CHARACTERS = {":\n": "PATH", "'\"\\": "conda's Python", "$`": "the scripts that pip writes"}
# Folders that are compiled into conda's libraries, and the variables that take their place in a mounted image:
# see openssl-env(7), terminfo(5) and Tcl's library(n).
_COMPILED_IN = {
    "SSL_CERT_FILE": "python/ssl/cert.pem",
    "TERMINFO_DIRS": "python/share/terminfo",
    "TCL_LIBRARY": "python/lib/tcl8.6",
}
_MOVED = "This environment was moved or deleted. If it was moved, run the program `relocate` in its new folder."

# POSIX gives a sourced script no way to its own path. dash and ash hold it open, on a descriptor from 10 on.
_FIND = """\
# Use with: . activate
_mlkiln_root='@ROOT@'
if [ -n "${BASH_VERSION-}" ]; then
    _mlkiln_here=${BASH_SOURCE-}
elif [ -n "${ZSH_VERSION-}" ]; then
    eval '_mlkiln_here=${(%):-%x}'
else
    _mlkiln_here=$(eval 'printf %s "${.sh.file}"' 2>/dev/null) || {
        read -r _mlkiln_pid _mlkiln_each 2>/dev/null </proc/self/stat || _mlkiln_pid=$$
        for _mlkiln_each in 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29; do
            [ -f "/proc/$_mlkiln_pid/fd/$_mlkiln_each" ] || continue
            _mlkiln_each=$(command -p readlink "/proc/$_mlkiln_pid/fd/$_mlkiln_each") || continue
            case $_mlkiln_each in */activate) _mlkiln_here=$_mlkiln_each ;; esac
        done
    }
fi
_mlkiln_here=$(command -p readlink -f -- "${_mlkiln_here:-/}") || _mlkiln_here=
_mlkiln_here=${_mlkiln_here%/*}
_mlkiln_found=$_mlkiln_here/versions/${_mlkiln_root##*/}
_mlkiln_error=
"""
_REFUSE_IF_MOVED = """\
if [ -d "$_mlkiln_found" ] && ! [ "$_mlkiln_found" -ef "$_mlkiln_root" ]; then
    _mlkiln_error="it was made for ${_mlkiln_root%/versions/*}. Repair it with: '$_mlkiln_here/@REPAIR@'"
fi
"""
_FOLLOW = """\
_mlkiln_mounted=yes
if [ -d "$_mlkiln_found" ]; then
    _mlkiln_root=$_mlkiln_found
    # Once it is unpacked, it can be made an ordinary installation.
    if (: >>"$_mlkiln_here/@REPAIR_LOCK@") 2>/dev/null && "$_mlkiln_here/@REPAIR@" >/dev/null; then
        _mlkiln_mounted=
    fi
fi
"""
_UNDO = """\
if [ -z "$_mlkiln_error" ] && ! [ -x "$_mlkiln_root/env/bin/python" ]; then
    _mlkiln_error="$_mlkiln_root has no Python that you can run. If it was moved, run '@REPAIR@' in its new folder."
fi
if [ -n "$_mlkiln_error" ]; then
    printf 'The environment is not activated: %s\\n' "$_mlkiln_error" >&2
    unset @SCRATCH@
    return 1
fi

# Takes one entry out of a list, and leaves what others have put there since.
_mlkiln_drop() {
    eval "_mlkiln_each=:\\${$1-}:"
    case $_mlkiln_each in *":$2:"*)
        _mlkiln_each=${_mlkiln_each%%":$2:"*}:${_mlkiln_each#*":$2:"}
        _mlkiln_each=${_mlkiln_each#:}
        if [ -n "$_mlkiln_each" ]; then export "$1=${_mlkiln_each%:}"; else unset "$1"; fi ;;
    esac
    unset _mlkiln_each
}

# What it needs is exported, so that it also works in a job that has inherited an active environment.
_mlkiln_undo() {
    [ -n "${_MLKILN_ACTIVE-}" ] || return 0
@DROP@
    unset VIRTUAL_ENV
    if [ -n "${_MLKILN_OLD_VIRTUAL_ENV+set}" ]; then export VIRTUAL_ENV="$_MLKILN_OLD_VIRTUAL_ENV"; fi
    if [ -n "${_MLKILN_OLD_PYTHONHOME+set}" ]; then export PYTHONHOME="$_MLKILN_OLD_PYTHONHOME"; fi
    unset _MLKILN_ACTIVE _MLKILN_OLD_VIRTUAL_ENV _MLKILN_OLD_PYTHONHOME
}

# That of a plain virtual environment, which is about to be replaced.
if [ -n "${_OLD_VIRTUAL_PATH-}" ] && [ "$(command -v deactivate)" = deactivate ]; then deactivate; fi
_mlkiln_undo

deactivate() {
    _mlkiln_undo
    unset -f deactivate _mlkiln_undo _mlkiln_drop
    hash -r 2>/dev/null || :
}

if [ -n "${VIRTUAL_ENV+set}" ]; then export _MLKILN_OLD_VIRTUAL_ENV="$VIRTUAL_ENV"; fi
if [ -n "${PYTHONHOME+set}" ]; then export _MLKILN_OLD_PYTHONHOME="$PYTHONHOME"; fi
unset PYTHONHOME
export _MLKILN_ACTIVE="$_mlkiln_root" VIRTUAL_ENV="$_mlkiln_root/env"
"""
_SCRATCH = "_mlkiln_root _mlkiln_here _mlkiln_found _mlkiln_error _mlkiln_mounted _mlkiln_pid _mlkiln_each"
# Each variable with a folder to put at its start, if the version has it. The last one ends up first.
_PREPENDED = (("CMAKE_PREFIX_PATH", "prefix"), ("PATH", "prefix/bin"), ("PATH", "env/bin"))


def why_unusable(prefix: Path) -> "str | None":
    """Say why an installation cannot lie in that folder, if so."""
    for characters, program in _UNUSABLE_CHARACTERS.items():
        found = set(characters) & set(str(prefix))
        if found:
            return f"{prefix} has {min(found)!r}, which {program} cannot take."
    return None


def activation_script(root: Path, *, packed: bool = False) -> str:
    """Return the script for a version. A `packed` one works wherever it lies, and any other refuses after a move."""
    drops = []
    for name, folder in (*_PREPENDED, *_COMPILED_IN.items()):
        drops.append(f'    _mlkiln_drop {name} "$_MLKILN_ACTIVE/{folder}"')
    script = _FIND + (_FOLLOW if packed else _REFUSE_IF_MOVED) + _UNDO
    for name, path in _prepended(root):
        script += f'export {name}="$_mlkiln_root/{path.relative_to(root)}${{{name}:+:${name}}}"\n'
    for name, folder in _COMPILED_IN.items():
        if packed and (root / folder).exists():
            value = f"$_mlkiln_root/{folder}"
            script += f'if [ -n "$_mlkiln_mounted" ]; then export {name}="${{{name}:-{value}}}"; fi\n'
    script += "unset @SCRATCH@\nhash -r 2>/dev/null || :\n"
    values = {"ROOT": root, "REPAIR": REPAIR, "REPAIR_LOCK": REPAIR_LOCK, "SCRATCH": _SCRATCH, "DROP": "\n".join(drops)}
    return re.sub(r"@(\w+)@", lambda match: str(values[match[1]]), script)


def modulefiles(root: Path, module: str) -> "dict[str, str]":
    """Return the files of a version's module, by their names in the folder of modulefiles."""
    description = f"{module}, built by mlkiln"
    return {module: _tcl_modulefile(root, description), f"{module}.lua": _lua_modulefile(root, description)}


def _tcl_modulefile(root: Path, description: str) -> str:
    def quoted(text: object) -> str:
        return '"' + re.sub(r'([\\"$\[\]])', r"\\\1", str(text)) + '"'

    lines = [
        "#%Module1.0",
        f"module-whatis {quoted(description)}",
        f"set environment {quoted(root / 'env')}",
        f"if {{[module-info mode load] && ![file isdirectory $environment]}} {{error {quoted(_MOVED)}}}",
        "setenv VIRTUAL_ENV $environment",
    ]
    for name, path in _prepended(root):
        lines.append(f"prepend-path {name} {quoted(path)}")
    return "\n".join(lines) + "\n"


def _lua_modulefile(root: Path, description: str) -> str:
    def quoted(text: object) -> str:
        return '"' + re.sub(r'([\\"\n])', r"\\\1", str(text)) + '"'

    environment = quoted(root / "env")
    lines = [
        f"whatis({quoted(description)})",
        f'if mode() == "load" and not isDir({environment}) then LmodError({quoted(_MOVED)}) end',
        f'setenv("VIRTUAL_ENV", {environment})',
    ]
    for name, path in _prepended(root):
        lines.append(f'prepend_path("{name}", {quoted(path)})')
    return "\n".join(lines) + "\n"


def _prepended(root: Path) -> "list[tuple[str, Path]]":
    return [(name, root / folder) for name, folder in _PREPENDED if (root / folder).is_dir()]
