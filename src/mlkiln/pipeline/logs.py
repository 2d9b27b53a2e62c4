"""Copies mlkiln's own log into a build's raw.log."""

import io
import logging
from collections.abc import Iterator
from contextlib import contextmanager

from mlkiln.base.credentials import without_credentials
from mlkiln.building.tree import Tree


class _Formatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return without_credentials(super().format(record))


class _RawLog(logging.FileHandler):
    def handleError(self, record: logging.LogRecord) -> None:
        """Say nothing. On a full disk, a traceback for each line would bury the error that says so."""


@contextmanager
def captured_log() -> Iterator[io.StringIO]:
    """Collect the log in memory, for as long as the build tree is not known."""
    text = io.StringIO()
    with _logging_to(logging.StreamHandler(text)):
        yield text


@contextmanager
def logging_to_tree(tree: Tree, earlier_log: str) -> Iterator[None]:
    tree.records.mkdir(parents=True, exist_ok=True)
    handler = _RawLog(tree.raw_log, encoding="utf-8", errors="replace")
    print(earlier_log, end="", file=handler.stream, flush=True)
    with _logging_to(handler):
        yield


@contextmanager
def _logging_to(handler: logging.Handler) -> Iterator[None]:
    handler.setFormatter(_Formatter("%(asctime)s %(message)s"))
    logger = logging.getLogger("mlkiln")
    logger.setLevel(logging.DEBUG)
    logger.addHandler(handler)
    try:
        yield
    finally:
        logger.removeHandler(handler)
        handler.close()
