"""Keeps MLKILN_HOME small: drops the downloads that the store has replaced, and what was used longest ago."""

import logging
import os
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from mlkiln.base.exclusive import Busy, exclusive, unused
from mlkiln.base.files import remove, starts_with, value_digest, write_text
from mlkiln.base.paths import Home
from mlkiln.base.settings import load_settings
from mlkiln.building.tree import STAGES, Tree
from mlkiln.cache.cleaning import Item, folders_of, measured
from mlkiln.fetch.download_notes import DownloadNotes
from mlkiln.fetch.store import Store

log = logging.getLogger(__name__)

# What was used since may be in use on another node, whose locks some file systems do not show.
RECENT_SECONDS = 3600


@contextmanager
def tidied_afterwards(home: Home, *, offline: bool) -> Iterator[None]:
    """Offline nothing is dropped, since nothing could be fetched again."""
    yield
    if not offline:
        tidy(home)


def tidy(home: Home) -> None:
    """Call it when this process no longer uses the home. If another does, it is left to that one."""
    settings = load_settings()
    try:
        with unused(home), ExitStack() as locks:
            for tree in folders_of("builds", home):
                locks.enter_context(exclusive(home, tree.name, wait=False))
            _drop_leftovers(home)
            if not settings.keep_downloads:
                _drop_replaced_downloads(home)
            if settings.home_limit_gb:
                _keep_within(int(settings.home_limit_gb * 1e9), home, with_downloads=not settings.keep_downloads)
    except Busy:
        pass
    except OSError as error:
        log.warning("Cannot tidy %s: %s", home.root, error)


def _drop_leftovers(home: Home) -> None:
    """Drop the drafts of killed runs, and the unpacked wheels of mlkiln 0.2."""
    leftovers = [home.uv_cache]
    for store in folders_of("store", home):
        leftovers += store.glob(".*")
    for path in leftovers:
        if os.path.lexists(path) and not _is_recent(path.lstat().st_mtime):
            remove(path)


def _drop_replaced_downloads(home: Home) -> None:
    store = Store(home)
    for digest in store.digests():
        notes = DownloadNotes(home.downloads / digest[:16])
        if _may_drop_download(notes.folder, home) and not notes.is_needed_itself and store.holds(digest):
            remove(notes.folder)


def _may_drop_download(folder: Path, home: Home) -> bool:
    is_shared = home.downloads.is_symlink()  # with other homes, whose runs cannot be seen from here
    return not is_shared and DownloadNotes(folder).can_be_fetched_again


def _keep_within(limit: int, home: Home, *, with_downloads: bool) -> None:
    droppable = list(_droppable(home, with_downloads=with_downloads))
    # Measuring takes long on a cluster's file system, so it waits until something has been added.
    note = home.locks / "within-limit"
    state = value_digest([limit, [str(path) for _, path in droppable]])
    if starts_with(note, state.encode()):
        return
    items = [measured(kind, path) for kind, path in droppable]
    items = sorted(filter(_is_worth_dropping, items), key=_last_use)
    size = sum(item.size for item in items)
    freed = 0
    for item in items:
        if size - freed <= limit or _is_recent(_last_use(item)):
            break
        _drop(item, home)
        freed += item.size
    if freed:
        log.info("Dropped %.0f MB that was used longest ago from %s, to keep to its limit.", freed / 1e6, home.root)
    elif size <= limit:
        write_text(note, state)


def _droppable(home: Home, *, with_downloads: bool) -> Iterator[tuple[str, Path]]:
    """Yield what can be made or fetched again, each with its kind."""
    for kind in ("builds", "prefixes", "downloads", "store"):
        for path in folders_of(kind, home):
            if kind == "builds" and not (Tree(path, home).records / STAGES[-1] / "done").exists():
                continue
            if kind == "downloads" and not (with_downloads and _may_drop_download(path, home)):
                continue
            if kind == "store":
                for entry in sorted(path.glob("[!.]*-*")):
                    yield kind, entry
            else:
                yield kind, path


def _is_worth_dropping(item: Item) -> bool:
    """An entry whose files are mostly in an environment frees little, and spares the next one a whole copy."""
    return item.kind != "store" or item.size > item.shared


def _drop(item: Item, home: Home) -> None:
    if item.kind == "builds":
        Tree(item.path, home).discard()
    else:
        remove(item.path)


def _last_use(item: Item) -> float:
    if item.kind == "builds":
        return max(path.lstat().st_mtime for path in (item.path, *item.path.glob("records/*")))
    return item.path.stat().st_mtime


def _is_recent(moment: float) -> bool:
    return time.time() - moment < RECENT_SECONDS
