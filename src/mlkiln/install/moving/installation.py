"""Repairs a whole installation after its folder was moved, copied or unpacked."""

import contextlib
import fcntl
import os
import re
import sys
from pathlib import Path

from mlkiln.install.activation import REPAIR_LOCK, activation_script, modulefiles, why_unusable
from mlkiln.install.moving.version import CannotMove, Move, is_packed, recorded_root, rewrite


def was_moved(prefix: Path) -> bool:
    """Tell whether a version was made for another folder. Another name of the same folder does not count."""
    for root, old in _recorded_roots(prefix).items():
        if is_packed(str(root)) or not (os.path.isdir(old) and root.samefile(old)):
            return True
    return False


def repair(prefix: Path) -> "list[str]":
    """Return the warnings. If it is cut short, doing it again finishes it."""
    why = why_unusable(prefix)
    if why:
        raise CannotMove(why)
    warnings = []
    with (prefix / REPAIR_LOCK).open("a") as lock:
        with contextlib.suppress(OSError):  # a file system without locks
            fcntl.flock(lock, fcntl.LOCK_EX)
        for root, old in _recorded_roots(prefix).items():
            if old != str(root) or is_packed(str(root)):
                move = Move(str(root), old)
                move.carry_out()
                warnings += move.warnings()
            _renew(root / "activate", activation_script(root))  # a version that failed its checks has its own
        _renew_modules(prefix)
        _renew(prefix / "activate", activation_script((prefix / "current").resolve()))
    return warnings


def _recorded_roots(prefix: Path) -> "dict[Path, str]":
    """Return the whole versions, each with the folder that it was made for."""
    roots = {}
    for lock in sorted(prefix.glob("versions/v*/*.lock")):
        old = recorded_root(str(lock.parent))
        if old:
            roots[lock.parent] = old
    return roots


def _renew_modules(prefix: Path) -> None:
    folder = prefix / "modulefiles"
    for path in folder.glob("*/*.lua"):
        match = re.search(r'/(versions/v[^/"]*)/env"', os.fsdecode(path.read_bytes()))
        if match:
            module = str(path.relative_to(folder).with_suffix(""))
            for name, text in modulefiles(prefix / match[1], module).items():
                _renew(folder / name, text)


def _renew(path: Path, text: str) -> None:
    if path.is_file() and path.read_bytes() != os.fsencode(text):
        rewrite(str(path), os.fsencode(text))


def main() -> None:
    prefix = Path(sys.argv[0]).resolve().parent
    if sys.argv[1:]:
        sys.exit("Takes no arguments. It makes the installation that it lies in work there, after a move or a copy.")
    try:
        warnings = repair(prefix)
    except CannotMove as error:
        sys.exit(f"{error} Move the folder to another path, and run this again.")
    except OSError as error:
        sys.exit(f"Cannot repair {prefix}: {error}. Its owner must run this, with some free space there.")
    for warning in warnings:
        print(warning, file=sys.stderr)
    print(f"Repaired. Use it with: . '{prefix}/activate'")
