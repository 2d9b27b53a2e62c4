"""The progress of long work: a bar on a terminal, and a line now and then elsewhere."""

import logging
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

log = logging.getLogger(__name__)

SECONDS_BETWEEN_LINES = 15.0

Update = Callable[[int, int | None], None]  # how much is done, and of how much


@contextmanager
def progress(name: str, *, in_bytes: bool = False, bar: bool = True) -> Iterator[Update]:
    """Yield the function that the work calls to say how far it is."""
    if not (bar and sys.stderr.isatty()):
        if in_bytes:
            yield _log_lines(name, scale=1e6, unit=" MB")
        else:
            yield _log_lines(name, scale=1, unit="")
        return
    from rich import progress as rich
    from rich.console import Console

    count = rich.DownloadColumn() if in_bytes else rich.MofNCompleteColumn()
    columns = (rich.TextColumn("{task.description}", markup=False), rich.BarColumn(), count, rich.TimeRemainingColumn())
    # Single files take minutes to compile, so the rate is taken over a long window.
    with rich.Progress(
        *columns, console=Console(stderr=True), transient=in_bytes, speed_estimate_period=1800, refresh_per_second=2
    ) as shown:
        task = shown.add_task(name, total=None)
        yield lambda done, total: shown.update(task, completed=done, total=total)


def _log_lines(name: str, scale: float, unit: str) -> Update:
    last = time.monotonic()

    def update(done: int, total: int | None) -> None:
        nonlocal last
        if time.monotonic() - last < SECONDS_BETWEEN_LINES:
            return
        last = time.monotonic()
        amount = f"{done / scale:.0f}"
        if total:
            amount += f" of {total / scale:.0f}"
        log.info("%s: %s%s", name, amount, unit)

    return update
