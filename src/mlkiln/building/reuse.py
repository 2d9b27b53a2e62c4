"""After an edit of a user's source folder, keeps what the edit cannot have changed.

The source is always put together anew, and compared with how it was put together the last time. If only files that
are merely compiled or copied differ, they go into the earlier copy, and ninja does the rest. Else all starts afresh.
"""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path, PurePath

from mlkiln.base.files import copy_file, remove, walk, write_text
from mlkiln.base.inventory import content_of
from mlkiln.building.tree import Tree
from mlkiln.project.metadata import COMPILED

_READS_A_FILE = re.compile(r"\b(?:file|configure_file|execute_process|try_compile|try_run)\s*\([^)]*", re.IGNORECASE)
_EARLIER = ("src", "records/configure", "records/compile")


@contextmanager
def keeping_what_is_built(tree: Tree, configuration: str) -> Iterator[None]:
    """Goes around the source stage. A kill at any point leaves a tree that is configured afresh."""
    aside, record = tree / "tmp/earlier", tree.records / "src.digests"
    earlier: dict[str, str] = {}
    with suppress(FileNotFoundError, ValueError):
        earlier = json.loads(record.read_bytes()).get(configuration, {})
    record.unlink(missing_ok=True)
    remove(aside)
    (aside / "records").mkdir(parents=True)
    is_configured = (tree.records / "configure/done").exists()
    for name in reversed(_EARLIER):
        with suppress(FileNotFoundError):
            (tree / name).rename(aside / name)
    yield
    now = {str(path.relative_to(tree.src)): _state(path) for path in walk(tree.src)}
    changed = [name for name in now if earlier.get(name) != now[name]]
    is_as_it_was = all(_state(aside / "src" / name) == earlier.get(name) for name in changed)
    if is_configured and earlier.keys() == now.keys() and is_as_it_was and _only_built_from(changed, tree, now):
        for name in changed:
            copy_file(tree.src / name, aside / "src" / name)
            (aside / "src" / name).chmod((tree.src / name).stat().st_mode)
        for outdated in (tree.src, tree / "install", aside / "records/compile/done"):
            remove(outdated)
        for name in filter(lambda name: (aside / name).exists(), _EARLIER):
            (aside / name).rename(tree / name)
    remove(aside)
    write_text(record, json.dumps({configuration: now}))


def _state(path: Path) -> str:
    return content_of(path) + (" executable" if path.is_file() and path.stat().st_mode & 0o100 else "")


def _only_built_from(changed: list[str], tree: Tree, names: dict[str, str]) -> bool:
    """Whether configuring reads none of them, as it does a header that holds the version."""
    scripts = (tree.src / name for name in names if name.endswith(("CMakeLists.txt", ".cmake")))
    texts = (path.read_text(errors="replace") for path in scripts if path.is_file())
    read = " ".join(call for text in texts for call in _READS_A_FILE.findall(text))
    if re.search(r"\bfile\s*\(\s*(COPY|INSTALL)|\bfile\s*\(\s*(READ|STRINGS)\s+\"?\$\{\w+\}\"?\s", read, re.IGNORECASE):
        return False  # of files that it does not name
    kinds = (*COMPILED, ".md", *(() if "execute_process" in read.lower() else (".py", ".pyi")))
    return all(
        each.suffix in kinds and each.name not in f"{read} setup.py" and not (tree.src / each).is_symlink()
        for each in map(PurePath, changed)
    )
