"""After an edit of a user's source folder, keeps what the edit cannot have changed.

The source is always put together anew, and compared with how it was put together the last time. If only files that
are merely compiled or copied differ, they go into the earlier copy, and ninja does the rest. Else all starts afresh.
"""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path, PurePath

from mlkiln.base.files import copy_file, remove, walk, write_text
from mlkiln.base.inventory import content_of
from mlkiln.building.tree import Tree
from mlkiln.project.metadata import COMPILED

# A call of a CMake command that may read a file while it configures, up to its closing bracket.
_READS_A_FILE = re.compile(r"\b(?:file|configure_file|execute_process|try_compile|try_run)\s*\([^)]*", re.IGNORECASE)
# Such a call that does not name its files: one that copies, or that reads the file in a variable.
_READS_UNNAMED_FILES = re.compile(
    r"\bfile\s*\(\s*(COPY|INSTALL)"  # file(COPY ...)
    r"|\bfile\s*\(\s*(READ|STRINGS)\s+\"?\$\{\w+\}\"?\s",  # file(READ "${path}" ...)
    re.IGNORECASE,
)
_SET_ASIDE = ("src", "records/configure", "records/compile")


@contextmanager
def keeping_what_is_built(tree: Tree, configuration: str) -> Iterator[None]:
    """Set the earlier build aside while the source stage runs inside this, and bring it back if it is still valid.

    A kill at any point leaves a tree that is configured afresh.
    """
    aside = tree / "tmp/earlier"
    record = tree.records / "src.digests"
    earlier: dict[str, str] = {}
    with suppress(FileNotFoundError, ValueError):
        earlier = json.loads(record.read_bytes()).get(configuration, {})
    record.unlink(missing_ok=True)
    remove(aside)
    (aside / "records").mkdir(parents=True)
    is_configured = (tree.records / "configure/done").exists()
    for name in reversed(_SET_ASIDE):
        with suppress(FileNotFoundError):
            (tree / name).rename(aside / name)
    yield
    now = {str(path.relative_to(tree.src)): _state(path) for path in walk(tree.src)}
    changed = [name for name in now if earlier.get(name) != now[name]]
    has_same_files = earlier.keys() == now.keys()
    # The build may itself have rewritten one of the changed files in its copy.
    is_untouched = all(_state(aside / "src" / name) == earlier.get(name) for name in changed)
    if is_configured and has_same_files and is_untouched and _configuring_ignores(changed, tree, now):
        _bring_back(aside, tree, changed)
    remove(aside)
    write_text(record, json.dumps({configuration: now}))


def _bring_back(aside: Path, tree: Tree, changed: list[str]) -> None:
    """Put the changed files into the earlier build, and that build back into the tree, to be compiled again."""
    for name in changed:
        copy_file(tree.src / name, aside / "src" / name)
        (aside / "src" / name).chmod((tree.src / name).stat().st_mode)
    for outdated in (tree.src, tree / "install", aside / "records/compile/done"):
        remove(outdated)
    for name in _SET_ASIDE:
        if (aside / name).exists():
            (aside / name).rename(tree / name)


def _state(path: Path) -> str:
    """Return a text that changes when a file's content or its executable bit does."""
    state = content_of(path)
    if path.is_file() and path.stat().st_mode & 0o100:
        state += " executable"
    return state


def _configuring_ignores(changed: list[str], tree: Tree, all_files: Iterable[str]) -> bool:
    """Tell whether configuring reads none of the changed files, as it does a header that holds the version."""
    calls = _calls_that_read_files(tree, all_files)
    if _READS_UNNAMED_FILES.search(calls):
        return False
    harmless_suffixes = [*COMPILED, ".md"]
    if "execute_process" not in calls.lower():  # it could run any script
        harmless_suffixes += [".py", ".pyi"]
    read_while_configuring = f"{calls} setup.py"
    for name in changed:
        path = PurePath(name)
        if path.suffix not in harmless_suffixes or path.name in read_while_configuring:
            return False
        if (tree.src / path).is_symlink():
            return False
    return True


def _calls_that_read_files(tree: Tree, all_files: Iterable[str]) -> str:
    """Return as one text all calls in the source's CMake files that may read a file."""
    calls = []
    for name in all_files:
        if name.endswith(("CMakeLists.txt", ".cmake")) and (tree.src / name).is_file():
            calls += _READS_A_FILE.findall((tree.src / name).read_text(errors="replace"))
    return " ".join(calls)
