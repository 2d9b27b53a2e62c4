"""Shows that a command is at work whenever it has been silent for two seconds."""

import os
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

SILENT_SECONDS = 2.0

_GAP_IN_A_LOG = 10.0  # seconds; a log would drown in a line every two


class Heartbeat:
    """On a terminal it is one line that counts the seconds, and that the next message takes the place of."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._subject = ""
        self._since = time.monotonic()
        self._due = SILENT_SECONDS
        self._is_shown = False

    def note(self, subject: str = "") -> None:
        """Call it before anything else is printed. `subject` is what the command does from now on."""
        with self._lock:
            self._subject = subject.partition("\n")[0] or self._subject
            self._since = time.monotonic()
            self._due = SILENT_SECONDS
            if self._is_shown:
                _write("\r\x1b[K")
                self._is_shown = False

    def pause(self) -> None:
        """Stay silent until the next subject, as while the user is asked something."""
        self.note()
        self._subject = ""

    @contextmanager
    def running(self) -> Iterator[None]:
        done = threading.Event()

        def run() -> None:
            while not done.wait(0.25):
                self._beat()

        thread = threading.Thread(target=run, daemon=True)
        thread.start()
        try:
            yield
        finally:
            done.set()
            thread.join()
            self.pause()

    def _beat(self) -> None:
        with self._lock:
            seconds = time.monotonic() - self._since
            has_a_bar = sys.stderr is not sys.__stderr__  # which takes the stream over
            if seconds < self._due or has_a_bar or not self._subject:
                return
            line = f"{self._subject[:60]} ... {seconds:.0f} s"
            if os.isatty(2):
                _write(f"\r\x1b[K{line}")
                self._is_shown = True
                self._due = seconds + 1
            else:
                _write(f"{line}\n")
                self._due = seconds + _GAP_IN_A_LOG


def _write(text: str) -> None:
    with suppress(OSError):
        os.write(2, text.encode("ascii", "replace"))


HEARTBEAT = Heartbeat()
