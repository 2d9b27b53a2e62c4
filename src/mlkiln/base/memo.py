"""Keeps the results of slow readings in MLKILN_HOME."""

from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

from pydantic import TypeAdapter

from mlkiln import __version__
from mlkiln.base.files import write_text
from mlkiln.base.paths import Home

T = TypeVar("T")


def memoized(home: Home, what: str, digest: str, adapter: TypeAdapter[T], read: Callable[[], T]) -> T:
    """Return what `read` gives for the file with this digest, from an earlier run if there was one.

    The result must follow from the file's bytes alone, so that no plan depends on whether it was kept.
    """
    record = home.answers / f"{what}-{__version__}-{digest[:16]}.json"
    with suppress(FileNotFoundError, ValueError):
        return adapter.validate_json(record.read_bytes())
    value = read()
    write_text(record, adapter.dump_json(value).decode())
    return value
